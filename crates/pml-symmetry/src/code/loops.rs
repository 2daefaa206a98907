//! Finds the loops that count through a fixed range: `for`, `select`, and a `do` written like them.
//!
//! Their four own statements treat the counter as a number, which would break any symmetry. So they
//! become [`Op::Loop`]s, of which a swap asks only that it keeps the range.

use super::{Code, Counting, Op, Part, Term, range_of};
use crate::population::Population;
use pml_model::{LocationId, TransitionId, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Ids are bytes.
const MOST_TURNS: usize = 256;

pub struct Loop {
    pub head: LocationId,
    pub counter: VariableId,
    pub counting: Counting,
    pub parts: Vec<(TransitionId, Part)>,
    /// The assignments between `Begin` and the head.
    pub preamble: Vec<TransitionId>,
    /// The locations between `Again` and `Next`.
    pub body: FxHashSet<LocationId>,
}

/// For each location, the transitions that lead to it, each with a location that offers it.
type Arrivals = FxHashMap<LocationId, Vec<(LocationId, TransitionId)>>;

pub fn recognise(population: &Population, code: &mut Code) -> Vec<Loop> {
    let mut arrivals = Arrivals::default();
    for (source, id) in code.edges() {
        let target = population.model[id].target;
        arrivals.entry(target).or_default().push((source, id));
    }
    let loops: Vec<_> = (code.locations.iter())
        .filter_map(|&head| loop_at(population, code, &arrivals, head))
        .collect();
    for found in &loops {
        let is_next = |id| found.parts.contains(&(id, Part::Next));
        let next = found.parts.iter().find(|it| it.1 == Part::Next);
        let statement = next.and_then(|it| code.statement(it.0));
        let counter = statement.expect("a loop counts").operands[0].clone();
        let Counting { first, last, .. } = found.counting;
        let inside = code
            .edges()
            .filter(|(at, id)| found.body.contains(at) && !is_next(*id));
        for (_, id) in inside.collect::<Vec<_>>() {
            code.entry(id).iter_mut().for_each(|statement| {
                statement.change(&mut |it| {
                    if it.op == counter.op {
                        it.turns = Some((first, last));
                    }
                })
            });
        }
        for &(id, part) in &found.parts {
            let op = Op::Loop(part, found.counting);
            *code.entry(id) = Some(Term::new(op, vec![counter.clone()]));
        }
    }
    loops
}

fn loop_at(
    population: &Population,
    code: &Code,
    arrivals: &Arrivals,
    head: LocationId,
) -> Option<Loop> {
    let (model, entry) = (population.model, population.model[code.proctype].entry);
    let &[one, other] = &model[head].choices[..] else {
        return None;
    };
    let counts_up = |id: TransitionId| {
        let (place, value) = assignment(code, id)?;
        let (base, step) = value.shifted()?;
        (step == 1 && base.op == place.op && place.operands.is_empty()).then_some(place)
    };
    // Of several that count, the guard tells which is the counter.
    let is_tested = |place: &&Term| {
        let mut guards = code.offered(head);
        guards.any(|(_, guard)| guard.any(&mut |it| it.op == place.op))
    };
    let mut counters = arrivals.get(&head)?.iter().filter_map(|it| counts_up(it.1));
    let place = counters.find(is_tested)?;
    let (counter, mut first) = (place.variable()?, None);
    let (mut parts, mut preamble) = (Vec::new(), Vec::new());
    for &(mut source, mut id) in &arrivals[&head] {
        if counts_up(id) == Some(place) {
            parts.push((id, Part::Next));
            continue;
        }
        // Other variables may be set after the counter, as in `i = 0; sum = 0; do`.
        while assignment(code, id)?.0.op != place.op {
            let is_alone = source != entry && model[source].transitions().eq([id]);
            let reads_counter = code.statement(id)?.any(&mut |it| it.op == place.op);
            let &[earlier] = &arrivals.get(&source)?[..] else {
                return None;
            };
            if !is_alone || reads_counter || preamble.contains(&id) {
                return None;
            }
            preamble.push(id);
            (source, id) = earlier;
        }
        let (target, value) = assignment(code, id)?;
        let value = value.value().filter(|_| target == place)?;
        if *first.get_or_insert(value) != value {
            return None;
        }
        parts.push((id, Part::Begin));
    }
    let first = first?;
    // Another process must not be able to change the counter between two turns.
    let is_own = model[counter].owner.is_some() || population.is_tracked(counter);
    let is_offered_elsewhere = |id: TransitionId| {
        let siblings = arrivals.get(&model[id].target);
        siblings.is_none_or(|all| all.iter().any(|&(at, it)| it == id && at != head))
    };
    if head == entry
        || !model[head].escapes.is_empty()
        || [one, other].into_iter().any(is_offered_elsewhere)
    {
        return None;
    }

    let enabled = |value| {
        let is_true = |statement: &Term| match statement.op {
            Op::Condition => {
                Some(statement.operands[0].evaluate(Op::Variable(counter), value)? != 0)
            }
            _ => (statement.op == Op::Skip && statement.operands.is_empty()).then_some(true),
        };
        let (one, other) = (is_true(code.statement(one)?)?, code.statement(other)?);
        Some([
            one,
            if other.op == Op::Else {
                !one
            } else {
                is_true(other)?
            },
        ])
    };
    [0, 1].into_iter().find_map(|side| {
        let (again, leave) = ([one, other][side], [one, other][1 - side]);
        let counting = count(first, |value| {
            enabled(value).map(|it| (it[side], it[1 - side]))
        })?;
        let body = closure(code, model[again].target, head);
        let mut inside = body.iter().flat_map(|&at| code.offered(at));
        let is_entered_properly =
            |at| (arrivals[at].iter()).all(|(source, id)| *id == again || body.contains(source));
        let is_on_its_side = |&(source, id): &(LocationId, TransitionId)| {
            body.contains(&source) == parts.contains(&(id, Part::Next))
        };
        let is_next = |id| parts.contains(&(id, Part::Next));
        let writes_counter = |it: &Term| it.targets().any(|it| it.variable() == Some(counter));
        let mut own = parts
            .iter()
            .map(|it| it.0)
            .chain([again])
            .chain(preamble.iter().copied());
        let is_undisturbed = counting.is_choice
            && code.provided.is_none()
            && own.all(|id| model.goes_on(&model[id]));
        let is_sound = (is_own || is_undisturbed)
            && first >= 0
            && i64::from(counting.end()) <= range_of(model[counter].ty).1
            && !body.contains(&model[leave].target)
            && !body.contains(&entry)
            && body.iter().all(is_entered_properly)
            && arrivals[&head].iter().all(is_on_its_side)
            && inside.all(|(id, it)| is_next(id) || !(counting.is_choice || writes_counter(it)));
        is_sound.then(|| Loop {
            head,
            counter,
            counting,
            parts: [&parts[..], &[(again, Part::Again), (leave, Part::Leave)]].concat(),
            preamble: preamble.clone(),
            body,
        })
    })
}

/// The place and the value.
fn assignment<'c>(code: &'c Code, id: TransitionId) -> Option<(&'c Term, &'c Term)> {
    let statement = code.statement(id).filter(|it| it.op == Op::Assign)?;
    Some((&statement.operands[0], &statement.operands[1]))
}

/// `enabled` says for a value whether the loop can go round again, and whether it can be left.
fn count(first: i32, enabled: impl Fn(i32) -> Option<(bool, bool)>) -> Option<Counting> {
    let (true, is_choice) = enabled(first)? else {
        return None;
    };
    for value in (first..i32::MAX).take(MOST_TURNS + 1) {
        match enabled(value)? {
            (true, may_leave) if may_leave == is_choice => {}
            (false, true) => {
                return Some(Counting {
                    first,
                    last: value - i32::from(!is_choice),
                    is_choice,
                    is_unordered: false,
                });
            }
            _ => break,
        }
    }
    None
}

/// All that can be reached from `start` before `head`.
fn closure(code: &Code, start: LocationId, head: LocationId) -> FxHashSet<LocationId> {
    let (mut body, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(at) = pending.pop() {
        if at != head && body.insert(at) {
            pending.extend(code.offered(at).map(|(id, _)| code.model[id].target));
        }
    }
    body
}
