//! What a name is, in a few lines.

use crate::analysis::{Analysis, File};
use crate::names::DefinitionId;
use crate::{Position, Range};
use pml_syntax::NameKind;
use std::path::Path;

/// Of a name in a macro or an inline that means several things.
const MOST_MEANINGS: usize = 4;
const LONGEST_EXPANSION: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub range: Range,
    /// Lines of Promela.
    pub code: Vec<String>,
    /// Sentences, with names between backticks.
    pub remarks: Vec<String>,
}

impl Analysis {
    pub fn hover(&self, path: &Path, position: Position) -> Option<Hover> {
        let (file, lexeme) = self.name_at(path, position)?;
        let meaning = self.names.meaning(file, lexeme);
        let mut hover = Hover {
            range: file.lines.range(file.lexemes[lexeme].1.clone()),
            code: Vec::new(),
            remarks: Vec::from_iter(predefined(self.spelling(file, lexeme)).map(String::from)),
        };
        for &id in meaning.iter().take(MOST_MEANINGS) {
            let definition = &self.names.definitions[id];
            hover.code.push(definition.signature.clone());
            hover.remarks.extend(self.membership(id));
            hover.remarks.extend(definition.remark.clone());
        }
        hover.code.dedup();
        if let &[only] = meaning
            && self.names.definitions[only].kind == NameKind::Macro
        {
            self.add_expansion(file, lexeme, &mut hover);
        }
        (!hover.code.is_empty() || !hover.remarks.is_empty()).then_some(hover)
    }

    fn membership(&self, id: DefinitionId) -> Option<String> {
        let owner = || Some(&self.names.definitions[self.names.owners[id]?].name);
        Some(match self.names.definitions[id].kind {
            NameKind::Global => "Global.".into(),
            NameKind::Local => format!("Local to `{}`.", owner()?),
            NameKind::Field => format!("A field of `{}`.", owner()?),
            NameKind::Label => format!("A label in `{}`.", owner()?),
            _ => return None,
        })
    }

    /// The expansion is made at the end of the model, so it is right only if no macro is redefined.
    fn add_expansion(&self, file: &File, lexeme: usize, hover: &mut Hover) -> Option<()> {
        let written = self.use_of_macro(file, lexeme);
        let expansion = pml_model::expand_macros(&self.input, written)?;
        if expansion == written || self.may_expand_otherwise(written) {
            return None;
        }
        let value = pml_model::evaluate_constant(&expansion);
        (hover.remarks).extend(value.map(|value| format!("Its value is {value}.")));
        if !hover.code[0].ends_with(&expansion) && expansion.len() <= LONGEST_EXPANSION {
            hover.code.push(format!("/* expands to */ {expansion}"));
        }
        Some(())
    }

    /// Whether `text` leads to a macro that has more than one definition.
    fn may_expand_otherwise(&self, text: &str) -> bool {
        let macros = (self.names.definitions.iter()).filter(|it| it.kind == NameKind::Macro);
        let (mut pending, mut seen) = (vec![text], Vec::new());
        while let Some(text) = pending.pop() {
            for name in pml_syntax::lexemes(text).into_iter().map(|it| &text[it.1]) {
                let mut definitions = macros.clone().filter(|it| it.name == name);
                if let Some(first) = definitions.next().filter(|_| !seen.contains(&name)) {
                    // A `-D` wins over all the others.
                    if definitions.next().is_some()
                        && self.input.defines.iter().all(|(given, _)| given != name)
                    {
                        return true;
                    }
                    seen.push(name);
                    pending.push(&first.signature);
                }
            }
        }
        false
    }

    /// The name, with the arguments that follow it.
    fn use_of_macro(&self, file: &File, lexeme: usize) -> &str {
        let mut depth = 0;
        let mut later = lexeme + 1..file.lexemes.len();
        let closing = later.find(|&index| {
            let spelling = self.spelling(file, index);
            depth += i32::from(spelling == "(") - i32::from(spelling == ")");
            depth <= 0
        });
        let signature = &self.names.definitions[self.names.meaning(file, lexeme)[0]].signature;
        let takes_arguments = signature.contains(&format!(" {}(", self.spelling(file, lexeme)));
        let last = closing.filter(|&index| takes_arguments && index > lexeme + 1);
        let range = file.lexemes[lexeme].1.start..file.lexemes[last.unwrap_or(lexeme)].1.end;
        &self.sources.text(file.id)[range]
    }
}

pub(crate) const PREDEFINED: [(&str, &str); 4] = [
    ("_pid", "The number of this process."),
    ("_nr_pr", "How many processes are alive."),
    ("_last", "The pid of the process that took the last step."),
    ("_priority", "The priority of this process."),
];

fn predefined(name: &str) -> Option<&'static str> {
    let found = PREDEFINED.iter().find(|(known, _)| *known == name);
    found.map(|(_, meaning)| *meaning)
}
