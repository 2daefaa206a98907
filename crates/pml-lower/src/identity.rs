//! What is left of a state when its anonymous processes lose their order, for an audit.

use crate::analysis::{Holder, Roles};
use crate::{Encoding, Pid};
use pml_model::{LocationId, Type};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

impl Encoding<'_> {
    /// Equal for states that differ only in the order of anonymous processes, and in which finished ones
    /// are removed. A channel goes by its declaration, so a few other states are equal too.
    pub fn identity(&self, state: &[u64]) -> Vec<u64> {
        let (model, layout) = (self.facts.model, &self.layout);
        if !layout.anonymous {
            return state.to_vec();
        }
        let named = |ty: Type, value: i32| match layout
            .channel(value as u32, state)
            .filter(|_| ty == Type::Chan)
        {
            Some(channel) => (channel.declared.0.0 as i32, channel.declared.1),
            None => (value, u32::MAX),
        };
        // A number that nobody can use may outlive its channel, and then names whichever gets it.
        let is_unusable = |site, field| {
            let roles = self.facts.future_roles().ever(Holder::Field(site, field));
            self.watches_channels() && !roles.intersects(Roles::all())
        };
        let describe = |pid: Option<Pid>, at: Option<LocationId>| {
            let mut hasher = FxHasher::default();
            at.hash(&mut hasher);
            for &variable in self.facts.variables(at.map(|at| model[at].owner)) {
                for element in 0..model[variable].elements() {
                    named(
                        model[variable].ty,
                        layout.element(model, pid, variable, element).read(state),
                    )
                    .hash(&mut hasher);
                }
            }
            for channel in layout
                .live_channels(state)
                .filter(|it| it.owner.map(|(pid, _)| pid) == pid)
            {
                for message in channel.messages(state) {
                    for (field, (&ty, value)) in channel.ty.fields.iter().zip(message).enumerate() {
                        let is_dead = ty == Type::Chan && is_unusable(channel.declared.0, field);
                        (channel.declared, (!is_dead).then(|| named(ty, value))).hash(&mut hasher);
                    }
                }
            }
            hasher.finish()
        };
        let standing = layout
            .processes
            .iter()
            .filter_map(|it| Some((it.pid, self.location_of(it.pid, state)?)));
        let unfinished = standing.filter(|&(_, at)| at != model[model[at].owner].exit);
        let mut identity: Vec<_> = unfinished
            .map(|(pid, at)| describe(Some(pid), Some(at)))
            .collect();
        identity.sort_unstable();
        identity.push(describe(None, None));
        identity
    }
}
