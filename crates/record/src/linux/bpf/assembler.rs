//! The few eBPF instructions that the recorder's programs need (RFC 9669).

use std::os::fd::AsRawFd;

use crate::linux::sys::bpf::Map;

/// A call takes its arguments in R1 to R5, destroys them, and returns in R0.
#[derive(Clone, Copy)]
pub(super) enum Reg {
    R0,
    R1,
    R2,
    R3,
    R4,
    R6 = 6,
    R7,
    R8,
    R9,
    Frame,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Reg(Reg),
    Value(i32),
}

impl From<Reg> for Source {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<i32> for Source {
    fn from(value: i32) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Add = 0x00,
    Or = 0x40,
    ShiftLeft = 0x60,
    ShiftRight = 0x70,
    Modulo = 0x90,
    Move = 0xb0,
}

/// Comparisons are unsigned.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Equal = 0x10,
    Above = 0x20,
    Different = 0x50,
    AtMost = 0xb0,
}

#[derive(Clone, Copy)]
pub(super) enum Width {
    Word = 0x00,
    Long = 0x18,
}

#[derive(Clone, Copy)]
pub(super) enum Helper {
    MapLookup = 1,
    MapUpdate = 2,
    MapDelete = 3,
    Time = 5,
    Ids = 14,
    ReadUser = 112,
    ReadUserString = 114,
    SignalThread = 117,
    IdsInNamespace = 120,
    Reserve = 131,
    Submit = 132,
    ReadUserSleeping = 148,
    Cookie = 174,
}

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) instructions: Vec<[u8; 8]>,
}

impl Assembler {
    fn emit(&mut self, opcode: u8, to: Reg, from: u8, offset: i16, value: i32) -> &mut Self {
        let ([o0, o1], [v0, v1, v2, v3]) = (offset.to_le_bytes(), value.to_le_bytes());
        self.instructions.push([opcode, to as u8 | from << 4, o0, o1, v0, v1, v2, v3]);
        self
    }

    fn with_source(&mut self, opcode: u8, to: Reg, source: Source) -> &mut Self {
        match source {
            Source::Reg(from) => self.emit(opcode | 0x08, to, from as u8, 0, 0),
            Source::Value(value) => self.emit(opcode, to, 0, 0, value),
        }
    }

    pub(super) fn apply(
        &mut self,
        operation: Operation,
        to: Reg,
        source: impl Into<Source>,
    ) -> &mut Self {
        self.with_source(0x07 | operation as u8, to, source.into())
    }

    pub(super) fn set(&mut self, to: Reg, source: impl Into<Source>) -> &mut Self {
        self.apply(Operation::Move, to, source)
    }

    pub(super) fn set_long(&mut self, to: Reg, value: u64) -> &mut Self {
        self.emit(0x18, to, 0, 0, value as i32).emit(0, Reg::R0, 0, 0, (value >> 32) as i32)
    }

    pub(super) fn set_map(&mut self, to: Reg, map: &Map) -> &mut Self {
        self.emit(0x18, to, 1, 0, map.descriptor.as_raw_fd()).emit(0, Reg::R0, 0, 0, 0)
    }

    /// The address of the value in an array of one.
    pub(super) fn set_map_value(&mut self, to: Reg, map: &Map) -> &mut Self {
        self.emit(0x18, to, 2, 0, map.descriptor.as_raw_fd()).emit(0, Reg::R0, 0, 0, 0)
    }

    pub(super) fn set_address(&mut self, to: Reg, (base, offset): (Reg, i16)) -> &mut Self {
        self.set(to, base).apply(Operation::Add, to, i32::from(offset))
    }

    pub(super) fn load(&mut self, width: Width, to: Reg, (base, offset): (Reg, i16)) -> &mut Self {
        self.emit(0x61 | width as u8, to, base as u8, offset, 0)
    }

    pub(super) fn store(
        &mut self,
        width: Width,
        (base, offset): (Reg, i16),
        source: impl Into<Source>,
    ) -> &mut Self {
        match source.into() {
            Source::Reg(from) => self.emit(0x63 | width as u8, base, from as u8, offset, 0),
            Source::Value(value) => self.emit(0x62 | width as u8, base, 0, offset, value),
        }
    }

    pub(super) fn add_atomically(&mut self, (base, offset): (Reg, i16), from: Reg) -> &mut Self {
        self.emit(0xdb, base, from as u8, offset, 0)
    }

    pub(super) fn call(&mut self, helper: Helper) -> &mut Self {
        self.emit(0x85, Reg::R0, 0, 0, helper as i32)
    }

    pub(super) fn exit(&mut self) {
        self.set(Reg::R0, 0).emit(0x95, Reg::R0, 0, 0, 0);
    }

    /// Runs `body` unless the test holds.
    pub(super) fn unless(
        &mut self,
        register: Reg,
        test: Test,
        value: i32,
        body: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let jump = self.instructions.len();
        body(self.emit(0x05 | test as u8, register, 0, 0, value));
        let distance = (self.instructions.len() - jump - 1) as i16;
        self.instructions[jump][2..4].copy_from_slice(&distance.to_le_bytes());
        self
    }
}
