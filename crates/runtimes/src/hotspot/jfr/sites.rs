//! Who allocates: the class and the code of each sampled object.

use gcscope_model::{Allocation, AllocationKind, Name, Nanos, Record, Sink};

use super::bytes::Bytes;
use super::chunk::{ChunkEvents, Event, Row};
use super::constants::LONGEST_NAME;
use super::events::ChunkClock;
use super::fields::Fields;
use super::kind::Kind;
use super::usage::Usage;
use super::{HashMap, HashSet};
use crate::common::heaps::fingerprint;
use crate::common::run::Writer;

const STACK: &str = "jdk.types.StackTrace";
const POOLS: [&str; 5] =
    [STACK, "jdk.types.Method", "java.lang.Class", "jdk.types.Symbol", "jdk.types.OldObject"];
/// Code in these packages allocates for its caller, which is the code to change.
const LIBRARY: [&str; 7] = ["java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "scala."];
/// Of the events for new buffers, at most this many bytes in a chunk are read: about 8,000. They can
/// come by the million, and reading them all takes nine times as long as the rest of the recording.
const MAX_BUFFER_BYTES: usize = 150_000;
/// Half of G1's smallest region.
const MIN_HUMONGOUS: u64 = 512 << 10;

/// One sample, before it is known which sort of event the recording is best read by.
#[derive(Debug)]
struct Sample {
    source: Kind,
    /// The thread, if this is its first sample, which weighs all that it has ever allocated.
    first_of: Option<i64>,
    allocation: Allocation,
}

#[derive(Debug, Default)]
pub(super) struct Sites {
    samples: Vec<Sample>,
    threads: HashSet<i64>,
    /// Each dump lists the live samples afresh, so only the last counts. This is its time.
    last_dump: Nanos,
    retained: Vec<Allocation>,
}

impl Sites {
    /// Keeps the samples among `events` that begin at the offset `from` or later.
    pub(super) fn read(
        &mut self,
        events: &ChunkEvents<'_>,
        from: usize,
        clock: ChunkClock,
        sink: &mut dyn Sink,
    ) {
        let buffers = events.rows(|kind| kind == Kind::NewBuffer).map(Row::length).sum::<usize>();
        let thinning = buffers.div_ceil(MAX_BUFFER_BYTES).next_power_of_two() as u64;
        let mut samples = Vec::new();
        for row in events.rows(Kind::is_allocation) {
            let one_in = if row.kind == Kind::NewBuffer { thinning } else { 1 };
            // Every Nth event could fall in step with a loop of the program.
            let is_picked = |offset| (fingerprint([offset as u64, 0]) & (one_in - 1)) == 0;
            let picked = row.picked(|offset| offset >= from && is_picked(offset));
            samples.extend(picked.map(|(at, content)| (events.event(row, at, content), one_in)));
        }
        let stacks: HashSet<i64> =
            samples.iter().map(|(it, _)| it.fields.key("stackTrace").unwrap_or(0)).collect();
        if stacks.is_empty() {
            return;
        }
        let pools = events.pools(&POOLS, |pool, key| pool != STACK || stacks.contains(&key));
        let mut resolver =
            Resolver { pools, sink, classes: HashMap::default(), frames: HashMap::default() };
        for (event, one_in) in samples {
            self.add(&event, one_in, clock, &mut resolver);
        }
    }

    fn add(
        &mut self,
        event: &Event<'_>,
        one_in: u64,
        clock: ChunkClock,
        names: &mut Resolver<'_>,
    ) -> Option<()> {
        let (source, fields) = (event.kind, &event.fields);
        let time = clock.interval_of(fields)?.start;
        let (kind, class, weight) = match source {
            Kind::OldObject => {
                let object = names.follow(fields, "object")?;
                (AllocationKind::Retained, names.class(&object, "type")?, 1)
            }
            _ => {
                let weight =
                    ["weight", "tlabSize", "allocationSize"].iter().find_map(|it| fields.size(it));
                (
                    AllocationKind::Any,
                    names.class(fields, "objectClass")?,
                    weight?.saturating_mul(one_in),
                )
            }
        };
        let mut allocation = Allocation::new(kind, time, class, weight);
        (allocation.frame, allocation.line) =
            names.frame(fields).map_or((None, None), |it| (Some(it.0), it.1));
        if source != Kind::OldObject {
            let thread = fields.key("eventThread").filter(|_| source == Kind::AllocationSample);
            let first_of = thread.filter(|&thread| self.threads.insert(thread));
            self.samples.push(Sample { source, first_of, allocation });
        } else if time >= self.last_dump {
            if time > std::mem::replace(&mut self.last_dump, time) {
                self.retained.clear();
            }
            allocation.time = clock.interval(fields.integer("allocationTime")?, 0)?.start;
            self.retained.push(allocation);
        }
        Some(())
    }

    pub(super) fn write(mut self, usage: &Usage, out: &mut Writer<'_>) {
        let info = &out.run.info;
        let humongous = info.region_size.map(|region| (region / 2).max(MIN_HUMONGOUS));
        // An event for every new buffer, with those for objects outside one, leaves nothing out.
        let has_buffers = self.samples.iter().any(|sample| sample.source == Kind::NewBuffer);
        self.samples.sort_by_key(|sample| sample.allocation.time);
        for Sample { source, first_of, mut allocation } in self.samples {
            let is_fair = first_of.is_none_or(|thread| usage.saw_start(thread, allocation.time));
            if (source == Kind::AllocationSample) != has_buffers && is_fair {
                out.push(Record::Allocation(allocation));
            }
            if source == Kind::OutsideBuffer && humongous.is_some_and(|it| allocation.weight > it) {
                allocation.kind = AllocationKind::Humongous;
                out.push(Record::Allocation(allocation));
            }
        }
        self.retained.into_iter().for_each(|allocation| out.push(Record::Allocation(allocation)));
    }
}

/// A method and a line in it.
type Frame = (Name, Option<u32>);

/// Turns the keys of one chunk into names, each once.
struct Resolver<'a> {
    /// By type id and key.
    pools: HashMap<(i64, i64), Bytes<'a>>,
    sink: &'a mut dyn Sink,
    classes: HashMap<i64, Option<Name>>,
    frames: HashMap<i64, Option<Frame>>,
}

