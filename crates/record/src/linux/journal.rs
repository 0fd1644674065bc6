//! The capture as it is being written.

use std::collections::HashSet;
use std::time::Duration;

use gcscope_capture::{Encoder, End, EndReason, Header, Hit, Log, Note, Record};

use super::procfs;
use super::sys::process::clock_ns;
use crate::{Error, Options, Sink, Status};

pub(super) struct Journal<'a> {
    sink: &'a mut dyn Sink,
    encoder: Encoder,
    /// Time 0 on this process's monotonic clock, and on the kernel's.
    origin_ns: i64,
    kernel_origin_ns: u64,
    told: HashSet<String>,
    pub(super) status: Status,
}

impl<'a> Journal<'a> {
    pub(super) fn new(options: &Options, sink: &'a mut dyn Sink) -> Self {
        let origin_ns = clock_ns(libc::CLOCK_MONOTONIC);
        let mut header = Header::default();
        header.unix_ns = clock_ns(libc::CLOCK_REALTIME);
        header.monotonic_ns = (origin_ns - procfs::monotonic_offset_ns()) as u64;
        header.recorder = concat!("gcscope ", env!("CARGO_PKG_VERSION")).to_owned();
        header.architecture = std::env::consts::ARCH.to_owned();
        header.cpus = std::thread::available_parallelism().map_or(0, |count| count.get() as u32);
        (header.every, header.harness) = (options.every, options.harness);
        let (encoder, kernel_origin_ns) = (Encoder::new(&header), header.monotonic_ns);
        Self {
            sink,
            encoder,
            origin_ns,
            kernel_origin_ns,
            told: HashSet::new(),
            status: Status::default(),
        }
    }

    pub(super) fn now(&self) -> u64 {
        (clock_ns(libc::CLOCK_MONOTONIC) - self.origin_ns) as u64
    }

    pub(super) fn time_of(&self, kernel_ns: u64) -> u64 {
        kernel_ns.saturating_sub(self.kernel_origin_ns)
    }

    pub(super) fn push(&mut self, record: Record) {
        self.encoder.push(&record);
    }

    pub(super) fn hit(&mut self, hit: &Hit) {
        self.status.hits += 1;
        self.encoder.push_hit(hit);
    }

    pub(super) fn log(&mut self, pid: u32, bytes: Vec<u8>) {
        self.log_written_at(None, pid, bytes);
    }

    /// `monotonic_ns` is from the writer's clock, which is the recorder's unless it has a time
    /// namespace of its own.
    pub(super) fn log_written_at(&mut self, monotonic_ns: Option<i64>, pid: u32, bytes: Vec<u8>) {
        let now = self.now();
        let written =
            monotonic_ns.and_then(|it| u64::try_from(it.checked_sub(self.origin_ns)?).ok());
        let time_ns = written.map_or(now, |written| written.min(now));
        self.status.log_lines += memchr::memchr_iter(b'\n', &bytes).count() as u64;
        self.push(Record::Log(Log::new(time_ns, pid, bytes)));
    }

    pub(super) fn events(&mut self, pid: u32, bytes: Vec<u8>) {
        self.status.event_bytes += bytes.len() as u64;
        self.push(Record::Log(Log::new(self.now(), pid, bytes)));
    }

    /// Tells the user, once.
    pub(super) fn tell(&mut self, text: &str) {
        if self.told.insert(text.to_owned()) {
            self.sink.note(text);
        }
    }

    /// Tells the user and whoever reads the capture.
    pub(super) fn warn(&mut self, pid: Option<u32>, text: &str) {
        self.push(Record::Note(Note::new(self.now(), pid, text)));
        self.tell(text);
    }

    pub(super) fn show_status(&mut self) {
        self.status.elapsed = Duration::from_nanos(self.now());
        self.sink.status(&self.status);
    }

    pub(super) fn flush(&mut self) -> Result<(), Error> {
        let bytes = self.encoder.bytes();
        if !bytes.is_empty() {
            self.sink.write(bytes).map_err(Error::Write)?;
            self.status.bytes += bytes.len() as u64;
            self.encoder.clear();
        }
        Ok(())
    }

    pub(super) fn close(
        &mut self,
        time_ns: u64,
        reason: EndReason,
        failure: Option<&Error>,
    ) -> Result<(), Error> {
        if let Some(failure) = failure {
            self.push(Record::Note(Note::new(time_ns, None, &failure.to_string())));
        }
        self.status.elapsed = Duration::from_nanos(time_ns);
        self.push(Record::End(End::new(time_ns, reason, self.status.hits)));
        self.flush()
    }
}
