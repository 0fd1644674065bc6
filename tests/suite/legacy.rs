//! The legacy reader.
