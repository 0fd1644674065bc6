//! The program that is collected: binary trees whose every node holds its own height.

use crate::collector::Collector;
use crate::heap::{Heap, Reference};

const TREES: usize = 32;
const HEIGHT: u32 = 9;

/// Replaces and swaps branches until there have been enough collections.
pub(crate) fn run(collector: &mut Collector<'_>) {
    for _ in 0..TREES {
        grow(collector, HEIGHT);
    }
    let (heap, mut random, mut checked) = (collector.heap, Random(1), 0);
    while collector.collections < collector.wanted {
        let height = 2 + random.below(4) as u32;
        grow(collector, height);
        let [(first, left), (second, right)] = [(); 2].map(|()| {
            let root = collector.roots[random.below(TREES)];
            let descend = |node, _| child(heap, node, random.below(2));
            ((height + 1..HEIGHT).fold(root, descend), random.below(2))
        });
        // Moving an old branch can hide it from the marker, unless the card table works.
        let (moved, fresh) = (child(heap, second, right), collector.roots.pop().unwrap());
        heap.write(first, left, moved);
        heap.write(second, right, fresh);

        if checked < collector.collections {
            checked = collector.collections;
            collector.roots.iter().for_each(|&root| check(heap, root, HEIGHT));
        }
    }
}

/// Builds a tree, and leaves it on top of the roots.
fn grow(collector: &mut Collector<'_>, height: u32) {
    let node = collector.allocate(height);
    collector.roots.push(node);
    for field in (0..2).filter(|_| height > 0) {
        grow(collector, height - 1);
        collector.heap.write(node, field, collector.roots.pop().unwrap());
    }
}

fn check(heap: &Heap, node: Reference, height: u32) {
    assert_eq!(heap.value(node), height, "object {node} was freed while it was reachable");
    for field in (0..2).filter(|_| height > 0) {
        check(heap, child(heap, node, field), height - 1);
    }
}

fn child(heap: &Heap, node: Reference, field: usize) -> Reference {
    heap.read(node, field).expect("only leaves lack children")
}

/// A linear congruential generator, so that every run builds the same trees.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}
