//! Only the youngest process can be removed, which tells processes that end apart.
//!
//! If nothing can see when they are removed, then one that has finished is as good as one that is
//! gone. The quotient removes each at once, and swaps them as if none were.

use crate::code::{Code, Op, Program, Term};
use pml_lower::CLAIM;
use pml_model::LocationId;
use pml_source::Span;
use std::ops::RangeInclusive;

/// Fails with what can see the removal of one of these pids.
pub fn require_unseen(program: &Program, pids: RangeInclusive<usize>) -> Result<(), Span> {
    let (population, model) = (program.population, program.population.model);
    let ending = &program.codes[pids.clone()];
    for code in ending {
        let proctype = &model[code.proctype];
        let owns_channel = (population.channels.iter()).any(|it| it.owner == Some(code.pid));
        let is_marked = model[proctype.exit].accept || model[proctype.exit].progress;
        if !program.ignores_stuttering
            || owns_channel
            || is_marked
            || code.provided.is_some()
            || proctype.entry == proctype.exit
        {
            return Err(model[proctype.exit].span);
        }
    }
    let sees = |term: &Term, is_observer: bool| {
        term.any(&mut |it| match it.op {
            Op::ProcessCount => true,
            Op::Timeout => is_observer,
            Op::At(location) => ending.iter().any(|it| model[it.proctype].exit == location),
            Op::Remote(proctype) => ending.iter().any(|it| it.proctype == proctype),
            _ => false,
        })
    };
    if let Some(&(_, span)) = program.propositions.iter().find(|it| sees(&it.0, true)) {
        return Err(span);
    }
    for code in &program.codes {
        if code.provided.as_ref().is_some_and(|it| sees(it, false)) {
            return Err(model[code.proctype].span);
        }
        for at in program.late_locations(code) {
            for (id, statement) in code.offered(at) {
                if sees(statement, code.pid == CLAIM)
                    && !(awaits_removal(statement, *pids.start()) && may_linger(program, code, at))
                {
                    return Err(model[id].span);
                }
            }
        }
    }
    Ok(())
}

/// Whether it is a guard such as `_nr_pr == 1`, which is false while any pid from `oldest` on is there.
fn awaits_removal(statement: &Term, oldest: usize) -> bool {
    let is_false = |count| statement.operands[0].evaluate(Op::ProcessCount, count) == Some(0);
    statement.op == Op::Condition && (oldest as i32 + 1..=u8::MAX.into()).all(is_false)
}

/// Whether a process here does nothing because a guard is false, and need not move once it is true.
fn may_linger(program: &Program, code: &Code, at: LocationId) -> bool {
    let model = program.population.model;
    code.pid != CLAIM
        && model[at].escapes.is_empty()
        && code.offered(at).all(|(_, it)| it.op != Op::Else)
        && !model[code.proctype].deterministic
        && !(code.edges()).any(|(_, id)| model[id].target == at && model.goes_on(&model[id]))
}
