//! A stack machine whose only values are trees.

use std::sync::atomic::Ordering;

use mmtk::util::ObjectReference;
use mmtk::vm::slot::{SimpleSlot, Slot};
use mmtk::{AllocationSemantics, BarrierSelector, memory_manager};

use crate::node;
use crate::roots::STACK;
use crate::world::{HEAP, MUTATOR, WORKERS, mutator, program_thread};

pub struct Machine {
    barrier: BarrierSelector,
}

impl Machine {
    pub fn start() -> Self {
        let mutator = memory_manager::bind_mutator(&HEAP, program_thread());
        MUTATOR.store(Box::into_raw(mutator), Ordering::Release);
        memory_manager::initialize_collection(&HEAP, program_thread().0);
        Self { barrier: HEAP.get_plan().constraints().barrier }
    }

    pub fn push_tree(&mut self, depth: u32) {
        if depth == 0 {
            return push(allocate());
        }
        self.push_tree(depth - 1);
        self.push_tree(depth - 1);
        self.push_parent();
    }

    /// Replaces the top two trees with a node that has them as its children.
    pub fn push_parent(&mut self) {
        // The children stay on the stack until then, since allocating may move them.
        let parent = allocate();
        let [left, right] = node::children(parent);
        right.store(pop());
        left.store(pop());
        push(parent);
    }

    /// Makes the top tree the right child of the one under it.
    pub fn graft(&mut self) {
        let (child, parent) = (pop(), top());
        self.write(parent, node::children(parent)[1], child);
    }

    pub fn count_nodes(&self) -> usize {
        fn count(node: ObjectReference) -> usize {
            1 + node::children(node).iter().filter_map(Slot::load).map(count).sum::<usize>()
        }
        count(top())
    }

    pub fn harness(&mut self, measured: impl FnOnce(&mut Self)) {
        memory_manager::harness_begin(&HEAP, program_thread());
        measured(self);
        memory_manager::harness_end(&HEAP);
    }

    pub fn collect(&mut self) {
        memory_manager::handle_user_collection_request(&HEAP, program_thread());
    }

    /// Ends the collector's threads.
    pub fn stop(&mut self) {
        HEAP.shutdown();
        for worker in WORKERS.lock().unwrap().drain(..) {
            worker.join().unwrap();
        }
    }

    fn write(&mut self, parent: ObjectReference, slot: SimpleSlot, child: ObjectReference) {
        if self.barrier == BarrierSelector::SATBBarrier {
            memory_manager::object_reference_write_pre(mutator(), parent, slot, Some(child));
        }
        slot.store(child);
        if self.barrier == BarrierSelector::ObjectBarrier {
            memory_manager::object_reference_write_post(mutator(), parent, slot, Some(child));
        }
    }
}

fn allocate() -> ObjectReference {
    let semantics = AllocationSemantics::Default;
    let node =
        node::at(memory_manager::alloc(mutator(), node::SIZE, node::ALIGNMENT, 0, semantics));
    memory_manager::post_alloc(mutator(), node, node::SIZE, semantics);
    node
}

fn push(tree: ObjectReference) {
    STACK.lock().unwrap().push(tree);
}

fn pop() -> ObjectReference {
    STACK.lock().unwrap().pop().expect("a tree on the stack")
}

fn top() -> ObjectReference {
    *STACK.lock().unwrap().last().expect("a tree on the stack")
}
