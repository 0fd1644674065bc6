//! Mutations that keep a format's framing and checksums, so that absurd values reach analysis.

use fastrand::Rng;
use gcscope_capture::MAGIC;
use libfuzzer_sys::fuzzer_mutate;

const JFR_HEADER: usize = 68;
const CHECKSUM: usize = 4;

/// Applies `mutate`, or at times libFuzzer's own mutation, to the first `size` of `bytes`.
pub fn in_place(
    bytes: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
    mutate: fn(&[u8], &mut Rng) -> Option<Vec<u8>>,
) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let mutated = (rng.u8(..4) > 0).then(|| mutate(&bytes[..size], rng)).flatten();
    let Some(mutated) = mutated else { return fuzzer_mutate(bytes, size, most) };
    let size = mutated.len().min(most);
    bytes[..size].copy_from_slice(&mutated[..size]);
    size
}

/// Moves lines about, and replaces numbers.
pub fn text(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec));
    change(&mut lines, rng, |line, rng| {
        let from = rng.usize(..=line.len());
        let start = (from..line.len()).find(|&at| line[at].is_ascii_digit()).unwrap_or(from);
        let digits = line[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        line.splice(start..start + digits, extreme(rng).to_string().into_bytes());
    })?;
    Some(lines.join(&b'\n'))
}

/// Changes the events of the first chunk, and mends their sizes and its header.
pub fn jfr(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (header, mut rest) = bytes.split_at_checked(JFR_HEADER)?;
    let mut events = Vec::new();
    while !rest.starts_with(b"FLR\0")
        && let Some((size, start)) = integer(rest)
        && let Some(event) = rest.get(start..size)
    {
        events.push(event.to_vec());
        rest = &rest[size..];
    }
    change(&mut events, rng, replace_integer)?;
    let mut chunk = header.to_vec();
    for event in events {
        let size = event.len() + 3;
        chunk.extend([size as u8 | 0x80, (size >> 7) as u8 | 0x80, (size >> 14) as u8]);
        chunk.extend(event);
    }
    let size = chunk.len() as u64;
    chunk[8..16].copy_from_slice(&size.to_be_bytes());
    if rng.u8(..16) == 0 {
        // The start, the duration, the first tick or the rate of ticks.
        chunk[8 * rng.usize(4..8)..][..8].copy_from_slice(&extreme(rng).to_be_bytes());
    }
    Some([&chunk, rest].concat())
}

/// Changes records, and mends their lengths and checksums.
pub fn capture(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let (head, mut rest) = bytes.split_at_checked(MAGIC.len() + 1)?;
    let mut records = Vec::new();
    while let Some((&kind, after)) = rest.split_first()
        && let Some((size, start)) = integer(after)
        && let Some(payload) = after[start..].get(..size)
    {
        records.push([&[kind], payload].concat());
        rest = after.get(start + size + CHECKSUM..).unwrap_or_default();
    }
    change(&mut records, rng, replace_integer)?;
    let mut capture = head.to_vec();
    for (&kind, payload) in records.iter().filter_map(|record| record.split_first()) {
        let frame = [&[kind][..], &encoded(payload.len() as u64), payload].concat();
        capture.extend(&frame);
        capture.extend(crc32fast::hash(&frame).to_le_bytes());
    }
    Some(capture)
}

/// Drops, repeats, swaps or edits a few of `records`.
fn change(
    records: &mut Vec<Vec<u8>>,
    rng: &mut Rng,
    replace_number: fn(&mut Vec<u8>, &mut Rng),
) -> Option<()> {
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.choice(0..records.len())?, rng.choice(0..records.len())?);
        let stretch = at..records.len().min(at + rng.usize(1..12));
        match rng.u8(..10) {
            0 => drop(records.drain(stretch)),
            1 => drop(records.splice(other..other, records[stretch].to_vec())),
            2 => records.swap(at, other),
            3 | 4 => {
                let (size, record) = (records[at].len(), &mut records[at]);
                record.resize(size + 40, 0);
                let size = fuzzer_mutate(record, size, size + 40);
                record.truncate(size);
            }
            _ => replace_number(&mut records[at], rng),
        }
    }
    Some(())
}

/// A number that is small, of any size, or next to a power of two or ten.
fn extreme(rng: &mut Rng) -> u64 {
    match rng.u8(..5) {
        0 => rng.u64(..20),
        1 => rng.u64(..) >> rng.u8(..64),
        2 => (u64::MAX >> rng.u8(..64)).wrapping_add(rng.u64(..2)),
        3 => 10_u64.pow(rng.u32(..19)) * rng.u64(1..10) - 1,
        _ => rng.u64(..3).wrapping_neg() >> rng.u8(..2),
    }
}

/// Both binary formats store seven bits to a byte, lowest first. Gives the value and its length.
fn integer(bytes: &[u8]) -> Option<(usize, usize)> {
    let length = 1 + bytes.iter().take(4).position(|&byte| byte < 0x80)?;
    let digits = bytes[..length].iter().rev();
    Some((digits.fold(0, |value, &byte| value << 7 | usize::from(byte & 0x7f)), length))
}

fn encoded(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn replace_integer(record: &mut Vec<u8>, rng: &mut Rng) {
    let mut integers = Vec::from_iter(record.split_inclusive(|&byte| byte < 0x80));
    let replacement = encoded(extreme(rng));
    if let Some(at) = rng.choice(0..integers.len()) {
        integers[at] = &replacement;
    }
    *record = integers.concat();
}
