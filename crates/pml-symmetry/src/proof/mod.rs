//! Proves that a renaming maps every step of the model to a step, and changes nothing observed.
//!
//! - `image`: what becomes of each statement and expression.
//! - `matching`: the image of each process is the code of the process that it becomes.
//! - `removal`: processes that end.

mod image;
mod matching;
mod removal;

pub use image::Form;
pub use matching::Mirror;

use crate::code::{Code, Op, Program, Term};
use crate::population::Channel;
use crate::renaming::{Map, Renaming};
use image::{Forms, Imager};
use matching::{Graph, Matcher};
use pml_lower::CLAIM;
use pml_model::TransitionId;
use pml_source::Span;
use pml_system::Pid;

pub struct Proof {
    pub renaming: Renaming,
    pub mirror: Mirror,
    /// Whether it takes processes that have finished for ones that are gone.
    pub removes: bool,
    /// For each watched proposition, whether it keeps its value.
    pub keeps: Vec<bool>,
}

/// Why a proof failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Statement(TransitionId),
    /// This is part of a loop over the ids, whose order may matter.
    Loop(TransitionId),
    /// This can see in which order the processes are removed.
    Removal(Span),
    /// Options are written out for each id, and the two start differently.
    Start,
    /// The check tells them apart, or nothing in particular does.
    Elsewhere,
}

pub struct Prover<'a> {
    /// The caller then sees to what a swap makes of them.
    pub lets_propositions_change: bool,
    program: &'a Program<'a>,
    forms: Forms,
    nothing: Renaming,
    /// For each process, the forms of its statements, once they are needed.
    own: Vec<Option<Vec<Option<Form>>>>,
}

