//! Guesses at orders of the slots in which diagrams stay small.
//!
//! Slots that a step touches together should be close. No measure of that foretells the size well, so
//! there are several guesses, and the search races them.

mod dependencies;
mod force;
mod sample;

pub use dependencies::Dependencies;
pub use sample::Sampler;

use force::force;
use std::collections::BTreeMap;

/// Each has the slot of each level. They are distinct, and the likeliest comes first.
pub fn candidates(dependencies: &Dependencies) -> Vec<Vec<usize>> {
    let steps = dependencies.steps();
    let (changing, constant): (Vec<_>, Vec<_>) =
        (0..dependencies.slots()).partition(|&slot| dependencies.changes(slot));
    // For each slot, how much each process has to do with it.
    let mut users = vec![BTreeMap::<u32, f64>::new(); dependencies.slots()];
    for (process, slots) in &steps {
        for &slot in slots {
            *users[slot].entry(*process).or_default() += 1.0 / (slots.len() as f64).powi(2);
        }
    }
    let owner = |slot: usize| {
        let shares = users[slot].iter().rev();
        shares.max_by(|a, b| a.1.total_cmp(b.1))
    };
    let is_hub = |&slot: &usize| {
        let (all, count) = (users[slot].values().sum::<f64>(), users[slot].len() as f64);
        count > 2.0 && owner(slot).is_some_and(|(_, &most)| most < 1.5 * all / count)
    };
    let mut by_process = changing;
    by_process.sort_by_key(|&slot| (owner(slot).map(|it| *it.0), users[slot].len()));
    let (hubs, private): (Vec<_>, Vec<_>) = by_process.iter().copied().partition(is_hub);
    let steps: Vec<_> = steps.into_iter().map(|it| it.1).collect();

    let reversed = |order: &[usize]| order.iter().rev().copied().collect::<Vec<_>>();
    let (pulled, all_pulled) = (force(&private, &steps), force(&by_process, &steps));
    let guesses = [
        [&hubs[..], &pulled],
        [&hubs, &reversed(&pulled)],
        [&pulled, &hubs],
        [&reversed(&pulled), &hubs],
        [&private, &hubs],
        [&reversed(&private), &hubs],
        [&all_pulled, &[]],
        [&reversed(&all_pulled), &[]],
    ]
    .map(|parts| parts.concat());
    let mut orders = Vec::new();
    for guess in guesses {
        // At the bottom, a slot that never changes neither raises a step nor lies in its way.
        let order = [&guess[..], &constant].concat();
        if !orders.contains(&order) {
            orders.push(order);
        }
    }
    orders
}
