//! Several records of one process become one run, and no others do.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use gcscope_analyze::{Options, analyze};
use gcscope_model::{
    Anchor, Clock, Collector, Coverage, Cycle, Extent, Format, GcId, Identity, Interval,
    MICROSECOND, MILLISECOND, Nanos, Packet, Pause, PauseKind, Position, Record, RunInfo, SECOND,
    Scope, Signal, Sink, Trace, TraceBuilder, merge,
};

use super::{load, record_path};
use crate::support::{Jdk, decode, only, sample_path, sample_text};

fn log() -> Trace {
    load(sample_path("g1.log"))
}

fn recording() -> Trace {
    load(record_path("g1.jfr"))
}

/// The lines of `g1.log` whose GC ids `is_kept` accepts.
fn part_of_log(is_kept: impl Fn(u32) -> bool) -> Trace {
    let (text, mut id) = (sample_text("g1.log"), 0);
    let lines = text.split_inclusive('\n').filter(|line| {
        let stated = line.split_once(" GC(").and_then(|(_, rest)| rest.split_once(')'));
        id = stated.map_or(id, |(number, _)| id.max(number.parse().unwrap()));
        is_kept(id)
    });
    only(decode(lines.collect::<String>()))
}

fn ids_and_kinds(trace: &Trace) -> Vec<(Option<GcId>, PauseKind)> {
    trace.pauses.rows().iter().map(|pause| (pause.cycle, pause.kind)).collect()
}

#[test]
fn a_log_and_a_recording_give_the_logs_pauses_and_the_recordings_extras_in_either_order() {
    let run = only(merge(vec![log(), recording()]));
    assert_eq!(run, only(merge(vec![recording(), log()])));
    let (alone, jfr) = (log(), recording());
    assert_eq!((alone.pauses.rows().len(), jfr.pauses.rows().len()), (75, 73));
    assert_eq!(run.pauses.rows(), alone.pauses.rows());
    assert_eq!((&run.heap, &run.cycles), (&alone.heap, &alone.cycles));
    assert!(alone.flows.iter().all(|flow| run.flows.iter().any(|it| it == flow)));
    assert_eq!((&run.safepoints, &run.incidents), (&alone.safepoints, &alone.incidents));
    assert_eq!((run.info.format.name, run.info.clock), ("hotspot-unified", Some(Clock::Uptime)));
    assert!(run.name().ends_with("g1.jfr") && run.name().contains("g1.log + "), "{}", run.name());

    assert!(alone.anchors.is_empty() && alone.tenuring.is_empty());
    assert!(run.anchors[0].unix_at(0).abs_diff(jfr.anchors[0].unix_at(0)) < 1_000_000);
    assert_eq!(run.tenuring.len(), jfr.tenuring.len());
    // Two pauses came before the recording began.
    assert!(matches!(run.info.coverage.get(Signal::Tenuring), Coverage::Sampled(_)));
    assert_eq!(run.info.coverage.get(Signal::Safepoints), Coverage::Complete);
}

#[test]
fn a_recording_carries_on_where_the_log_ends_and_positions_name_their_own_file() {
    let (early, whole) = (part_of_log(|id| id < 30), log());
    let count = early.pauses.rows().len();
    let run = only(merge(vec![early, recording()]));
    assert_eq!(ids_and_kinds(&run), ids_and_kinds(&whole));
    for (row, (own, logged)) in run.pauses.rows().iter().zip(whole.pauses.rows()).enumerate() {
        assert!(own.extent.start.unwrap().abs_diff(logged.extent.start.unwrap()) < 2_000_000);
        assert_eq!(run.text(own.position.source()).ends_with("g1.jfr"), row >= count);
        assert_eq!(
            run.text(own.label).starts_with("G1New"),
            row >= count && own.kind <= PauseKind::Mixed
        );
    }
    let ids = |trace: &Trace| trace.cycles.iter().map(|it| it.id).collect::<Vec<_>>();
    assert_eq!(ids(&run), ids(&whole));
    let allocated = |trace| analyze(trace, &Options::default()).unwrap().heap.unwrap().allocation;
    let ratio = allocated(&run).unwrap().bytes as f64 / allocated(&whole).unwrap().bytes as f64;
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
    assert!(run.gaps.is_empty());
}

#[test]
fn a_recording_fills_a_hole_in_the_log() {
    let holed = part_of_log(|id| !(20..30).contains(&id));
    assert!(!holed.gaps.is_empty() && !holed.damage.is_empty());
    let run = only(merge(vec![holed, recording()]));
    assert_eq!(ids_and_kinds(&run), ids_and_kinds(&log()));
    assert_eq!((run.gaps, run.damage), (vec![], vec![]));
}

