//! Loading a specification.

use crate::{
    compile::{Compiled, compile},
    program::Program,
    rewrite::{Term, Unfolder},
    syntax::{parse_specification, parse_trace},
};
use pml_source::{Diagnostic, Files, Refusal, SOURCE_MEBIBYTES, Severity, Sources};
use std::{path::Path, sync::Arc};

/// A valid specification. Clones share it.
#[derive(Clone, Debug)]
pub struct Specification(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    sources: Sources,
    program: Program,
    warnings: Vec<Diagnostic>,
}

/// An event of a written trace: as written, and as JSON.
pub(crate) type WrittenEvent = (String, String);

pub(crate) fn read(files: &Files, path: &Path) -> Result<String, Refusal> {
    (files.read_text(path, SOURCE_MEBIBYTES))
        .map_err(|why| Refusal::unreadable(path.display(), why))
}

impl Specification {
    pub fn load(path: &Path) -> Result<Self, Refusal> {
        Self::load_from(&Files::default(), path)
    }

    pub fn load_from(files: &Files, path: &Path) -> Result<Self, Refusal> {
        Self::from_text(&path.display().to_string(), &read(files, path)?)
    }

    /// `name` stands for the file in diagnostics.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Refusal> {
        Ok(Self::build(name, text, None)?.0)
    }

    pub(crate) fn build(
        name: &str,
        text: &str,
        trace: Option<&str>,
    ) -> Result<(Self, Vec<WrittenEvent>), Refusal> {
        let mut sources = Sources::default();
        let file = sources.add(name, text);
        let trace = trace.map(|trace| parse_trace(trace, sources.add("--events", trace)));
        let (file, trace) = match (parse_specification(text, file), trace.transpose()) {
            (Ok(file), Ok(trace)) => (file, trace),
            (file, trace) => {
                let diagnostics = file
                    .err()
                    .into_iter()
                    .flatten()
                    .chain(trace.err())
                    .collect();
                return Err(Refusal {
                    sources,
                    diagnostics,
                });
            }
        };
        let Compiled {
            program,
            written,
            mut diagnostics,
        } = compile(&sources, &file, trace.as_deref());
        let is_valid = |all: &[Diagnostic]| all.iter().all(|each| each.severity != Severity::Error);
        if is_valid(&diagnostics) {
            let mut unfolder = Unfolder::new(&program);
            unfolder.may_end(&Term::initial(&program));
            diagnostics.extend(unfolder.finish(()).err());
        }
        if !is_valid(&diagnostics) {
            return Err(Refusal {
                sources,
                diagnostics,
            });
        }
        let events = (trace.iter().flatten().zip(written))
            .map(|(event, json)| (sources.excerpt(event.span).to_owned(), json.to_string()))
            .collect();
        let loaded = Loaded {
            sources,
            program,
            warnings: diagnostics,
        };
        Ok((Self(Arc::new(loaded)), events))
    }

    /// For rendering its warnings and run-time errors.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    pub(crate) fn program(&self) -> &Program {
        &self.0.program
    }
}
