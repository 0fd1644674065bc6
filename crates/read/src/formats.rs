//! Every format that gcscope reads.

use crate::reader::{ByteFormat, LineFormat};

pub(crate) const LINE_FORMATS: &[LineFormat] = &[crate::unified::FORMAT];

pub(crate) const BYTE_FORMATS: &[ByteFormat] = &[];
