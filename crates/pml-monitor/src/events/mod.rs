//! Events: reading them from a log, and looking into them.

mod event;
mod json;
mod line;
mod log;

pub use event::{Event, QuotedEvent};
pub use json::{Json, Outline, Position, hash_value};
pub use line::{MalformedEvent, opens_event, visible};
pub use log::{BadLine, Log};
