//! The C interface of `gcscope-emit`. `include/gcscope_emit.h` is generated from it.
//!
//! This program, which is `examples/boehm.c`, makes the Boehm collector report its pauses:
//!
//! ```c
#![doc = include_str!("../examples/boehm.c")]
//! ```
//!
//! # Safety
//! Every function expects each pointer to be null or to point to what the header says it does.

#![allow(unsafe_code, reason = "this is the C ABI")]
#![allow(non_camel_case_types, reason = "types have the names that C sees")]
#![allow(unreachable_pub, reason = "the interface is the exported symbols, not Rust paths")]
#![allow(clippy::missing_safety_doc, reason = "one contract, above, covers all functions")]

mod arguments;
mod codes;
mod emitter;
mod events;
mod marking;
mod outputs;
mod span;
mod status;
mod tracker;
mod work;
mod xml;
