//! Going on after a syntax error, without reporting its consequences as further errors.
//!
//! A bad statement is passed over, up to the next one. Brackets that do not pair leave no way to
//! tell where statements belong, so the rest of that process is read in silence. Whatever starts
//! an item brings the parser back into step.

use super::declaration::starts_declaration;
use super::input::Input;
use super::syntax_error::SyntaxError;
use crate::separators::{starts_behaviour, starts_item};
use crate::token::{Gap, Symbol, word};
use nom::Err;
use pml_source::{Diagnostic, Span};

/// How far the brackets of the current process can be trusted.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Brackets {
    #[default]
    Paired,
    /// A statement that was passed over may have held one, or lacked one.
    Suspect,
    Unpaired,
}

fn closer(opener: Symbol) -> Option<Symbol> {
    match opener {
        word::OPEN_BRACE => Some(word::CLOSE_BRACE),
        word::IF => Some(word::FI),
        word::DO => Some(word::OD),
        _ => None,
    }
}

fn is_closer(symbol: Symbol) -> bool {
    matches!(symbol, word::CLOSE_BRACE | word::FI | word::OD)
}

impl Input<'_> {
    pub(super) fn ends_item(self) -> bool {
        self.symbol() == word::TEXT_END || starts_item(self.rest())
    }

    fn starts_line(self) -> bool {
        self.peek(0).gap >= Gap::Break
    }

    fn degrade(self, to: Brackets) {
        let brackets = &self.context.brackets;
        brackets.set(brackets.get().max(to));
    }
}

/// Reports `error`, unless an earlier one accounts for it, and passes over `start..end`. Says
/// whether an earlier stage did.
pub(super) fn pass_over(start: Input, end: Input, error: Err<SyntaxError>) -> bool {
    let context = start.context;
    let tokens = &context.tokens[start.at..end.at];
    let mut mistakes = context.mistakes.borrow_mut();
    mistakes.skip(tokens);
    let is_explained = mistakes.explain(tokens);
    let is_consequence = is_explained || context.brackets.get() == Brackets::Unpaired;
    if mistakes.errors.is_empty() || !(is_consequence || mistakes.are_too_many()) {
        mistakes.report(SyntaxError::of(error).describe(context));
    }
    is_explained
}

/// Passes over the statement at `start`, of which all before `read` is sound. Gives what follows it.
pub(super) fn skip_statement<'a>(
    start: Input<'a>,
    read: Input<'a>,
    error: Err<SyntaxError>,
) -> Input<'a> {
    let (mut input, mut open, mut parentheses) = (read, Vec::new(), 0);
    let mut is_suspect = false;
    while !input.ends_item() {
        let symbol = input.symbol();
        let ends = match symbol {
            _ if is_closer(symbol) => open.last() != Some(&symbol),
            word::OPTION | word::LINE_END => open.is_empty(),
            word::SEMICOLON | word::ARROW => {
                open.is_empty() && (parentheses <= 0 || input.skip(1).starts_line())
            }
            _ => false,
        };
        if ends && input.at > start.at {
            break;
        }
        match symbol {
            word::OPEN => parentheses += 1,
            word::CLOSE => parentheses -= 1,
            word::ATOMIC | word::D_STEP | word::FOR | word::OF => is_suspect = true,
            _ if is_closer(symbol) => drop(open.pop()),
            _ => open.extend(closer(symbol)),
        }
        input = input.skip(1);
    }
    if pass_over(start, input, error) || is_suspect || input.ends_item() {
        input.degrade(Brackets::Suspect);
    }
    if !open.is_empty() {
        input.degrade(Brackets::Unpaired);
    }
    input
}

pub(super) fn report_empty_sequence(input: Input) {
    pass_over(
        input,
        input,
        Err::Error(SyntaxError::expected(input, "a statement")),
    );
    input.degrade(Brackets::Suspect);
}

/// Says that `close` should stand at `input`, to pair with the token at `opening`.
pub(super) fn report_unclosed(opening: Input, input: Input, close: Symbol) {
    let error = SyntaxError::unclosed(opening, input, close);
    report_unpaired(input, || error.describe(input.context));
}

