//! What pml-check shows and saves.
//!
//! `replay` re-executes a counterexample into an [`Explanation`], with `diagnosis` saying why it is
//! one and `view` putting its steps and states in the model's words. `text`, `html` and `graph` lay
//! those out, and `simulation` uses them for random runs. `session` is a run that a person steers,
//! with no terminal of its own. `trail` and `json` are file formats.
//! `finding` sums a violation up in a line, and `messages` prints such lines for editors and CI.

mod diagnosis;
mod finding;
mod graph;
mod html;
mod json;
mod messages;
mod profile;
mod qualifiers;
mod replay;
mod session;
mod simulation;
mod text;
mod trail;
mod view;
mod words;

pub use diagnosis::Note;
pub use finding::Finding;
pub use graph::{GraphRefusal, control_flow_graph, state_graph};
pub use html::write_html;
pub use json::*;
pub use messages::{Annotation, MessageFormat, write_annotations};
pub use qualifiers::{Warning, diagnostic_kind};
pub use replay::{Explanation, write_printed, write_steps_json};
pub use session::{Blocked, Conclusion, Offer, Party, Session};
pub use simulation::{Ending, Simulation, Trials, simulate, try_seeds};
pub use text::{
    Length, SaveTrail, Verdicts, interact, write_explanation, write_profiles, write_qualifiers,
    write_unread, write_verdicts,
};
pub use trail::*;
pub use words::*;
