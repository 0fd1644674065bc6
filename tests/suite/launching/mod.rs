//! Recording the runtimes other than JVMs.
