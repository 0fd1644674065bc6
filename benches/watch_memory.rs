//! Shows the peak memory of `gcscope watch` as it reads ten million events. It needs Linux.
//! Usage: `cargo bench --bench watch_memory`.

#[path = "../tests/suite/watch/load.rs"]
mod load;

const CHECKPOINTS: [u64; 4] = [250_000, 1_000_000, 5_000_000, 10_000_000];

fn main() -> std::io::Result<()> {
    for (name, run_length) in [("one JVM", u64::MAX), ("a restart every 100 events", 100)] {
        let peaks = load::peaks("json", run_length, &CHECKPOINTS)?;
        println!("{name}");
        for (events, peak) in CHECKPOINTS.iter().zip(&peaks) {
            let (megabytes, ratio) = (*peak as f64 * 1024e-6, *peak as f64 / peaks[0] as f64);
            println!("{events:>10} events  {megabytes:5.1} MB  {ratio:.2} times the first");
        }
    }
    Ok(())
}
