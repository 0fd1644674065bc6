//! The fields of each kind of record, in order. A later version may add fields at the end.

use crate::wire::{Reader, Writer};
use crate::{
    Argument, Attached, End, EndReason, Exit, ExitStatus, Header, Hit, Log, Loss, MAX_ARGUMENTS,
    Machine, Note, Probe, Process, Record, Text,
};

const HEADER: u8 = 1;
const PROBE: u8 = 2;
const TEXT: u8 = 3;
const PROCESS: u8 = 4;
const ATTACHED: u8 = 5;
const HIT: u8 = 6;
const LOSS: u8 = 7;
const LOG: u8 = 8;
const WATERMARK: u8 = 9;
const EXIT: u8 = 10;
const NOTE: u8 = 11;
const END: u8 = 12;
const MACHINE: u8 = 13;

const REASONS: [EndReason; 5] = [
    EndReason::Other,
    EndReason::TargetExited,
    EndReason::Stopped,
    EndReason::HarnessEnded,
    EndReason::Failed,
];

/// With the limit on a string, these keep a process record within the limit on a payload.
const MAX_OPTIONS: usize = 256;
const MAX_OPTION_BYTES: usize = 400;

pub(crate) fn is_known(kind: u8) -> bool {
    (HEADER..=MACHINE).contains(&kind)
}

/// Returns the kind.
pub(crate) fn write(record: &Record, out: &mut Writer) -> u8 {
    match record {
        Record::Header(header) => {
            out.string(&header.recorder).string(&header.architecture);
            out.unsigned(header.monotonic_ns).signed(header.unix_ns);
            out.unsigned(header.cpus).unsigned(header.every).unsigned(header.harness);
            HEADER
        }
        Record::Probe(probe) => {
            let arguments = &probe.arguments[..probe.arguments.len().min(MAX_ARGUMENTS)];
            out.unsigned(probe.id)
                .string(&probe.provider)
                .string(&probe.name)
                .count(arguments.len());
            for argument in arguments {
                let flags = u8::from(argument.signed)
                    | u8::from(argument.float) << 1
                    | u8::from(argument.text) << 2;
                out.unsigned(argument.size).unsigned(flags);
            }
            if !probe.signature.is_empty() {
                out.string(&probe.signature);
            }
            PROBE
        }
        Record::Text(text) => {
            out.unsigned(text.id).string(&text.text);
            TEXT
        }
        Record::Process(process) => write_process(process, out),
        Record::Attached(attached) => write_attached(attached, &attached.probes, out),
        Record::Hit(hit) => write_hit(hit, out),
        Record::Loss(loss) => {
            out.unsigned(loss.since_ns)
                .unsigned(loss.time_ns)
                .unsigned(loss.pid.unwrap_or(0))
                .unsigned(loss.count);
            LOSS
        }
        Record::Log(log) => write_log(log, &log.bytes, out),
        Record::Watermark(time_ns) => {
            out.unsigned(*time_ns);
            WATERMARK
        }
        Record::Exit(exit) => {
            let (how, value) = match exit.status {
                ExitStatus::Unknown => (0u8, 0),
                ExitStatus::Code(code) => (1, code),
                ExitStatus::Signal(signal) => (2, signal),
            };
            out.unsigned(exit.time_ns).unsigned(exit.pid).unsigned(how).unsigned(value);
            EXIT
        }
        Record::Note(note) => {
            out.unsigned(note.time_ns).unsigned(note.pid.unwrap_or(0)).string(&note.text);
            NOTE
        }
        Record::End(end) => {
            let reason = REASONS.iter().position(|&reason| reason == end.reason).unwrap_or(0);
            out.unsigned(end.time_ns).count(reason).unsigned(end.hits);
            END
        }
        Record::Machine(sample) => {
            sample.write(out);
            MACHINE
        }
    }
}

fn write_process(process: &Process, out: &mut Writer) -> u8 {
    out.unsigned(process.time_ns).unsigned(process.pid);
    out.unsigned(process.started_ns.is_some())
        .signed(process.started_ns.unwrap_or(0))
        .unsigned(process.from_start);
    out.string(&process.executable).string(process.version.as_deref().unwrap_or(""));
    let options =
        process.options.iter().filter(|option| option.len() <= MAX_OPTION_BYTES).take(MAX_OPTIONS);
    out.count(options.clone().count());
    for option in options {
        out.string(option);
    }
    if process.heap_max.or(process.memory_limit).is_some() || process.is_logged_live {
        out.unsigned(process.heap_max.unwrap_or(0)).unsigned(process.memory_limit.unwrap_or(0));
        out.unsigned(process.is_logged_live);
    }
    PROCESS
}

