//! Source files, spans and diagnostics: what every language that pml-check reads has in common.

mod diagnostic;
mod refusal;
mod sources;
mod text;

pub use diagnostic::{Diagnostic, Severity};
pub use refusal::Refusal;
pub use sources::{Expansion, ExpansionId, ExpansionKind, FileId, Place, Sources, Span};
pub use text::{SOURCE_MEBIBYTES, closest, printable, read_text};
