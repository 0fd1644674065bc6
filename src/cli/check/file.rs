//! Budgets in a TOML file, whose keys are the names of the options.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use gcscope::analysis::Bound;
use toml::de::{DeTable, DeValue};

use super::budgets::Budgets;
use crate::values;

/// Far more than any list of budgets takes, and less than a log given by mistake.
const LARGEST: u64 = 1 << 20;
const REPEATABLE: [&str; 2] = ["min-mmu", "pause-goal"];

#[derive(Debug, Default)]
pub(super) struct BudgetFile {
    pub(super) budgets: Budgets,
    pub(super) from: Option<Bound>,
    pub(super) to: Option<Bound>,
}

impl BudgetFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (name, mut text) = (path.display(), String::new());
        File::open(path)
            .and_then(|file| file.take(LARGEST).read_to_string(&mut text))
            .with_context(|| format!("{name}: cannot be read"))?;
        ensure!((text.len() as u64) < LARGEST, "{name}: it is too large to be a file of budgets");
        Self::parse(&text).map_err(|(offset, problem)| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("{name}:{line}: {problem}")
        })
    }

    /// Fails with the offset of a problem and its description.
    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let table = DeTable::parse(text).map_err(|error| {
            (error.span().map_or(0, |span| span.start), format!("not TOML: {}", error.message()))
        })?;
        let mut file = Self::default();
        for (key, value) in table.get_ref() {
            let name = key.get_ref().as_ref();
            let values = match value.get_ref() {
                DeValue::Array(values) if REPEATABLE.contains(&name) => &values[..],
                _ => std::slice::from_ref(value),
            };
            for value in values {
                let outcome = file.set(name, &as_typed(value.get_ref())).ok_or_else(|| {
                    let known = format!("{}, from and to", Budgets::NAMES);
                    (key.span().start, format!("unknown key `{name}`; the keys are {known}"))
                })?;
                outcome.map_err(|problem| (value.span().start, format!("{name}: {problem}")))?;
            }
        }
        Ok(file)
    }

    fn set(&mut self, name: &str, text: &str) -> Option<Result<(), String>> {
        match name {
            "from" => Some(values::bound(text).map(|bound| self.from = Some(bound))),
            "to" => Some(values::bound(text).map(|bound| self.to = Some(bound))),
            _ => self.budgets.set(name, text),
        }
    }
}

/// The value as it would be typed after an option. No option takes the empty text.
fn as_typed(value: &DeValue<'_>) -> String {
    match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Datetime(time) => time.to_string(),
        _ => String::new(),
    }
}
