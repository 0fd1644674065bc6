//! Probes as users name them.

use std::fmt;
use std::str::FromStr;

use gcscope_model::signature::Signature;

/// `PROVIDER:NAME` or just `NAME`, each with `*`, `?` and `[...]` as in a shell. A signature in
/// parentheses may follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    provider: glob::Pattern,
    name: glob::Pattern,
    pub(crate) signature: Option<String>,
}

impl Pattern {
    /// Those of a list with commas between them.
    pub fn list(text: &str) -> Result<Vec<Self>, String> {
        let mut is_inside = false;
        let ends_one = |character| {
            is_inside = character == '(' || is_inside && character != ')';
            character == ',' && !is_inside
        };
        text.split(ends_one).map(|one| one.trim().parse()).collect()
    }

    /// A name may also be spelt as DTrace does, with `-` for `__`.
    pub fn matches(&self, provider: &str, name: &str) -> bool {
        self.provider.matches(provider)
            && (self.name.matches(name) || self.name.matches(&name.replace("__", "-")))
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (text, signature) = match text.split_once('(') {
            Some((text, rest)) => {
                let signature = rest.strip_suffix(')').ok_or("expected ')' after the arguments")?;
                signature.parse::<Signature>()?;
                (text.trim_end(), Some(signature.to_owned()))
            }
            None => (text, None),
        };
        let (provider, name) = text.split_once(':').unwrap_or(("*", text));
        if provider.is_empty() || name.is_empty() || name.contains(':') {
            return Err("expected PROVIDER:NAME, such as 'mmtk:alloc_slow_*'".to_owned());
        }
        let glob = |text| glob::Pattern::new(text).map_err(|error| error.msg.to_owned());
        Ok(Self { provider: glob(provider)?, name: glob(name)?, signature })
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

    #[test]
    fn commas_inside_a_signature_do_not_end_a_pattern() {
        let all = Pattern::list("a:b(table:str, entries),c, d (hex)").unwrap();
        let found = all.iter().map(|it| (it.to_string(), it.signature.as_deref()));
        let expected = [("a:b", Some("table:str, entries")), ("*:c", None), ("*:d", Some("hex"))];
        assert!(found.eq(expected.map(|(name, signature)| (name.to_owned(), signature))));
        assert!(["a(b", "a(b:text)", "a(b)c"].iter().all(|text| Pattern::list(text).is_err()));
    }
}
