//! Generates the program that the kernel runs at a hit.

use super::assembler::Operation::{Add, Modulo, Or, ShiftLeft, ShiftRight};
use super::assembler::Reg::{self, Frame, R0, R1, R2, R3, R4};
use super::assembler::Test::{Above, AtMost, Different, Equal};
use super::assembler::Width::{Long, Word};
use super::assembler::{Assembler, Helper};
use super::layout::{self, Shape};
use super::{Kernel, Scope};
use crate::linux::sys::ptrace::HARMLESS_SIGNAL;
use crate::operand::{Machine, Place, Register};
use gcscope_model::launch::{Role, TextArgument};

const REGISTERS: Reg = Reg::R6;
/// The site's number in the low half, and its shape's in the high half.
const COOKIE: Reg = Reg::R7;
const FLAGS: Reg = Reg::R8;
/// The process's sampling state, and after that the hit.
const RECORD: Reg = Reg::R9;

const TID: (Reg, i16) = (Frame, -8);
const PID: (Reg, i16) = (Frame, -4);
const SCRATCH: (Reg, i16) = (Frame, -16);
const NEW_STATE: i16 = -32;

/// The state that sampling keeps for each process.
pub(super) const STATE_BYTES: u32 = 16;
const COLLECTIONS: (Reg, i16) = (RECORD, 0);
const KEEPING: (Reg, i16) = (RECORD, 4);
const IN_HARNESS: (Reg, i16) = (RECORD, 8);
const IN_INITIAL_MARK: (Reg, i16) = (RECORD, 12);

pub(super) fn cookie(site: u32, shape: usize) -> u64 {
    (shape as u64) << 32 | u64::from(site)
}

/// Stops the thread for its tracer, if it has one.
pub(super) fn stop_for_tracer() -> Vec<[u8; 8]> {
    let mut code = Assembler::default();
    code.set(R1, HARMLESS_SIGNAL).call(Helper::SignalThread).exit();
    code.instructions
}

/// Serves sites of all these shapes, told apart by the link's cookie.
pub(super) fn for_link(kernel: &Kernel, scope: Scope, shapes: &[&Shape]) -> Vec<[u8; 8]> {
    let mut code = Assembler::default();
    code.set(REGISTERS, R1).call(Helper::Cookie).set(COOKIE, R0);
    identify(&mut code, scope);
    code.set(R0, COOKIE).apply(ShiftRight, R0, 32);
    for (number, shape) in (0..).zip(shapes) {
        code.unless(R0, Different, number, |code| record(code, kernel, shape));
    }
    code.exit();
    code.instructions
}

pub(super) fn for_site(kernel: &Kernel, scope: Scope, site: u32, shape: &Shape) -> Vec<[u8; 8]> {
    let mut code = Assembler::default();
    code.set(REGISTERS, R1).set(COOKIE, site as i32);
    identify(&mut code, scope);
    record(&mut code, kernel, shape);
    code.instructions
}

/// Leaves the ids in [`TID`] and [`PID`].
fn identify(code: &mut Assembler, scope: Scope) {
    let global_ids = |code: &mut Assembler| {
        code.call(Helper::Ids).store(Long, TID, R0);
    };
    code.set(FLAGS, 0);
    match scope.namespace {
        None => global_ids(code),
        Some(namespace) => {
            code.set_long(R1, namespace.device)
                .set_long(R2, namespace.inode)
                .set_address(R3, TID)
                .set(R4, 8);
            code.call(Helper::IdsInNamespace).unless(R0, Equal, 0, |code| match scope.process {
                Some(_) => code.exit(),
                None => global_ids(code.set(FLAGS, layout::FOREIGN)),
            });
        }
    }
    if let Some(process) = scope.process {
        // The kernel's own filter lets through whatever shares the process's memory.
        code.load(Word, R0, PID).unless(R0, Equal, process.inner as i32, Assembler::exit);
        code.store(Word, PID, process.outer as i32);
    }
}

