//! Every format that gcscope reads.

use crate::reader::{ByteFormat, LineFormat};

pub(crate) const LINE_FORMATS: &[LineFormat] =
    &[crate::unified::FORMAT, crate::legacy::FORMAT, crate::openj9::FORMAT, crate::mmtk::FORMAT];

pub(crate) const BYTE_FORMATS: &[ByteFormat] = &[crate::jfr::FORMAT, crate::capture::FORMAT];
