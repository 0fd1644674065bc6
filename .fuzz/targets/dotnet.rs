//! The nettrace files of .NET.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gcscope_fuzz::read(bytes));
