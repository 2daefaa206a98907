//! Carries letters between workers, in order from each to each.
//!
//! One thread of each process is its timely worker. So the connections outlive any one search, and
//! heartbeats go on while a search is busy. The first ending that any process meets is passed on to
//! all, and is the cluster's.

use super::link::{CHANNEL, LONGEST_SILENCE, Link};
use super::{Hosts, Kind, Letter, Mesh, bytes_in, words_of};
use crossbeam_channel::{Receiver, Sender, unbounded};
use std::net::TcpStream;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use timely_communication::allocator::ProcessBuilder;
use timely_communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely_communication::{Allocator, Hooks};

const MOST_WORKERS: usize = 4096;
const HEARTBEAT: Duration = LONGEST_SILENCE.checked_div(16).unwrap();
/// For the last letters to leave.
const LINGER: Duration = Duration::from_secs(1);

/// Why a cluster is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Rank 0 is done, with this exit status.
    Dismissed { status: u8, is_cut_short: bool },
    /// This process was not admitted, or has a state folder that does not fit.
    Refused(String),
    /// A process did not join, died, fell silent, or sent nonsense.
    Fault(String),
}

pub struct Post {
    office: Arc<Office>,
    /// One for each thread, and a last one for orders.
    inboxes: Vec<Receiver<Letter>>,
    outgoing: Sender<Letter>,
    carrier: Option<Thread>,
    /// Disconnected once the carrier has finished.
    working: Receiver<()>,
}

/// What the carrier shares with the workers.
struct Office {
    hosts: Hosts,
    rank: usize,
    threads: usize,
    slots: Vec<Sender<Letter>>,
    ending: OnceLock<Ending>,
    bytes_sent: Arc<AtomicU64>,
}

impl Post {
    /// If not all peers join, it has ended from the start.
    pub fn open(mesh: &Mesh, must_stop: &dyn Fn() -> bool) -> Self {
        let (membership, connected) = (mesh.membership(), mesh.connect(must_stop));
        let threads = connected.as_ref().map_or(1, |&(_, threads)| threads);
        let threads = threads.min(MOST_WORKERS / membership.hosts.count());
        let (slots, inboxes) = (0..=threads).map(|_| unbounded()).unzip();
        let office = Arc::new(Office {
            hosts: membership.hosts.clone(),
            rank: membership.rank,
            threads,
            slots,
            ending: OnceLock::new(),
            bytes_sent: Arc::default(),
        });
        let ((outgoing, to_carry), (at_work, working)) = (unbounded(), unbounded());
        let carrier = connected.and_then(|(streams, _)| {
            let theirs = Arc::clone(&office);
            let carry = move || {
                let _at_work: Sender<()> = at_work;
                theirs.carry(streams, &to_carry);
            };
            (thread::Builder::new().spawn(carry)).map_err(|why| office.failed(&why))
        });
        Self {
            carrier: (carrier.map_err(|it| office.end(it)).ok()).map(|it| it.thread().clone()),
            office,
            inboxes,
            outgoing,
            working,
        }
    }

    pub fn rank(&self) -> usize {
        self.office.rank
    }

    pub fn threads(&self) -> usize {
        self.office.threads
    }

    pub fn workers(&self) -> usize {
        self.office.workers()
    }

    pub fn bytes_sent(&self) -> u64 {
        self.office.bytes_sent.load(Relaxed)
    }

    pub fn send(&self, letter: Letter) {
        if letter.to / self.threads() == self.rank() {
            self.office.deliver(letter);
        } else if self.outgoing.send(letter).is_ok() {
            self.carrier.iter().for_each(Thread::unpark);
        }
    }

    /// The next letter for this thread, or with None the next order.
    pub fn receive(&self, thread: Option<usize>) -> Result<Letter, &Ending> {
        self.check()?;
        let letter = self.inboxes[thread.unwrap_or(self.threads())].recv();
        self.check()?;
        Ok(letter.expect("the office has a slot for it"))
    }

    pub fn try_receive(&self, thread: usize) -> Result<Option<Letter>, &Ending> {
        let letter = self.inboxes[thread].try_recv().ok();
        self.check().map(|()| letter)
    }

    pub fn check(&self) -> Result<(), &Ending> {
        self.office.ending.get().map_or(Ok(()), Err)
    }

    /// Gives the ending that stands, which may be an earlier one.
    pub fn end(&self, ending: Ending) -> &Ending {
        let first = self.office.end(ending);
        self.carrier.iter().for_each(Thread::unpark);
        first
    }

