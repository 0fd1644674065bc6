//! Writes gcscope's traces as timelines and as tables.
