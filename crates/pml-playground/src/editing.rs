//! Colours, problems, hover and completion: what the language server gives other editors.

use crate::project::Project;
use pml_check::Error;
use pml_editor::{Analysis, Check, Colour, Input, Lexeme, NameKind, Position, Range};
use pml_source::Severity;
use serde_json::{Value, json};
use std::path::Path;

/// A line and a UTF-16 column, both from 0.
pub type Point = (u32, u32);

pub fn analyse(project: &Project, file: &str) -> Result<Value, Error> {
    let (model, path) = (analysis(project, project.model()?), Path::new(file));
    let alone = (!model.reads(path)).then(|| analysis(project, file));
    let shown = alone.as_ref().unwrap_or(&model);
    let colours = shown.colours(path).into_iter();
    let colours = colours.filter_map(|it| Some(json!([range(it.range), class(it.colour)?])));
    let problems = shown.problems().into_iter();
    let problems = problems.filter(|it| it.location.path == path).map(|it| {
        let severity = match it.severity {
            Severity::Error => "error",
            Severity::Warning(_) => "warning",
        };
        json!({ "range": range(it.location.range), "severity": severity, "message": it.message })
    });
    let checks = model.checks().into_iter().map(|(check, _)| check);
    let claims = checks.filter(|it| matches!(it, Check::Claim(_)));
    Ok(json!({
        "colours": Value::from_iter(colours),
        "problems": Value::from_iter(problems),
        "claims": Value::from_iter(claims.map(|it| it.name().to_owned())),
    }))
}

pub fn hover(project: &Project, file: &str, at: Point) -> Result<Value, Error> {
    let found = analysis(project, project.model()?).hover(Path::new(file), position(at));
    Ok(found.map_or(
        Value::Null,
        |it| json!({ "range": range(it.range), "code": it.code, "remarks": it.remarks }),
    ))
}

pub fn complete(project: &Project, file: &str, at: Point) -> Result<Value, Error> {
    let found = analysis(project, project.model()?).completions(Path::new(file), position(at));
    let each = (found.into_iter()).map(|it| json!({ "name": it.name, "signature": it.signature }));
    Ok(each.collect())
}

/// Macros that are half typed must not take the colours away.
fn analysis(project: &Project, root: &str) -> Analysis {
    Analysis::new(Input {
        path: root.into(),
        defines: project.defines().unwrap_or_default(),
        files: project.files(),
        ..Input::default()
    })
}

fn position((line, column): Point) -> Position {
    Position { line, column }
}

fn range(Range { start, end }: Range) -> [Point; 2] {
    [start, end].map(|it| (it.line, it.column))
}

/// The style sheet's name for it. Variables and punctuation stay plain.
fn class(colour: Colour) -> Option<&'static str> {
    Some(match colour {
        Colour::Lexeme(lexeme) => match lexeme {
            Lexeme::Keyword => "keyword",
            Lexeme::Directive => "macro",
            Lexeme::Number => "constant",
            Lexeme::String => "string",
            Lexeme::Comment => "comment",
            Lexeme::Name | Lexeme::Punctuation => return None,
        },
        Colour::Name { kind, .. } => match kind {
            NameKind::Macro | NameKind::Inline => "macro",
            NameKind::Constant => "constant",
            NameKind::Type | NameKind::Proctype | NameKind::Property => "definition",
            NameKind::Label => "label",
            NameKind::Global | NameKind::Local | NameKind::Parameter | NameKind::Field => {
                return None;
            }
        },
    })
}
