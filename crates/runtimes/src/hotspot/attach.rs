//! The log that a JVM writes for a recording, and the protocol of `jcmd`, which switches it on and off.

use std::io;

use gcscope_model::is_gc_option;
use gcscope_model::launch::{Filter, Listener, LogFile, OwnLog};

use super::launch::{
    DECORATORS, Jvm, OPENJ9, ROTATION, WHAT, has_unified_logging, launched_output,
};

const SIGQUIT: i32 = 3;

fn request(operation: &str, [first, second]: [&str; 2]) -> String {
    format!("1\0{operation}\0{first}\0{second}\0\0")
}

/// A log of Java 9 or later, which the JVM calls `output`.
fn unified(name: String, output: &str) -> LogFile {
    let switch_off = vec![request("jcmd", [&format!("VM.log output={output} what=all=off"), ""])];
    LogFile { name, suffixes: &[".0", ".1"], opens_early: true, switch_off, remains: None }
}

impl OwnLog for Jvm {
    fn launched(&self, prefix: &str, pid: u32) -> Vec<LogFile> {
        let legacy = LogFile {
            name: format!("{prefix}-pid{pid}.log"),
            suffixes: &[],
            opens_early: false,
            switch_off: ["PrintGCDetails", "PrintGC"]
                .map(|it| request("setflag", [it, "0"]))
                .into(),
            remains: Some("Java 8 logs no more collections, but keeps it open until a restart"),
        };
        vec![unified(format!("{prefix}-{pid}.log"), &launched_output(prefix)), legacy]
    }

    fn writer(&self, suffix: &str) -> Option<u32> {
        suffix.strip_suffix(".log")?.trim_start_matches(['-', 'p', 'i', 'd']).parse().ok()
    }

    fn refusal(&self, version: Option<&str>) -> Option<String> {
        let Some(version) = version else { return Some(OPENJ9.to_owned()) };
        (!has_unified_logging(version)).then(|| {
            format!(
                "Java {version} cannot start one while it runs; record its java command, or add -Xloggc:gc.log"
            )
        })
    }

    fn switch_on(&self, name: &str) -> (String, LogFile) {
        let output = format!("/tmp/{name}");
        let what = format!("what={WHAT} decorators={DECORATORS} output_options={ROTATION}");
        let command = format!("VM.log output={output} {what}");
        (request("jcmd", [&command, ""]), unified(name.to_owned(), &output))
    }

    fn listener(&self, pid: u32) -> Listener {
        Listener {
            socket: format!(".java_pid{pid}"),
            trigger: format!(".attach_pid{pid}"),
            signal: SIGQUIT,
            threads: &["Signal Dispatch", "Attach Listener"],
            disabled_by: "-XX:+DisableAttachMechanism",
        }
    }

    fn check(&self, answer: &str) -> Result<(), String> {
        match answer.trim() {
            "0" => Ok(()),
            "" => Err("it refused the connection; run gcscope as the JVM's user".to_owned()),
            answer => Err(format!("it answered: {}", answer.lines().nth(1).unwrap_or(answer))),
        }
    }

    fn filter(&self) -> Box<dyn Filter> {
        Box::<HeaderFilter>::default()
    }
}

const FLAGS: &str = "CommandLine flags:";

/// The options follow the lines with the version and the memory.
const HEADER_LINES: usize = 3;

/// Keeps out of a capture the options that Java 8 repeats at the top of its log.
#[derive(Default)]
struct HeaderFilter {
    /// Read, but not passed on yet.
    held: Vec<u8>,
    lines: usize,
}

impl Filter for HeaderFilter {
    fn pass(&mut self, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        self.held.extend(bytes);
        let mut passed = Vec::new();
        while self.lines < HEADER_LINES {
            let is_flags = self.held.starts_with(FLAGS.as_bytes());
            // HotSpot ends each option with a space, so a line break without one is part of a value.
            let ending: &[u8] = if is_flags { b" \n" } else { b"\n" };
            let Some(end) = memchr::memmem::find(&self.held, ending) else { return Ok(passed) };
            let line: Vec<u8> = self.held.drain(..end + ending.len()).collect();
            passed.extend(if is_flags { only_gc_options(&line) } else { line });
            self.lines += 1;
        }
        passed.append(&mut self.held);
        Ok(passed)
    }
}

fn only_gc_options(line: &[u8]) -> Vec<u8> {
    let line = String::from_utf8_lossy(line);
    let options = line.split(" -XX:").skip(1).map(|flag| format!("-XX:{}", flag.trim_end()));
    let kept: Vec<String> = options.filter(|option| is_gc_option(option)).collect();
    format!("{FLAGS} {} \n", kept.join(" ")).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_options_are_left_out_wherever_the_log_is_cut() {
        let log = |option: &str| {
            format!(
                "OpenJDK\nMemory: 4k page\n{FLAGS} -XX:NewRatio=2 {option}-XX:+PrintGC \n0.1: [GC"
            )
        };
        let whole = log("-XX:OnError=notify\n--token=hunter2 %p ");
        for size in 1..whole.len() {
            let mut filter = HeaderFilter::default();
            let passed = whole
                .as_bytes()
                .chunks(size)
                .flat_map(|bytes| filter.pass(bytes.to_vec()).unwrap());
            assert_eq!(String::from_utf8(passed.collect()).unwrap(), log(""));
        }
    }
}
