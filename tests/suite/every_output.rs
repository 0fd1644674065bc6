//! Takes traces through analysis into each output, and asserts what must hold for any input at all.
//! The fuzz targets share this file.

use gcscope_analyze::check::{Budget, check};
use gcscope_analyze::compare::compare;
use gcscope_analyze::{Bound, Options, Report, RunSummary, Severity, analyze};
use gcscope_export::{Labels, MmtkLog, RunRows, Table, TableFormat, TableWriter, Timeline};
use gcscope_model::{MAX_TIME, MILLISECOND, PauseGoal, Trace};
use serde_json::Value;

/// Each writes the traces in some of the ways that a command can.
pub(crate) const OUTPUTS: [fn(&[Trace]); 8] =
    [json, text, html, gates, middle_third, timelines, mmtk_log, tables];

fn reports(traces: &[Trace], mut options: Options) -> Vec<Report<'_>> {
    options.mmu_windows = vec![1, MAX_TIME - MILLISECOND];
    traces.iter().filter_map(|trace| analyze(trace, &options).ok()).collect()
}

fn with_goal() -> Options {
    let mut options = Options::default();
    options.pause_goal = PauseGoal::new(MILLISECOND, 10 * MILLISECOND);
    options
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn assert_printable(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}

/// Fails on a number at which arithmetic stops, and on a time, size or count below zero.
pub(crate) fn assert_figures(key: &str, value: &Value) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| assert_figures(key, item)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| assert_figures(key, field)),
        Value::Number(number) => {
            let number = number.as_f64().unwrap() * if key.ends_with("_ms") { 1e6 } else { 1.0 };
            let ceilings = [i64::MAX as f64, u64::MAX as f64, MAX_TIME as f64];
            let is_saturated = ceilings.iter().any(|at| (number.abs() / at - 1.0).abs() < 1e-15);
            // A rate is computed in floating point, which has no ceiling.
            assert!(!is_saturated || key.contains("per_"), "{key} is {value}");
            let is_amount =
                ["total_ms", "max_ms", "duration_ms", "span_ms", "count"].contains(&key);
            assert!(number >= 0.0 || !is_amount, "{key} is {value}");
            assert!(key != "utilization" || (0.0..=1.0).contains(&number), "{key} is {value}");
        }
        _ => {}
    }
}

fn assert_json(text: &str) {
    assert_figures("", &serde_json::from_str(text).unwrap());
}

fn json(traces: &[Trace]) {
    let reports = reports(traces, with_goal());
    assert_eq!(reports.len(), traces.len());
    assert_json(&written(|out| gcscope_render::write_json(&reports, out)));
}

fn text(traces: &[Trace]) {
    let reports = reports(traces, Options::default());
    let summaries = Vec::from_iter(reports.iter().map(RunSummary::of));
    assert_printable(&written(|out| {
        gcscope_render::write_text(&reports, Default::default(), out)?;
        gcscope_render::write_markdown(&reports, true, out)?;
        gcscope_render::write_ranking_text(&summaries, Default::default(), out)?;
        gcscope_render::write_ranking_markdown(&summaries, out)
    }));
}

fn html(traces: &[Trace]) {
    let reports = reports(traces, with_goal());
    written(|out| gcscope_render::write_html(&reports, &|_, _| Ok(Default::default()), out));
}

fn gates(traces: &[Trace]) {
    let budgets = [
        Budget::MaxPause(MILLISECOND),
        Budget::MaxPercentile(990, MILLISECOND),
        Budget::MaxOverhead(0.1),
        Budget::MinMmu(0.5, 10 * MILLISECOND),
        Budget::PauseGoal(PauseGoal::new(1, MAX_TIME - MILLISECOND).unwrap()),
        Budget::MaxStall(1),
        Budget::MaxStalls(0),
        Budget::FailOn(Severity::Note),
    ];
    let (whole, part) = (reports(traces, Options::default()), middle_thirds(traces));
    let gate = check(&whole, &budgets, Vec::new());
    let comparison = compare(&part, &whole, &Default::default(), Vec::new());
    assert!(comparison.rows.iter().flat_map(|row| row.change).all(f64::is_finite));
    assert_json(&written(|out| gcscope_render::check::write_json(&gate, out)));
    assert_json(&written(|out| gcscope_render::compare::write_json(&comparison, out)));
    written(|out| gcscope_render::compare::write_html(&comparison, out));
    assert_printable(&written(|out| {
        gcscope_render::check::write_text(&gate, Default::default(), out)?;
        gcscope_render::check::write_markdown(&gate, out)?;
        gcscope_render::compare::write_text(&comparison, Default::default(), out)?;
        gcscope_render::compare::write_markdown(&comparison, out)
    }));
}

fn middle_thirds(traces: &[Trace]) -> Vec<Report<'_>> {
    let thirds = traces.iter().filter_map(|trace| {
        let (mut options, third) = (Options::default(), trace.info.span?.length() / 3);
        (options.from, options.to) = (Some(Bound::Elapsed(third)), Some(Bound::Elapsed(2 * third)));
        analyze(trace, &options).ok()
    });
    thirds.collect()
}

fn middle_third(traces: &[Trace]) {
    assert_json(&written(|out| gcscope_render::write_json(&middle_thirds(traces), out)));
}

fn timelines(traces: &[Trace]) {
    let mut timeline = Timeline::new(traces);
    timeline.pause_goal = with_goal().pause_goal;
    timeline.caveats();
    timeline.write_perfetto(&mut std::io::sink()).unwrap();
    let chrome = written(|out| timeline.write_chrome(out));
    serde_json::from_str::<Value>(&chrome).unwrap();
}

fn mmtk_log(traces: &[Trace]) {
    assert_printable(&written(|out| MmtkLog::new(traces).write(out)));
}

fn tables(traces: &[Trace]) {
    let rows = |trace: &Trace| RunRows::new(trace.clone(), Labels::default(), None).unwrap();
    let runs = Vec::from_iter(traces.iter().map(rows));
    let write = |table, format, out: &mut Vec<u8>| {
        let mut writer = TableWriter::begin(table, format, out)?;
        runs.iter().try_for_each(|run| writer.add(run, out))?;
        writer.finish(out)
    };
    for &table in Table::ALL {
        written(|out| write(table, TableFormat::Jsonl, out)).lines().for_each(assert_json);
        written(|out| write(table, TableFormat::Csv, out));
    }
    // Parquet takes long to set up, and gets the same cells.
    let table =
        Table::ALL[traces.iter().map(|trace| trace.cycles.len()).sum::<usize>() % Table::ALL.len()];
    write(table, TableFormat::Parquet, &mut Vec::new()).unwrap();
}
