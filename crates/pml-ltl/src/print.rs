//! Automata as text. Each printer takes the propositions' texts, by number, and the formula's.

use pml_source::printable;

use crate::{Automaton, Cube, Edge, Literal};

impl Automaton {
    /// The Hanoi Omega-Automata format, version 1.
    pub fn to_hoa(&self, propositions: &[impl AsRef<str>], formula: &str) -> String {
        let names: String = propositions
            .iter()
            .map(|text| format!(" {}", quoted(text.as_ref())))
            .collect();
        let mut lines = vec![
            "HOA: v1".to_owned(),
            format!("name: {}", quoted(formula)),
            format!("States: {}", self.states.len()),
            "Start: 0".to_owned(),
            format!("AP: {}{names}", propositions.len()),
            "acc-name: Buchi".to_owned(),
            "Acceptance: 1 Inf(0)".to_owned(),
            "properties: trans-labels explicit-labels state-acc".to_owned(),
            "--BODY--".to_owned(),
        ];
        for (number, state) in self.states.iter().enumerate() {
            lines.push(format!(
                "State: {number}{}",
                if state.accepting { " {0}" } else { "" }
            ));
            for edge in &state.edges {
                let guard = HOA.guard(edge, |proposition| proposition.to_string());
                lines.push(format!("[{guard}] {}", edge.target));
            }
        }
        lines.push("--END--\n".to_owned());
        lines.join("\n")
    }

    /// A Promela never claim. The propositions' texts must be Promela expressions.
    pub fn to_never(&self, propositions: &[impl AsRef<str>], formula: &str) -> String {
        let label = |state: usize| {
            let prefix = if self.states[state].accepting {
                "accept_"
            } else {
                ""
            };
            format!("{prefix}S{state}")
        };
        let comment = one_line(formula).replace("*/", "* /").replace("/*", "/ *");
        let mut lines = vec![format!("never {{ /* {comment} */")];
        // A claim that reaches its end is matched at once, with no search for a cycle.
        let last = (0..self.states.len()).find(|&state| self.is_universal(state));
        if last == Some(0) {
            return format!("{}\n{}:\n  skip\n}}\n", lines[0], label(0));
        }
        for (number, state) in self
            .states
            .iter()
            .enumerate()
            .filter(|&(number, _)| Some(number) != last)
        {
            lines.push(format!("{}:\n  if", label(number)));
            for edge in &state.edges {
                let guard = PROMELA.guard(edge, |proposition| {
                    operand(propositions[proposition].as_ref())
                });
                lines.push(format!("  :: ({guard}) -> goto {}", label(edge.target)));
            }
            if state.edges.is_empty() {
                lines.push(format!("  :: (false) -> goto {}", label(number)));
            }
            lines.push("  fi;".to_owned());
        }
        lines.extend(last.map(|state| format!("{}:\n  skip", label(state))));
        lines.push("}\n".to_owned());
        lines.join("\n")
    }

    /// A Graphviz drawing.
    pub fn to_dot(&self, propositions: &[impl AsRef<str>], formula: &str) -> String {
        // Graphviz reads HTML entities even in plain labels.
        let label = |text: &str| quoted(&text.replace('&', "&amp;"));
        let mut lines = vec![
            "digraph automaton {".to_owned(),
            format!("  rankdir=LR; labelloc=t; label={};", label(formula)),
            "  start [shape=point, style=invis];".to_owned(),
            "  start -> 0;".to_owned(),
        ];
        for (number, state) in self.states.iter().enumerate() {
            let shape = if state.accepting {
                "doublecircle"
            } else {
                "circle"
            };
            lines.push(format!("  {number} [shape={shape}];"));
            for edge in &state.edges {
                let guard = PROMELA.guard(edge, |proposition| {
                    operand(propositions[proposition].as_ref())
                });
                lines.push(format!(
                    "  {number} -> {} [label={}];",
                    edge.target,
                    label(&guard)
                ));
            }
        }
        lines.push("}\n".to_owned());
        lines.join("\n")
    }
}

/// How a format spells guards.
struct Notation {
    truth: &'static str,
    falsity: &'static str,
    and: &'static str,
    or: &'static str,
}

const HOA: Notation = Notation {
    truth: "t",
    falsity: "f",
    and: "&",
    or: " | ",
};
const PROMELA: Notation = Notation {
    truth: "true",
    falsity: "false",
    and: " && ",
    or: " || ",
};

impl Notation {
    fn guard(&self, edge: &Edge, name: impl Fn(usize) -> String) -> String {
        let literal = |literal: &Literal| {
            format!(
                "{}{}",
                if literal.value { "" } else { "!" },
                name(literal.proposition)
            )
        };
        let cube = |cube: &Cube| joined(cube.iter().map(literal).collect(), self.and, self.truth);
        joined(edge.guard.iter().map(cube).collect(), self.or, self.falsity)
    }
}

fn joined(parts: Vec<String>, separator: &str, neutral: &str) -> String {
    if parts.is_empty() {
        neutral.to_owned()
    } else {
        parts.join(separator)
    }
}

/// Even a plain name gets parentheses, since it may be a macro.
fn operand(text: &str) -> String {
    format!("({})", one_line(text))
}

fn one_line(text: &str) -> String {
    printable(&text.replace(['\r', '\n'], " ")).into_owned()
}

/// A string as both HOA and DOT write it.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        one_line(text).replace('\\', "\\\\").replace('"', "\\\"")
    )
}