#[test]
fn a_pause_whose_line_was_written_late_counts_once() {
    let mut late = LOG.trace();
    let delayed = late.pauses.iter().enumerate().map(|(row, (mut pause, phases))| {
        let delay = if [7, 8, 49].contains(&row) { 30 * MILLISECOND } else { 0 };
        pause.extent.start = pause.extent.start.map(|start| start + delay);
        (pause, phases)
    });
    late.pauses = delayed.collect();
    let run = only(merge(vec![late.clone(), JFR.trace()]));
    assert_eq!(run.pauses.rows(), late.pauses.rows());
}

#[test]
fn a_recording_that_two_logs_fit_joins_neither() {
    let runs = merge(vec![log(), recording(), log()]);
    assert_eq!(runs.len(), 3);
    assert!(runs[1].info.notes[0].contains("another record fits just as well"));
}

/// A record of a made-up process that collects every 100 ms.
#[derive(Clone)]
struct Made {
    format: Format,
    /// Varies the lengths of the pauses by up to a tenth, as between replicas.
    replica: u64,
    collections: Range<u32>,
    first_id: u32,
    pid: Option<u64>,
    /// When the process started, in seconds since the epoch.
    date: Option<Nanos>,
    /// Its clock is this far ahead at the start, and gains this many parts in a million.
    clock: (Nanos, Nanos),
}

const LOG: Made = Made {
    format: Format::numbered_log("log"),
    replica: 0,
    collections: 0..50,
    first_id: 0,
    pid: None,
    date: None,
    clock: (0, 0),
};
const RECORDING: Format =
    Format { origin: gcscope_model::Origin::ChunkedRecording, ..Format::log("jfr") };
const JFR: Made = Made { format: RECORDING, ..LOG };

impl Made {
    fn trace(self) -> Trace {
        let (mut sink, mut info) = (TraceBuilder::default(), RunInfo::new(self.format));
        let time =
            |true_time: Nanos| true_time + self.clock.0 + true_time / 1_000_000 * self.clock.1;
        let start_of = |number: u32| SECOND + Nanos::from(number) * 100 * MILLISECOND;
        let [start, end] = [self.collections.start, self.collections.end]
            .map(|number| time(start_of(number) - 50 * MILLISECOND));
        (info.collector, info.pid) = (Collector::G1, self.pid);
        (info.clock, info.span) = (Some(Clock::Uptime), Some(Interval::new(start, end)));
        info.coverage.set(Signal::Pauses, Coverage::Complete);
        let run = sink.begin_run(&info);
        let name = sink.intern(self.format.name.as_bytes());
        sink.push(run, Record::Source(name));
        if let Some(date) = self.date {
            sink.push(run, Record::Anchor(Anchor::new(time(0), date * SECOND, Some(0))));
        }
        for (number, id) in self.collections.clone().zip(self.first_id..) {
            let noise = |seed| BuildHasherDefault::<DefaultHasher>::new().hash_one((number, seed));
            let usual = 4000 + noise(u64::MAX) % 8000;
            let length = usual * (900 + noise(self.replica) % 200) / 1000;
            let extent =
                Extent::starting_at(Some(time(start_of(number))), length as Nanos * MICROSECOND);
            let mut pause = Pause::new(extent, PauseKind::Young, name, Position::line(name, 1));
            pause.cycle = Some(GcId(id));
            sink.push(run, Record::Pause(pause, &[]));
            let mut cycle = Cycle::new(pause.cycle, Scope::Young, name, pause.position);
            (cycle.start, cycle.end) = (extent.start, extent.end());
            sink.push(run, Record::Cycle(cycle));
            if self.format == RECORDING {
                let packet = Packet::new(extent.interval().unwrap(), 0, name, pause.cycle);
                sink.push(run, Record::Packet(packet, &[]));
            }
        }
        only(sink.finish())
    }
}

fn merged<const N: usize>(records: [Made; N]) -> Vec<Trace> {
    merge(records.map(Made::trace).into())
}

#[test]
fn replicas_that_collect_in_step_each_find_their_own_recording() {
    let records = (0..40).flat_map(|replica| [Made { replica, ..LOG }, Made { replica, ..JFR }]);
    let runs = merge(records.map(|made| Made { pid: Some(1), ..made }.trace()).collect());
    assert_eq!(runs.len(), 40);
    for run in runs {
        let pauses = run.pauses.rows().iter().filter_map(|pause| pause.extent.interval());
        assert!(pauses.eq(run.packets.intervals().iter().copied()) && run.info.notes.is_empty());
    }
}

