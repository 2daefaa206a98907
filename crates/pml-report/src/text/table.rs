//! Steps as aligned columns.

use super::WIDTH;
use super::prose::pack;
use super::style::{self, BAD, FAINT, NOTABLE, PLAIN, STRONG, paint};
use crate::view::{
    ActionView, Binding, STATEMENT_WIDTH, StateView, StepView, Wording, count, shorten,
};
use anstyle::Style;
use pml_model::{Action, TransitionId};
use pml_source::printable;
use std::io::{self, Write};
use textwrap::core::display_width;

const HEADINGS: [&str; 5] = ["step", "process", "line", "statement", "changes"];
const GAP: usize = 2;
/// A longer watch has its heading cut, and no value is.
const WATCH_HEADING_WIDTH: usize = 24;
/// In a folded table, a step with more rows is cut to its two ends.
const FOLDED_ROWS: usize = 10;

/// Columns only ever widen, so a table can be written in parts.
pub(crate) struct Table<'t, 'a> {
    wording: &'t Wording<'a>,
    /// Of all columns but the last.
    widths: [usize; 4],
    /// Their columns follow the step's number.
    watches: Vec<WatchColumn>,
    /// What the watches are before the first step, until that is written.
    start: Option<Row>,
    folded: bool,
    has_heading: bool,
}

struct WatchColumn {
    heading: String,
    width: usize,
    /// The value that was last written.
    value: String,
}

#[derive(Default)]
struct Row {
    step: String,
    /// Only a step's first row has them.
    watches: Vec<String>,
    process: String,
    style: Style,
    place: String,
    statement: String,
    /// Already painted.
    changes: Vec<String>,
    is_outline: bool,
}

impl<'t, 'a> Table<'t, 'a> {
    pub fn new(wording: &'t Wording<'a>, last_step: usize) -> Self {
        let mut widths = std::array::from_fn(|column| HEADINGS[column].len());
        widths[0] = widths[0].max(last_step.to_string().len());
        let watches = wording.watches.iter().map(|watch| {
            let heading = shorten(&printable(&watch.text), WATCH_HEADING_WIDTH);
            WatchColumn {
                width: display_width(&heading),
                heading,
                value: String::new(),
            }
        });
        Self {
            wording,
            widths,
            watches: watches.collect(),
            start: None,
            folded: false,
            has_heading: false,
        }
    }

    /// For steps that are not known yet.
    pub fn for_any_step(wording: &'t Wording<'a>) -> Self {
        let mut table = Self::new(wording, 99_999);
        for id in wording.model.transition_ids() {
            let name = &wording.model[wording.model[id].owner].name;
            let row = table.row(format!("{name}[0]"), PLAIN, id);
            table.widen(&Row {
                changes: vec![String::new()],
                ..row
            });
        }
        table
    }

    /// If there are watches, the table opens with their values in this state.
    pub fn starting_with(mut self, state: &StateView) -> Self {
        let row = Row {
            step: "0".to_owned(),
            watches: values(&state.watches),
            ..Row::default()
        };
        self.widen(&row);
        self.start = Some(row).filter(|row| !row.watches.is_empty());
        self
    }

    pub fn folded(self) -> Self {
        Self {
            folded: true,
            ..self
        }
    }

    /// Makes room for steps that will be written later.
    pub(super) fn fit(&mut self, steps: &[StepView]) {
        for step in steps {
            self.rows(step).iter().for_each(|row| self.widen(row));
        }
    }

    pub fn write(&mut self, out: &mut dyn Write, steps: &[StepView]) -> io::Result<()> {
        let rows: Vec<_> = steps.iter().flat_map(|step| self.rows(step)).collect();
        rows.iter().for_each(|row| self.widen(row));
        self.write_heading(out)?;
        rows.iter().try_for_each(|row| self.write_row(out, row))
    }

    /// A line across the table.
    pub(super) fn write_rule(&mut self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        self.write_heading(out)?;
        let dashes = "-".repeat(self.widths[0]);
        writeln!(out, "  {}", paint(NOTABLE, &format!("{dashes}  {text}")))
    }

