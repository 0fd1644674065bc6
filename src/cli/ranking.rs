//! The report on many runs: one table, for which no more than a few are held at a time.

use std::io::{self, Write};
use std::ops::ControlFlow;

use gcscope_analyze::{Options, Standing};
use gcscope_input::{InputIndex, Loaded};
use gcscope_model::Trace;
use gcscope_render::{write_ranking_markdown, write_ranking_text};

use crate::output::{Format, Output};
use crate::{analysis, inputs};

/// With more runs than this, the table would scroll away under their reports.
pub(crate) const MAX_IN_FULL: usize = 3;
/// Runs in this much input are read once, and the rest twice.
pub(crate) const KEPT_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(crate) struct Ranking {
    pub(crate) standings: Vec<Standing>,
    /// A message for each run that the bounds leave nothing of.
    pub(crate) left_out: Vec<String>,

    pub(crate) loaded: Loaded,
}

pub(crate) fn read(survey: InputIndex, options: &Options) -> Ranking {
    let mut ranking = Ranking::default();
    let judge =
        |trace: Trace| analysis::analyze_one(&trace, options).map(|report| Standing::of(&report));
    let take = |standing| {
        match standing {
            Ok(standing) => ranking.standings.push(standing),
            Err(message) => ranking.left_out.push(message),
        }
        ControlFlow::Continue(())
    };
    ranking.loaded = inputs::for_each(survey, judge, take);
    ranking
}

pub(crate) fn write(
    standings: &[Standing],
    format: Format,
    output: &Output<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Markdown => write_ranking_markdown(standings, out),
        _ => write_ranking_text(standings, output.text_style(), out),
    }
}
