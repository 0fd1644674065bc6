//! Where a probe's arguments are: the assembler operands in its note, such as `-4@8(%rbp)`.

use gcscope_capture::{Argument, MAX_ARGUMENTS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    X86_64,
    Arm64,
    Other,
}

impl Machine {
    pub(crate) const HOST: Self = if cfg!(target_arch = "x86_64") {
        Self::X86_64
    } else if cfg!(target_arch = "aarch64") {
        Self::Arm64
    } else {
        Self::Other
    };

    /// At a hit it holds the address of the site.
    pub(crate) fn program_counter(self) -> Register {
        Register(if self == Self::Arm64 { 32 } else { 16 })
    }
}

/// The index of a 64-bit word in the kernel's `struct pt_regs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register(pub(crate) u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Constant(i64),
    /// `shift` is 8 for `%ah` and its like.
    Register {
        register: Register,
        shift: u8,
    },
    /// At `base + (index << shift) + displacement`.
    Memory {
        base: Option<Register>,
        index: Option<(Register, u8)>,
        displacement: i64,
    },
    /// A vector register, thread-local storage or a symbol that was stripped.
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub(crate) argument: Argument,
    pub(crate) place: Place,
}

impl Operand {
    /// Cuts what the place held to the declared size, and extends its sign.
    pub(crate) fn widen(&self, raw: u64) -> u64 {
        let unused = 64 - 8 * u32::from(self.argument.size);
        if self.argument.signed {
            ((raw << unused) as i64 >> unused) as u64
        } else {
            raw << unused >> unused
        }
    }
}

/// Gives a symbol's distance from the site.
type Symbols<'a> = &'a dyn Fn(&str) -> Option<i64>;

pub(crate) fn parse(text: &str, machine: Machine, symbols: Symbols) -> Vec<Operand> {
    let mut depth = 0;
    let words = text.split(|character| {
        depth +=
            i32::from(matches!(character, '[' | '(')) - i32::from(matches!(character, ']' | ')'));
        character == ' ' && depth == 0
    });
    words
        .filter(|word| !word.is_empty())
        .take(MAX_ARGUMENTS)
        .map(|word| operand(word, machine, symbols))
        .collect()
}

fn operand(word: &str, machine: Machine, symbols: Symbols) -> Operand {
    let (declared, place) = word.split_once('@').unwrap_or(("-8", word));
    let size = declared.trim_start_matches('-').trim_end_matches('f').parse().ok();
    let size = size.filter(|size| matches!(size, 1 | 2 | 4 | 8));
    let mut argument = Argument::integer(size.unwrap_or(8), declared.starts_with('-'));
    if declared.ends_with('f') {
        (argument.float, argument.signed) = (true, false);
    }
    let place = size.and_then(|_| match machine {
        Machine::X86_64 => x86_place(place, symbols),
        Machine::Arm64 => arm_place(place),
        Machine::Other => None,
    });
    Operand { argument, place: place.unwrap_or(Place::Unreadable) }
}

