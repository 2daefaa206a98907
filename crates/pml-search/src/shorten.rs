//! Shortens a path or lasso by a breadth-first search of the states around it.

use crate::context::{Context, Fallible};
use crate::id::StateId;
use crate::store::{Batch, Store};
use crate::{End, Fairness, Lasso, Method, Outcome, Query, Settings, Threads, breadth};
use pml_system::{DynSystem, Expander, Expansion, Flags, Halt, InvalidState, Shape, System};

/// The transitions spent on gathering states around a trail, beyond those of its own states.
const SURROUNDINGS: usize = 2000;
const MOST_ROUNDS: usize = 12;

const LOST: End =
    End::Inconsistent("a second search of the same states missed what the first found");

/// Shortens the witnesses and the lasso, as far as the limits allow. Only an inconsistency fails.
pub fn shorten(context: Context, query: &Query, outcome: &mut Outcome) -> Fallible<()> {
    if query.witnesses_per_goal <= 1 {
        for witness in &mut outcome.witnesses {
            let goal = witness.goal;
            let query = Query {
                wanted: goal.into(),
                ..Query::default()
            };
            improve(
                witness,
                |witness| witness.path.len(),
                |witness| {
                    let found = search_around(context, &query, witness.path.iter())?.witnesses;
                    found.into_iter().find(|it| it.goal == goal).ok_or(LOST)
                },
            )?;
        }
    }
    if let Some(lasso) = &mut outcome.lasso {
        let query = Query {
            cycles: Some(query.cycles.unwrap_or(Fairness::None)),
            ..Query::default()
        };
        let steps = |lasso: &Lasso| lasso.stem.len() + lasso.cycle.len();
        improve(lasso, steps, |lasso| {
            let steps = lasso.stem.iter().chain(&lasso.cycle);
            search_around(context, &query, steps)?.lasso.ok_or(LOST)
        })?;
    }
    Ok(())
}

/// Replaces `best` by what a round finds near it, while that gains enough.
fn improve<T>(
    best: &mut T,
    steps: impl Fn(&T) -> usize,
    round: impl Fn(&T) -> Fallible<T>,
) -> Fallible<()> {
    for _ in 0..MOST_ROUNDS {
        let before = steps(best);
        match round(best) {
            Ok(better) if steps(&better) < before => *best = better,
            Err(end) if end.is_inconsistent() => return Err(end),
            _ => break,
        }
        if before - steps(best) < before / 16 {
            break;
        }
    }
    Ok(())
}

fn search_around<'a>(
    context: Context,
    query: &Query,
    steps: impl Iterator<Item = &'a u32>,
) -> Fallible<Outcome> {
    let record_words = context.shape().record_words();
    let mut expander = context.expander();
    let (mut store, mut batch) = (
        Store::new(context.budget(), context.initial())?,
        Batch::new(record_words),
    );
    let mut state = context.initial().to_vec();
    let mut expansion = Expansion::new(context.shape());
    for &step in steps {
        context.check_stop()?;
        expander.expand(&state, &mut expansion)?;
        let record = (expansion.successors.iter().nth(step as usize)).ok_or(End::IMPURE)?;
        state.copy_from_slice(context.shape().state(record));
        store.add(&mut batch, record)?;
    }
    let on_trail = store.id_bound();
    let (mut id, mut spent) = (StateId::INITIAL, 0);
    while id.index() < store.id_bound() && spent < SURROUNDINGS {
        context.check_stop()?;
        store.read(id, &mut state);
        expander.expand(&state, &mut expansion)?;
        store.add(&mut batch, expansion.successors.words())?;
        spent += if id.index() < on_trail {
            0
        } else {
            batch.ids().len()
        };
        id = id.next();
    }
    search_within(context, &store, query)
}

/// Answers `query` among the stored states only, which are known to hold an answer.
pub fn search_within(context: Context, store: &Store, query: &Query) -> Fallible<Outcome> {
    let context = Context {
        system: &Within {
            whole: context.system,
            store,
        },
        uncollapsed: None,
        settings: Settings {
            method: Method::Shortest,
            threads: Threads::Exactly(1),
            max_transitions: u64::MAX,
            progress: &|_| {},
            listener: None,
            ..context.settings
        },
    };
    let mut outcome = breadth::search(context, query, None);
    match outcome.end {
        End::Answered => {}
        End::Exhausted => return Err(LOST),
        end => return Err(end),
    }
    for witness in &mut outcome.witnesses {
        witness.shortest = false;
    }
    if let Some(lasso) = &mut outcome.lasso {
        lasso.shortest = false;
    }
    Ok(outcome)
}

/// A system in which each step out of a set of states is a loop that counts for no cycle. Steps
/// keep their indices, so its paths are paths of the whole system.
struct Within<'a> {
    whole: &'a dyn DynSystem,
    store: &'a Store,
}

impl System for Within<'_> {
    fn shape(&self) -> Shape {
        self.whole.shape()
    }

    fn initial(&self) -> &[u64] {
        self.whole.initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        self.whole.validate(state)
    }

    fn expander(&self) -> impl Expander {
        WithinExpander {
            whole: self.whole.expander(),
            store: self.store,
            key: Vec::new(),
        }
    }
}

struct WithinExpander<'a, E> {
    whole: E,
    store: &'a Store,
    key: Vec<u64>,
}

impl<E: Expander> Expander for WithinExpander<'_, E> {
    fn expand(&mut self, source: &[u64], out: &mut Expansion) -> Result<(), Halt> {
        self.whole.expand(source, out)?;
        let shape = out.successors.shape();
        for record in out.successors.iter_mut_from(0) {
            if !self.store.contains(shape.state(record), &mut self.key) {
                record[..shape.state_words].copy_from_slice(shape.state(source));
                shape
                    .label_mut(record)
                    .remove(Flags::CYCLIC | Flags::ACCEPTING);
            }
        }
        Ok(())
    }

    fn persist(&mut self) {
        self.whole.persist();
    }
}
