//! The lines that give each space's use around a pause.

use gcscope_model::sizing::MEBIBYTE;
use gcscope_model::{Space, SpaceUse};

use super::facts::{Facts, Family};
use super::timed::Transition;
use gcscope_input::text::cursor::{Cursor, find_near};

/// Far more than any heap has, and few enough to multiply by a region size.
const MAX_REGIONS: u64 = 1 << 24;
const LARGEST_REGION: u64 = 1 << 30;

/// The spaces of one collection, some of them still counted in G1's regions.
#[derive(Debug, Default)]
pub(super) struct SpaceList {
    in_bytes: Vec<SpaceUse>,
    in_regions: Vec<SpaceUse>,
}

impl SpaceList {
    pub(super) fn clear(&mut self) {
        self.in_bytes.clear();
        self.in_regions.clear();
    }

    /// Takes `text` if it is the line of a space of the heap.
    #[inline]
    pub(super) fn read(&mut self, text: &[u8], facts: &mut Facts) -> Option<()> {
        // G1's rows are most of those in most logs, and their first letters tell them apart.
        let (label, space): (&[u8], _) = match text.first()? {
            b'E' => (b"Eden regions: ", Space::Eden),
            b'S' => (b"Survivor regions: ", Space::Survivor),
            b'O' => (b"Old regions: ", Space::Old),
            b'A' => (b"Archive regions: ", Space::Archive),
            b'H' => (b"Humongous regions: ", Space::Humongous),
            _ => return self.read_in_bytes(text, facts),
        };
        let counts = text.strip_prefix(label)?;
        facts.suggest(Family::G1);
        self.read_regions(space, &mut Cursor(counts))
    }

    fn read_in_bytes(&mut self, text: &[u8], facts: &mut Facts) -> Option<()> {
        let colon = find_near(text, b':')?;
        let mut cursor = Cursor(text.get(colon + 2..)?);
        let (space, family) = match &text[..colon] {
            b"DefNew" => (Space::Young, Family::Serial),
            b"Tenured" => (Space::Old, Family::Serial),
            b"PSYoungGen" => (Space::Young, Family::Parallel),
            b"ParOldGen" | b"PSOldGen" => (Space::Old, Family::Parallel),
            b"ParNew" => (Space::Young, Family::Cms),
            b"CMS" => (Space::Old, Family::Cms),
            _ => return None,
        };
        facts.suggest(family);
        self.read_sizes(space, &mut cursor)?;
        for (label, part) in [(&b" Eden: "[..], Space::Eden), (b" From: ", Space::Survivor)] {
            if cursor.eat(label).is_some() {
                self.read_sizes(part, &mut cursor);
            }
        }
        Some(())
    }

    /// The spaces in bytes. Those in regions are left out if `region_size` is unknown.
    pub(super) fn resolve(&mut self, region_size: Option<u64>) -> &[SpaceUse] {
        if let Some(size) = region_size.filter(|&size| size <= LARGEST_REGION) {
            self.in_bytes.extend(self.in_regions.drain(..).map(|regions| {
                let capacity = regions.capacity.map(|count| count.get() * size);
                SpaceUse::new(regions.space, regions.before * size, regions.after * size, capacity)
            }));
        }
        &self.in_bytes
    }

    /// G1's region size, if only one power of two fits these counts and the `heap` sizes. Later
    /// parts of a rotation lack the header that states it.
    pub(super) fn infer_region_size(&self, heap: Transition) -> Option<u64> {
        // The regions being allocated into, and the last of a humongous object, may be nearly empty.
        const PART_FILLED: u64 = 4;
        let before: u64 = self.in_regions.iter().map(|regions| regions.before).sum();
        let after: u64 = self.in_regions.iter().map(|regions| regions.after).sum();
        let steady = |regions: &SpaceUse| {
            regions.space != Space::Humongous || regions.before == regions.after
        };
        let least = heap.before.checked_div(before)?.max(MEBIBYTE).next_power_of_two();
        let by_capacity = (heap.capacity? + MEBIBYTE).checked_div(after);
        let by_freed = (heap.before.saturating_sub(heap.after) + MEBIBYTE)
            .checked_div(before.saturating_sub(after + PART_FILLED))
            .filter(|_| self.in_regions.iter().all(steady));
        let most = by_capacity.into_iter().chain(by_freed).min()?;
        let whole = self.in_regions.first()?.space == Space::Eden;
        (whole && least <= most && most < 2 * least).then_some(least)
    }

    pub(super) fn add_sizes(&mut self, space: Space, sizes: Transition) {
        add(&mut self.in_bytes, SpaceUse::new(space, sizes.before, sizes.after, sizes.capacity));
    }

    fn read_sizes(&mut self, space: Space, cursor: &mut Cursor<'_>) -> Option<()> {
        Transition::parse(cursor).map(|sizes| self.add_sizes(space, sizes))
    }

    #[inline(always)]
    fn read_regions(&mut self, space: Space, cursor: &mut Cursor<'_>) -> Option<()> {
        let before = cursor.integer()?;
        cursor.eat(b"->")?;
        let after = cursor.integer().filter(|&after| after.max(before) < MAX_REGIONS)?;
        let target = if cursor.eat(b"(").is_some() { cursor.integer() } else { None };
        let target = target.filter(|&target| target < MAX_REGIONS);
        add(&mut self.in_regions, SpaceUse::new(space, before, after, target));
        Some(())
    }
}

#[inline(always)]
fn add(spaces: &mut Vec<SpaceUse>, new: SpaceUse) {
    if spaces.iter().all(|known| known.space != new.space) {
        spaces.push(new);
    }
}
