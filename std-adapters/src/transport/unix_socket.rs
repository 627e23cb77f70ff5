use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use socket2::{Domain, SockAddr, Socket, Type};

use super::connection::{Connection, Listener};
use super::socket::Stream;

const BACKLOG: i32 = 16;

struct Served {
    socket: Socket,
    path: PathBuf,
    inode: u64,
}

pub(super) fn listen(path: &str) -> io::Result<Box<dyn Listener>> {
    let path = Path::new(path);
    let address = SockAddr::unix(path)?;
    remove_if_dead(path, &address)?;
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    socket.bind(&address)?;
    let served = Served { socket, path: path.into(), inode: fs::symlink_metadata(path)?.ino() };
    // Nobody can connect before `listen`, so no other user gets in before the mode is set.
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    served.socket.listen(BACKLOG)?;
    served.socket.set_nonblocking(true)?;
    Ok(Box::new(served))
}

/// Clears away the socket of a server that was killed, and nothing else.
fn remove_if_dead(path: &Path, address: &SockAddr) -> io::Result<()> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(()) };
    if !metadata.file_type().is_socket() {
        return Err(io::Error::new(
            ErrorKind::InvalidInput,
            "a file that is not a socket is in the way",
        ));
    }
    let probe = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    probe.set_nonblocking(true)?;
    match probe.connect(address) {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
        _ => Err(io::Error::new(ErrorKind::AddrInUse, "another program is serving it")),
    }
}

impl Listener for Served {
    fn accept(&mut self) -> io::Result<Box<dyn Connection>> {
        Ok(Box::new(Stream::new(self.socket.accept()?.0)?))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|metadata| metadata.ino() == self.inode) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
