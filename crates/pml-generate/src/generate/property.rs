//! Formulas, never claims and trace assertions.

use super::{Feature::*, Generator};

/// The macro that a model defines as a state to look for.
pub const GOAL: &str = "GOAL";

/// For the events that models print: a 2 never follows a 0 at once, and a run does not end on a 0.
pub const MONITOR: &str = "zero matches {value: 0}; one matches {value: 1}; other not matches zero;
    Main = (other \\/ (zero+ one))*;";

/// `p`, `q` and `r` stand for propositions.
const PATTERNS: [&str; 12] = [
    "[] p",
    "<> p",
    "<> p",
    "[] <> p",
    "[] <> p",
    "<> [] p",
    "[] (p -> <> q)",
    "[] (p -> <> q)",
    "[] (p -> [] q)",
    "p U q",
    "([] <> p) -> ([] <> q)",
    "[] (p -> (q W r))",
];

const CLAIMS: [&str; 5] = [
    "do :: true :: p -> break od; accept: do :: q od",
    "again: do :: p -> break :: true od; accept: true; goto again",
    "do :: p -> break :: else od; q; r",
    "accept: do :: p :: q -> true od",
    "do :: atomic { p -> assert(q) } :: true od",
];

impl Generator {
    pub(super) fn properties(&mut self) {
        let goal = self.fill("p && q");
        self.line(format!("#define {GOAL} ({goal})"));
        if self.has(Trace) {
            self.trace();
        }
        if self.has(Never) {
            let claim = self.pick(&CLAIMS);
            let claim = self.fill(claim);
            self.line(format!("never {{ {claim} }}"));
        }
        // SPIN mixes these up with a formula's own claim.
        if self.is_full() || ![Never, Labels, ProcessCount].iter().any(|&it| self.has(it)) {
            for number in 0..if self.is_full() { 3 } else { 2 } {
                let shape = if number == 0 && self.has(Waiter) {
                    "[] <> served".into()
                } else if self.uses(Next, 50) || self.chance(25) {
                    self.formula(3)
                } else {
                    self.pick(&PATTERNS).into()
                };
                let formula = self.fill(&shape);
                self.line(format!("ltl f{number} {{ {formula} }}"));
            }
        }
    }

    fn formula(&mut self, depth: u8) -> String {
        if depth == 0 || self.chance(15) {
            self.pick(&["p", "q", "r"]).into()
        } else if self.uses(Next, 30) {
            format!("X ({})", self.formula(depth - 1))
        } else if self.chance(55) {
            format!(
                "{} ({})",
                self.pick(&["[]", "<>", "[]", "<>", "!"]),
                self.formula(depth - 1)
            )
        } else {
            let operator = self.pick(&["U", "V", "W", "&&", "||", "->"]);
            format!(
                "({}) {operator} ({})",
                self.formula(depth - 1),
                self.formula(depth - 1)
            )
        }
    }

    /// Replaces the words `p`, `q` and `r`.
    fn fill(&mut self, shape: &str) -> String {
        let propositions = ["p", "q", "r"].map(|name| (name, format!("({})", self.proposition())));
        let is_separator = |it: char| !it.is_alphanumeric();
        let pieces = shape.split_inclusive(is_separator).map(|piece| {
            let word = piece.trim_end_matches(is_separator);
            let meaning = propositions.iter().find(|it| it.0 == word);
            meaning.map_or(piece.into(), |it| piece.replacen(word, &it.1, 1))
        });
        pieces.collect()
    }

    fn proposition(&mut self) -> String {
        let (relation, value) = (self.pick(&["==", "!="]), self.value());
        if self.chance(25) {
            let (proctype, label) = self.pick(&self.landmarks.clone());
            format!(
                "{}{}",
                self.pick(&["", "!"]),
                self.remote_test(proctype, &label)
            )
        } else if !self.channels.is_empty() && self.chance(10) {
            format!("len({}) {relation} 0", self.any_channel())
        } else if self.uses(ProcessCount, 20) {
            format!("_nr_pr {relation} {}", value + 1)
        } else if self.is_full() && self.uses(Scheduling, 30) {
            format!(
                "{}({value})",
                self.pick(&["enabled", "!enabled", "_last == "])
            )
        } else {
            // One that some statement may write, if a few tries find it.
            let names = ["g0", "g0", "g1", "m0", "m1", "own[0]", "own[1]"];
            let drawn = [(); 4].map(|()| self.pick(&names));
            let is_written = |name: &&str| {
                let name = if name.starts_with("own") {
                    "own[_pid]"
                } else {
                    name
                };
                [format!("  {name} = "), format!("?{name}")]
                    .iter()
                    .any(|it| self.text.contains(it))
            };
            format!(
                "{} {relation} {value}",
                drawn.into_iter().find(is_written).unwrap_or("g0")
            )
        }
    }

    fn trace(&mut self) {
        let channel = self.any_channel();
        let [any, zero] = ["_", "0"].map(|field| self.message(|_| field.into()));
        let trace = self.pick(&[
            format!("trace {{ do :: {channel}!{any}; {channel}?{any} od }}"),
            format!("trace {{ {channel}!{zero}; do :: {channel}!{any} od }}"),
            format!("notrace {{ {channel}!{any}; {channel}?{zero}; {channel}!{any} }}"),
        ]);
        let label = ["accept", "progress"][self.text.len() % 2];
        let rarer = [
            format!("trace {{ do :: {channel}!{any}; {label}: {channel}?{any} od }}"),
            format!(
                "notrace {{ if :: {channel}!{any}; {channel}!{zero} :: {channel}!{zero}; {channel}?{any} fi }}"
            ),
        ];
        let trace = if self.is_full() && self.chance(50) {
            self.pick(&rarer)
        } else {
            trace
        };
        self.line(trace);
    }
}
