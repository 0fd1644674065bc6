//! Captures whose every figure is known. Times are in milliseconds on the log's clock.

use gcscope_capture::State::{self, Running, Throttled, Waiting};
use gcscope_capture::{
    Encoder, End, EndReason, Header, Log, Machine, Process, Record, Stretch, Threads,
};
use serde_json::{Value, json};

use super::named;
use crate::support::{assert_near, gcscope, only, outcome, runs, runs_of, sample_path};

const MS: u64 = 1_000_000;
const PID: u32 = 70;
/// The capture's time at which the log's clock reads zero.
const ORIGIN: u64 = 345;
const SECONDS: u64 = 20;

/// A process that pauses once in each second, from 100 ms into it.
#[derive(Clone)]
struct Plot {
    line: fn(u64, u64) -> String,
    pause: u64,
    /// What each of its threads does, from the start of each pause.
    threads: Vec<Vec<(State, u64)>>,
    are_dedicated: bool,
    precision_ns: u64,
    /// The figures of each second.
    sample: Machine,
}

fn g1(second: u64, pause: u64) -> String {
    let (end, cpu) = (second * 1000 + 100 + pause, "User=0.10s Sys=0.00s");
    let stamp = format!(
        "[1970-01-01T00:00:{:06.3}+0000][{:.3}s][info]",
        seconds(end + ORIGIN),
        seconds(end)
    );
    format!(
        "{stamp}[gc] GC({second}) Pause Young (Normal) (G1 Evacuation Pause) 60M->10M(256M) {pause}.000ms\n\
         {stamp}[gc,cpu] GC({second}) {cpu} Real={:.2}s\n",
        seconds(pause)
    )
}

fn python(second: u64, pause: u64) -> String {
    let [end, pause] = [second * 1000 + 100 + pause, pause].map(seconds);
    format!(
        "gcscope-python: pid {PID} @{end:.9} generation 2, 9 unreachable, 0 uncollectable, {pause:.9}s elapsed\n"
    )
}

