//! Which field of a record is the message, which its time, and which name the process.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::Formats;
use crate::decode::envelope::Unwrapped;
use crate::text::calendar::WallTime;

/// No name of a host, pod or file is longer.
const LONGEST_NAME: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Message,
    Time,
    /// Standard output or standard error.
    Channel,
    Host,
    Pod,
    Container,
    Stream,
    Program,
    Pid,
    File,
}

impl Role {
    fn names_process(self) -> bool {
        !matches!(self, Self::Message | Self::Time | Self::Channel)
    }
}

/// A role, and the rank of a field among those that have it.
type Ranked = (Role, (u8, usize));

/// What a name means, and its rank among the names for that; the least is best.
fn meaning(name: &str) -> Option<(Role, u8)> {
    use Role::*;
    Some(match name {
        "log" | "textpayload" | "raw" | "logmessage" | "logentry" => (Message, 0),
        "message" | "line" => (Message, 1),
        "msg" | "body" | "content" | "text" | "shortmessage" => (Message, 2),
        "tsns" | "timeunixnano" | "realtimetimestamp" => (Time, 0),
        "timestamp" | "timegenerated" | "timegeneratedutc" | "messagetime" | "messagetimems" => {
            (Time, 1)
        }
        "time" | "ts" | "date" | "datetime" => (Time, 2),
        "stream" => (Channel, 0),
        "hostname" | "host" | "computer" | "sourcehost" => (Host, 0),
        "instanceid" | "instance" | "nodename" | "node" | "roleinstance" => (Host, 1),
        "podname" | "pod" => (Pod, 0),
        "containername" | "container" => (Container, 0),
        "containerid" | "taskid" | "dyno" => (Container, 1),
        "logstreamname" | "logstream" => (Stream, 0),
        "syslogidentifier" | "ident" | "program" => (Program, 0),
        "servicename" | "service" | "appname" | "app" | "job" | "unit" => (Program, 1),
        "pid" => (Pid, 0),
        "filename" | "filepath" | "source" | "sourcename" => (File, 0),
        _ => return None,
    })
}

/// Goes by the last words of `path`, so `kubernetes.pod.name` and `labels.pod_name` are alike. Of
/// two fields with the same name, the less deeply nested ranks first.
pub(super) fn role_of(path: &str) -> Option<Ranked> {
    let path = path.to_ascii_lowercase();
    let mut words = path.rsplit(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let depth = words.clone().count();
    let last = words.next()?;
    let two = words.next().and_then(|before| meaning(&[before, last].concat()));
    two.or_else(|| meaning(last)).map(|(role, rank)| (role, (rank, depth)))
}

#[derive(Debug)]
pub(super) struct Field {
    path: String,
    role: Option<Ranked>,
    text: String,
    line: u64,
}

impl Field {
    pub(super) fn new(path: &str, text: String, line: u64) -> Self {
        Self { path: path.to_owned(), role: role_of(path), text, line }
    }
}

/// What the records of one file have shown about their fields.
pub(crate) struct Layout {
    pub(super) formats: &'static Formats,
    /// The path of the field that has held GC lines, whatever it is called.
    message: Option<String>,
    /// The last path seen at each place in a record, and its role, which is slow to find.
    roles: Vec<(String, Option<Ranked>)>,
}

impl Layout {
    pub(crate) fn new(formats: &'static Formats) -> Self {
        Self { formats, message: None, roles: Vec::new() }
    }

    /// As [`Field::new`], for the field at `place` in its record.
    pub(super) fn field(&mut self, place: usize, path: &str, text: String, line: u64) -> Field {
        if self.roles.get(place).is_none_or(|(known, _)| known != path) {
            self.roles.resize(self.roles.len().max(place + 1), Default::default());
            self.roles[place] = (path.to_owned(), role_of(path));
        }
        Field { path: path.to_owned(), role: self.roles[place].1, text, line }
    }

    /// Whether some record has held GC lines.
    pub(crate) fn holds_log(&self) -> bool {
        self.message.is_some()
    }

    /// The message of the record whose fields begin at `own`, and its line. The fields before those
    /// are of the records around it, as Loki's labels are.
    pub(super) fn entry(&mut self, all: &[Field], own: usize) -> Option<(Unwrapped<'static>, u64)> {
        let message = self.message(&all[own..])?;
        let channel = best(all, Role::Channel).map(|field| field.text.as_str());
        let partial = message.path == "log" && channel.is_some() && !message.text.ends_with('\n');
        let entry = Unwrapped {
            label: label(all).into_bytes().into(),
            text: message.text.trim_end_matches(['\r', '\n']).as_bytes().to_vec().into(),
            partial,
            ends_line: !partial,
            from_stderr: channel == Some("stderr"),
            received: best(&all[own..], Role::Time).and_then(|field| instant(&field.text)),
        };
        Some((entry, message.line))
    }

    fn message<'a>(&mut self, fields: &'a [Field]) -> Option<&'a Field> {
        let named = best(fields, Role::Message);
        if let Some(path) = &self.message {
            return fields.iter().find(|field| field.path == *path).or(named);
        }
        let found = named
            .into_iter()
            .chain(fields)
            .find(|field| self.formats.claims(field.text.as_bytes()));
        self.message = found.map(|field| field.path.clone());
        found.or(named)
    }
}

