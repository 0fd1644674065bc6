//! The sections that name the code which allocates.

use gcscope_analyze::{Report, Site};

use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{count, whole_percent};

/// A smaller site is not worth a line of the short report.
const MIN_SHARE: f64 = 0.05;

pub(super) fn sites(
    label: &'static str,
    sites: &[Site],
    report: &Report<'_>,
    full: bool,
) -> Option<Section> {
    let (trace, least) = (report.trace, MIN_SHARE.min(sites.first()?.share));
    let shown = sites.iter().filter(|site| full || site.share >= least);
    let rows = shown.take(if full { 10 } else { 3 }).map(|site| {
        let line = site.line.map(|line| format!(":{line}")).unwrap_or_default();
        let frame = site.frame.map_or("not recorded", |frame| trace.text(frame));
        let class = trace.text(site.class).to_owned();
        [whole_percent(site.share), count(site.samples), class, format!("{frame}{line}")]
    });
    let columns = [("share", Right), ("samples", Right), ("class", Left), ("allocated in", Left)];
    let lacks_stacks = sites.iter().all(|site| site.frame.is_none());
    let advice = lacks_stacks
        .then(|| Block::Line("To see the code too, record with settings=profile.".to_owned()));
    Section::new(label, [Block::Tables(vec![Table::new(columns, rows)])].into_iter().chain(advice))
}
