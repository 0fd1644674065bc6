//! Probes, their hits and the texts that hits point to.

/// The most arguments that a USDT probe can have.
pub const MAX_ARGUMENTS: usize = 12;

/// Defines a probe. One name gets several ids if its sites declare different arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// What hits name it by.
    pub id: u32,
    /// Such as `hotspot` or `mmtk`.
    pub provider: String,
    /// As in the binary, so `gc__begin` and not `gc-begin`.
    pub name: String,
    /// In the order in which hits hold them.
    pub arguments: Vec<Argument>,
    /// What its arguments are called and how they are shown. Empty if nobody said.
    pub signature: String,
}

impl Probe {
    /// Defines `provider:name` as `id`.
    pub fn new(id: u32, provider: &str, name: &str, arguments: Vec<Argument>) -> Self {
        let (provider, name) = (provider.to_owned(), name.to_owned());
        Self { id, provider, name, arguments, signature: String::new() }
    }
}

/// How a probe declares one argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Argument {
    /// In bytes. Hits hold the value widened to 64 bits, with its sign if it has one.
    pub size: u8,
    /// Negative values are possible.
    pub signed: bool,
    /// Hits hold the bits of a floating-point number.
    pub float: bool,
    /// The argument pointed to a string. Hits hold the id of a [`Text`] in place of the pointer.
    pub text: bool,
}

impl Argument {
    /// An integer of `size` bytes.
    pub fn integer(size: u8, signed: bool) -> Self {
        Self { size, signed, ..Self::default() }
    }

    /// A pointer to a string.
    pub fn text() -> Self {
        Self { size: 8, text: true, ..Self::default() }
    }
}

/// Defines a string. An id keeps its meaning for the whole capture, in every process.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Text {
    /// What hits hold in the string's place.
    pub id: u64,
    /// The string.
    pub text: String,
}

impl Text {
    /// Defines `text` as `id`.
    pub fn new(id: u64, text: &str) -> Self {
        Self { id, text: text.to_owned() }
    }
}

/// One firing of a probe. Each thread's hits are in order; those of different threads only nearly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hit {
    /// When it fired.
    pub time_ns: u64,
    /// The id of the process.
    pub pid: u32,
    /// The thread that fired it.
    pub tid: u32,
    /// A [`Probe::id`].
    pub probe: u32,
    count: u8,
    /// A bit for each argument that could not be read.
    unknown: u16,
    values: [u64; MAX_ARGUMENTS],
}

impl Hit {
    /// Arguments beyond [`MAX_ARGUMENTS`] are dropped.
    pub fn new(time_ns: u64, pid: u32, tid: u32, probe: u32, arguments: &[u64]) -> Self {
        let mut hit = Self { time_ns, pid, tid, probe, ..Self::default() };
        arguments.iter().for_each(|&value| hit.push(Some(value)));
        hit
    }

    /// Adds an argument; `None` for one that could not be read.
    pub fn push(&mut self, argument: Option<u64>) {
        let Some(slot) = self.values.get_mut(usize::from(self.count)) else { return };
        match argument {
            Some(value) => *slot = value,
            None => self.unknown |= 1 << self.count,
        }
        self.count += 1;
    }

    /// Counts from 0. `None` if the probe has no such argument or it could not be read.
    pub fn argument(&self, index: usize) -> Option<u64> {
        (index < usize::from(self.count) && self.unknown & (1 << index) == 0)
            .then(|| self.values[index])
    }

    /// Each argument in order; `None` for one that could not be read.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Option<u64>> + '_ {
        (0..usize::from(self.count)).map(|index| self.argument(index))
    }

    pub(crate) fn unknown_mask(&self) -> u16 {
        self.unknown
    }
}
