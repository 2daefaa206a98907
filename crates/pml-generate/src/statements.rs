//! Holds fairness to statements to the oracle, on any model, and writes models in which it decides.

use crate::compare::{Agreement, Comparison, Disagreement, Tally, guarded, load, plain_options};
use crate::oracle::Graph;
use fastrand::Rng;
use pml_engine::{Check, Fairness, Options, Subject};
use pml_model::{FairTo, Label, Model, Question, Role};
use std::sync::atomic::AtomicBool;

/// How many random sets of labels each model is checked with.
const LABELLINGS: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct StatementTally {
    pub all: Tally,
    /// Cases whose verdict is another with fairness to the processes alone.
    pub need_labels: u64,
    pub need_statements: u64,
}

/// `seed` chooses the statements to be fair to, and the cases that also run in the costly ways.
pub fn compare_statements(
    text: &str,
    most_states: usize,
    seed: u64,
    tally: &mut StatementTally,
) -> Agreement {
    let (bare, mut random) = (load(text)?, Rng::with_seed(seed));
    guarded(|| {
        tally.all.models += 1;
        let Some(graph) = Graph::explore_statements(alone(&bare), most_states) else {
            tally.all.too_large += 1;
            return Ok(());
        };
        let mut variants = vec![(bare.clone(), Fairness::Statements)];
        for _ in 0..LABELLINGS {
            let fairness = [
                Fairness::None,
                Fairness::Weak,
                Fairness::Weak,
                Fairness::Strong,
            ];
            variants.push((
                labelled(&bare, &mut random),
                fairness[random.usize(..fairness.len())],
            ));
        }
        let stop = AtomicBool::new(false);
        let under = |fairness| Options {
            fairness,
            ..plain_options(&stop)
        };
        for (model, fairness) in &variants {
            let mut comparison = Comparison {
                subject: alone(model),
                graph: &graph,
                turn: Some(random.u64(..)),
                tally: &mut tally.all,
            };
            for check in Check::stated_by(model)
                .into_iter()
                .filter(|&it| is_about_cycles(model, it))
            {
                comparison
                    .case(check, under(*fairness))
                    .map_err(|it| with_labels(it, model))?;
                let (needs, without) = match *fairness {
                    Fairness::Statements => (&mut tally.need_statements, Fairness::Strong),
                    fairness => (&mut tally.need_labels, fairness),
                };
                *needs += u64::from(
                    graph.answer(model, check, &under(*fairness))
                        != graph.answer(&bare, check, &under(without)),
                );
            }
        }
        Ok(())
    })
}

fn alone(model: &Model) -> Subject<'_> {
    Subject {
        model,
        monitor: None,
    }
}

pub fn is_about_cycles(model: &Model, check: Check) -> bool {
    match check {
        Check::Property(id) => matches!(model[id].question, Question::Ltl { .. }),
        _ => !matches!(check, Check::Safety | Check::Monitor),
    }
}

/// Is fair to a few statements, or to all the options at a location.
fn labelled(model: &Model, random: &mut Rng) -> Model {
    let mut labelled = model.clone();
    let locations = (model.locations.iter()).filter(|at| {
        model[at.owner].role == Role::Process && at.choices != model[model[at.owner].exit].choices
    });
    // Those with rivals are the likeliest to matter.
    let weighted =
        Vec::from_iter(locations.flat_map(|at| std::iter::repeat_n(at, at.choices.len().pow(2))));
    for number in 0..random.usize(1..5) {
        let Some(at) = random.choice(&weighted) else {
            break;
        };
        let transitions = match random.u8(..5) {
            0 => at.choices.clone(),
            _ => Vec::from_iter(random.choice(at.choices.iter().copied())),
        };
        let name = format!("fair{number}");
        labelled.fair_to.push(FairTo {
            label: name.clone(),
            is_weak: random.u8(..3) == 0,
        });
        labelled.labels.push(Label { name, transitions });
    }
    labelled
}

