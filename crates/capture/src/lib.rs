//! The format in which gcscope stores raw probe hits. `docs/capture-format.md` gives its bytes.
//!
//! A capture is [`MAGIC`], a version and a sequence of [`Record`]s, each with its own checksum.
//! Times are nanoseconds since the recording began. Whatever a record refers to comes before it.
//!
//! ```
//! use gcscope_capture::{Decoder, Encoder, End, EndReason, Header, Record};
//!
//! let mut encoder = Encoder::new(&Header::default());
//! encoder.push(&Record::End(End::new(5_000, EndReason::Stopped, 0)));
//!
//! let mut records = Vec::new();
//! let mut decoder = Decoder::new();
//! decoder.feed(encoder.bytes(), |_offset, record| records.push(record));
//! decoder.finish(|_offset, record| records.push(record));
//! assert!(matches!(records[..], [Ok(Record::Header(_)), Ok(Record::End(_))]));
//! ```

mod decode;
mod encode;
mod hit;
mod machine;
mod payload;
mod record;
mod wire;

pub use decode::{Decoder, Flaw};
pub use encode::Encoder;
pub use hit::{Argument, Hit, MAX_ARGUMENTS, Probe, Text};
pub use machine::{MAX_STRETCHES, Machine, State, Stretch, Threads};
pub use record::{
    Attached, End, EndReason, Exit, ExitStatus, Header, Log, Loss, Note, Process, Record,
};

/// The first bytes of every capture. The line ends show up a copy that was made as text.
pub const MAGIC: [u8; 8] = *b"\x89GCS\r\n\x1a\n";

/// The byte after [`MAGIC`]. New kinds of record and new trailing fields do not change it.
pub const VERSION: u8 = 1;
