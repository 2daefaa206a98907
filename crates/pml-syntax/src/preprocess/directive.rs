//! The lines that start with `#`.

use super::macros::Macro;
use super::{Preprocessor, Result};
use crate::index::{Definition, NameKind};
use crate::lex::one_line;
use crate::token::{Class, Symbol, Token, word};
use pml_source::{Diagnostic, Span, closest};

const DIRECTIVES: [&str; 12] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "error",
    "warning", "pragma",
];

/// An `#if` whose `#endif` has not been read.
pub(super) struct Conditional {
    pub span: Span,
    /// The current branch is kept.
    pub active: bool,
    /// No later branch can be kept.
    decided: bool,
    in_else: bool,
}

impl Preprocessor {
    pub(super) fn directive(&mut self, hash: Span, line: &[Token]) -> Result<()> {
        let [keyword, operand @ ..] = line else {
            return Ok(());
        };
        let span = self.sources.join(hash, line[line.len() - 1].span);
        let skipping = self.current().is_skipping();
        let name = self.symbols.shared(keyword.symbol);
        self.note_macros(&name, operand);
        match &*name {
            "if" | "ifdef" | "ifndef" => {
                let active = !skipping && self.test(&name, span, operand)?;
                let conditional = Conditional {
                    span,
                    active,
                    decided: active || skipping,
                    in_else: false,
                };
                self.current().conditionals.push(conditional);
            }
            "elif" | "else" | "endif" => self.next_branch(&name, span, operand)?,
            _ if skipping => {}
            "define" => {
                let written = Macro::parse(span, operand)?;
                if self.index.is_some() {
                    self.index_macro(&written, operand, one_line(self.sources.excerpt(span)));
                }
                self.define(written);
            }
            "undef" => self.undefine(macro_name(span, operand)?, span),
            "include" => self.include(span, operand)?,
            "error" => return Err(Diagnostic::error(one_line(self.sources.excerpt(span))).at(span)),
            "warning" => {
                let message = one_line(self.sources.excerpt(span));
                self.warnings
                    .push(Diagnostic::warning("preprocessor", message).at(span));
            }
            "pragma"
                if operand
                    .first()
                    .is_some_and(|word| &self.symbols[word.symbol] == "once") =>
            {
                self.current().file.once.set(true);
            }
            // Line markers are ignored, so that errors point at the file that was read.
            "pragma" | "line" | "ident" => {}
            _ if keyword.class == Class::Number => {}
            _ => {
                let error =
                    Diagnostic::error(format!("there is no directive `#{name}`")).at(keyword.span);
                return Err(error.help(match closest(&name, DIRECTIVES) {
                    Some(meant) => format!("did you mean `#{meant}`?"),
                    None => "a comment is written `// ...` or `/* ... */`".into(),
                }));
            }
        }
        Ok(())
    }

    /// Records the error of a directive, and what may be missing because of it.
    pub(super) fn pass_over_directive(&mut self, line: &[Token], error: Diagnostic) -> Result<()> {
        if self.budget.is_spent() || self.mistakes.get_mut().are_too_many() {
            return Err(error);
        }
        self.pending.clear();
        self.expanding.clear();
        let mistakes = self.mistakes.get_mut();
        match (closest(&self.symbols[line[0].symbol], DIRECTIVES), line) {
            (Some("define"), [_, name, ..]) if name.is_name() => {
                mistakes.report(error);
                mistakes.leave_unexpanded(name.symbol);
            }
            (None | Some("define" | "undef" | "pragma" | "warning"), _) => {
                mistakes.report(error);
                mistakes.skip(line);
            }
            _ => mistakes.report_unknown_text(error),
        }
        Ok(())
    }

    /// `line` is what follows `#define`.
    pub(super) fn index_macro(&mut self, defined: &Macro, line: &[Token], signature: String) {
        let Some(index) = &mut self.index else { return };
        let (index, name) = (index.get_mut(), &self.symbols[defined.name]);
        let definition = Definition {
            extent: self.sources.join(defined.span, line[line.len() - 1].span),
            ..Definition::new(NameKind::Macro, name, defined.span, signature)
        };
        index.define(definition, &self.sources);
        let parameters = &line[1..line.len() - defined.body.len()];
        index.parameters(name, parameters, &defined.body, &self.sources);
    }

    /// Even in a skipped branch, a directive shows which macros the model has.
    fn note_macros(&mut self, directive: &str, operand: &[Token]) {
        let names = match directive {
            "define" | "undef" | "ifdef" | "ifndef" => operand.get(..1).unwrap_or_default(),
            "if" | "elif" => operand,
            _ => &[],
        };
        for name in names {
            if name.class == Class::Word && name.symbol != word::DEFINED {
                self.mentioned.entry(name.symbol).or_insert(name.span);
                // A macro that is defined again keeps its name in a renaming.
                self.index_use(name);
            }
        }
    }

    fn test(&mut self, directive: &str, span: Span, operand: &[Token]) -> Result<bool> {
        match (directive, operand) {
            ("ifndef", [name, ..]) if self.guards_same_macro(name) => return Ok(true),
            ("ifdef" | "ifndef", [name, ..]) => self.refuse_foreign_macro(name)?,
            _ => {}
        }
        match directive {
            "ifdef" => Ok(self.look_up(macro_name(span, operand)?).is_some()),
            "ifndef" => Ok(self.look_up(macro_name(span, operand)?).is_none()),
            "else" => Ok(true),
            _ => self.condition(span, operand),
        }
    }

    fn next_branch(&mut self, directive: &str, span: Span, operand: &[Token]) -> Result<()> {
        let Some(mut conditional) = self.current().conditionals.pop() else {
            return Err(Diagnostic::error(format!("`#{directive}` without `#if`")).at(span));
        };
        if directive == "endif" {
            return Ok(());
        }
        if conditional.in_else {
            return Err(Diagnostic::error(format!("`#{directive}` after `#else`")).at(span));
        }
        conditional.in_else = directive == "else";
        conditional.active = !conditional.decided && self.test(directive, span, operand)?;
        conditional.decided |= conditional.active;
        self.current().conditionals.push(conditional);
        Ok(())
    }
}

pub(super) fn macro_name(directive: Span, operand: &[Token]) -> Result<Symbol> {
    match operand.first() {
        Some(name) if name.class == Class::Word => Ok(name.symbol),
        other => Err(Diagnostic::error("expected the name of a macro")
            .at(other.map_or(directive, |token| token.span))),
    }
}
