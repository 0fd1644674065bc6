//! The names that events refer to by key: collectors, causes, operations and threads.

use std::sync::Arc;

use super::HashMap;
use super::bytes::{Bytes, Stored};
use super::fields::{Fields, skip};
use super::metadata::{Metadata, Shape, Type};

/// Longer strings are no GC's business, and each reference to one would copy it.
pub(super) const LONGEST_NAME: usize = 512;
/// In one chunk. Real ones hold a few thousand, mostly the names of threads.
pub(super) const MAX_NAMES: usize = 1 << 20;

const WANTED: [&str; 7] = [
    "java.lang.String",
    "java.lang.Thread",
    "jdk.types.GCName",
    "jdk.types.GCCause",
    "jdk.types.GCWhen",
    "jdk.types.G1YCType",
    "jdk.types.VMOperationType",
];

/// Names by type id and key.
#[derive(Debug, Default)]
pub(super) struct Constants {
    own: HashMap<(i64, i64), Box<str>>,
    /// Those of an earlier chunk, for one that has lost its own.
    borrowed: Option<Arc<Self>>,
}

impl Constants {
    pub(super) fn falling_back_on(earlier: Option<Arc<Self>>) -> Self {
        Self { own: HashMap::default(), borrowed: earlier }
    }

    pub(super) fn get(&self, type_id: i64, key: i64) -> Option<&str> {
        let key = (type_id, key);
        self.own.get(&key).or_else(|| self.borrowed.as_ref()?.own.get(&key)).map(AsRef::as_ref)
    }

    pub(super) fn is_full(&self) -> bool {
        self.own.len() == MAX_NAMES
    }

    /// Reads the pools in one checkpoint event.
    pub(super) fn read(&mut self, content: Bytes<'_>, metadata: &Metadata) -> Option<()> {
        for_each_constant(content, metadata, &WANTED, |key, of, value| {
            if let Some(name) = self.name_in(value, of, metadata) {
                (!self.is_full()).then(|| self.own.insert(key, name))?;
            }
            Some(())
        })
    }

    fn name_in(&self, mut bytes: Bytes<'_>, of: &Type, metadata: &Metadata) -> Option<Box<str>> {
        let name = if of.shape == Shape::String {
            let Stored::Text(text) = bytes.string()? else { return None };
            text
        } else {
            let fields = Fields::new(bytes, of, metadata, self);
            // A thread's first field is the name that the operating system knows it by.
            let java_name = fields.text("javaName").filter(|name| !name.is_empty());
            java_name.or_else(|| fields.text(&of.fields.first()?.name))?
        };
        (name.len() <= LONGEST_NAME).then(|| name.into())
    }
}

/// Gives `each` the type id and key, the type and the bytes of every constant of the `wanted` types
/// in one checkpoint event.
pub(super) fn for_each_constant<'a>(
    mut content: Bytes<'a>,
    metadata: &Metadata,
    wanted: &[&str],
    mut each: impl FnMut((i64, i64), &Type, Bytes<'a>) -> Option<()>,
) -> Option<()> {
    // Start, duration, distance to the checkpoint before, and purpose.
    (0..3).try_for_each(|_| content.integer().map(drop))?;
    content.byte()?;
    for pools_after in (0..content.count()?).rev() {
        let type_id = content.integer()?;
        let of = metadata.get(type_id)?;
        let is_wanted = wanted.contains(&of.name.as_str());
        // Pools have no size to skip by, but the bulk of them, stack traces, come alone.
        if !is_wanted && pools_after == 0 {
            break;
        }
        for _ in 0..content.count()? {
            let (key, value) = (content.integer()?, content);
            skip(&mut content, of, metadata, 0)?;
            if is_wanted {
                each((type_id, key), of, value)?;
            }
        }
    }
    Some(())
}
