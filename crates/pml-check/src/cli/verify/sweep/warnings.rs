//! A sweep warns once, not once a run.

use crate::cli::verify::instance::{Instance, label};
use crate::cli::verify::saved::Finished;
use pml_source::{Diagnostic, Sources};
use rustc_hash::FxHashMap;

const MOST_RUNS_NAMED: usize = 6;

/// One warning, as the first run that has it words it.
struct Merged<'a> {
    warning: Diagnostic,
    instances: Vec<&'a Instance>,
    /// Whether other runs word it otherwise, as with their own numbers.
    varies: bool,
}

/// Each warning once, with the runs that have it unless all do.
pub fn merged<'a>(instances: &'a [Instance], runs: &[Finished]) -> Vec<(Diagnostic, &'a Sources)> {
    let (mut merged, mut indices) = (Vec::new(), FxHashMap::default());
    for (instance, run) in instances.iter().zip(runs) {
        let mut earlier = FxHashMap::default();
        for warning in &run.outcome.warnings {
            let warning = as_swept(warning, instance);
            let identity = match warning.span() {
                Some(span) => format!("{:?}", instance.checker.model().sources.place(span)),
                None => warning.message.clone(),
            };
            let key = (warning.severity, identity);
            // One run may have several of a kind at one place.
            let ordinal = *earlier
                .entry(key.clone())
                .and_modify(|n| *n += 1)
                .or_insert(0);
            let index = *indices.entry((key, ordinal)).or_insert_with(|| {
                merged.push(Merged {
                    warning: warning.clone(),
                    instances: Vec::new(),
                    varies: false,
                });
                merged.len() - 1
            });
            merged[index].varies |= merged[index].warning.message != warning.message;
            merged[index].instances.push(instance);
        }
    }
    let finish = |each: Merged<'a>| each.with_runs(instances.len());
    merged.into_iter().map(finish).collect()
}

/// The user wrote `--sweep N=...`, and no `-D N=3`.
fn as_swept(warning: &Diagnostic, instance: &Instance) -> Diagnostic {
    let mut warning = warning.clone();
    for (name, value) in &instance.swept {
        for define in [format!("`-D {name}={value}`"), format!("`-D {name}`")] {
            warning.message = (warning.message).replace(&define, &format!("`--sweep {name}`"));
        }
    }
    warning
}

impl<'a> Merged<'a> {
    fn with_runs(mut self, all: usize) -> (Diagnostic, &'a Sources) {
        let (first, others) = (self.instances[0], &self.instances[1..]);
        if self.varies {
            let (first, others) = (label(&first.swept), list(others));
            self.warning.message += &format!(" (with {first}, and the like with {others})");
        } else if self.instances.len() < all {
            self.warning.message += &format!(" (with {})", list(&self.instances));
        }
        (self.warning, &first.checker.model().sources)
    }
}

fn list(instances: &[&Instance]) -> String {
    let named = instances.iter().take(MOST_RUNS_NAMED);
    let named = Vec::from_iter(named.map(|instance| label(&instance.swept))).join(", ");
    match instances.len().saturating_sub(MOST_RUNS_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
