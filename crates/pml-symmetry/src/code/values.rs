//! Which values each holder may have, whatever the order of the statements.

use super::{Code, Holder, Holders, Op, Term, specialise::Specialiser};
use pml_model::{Initial, Type, VariableId};

/// A holder that still gains values after this many rounds is taken to have any.
const EXACT_ROUNDS: usize = 6;

/// The least and the greatest.
pub type Bounds = (i64, i64);

pub fn range_of(ty: Type) -> Bounds {
    match ty.is_signed() && ty.bits() < 32 {
        _ if ty.bits() == 32 => (i32::MIN.into(), i32::MAX.into()),
        true => (-(1 << (ty.bits() - 1)), (1 << (ty.bits() - 1)) - 1),
        false => (0, (1 << ty.bits()) - 1),
    }
}

/// Some of the numbers from 0 to 255, or else any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Set(Option<[u64; 4]>);

impl Set {
    const ANY: Self = Self(None);
    const EMPTY: Self = Self(Some([0; 4]));

    fn of(values: impl IntoIterator<Item = i32>) -> Self {
        Self(values.into_iter().try_fold([0; 4], |mut words, value| {
            let value = u8::try_from(value).ok()?;
            words[usize::from(value / 64)] |= 1 << (value % 64);
            Some(words)
        }))
    }

    fn union(self, other: Self) -> Self {
        Self((self.0.zip(other.0)).map(|(a, b)| std::array::from_fn(|i| a[i] | b[i])))
    }

    pub fn contains(self, value: i32) -> bool {
        self.union(Self::of([value])) == self
    }

    /// Lowest first. None for any number.
    pub fn listed(self) -> Option<impl Iterator<Item = i32>> {
        Some(self.0?.into_iter().zip(0..).flat_map(|(mut word, number)| {
            std::iter::from_fn(move || {
                let lowest = (word != 0).then(|| 64 * number + word.trailing_zeros() as i32);
                word &= word.wrapping_sub(1);
                lowest
            })
        }))
    }

    fn bounds(self) -> Option<Bounds> {
        let mut listed = self.listed()?;
        let least = listed.next().unwrap_or(0);
        Some((least.into(), listed.last().unwrap_or(least).into()))
    }
}

pub struct Values {
    sets: Vec<Set>,
    ranges: Vec<Bounds>,
    /// For each variable, the length of each dimension.
    lengths: Vec<Vec<u32>>,
    /// For each channel, whether it is global, and how many fields a poll of it may test.
    channels: Vec<(bool, usize)>,
}

impl Values {
    pub fn new(specialiser: Specialiser, codes: &[Code], initial: &[u64]) -> Self {
        let Specialiser {
            population,
            holders,
            ..
        } = specialiser;
        let mut values = Self {
            sets: vec![Set::EMPTY; holders.types.len()],
            ranges: holders.types.iter().map(|&ty| range_of(ty)).collect(),
            lengths: (holders.dimensions.iter())
                .map(|all| all.iter().map(|it| it.length).collect())
                .collect(),
            channels: (population.channels.iter())
                .map(|it| {
                    (
                        it.owner.is_none(),
                        it.ty.fields.len() * usize::from(it.ty.capacity > 0),
                    )
                })
                .collect(),
        };
        for &global in population.variables(None) {
            let elements = 0..population.model[global].elements();
            let start = elements.map(|it| population.element(None, global, it).read(initial));
            values.store(holders.whole(global), Set::of(start));
        }
        for code in codes {
            let (pid, proctype) = (Some(code.pid), &population.model[code.proctype]);
            for &local in &proctype.locals {
                let holder = holders.live_at(proctype.entry, local);
                let start = first_values(Specialiser { pid, ..specialiser }, local);
                values.store(holder.unwrap_or(holders.whole(local)), start);
            }
        }
        for round in 0.. {
            let before = values.sets.clone();
            let statements = codes.iter().flat_map(|it| it.statements.iter().flatten());
            statements.for_each(|it| values.follow(holders, it));
            if values.sets == before {
                break;
            } else if round >= EXACT_ROUNDS {
                let grown = values
                    .sets
                    .iter_mut()
                    .zip(before)
                    .filter(|(now, old)| *now != old);
                grown.for_each(|(now, _)| *now = Set::ANY);
            }
        }
        values
    }

    fn store(&mut self, holder: Holder, set: Set) {
        let fits = set
            .bounds()
            .is_some_and(|it| it.1 <= self.ranges[holder.index()].1);
        self.sets[holder.index()] = self.held(holder).union(if fits { set } else { Set::ANY });
    }

