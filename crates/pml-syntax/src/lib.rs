//! Promela's text, up to its syntax tree.
//!
//! The stages are `lex`, `preprocess` (C's directives and macros), `inline` (which SPIN also
//! expands as text), `separators` (line ends that stand for `;`) and `parse`. Each token keeps the
//! place where it was written and the chain of uses that carried it.
//!
//! Each stage goes on after an error, which it leaves in `mistakes`. `index` and `lexemes` are for editors.

pub mod ast;
mod errors;
mod index;
mod inline;
mod lex;
mod lexemes;
pub mod limits;
mod mistakes;
mod operator;
mod parse;
mod preprocess;
mod reader;
mod separators;
mod token;
mod unsupported;

pub use errors::{defined_twice, wrong_count};
pub use index::{Definition, Index, NameKind};
pub use lex::{one_line, unescape};
pub use lexemes::{Lexeme, lexemes};
pub use operator::{BinaryOp, ChannelQuery, UnaryOp};
pub use preprocess::BorrowedMacro;
pub use reader::Reader;
pub use token::{Symbol, Symbols, word};