fn record(code: &mut Assembler, kernel: &Kernel, shape: &Shape) {
    const NO_WAKEUP: i32 = 1;
    if kernel.every > 1 || kernel.harness {
        sample(code, kernel, shape);
    }
    code.set_map(R1, &kernel.ring.map)
        .set(R2, shape.size() as i32)
        .set(R3, 0)
        .call(Helper::Reserve);
    code.unless(R0, Different, 0, |code| {
        code.set_map_value(R1, &kernel.lost).set(R2, 1).add_atomically((R1, 0), R2).exit();
    });
    // The time is taken after the reservation, so that what the reader has yet to see is later
    // than the moment at which it last looked.
    code.set(RECORD, R0).call(Helper::Time).store(Long, (RECORD, layout::TIME), R0);
    code.load(Long, R0, TID).store(Long, (RECORD, layout::TID), R0).store(
        Word,
        (RECORD, layout::SITE),
        COOKIE,
    );
    code.load(Long, R0, saved(Machine::HOST.program_counter())).store(
        Long,
        (RECORD, layout::ADDRESS),
        R0,
    );
    for index in 0..shape.operands.len() {
        fetch(code, kernel, shape, index);
        code.store(Long, argument(index), R0);
    }
    for text in shape.texts.iter().filter(|text| text.copied > 0) {
        copy_text(code, kernel, shape, *text);
    }
    code.store(Word, (RECORD, layout::FLAGS), FLAGS)
        .set(R1, RECORD)
        .set(R2, NO_WAKEUP)
        .call(Helper::Submit)
        .exit();
}

fn saved(register: Register) -> (Reg, i16) {
    (REGISTERS, 8 * i16::from(register.0))
}

fn argument(index: usize) -> (Reg, i16) {
    (RECORD, Shape::argument_offset(index) as i16)
}

/// Leaves an argument in R0, with whatever lies above its declared size.
fn fetch(code: &mut Assembler, kernel: &Kernel, shape: &Shape, index: usize) {
    let operand = shape.operands[index];
    match operand.place {
        Place::Constant(value) => code.set_long(R0, value as u64),
        Place::Register { register, shift } => {
            code.load(Long, R0, saved(register)).apply(ShiftRight, R0, i32::from(shift))
        }
        Place::Unreadable => code.apply(Or, FLAGS, 1 << index).set(R0, 0),
        Place::Memory { base, index: scaled, displacement } => {
            code.set_long(R3, displacement as u64);
            for (register, shift) in base.map(|base| (base, 0)).into_iter().chain(scaled) {
                code.load(Long, R0, saved(register))
                    .apply(ShiftLeft, R0, i32::from(shift))
                    .apply(Add, R3, R0);
            }
            code.store(Long, SCRATCH, 0)
                .set_address(R1, SCRATCH)
                .set(R2, i32::from(operand.argument.size));
            read_user(code, reader(kernel), index);
            code.load(Long, R0, SCRATCH)
        }
    };
}

fn copy_text(code: &mut Assembler, kernel: &Kernel, shape: &Shape, text: TextArgument) {
    let capacity = text.copied as i32;
    if text.is_terminated {
        code.set(R2, capacity);
    } else {
        code.load(Word, R2, argument(text.index + 1)).unless(R2, AtMost, capacity, |code| {
            code.set(R2, capacity);
        });
    }
    code.set_address(R1, (RECORD, shape.text_offset(text.index) as i16)).load(
        Long,
        R3,
        argument(text.index),
    );
    let helper = if text.is_terminated { Helper::ReadUserString } else { reader(kernel) };
    read_user(code, helper, layout::TEXT_FLAGS + text.index);
}

fn reader(kernel: &Kernel) -> Helper {
    if kernel.perf_source.is_none() { Helper::ReadUserSleeping } else { Helper::ReadUser }
}

/// Copies R2 bytes from R3 to R1, or sets a flag. A branch for each argument would multiply the
/// paths that the verifier walks, so the flag is the sign of the result.
fn read_user(code: &mut Assembler, helper: Helper, flag: usize) {
    code.call(helper);
    code.apply(ShiftRight, R0, 63).apply(ShiftLeft, R0, flag as i32).apply(Or, FLAGS, R0);
}

