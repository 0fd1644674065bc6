//! Probe notes in an ELF file. Any other input is taken for the operands of one note.
#![no_main]

#[allow(dead_code, reason = "the rest serves the recorder")]
#[path = "../../crates/record/src/operand.rs"]
mod operand;

use gcscope_capture::MAX_ARGUMENTS;

use crate::operand::{Machine, Place};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"\x7fELF") { notes(bytes) } else { operands(bytes) }
});

fn notes(bytes: &[u8]) {
    // The name makes the reader look for a JVM's version, or for the loader's hook.
    let name = ["program", "libjvm.so", "ld.so"][bytes.len() % 3];
    let (_directory, path) = gcscope_fuzz::file(name, bytes);
    match gcscope_record::list_file(&path, gcscope_runtimes::recipes()) {
        Ok(file) => assert!(file.probes.iter().all(|probe| probe.arguments.len() <= MAX_ARGUMENTS)),
        Err(error) => assert!(error.to_string().contains(name)),
    }
}

/// The recorder turns each operand into loads from the kernel's `pt_regs`, which must lie inside it.
fn operands(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let symbols = |name: &str| name.starts_with('s').then_some(i64::MAX);
    for (machine, words) in [(Machine::X86_64, 21), (Machine::Arm64, 34)] {
        for operand in operand::parse(&text, machine, &symbols) {
            assert_eq!(operand.widen(1), 1);
            let registers = match operand.place {
                Place::Register { register, .. } => [Some(register), None],
                Place::Memory { base, index, .. } => [base, index.map(|(register, _)| register)],
                Place::Constant(_) | Place::Unreadable => [None, None],
            };
            assert!(registers.into_iter().flatten().all(|register| register.0 < words));
        }
    }
}
