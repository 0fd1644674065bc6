//! Probes as users name them.

use std::fmt;
use std::str::FromStr;

/// `PROVIDER:NAME` or just `NAME`, each with `*`, `?` and `[...]` as in a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    provider: glob::Pattern,
    name: glob::Pattern,
}

impl Pattern {
    /// A name may also be spelt as DTrace does, with `-` for `__`.
    pub fn matches(&self, provider: &str, name: &str) -> bool {
        self.provider.matches(provider)
            && (self.name.matches(name) || self.name.matches(&name.replace("__", "-")))
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (provider, name) = text.split_once(':').unwrap_or(("*", text));
        if provider.is_empty() || name.is_empty() || name.contains(':') {
            return Err("expected PROVIDER:NAME, such as 'mmtk:alloc_slow_*'".to_owned());
        }
        let glob = |text| glob::Pattern::new(text).map_err(|error| error.msg.to_owned());
        Ok(Self { provider: glob(provider)?, name: glob(name)? })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.provider, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_names() {
        let matches = |text: &str| text.parse::<Pattern>().unwrap().matches("hotspot", "gc__begin");
        assert!(
            ["hotspot:gc__begin", "gc-begin", "hot*:gc__[be]*", "*", "*:*begin"]
                .into_iter()
                .all(matches)
        );
        assert!(!["mmtk:*", "gc", "hotspot:gc__begi", "hotspot"].into_iter().any(matches));
        assert!(
            ["", ":x", "a:", "a:b:c", "a:[x"].iter().all(|text| text.parse::<Pattern>().is_err())
        );
    }
}
