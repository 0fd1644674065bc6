//! The logs of JDK 8 and earlier.
#![no_main]

gcscope_fuzz::target!(gcscope_fuzz::read, gcscope_fuzz::mutate::text);
