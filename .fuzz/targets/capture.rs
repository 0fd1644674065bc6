//! Captures, through the interpreters of their probes and the printer of their hits.
#![no_main]

use gcscope_runtimes::hit_printer;

gcscope_fuzz::target!(check, gcscope_fuzz::mutate::capture);

fn check(bytes: &[u8]) {
    gcscope_fuzz::read(bytes);
    if bytes.len().is_multiple_of(7) {
        let mut printer = hit_printer();
        let printed = printer.feed(bytes).to_owned() + printer.finish();
        assert!(!printed.contains(|c: char| c.is_control() && c != '\n'));
    }
}
