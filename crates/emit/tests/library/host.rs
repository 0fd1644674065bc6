//! Outputs never hurt the collector.

use std::io::{self, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use gcscope_emit::{
    Cause, Emitter, Error, Event, EventKind, Jfr, Name, Output, PauseKind, Scope, VerboseXml,
};

const PATIENCE: Duration = Duration::from_secs(60);

/// A disk with limited room.
#[derive(Clone)]
struct Disk {
    bytes: Arc<Mutex<Vec<u8>>>,
    room: Arc<AtomicUsize>,
}

impl Disk {
    fn new(room: usize) -> Self {
        Self { bytes: Arc::default(), room: Arc::new(room.into()) }
    }

    fn contents(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        assert_eq!(thread::current().name(), Some("gcscope-emit"));
        let mut held = self.bytes.lock().unwrap();
        match bytes.len().min(self.room.load(SeqCst) - held.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            fitting => held.write(&bytes[..fitting]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Calls<F>(F);

impl<F: FnMut(&Event) + Send + 'static> Output for Calls<F> {
    fn event(&mut self, event: &Event) {
        self.0(event);
    }
}

fn collect(emitter: &Emitter) {
    let cycle = emitter.cycle(Scope::Whole, Cause::Explicit);
    cycle.pause(PauseKind::Full).end();
}

#[test]
fn nothing_is_written_inside_a_pause() {
    let (emitter, disks) = (Emitter::new("test"), [(); 2].map(|()| Disk::new(usize::MAX)));
    let cycle = emitter.cycle(Scope::Whole, Cause::Explicit);
    let pause = cycle.pause(PauseKind::Full);
    // Attaching and flushing both ask for a write at once.
    emitter.attach(VerboseXml::new(disks[0].clone())).unwrap();
    emitter.attach(Jfr::new(disks[1].clone())).unwrap();
    let (seen, wait) = mpsc::channel();
    emitter.attach(Calls(move |_: &Event| _ = seen.send(()))).unwrap();
    wait.recv_timeout(PATIENCE).unwrap();
    assert!(matches!(emitter.flush(Duration::from_millis(200)), Err(Error::TimedOut)));
    assert!(disks.iter().all(|disk| disk.contents().is_empty()));
    pause.end();
    emitter.flush(PATIENCE).unwrap();
    assert!(disks.iter().all(|disk| !disk.contents().is_empty()));
}

#[test]
fn a_disk_that_fills_is_counted_and_loses_nothing_once_it_has_room() {
    let (emitter, full, roomy) = (Emitter::new("test"), Disk::new(1000), Disk::new(usize::MAX));
    let outputs =
        [&full, &roomy].map(|disk| emitter.attach(VerboseXml::new(disk.clone())).unwrap());
    (0..10).for_each(|_| collect(&emitter));
    assert!(matches!(emitter.flush(PATIENCE), Err(Error::Write)));
    assert_eq!(full.contents().len(), 1000);
    assert!(emitter.losses().failed_writes > 0);

    full.room.store(usize::MAX, SeqCst);
    assert_eq!(outputs.map(|output| emitter.detach(output)), [true; 2]);
    _ = emitter.flush(PATIENCE);
    let [full, roomy] = [full, roomy].map(|disk| String::from_utf8(disk.contents()).unwrap());
    let ends = |text: &str| {
        Vec::from_iter(text.lines().filter(|line| line.contains("-end ")).map(String::from))
    };
    assert_eq!((ends(&full), full.lines().count()), (ends(&roomy), roomy.lines().count()));
    assert_eq!(full.matches("<exclusive-end").count(), 10);
}

#[test]
#[cfg(target_os = "linux")]
fn dev_full_fails_every_flush_and_stops_nothing() {
    for settings in ["xml=/dev/full", "jfr=/dev/full"] {
        let emitter = Emitter::new("test");
        emitter.configure(settings).unwrap();
        for round in 1..=3 {
            collect(&emitter);
            assert!(matches!(emitter.flush(PATIENCE), Err(Error::Write)));
            assert!(emitter.losses().failed_writes >= round);
        }
    }
}

#[test]
fn a_stuck_output_costs_events_which_are_counted_and_placed() {
    let emitter = Emitter::builder("test").queue_capacity(16).build();
    let ((release, stuck), (log, logged)) = (mpsc::channel::<()>(), mpsc::channel());
    let output = move |event: &Event| {
        _ = stuck.recv();
        log.send(event.kind).unwrap();
    };
    emitter.attach(Calls(output)).unwrap();
    let name = Name::new("packet");
    (0..100).for_each(|_| emitter.packet(0, 0, name).end());
    collect(&emitter);
    collect(&emitter);
    assert_eq!(emitter.losses().dropped_events, 88 + 4);
    drop(release);
    emitter.flush(PATIENCE).unwrap();
    drop(emitter);
    let kinds: Vec<_> = logged.iter().collect();
    assert!(matches!(
        kinds[13..],
        [
            EventKind::Lost { packets: 88, others: 0, .. },
            EventKind::CycleBegin(_),
            EventKind::PauseBegin { .. },
            EventKind::PauseEnd { .. },
            EventKind::CycleEnd { .. },
            EventKind::Lost { packets: 0, others: 4, .. },
            EventKind::Closed,
            EventKind::Detached,
        ]
    ));
}

#[test]
fn an_output_that_panics_is_counted_and_the_others_go_on() {
    let (emitter, disk) = (Emitter::new("test"), Disk::new(usize::MAX));
    emitter.attach(Calls(|_: &Event| panic!("on purpose"))).unwrap();
    emitter.attach(VerboseXml::new(disk.clone())).unwrap();
    _ = emitter.flush(PATIENCE);
    collect(&emitter);
    emitter.flush(PATIENCE).unwrap();
    assert_eq!(emitter.losses().failed_writes, 1);
    assert!(String::from_utf8(disk.contents()).unwrap().contains("<exclusive-end"));
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let emitter = Emitter::new("test");
    for (settings, named) in [
        ("xml=stderr,html=a", "\"html=a\""),
        ("xml=", "\"xml=\""),
        ("xml=a;jfr=b", "commas"),
        ("xml=a probes=off", "commas"),
        ("xml=on", "\"xml=on\": expected xml=FILE"),
        ("xml=OFF", "\"xml=OFF\""),
        ("jfr=stderr", "jfr=FILE|off"),
        ("jfr= a", "\"jfr= a\""),
        ("probes=maybe", "probes=on|off"),
        ("xml=a,xml-rotate=0x5", "FILESxCYCLES"),
        ("xml=stderr,xml-rotate=2x5", "needs xml=FILE"),
        ("jfr=no/such/place", "cannot create no/such/place"),
    ] {
        let error = emitter.configure(settings).unwrap_err().to_string();
        assert!(error.contains(named) && !emitter.is_active(), "{error}");
    }
}
