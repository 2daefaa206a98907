//! A run that ends or deadlocks repeats its last state for ever.

use pml_system::{Expander, Expansion, Halt, Label};

/// The system's steps, or else the step in which nothing happens.
#[inline(always)]
pub fn expand_or_stutter(
    inner: &mut impl Expander,
    source: &[u64],
    out: &mut Expansion,
) -> Result<(), Halt> {
    inner.expand(source, out)?;
    if out.status.is_stuck() {
        let shape = out.successors.shape();
        let label = source.get(shape.state_words).copied().unwrap_or(0);
        out.successors
            .push(shape.state(source), Label::from_word(label));
    }
    Ok(())
}
