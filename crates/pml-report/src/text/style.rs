//! The colours.

use anstyle::{AnsiColor, Style};
use pml_engine::Pid;
use pml_source::printable;

pub(super) const PLAIN: Style = Style::new();
pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();

pub(super) fn process(pid: Pid) -> Style {
    use AnsiColor::{Blue, Cyan, Green, Magenta};
    [Cyan, Magenta, Green, Blue][pid.index() % 4].on_default()
}

/// All text from a model passes through here, so that it cannot steer the terminal.
pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}
