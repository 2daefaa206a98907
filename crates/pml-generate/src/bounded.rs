//! Gives a model a constraint, which every comparison then applies.

use crate::compare::load;
use crate::{
    Dialect, Disagreement, EngineTally, SymmetryTally, Tally, compare, compare_engines,
    compare_symmetry, generate, generate_dynamic, generate_symmetric,
};
use pml_engine::{Check, NEVER_STOP, Run, Subject};

/// The macro that a model defines as its constraint.
pub const BOUND: &str = "BOUND";
const MOST_STATES: usize = 300;

/// The constraint is that one of the model's own propositions keeps the truth that it starts with.
/// None if it has no proposition, or does not start.
fn bounded(text: &str, seed: u64) -> Option<String> {
    let model = &load(text).ok()?;
    let propositions = (model.properties.iter()).flat_map(|it| it.question.expressions());
    let chosen = fastrand::Rng::with_seed(seed).choice(Vec::from_iter(propositions))?;
    let subject = Subject {
        model,
        monitor: None,
    };
    let mut start = Run::start(subject, Check::Safety, &NEVER_STOP).ok()?;
    let sign = match start.evaluate(chosen, None).ok()? {
        0 => "!",
        _ => "",
    };
    let bound = model.show(chosen);
    Some(format!("{text}\n#define {BOUND} ({sign}({bound}))\n"))
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BoundedTally {
    pub explicit: Tally,
    pub engines: EngineTally,
    pub symmetry: SymmetryTally,
}

/// Makes every comparison, on this seed's model of each kind. A disagreement comes with its model.
pub fn compare_bounded(seed: u64, tally: &mut BoundedTally) -> Result<(), (Disagreement, String)> {
    let plain = [generate(seed, Dialect::Full), generate_dynamic(seed)];
    for text in plain.iter().filter_map(|text| bounded(text, seed)) {
        compare(&text, MOST_STATES, Some(seed), &mut tally.explicit)
            .and_then(|()| compare_engines(&text, &mut tally.engines))
            .map_err(|it| (it, text))?;
    }
    bounded(&generate_symmetric(seed), seed).map_or(Ok(()), |text| {
        compare_symmetry(&text, MOST_STATES as u64, &mut tally.symmetry).map_err(|it| (it, text))
    })
}