#[test]
fn facts_that_differ_keep_records_apart_whatever_their_pauses() {
    let dated = Made { date: Some(1_800_000_000), pid: Some(4711), ..LOG };
    let jfr = Made { format: RECORDING, ..dated.clone() };
    assert_eq!(merged([dated.clone(), jfr.clone()]).len(), 1);
    let others = [
        Made { pid: Some(4712), ..jfr.clone() },
        Made { date: Some(1_800_000_010), ..jfr.clone() },
        dated.clone(),
    ];
    for other in others {
        let [first, second] = [dated.clone(), other].map(Made::trace);
        assert!(!Identity::of(&first).may_be_one_process(&Identity::of(&second)));
        assert_eq!(merge(vec![first.clone(), second.clone()]), [first, second]);
    }
    assert_eq!(merged([dated, Made { replica: 1, ..jfr }]).len(), 2);
}

#[test]
fn too_few_shared_pauses_leave_a_note_unless_the_pid_settles_it() {
    let late = Made { collections: 48..60, first_id: 48, ..JFR };
    for run in merged([LOG, late.clone()]) {
        assert!(only(run.info.notes).contains("too few pauses are in both"));
    }
    let run = only(merged([LOG, late].map(|made| Made { pid: Some(4711), ..made })));
    assert!(run.pauses.rows().iter().map(|pause| pause.cycle.unwrap().0).eq(0..60));
}

#[test]
fn records_that_do_not_meet_join_by_pid_and_start_with_a_gap_between() {
    let records = |pid| {
        [LOG, Made { collections: 150..160, ..JFR }].map(|made| Made {
            pid: Some(pid),
            date: Some(1_800_000_000),
            ..made
        })
    };
    let run = only(merged(records(4711)));
    assert_eq!(only(run.gaps.clone()).length(), 10 * SECOND);
    assert!(run.cycles.iter().map(|cycle| cycle.id.unwrap().0).eq(0..60));
    assert_eq!(merged(records(1)).len(), 2);
}

#[test]
fn packets_stay_in_their_pauses_when_clocks_drift_and_ids_are_counted_differently() {
    let log = Made { collections: 0..9000, ..LOG };
    let jfr = Made { collections: 100..9100, clock: (-65 * MILLISECOND, 80), ..JFR };
    let capture = Made { format: Format::CAPTURE, clock: (SECOND, 0), ..log.clone() };
    let run = only(merged([capture, jfr, log]));
    assert_eq!((run.pauses.rows().len(), run.cycles.len(), run.merged.len()), (9100, 9100, 3));
    assert_eq!(run.packets.len(), 9000);
    for ((packet, _), pause) in run.packets.iter().zip(run.pauses.rows().iter().skip(100)) {
        assert_eq!((Some(packet.interval), packet.cycle), (pause.extent.interval(), pause.cycle));
    }
}

#[test]
#[ignore = "needs JDKs"]
fn real_logs_join_their_own_recording_and_no_other() {
    for (version, collector, logging) in [
        (8, "-XX:+UseParallelGC", "-Xloggc:NAME.log"),
        (17, "-XX:+UseG1GC", "-Xlog:gc:file=NAME.log:time"),
        (25, "-XX:+UseG1GC", "-Xlog:gc*:file=NAME.log"),
    ] {
        let jdk = Jdk::new(version);
        let mut records = Vec::new();
        for name in ["first", "second"] {
            let options = format!(
                "-Xmx64m -Xmn16m {collector} {logging} -XX:StartFlightRecording=filename=NAME.jfr Workload 600 20 0"
            );
            jdk.run("java", &options.replace("NAME", name).split(' ').collect::<Vec<_>>());
            records.extend(["log", "jfr"].map(|end| load(jdk.path(&format!("{name}.{end}")))));
        }
        let logged = [0, 2].map(|log| records[log].pauses.rows().len());
        let runs = merge(records);
        assert_eq!(runs.len(), 2, "JDK {version}");
        for ((run, name), logged) in runs.iter().zip(["first.", "second."]).zip(logged) {
            assert!(run.sources.iter().all(|&file| run.text(file).contains(name)));
            assert_eq!(run.pauses.rows().len(), logged);
        }
    }
}
