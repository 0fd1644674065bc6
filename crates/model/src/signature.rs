//! What a probe's arguments are called and how they are shown, as in `table:str, entries, at:hex`.
//!
//! Recipes and `--probe` give this text. The recorder copies the strings that it names, and keeps
//! it in the capture for the reader.

use std::str::FromStr;

const TYPES: &str = "int, hex, bool, str, cstr, flags=A|B|C or enum=A|B|C";

/// The first arguments of a probe.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Those that are shown, in order.
    pub fields: Vec<Field>,
    /// How many it accounts for, with the lengths of strings and those that `_` hides.
    pub arguments: usize,
}

/// One argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// What it is called.
    pub key: String,
    /// Counted from 0.
    pub argument: usize,
    /// What it holds.
    pub style: Style,
}

impl Field {
    /// An argument of which nothing is known. Its name counts from 1.
    pub fn numbered(argument: usize) -> Self {
        Self { key: format!("arg{}", argument + 1), argument, style: Style::Unstated }
    }
}

/// What an argument holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Style {
    /// Nobody said.
    Unstated,
    /// A number.
    Integer,
    /// An address.
    Address,
    /// Zero for false.
    Boolean,
    /// The address of text whose length is the next argument.
    Text,
    /// The address of text that ends in a NUL.
    TerminatedText,
    /// Bits with these names, from the lowest.
    Flags(Vec<String>),
    /// The index of one of these names.
    Choice(Vec<String>),
}

impl Style {
    fn named(text: &str) -> Option<Self> {
        let names = |list: &str| list.split('|').map(|name| name.trim().to_owned()).collect();
        Some(match (text, text.split_once('=')) {
            ("int", _) => Self::Integer,
            ("hex", _) => Self::Address,
            ("bool", _) => Self::Boolean,
            ("str", _) => Self::Text,
            ("cstr", _) => Self::TerminatedText,
            (_, Some(("flags", list))) => Self::Flags(names(list)),
            (_, Some(("enum", list))) => Self::Choice(names(list)),
            _ => return None,
        })
    }

    /// `value` in words, if this style has some. What has no name stays a number.
    pub fn decode(&self, value: u64) -> Option<String> {
        match self {
            Self::Boolean => Some((value != 0).to_string()),
            Self::Choice(names) => {
                names.get(usize::try_from(value).ok()?).filter(|name| !name.is_empty()).cloned()
            }
            Self::Flags(_) if value == 0 => Some("none".to_owned()),
            Self::Flags(names) => {
                let bits = names.iter().zip(0..u64::BITS).map(|(name, bit)| (name, 1 << bit));
                let set = bits.filter(|&(name, mask)| value & mask != 0 && !name.is_empty());
                let rest = set.clone().fold(value, |rest, (_, mask)| rest & !mask);
                let rest = (rest != 0).then(|| format!("{rest:#x}"));
                Some(Vec::from_iter(set.map(|(name, _)| name.clone()).chain(rest)).join("|"))
            }
            _ => None,
        }
    }
}

impl FromStr for Signature {
    type Err = String;

    /// Each of the list is `NAME`, `TYPE`, `NAME:TYPE` or `_`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut signature = Self::default();
        for item in text.split(',').map(str::trim).filter(|_| !text.trim().is_empty()) {
            let mut field = Field::numbered(signature.arguments);
            match (item.split_once(':'), Style::named(item)) {
                (_, Some(style)) => field.style = style,
                (None, None) => field.key = item.to_owned(),
                (Some((key, style)), None) => {
                    field.key = key.trim().to_owned();
                    field.style = Style::named(style.trim())
                        .ok_or_else(|| format!("{style:?} is not one of the types {TYPES}"))?;
                }
            }
            let key = &field.key;
            if key.is_empty() || !key.chars().all(|it| it.is_alphanumeric() || it == '_') {
                return Err(format!("expected an argument such as 'table:str', not {item:?}"));
            } else if signature.fields.iter().any(|earlier| earlier.key == *key) {
                return Err(format!("two arguments are called {key}"));
            }
            signature.arguments += 1 + usize::from(field.style == Style::Text);
            signature.fields.extend((key != "_").then_some(field));
        }
        Ok(signature)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_takes_two_arguments_and_a_hidden_one_is_not_shown() {
        let signature: Signature = "_, table : str,hex, entries".parse().unwrap();
        let fields = signature.fields.iter().map(|it| (it.key.as_str(), it.argument, &it.style));
        assert_eq!(
            Vec::from_iter(fields),
            [
                ("table", 1, &Style::Text),
                ("arg4", 3, &Style::Address),
                ("entries", 4, &Style::Unstated)
            ]
        );
        assert_eq!(signature.arguments, 5);
        for wrong in ["a,,b", "a:string", "a b", "a, a", ":hex", "a'"] {
            assert!(wrong.parse::<Signature>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn what_has_no_name_stays_a_number() {
        let decode = |style, value| Style::named(style).unwrap().decode(value);
        assert_eq!(decode("flags=weak||pinned", 0b1_0111).unwrap(), "weak|pinned|0x12");
        assert_eq!(decode("flags=weak", 0).unwrap(), "none");
        assert_eq!([1, 2].map(|it| decode("enum=soft|weak", it)), [Some("weak".into()), None]);
    }
}
