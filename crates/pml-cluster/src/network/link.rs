//! A connection as timely sees it, which never fails and carries only whole, well-addressed messages.
//!
//! timely panics at anything else. So a failure becomes a last letter that says what went wrong, and
//! then the end of the stream.

use super::{Kind, Letter, words_of};
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use timely_communication::Bytesable;
use timely_communication::allocator::zero_copy::stream::Stream;
use timely_communication::networking::MessageHeader;

/// The only one that is allocated.
pub const CHANNEL: usize = 0;
/// A peer sends many heartbeats in this time, whatever its search is doing.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(8);
const LONGEST_MESSAGE: u64 = 1 << 28;

pub struct Link {
    stream: Arc<TcpStream>,
    reader: BufReader<Shared>,
    rank: usize,
    /// The other end, in words.
    peer: String,
    bytes_sent: Arc<AtomicU64>,
    /// What timely has yet to read.
    unread: Cursor<Vec<u8>>,
    has_ended: bool,
}

/// Spares a file descriptor for each of timely's threads.
struct Shared(Arc<TcpStream>);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Link {
    pub fn new(stream: Arc<TcpStream>, rank: usize, peer: String, sent: Arc<AtomicU64>) -> Self {
        // It fails only on a socket that is closed, which the first read shows.
        let _ = stream.set_read_timeout(Some(LONGEST_SILENCE));
        Self {
            reader: BufReader::new(Shared(Arc::clone(&stream))),
            stream,
            rank,
            peer,
            bytes_sent: sent,
            unread: Cursor::default(),
            has_ended: false,
        }
    }

    fn read_message(&mut self) -> io::Result<()> {
        let mut fields = [[0; 8]; 6];
        self.reader.read_exact(fields.as_flattened_mut())?;
        let [_, _, _, _, length, _] = fields.map(u64::from_be_bytes);
        match length {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            LONGEST_MESSAGE.. => return Err(ErrorKind::InvalidData.into()),
            _ => self.write_header(length as usize),
        }
        let bytes = self.unread.get_mut();
        let start = bytes.len();
        bytes.resize(start + length as usize, 0);
        self.reader.read_exact(&mut bytes[start..])
    }

    fn write_header(&mut self, length: usize) {
        let header = MessageHeader {
            channel: CHANNEL,
            source: 0,
            target_lower: self.rank,
            target_upper: self.rank + 1,
            length,
            seqno: 0,
        };
        (header.write_to(self.unread.get_mut())).expect("a vector takes it");
    }

    fn end(&mut self, why: &io::Error) {
        let (peer, seconds) = (&self.peer, LONGEST_SILENCE.as_secs());
        let reason = match why.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("{peer} was silent for {seconds} seconds")
            }
            ErrorKind::InvalidData => format!("{peer} sent a malformed message"),
            _ => format!("the connection to {peer} was lost"),
        };
        let letter = Letter::notice(Kind::Fault, words_of(reason.as_bytes()));
        self.unread.get_mut().clear();
        self.write_header(letter.length_in_bytes());
        letter.into_bytes(self.unread.get_mut());
        self.write_header(0);
        self.has_ended = true;
        // That frees a writer which waits for the peer.
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 && !self.has_ended {
            self.unread.set_position(0);
            self.unread.get_mut().clear();
            if let Err(why) = self.read_message() {
                self.end(&why);
            }
        }
        self.unread.read(buffer)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes_sent.fetch_add(bytes.len() as u64, Relaxed);
        if (&*self.stream).write_all(bytes).is_err() {
            // Nothing may follow a gap. The readers at both ends report it.
            let _ = self.stream.shutdown(Shutdown::Write);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        let (stream, sent) = (Arc::clone(&self.stream), Arc::clone(&self.bytes_sent));
        Ok(Self::new(stream, self.rank, self.peer.clone(), sent))
    }

    /// It always blocks.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.stream.shutdown(how).or(Ok(()))
    }
}
