//! A file's definitions, as a tree.

use crate::Range;
use crate::analysis::{Analysis, bytes};
use pml_syntax::NameKind;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub kind: NameKind,
    pub signature: String,
    /// Of the name, within `extent`.
    pub range: Range,
    pub extent: Range,
    pub children: Vec<Heading>,
}

impl Analysis {
    pub fn outline(&self, path: &Path) -> Vec<Heading> {
        let Some(file) = self.file(path) else {
            return Vec::new();
        };
        let mut top = Vec::new();
        let mut children = vec![Vec::new(); self.names.definitions.len()];
        for (id, definition) in self.names.definitions.iter().enumerate().rev() {
            if definition.span.file != file.id || definition.kind == NameKind::Parameter {
                continue;
            }
            children[id].reverse();
            let heading = Heading {
                name: definition.name.clone(),
                kind: definition.kind,
                signature: definition.signature.clone(),
                range: file.lines.range(bytes(definition.span)),
                extent: file.lines.range(bytes(definition.extent)),
                children: std::mem::take(&mut children[id]),
            };
            match self.names.owners[id] {
                Some(owner) => children[owner].push(heading),
                None => top.push(heading),
            }
        }
        top.reverse();
        top
    }
}
