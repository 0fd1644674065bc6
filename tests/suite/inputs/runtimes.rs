//! The logs of runtimes that gcscope does not read are named, and never taken for HotSpot's.

use crate::support::{gcscope, outcome, sample_text};

const NATIVE_IMAGE: &str =
    "[0.063s] GC(0) Pause Incremental GC (Collect on allocation) 40.00M->30.00M 20.102ms\n";

#[test]
fn each_is_refused_by_name() {
    for (name, text) in [
        ("GraalVM", NATIVE_IMAGE),
        ("GraalVM", "[9.000s] GC(7) Full GC (java.lang.System.gc()) 9.00M->3.00M 2.000ms\n"),
        ("GraalVM", "[0.001s] Using Serial GC\n[0.500s] GC(0) Some new cause\n"),
        ("GraalVM", "[Full GC (java.lang.System.gc()) 2048K->1024K, 0.0010000 secs]\n"),
        (
            "Android",
            "I app: Explicit concurrent copying GC freed 9(4KB) AllocSpace objects, paused 8us\n",
        ),
        (
            "Go",
            "gc 1 @0.1s 2%: 0.1+3+0.1 ms clock, 0.2+1/2/2+0.1 ms cpu, 4->4->3 MB, 4 MB goal, 2 P\n",
        ),
        (
            "V8",
            "[7:0x1] 176 ms: Scavenge 4.1 (4.2) -> 3.8 (5.2) MB, 9.46 / 0.00 ms allocation failure;\n",
        ),
        ("CPython", "gc: collecting generation 2...\n"),
        (".NET", "Nettrace\x14\0\0\0!FastSerialization.1"),
        ("JRockit", "[INFO ][memory ] [YC#1] 1.5-1.6: YC 900KB->100KB (2048KB), 0.1 s\n"),
        ("Zing", "Zing 64-Bit Tiered VM (1.8.0-zing)\n1.000: [GC 1 NTO 2048 ...\n"),
        ("before R2.6", "<af type=\"nursery\" id=\"1\">\n"),
    ] {
        let late = format!(
            "{}{text}",
            "the program says something\n".repeat(if name == ".NET" { 0 } else { 500 })
        );
        let (status, report, errors) = outcome(gcscope().arg("-").write_stdin(late));
        assert!(status == 2 && report.is_empty() && errors.contains(name), "{text}{errors}");
    }
}

#[test]
fn one_pod_that_cannot_be_read_is_named_and_costs_no_other() {
    let jvm: String =
        sample_text("g1.log").lines().map(|line| format!("jvm-1 | {line}\n")).collect();
    let text = format!("native-1 | {NATIVE_IMAGE}{jvm}");
    let (status, report, notes) = outcome(gcscope().arg("-").write_stdin(text.as_str()));
    assert!(status == 0 && report.contains("75 GC pauses") && notes.contains("GraalVM"), "{notes}");
    assert_eq!(outcome(gcscope().args(["check", "-", "--max-pause", "1s"]).write_stdin(text)).0, 3);
}

#[test]
fn no_line_of_an_unknown_file_is_quoted() {
    let errors = outcome(gcscope().arg("-").write_stdin("PASSWORD=hunter2\n")).2;
    assert!(errors.contains("text with no GC lines") && !errors.contains("hunter2"), "{errors}");
}
