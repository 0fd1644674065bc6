//! Each limit in docs/limits.md, tried through the command under a cap on memory and CPU time.

use std::fs;
use std::io::Write;
use std::path::Path;

use gcscope_capture::{Encoder, End, EndReason, Header, Hit, Probe, Record};
use serde_json::Value;

use crate::support::{decode, gcscope_under, gzip, outcome, sample, sample_text, tar, zip};

const LOG: &str = "unified/jdk11-serial-evac-plain.log";
const JFR: &str = "jfr/jdk17-zgc-evac-stall.jfr";
/// Unlike address space, the data segment does not grow with the number of cores. The time is
/// for an unoptimised build.
const CAPS: [&str; 2] = ["-d 700000", "-t 60"];

struct Reported {
    status: i32,
    runs: Vec<Value>,
    messages: String,
}

impl Reported {
    fn of_path(path: &Path, caps: &[&str]) -> Self {
        let mut command = gcscope_under(caps);
        command.current_dir(path.parent().unwrap()).arg(path.file_name().unwrap());
        let (status, report, messages) = outcome(command.args(["-j", "2", "--format", "json"]));
        let mut report = serde_json::from_str(&report).unwrap_or(Value::Null);
        let runs = serde_json::from_value(report["runs"].take()).unwrap_or_default();
        Self { status, runs, messages }
    }

    fn of(content: impl AsRef<[u8]>) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("input"), content).unwrap();
        Self::of_path(&directory.path().join("input"), &CAPS)
    }

    /// Asserts that it has as many pauses as the sample called `name`.
    #[track_caller]
    fn keeps(&self, name: &str) -> &Self {
        let counts = self.runs.iter().filter_map(|run| run["pauses"]["count"].as_u64());
        let expected = decode(sample(name))[0].pauses.rows().len();
        assert_eq!(counts.sum::<u64>(), expected as u64, "{}", self.messages);
        self
    }

    #[track_caller]
    fn says(&self, status: i32, words: &str) {
        assert!(self.status == status && self.messages.contains(words), "{}", self.messages);
    }

    /// The line or offset of the first damage of this kind.
    #[track_caller]
    fn place_of(&self, kind: &str) -> u64 {
        let mut all = self.runs.iter().flat_map(|run| run["damage"].as_array().unwrap());
        let damage = all.find(|damage| damage["kind"] == kind);
        let position = &damage.unwrap_or_else(|| panic!("{}", self.messages))["positions"][0];
        assert_eq!(position["file"], "input");
        position["line"].as_u64().or(position["offset"].as_u64()).unwrap()
    }
}

/// A zstd frame of `mebibytes` of the same byte, at four bytes for each 128 KiB.
fn bomb(byte: u8, mebibytes: usize) -> Vec<u8> {
    let blocks = [2, 0, 0x10, byte].repeat(8 * mebibytes);
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x38][..], &blocks, &[1, 0, 0]].concat()
}

fn zstd(content: &[u8]) -> Vec<u8> {
    zstd::encode_all(content, 1).unwrap()
}

#[test]
fn a_file_that_expands_to_a_terabyte_is_read_only_in_part() {
    let reported = Reported::of(zstd(&[zstd(&sample(LOG)), bomb(b'x', 1 << 20)].concat()));
    reported.keeps(LOG).says(0, "input: read only in part: it expands past 67108864 bytes");
    assert!(reported.place_of("unreadable-input") > 20);
}

#[test]
fn the_members_of_an_archive_share_its_allowance() {
    let (log, bomb) = (sample(LOG), zstd(&bomb(b'x', 1 << 12)));
    let names = Vec::from_iter((0..500).map(|number| number.to_string()));
    let members = names.iter().map(|name| (name.as_str(), &bomb[..]));
    let members = Vec::from_iter([("gc.log", &log[..])].into_iter().chain(members));
    let reported = Reported::of(zstd(&tar(&members)));
    reported.keeps(LOG).says(0, "skipped input/0: cannot be read: it expands past");
}

#[test]
fn a_plain_member_takes_none_of_the_allowance() {
    let padded = [vec![0; 1 << 20], sample(LOG)].concat();
    let members = [("hole", &vec![0; 4 << 20][..]), ("gc.log.gz", &gzip(&padded))];
    Reported::of(zstd(&tar(&members))).keeps(LOG);
}

#[test]
fn a_sparse_member_cannot_fill_the_disk() {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNUSparse);
    header.set_size(512);
    let gnu = header.as_gnu_mut().unwrap();
    gnu.set_real_size(1 << 50);
    for (block, (offset, length)) in gnu.sparse.iter_mut().zip([(0, 512), (1 << 50, 0)]) {
        block.set_offset(offset);
        block.set_length(length);
    }
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_data(&mut header, "core", &b"\x7fELF".repeat(128)[..]).unwrap();
    let (first, second) = (tar(&[("gc.log", &sample(LOG))]), archive.into_inner().unwrap());
    let reported = Reported::of([&first[..first.len() - 1024], &second].concat());
    reported.keeps(LOG).says(2, "input: cannot be read: at core: it expands past");
}

