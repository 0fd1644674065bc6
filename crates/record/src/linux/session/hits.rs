//! From the kernel's buffer to the capture.

use std::time::Duration;

use gcscope_capture::{Loss, Record};

use super::{MILLISECOND, SECOND, Session, Subject};
use crate::Error;
use crate::linux::bpf::RawHit;
use crate::linux::followed::{Attachment, Followed};
use gcscope_model::launch::Role;

/// Room in the buffer is given back, and the capture written, after this many words.
const BATCH_WORDS: usize = 1 << 14;
/// The clock that eBPF reads may differ from the ordinary one by a few nanoseconds.
const CLOCK_MARGIN_NS: u64 = 10_000;

#[derive(Default)]
pub(super) struct Flow {
    words: Vec<u64>,
    /// So much came at once that there is no time to sleep.
    pub(super) is_pressed: bool,
    pub(super) harness_began: bool,
    pub(super) harness_ended_ns: Option<u64>,
    latest_hit_ns: u64,
    watermark_ns: u64,
    losses_checked_ns: u64,
}

impl Session<'_> {
    /// Says whether every hit that had begun at the time of the call is now in the capture.
    pub(super) fn drain(&mut self) -> Result<bool, Error> {
        let now = self.journal.now();
        let mut is_drained = true;
        if let Some(end) = self.probes.as_ref().map(|probes| probes.kernel.ring.end()) {
            self.count_losses()?;
            let (mut words, mut total) = (std::mem::take(&mut self.flow.words), 0);
            while let Some(probes) = &mut self.probes {
                probes.kernel.ring.take(end, BATCH_WORDS, &mut words);
                is_drained = probes.kernel.ring.has_read_to(end);
                if words.is_empty() {
                    break;
                }
                total += 8 * words.len();
                self.write_hits(&words);
                self.journal.flush()?;
            }
            (self.flow.words, self.flow.is_pressed) =
                (words, total > self.options.buffer_bytes as usize / 4);
        }
        let period = if self.flow.latest_hit_ns >= self.flow.watermark_ns {
            50 * MILLISECOND
        } else {
            SECOND
        };
        if is_drained
            && now > self.flow.watermark_ns + period
            && self.flow.harness_ended_ns.is_none()
        {
            self.flow.watermark_ns = now - CLOCK_MARGIN_NS;
            self.journal.push(Record::Watermark(self.flow.watermark_ns));
        }
        Ok(is_drained)
    }

    /// Waits a little for hits that are half written. Returns the time up to which hits were taken.
    pub(super) fn drain_last(&mut self) -> Result<u64, Error> {
        let deadline_ns = self.journal.now() + SECOND;
        let mut drained_ns = self.journal.now();
        while !self.drain()? && drained_ns < deadline_ns {
            std::thread::sleep(Duration::from_millis(1));
            drained_ns = self.journal.now();
        }
        if self.flow.harness_ended_ns.is_none() {
            self.write_exits(true);
        }
        Ok(self.flow.harness_ended_ns.unwrap_or(drained_ns.max(self.flow.latest_hit_ns)))
    }

    fn write_hits(&mut self, mut words: &[u64]) {
        let (mut last_pid, mut last_runner) = (None, None);
        while let Some((&length, rest)) = words.split_first() {
            let hit = RawHit(&rest[..length as usize]);
            words = &rest[length as usize..];
            let time_ns = self.journal.time_of(hit.monotonic_ns());
            if self.flow.harness_ended_ns.is_some_and(|end| time_ns > end) {
                continue;
            } else if last_pid.replace(hit.pid()) != Some(hit.pid()) {
                self.announce_source(hit, time_ns);
            }
            self.flow.latest_hit_ns = self.flow.latest_hit_ns.max(time_ns);
            match self.probes.as_mut().map(|probes| probes.write(hit, &mut self.journal)) {
                Some(Role::PacketBegin) if last_runner.replace(hit.tid()) != Some(hit.tid()) => {
                    let process = self.processes.get_mut(&hit.pid());
                    if let Some(sampler) = process.and_then(|it| it.sampler.as_mut()) {
                        sampler.note_packet_runner(hit.tid());
                    }
                }
                Some(Role::HarnessBegin) => self.flow.harness_began = true,
                Some(Role::HarnessEnd) if self.options.harness => {
                    self.flow.harness_ended_ns = Some(time_ns)
                }
                _ => {}
            }
        }
    }

    fn announce_source(&mut self, hit: RawHit, time_ns: u64) {
        let pid = hit.pid();
        // A foreign id means nothing in `/proc`, so the end of its process cannot be seen.
        let foreign = || Followed { pid, is_traced: true, ..Followed::default() };
        let process = self
            .processes
            .entry(pid)
            .or_insert_with(|| if hit.is_foreign() { foreign() } else { Followed::new(pid) });
        if process.has_been_announced {
            return;
        }
        if let Subject::Binary(Attachment { binary, probes, time_ns: attached_ns, .. }) =
            &self.subject
        {
            let started_ns = process.started_ns(&self.journal);
            let ran_before = self.running_at_start.contains(&pid)
                && started_ns.is_none_or(|start| start < *attached_ns as i64);
            let is_shadowed = self
                .probes
                .iter()
                .any(|probes| probes.shadowed_semaphores(binary).next().is_some());
            process.from_start = !ran_before && !is_shadowed && !hit.is_foreign();
            let time_ns = if ran_before || process.stat.is_some() { *attached_ns } else { time_ns };
            process.attachments.push(Attachment {
                binary: binary.clone(),
                links: Vec::new(),
                probes: probes.clone(),
                time_ns,
            });
        }
        process.announce(&mut self.journal);
    }

    fn count_losses(&mut self) -> Result<(), Error> {
        let Some(probes) = self.probes.as_ref().filter(|_| self.flow.harness_ended_ns.is_none())
        else {
            return Ok(());
        };
        let since_ns = std::mem::replace(&mut self.flow.losses_checked_ns, self.journal.now());
        let total = probes.kernel.lost_hits().map_err(Error::system("count lost hits"))?;
        let count = total - std::mem::replace(&mut self.journal.status.lost_hits, total);
        if count > 0 {
            let pid = matches!(self.subject, Subject::Process)
                .then(|| self.processes.keys().next().copied())
                .flatten();
            self.journal.push(Record::Loss(Loss::new(since_ns, self.journal.now(), pid, count)));
        }
        Ok(())
    }
}