fn with_labels(mut disagreement: Disagreement, model: &Model) -> Disagreement {
    for (label, is_weak) in model.fair_labels() {
        let statements = label.transitions.iter().map(|&id| {
            (
                model.sources.place(model[id].span).line,
                model.statement_text(id),
            )
        });
        disagreement.detail += &format!(
            ", fair (weak: {is_weak}) to {:?}",
            Vec::from_iter(statements)
        );
    }
    disagreement
}

/// Statements, where `$` stands for another. `x`, `c` and the like are shared by the first proctype's
/// processes and the second's, and `n` is private.
#[rustfmt::skip]
const STATEMENTS: [&[&str]; 6] = [
    &[
        "x = 1 - x", "x = 0", "x = 1", "x", "!x", "n = 1 - n", "n = 1 - n", "skip", "goal = 1; goal = 0", "atomic { x -> goal = 1 }; goal = 0",
        "if :: $ :: $ fi", "if :: $ :: skip fi", "skip; if :: x -> $ :: else fi", "skip; if :: n -> $ :: else fi", "atomic { $; $ }", "$; $",
        "d_step { n = 1 - n; if :: x -> goal = 1 - goal :: else fi }",
    ],
    &["c ! 1", "c ? _", "if :: c ? _ -> $ :: skip fi", "atomic { c ? _ -> $ }", "if :: nempty(c) -> $ :: skip fi", "if :: c ! 1 -> $ :: skip fi",
      "if :: d_step { c ? _; goal = 1 - goal } :: skip fi"],
    &["r ! 1", "r ? _", "if :: r ? _ -> $ :: skip fi", "atomic { r ? _ -> $ }", "atomic { $; r ! 1 }", "if :: r ! 1 -> $ :: skip fi"],
    &["timeout -> $", "timeout || x -> $", "if :: timeout :: x fi", "atomic { timeout -> x = 1 }; x = 0"],
    &["{ $; $ } unless { x -> $ }", "atomic { if :: n = 1 - n :: $ fi; skip }", "for (i : 0 .. 1) { skip }; $"],
    &["atomic { owner == 9 -> owner = _pid }; $; owner = 9", "if :: owner == _pid -> $ :: skip fi"],
];

/// A small model in which every process loops through choices, with private steps between them.
pub fn generate_choices(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let theme = STATEMENTS[random.usize(..STATEMENTS.len())];
    let mut text = format!(
        "// Seed {seed}\nbit x, goal;\nbyte owner = 9;\nchan c = [1] of {{ bit }}, r = [0] of {{ bit }};\n"
    );
    for (name, others_only) in [("p", "c ?"), ("q", "c !")] {
        // A channel with one user at each end is what reduction can use.
        let is_own = |it: &&str| !it.contains(others_only);
        let pools =
            [STATEMENTS[0], theme].map(|it| Vec::from_iter(it.iter().copied().filter(is_own)));
        let parts = Vec::from_iter((0..random.usize(1..4)).map(|_| statement(&pools, 2, random)));
        let body = parts.join(if random.bool() { "\n:: " } else { ";\n" });
        let (count, exit) = (
            1 + u8::from(random.u8(..4) == 0),
            if random.u8(..8) == 0 {
                ":: x -> break\n"
            } else {
                ""
            },
        );
        text += &format!(
            "active [{count}] proctype {name}() {{\nbit n; byte i;\ndo\n:: {body}\n{exit}od\n}}\n"
        );
    }
    text + "ltl often { [] <> goal }\nltl flickers { [] <> x }\nltl drops { [] (x -> <> !x) }\n"
}

fn statement(pools: &[Vec<&str>; 2], depth: u8, random: &mut Rng) -> String {
    let pool = pools[random.usize(..2)]
        .iter()
        .filter(|it| depth > 0 || !it.contains('$'));
    let shape = *random.choice(Vec::from_iter(pool)).unwrap_or(&"skip");
    let mut pieces = shape.split('$');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + &statement(pools, depth - 1, random) + piece
    })
}
