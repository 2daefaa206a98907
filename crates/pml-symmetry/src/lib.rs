//! Proves which processes of a model are interchangeable, with no annotation. It runs no search.
//!
//! It tries to swap each process with an older one of its type. The swaps that it proves generate
//! every permutation of each group.
//!
//! - `population`: the processes and channels, and where they lie in a state.
//! - `code`: each process's statements with its constants folded, its loops, and what can hold an id.
//! - `propose`: guesses a `renaming`, which says what a swap does to each of those.
//! - `proof`: checks that the renaming maps the model and the check onto themselves.
//! - `exchange`: swaps that also keep the start, and turn one proposition into another.
//! - `tables`: what the proved swaps do to a state, for [`pml_layers::symmetry`].

mod code;
mod exchange;
mod population;
mod proof;
mod propose;
mod renaming;
mod tables;

pub use exchange::{Exchange, exchanges};
pub use proof::Flaw;

use code::Program;
use pml_layers::symmetry::Symmetry;
use pml_lower::{CLAIM, Encoding, Reduction};
use pml_model::{Action, LocationId, Model, TransitionId};
use pml_system::{Pid, System};
use population::Population;
use proof::{Proof, Prover};

/// Larger models are not looked at: the statements of all processes, times the locals of each.
const MOST_CODE: usize = 4 << 20;
const MOST_WORDS: usize = 8 << 10;
/// No further swap is tried after this many nodes of terms.
const MOST_EFFORT: usize = 20 << 20;
/// So many swaps may fail, and so many more for each that is proved.
const FAILURES: (usize, usize) = (24, 8);

#[derive(Default)]
pub struct Finding {
    /// None if no two processes are proved interchangeable.
    pub symmetry: Option<Symmetry>,
    /// Statements and locations that a swap exchanges. Runs reach both of a pair, or neither.
    pub mirrored_statements: Vec<(TransitionId, TransitionId)>,
    pub mirrored_locations: Vec<(LocationId, LocationId)>,
    /// The propositions that no check needs, and whose values a swap may change.
    pub blurred: Vec<usize>,
    pub near_miss: Option<NearMiss>,
}

impl Finding {
    pub fn groups(&self) -> Vec<Vec<Pid>> {
        self.symmetry.iter().flat_map(Symmetry::groups).collect()
    }
}

/// Why two processes of one type were not proved interchangeable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NearMiss {
    pub pids: (Pid, Pid),
    /// The one of them that is alone, if the other is in a group.
    pub singled_out: Option<Pid>,
    pub flaw: Flaw,
}

/// `system` is the model in this encoding. The check needs the first so many of its propositions.
pub fn find(encoding: &Encoding, needed: usize, system: &impl System) -> Finding {
    let found = with_program(encoding, needed, system, |program| {
        let mut grouping = Grouping::new(program);
        grouping.place_all(system);
        grouping.finish()
    });
    found.unwrap_or_default()
}

/// None where no swap is worth trying.
fn with_program<T>(
    encoding: &Encoding,
    needed: usize,
    system: &impl System,
    body: impl FnOnce(&Program) -> T,
) -> Option<T> {
    let is_reduced = encoding.setup.reduction != Reduction::None;
    let population = is_reduced.then(|| Population::of(encoding))??;
    let program = is_small_enough(&population)
        .then(|| Program::new(&population, &encoding.setup, needed, system.initial()))?;
    let is_ever_late = |code| program.late_locations(code).next().is_some();
    program
        .codes
        .iter()
        .all(is_ever_late)
        .then(|| body(&program))
}

fn is_small_enough(population: &Population) -> bool {
    let proctypes = (population.processes.iter()).map(|it| &population.model[it.proctype]);
    let sizes = proctypes.map(|it| it.transitions.len() * (16 + it.locals.len()));
    sizes.sum::<usize>() <= MOST_CODE && population.state_words() <= MOST_WORDS
}

struct Grouping<'a> {
    program: &'a Program<'a>,
    prover: Prover<'a>,
    /// The youngest member of each, and the proofs that join its members.
    groups: Vec<(Pid, Vec<Proof>)>,
    misses: Vec<((Pid, Pid), Flaw)>,
}