impl<'a> Prover<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self {
            lets_propositions_change: false,
            program,
            forms: Forms::default(),
            nothing: Renaming::nothing(program.holders.types.len()),
            own: vec![None; program.codes.len()],
        }
    }

    pub fn effort(&self) -> usize {
        self.forms.effort
    }

    pub fn prove(&mut self, renaming: Renaming) -> Result<Proof, Flaw> {
        let (program, (older, younger)) = (self.program, renaming.pids);
        let is_kept = |(term, _): &(Term, _)| {
            self.lets_propositions_change || self.becomes(&renaming, None, term, term)
        };
        if !program.propositions.iter().all(is_kept) {
            return Err(Flaw::Elsewhere);
        }
        let mut mirror = Mirror::default();
        let others = (program.codes.iter()).filter(|it| it.pid != older && it.pid != younger);
        for code in [older, younger]
            .map(|it| program.code(it))
            .into_iter()
            .chain(others)
        {
            (self.map_process(&renaming, code, &mut mirror)).map_err(|flaw| {
                if code.pid == CLAIM {
                    Flaw::Elsewhere
                } else {
                    flaw
                }
            })?;
        }
        let mut dimensions = program.holders.dimensions.iter().flatten();
        if !(dimensions.all(|it| renaming.keeps(it))
            && self.keeps_channels(&renaming)
            && self.keeps_constants(&renaming)
            && self.keeps_labels(&mirror))
        {
            return Err(Flaw::Elsewhere);
        }
        let removes = program.population.removes_processes() && program.code(older).may_finish();
        if removes {
            removal::require_unseen(program, older.index()..=younger.index())
                .map_err(Flaw::Removal)?;
        }
        if !self.keeps_tasks(&renaming, &mirror, removes) {
            return Err(Flaw::Elsewhere);
        }
        let moves_processes = removes || mirror.locations.iter().any(|(a, b)| a != b);
        let sees_processes = &mut |it: &Term| {
            matches!(
                it.op,
                Op::At(_) | Op::Remote(_) | Op::ProcessCount | Op::Timeout
            )
        };
        let keeps = (program.watched.iter())
            .map(|(it, _)| {
                !(moves_processes && it.any(sees_processes))
                    && self.becomes(&renaming, None, it, it)
            })
            .collect();
        Ok(Proof {
            renaming,
            mirror,
            removes,
            keeps,
        })
    }

    /// The form of each proposition, and of its image.
    pub fn forms_of_propositions(
        &mut self,
        renaming: &Renaming,
    ) -> Vec<(Option<Form>, Option<Form>)> {
        let (program, forms) = (self.program, &mut self.forms);
        let mut under = |renaming, term| {
            Imager {
                program,
                renaming,
                forms,
                pid: None,
            }
            .plain(term)
        };
        (program.propositions.iter())
            .map(|(term, _)| (under(&self.nothing, term), under(renaming, term)))
            .collect()
    }

    fn becomes(
        &mut self,
        renaming: &Renaming,
        pid: Option<Pid>,
        term: &Term,
        other: &Term,
    ) -> bool {
        let (program, forms) = (self.program, &mut self.forms);
        let image = Imager {
            program,
            renaming,
            forms,
            pid,
        }
        .plain(term);
        let (renaming, pid) = (&self.nothing, pid.map(|it| renaming.pid(it)));
        image.is_some()
            && image
                == Imager {
                    program,
                    renaming,
                    forms,
                    pid,
                }
                .plain(other)
    }

    fn map_process(
        &mut self,
        renaming: &Renaming,
        code: &Code,
        mirror: &mut Mirror,
    ) -> Result<(), Flaw> {
        let (program, onto) = (self.program, self.program.code(renaming.pid(code.pid)));
        if let Some((own, other)) = code.provided.as_ref().zip(onto.provided.as_ref())
            && !self.becomes(renaming, Some(code.pid), own, other)
        {
            return Err(Flaw::Elsewhere);
        }
        let images = &images(program, renaming, &mut self.forms, code)?;
        let forms = match &mut self.own[program.population.place_of(onto.pid)] {
            Some(forms) => forms,
            empty => empty.insert(self::images(program, &self.nothing, &mut self.forms, onto)?),
        };
        let matcher = Matcher {
            program,
            renaming,
            image: Graph {
                code,
                forms: images,
            },
            onto: Graph { code: onto, forms },
        };
        (matcher.extend(mirror)).map_err(|lone| lone.map_or(Flaw::Elsewhere, Flaw::Statement))
    }

    /// Channels change places in pairs, each with one of its own family.
    fn keeps_channels(&self, renaming: &Renaming) -> bool {
        let Program {
            population,
            holders,
            ..
        } = self.program;
        let mut ids: Vec<_> = renaming
            .channels
            .iter()
            .flat_map(|&(a, b)| [a, b])
            .collect();
        ids.sort_unstable();
        let goes_along = |(channel, id): (&Channel, i32)| {
            let image = renaming.apply(Map::Channels, id);
            holders.fields(id) == holders.fields(image)
                && population.channel(image).is_some_and(|it| {
                    it.ty == channel.ty && it.owner == channel.owner.map(|it| renaming.pid(it))
                })
        };
        // Code knows which declarations a variable may name, so it must be known to name both or neither.
        let declared = |id| population.channel(id).map(|it| it.declared.0);
        let keeps_declarations =
            (renaming.channels.iter()).all(|&(a, b)| declared(a) == declared(b));
        (keeps_declarations || self.program.values.lists_channels(holders))
            && ids.is_sorted_by(|a, b| a < b)
            && population.channels.iter().zip(1..).all(goes_along)
    }

    /// A local that never changes stays where it is, and any other changes places.
    fn keeps_constants(&self, renaming: &Renaming) -> bool {
        let (population, (a, b)) = (self.program.population, renaming.pids);
        let is_known = |pid, local| population.known(Some(pid), local).is_some();
        let locals = population.variables(Some(self.program.code(a).proctype));
        locals.iter().all(|&it| is_known(a, it) == is_known(b, it))
    }

    /// The image of a step must do the same tasks. A `select` executes other statements for another id,
    /// and removing a process at once could enable a guard that a fair run never enables.
    fn keeps_tasks(&self, renaming: &Renaming, mirror: &Mirror, removes: bool) -> bool {
        let (program, table) = (self.program, self.program.population.tasks());
        let mut statements = (program.codes.iter()).flat_map(|code| program.late_statements(code));
        let keeps = |(id, statement): (TransitionId, &Term)| match statement.op {
            Op::Loop(_, counting) if counting.is_choice => {
                table.places_of(id).is_empty()
                    || renaming.of(statement.operands[0].holder) == Map::Same
            }
            _ => !(removes && statement.any(&mut |it| it.op == Op::ProcessCount)),
        };
        table.tasks.is_empty()
            || (statements.all(keeps)
                && (mirror.transitions.iter())
                    .all(|(&a, &b)| table.places_of(a) == table.places_of(b)))
    }

    /// A location that a remote reference names must not change places.
    fn keeps_labels(&self, mirror: &Mirror) -> bool {
        let program = self.program;
        let is_moved = &mut |term: &Term| matches!(term.op, Op::At(at) if mirror.locations.get(&at).is_some_and(|&it| it != at));
        let in_code = (program.codes.iter()).flat_map(|code| {
            program
                .late_statements(code)
                .map(|it| it.1)
                .chain(&code.provided)
        });
        mirror.locations.iter().all(|(a, b)| a == b)
            || !(in_code.chain(program.propositions.iter().map(|it| &it.0)))
                .any(|it| it.any(is_moved))
    }
}

/// For each transition of the process's type.
fn images(
    program: &Program,
    renaming: &Renaming,
    forms: &mut Forms,
    code: &Code,
) -> Result<Vec<Option<Form>>, Flaw> {
    let pid = Some(code.pid);
    let mut imager = Imager {
        program,
        renaming,
        forms,
        pid,
    };
    let mut images = vec![None; program.population.model[code.proctype].transitions.len()];
    for (id, statement) in program.late_statements(code) {
        let flaw = match statement.op {
            Op::Loop(_, counting) if !counting.is_unordered => Flaw::Loop(id),
            _ => Flaw::Statement(id),
        };
        images[code.place_of(id)] = Some(imager.plain(statement).ok_or(flaw)?);
    }
    Ok(images)
}
