//! Paths in commands that the user may paste.

use pml_source::printable;
use std::path::Path;

pub fn for_shell(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-+=.:/".contains(c) || std::path::is_separator(c);
    if text.chars().all(is_plain) {
        text.into_owned()
    } else if cfg!(windows) {
        quote_for_windows(&printable(&text))
    } else {
        quote_for_posix(&printable(&text))
    }
}

fn quote_for_posix(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Only double quotes suit both `cmd` and PowerShell, and no name on Windows has one. What
/// PowerShell would expand in them gets its single quotes instead, among which it counts curly ones.
fn quote_for_windows(text: &str) -> String {
    if !text.contains(['$', '`', '“', '”', '„']) {
        return format!("\"{text}\"");
    }
    let doubled = |c: char| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c)));
    format!("'{}'", String::from_iter(text.chars().flat_map(doubled)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_its_own_quotes() {
        assert_eq!(quote_for_posix("Ann's $1.pml"), r"'Ann'\''s $1.pml'");
        assert_eq!(
            [r"C:\Ann's lab\a&b (1).pml", "Ann's $1.pml", "Ann’s “lab”"].map(quote_for_windows),
            [
                r#""C:\Ann's lab\a&b (1).pml""#,
                "'Ann''s $1.pml'",
                "'Ann’’s “lab”'"
            ]
        );
    }
}
