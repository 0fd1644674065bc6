//! Following files that a seeded writer grows and rotates, against reading the same bytes whole.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use gcscope_input::{Decoder, Follower};
use gcscope_model::{Nanos, Trace, TraceBuilder};
use proptest::prelude::*;

use crate::support::{damage, decode, only, sample, sample_path, seeded};

/// How many files a rotation goes round.
const PARTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scheme {
    /// `gc.log` is renamed to `gc.log.0`, `gc.log.1` and so on.
    Unified,
    /// `gc.log.0.current` is renamed to `gc.log.0`, and `gc.log.1.current` begins.
    Jdk8,
    /// `gc.001.log`, `gc.002.log` and so on are written in place.
    OpenJ9,
    LogrotateRename,
    CopyTruncate,
    /// The writer does not append, so it leaves a hole after a truncation.
    CopyTruncateSparse,
    /// Each write replaces the file with a longer copy, as rsync does.
    Replace,
}

struct Followed {
    follower: Follower,
    traces: TraceBuilder,
}

impl Followed {
    fn new(path: &Path) -> Self {
        let mut followed = Self {
            follower: Follower::new(gcscope::formats(), path),
            traces: TraceBuilder::default(),
        };
        followed.catch_up();
        followed
    }

    fn catch_up(&mut self) {
        while self.follower.poll(&mut self.traces).unwrap() {}
    }

    fn finish(mut self) -> Vec<Trace> {
        self.catch_up();
        self.follower.finish(&mut self.traces);
        self.traces.finish()
    }
}

struct Writer {
    scheme: Scheme,
    directory: PathBuf,
    rotations: usize,
    file: File,
}

impl Writer {
    fn new(scheme: Scheme, directory: &Path) -> Self {
        let path = directory.join(Self::live_name(scheme, 0));
        let appends = scheme != Scheme::CopyTruncateSparse;
        let file = OpenOptions::new().create(true).write(true).append(appends).open(path).unwrap();
        Self { scheme, directory: directory.to_owned(), rotations: 0, file }
    }

    fn live_name(scheme: Scheme, rotations: usize) -> String {
        match scheme {
            Scheme::Jdk8 => format!("gc.log.{}.current", rotations % PARTS),
            Scheme::OpenJ9 => format!("gc.{:03}.log", rotations % PARTS + 1),
            _ => "gc.log".to_owned(),
        }
    }

    fn live(&self) -> PathBuf {
        self.directory.join(Self::live_name(self.scheme, self.rotations))
    }

    fn numbered(&self, number: usize) -> PathBuf {
        self.directory.join(format!("gc.log.{number}"))
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.scheme != Scheme::Replace {
            return self.file.write_all(bytes).unwrap();
        }
        let draft = self.directory.join(".draft");
        fs::write(&draft, [&fs::read(self.live()).unwrap(), bytes].concat()).unwrap();
        fs::rename(draft, self.live()).unwrap();
    }

    /// Calls `between` at each moment at which a follower could look.
    fn rotate(&mut self, mut between: impl FnMut()) {
        let live = self.live();
        match self.scheme {
            Scheme::Replace => return,
            Scheme::OpenJ9 => {}
            Scheme::Unified | Scheme::Jdk8 => {
                fs::rename(&live, self.numbered(self.rotations % PARTS)).unwrap();
            }
            _ => {
                for number in (1..PARTS.min(self.rotations + 1)).rev() {
                    fs::rename(self.numbered(number), self.numbered(number + 1)).unwrap();
                    between();
                }
                if self.scheme == Scheme::LogrotateRename {
                    fs::rename(&live, self.numbered(1)).unwrap();
                }
            }
        }
        between();
        self.rotations += 1;
        if matches!(self.scheme, Scheme::CopyTruncate | Scheme::CopyTruncateSparse) {
            let (content, mut copy) =
                (fs::read(&live).unwrap(), File::create(self.numbered(1)).unwrap());
            for half in content.chunks(content.len() / 2 + 1) {
                copy.write_all(half).unwrap();
                between();
            }
            self.file.set_len(0).unwrap();
        } else {
            self.file = File::create(self.live()).unwrap();
        }
        between();
    }
}

