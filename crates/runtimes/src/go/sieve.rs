//! Takes Go's GC trace out of a program's standard error.
//!
//! The runtime writes each number and each word of a line apart, so the program's own writes land
//! between them. A pipe keeps writes apart, which makes sorting them exact. A terminal joins them.
//! A line that cannot be told from the program's text for certain is dropped, and the report then
//! shows a missing cycle.

use std::time::{Duration, Instant};

use gcscope_model::launch::{Sieve, Sorted, SortedLine};

const NUMBER: &str = "#";
const START: &str = "gc ";
const TIMER: &str = "GC forced\n";

/// The pieces of a line. The number is how many to skip if that piece is not there.
#[rustfmt::skip]
const PIECES: &[(&str, usize)] = &[
    (START, 0), (NUMBER, 0), (" @", 0), (NUMBER, 0), ("s ", 0), (NUMBER, 0), ("%", 0),
    (" (checking for goroutine leaks)", 1), (": ", 0),
    (NUMBER, 0), ("+", 0), (NUMBER, 0), ("+", 0), (NUMBER, 0), (" ms clock, ", 0),
    (NUMBER, 0), ("+", 0), (NUMBER, 0), ("/", 0), (NUMBER, 0), ("/", 0), (NUMBER, 0), ("+", 0),
    (NUMBER, 0), (" ms cpu, ", 0),
    (NUMBER, 0), ("->", 0), (NUMBER, 0), ("->", 0), (NUMBER, 0), (" MB, ", 0),
    (NUMBER, 0), (" MB goal, ", 0),
    (NUMBER, 0), (" MB stacks, ", 4), (NUMBER, 0), (" MB globals, ", 0), (NUMBER, 0),
    (" P", 0), (" (forced)", 1), ("\n", 0),
];
/// After this many pieces it is no longer text that a program may write.
const CONFIRMED: usize = 3;
/// The program's output waits at most about this long for that.
const MAX_HOLD: Duration = Duration::from_secs(2);
/// This many bytes of the program's last line show where its next one begins.
const SHAPE_BYTES: usize = 8;
/// The processes that are told apart at once.
const MAX_WRITERS: usize = 256;

/// The length of `piece` at the start of `bytes`.
fn length_of(piece: &str, bytes: &[u8]) -> Option<usize> {
    if piece != NUMBER {
        return bytes.starts_with(piece.as_bytes()).then_some(piece.len());
    }
    let length = bytes.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
    bytes.first()?.is_ascii_digit().then_some(length)
}

/// Matches `bytes` from the piece `next`. Returns the piece after those, and how many bytes they take.
fn advance(mut next: usize, bytes: &[u8]) -> (usize, usize) {
    let (mut used, mut piece) = (0, next);
    while let Some(&(text, skip)) = PIECES.get(piece) {
        match length_of(text, &bytes[used..]) {
            Some(length) => (used, piece, next) = (used + length, piece + 1, piece + 1),
            None if skip > 0 => piece += skip,
            None => break,
        }
    }
    (next, used)
}

fn is_all_pieces(mut bytes: &[u8]) -> bool {
    while let Some(length) = PIECES.iter().filter_map(|(text, _)| length_of(text, bytes)).max() {
        bytes = &bytes[length..];
    }
    bytes.is_empty()
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or(bytes)
}

fn shape(line: &[u8]) -> Vec<u8> {
    line.iter().take(SHAPE_BYTES).map(|&it| if it.is_ascii_digit() { b'0' } else { it }).collect()
}

#[derive(Default)]
pub(super) struct GoSieve {
    /// The line so far, and the index of its next piece.
    line: Vec<u8>,
    next: usize,
    unconfirmed: Option<Unconfirmed>,
    is_doubtful: bool,
    /// This many processes are writing lines into each other, and none of those can be read.
    tangled: usize,
    is_at_line_end: bool,
    /// The [`shape`] of the program's last line.
    usual: Vec<u8>,
    writers: Writers,
}

