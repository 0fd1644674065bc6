//! Objects of one size, their mark bits, and a card table that notes which were written to.

use std::ops::Range;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

pub(crate) const OBJECTS: usize = 1 << 17;
pub(crate) const OBJECT_BYTES: u64 = size_of::<Object>() as u64;
pub(crate) const BYTES: u64 = OBJECTS as u64 * OBJECT_BYTES;
pub(crate) const CARDS: usize = OBJECTS / OBJECTS_ON_A_CARD;
const OBJECTS_ON_A_CARD: usize = 16;

/// The index of an object.
pub(crate) type Reference = usize;
const NULL: Reference = usize::MAX;
/// What the sweep leaves in a dead object, so that the program notices if it was not dead.
const POISON: u32 = u32::MAX;

#[derive(Default)]
struct Object {
    fields: [AtomicUsize; 2],
    value: AtomicU32,
    marked: AtomicBool,
}

pub(crate) struct Heap {
    objects: Vec<Object>,
    dirty_cards: Vec<AtomicBool>,
}

impl Heap {
    pub(crate) fn new() -> Self {
        Self {
            objects: (0..OBJECTS).map(|_| Object::default()).collect(),
            dirty_cards: (0..CARDS).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    pub(crate) fn initialize(&self, object: Reference, value: u32) {
        self.objects[object].value.store(value, SeqCst);
        self.objects[object].fields.iter().for_each(|field| field.store(NULL, SeqCst));
    }

    pub(crate) fn value(&self, object: Reference) -> u32 {
        self.objects[object].value.load(SeqCst)
    }

    pub(crate) fn read(&self, object: Reference, field: usize) -> Option<Reference> {
        Some(self.objects[object].fields[field].load(SeqCst)).filter(|&target| target != NULL)
    }

    /// Stores a reference. The marker may have passed this object already, so its card is dirtied.
    pub(crate) fn write(&self, object: Reference, field: usize, target: Reference) {
        self.objects[object].fields[field].store(target, SeqCst);
        self.dirty(object);
    }

    pub(crate) fn dirty(&self, object: Reference) {
        self.dirty_cards[object / OBJECTS_ON_A_CARD].store(true, SeqCst);
    }

    /// Cleans a card and, if it was dirty, returns the marked objects on it.
    pub(crate) fn clean(&self, card: usize) -> Option<impl Iterator<Item = Reference>> {
        let objects = card * OBJECTS_ON_A_CARD..(card + 1) * OBJECTS_ON_A_CARD;
        let was_dirty = self.dirty_cards[card].swap(false, SeqCst);
        was_dirty.then(|| objects.filter(|&object| self.objects[object].marked.load(SeqCst)))
    }

    /// Returns whether `object` was unmarked.
    pub(crate) fn mark(&self, object: Reference) -> bool {
        !self.objects[object].marked.swap(true, SeqCst)
    }

    /// Clears the marks and the cards of `objects`.
    pub(crate) fn unmark(&self, objects: Range<Reference>) {
        for object in objects {
            self.objects[object].marked.store(false, SeqCst);
            self.dirty_cards[object / OBJECTS_ON_A_CARD].store(false, SeqCst);
        }
    }

    /// Replaces `free` with the objects that are not marked.
    pub(crate) fn sweep(&self, free: &mut Vec<Reference>) {
        free.clear();
        for (index, object) in self.objects.iter().enumerate() {
            if !object.marked.load(SeqCst) {
                object.value.store(POISON, SeqCst);
                free.push(index);
            }
        }
    }
}
