//! What an editor shows of a Promela model, however broken its text.
//!
//! An [`Analysis`] answers questions about one model and the files that it includes. A
//! [`Workspace`] keeps the analyses of several open files up to date. Neither knows a protocol or
//! starts a thread, and an analysis reads only the files of its [`Input`], so it runs in a browser too.
//!
//! ```
//! use pml_editor::{Analysis, Input, Position};
//!
//! let analysis = Analysis::new(Input {
//!     path: "count.pml".into(),
//!     text: Some("byte count\ninit { count = = 1; cuont++ }".into()),
//!     ..Input::default()
//! });
//! assert_eq!(analysis.problems().len(), 2);
//!
//! let count = Position { line: 1, column: 8 };
//! let hover = analysis.hover(analysis.root(), count).unwrap();
//! assert_eq!(hover.code, ["byte count"]);
//! ```

mod analysis;
mod checks;
mod colours;
mod completion;
mod hover;
mod names;
mod outline;
mod position;
mod problems;
mod rename;
mod unsaved;
mod workspace;

pub use analysis::{Analysis, examine};
pub use checks::Check;
pub use colours::{Colour, Coloured};
pub use completion::Completion;
pub use hover::Hover;
pub use outline::Heading;
pub use pml_model::Input;
pub use pml_syntax::{Lexeme, NameKind};
pub use position::{Location, Position, Range};
pub use problems::Problem;
pub use unsaved::Unsaved;
pub use workspace::Workspace;
