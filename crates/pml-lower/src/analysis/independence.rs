//! Partial-order reduction: the locations from which a process may go on before all others.
//!
//! A location is *private* if every step from it commutes with whatever the other processes can do,
//! cannot be enabled or disabled by them, and changes nothing that is observed. Its steps are then an
//! ample set (Peled 1994). A step on a channel with one sender, or one receiver, is private too unless
//! it finds the channel full, or empty, which the code reports as it runs.
//!
//! Where processes come and go, a channel may have one sender only in some states: see `holders`. And if
//! they are anonymous, starting and removing them is private too: see `anonymity`.
//!
//! As in two-phase reduction (Nalumasu and Gopalakrishnan 2002), private steps are taken without
//! storing the states between them, and every stored state is expanded in full. So no process is ever
//! ignored and no cycle proviso is needed: the reduced graph is a function of the model alone, and
//! any search, on any number of threads, may run on it or on its product with an automaton.
//!
//! Under fairness a private step must also not change for how long a process that has stopped moving
//! is enabled. So it may not make a rendezvous possible, and its channel must have one user at each end.
//! And the state after a `timeout` is stored, as it may be the only one in which `timeout` is false.
//! If that state may enable a waiting process in another way, and a later one not, nothing is private.
//! Whether a task is enabled, and that it is done, count as observed. So no private step leads to or from
//! a location where a task may begin, or uses a channel that is used there.

use super::{
    Constants, Liveness, Roles,
    effort::{endless_choices, seems_single},
    graph::Flow,
    privacy::{Privacy, PrivacyAnalysis},
    users::Usage,
    uses::reads_timeout,
};
use crate::{Ample, Facts, Layout, Setup, TaskTable, layout::Actor};
use petgraph::Direction;
use pml_model::{
    Action, Expr, ExprKind, LocationId, Model, ProctypeId, Transition, TransitionId, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The most times that usage are refined by what was found postponable.
const ROUNDS: usize = 4;
/// The largest bound of a `select` that is merged into one step.
const WIDEST_SELECT: i32 = 32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Freedom {
    /// A step that arrives here goes on at once, in the same lowered code.
    pub merged: bool,
    pub ample: Ample,
}

#[derive(Default)]
pub(crate) struct Independence {
    free: FxHashMap<(Actor, LocationId), Freedom>,
    /// Those whose code must report full and empty channels.
    watchful: FxHashSet<Actor>,
    needs: FxHashMap<(Actor, LocationId), Vec<Need>>,
}

/// A step is private if nobody else has this role on the channel that this element names.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub variable: VariableId,
    pub element: u32,
    pub role: Roles,
}

impl Independence {
    pub fn new(
        facts: &Facts,
        layout: &Layout,
        liveness: &Liveness,
        setup: &Setup,
        tasks: &TaskTable,
        fair: bool,
    ) -> Self {
        let model = facts.model;
        let mut postponable = FxHashSet::default();
        let mut usage = Rc::new(Usage::new(
            facts,
            layout,
            liveness,
            setup,
            tasks,
            &postponable,
        ));
        let analysis = |usage: &Rc<Usage>, actor| {
            let constants = Constants {
                model,
                layout,
                actor: Some(actor),
            };
            PrivacyAnalysis {
                facts,
                usage: usage.clone(),
                liveness,
                setup,
                constants,
                actor,
                fair,
            }
        };
        if fair && (layout.actors()).any(|it| analysis(&usage, it).may_be_disabled_until_timeout())
        {
            return Self::default();
        }
        // Each round rests only on the rounds before it, so the twin runs can be built one by one.
        for _ in 0..ROUNDS {
            let known = postponable.len();
            for actor in layout.actors() {
                postponable.extend(
                    analysis(&usage, actor)
                        .postponable()
                        .into_iter()
                        .map(|at| (actor, at)),
                );
            }
            if postponable.len() == known {
                break;
            }
            usage = Rc::new(Usage::new(
                facts,
                layout,
                liveness,
                setup,
                tasks,
                &postponable,
            ));
        }

        let mut all = Self::default();
        let mut cycles = Vec::new();
        for actor in layout.actors() {
            let analysis = analysis(&usage, actor);
            let privacy = analysis.locations();
            all.grant(&analysis, &privacy);
            cycles.push((actor, privacy));
        }
        // An audit must see every private step, whether or not it pays to take it.
        cycles.retain(|_| setup.merge);
        for (actor, location) in endless_choices(model, layout, &cycles) {
            if let Some(Freedom {
                ample: ample @ Ample::Always,
                ..
            }) = all.free.get_mut(&(actor, location))
            {
                *ample = if seems_single(model, location) {
                    Ample::IfSingle
                } else {
                    Ample::Never
                };
            }
        }
        all
    }