fn go(second: u64, _: u64) -> String {
    let (number, cpu) = (second + 1, "0+0/100/0+0 ms cpu, 4->4->2 MB, 5 MB goal, 0 MB stacks");
    format!("gc {number} @{second}.100s 5%: 0+100+0 ms clock, {cpu}, 0 MB globals, 2 P\n")
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

impl Plot {
    fn new(pause: u64, threads: &[&[(State, u64)]]) -> Self {
        let mut sample = Machine::default();
        (sample.cpus, sample.cpu_ns, sample.others_ns) = (Some(2), Some(600 * MS), Some(10 * MS));
        (sample.resident, sample.swapped, sample.major_faults) =
            (Some(400 << 20), Some(0), Some(0));
        let threads = threads.iter().map(|own| own.to_vec()).collect();
        Self { line: g1, pause, threads, are_dedicated: true, precision_ns: 20_000, sample }
    }

    fn sample(&self, second: u64) -> Machine {
        let (mut sample, mut all) = (self.sample.clone(), Threads::default());
        let since_ns = (ORIGIN + second * 1000) * MS;
        (sample.pid, sample.since_ns, sample.time_ns) = (PID, since_ns, since_ns + 1000 * MS);
        (all.are_dedicated, all.watched_ns, all.precision_ns) =
            (self.are_dedicated, since_ns, self.precision_ns);
        for (tid, own) in (PID..).zip(&self.threads) {
            let mut start_ns = since_ns + 100 * MS;
            for &(state, length) in own {
                all.stretches.push(Stretch {
                    tid,
                    start_ns,
                    end_ns: start_ns + length * MS,
                    state,
                });
                start_ns += length * MS;
                *(if state == Running { &mut all.running_ns } else { &mut all.waiting_ns }) +=
                    length * MS;
                all.throttled_ns += if state == Throttled { length * MS } else { 0 };
            }
        }
        sample.threads = Some(all);
        sample
    }

    fn capture(&self) -> Vec<u8> {
        let (mut encoder, mut process) = (Encoder::new(&Header::default()), Process::new(0, PID));
        (process.from_start, process.memory_limit) = (true, Some(512 << 20));
        process.is_logged_live = !self.are_dedicated;
        encoder.push(&Record::Process(process));
        for second in 0..SECONDS {
            // A file is read late, and a hook stamps each line.
            let delay = if self.are_dedicated { 40 } else { 0 };
            let time_ns = (ORIGIN + second * 1000 + 100 + self.pause + delay) * MS;
            encoder.push(&Record::Log(Log::new(
                time_ns,
                PID,
                (self.line)(second, self.pause).into(),
            )));
            encoder.push(&Record::Machine(self.sample(second)));
        }
        encoder.push(&Record::End(End::new((ORIGIN + SECONDS * 1000) * MS, EndReason::Stopped, 0)));
        encoder.bytes().to_vec()
    }

    fn run(&self) -> Value {
        let run = only(runs_of(self.capture(), &[]));
        assert_eq!(run["damage"], json!([]));
        run
    }

    fn print(&self, arguments: &[&str]) -> String {
        outcome(gcscope().args(arguments).write_stdin(self.capture())).1
    }
}

fn throttled() -> Plot {
    let thread = [(Running, 25), (Throttled, 250), (Running, 25)];
    let mut plot = Plot::new(300, &[&thread, &thread]);
    (plot.sample.quota, plot.sample.periods, plot.sample.throttled_periods) =
        (Some(200), Some(10), Some(9));
    plot
}

/// Asserts that `cause` is the verdict, and that all the rest is folded under it.
#[track_caller]
fn assert_blames(run: &Value, cause: &str, advice: &str) {
    assert_eq!((named(run), &run["verdict"]["cause"]), (vec![cause], &json!(cause)));
    let (first, rest) = run["findings"].as_array().unwrap().split_first().unwrap();
    assert!(first["advice"].as_str().unwrap().contains(advice), "{first}");
    assert!(rest.iter().all(|it| it["cause"] == cause), "{rest:#?}");
    assert!(rest.iter().any(|it| it["id"] == "starved-collector"), "{rest:#?}");
    assert!(!run["findings"].to_string().contains("-Xmx"));
}

#[track_caller]
fn assert_states(found: &Value, expected: [u64; 4]) {
    for (name, each) in
        ["running_ms", "waiting_for_cpu_ms", "throttled_ms", "blocked_ms"].iter().zip(expected)
    {
        assert_near(&found[name], (each * SECONDS) as f64, 0.001);
    }
}

#[test]
fn throttling_is_named_and_explains_the_pauses() {
    let run = throttled().run();
    assert_blames(&run, "cpu-throttling", "container's CPU limit");
    assert_states(&run["scheduling"], [100, 500, 500, 0]);
    assert_eq!(
        (&run["scheduling"]["cpu_quota"], &run["scheduling"]["pauses"]),
        (&json!(0.2), &json!(20))
    );
    assert_near(&run["findings"][0]["cost_ms"], 5000.0, 0.1);
    let text = throttled().print(&["-"]);
    assert_eq!(text.matches("were throttled for 10.0 s").count(), 1, "{text}");
}

#[test]
fn waiting_is_the_hosts_fault_only_if_others_have_the_cpus() {
    let thread = [(Running, 50), (Waiting, 250)];
    let mut plot = Plot::new(300, &[&thread, &thread]);
    assert_eq!(named(&plot.run()), [""; 0]);
    plot.sample.others_ns = Some(1200 * MS);
    assert_blames(&plot.run(), "crowded-host", "Move other work");
    assert_states(&plot.run()["scheduling"], [100, 500, 0, 0]);
}

#[test]
fn a_harmless_loss_is_a_note_and_a_slight_one_is_nothing() {
    for (waiting, expected) in [(7, vec!["crowded-host"]), (3, vec![])] {
        let mut plot = Plot::new(waiting + 5, &[&[(Running, 5), (Waiting, waiting)]]);
        plot.sample.others_ns = Some(1200 * MS);
        let run = plot.run();
        assert_eq!((named(&run), &run["verdict"]["answer"]), (expected, &json!("no-problem")));
    }
}

#[test]
fn threads_that_wait_for_each_other_are_not_a_crowded_host() {
    let thread: &[_] = &[(Running, 100), (Waiting, 200)];
    let mut plot = Plot::new(300, &[thread; 6]);
    plot.sample.others_ns = Some(400 * MS);
    (plot.sample.cpu_ns, plot.sample.cpus) = (Some(1600 * MS), Some(2));
    assert_eq!(plot.run()["scheduling"]["lost_to_other_processes_ms"], 0.0);
    assert_ne!(plot.run()["verdict"]["cause"], "crowded-host");
}

#[test]
fn blocked_threads_are_swapping_only_with_major_faults() {
    let mut plot = Plot::new(800, &[&[(Running, 50)], &[(Running, 50)]]);
    let on_a_slow_disk = plot.run();
    assert_eq!(
        (named(&on_a_slow_disk), &on_a_slow_disk["verdict"]["cause"]),
        (vec![], &json!("starved-collector"))
    );
    (plot.sample.major_faults, plot.sample.swapped) = (Some(1000), Some(90 << 20));
    let run = plot.run();
    assert_blames(&run, "swapping", "more memory");
    assert_states(&run["scheduling"], [100, 0, 0, 1500]);
    assert_eq!(run["scheduling"]["major_faults"], 800 * SECONDS);
}

#[test]
fn faults_without_swap_do_not_count_against_a_thread_that_ran_throughout() {
    let mut plot = Plot::new(800, &[&[(Running, 800)]]);
    plot.sample.major_faults = Some(80_000);
    assert_eq!(named(&plot.run()), [""; 0]);
    plot.sample.swapped = Some(90 << 20);
    assert_eq!(named(&plot.run()), ["swapping"]);
}

#[test]
fn waiting_has_no_cause_where_the_quota_cannot_be_seen() {
    let mut plot = Plot::new(300, &[&[(Running, 50), (Waiting, 250)]]);
    plot.sample.others_ns = None;
    let unknown = plot.run()["checks"]["not_assessable"].to_string();
    assert!(unknown.contains("cpu-throttling") && unknown.contains("crowded-host"), "{unknown}");
}

#[test]
fn a_control_names_nothing_and_gives_the_cost_of_gc() {
    let plot = Plot::new(50, &[&[(Running, 50)], &[(Waiting, 1), (Running, 49)]]);
    let run = plot.run();
    assert_eq!(named(&run), [""; 0]);
    assert_states(&run["scheduling"], [99, 1, 0, 0]);
    assert_eq!(
        (&run["cpu"]["gc_ms"], &run["cpu"]["program_ms"]),
        (&json!(1980.0), &json!(10020.0))
    );
    assert!(
        !plot.print(&["-"]).contains("Machine") && plot.print(&["-", "--full"]).contains("Machine")
    );
    let sized: Value =
        serde_json::from_str(&plot.print(&["size", "-", "--format", "json"])).unwrap();
    assert!(sized.to_string().contains(&(340 << 20).to_string()), "{sized:#}");
}

#[test]
fn pauses_too_short_for_the_record_are_unknown_and_throttling_is_still_named() {
    let mut plot = throttled();
    plot.precision_ns = 200 * MS;
    let run = plot.run();
    assert_eq!(
        (&run["scheduling"]["running_ms"], &run["scheduling"]["pauses"]),
        (&Value::Null, &json!(0))
    );
    assert_blames(&run, "cpu-throttling", "CPU limit");
}

#[test]
fn a_log_without_dates_is_tied_by_when_its_lines_were_written() {
    let mut plot = Plot::new(100, &[&[(Running, 25), (Waiting, 75)]]);
    (plot.line, plot.are_dedicated) = (python, false);
    let run = plot.run();
    assert_states(&run["scheduling"], [25, 75, 0, 0]);
    assert_eq!((&run["cpu"]["gc_ms"], &run["cpu"]["program_ms"]), (&json!(500.0), &json!(11500.0)));
}

#[test]
fn go_keeps_its_own_figure_for_gc_and_gains_the_programs() {
    let mut plot = Plot::new(100, &[&[(Running, 100)]]);
    (plot.line, plot.are_dedicated) = (go, false);
    let run = plot.run();
    assert_eq!(
        (&run["cpu"]["gc_ms"], &run["cpu"]["program_ms"]),
        (&json!(2000.0), &json!(10000.0))
    );
    plot.threads = vec![vec![(Running, 20), (Throttled, 80)]];
    assert_eq!(plot.run()["cpu"]["program_ms"], Value::Null);
    plot.sample.cpu_ns = Some(20 * MS);
    assert_eq!(plot.run()["cpu"], Value::Null);
}

#[test]
fn absurd_samples_are_damage() {
    let mut plot = throttled();
    plot.sample.cpu_ns = Some(1 << 62);
    let run = only(runs_of(plot.capture(), &[]));
    assert_eq!(
        (&run["scheduling"], &run["damage"][0]["kind"]),
        (&Value::Null, &json!("absurd-value"))
    );
}

#[test]
fn bounds_cut_it_and_a_timeline_draws_it() {
    let plot = throttled();
    let part = only(runs_of(plot.capture(), &["--from", "5s", "--to", "10s"]));
    assert_eq!((&part["scheduling"]["pauses"], &part["cpu"]["gc_ms"]), (&json!(5), &json!(500.0)));
    let timeline = plot.print(&["export", "-", "--format", "chrome"]);
    assert_eq!(timeline.matches("\"Throttled\"").count(), 40);
    assert!(timeline.contains("Thread 71: state"));
}

#[test]
fn a_real_capture_under_a_quota_is_named_and_an_old_one_is_not_assessed() {
    let [new, old] = ["jdk17-throttled.gcs", "jdk17-g1.gcs"]
        .map(|it| only(runs([sample_path("captures").join(it)])));
    assert_eq!(
        (&new["verdict"]["cause"], &new["scheduling"]["cpu_quota"]),
        (&json!("cpu-throttling"), &json!(0.2))
    );
    assert_eq!(old["scheduling"], Value::Null);
    assert!(old["checks"]["not_assessable"].to_string().contains("cpu-throttling"));
}
