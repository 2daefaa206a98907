//! Names for processes, places, variables and values.

use pml_engine::{Cell, ChannelId, Move, Pid, Process, Run};
use pml_model::{Action, LocationId, Model, ProctypeId, TransitionId, Type, Watch};
use pml_source::{FileId, Span};
use std::path::Path;
use std::sync::OnceLock;

/// A longer queue is shown by its two ends.
const SHOWN_MESSAGES: u32 = 8;
const CALL_WIDTH: usize = 40;

/// A process. Pids are reused, so one alone does not name a process of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Actor {
    pub pid: Pid,
    pub proctype: ProctypeId,
}

impl Actor {
    pub fn new(model: &Model, pid: Pid, transition: TransitionId) -> Self {
        Self {
            pid,
            proctype: model[transition].owner,
        }
    }

    /// The process that moves, then the receiver of a rendezvous, each with its statement.
    pub fn in_move(model: &Model, chosen: Move) -> impl Iterator<Item = (Actor, TransitionId)> {
        std::iter::once((chosen.pid, chosen.transition))
            .chain(chosen.partner)
            .map(|(pid, transition)| (Actor::new(model, pid, transition), transition))
    }
}

impl From<Process> for Actor {
    fn from(process: Process) -> Self {
        Self {
            pid: process.pid,
            proctype: process.proctype,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub file: FileId,
    pub number: u32,
}

pub(crate) struct Wording<'a> {
    pub model: &'a Model,
    /// Each trace shows their values.
    pub watches: &'a [Watch],
    /// For each proctype, whether it can have several instances, which then need their pids.
    several: Vec<bool>,
    /// The file with the last statement. Lines elsewhere are shown with their file.
    main_file: Option<FileId>,
    statements: Vec<OnceLock<String>>,
}

impl<'a> Wording<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut several: Vec<bool> = model.proctypes.iter().map(|each| each.active > 1).collect();
        for transition in &model.transitions {
            if let Action::Run { proctype, .. } = transition.action {
                several[proctype.index()] = true;
            }
        }
        Self {
            model,
            watches: &[],
            several,
            main_file: model.proctypes.last().map(|proctype| proctype.span.file),
            statements: vec![OnceLock::new(); model.transitions.len()],
        }
    }

    pub fn watching(self, watches: &'a [Watch]) -> Self {
        Self { watches, ..self }
    }

    pub fn process(&self, actor: Actor) -> String {
        let name = &self.model[actor.proctype].name;
        if self.several[actor.proctype.index()] {
            format!("{name}[{}]", actor.pid)
        } else {
            name.clone()
        }
    }

    pub fn statement(&self, transition: TransitionId) -> &str {
        self.statements[transition.index()].get_or_init(|| self.model.statement_text(transition))
    }

    pub fn line(&self, span: Span) -> Line {
        Line {
            file: span.file,
            number: self.model.sources.place(span).line,
        }
    }

    /// `12`, or `lock.h:12`.
    pub fn short_place(&self, line: Line) -> String {
        if Some(line.file) == self.main_file {
            return line.number.to_string();
        }
        let path = Path::new(self.model.sources.name(line.file));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        format!("{name}:{}", line.number)
    }

    /// `line 12`, or `lock.h:12`.
    pub fn long_place(&self, line: Line) -> String {
        let prefix = if Some(line.file) == self.main_file {
            "line "
        } else {
            ""
        };
        format!("{prefix}{}", self.short_place(line))
    }

    pub fn place(&self, span: Span) -> String {
        self.long_place(self.line(span))
    }

    /// Such as ", in `lock(i)` at line 30" for a statement of an inline or a macro, or else nothing.
    pub fn caller(&self, span: Span) -> String {
        match self.model.sources.expansions(span).last() {
            Some(outermost) if self.line(outermost.used_at) != self.line(span) => {
                let call = shorten(&self.model.text(outermost.used_at), CALL_WIDTH);
                format!(", in `{call}` at {}", self.place(outermost.used_at))
            }
            _ => String::new(),
        }
    }

    /// Where a process stands: at its next statement, or at the choice among several.
    pub fn standing(&self, location: LocationId) -> Span {
        match self.model[location].choices[..] {
            [only] => self.model[only].span,
            _ => self.model[location].span,
        }
    }

    /// As the process `viewer` would write it.
    pub fn cell(&self, cell: Cell, viewer: Option<Pid>) -> String {
        let name = self.model.element_name(cell.variable, cell.element);
        match (cell.pid, self.model[cell.variable].owner) {
            (Some(pid), Some(proctype)) if cell.pid != viewer => {
                format!("{}:{name}", self.process(Actor { pid, proctype }))
            }
            _ => name,
        }
    }

    pub fn value(&self, run: &Run, ty: Type, value: i32) -> String {
        match ty {
            Type::Chan => self.channel(run, ChannelId(value as u8)),
            _ => self.model.show_value(ty, value),
        }
    }

    pub fn channel(&self, run: &Run, id: ChannelId) -> String {
        match run.channel(id) {
            Some(channel) => self.cell(channel.declared, None),
            None if id == ChannelId(0) => "unset".to_owned(),
            None => format!("channel {id}"),
        }
    }

    /// `ack`, or `(data, 3)`.
    pub fn message(&self, run: &Run, types: &[Type], fields: &[i32]) -> String {
        // A channel that has died with its process no longer tells its types.
        let types = types.iter().copied().chain(std::iter::repeat(Type::Int));
        let mut shown: Vec<_> = types
            .zip(fields)
            .map(|(ty, &field)| self.value(run, ty, field))
            .collect();
        if shown.len() == 1 {
            shown.remove(0)
        } else {
            format!("({})", shown.join(", "))
        }
    }

    /// The queue, oldest first. None for a rendezvous.
    pub fn contents(&self, run: &Run, id: ChannelId) -> Option<String> {
        let channel = run.channel(id).filter(|channel| channel.ty.capacity > 0)?;
        let show = |at| Some(self.message(run, &channel.ty.fields, &run.message(id, at)?));
        let (length, half) = (channel.length, SHOWN_MESSAGES / 2);
        let shown: Vec<_> = if length > SHOWN_MESSAGES + 1 {
            let hidden = format!("... {} more", length - SHOWN_MESSAGES);
            let (oldest, newest) = (0..half, length - half..length);
            let start = oldest.filter_map(show).chain([hidden]);
            start.chain(newest.filter_map(show)).collect()
        } else {
            (0..length).filter_map(show).collect()
        };
        Some(format!("[{}]", shown.join(", ")))
    }
}

