//! Which declarations the channels in each variable and message may come from (Andersen 1994).
//!
//! A *site* is a variable that is declared with channels. A local site is *confined* if its channels
//! only ever pass to processes that their owner starts, directly or not. Those are younger, and are
//! removed first. If the owner of any other can finish, its numbers may *dangle*: outlive their channel, and then name whichever gets its number.

use bit_set::BitSet;
use pml_model::{
    Action, BinaryOp, Expr, ExprKind, Initial, Model, Pattern, Place, Receive, TransitionId, Type,
    VariableId,
};
use rustc_hash::FxHashMap;

/// Something that holds channel numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Variable(VariableId),
    /// A field of the messages in a site's channels.
    Field(VariableId, usize),
}

/// Numbers pass from one holder to another.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub from: Holder,
    pub to: Holder,
    /// None for an initialiser.
    pub by: Option<TransitionId>,
}

#[derive(Default)]
pub(crate) struct Aliases {
    sites: Vec<VariableId>,
    /// Sets of sites go by their places in `sites`.
    held: FxHashMap<Holder, BitSet>,
    local: BitSet,
    /// Those that are not confined, and those of them whose owners can finish.
    escaped: BitSet,
    dangling: BitSet,
    pub transfers: Vec<Transfer>,
    /// Some channel number is computed, so any variable may name any channel.
    pub is_forged: bool,
    /// Some channel number is used as a number, or two are compared.
    is_counted: bool,
    is_compared: bool,
}

impl Aliases {
    /// `observed` is every expression whose value can matter, and `may_finish` says of a site whether
    /// its owner can.
    pub fn new<'m>(
        model: &'m Model,
        observed: &[&'m Expr],
        is_written: impl Fn(VariableId) -> bool,
        may_finish: impl Fn(VariableId) -> bool,
    ) -> Self {
        let sites: Vec<_> = (model.variable_ids())
            .filter(|&id| matches!(model[id].initial, Initial::Channels(_)))
            .collect();
        let numbered = || sites.iter().copied().enumerate();
        let mortal: BitSet = numbered()
            .filter(|&(_, site)| model[site].owner.is_some() && may_finish(site))
            .map(|it| it.0)
            .collect();
        let mut aliases = Self {
            held: numbered()
                .map(|(number, site)| (Holder::Variable(site), BitSet::from_iter([number])))
                .collect(),
            local: numbered()
                .filter(|&(_, site)| model[site].owner.is_some())
                .map(|it| it.0)
                .collect(),
            sites,
            ..Self::default()
        };
        loop {
            let mut pass = Pass {
                model,
                observed,
                aliases: &mut aliases,
                is_written: &is_written,
                escaped: BitSet::new(),
                passed_on: Vec::new(),
            };
            pass.run();
            let (escaped, passed_on) = (pass.escaped, pass.passed_on);
            let has_grown = aliases.spread() | !escaped.is_subset(&aliases.escaped);
            aliases.escaped.union_with(&escaped);
            aliases.dangling = aliases.escaped.intersection(&mortal).collect();
            if !has_grown {
                aliases.find_other_uses(model, observed, passed_on);
                return aliases;
            }
        }
    }

    /// Whether any holder gained a site.
    fn spread(&mut self) -> bool {
        let mut onward: FxHashMap<_, Vec<_>> = FxHashMap::default();
        (self.transfers.iter()).for_each(|it| onward.entry(it.from).or_default().push(it.to));
        let (mut pending, mut has_grown): (Vec<_>, _) =
            (self.held.keys().copied().collect(), false);
        while let Some(from) = pending.pop() {
            let sites = self.held[&from].clone();
            for &to in onward.get(&from).into_iter().flatten() {
                let held = self.held.entry(to).or_default();
                if !sites.is_subset(held) {
                    held.union_with(&sites);
                    pending.push(to);
                    has_grown = true;
                }
            }
        }
        has_grown
    }

