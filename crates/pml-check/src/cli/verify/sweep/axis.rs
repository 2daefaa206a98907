//! What `--sweep` varies.

use crate::cli::model::Define;
use pml_check::parse_define;

/// More would be a slip, and every run's model is loaded before the first is verified.
pub const MOST_RUNS: usize = 1000;

/// One `--sweep`: the macro that each of its runs defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis(pub Vec<Define>);

impl Axis {
    /// `NAME=A..B`, `NAME=a,b,c`, a mix of those, or `A,B`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut defines = Vec::new();
        let (name, list) = text
            .split_once('=')
            .map_or((None, text), |cut| (Some(cut.0), cut.1));
        for item in list.split(',').map(str::trim) {
            match name {
                _ if item.is_empty() => return Err(EXPECTED.to_owned()),
                None => defines.push(parse_define(item)?),
                Some(name) => {
                    for value in values(item)? {
                        defines.push(parse_define(&format!("{name}={value}"))?);
                    }
                }
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        defines.retain(|each| seen.insert(each.clone()));
        Ok(Self(defines))
    }
}

const EXPECTED: &str = "expected NAME=A..B, NAME=a,b,c, or macro names such as A,B";

/// A range has both of its ends, and may run downwards.
fn values(item: &str) -> Result<Vec<String>, String> {
    let number = |text: &str| text.trim().parse::<i32>();
    let Some((first, last)) = item.split_once("..") else {
        // As a macro's value, `2-4` would quietly be -2.
        let mut dashes = item.match_indices('-').map(|(at, _)| at);
        let ends = |at| number(&item[..at]).ok().zip(number(&item[at + 1..]).ok());
        return match dashes.find_map(ends) {
            Some((first, last)) => Err(format!("a range is written {first}..{last}")),
            None => Ok(vec![item.to_owned()]),
        };
    };
    let (Ok(first), Ok(last)) = (number(first), number(last)) else {
        return Err(format!(
            "`{item}` is not a range of whole numbers, such as 0..10"
        ));
    };
    if first.abs_diff(last) as usize >= MOST_RUNS {
        return Err(format!("a sweep has at most {MOST_RUNS} runs"));
    }
    let range = first.min(last)..=first.max(last);
    let mut values: Vec<_> = range.map(|value| value.to_string()).collect();
    if first > last {
        values.reverse();
    }
    Ok(values)
}

/// Every choice of one macro from each axis, with the last axis changing fastest.
pub fn combinations(axes: &[Axis]) -> Result<Vec<Vec<Define>>, String> {
    let mut runs = vec![Vec::new()];
    for (index, Axis(defines)) in axes.iter().enumerate() {
        if runs.len() * defines.len() > MOST_RUNS {
            return Err(format!("a sweep has at most {MOST_RUNS} runs"));
        }
        let mut earlier = axes[..index].iter().flat_map(|axis| &axis.0);
        if let Some((name, _)) = earlier.find(|old| defines.iter().any(|new| new.0 == old.0)) {
            return Err(format!("two sweeps vary `{name}`"));
        }
        let longer = |run: &Vec<Define>| {
            let each = defines
                .iter()
                .map(|define| [run, std::slice::from_ref(define)].concat());
            each.collect::<Vec<_>>()
        };
        runs = runs.iter().flat_map(longer).collect();
    }
    Ok(runs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::verify::instance::label;

    fn runs(sweeps: &[&str]) -> Result<String, String> {
        let axes: Result<Vec<_>, _> = sweeps.iter().map(|text| Axis::parse(text)).collect();
        let labels: Vec<_> = combinations(&axes?)?.iter().map(|run| label(run)).collect();
        Ok(labels.join(", "))
    }

    #[test]
    fn ranges_lists_and_names_combine() {
        assert_eq!(runs(&["N=1..-1,7,0"]).unwrap(), "N=1, N=0, N=-1, N=7");
        assert_eq!(runs(&["N=-1,M-1"]).unwrap(), "N=-1, N=M-1");
        assert_eq!(
            runs(&["A,B", "N=x, y"]).unwrap(),
            "A=1 N=x, A=1 N=y, B=1 N=x, B=1 N=y"
        );
    }

    #[test]
    fn slips_are_refused() {
        for sweep in [
            "N=",
            "N=1,,2",
            "N=a..b",
            "N=1..",
            "N=2-4",
            "N=-2-4",
            "0..3",
            "=1",
            "N=-2000000000..2000000000",
        ] {
            assert!(runs(&[sweep]).is_err(), "{sweep}");
        }
        assert!(runs(&["N=1..40", "M=1..40"]).is_err());
        assert!(runs(&["N=1..2", "N=3..4"]).is_err());
    }
}
