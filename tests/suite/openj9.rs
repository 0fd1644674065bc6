//! The openj9 reader.