/// Updates the process's state, and drops a packet's probes where packets are not being kept.
fn sample(code: &mut Assembler, kernel: &Kernel, shape: &Shape) {
    const ONLY_IF_NEW: i32 = 1;
    let look_up = |code: &mut Assembler| {
        code.set_map(R1, &kernel.states)
            .set_address(R2, PID)
            .call(Helper::MapLookup)
            .set(RECORD, R0);
    };
    if shape.role == Role::NumberedPacket && kernel.every > 1 && !shape.operands.is_empty() {
        sample_by_cycle(code, kernel, shape);
    }
    // The thread's id in the initial namespace is the key, since no other thread has it.
    let of_thread = |code: &mut Assembler| {
        code.call(Helper::Ids).store(Word, SCRATCH, R0);
        code.set_map(R1, &kernel.skipping).set_address(R2, SCRATCH);
    };
    if shape.role == Role::PacketEnd {
        of_thread(code);
        code.call(Helper::MapDelete);
    }
    match shape.role {
        Role::Plain => {}
        Role::Added => {
            of_thread(code);
            code.call(Helper::MapLookup).unless(R0, Equal, 0, Assembler::exit);
        }
        Role::NumberedPacket | Role::Attribute if !kernel.harness => {}
        Role::Packet
        | Role::PacketBegin
        | Role::PacketEnd
        | Role::NumberedPacket
        | Role::Attribute => {
            let is_emitted = matches!(shape.role, Role::NumberedPacket | Role::Attribute);
            let leave_out = |code: &mut Assembler| {
                if shape.role == Role::PacketBegin {
                    of_thread(code);
                    code.set_address(R3, SCRATCH).set(R4, ONLY_IF_NEW).call(Helper::MapUpdate);
                }
                code.exit();
            };
            look_up(code);
            code.unless(RECORD, Different, 0, leave_out);
            code.load(Word, R0, if is_emitted { IN_HARNESS } else { KEEPING });
            code.unless(R0, Different, 0, leave_out);
        }
        _ => {
            code.store(Long, (Frame, NEW_STATE), 0).store(Long, (Frame, NEW_STATE + 8), 0);
            code.set_map(R1, &kernel.states)
                .set_address(R2, PID)
                .set_address(R3, (Frame, NEW_STATE));
            look_up(code.set(R4, ONLY_IF_NEW).call(Helper::MapUpdate));
            code.unless(RECORD, Equal, 0, |code| update_state(code, kernel, shape));
        }
    }
}

/// A packet of no cycle, whose number is zero or all ones, is kept.
fn sample_by_cycle(code: &mut Assembler, kernel: &Kernel, shape: &Shape) {
    fetch(code, kernel, shape, 0);
    code.apply(Add, R0, 1).unless(R0, AtMost, 1, |code| {
        code.apply(Add, R0, -2).set_long(R2, kernel.every.into()).apply(Modulo, R0, R2);
        code.unless(R0, Equal, 0, Assembler::exit);
    });
}

fn update_state(code: &mut Assembler, kernel: &Kernel, shape: &Shape) {
    match shape.role {
        Role::CollectionBegin => {
            code.set(R1, 0)
                .load(Word, R0, COLLECTIONS)
                .set_long(R2, kernel.every.max(1).into())
                .apply(Modulo, R0, R2);
            code.unless(R0, Above, 0, |code| {
                if kernel.harness {
                    code.load(Word, R1, IN_HARNESS)
                } else {
                    code.set(R1, 1)
                };
            });
            code.store(Word, KEEPING, R1);
        }
        Role::CollectionEnd => {
            code.load(Word, R0, IN_INITIAL_MARK).store(Word, IN_INITIAL_MARK, 0).unless(
                R0,
                Different,
                0,
                |code| {
                    code.load(Word, R0, COLLECTIONS).apply(Add, R0, 1).store(Word, COLLECTIONS, R0);
                },
            );
        }
        Role::PauseKind { initial_mark } if !shape.operands.is_empty() => {
            fetch(code, kernel, shape, 0);
            code.apply(ShiftLeft, R0, 56).apply(ShiftRight, R0, 56).unless(
                R0,
                Different,
                initial_mark,
                |code| {
                    code.store(Word, IN_INITIAL_MARK, 1);
                },
            );
        }
        Role::HarnessBegin | Role::HarnessEnd => {
            code.store(Word, IN_HARNESS, i32::from(shape.role == Role::HarnessBegin));
        }
        _ => {}
    }
}
