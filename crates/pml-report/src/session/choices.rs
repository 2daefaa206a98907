//! What a person chooses among. Mostly that is a move, but a `select` offers its values.

use pml_engine::{Move, Run, Write};
use pml_model::{Action, Model};

/// A wider `select` is counted through, a move at a time.
const MOST_VALUES: usize = 32;

#[derive(Clone)]
pub(super) struct Choice {
    pub moves: Vec<Move>,
    /// What a `select` has set by then.
    pub selected: Option<Write>,
}

/// The run stays where it is.
pub(super) fn choices(model: &Model, run: &mut Run, moves: Vec<Move>) -> Vec<Choice> {
    let here = run.snapshot();
    let mut all = Vec::new();
    for first in moves {
        let statement = &model[first.transition];
        let mut values = None;
        if statement.generated && matches!(statement.action, Action::Assign(..)) {
            values = values_of_select(model, run, first);
            run.restore(&here);
        }
        all.extend(values.unwrap_or_else(|| {
            vec![Choice {
                moves: vec![first],
                selected: None,
            }]
        }));
    }
    all
}

/// For a `select` inside an atomic sequence, which is a loop that counts up or leaves.
fn values_of_select(model: &Model, run: &mut Run, first: Move) -> Option<Vec<Choice>> {
    let span = model[first.transition].span;
    let (mut values, mut path, mut selected) = (Vec::new(), Vec::new(), None);
    let mut next = Some(first);
    while let Some(counting) = next {
        path.push(counting);
        let effects = run.take(counting).filter(|it| it.faults.is_empty())?;
        selected = effects.writes.last().copied().or(selected);
        let moves = run.is_inside_atomic().then(|| run.moves())?;
        if values.len() == MOST_VALUES || moves.iter().any(|it| model[it.transition].span != span) {
            return None;
        }
        let leaves = |it: &Move| matches!(model[it.transition].action, Action::Skip);
        values.extend(moves.iter().copied().find(leaves).map(|leaving| Choice {
            moves: [&path[..], &[leaving]].concat(),
            selected,
        }));
        next = moves.into_iter().find(|it| !leaves(it));
        // The bookkeeping of a loop that has no body never offers a value.
        if path.len() > 2 * (values.len() + 1) {
            return None;
        }
    }
    Some(values)
}
