//! Tests of gcscope as a whole. They are one program so that they link once.

mod jfr;
mod legacy;
mod mmtk;
mod openj9;
mod properties;
mod support;
