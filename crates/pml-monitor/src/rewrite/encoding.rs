//! Terms as strings of numbers, which are equal when the terms are. A code holds only what can
//! affect a later verdict: no origins, no values of variables that are not read again, and no order
//! among the operands of an intersection.

use super::{
    chain::{Chain, Role},
    change::Rewriter,
    environment::{Binding, Environment},
    term::{Closure, Term},
};
use crate::{
    data::{Value, Variable},
    program::{NodeId, Program},
    with_stack,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

const EMPTY: u32 = 0;
const ALL: u32 = 1;
const CLOSURE: u32 = 2;
const SEQUENCE: u32 = 3;
const FILTER: u32 = 4;
const LET: u32 = 5;
const PREFIXES: u32 = 6;
const CHAIN: u32 = 7;
/// Equations that share operands could open to a term of exponential size.
const MAX_OPENED: u32 = 64;
const UNBOUND: u32 = u32::MAX;
const ROLES: [Role; 3] = [Role::Both, Role::Before, Role::After];

#[derive(Debug, Default)]
pub struct Codec {
    values: IndexSet<Value, FxBuildHasher>,
    value_bytes: usize,
}

fn bytes(value: &Value) -> usize {
    2 * size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(bytes).sum(),
            Value::Object(fields) => {
                600 + fields
                    .iter()
                    .map(|(key, value)| key.len() + bytes(value))
                    .sum::<usize>()
            }
            _ => 0,
        }
}

fn next(code: &mut &[u32]) -> u32 {
    *code.split_off_first().expect("a code is complete")
}

impl Codec {
    /// Roughly the memory of the values that the codes refer to.
    pub fn value_bytes(&self) -> usize {
        self.value_bytes
    }

    pub fn code(&mut self, rewriter: Rewriter, term: &mut Term) -> Vec<u32> {
        let (mut code, mut budget) = (Vec::new(), MAX_OPENED);
        rewriter.open(term, &mut budget);
        self.encode(rewriter.program, term, &mut code);
        code
    }

    fn encode(&mut self, program: &Program, term: &Term, code: &mut Vec<u32>) {
        with_stack(|| match term {
            Term::Empty => code.push(EMPTY),
            Term::All => code.push(ALL),
            Term::Closure(closure) => {
                code.push(CLOSURE);
                self.encode_closure(program, closure, code);
            }
            Term::Sequence(first, rest) => {
                code.extend([SEQUENCE, rest.len() as u32]);
                rest.iter()
                    .for_each(|each| self.encode_closure(program, each, code));
                self.encode(program, first, code);
            }
            Term::Filter(guard, then, otherwise) => {
                code.push(FILTER);
                self.encode_closure(program, guard, code);
                self.encode(program, then, code);
                self.encode(program, otherwise, code);
            }
            Term::Let(variables, body) => {
                code.extend([LET, variables.iter().count() as u32]);
                code.extend(variables.iter().map(|variable| variable.0));
                self.encode(program, body, code);
            }
            Term::Prefixes(body) => {
                code.push(PREFIXES);
                self.encode(program, body, code);
            }
            Term::Chain(chain) => self.encode_chain(program, chain, code),
        });
    }

    fn encode_chain(&mut self, program: &Program, chain: &Chain<Term>, code: &mut Vec<u32>) {
        let layer = |(role, operand)| {
            let mut code = vec![role as u32];
            self.encode(program, operand, &mut code);
            code
        };
        let mut layers: Vec<_> = chain.layers().map(layer).collect();
        let intersects = |layer: &[u32]| layer[0] == Role::Both as u32;
        for run in layers.chunk_by_mut(|a, b| intersects(a) && intersects(b)) {
            run.sort_unstable();
        }
        layers.dedup_by(|a, b| intersects(a) && a == b);
        code.extend([CHAIN, layers.len() as u32]);
        code.extend(layers.into_iter().flatten());
        self.encode(program, &chain.core, code);
    }

    fn encode_closure(&mut self, program: &Program, closure: &Closure, code: &mut Vec<u32>) {
        code.extend([closure.node.0, closure.rounds]);
        for variable in program.free(closure.node).iter() {
            code.push(
                closure
                    .environment
                    .value(variable)
                    .map_or(UNBOUND, |value| {
                        self.values.get_index_of(value).unwrap_or_else(|| {
                            self.value_bytes += bytes(value);
                            self.values.insert_full(value.clone()).0
                        }) as u32
                    }),
            );
        }
    }

    pub fn decode(&self, rewriter: Rewriter, code: &mut &[u32]) -> Term {
        let closure = |code: &mut _| self.decode_closure(rewriter.program, code);
        let term = |code: &mut _| with_stack(|| self.decode(rewriter, code));
        match next(code) {
            EMPTY => Term::Empty,
            ALL => Term::All,
            CLOSURE => Term::Closure(closure(code)),
            SEQUENCE => {
                let rest = (0..next(code)).map(|_| closure(code)).collect();
                Term::Sequence(term(code).into(), rest)
            }
            FILTER => Term::Filter(closure(code), term(code).into(), term(code).into()),
            LET => {
                let variables = (0..next(code)).map(|_| Variable(next(code))).collect();
                Term::Let(Box::new(variables), term(code).into())
            }
            PREFIXES => Term::Prefixes(term(code).into()),
            _ => {
                let layers: Vec<_> = (0..next(code))
                    .map(|_| (ROLES[next(code) as usize], term(code)))
                    .collect();
                Term::Chain(Box::new(Chain::new(rewriter, layers, term(code))))
            }
        }
    }

    fn decode_closure(&self, program: &Program, code: &mut &[u32]) -> Closure {
        let (node, rounds) = (NodeId(next(code)), next(code));
        let binding = |variable| {
            let value = self.values.get_index(next(code) as usize)?.clone();
            Some(Binding {
                variable,
                value,
                origin: None,
            })
        };
        let environment: Environment = program.free(node).iter().filter_map(binding).collect();
        Closure {
            node,
            rounds,
            environment,
        }
    }
}
