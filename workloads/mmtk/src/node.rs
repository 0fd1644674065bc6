//! The one kind of object: a header word and two references.

use mmtk::util::copy::{CopySemantics, GCWorkerCopyContext};
use mmtk::util::{Address, ObjectReference};
use mmtk::vm::slot::SimpleSlot;
use mmtk::vm::{
    ObjectModel, VMGlobalLogBitSpec, VMLocalForwardingBitsSpec, VMLocalForwardingPointerSpec,
    VMLocalLOSMarkNurserySpec, VMLocalMarkBitSpec,
};

use crate::Trees;

const WORD: usize = size_of::<usize>();
pub const SIZE: usize = 3 * WORD;
pub const ALIGNMENT: usize = WORD;

pub fn children(node: ObjectReference) -> [SimpleSlot; 2] {
    [WORD, 2 * WORD].map(|offset| SimpleSlot::from_address(node.to_raw_address() + offset))
}

pub fn at(address: Address) -> ObjectReference {
    ObjectReference::from_raw_address(address).expect("the heap has room")
}

fn copy_bytes(from: ObjectReference, to: Address) {
    // SAFETY: `from` is a node, and MMTk has set aside a node's size at `to`.
    unsafe { std::ptr::copy(from.to_raw_address().to_ptr::<u8>(), to.to_mut_ptr(), SIZE) }
}

impl ObjectModel<Trees> for Trees {
    const GLOBAL_LOG_BIT_SPEC: VMGlobalLogBitSpec = VMGlobalLogBitSpec::side_first();
    // The forwarding bits take the low bits of the pointer's word.
    const LOCAL_FORWARDING_POINTER_SPEC: VMLocalForwardingPointerSpec =
        VMLocalForwardingPointerSpec::in_header(0);
    const LOCAL_FORWARDING_BITS_SPEC: VMLocalForwardingBitsSpec =
        VMLocalForwardingBitsSpec::in_header(0);
    const LOCAL_MARK_BIT_SPEC: VMLocalMarkBitSpec = VMLocalMarkBitSpec::side_first();
    const LOCAL_LOS_MARK_NURSERY_SPEC: VMLocalLOSMarkNurserySpec =
        VMLocalLOSMarkNurserySpec::side_after(Self::LOCAL_MARK_BIT_SPEC.as_spec());
    const UNIFIED_OBJECT_REFERENCE_ADDRESS: bool = true;
    const OBJECT_REF_OFFSET_LOWER_BOUND: isize = 0;

    fn copy(
        from: ObjectReference,
        semantics: CopySemantics,
        context: &mut GCWorkerCopyContext<Trees>,
    ) -> ObjectReference {
        let to = context.alloc_copy(from, SIZE, ALIGNMENT, 0, semantics);
        copy_bytes(from, to);
        context.post_copy(at(to), SIZE, semantics);
        at(to)
    }

    fn copy_to(from: ObjectReference, to: ObjectReference, _region: Address) -> Address {
        copy_bytes(from, to.to_raw_address());
        to.to_raw_address() + SIZE
    }

    fn get_reference_when_copied_to(_from: ObjectReference, to: Address) -> ObjectReference {
        at(to)
    }

    fn get_current_size(_node: ObjectReference) -> usize {
        SIZE
    }

    fn get_size_when_copied(_node: ObjectReference) -> usize {
        SIZE
    }

    fn get_align_when_copied(_node: ObjectReference) -> usize {
        ALIGNMENT
    }

    fn get_align_offset_when_copied(_node: ObjectReference) -> usize {
        0
    }

    fn get_type_descriptor(_node: ObjectReference) -> &'static [i8] {
        &[]
    }

    fn ref_to_object_start(node: ObjectReference) -> Address {
        node.to_raw_address()
    }

    fn ref_to_header(node: ObjectReference) -> Address {
        node.to_raw_address()
    }

    fn dump_object(node: ObjectReference) {
        eprintln!("node {node}");
    }
}
