//! Tests of the library alone. Those that read its records back are in gcscope's own suite.

mod allocation;
#[cfg(all(feature = "jfr", feature = "xml"))]
mod host;
mod marking;