    fn write_heading(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if std::mem::replace(&mut self.has_heading, true) {
            return Ok(());
        }
        let ([step, process, line, statement, changes], [a, b, c, d]) = (HEADINGS, self.widths);
        let watches = self.watches.iter().map(|it| pad(&it.heading, it.width));
        let watches: String = watches.collect();
        let heading =
            format!("{step:>a$}  {watches}{process:b$}  {line:>c$}  {statement:d$}  {changes}");
        writeln!(out, "  {}", paint(FAINT, &heading))?;
        match self.start.take() {
            Some(row) => self.write_row(out, &row),
            None => Ok(()),
        }
    }

    /// Where the statements start, if the other columns are as wide as these.
    fn statement_column(&self, process: usize, place: usize) -> usize {
        let watches: usize = self.watches.iter().map(|it| it.width + GAP).sum();
        self.widths[0] + watches + self.widths[1].max(process) + self.widths[2].max(place) + 4 * GAP
    }

    fn widen(&mut self, row: &Row) {
        let statement = display_width(&row.statement);
        let aligned = statement <= STATEMENT_WIDTH && !row.changes.is_empty();
        let needed = [
            row.step.len(),
            row.process.len(),
            row.place.len(),
            if aligned { statement } else { 0 },
        ];
        for (width, needed) in self.widths.iter_mut().zip(needed) {
            *width = needed.max(*width);
        }
        for (column, value) in self.watches.iter_mut().zip(&row.watches) {
            column.width = column.width.max(display_width(value));
        }
    }

    /// A value stands out where it has changed.
    fn watch_cells(&mut self, row: &Row) -> String {
        let values = row.watches.iter().map(Some).chain(std::iter::repeat(None));
        let cells = self.watches.iter_mut().zip(values).map(|(column, value)| {
            let Some(value) = value else {
                return pad("", column.width);
            };
            let earlier = std::mem::replace(&mut column.value, value.clone());
            let style = if earlier == *value { FAINT } else { STRONG };
            pad(&paint(style, value), column.width)
        });
        cells.collect()
    }

    fn write_row(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let [a, b, c, d] = self.widths;
        let statement_at = self.statement_column(0, 0);
        let changes_at = statement_at + d + GAP;
        let room = |at: usize| WIDTH.saturating_sub(at).max(STATEMENT_WIDTH / 2);
        write!(out, "  {:>a$}  ", row.step)?;
        let watches = self.watch_cells(row);
        if row.statement.is_empty() {
            return writeln!(out, "{}", watches.trim_end());
        }
        let statement = paint(PLAIN, &row.statement);
        let process = paint(row.style, &format!("{:b$}", row.process));
        let place = paint(FAINT, &format!("{:>c$}", row.place));
        write!(out, "{watches}{process}  {place}  {statement}")?;

        let lines = |at| pack(row.changes.iter().cloned(), room(at));
        let mut column = statement_at + display_width(&statement);
        // The many changes of a whole step read better in a few long lines, under its statement.
        let is_crowded = row.is_outline && {
            let beside = lines(changes_at);
            let is_too_wide = |line: &String| changes_at + display_width(line) > WIDTH;
            column + GAP > changes_at || beside.len() > 2 || beside.iter().any(is_too_wide)
        };
        let leftmost = match is_crowded && !self.watches.is_empty() {
            true => statement_at - b - c - GAP,
            false => statement_at + GAP,
        };
        let changes_at = if is_crowded { leftmost } else { changes_at };
        for line in lines(changes_at) {
            // What is too wide for its column moves left, as far as the statement's.
            let start = changes_at
                .min(WIDTH.saturating_sub(display_width(&line)))
                .max(leftmost);
            if column + GAP > start {
                writeln!(out)?;
                column = 0;
            }
            write!(out, "{:1$}{line}", "", start - column)?;
            column = usize::MAX - GAP;
        }
        writeln!(out)
    }

