//! CPython's gc.DEBUG_STATS, and the lines of the recorder's hook.
#![no_main]

gcscope_fuzz::target!(gcscope_fuzz::read, gcscope_fuzz::mutate::text);
