//! Encodings, and what containers and shippers wrap around lines.
#![no_main]

gcscope_fuzz::target!(gcscope_fuzz::read, gcscope_fuzz::mutate::text);
