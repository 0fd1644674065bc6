//! What the collector traces: a stack of references, and the children of nodes.

use std::sync::Mutex;

use mmtk::Mutator;
use mmtk::util::{Address, ObjectReference, VMWorkerThread};
use mmtk::vm::slot::SimpleSlot;
use mmtk::vm::{ReferenceGlue, RootsWorkFactory, Scanning, SlotVisitor};

use crate::{Trees, node};

/// Every reference that must outlast an allocation. Collections update it in place.
pub static STACK: Mutex<Vec<ObjectReference>> = Mutex::new(Vec::new());

impl Scanning<Trees> for Trees {
    fn scan_object<Visitor: SlotVisitor<SimpleSlot>>(
        _worker: VMWorkerThread,
        node: ObjectReference,
        visitor: &mut Visitor,
    ) {
        for slot in node::children(node) {
            visitor.visit_slot(slot);
        }
    }

    fn scan_roots_in_mutator_thread(
        _worker: VMWorkerThread,
        _mutator: &'static mut Mutator<Trees>,
        mut factory: impl RootsWorkFactory<SimpleSlot>,
    ) {
        let slot = |root: &mut _| SimpleSlot::from_address(Address::from_mut_ptr(root));
        factory.create_process_roots_work(STACK.lock().unwrap().iter_mut().map(slot).collect());
    }

    fn scan_vm_specific_roots(_: VMWorkerThread, _: impl RootsWorkFactory<SimpleSlot>) {}

    fn notify_initial_thread_scan_complete(_partial: bool, _worker: VMWorkerThread) {}

    fn supports_return_barrier() -> bool {
        false
    }

    fn prepare_for_roots_re_scanning() {}
}

/// The machine registers no weak references, so MMTk never asks about one.
impl ReferenceGlue<Trees> for Trees {
    type FinalizableType = ObjectReference;

    fn clear_referent(_reference: ObjectReference) {
        unreachable!()
    }

    fn get_referent(_reference: ObjectReference) -> Option<ObjectReference> {
        unreachable!()
    }

    fn set_referent(_reference: ObjectReference, _referent: ObjectReference) {
        unreachable!()
    }

    fn enqueue_references(_references: &[ObjectReference], _worker: VMWorkerThread) {}
}