#[test]
fn nesting_stops_at_four_layers_and_four_archives() {
    let compressed = |layers| (0..layers).fold(sample(LOG), |inner, _| gzip(&inner));
    Reported::of(compressed(4)).keeps(LOG);
    Reported::of(compressed(5))
        .says(2, "input: cannot be read: it is compressed more than 4 times");
    let nested = |depth| (0..depth).fold(sample(LOG), |inner, _| zip(&[("a", &inner)]));
    Reported::of(nested(4)).keeps(LOG);
    let reported = Reported::of(zip(&[("gc.log", &sample(LOG)), ("a", &nested(4))]));
    reported.keeps(LOG).says(0, "input/a/a/a/a: cannot be read: archives are nested more than 4");
}

#[test]
#[ignore = "makes 100,000 temporary files"]
fn unpacking_stops_at_100_000_files() {
    let (log, empty) = (tar(&[("gc.log", &sample(LOG))]), tar(&[("empty", b"")]));
    let archive = [&log[..log.len() - 1024], &empty[..512].repeat(200_000)].concat();
    Reported::of(archive).keeps(LOG).says(2, "at empty: archives hold more than 100000 files");
}

#[test]
fn thousands_of_copies_of_a_log_count_once() {
    let log = sample(LOG);
    let start = &log[..log.len() / 4];
    let mut members = vec![("copy", start); 3000];
    members[0] = ("gc.log", &log);
    Reported::of(tar(&members)).keeps(LOG).says(0, "all of it is also in input/gc.log");
}

#[test]
fn an_overlong_line_is_damage_and_costs_no_other() {
    let text = sample_text(LOG);
    let (first, rest) = text.split_once('\n').unwrap();
    let with = |start| Reported::of(format!("{first}\n{start}{}\n{rest}", "x".repeat(9 << 20)));
    assert_eq!(with("[0.005s][info][gc] ").keeps(LOG).place_of("line-too-long"), 2);
    let programs_own = with("INFO payload ");
    assert_eq!(programs_own.keeps(LOG).runs[0]["damage"], serde_json::json!([]));
}

#[test]
fn xml_may_nest_to_any_depth_and_need_no_line_breaks() {
    const XML: &str = "openj9/gencon.xml";
    let deep = format!("{}<exclusive-start", "<a>".repeat(1_000_000));
    let entities = "<!DOCTYPE a [<!ENTITY b \"&b;&b;\">]>";
    let text = sample_text(XML).replacen("<exclusive-start", &deep, 1).replace('\n', "");
    let reported = Reported::of(format!("{entities}{text}"));
    assert!(reported.keeps(XML).runs[0]["damage"] == Reported::of(sample(XML)).runs[0]["damage"]);
}

#[test]
fn a_pause_keeps_its_first_4096_phases() {
    let phase = "[1.0s][info][gc,phases] GC(0) Phase 1: Mark live objects 0.001ms\n";
    let pause =
        |tags, ending| format!("[1.0s][info][{tags}] GC(0) Pause Full (System.gc()){ending}\n");
    let log = pause("gc,start", "") + &phase.repeat(9000) + &pause("gc", " 9M->1M(16M) 20.000ms");
    let reported = Reported::of(log);
    assert_eq!(reported.place_of("record-too-large"), 9002);
    assert_eq!(reported.runs[0]["pauses"]["total_ms"], 20.0);
}

#[test]
fn a_log_holds_1024_processes_at_once() {
    let starts = (0..1030).map(|pod| format!("web-{pod} | [0.1s][info][gc] Using G1\n"));
    let pause =
        |pod| format!("web-{pod} | [0.2s][info][gc] GC(0) Pause Remark 9M->9M(16M) 1.0ms\n");
    let reported = Reported::of(String::from_iter(starts.chain([pause(900), pause(2)])));
    assert_eq!(reported.place_of("too-many-processes"), 1032);
    let damaged = reported.runs.iter().filter(|run| run["damage"] != serde_json::json!([]));
    assert_eq!(damaged.count(), 1);
}

#[test]
#[ignore = "takes long unoptimised"]
fn a_file_holds_50_000_runs() {
    let log = [sample(LOG), b"[0.001s][info][gc] Using G1\n".repeat(2_000_000)].concat();
    let mut command = gcscope_under(&["-d 1500000", "-t 120"]);
    let (status, table, messages) = outcome(command.args(["-", "-j", "2"]).write_stdin(log));
    assert!(status == 0 && messages.contains("read only in part: it holds more than 50000 runs"));
    assert!((50_000..55_000).contains(&table.lines().count()));
}