fn pauses(traces: &[Trace]) -> Vec<Vec<(Option<Nanos>, Nanos)>> {
    let of = |trace: &Trace| {
        let rows = trace.pauses.rows().iter();
        let mut all: Vec<_> =
            rows.map(|pause| (pause.extent.start, pause.extent.duration)).collect();
        all.sort_unstable();
        all
    };
    traces.iter().map(of).collect()
}

/// Two processes, one after the other.
fn content_for(scheme: Scheme) -> Vec<u8> {
    let names = match scheme {
        Scheme::OpenJ9 => ["openj9/gencon.xml", "openj9/balanced.xml"],
        Scheme::Jdk8 | Scheme::CopyTruncateSparse => {
            ["legacy/jdk8-cms-evac-tenuring-stopped.log", "legacy/jdk8-g1-humongous-plain.log"]
        }
        _ => ["unified/jdk11-serial-leak.log", "unified/jdk25-g1-humongous-plain.log"],
    };
    names.map(sample).concat()
}

/// Each step writes some bytes, and may then rotate; `looks` says when the follower polls.
fn follow_seeded_writer(scheme: Scheme, steps: &[(usize, bool)], looks: &[bool]) {
    let (directory, content) = (tempfile::tempdir().unwrap(), content_for(scheme));
    let mut followed = Followed::new(&directory.path().join("gc.log"));
    let mut writer = Writer::new(scheme, directory.path());
    let (mut rest, mut looks, mut unseen) = (content.as_slice(), looks.iter().cycle(), 0);
    for &(length, rotates) in steps.iter().cycle() {
        // Files rotate between lines. Other writes end anywhere.
        let line_end = rest.iter().skip(length).position(|&byte| byte == b'\n');
        let length =
            if rotates { line_end.map_or(rest.len(), |end| length + end + 1) } else { length };
        writer.write(rest.split_off(..length.min(rest.len())).unwrap());
        if rest.is_empty() {
            break;
        }
        // A rotation that goes all the way round destroys what was not read.
        if looks.next() == Some(&true) || unseen == PARTS - 1 {
            followed.catch_up();
            unseen = 0;
        }
        if rotates {
            writer.rotate(|| {
                looks.next().filter(|looks| **looks).into_iter().for_each(|_| followed.catch_up())
            });
            unseen += 1;
        }
    }
    let (found, expected) = (followed.finish(), decode(&content));
    assert_eq!(pauses(&found), pauses(&expected), "{scheme:?}");
    assert!(found.iter().map(damage).eq(expected.iter().map(damage)), "{scheme:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(12) })]

    #[test]
    fn no_rotation_loses_or_repeats_a_pause(
        steps in prop::collection::vec((1..1500_usize, prop::bool::weighted(0.4)), 5..40),
        looks in (0.02..0.9).prop_flat_map(|often| prop::collection::vec(prop::bool::weighted(often), 30..60)),
    ) {
        use Scheme::*;
        for scheme in [Unified, Jdk8, OpenJ9, LogrotateRename, CopyTruncate, CopyTruncateSparse, Replace] {
            follow_seeded_writer(scheme, &steps, &looks);
        }
    }
}

fn line(id: u32) -> String {
    format!(
        "[{id}.500s][info][gc] GC({id}) Pause Young (Allocation Failure) 6M->2M(48M) {id}.125ms\n"
    )
}

fn ids(traces: &[Trace]) -> Vec<u32> {
    traces
        .iter()
        .flat_map(|trace| trace.pauses.rows())
        .map(|pause| pause.cycle.unwrap().0)
        .collect()
}

#[test]
fn a_burst_of_logrotate_is_read_in_order_while_the_live_file_is_missing() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("gc.log"), line(0)).unwrap();
    let mut followed = Followed::new(&path("gc.log"));
    fs::rename(path("gc.log"), path("gc.log.3")).unwrap();
    let now = std::time::SystemTime::now();
    for (name, id) in [("gc.log.2", 1), ("gc.log.1", 2)] {
        fs::write(path(name), line(id)).unwrap();
        OpenOptions::new().write(true).open(path(name)).unwrap().set_modified(now).unwrap();
    }
    followed.catch_up();
    assert_eq!(ids(&followed.finish()), [0, 1, 2]);
}

