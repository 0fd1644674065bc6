//! The section about how much work packets did, and how fast.

use gcscope_analyze::{AttributeSummary, Bucket, Report};

use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{count, percent};

const MAX_RATES: usize = 12;
const MAX_HISTOGRAMS: usize = 3;

pub(super) fn rates(report: &Report<'_>) -> Option<Section> {
    // One that is never above 1 is a flag, or counts nothing here.
    let all = report.work.as_ref()?.attributes.iter().filter(|found| found.percentiles.max > 1);
    let name = |found: &AttributeSummary| {
        format!("{} in {}", report.trace.text(found.attribute), found.packet_type)
    };
    let rate = |found: &AttributeSummary| {
        let at = found.percentiles;
        let [total, p50, max] = [found.total, at.p50, at.max].map(number);
        let rate = found.per_second().map_or("unknown".to_owned(), |it| number((it / 1e3) as i64));
        [name(found), count(found.packets), total, rate, p50, max]
    };
    let columns = [
        ("attribute", Left),
        ("packets", Right),
        ("total", Right),
        ("per ms", Right),
        ("p50", Right),
        ("max", Right),
    ];
    let rates = Table::new(columns, all.clone().take(MAX_RATES).map(rate));

    let spread = all.filter(|found| found.histogram.len() > 1).take(MAX_HISTOGRAMS);
    let buckets = spread.flat_map(|found| {
        let filled = found.histogram.iter().filter(|bucket| bucket.count > 0);
        filled.enumerate().map(|(place, bucket)| {
            let share = percent(bucket.count as f64 / found.packets as f64);
            [
                if place == 0 { name(found) } else { String::new() },
                range(bucket),
                count(bucket.count),
                share,
            ]
        })
    });
    let columns = [("histogram", Left), ("value", Right), ("packets", Right), ("share", Right)];
    let tables = [rates, Table::new(columns, buckets)].into_iter().filter(|it| !it.rows.is_empty());
    let tables: Vec<_> = tables.map(|table| Block::Tables(vec![table])).collect();
    let meaning =
        "what packets say that they did; a rate is for each ms of one worker's time in them";
    let meaning = (!tables.is_empty()).then(|| Block::Line(meaning.to_owned()));
    Section::new("Rates", meaning.into_iter().chain(tables))
}

fn number(value: i64) -> String {
    format!("{}{}", if value < 0 { "-" } else { "" }, count(value.unsigned_abs()))
}

fn range(&Bucket { from, to, .. }: &Bucket) -> String {
    if from == to - 1 { number(from) } else { format!("{} to {}", number(from), number(to - 1)) }
}