fn number(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

fn x86_place(text: &str, symbols: Symbols) -> Option<Place> {
    if let Some(constant) = text.strip_prefix('$') {
        return number(constant).map(Place::Constant);
    }
    if text.starts_with('%') {
        let shift = if matches!(text, "%ah" | "%bh" | "%ch" | "%dh") { 8 } else { 0 };
        return Some(Place::Register { register: x86_register(text)?, shift });
    }
    let (sum, registers) =
        text.strip_suffix(')').map_or(Some((text, "")), |text| text.split_once('('))?;
    let (mut displacement, mut has_symbol) = (0i64, false);
    for term in sum.replace('-', "+-").split('+').filter(|term| !term.is_empty()) {
        let value = match number(term) {
            Some(value) => value,
            None if std::mem::replace(&mut has_symbol, true) => return None,
            None => symbols(term)?,
        };
        displacement = displacement.wrapping_add(value);
    }
    let mut parts = registers.split(',').map(str::trim);
    let (base, index) = (parts.next()?, parts.next());
    let scale: u8 = parts.next().map_or(Some(1), |scale| scale.parse().ok())?;
    let index = match index {
        Some(index) if scale.is_power_of_two() => Some((x86_register(index)?, scale.ilog2() as u8)),
        Some(_) => return None,
        None => None,
    };
    let site = Some(Machine::X86_64.program_counter());
    let (base, index) = match (has_symbol, base, index) {
        (true, "" | "%rip", _) => (site, index),
        (true, _, None) => (site, Some((x86_register(base)?, 0))),
        (true, _, Some(_)) => return None,
        (false, "", _) => (None, index),
        (false, _, _) => (Some(x86_register(base)?), index),
    };
    Some(Place::Memory { base, index, displacement })
}

fn x86_register(text: &str) -> Option<Register> {
    let name = text.strip_prefix('%')?;
    Some(Register(match name {
        "rbp" | "ebp" | "bp" | "bpl" => 4,
        "rbx" | "ebx" | "bx" | "bl" | "bh" => 5,
        "rax" | "eax" | "ax" | "al" | "ah" => 10,
        "rcx" | "ecx" | "cx" | "cl" | "ch" => 11,
        "rdx" | "edx" | "dx" | "dl" | "dh" => 12,
        "rsi" | "esi" | "si" | "sil" => 13,
        "rdi" | "edi" | "di" | "dil" => 14,
        "rsp" | "esp" | "sp" | "spl" => 19,
        _ => match name.strip_prefix('r')?.trim_end_matches(['d', 'w', 'b']).parse::<u8>().ok()? {
            number @ 8..=11 => 17 - number,
            number @ 12..=15 => 15 - number,
            _ => return None,
        },
    }))
}

fn arm_place(text: &str) -> Option<Place> {
    let immediate = |text: &str| number(text.trim().trim_start_matches('#'));
    let Some(address) = text.strip_prefix('[') else {
        return match text {
            "xzr" | "wzr" => Some(Place::Constant(0)),
            _ => (immediate(text).map(Place::Constant))
                .or_else(|| Some(Place::Register { register: arm_register(text)?, shift: 0 })),
        };
    };
    let parts: Vec<&str> = address.strip_suffix(']')?.split(',').map(str::trim).collect();
    let (index, displacement) = match parts[1..] {
        [] => (None, 0),
        [index] if index.starts_with('x') => (Some((arm_register(index)?, 0)), 0),
        [offset] => (None, immediate(offset)?),
        [index, shift] if index.starts_with('x') => {
            let shift =
                immediate(shift.strip_prefix("lsl")?).filter(|shift| (0..=4).contains(shift))?;
            (Some((arm_register(index)?, shift as u8)), 0)
        }
        _ => return None,
    };
    Some(Place::Memory { base: Some(arm_register(parts[0])?), index, displacement })
}

fn arm_register(text: &str) -> Option<Register> {
    match text {
        "fp" => Some(29),
        "lr" => Some(30),
        "sp" | "wsp" => Some(31),
        _ => text.strip_prefix(['x', 'w'])?.parse().ok().filter(|&number| number <= 30),
    }
    .map(Register)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(text: &str, machine: Machine) -> Vec<Place> {
        let symbols = |name: &str| (name == "counter").then_some(1000);
        parse(text, machine, &symbols).iter().map(|operand| operand.place).collect()
    }

    fn register(index: u8) -> Place {
        Place::Register { register: Register(index), shift: 0 }
    }

    fn memory(base: u8, index: Option<(u8, u8)>, displacement: i64) -> Place {
        let index = index.map(|(index, shift)| (Register(index), shift));
        Place::Memory { base: Some(Register(base)), index, displacement }
    }

    #[test]
    fn x86_operands() {
        let x86 = |text| places(text, Machine::X86_64);
        assert_eq!(x86("8@%r15 -4@%r8d 1@%dil %rsp"), [0, 9, 14, 19].map(register));
        assert_eq!(
            x86("1@%ah -4@$-1"),
            [Place::Register { register: Register(10), shift: 8 }, Place::Constant(-1)]
        );
        assert_eq!(
            x86("8@-96(%rbp) 4@(%rax,%rcx,4)"),
            [memory(4, None, -96), memory(10, Some((11, 2)), 0)]
        );
        assert_eq!(
            x86("8@8+counter(%rip) 8@counter-4(%rip)"),
            [memory(16, None, 1008), memory(16, None, 996)]
        );
        assert_eq!(x86("8@counter(,%rdx,8)"), [memory(16, Some((12, 3)), 1000)]);
        assert_eq!(
            x86("8f@%xmm0 8@%fs:8 8@gone(%rip) 8@4(%rip) 16@%rax 8@("),
            [Place::Unreadable; 6]
        );
    }

    #[test]
    fn arm64_operands() {
        let arm = |text| places(text, Machine::Arm64);
        assert_eq!(arm("8@x0 -4@w19 8@sp"), [0, 19, 31].map(register));
        assert_eq!(arm("-4@-5 8@#0x10 8@xzr"), [-5, 16, 0].map(Place::Constant));
        assert_eq!(
            arm("8@[x1] -4@[sp, 28] 8@[x29, #-16] 8@[x0, x2, lsl 3]"),
            [
                memory(1, None, 0),
                memory(31, None, 28),
                memory(29, None, -16),
                memory(0, Some((2, 3)), 0)
            ]
        );
        assert_eq!(
            arm("8f@d0 8@x31 8@[x0, w1, sxtw 3] 8@[x0, #:lo12:counter]"),
            [Place::Unreadable; 4]
        );
    }

    #[test]
    fn values_are_cut_to_size_and_keep_their_sign() {
        let operands = parse("-4@%eax 4@%eax -1@%al 8@%rax", Machine::X86_64, &|_| None);
        let widened: Vec<u64> =
            operands.iter().map(|operand| operand.widen(0x1234_ffff_fffe)).collect();
        assert_eq!(widened, [-2i64 as u64, 0xffff_fffe, -2i64 as u64, 0x1234_ffff_fffe]);
    }
}
