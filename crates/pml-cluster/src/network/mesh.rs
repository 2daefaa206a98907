//! A proved connection between each two processes. Each calls the lower ranks, from 0 up, and is
//! called by the higher ones.

use super::handshake::{Handshake, Introduction, Mismatch};
use super::{Ending, Hosts, Identity};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const RETRY_PERIOD: Duration = Duration::from_millis(10);
const CALL_TIME: Duration = Duration::from_secs(2);
/// Further callers are hung up on, and a peer among them calls again.
const MOST_HANDSHAKES: usize = 64;

/// One process's place in a cluster.
#[derive(Clone)]
pub struct Membership {
    pub hosts: Hosts,
    pub rank: usize,
    /// It may be empty only if all hosts are on loopback.
    pub secret: Vec<u8>,
    pub identity: Identity,
    /// The most that this process offers. Each runs as many as the one that offers the fewest.
    pub threads: usize,
    /// How long the others may take to start.
    pub wait: Duration,
}

type Arrival = Result<(Introduction, TcpStream), Mismatch>;

/// Listens until it is dropped, so that a caller who comes late is told why it is turned away.
pub struct Mesh {
    reception: Arc<Reception>,
    arrivals: Receiver<Arrival>,
    _open: Sender<()>,
}

struct Reception {
    membership: Membership,
    own: Introduction,
    is_awaited: Vec<AtomicBool>,
    arrivals: Sender<Arrival>,
}

impl Membership {
    /// What is wrong with it, as far as that shows before any socket is opened.
    pub fn check(&self) -> Result<(), String> {
        let (rank, last) = (self.rank, self.hosts.count() - 1);
        if rank > last {
            Err(format!(
                "there is no rank {rank}: the hosts have the ranks from 0 to {last}"
            ))
        } else if self.secret.is_empty() && !self.hosts.is_loopback() {
            Err("hosts beyond loopback need a shared secret in PML_CHECK_SECRET".into())
        } else {
            Ok(())
        }
    }

    /// Each rank of a cluster within this process, on ports that are free.
    pub fn on_loopback(ranks: usize, threads: usize) -> io::Result<Vec<(Self, TcpListener)>> {
        let listeners = (0..ranks).map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let listeners = listeners.collect::<io::Result<Vec<_>>>()?;
        let lines = listeners
            .iter()
            .map(|it| Ok(format!("{}\n", it.local_addr()?)));
        let hosts =
            Hosts::parse(&lines.collect::<io::Result<String>>()?).map_err(io::Error::other)?;
        let membership = |rank| Self {
            hosts: hosts.clone(),
            rank,
            secret: Vec::new(),
            identity: Identity::default(),
            threads,
            wait: Duration::from_secs(60),
        };
        Ok((0..ranks).map(membership).zip(listeners).collect())
    }

    pub fn listen(&self) -> Result<TcpListener, String> {
        self.check()?;
        TcpListener::bind(self.hosts.addresses(self.rank))
            .map_err(|why| format!("cannot listen as {}: {why}", self.hosts.describe(self.rank)))
    }
}

impl Mesh {
    pub fn open(membership: Membership, listener: TcpListener) -> Result<Self, String> {
        membership.check()?;
        let (count, rank) = (membership.hosts.count(), membership.rank);
        let ((open, closed), (sender, arrivals)) = (unbounded(), unbounded());
        let reception = Arc::new(Reception {
            own: Introduction::new(&membership.identity, count, rank, membership.threads),
            is_awaited: (0..count).map(|it| (it > rank).into()).collect(),
            arrivals: sender,
            membership,
        });
        let theirs = Arc::clone(&reception);
        (listener.set_nonblocking(true))
            .and_then(|()| thread::Builder::new().spawn(move || theirs.serve(&listener, &closed)))
            .map_err(|why| format!("cannot listen: {why}"))?;
        Ok(Self {
            reception,
            arrivals,
            _open: open,
        })
    }

    pub fn membership(&self) -> &Membership {
        &self.reception.membership
    }

