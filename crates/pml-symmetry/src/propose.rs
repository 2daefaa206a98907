//! Guesses which holders hold ids. Nothing here needs to be right, since a proof follows.
//!
//! Where the code of two processes differs in a constant, the two constants are their ids. From
//! there an id spreads to whatever it is stored in, compared with or used to index.

use crate::code::{Holder, Op, Program, Term};
use crate::renaming::{Map, Renaming, is_alike};
use pml_model::Type;
use pml_system::Pid;
use rustc_hash::FxHashMap;

pub fn propose(program: &Program, pids: (Pid, Pid)) -> Renaming {
    let types = &program.holders.types;
    let mut guesser = Guesser {
        program,
        renaming: Renaming::nothing(types.len()),
        named: Vec::new(),
        has_changed: true,
    };
    guesser.renaming.pids = pids;
    guesser.learn(Holder::PIDS, Map::values(pids.0.0.into(), pids.1.0.into()));
    for (map, _) in (guesser.renaming.maps.iter_mut().zip(types)).filter(|it| *it.1 == Type::Chan) {
        *map = Map::Channels;
    }

    // One process of each kind tells as much as all of them.
    let (own, twin) = (program.code(pids.0), program.code(pids.1));
    let mut kinds = FxHashMap::default();
    for code in [own].into_iter().chain(&program.codes) {
        kinds
            .entry((code.proctype, code.locations.len()))
            .or_insert(code);
    }
    while std::mem::take(&mut guesser.has_changed) {
        for (id, statement) in program.late_statements(own) {
            guesser.spread(statement, twin.statement(id), Map::Same);
        }
        (own.provided.iter()).for_each(|it| guesser.spread(it, twin.provided.as_ref(), Map::Same));
        for code in kinds.values().filter(|it| it.pid != own.pid) {
            let statements = program.late_statements(code).map(|it| it.1);
            (statements.chain(&code.provided)).for_each(|it| guesser.spread(it, None, Map::Same));
        }
        (program.propositions.iter()).for_each(|it| guesser.spread(&it.0, None, Map::Same));
    }
    guesser.finish()
}

struct Guesser<'a> {
    program: &'a Program<'a>,
    renaming: Renaming,
    /// Global channels, each of which one process names where the other names the other.
    named: Vec<(i32, i32)>,
    has_changed: bool,
}

impl Guesser<'_> {
    fn learn(&mut self, holder: Holder, map: Map) {
        let known = &mut self.renaming.maps[holder.index()];
        self.has_changed |= known.or(map) != *known;
        *known = known.or(map);
    }

    /// The term's value goes to the holder, or is compared with it.
    fn tie(&mut self, holder: Holder, term: &Term, twin: Option<&Term>) {
        self.learn(holder, self.renaming.suggested(term, twin));
        self.spread(term, twin, self.renaming.of(holder));
    }

    /// `map` is what is known of the term's value.
    fn spread(&mut self, term: &Term, twin: Option<&Term>, map: Map) {
        let (program, twin) = (self.program, twin.filter(|it| is_alike(term, it)));
        let twin_of = |at: usize| twin.map(|it| &it.operands[at]);
        let suggested = |at: usize| self.renaming.suggested(&term.operands[at], twin_of(at));
        let map = map.or(self.renaming.suggested(term, twin));
        let shared = match term.op {
            Op::Equal => suggested(0).or(suggested(1)),
            Op::Member => suggested(0).or(suggested(1).of_sets()),
            _ => Map::Same,
        };
        match (term.op, twin.and_then(Term::value)) {
            (Op::Variable(_), _) => self.learn(term.holder, map),
            (Op::Constant(own), Some(other)) if map == Map::Channels && own != other => {
                self.name(own, other)
            }
            _ => {}
        }
        for (at, operand) in term.operands.iter().enumerate() {
            let twin = twin_of(at);
            match (term.op, at) {
                (Op::Skip, _) if !program.values.may_fail(operand) => {}
                (Op::Variable(id), _) => self.tie(
                    program.holders.dimensions[id.index()][at].holder,
                    operand,
                    twin,
                ),
                (Op::Assign | Op::Initialise, 1..) => {
                    self.tie(term.operands[0].holder, operand, twin)
                }
                (Op::At(_) | Op::Remote(_), 0) => {
                    self.spread(operand, twin, self.renaming.of(Holder::PIDS))
                }
                (op, 0) if op.is_on_channel() => self.spread(operand, twin, Map::Channels),
                (op, _) if op.is_on_channel() => {
                    let (value, twin) = match operand.op {
                        Op::Bind => (
                            &operand.operands[0],
                            twin.and_then(|it| it.operands.first()),
                        ),
                        _ => (operand, twin),
                    };
                    for field in program.fields(&term.operands[0], at - 1) {
                        self.tie(field, value, twin);
                    }
                }
                (Op::Equal, _) | (Op::Member, 0) => self.spread(operand, twin, shared),
                (Op::Member, _) => self.spread(operand, twin, shared.of_elements()),
                (Op::Remote(_) | Op::Conditional, 1..) => self.spread(operand, twin, map),
                (_, 0) if let Some((_, offset)) = term.shifted() => {
                    self.spread(operand, twin, map.shifted(offset.wrapping_neg()))
                }
                (_, 1) if term.singleton().is_some() => {
                    self.spread(operand, twin, map.of_elements())
                }
                (op, _) if op.is_bitwise() => {
                    self.spread(operand, twin, map.of_elements().of_sets())
                }
                _ => self.spread(operand, twin, Map::Same),
            }
        }
    }

    fn name(&mut self, own: i32, other: i32) {
        let population = self.program.population;
        let is_global = |id| population.channel(id).is_some_and(|it| it.owner.is_none());
        let is_new = |id| self.named.iter().all(|&(a, b)| a != id && b != id);
        if [own, other]
            .into_iter()
            .all(|id| is_global(id) && is_new(id))
        {
            self.named.push((own, other));
        }
    }

    /// Each other channel goes where the variable that declares it does.
    fn finish(self) -> Renaming {
        let (
            Self {
                program,
                mut renaming,
                named,
                ..
            },
            mut ids,
        ) = (self, FxHashMap::default());
        let channels = || program.population.channels.iter().zip(1..);
        ids.extend(channels().map(|(it, id)| ((it.owner, it.declared), id)));
        renaming.channels = named;
        for (channel, id) in channels() {
            let (variable, element) = channel.declared;
            let dimensions = &program.holders.dimensions[variable.index()];
            if dimensions.iter().all(|it| renaming.keeps(it)) {
                let owner = channel.owner.map(|it| renaming.pid(it));
                let image = ids[&(owner, (variable, renaming.element(dimensions, element)))];
                renaming
                    .channels
                    .extend((id < image).then_some((id, image)));
            }
        }
        if renaming.channels.is_empty() {
            let of_channels = renaming.maps.iter_mut().filter(|it| **it == Map::Channels);
            of_channels.for_each(|it| *it = Map::Same);
        }
        renaming
    }
}
