use crate::reader::ByteFormat;

pub(crate) const FORMAT: ByteFormat = ByteFormat { magic: b"no magic", reader: || unreachable!() };
