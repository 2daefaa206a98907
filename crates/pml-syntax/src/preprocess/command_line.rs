//! Macros given with `-D`, which win over the model's own `#define` and `#undef`.

use super::macros::Macro;
use super::{Preprocessor, Result};
use crate::lex::lex;
use crate::token::{Gap, Symbol, word};
use pml_source::{Diagnostic, Span, closest};
use std::rc::Rc;

/// What SPIN's `gcc -std=gnu99 -E` defines, as far as models rely on it.
const PREDEFINED: [&str; 3] = ["linux", "unix", "__STDC__"];

pub(super) struct Given {
    definition: Rc<Macro>,
    read: bool,
}

impl Preprocessor {
    pub fn define_all(&mut self, defines: &[(String, String)]) -> Result<()> {
        for name in PREDEFINED {
            self.define_from("<predefined>", name, "1")?;
        }
        for (name, value) in defines {
            let definition = self.define_from("-D", name, value)?;
            self.given
                .retain(|earlier| earlier.definition.name != definition.name);
            self.given.push(Given {
                definition,
                read: false,
            });
        }
        Ok(())
    }

    fn define_from(&mut self, origin: &str, name: &str, value: &str) -> Result<Rc<Macro>> {
        let file = self.sources.add(origin, format!("{name}={value}"));
        let span = Span::new(file, 0..name.len());
        let mut line = lex(
            self.sources.text(file),
            file,
            &mut self.symbols,
            self.mistakes.get_mut(),
        )?;
        let equals = line
            .iter()
            .position(|token| token.span.start == span.end && token.symbol == word::ASSIGN);
        let equals = equals.filter(|&at| at == 1 || (at > 1 && line[at - 1].symbol == word::CLOSE));
        let equals = equals
            .ok_or_else(|| Diagnostic::error("expected `-D NAME` or `-D NAME=VALUE`").at(span))?;
        line.remove(equals);
        if let Some(first) = line.get_mut(equals) {
            first.gap = Gap::Space;
        }
        let definition = Rc::new(Macro::parse(span, &line)?);
        self.index_macro(&definition, &line, format!("-D {name}={value}"));
        self.macros.insert(definition.name, definition.clone());
        Ok(definition)
    }

    pub(super) fn define(&mut self, written: Macro) {
        let given = self
            .given
            .iter()
            .find(|given| given.definition.name == written.name);
        let definition = match given {
            Some(Given { definition, .. }) => {
                if !definition.has_same_body(&written) {
                    let given = self.sources.text(definition.span.file);
                    let message = format!("`-D {given}` replaces the model's own definition");
                    self.warnings
                        .push(Diagnostic::warning("overridden-define", message).at(written.span));
                }
                definition.clone()
            }
            None => Rc::new(written),
        };
        self.macros.insert(definition.name, definition);
    }

    pub(super) fn undefine(&mut self, name: Symbol, span: Span) {
        let mut given = self.given.iter().map(|given| &given.definition);
        match given.find(|definition| definition.name == name) {
            Some(definition) => {
                let given = self.sources.text(definition.span.file);
                let message = format!("`-D {given}` stays defined in spite of this");
                self.warnings
                    .push(Diagnostic::warning("overridden-define", message).at(span));
            }
            None => drop(self.macros.remove(&name)),
        }
    }

    /// The definition of `name`, which now counts as read.
    pub(super) fn look_up(&mut self, name: Symbol) -> Option<Rc<Macro>> {
        let definition = self.macros.get(&name)?;
        for given in &mut self.given {
            given.read |= given.definition.name == name;
        }
        Some(definition.clone())
    }

    /// A `-D` that is never read, and differs only in case from a macro of the model, was meant
    /// for that macro. To go on would answer a question about another model.
    pub fn miscased_defines(&self) -> Vec<Diagnostic> {
        let unread = self.given.iter().filter(|given| !given.read);
        let unknown = (unread.map(|given| given.definition.name))
            .filter(|name| !self.mentioned.contains_key(name));
        let errors = unknown.filter_map(|name| {
            let name = &self.symbols[name];
            let (span, meant) = (self.mentioned.iter())
                .map(|(&other, &span)| (span, &self.symbols[other]))
                .filter(|(_, other)| other.eq_ignore_ascii_case(name))
                .min()?;
            let error = Diagnostic::error(format!("the model never reads `-D {name}`"))
                .label(span, "this macro differs from it only in case");
            Some(error.help(format!("did you mean `-D {meant}`?")))
        });
        errors.collect()
    }

    pub fn warn_of_unread_defines(&mut self) {
        for given in self.given.iter().filter(|given| !given.read) {
            let name = &self.symbols[given.definition.name];
            let others = self
                .macros
                .keys()
                .map(|&other| &self.symbols[other])
                .filter(|&other| other != name);
            let mut warning = Diagnostic::warning(
                "unused-define",
                format!("the model never reads `-D {name}`"),
            );
            warning.help = match pan_equivalent(name) {
                Some(ours) => Some(format!("`-D{name}` is a flag for compiling pan; {ours}")),
                None => closest(name, others).map(|meant| format!("did you mean `{meant}`?")),
            };
            self.warnings.push(warning);
        }
    }
}

fn pan_equivalent(flag: &str) -> Option<&'static str> {
    Some(match flag {
        "SAFETY" | "NOCLAIM" => "use `--safety`",
        "NOREDUCE" => "use `--no-reduce`",
        "BITSTATE" | "HC" | "HC4" => "use `--bitstate`",
        "NP" => "use `--progress`",
        "MEMLIM" | "MEMCNT" => "use `--max-memory`",
        "NCORE" | "BFS_PAR" => "use `--threads`",
        "NFAIR" => "`--fair` works for any number of processes",
        "NOFAIR" => "fairness is off unless `--fair` is given",
        "COLLAPSE" | "MA" => "states are always compressed",
        "VECTORSZ" => "states are sized to fit the model",
        "BFS" | "REACH" => "trails are shortened without it",
        "XUSAFE" => "`xr` and `xs` are never checked",
        _ => return None,
    })
}
