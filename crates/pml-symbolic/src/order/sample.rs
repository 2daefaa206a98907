//! Random walks, to see which slots the steps touch before there is any order.

use crate::model::Model;
use pml_system::{Group, Halt};

const FIRINGS_OF_GROUP: usize = 100;
const FEWEST_FIRINGS: usize = 200;
const MOST_FIRINGS: usize = 40_000;

/// It walks the same ways every time.
pub struct Sampler {
    random: fastrand::Rng,
    /// By tier.
    groups: Vec<Group>,
    state: Vec<u64>,
    firings_left: usize,
}

impl Sampler {
    pub fn new(model: &Model) -> Self {
        let mut groups = model.groups.clone();
        groups.sort_by_key(|group| group.tier());
        Self {
            random: fastrand::Rng::with_seed(0),
            firings_left: (FIRINGS_OF_GROUP * groups.len()).clamp(FEWEST_FIRINGS, MOST_FIRINGS),
            groups,
            state: model.initial.to_vec(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.firings_left == 0 || self.groups.is_empty()
    }

    /// Takes a step, or starts again if there is none.
    pub fn step(&mut self, model: &mut Model) -> Result<(), Halt> {
        for tier in self.groups.chunk_by_mut(|a, b| a.tier() == b.tier()) {
            let mut is_busy = false;
            for tried in 0..tier.len() {
                tier.swap(tried, self.random.usize(tried..tier.len()));
                model.fire(tier[tried], &self.state)?;
                self.firings_left = self.firings_left.saturating_sub(1);
                is_busy |= model.expansion.status.is_busy();
                let steps = &model.expansion.successors;
                if !steps.is_empty() {
                    let chosen = steps.get(self.random.usize(..steps.len()));
                    self.state.copy_from_slice(steps.shape().state(chosen));
                    return Ok(());
                }
            }
            if is_busy {
                break;
            }
        }
        self.state.copy_from_slice(model.initial);
        Ok(())
    }
}
