//! The checks that a model states, each at the text that states it.

use crate::Location;
use crate::analysis::Analysis;
use pml_syntax::NameKind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// At the first process.
    Safety,
    /// An `ltl` block or a never claim.
    Claim(String),
    /// At the first `accept` label of a process.
    Accept,
    /// At the first `progress` label.
    Progress,
}

impl Check {
    pub fn name(&self) -> &str {
        match self {
            Self::Safety => "safety",
            Self::Claim(name) => name,
            Self::Accept => "accept",
            Self::Progress => "progress",
        }
    }
}

impl Analysis {
    pub fn checks(&self) -> Vec<(Check, Location)> {
        let definitions = &self.names.definitions;
        let mut checks: Vec<(Check, Location)> = Vec::new();
        for (definition, owner) in definitions.iter().zip(&self.names.owners) {
            let in_claim = owner.is_some_and(|it| definitions[it].kind == NameKind::Property);
            let check = match definition.kind {
                NameKind::Proctype => Check::Safety,
                NameKind::Property => Check::Claim(definition.name.clone()),
                NameKind::Label if in_claim => continue,
                NameKind::Label if definition.name.starts_with("accept") => Check::Accept,
                NameKind::Label if definition.name.starts_with("progress") => Check::Progress,
                _ => continue,
            };
            if checks.iter().all(|(earlier, _)| *earlier != check) {
                checks.extend(self.location(definition.span).map(|at| (check, at)));
            }
        }
        checks
    }
}
