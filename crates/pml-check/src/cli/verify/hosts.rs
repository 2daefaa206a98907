//! `--hosts FILE --rank K`: this process's part in a search across several.

use super::{duration, state_dir};
use crate::cli::status::Status;
use crate::cli::terminal;
use bytesize::ByteSize;
use clap::{Args, ValueHint};
use pml_check::cluster::{Cluster, Ending, Hosts, Membership};
use pml_check::{Checker, Diagnostic, Error, Files, Settings, Threads};
use pml_source::{Sources, Span};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

const MOST_MEBIBYTES: u64 = 1;

#[derive(Args)]
#[command(next_help_heading = "Across several hosts")]
pub struct Across {
    /// Search together with a process at each host:port line of FILE. The secret is in PML_CHECK_SECRET
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, hide_short_help = true)]
    #[arg(requires = "rank", conflicts_with = "sweep")]
    hosts: Option<PathBuf>,

    /// This process's line there, from 0. Rank 0 reports
    #[arg(long, value_name = "K", requires = "hosts", hide_short_help = true)]
    rank: Option<usize>,

    /// How long the other processes may take to start [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    #[arg(requires = "hosts", hide_short_help = true)]
    join_time: Option<Duration>,
}

/// A process that has joined its cluster, or waited for that in vain.
pub struct Member {
    pub cluster: Cluster,
    pub settings: Settings,
}

impl Across {
    pub fn is_follower(&self) -> bool {
        self.rank.is_some_and(|rank| rank > 0)
    }

    /// Of `--state-dir`, which all ranks may share.
    pub fn own_part_of(&self, folder: &Path) -> PathBuf {
        (self.rank).map_or(folder.into(), |rank| folder.join(format!("rank-{rank}")))
    }

    /// None without `--hosts`.
    pub fn join(
        &self,
        checker: &Checker,
        settings: impl FnOnce() -> Settings,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Member>, Error> {
        let Some((path, rank)) = self.hosts.as_ref().zip(self.rank) else {
            return Ok(None);
        };
        let mut settings = settings();
        let secret = std::env::var_os("PML_CHECK_SECRET").unwrap_or_default();
        let mut membership = Membership {
            identity: checker.cluster_identity(&settings)?,
            hosts: read_hosts(path)?,
            rank,
            secret: secret.into_encoded_bytes(),
            threads: 1,
            wait: self.join_time.unwrap_or(Duration::from_secs(10)),
        };
        let listener = membership.listen().map_err(Error::new)?;
        // By default, the processes on one machine share it.
        let sharing = membership.hosts.sharing_machine_with(rank);
        membership.threads = match settings.threads() {
            Threads::UpTo(cores) => (cores / sharing).max(1),
            Threads::Exactly(threads) => threads,
        };
        if settings.max_memory.is_none() {
            settings.max_memory = Some(settings.max_memory(checker.model()) / sharing);
        }
        let cluster = Cluster::join(membership, listener, must_stop).map_err(Error::new)?;
        Ok(Some(Member { cluster, settings }))
    }
}

fn read_hosts(path: &Path) -> Result<Hosts, Error> {
    let text = (Files::default().read_text(path, MOST_MEBIBYTES))
        .map_err(|why| Error::unreadable(path.display(), why))?;
    Hosts::parse(&text).map_err(|error| {
        let mut sources = Sources::default();
        let file = sources.add(path.display().to_string(), text.as_str());
        let place = Span::new(file, error.place);
        Error::within(&sources, Diagnostic::error(error.message).at(place))
    })
}

impl Member {
    /// All that a rank other than 0 does. It ends with rank 0's status.
    pub fn follow(&self, checker: &Checker, stop: &AtomicBool) -> Result<Status, Error> {
        let (status, is_cut_short) = match checker.follow(&self.cluster, &self.settings, stop) {
            &Ending::Dismissed {
                status,
                is_cut_short,
            } => (Status::from_code(status), is_cut_short),
            Ending::Refused(why) => return Err(Error::new(why)),
            Ending::Fault(why) => (give_up(why), true),
        };
        self.show_share();
        if let Some(folder) = checker.state_folder() {
            state_dir::close(folder, is_cut_short);
        }
        Ok(status)
    }

    pub fn refusal(&self) -> Option<Error> {
        match self.cluster.ending()? {
            Ending::Refused(why) => Some(Error::new(why)),
            Ending::Dismissed { .. } | Ending::Fault(_) => None,
        }
    }

    /// Rank 0 calls it once it has reported, or with None failed to.
    pub fn dismiss(self, status: Option<Status>, is_cut_short: bool) {
        self.show_share();
        let code = status.unwrap_or(Status::BadInput).code();
        self.cluster.dismiss(code, is_cut_short || status.is_none());
    }

    fn show_share(&self) {
        let (rank, share) = (self.cluster.rank(), self.cluster.share());
        // After a fault, the count of all is out of date.
        if share.all_states > 0 && !matches!(self.cluster.ending(), Some(Ending::Fault(_))) {
            let percent = 100.0 * share.states as f64 / share.all_states.max(share.states) as f64;
            let sent = ByteSize(share.bytes_sent).display().si();
            terminal::note(&format!(
                "rank {rank} held {percent:.1}% of the states, and sent {sent}"
            ));
        }
    }
}

/// How a rank other than 0 ends when the search cannot go on.
pub fn give_up(why: &str) -> Status {
    let error = Diagnostic::error(format!("the search is incomplete: {why}"));
    terminal::warn(&error, &Sources::default());
    Status::Incomplete
}
