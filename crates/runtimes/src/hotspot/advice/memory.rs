//! The options that size the heap, its parts, and the spaces outside it.

use gcscope_model::Collector::{self, Cms, G1, Parallel, Serial};
use gcscope_model::figures::bytes;
use gcscope_model::{Change, MILLISECOND, Nanos, Space};

use super::Jvm;
use crate::common::jvm_options::{self, room_for_heap, spell};
use crate::common::settings::{
    GIBIBYTE, MEBIBYTE, is_a_gain, is_set, number, round_down, round_up,
};

/// From 32 GiB, references take eight bytes in place of four.
const LARGEST_COMPRESSED: u64 = 31 * GIBIBYTE;
/// Wider references use up what a heap smaller than this would gain.
const SMALLEST_UNCOMPRESSED: u64 = 48 * GIBIBYTE;
const YOUNG_OPTIONS: [&str; 4] = ["-Xmn", "-XX:NewSize", "-XX:MaxNewSize", "-XX:NewRatio"];

impl Jvm<'_> {
    /// The user's options that fix the size of the young generation.
    pub(in crate::hotspot) fn young_options(&self) -> impl Iterator<Item = &'static str> {
        let is_users = |name: &&str| {
            self.user_set(&format!("{name}{}", if *name == "-Xmn" { "" } else { "=" }))
        };
        YOUNG_OPTIONS.into_iter().filter(is_users)
    }

    pub(super) fn with_heap(&self, change: Change, wanted: u64) -> Change {
        let (run, wanted) = (self.run, round_up(wanted));
        if is_set("-d32", run) && wanted > 3 * GIBIBYTE / 2 {
            let size = bytes(wanted);
            return change.worded(format!("Move to a 64-bit JVM, and raise the heap to {size}"));
        }
        let is_compressed = !self.uses(&[Collector::Zgc, Collector::ZgcGenerational])
            && !is_set("-XX:-UseCompressedOops", run)
            && run.heap_max.is_none_or(|now| now < 32 * GIBIBYTE);
        if !is_compressed || wanted <= LARGEST_COMPRESSED {
            return jvm_options::with_heap(change, wanted, run);
        }
        if is_a_gain(LARGEST_COMPRESSED, run.heap_max) {
            let mut change = jvm_options::with_heap(change, LARGEST_COMPRESSED, run);
            if !change.options.is_empty() {
                change.action += ", but keep it under the 32 GiB limit of compressed pointers";
            }
            return change;
        }
        let wanted = wanted.max(SMALLEST_UNCOMPRESSED);
        let mut change = jvm_options::with_heap(change, wanted, run);
        if room_for_heap(run).is_some_and(|room| room < SMALLEST_UNCOMPRESSED) {
            change.options.clear();
            change.action = format!("Move to a machine with room for a heap of {}", bytes(wanted));
        }
        change.costing(
            "It takes much more memory: from 32 GiB the JVM loses compressed pointers, and the same \
             data needs about a third more room",
        )
    }

    pub(super) fn larger_young(
        &self,
        change: Change,
        young: u64,
        heap: Option<u64>,
    ) -> Option<Change> {
        if self.uses(&[G1]) {
            return None;
        }
        let young = round_down(young);
        let change = match heap {
            Some(heap) => {
                let change = change.worded("Enlarge the young generation, and the heap with it");
                let change = self.with_heap(change, heap);
                // With less than the whole increase, the old generation would shrink.
                if !change.options.contains(&format!("-Xmx{}", spell(round_up(heap)))) {
                    return None;
                }
                change
            }
            None => change,
        };
        let [initial, max] =
            [self.run.heap_initial, heap.or(self.run.heap_max)].map(|it| it.unwrap_or(u64::MAX));
        Some(jvm_options::with_young(change, young, initial, max))
    }

    pub(super) fn smaller_young(&self, change: Change, size: u64) -> Option<Change> {
        let option = format!("-Xmn{}", spell(round_down(size)));
        self.offer(change, self.uses(&[Serial, Parallel, Cms]), &option)
    }

    pub(super) fn unpin_young(&self, change: Change) -> Option<Change> {
        self.uses(&[G1]).then(|| change.removing(self.possible_young_options()))
    }

    /// Those that the command line may have. JDK 8's header shows `-Xmn` as the two sizes, and a
    /// unified log lists no options at all.
    pub(in crate::hotspot) fn possible_young_options(&self) -> impl Iterator<Item = &'static str> {
        let is_possible = |name: &&str| match *name {
            _ if self.run.flags.is_empty() => true,
            "-Xmn" => is_set("-Xmn", self.run) || is_set("-XX:MaxNewSize=", self.run),
            name => is_set(&format!("{name}="), self.run),
        };
        YOUNG_OPTIONS.into_iter().filter(is_possible)
    }

    pub(super) fn larger_regions(&self, change: Change, wanted: u64) -> Option<Change> {
        let size = wanted.min(if self.oldest >= 18 { 512 } else { 32 } * MEBIBYTE);
        let action =
            format!("Use larger regions, so that objects under {} are ordinary", bytes(size / 2));
        let option = format!("-XX:G1HeapRegionSize={}", spell(size));
        self.offer(change.worded(action), Some(size) > self.run.region_size, &option)
    }

    /// Up to JDK 7, class metadata lay in the permanent generation.
    fn metadata_name(&self) -> (&'static str, &'static str) {
        if self.newest <= 7 {
            ("Perm", "the permanent generation")
        } else {
            ("Metaspace", "metaspace")
        }
    }

    /// Twice what `option` allows or what was held, and at least `least`.
    fn doubled(&self, option: &str, held: Option<u64>, least: u64) -> u64 {
        let now = number(&format!("{option}="), self.run).max(held).unwrap_or(0);
        round_up(now.saturating_mul(2).max(least))
    }

    pub(super) fn higher_limit(
        &self,
        change: Change,
        space: Space,
        held: Option<u64>,
    ) -> Option<Change> {
        let (stem, metadata) = self.metadata_name();
        let (name, option, size) = match space {
            Space::Metaspace => {
                let option = format!("-XX:Max{stem}Size");
                let size = self.doubled(&option, held, 256 * MEBIBYTE);
                (metadata, option, size)
            }
            // It is 1 GiB by default, and can be no more than 3.
            Space::ClassSpace => {
                let option = "-XX:CompressedClassSpaceSize".to_owned();
                let size = self.doubled(&option, held, GIBIBYTE).min(3 * GIBIBYTE);
                let name = match size {
                    GIBIBYTE => {
                        "the compressed class space, which an option has set below its default"
                    }
                    _ => "the compressed class space",
                };
                (name, option, size)
            }
            // By default it is as large as the heap.
            Space::DirectBuffers => {
                let option = "-XX:MaxDirectMemorySize".to_owned();
                let now = number("-XX:MaxDirectMemorySize=", self.run).or(self.run.heap_max)?;
                let size = round_up(now.saturating_mul(2));
                let needed = size.saturating_add(self.run.heap_max.unwrap_or(0));
                room_for_heap(self.run).is_none_or(|room| needed <= room).then_some(())?;
                ("direct buffers", option, size)
            }
            _ => return None,
        };
        let change = change.worded(format!("Raise the limit on {name}"));
        Some(change.adding(format!("{option}={}", spell(size))))
    }

    pub(super) fn metadata_threshold(&self, change: Change, held: Option<u64>) -> Change {
        let (stem, name) = self.metadata_name();
        let size = self.doubled(&format!("-XX:{stem}Size"), held, 128 * MEBIBYTE);
        let limit = number(&format!("-XX:Max{stem}Size="), self.run);
        // The permanent generation always has a limit, which is often under 100 MiB.
        let is_capped = limit.map_or(self.newest <= 7, |limit| limit < size);
        let raised = format!("-XX:Max{stem}Size={}", spell(size.saturating_mul(2)));
        change
            .worded(format!("Raise the size at which {name} sets off a collection"))
            .adding(format!("-XX:{stem}Size={}", spell(size)))
            .adding(if is_capped { &raised } else { "" })
    }

    pub(super) fn larger_code_cache(&self, change: Change) -> Change {
        let size = self.doubled("-XX:ReservedCodeCacheSize", None, 512 * MEBIBYTE);
        change.adding(format!("-XX:ReservedCodeCacheSize={}", spell(size.min(2 * GIBIBYTE))))
    }

    /// The JVM keeps an unused one for this option's milliseconds times the free mebibytes.
    pub(super) fn expire_soft_references(&self, change: Change, unused: Nanos) -> Option<Change> {
        let free = (self.run.heap_max.unwrap_or(GIBIBYTE) / 2 / MEBIBYTE).max(1);
        let now = number("-XX:SoftRefLRUPolicyMSPerMB=", self.run).unwrap_or(1000);
        let each = ((unused / MILLISECOND).unsigned_abs() / free).min(now / 4);
        self.offer(change, now > 0, &format!("-XX:SoftRefLRUPolicyMSPerMB={each}"))
    }
}
