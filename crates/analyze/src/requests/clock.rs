//! Puts the requests' dates and the run's clock side by side.

use gcscope_model::{Interval, Nanos, Requests, SECOND, Trace};

use super::RequestsMismatch;

/// Every zone is a multiple of this from UTC, in seconds.
const ZONE_STEP: i32 = 15 * 60;

/// What to add to a request's time to get the run's date, as its anchors hold it.
pub(super) fn shift(
    requests: &Requests,
    trace: &Trace,
    span: Interval,
) -> Result<Nanos, RequestsMismatch> {
    let dated = |time| trace.anchor_at(time).map(|anchor| anchor.unix_at(time));
    let (start, end) = dated(span.start).zip(dated(span.end)).ok_or(RequestsMismatch::NoDates)?;
    let ends = requests.rows.first().zip(requests.rows.last());
    let own = ends.map_or(Interval::new(0, 0), |(first, last)| {
        Interval::new(first.time, last.time + requests.resolution)
    });
    let meets = |shift: Nanos| own.start + shift <= end && start <= own.end + shift;
    let apart = RequestsMismatch::Apart(own);
    let of_run = trace.anchors.first().and_then(|anchor| anchor.utc_offset);
    // The side without a zone is held as if it were UTC.
    let (stated, sign) = match (requests.utc_offset, of_run) {
        (Some(zone), None) => (zone, 1),
        (None, Some(zone)) => (zone, -1),
        _ => return meets(0).then_some(0).ok_or(apart),
    };
    let shift = |zone: i32| Nanos::from(zone) * SECOND * sign;
    if let Some(zone) = requests.given_zone {
        return Some(shift(zone)).filter(|&shift| meets(shift)).ok_or(apart);
    }
    let zones = (-12 * 4..=14 * 4).map(|steps| steps * ZONE_STEP);
    match zones.filter(|&zone| meets(shift(zone))).collect::<Vec<_>>()[..] {
        [] => Err(apart),
        [zone] if zone == stated || zone == 0 => Ok(shift(zone)),
        ref fitting => Err(RequestsMismatch::NoZone {
            in_run: of_run.is_none(),
            example: if fitting.contains(&stated) { stated } else { fitting[fitting.len() / 2] },
        }),
    }
}
