//! The bytes of the format, and what becomes of them when they are cut or damaged.

use gcscope_capture::{
    Argument, Attached, Decoder, Encoder, End, EndReason, Exit, ExitStatus, Flaw, Header, Hit, Log,
    Loss, MAGIC, Machine, Note, Probe, Process, Record, State, Stretch, Text, Threads,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn records() -> Vec<Record> {
    let mut header = Header::default();
    (header.recorder, header.architecture) = ("gcscope 0.1.0".into(), "aarch64".into());
    (header.monotonic_ns, header.unix_ns, header.cpus, header.every, header.harness) =
        (9, -1, 64, 50, true);
    let mut process = Process::new(1, 4242);
    (process.started_ns, process.version, process.from_start) = (Some(-7), Some("17".into()), true);
    (process.executable, process.options) = ("/bin/java".into(), vec!["-Xmx1g".into()]);
    let mut hit = Hit::new(300, 4242, 7, 3, &[u64::MAX]);
    hit.push(None);
    hit.push(Some(1 << 63));
    let (mut sample, mut threads) = (Machine::new(4242, 9000, 20_000), Threads::default());
    let stretch = |tid, start_ns, end_ns, state| Stretch { tid, start_ns, end_ns, state };
    threads.stretches =
        vec![stretch(4250, 2000, 12_000, State::Throttled), stretch(7, 1000, 3000, State::Running)];
    (threads.are_dedicated, threads.waiting_ns, threads.precision_ns) = (true, 10_000, 20);
    (sample.major_faults, sample.quota, sample.threads) = (Some(0), Some(200), Some(threads));
    vec![
        Record::Header(header),
        Record::Probe(Probe::new(
            3,
            "mmtk",
            "work",
            vec![Argument::text(), Argument::integer(4, true)],
        )),
        Record::Process(process),
        Record::Attached(Attached::new(2, 4242, vec![3, 500])),
        Record::Text(Text::new(1, "Sweep<é>")),
        Record::Hit(hit),
        Record::Hit(Hit::new(u64::MAX, u32::MAX, 0, u32::MAX, &[5; 12])),
        Record::Loss(Loss::new(1, 2, None, 659)),
        Record::Log(Log::new(5, 4242, b"[0.1s] Pause\n\xff".to_vec())),
        Record::Machine(sample),
        Record::Watermark(400),
        Record::Exit(Exit::new(500, 4242, ExitStatus::Signal(11))),
        Record::Note(Note::new(501, Some(4242), "late")),
        Record::End(End::new(600, EndReason::HarnessEnded, 2)),
    ]
}

fn encode(records: &[Record]) -> Vec<u8> {
    let Record::Header(header) = &records[0] else { panic!("no header") };
    let mut encoder = Encoder::new(header);
    records[1..].iter().for_each(|record| encoder.push(record));
    encoder.bytes().to_vec()
}

fn decode(bytes: &[u8], piece: usize) -> (Vec<Record>, Vec<Flaw>) {
    let (mut decoder, mut records, mut flaws) = (Decoder::new(), Vec::new(), Vec::new());
    let mut keep = |_, item| match item {
        Ok(record) => records.push(record),
        Err(flaw) => flaws.push(flaw),
    };
    bytes.chunks(piece).for_each(|piece| decoder.feed(piece, &mut keep));
    decoder.finish(keep);
    (records, flaws)
}

fn frame(body: &[u8]) -> Vec<u8> {
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

#[test]
fn every_kind_of_record_reads_back() {
    for piece in [1, 2, 7, usize::MAX] {
        assert_eq!(decode(&encode(&records()), piece), (records(), Vec::new()));
    }
}

#[test]
fn the_bytes_are_those_that_the_documentation_gives() {
    let mut encoder = Encoder::new(&Header::default());
    assert_eq!(
        encoder.bytes(),
        [&b"\x89GCS\r\n\x1a\n\x01"[..], &frame(&[1, 7, 0, 0, 0, 0, 0, 0, 0])].concat()
    );
    encoder.clear();
    encoder.push_hit(&Hit::new(300, 10, 12, 3, &[-1i64 as u64]));
    assert_eq!(encoder.bytes(), frame(&[6, 8, 0xac, 0x02, 10, 4, 3, 1, 0, 1]));
}

#[test]
fn a_cut_capture_gives_every_whole_record() {
    let all = records();
    let ends: Vec<usize> = (1..=all.len()).map(|count| encode(&all[..count]).len()).collect();
    let bytes = encode(&all);
    for cut in MAGIC.len() + 1..bytes.len() {
        let (found, flaws) = decode(&bytes[..cut], 5);
        assert_eq!(found, all[..ends.partition_point(|&end| end <= cut)]);
        assert!(matches!(flaws[..], [Flaw::Unfinished { .. }]), "{flaws:?}");
    }
}

#[test]
fn a_changed_bit_is_noticed_and_costs_one_record() {
    for bit in 8 * (MAGIC.len() + 1)..8 * encode(&records()).len() {
        let mut bytes = encode(&records());
        bytes[bit / 8] ^= 1 << (bit % 8);
        let (found, flaws) = decode(&bytes, usize::MAX);
        assert!(!flaws.is_empty() && found.iter().all(|record| records().contains(record)));
        assert_eq!(found.len(), records().len() - 1);
    }
}

#[test]
fn a_hit_that_was_cut_out_is_missed() {
    let mut fewer = records();
    fewer.remove(5);
    assert_eq!(decode(&encode(&fewer), 9).1, [Flaw::MissingHits { count: 1 }]);
}

#[test]
fn later_kinds_and_fields_are_skipped_but_a_later_version_is_refused() {
    let mut bytes =
        [encode(&records()[..1]), frame(&[100, 2, 1, 2]), frame(&[9, 3, 42, 1, 2])].concat();
    assert_eq!(decode(&bytes, 3).0[1..], [Record::Watermark(42)]);
    bytes[MAGIC.len()] = 2;
    assert_eq!(decode(&bytes, 3), (Vec::new(), vec![Flaw::Version(2)]));
    assert_eq!(decode(b"[0.1s] GC", 3), (Vec::new(), vec![Flaw::NotACapture]));
}

#[test]
fn captures_can_be_concatenated_even_after_a_cut() {
    let bytes = encode(&records());
    let (found, flaws) = decode(&[&bytes[..bytes.len() - 2], &bytes].concat(), 4);
    assert_eq!(found, [&records()[..records().len() - 1], &records()].concat());
    assert!(matches!(flaws[..], [Flaw::Unfinished { .. }]));
}

#[test]
fn long_log_text_is_split_and_not_cut() {
    let text = vec![b'x'; 300_000];
    let bytes =
        encode(&[Record::Header(Header::default()), Record::Log(Log::new(0, 1, text.clone()))]);
    let pieces = decode(&bytes, 4096).0.into_iter().map(|record| match record {
        Record::Log(log) => log.bytes,
        _ => Vec::new(),
    });
    assert!(pieces.flatten().eq(text));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn how_damaged_bytes_are_cut_changes_nothing(
        at in 0..200usize,
        junk in prop::collection::vec(any::<u8>(), 0..40),
        piece in 1..30usize,
    ) {
        let mut bytes = encode(&records());
        bytes.splice(at..at + 3, junk);
        prop_assert_eq!(decode(&bytes, piece), decode(&bytes, usize::MAX));
    }

    #[test]
    fn any_payload_with_a_good_checksum_is_a_record_or_a_flaw(
        kind in 1..=12u8,
        payload in prop::collection::vec(any::<u8>(), 0..60),
    ) {
        let record = frame(&[&[kind, payload.len() as u8], &payload[..]].concat());
        let (found, flaws) = decode(&[encode(&records()[..1]), record].concat(), usize::MAX);
        let corrupt = flaws.iter().filter(|flaw| matches!(flaw, Flaw::Corrupt { .. })).count();
        prop_assert_eq!(found.len() + corrupt, 2);
    }
}
