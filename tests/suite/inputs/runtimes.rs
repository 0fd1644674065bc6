//! The logs of runtimes that gcscope does not read are named, and never taken for HotSpot's.

use crate::support::{gcscope, outcome, sample_text};

const ART: &str =
    "I app: Explicit concurrent copying GC freed 9(4KB) AllocSpace objects, paused 8us\n";

#[test]
fn each_is_refused_by_name() {
    for (name, text) in [
        ("Android", ART),
        (
            "Go 1.5",
            "gc 1 @0.1s 2%: 0.1+0.2+0.1+3+0.1 ms clock, 0.2+0.2+0+1/2/2+0.1 ms cpu, 4->4->3 MB\n",
        ),
        ("Go 1.5", "gc1(1): 0+0+6+0 us, 0 -> 0 MB, 0(0) handoff, 0(0) steal, 0/0/0 yields\n"),
        (".netperf", "\x14\0\0\0!FastSerialization.1\n"),
        ("nettrace version 6", "Nettrace\0\0\0\0\x06\0\0\0\0\0\0\0"),
        (
            "nettrace version 6",
            "Nettrace\x14\0\0\0!FastSerialization.1\x05\x05\x01\x07\0\0\0\x07\0\0\0",
        ),
        ("JRockit", "[INFO ][memory ] [YC#1] 1.5-1.6: YC 900KB->100KB (2048KB), 0.1 s\n"),
        ("Zing", "Zing 64-Bit Tiered VM (1.8.0-zing)\n1.000: [GC 1 NTO 2048 ...\n"),
        ("before R2.6", "<af type=\"nursery\" id=\"1\">\n"),
    ] {
        let late = format!(
            "{}{text}",
            "the program says something\n".repeat(if name.contains("net") { 0 } else { 500 })
        );
        let (status, report, errors) = outcome(gcscope().arg("-").write_stdin(late));
        assert!(status == 2 && report.is_empty() && errors.contains(name), "{text}{errors}");
    }
}

#[test]
fn one_pod_that_cannot_be_read_is_named_and_costs_no_other() {
    let jvm: String =
        sample_text("g1.log").lines().map(|line| format!("jvm-1 | {line}\n")).collect();
    let text = format!("app-1 | {ART}{jvm}");
    let (status, report, notes) = outcome(gcscope().arg("-").write_stdin(text.as_str()));
    assert!(status == 0 && report.contains("75 GC pauses") && notes.contains("Android"), "{notes}");
    assert_eq!(outcome(gcscope().args(["check", "-", "--max-pause", "1s"]).write_stdin(text)).0, 3);
}

#[test]
fn no_line_of_an_unknown_file_is_quoted() {
    let errors = outcome(gcscope().arg("-").write_stdin("PASSWORD=hunter2\n")).2;
    assert!(errors.contains("text with no GC lines") && !errors.contains("hunter2"), "{errors}");
}
