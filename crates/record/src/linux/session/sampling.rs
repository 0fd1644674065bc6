//! Samples what the machine does to each process that is recorded.

use gcscope_model::launch::Role;

use super::{Session, Subject};
use crate::linux::followed::Followed;
use crate::linux::machine::{Sampler, Target};

impl Session<'_> {
    /// With `is_last`, each process gets its last sample.
    pub(super) fn sample_processes(&mut self, is_last: bool) {
        let mut processes = std::mem::take(&mut self.processes);
        processes.values_mut().for_each(|process| self.sample(process, is_last));
        self.processes = processes;
    }

    pub(super) fn sample(&mut self, process: &mut Followed, is_last: bool) {
        if !self.options.scheduling || !process.has_been_announced || process.stat.is_none() {
            return;
        }
        if process.sampler.is_none() && !is_last && process.is_alive() {
            let started_ns = process.started_ns(&self.journal).filter(|_| process.from_start);
            let started_ns = started_ns.map(|time| time.max(0) as u64);
            process.sampler = Sampler::new(process.pid, started_ns, &self.journal);
        }
        if process.sampler.as_ref().is_some_and(|it| is_last || it.is_due(self.journal.now())) {
            let has_role = |role| {
                let mut sites = process.attachments.iter().flat_map(|it| &it.binary.sites);
                sites.any(|site| site.known.role == role)
            };
            let target = Target {
                names: process.any_runtime().map(|it| it.launcher.threads()).unwrap_or_default(),
                is_from_start: process.from_start,
                has_inner_ids: !matches!(self.subject, Subject::Binary(_)),
                has_packets: has_role(Role::PacketBegin) || has_role(Role::NumberedPacket),
                has_packet_runners: has_role(Role::PacketBegin),
            };
            process.sampler.iter_mut().for_each(|it| it.poll(&target, is_last, &mut self.journal));
        }
        process.sampler.take_if(|_| is_last);
    }
}