fn report_unpaired(input: Input, error: impl FnOnce() -> Diagnostic) {
    let mut mistakes = input.context.mistakes.borrow_mut();
    if input.context.brackets.replace(Brackets::Unpaired) == Brackets::Paired
        && !mistakes.are_too_many()
    {
        mistakes.report(error());
    }
}

/// The last `}` before the next item that closes nothing from `start` on.
fn unopened_brace(start: Input<'_>) -> Option<Input<'_>> {
    // A type that is declared in a body has ended that body too early.
    let is_cut = start.context.brackets.get() == Brackets::Unpaired;
    let (mut input, mut depth, mut found) = (start, 0, None);
    while input.symbol() != word::TEXT_END
        && !(starts_behaviour(input.rest()) || (!is_cut && input.ends_item()))
    {
        match input.symbol() {
            word::OPEN_BRACE => depth += 1,
            word::CLOSE_BRACE if depth == 0 => found = Some(input),
            word::CLOSE_BRACE => depth -= 1,
            _ => {}
        }
        input = input.skip(1);
    }
    found
}

/// If the body that `closing_brace` seemed to end goes on after `input`, passes over the rest of it.
pub(super) fn skip_rest_of_body(input: Input<'_>, closing_brace: Span) -> Input<'_> {
    let Some(brace) = unopened_brace(input) else {
        return input;
    };
    report_unpaired(input, || {
        Diagnostic::error("this `}` closes nothing")
            .at(brace.peek(0).span)
            .label(closing_brace, "the process before it ends here")
    });
    let context = input.context;
    (context.mistakes.borrow_mut()).skip(&context.tokens[input.at..brace.at]);
    brace.skip(1)
}

/// Past the keywords that open the item at `start`.
fn inside_item(start: Input<'_>) -> Input<'_> {
    let mut input = start.skip(1);
    if start.symbol() == word::ACTIVE {
        while !input.ends_item() && input.symbol() != word::OPEN_BRACE {
            input = input.skip(1);
        }
        if matches!(input.symbol(), word::PROCTYPE | word::D_PROCTYPE) {
            return input.skip(1);
        }
        return start.skip(1);
    }
    input
}

/// For a process with a bad header: where its name should be, and its body.
pub(super) fn find_body(start: Input<'_>) -> Option<(Input<'_>, Input<'_>)> {
    let name = inside_item(start);
    let mut input = name;
    while input.symbol() != word::OPEN_BRACE {
        // Without its `{`, the next one belongs to a statement.
        if input.ends_item() || (input.starts_line() && input.previous().symbol == word::CLOSE) {
            return None;
        }
        input = input.skip(1);
    }
    Some((name, input))
}

/// Passes over the item at `start`, which failed at `failed`. Gives the next.
pub(super) fn skip_item<'a>(
    start: Input<'a>,
    failed: Input<'a>,
    error: Err<SyntaxError>,
) -> Input<'a> {
    let mut input = inside_item(failed);
    // Among the remains of a body, declarations are not global.
    if let Some(brace) = unopened_brace(input) {
        input = brace.skip(1);
    }
    let mut depth = 0;
    let resumes = |input: Input| match input.previous().symbol {
        word::CLOSE_BRACE if input.starts_line() => true,
        word::SEMICOLON => starts_declaration(input),
        _ => input.starts_line() && starts_declaration(input),
    };
    while !(input.ends_item() || (depth <= 0 && resumes(input))) {
        match input.symbol() {
            word::OPEN_BRACE | word::OPEN => depth += 1,
            word::CLOSE_BRACE | word::CLOSE => depth -= 1,
            _ => {}
        }
        input = input.skip(1);
    }
    pass_over(start, input, error);
    // `name(...) {` may be an inline whose keyword is misspelt.
    let tokens = &start.context.tokens[start.at..input.at];
    if let [_, name, open, ..] = tokens
        && name.is_name()
        && open.symbol == word::OPEN
    {
        (start.context.mistakes.borrow_mut()).leave_unexpanded(name.symbol);
    }
    input
}