    fn follow(&mut self, holders: &Holders, statement: &Term) {
        let Some((first, rest)) = statement.operands.split_first() else {
            return;
        };
        match statement.op {
            Op::Loop(_, counting) => {
                self.store(first.holder, Set::of(counting.first..=counting.end()))
            }
            Op::Run => self.store(first.holder, Set::ANY),
            Op::Assign | Op::Initialise => rest
                .iter()
                .for_each(|it| self.store(first.holder, self.of(it))),
            Op::Send { .. } | Op::Receive { .. } => {
                for (field, operand) in rest.iter().enumerate() {
                    for holder in self.fields(holders, first, field) {
                        match (statement.op, operand.op) {
                            (Op::Send { .. }, _) => self.store(holder, self.of(operand)),
                            (_, Op::Bind) => {
                                self.store(operand.operands[0].holder, self.held(holder))
                            }
                            _ => {}
                        }
                    }
                }
            }
            _ => {}
        }
    }

    pub fn held(&self, holder: Holder) -> Set {
        self.sets[holder.index()]
    }

    pub fn of(&self, term: &Term) -> Set {
        match (term.op, term.turns, term.shifted()) {
            (Op::Constant(value), ..) => Set::of([value]),
            (_, Some((first, last)), _) => Set::of(first..=last),
            (Op::Variable(_), ..) => self.held(term.holder),
            (Op::Conditional, ..) => self.of(&term.operands[1]).union(self.of(&term.operands[2])),
            (.., Some((base, offset))) => (self.of(base).listed()).map_or(Set::ANY, |all| {
                Set::of(all.map(|it| it.wrapping_add(offset)))
            }),
            (op, ..) if op.is_truth() => Set::of([0, 1]),
            _ => Set::ANY,
        }
    }

    pub fn held_bounds(&self, holder: Holder) -> Bounds {
        (self.held(holder).bounds()).unwrap_or(self.ranges[holder.index()])
    }

    pub fn bounds(&self, term: &Term) -> Bounds {
        let any = range_of(Type::Int);
        match (term.op, term.turns, term.shifted()) {
            (Op::Constant(value), ..) => (value.into(), value.into()),
            (Op::Variable(_), None, _) => self.held_bounds(term.holder),
            (Op::Conditional, ..) => {
                let [a, b] = [1, 2].map(|it| self.bounds(&term.operands[it]));
                (a.0.min(b.0), a.1.max(b.1))
            }
            (.., Some((base, offset))) => {
                let (least, most) = self.bounds(base);
                let shifted = (least + i64::from(offset), most + i64::from(offset));
                if any.0 <= shifted.0 && shifted.1 <= any.1 {
                    shifted
                } else {
                    any
                }
            }
            _ => self.of(term).bounds().unwrap_or(any),
        }
    }

    /// Whether it is known which channels each holder of channels may have.
    pub fn lists_channels(&self, holders: &Holders) -> bool {
        (self.sets.iter().zip(&holders.types))
            .all(|(&set, &ty)| ty != Type::Chan || set != Set::ANY)
    }

    pub fn is_index(&self, term: &Term, length: u32) -> bool {
        let (least, most) = self.bounds(term);
        0 <= least && most < length.into()
    }

    /// The ids of the channels that a term may name.
    pub fn channels(&self, term: &Term) -> impl Iterator<Item = i32> + use<> {
        let set = self.of(term);
        (1..=self.channels.len() as i32).filter(move |&id| set.contains(id))
    }

    pub fn fields(&self, holders: &Holders, channel: &Term, field: usize) -> Vec<Holder> {
        let all = self
            .channels(channel)
            .filter_map(|id| holders.fields(id).get(field));
        let mut fields = Vec::new();
        for holder in all {
            fields.extend(Some(*holder).filter(|it| !fields.contains(it)));
        }
        fields
    }

    /// Whether evaluating it may be a run-time error.
    pub fn may_fail(&self, term: &Term) -> bool {
        term.any(&mut |it| match it.op {
            Op::Variable(variable) => !(it.operands.iter().zip(&self.lengths[variable.index()]))
                .all(|(index, &length)| self.is_index(index, length)),
            Op::Divide | Op::Remainder => it.operands[1].value().is_none_or(|it| it == 0),
            Op::Opaque => true,
            op if op.is_on_channel() => {
                let is_safe = |id: i32| {
                    let channel = self.channels.get((id as usize).wrapping_sub(1));
                    channel.is_some_and(|&(is_global, fields)| {
                        is_global && it.operands.len() <= 1 + fields
                    })
                };
                !self
                    .of(&it.operands[0])
                    .listed()
                    .is_some_and(|mut ids| ids.all(is_safe))
            }
            _ => false,
        })
    }
}

/// Of a local, when its process is created.
fn first_values(specialiser: Specialiser, local: VariableId) -> Set {
    let (population, variable) = (specialiser.population, &specialiser.population.model[local]);
    let mut parameters = variable
        .owner
        .iter()
        .flat_map(|&it| &population.model[it].parameters);
    match (population.known(specialiser.pid, local), &variable.initial) {
        (Some(known), _) => Set::of(known.iter().copied()),
        _ if parameters.any(|it| it.variable == local) => Set::ANY,
        (_, Initial::Zero) => Set::of([0]),
        (_, Initial::Channels(_)) => Set::ANY,
        (_, Initial::Values(values)) => Set::of(
            values
                .iter()
                .map(|it| specialiser.term(it).value().unwrap_or(-1)),
        ),
    }
}
