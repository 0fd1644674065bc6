//! A concurrent mark-sweep collector that reports through `gcscope-emit`.
//!
//! `heap` holds the objects, `marker` traces them, `collector` decides when, and `program` keeps
//! rebuilding a forest of trees and checks that the collector frees none of it.

mod collector;
mod heap;
mod marker;
mod program;

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use gcscope_emit::{Emitter, Jfr, MmuTracker, VerboseXml};

use collector::Collector;
use heap::Heap;
use marker::Marker;

/// Runs a small program on a concurrent mark-sweep collector. GCSCOPE_EMIT also switches outputs.
#[derive(Parser)]
struct Options {
    /// Write a verbose GC log
    #[arg(long, value_name = "FILE")]
    verbose_xml: Option<PathBuf>,
    /// Write a JFR recording
    #[arg(long, value_name = "FILE")]
    jfr: Option<PathBuf>,
    /// Stop after this many collections
    #[arg(long, value_name = "N", default_value_t = 20)]
    cycles: u32,
    /// Start marking late, with a low tax and no helper, so that cycles are aborted or halted
    #[arg(long)]
    starved: bool,
    /// The most pause time in a slice
    #[arg(long, value_name = "MS", default_value_t = 20)]
    max_pause: u64,
    /// The length of that slice
    #[arg(long, value_name = "MS", default_value_t = 100)]
    slice: u64,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let [max, slice] = [options.max_pause, options.slice].map(Duration::from_millis);
    let tracker = MmuTracker::new(max, slice).context("--max-pause must be from 1 to --slice")?;

    let emitter = Emitter::builder("concurrent-mark-sweep").heap_max(heap::BYTES).build();
    emitter.configure_from_env()?;
    if let Some(path) = &options.verbose_xml {
        emitter.attach(VerboseXml::file(path)?)?;
    }
    if let Some(path) = &options.jfr {
        emitter.attach(Jfr::file(path)?)?;
    }

    let heap = Heap::new();
    let marker = Marker::new(&heap);
    let collections = thread::scope(|scope| {
        if !options.starved {
            scope.spawn(|| marker.help(&emitter));
        }
        let mut collector =
            Collector::new(&emitter, &marker, tracker, options.starved, options.cycles);
        emitter.harness_begin();
        program::run(&mut collector);
        emitter.harness_end();
        collector.collections
    });
    println!("{collections} collections, and every tree is intact");
    println!("{}", marker.stats.tax_report());

    // A full disk costs part of the record, and not the run.
    if let Err(error) = emitter.close() {
        eprintln!("warning: {error} ({:?})", emitter.losses());
    }
    Ok(())
}
