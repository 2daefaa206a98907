//! What can hold an id: each live range of a variable, each dimension of an array, and each field
//! of a family of channels. A swap renames all the values of one holder alike.

use crate::population::Population;
use petgraph::unionfind::UnionFind;
use pml_model::{
    Action, BinaryOp, Expr, ExprKind, LocationId, Place, ProctypeId, TransitionId, Type, Use,
    VariableId,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder(u32);

impl Holder {
    /// Where the language itself wants a pid, or a channel.
    pub const PIDS: Self = Self(0);
    pub const CHANNELS: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct Dimension {
    pub length: u32,
    pub holder: Holder,
    /// With the dimension before it, this is one that is indexed as `row * length + column`.
    pub is_column: bool,
}

pub struct Holders {
    pub types: Vec<Type>,
    /// For each variable, its holder unless it has live ranges.
    whole: Vec<Holder>,
    pub dimensions: Vec<Vec<Dimension>>,
    /// For each channel, the holder of each field.
    fields: Vec<Vec<Holder>>,
    read: FxHashMap<(TransitionId, VariableId), Holder>,
    written: FxHashMap<(TransitionId, VariableId), Holder>,
    /// For each location, the tracked variables that are live there, in order.
    pub live: Vec<Vec<(VariableId, Holder)>>,
}

impl Holders {
    pub fn new(population: &Population, proctypes: &[ProctypeId], observed: &[Expr]) -> Self {
        let model = population.model;
        let mut holders = Self {
            types: vec![Type::Int, Type::Chan],
            whole: Vec::new(),
            dimensions: Vec::new(),
            fields: Vec::new(),
            read: FxHashMap::default(),
            written: FxHashMap::default(),
            live: vec![Vec::new(); model.locations.len()],
        };
        let widths = row_widths(population, proctypes, observed);
        for id in model.variable_ids() {
            let mut dimensions = Vec::new();
            for (number, length) in model[id].dimensions().enumerate() {
                let width = widths.get(&(id, number));
                let rows = (length / width.unwrap_or(&1), false);
                for (length, is_column) in [rows].into_iter().chain(width.map(|&it| (it, true))) {
                    dimensions.push(Dimension {
                        length,
                        holder: holders.add(Type::Int),
                        is_column,
                    });
                }
            }
            let whole = holders.add(model[id].ty);
            holders.whole.push(whole);
            holders.dimensions.push(dimensions);
        }
        holders.add_fields(population);
        for &proctype in proctypes {
            let mut tracked = Vec::new();
            model.for_each_use(proctype, &mut |used| {
                tracked.extend(variable_of(used).filter(|&it| population.is_tracked(it)))
            });
            tracked.sort_unstable();
            tracked.dedup();
            holders.add_live_ranges(population, proctype, &tracked);
        }
        holders
    }

    fn add(&mut self, ty: Type) -> Holder {
        self.types.push(ty);
        Holder(self.types.len() as u32 - 1)
    }

    /// A family is the channels of one declaration, and those that one parameter names.
    fn add_fields(&mut self, population: &Population) {
        let model = population.model;
        let mut families = UnionFind::new(model.variables.len());
        let mut named = FxHashMap::default();
        for process in &population.processes {
            for &local in &model[process.proctype].locals {
                if let (Type::Chan, Some(&[id])) =
                    (model[local].ty, population.known(Some(process.pid), local))
                    && let Some(channel) = population.channel(id)
                {
                    let first = named.entry((local, channel.ty)).or_insert(channel);
                    families.union(first.declared.0.index(), channel.declared.0.index());
                }
            }
        }
        let mut fields = FxHashMap::default();
        for channel in &population.channels {
            let family = fields.entry(families.find_mut(channel.declared.0.index()));
            let own: &Vec<_> = family
                .or_insert_with(|| channel.ty.fields.iter().map(|&it| self.add(it)).collect());
            self.fields.push(own.clone());
        }
    }

    /// Joins each point at which a variable is live to the next, unless a statement overwrites it.
    fn add_live_ranges(&mut self, population: &Population, id: ProctypeId, tracked: &[VariableId]) {
        let (model, proctype) = (population.model, &population.model[id]);
        let at = |location: LocationId| (location.0 - proctype.locations.start) as usize;
        let before = |transition: TransitionId| {
            proctype.locations.len() + (transition.0 - proctype.transitions.start) as usize
        };
        let mut uses: FxHashMap<_, (bool, bool)> = FxHashMap::default();
        for transition in proctype.transition_ids() {
            model[transition].action.for_each_use(&mut |used| {
                let Some(variable) = variable_of(used) else {
                    return;
                };
                let (reads, overwrites) = uses.entry((transition, variable)).or_default();
                *reads |= matches!(used, Use::Read(_));
                *overwrites |= matches!(used, Use::WriteAll(_))
                    || (matches!(used, Use::Write(_)) && model[variable].elements() == 1);
            });
        }
        for &variable in tracked {
            let is_live = |location| !population.is_dead(variable, location);
            let effect = |transition| {
                let (reads, overwrites) =
                    uses.get(&(transition, variable)).unwrap_or(&(false, false));
                // A later pattern of a receive may read what an earlier one has bound.
                let rereads = *reads && matches!(model[transition].action, Action::Receive { .. });
                (*reads, *overwrites && !rereads)
            };
            let mut ranges = UnionFind::new(proctype.locations.len() + proctype.transitions.len());
            for source in proctype.location_ids() {
                for transition in model[source].transitions() {
                    let ((reads, overwrites), target) =
                        (effect(transition), model[transition].target);
                    let survives = !overwrites && is_live(target);
                    if reads || survives {
                        ranges.union(at(source), before(transition));
                    }
                    if survives {
                        ranges.union(before(transition), at(target));
                    }
                }
            }
            let (mut holders, ty) = (FxHashMap::default(), model[variable].ty);
            let mut holder = |this: &mut Self, point| {
                *(holders.entry(ranges.find_mut(point))).or_insert_with(|| this.add(ty))
            };
            for location in proctype.location_ids().filter(|&it| is_live(it)) {
                let own = holder(self, at(location));
                self.live[location.index()].push((variable, own));
            }
            for transition in proctype.transition_ids() {
                let (key, target) = ((transition, variable), model[transition].target);
                if uses.contains_key(&key) {
                    let read = holder(self, before(transition));
                    let written = match effect(transition) {
                        (_, false) => read,
                        _ if is_live(target) => holder(self, at(target)),
                        _ => self.add(ty),
                    };
                    self.read.insert(key, read);
                    self.written.insert(key, written);
                }
            }
        }
    }

    pub fn whole(&self, variable: VariableId) -> Holder {
        self.whole[variable.index()]
    }

    pub fn read(&self, statement: Option<TransitionId>, variable: VariableId) -> Holder {
        let range = statement.and_then(|it| self.read.get(&(it, variable)));
        range.copied().unwrap_or(self.whole(variable))
    }

    pub fn written(&self, statement: TransitionId, variable: VariableId) -> Holder {
        let range = self.written.get(&(statement, variable));
        range.copied().unwrap_or(self.whole(variable))
    }

    /// Of a tracked variable. None where it is dead.
    pub fn live_at(&self, location: LocationId, variable: VariableId) -> Option<Holder> {
        let found = (self.live[location.index()].iter()).find(|it| it.0 == variable);
        found.map(|it| it.1)
    }

    /// Of the channel with this id, which exists.
    pub fn fields(&self, id: i32) -> &[Holder] {
        &self.fields[id as usize - 1]
    }
}

fn variable_of(used: Use) -> Option<VariableId> {
    match used {
        Use::Read(place) => Some(place.variable),
        _ => used.written(),
    }
}

/// For each dimension that is somewhere indexed as `row * width + column`, that width.
fn row_widths(
    population: &Population,
    proctypes: &[ProctypeId],
    observed: &[Expr],
) -> FxHashMap<(VariableId, usize), u32> {
    let (model, mut widths) = (population.model, FxHashMap::default());
    let mut notice = |used: Use| {
        let (Use::Read(place) | Use::Write(place)) = used else {
            return;
        };
        let Place {
            variable, indices, ..
        } = place;
        for (number, (index, length)) in indices
            .iter()
            .zip(model[*variable].dimensions())
            .enumerate()
        {
            let fits = |&width: &u32| (2..length).contains(&width) && length % width == 0;
            let product = summands(index).into_iter().find_map(|(it, _)| scaled(it));
            if let Some(width) = product.map(|(_, width)| width as u32).filter(fits) {
                widths.entry((*variable, number)).or_insert(width);
            }
        }
    };
    (proctypes.iter()).for_each(|&proctype| model.for_each_use(proctype, &mut notice));
    observed.iter().for_each(|it| it.for_each_use(&mut notice));
    widths
}

/// The parts of a sum, each with whether it is subtracted.
pub fn summands(mut sum: &Expr) -> Vec<(&Expr, bool)> {
    let mut parts = Vec::new();
    while let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = &sum.kind {
        parts.push((&**right, *op == BinaryOp::Subtract));
        sum = left;
    }
    parts.push((sum, false));
    parts
}

/// As something that varies, times a literal.
pub fn scaled(product: &Expr) -> Option<(&Expr, i32)> {
    let ExprKind::Binary(BinaryOp::Multiply, left, right) = &product.kind else {
        return None;
    };
    match (left.constant(), right.constant()) {
        (None, Some(factor)) => Some((left, factor)),
        (Some(factor), None) => Some((right, factor)),
        _ => None,
    }
}