fn append(path: &Path, text: &str) {
    let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

#[test]
fn a_named_log_is_read_without_its_older_parts_and_a_directory_with_them() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    for (id, name) in (1..).zip(["gc.log.0", "gc.log.1", "gc.log"]) {
        append(&path(name), &line(id));
    }
    assert_eq!(ids(&Followed::new(&path("gc.log")).finish()), [3]);
    assert_eq!(ids(&Followed::new(directory.path()).finish()), [1, 2, 3]);
    fs::rename(path("gc.log"), path("gc.log.2.current")).unwrap();
    assert_eq!(ids(&Followed::new(&path("gc.log")).finish()), [3]);
}

#[test]
fn a_line_that_a_rotation_splits_is_whole_and_one_that_a_truncation_cuts_is_not() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("gc.log");
    let mut followed = Followed::new(&path);
    let (second, third) = (line(2), line(3));
    append(&path, &(line(1) + &second[..50]));
    followed.catch_up();
    fs::rename(&path, directory.path().join("gc.log.1")).unwrap();
    append(&path, &(second[50..].to_owned() + third.trim_end_matches("125ms\n")));
    followed.catch_up();
    fs::write(&path, "999ms\n".to_owned() + &line(4)).unwrap();
    let traces = followed.finish();
    assert_eq!(ids(&traces), [1, 2, 4]);
    assert!(!traces[0].damage.is_empty());
}

#[test]
fn lines_written_between_the_copy_and_the_truncation_are_not_repeated() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("gc.log");
    append(&path, &line(1));
    let mut followed = Followed::new(&path);
    append(&path, &(line(2) + &line(3)));
    assert!(followed.follower.poll(&mut followed.traces).unwrap());
    fs::write(directory.path().join("gc.log.1"), line(1) + &line(2)).unwrap();
    fs::write(&path, line(4)).unwrap();
    let traces = followed.finish();
    assert_eq!((ids(&traces), damage(&traces[0])), (vec![1, 2, 3, 4], vec![]));
}

#[test]
fn a_log_that_is_moved_away_is_read_to_its_end() {
    let directory = tempfile::tempdir().unwrap();
    let (path, elsewhere) = (directory.path().join("gc.log"), directory.path().join("kept"));
    append(&path, &line(1));
    let mut followed = Followed::new(&path);
    fs::rename(&path, &elsewhere).unwrap();
    followed.catch_up();
    append(&elsewhere, &line(2));
    append(&path, &line(3));
    assert_eq!(ids(&followed.finish()), [1, 2, 3]);
}

#[test]
fn settling_after_every_line_changes_no_pause() {
    for folder in ["unified", "legacy", "openj9"] {
        for entry in fs::read_dir(sample_path(folder)).unwrap() {
            let path = entry.unwrap().path();
            let (content, mut traces) = (fs::read(&path).unwrap(), TraceBuilder::default());
            let mut decoder = Decoder::new(gcscope::formats(), "test", &mut traces);
            for line in content.split_inclusive(|&byte| byte == b'\n') {
                decoder.feed(line, &mut traces);
                (0..2).for_each(|_| decoder.settle(&mut traces));
            }
            decoder.finish(&mut traces);
            assert_eq!(pauses(&traces.finish()), pauses(&decode(content)), "{path:?}");
        }
    }
}

#[test]
fn the_last_pause_is_told_without_waiting_for_another() {
    for name in
        ["g1.log", "legacy/jdk8-g1-details.log", "openj9/gencon.xml", "openj9/metronome.xml"]
    {
        let (content, mut traces) = (sample(name), TraceBuilder::default());
        let mut decoder = Decoder::new(gcscope::formats(), "test", &mut traces);
        decoder.feed(&content, &mut traces);
        (0..2).for_each(|_| decoder.settle(&mut traces));
        assert_eq!(pauses(&traces.finish()), pauses(&decode(content)), "{name}");
    }
}

