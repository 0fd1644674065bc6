//! Recording a runtime that sends its events over a Unix socket. Each process has a thread, since
//! a runtime may take long to answer.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use gcscope_model::launch::Service;

use super::procfs;
use super::scratch::set_mode;
use super::sys::process::peer;

const PATIENCE: Duration = Duration::from_secs(20);
/// How often a silent stream looks whether it should stop.
const TICK: Duration = Duration::from_millis(20);

pub(super) enum Event {
    Began,
    Bytes(Vec<u8>),
    Failed(io::Error),
}

/// The events of one process. Dropping it stops them.
pub(super) struct Events {
    received: Receiver<Event>,
    stop: Arc<AtomicBool>,
}

impl Events {
    /// Returns once a running process has begun to send.
    pub(super) fn attach(pid: u32, service: &'static Service) -> io::Result<Self> {
        let (directory, start) =
            (service.socket)(&procfs::process(pid).ok_or(ErrorKind::NotFound)?);
        let directory = procfs::directory(pid, &directory)?;
        let connect = move |_: &AtomicBool| {
            let files = fs::read_dir(procfs::path_of(&directory))?.flatten();
            // An earlier process with the same id may have left its socket, and anyone can make one.
            files
                .filter(|file| file.file_name().as_encoded_bytes().starts_with(start.as_bytes()))
                .filter(|file| file.file_type().is_ok_and(|kind| !kind.is_symlink()))
                .filter_map(|file| UnixStream::connect(file.path()).ok())
                .find(|stream| peer(stream).is_ok_and(|peer| peer == pid))
                .ok_or_else(|| io::Error::other(service.if_closed))
        };
        let events = Self::start(service, false, connect);
        match events.received.recv() {
            Ok(Event::Failed(error)) => Err(error),
            _ => Ok(events),
        }
    }

    fn start(
        service: &'static Service,
        is_waiting: bool,
        connect: impl FnMut(&AtomicBool) -> io::Result<UnixStream> + Send + 'static,
    ) -> Self {
        let ((sender, received), stop) = (mpsc::channel(), Arc::<AtomicBool>::default());
        let mut client = Client { service, connect, sender, stop: stop.clone() };
        std::thread::spawn(move || {
            if let Err(error) = client.copy(is_waiting) {
                let _ = client.sender.send(Event::Failed(error));
            }
        });
        Self { received, stop }
    }

