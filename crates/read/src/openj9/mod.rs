use crate::reader::LineFormat;

pub(crate) const FORMAT: LineFormat = LineFormat { claims: |_| false, reader: |_| unreachable!() };
