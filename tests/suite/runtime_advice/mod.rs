//! Verdicts and advice for the runtimes other than JVMs.