/// `1 step`, `12,000 steps`.
pub(crate) fn count(number: impl ToString, noun: &str) -> String {
    let digits = large_number(number);
    let plural = if digits == "1" { "" } else { "s" };
    format!("{digits} {noun}{plural}")
}

/// With commas. One that would not fit on a line keeps three digits.
pub(crate) fn large_number(number: impl ToString) -> String {
    let mut digits = number.to_string();
    if digits.len() >= 20 && digits.parse::<u64>().is_err() {
        return format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1);
    }
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// The moment at which this many steps have been taken.
pub(crate) fn after(steps: usize) -> String {
    match steps {
        0 => "at the start".to_owned(),
        _ => format!("after {}", count(steps, "step")),
    }
}

/// `a`, `a and b`, `a, b and c`. A long list is cut.
pub(crate) fn join_words(words: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    const SHOWN: usize = 8;
    let mut words: Vec<_> = words.into_iter().collect();
    if words.len() > SHOWN + 1 {
        let hidden = words.split_off(SHOWN);
        words.push(format!("{} more", hidden.len()));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => words.concat(),
    }
}

/// At most `width` characters.
pub(crate) fn shorten(text: &str, width: usize) -> String {
    if text.chars().nth(width).is_none() {
        return text.to_owned();
    }
    text.chars()
        .take(width.saturating_sub(3))
        .chain("...".chars())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        let shown = [0, 1, 999, 1000, 1234567].map(|number| count(number, "step"));
        assert_eq!(
            shown,
            [
                "0 steps",
                "1 step",
                "999 steps",
                "1,000 steps",
                "1,234,567 steps"
            ]
        );
    }

    #[test]
    fn lists_read_as_prose() {
        let list = |length: u32| join_words((0..length).map(|word| word.to_string()), "and");
        assert_eq!([list(1), list(2), list(3)], ["0", "0 and 1", "0, 1 and 2"]);
        assert_eq!(list(20), "0, 1, 2, 3, 4, 5, 6, 7 and 12 more");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(
            [shorten("ééééé", 5), shorten("éééééé", 5)],
            ["ééééé", "éé..."]
        );
    }
}
