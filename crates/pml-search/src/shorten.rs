//! Shortens a path or lasso by a breadth-first search of the states around it.

use crate::context::{Context, Fallible};
use crate::store::{Batch, Id, Store};
use crate::{
    End, Expander, Expansion, Fairness, Halt, Method, Outcome, Query, Settings, Shape, System,
    Threads, breadth,
};

/// The transitions spent on gathering states around a trail, beyond those of its own states.
const SURROUNDINGS: usize = 2000;
const MOST_ROUNDS: usize = 12;

/// Shortens the witnesses and the lasso, as far as the limits allow.
pub fn shorten(context: Context, query: &Query, outcome: &mut Outcome) {
    if query.witnesses_per_goal <= 1 {
        for witness in &mut outcome.witnesses {
            let query = Query {
                wanted: 1 << witness.goal,
                ..Query::default()
            };
            repeat(|| {
                let found = search_around(context, &query, witness.path.iter()).ok()?;
                let better = found
                    .witnesses
                    .into_iter()
                    .find(|other| other.goal == witness.goal)?;
                let lengths = (witness.path.len(), better.path.len());
                (lengths.1 < lengths.0)
                    .then(|| *witness = better)
                    .map(|()| lengths)
            });
        }
    }
    if let Some(lasso) = &mut outcome.lasso {
        let query = Query {
            cycles: Some(query.cycles.unwrap_or(Fairness::None)),
            ..Query::default()
        };
        repeat(|| {
            let steps = lasso.stem.iter().chain(&lasso.cycle);
            let better = search_around(context, &query, steps).ok()?.lasso?;
            let [before, after] =
                [&*lasso, &better].map(|lasso| lasso.stem.len() + lasso.cycle.len());
            (after < before)
                .then(|| *lasso = better)
                .map(|()| (before, after))
        });
    }
}

/// Repeats a round, which returns the lengths before and after, while it gains enough.
fn repeat(mut round: impl FnMut() -> Option<(usize, usize)>) {
    for _ in 0..MOST_ROUNDS {
        if round().is_none_or(|(before, after)| before - after < before / 16) {
            break;
        }
    }
}

fn search_around<'a>(
    context: Context,
    query: &Query,
    steps: impl Iterator<Item = &'a u32>,
) -> Fallible<Outcome> {
    let record_words = context.system.shape().record_words();
    let mut expander = context.system.expander();
    let (mut store, mut batch) = (
        Store::new(context.budget, context.system.initial())?,
        Batch::new(record_words),
    );
    let mut state = context.system.initial().to_vec();
    for &step in steps {
        context.check_stop()?;
        let successors = expander.expand(&state)?.successors;
        let record = &successors[step as usize * record_words..][..record_words];
        state.copy_from_slice(&record[..context.system.shape().state_words]);
        store.add(&mut batch, record)?;
    }
    let on_trail = store.id_bound() as Id;
    let (mut id, mut spent) = (0, 0);
    while (id as usize) < store.id_bound() && spent < SURROUNDINGS {
        context.check_stop()?;
        store.read(id, &mut state);
        store.add(&mut batch, expander.expand(&state)?.successors)?;
        spent += if id < on_trail { 0 } else { batch.ids().len() };
        id += 1;
    }
    search_within(context, &store, query)
}

/// Answers `query` among the stored states only.
pub fn search_within(context: Context, store: &Store, query: &Query) -> Fallible<Outcome> {
    let context = Context {
        system: &Within {
            whole: context.system,
            store,
        },
        settings: Settings {
            method: Method::Shortest,
            threads: Threads::Exactly(1),
            max_transitions: u64::MAX,
            progress: &|_| {},
            ..context.settings
        },
        ..context
    };
    let mut outcome = breadth::search(context, query);
    if !matches!(outcome.end, End::Answered | End::Exhausted) {
        return Err(outcome.end);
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
    whole: &'a dyn System,
    store: &'a Store,
}

impl System for Within<'_> {
    fn shape(&self) -> Shape {
        self.whole.shape()
    }

    fn initial(&self) -> &[u64] {
        self.whole.initial()
    }

    fn expander(&self) -> Box<dyn Expander + '_> {
        Box::new(WithinExpander {
            whole: self.whole.expander(),
            store: self.store,
            record_words: self.shape().record_words(),
            records: Vec::new(),
            key: Vec::new(),
        })
    }
}

struct WithinExpander<'a> {
    whole: Box<dyn Expander + 'a>,
    store: &'a Store,
    record_words: usize,
    records: Vec<u64>,
    key: Vec<u64>,
}

impl Expander for WithinExpander<'_> {
    fn expand(&mut self, state: &[u64]) -> Result<Expansion<'_>, Halt> {
        let expansion = self.whole.expand(state)?;
        self.records.clear();
        self.records.extend_from_slice(expansion.successors);
        for record in self.records.chunks_exact_mut(self.record_words) {
            let (successor, label) = record.split_at_mut(state.len());
            if !self.store.contains(successor, &mut self.key) {
                successor.copy_from_slice(state);
                label[0] = 0;
            }
        }
        Ok(Expansion {
            successors: &self.records,
            ..expansion
        })
    }
}
