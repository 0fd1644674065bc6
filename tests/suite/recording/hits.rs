//! What is in a hit, and which hits are kept.

use std::collections::HashSet;

use gcscope_capture::EndReason;

use super::rig::Rig;

pub(super) const ATTACHMENTS: [&str; 2] = ["", "--perf-events"];

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn icedteas_probes_print_with_every_field_right() {
    let expected = "\
gc_collect_defnew_begin(is_full='0', size='24', is_tlab='0')
gc_collect_defnew_end(is_full='0', size='48', is_tlab='1')
gc_collect_parnew_begin(is_full='0', size='72', is_tlab='1')
gc_collect_parnew_end(is_full='1', size='96', is_tlab='0')
gc_collect_tenured_begin(is_full='1', size='120', is_tlab='0')
gc_collect_contig_begin(is_full='1', size='144', is_tlab='1')
gc_collect_contig_end(is_full='1', size='168', is_tlab='0')
gc_collect_tenured_end(is_full='0', size='192', is_tlab='1')
gc_collect_parallel_scavenge_heap_begin(address='0x7f0000000100', cause='1')
gc_collect_PSScavenge_begin(address='0x7f0000000200', cause='2')
gc_collect_PSScavenge_end(address='0x7f0000000300', cause='3')
gc_collect_parallel_scavenge_heap_end(address='0x7f0000000400', cause='4')
gc_collect_parallel_collect(address='0x7f0000000500', cause='5')
gc_collect_PSMarkSweep_begin(address='0x7f0000000600', cause='6')
gc_collect_PSMarkSweep_end(address='0x7f0000000700', cause='7')
gc_collect_PSParallelCompact_begin(address='0x7f0000000800', cause='8')
gc_collect_clear(region_data='0x7f00000000a0', data_location='0x7f00000000b0')
gc_collect_move(from_bottom_address='0x7f0000000001', from_top_address='0x7f0000000002', \
to_bottom_address='0x7f0000000003', to_top_address='0x7f0000000004')
gc_collect_delete(address='0x7f00000000de')
gc_collect_PSParallelCompact_end(address='0x7f0000000900', cause='9')
gc_collect_g1_begin(address='0x7f0000000a00', cause='10')
gc_collect_g1_end(address='0x7f0000000b00', cause='11')
";
    let rig = Rig::empty();
    for (flags, attachment) in [("-O0", ""), ("-O2", ""), ("-O2 -no-pie", "--perf-events")] {
        rig.build("icedtea", &format!("{flags} -o icedtea"));
        let line = format!(
            "gcscope record -o out.gcs --print --probe 'hotspot:*' {attachment} -- ./icedtea"
        );
        assert_eq!(rig.succeed(&line), expected, "{flags}");
    }
    let unasked = rig.record("-- ./icedtea");
    assert_eq!((unasked.hits.len(), unasked.count("gc__collection__move")), (19, 0));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_million_moves_in_a_tight_loop_are_all_kept() {
    let rig = Rig::empty();
    rig.build("icedtea", "-o icedtea");
    let capture = rig.record("--probe 'hotspot:*move' -- ./icedtea 1000000");
    assert_eq!(capture.hits.len(), 1_000_000);
    for (from, hit) in (0x7f00_0000_0000_u64..).step_by(16).zip(&capture.hits) {
        assert_eq!(hit.arguments, format!("{from} {} {} {}", from + 16, from - 4096, from - 4080));
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn arguments_are_read_from_every_kind_of_place() {
    let rig = Rig::empty();
    for flags in ["-O0", "-O2", "-O2 -fno-pie -no-pie"] {
        rig.build("subject", &format!("{flags} -o subject"));
        for attachment in ATTACHMENTS {
            let capture =
                rig.record(&format!("{attachment} --probe test:operands -- ./subject operands"));
            let whole = "-2 254 4294967280 -16 -1 -1 -300 20 30 -5 2 65520";
            // Without links, the kernel cannot wait for a page that is not in memory.
            let is_excused = !attachment.is_empty()
                && capture.arguments("operands") == [whole.replace("-5", "?")];
            assert!(capture.arguments("operands") == [whole] || is_excused, "{flags} {capture:?}");
        }
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn texts_are_whole_even_if_the_process_is_gone_before_they_are_read() {
    let rig = Rig::new();
    for attachment in ATTACHMENTS {
        let mut subject = rig.start("exec ./subject wait names gc");
        let mut recorder = rig.start_recorder(&format!("{attachment} --pid {}", subject.ready()));
        recorder.signal("STOP");
        subject.proceed();
        subject.finish();
        recorder.signal("CONT");
        assert_eq!(recorder.finish().0, 0);
        let capture = rig.capture();
        assert_eq!(
            capture.arguments("name"),
            ["0  0", "1 b 1", &format!("2 {} 255", "c".repeat(255))]
        );
        assert_eq!(
            capture.arguments("work"),
            [format!("mmtk::scheduler::gc_work::Long<{}> 332", "abc".repeat(100))]
        );
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn every_thread_is_recorded() {
    let rig = Rig::new();
    for attachment in ATTACHMENTS {
        let capture = rig.record(&format!("{attachment} --probe count -- ./subject threads"));
        assert_eq!(capture.hits.iter().map(|hit| hit.tid).collect::<HashSet<u32>>().len(), 4);
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn packets_are_sampled_and_pauses_are_not() {
    let rig = Rig::new();
    let outline = |arguments: &str| rig.record(arguments).outline();
    assert_eq!(outline("-e 3 -- ./subject gc gc gc gc gc"), "(w)()()(w)()");
    assert_eq!(outline("-e 2 --perf-events -- ./subject mark gc mark gc gc"), "(w)(w)()()(w)");
    assert_eq!(outline("-e 2 -- sh -c './subject gc; ./subject gc gc'"), "(w)(w)()");
    assert_eq!(outline("-- ./subject gc begin gc end gc"), "(w)[(w)](w)");
    assert_eq!(outline("-H -- ./subject gc begin gc gc end gc"), "()[(w)(w)]");
    assert_eq!(outline("-H -e 2 -- ./subject gc begin gc gc end gc"), "()[()(w)]");
    assert_eq!(rig.capture().end, Some(EndReason::HarnessEnded));
    assert_eq!(rig.run("gcscope record -qH -- ./subject begin end fail").0, 7);
    assert!(rig.run("gcscope record -qH -- ./subject gc").2.contains("harness_begin never fired"));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn slow_paths_are_recorded_only_on_request() {
    let rig = Rig::new();
    assert_eq!(rig.record("-- ./subject gc").count("alloc_slow_once_start"), 0);
    assert_eq!(
        rig.record("--probe 'mmtk:alloc_*' -- ./subject gc").count("alloc_slow_once_start"),
        1
    );
    let (_, _, errors) = rig.run("gcscope record -q --probe mmtk:aloc -- ./subject gc");
    assert!(errors.contains("no probe in ./subject matches mmtk:aloc"), "{errors}");
}

#[test]
#[ignore = "needs root, sys/sdt.h and the LLD that comes with Rust"]
fn semaphores_work_where_lld_maps_their_page_twice() {
    let rig = Rig::empty();
    let lld = r#"-fuse-ld=lld -B"$(rustc --print target-libdir)/../bin/gcc-ld""#;
    rig.build("subject", &format!("{lld} -DSMALL -o subject"));
    rig.build("subject", &format!("{lld} -DLIBRARY -shared -fPIC -o library.so"));
    let mut recorder = rig.start_recorder("-- ./subject gc load=./library.so wait state");
    recorder.ready();
    recorder.signal("TERM");
    recorder.status();
    recorder.proceed();
    assert_eq!(recorder.line(), "user 0 traced 0 semaphore 0");
    assert_eq!(rig.capture().outline(), "(w)(w)");
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn emitted_packets_are_sampled_by_their_own_cycle() {
    let rig = Rig::new();
    let steps =
        "packet=1 packet=2 enter packet=4 packet=3 packet=1 packet=0 packet=-1 leave packet=7";
    for (options, kept) in [
        ("-e 3", "1 4 1 0 -1 7"),
        ("-e 2 --perf-events", "1 3 1 0 -1 7"),
        ("-H", "4 3 1 0 -1"),
        ("-H -e 3", "4 1 0 -1"),
    ] {
        let capture = rig.record(&format!("{options} -- ./subject {steps}"));
        assert_eq!(capture.arguments("packet").join(" "), kept, "{options}");
    }
}
