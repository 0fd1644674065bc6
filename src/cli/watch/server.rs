//! Serves one page over HTTP, to clients that may be slow, idle, many or verbose.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

/// Past this, the oldest connection is closed. A scrape is over long before it is the oldest.
const MAX_CONNECTIONS: usize = 128;
const LARGEST_REQUEST: usize = 16 << 10;
const MAX_HEADERS: usize = 64;
/// For the whole of a request, and again for the reply.
const PATIENCE: Duration = Duration::from_secs(10);
const STACK_SIZE: usize = 256 << 10;
const TEXT: &str = "text/plain; charset=utf-8";
const METRICS: &str = "text/plain; version=0.0.4; charset=utf-8";

/// `9400` and `:9400` mean loopback.
pub(super) fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    }
    #[cfg(all(target_env = "gnu", target_os = "linux", target_feature = "crt-static"))]
    resolve_without_modules();
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "expected PORT or HOST:PORT, such as 9400 or 0.0.0.0:9400".to_owned())
}

/// A static glibc would load the system's modules for host names, and can crash in them.
#[cfg(all(target_env = "gnu", target_os = "linux", target_feature = "crt-static"))]
#[allow(unsafe_code, reason = "only glibc's own interface can say this")]
fn resolve_without_modules() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: both texts end in a NUL. Arguments are parsed before any other thread starts.
    unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
}

/// The page as it was last published. Clients never hold the lock while they read or write.
#[derive(Clone)]
pub(super) struct Server(Arc<Mutex<Arc<str>>>);

impl Server {
    /// Serves until the process ends. Returns the address too, whose port may have been left open.
    pub(super) fn start(address: SocketAddr, page: String) -> io::Result<(Self, SocketAddr)> {
        let listener = TcpListener::bind(address)?;
        let (server, address) = (Self(Arc::new(Mutex::new(page.into()))), listener.local_addr()?);
        let serving = server.clone();
        thread::Builder::new().spawn(move || serving.accept(&listener))?;
        Ok((server, address))
    }

    pub(super) fn publish(&self, page: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = page.into();
    }

    fn accept(&self, listener: &TcpListener) {
        let mut open = VecDeque::<Weak<TcpStream>>::new();
        loop {
            let accepted = listener.accept();
            open.retain(|stream| stream.strong_count() > 0);
            // A failure is most likely for want of file descriptors.
            if (open.len() >= MAX_CONNECTIONS || accepted.is_err())
                && let Some(oldest) = open.pop_front().and_then(|stream| stream.upgrade())
            {
                let _ = oldest.shutdown(Shutdown::Both);
            }
            let Ok((stream, _)) = accepted else {
                thread::sleep(Duration::from_millis(10));
                continue;
            };
            let (stream, server) = (Arc::new(stream), self.clone());
            open.push_back(Arc::downgrade(&stream));
            // Whatever fails concerns that client alone.
            let _ =
                thread::Builder::new().stack_size(STACK_SIZE).spawn(move || server.serve(&stream));
        }
    }

    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let deadline = Instant::now() + PATIENCE;
        let (mut request, mut length) = (vec![0; LARGEST_REQUEST], 0);
        let reply = loop {
            length += read_before(deadline, stream, &mut request[length..])?;
            if let Some(reply) = self.reply_to(&request[..length]) {
                break reply;
            }
        };
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.write_all(reply.as_bytes())?;
        stream.shutdown(Shutdown::Write)?;
        // Closing with some of the request unread would reset the connection, and lose the reply.
        for _ in 0..MAX_HEADERS {
            read_before(deadline, stream, &mut request)?;
        }
        Ok(())
    }

    /// `None` if more of the request is needed.
    fn reply_to(&self, request: &[u8]) -> Option<String> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        let outcome = parsed.parse(request);
        let path = parsed.path.and_then(|target| target.split('?').next());
        let page;
        let (status, kind, body) = match (outcome, parsed.method) {
            (Ok(httparse::Status::Partial), _) if request.len() < LARGEST_REQUEST => return None,
            (Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders), _) => {
                ("431 Request Header Fields Too Large", TEXT, "The request is too large.\n")
            }
            (Err(_), _) => ("400 Bad Request", TEXT, "That is not an HTTP/1 request.\n"),
            (Ok(_), Some("GET" | "HEAD")) if path == Some("/metrics") => {
                page = Arc::clone(&self.0.lock().unwrap_or_else(PoisonError::into_inner));
                ("200 OK", METRICS, &*page)
            }
            (Ok(_), Some("GET" | "HEAD")) => {
                ("404 Not Found", TEXT, "The metrics are at /metrics.\n")
            }
            (Ok(_), _) => ("405 Method Not Allowed", TEXT, "Only GET and HEAD are served.\n"),
        };
        Some(format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
             Allow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
            body.len(),
            if parsed.method == Some("HEAD") { "" } else { body }
        ))
    }
}

/// Reads at least one byte.
fn read_before(deadline: Instant, mut stream: &TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
    // A timeout of zero is refused, which serves as the error for a deadline that has passed.
    stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
    match stream.read(buffer)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        length => Ok(length),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_port_means_loopback() {
        let parsed = |text| address(text).map(|address| address.to_string());
        assert_eq!(parsed("9400").as_deref(), Ok("127.0.0.1:9400"));
        assert_eq!(parsed(":9400").as_deref(), Ok("127.0.0.1:9400"));
        assert_eq!(parsed("0.0.0.0:9400").as_deref(), Ok("0.0.0.0:9400"));
        assert_eq!(parsed("[::1]:9400").as_deref(), Ok("[::1]:9400"));
        assert!(["", "99999", "127.0.0.1"].iter().all(|text| address(text).is_err()));
    }
}
