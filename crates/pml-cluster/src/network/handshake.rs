//! What two processes prove to each other before anything else passes between them.
//!
//! Each sends a fresh challenge. The caller then introduces itself, with an HMAC of that and of both
//! challenges under the shared secret. Only if that is right does the listener do the same, so a
//! stranger who calls learns nothing.

use bytemuck::{Pod, Zeroable};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

/// The handshake must never change, so that any two versions can tell that they differ.
const GREETING: &[u8; 16] = b"pml-check hosts\n";
/// Of all that follows the handshake. Words travel as they lie in memory.
const PROTOCOL: u64 = 1;
const TIME_LIMIT: Duration = Duration::from_secs(4);

type Block = [u8; 32];

/// What all processes must have in common, in any form.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub version: Vec<u8>,
    pub model: Vec<u8>,
    pub options: Vec<u8>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Introduction {
    version: Block,
    model: Block,
    options: Block,
    hosts: [u8; 4],
    rank: [u8; 4],
    threads: [u8; 4],
}

/// Why a peer is not admitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("the two do not have the same secret in PML_CHECK_SECRET")]
    Secret,
    #[error("the two run different versions of pml-check")]
    Version,
    #[error("the two have different models, macros or properties")]
    Model,
    #[error("the two have different checks or options")]
    Options,
    #[error("the two have different lists of hosts")]
    Hosts,
    #[error("that rank is taken")]
    Rank,
}

impl Mismatch {
    /// A listener answers with a place in this list, or past its end to admit the caller.
    const ALL: [Self; 6] = [
        Self::Secret,
        Self::Version,
        Self::Model,
        Self::Options,
        Self::Hosts,
        Self::Rank,
    ];
}

impl Introduction {
    pub fn new(identity: &Identity, hosts: usize, rank: usize, threads: usize) -> Self {
        let version = Sha256::new_with_prefix(PROTOCOL.to_ne_bytes());
        let number = |it: usize| (it as u32).to_le_bytes();
        Self {
            version: version.chain_update(&identity.version).finalize().into(),
            model: Sha256::digest(&identity.model).into(),
            options: Sha256::digest(&identity.options).into(),
            hosts: number(hosts),
            rank: number(rank),
            threads: number(threads),
        }
    }

    pub fn rank(&self) -> usize {
        u32::from_le_bytes(self.rank) as usize
    }

    pub fn threads(&self) -> usize {
        u32::from_le_bytes(self.threads).max(1) as usize
    }

    fn agrees_with(&self, other: &Self) -> Result<(), Mismatch> {
        let differences = [
            (self.version != other.version, Mismatch::Version),
            (self.model != other.model, Mismatch::Model),
            (self.options != other.options, Mismatch::Options),
            (self.hosts != other.hosts, Mismatch::Hosts),
        ];
        let first = differences.into_iter().find(|&(differs, _)| differs);
        first.map_or(Ok(()), |(_, mismatch)| Err(mismatch))
    }
}

/// The outer error is of a connection that broke, or that is not to pml-check at all.
pub type Verdict = io::Result<Result<Introduction, Mismatch>>;

#[derive(Clone, Copy)]
enum Role {
    Caller,
    Listener,
}

pub struct Handshake<'a> {
    stream: &'a TcpStream,
    secret: &'a [u8],
    own: Introduction,
    deadline: Instant,
    /// By role.
    challenges: [Block; 2],
}

impl<'a> Handshake<'a> {
    pub fn new(stream: &'a TcpStream, secret: &'a [u8], own: Introduction) -> Self {
        Self {
            stream,
            secret,
            own,
            deadline: Instant::now() + TIME_LIMIT,
            challenges: Default::default(),
        }
    }

    pub fn call(mut self) -> Verdict {
        self.exchange_challenges(Role::Caller, Role::Listener)?;
        self.introduce(Role::Caller)?;
        match Mismatch::ALL.get(usize::from(self.read::<u8>()?)) {
            Some(&mismatch) => Ok(Err(mismatch)),
            None => self.hear(Role::Listener),
        }
    }

    /// `claim` takes the rank of a caller that has proved all else, if it is free.
    pub fn answer(mut self, claim: impl FnOnce(usize) -> bool) -> Verdict {
        self.exchange_challenges(Role::Listener, Role::Caller)?;
        let verdict = (self.hear(Role::Caller)?)
            .and_then(|it| claim(it.rank()).then_some(it).ok_or(Mismatch::Rank));
        (self.stream).write_all(&[verdict.err().map_or(u8::MAX, |it| it as u8)])?;
        if verdict.is_ok() {
            self.introduce(Role::Listener)?;
        }
        Ok(verdict)
    }

    fn exchange_challenges(&mut self, own: Role, other: Role) -> io::Result<()> {
        self.stream.set_nonblocking(false)?;
        self.stream.set_nodelay(true)?;
        let challenge = &mut self.challenges[own as usize];
        getrandom::fill(challenge).map_err(|why| io::Error::other(why.to_string()))?;
        (self.stream).write_all(&[&GREETING[..], challenge].concat())?;
        if self.read::<[u8; 16]>()? != *GREETING {
            return Err(ErrorKind::InvalidData.into());
        }
        self.challenges[other as usize] = self.read()?;
        Ok(())
    }

    fn introduce(&mut self, role: Role) -> io::Result<()> {
        let proof = self.proof(role, &self.own).finalize().into_bytes();
        (self.stream).write_all(&[bytemuck::bytes_of(&self.own), &proof[..]].concat())
    }

    fn hear(&mut self, role: Role) -> Verdict {
        let (other, proof): (Introduction, Block) = (self.read()?, self.read()?);
        Ok(match self.proof(role, &other).verify_slice(&proof) {
            Ok(()) => self.own.agrees_with(&other).map(|()| other),
            Err(_) => Err(Mismatch::Secret),
        })
    }

    fn proof(&self, role: Role, introduction: &Introduction) -> Hmac<Sha256> {
        Hmac::<Sha256>::new_from_slice(self.secret)
            .expect("HMAC takes a key of any length")
            .chain_update([role as u8])
            .chain_update(self.challenges.as_flattened())
            .chain_update(bytemuck::bytes_of(introduction))
    }

    /// The time limit is for the whole handshake, however slowly its bytes come.
    fn read<T: Pod>(&mut self) -> io::Result<T> {
        let mut value = T::zeroed();
        let mut rest = bytemuck::bytes_of_mut(&mut value);
        while !rest.is_empty() {
            let left = self.deadline.checked_duration_since(Instant::now());
            (self.stream).set_read_timeout(Some(left.ok_or(ErrorKind::TimedOut)?))?;
            match self.stream.read(rest) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => rest = &mut rest[count..],
                Err(why) if why.kind() == ErrorKind::Interrupted => {}
                Err(why) => return Err(why),
            }
        }
        Ok(value)
    }
}
