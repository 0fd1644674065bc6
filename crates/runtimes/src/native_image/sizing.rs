//! How much heap a native image needs.

use gcscope_model::sizing::{Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::NativeImage;
use crate::common::jvm_options::spell;
use crate::common::jvm_sizing::NEEDS;
use crate::common::settings::MEBIBYTE;

impl Sizer for NativeImage {
    /// A full collection copies what is alive, which can take as much memory again as the heap.
    fn needs(&self, _run: &RunInfo) -> Needs {
        Needs {
            outside: 128 * MEBIBYTE,
            outside_share: 1.0,
            outside_for: "the image, threads, and the copies that a full collection makes",
            ..NEEDS
        }
    }

    fn limit(&self, size: u64, _run: &RunInfo) -> Change {
        Change::setting(format!("-Xmx{}", spell(size))).removing(["-Xms", "-Xmn"])
    }
}
