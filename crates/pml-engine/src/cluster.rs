//! Verification across a cluster. Rank 0 verifies as one machine does, and orders the others to take
//! part in each check's own search. The small searches that serve a check it makes alone.

use crate::job::Job;
use crate::portable::{self, Notes, Portable};
use crate::searcher::{Delegate, Effort, Searched, Searcher};
use crate::verify::verify_with;
use crate::warnings::Vacuity;
use crate::{
    Check, CheckResult, Engine, Fairness, Options, Shortfall, Subject, Verdict, Verification,
};
use pml_cluster::Keeping;
use pml_folder::{Fingerprint, Folder};
use pml_lower::{Encoding, Plan, Reduction};
use pml_memory::Budget;
use pml_model::Model;
use pml_search::{End, Method, Outcome, Settings};
use pml_system::DynSystem;
use serde::{Deserialize, Serialize};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use pml_cluster::{Cluster, Ending, Hosts, Identity, Membership, Share};

/// A search that rank 0 makes alone gets one process's share of its transitions, but not below this.
const LEAST_SHARE: u64 = 1_000_000;
const MALFORMED: &str = "sent a malformed message";

/// Something that was asked for, and that a cluster cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    StrongFairness,
    Monitor,
    Bitstate,
    Symbolic,
    AllViolations,
    Profile,
}

impl Unsupported {
    pub fn find(model: &Model, checks: &[Check], options: &Options) -> Option<Self> {
        let is_weak = matches!(options.fairness, Fairness::None | Fairness::Weak);
        let cases = [
            (!is_weak || !model.fair_to.is_empty(), Self::StrongFairness),
            // Each process would number a monitor's states in its own order.
            (checks.contains(&Check::Monitor), Self::Monitor),
            (options.bitstate.is_some(), Self::Bitstate),
            (options.engine == Engine::Symbolic, Self::Symbolic),
            (options.max_violations > 1, Self::AllViolations),
            (options.profile, Self::Profile),
        ];
        (cases.into_iter()).find_map(|(is_asked, case)| is_asked.then_some(case))
    }

    pub fn message(self) -> String {
        let what = match self {
            Self::StrongFairness => "check under more than weak fairness to each process",
            Self::Monitor => "follow a monitor",
            Self::Bitstate => "make a bitstate search",
            Self::Symbolic => "use the symbolic engine",
            Self::AllViolations => "list all violations",
            Self::Profile => "make a profile",
        };
        format!("a search across hosts cannot {what}")
    }
}

/// What all processes of a cluster must have in common.
pub fn identity(subject: Subject, checks: &[Check], options: &Options) -> Identity {
    let own = crate::identity(subject, checks, options);
    Identity {
        version: own.version.into(),
        model: own.model.to_string().into(),
        options: own.options.to_string().into(),
    }
}

#[derive(Serialize, Deserialize)]
struct Order {
    /// Places among the checks that all processes were given.
    checks: Vec<usize>,
    seeks_error: bool,
    reduction: Reduction,
    plan: Plan,
    fingerprint: Fingerprint,
}

/// As [`verify`](crate::verify), for rank 0.
pub fn lead(
    cluster: &Cluster,
    subject: Subject,
    checks: &[Check],
    options: &Options,
) -> Verification {
    let Some(unsupported) = Unsupported::find(subject.model, checks, options) else {
        let leader = Leader(Member::new(cluster, subject, checks, options));
        return verify_with(subject, checks, options, Some(&leader));
    };
    let verdict = Verdict::Incomplete(Shortfall::Cluster(unsupported.message()));
    let result = |&check| CheckResult::unsearched(check, verdict.clone());
    Verification {
        results: checks.iter().map(result).collect(),
        warnings: Vec::new(),
    }
}

/// What every rank does alike.
struct Member<'m> {
    cluster: &'m Cluster,
    checks: &'m [Check],
    folder: Option<&'m Folder>,
    /// A library's user may verify under other options than the folder was opened with.
    identity: Fingerprint,
}

impl<'m> Member<'m> {
    fn new(
        cluster: &'m Cluster,
        subject: Subject,
        checks: &'m [Check],
        options: &Options<'m>,
    ) -> Self {
        Self {
            cluster,
            checks,
            folder: options.folder,
            identity: Fingerprint::of(&crate::identity(subject, checks, options)),
        }
    }

    fn name(&self, job: &Job, effort: &Effort) -> Fingerprint {
        Fingerprint::of(&(self.identity, "cluster", portable::name(job, effort)))
    }

    fn search(&self, system: &dyn DynSystem, settings: &Settings, portable: &Portable) -> Outcome {
        let (name, has_plan) = (self.name(portable.job, portable.effort), Once::new());
        let notes = &|| {
            if let Some(shelf) = self.folder.map(|folder| folder.shelf(name)) {
                // Without it a later process may guess another plan, and then starts afresh.
                has_plan.call_once(|| _ = shelf.commit(portable.model.encoding.plan(), []));
            }
            encode(&portable.notes())
        };
        let absorb = &|notes: &str| {
            serde_json::from_str(notes)
                .ok()
                .map(|it| portable.absorb(it))
        };
        let keeping = self.folder.map(|folder| Keeping {
            folder,
            name,
            fingerprint: portable.fingerprint(),
            notes,
            absorb,
        });
        (self.cluster).search(system, &portable.effort.query, settings, keeping.as_ref())
    }
}

struct Leader<'m>(Member<'m>);

