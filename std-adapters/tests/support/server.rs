//! A loopback server for HTTP and WebSocket, which does what a test tells it to.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use tungstenite::WebSocket;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// How many requests for this target came before.
    pub(crate) earlier: usize,
    pub(crate) method: String,
    pub(crate) target: String,
    pub(crate) body: String,
    head: String,
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

pub(crate) struct Peer {
    pub(crate) request: Request,
    pub(crate) stream: TcpStream,
}

impl Peer {
    fn read(mut stream: TcpStream) -> Option<Self> {
        let (mut head, mut byte) = (String::new(), [0]);
        while !head.ends_with("\r\n\r\n") {
            stream.read_exact(&mut byte).ok()?;
            head.push(byte[0].into());
        }
        let mut words = head.split(' ').map(String::from);
        let (method, target) = (words.next()?, words.next()?);
        let mut request = Request { earlier: 0, method, target, body: String::new(), head };
        let len = request.header("content-length").map_or(Ok(0), str::parse).ok()?;
        (&stream).take(len).read_to_string(&mut request.body).ok()?;
        Some(Self { request, stream })
    }

    pub(crate) fn reply(mut self, status: u16, body: &str) {
        let head = format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
        let _ = self.stream.write_all((head + body).as_bytes());
    }

    pub(crate) fn upgrade(mut self) -> WebSocket<TcpStream> {
        let key = derive_accept_key(self.request.header("sec-websocket-key").unwrap().as_bytes());
        let head = "HTTP/1.1 101 -\r\nConnection: Upgrade\r\nUpgrade: websocket";
        let _ = write!(self.stream, "{head}\r\nSec-WebSocket-Accept: {key}\r\n\r\n");
        WebSocket::from_raw_socket(self.stream, Role::Server, None)
    }
}

/// Keeps a connection open and answers nothing, pings included, until the client leaves.
pub(crate) fn ignore(mut stream: &TcpStream) {
    let _ = std::io::copy(&mut stream, &mut std::io::sink());
}

pub(crate) struct Server {
    address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub(crate) fn start(serve: impl Fn(Peer) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let server = Self { address, requests: Arc::default() };
        let (requests, serve) = (server.requests.clone(), Arc::new(serve));
        thread::spawn(move || {
            for mut peer in listener.incoming().flatten().filter_map(Peer::read) {
                let (mut requests, serve) = (requests.lock().unwrap(), serve.clone());
                let earlier = requests.iter().filter(|other| other.target == peer.request.target);
                peer.request.earlier = earlier.count();
                requests.push(peer.request.clone());
                thread::spawn(move || serve(peer));
            }
        });
        server
    }

    pub(crate) fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
