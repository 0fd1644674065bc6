//! The mmtk reader.
