//! Partial-order reduction: the locations from which a process may go on before all others.
//!
//! A location is *private* if every step from it commutes with whatever the other processes can do,
//! cannot be enabled or disabled by them, and changes nothing that is observed. Its steps are then an
//! ample set (Peled 1994). A step on a channel with one sender, or one receiver, is private too unless
//! it finds the channel full, or empty, which the code reports as it runs.
//!
//! As in two-phase reduction (Nalumasu and Gopalakrishnan 2002), private steps are taken without
//! storing the states between them, and every stored state is expanded in full. So no process is ever
//! ignored and no cycle proviso is needed: the reduced graph is a function of the model alone, and
//! any search, on any number of threads, may run on it or on its product with an automaton.
//!
//! Under fairness a private step must also not change for how long a process that has stopped moving
//! is enabled. So it may not make a rendezvous possible, and its channel must have one user at each end.
//! And the state after a `timeout` is stored, as it may be the only one in which `timeout` is false.

use super::{
    Constants, Liveness,
    effort::{endless_choices, seems_single},
    footprints::Footprints,
    graph::Flow,
    judge::{Judge, Privacy},
    uses::reads_timeout,
};
use crate::{Layout, Setup, Survey, Urgency, layout::Actor};
use petgraph::Direction;
use pml_model::{Action, LocationId, Model, ProctypeId, TransitionId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The most times that footprints are refined by what was found postponable.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Freedom {
    /// A step that arrives here goes on at once, in the same lowered code.
    pub merged: bool,
    pub urgency: Urgency,
}

#[derive(Default)]
pub(crate) struct Independence {
    free: FxHashMap<(Actor, LocationId), Freedom>,
    /// Those whose code must report full and empty channels.
    watchful: FxHashSet<Actor>,
}

impl Independence {
    pub fn new(
        survey: &Survey,
        layout: &Layout,
        liveness: &Liveness,
        setup: &Setup,
        fair: bool,
    ) -> Self {
        let model = survey.model;
        let mut postponable = FxHashSet::default();
        let mut footprints = Rc::new(Footprints::new(
            survey,
            layout,
            liveness,
            setup,
            &postponable,
        ));
        let judge = |footprints: &Rc<Footprints>, actor| {
            let constants = Constants {
                model,
                layout,
                actor: Some(actor),
            };
            Judge {
                survey,
                footprints: footprints.clone(),
                liveness,
                setup,
                constants,
                actor,
                fair,
            }
        };
        // Each round rests only on the rounds before it, so the twin runs can be built one by one.
        for _ in 0..ROUNDS {
            let known = postponable.len();
            for actor in layout.actors() {
                postponable.extend(
                    judge(&footprints, actor)
                        .postponable()
                        .into_iter()
                        .map(|at| (actor, at)),
                );
            }
            if postponable.len() == known {
                break;
            }
            footprints = Rc::new(Footprints::new(
                survey,
                layout,
                liveness,
                setup,
                &postponable,
            ));
        }

        let mut all = Self::default();
        let mut cycles = Vec::new();
        for actor in layout.actors() {
            let judge = judge(&footprints, actor);
            let privacy = judge.locations();
            all.grant(&judge, &privacy);
            cycles.push((actor, privacy));
        }
        for (actor, location) in endless_choices(model, layout, &cycles) {
            if let Some(Freedom {
                urgency: urgency @ Urgency::Always,
                ..
            }) = all.free.get_mut(&(actor, location))
            {
                *urgency = if seems_single(model, location) {
                    Urgency::IfSingle
                } else {
                    Urgency::Never
                };
            }
        }
        all
    }

    fn grant(&mut self, judge: &Judge, privacy: &FxHashMap<LocationId, Privacy>) {
        let (model, actor) = (judge.survey.model, judge.actor);
        let id = judge.constants.layout.instance(actor).proctype;
        // Merging stops at one location of each private cycle that is not reached atomically.
        let is_private = |at: LocationId| privacy.get(&at) == Some(&Privacy::Private);
        let flow = Flow::new(model, id, |at, _| is_private(at));
        let heads: FxHashSet<_> = flow.loop_heads(model[id].entry).into_iter().collect();
        let mut cut = heads.clone();
        for cycle in flow.cycles() {
            if cycle
                .iter()
                .any(|(at, _)| heads.contains(at) && judge.survey.is_continued(*at))
            {
                cut.extend(cycle.iter().map(|&(at, _)| at));
            }
        }
        if judge.fair && judge.survey.features.timeout {
            // A handshake after a timeout hands the step to its receiver.
            let receives = |it: &TransitionId| {
                judge.survey.features.rendezvous
                    && matches!(model[*it].action, Action::Receive { .. })
            };
            cut.extend(step_ends(model, id, |it| {
                receives(&it) || reads_timeout(&model[it].action)
            }));
        }
        let merged = |at: LocationId| is_private(at) && !cut.contains(&at);

        // A location that is always merged into is stored only when it is blocked, and then for good.
        let sends = model[id]
            .transition_ids()
            .filter(|&it| matches!(model[it].action, Action::Send { .. }));
        let after_handshake = sends
            .filter(|_| judge.survey.features.rendezvous)
            .map(|it| model[it].target);
        let arrived_at: FxHashSet<_> = after_handshake.chain([model[id].entry]).collect();
        for (&location, &privacy) in privacy.iter().filter(|&(&at, _)| !model[at].in_d_step) {
            let stored = (!merged(location) && judge.survey.is_interruptible(location))
                || arrived_at.contains(&location);
            let urgency = if stored {
                Urgency::Always
            } else {
                Urgency::Never
            };
            self.free.insert(
                (actor, location),
                Freedom {
                    merged: merged(location),
                    urgency,
                },
            );
            if privacy == Privacy::WhileStable {
                self.watchful.insert(actor);
            }
        }
        if judge.exit_is_private() {
            self.free.insert(
                (actor, model[id].exit),
                Freedom {
                    merged: false,
                    urgency: Urgency::IfNoRunIsLeft,
                },
            );
        }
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
        survey: &Survey,
        actor: Actor,
        source: LocationId,
        id: TransitionId,
    ) -> bool {
        let transition = &survey.model[id];
        self.at(actor, transition.target).urgency != Urgency::Never
            || match transition.action {
                Action::Send { .. } | Action::Receive { .. } => !self.watchful.is_empty(),
                Action::Run { .. } => self.is_active(),
                _ => {
                    self.is_active() && survey.may_run(source) && !survey.may_run(transition.target)
                }
            }
    }

    pub fn is_watchful(&self, actor: Actor) -> bool {
        self.watchful.contains(&actor)
    }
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
