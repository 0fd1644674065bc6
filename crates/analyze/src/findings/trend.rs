//! Tests whether readings of the live set keep rising.
//!
//! Each reading is an upper bound, so only the lowest of each stretch of time is kept. That also
//! keeps a burst of collections from counting as many independent readings. The rise is measured by
//! the median of all slopes (Theil and Sen), and its significance by the ranks (Mann and Kendall),
//! so a few wild readings move neither.

use distrs::{Normal, StudentsT};

/// How many stretches the readings are thinned to.
const STRETCHES: usize = 24;
/// With fewer, ranks cannot be significant, and the fit of a straight line decides.
const MIN_FOR_RANKS: usize = 8;
const MIN_COUNT: usize = 4;
/// The chance that level readings pass as a trend, in each of the three windows that are tried.
pub(super) const SIGNIFICANT: f64 = 0.003;
/// The same for a rise that is only worth watching.
const SUGGESTIVE: f64 = 0.03;

/// A time, in any unit, and the bytes in use then.
pub(super) type Point = (f64, f64);

/// A rise that chance does not explain, and that has not levelled off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trend {
    /// Indices of the first, the middle and the last reading that it rests on.
    pub(super) readings: [usize; 3],
    /// Bytes in a unit of time.
    pub(super) slope: f64,
    /// How far the line climbs.
    pub(super) rise: f64,
    /// The chance that level readings would look like this.
    pub(super) chance: f64,
}

impl Trend {
    /// How many readings it spans.
    pub(super) fn count(self) -> u64 {
        (self.readings[2] - self.readings[0] + 1) as u64
    }
}

/// Looks at all of `points`, which are in order of time, then at their last half and last quarter.
pub(super) fn find(points: &[Point]) -> Option<Trend> {
    let (first, last) = (points.first()?.0, points.last()?.0);
    let trends = [1.0, 0.5, 0.25].into_iter().filter_map(|part| {
        let skipped = points.partition_point(|point| point.0 < last - (last - first) * part);
        // Each further look at a few readings is another chance for noise to line up.
        let enough = if skipped == 0 { MIN_COUNT } else { MIN_FOR_RANKS };
        let mut trend = test(&points[skipped..], enough)?;
        trend.readings = trend.readings.map(|index| index + skipped);
        // A late rise to a level that the run has seen before is its daily load.
        let earlier = lowest_of_stretches(&points[..skipped]).map(|index| points[index].1);
        (points[trend.readings[2]].1 > 1.1 * earlier.fold(0.0, f64::max)).then_some(trend)
    });
    trends.min_by_key(|trend| trend.chance > SIGNIFICANT)
}

fn lowest_of_stretches(points: &[Point]) -> impl Iterator<Item = usize> {
    let (first, last) =
        (points.first().map_or(0.0, |it| it.0), points.last().map_or(0.0, |it| it.0));
    let mut lowest = [None::<usize>; STRETCHES];
    for (index, &(time, bytes)) in points.iter().enumerate() {
        let stretch = ((time - first) / (last - first) * STRETCHES as f64) as usize;
        let known = &mut lowest[stretch.min(STRETCHES - 1)];
        *known = known.filter(|&known| points[known].1 <= bytes).or(Some(index));
    }
    lowest.into_iter().flatten()
}

fn test(points: &[Point], enough: usize) -> Option<Trend> {
    let kept: Vec<usize> = lowest_of_stretches(points).collect();
    let line: Vec<Point> = kept.iter().map(|&index| points[index]).collect();
    let count = Some(line.len()).filter(|&count| count >= enough)?;
    let slope = median_slope(&line);
    let chance = if count >= MIN_FOR_RANKS { by_ranks(&line) } else { by_fit(&line) };
    (chance <= SUGGESTIVE && slope > 0.0 && is_steady(&line, slope)).then(|| Trend {
        readings: [kept[0], kept[count / 2], kept[count - 1]],
        slope,
        rise: slope * (line[count - 1].0 - line[0].0),
        chance,
    })
}