    fn grant(&mut self, analysis: &PrivacyAnalysis, privacy: &FxHashMap<LocationId, Privacy>) {
        let (model, actor) = (analysis.facts.model, analysis.actor);
        let id = analysis.constants.layout.instance(actor).proctype;
        // Merging stops at one location of each private cycle that is not reached atomically.
        let is_private = |at: LocationId| privacy.get(&at) == Some(&Privacy::Private);
        let selects = narrow_selects(model, id);
        // A `select`'s own loop needs no cut, but a loop around it does.
        let is_inside_select = |at: LocationId, step: TransitionId| {
            selects.contains(&at) && selects.contains(&model[step].target)
        };
        let flow = Flow::new(model, id, |at, step| {
            is_private(at) && !is_inside_select(at, step)
        });
        let heads: FxHashSet<_> = flow.loop_heads(model[id].entry).into_iter().collect();
        let mut cut = heads.clone();
        for cycle in flow.cycles() {
            if cycle
                .iter()
                .any(|(at, _)| heads.contains(at) && analysis.facts.is_continued(*at))
            {
                let locations = cycle.iter().map(|&(at, _)| at);
                cut.extend(locations.filter(|at| !selects.contains(at)));
            }
        }
        if analysis.fair && analysis.facts.features.timeout {
            // A handshake after a timeout hands the step to its receiver.
            let receives = |it: &TransitionId| {
                analysis.facts.features.rendezvous
                    && matches!(model[*it].action, Action::Receive { .. })
            };
            cut.extend(step_ends(model, id, |it| {
                receives(&it) || reads_timeout(&model[it].action)
            }));
        }
        if analysis.setup.events && model.transitions.iter().any(leaves_line_open) {
            // A step's end ends a line of output, so it must stay an end.
            let marked = |it: TransitionId| {
                leaves_line_open(&model[it]) || matches!(model[it].action, Action::Receive { .. })
            };
            cut.extend(step_ends(model, id, marked));
        }
        let merges = analysis.setup.merge && analysis.setup.constraint.is_none();
        // Even an audit takes a `select` whole, since symmetry holds only of its outcome.
        let merged = |at: LocationId| {
            (merges || selects.contains(&at)) && is_private(at) && !cut.contains(&at)
        };

        // A location that is always merged into is stored only when it is blocked, and then for good.
        let sends = model[id]
            .transition_ids()
            .filter(|&it| matches!(model[it].action, Action::Send { .. }));
        let after_handshake = sends
            .filter(|_| analysis.facts.features.rendezvous)
            .map(|it| model[it].target);
        let arrived_at: FxHashSet<_> = after_handshake.chain([model[id].entry]).collect();
        for (&location, &privacy) in privacy.iter().filter(|&(&at, _)| !model[at].in_d_step) {
            let stored = (!merged(location) && analysis.facts.is_interruptible(location))
                || arrived_at.contains(&location);
            let ample = match privacy {
                _ if !stored => Ample::Never,
                Privacy::IfExclusive => Ample::IfExclusive,
                _ => Ample::Always,
            };
            if ample == Ample::IfExclusive {
                let needs = model[location]
                    .transitions()
                    .filter_map(|it| analysis.need(it));
                self.needs.insert((actor, location), needs.collect());
            }
            self.free.insert(
                (actor, location),
                Freedom {
                    merged: merged(location),
                    ample,
                },
            );
            if privacy != Privacy::Private {
                self.watchful.insert(actor);
            }
        }
        let layout = analysis.constants.layout;
        let ample = match layout.anonymous {
            true if layout.is_pooled(actor.pid) => Ample::IfSingle,
            false if analysis.exit_is_private() => Ample::IfNoRunIsLeft,
            _ => return,
        };
        self.free.insert(
            (actor, model[id].exit),
            Freedom {
                merged: false,
                ample,
            },
        );
    }