    /// Any read of a channel variable but those that pass it on, or compare it with another.
    fn find_other_uses(
        &mut self,
        model: &Model,
        observed: &[&Expr],
        mut harmless: Vec<*const Expr>,
    ) {
        let is_channel = |it: &Expr| channel_read(model, it).is_some();
        let parts = || observed.iter().flat_map(|it| it.subexpressions());
        for part in parts() {
            if let ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) = &part.kind
                && [left, right]
                    .iter()
                    .all(|side| is_channel(side) || is_zero(side))
            {
                self.is_compared |= is_channel(left) && is_channel(right);
                harmless.extend([&raw const **left, &raw const **right]);
            }
        }
        harmless.sort_unstable();
        self.is_counted |= parts().any(|part| match &part.kind {
            ExprKind::RemoteRead(_, place) => model[place.variable].ty == Type::Chan,
            _ => is_channel(part) && harmless.binary_search(&std::ptr::from_ref(part)).is_err(),
        });
    }

    fn named_by(&self, variable: VariableId) -> BitSet {
        let mut sites = self
            .held
            .get(&Holder::Variable(variable))
            .cloned()
            .unwrap_or_default();
        if !sites.is_disjoint(&self.dangling) {
            sites.union_with(&self.local);
        }
        sites
    }

    /// For a channel variable, whether it may name a channel of a site.
    pub fn may_name(&self, variable: VariableId) -> impl Fn(VariableId) -> bool + Clone + use<'_> {
        let named = self.named_by(variable);
        move |site| self.is_forged || named.contains(self.number(site))
    }

    pub fn may_dangle(&self, site: VariableId) -> bool {
        (self.is_forged && self.local.contains(self.number(site)))
            || self.dangling.contains(self.number(site))
    }

    pub fn any_may_dangle(&self) -> bool {
        !self.dangling.is_empty()
    }

    /// Whether the model could tell which numbers its channels have.
    pub fn are_numbers_observed(&self) -> bool {
        self.is_forged || self.is_counted || (self.is_compared && self.any_may_dangle())
    }

    fn number(&self, site: VariableId) -> usize {
        self.sites.partition_point(|&it| it < site)
    }
}

fn is_zero(expression: &Expr) -> bool {
    matches!(expression.kind, ExprKind::Number(0))
}

fn channel_read<'a>(model: &Model, expression: &'a Expr) -> Option<&'a Place> {
    match &expression.kind {
        ExprKind::Read(place) if model[place.variable].ty == Type::Chan => Some(place),
        _ => None,
    }
}

/// Lists the transfers, given what each variable is known to name so far.
struct Pass<'a, 'm, W> {
    model: &'m Model,
    observed: &'a [&'m Expr],
    aliases: &'a mut Aliases,
    is_written: &'a W,
    escaped: BitSet,
    /// The reads of channel variables whose values go to other holders.
    passed_on: Vec<*const Expr>,
}

impl<W: Fn(VariableId) -> bool> Pass<'_, '_, W> {
    fn run(&mut self) {
        let model = self.model;
        self.aliases.transfers.clear();
        for variable in model.variable_ids() {
            (model[variable].initial.values().iter())
                .for_each(|value| self.assign(variable, value, None));
        }
        for id in model.transition_ids() {
            match &model[id].action {
                Action::Assign(place, value) => self.assign(place.variable, value, Some(id)),
                Action::Initialise(variable, values) => values
                    .iter()
                    .for_each(|value| self.assign(*variable, value, Some(id))),
                Action::Run {
                    proctype,
                    arguments,
                    result,
                    ..
                } => {
                    self.aliases.is_forged |= result
                        .as_ref()
                        .is_some_and(|it| model[it.variable].ty == Type::Chan);
                    for (parameter, value) in model[*proctype].parameters.iter().zip(arguments) {
                        self.assign(parameter.variable, value, Some(id));
                    }
                }
                Action::Send {
                    channel,
                    values,
                    sorted,
                } => self.send(channel, values, *sorted, id),
                Action::Receive { receive, .. } => self.receive(receive, Some(id)),
                Action::Event { pattern, .. } => self.receive(pattern, None),
                _ => {}
            }

            let channel = model[id].action.channel();
            self.aliases.is_forged |= channel.is_some_and(|it| model[it.variable].ty != Type::Chan);
        }
        for part in self.observed.iter().flat_map(|it| it.subexpressions()) {
            if let ExprKind::Poll(poll) = &part.kind {
                self.receive(poll, None);
            }
        }
        for (&holder, sites) in &self.aliases.held {
            if matches!(holder, Holder::Variable(variable) if model[variable].owner.is_none()) {
                self.escaped.union_with(sites);
            }
        }
    }

