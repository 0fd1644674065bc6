//! What a file's name says about its place in a rotation.

use std::path::Path;

use super::compression::SUFFIXES;
use super::part::Part;

/// A name such as `gc.log.3.current`, taken apart.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RotationName {
    /// What all parts of the rotation share.
    stem: String,
    /// `None` for the file being written, and for one named by date.
    number: Option<u32>,
    /// It has no rotation suffix.
    live: bool,
    /// It is named as a runtime names the file that it writes: JDK 8's `.current`, OpenJ9's `.001`.
    numbered_in_place: bool,
}

impl RotationName {
    pub(crate) fn of(name: &str) -> Self {
        let uncompressed =
            SUFFIXES.iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        let name = uncompressed.strip_suffix(".current").unwrap_or(uncompressed);
        let (stem, number) = Self::split(name);
        let padded = number.is_some_and(|number| name.contains(&format!(".{number:03}")));
        let numbered_in_place = padded || name != uncompressed;
        Self { live: stem == name, stem, number, numbered_in_place }
    }

    fn split(name: &str) -> (String, Option<u32>) {
        let is_stamp = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_digit() || "-_T".contains(c))
        };
        let (front, last) = name.rsplit_once('.').unwrap_or((name, ""));
        if is_stamp(last) {
            return (front.to_owned(), last.parse().ok().filter(|_| last.len() < 8));
        }
        // logrotate's `gc.log-20261225`
        if let Some((extension, _)) =
            last.split_once('-').filter(|(_, date)| date.len() >= 8 && is_stamp(date))
        {
            return (format!("{front}.{extension}"), None);
        }
        // OpenJ9's `verbosegc.001.log`
        match front.rsplit_once('.') {
            Some((base, number)) if number.len() == 3 && is_stamp(number) => {
                (format!("{base}.{last}"), number.parse().ok())
            }
            _ => (name.to_owned(), None),
        }
    }

    pub(crate) fn is_live(&self) -> bool {
        self.live
    }

    /// Whether a runtime may be writing to a file of this name.
    pub(crate) fn is_written_in_place(&self) -> bool {
        self.live || self.numbered_in_place
    }

    pub(crate) fn stem(&self) -> &str {
        &self.stem
    }

    pub(crate) fn number(&self) -> Option<u32> {
        self.number
    }

    pub(crate) fn directory(&self) -> Option<&Path> {
        Path::new(&self.stem).parent()
    }

    pub(crate) fn shares_directory_with(&self, other: &Self) -> bool {
        self.directory() == other.directory()
    }

    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        self.stem == other.stem
    }

    /// Runtimes count up; logrotate counts down.
    pub(crate) fn is_numbered_next_to(&self, other: &Self) -> bool {
        self.number.zip(other.number).is_some_and(|(this, other)| this.abs_diff(other) == 1)
    }

    /// Whether the numbers leave no room for a part between this one and `next`.
    pub(crate) fn may_be_followed_by(&self, next: &Self) -> bool {
        match (self.number, next.number) {
            (Some(_), Some(number)) => number == 0 || self.is_numbered_next_to(next),
            (Some(number), None) => number <= 1 || !next.live,
            (None, _) => true,
        }
    }
}

pub(crate) fn are_siblings(first: &str, second: &str) -> bool {
    RotationName::of(first).is_sibling_of(&RotationName::of(second))
}

/// A note if one part of a rotation was given alone.
pub(super) fn hint_at_siblings(parts: &[Part]) -> Option<String> {
    let [part] = parts else { return None };
    let path = part.path().filter(|_| part.asked_for)?;
    let own_name = path.file_name()?.to_str()?;
    let directory =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let names =
        directory.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let is_copy = |name: &str| {
        own_name
            .strip_prefix(name)
            .or(name.strip_prefix(own_name))
            .is_some_and(|rest| rest.is_empty() || SUFFIXES.contains(&rest))
    };
    let siblings: Vec<String> =
        names.filter(|name| !is_copy(name) && are_siblings(name, own_name)).collect();
    let shared = siblings
        .iter()
        .map(|name| name.chars().zip(own_name.chars()).take_while(|(a, b)| a == b).count())
        .min()?;
    let pattern =
        path.with_file_name(own_name.chars().take(shared).chain(['*']).collect::<String>());
    let files = if siblings.len() == 1 { "file" } else { "files" };
    Some(format!(
        "{} was read alone, but has {} rotated {files} beside it; to join them: gcscope {}",
        part.name,
        siblings.len(),
        pattern.display()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_suffixes_are_taken_off_and_other_numbers_are_not() {
        for name in [
            "gc.log.12",
            "gc.log.3.current",
            "gc.log.1.gz",
            "gc.log-20261225",
            "gc.log.20261225-120000.gz",
            "gc.001.log",
        ] {
            assert!(are_siblings(name, "gc.log"), "{name}");
        }
        assert!(!are_siblings("gc-1234.log", "gc-5678.log"));
        assert!(!are_siblings("a/gc.log.0", "b/gc.log.1"));
    }
}
