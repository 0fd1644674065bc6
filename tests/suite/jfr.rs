//! The jfr reader.
