//! Which events the recording was told to keep, from `jdk.ActiveSetting`.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::kind::Kind;

/// Everything that was ever set for one kind of event. Settings can change during a recording.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Setting {
    pub(super) enabled: bool,
    pub(super) disabled: bool,
    /// Events shorter than some threshold were left out.
    pub(super) thresholded: bool,
}

#[derive(Debug, Default)]
pub(super) struct Settings(BTreeMap<Kind, Setting>);

impl Settings {
    pub(super) fn read(&mut self, fields: &Fields<'_>) -> Option<()> {
        let kind = fields.metadata.get(fields.integer("id")?)?.kind?;
        let (name, value) = (fields.text("name")?, fields.text("value")?);
        let setting = self.0.entry(kind).or_default();
        match &*name {
            "enabled" if value == "true" => setting.enabled = true,
            "enabled" => setting.disabled = true,
            "threshold" => setting.thresholded |= !is_zero(&value),
            _ => {}
        }
        Some(())
    }

    /// Adds those of another chunk. Its threshold counts only if the event was enabled there.
    pub(super) fn merge(&mut self, other: &Self) {
        for (&kind, other) in &other.0 {
            let own = self.0.entry(kind).or_default();
            own.enabled |= other.enabled;
            own.disabled |= other.disabled;
            own.thresholded |= other.thresholded && other.enabled;
        }
    }

    pub(super) fn of(&self, kind: Kind) -> Setting {
        self.0.get(&kind).copied().unwrap_or_default()
    }
}

/// `timespan` is like `0 ms`, `10ms` or `infinity`.
fn is_zero(timespan: &str) -> bool {
    timespan != "infinity" && !timespan.contains(|c| matches!(c, '1'..='9'))
}
