//! A step at the level of the protocol: what each process got, changed and sent, and not how.

use super::step::{Change, net_changes};
use super::{ActionView, StepView, Wording};
use pml_engine::{Run, Write};
use pml_model::{Action, ExprKind};
use rustc_hash::FxHashSet;

/// Statements share a row up to this width. A longer one has its changes on the next line.
pub(crate) const STATEMENT_WIDTH: usize = 40;
const SEPARATOR: &str = "; ";
const MORE: &str = "; ...";

impl StepView {
    /// Makes each process's part one action, but for a statement that fails. `run` has just taken
    /// the step.
    pub fn abridge(&mut self, wording: &Wording, run: &Run) {
        // An endless step leaves the run where it began, which says nothing of what is dead.
        let is_scratch = |write: &Write| !self.endless && run.is_dead_local(write.cell);
        let mut abridged = Vec::new();
        for turn in self.actions.chunk_by(|a, b| a.actor == b.actor) {
            if is_brief(wording, turn) {
                abridged.extend_from_slice(turn);
                continue;
            }
            let failing = turn.iter().position(|it| !it.problems.is_empty());
            let (before, rest) = turn.split_at(failing.unwrap_or(turn.len()));
            let (failing, after) = rest.split_at(rest.len().min(1));
            for part in [before, failing, after] {
                match part.len() < 2 && is_brief(wording, part) {
                    true => abridged.extend_from_slice(part),
                    false => abridged.push(merge(wording, run, part, is_scratch)),
                }
            }
        }
        self.actions = abridged;
        // An outline names its channels, so contents that follow from its messages say nothing.
        let outlines = self.actions.iter().filter(|it| it.outline.is_some());
        for message in outlines.flat_map(|it| &it.messages) {
            let implied = match message.sent {
                true => format!("[{}]", message.text),
                false => "[]".to_owned(),
            };
            (self.channels).retain(|it| it.name != message.channel_name || it.value != implied);
        }
    }
}

/// Whether these statements take a row at most, hide nothing, and change nothing twice.
fn is_brief(wording: &Wording, actions: &[ActionView]) -> bool {
    let is_d_step = |it: &ActionView| matches!(wording.model[it.transition].action, Action::DStep);
    let widths = actions
        .iter()
        .map(|it| wording.statement(it.transition).len() + SEPARATOR.len());
    let fits = widths.sum::<usize>() <= STATEMENT_WIDTH + SEPARATOR.len();
    let mut cells = FxHashSet::default();
    let mut changes = actions.iter().flat_map(|it| &it.changes);
    !actions.iter().any(is_d_step)
        && (actions.len() < 2 || fits)
        && changes.all(|it| cells.insert(it.cell))
}

fn merge(
    wording: &Wording,
    run: &Run,
    actions: &[ActionView],
    is_scratch: impl Fn(&Write) -> bool,
) -> ActionView {
    let mut telling = actions.iter().filter(|it| is_telling(wording, it));
    let first = telling.next().unwrap_or(&actions[0]);
    let (mut outline, mut shown) = (wording.statement(first.transition).to_owned(), 1);
    let mut seen = FxHashSet::from_iter([first.transition]);
    for action in telling.take_while(|it| seen.insert(it.transition)) {
        let text = wording.statement(action.transition);
        let more = if shown + 1 < actions.len() {
            MORE.len()
        } else {
            0
        };
        if outline.len() + SEPARATOR.len() + text.len() + more > STATEMENT_WIDTH {
            break;
        }
        outline.extend([SEPARATOR, text]);
        shown += 1;
    }
    // What a `printf` prints has a row of its own.
    if shown + actions.iter().filter(|it| is_print(wording, it)).count() < actions.len() {
        outline += MORE;
    }
    let changes = actions.iter().flat_map(|it| &it.changes);
    let writes = changes.map(|&Change { cell, old, new, .. }| Write { cell, old, new });
    let changes = net_changes(writes).filter(|write| !is_scratch(write));
    let all = || actions.iter();
    ActionView {
        actor: first.actor,
        transition: first.transition,
        line: first.line,
        changes: (changes.map(|write| Change::new(wording, run, first.actor, write))).collect(),
        messages: all().flat_map(|it| it.messages.clone()).collect(),
        started: all().flat_map(|it| it.started.clone()).collect(),
        printed: all().map(|it| it.printed.as_str()).collect(),
        problems: all().flat_map(|it| it.problems.clone()).collect(),
        outline: Some(outline),
    }
}

/// Whether the statement helps to say which step this is, as a loop's bookkeeping does not.
fn is_telling(wording: &Wording, action: &ActionView) -> bool {
    let statement = &wording.model[action.transition];
    match &statement.action {
        Action::Skip | Action::Else | Action::Print { .. } => false,
        Action::Condition(condition) if matches!(condition.kind, ExprKind::Number(_)) => false,
        _ => !statement.generated,
    }
}

fn is_print(wording: &Wording, action: &ActionView) -> bool {
    matches!(
        wording.model[action.transition].action,
        Action::Print { .. }
    )
}
