//! The folder in which a checker's searches keep states and checkpoints.

use crate::{Checker, Diagnostic, Error, Outcome, Settings, Shortfall, Verdict};
use pml_engine::{Folder, FolderError, NEVER_STOP};
use std::path::Path;
use std::time::Duration;

/// The time between checkpoints that the command line uses.
pub const CHECKPOINT_PERIOD: Duration = Duration::from_secs(180);

impl Checker {
    /// From now on, each search that seeks no cycle and follows no monitor goes on in this folder when
    /// memory is short. It takes a checkpoint each `period` and when it is cut short, and resumes from
    /// the last. The folder is locked until the checker is dropped.
    pub fn keep_state_in(
        &mut self,
        path: &Path,
        settings: &Settings,
        period: Duration,
    ) -> Result<(), Error> {
        let options = self.options(settings, &NEVER_STOP, &|_| {});
        let identity = pml_engine::identity(self.subject(), self.checks(), &options);
        self.folder = Some(Folder::open(path, &identity, period).map_err(|it| refusal(&it))?);
        Ok(())
    }

    pub fn state_folder(&self) -> Option<&Folder> {
        self.folder.as_ref()
    }
}

impl Outcome<'_> {
    /// Whether a limit left something undone. If not, the state folder can be [cleared](Folder::clear).
    pub fn is_cut_short(&self) -> bool {
        let is_limit = |why: &Shortfall| {
            matches!(
                why,
                Shortfall::Stopped
                    | Shortfall::OutOfMemory
                    | Shortfall::Folder(_)
                    | Shortfall::Cluster(_)
            )
        };
        self.results.iter().any(|result| match &result.verdict {
            Verdict::Incomplete(why) => is_limit(why),
            _ => result.is_partial,
        })
    }
}

pub(crate) fn refusal(error: &FolderError) -> Diagnostic {
    Diagnostic::error(error.to_string()).help(match error {
        FolderError::InUse(_) => "wait for it to end, or give `--state-dir` another folder",
        FolderError::Foreign(..) => {
            "nothing there was changed; resume it with the command and the release that began it, \
             or delete its `pml-check*` files, or give `--state-dir` another folder"
        }
        FolderError::Damaged(_) => "to start afresh, delete the `pml-check*` files of that folder",
        FolderError::Full(..) | FolderError::Unusable(..) => {
            "`--state-dir` needs a folder that can be written, and whose files can be locked"
        }
    })
}
