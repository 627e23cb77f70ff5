//! The simulator's HTTP: the same answer in any pieces, and any body as it was sent.

use usot_fuzz::Pieces;

use crate::http::{Refusal, read_body};

const ROUTE: &str = "/call";

fn read(request: &[u8], piece_len: usize) -> Option<Result<Vec<u8>, Refusal>> {
    read_body(&mut Pieces(request, piece_len), ROUTE).ok()
}

pub(crate) fn hold(input: &[u8], piece_len: usize) {
    assert_eq!(read(input, piece_len), read(input, usize::MAX));

    let head = format!("PUT {ROUTE} HTTP/1.1\r\ncontent-LENGTH: {}\r\n\r\n", input.len());
    let request = [head.as_bytes(), input].concat();
    assert_eq!(read(&request, head.len() / 2 + piece_len), Some(Ok(input.into())));
    assert_eq!(read(&request[..request.len() - 1], usize::MAX), None);
}
