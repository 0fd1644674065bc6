//! Logs whose timestamps alone would mislead: pauses within a millisecond, and checkpoints.

use std::fmt::Write;

use gcscope_model::{MICROSECOND, Nanos};
use jiff::SignedDuration;
use jiff::civil::date;
use serde_json::json;

use crate::support::{assert_near, decode, only, run_of, runs};

/// Times are in microseconds.
#[derive(Default)]
struct Log {
    text: String,
    id: u64,
    now: i64,
    last_pause: i64,
}

impl Log {
    fn stanza(&mut self, name: &str, rest: &str) {
        let time = date(2026, 3, 1).at(12, 0, 0, 0) + SignedDuration::from_micros(self.now);
        self.id += 1;
        writeln!(self.text, r#"<{name} id="{}" timestamp="{time:.3}" {rest}"#, self.id).unwrap();
    }

    fn header(mut self, attribute: &str) -> Self {
        self.text += "<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\" version=\"0\">\n";
        self.stanza("initialized", &format!(">\n<attribute {attribute} />\n</initialized>"));
        self
    }

    fn pauses(mut self, count: usize, length: i64, period: i64) -> Self {
        let millis = |micros: i64| micros as f64 / 1000.0;
        for _ in 0..count {
            self.now += period - length;
            let interval = millis(self.now - std::mem::replace(&mut self.last_pause, self.now));
            self.stanza("exclusive-start", &format!(r#"intervalms="{interval:.3}" />"#));
            self.now += length;
            self.stanza("gc-op", r#"type="scavenge" timems="0.001" />"#);
            self.stanza("exclusive-end", &format!(r#"durationms="{:.3}" />"#, millis(length)));
        }
        self
    }
}

fn begin() -> Log {
    Log::default().header(r#"name="physicalMemory" value="2147483648""#)
}

#[test]
fn pauses_that_share_a_timestamp_are_placed_by_their_intervals() {
    let log = begin().pauses(1000, 200, 370).text;
    let trace = only(decode(&log));
    let starts: Vec<Nanos> = trace.pauses.rows().iter().flat_map(|it| it.extent.start).collect();
    // The first timestamps have yet to show where in its millisecond a pause lies.
    assert!(starts[100..].windows(2).all(|pair| pair[1] - pair[0] == 370 * MICROSECOND));
    assert_near(&run_of(&log)["pauses"]["throughput"], 170.0 / 370.0, 0.002);
    assert_eq!(trace.info.memory_limit, Some(2 << 30));
}

#[test]
fn time_frozen_in_a_checkpoint_is_not_the_programs() {
    const HOUR: i64 = 3_600_000_000;
    // The other machine's clock may be behind, and the next interval may or may not hold the wait.
    for (step, is_measured) in [(HOUR, true), (HOUR, false), (-HOUR, false)] {
        let mut log = begin().pauses(10, 30_000, 200_000);
        let checkpoint = log.text.len();
        log.now += step;
        log.last_pause += if is_measured { 0 } else { step };
        let restored = log.header(r#"name="Restored Snapshot" value="true""#);
        let text = restored.pauses(10, 30_000, 200_000).text;
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("gc.log.001"), &text[..checkpoint]).unwrap();
        std::fs::write(directory.path().join("gc.log.002"), &text[checkpoint..]).unwrap();
        let apart = (step > 0).then(|| only(runs([directory.path()])));
        for run in apart.into_iter().chain([run_of(&text)]) {
            assert_eq!((&run["span_ms"], &run["damage"]), (&json!(4000.0), &json!([])));
            assert_near(&run["pauses"]["throughput"], 0.85, 1e-9);
        }
        assert_eq!(only(decode(&text)).anchors.last().unwrap().unix_at(0), step * MICROSECOND);
    }
}

#[test]
fn a_long_quiet_time_is_the_programs() {
    let run = run_of(&begin().pauses(2, 36_000, 3_600_000_000).text);
    assert_near(&run["pauses"]["throughput"], 0.99999, 1e-9);
}

#[test]
fn pauses_of_any_log_count_in_full_though_they_share_a_timestamp() {
    let line = |id: u32| {
        let millis = 1000 + id * 2 / 5;
        let stamp = format!("[{}.{:03}s]", millis / 1000, millis % 1000);
        format!("{stamp}[info][gc] GC({id}) Pause Young (Allocation Failure) 2M->1M(8M) 0.200ms\n")
    };
    let run = run_of(&String::from_iter((0..1000).map(line)));
    assert_near(&run["pauses"]["throughput"], 0.5, 0.002);
}
