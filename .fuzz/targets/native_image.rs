//! The log of a GraalVM native image.
#![no_main]

gcscope_fuzz::target!(gcscope_fuzz::read, gcscope_fuzz::mutate::text);