    fn rows(&self, step: &StepView) -> Vec<Row> {
        let mut rows = self.claim_rows(step);
        // A lone send to a buffer shows in the channel's contents.
        let mut messages = step.actions.iter().flat_map(|action| &action.messages);
        let is_lone_send =
            messages.next().is_some_and(|only| only.sent) && messages.next().is_none();
        for turn in step.actions.chunk_by(|a, b| a.actor == b.actor) {
            let first = rows.len();
            let mut can_join = false;
            for action in turn {
                let implied = if is_lone_send && action.outline.is_none() {
                    action.messages.len()
                } else {
                    0
                };
                can_join = self.add_action(
                    &mut rows,
                    action,
                    &action.outcomes(self.wording)[implied..],
                    can_join,
                );
            }
            rows[first + 1..]
                .iter_mut()
                .for_each(|row| row.process.clear());
        }
        if self.folded && rows.len() > FOLDED_ROWS + 1 {
            let hidden = FOLDED_ROWS / 2..rows.len() - FOLDED_ROWS / 2;
            let statement = format!("... {} of this step", count(hidden.len(), "more line"));
            rows.splice(
                hidden,
                [Row {
                    statement,
                    ..Row::default()
                }],
            );
        }
        // A further line of printed text has no place of its own.
        if let Some(last) = rows.iter_mut().rfind(|row| !row.place.is_empty()) {
            last.changes.extend(
                step.channels
                    .iter()
                    .map(|each| paint(PLAIN, &each.to_string())),
            );
            last.changes
                .extend(step.remarks().map(|remark| paint(NOTABLE, &remark)));
            rows[0].step = step.number.to_string();
            rows[0].watches = values(&step.watches);
        }
        rows
    }

    /// A claim that only loops where it is would double the trace and say nothing.
    fn claim_rows(&self, step: &StepView) -> Vec<Row> {
        let model = self.wording.model;
        let loops = |id: TransitionId| model[model[id].target].choices.contains(&id);
        let shown = step
            .claim
            .iter()
            .filter(|&&id| step.actions.is_empty() || !loops(id));
        shown
            .map(|&id| self.row("(claim)".to_owned(), FAINT, id))
            .collect()
    }

    /// Short statements of one atomic sequence share a row. Returns whether the next one may.
    fn add_action(
        &self,
        rows: &mut Vec<Row>,
        action: &ActionView,
        outcomes: &[String],
        can_join: bool,
    ) -> bool {
        let (name, style) = (
            self.wording.process(action.actor),
            style::process(action.actor.pid),
        );
        let mut row = self.row(name, style, action.transition);
        if let Some(outline) = &action.outline {
            row.statement = shorten(outline, self.statement_room(&row));
            row.is_outline = true;
        }
        row.changes
            .extend(outcomes.iter().map(|each| paint(PLAIN, each)));
        row.changes.extend(
            action
                .problems
                .iter()
                .map(|each| paint(BAD, &each.to_string())),
        );
        let mut printed = action
            .printed
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("prints \"{}\"", line.replace('\t', " ")));
        let statement = &self.wording.model[action.transition];
        if matches!(statement.action, Action::Print { .. }) && !row.is_outline {
            row.statement = printed.next().unwrap_or(row.statement);
        }
        let is_silent = action.printed.is_empty() && !row.is_outline;
        match rows.last_mut().filter(|_| can_join && is_silent) {
            Some(last) if last.statement.len() + GAP + row.statement.len() <= STATEMENT_WIDTH => {
                last.statement += &format!("; {}", row.statement);
                last.changes.append(&mut row.changes);
            }
            _ => rows.push(row),
        }
        rows.extend(printed.map(|statement| Row {
            statement,
            ..Row::default()
        }));
        is_silent
    }

    fn row(&self, process: String, style: Style, transition: TransitionId) -> Row {
        let place = self
            .wording
            .short_place(self.wording.line(self.wording.model[transition].span));
        let mut row = Row {
            process,
            style,
            place,
            ..Row::default()
        };
        row.statement = shorten(
            self.wording.statement(transition),
            self.statement_room(&row),
        );
        row
    }

    fn statement_room(&self, row: &Row) -> usize {
        let before = self.statement_column(row.process.len(), row.place.len());
        WIDTH.saturating_sub(before).max(STATEMENT_WIDTH)
    }
}

fn values(watches: &[Binding]) -> Vec<String> {
    watches.iter().map(|it| it.value.clone()).collect()
}

/// With the gap that follows a column.
fn pad(text: &str, width: usize) -> String {
    let spaces = width.saturating_sub(display_width(text)) + GAP;
    format!("{text}{:spaces$}", "")
}