/// What has come since a start that may yet turn out to be the program's.
struct Unconfirmed {
    since: Instant,
    all: Vec<u8>,
    /// The part that is the program's in any case.
    programs: Vec<u8>,
}

impl GoSieve {
    /// Sorts some of `bytes`, and returns how many.
    fn step(&mut self, bytes: &[u8], is_one_write: bool, sorted: &mut Sorted) -> usize {
        let line = first_line(bytes);
        if self.tangled > 0 && self.is_at_line_end && line.starts_with(START.as_bytes()) {
            // A process that ended in the middle of its line will never finish it.
            self.reset();
            return 0;
        } else if self.tangled > 0 && is_all_pieces(line) {
            self.is_at_line_end = line.ends_with(b"\n");
            self.tangled += memchr::memmem::find_iter(line, START).count();
            self.tangled -= usize::from(self.is_at_line_end);
            return line.len();
        } else if self.tangled > 0 {
            return self.pass(line, sorted);
        } else if line == TIMER.as_bytes() {
            self.writers.timer_fired = true;
            return line.len();
        } else if self.next == 0 {
            return self.begin(line, is_one_write, sorted);
        }
        let (next, used) = advance(self.next, line);
        if used == line.len() {
            return self.keep(line, next, sorted);
        } else if next >= CONFIRMED
            && line[used..].starts_with(START.as_bytes())
            && is_all_pieces(&line[used..])
        {
            self.keep(&line[..used], next, sorted);
            self.reset();
            (self.tangled, self.is_at_line_end) = (1, false);
            return used;
        }
        // Such a piece may be another process's, and so may those that were taken for this line's.
        self.is_doubtful |= is_one_write && is_all_pieces(line);
        let is_whole = line.len() > 1 && line[0] != b' ' && line.ends_with(b"\n");
        let known = if is_one_write { is_whole.then_some(0) } else { self.usual_start(line, used) };
        let start = match known {
            Some(start) => start,
            None if next < CONFIRMED => {
                self.release(sorted);
                return 0;
            }
            None if is_one_write => 0,
            None => self.guess_start(line, used),
        };
        let (next, used) = advance(self.next, &line[..start]);
        self.keep(&line[..used], next, sorted) + self.pass(&line[used..], sorted)
    }

    /// Sorts a line that comes while none of the runtime's is open.
    fn begin(&mut self, line: &[u8], is_one_write: bool, sorted: &mut Sorted) -> usize {
        let begins_line = |&at: &usize| match (is_one_write, advance(0, &line[at..])) {
            (true, (_, used)) => used == line.len(),
            (false, (next, _)) => at == 0 || next >= CONFIRMED,
        };
        let Some(at) = memchr::memmem::find_iter(line, START).find(begins_line) else {
            return self.pass(line, sorted);
        };
        self.pass(&line[..at], sorted);
        let (all, programs) = Default::default();
        self.unconfirmed = Some(Unconfirmed { since: Instant::now(), all, programs });
        at + self.keep(START.as_bytes(), 1, sorted)
    }

    /// Where text like the program's last begins in `line`, whose first `used` bytes may be the runtime's.
    fn usual_start(&self, line: &[u8], used: usize) -> Option<usize> {
        let mut starts = (used.saturating_sub(2 * SHAPE_BYTES)..=used).rev();
        starts.find(|&at| self.usual.len() == SHAPE_BYTES && shape(&line[at..]) == self.usual)
    }

    /// Digits just before the program's text may be part of it.
    fn guess_start(&mut self, line: &[u8], used: usize) -> usize {
        let digits = line[..used].iter().rev().take_while(|it| it.is_ascii_digit() || **it == b'.');
        let (digits, after) = (digits.count(), line[used]);
        if digits == 0 || after.is_ascii_alphabetic() || b"[{\x1b".contains(&after) {
            return used;
        }
        self.is_doubtful = true;
        used - digits
    }