    /// With `to_the_end`, it stops the events and waits for the last of them.
    pub(super) fn next(&self, to_the_end: bool) -> Option<Event> {
        self.stop.fetch_or(to_the_end, Ordering::Relaxed);
        if to_the_end { self.received.recv().ok() } else { self.received.try_recv().ok() }
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

struct Client<C> {
    service: &'static Service,
    connect: C,
    sender: Sender<Event>,
    stop: Arc<AtomicBool>,
}

impl<C: FnMut(&AtomicBool) -> io::Result<UnixStream>> Client<C> {
    fn send(&mut self, request: &[u8]) -> io::Result<UnixStream> {
        let mut stream = (self.connect)(&self.stop)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(request).map(|()| stream)
    }

    fn ask(&mut self, request: &[u8]) -> io::Result<(UnixStream, Vec<u8>)> {
        let mut stream = self.send(request)?;
        match (self.service.read_answer)(&mut stream) {
            Ok(answer) => Ok((stream, answer)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                Err(io::Error::new(ErrorKind::TimedOut, "it did not answer; is it suspended?"))
            }
            Err(error) => Err(error),
        }
    }

    fn copy(&mut self, is_waiting: bool) -> io::Result<()> {
        let mut started = Err(ErrorKind::Unsupported.into());
        for request in (self.service.start)() {
            if started.as_ref().is_err_and(|it: &io::Error| it.kind() != ErrorKind::TimedOut) {
                started = self.ask(&request);
            }
        }
        if started.is_ok() {
            let _ = self.sender.send(Event::Began);
        }
        if is_waiting {
            self.ask(&(self.service.resume)())?;
        }
        let (mut stream, answer) = started?;
        stream.set_read_timeout(Some(TICK))?;
        let (mut filter, mut buffer, mut stopping) = ((self.service.filter)(), [0; 1 << 16], None);
        loop {
            match stream.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(count) => {
                    let bytes = filter.pass(buffer[..count].to_vec())?;
                    if !bytes.is_empty() {
                        let _ = self.sender.send(Event::Bytes(bytes));
                    }
                    continue;
                }
                Err(error) if error.kind() == ErrorKind::ConnectionReset => return Ok(()),
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(error) => return Err(error),
            }
            if self.stop.load(Ordering::Relaxed) {
                // The answer comes only after the last events, so it is not waited for.
                let request = || (Instant::now(), self.send(&(self.service.stop)(&answer)));
                if stopping.get_or_insert_with(request).0.elapsed() > PATIENCE / 4 {
                    return Err(io::Error::other("it did not send its last events"));
                }
            }
        }
    }
}

/// Once `stop` is set, the recorder is waiting for this thread and accepts no more.
fn next_connection(
    connections: &Receiver<UnixStream>,
    stop: &AtomicBool,
) -> io::Result<UnixStream> {
    loop {
        match connections.recv_timeout(TICK) {
            Ok(stream) => return Ok(stream),
            Err(mpsc::RecvTimeoutError::Timeout) if !stop.load(Ordering::Relaxed) => {}
            Err(_) => return Err(io::Error::new(ErrorKind::TimedOut, "it had not started yet")),
        }
    }
}

/// The socket that launched runtimes connect to. Each connects again after every request.
pub(super) struct Port {
    service: &'static Service,
    listener: UnixListener,
    /// By its greeting, where to hand a runtime's connections.
    known: HashMap<Vec<u8>, Sender<UnixStream>>,
    /// Connections that no thread wants. Closing one would only bring the next.
    unwanted: Vec<Receiver<UnixStream>>,
}

impl Port {
    pub(super) fn open(directory: &Path, service: &'static Service) -> io::Result<Self> {
        let path = directory.join(service.port);
        let _ = fs::remove_file(&path);
        let listener = UnixListener::bind(&path)?;
        listener.set_nonblocking(true)?;
        set_mode(&path, 0o666)?;
        Ok(Self { service, listener, known: HashMap::new(), unwanted: Vec::new() })
    }

    fn accept(&self) -> Vec<(UnixStream, Vec<u8>)> {
        let greeted = |mut stream: UnixStream| {
            let mut greeting = vec![0; self.service.greeting_length];
            stream.set_read_timeout(Some(PATIENCE / 4)).ok()?;
            stream.read_exact(&mut greeting).ok().map(|()| (stream, greeting))
        };
        self.listener.incoming().map_while(Result::ok).filter_map(greeted).collect()
    }

    /// Starts the events of the runtimes that have newly connected, and returns them by process.
    pub(super) fn newcomers(&mut self) -> Vec<(u32, Events)> {
        let mut new = Vec::new();
        for (stream, greeting) in self.accept() {
            let Ok(pid) = peer(&stream) else { continue };
            let sender = self.known.entry(greeting).or_insert_with(|| {
                let (sender, connections) = mpsc::channel();
                let connect = move |stop: &AtomicBool| next_connection(&connections, stop);
                new.push((pid, Events::start(self.service, true, connect)));
                sender
            });
            // Its thread may have failed before it could let the runtime go on.
            if let Err(mpsc::SendError(mut stream)) = sender.send(stream) {
                let _ = stream.write_all(&(self.service.resume)());
                let (to_nobody, unwanted) = mpsc::channel();
                *sender = to_nobody;
                self.unwanted.push(unwanted);
            }
        }
        new
    }

    /// Lets the runtimes that are waiting go on unrecorded.
    pub(super) fn resume_all(&self) {
        for (mut stream, _) in self.accept() {
            let _ = stream.write_all(&(self.service.resume)());
            let _ = (self.service.read_answer)(&mut stream);
        }
    }
}
