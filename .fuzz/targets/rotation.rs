//! Joining files. A line of the input that begins with a form feed names the file that follows.
#![no_main]

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gcscope_input::Follower;
use gcscope_model::{Trace, TraceBuilder};

const MAX_FILES: usize = 6;

gcscope_fuzz::target!(check, gcscope_fuzz::mutate::text);

fn check(bytes: &[u8]) {
    let directory = tempfile::tempdir().unwrap();
    let mut follower = bytes
        .len()
        .is_multiple_of(3)
        .then(|| Follower::new(gcscope_runtimes::formats(), directory.path()));
    let mut followed = TraceBuilder::default();
    for file in bytes.splitn(MAX_FILES, |&byte| byte == 0x0c) {
        let Some(end) = file.iter().position(|&byte| byte == b'\n') else { continue };
        let name = String::from_utf8_lossy(&file[..end.min(60)]).replace(['/', '\0'], "_");
        std::fs::write(directory.path().join(format!("g{name}")), &file[end + 1..]).unwrap();
        if let Some(follower) = &mut follower {
            while follower.poll(&mut followed).unwrap_or(false) {}
        }
    }
    if let Some(follower) = follower {
        follower.finish(&mut followed);
        return gcscope_fuzz::write(&followed.finish(), bytes.len());
    }
    let paths = [directory.path().to_owned()];
    let traces = load(&paths, 2, u64::MAX);
    match bytes.len() % 3 {
        1 => assert!(load(&paths, 1, 0) == traces, "threads or memory changed the result"),
        _ => gcscope_fuzz::write(&traces, bytes.len()),
    }
}

fn load(paths: &[PathBuf], threads: usize, kept_bytes: u64) -> Vec<Trace> {
    let threads = NonZeroUsize::new(threads).unwrap();
    gcscope::open(paths).threads(threads).keep_bytes(kept_bytes).load().traces
}
