//! Checks that each state is valid, that its groups together are its whole expansion, and that each
//! group keeps to its footprint.
//!
//! Writes show in the successors. For reads, the group fires again on a state whose other slots
//! come from the state that was expanded before, and must do the same. For parts, it fires on a mix of
//! the state and the last one that took the same route.

use pml_system::{
    Expander, Expansion, Flags, Footprint, Group, GroupExpander, GroupedSystem, Halt, Slot, Status,
    System,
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
            previous: self.initial().to_vec(),
            routes: FxHashMap::default(),
        }
    }
}

struct Auditor<'s, E, M, W, G> {
    inner: E,
    model: &'s M,
    whole: W,
    groups: G,
    previous: Vec<u64>,
    /// The last state to take each, and its successors.
    routes: FxHashMap<Route, (Vec<u64>, Expansion)>,
}

/// With the group, the parts and the number of successors.
type Route = (Vec<i32>, Group, Vec<(u32, u32)>, usize);

/// `below`, with these slots from `above`.
fn overlaid(below: &[u64], slots: &[Slot], above: &[u64]) -> Vec<u64> {
    let mut both = below.to_vec();
    (slots.iter()).for_each(|slot| slot.write(&mut both, slot.read(above)));
    both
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

fn states(steps: &Expansion) -> FxHashSet<Vec<u64>> {
    let shape = steps.successors.shape();
    (steps.successors.iter().map(|it| shape.state(it).to_vec())).collect()
}

impl<E, M: GroupedSystem, W: Expander, G: GroupExpander> Auditor<'_, E, M, W, G> {
    fn audit(&mut self, state: &[u64]) -> Result<(), Halt> {
        let mut whole = Expansion::new(self.model.shape());
        self.whole.expand(state, &mut whole)?;
        let (groups, mut successors, mut seen) =
            (self.model.groups(), FxHashSet::default(), Flags::empty());
        let (mut is_busy, mut is_blocked) = (false, false);
        for tier in 0..Group::TIERS {
            for &group in groups.iter().filter(|it| it.tier() == tier) {
                let steps = self.audit_group(group, state)?;
                successors.extend(states(&steps));
                seen |= steps.seen;
                is_busy |= steps.status.is_busy();
                is_blocked |= steps.status == Status::Blocked;
            }
            if is_busy {
                break;
            }
        }
        assert!(
            (successors, seen) == (states(&whole), whole.seen),
            "the groups' steps are not the state's"
        );
        assert_eq!(!is_busy, whole.status.is_stuck());
        assert_eq!(!is_busy && is_blocked, whole.status == Status::Deadlocked);
        Ok(())
    }

    fn fire(&mut self, state: &[u64]) -> Result<(Expansion, Footprint), Halt> {
        let (mut steps, mut footprint) = (Expansion::new(self.model.shape()), Footprint::default());
        let fired = self.groups.expand(state, &mut steps);
        self.groups.take_footprint(&mut footprint);
        fired.map(|()| (steps, footprint))
    }

    fn audit_group(&mut self, group: Group, state: &[u64]) -> Result<Expansion, Halt> {
        let slots = self.model.slots();
        let numbered =
            |numbers: &[u32]| -> Vec<_> { numbers.iter().map(|&it| slots[it as usize]).collect() };
        self.groups.select(group);
        let (steps, footprint) = self.fire(state)?;
        let (mut reads, writes) = (numbered(&footprint.reads), numbered(&footprint.writes));
        let successors = states(&steps);
        assert!(
            (successors.iter()).all(|step| overlaid(state, &writes, step) == *step),
            "{group:?} writes outside its footprint"
        );
        let is_kept = |slot: &&Slot| {
            successors
                .iter()
                .any(|it| slot.read(it) == slot.read(state))
        };
        reads.extend(writes.iter().filter(is_kept));
        let twin = overlaid(&self.previous, &reads, state);
        let (twin_steps, _) = self.fire(&twin)?;
        let expected = successors.iter().map(|it| overlaid(&twin, &writes, it));
        assert!(
            (steps.seen, steps.status, expected.collect())
                == (twin_steps.seen, twin_steps.status, states(&twin_steps)),
            "{group:?} reads outside its footprint"
        );
        self.audit_parts(group, state, &steps, footprint)?;
        Ok(steps)
    }

    fn audit_parts(
        &mut self,
        group: Group,
        state: &[u64],
        steps: &Expansion,
        footprint: Footprint,
    ) -> Result<(), Halt> {
        let (parts, shape) = (footprint.parts(), self.model.shape());
        let Some(&(_, chosen)) = parts.get(self.routes.len() % parts.len().max(1)) else {
            return Ok(());
        };
        let members = parts.iter().filter(|it| it.1 == chosen);
        let part: Vec<_> = members
            .map(|it| self.model.slots()[it.0 as usize])
            .collect();
        let route = (footprint.route, group, parts, steps.successors.len());
        let own = (state.to_vec(), steps.clone());
        let Some((earlier, its_steps)) = self.routes.insert(route, own) else {
            return Ok(());
        };
        let (mixed, _) = self.fire(&overlaid(state, &part, &earlier))?;
        let pairs = steps.successors.iter().zip(its_steps.successors.iter());
        let expected = pairs.map(|(own, its)| overlaid(shape.state(own), &part, its));
        assert!(
            states(&mixed) == expected.collect(),
            "{group:?} has parts that bear on each other"
        );
        Ok(())
    }
}
