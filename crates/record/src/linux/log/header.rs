//! Keeps out of a capture the options that Java 8 repeats at the top of its log.

use gcscope_model::is_gc_option;

const FLAGS: &str = "CommandLine flags:";

/// The options follow the lines with the version and the memory.
const HEADER_LINES: usize = 3;

#[derive(Default)]
pub(super) struct HeaderFilter {
    /// Read, but not passed on yet.
    held: Vec<u8>,
    lines: usize,
}

impl HeaderFilter {
    /// Takes the next bytes of a log, and returns those that may be stored.
    pub(super) fn pass(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        self.held.extend(bytes);
        let mut passed = Vec::new();
        while self.lines < HEADER_LINES {
            let is_flags = self.held.starts_with(FLAGS.as_bytes());
            // HotSpot ends each option with a space, so a line break without one is part of a value.
            let ending: &[u8] = if is_flags { b" \n" } else { b"\n" };
            let Some(end) = memchr::memmem::find(&self.held, ending) else { return passed };
            let line: Vec<u8> = self.held.drain(..end + ending.len()).collect();
            passed.extend(if is_flags { only_gc_options(&line) } else { line });
            self.lines += 1;
        }
        passed.append(&mut self.held);
        passed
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
            let passed =
                whole.as_bytes().chunks(size).flat_map(|bytes| filter.pass(bytes.to_vec()));
            assert_eq!(String::from_utf8(passed.collect()).unwrap(), log(""));
        }
    }
}
