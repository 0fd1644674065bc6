//! The logs that have a line or a few for each collection, with none of the program's in between.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::support::Result;

/// Writes what `collection` gives for 0, 1 and so on.
pub(super) fn generate(path: &Path, bytes: usize, collection: fn(usize) -> String) -> Result<()> {
    let (mut out, mut written) = (BufWriter::new(File::create(path)?), 0);
    for text in (0..).map(collection) {
        written += text.len();
        if written > bytes {
            break;
        }
        out.write_all(text.as_bytes())?;
    }
    Ok(out.flush()?)
}

/// The end of collection `index` in seconds, and a pause of up to 5 ms. Neither is regular.
fn times(index: usize) -> (f64, f64) {
    let scatter = index.wrapping_mul(2_654_435_761) % 1000;
    ((100 * (index + 1) + scatter % 40) as f64 / 1000.0, 0.05 + scatter as f64 / 200.0)
}

pub(super) fn go(index: usize) -> String {
    let (start, pause) = times(index);
    format!(
        "gc {} @{start:.3}s 9%: {pause:.2}+19+0.004 ms clock, {:.2}+1.4/9.3/12+0.009 ms cpu, \
         47->48->24 MB, 49 MB goal, 0 MB stacks, 0 MB globals, 2 P\n",
        index + 1,
        2.0 * pause
    )
}

pub(super) fn node(index: usize) -> String {
    let ((end, pause), old) = (times(index), 20 + index % 50);
    let (name, after, steps) = match index % 50 {
        49 => (
            "Mark-Compact",
            20,
            "(+ 0.5 ms in 5 steps since start of marking, biggest step 0.1 ms, walltime since \
             start of marking 26 ms) ",
        ),
        _ => ("Scavenge", old + 1, ""),
    };
    format!(
        "[25967:0x55b9545fb000] {:8.0} ms: {name} {}.5 (96.0) -> {after}.1 (96.0) MB, pooled: 0 MB, \
         {pause:.2} / 0.00 ms  {steps}(average mu = 0.990, current mu = 0.990) allocation failure; \n",
        end * 1000.0,
        old + 16
    )
}

pub(super) fn node_nvp(index: usize) -> String {
    const SAMPLE: &str = include_str!("../../../samples/v8/node26-nvp-json.log");
    let mut bodies = SAMPLE.lines().filter_map(|line| line.split_once("GC: ")).cycle();
    let body = bodies.nth(index % 10).map_or("", |(_, body)| body);
    format!("[26192:0x565235acd000:0] {:8.0} ms: GC: {body}\n", times(index).0 * 1000.0)
}

pub(super) fn python(index: usize) -> String {
    let generation = usize::from(index % 11 == 10) + usize::from(index % 121 == 120);
    format!(
        "gc: collecting generation {generation}...\ngc: objects in each generation: 781 990 6207\n\
         gc: objects in permanent generation: 0\n\
         gc: done, 780 unreachable, 0 uncollectable, {:.4}s elapsed\n",
        times(index).1 / 1000.0
    )
}

pub(super) fn native_image(index: usize) -> String {
    let (end, pause) = times(index);
    let lines = [
        "Collect on allocation",
        "  Eden: 32.00M->0.00M",
        "  Survivor: 2.00M->2.00M",
        "  Old: 4.50M->4.50M",
        "  Free: 0.00M->32.00M",
        &format!("Pause Incremental GC (Collect on allocation) 38.50M->6.50M {pause:.3}ms"),
    ];
    lines.map(|line| format!("[{end:.3}s] GC({index}) {line}\n")).concat()
}
