//! The image of a term under a renaming.
//!
//! If a term has the value `v` for a process in a state, then its image under the map `m` has the
//! value `m(v)` for the renamed process in the renamed state, and fails just if the term does. The
//! image of a statement has the renamed effect. A term for which no rule says so has no image.

use crate::code::{Counting, Holder, Op, Program, Term, range_of};
use crate::renaming::{Map, Renaming};
use pml_model::VariableId;
use pml_system::Pid;
use rustc_hash::FxHashMap;

/// A row that starts farther off than this could wrap round, into the array.
const FARTHEST_ROW: i64 = 1 << 30;

/// Terms have the same form just if they differ only in an order of operands that does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form(u32);

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Op(Op),
    Applied(Form, Form),
}

#[derive(Default)]
pub struct Forms {
    numbers: FxHashMap<Node, Form>,
    /// How many nodes were looked up.
    pub effort: usize,
}

impl Forms {
    fn number(&mut self, node: Node) -> Form {
        let next = Form(self.numbers.len() as u32);
        self.effort += 1;
        *self.numbers.entry(node).or_insert(next)
    }

    fn of(&mut self, op: Op, operands: &[Form]) -> Form {
        let head = self.number(Node::Op(op));
        (operands.iter()).fold(head, |form, &it| self.number(Node::Applied(form, it)))
    }
}

