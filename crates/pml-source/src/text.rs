//! Reading users' text, and showing it back safely.

use std::io::{self, Read};
use std::{borrow::Cow, fs::File, path::Path};

/// The most that a file written by hand may hold.
pub const SOURCE_MEBIBYTES: u64 = 64;

/// Reads UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD, and each
/// line ends in a line feed.
pub fn read_text(path: &Path, most_mebibytes: u64) -> io::Result<String> {
    let (mut bytes, limit) = (Vec::new(), most_mebibytes << 20);
    // A pipe or a device has no size to ask for, and may have no end.
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        let limit = format!("the limit is {most_mebibytes} MiB");
        return Err(io::Error::other(limit));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

/// Escapes the characters that could steer a terminal. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    Cow::Owned(shown)
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        // The distance takes quadratic time.
        .filter(|candidate| name.len().max(candidate.len()) <= 100)
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= (name.len() + 1) / 3)
        .min()
        .map(|(_, candidate)| candidate)
}