    fn keep(&mut self, bytes: &[u8], next: usize, sorted: &mut Sorted) -> usize {
        self.line.extend(bytes);
        self.next = next;
        if let Some(confirmed) = self.unconfirmed.take_if(|_| next >= CONFIRMED) {
            sorted.output.extend(confirmed.programs);
        }
        self.unconfirmed.iter_mut().for_each(|held| held.all.extend(bytes));
        if next == PIECES.len() {
            if !self.is_doubtful {
                sorted.lines.extend(self.writers.cycle(&String::from_utf8_lossy(&self.line)));
            }
            self.reset();
        }
        bytes.len()
    }

    fn pass(&mut self, bytes: &[u8], sorted: &mut Sorted) -> usize {
        if bytes.ends_with(b"\n") {
            self.usual = shape(bytes);
        }
        match &mut self.unconfirmed {
            Some(held) => {
                held.all.extend(bytes);
                held.programs.extend(bytes);
            }
            None => sorted.output.extend(bytes),
        }
        bytes.len()
    }

    fn reset(&mut self) {
        self.line.clear();
        (self.next, self.is_doubtful, self.tangled) = (0, false, 0);
    }
}

impl Sieve for GoSieve {
    fn take(&mut self, mut bytes: &[u8], is_one_write: bool, sorted: &mut Sorted) {
        if self.unconfirmed.as_ref().is_some_and(|held| held.since.elapsed() > MAX_HOLD) {
            self.release(sorted);
        }
        if is_one_write && self.next > 0 && first_line(bytes).len() < bytes.len() {
            self.pass(bytes, sorted);
            return;
        }
        while !bytes.is_empty() {
            bytes = &bytes[self.step(bytes, is_one_write, sorted)..];
        }
    }

    /// A confirmed line stays open, since its writer may only be waiting for a processor.
    fn release(&mut self, sorted: &mut Sorted) {
        if self.next < CONFIRMED {
            sorted.output.extend(self.unconfirmed.take().into_iter().flat_map(|held| held.all));
            self.reset();
        }
    }
}

/// Tells apart the processes that share the stream, by the number and time of their last cycles.
#[derive(Default)]
struct Writers {
    /// The one heard from last is last.
    known: Vec<Writer>,
    count: u32,
    /// The two-minute timer began the next cycle. Its line does not say in which process.
    timer_fired: bool,
}

struct Writer {
    id: u32,
    cycle: u64,
    /// When that cycle began, by the process's own clock, and when its line came.
    seconds: f64,
    heard: Instant,
}

