//! The capture format's decoder, and the encoder on whatever that yields.
#![no_main]

use gcscope_capture::{Decoder, Encoder, Flaw, Header, Record};

gcscope_fuzz::target!(check, gcscope_fuzz::mutate::capture);

fn check(bytes: &[u8]) {
    let whole = decode(bytes, usize::MAX);
    assert_eq!(decode(bytes, 1 + bytes.len() % 61), whole);
    assert!(whole.iter().all(|&(offset, _)| offset <= bytes.len() as u64));

    // The encoder leaves out a process's overlong options, so only a second round must be exact.
    let once = encoded_and_decoded(&records(whole));
    assert_eq!(encoded_and_decoded(&once), once);
}

fn decode(bytes: &[u8], piece: usize) -> Vec<(u64, Result<Record, Flaw>)> {
    let (mut decoder, mut items) = (Decoder::new(), Vec::new());
    for piece in bytes.chunks(piece) {
        decoder.feed(piece, |offset, item| items.push((offset, item)));
    }
    decoder.finish(|offset, item| items.push((offset, item)));
    items
}

fn records(items: Vec<(u64, Result<Record, Flaw>)>) -> Vec<Record> {
    items.into_iter().filter_map(|(_, item)| item.ok()).collect()
}

fn encoded_and_decoded(given: &[Record]) -> Vec<Record> {
    let mut encoder = Encoder::new(&Header::default());
    given.iter().for_each(|record| encoder.push(record));
    let read = records(decode(encoder.bytes(), usize::MAX)).split_off(1);
    assert_eq!(read.len(), given.len());
    read
}
