//! V8's --trace-gc and --trace-gc-nvp.
#![no_main]

gcscope_fuzz::target!(gcscope_fuzz::read, gcscope_fuzz::mutate::text);