impl<'a> Grouping<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            prover: Prover::new(program),
            groups: Vec::new(),
            misses: Vec::new(),
        }
    }

    fn place_all(&mut self, system: &impl System) {
        for code in self.program.codes.iter().filter(|it| it.pid != CLAIM) {
            self.place(code.pid, system);
        }
    }

    /// Adds a process to the first group whose youngest member it can be swapped with, or begins one.
    fn place(&mut self, pid: Pid, system: &impl System) {
        let program = self.program;
        let proved: usize = self.groups.iter().map(|it| it.1.len()).sum();
        for (youngest, proofs) in self.groups.iter_mut().rev() {
            if self.misses.len() > FAILURES.0 + FAILURES.1 * proved
                || self.prover.effort() > MOST_EFFORT
            {
                break;
            } else if program.code(*youngest).proctype != program.code(pid).proctype {
                continue;
            }
            let proof = self
                .prover
                .prove(propose::propose(program, (*youngest, pid)));
            match proof.and_then(|it| keeping_warnings(program, it, system)) {
                Ok(proof) => {
                    *youngest = pid;
                    return proofs.push(proof);
                }
                Err(flaw) => self.misses.push(((*youngest, pid), flaw)),
            }
        }
        self.groups.push((pid, Vec::new()));
    }

    fn finish(self) -> Finding {
        let proofs: Vec<_> = self.groups.iter().flat_map(|it| &it.1).collect();
        let is_alone = |pid: &Pid| proofs.iter().all(|it| it.renaming.pid(*pid) == *pid);
        let misses = self.misses.iter().filter(|it| it.1 != Flaw::Elsewhere);
        let near_misses = misses.filter_map(|&(pids, flaw)| {
            let alone: Vec<_> = [pids.0, pids.1].into_iter().filter(is_alone).collect();
            let singled_out = (alone.len() == 1).then(|| alone[0]);
            (!alone.is_empty()).then_some(NearMiss {
                pids,
                singled_out,
                flaw,
            })
        });
        let mirrors = || proofs.iter().map(|it| &it.mirror);
        let Program {
            propositions,
            watched,
            ..
        } = self.program;
        let blurred = (0..watched.len()).filter(|&at| proofs.iter().any(|it| !it.keeps[at]));
        Finding {
            blurred: blurred.map(|it| propositions.len() + it).collect(),
            near_miss: near_misses.min_by_key(|it| it.singled_out.is_none()),
            mirrored_statements: moved(mirrors().flat_map(|it| &it.transitions)),
            mirrored_locations: moved(mirrors().flat_map(|it| &it.locations)),
            symmetry: (!proofs.is_empty()).then(|| tables::symmetry(self.program, &proofs)),
        }
    }
}

fn moved<'a, T: Copy + Ord + 'a>(pairs: impl Iterator<Item = (&'a T, &'a T)>) -> Vec<(T, T)> {
    pairs
        .filter(|(a, b)| a < b)
        .map(|(&a, &b)| (a, b))
        .collect()
}

/// From a start that is not symmetric, runs may reach one id's statement and not another's. The
/// quotient could not tell which, so a swap that exchanges such statements must keep the start.
fn keeping_warnings(program: &Program, proof: Proof, system: &impl System) -> Result<Proof, Flaw> {
    let model = program.population.model;
    let exchanged = moved(proof.mirror.transitions.iter());
    let shows = |&(a, b): &(TransitionId, TransitionId)| {
        model[a].target != model[b].target || !is_quiet(model, a) || !is_quiet(model, b)
    };
    match !exchanged.iter().any(shows)
        || tables::symmetry(program, &[&proof])
            .symmetric_start(system)
            .is_some()
    {
        true => Ok(proof),
        false => Err(Flaw::Start),
    }
}

/// Whether no warning depends on the statement's being executed, once it is offered.
fn is_quiet(model: &Model, id: TransitionId) -> bool {
    match &model[id].action {
        Action::Skip | Action::Condition(_) => true,
        Action::Assign(place, value) => {
            let (least, most) = code::range_of(model[place.variable].ty);
            (value.constant()).is_some_and(|it| (least..=most).contains(&it.into()))
        }
        _ => false,
    }
}