#[test]
fn a_nested_pause_waits_for_the_one_around_it_but_not_for_ever() {
    let start = "[0.010s][info][gc] Using Concurrent Mark Sweep\n\
                 [1.000s][info][gc] GC(0) Pause Initial Mark 43M->43M(61M) 1.000ms\n";
    let scavenge =
        "[2.000s][info][gc] GC(1) Pause Young (CMS Final Remark) 43M->40M(61M) 5.000ms\n";
    let remark = "[5.000s][info][gc] GC(0) Pause Remark 43M->40M(61M) 3005.000ms\n";
    let full =
        |id| format!("[2.000s][info][gc] GC({id}) Pause Full (System.gc()) 43M->9M(61M) 5.000ms\n");
    let told = |lines: &[&str], settles: usize| {
        let mut traces = TraceBuilder::default();
        let mut decoder = Decoder::new(gcscope::formats(), "test", &mut traces);
        for line in lines {
            decoder.feed(line.as_bytes(), &mut traces);
            (0..settles).for_each(|_| decoder.settle(&mut traces));
        }
        only(traces.finish()).pauses.rows().len()
    };
    assert_eq!(told(&[start, scavenge, remark], 10), 2);
    assert_eq!(told(&[start, &full(1)], 3), 2);
    assert_eq!([10, 300].map(|settles| told(&[start, &full(2)], settles)), [1, 2]);
}

/// What must not depend on whether a recording is followed or read whole.
fn substance(trace: &Trace) -> Vec<String> {
    let pauses = trace.pauses.iter().map(|(pause, phases)| {
        format!(
            "{:?}",
            (pause.extent, pause.kind, trace.text(pause.label), pause.cpu, phases.len())
        )
    });
    let cycles =
        trace.cycles.iter().map(|it| format!("{:?}", (it.id, it.scope, it.outcome, it.end)));
    let heap = trace.heap.rows().iter().map(|it| format!("{:?}", (it.cycle, it.before, it.after)));
    let phases = trace.concurrent_phases.iter().map(|it| format!("{:?}", (it.extent, it.depth)));
    let safepoints = trace.safepoints.iter().map(|it| format!("{:?}", (it.extent, it.paused)));
    let mut all: Vec<String> =
        pauses.chain(cycles).chain(heap).chain(phases).chain(safepoints).collect();
    all.extend(trace.flows.iter().map(|flow| format!("{flow:?}")));
    all.extend(trace.stalls.iter().map(|stall| format!("{:?}", stall.extent)));
    all.extend(trace.incidents.iter().map(|it| format!("{:?}", (it.kind, it.time))));
    all.push(format!(
        "{:?}",
        (trace.packets.len(), &trace.gaps, damage(trace), &trace.info.collector)
    ));
    all.sort_unstable();
    all
}

#[track_caller]
pub(crate) fn assert_same_substance(found: &Trace, expected: &Trace) {
    let (found, expected) = (substance(found), substance(expected));
    let only_in = |one: &[String], other: &[String]| -> Vec<String> {
        one.iter().filter(|row| other.binary_search(row).is_err()).take(5).cloned().collect()
    };
    let (extra, missing) = (only_in(&found, &expected), only_in(&expected, &found));
    assert!(found == expected, "extra: {extra:#?}\nmissing: {missing:#?}");
}

#[test]
fn a_repository_that_grows_gives_what_its_recording_does() {
    let size_in = |header: &[u8]| u64::from_be_bytes(header[8..16].try_into().unwrap()) as usize;
    for name in ["jdk11-cms-churn", "jdk17-zgc-evac-stall", "jdk21-g1-chunks"] {
        let (directory, content) =
            (tempfile::tempdir().unwrap(), sample(&format!("jfr/{name}.jfr")));
        let mut followed = Followed::new(directory.path());
        let (mut rest, mut index) = (content.as_slice(), 0);
        while !rest.is_empty() {
            let chunk = rest.split_off(..size_in(rest)).unwrap();
            let path = directory.path().join(format!("{index:02}.jfr"));
            // Each flush leaves a copy of the header as it then stood.
            let copies =
                chunk.windows(68).skip(1).filter(|bytes| bytes.starts_with(b"FLR\0\0\x02"));
            for header in copies.chain([&chunk[..68]]) {
                let mut file = OpenOptions::new()
                    .create(true)
                    .truncate(false)
                    .write(true)
                    .open(&path)
                    .unwrap();
                file.write_all(&[header, &chunk[68..size_in(header)]].concat()).unwrap();
                followed.catch_up();
            }
            index += 1;
        }
        if index > 2 {
            let mut early = Followed::new(directory.path());
            let pushed = std::mem::take(&mut early.traces).finish();
            assert!(!only(pushed).pauses.rows().is_empty(), "nothing came before the end");
        }
        assert_same_substance(&only(followed.finish()), &only(decode(&content)));
    }
}
