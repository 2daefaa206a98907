//! Monitors for RML, the Runtime Monitoring Language: parametric trace expressions over JSON events
//! (Ancona, Franceschini, Ferrando and Mascardi, Science of Computer Programming 205, 2021).
//!
//! A [`Specification`] is parsed (`syntax`) and compiled to a graph of operators (`compile`). Each
//! event (`events`) rewrites a term over that graph (`rewrite`). `monitor` follows one trace and
//! explains its verdict in a [`Report`]; an [`Automaton`] numbers the terms, for a search.
//!
//! ```
//! use pml_monitor::{Specification, Verdict};
//!
//! let text = "open(f) matches {open: f}; close(f) matches {close: f};
//!             Main = {let f; open(f) close(f)}*;";
//! let specification = Specification::from_text("files.rml", text).unwrap();
//! let report = specification.explain([r#"{"open": 3}"#]).unwrap();
//! assert_eq!(report.verdict, Verdict::MaybeFalse);
//! assert_eq!(report.owed[0][0].event_type, "close(3)");
//! ```

mod automaton;
mod compile;
mod data;
mod events;
mod monitor;
mod program;
mod report;
mod rewrite;
mod specification;
mod syntax;

pub use automaton::{Automaton, NoSuccessor, OPEN_LINE};
pub use data::{Number, Value};
pub use events::{BadLine, MalformedEvent, QuotedEvent};
pub use monitor::{LogError, WrittenTrace};
pub use report::{BoundValue, Expectation, Report, Verdict};
pub use specification::Specification;

/// Runs `work` with stack to spare. Terms nest as deep as a trace drives them, so each recursion
/// over them passes through here.
#[inline]
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
