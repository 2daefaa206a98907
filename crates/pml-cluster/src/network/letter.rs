//! What one worker sends another. Workers are the threads of all processes, in order of rank.

use std::io::Write;
use timely_bytes::arc::Bytes;
use timely_communication::Bytesable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Keys for their owner to store, and the ids that it gave them.
    States,
    Ids,
    /// What passes along the edges of the graph.
    Items,

    /// Each of these ends its sender's round. The second asks the others to end theirs.
    Report,
    UrgentReport,
    Failure,

    /// Between searches, from rank 0 and back to it.
    Order,
    /// Each of these ends the cluster. The first has how rank 0 ended, and the second a reason.
    Dismissal,
    Fault,
    Heartbeat,
    Malformed,
}

impl Kind {
    const ALL: [Kind; 10] = {
        use Kind::*;
        [
            States,
            Ids,
            Items,
            Report,
            UrgentReport,
            Failure,
            Order,
            Dismissal,
            Fault,
            Heartbeat,
        ]
    };
}

#[derive(Debug)]
pub struct Letter {
    pub kind: Kind,
    pub from: usize,
    pub to: usize,
    pub words: Vec<u64>,
}

impl Letter {
    /// For a whole process.
    pub fn notice(kind: Kind, words: Vec<u64>) -> Self {
        let (from, to) = (0, 0);
        Self {
            kind,
            from,
            to,
            words,
        }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (head, body) = bytes.split_first_chunk::<8>()?;
        let [kind, from, to, _]: [u16; 4] = bytemuck::cast(*head);
        let (words, []) = body.as_chunks() else {
            return None;
        };
        Some(Self {
            kind: *Kind::ALL.get(usize::from(kind))?,
            from: from.into(),
            to: to.into(),
            words: words.iter().map(|&it| u64::from_ne_bytes(it)).collect(),
        })
    }
}

impl Bytesable for Letter {
    fn from_bytes(bytes: Bytes) -> Self {
        Self::decode(&bytes).unwrap_or(Self::notice(Kind::Malformed, Vec::new()))
    }

    fn length_in_bytes(&self) -> usize {
        8 + size_of_val(&self.words[..])
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        let head = [self.kind as u16, self.from as u16, self.to as u16, 0];
        (writer.write_all(bytemuck::bytes_of(&head)))
            .and_then(|()| writer.write_all(bytemuck::cast_slice(&self.words)))
            .expect("the buffer has room for it");
    }
}

/// The length, and then the bytes.
pub fn words_of(bytes: &[u8]) -> Vec<u64> {
    let mut words = vec![bytes.len() as u64; 1 + bytes.len().div_ceil(8)];
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

pub fn bytes_in(words: &[u64]) -> Option<&[u8]> {
    let (&length, rest) = words.split_first()?;
    bytemuck::cast_slice(rest).get(..usize::try_from(length).ok()?)
}
