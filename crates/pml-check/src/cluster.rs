//! Verification across several hosts. Each process loads the same model, and joins a [`Cluster`] with
//! its [`Checker::cluster_identity`]. Then rank 0 [leads](Checker::lead), and the others
//! [follow](Checker::follow).

use crate::{Checker, Error, Outcome, Progress, Settings};
use pml_engine::{NEVER_STOP, cluster};
use pml_source::Diagnostic;
use std::sync::atomic::AtomicBool;

pub use cluster::{Cluster, Ending, Hosts, Identity, Membership, Share};

impl Checker {
    /// It is refused if a cluster cannot make these checks with these settings.
    pub fn cluster_identity(&self, settings: &Settings) -> Result<Identity, Error> {
        let options = self.options(settings, &NEVER_STOP, &|_| {});
        match cluster::Unsupported::find(self.model(), self.checks(), &options) {
            Some(unsupported) => Err(Diagnostic::error(unsupported.message())
                .help("check that on one machine")
                .into()),
            None => Ok(cluster::identity(self.subject(), self.checks(), &options)),
        }
    }

    /// As [`Checker::verify_watched`]. Afterwards, [dismiss](Cluster::dismiss) the others.
    pub fn lead(
        &self,
        cluster: &Cluster,
        settings: &Settings,
        stop: &AtomicBool,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Outcome<'_> {
        self.verify_by(settings, stop, report, |options| {
            cluster::lead(cluster, self.subject(), self.checks(), options)
        })
    }

    /// Only rank 0's time limit counts.
    pub fn follow<'c>(
        &self,
        cluster: &'c Cluster,
        settings: &Settings,
        stop: &AtomicBool,
    ) -> &'c Ending {
        let options = self.options(settings, stop, &|_| {});
        cluster::follow(cluster, self.subject(), self.checks(), &options)
    }
}
