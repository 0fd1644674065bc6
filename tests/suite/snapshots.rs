//! What gcscope writes for every sample, so that no change of a result goes unnoticed.
//!
//! After a change that is meant, run this with `INSTA_UPDATE=always` and read the difference.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::support::{gcscope, project_path};

const OUTPUTS: [&[&str]; 6] = [
    &["report", "--format", "json"],
    &["report", "--format", "markdown"],
    &["export", "--format", "jsonl"],
    &["export", "--format", "chrome"],
    &["export", "--format", "perfetto"],
    &["export", "--format", "mmtk-log"],
];

fn output(arguments: &[&str], sample: &str) -> Vec<u8> {
    let mut command = gcscope();
    command.current_dir(project_path("samples")).args(arguments).arg(sample);
    command.output().unwrap().stdout
}

/// The text is kept whole, and the longer outputs as checksums. The JSON of the first sample in
/// each folder is kept whole too, to show what a changed checksum means.
#[test]
fn every_sample_gives_what_it_gave_before() {
    let (root, mut folders) = (project_path("samples"), BTreeSet::new());
    let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    for file in files.filter(|it| it.file_type().is_file() && it.file_name() != "README.md") {
        let sample = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let mut kept = String::from_utf8(output(&["--full"], sample)).unwrap();
        assert!(!kept.is_empty(), "{sample}");
        for arguments in OUTPUTS {
            let (bytes, mut sum) = (output(arguments, sample), flate2::Crc::new());
            sum.update(&bytes);
            write!(kept, "\n{}: {} bytes, CRC {:08x}", arguments[2], bytes.len(), sum.sum())
                .unwrap();
        }
        let name = sample.replace(['/', '\\'], "-");
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(&*name, kept);
            if folders.insert(file.path().parent().unwrap().to_owned()) {
                let json = String::from_utf8(output(OUTPUTS[0], sample)).unwrap();
                insta::assert_snapshot!(name + ".json", json);
            }
        });
    }
    assert!(folders.len() > 5);
}
