//! Exhaustive search of any transition system across several hosts.
//!
//! Each thread of each process is a *worker*, and owns the states that hash to it.
//!
//! - `network`: proved connections, and letters over timely's communication layer.
//! - `exchange` and `outbox`: the rounds in which workers go, and the batches that they send.
//! - `search`: breadth-first search, the paths to what it finds, and its checkpoints.
//! - `cycles`: the recorded edges, OWCTY under weak fairness, and a cycle to show.

mod cycles;
mod exchange;
mod network;
mod outbox;
mod search;

pub use network::{Ending, Hosts, HostsError, Identity, Membership};

pub use search::Keeping;

use network::{Kind, Letter, Mesh, Post, bytes_in, words_of};
use pml_search::{Outcome, Query, Settings};
use pml_system::DynSystem;
use std::net::TcpListener;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One process's part in a cluster. Rank 0 *leads*: it [orders](Cluster::order) each search, and the
/// others [follow](Cluster::next_order).
pub struct Cluster {
    post: Post,
    mesh: Mesh,
    share: Mutex<Share>,
}

/// Of all searches so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// The states that this process stored, and those that all did.
    pub states: u64,
    pub all_states: u64,
    pub bytes_sent: u64,
}

impl Cluster {
    /// Waits for all peers on a listener from [`Membership::listen`]. If one does not come, the cluster
    /// has [ended](Cluster::ending) from the start.
    pub fn join(
        membership: Membership,
        listener: TcpListener,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Self, String> {
        let mesh = Mesh::open(membership, listener)?;
        Ok(Self {
            post: Post::open(&mesh, must_stop),
            mesh,
            share: Mutex::default(),
        })
    }

    pub fn rank(&self) -> usize {
        self.post.rank()
    }

    pub fn processes(&self) -> usize {
        self.mesh.membership().hosts.count()
    }

    pub fn share(&self) -> Share {
        Share {
            bytes_sent: self.post.bytes_sent(),
            ..*self.tally()
        }
    }

    fn tally(&self) -> MutexGuard<'_, Share> {
        self.share.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.post.check().err()
    }

    /// Tells all others that rank 0 is done.
    pub fn dismiss(&self, status: u8, is_cut_short: bool) {
        self.post.end(Ending::Dismissed {
            status,
            is_cut_short,
        });
    }

    /// Ends the cluster because of what this rank did, such as "sent a malformed message".
    pub fn blame(&self, rank: usize, deed: &str) -> &Ending {
        self.post.blame(rank * self.post.threads(), deed)
    }

    /// From rank 0 to each of the others.
    pub fn order(&self, order: &[u8]) {
        (1..self.processes()).for_each(|rank| self.tell(rank, order));
    }

    pub fn next_order(&self) -> Result<Vec<u8>, &Ending> {
        self.listen().map(|(_, order)| order)
    }

    /// Once for each order, after its search.
    pub fn reply(&self, reply: &[u8]) {
        self.tell(0, reply);
    }

    /// One from each of the others, with its rank.
    pub fn replies(&self) -> Result<Vec<(usize, Vec<u8>)>, &Ending> {
        (1..self.processes()).map(|_| self.listen()).collect()
    }

    fn tell(&self, rank: usize, bytes: &[u8]) {
        self.post.send(Letter {
            kind: Kind::Order,
            from: self.rank() * self.post.threads(),
            to: rank * self.post.threads(),
            words: words_of(bytes),
        });
    }

    fn listen(&self) -> Result<(usize, Vec<u8>), &Ending> {
        let letter = self.post.receive(None)?;
        let rank = letter.from / self.post.threads();
        match bytes_in(&letter.words) {
            Some(bytes) => Ok((rank, bytes.to_vec())),
            None => Err(self.blame(rank, "sent a malformed message")),
        }
    }

    /// All processes must call it, with the same system and query. Only rank 0's outcome is the answer.
    /// It is [`Halted`](pml_search::End::Halted) if the cluster has ended.
    ///
    /// A goal gets one witness, and fairness is at most weak. The settings' threads, method and most
    /// transitions do not count. A search for cycles keeps no checkpoints.
    pub fn search(
        &self,
        system: &dyn DynSystem,
        query: &Query,
        settings: &Settings,
        keeping: Option<&Keeping>,
    ) -> Outcome {
        let (outcome, states) = search::run(&self.post, system, query, settings, keeping);
        let mut share = self.tally();
        share.states += states;
        share.all_states += outcome.statistics.states;
        outcome
    }
}