#[test]
#[ignore = "takes long unoptimised"]
fn names_past_a_million_are_merged_and_their_records_still_count() {
    let stall = |thread| format!("[9.0s][info][gc] Allocation Stall (t{thread}) 1.000ms\n");
    let reported = Reported::of(String::from_iter((0..1_100_000).map(stall)));
    assert!((1_048_000..=1_048_577).contains(&reported.place_of("too-many-names")));
    assert_eq!(reported.runs[0]["stalls"]["count"], 1_100_000);
}

/// A JFR integer, padded to four bytes.
fn integer(value: usize) -> [u8; 4] {
    [value as u8 | 0x80, (value >> 7) as u8 | 0x80, (value >> 14) as u8 | 0x80, (value >> 21) as u8]
}

/// The JFR sample, and then a chunk that holds `events`, each from its type on.
fn with_chunk(events: &[Vec<u8>]) -> Vec<u8> {
    let first = sample(JFR);
    let sized = |event: &Vec<u8>| [&integer(event.len() + 4)[..], event].concat();
    let mut chunk = [first[..68].to_vec(), events.iter().flat_map(sized).collect()].concat();
    let mut set = |at: usize, word: u64| chunk[at..at + 8].copy_from_slice(&word.to_be_bytes());
    set(8, 68 + events.iter().map(|event| event.len() as u64 + 4).sum::<u64>());
    set(48, 1 << 40);
    [first, chunk].concat()
}

fn description(strings: &[&str], elements: &[u8]) -> Vec<u8> {
    let stored = |text: &&str| [&[3, text.len() as u8], text.as_bytes()].concat();
    [
        &[0; 4][..],
        &integer(strings.len()),
        &Vec::from_iter(strings.iter().flat_map(stored)),
        elements,
    ]
    .concat()
}

#[test]
fn jfr_descriptions_and_pools_are_bounded() {
    const MANY: usize = 1_100_000;
    let wide = [&[0, 0][..], &integer(MANY), &[0; 3 * MANY]].concat();
    let strings =
        description(&["class", "name", "java.lang.String", "id", "9"], &[0, 2, 1, 2, 3, 4, 0]);
    let constants = (0..MANY).flat_map(|key| integer(key).into_iter().chain([1]));
    let pool = [&[1, 0, 0, 0, 0, 1, 9][..], &integer(MANY), &Vec::from_iter(constants)].concat();
    for events in [
        vec![description(&["a"], &[0, 0, 1].repeat(MANY))],
        vec![description(&["a"], &wide)],
        vec![description(&vec![""; MANY], &[0; 3])],
        vec![strings, pool],
    ] {
        let reported = Reported::of(with_chunk(&events));
        assert!(reported.keeps(JFR).place_of("record-too-large") >= sample(JFR).len() as u64);
    }
}

#[test]
fn jfr_sizes_and_counts_allocate_nothing_by_themselves() {
    let (count, length) = ([0xff, 0xff, 0xff, 0xff, 0xff, 0x7f], sample(JFR).len());
    let mut recording =
        with_chunk(&[[&[0; 4][..], &count].concat(), [&[1, 0, 0, 0, 0][..], &count].concat()]);
    recording[length + 8..][..8].copy_from_slice(&(1_u64 << 47).to_be_bytes());
    assert!(Reported::of(recording).keeps(JFR).place_of("cut-record") >= length as u64);
}

#[test]
#[ignore = "takes gigabytes of memory"]
fn a_jfr_chunk_is_read_up_to_2_gib() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut recording) = (directory.path().join("input"), sample(JFR));
    recording[8..16].copy_from_slice(&(9_u64 << 28).to_be_bytes());
    let mut file = fs::File::create(&path).unwrap();
    file.write_all(&recording).and_then(|()| file.set_len(9 << 28)).unwrap();
    let reported = Reported::of_path(&path, &["-d 5000000", "-t 300"]);
    assert_eq!(reported.keeps(JFR).place_of("record-too-large"), recording.len() as u64);
}

fn capture(records: impl Iterator<Item = Record>) -> Vec<u8> {
    let mut encoder = Encoder::new(&Header::default());
    let first = [
        Record::Probe(Probe::new(0, "a", "b", Vec::new())),
        Record::Hit(Hit::new(1, 1, 1, 0, &[])),
    ];
    first.into_iter().chain(records).for_each(|record| encoder.push(&record));
    encoder.push(&Record::End(End::new(2, EndReason::Stopped, 0)));
    encoder.bytes().to_vec()
}

#[test]
fn a_capture_holds_65536_probes_and_4096_processes_at_once() {
    let probes = (1..70_000).map(|id| Record::Probe(Probe::new(id, "a", "b", Vec::new())));
    assert!(Reported::of(capture(probes)).place_of("too-many-names") > 65_536);
    let waiting = (2..5000).map(|pid| Record::Process(gcscope_capture::Process::new(1, pid)));
    assert!(Reported::of(capture(waiting)).place_of("too-many-processes") > 4096);
}
