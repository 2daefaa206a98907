//! One worker's part in the rounds that all workers go through together.
//!
//! In a round a worker sends what it likes, and then a report to everybody. The round is over for it
//! once it has all reports, and so all that was sent before them. What a worker sends after its report
//! belongs to the next round. Invariant: whatever decides which round comes next is computed from the
//! reports alone, so all workers take the same way.

use crate::network::{Ending, Kind, Letter, Post};
use pml_search::End;
use std::collections::VecDeque;

/// The error is the reason why the search cannot go on. If the cluster has ended, it is `Halted`.
pub type Fallible<T> = Result<T, End>;

/// A worker fails with a place in this list, and the last one among all workers stands.
const FAILURES: [End; 4] = [
    End::Stopped,
    End::OutOfMemory,
    End::Halted,
    End::Inconsistent("a part of the cluster's search contradicted itself"),
];

pub struct Exchange<'a> {
    post: &'a Post,
    pub worker: usize,
    pub workers: usize,
    reports: Vec<Option<Vec<u64>>>,
    awaited: usize,
    has_reported: bool,
    is_urged: bool,
    /// Letters of this round that came early, and those of the next.
    early: VecDeque<Letter>,
    next: VecDeque<Letter>,
    failure: Option<usize>,
    /// Whether the last round failed, which all workers know.
    has_failed: bool,
}

impl From<&Ending> for End {
    fn from(_: &Ending) -> End {
        End::Halted
    }
}

impl<'a> Exchange<'a> {
    pub fn new(post: &'a Post, thread: usize) -> Self {
        let workers = post.workers();
        Self {
            post,
            worker: post.rank() * post.threads() + thread,
            workers,
            reports: vec![None; workers],
            awaited: workers,
            has_reported: false,
            is_urged: false,
            early: VecDeque::new(),
            next: VecDeque::new(),
            failure: None,
            has_failed: false,
        }
    }

    pub fn is_leader(&self) -> bool {
        self.worker == 0
    }

    pub fn send(&self, to: usize, kind: Kind, words: Vec<u64>) {
        let from = self.worker;
        self.post.send(Letter {
            kind,
            from,
            to,
            words,
        });
    }

    /// Ends the cluster, because of what this worker's process did.
    pub fn blame(&self, worker: usize, deed: &str) -> End {
        self.post.blame(worker, deed).into()
    }

    pub fn refuse(&self, worker: usize, deed: &str) -> End {
        self.post.refuse(worker, deed).into()
    }

    pub fn malformed(&self, worker: usize) -> End {
        self.blame(worker, "sent a malformed message")
    }

    /// Whether somebody has asked for this round to end.
    pub fn is_urged(&self) -> bool {
        self.is_urged
    }

    pub fn report(&mut self, words: &[u64], is_urgent: bool) {
        match is_urgent {
            true => self.broadcast(Kind::UrgentReport, words),
            false => self.broadcast(Kind::Report, words),
        }
    }

    fn broadcast(&mut self, kind: Kind, words: &[u64]) {
        self.has_reported = true;
        (0..self.workers).for_each(|to| self.send(to, kind, words.to_vec()));
    }

    /// The next letter of this round. Before the worker's own report it takes only what has come, and
    /// after that it waits until the round is over.
    pub fn receive(&mut self) -> Fallible<Option<Letter>> {
        let thread = self.worker % self.post.threads();
        while self.awaited > 0 {
            let letter = match self.early.pop_front() {
                Some(letter) => letter,
                None if self.has_reported => self.post.receive(Some(thread))?,
                None => match self.post.try_receive(thread)? {
                    Some(letter) => letter,
                    None => break,
                },
            };
            match (letter.kind, &letter.words[..]) {
                _ if self.reports[letter.from].is_some() => {
                    self.next.push_back(letter);
                    continue;
                }
                (Kind::Report | Kind::UrgentReport, _) => {}
                (Kind::Failure, &[place]) if place < FAILURES.len() as u64 => {
                    self.failure = self.failure.max(Some(place as usize));
                }
                (Kind::Failure, _) => return Err(self.malformed(letter.from)),
                _ => return Ok(Some(letter)),
            }
            self.is_urged |= letter.kind != Kind::Report;
            self.reports[letter.from] = Some(letter.words);
            self.awaited -= 1;
        }
        Ok(None)
    }

    /// After the worker's report, gives everybody's. Letters that were not taken are dropped.
    pub fn next_round(&mut self) -> Fallible<Vec<Vec<u64>>> {
        while self.receive()?.is_some() {}
        self.next.append(&mut self.early);
        std::mem::swap(&mut self.early, &mut self.next);
        (self.awaited, self.has_reported, self.is_urged) = (self.workers, false, false);
        self.has_failed = self.failure.is_some();
        let reports = self.reports.iter_mut().flat_map(Option::take).collect();
        (self.failure.take()).map_or(Ok(reports), |place| Err(FAILURES[place]))
    }

    /// A round of reports alone.
    pub fn gather(&mut self, words: &[u64]) -> Fallible<Vec<Vec<u64>>> {
        self.report(words, false);
        self.next_round()
    }

    /// The same, of so many words from each.
    pub fn gather_each<const N: usize>(&mut self, words: [u64; N]) -> Fallible<Vec<[u64; N]>> {
        let reports = self.gather(&words)?.into_iter().enumerate();
        let sized = reports.map(|(from, it)| it.try_into().map_err(|_| self.malformed(from)));
        sized.collect()
    }

    /// A round in which only one worker has anything to say.
    pub fn hear(&mut self, speaker: usize, words: Option<Vec<u64>>) -> Fallible<Vec<u64>> {
        let mut reports = self.gather(&words.unwrap_or_default())?;
        Ok(reports.swap_remove(speaker))
    }

    /// Brings all workers together again after work in which any may have failed, at any point. Either
    /// all get their result, or all get an error of the same kind.
    pub fn settle<T>(&mut self, result: Fallible<T>) -> Fallible<T> {
        let settled = match result {
            Ok(value) => self.gather(&[]).map(|_| value),
            Err(own) => Err(match self.fail(own) {
                End::Inconsistent(_) if matches!(own, End::Inconsistent(_)) => own,
                agreed => agreed,
            }),
        };
        self.has_failed = false;
        settled
    }

    fn fail(&mut self, own: End) -> End {
        if self.has_failed {
            return own;
        } else if self.has_reported
            && let Err(agreed) = self.next_round()
        {
            return agreed;
        }
        let place = FAILURES.iter().position(|&it| it == own);
        self.broadcast(Kind::Failure, &[place.unwrap_or(FAILURES.len() - 1) as u64]);
        self.next_round().err().unwrap_or(own)
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.blame(self.worker, "failed");
        }
    }
}
