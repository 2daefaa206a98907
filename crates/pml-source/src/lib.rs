//! Source files, spans and diagnostics: what every language that pml-check reads has in common.

mod diagnostic;
mod files;
mod refusal;
mod sources;
mod text;

pub use diagnostic::{Diagnostic, Severity};
pub use files::{Disk, FileSystem, Files, SOURCE_MEBIBYTES};
pub use refusal::Refusal;
pub use sources::{Expansion, ExpansionId, ExpansionKind, FileId, Place, Sources, Span};
pub use text::{closest, printable};