impl Delegate for Leader<'_> {
    fn kept_plan(&self, job: &Job, effort: &Effort) -> Option<Plan> {
        let folder = self.0.folder.filter(|_| is_shared(effort))?;
        folder.shelf(self.0.name(job, effort)).load().ok()?
    }
    fn attempt<'a>(
        &self,
        searcher: &Searcher<'a>,
        job: &Job,
        effort: &Effort,
        encoding: Encoding<'a>,
        started: Duration,
    ) -> Searched {
        if !is_shared(effort) {
            let most = effort.max_transitions;
            let share = most / self.0.cluster.processes() as u64;
            let effort = Effort {
                max_transitions: share.max(most.min(LEAST_SHARE)),
                ..*effort
            };
            return searcher.attempt_on_engines(job, &effort, encoding, started);
        }
        let budget = &Budget::new(searcher.options.max_memory);
        let search = |system: &dyn DynSystem, settings: &Settings, _, portable: &Portable| {
            self.search(system, settings, portable)
        };
        let mut searched = searcher.attempt(job, effort, encoding, started, budget, search);
        if let (End::Halted, Some(ending)) = (searched.end, self.0.cluster.ending()) {
            searched.observations.surprises.clear();
            searched.shortfall = Some(match ending {
                _ if searcher.options.stop.load(Relaxed) => Shortfall::Stopped,
                Ending::Refused(why) | Ending::Fault(why) => Shortfall::Cluster(why.clone()),
                Ending::Dismissed { .. } => Shortfall::Cluster("the others were dismissed".into()),
            });
        }
        searched
    }
}

impl Leader<'_> {
    fn search(&self, system: &dyn DynSystem, settings: &Settings, portable: &Portable) -> Outcome {
        let (job, effort) = (portable.job, portable.effort);
        let place = |check| self.0.checks.iter().position(|&it| it == check);
        self.0.cluster.order(
            encode(&Order {
                checks: job.checks().into_iter().filter_map(place).collect(),
                seeks_error: job.seeks_error,
                reduction: effort.reduction,
                plan: portable.model.encoding.plan().clone(),
                fingerprint: portable.fingerprint(),
            })
            .as_bytes(),
        );
        let mut outcome = self.0.search(system, settings, portable);
        // Without everybody's notes, a run-time error could go unnoticed.
        if self.absorb_replies(portable).is_err() {
            outcome.end = End::Halted;
        }
        outcome
    }

    fn absorb_replies(&self, portable: &Portable) -> Result<(), &Ending> {
        for (rank, reply) in self.0.cluster.replies()? {
            let notes = serde_json::from_slice::<Notes>(&reply);
            portable.absorb(notes.map_err(|_| self.0.cluster.blame(rank, MALFORMED))?);
        }
        Ok(())
    }
}

/// Whether it is a check's own search.
fn is_shared(effort: &Effort) -> bool {
    effort.method == Method::Exhaustive && effort.is_shown
}

/// For each other rank: takes part in every search that rank 0 orders, until the cluster ends.
pub fn follow<'c>(
    cluster: &'c Cluster,
    subject: Subject,
    checks: &[Check],
    options: &Options,
) -> &'c Ending {
    let searcher = Searcher::new(subject, options);
    let follower = searcher.as_ref().map(|searcher| Follower {
        vacuity: Vacuity::new(subject, &searcher.facts, checks, options),
        member: Member::new(cluster, subject, checks, options),
        searcher,
    });
    loop {
        let order = match cluster.next_order().map(|it| serde_json::from_slice(&it)) {
            Ok(Ok(order)) => order,
            Ok(Err(_)) => return cluster.blame(0, MALFORMED),
            Err(ending) => return ending,
        };
        match follower.as_ref().and_then(|it| it.obey(&order)) {
            Some(notes) => cluster.reply(encode(&notes).as_bytes()),
            None if options.stop.load(Relaxed) => {
                return cluster.blame(cluster.rank(), "was interrupted");
            }
            None => return cluster.blame(cluster.rank(), "cannot set up the same search"),
        }
    }
}

struct Follower<'f, 'a> {
    member: Member<'f>,
    searcher: &'f Searcher<'a>,
    vacuity: Vacuity,
}

impl Follower<'_, '_> {
    fn obey(&self, order: &Order) -> Option<Notes> {
        let (searcher, options) = (self.searcher, self.searcher.options);
        let job = self.job(order)?;
        let effort = searcher.effort(&job, order.reduction);
        let encoding = Encoding::new(searcher.facts.clone(), &order.plan, effort.setup(&job));
        let (mut notes, budget) = (None, &Budget::new(options.max_memory));
        let search = |system: &dyn DynSystem, settings: &Settings, _, portable: &Portable| {
            if portable.fingerprint() == order.fingerprint {
                self.member.search(system, settings, portable);
                notes = Some(portable.notes());
            }
            // Only rank 0 works out counterexamples.
            Outcome::empty(End::Stopped)
        };
        searcher.attempt(&job, &effort, encoding, options.clock.now(), budget, search);
        notes
    }

    fn job(&self, order: &Order) -> Option<Job> {
        let group = order
            .checks
            .iter()
            .map(|&it| self.member.checks.get(it).copied());
        let group = (group.collect::<Option<Vec<_>>>()).filter(|it| !it.is_empty())?;
        let (model, options) = (self.searcher.facts.model, self.searcher.options);
        match order.seeks_error {
            true => Job::new(model, &group, Vec::new(), options).map(Job::seeking_error),
            false => Job::new(model, &group, self.vacuity.watched(&group), options),
        }
        .ok()
    }
}

fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("it is plain data")
}
