//! What a trail's file is called.

use super::{Setup, check_word};
use crate::Word;
use pml_engine::{Check, Counterexample, Fairness, Kind};
use pml_model::Model;
use std::hash::{BuildHasher, Hash};
use std::path::Path;

/// Bytes, which keeps the whole name within what file systems allow.
const LONGEST_DESCRIPTION: usize = 80;

/// Such as `bank.pml.served.fair.CAP=7`, to which the caller adds a number and `.trail`.
/// Different checks, fairness or macros give different names, and none can leave its folder.
pub fn trail_name(
    setup: &Setup,
    model: &Model,
    check: Check,
    found: Option<&Counterexample>,
) -> String {
    let input = &setup.input;
    let mut parts = match argument_of(check, model) {
        Some((option, text)) => vec![option.to_owned(), text.to_owned()],
        None => vec![check_part(setup, model, check)],
    };
    let cycles = [Kind::Ltl, Kind::Never, Kind::Acceptance, Kind::NonProgress];
    let cyclic = found.filter(|found| cycles.contains(&found.kind));
    let fairness = cyclic.map_or(Fairness::None, |found| found.fairness);
    match fairness {
        Fairness::None => {}
        Fairness::Weak => parts.push("fair".to_owned()),
        Fairness::Strong | Fairness::Statements => parts.push(format!("fair-{}", fairness.word())),
    }
    parts.extend(
        cyclic
            .iter()
            .flat_map(|_| &input.fair_to)
            .map(|it| format!("fair-to-{it}")),
    );
    let defines = input.defines.iter();
    parts.extend(defines.map(|(name, value)| format!("{name}={value}")));
    let file = input.path.file_name().unwrap_or_default().display();
    format!("{file}.{}", file_name_part(&parts))
}

fn check_part(setup: &Setup, model: &Model, check: Check) -> String {
    let name = check.name(model);
    let stem = |file: &Path| file.file_stem().unwrap_or_default().display().to_string();
    let is_shared = || {
        let others = Check::stated_by(model).into_iter();
        let mut others = others.chain([Check::Accept, Check::Progress]);
        others.any(|other| other != check && other.name(model) == name)
    };
    match (check, &setup.input.properties_file, &setup.monitor) {
        (Check::Property(_), Some(file), _) => format!("{}-{name}", stem(file)),
        (Check::Never(_), ..) if let Some(file) = &setup.input.claims_file => {
            format!("{}-{name}", stem(file))
        }
        (Check::Monitor, _, Some(file)) => format!("{name}-{}", stem(file)),
        (Check::Property(_) | Check::Never(_), ..) if is_shared() => {
            format!("{}-{name}", check_word(check))
        }
        _ => name.to_owned(),
    }
}

/// The option and the text of a question that came from the command line, and not from a file.
pub fn argument_of(check: Check, model: &Model) -> Option<(&str, &str)> {
    let Check::Property(id) = check else {
        return None;
    };
    let file = model[id].span.file;
    let option = model.sources.name(file).strip_prefix("--")?;
    Some((option, model.sources.text(file)))
}

/// The parts joined by dots, in characters that are safe anywhere. A hash stands for what is lost.
pub fn file_name_part(parts: &[impl AsRef<str> + Hash]) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_=-".contains(c);
    let cleaned = parts.iter().map(|part| {
        let words = part.as_ref().split(|c| !is_safe(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join("_")
    });
    let mut name = cleaned.collect::<Vec<_>>().join(".");
    let is_whole = parts.iter().all(|part| part.as_ref().chars().all(is_safe));
    if !is_whole || name.len() > LONGEST_DESCRIPTION {
        name.truncate(LONGEST_DESCRIPTION);
        name += &format!("-{:08x}", rustc_hash::FxBuildHasher.hash_one(parts) as u32);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::file_name_part;

    #[test]
    fn names_are_safe_short_and_distinct() {
        assert_eq!(file_name_part(&["served", "CAP=7"]), "served.CAP=7");
        let long = "x".repeat(500);
        let odd = ["N=../../a", "N=/a", "N=a<b", "N=a>b", &long, &long[1..]];
        let mut names = odd.map(|part| file_name_part(&[part])).to_vec();
        for name in &names {
            assert!(
                name.len() < 100 && !name.contains(['/', '.', '<', '>']),
                "{name}"
            );
        }
        names.sort();
        names.dedup();
        assert_eq!(names.len(), odd.len());
    }
}
