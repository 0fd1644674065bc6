//! Takes the text of a line apart.

pub mod calendar;
pub mod cursor;
pub mod vectors;
pub mod words;
