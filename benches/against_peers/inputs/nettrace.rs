//! A .NET trace of any length: collections of generation 0 with the events that a real one has.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::support::Result;

/// Its header and its first object are used as they are.
const SAMPLE: &[u8] = include_bytes!("../../../samples/dotnet/net8-induced.nettrace");
const TRACE_END: usize = 102;
const CLOCK_AT: usize = 69;
const COLLECTIONS_IN_BLOCK: u32 = 80;
/// The id of each event of a collection, and the length of its payload.
#[rustfmt::skip]
const EVENTS: [(u32, usize); 16] = [
    (9, 10), (8, 2), (35, 6), (1, 26), (202, 18), (202, 18), (202, 18), (202, 18), (202, 18),
    (202, 18), (205, 82), (204, 486), (2, 10), (4, 110), (7, 2), (3, 2),
];

pub(super) fn generate(path: &Path, bytes: usize) -> Result<()> {
    let mut out = Blocks { file: BufWriter::new(File::create(path)?), length: TRACE_END };
    out.file.write_all(&SAMPLE[..TRACE_END])?;
    let origin = u64::from_le_bytes(SAMPLE[CLOCK_AT..][..8].try_into()?);
    let provider = "Microsoft-Windows-DotNETRuntime\0".encode_utf16().flat_map(u16::to_le_bytes);
    let (provider, mut block) = (Vec::from_iter(provider), Vec::new());
    for id in EVENTS.map(|(id, _)| id.to_le_bytes()) {
        let definition = [&id, &provider[..], &id, &[0; 10], &[3, 0, 0, 0], &[0; 8]].concat();
        event(&mut block, 0, None, 0, &definition);
    }
    out.write("MetadataBlock", &std::mem::take(&mut block))?;
    for number in 1_u32.. {
        let starts_block = block.is_empty();
        for (index, (id, length)) in EVENTS.into_iter().enumerate() {
            let is_first = starts_block && index == 0;
            // Each collection takes 100 ms from the start of the one before.
            let step = match index {
                0 if is_first => origin + u64::from(number) * 100_000_000,
                0 => 100_000_000 - 15 * 60_000,
                _ => 60_000,
            };
            let earlier = is_first.then(|| (number - 1) * EVENTS.len() as u32);
            event(&mut block, id, earlier, step, &payload(id, length, number));
        }
        if number % COLLECTIONS_IN_BLOCK == 0 {
            out.write("EventBlock", &std::mem::take(&mut block))?;
            if out.length >= bytes {
                break;
            }
        }
    }
    out.file.write_all(&[1])?;
    Ok(out.file.flush()?)
}

fn payload(id: u32, length: usize, number: u32) -> Vec<u8> {
    let fields: &[(usize, u32)] = match id {
        9 => &[(0, 1)],
        1 | 2 => &[(0, number)],
        205 => &[(8, 1)],
        // The count of generations, the size of the first before, and of the second after.
        204 => &[(82, 5), (86, 24 << 20), (166, 1 << 20), (190, 1 << 20)],
        _ => &[],
    };
    let mut payload = vec![0; length];
    for &(at, value) in fields {
        payload[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
    payload
}

/// Appends an event with a compressed header. The first of a block says how many came `earlier`.
fn event(block: &mut Vec<u8>, metadata: u32, earlier: Option<u32>, step: u64, payload: &[u8]) {
    const TYPE_AND_LENGTH: u8 = 0x81;
    const THREADS_AND_SORTED: u8 = 0x46;
    block.push(TYPE_AND_LENGTH | earlier.map_or(0, |_| THREADS_AND_SORTED));
    let threads = earlier.into_iter().flat_map(|count| [count.into(), 1, 0, 1]);
    for mut value in
        [metadata.into()].into_iter().chain(threads).chain([step, payload.len() as u64])
    {
        while value >= 0x80 {
            block.push(value as u8 | 0x80);
            value >>= 7;
        }
        block.push(value as u8);
    }
    block.extend_from_slice(payload);
}

struct Blocks {
    file: BufWriter<File>,
    length: usize,
}

impl Blocks {
    fn write(&mut self, name: &str, events: &[u8]) -> Result<()> {
        let sizes = [2, 2, name.len() as u32].map(u32::to_le_bytes).concat();
        let length = (20 + events.len() as u32).to_le_bytes();
        let mut bytes = [&[5, 5, 1], &sizes[..], name.as_bytes(), &[6], &length].concat();
        bytes.resize((self.length + bytes.len()).next_multiple_of(4) - self.length, 0);
        bytes.extend([&[20, 0, 1, 0], &[0; 16][..], events, &[6]].concat());
        self.length += bytes.len();
        Ok(self.file.write_all(&bytes)?)
    }
}
