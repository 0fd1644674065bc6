//! Compression and archives, and the lines that a page quotes from inside them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_directory, path) = gcscope_fuzz::file("input", bytes);
    let loaded = gcscope::open([path]).keep_sources().load();
    assert!(!(loaded.traces.is_empty() && loaded.errors.is_empty()), "refused silently");
    for trace in &loaded.traces {
        for &source in &trace.sources {
            if let Err(error) = loaded.sources.lines(trace.text(source), &[1..=3, 9..=u64::MAX]) {
                assert_eq!(error.to_string(), "several inputs have this name");
            }
        }
    }
});