pub struct Imager<'a> {
    pub program: &'a Program<'a>,
    pub renaming: &'a Renaming,
    pub forms: &'a mut Forms,
    /// Whose term it is.
    pub pid: Option<Pid>,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Imager<'_> {
    /// Of a statement, or of a truth value.
    pub fn plain(&mut self, term: &Term) -> Option<Form> {
        self.image(term, Map::Same)
    }

    fn image(&mut self, term: &Term, map: Map) -> Option<Form> {
        let values = &self.program.values;
        if let Some(value) = term.value() {
            return Some(
                self.forms
                    .of(Op::Constant(self.renaming.apply(map, value)), &[]),
            );
        }
        self.check(term, map)?;
        let mut operands = Vec::with_capacity(term.operands.len());
        for (at, operand) in term.operands.iter().enumerate() {
            let is_idle = term.op == Op::Skip && !values.may_fail(operand);
            if !is_idle {
                let map = self.operand_map(term, map, at)?;
                operands.push(self.image(operand, map)?);
            }
        }
        if term.op == Op::Equal || term.op.neutral().is_some() {
            operands.sort_unstable();
        } else if matches!(term.op, Op::And | Op::Or) {
            // An operand that may fail keeps its place, since those before it decide whether it does.
            let mut start = 0;
            for run in term.operands.split(|it| values.may_fail(it)) {
                operands[start..start + run.len()].sort_unstable();
                start += run.len() + 1;
            }
        }
        Some(self.forms.of(term.op, &operands))
    }

    /// What the operator itself requires of the map of its value.
    fn check(&self, term: &Term, map: Map) -> Option<()> {
        let renaming = self.renaming;
        require(match term.op {
            Op::Variable(variable) => self.is_renamed_as(term, variable, map),
            Op::Conditional | Op::Bind | Op::Ignore => true,
            // It is 0 where there is no such process.
            Op::Remote(_) => renaming.apply(map, 0) == 0,
            Op::Opaque | Op::Run => renaming.pids.0 == renaming.pids.1,
            Op::Loop(_, counting) => keeps_range(renaming.of(term.operands[0].holder), counting),
            Op::Initialise if let Some(variable) = term.operands[0].variable() => {
                let dimensions = &self.program.holders.dimensions[variable.index()];
                term.operands.len() == 2 || !renaming.moves_elements(dimensions)
            }
            _ if term.shifted().is_some() => matches!(map, Map::Same | Map::Values(..)),
            op if op.is_bitwise() || term.singleton().is_some() => {
                matches!(map, Map::Same | Map::Bits(..))
            }
            _ => map == Map::Same,
        })
    }

    /// The map that an operand must have, if the term is to have `map`.
    fn operand_map(&self, term: &Term, map: Map, at: usize) -> Option<Map> {
        let (program, renaming, operand) = (self.program, self.renaming, &term.operands[at]);
        let suggested = |at: usize| renaming.suggested(&term.operands[at], None);
        Some(match (term.op, at) {
            (Op::Variable(id), _) => renaming.of(program.holders.dimensions[id.index()][at].holder),
            (Op::At(_) | Op::Remote(_), 0) => renaming.of(Holder::PIDS),
            (op, 0) if op.is_on_channel() => renaming.of(Holder::CHANNELS),
            (op, _) if op.is_on_channel() => self.field_map(term, at)?,
            (Op::Skip | Op::Loop(..) | Op::Run, _) | (Op::Assign | Op::Initialise, 0) => {
                suggested(at)
            }
            (Op::Assign | Op::Initialise, _) => {
                let holder = term.operands[0].holder;
                require(self.fits(holder, program.values.bounds(operand)))?;
                renaming.of(holder)
            }
            (Op::Bind, _) | (Op::Remote(_) | Op::Conditional, 1..) => map,
            (Op::Equal, _) => suggested(0).or(suggested(1)),
            (Op::Less, _) => match (suggested(at), term.operands[1 - at].value()) {
                (ids @ Map::Values(a, b), Some(limit)) => {
                    let holds = |id| if at == 0 { id < limit } else { limit < id };
                    require(holds(a) == holds(b))?;
                    ids
                }
                _ => Map::Same,
            },
            (Op::Member, _) => {
                let set = suggested(0).of_elements().or(suggested(1)).of_sets();
                if at == 0 {
                    set
                } else {
                    self.element_map(set, operand)?
                }
            }
            (_, 0) if let Some((_, offset)) = term.shifted() => map.shifted(offset.wrapping_neg()),
            (_, 1) if term.singleton().is_some() => self.element_map(map, operand)?,
            (op, _) if op.is_bitwise() => map,
            _ => Map::Same,
        })
    }

    /// A shift takes its count modulo 32, so no other count may mean one of the two bits.
    fn element_map(&self, set: Map, element: &Term) -> Option<Map> {
        if let Map::Bits(a, b) = set {
            let mut counts = self.program.values.of(element).listed()?;
            require(counts.all(|it| it < 32 || ![a, b].contains(&(it % 32))))?;
        }
        Some(set.of_elements())
    }

    /// Of the value or pattern at this place of a statement or a poll.
    fn field_map(&self, term: &Term, at: usize) -> Option<Map> {
        let (values, operand) = (&self.program.values, &term.operands[at]);
        let fields = self.program.fields(&term.operands[0], at - 1);
        let place = operand.operands.first().filter(|_| operand.op == Op::Bind);
        let Some(map) = fields.first().map(|&it| self.renaming.of(it)) else {
            return Some(self.renaming.suggested(place.unwrap_or(operand), None));
        };
        let suits = |field: Holder| {
            self.renaming.of(field) == map
                && self.can_rename(field)
                && match (term.op, place) {
                    // A sorted send compares the ids.
                    (Op::Send { sorted: true }, _) => map == Map::Same,
                    (Op::Send { .. }, _) => self.fits(field, values.bounds(operand)),
                    (_, Some(place)) => self.fits(place.holder, values.held_bounds(field)),
                    _ => true,
                }
        };
        require(operand.op == Op::Ignore || fields.into_iter().all(suits))?;
        Some(map)
    }

    fn is_renamed_as(&self, place: &Term, variable: VariableId, map: Map) -> bool {
        let (
            Self {
                program,
                renaming,
                pid,
                ..
            },
            values,
        ) = (self, &self.program.values);
        let dimensions = &program.holders.dimensions[variable.index()];
        // A column that is out of range means an element of another row.
        let is_clear = |at: usize| {
            !dimensions[at].is_column || !renaming.moves_elements(&dimensions[at - 1..=at]) || {
                let (least, most) = values.bounds(&place.operands[at - 1]);
                values.is_index(&place.operands[at], dimensions[at].length)
                    && least.abs().max(most) * i64::from(dimensions[at].length) < FARTHEST_ROW
            }
        };
        let known = |pid| program.population.known(pid, variable);
        dimensions.iter().all(|it| renaming.keeps(it))
            && (0..place.operands.len()).all(is_clear)
            && match (known(*pid), known(pid.map(|it| renaming.pid(it)))) {
                (None, None) => renaming.of(place.holder) == map && self.can_rename(place.holder),
                // A table that never changes stays where it is, so it must be its own image.
                (Some(table), Some(image)) => table.iter().zip(0..).all(|(&value, element)| {
                    image[renaming.element(dimensions, element) as usize]
                        == renaming.apply(map, value)
                }),
                _ => false,
            }
    }

    /// Whether the holder has room for its renamed values, and they are among those that it may have.
    fn can_rename(&self, holder: Holder) -> bool {
        let (renaming, ty) = (self.renaming, self.program.holders.types[holder.index()]);
        let (map, set, (least, most)) = (
            renaming.of(holder),
            self.program.values.held(holder),
            range_of(ty),
        );
        let has_room = |value: i32| (least..=most).contains(&value.into());
        match map {
            Map::Bits(_, high) => {
                has_room(1 << high)
                    && (set.listed().into_iter().flatten())
                        .all(|it| set.contains(renaming.apply(map, it)))
            }
            _ => (renaming.pairs(map))
                .all(|(a, b)| has_room(a) && has_room(b) && set.contains(a) == set.contains(b)),
        }
    }

    /// Whether no other number within the bounds becomes an id by losing bits as it is stored.
    fn fits(&self, holder: Holder, (least, most): (i64, i64)) -> bool {
        let period = 1 << self.program.holders.types[holder.index()].bits();
        let mut ids = (self.renaming.pairs(self.renaming.of(holder))).flat_map(|(a, b)| [a, b]);
        ids.all(|id| i64::from(id) - period < least && most < i64::from(id) + period)
    }
}

/// A map may leave a loop's counter alone, or permute the turns of a loop whose order cannot show.
fn keeps_range(map: Map, counting: Counting) -> bool {
    let Counting { first, last, .. } = counting;
    match map {
        Map::Same => true,
        Map::Values(a, b) => {
            [a, b]
                .iter()
                .all(|it| !(first..=counting.end()).contains(it))
                || (counting.is_unordered && first <= a && b <= last)
        }
        Map::Bits(..) | Map::Channels => false,
    }
}
