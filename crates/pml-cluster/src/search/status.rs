//! What each worker reports at the end of a round, and what the reports come to.

use crate::exchange::{Exchange, Fallible};
use bytemuck::{Pod, Zeroable};
use pml_system::{Goal, Goals};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    // These add up.
    /// Without the initial state, and without those that were still on their way.
    pub states: u64,
    pub transitions: u64,
    pub bytes: u64,
    pub in_level: u64,
    pub unexpanded: u64,
    pub accepting_edges: u64,
    /// Each counts the workers for whom it is so.
    pub stopping: u64,
    pub has_lasso: u64,
    pub is_save_due: u64,

    // These are sets of goals: all that were met, and those that no shorter path can be found to.
    pub met: u64,
    pub settled: u64,
}

const SUMS: usize = 9;
const FIELDS: usize = size_of::<Status>() / size_of::<u64>();

pub struct Total {
    pub status: Status,
    /// The most states that one worker has.
    pub most_states: usize,
    /// Empty, or the bits in which some states did not fit the keys.
    pub strays: Vec<u64>,
}

pub fn bits_of(goals: Goals) -> u64 {
    goals.iter().map(|goal| 1 << goal.index()).sum()
}

pub fn goals_in(bits: u64) -> Goals {
    Goals::from_bits(Goal::new(0), bits)
}

impl Status {
    pub fn report(&self, strays: &[u64]) -> Vec<u64> {
        [bytemuck::cast_ref::<_, [u64; FIELDS]>(self), strays].concat()
    }
}

impl Total {
    pub fn of(exchange: &Exchange, reports: &[Vec<u64>], state_words: usize) -> Fallible<Self> {
        let (mut all, mut most_states, mut strays) = ([0_u64; FIELDS], 0, Vec::new());
        for (worker, report) in reports.iter().enumerate() {
            let (&fields, bits) = (report.split_first_chunk::<FIELDS>())
                .filter(|(_, bits)| bits.is_empty() || bits.len() == state_words)
                .ok_or_else(|| exchange.malformed(worker))?;
            for (place, (all, own)) in all.iter_mut().zip(fields).enumerate() {
                *all = match place < SUMS {
                    true => all.saturating_add(own),
                    false => *all | own,
                };
            }
            let states = bytemuck::cast::<_, Status>(fields).states;
            most_states = most_states.max(states.min(u32::MAX.into()) as usize);
            strays.resize(strays.len().max(bits.len()), 0);
            (strays.iter_mut().zip(bits)).for_each(|(all, own)| *all |= own);
        }
        Ok(Self {
            status: bytemuck::cast(all),
            most_states,
            strays,
        })
    }
}
