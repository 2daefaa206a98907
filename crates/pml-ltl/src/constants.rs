//! Tidies a formula that was written out by a program, and so has constants among its operands.

use crate::Formula::{self, *};
use rustc_hash::FxHashMap;

impl Formula {
    /// Removes the constants under the logical operators, `X`, `[]` and `<>`.
    pub fn fold_constants(&mut self) {
        self.operands_mut().for_each(Formula::fold_constants);
        let take = |it: &mut Formula| std::mem::replace(it, Constant(false));
        let is_conjunction = matches!(self, And(..));
        *self = match self {
            Not(a) if let Constant(value) = **a => Constant(!value),
            Next(a) | Always(a) | Eventually(a) if matches!(**a, Constant(_)) => take(a),
            And(a, b) | Or(a, b) => match (&**a, &**b) {
                (&Constant(value), _) => take(if value == is_conjunction { b } else { a }),
                (_, &Constant(value)) => take(if value == is_conjunction { a } else { b }),
                _ => return,
            },
            Implies(a, b) if **a == Constant(false) || **b == Constant(true) => Constant(true),
            Implies(a, b) if **a == Constant(true) => take(b),
            _ => return,
        };
    }

    /// Numbers the propositions from 0, as they first occur. Gives the old number of each.
    pub fn renumber(&mut self) -> Vec<usize> {
        let (mut old, mut numbers, mut pending) = (Vec::new(), FxHashMap::default(), vec![self]);
        while let Some(part) = pending.pop() {
            match part {
                Proposition(number) => {
                    *number = *numbers.entry(*number).or_insert_with(|| {
                        old.push(*number);
                        old.len() - 1
                    })
                }
                _ => pending.extend(part.operands_mut().rev()),
            }
        }
        old
    }

    fn operands_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Formula> {
        let operands = match self {
            Constant(_) | Proposition(_) => [None, None],
            Not(a) | Next(a) | Always(a) | Eventually(a) => [Some(&mut **a), None],
            And(a, b)
            | Or(a, b)
            | Implies(a, b)
            | Equivalent(a, b)
            | Until(a, b)
            | WeakUntil(a, b)
            | Release(a, b) => [Some(&mut **a), Some(&mut **b)],
        };
        operands.into_iter().flatten()
    }
}
