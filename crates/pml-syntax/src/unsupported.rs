//! Refuses what no grammar rule should have to know about: embedded C and stray characters.

use crate::mistakes::Mistakes;
use crate::token::{Class, Symbols, Token, word};
use pml_source::Diagnostic;

pub(crate) fn refuse_unsupported(tokens: &[Token], symbols: &Symbols, mistakes: &mut Mistakes) {
    // C has characters of its own, so nothing more can soundly be said of a model that embeds it.
    if let Some(token) = tokens
        .iter()
        .find(|token| (word::C_CODE..=word::C_TRACK).contains(&token.symbol))
    {
        let error = Diagnostic::error("embedded C is not supported")
            .label(
                token.span,
                format!("`{}` needs a C compiler", &symbols[token.symbol]),
            )
            .help("write this part in Promela, for example as an `inline` with a `d_step`");
        return mistakes.report_unknown_text(error);
    }
    let strays = tokens
        .iter()
        .filter(|token| token.class == Class::Stray)
        .take(crate::limits::ERRORS_SOUGHT);
    for token in strays {
        mistakes.report(stray(token, &symbols[token.symbol]));
    }
}

fn stray(token: &Token, text: &str) -> Diagnostic {
    let c = text.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", c as u32);
    let error = |message: String| Diagnostic::error(message).at(token.span);
    match c {
        '"' | '\'' => error(format!("this `{c}` is not closed on its line")),
        '\u{fffd}' => error("these bytes are not UTF-8".into()).help("save the file as UTF-8"),
        _ => match lookalike(c) {
            Some((name, "")) => error(format!("unexpected {name} ({code})")).help("delete it"),
            Some((name, meant)) => error(format!("unexpected {name} ({code})"))
                .help(format!("write `{meant}` in its place")),
            None if c.is_control() => error(format!("unexpected control character {code}")),
            None => error(format!("unexpected character `{c}` ({code})")),
        },
    }
}

/// Characters that come with text pasted from slides and papers: the name, and what was meant.
fn lookalike(c: char) -> Option<(&'static str, &'static str)> {
    Some(match c {
        '“' => ("left double quotation mark", "\""),
        '”' => ("right double quotation mark", "\""),
        '„' => ("low double quotation mark", "\""),
        '‘' => ("left single quotation mark", "'"),
        '’' => ("right single quotation mark", "'"),
        '‐' | '‑' => ("typographic hyphen", "-"),
        '–' => ("en dash", "-"),
        '—' => ("em dash", "--"),
        '−' => ("minus sign", "-"),
        '×' => ("multiplication sign", "*"),
        '∗' => ("asterisk operator", "*"),
        '…' => ("ellipsis", ".."),
        '\u{a0}' | '\u{202f}' => ("no-break space", " "),
        '\u{2002}'..='\u{200a}' | '\u{3000}' => ("typographic space", " "),
        '\u{200b}' | '\u{feff}' => ("zero-width space", ""),
        '\u{ad}' => ("soft hyphen", ""),
        '\u{37e}' | '；' => ("look-alike of a semicolon", ";"),
        'ﬁ' => ("ligature fi", "fi"),
        'ﬂ' => ("ligature fl", "fl"),
        '→' | '⇒' => ("arrow", "->"),
        '↔' | '⇔' => ("double arrow", "<->"),
        '≤' => ("less-or-equal sign", "<="),
        '≥' => ("greater-or-equal sign", ">="),
        '≠' => ("not-equal sign", "!="),
        '¬' => ("not sign", "!"),
        '∧' => ("logical and", "&&"),
        '∨' => ("logical or", "||"),
        '□' | '◻' | '☐' => ("box", "[]"),
        '◇' | '◊' | '⋄' | '♢' => ("diamond", "<>"),
        '○' | '◯' => ("circle", "X"),
        _ => return None,
    })
}