impl Writers {
    fn cycle(&mut self, line: &str) -> Option<SortedLine> {
        let (cycle, rest) = line.strip_prefix(START)?.split_once(" @")?;
        let (cycle, seconds): (u64, f64) =
            (cycle.parse().ok()?, rest.split_once('s')?.0.parse().ok()?);
        // First one whose next cycle this is, and then the one whose clock fits best.
        let misfit = |writer: &Writer| {
            let expected = writer.seconds + writer.heard.elapsed().as_secs_f64();
            (writer.cycle + 1 != cycle, ((expected - seconds).abs() * 1e6) as u64)
        };
        let earlier = self.known.iter().enumerate();
        let earlier =
            earlier.filter(|(_, writer)| writer.cycle < cycle && writer.seconds <= seconds);
        let id = match earlier.min_by_key(|(_, writer)| misfit(writer)) {
            Some((index, _)) => self.known.remove(index).id,
            None => {
                self.count += 1;
                self.count
            }
        };
        self.known.drain(..self.known.len().saturating_sub(MAX_WRITERS - 1));
        self.known.push(Writer { id, cycle, seconds, heard: Instant::now() });
        let timer = if std::mem::take(&mut self.timer_fired) { TIMER } else { "" };
        Some(SortedLine {
            writer: id,
            uptime_ns: (seconds * 1e9) as i64,
            text: format!("{timer}{line}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The writes of one line, between bars.
    const WRITES: &str = "gc |7| @|2.986|s |57|%: |0.62|+|35|+|0.005| ms clock, |1.2|+|10|/|23|/|25|+|\
        0.011| ms cpu, |40|->|41|->|37| MB, |40| MB goal, |0| MB stacks, |0| MB globals, |2| P|\n";

    fn sort<'a>(
        writes: impl IntoIterator<Item = &'a str>,
        is_one_write: bool,
    ) -> (String, Vec<SortedLine>) {
        let (mut sieve, mut sorted) = (GoSieve::default(), Sorted::default());
        writes.into_iter().for_each(|it| sieve.take(it.as_bytes(), is_one_write, &mut sorted));
        sieve.release(&mut sorted);
        (String::from_utf8(sorted.output).unwrap(), sorted.lines)
    }

    fn texts(lines: &[SortedLine]) -> Vec<&str> {
        lines.iter().map(|line| line.text.as_str()).collect()
    }

    #[test]
    fn a_line_is_whole_wherever_the_program_writes_into_it() {
        let (pieces, whole) = (WRITES.split('|').collect::<Vec<_>>(), WRITES.replace('|', ""));
        for own in
            ["2026/12/31 09:00:00 served\n", "server is up\n", "{\"gc \": 1}\n", "404 lost\n"]
        {
            for at in 0..=pieces.len() {
                let writes = [&[own], &pieces[..at], &[own, own], &pieces[at..]].concat();
                let joined = writes.concat();
                for (output, lines) in
                    [sort(writes.clone(), true), sort(writes, false), sort([&*joined], false)]
                {
                    assert_eq!((output, texts(&lines)), (own.repeat(3), vec![&*whole]), "{joined}");
                }
            }
        }
    }

    #[test]
    fn a_programs_text_that_begins_alike_is_passed_on_in_order() {
        let writes = [
            "gc ",
            "5",
            " done\n",
            "gc stats: 4\n",
            "gc 3 times\n",
            "no gc ",
            "here\n",
            "gc ",
            "is on\n",
            "gc ",
        ];
        for is_one_write in [true, false] {
            assert_eq!(sort(writes, is_one_write), (writes.concat(), vec![]));
        }
    }

    #[test]
    fn digits_of_unknown_origin_go_to_the_program_and_never_into_a_figure() {
        let torn = WRITES.replace("|35|", "|35|200 OK\n|").replace('|', "");
        let (output, lines) = sort([&*torn], false);
        assert!(output.contains("200 OK\n") && lines.is_empty(), "{output}");
    }

    #[test]
    fn lines_of_two_processes_that_run_into_each_other_are_dropped() {
        let pieces: Vec<&str> = WRITES.split('|').collect();
        let writes =
            [&pieces[..9], &pieces[..12], &pieces[9..], &["own\n"], &pieces[12..], &pieces]
                .concat();
        let (output, lines) = sort(writes, true);
        assert_eq!((output.as_str(), lines.len()), ("own\n", 1));
    }

    #[test]
    fn a_process_that_ends_in_the_middle_of_a_line_costs_the_next_only_one() {
        let pieces: Vec<&str> = WRITES.split('|').collect();
        let (output, lines) = sort([&pieces[..9], &pieces, &pieces, &pieces].concat(), true);
        assert_eq!((output.as_str(), lines.len()), ("", 2));
    }

    #[test]
    fn processes_are_told_apart_and_old_versions_are_read() {
        let line = |start: &str| {
            WRITES
                .replace("| MB stacks, |0| MB globals, |2", "")
                .replace('|', "")
                .replace("7 @2.986", start)
        };
        let lines =
            ["1 @0.010", "2 @50.000", "1 @0.020", "3 @50.100", "2 @0.050", "5 @50.200"].map(line);
        let (_, sorted) =
            sort(lines.iter().map(String::as_str).chain([TIMER, &line("6 @170.000")]), true);
        assert_eq!(sorted.iter().map(|it| it.writer).collect::<Vec<_>>(), [1, 1, 2, 1, 2, 1, 1]);
        assert!(sorted[6].text.starts_with(TIMER));
    }
}
