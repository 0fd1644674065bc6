//! A binding's own probes: which hits are kept, their strings, and waits for locks.

use super::hits::ATTACHMENTS;
use super::rig::Rig;
use crate::support::{only, runs};

fn rig() -> Rig {
    let rig = Rig::empty();
    rig.build("binding", "-fPIE -pie -o binding");
    rig
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn added_probes_are_left_out_with_their_packets_and_only_then() {
    let rig = rig();
    for (options, inside) in [("", 5), ("-e 3", 2), ("-e 2 --perf-events", 3), ("-H", 4)] {
        let capture =
            rig.record(&format!("{options} --probe 'test:*' -- ./binding gc begin gc gc gc gc"));
        let counts = ["work", "inside", "outside"].map(|name| capture.count(name));
        assert_eq!(counts, [inside, inside, 5], "{options}");
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_bindings_strings_are_kept_as_text() {
    let rig = rig();
    let print = |options: &str| {
        rig.run(&format!("gcscope record -q -o out.gcs --print {options} -- ./binding strings"))
    };
    let (_, unasked, _) = print("--probe swept");
    let constants = "test:swept(arg1='weak table', arg2='weak', arg3='4', arg4='0x";
    assert!(unasked.starts_with(constants), "{unasked}");
    assert!(unasked.ends_with("arg7='0x7f0000001000')\n"), "{unasked}");
    for attachment in ATTACHMENTS {
        let signature = "swept(table:cstr, kind:str, part:str, whole:cstr, at)";
        assert_eq!(
            print(&format!("{attachment} --probe '{signature}'")).1,
            "test:swept(table='weak table', kind='weak', part='on the', whole='on the stack', \
             at='0x7f0000001000')\n"
        );
    }
    let (_, printed, errors) = print("--probe 'swept(str, str, str, str)'");
    assert!(printed.starts_with(constants) && errors.contains("it has 7 and not 8"), "{errors}");
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_wait_for_one_of_rusts_locks_runs_from_the_call_to_the_return() {
    let rig = rig();
    assert_eq!(rig.record("-- ./binding lock gc").count("lock_contended_begin"), 0);
    for attachment in ATTACHMENTS {
        rig.record(&format!("{attachment} --probe 'lock_contended*' -- ./binding lock gc lock"));
        let found = &only(runs([rig.path("out.gcs")]))["probes"]["locks"][0];
        assert!(found["lock"] == "0xabc0" && found["waits"] == 2, "{found}");
        assert!(found["min_ms"].as_f64() >= Some(5.0), "{found}");
    }
}
