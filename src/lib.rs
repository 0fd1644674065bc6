//! Shows what a garbage collector did to a program.

use std::path::PathBuf;

use gcscope_input::{InputIndex, Limits, Loaded, Progress};
pub use gcscope_runtimes::formats;

/// Reads files, directories, archives and `-` for standard input, telling formats by content.
pub fn load(paths: &[PathBuf], on_progress: &mut dyn FnMut(Progress)) -> Loaded {
    InputIndex::new(formats(), paths, Limits::default(), on_progress).load(on_progress)
}