pub(crate) fn write_attached(attached: &Attached, probes: &[u32], out: &mut Writer) -> u8 {
    out.unsigned(attached.time_ns).unsigned(attached.pid).count(probes.len());
    for &probe in probes {
        out.unsigned(probe);
    }
    ATTACHED
}

pub(crate) fn write_log(log: &Log, bytes: &[u8], out: &mut Writer) -> u8 {
    out.unsigned(log.time_ns).unsigned(log.pid).bytes(bytes);
    LOG
}

pub(crate) fn write_hit(hit: &Hit, out: &mut Writer) -> u8 {
    out.unsigned(hit.time_ns)
        .unsigned(hit.pid)
        .signed(i64::from(hit.tid) - i64::from(hit.pid))
        .unsigned(hit.probe);
    out.count(hit.arguments().len()).unsigned(hit.unknown_mask());
    for value in hit.arguments().flatten() {
        out.signed(value as i64);
    }
    HIT
}

/// `None` if the payload does not hold the fields of its kind.
pub(crate) fn read(kind: u8, payload: &[u8]) -> Option<Record> {
    let input = &mut Reader(payload);
    Some(match kind {
        HEADER => Record::Header(Header {
            recorder: input.string()?,
            architecture: input.string()?,
            monotonic_ns: input.unsigned()?,
            unix_ns: input.signed()?,
            cpus: input.unsigned()?,
            every: input.unsigned()?,
            harness: input.flag()?,
        }),
        PROBE => Record::Probe(Probe {
            id: input.unsigned()?,
            provider: input.string()?,
            name: input.string()?,
            arguments: input
                .list(read_argument)
                .filter(|arguments| arguments.len() <= MAX_ARGUMENTS)?,
            signature: input.string().unwrap_or_default(),
        }),
        TEXT => Record::Text(Text { id: input.unsigned()?, text: input.string()? }),
        PROCESS => Record::Process(Process {
            time_ns: input.unsigned()?,
            pid: input.unsigned()?,
            started_ns: input.flag()?.then_some(input.signed()?),
            from_start: input.flag()?,
            executable: input.string()?,
            version: Some(input.string()?).filter(|version| !version.is_empty()),
            options: input.list(Reader::string)?,
            heap_max: input.unsigned().filter(|&bytes| bytes > 0),
            memory_limit: input.unsigned().filter(|&bytes| bytes > 0),
            is_logged_live: input.flag().unwrap_or(false),
        }),
        ATTACHED => Record::Attached(Attached::new(
            input.unsigned()?,
            input.unsigned()?,
            input.list(Reader::unsigned)?,
        )),
        HIT => Record::Hit(read_hit(input)?),
        LOSS => Record::Loss(Loss::new(
            input.unsigned()?,
            input.unsigned()?,
            input.pid()?,
            input.unsigned()?,
        )),
        LOG => Record::Log(Log::new(input.unsigned()?, input.unsigned()?, input.bytes()?.to_vec())),
        WATERMARK => Record::Watermark(input.unsigned()?),
        EXIT => Record::Exit(Exit {
            time_ns: input.unsigned()?,
            pid: input.unsigned()?,
            status: match (input.unsigned::<u64>()?, input.unsigned()?) {
                (1, code) => ExitStatus::Code(code),
                (2, signal) => ExitStatus::Signal(signal),
                _ => ExitStatus::Unknown,
            },
        }),
        NOTE => Record::Note(Note {
            time_ns: input.unsigned()?,
            pid: input.pid()?,
            text: input.string()?,
        }),
        END => Record::End(End {
            time_ns: input.unsigned()?,
            reason: REASONS.get(input.unsigned::<usize>()?).copied().unwrap_or(EndReason::Other),
            hits: input.unsigned()?,
        }),
        MACHINE => Record::Machine(Machine::read(input)?),
        _ => return None,
    })
}

fn read_argument(input: &mut Reader) -> Option<Argument> {
    let (size, flags) = (input.unsigned()?, input.unsigned::<u64>()?);
    Some(Argument { size, signed: flags & 1 != 0, float: flags & 2 != 0, text: flags & 4 != 0 })
}

fn read_hit(input: &mut Reader) -> Option<Hit> {
    let (time_ns, pid) = (input.unsigned()?, input.unsigned()?);
    let tid = u32::try_from(input.signed()?.checked_add(i64::from(pid))?).ok()?;
    let mut hit = Hit::new(time_ns, pid, tid, input.unsigned()?, &[]);
    let count = input.unsigned().filter(|&count: &usize| count <= MAX_ARGUMENTS)?;
    let unknown: u16 = input.unsigned()?;
    for index in 0..count {
        hit.push(if unknown & (1 << index) == 0 { Some(input.signed()? as u64) } else { None });
    }
    Some(hit)
}