impl<'a> Resolver<'a> {
    fn follow<'f>(&self, from: &Fields<'f>, field: &str) -> Option<Fields<'f>>
    where
        'a: 'f,
    {
        from.constant(field, |key| self.pools.get(&key).copied())
    }

    fn symbol(&self, of: &Fields<'_>) -> Option<String> {
        let text = self.follow(of, "name")?.text("string")?;
        (text.len() <= LONGEST_NAME).then(|| text.replace('/', "."))
    }

    fn class(&mut self, of: &Fields<'_>, field: &str) -> Option<Name> {
        let key = of.key(field)?;
        if !self.classes.contains_key(&key) {
            let name = self.follow(of, field).and_then(|class| self.symbol(&class));
            self.classes
                .insert(key, name.map(|name| self.sink.intern(as_in_source(&name).as_bytes())));
        }
        self.classes[&key]
    }

    fn frame(&mut self, of: &Fields<'_>) -> Option<Frame> {
        let key = of.key("stackTrace")?;
        if !self.frames.contains_key(&key) {
            let frame = self
                .telling_frame(of)
                .map(|(name, line)| (self.sink.intern(name.as_bytes()), line));
            self.frames.insert(key, frame);
        }
        self.frames[&key]
    }

    /// The innermost frame outside the library or, if there is none, the innermost of all.
    fn telling_frame(&self, of: &Fields<'_>) -> Option<(String, Option<u32>)> {
        let describe = |frame: Fields<'_>| {
            let method =
                self.follow(&frame, "method").filter(|it| it.integer("hidden") != Some(1))?;
            let class = self.symbol(&self.follow(&method, "type")?)?;
            let line = frame.narrow::<i32>("lineNumber").filter(|&line| line > 0);
            Some((format!("{class}.{}", self.symbol(&method)?), line.map(i32::unsigned_abs)))
        };
        let is_own = |(name, _): &(String, _)| !LIBRARY.iter().any(|it| name.starts_with(it));
        let mut frames = self.follow(of, "stackTrace")?.items("frames")?.filter_map(describe);
        let innermost = frames.next()?;
        Some(if is_own(&innermost) { innermost } else { frames.find(is_own).unwrap_or(innermost) })
    }
}

/// `byte[]` for `[B`, and `java.lang.String[]` for `[Ljava.lang.String;`.
fn as_in_source(name: &str) -> String {
    let element = name.trim_start_matches('[');
    let dimensions = name.len() - element.len();
    let element = match element {
        _ if dimensions == 0 => element,
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        _ => element.strip_prefix('L').and_then(|it| it.strip_suffix(';')).unwrap_or(element),
    };
    element.to_owned() + &"[]".repeat(dimensions)
}
