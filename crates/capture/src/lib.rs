//! The format in which gcscope stores raw probe hits.