    /// Ends the cluster because of what a worker's process did, such as "sent a malformed message".
    pub fn blame(&self, worker: usize, deed: &str) -> &Ending {
        self.end(Ending::Fault(self.sentence(worker, deed)))
    }

    /// The same, where it is no use to try again.
    pub fn refuse(&self, worker: usize, deed: &str) -> &Ending {
        self.end(Ending::Refused(self.sentence(worker, deed)))
    }

    fn sentence(&self, worker: usize, deed: &str) -> String {
        format!(
            "{} {deed}",
            self.office.hosts.describe(worker / self.threads())
        )
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        self.blame(self.rank() * self.threads(), "left the search");
        let _ = self.working.recv_timeout(LINGER);
    }
}

impl Office {
    fn workers(&self) -> usize {
        self.hosts.count() * self.threads
    }

    fn end(&self, ending: Ending) -> &Ending {
        let first = self.ending.get_or_init(|| ending);
        for slot in &self.slots {
            let _ = slot.send(Letter::notice(Kind::Heartbeat, Vec::new()));
        }
        first
    }

    fn failed(&self, why: &std::io::Error) -> Ending {
        Ending::Fault(format!("{} failed: {why}", self.hosts.describe(self.rank)))
    }

    fn carry(&self, streams: Vec<Option<TcpStream>>, outgoing: &Receiver<Letter>) {
        let link = |(peer, stream): (usize, Option<TcpStream>)| {
            let (peer, sent) = (self.hosts.describe(peer), Arc::clone(&self.bytes_sent));
            Some(Link::new(stream?.into(), self.rank, peer, sent))
        };
        let (links, hooks) = (streams.into_iter().enumerate().map(link), Hooks::default());
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        match initialize_networking_from_sockets(local, links.collect(), self.rank, 1, hooks) {
            Ok((mut builders, _threads)) => {
                self.relay(Allocator::Tcp(builders.remove(0).build()), outgoing);
            }
            Err(why) => _ = self.end(self.failed(&why)),
        }
    }

    fn relay(&self, mut allocator: Allocator, outgoing: &Receiver<Letter>) {
        let (mut pushers, mut puller) = allocator.allocate::<Letter>(CHANNEL);
        let peers = || (0..self.hosts.count()).filter(|&it| it != self.rank);
        let mut last_beat = Instant::now();
        let ending = loop {
            for letter in outgoing.try_iter() {
                pushers[letter.to / self.threads].send(letter);
            }
            allocator.receive();
            allocator.events().borrow_mut().clear();
            while let Some(letter) = puller.recv() {
                self.deliver(letter);
            }
            if let Some(ending) = self.ending.get() {
                break ending;
            } else if last_beat.elapsed() >= HEARTBEAT {
                last_beat = Instant::now();
                peers().for_each(|it| pushers[it].send(Letter::notice(Kind::Heartbeat, vec![])));
            }
            allocator.release();
            allocator.await_events(Some(HEARTBEAT));
        };
        for peer in peers() {
            pushers[peer].send(match ending {
                &Ending::Dismissed {
                    status,
                    is_cut_short,
                } => Letter::notice(Kind::Dismissal, vec![status.into(), is_cut_short.into()]),
                Ending::Refused(why) | Ending::Fault(why) => {
                    Letter::notice(Kind::Fault, words_of(why.as_bytes()))
                }
            });
        }
        allocator.release();
    }

    fn deliver(&self, letter: Letter) {
        let is_addressed = letter.from < self.workers() && letter.to / self.threads == self.rank;
        let slot = match (letter.kind, &letter.words[..]) {
            (Kind::Heartbeat, _) => return,
            (Kind::Dismissal, &[status, is_cut_short]) => Err(Ending::Dismissed {
                status: status as u8,
                is_cut_short: is_cut_short != 0,
            }),
            (Kind::Fault, words) if let Some(text) = bytes_in(words) => {
                Err(Ending::Fault(String::from_utf8_lossy(text).into()))
            }
            (kind, _) if kind == Kind::Malformed || !is_addressed => {
                Err(Ending::Fault("a peer sent a malformed message".into()))
            }
            (Kind::Order, _) => Ok(self.threads),
            _ => Ok(letter.to % self.threads),
        };
        match slot {
            Ok(slot) => _ = self.slots[slot].send(letter),
            Err(ending) => _ = self.end(ending),
        }
    }
}
