//! Checks that each state is valid, that its groups together are its whole expansion, and that each
//! group keeps to its footprint.
//!
//! Writes show in the successors. For reads, the group fires again on a state whose other slots
//! come from the state that was expanded before, and must do the same.

use pml_system::{
    Expander, Expansion, Flags, Footprint, Group, GroupExpander, GroupedSystem, Halt, Slot, System,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct FootprintAudit<'s, S, M> {
    pub inner: &'s S,
    /// The model at the bottom of `inner`.
    pub model: &'s M,
}

impl<S: System, M: GroupedSystem> System for FootprintAudit<'_, S, M> {
    same_states!(inner);

    fn expander(&self) -> impl Expander {
        Auditor {
            inner: self.inner.expander(),
            model: self.model,
            whole: self.model.expander(),
            groups: self.model.group_expander(),
            footprints: FxHashMap::default(),
            previous: self.initial().to_vec(),
        }
    }
}

struct Auditor<'s, E, M, W, G> {
    inner: E,
    model: &'s M,
    whole: W,
    groups: G,
    footprints: FxHashMap<Group, Footprint>,
    previous: Vec<u64>,
}

impl<E: Expander, M: GroupedSystem, W: Expander, G: GroupExpander> Expander
    for Auditor<'_, E, M, W, G>
{
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        let state = self.model.shape().state(source);
        assert_eq!(self.model.validate(state), Ok(()));
        // Whether a halt matters is for the search to find.
        let _ = self.audit(state);
        self.previous.copy_from_slice(state);
        self.inner.expand(source, out)
    }

    fn persist(&mut self) {
        self.inner.persist();
    }
}

impl<E, M: GroupedSystem, W: Expander, G: GroupExpander> Auditor<'_, E, M, W, G> {
    fn audit(&mut self, state: &[u64]) -> Result<(), Halt> {
        let (model, shape) = (self.model, self.model.shape());
        let states = |steps: &Expansion| -> FxHashSet<_> {
            steps
                .successors
                .iter()
                .map(|it| shape.state(it).to_vec())
                .collect()
        };
        let mut whole = Expansion::new(shape);
        self.whole.expand(state, &mut whole)?;
        let (mut successors, mut seen) = (FxHashSet::default(), Flags::empty());
        for on_timeout in [false, true] {
            let is_due = |group: &&Group| {
                group.on_timeout == on_timeout
                    && model.slots()[group.counter].read(state) == group.location
            };
            for &group in model.groups().iter().filter(is_due) {
                let steps = self.audit_group(group, state)?;
                successors.extend(states(&steps));
                seen |= steps.seen;
            }
            if !successors.is_empty() || seen.contains(Flags::FATAL) {
                break;
            }
        }
        assert!(
            (successors, seen) == (states(&whole), whole.seen),
            "the groups' steps are not the state's"
        );
        Ok(())
    }

    fn audit_group(&mut self, group: Group, state: &[u64]) -> Result<Expansion, Halt> {
        let (model, slots) = (self.model, self.model.slots());
        let footprint = self
            .footprints
            .entry(group)
            .or_insert_with(|| model.footprint(group));
        let mut twin = self.previous.clone();
        for slot in footprint.reads.iter().map(|number| slots[number]) {
            slot.write(&mut twin, slot.read(state));
        }
        let [mut steps, mut twin_steps] = [(); 2].map(|()| Expansion::new(model.shape()));
        self.groups.fire(group, state, &mut steps)?;
        self.groups.fire(group, &twin, &mut twin_steps)?;
        for step in steps.successors.iter() {
            let mut undone = model.shape().state(step).to_vec();
            for slot in footprint.writes.iter().map(|number| slots[number]) {
                slot.write(&mut undone, slot.read(state));
            }
            assert!(undone == state, "{group:?} writes outside its footprint");
        }
        let agree = |step: &[u64], twin_step: &[u64]| {
            let is_kept = |slot: &Slot| {
                slot.read(step) == slot.read(state) && slot.read(twin_step) == slot.read(&twin)
            };
            (slots.iter()).all(|slot| slot.read(step) == slot.read(twin_step) || is_kept(slot))
        };
        let (own, twins) = (steps.successors.iter(), twin_steps.successors.iter());
        let does_the_same = steps.seen == twin_steps.seen
            && own
                .clone()
                .all(|step| twins.clone().any(|twin| agree(step, twin)))
            && twins
                .clone()
                .all(|twin| own.clone().any(|step| agree(step, twin)));
        assert!(does_the_same, "{group:?} reads outside its footprint");
        drop((own, twins));
        Ok(steps)
    }
}
