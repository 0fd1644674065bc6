//! Made-up logs, of runs that are too long or too rare to record.

use serde_json::Value;

use crate::support::run_of;

pub(super) const YOUNG: &str = "Young (Normal) (G1 Evacuation Pause)";
pub(super) const FULL: &str = "Full (G1 Compaction Pause)";

/// A G1 log with a heap of 1000 MiB.
pub(super) struct Log {
    pub(super) text: String,
    pauses: u32,
    seconds: f64,
}

impl Log {
    pub(super) fn new(version: &str) -> Self {
        let mut log = Self { text: String::new(), pauses: 0, seconds: 0.0 };
        log.line("gc", "Using G1");
        log.line("gc,init", &format!("Version: {version}+7 (release)"));
        log.line("gc,init", "Heap Max Capacity: 1000M");
        log
    }

    pub(super) fn line(&mut self, tags: &str, message: &str) {
        self.text += &format!("[{:.3}s][info][{tags}] {message}\n", self.seconds);
    }

    /// Adds a pause that ends `gap` seconds after the one before.
    pub(super) fn pause(&mut self, gap: f64, name: &str, (before, after): (u32, u32), ms: u32) {
        self.seconds += gap;
        let id = self.pauses;
        self.line("gc", &format!("GC({id}) Pause {name} {before}M->{after}M(1000M) {ms}.000ms"));
        self.pauses += 1;
    }

    pub(super) fn wait(&mut self, seconds: f64) {
        self.seconds += seconds;
    }

    pub(super) fn next_id(&mut self) -> u32 {
        self.pauses += 1;
        self.pauses - 1
    }

    pub(super) fn cpu(&mut self, times: &str) {
        self.line("gc,cpu", &format!("GC({}) {times}", self.pauses - 1));
    }

    pub(super) fn calm(&mut self, minutes: u32) {
        (0..minutes * 2).for_each(|_| self.pause(30.0, YOUNG, (500, 100), 10));
    }

    pub(super) fn run(&self) -> Value {
        run_of(&self.text)
    }
}

pub(super) fn log_of(write: impl FnOnce(&mut Log)) -> Log {
    let mut log = Log::new("21.0.1");
    write(&mut log);
    log
}

/// An hour of CMS before JDK 8, with 1000 MiB old and 100 MiB young, and `event` every `period`
/// seconds. It is given the time.
pub(super) fn cms_hour(flags: &str, period: u32, event: impl Fn(u32) -> String) -> Value {
    let mut text = flags.to_owned();
    for time in (10..=3600).step_by(10) {
        let young = format!(
            "[GC {time}.000: [ParNew: 92160K->1024K(102400K), 0.0100000 secs] \
             296960K->205824K(1126400K), 0.0100000 secs] [Times: user=0.04 sys=0.00, real=0.01 secs]"
        );
        let record = if time % period == 0 { event(time) } else { young };
        text += &format!("{time}.000: {record}\n");
    }
    run_of(&text)
}
