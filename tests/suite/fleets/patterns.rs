//! Patterns that no shell has expanded.

use std::fs;

use super::{holding, run_in, steady_log};

fn rotation() -> tempfile::TempDir {
    let log = steady_log(5);
    let middle = log.len() / 2 + log[log.len() / 2..].iter().position(|&it| it == b'\n').unwrap();
    let (first, second) = log.split_at(middle + 1);
    holding(&[
        ("a[1]/gc.log.0", first.to_vec()),
        ("a[1]/gc.log", second.to_vec()),
        ("a[1]/.gc.log.swp", b"not a log".to_vec()),
        ("b/gc.log", steady_log(6)),
    ])
}

#[test]
fn every_command_takes_a_pattern_as_the_files_it_stands_for() {
    let directory = rotation();
    for command in [
        "INPUT --format json",
        "export INPUT --format jsonl",
        "export INPUT --format chrome",
        "check INPUT --max-pause 1s",
        "size INPUT",
        "compare --new b --base INPUT",
    ] {
        let run = |input| run_in(&directory, &command.replace("INPUT", input));
        let expected = run("a[1]/gc.log a[1]/gc.log.0");
        assert!(expected.0 != 2 && !expected.1.is_empty(), "{command}: {}", expected.2);
        for pattern in ["a[1]/gc.log*", "a*/*", "a???/gc.[kl]og*"] {
            assert_eq!(run(pattern), expected, "{command} {pattern}");
        }
    }
    assert_eq!(run_in(&directory, "size *"), run_in(&directory, "size a[1] b"));
}

#[test]
fn a_file_that_has_the_name_wins() {
    let directory = holding(&[("gc[1].log", steady_log(5)), ("gc1.log", steady_log(6))]);
    let (_, out, _) = run_in(&directory, "gc[1].log");
    assert!(out.contains("gc[1].log") && !out.contains("gc1.log"), "{out}");
}

#[test]
fn a_pattern_that_stands_for_nothing_is_an_error() {
    let directory = rotation();
    for (arguments, message) in [
        ("b x.log*", "x.log*: no file matches this pattern"),
        ("watch x.log*", "x.log*: no file matches this pattern"),
        ("watch */gc.log", "the pattern matches several logs"),
        ("b/gc[", "b/gc[: no file has this name, and it is not a valid pattern"),
        ("a[1]/x.log", "a[1]/x.log: no such file"),
        ("b/gc.* --format text -o b/gc.log", "would overwrite"),
    ] {
        let (status, _, err) = run_in(&directory, arguments);
        assert!(status == 2 && err.contains(message), "{arguments}: {err}");
    }
    assert_eq!(fs::read(directory.path().join("b/gc.log")).unwrap(), steady_log(6));
}

#[test]
fn a_followed_pattern_is_its_rotation() {
    use gcscope::model::TraceBuilder;

    let directory = rotation();
    let follow = |name| {
        let path = directory.path().join("a[1]").join(name);
        let mut follower = gcscope_input::Follower::new(gcscope::formats(), &path);
        let mut builder = TraceBuilder::default();
        while follower.poll(&mut builder).unwrap() {}
        follower.finish(&mut builder);
        builder.finish()
    };
    let found = follow("gc.log*");
    assert!(found.len() == 1 && found == follow("gc.log"));
}
