//! A Promela model checker, as a library: load a model, run its checks, read verdicts and traces.
//!
//! ```
//! use pml_check::{Kind, Request, Settings, Verdict};
//!
//! let model = "
//!     bool wants[2];
//!     active [N] proctype worker() {
//!         wants[_pid] = true;
//!         !wants[1 - _pid];
//!         wants[_pid] = false
//!     }
//! ";
//! // Or `Request::new("lock.pml")`, for a file.
//! let lock = Request::from_text("lock.pml", model);
//!
//! let alone = lock.clone().define("N", 1).load()?;
//! assert!(alone.verify(&Settings::default()).holds());
//!
//! let pair = lock.define("N", 2).load()?;
//! let outcome = pair.verify(&Settings::default());
//! let safety = outcome.check("safety").unwrap();
//! assert_eq!(safety.verdict, Verdict::Violated);
//!
//! let trace = &safety.counterexamples[0];
//! assert_eq!((trace.kind, trace.steps.len()), (Kind::Deadlock, 2));
//! assert!(outcome.to_string().contains("!wants[1 - _pid]"));
//! # Ok::<(), pml_check::Error>(())
//! ```
//!
//! The work is done on the calling thread's stack. Only a model that nests hundreds of levels deep
//! needs more than the usual size, and none needs more than [`STACK_SIZE`].
//!
//! An editor or a browser supplies its own files through [`Request::files`] and [`Replay::open_in`],
//! and its own clock through [`Settings::clock`]. It should also set `Settings::max_memory` and
//! `Settings::threads`, whose defaults ask the operating system.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The `pml-check` command, with its arguments, signals and terminal. |
//! | `cluster` (with `cli`) | Searches across several hosts, on timely. |
//! | `compiler` (default) | Cranelift, which compiles hot code. Without it, everything is interpreted. |

mod checker;
#[cfg(feature = "cluster")]
pub mod cluster;
mod deadline;
mod interim;
mod memory;
mod outcome;
mod replay;
mod request;
mod settings;
mod state_dir;

pub use checker::Checker;
pub use interim::Interim;
pub use memory::{STACK_SIZE, memory_ceiling, memory_for_searches, room_in_cgroups};
pub use outcome::Outcome;
pub use pml_engine::{
    BigUint, Check, CheckResult, Clock, Counterexample, Engine, Execution, Fairness, Flaw, Growth,
    Kind, Move, NearMiss, Part, PartProfile, Pid, Profile, Progress, Sequence, Shortfall,
    Statistics, Step, SystemClock, Techniques, Threads, Verdict,
};
pub use pml_engine::{Folder, FolderError};
pub use pml_model::{FairTo, Model};
pub use pml_report::Session;
pub use pml_source::{Diagnostic, FileSystem, Files, Refusal as Error};
pub use replay::Replay;
pub use request::{Request, parse_define};
pub use settings::Settings;
pub use state_dir::CHECKPOINT_PERIOD;
