//! A line on its way from the file to its reader.

use gcscope_model::Position;

use super::envelope::Unwrapped;
use super::lines::LONGEST_LINE;
use crate::reader::Line;

/// A line of the file, or the message of one record of an export.
#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    pub(super) content: Unwrapped<'a>,
    pub(super) position: Position,
    pub(super) terminated: bool,
    /// It is part of a line that is too long to be read whole.
    pub(super) is_overlong: bool,
}

impl<'a> Piece<'a> {
    pub(super) fn of(line: Line<'a>) -> Self {
        let content = Unwrapped { text: line.text.into(), ..Unwrapped::default() };
        let is_overlong = line.text.len() == LONGEST_LINE;
        Self { content, position: line.position, terminated: line.terminated, is_overlong }
    }

    pub(super) fn whole(content: Unwrapped<'a>, position: Position) -> Self {
        Self { content, position, terminated: true, is_overlong: false }
    }

    pub(super) fn with<'b>(&self, content: Unwrapped<'b>) -> Piece<'b> {
        let Self { position, terminated, is_overlong, .. } = *self;
        Piece { content, position, terminated, is_overlong }
    }

    pub(super) fn line(&self) -> Line<'_> {
        Line { text: &self.content.text, position: self.position, terminated: self.terminated }
    }

    pub(super) fn into_owned(self) -> Piece<'static> {
        let Self { content, position, terminated, is_overlong } = self;
        Piece { content: content.into_owned(), position, terminated, is_overlong }
    }
}