fn pairs(line: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let later = |(index, &one): (usize, &Point)| line[index + 1..].iter().map(move |&it| (one, it));
    line.iter().enumerate().flat_map(later)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let at = |index: usize| values.get(index).copied().unwrap_or(0.0);
    (at(values.len() / 2) + at(values.len().saturating_sub(1) / 2)) / 2.0
}

fn median_slope(line: &[Point]) -> f64 {
    median(pairs(line).map(|(one, next)| (next.1 - one.1) / (next.0 - one.0)))
}

fn by_ranks(line: &[Point]) -> f64 {
    let sign = |(one, next): (Point, Point)| f64::from(next.1.total_cmp(&one.1) as i8);
    let (score, count) = (pairs(line).map(sign).sum::<f64>(), line.len() as f64);
    let deviation = (count * (count - 1.0) * (2.0 * count + 5.0) / 18.0).sqrt();
    Normal::cdf(-(score - 1.0) / deviation, 0.0, 1.0)
}

/// A least-squares line.
struct Fit {
    slope: f64,
    /// The standard error of the slope.
    error: f64,
    /// The standard deviation of the readings around it.
    scatter: f64,
}

fn fit(line: &[Point]) -> Fit {
    let count = line.len() as f64;
    let sum = |term: &dyn Fn(Point) -> f64| line.iter().map(|&point| term(point)).sum::<f64>();
    let (time, bytes) = (sum(&|point| point.0) / count, sum(&|point| point.1) / count);
    let spread = sum(&|point| (point.0 - time).powi(2));
    let slope = sum(&|point| (point.0 - time) * (point.1 - bytes)) / spread;
    let residue = sum(&|point| (point.1 - bytes - slope * (point.0 - time)).powi(2));
    let scatter = (residue / (count - 2.0)).sqrt();
    Fit { slope, error: scatter / spread.sqrt(), scatter }
}

fn by_fit(line: &[Point]) -> f64 {
    let Fit { slope, error, .. } = fit(line);
    StudentsT::cdf(-(slope / error).min(1e6), line.len() as f64 - 2.0)
}

/// Whether the rise goes on to the end. A step, or a cache that has filled, rises only in a part.
fn is_steady(line: &[Point], slope: f64) -> bool {
    let (third, count) = (line.len().div_ceil(3).min(line.len() / 2), line.len());
    let centre = |part: &[Point]| {
        (median(part.iter().map(|point| point.0)), median(part.iter().map(|point| point.1)))
    };
    let middle = &line[(count - third) / 2..(count + third).div_ceil(2)];
    let centres = [&line[..third], middle, &line[count - third..]].map(centre);
    let climbs = |pair: &[Point]| pair[1].1 - pair[0].1 >= 0.3 * slope * (pair[1].0 - pair[0].0);
    centres.windows(2).all(climbs) && !has_come_back(line, slope) && !has_levelled(line, slope)
}

/// Whether the last reading lies half the rise under the line, and further than scatter explains.
fn has_come_back(line: &[Point], slope: f64) -> bool {
    let offsets = || line.iter().map(|point| point.1 - slope * (point.0 - line[0].0));
    let usual = median(offsets());
    let scatter = median(offsets().map(|offset| (offset - usual).abs()));
    let rise = slope * (line[line.len() - 1].0 - line[0].0);
    offsets().next_back().is_some_and(|last| usual - last > (rise / 3.0).max(4.0 * scatter))
}

/// Whether a rise that stops fits better than one that goes on, or the last readings rule out even
/// a third of the slope.
fn has_levelled(line: &[Point], slope: f64) -> bool {
    let (start, end, straight) = (line[0].0, line[line.len() - 1].0, fit(line).scatter);
    let stops_at = |part: f64| {
        let knee = start + part * (end - start);
        let ramp: Vec<Point> = line.iter().map(|&(time, bytes)| (time.min(knee), bytes)).collect();
        fit(&ramp).scatter < straight
    };
    let is_flat = |parts: usize| {
        let tail = &line[line.len() - (line.len() / parts).max(3)..];
        let own = fit(tail);
        own.slope + StudentsT::ppf(0.95, tail.len() as f64 - 2.0) * own.error < slope / 3.0
    };
    (3..=14).any(|twentieths| stops_at(f64::from(twentieths) / 20.0))
        || [4, 6].into_iter().any(is_flat)
}
