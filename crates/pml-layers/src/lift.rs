//! Lifts a path of a stack of layers back to the moves of the model.
//!
//! Each state on the path is expanded twice: by the stack that was searched, to see which successor
//! was meant, and by the same layers over a model that traces its moves. The
//! [`Origin`](pml_system::Origin) of the equal successor then names those moves.

use pml_system::{DynSystem, Expander, Expansion, Flags, Halt, Label};

/// The flags in which two steps to one state may differ for a check.
const TELLING: Flags = Flags::CYCLIC.union(Flags::ACCEPTING).union(Flags::ENDLESS);

pub struct Lifter<'s> {
    searched: Box<dyn Expander + 's>,
    tracing: Box<dyn Expander + 's>,
    initial: &'s [u64],
    state: Vec<u64>,
    meant: Expansion,
    traced: Expansion,
}

impl<'s> Lifter<'s> {
    pub fn new(searched: &'s dyn DynSystem, tracing: &'s dyn DynSystem) -> Self {
        let mut expander = searched.dyn_expander();
        expander.persist();
        Self {
            searched: expander,
            tracing: tracing.dyn_expander(),
            initial: searched.dyn_initial(),
            state: searched.dyn_initial().to_vec(),
            meant: Expansion::new(searched.dyn_shape()),
            traced: Expansion::new(searched.dyn_shape()),
        }
    }

    pub fn restart(&mut self) {
        self.state.copy_from_slice(self.initial);
    }

    /// The present state, for a layer above the stack that changes it.
    pub fn state_mut(&mut self) -> &mut [u64] {
        &mut self.state
    }

    /// Goes to the successor of this number, and gives its traced label. None if the two stacks
    /// disagree.
    pub fn follow(&mut self, successor: usize) -> Result<Option<Label>, Halt> {
        self.searched.expand(&self.state, &mut self.meant)?;
        self.trace()?;
        let shape = self.meant.successors.shape();
        let Some(meant) = self.meant.successors.iter().nth(successor) else {
            return Ok(None);
        };
        self.state.copy_from_slice(shape.state(meant));
        let essence = |record| {
            (
                shape.label(record).flags() & TELLING,
                shape.movers(record),
                shape.state(record),
            )
        };
        let found = self
            .traced
            .successors
            .iter()
            .find(|&record| essence(record) == essence(meant));
        Ok(found.map(|record| shape.label(record)))
    }

    /// Expands the present state, with its moves traced.
    pub fn trace(&mut self) -> Result<&Expansion, Halt> {
        self.tracing.expand(&self.state, &mut self.traced)?;
        Ok(&self.traced)
    }
}
