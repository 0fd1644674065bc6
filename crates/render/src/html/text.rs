//! Words on the page. The template escapes them, and [`Shown`] takes out control codes.

use std::fmt;

use serde::Serialize;

use crate::units::printable;

/// A name in an input can be a megabyte long.
const LONGEST_TEXT: usize = 2000;

/// Text that is safe to show once it is escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Shown(String);

impl Shown {
    pub(super) fn new(text: impl AsRef<str>) -> Self {
        Self::cut(text.as_ref(), LONGEST_TEXT)
    }

    pub(super) fn cut(text: &str, characters: usize) -> Self {
        Self(match text.char_indices().nth(characters) {
            Some((end, _)) => format!("{}…", printable(&text[..end])),
            None => printable(text).into_owned(),
        })
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// JSON that cannot end the `script` element that holds it.
pub(super) fn embedded(data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("the page's data has only plain keys");
    json.replace('<', "\\u003c")
}

/// Words on a colour. The tone is a class of the style sheet.
pub(super) struct Badge {
    pub(super) tone: &'static str,
    pub(super) text: Shown,
}

/// A line, of which some pieces can be clicked.
pub(super) struct Text(pub(super) Vec<Piece>);

pub(super) enum Piece {
    Plain(Shown),
    Code(Shown),
    /// Zooms to the run's spot of this number.
    Spot(Shown, usize),
    /// Opens the view with this id.
    Link(Shown, String),
    Badge(Badge),
    /// Hides the pieces after it, until it is clicked.
    More(Shown),
    /// A share, in percent.
    Bar(f32),
}

impl Text {
    pub(super) fn plain(text: impl AsRef<str>) -> Self {
        Piece::Plain(Shown::new(text)).into()
    }

    /// `text`, with each of `phrases` that stands in it as a whole turned into a piece.
    pub(super) fn marked<T>(
        mut text: &str,
        phrases: &[(String, T)],
        piece: impl Fn(Shown, &T) -> Piece,
    ) -> Self {
        let mut pieces = Vec::new();
        loop {
            let found =
                phrases.iter().filter(|(phrase, _)| !phrase.is_empty()).filter_map(|entry| {
                    let mut starts = text.match_indices(entry.0.as_str()).map(|(start, _)| start);
                    let start = starts.find(|&start| {
                        !text[..start].ends_with(char::is_alphanumeric)
                            && !text[start + entry.0.len()..].starts_with(char::is_alphanumeric)
                    })?;
                    Some((start, entry))
                });
            let Some((start, (phrase, payload))) = found.min_by_key(|&(start, _)| start) else {
                pieces.push(Piece::Plain(Shown::new(text)));
                return Self(pieces);
            };
            pieces.push(Piece::Plain(Shown::new(&text[..start])));
            pieces.push(piece(Shown::new(phrase), payload));
            text = &text[start + phrase.len()..];
        }
    }

    /// Makes the "3 more" that ends a list a link to the element that has `id`.
    pub(super) fn with_more_at(self, id: &str) -> Self {
        let split = |piece: Piece| {
            let Piece::Plain(Shown(text)) = &piece else { return vec![piece] };
            let phrases: Vec<_> =
                more_phrases(text).map(|phrase| (phrase.to_owned(), ())).collect();
            Self::marked(text, &phrases, |words, ()| Piece::Link(words, id.to_owned())).0
        };
        Self(self.0.into_iter().flat_map(split).collect())
    }

    pub(super) fn hides_some(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::More(_)))
    }
}

/// Each "3 more" that `summary::list` has written in `text`.
pub(super) fn more_phrases(text: &str) -> impl Iterator<Item = &str> {
    text.split(", ").skip(1).filter_map(|item| {
        let digits =
            item.find(|character: char| !character.is_ascii_digit()).filter(|&at| at > 0)?;
        let rest = item[digits..].strip_prefix(" more")?;
        (rest.is_empty() || rest.starts_with(['.', ';', ')']))
            .then(|| &item[..item.len() - rest.len()])
    })
}

impl From<Piece> for Text {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}