    pub fn needs(&self, actor: Actor, location: LocationId) -> &[Need] {
        &self.needs[&(actor, location)]
    }

    pub fn at(&self, actor: Actor, location: LocationId) -> Freedom {
        self.free
            .get(&(actor, location))
            .copied()
            .unwrap_or_default()
    }

    pub fn is_active(&self) -> bool {
        !self.free.is_empty()
    }

    /// Whether it is worth looking for private steps after this one.
    pub fn is_woken_by(
        &self,
        facts: &Facts,
        actor: Actor,
        source: LocationId,
        id: TransitionId,
    ) -> bool {
        let transition = &facts.model[id];
        self.at(actor, transition.target).ample != Ample::Never
            || match transition.action {
                Action::Send { .. } | Action::Receive { .. } => !self.watchful.is_empty(),
                Action::Run { .. } => self.is_active(),
                _ => self.is_active() && facts.may_run(source) && !facts.may_run(transition.target),
            }
    }

    pub fn is_watchful(&self, actor: Actor) -> bool {
        self.watchful.contains(&actor)
    }
}

/// The two locations within each `select` that counts up to a small constant, without wrapping.
/// Such a loop soon ends.
fn narrow_selects(model: &Model, proctype: ProctypeId) -> FxHashSet<LocationId> {
    let inside = |head: LocationId| {
        let &[one, other] = &model[head].choices[..] else {
            return None;
        };
        let (again, bound) =
            [(one, other), (other, one)]
                .into_iter()
                .find_map(
                    |(again, leave)| match (&model[again].action, &model[leave].action) {
                        (
                            Action::Condition(Expr {
                                kind: ExprKind::Binary(_, _, bound),
                                ..
                            }),
                            Action::Skip,
                        ) => Some((&model[again], bound.constant()?)),
                        _ => None,
                    },
                )?;
        let Action::Assign(counter, _) = &model[*model[again.target].choices.first()?].action
        else {
            return None;
        };
        let reaches_bound = i64::from(bound) < 1 << model[counter.variable].ty.bits()
            && counter.indices.iter().all(|it| it.constant().is_some());
        (again.generated && bound <= WIDEST_SELECT && reaches_bound).then_some([head, again.target])
    };
    model[proctype]
        .location_ids()
        .filter_map(inside)
        .flatten()
        .collect()
}

/// The locations at which a step may end after it has taken a `marked` transition.
fn step_ends(
    model: &Model,
    proctype: ProctypeId,
    marked: impl Fn(TransitionId) -> bool,
) -> Vec<LocationId> {
    let targets: Vec<_> = model[proctype]
        .transition_ids()
        .filter(|&id| marked(id))
        .map(|id| &model[id])
        .collect();
    let going_on = targets.iter().filter(|it| model.goes_on(it));
    let inside = Flow::continuing(model, proctype)
        .closure(going_on.map(|it| it.target), Direction::Outgoing);
    let later = inside.into_iter().flat_map(|at| model[at].transitions());
    targets
        .into_iter()
        .chain(later.map(|id| &model[id]))
        .map(|it| it.target)
        .collect()
}

fn leaves_line_open(transition: &Transition) -> bool {
    matches!(&transition.action, Action::Print { format, .. } if !format.ends_with('\n'))
}
