//! The analysis's values in the protocol's types.

use crate::client::Client;
use ls_types::*;
use pml_editor::{Colour, Coloured, Completion, Heading, NameKind, Problem};
use pml_source::Severity;

pub(crate) const SOURCE: &str = "pml-check";

pub(crate) fn range(range: pml_editor::Range) -> Range {
    let position = |it: pml_editor::Position| Position::new(it.line, it.column);
    Range::new(position(range.start), position(range.end))
}

/// `warning` is the kind of one; None makes an error.
pub(crate) fn diagnostic(
    at: pml_editor::Range,
    warning: Option<&str>,
    message: String,
) -> Diagnostic {
    Diagnostic {
        range: range(at),
        severity: Some(warning.map_or(DiagnosticSeverity::ERROR, |_| DiagnosticSeverity::WARNING)),
        code: warning.map(|kind| NumberOrString::String(kind.into())),
        source: Some(SOURCE.into()),
        message,
        ..Diagnostic::default()
    }
}

pub(crate) fn problem(problem: Problem, client: &Client) -> Diagnostic {
    let warning = match problem.severity {
        Severity::Error => None,
        Severity::Warning(kind) => Some(kind),
    };
    let related = problem.related.into_iter().filter_map(|(at, message)| {
        let location = client.location(&at)?;
        Some(DiagnosticRelatedInformation { location, message })
    });
    Diagnostic {
        related_information: Some(related.collect()),
        ..diagnostic(problem.location.range, warning, problem.message)
    }
}

pub(crate) fn hover(hover: pml_editor::Hover) -> Hover {
    let code = hover.code.join("\n");
    // Longer than any in the code, which thus cannot end it.
    let fence = "`".repeat(3 + code.matches('`').count());
    let block = (!code.is_empty()).then(|| format!("{fence}promela\n{code}\n{fence}\n"));
    Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: block.unwrap_or_default() + &hover.remarks.join(" "),
        }),
        range: Some(range(hover.range)),
    }
}

/// How each kind of name appears in an outline, in a list of completions, and in the text.
fn kinds(kind: NameKind) -> (SymbolKind, CompletionItemKind, SemanticTokenType) {
    use {CompletionItemKind as Item, SemanticTokenType as Token, SymbolKind as Symbol};
    match kind {
        NameKind::Macro => (Symbol::CONSTANT, Item::CONSTANT, Token::MACRO),
        NameKind::Inline => (Symbol::FUNCTION, Item::FUNCTION, Token::FUNCTION),
        NameKind::Parameter => (Symbol::VARIABLE, Item::VARIABLE, Token::PARAMETER),
        NameKind::Global | NameKind::Local => (Symbol::VARIABLE, Item::VARIABLE, Token::VARIABLE),
        NameKind::Constant => (Symbol::ENUM_MEMBER, Item::ENUM_MEMBER, Token::ENUM_MEMBER),
        NameKind::Type => (Symbol::STRUCT, Item::STRUCT, Token::STRUCT),
        NameKind::Field => (Symbol::FIELD, Item::FIELD, Token::PROPERTY),
        NameKind::Proctype => (Symbol::CLASS, Item::CLASS, Token::CLASS),
        NameKind::Label => (Symbol::KEY, Item::REFERENCE, LABEL),
        NameKind::Property => (Symbol::BOOLEAN, Item::VALUE, Token::FUNCTION),
    }
}

#[expect(deprecated, reason = "the type has no default to fill that field from")]
pub(crate) fn symbol(heading: Heading) -> DocumentSymbol {
    DocumentSymbol {
        name: heading.name,
        detail: Some(heading.signature),
        kind: kinds(heading.kind).0,
        tags: None,
        deprecated: None,
        range: range(heading.extent),
        selection_range: range(heading.range),
        children: Some(heading.children.into_iter().map(symbol).collect()),
    }
}

pub(crate) fn completion(completion: Completion) -> CompletionItem {
    CompletionItem {
        label: completion.name,
        kind: Some((completion.kind).map_or(CompletionItemKind::KEYWORD, |it| kinds(it).1)),
        detail: completion.signature,
        ..CompletionItem::default()
    }
}

const LABEL: SemanticTokenType = SemanticTokenType::new("label");
const TOKEN_TYPES: [SemanticTokenType; 9] = [
    SemanticTokenType::MACRO,
    SemanticTokenType::FUNCTION,
    SemanticTokenType::PARAMETER,
    SemanticTokenType::VARIABLE,
    SemanticTokenType::ENUM_MEMBER,
    SemanticTokenType::STRUCT,
    SemanticTokenType::PROPERTY,
    SemanticTokenType::CLASS,
    LABEL,
];

/// A global, which processes share, is `static`.
pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.into(),
        token_modifiers: vec![
            SemanticTokenModifier::DECLARATION,
            SemanticTokenModifier::STATIC,
        ],
    }
}

/// Of names alone: an editor's own grammar colours the rest.
pub(crate) fn tokens(colours: Vec<Coloured>) -> SemanticTokens {
    let mut last = pml_editor::Position::default();
    let data = colours
        .into_iter()
        .filter_map(|Coloured { range, colour }| {
            let Colour::Name {
                kind,
                is_definition,
            } = colour
            else {
                return None;
            };
            let before = std::mem::replace(&mut last, range.start);
            let is_same_line = before.line == last.line;
            Some(SemanticToken {
                delta_line: last.line - before.line,
                delta_start: last.column - if is_same_line { before.column } else { 0 },
                length: range.end.column - last.column,
                token_type: TOKEN_TYPES.iter().position(|it| *it == kinds(kind).2)? as u32,
                token_modifiers_bitset: u32::from(is_definition)
                    | u32::from(kind == NameKind::Global) << 1,
            })
        });
    SemanticTokens {
        result_id: None,
        data: data.collect(),
    }
}
