//! The values of options, and the file of budgets. What they accept is applied to a real log.
#![no_main]

#[path = "../../src/cli/check/budgets.rs"]
mod budgets;
#[path = "../../src/cli/check/file.rs"]
mod file;
#[allow(dead_code, reason = "the rest serves other commands")]
#[path = "../../src/cli/values.rs"]
mod values;

use std::sync::LazyLock;

use gcscope_analyze::check::check;
use gcscope_analyze::{Options, analyze};
use gcscope_model::{MAX_TIME, Trace};
use gcscope_record::Pattern;

use crate::budgets::Budgets;
use crate::file::BudgetFile;

static RUN: LazyLock<Trace> = LazyLock::new(|| {
    let log = include_bytes!("../../samples/unified/jdk21-parallel-churn-utctime.log");
    let (_directory, path) = gcscope_fuzz::file("gc.log", log);
    gcscope::open([path]).load().traces.remove(0)
});

gcscope_fuzz::target!(parse, gcscope_fuzz::mutate::text);

fn parse(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for typed in text.split('"').take(8) {
        assert!(values::length(typed).ok().is_none_or(|nanos| (1..MAX_TIME).contains(&nanos)));
        assert!(values::share(typed).ok().is_none_or(|share| (0.0..=1.0).contains(&share)));
        assert!(values::change(typed).ok().is_none_or(|change| change.is_normal() || change < 1.0));
        if let Ok(pattern) = typed.parse::<Pattern>() {
            assert_eq!(pattern.to_string().parse().as_ref(), Ok(&pattern));
            pattern.matches("hotspot", "mem__pool__gc__begin");
        }
    }
    let (_directory, path) = gcscope_fuzz::file("budgets.toml", bytes);
    match BudgetFile::read(&path) {
        Ok(file) => apply(file),
        Err(error) => assert!(error.to_string().contains("budgets.toml")),
    }
}

fn apply(file: BudgetFile) {
    let mut options = Options::default();
    (options.from, options.to) = (file.from, file.to);
    let reports = Vec::from_iter(analyze(&RUN, &options).ok());
    let gate = check(&reports, &Budgets::default().or(file.budgets).list(), Vec::new());
    gcscope_render::check::write_text(&gate, Default::default(), &mut std::io::sink()).unwrap();
    gcscope_render::check::write_json(&gate, &mut std::io::sink()).unwrap();
}
