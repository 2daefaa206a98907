//! Formulas and lassos for the tests.

use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use pml_ltl::{Automaton, Formula, translate};

/// Reads prefix notation, such as `G i p0 F p1`, where `i` is "implies" and `e` "equivalent".
pub fn formula(text: &str) -> Formula {
    let mut words = text.split_whitespace();
    let formula = read(&mut words);
    assert_eq!(words.next(), None, "in {text}");
    formula
}

fn read<'a>(words: &mut impl Iterator<Item = &'a str>) -> Formula {
    let word = words.next().expect("an operand");
    let mut operand = || Box::new(read(words));
    match word {
        "t" | "f" => Formula::Constant(word == "t"),
        "!" => Formula::Not(operand()),
        "X" => Formula::Next(operand()),
        "G" => Formula::Always(operand()),
        "F" => Formula::Eventually(operand()),
        "&" => Formula::And(operand(), operand()),
        "|" => Formula::Or(operand(), operand()),
        "i" => Formula::Implies(operand(), operand()),
        "e" => Formula::Equivalent(operand(), operand()),
        "U" => Formula::Until(operand(), operand()),
        "W" => Formula::WeakUntil(operand(), operand()),
        "V" => Formula::Release(operand(), operand()),
        _ => Formula::Proposition(word[1..].parse().expect("a proposition")),
    }
}

pub fn automaton(text: &str) -> Automaton {
    translate(&formula(text), &AtomicBool::new(false))
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// A formula of about `size` symbols, whose operators are drawn from those in `operators`.
pub fn random_formula(rng: &mut Rng, size: usize, operators: &str, propositions: usize) -> String {
    if size <= 1 {
        return match rng.usize(..30) {
            0 => "t".to_owned(),
            1 => "f".to_owned(),
            kind => format!(
                "{}p{}",
                if kind < 12 { "! " } else { "" },
                rng.usize(..propositions)
            ),
        };
    }
    let operator = rng
        .choice(operators.as_bytes())
        .map(|&byte| char::from(byte))
        .expect("an operator");
    let left = rng.usize(1..size);
    let mut operand = |size| random_formula(rng, size, operators, propositions);
    if "!XGF".contains(operator) {
        format!("{operator} {}", operand(size - 1))
    } else {
        format!("{operator} {} {}", operand(left), operand(size - 1 - left))
    }
}

/// Bit `n` of a letter is proposition `n`.
#[derive(Debug)]
pub struct Lasso {
    pub letters: Vec<u128>,
    pub cycle_start: usize,
}

impl Lasso {
    pub fn random(rng: &mut Rng) -> Lasso {
        let length = rng.usize(1..8);
        Lasso {
            letters: (0..length).map(|_| rng.u128(..)).collect(),
            cycle_start: rng.usize(..length),
        }
    }

    pub fn satisfies(&self, formula: &Formula) -> bool {
        formula.holds_on_lasso(self.letters.len(), self.cycle_start, |at, proposition| {
            self.letters[at] >> proposition & 1 == 1
        })
    }

    /// Whether some reachable accepting pair of a state and a position can reach itself.
    pub fn is_accepted_by(&self, automaton: &Automaton) -> bool {
        let beyond = |start: (usize, usize)| {
            let mut seen = vec![false; automaton.states.len() * self.letters.len()];
            let (mut found, mut pending) = (Vec::new(), vec![start]);
            while let Some((state, at)) = pending.pop() {
                let next = if at + 1 < self.letters.len() {
                    at + 1
                } else {
                    self.cycle_start
                };
                for edge in &automaton.states[state].edges {
                    if edge.allows(|proposition| self.letters[at] >> proposition & 1 == 1)
                        && !std::mem::replace(
                            &mut seen[edge.target * self.letters.len() + next],
                            true,
                        )
                    {
                        found.push((edge.target, next));
                        pending.push((edge.target, next));
                    }
                }
            }
            found
        };
        beyond((0, 0))
            .into_iter()
            .any(|pair| automaton.states[pair.0].accepting && beyond(pair).contains(&pair))
    }
}

/// Joins `count` copies of `pattern` with a binary operator. In each copy, `A` and `B` stand for
/// two propositions of its own.
pub fn repeated(operator: &str, count: usize, pattern: &str) -> String {
    let copy = |n: usize| {
        pattern
            .replace('A', &format!("p{}", 2 * n))
            .replace('B', &format!("p{}", 2 * n + 1))
            + " "
    };
    format!("{operator} ").repeat(count - 1) + &(0..count).map(copy).collect::<String>()
}
