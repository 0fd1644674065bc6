//! Keeps the page within its size.

/// No series or table is cut to fewer rows than this.
const MIN_ROWS: usize = 40;

/// Builds something with ever fewer `rows`, until the bytes that `build` reports fit in `room`.
pub(super) fn fitted<T>(
    room: usize,
    mut rows: usize,
    mut build: impl FnMut(usize) -> (T, usize),
) -> (T, usize) {
    loop {
        rows = rows.max(MIN_ROWS);
        let (built, bytes) = build(rows);
        if bytes <= room || rows == MIN_ROWS {
            return (built, bytes);
        }
        rows = (rows as f64 * 0.75 * room as f64 / bytes as f64) as usize;
    }
}
