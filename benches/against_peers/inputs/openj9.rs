//! Verbose GC XML of any length under the gencon policy. No JVM is run: the figures are made up,
//! and the elements and attributes are those that a JVM writes, read or not.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use super::date;
use crate::support::Result;

const ALLOCATE: u64 = 201_326_592;
const SURVIVOR: u64 = 67_108_864;
const TENURE: u64 = 805_306_368;
const THREAD: &str = r#"threadId="00007F3A1C0B4E00""#;

struct Log {
    out: BufWriter<File>,
    last_id: u64,
    /// In milliseconds since the run began.
    now: u64,
    last_pause: u64,
    tenured: u64,
    random: u64,
}

pub(super) fn generate(path: &Path, bytes: usize) -> Result<()> {
    let out = BufWriter::new(File::create(path)?);
    let mut log = Log { out, last_id: 1, now: 0, last_pause: 0, tenured: 0, random: 1 };
    let (start, heap) = (date(0)?, ALLOCATE + SURVIVOR + TENURE);
    // GCViewer knows the format only by IBM's names for its builds.
    write!(
        log.out,
        r#"<?xml version="1.0" ?>

<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="R28_Java8_generated">

<initialized id="1" timestamp="{start}">
  <attribute name="gcPolicy" value="-Xgcpolicy:gencon" />
  <attribute name="maxHeapSize" value="{heap:#x}" />
  <attribute name="initialHeapSize" value="{heap:#x}" />
  <attribute name="gcthreads" value="4" />
</initialized>

"#
    )?;
    while log.out.stream_position()? < bytes as u64 {
        log.pause()?;
    }
    writeln!(log.out, "</verbosegc>")?;
    Ok(log.out.flush()?)
}

impl Log {
    fn id(&mut self) -> String {
        self.last_id += 1;
        format!(r#"id="{}""#, self.last_id)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 32) % limit
    }

    /// A scavenge, or a global collection once the tenure space is nearly full.
    fn pause(&mut self) -> Result<()> {
        let is_global = self.tenured > TENURE / 10 * 9;
        let (kind, shortest) = if is_global { ("global", 180) } else { ("scavenge", 8) };
        self.now += 300 + self.below(900);
        let interval = self.now - std::mem::replace(&mut self.last_pause, self.now);
        let interval = format!(r#"intervalms="{interval}.{:03}""#, self.below(1000));
        let stamp = format!(r#"timestamp="{}""#, date(self.now)?);
        let (section, failure, cycle, increment) = (self.id(), self.id(), self.id(), self.id());
        let of = format!(r#"type="{kind}" contextid="{}""#, self.last_id - 1);
        let (before, large) = (self.memory(0), self.below(4_000_000));
        let (allocated, small) = (ALLOCATE - SURVIVOR / 4, ALLOCATE - SURVIVOR / 4 - large);
        write!(
            self.out,
            r#"<exclusive-start {section} {stamp} {interval}>
  <response-info timems="0.084" idlems="0.031" threads="6" lastid="00007F3A1C0B4E00" lastname="request-handler-12" />
</exclusive-start>
<af-start {failure} {THREAD} totalBytesRequested="48" {stamp} {interval} type="nursery" />
<cycle-start {cycle} type="{kind}" contextid="0" {stamp} {interval} />
<gc-start {increment} {of} {stamp}>
{before}
</gc-start>
<allocation-stats totalBytes="{allocated}" >
  <allocated-bytes non-tlh="{large}" tlh="{small}" />
  <largest-consumer threadName="request-handler-12" {THREAD} bytes="{large}" />
</allocation-stats>
"#
        )?;

        let (whole, fraction) = (shortest + self.below(shortest), self.below(1000));
        self.now += whole + 1;
        let stamp = format!(r#"timestamp="{}""#, date(self.now)?);
        let (operation, survived) = (self.id(), self.below(SURVIVOR / 2));
        let work = if is_global { self.mark() } else { self.scavenge(survived) };
        let step = if is_global { of.replace(kind, "mark") } else { of.clone() };
        let (increment, after) = (self.id(), self.memory(ALLOCATE - survived));
        let (cycle, satisfied, failure, section) = (self.id(), self.id(), self.id(), self.id());
        let (user, pause) = (whole * 3, whole + 1);
        write!(
            self.out,
            r#"<gc-op {operation} {step} timems="{whole}.000" {stamp}>
{work}
  <finalization candidates="412" enqueued="17" />
  <ownableSynchronizers candidates="958" cleared="203" />
  <references type="soft" candidates="1377" cleared="0" enqueued="0" dynamicThreshold="29" maxThreshold="32" />
  <references type="weak" candidates="2840" cleared="96" enqueued="71" />
</gc-op>
<gc-end {increment} {of} durationms="{whole}.{fraction:03}" usertimems="{user}.{fraction:03}" systemtimems="0.412" {stamp} activeThreads="4">
{after}
</gc-end>
<cycle-end {cycle} {of} {stamp} />
<allocation-satisfied {satisfied} {THREAD} bytesRequested="48" />
<af-end {failure} {stamp} {THREAD} success="true" from="nursery"/>
<exclusive-end {section} {stamp} durationms="{pause}.{fraction:03}" />

"#
        )?;
        Ok(())
    }

    fn scavenge(&mut self, survived: u64) -> String {
        let promoted = self.below(8_000_000);
        self.tenured += promoted;
        let (young, old) = (survived / 56, promoted / 56);
        format!(
            r#"  <scavenger-info tenureage="7" tenuremask="ff80" tiltratio="75" />
  <memory-copied type="nursery" objects="{young}" bytes="{survived}" bytesdiscarded="18240" />
  <memory-copied type="tenure" objects="{old}" bytes="{promoted}" bytesdiscarded="9616" />"#
        )
    }

    fn mark(&mut self) -> String {
        self.tenured = TENURE / 4 + self.below(TENURE / 20);
        let (live, count) = (self.tenured, self.tenured / 56);
        format!(r#"  <trace-info objectcount="{count}" scancount="{count}" scanbytes="{live}" />"#)
    }

    /// The `mem-info` of a heap with this many bytes `free` in its nursery.
    fn memory(&mut self, free: u64) -> String {
        let area = |free: u64, total: u64| {
            format!(r#"free="{free}" total="{total}" percent="{}""#, free * 100 / total)
        };
        let (id, old_free) = (self.id(), TENURE - self.tenured);
        let heap = area(free + old_free, ALLOCATE + SURVIVOR + TENURE);
        let (nursery, allocate) = (area(free, ALLOCATE + SURVIVOR), area(free, ALLOCATE));
        let (survivor, tenure) = (area(0, SURVIVOR), area(old_free, TENURE));
        format!(
            r#"  <mem-info {id} {heap}>
    <mem type="nursery" {nursery}>
      <mem type="allocate" {allocate} />
      <mem type="survivor" {survivor} />
    </mem>
    <mem type="tenure" {tenure} />
    <remembered-set count="7316" />
  </mem-info>"#
        )
    }
}
