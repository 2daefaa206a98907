//! Gathers words for each worker into letters.

use crate::exchange::Exchange;
use crate::network::Kind;

/// How much a worker has on its way at once, in words.
#[derive(Clone, Copy)]
pub struct Volume {
    letter: usize,
    round: usize,
}

impl Volume {
    /// For a worker with so many bytes. Long rounds and letters cost less time for each word.
    pub fn new(memory: usize, workers: usize) -> Self {
        let round = (memory / 512).clamp(1 << 10, 1 << 20);
        let letter = (round / workers).clamp(1 << 7, 1 << 14);
        Self { letter, round }
    }
}

pub struct Outbox {
    kind: Kind,
    volume: Volume,
    letters: Vec<Vec<u64>>,
    /// Each letter opens with what this was when the one before it left, or the round began.
    pub heading: u64,
    /// In this round.
    sent: usize,
}

impl Outbox {
    pub fn new(kind: Kind, volume: Volume, workers: usize) -> Self {
        Self {
            kind,
            volume,
            letters: vec![vec![0]; workers],
            heading: 0,
            sent: 0,
        }
    }

    pub fn begin_round(&mut self, heading: u64) {
        (self.heading, self.sent) = (heading, 0);
        self.letters.iter_mut().for_each(|it| it[0] = heading);
    }

    #[inline(always)]
    pub fn push(&mut self, exchange: &Exchange, to: usize, words: &[u64]) {
        let letter = &mut self.letters[to];
        letter.extend_from_slice(words);
        if letter.len() > self.volume.letter {
            self.send(exchange, to);
        }
    }

    /// Whether the round has had its share.
    pub fn is_spent(&self) -> bool {
        self.sent >= self.volume.round
    }

    /// Sends all that waits, and returns whether the round has sent anything.
    pub fn flush(&mut self, exchange: &Exchange) -> bool {
        for to in 0..self.letters.len() {
            if self.letters[to].len() > 1 {
                self.send(exchange, to);
            }
        }
        self.sent > 0
    }

    #[cold]
    fn send(&mut self, exchange: &Exchange, to: usize) {
        let letter = &mut self.letters[to];
        self.sent += letter.len();
        exchange.send(to, self.kind, letter.clone());
        letter.truncate(1);
        letter[0] = self.heading;
    }
}
