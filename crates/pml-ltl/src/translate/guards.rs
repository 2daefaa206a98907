//! Boolean functions of the propositions, as reduced ordered binary decision diagrams (Bryant,
//! "Graph-based algorithms for Boolean function manipulation", 1986).
//!
//! Equal functions are equal `Guard`s. Every step is paid for from the translation's budget, which
//! lives here because every pass needs both.

use std::ops::Not;
use std::sync::atomic::AtomicBool;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{ALLOCATION, Budget, MAX_PROPOSITIONS, Result, TranslationError, within};
use super::numbering::Numbering;
use crate::{Cube, Literal};

/// A decision's number, doubled, plus one if the function is its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guard(u32);

impl Guard {
    pub const FALSE: Guard = Guard(0);
    pub const TRUE: Guard = Guard(1);

    fn is_complement(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Guard {
    type Output = Guard;

    fn not(self) -> Guard {
        Guard(self.0 ^ 1)
    }
}

/// `low` is never a complement, which keeps diagrams canonical.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    variable: u32,
    low: Guard,
    high: Guard,
}

/// The work of copying a cube.
pub fn cube_cost(cube: &Cube) -> usize {
    ALLOCATION / 2 + 12 * cube.len()
}

pub struct Guards<'a> {
    budget: Budget<'a>,
    /// Variables are ordered by first appearance, which keeps related propositions together.
    propositions: Numbering<usize>,
    decisions: Numbering<Decision>,
    conjunctions: FxHashMap<(Guard, Guard), Guard>,
}

impl<'a> Guards<'a> {
    pub fn new(work: usize, stop: &'a AtomicBool) -> Self {
        let mut decisions = Numbering::new();
        decisions.number(Decision {
            variable: u32::MAX,
            low: Guard::FALSE,
            high: Guard::FALSE,
        });
        Guards {
            budget: Budget::new(work, stop),
            propositions: Numbering::new(),
            decisions,
            conjunctions: FxHashMap::with_capacity_and_hasher(100, FxBuildHasher),
        }
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.budget.spend(work)
    }

    /// Runs a step that may be left out, and gives up on it after `allowance` units of work.
    pub fn attempt<T>(
        &mut self,
        allowance: usize,
        step: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        // Most of what is left stays for the steps that cannot be left out.
        let allowance = allowance.min(self.budget.left / 8);
        let reserve = self.budget.left - allowance;
        self.budget.left = allowance;
        let result = step(self);
        self.budget.left += reserve;
        match result {
            Err(TranslationError::TooLarge) => Ok(None),
            result => result.map(Some),
        }
    }

    pub fn proposition(&mut self, proposition: usize) -> Result<Guard> {
        let variable = self.propositions.number(proposition);
        within(variable + 1, MAX_PROPOSITIONS)?;
        Ok(self.decide(variable as u32, Guard::FALSE, Guard::TRUE))
    }

    pub fn and(&mut self, a: Guard, b: Guard) -> Result<Guard> {
        let (a, b) = (a.min(b), a.max(b));
        if a == Guard::FALSE || a == !b {
            return Ok(Guard::FALSE);
        }
        if a == Guard::TRUE || a == b {
            return Ok(b);
        }
        self.spend(4)?;
        if let Some(&known) = self.conjunctions.get(&(a, b)) {
            return Ok(known);
        }
        self.spend(2 * ALLOCATION)?;
        let (variable, [a_low, a_high], [b_low, b_high]) = self.split(a, b);
        let (low, high) = (self.and(a_low, b_low)?, self.and(a_high, b_high)?);
        let result = self.decide(variable, low, high);
        self.conjunctions.insert((a, b), result);
        Ok(result)
    }

    pub fn or(&mut self, a: Guard, b: Guard) -> Result<Guard> {
        Ok(!self.and(!a, !b)?)
    }

    pub fn implies(&mut self, a: Guard, b: Guard) -> Result<bool> {
        Ok(self.and(a, !b)? == Guard::FALSE)
    }

    /// An irredundant sum of products that is true on `lower` and false outside `upper` (Minato,
    /// "Fast generation of prime-irredundant covers from binary decision diagrams", 1993).
    pub fn cubes(&mut self, lower: Guard, upper: Guard) -> Result<Vec<Cube>> {
        let mut cubes = Vec::new();
        self.cover(lower, upper, &mut Vec::new(), &mut cubes)?;
        Ok(cubes)
    }

    /// Adds the cover's cubes, each behind `prefix`, and returns its function.
    fn cover(
        &mut self,
        lower: Guard,
        upper: Guard,
        prefix: &mut Cube,
        cubes: &mut Vec<Cube>,
    ) -> Result<Guard> {
        if lower == Guard::FALSE {
            return Ok(Guard::FALSE);
        }
        self.spend(ALLOCATION / 2)?;
        if upper == Guard::TRUE {
            self.spend(cube_cost(prefix))?;
            cubes.push(prefix.clone());
            return Ok(Guard::TRUE);
        }
        let (variable, lower, upper) = self.split(lower, upper);
        let proposition = self.propositions[variable as usize];
        let mut covered = [Guard::FALSE; 2];
        let mut rest = Guard::FALSE;
        for side in 0..2 {
            let needs_literal = self.and(lower[side], !upper[1 - side])?;
            prefix.push(Literal {
                proposition,
                value: side == 1,
            });
            covered[side] = self.cover(needs_literal, upper[side], prefix, cubes)?;
            prefix.pop();
            let uncovered = self.and(lower[side], !covered[side])?;
            rest = self.or(rest, uncovered)?;
        }
        let either = self.and(upper[0], upper[1])?;
        let shared = self.cover(rest, either, prefix, cubes)?;
        let (low, high) = (self.or(covered[0], shared)?, self.or(covered[1], shared)?);
        Ok(self.decide(variable, low, high))
    }

    /// The first variable of either function, and what each becomes when it is false and true.
    fn split(&self, a: Guard, b: Guard) -> (u32, [Guard; 2], [Guard; 2]) {
        let decision = |guard: Guard| self.decisions[guard.0 as usize / 2];
        let variable = decision(a).variable.min(decision(b).variable);
        let branches = |guard: Guard| match decision(guard) {
            top if top.variable != variable => [guard, guard],
            top if guard.is_complement() => [!top.low, !top.high],
            top => [top.low, top.high],
        };
        (variable, branches(a), branches(b))
    }

    fn decide(&mut self, variable: u32, low: Guard, high: Guard) -> Guard {
        if low == high {
            low
        } else if low.is_complement() {
            !self.decide(variable, !low, !high)
        } else {
            Guard(
                2 * self.decisions.number(Decision {
                    variable,
                    low,
                    high,
                }) as u32,
            )
        }
    }
}
