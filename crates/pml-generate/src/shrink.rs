//! Removes lines from a model for as long as it stays interesting.

/// The most lines that go at once.
const LONGEST_CUT: usize = 40;

/// Tries runs of lines, and then pairs, which takes away the braces around what is needed.
pub fn shrink(model: &str, mut is_interesting: impl FnMut(&str) -> bool) -> String {
    let mut lines: Vec<_> = model.split_inclusive('\n').collect();
    loop {
        let before = lines.len();
        for whole in [true, false] {
            for length in (1..=LONGEST_CUT).rev() {
                let mut start = 0;
                while start + length <= lines.len() {
                    let end = start + length - 1;
                    let is_cut =
                        |at| at == start || at == end || (whole && (start..end).contains(&at));
                    let kept: Vec<_> = (0..lines.len())
                        .filter(|&at| !is_cut(at))
                        .map(|at| lines[at])
                        .collect();
                    if is_interesting(&kept.concat()) {
                        lines = kept;
                    } else {
                        start += 1;
                    }
                }
            }
        }
        if lines.len() == before {
            return lines.concat();
        }
    }
}
