//! Passes items from nodes to their successors, in rounds, until no worker has a node left to visit.

use crate::exchange::{Exchange, Fallible};
use crate::network::Kind;
use crate::outbox::{Outbox, Volume};
use pml_search::End;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Between two looks for letters.
const VISITS_AT_ONCE: usize = 256;

/// One computation over the graph, whose items are `N` words long.
pub trait Wave<const N: usize> {
    /// Takes a node that waits, if there is one, and sends an item to the owner of each successor.
    fn visit(&mut self, send: impl FnMut(usize, [u64; N])) -> bool;

    /// It may make a node wait.
    fn take(&mut self, from: usize, item: [u64; N]) -> Fallible<()>;
}

pub struct Flood<'a, 'p> {
    pub exchange: &'a mut Exchange<'p>,
    outbox: Outbox,
    stop: &'a AtomicBool,
}

impl<'a, 'p> Flood<'a, 'p> {
    pub fn new(exchange: &'a mut Exchange<'p>, volume: Volume, stop: &'a AtomicBool) -> Self {
        Self {
            outbox: Outbox::new(Kind::Items, volume, exchange.workers),
            exchange,
            stop,
        }
    }

    pub fn run<const N: usize>(&mut self, wave: &mut impl Wave<N>) -> Fallible<()> {
        loop {
            if self.stop.load(Relaxed) {
                return Err(End::Stopped);
            }
            self.outbox.begin_round(0);
            let mut has_more = true;
            while has_more && !self.outbox.is_spent() {
                let (outbox, exchange) = (&mut self.outbox, &*self.exchange);
                let mut send = |to, item: [u64; N]| outbox.push(exchange, to, &item);
                has_more = (0..VISITS_AT_ONCE).all(|_| wave.visit(&mut send));
                // Only a round in which nobody sends is the last, so what this wakes is not missed.
                self.take_letters(wave)?;
            }
            let has_sent = self.outbox.flush(self.exchange);
            self.exchange.report(&[has_sent.into()], false);
            self.take_letters(wave)?;
            if self.exchange.next_round()?.iter().all(|it| *it == [0]) {
                return Ok(());
            }
        }
    }

    fn take_letters<const N: usize>(&mut self, wave: &mut impl Wave<N>) -> Fallible<()> {
        while let Some(letter) = self.exchange.receive()? {
            let items = letter.words.get(1..).map(<[u64]>::as_chunks);
            let (Kind::Items, Some((items, []))) = (letter.kind, items) else {
                return Err(self.exchange.malformed(letter.from));
            };
            (items.iter()).try_for_each(|&item| wave.take(letter.from, item))?;
        }
        Ok(())
    }
}