fn best(fields: &[Field], role: Role) -> Option<&Field> {
    let fits =
        |field: &&Field| field.role.is_some_and(|own| own.0 == role) && !field.text.is_empty();
    fields.iter().filter(fits).min_by_key(|field| field.role.map(|(_, rank)| rank))
}

fn label(fields: &[Field]) -> String {
    if !fields.iter().any(|field| field.role.is_some_and(|(role, _)| role.names_process())) {
        return String::new();
    }
    let name = |role| {
        let text = best(fields, role)?.text.as_str();
        (text.len() <= LONGEST_NAME && !["stdout", "stderr", "-"].contains(&text)).then_some(text)
    };
    let workload = [Role::Pod, Role::Container, Role::Stream].map(name);
    let host = name(Role::Host).filter(|_| workload[0].is_none());
    if workload.iter().any(Option::is_some) {
        return Vec::from_iter(host.into_iter().chain(workload.into_iter().flatten())).join(" ");
    }
    let process = match (name(Role::Program), name(Role::Pid)) {
        (program, Some(pid)) => Some(format!("{}[{pid}]", program.unwrap_or_default())),
        (program, None) => program.map(str::to_owned),
    };
    let file = name(Role::File).map(without_rotation);
    Vec::from_iter([host, process.as_deref(), file].into_iter().flatten()).join(" ")
}

/// The parts of a rotation are one log.
fn without_rotation(file: &str) -> &str {
    let file = file.trim_end_matches(".current");
    let is_address = file.parse::<std::net::Ipv4Addr>().is_ok();
    let numbered = file.rsplit_once('.').filter(|(_, end)| end.parse::<u32>().is_ok());
    numbered.filter(|_| !is_address).map_or(file, |it| it.0)
}

/// What the field `name` says about which process wrote a line, if it is a field for that.
pub(crate) fn process_name<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    match role_of(name)?.0 {
        Role::File => Some(without_rotation(value)),
        role => role.names_process().then_some(value),
    }
}

/// Whether a cell that has no name is a date, or counts from 1970 in seconds or parts of them.
pub(super) fn is_time(text: &str) -> bool {
    text.len() >= "1000000000".len() && instant(text).is_some()
}

/// A number that grows with time. Its unit is the same all through one export, and does not matter.
fn instant(text: &str) -> Option<i128> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if let Ok(whole) = whole.parse::<u64>() {
        let billionths: u32 = format!("{fraction:0<9.9}").parse().ok()?;
        return Some(i128::from(whole) * 1_000_000_000 + i128::from(billionths));
    }
    let of_kibana = || {
        let local = DateTime::strptime("%b %d, %Y @ %H:%M:%S%.f", text).ok()?;
        Some(Offset::UTC.to_timestamp(local).ok()?.as_nanosecond())
    };
    WallTime::parse(text.as_bytes()).map(|wall| wall.unix.into()).or_else(of_kibana)
}
