//! Probe sites, described to tracers by SystemTap's version 3 ELF notes.
//!
//! All sites share one semaphore, so that a single load tells whether any is traced. Probe crates
//! give each site a semaphore of its own.

use std::sync::atomic::AtomicU16;

/// Begins a page of the file. The kernel counts in the first writable mapping of that page, and LLD
/// maps the page in which relocated constants end and variables begin twice.
#[cfg_attr(all(target_os = "linux", target_arch = "x86_64"), repr(align(4096)))]
#[cfg_attr(all(target_os = "linux", target_arch = "aarch64"), repr(align(65536)))]
#[repr(C)]
pub(super) struct Semaphore(pub(super) AtomicU16);

/// The kernel counts the attached sites here.
#[allow(unsafe_code, reason = "tracers expect semaphores in a writable section of this name")]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".probes"))]
#[used]
pub(super) static SEMAPHORE: Semaphore = Semaphore(AtomicU16::new(0));

/// Fires `gcscope:NAME` with up to six arguments, each as an unsigned 64-bit integer.
macro_rules! probe {
    ($name:ident, $first:expr $(, $rest:expr)*) => {{
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        probe!(@site $name, [att_syntax], $first $(, " 8@{}", $rest)*);
        #[cfg(all(target_os = "linux", target_arch = "aarch64"))]
        probe!(@site $name, [], $first $(, " 8@{}", $rest)*);
        #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
        let _ = ($first $(, $rest)*);
    }};
    (@site $name:ident, [$($syntax:ident)?], $first:expr $(, $operand:literal, $rest:expr)*) => {
        #[allow(unsafe_code, reason = "a probe site can only be written in assembly")]
        // SAFETY: the only instruction is a `nop`. The rest is data in sections of its own.
        unsafe {
            std::arch::asm!(
                "2: nop",
                ".pushsection .note.stapsdt, \"\", \"note\"",
                ".balign 4",
                // The lengths of the owner's name and of the description, then the note's type.
                ".4byte 8, 4f - 3f, 3",
                ".asciz \"stapsdt\"",
                "3: .8byte 2b, _.stapsdt.base, {semaphore}",
                ".asciz \"gcscope\"",
                concat!(".asciz \"", stringify!($name), "\""),
                concat!(".asciz \"8@{}", $($operand,)* "\""),
                "4: .balign 4",
                ".popsection",
                // One byte in each program, whose address shows a tracer whether it was moved.
                ".ifndef _.stapsdt.base",
                ".pushsection .stapsdt.base, \"aGR\", \"progbits\", .stapsdt.base, comdat",
                ".weak _.stapsdt.base",
                ".hidden _.stapsdt.base",
                "_.stapsdt.base: .byte 0",
                ".popsection",
                ".endif",
                in(reg) u64::from($first),
                $(in(reg) u64::from($rest),)*
                semaphore = sym $crate::probes::note::SEMAPHORE,
                options(readonly, nostack, preserves_flags $(, $syntax)?),
            )
        }
    };
}

pub(super) use probe;