    fn assign(&mut self, variable: VariableId, value: &Expr, by: Option<TransitionId>) {
        if self.model[variable].ty == Type::Chan {
            self.transfer(value, Holder::Variable(variable), by);
        }
    }

    /// Gives the variable that the value is read from.
    fn transfer(&mut self, value: &Expr, to: Holder, by: Option<TransitionId>) -> Option<Holder> {
        let from = channel_read(self.model, value).map(|place| Holder::Variable(place.variable));
        self.aliases.is_forged |= from.is_none() && !is_zero(value);
        self.aliases
            .transfers
            .extend(from.map(|from| Transfer { from, to, by }));
        self.passed_on.push(value);
        from
    }

    /// Each field of each site that the place may name, and whether it holds channels.
    fn fields(&self, channel: &Place) -> Vec<(VariableId, usize, bool)> {
        let named = self.aliases.named_by(channel.variable);
        let fields = named
            .iter()
            .map(|number| self.aliases.sites[number])
            .flat_map(|site| {
                let Initial::Channels(ty) = &self.model[site].initial else {
                    unreachable!("a site declares channels")
                };
                (ty.fields.iter().enumerate())
                    .map(move |(field, &ty)| (site, field, ty == Type::Chan))
            });
        fields.collect()
    }

    fn send(&mut self, channel: &Place, values: &[Expr], sorted: bool, by: TransitionId) {
        let carrier = channel.variable;
        // Only the sender and those whom it starts can receive from a confined channel of its own.
        let stays_below = self.model[carrier].owner.is_some()
            && matches!(self.model[carrier].initial, Initial::Channels(_))
            && !(self.is_written)(carrier)
            && !self.aliases.escaped.contains(self.aliases.number(carrier));
        for (site, field, holds_channels) in self.fields(channel) {
            let Some(value) = values.get(field) else {
                continue;
            };
            if !holds_channels {
                self.aliases.is_counted |= channel_read(self.model, value).is_some();
                continue;
            }
            self.aliases.is_counted |= sorted;
            let from = self.transfer(value, Holder::Field(site, field), Some(by));
            if let Some(sites) = from
                .and_then(|from| self.aliases.held.get(&from))
                .filter(|_| !stays_below)
            {
                self.escaped.union_with(sites);
            }
        }
    }

    /// With no transition, it only matches.
    fn receive(&mut self, receive: &Receive, by: Option<TransitionId>) {
        for (site, field, holds_channels) in self.fields(&receive.channel) {
            match receive.patterns.get(field) {
                Some(Pattern::Bind(place)) if by.is_some() => {
                    let is_channel = self.model[place.variable].ty == Type::Chan;
                    self.aliases.is_forged |= is_channel && !holds_channels;
                    self.aliases.is_counted |= holds_channels && !is_channel;
                    let (from, to) = (Holder::Field(site, field), Holder::Variable(place.variable));
                    self.aliases.transfers.extend(
                        (is_channel && holds_channels).then_some(Transfer { from, to, by }),
                    );
                }
                Some(Pattern::Equal(value)) => {
                    self.aliases.is_counted |= holds_channels && !is_zero(value)
                }
                _ => {}
            }
        }
    }
}
