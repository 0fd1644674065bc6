//! How the JSON documents are declared, and the pieces that all of them share.

use gcscope_analyze as analyze;
use gcscope_model::{self as model, MILLISECOND, Name, Nanos, Place, Trace};
use serde::Serialize;

/// Declares structs that derive `Serialize`, each field beside the value that fills it, so that a
/// document's schema and its content cannot drift apart. Each gets a `new` and a [`Resolve`].
macro_rules! objects {
    ($($vis:vis struct $name:ident($source:ident: $from:ty $(, $trace:ident)?) {
        $($(#[$attribute:meta])* $field:ident: $type:ty = $value:expr,)+
    })+) => {$(
        #[derive(serde::Serialize)]
        $vis struct $name {
            $($(#[$attribute])* $field: $type,)+
        }

        impl $name {
            $vis fn new($source: &$from $(, $trace: &gcscope_model::Trace)?) -> Self {
                Self { $($field: $value,)+ }
            }
        }

        impl $crate::json::object::Resolve<$name> for $from {
            fn resolve(&self, _trace: &gcscope_model::Trace) -> $name {
                $(let $trace = _trace;)?
                $name::new(self $(, $trace)?)
            }
        }
    )+};
}
pub(crate) use objects;

/// Gives the JSON form of something, with the text of each name in it.
pub(crate) trait Resolve<Json> {
    fn resolve(&self, trace: &Trace) -> Json;
}

impl Resolve<String> for Name {
    fn resolve(&self, trace: &Trace) -> String {
        trace.text(*self).to_owned()
    }
}

impl<T: Resolve<Json>, Json> Resolve<Option<Json>> for Option<T> {
    fn resolve(&self, trace: &Trace) -> Option<Json> {
        self.as_ref().map(|some| some.resolve(trace))
    }
}

impl<T: Resolve<Json>, Json> Resolve<Vec<Json>> for Vec<T> {
    fn resolve(&self, trace: &Trace) -> Vec<Json> {
        self.iter().map(|each| each.resolve(trace)).collect()
    }
}

/// One of a fixed set of words.
pub(crate) type Word = &'static str;

pub(crate) fn ms(nanos: Nanos) -> f64 {
    // In two parts, so that times since the epoch keep their microseconds.
    const EXACT: Nanos = 1 << f64::MANTISSA_DIGITS;
    let in_ms = |nanos: Nanos| nanos as f64 / MILLISECOND as f64;
    if nanos < EXACT {
        in_ms(nanos)
    } else {
        (nanos / MILLISECOND) as f64 + in_ms(nanos % MILLISECOND)
    }
}

/// A list that is `null` when it is empty.
pub(super) fn if_any<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

objects! {
    pub(crate) struct Position(position: model::Position, trace) {
        file: String = position.source().resolve(trace),
        #[serde(flatten)] place: Key = match position.place() {
            Place::Line(line) => Key::Line(line),
            Place::Byte(offset) => Key::Offset(offset),
        },
    }

    pub(super) struct Cause(cause: Option<model::Cause>, trace) {
        cause: Option<String> = cause.map(|cause| cause.label).resolve(trace),
        cause_kind: Option<Word> = cause.map(|cause| cause.kind.name()),
    }

    pub(super) struct Percentiles(found: Option<analyze::Percentiles>) {
        min_ms: Option<f64> = found.map(|at| ms(at.min)),
        mean_ms: Option<f64> = found.map(|at| ms(at.mean)),
        p50_ms: Option<f64> = found.map(|at| ms(at.p50)),
        p90_ms: Option<f64> = found.map(|at| ms(at.p90)),
        p95_ms: Option<f64> = found.map(|at| ms(at.p95)),
        p99_ms: Option<f64> = found.map(|at| ms(at.p99)),
        p999_ms: Option<f64> = found.map(|at| ms(at.p999)),
        max_ms: Option<f64> = found.map(|at| ms(at.max)),
    }
}

/// One field, whose name depends on what it holds.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Key {
    Line(u64),
    Offset(u64),
    Kind(Word),
    Label(String),
    Phase(String),
    Type(String),
    Operation(Option<String>),
    Reason(Option<String>),
}

/// The fields of a key, and then the totals of the durations that share it.
#[derive(Serialize)]
pub(super) struct Group<K = Key> {
    #[serde(flatten)]
    key: K,
    count: u64,
    total_ms: f64,
    max_ms: f64,
}

pub(super) fn group<T, K>(group: &analyze::Group<T>, key: K) -> Group<K> {
    Group { key, count: group.count, total_ms: ms(group.total), max_ms: ms(group.max) }
}

pub(super) fn groups<T, K>(all: &[analyze::Group<T>], key: impl Fn(&T) -> K) -> Vec<Group<K>> {
    all.iter().map(|each| group(each, key(&each.key))).collect()
}
