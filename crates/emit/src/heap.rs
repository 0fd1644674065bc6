//! A reading of the heap.

coded_enum! {
    /// A part of the heap.
    Space {
        /// The whole young generation.
        Young = 1 "young",
        /// Where new objects are allocated.
        Eden = 2 "eden",
        /// Young objects that have outlived a collection.
        Survivor = 3 "survivor",
        /// The old generation.
        Old = 4 "old",
        /// Room for large objects alone.
        Large = 5 "large",
    }
}

const SPACES: [Space; 5] = [Space::Young, Space::Eden, Space::Survivor, Space::Old, Space::Large];

/// Bytes in use, and the room for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Live or not.
    pub used: u64,
    /// Never less than `used`.
    pub capacity: u64,
}

impl Usage {
    #[inline]
    fn new(used: u64, capacity: u64) -> Self {
        Self { used, capacity: capacity.max(used) }
    }

    /// The bytes of `capacity` that are not in use.
    pub fn free(self) -> u64 {
        self.capacity.saturating_sub(self.used)
    }
}

/// Use of the whole heap, and of any of its spaces, at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heap {
    whole: Usage,
    spaces: [Option<Usage>; SPACES.len()],
}

impl Heap {
    /// The whole heap, with no figures for its spaces.
    #[inline]
    pub fn new(used: u64, capacity: u64) -> Self {
        Self { whole: Usage::new(used, capacity), spaces: [None; SPACES.len()] }
    }

    /// Adds the figures of one space, which the whole already includes.
    #[inline]
    #[must_use]
    pub fn with_space(mut self, space: Space, used: u64, capacity: u64) -> Self {
        self.spaces[space as usize - 1] = Some(Usage::new(used, capacity));
        self
    }

    /// Use of all spaces together.
    pub fn whole(&self) -> Usage {
        self.whole
    }

    /// Use of one space, if it was given.
    pub fn space(&self, space: Space) -> Option<Usage> {
        self.spaces[space as usize - 1]
    }

    /// The spaces that were given.
    pub fn spaces(&self) -> impl Iterator<Item = (Space, Usage)> + '_ {
        SPACES.into_iter().filter_map(|space| Some((space, self.space(space)?)))
    }

    /// Free bytes in the old generation, which is all there is unless spaces were given.
    pub(crate) fn old_free(&self) -> Option<u64> {
        let has_young = [Space::Young, Space::Eden].iter().any(|&it| self.space(it).is_some());
        self.space(Space::Old).or((!has_young).then_some(self.whole)).map(Usage::free)
    }
}
