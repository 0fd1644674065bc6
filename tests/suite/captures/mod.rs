//! What is read from captures: written here hit by hit, frozen in `samples/`, and freshly recorded.

mod frozen;
mod hits;
mod hotspot;
mod live_hotspot;
mod live_mmtk;
mod mmtk;
mod reader;
mod script;