    /// The connection to each other rank, and the threads that all can run.
    pub fn connect(
        &self,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<(Vec<Option<TcpStream>>, usize), Ending> {
        let (membership, started) = (self.membership(), Instant::now());
        let Membership { hosts, rank, .. } = membership;
        let mut streams = Vec::from_iter((0..hosts.count()).map(|_| None));
        let (mut threads, mut turned_away) = (membership.threads.max(1), None);
        while let Some(absent) = (0..hosts.count()).find(|it| it != rank && streams[*it].is_none())
        {
            let called = (absent < *rank).then(|| self.call(absent)).flatten();
            if let (0, Some(Err(mismatch))) = (absent, &called) {
                let leader = hosts.describe(0);
                let message = format!("{leader} and this process cannot work together: {mismatch}");
                return Err(Ending::Refused(message));
            }
            match called.or_else(|| self.arrivals.recv_timeout(RETRY_PERIOD).ok()) {
                Some(Ok((peer, stream))) => {
                    threads = threads.min(peer.threads());
                    streams[peer.rank()] = Some(stream);
                    continue;
                }
                Some(Err(mismatch)) => {
                    turned_away = Some(mismatch);
                    thread::sleep(RETRY_PERIOD);
                }
                None => {}
            }
            if started.elapsed() > membership.wait || must_stop() {
                let clue = turned_away.map(|it| format!("; a process was turned away, as {it}"));
                let (absent, clue) = (hosts.describe(absent), clue.unwrap_or_default());
                return Err(Ending::Fault(format!("{absent} did not join{clue}")));
            }
        }
        Ok((streams, threads))
    }

    fn call(&self, rank: usize) -> Option<Arrival> {
        let Membership { hosts, secret, .. } = self.membership();
        hosts.addresses(rank).iter().find_map(|address| {
            let stream = TcpStream::connect_timeout(address, CALL_TIME).ok()?;
            // TCP may connect a socket to itself, if it picks as its own the port that it calls.
            if stream.local_addr().ok()? == *address {
                return None;
            }
            let handshake = Handshake::new(&stream, secret, self.reception.own);
            Some(handshake.call().ok()?.and_then(|peer| match peer.rank() {
                found if found == rank => Ok((peer, stream)),
                _ => Err(Mismatch::Hosts),
            }))
        })
    }
}

impl Reception {
    /// Each caller gets a thread, so that a silent one delays nobody.
    fn serve(self: Arc<Self>, listener: &TcpListener, closed: &Receiver<()>) {
        let mut period = Duration::ZERO;
        while closed.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
            let caller = listener.accept().ok();
            period = match self.awaits_somebody() {
                _ if caller.is_some() => Duration::ZERO,
                true => RETRY_PERIOD / 5,
                false => RETRY_PERIOD * 10,
            };
            if let Some((stream, _)) = caller.filter(|_| Arc::strong_count(&self) < MOST_HANDSHAKES)
            {
                let reception = Arc::clone(&self);
                let _ = thread::Builder::new().spawn(move || reception.answer(stream));
            }
        }
    }

    fn awaits_somebody(&self) -> bool {
        self.is_awaited.iter().any(|it| it.load(Relaxed))
    }

    fn answer(&self, stream: TcpStream) {
        let mut claimed = None;
        let claim = |rank: usize| {
            claimed = (self.is_awaited.get(rank)).filter(|it| it.swap(false, Relaxed));
            claimed.is_some()
        };
        match Handshake::new(&stream, &self.membership.secret, self.own).answer(claim) {
            Ok(Ok(peer)) => drop(self.arrivals.send(Ok((peer, stream)))),
            Ok(Err(mismatch)) if self.awaits_somebody() => drop(self.arrivals.send(Err(mismatch))),
            Ok(Err(_)) => {}
            Err(_) => claimed.into_iter().for_each(|it| it.store(true, Relaxed)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_a_secret() {
        let check = |hosts: &str, secret: &str| {
            let membership = Membership {
                hosts: Hosts::parse(hosts).unwrap(),
                rank: 0,
                secret: secret.into(),
                identity: Identity::default(),
                threads: 1,
                wait: Duration::ZERO,
            };
            membership.check()
        };
        assert_eq!(check("127.0.0.1:7000", ""), Ok(()));
        assert_eq!(check("0.0.0.0:7000", "ours"), Ok(()));
        assert!(check("0.0.0.0:7000", "").is_err_and(|it| it.contains("PML_CHECK_SECRET")));
    }
}
