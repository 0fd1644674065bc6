//! Counters, CPU time, and runs made of several records.
