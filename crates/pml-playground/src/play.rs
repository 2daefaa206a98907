//! A run whose moves the user chooses. Each request takes them all again: a person makes few.

use crate::check::page;
use crate::project::Project;
use pml_check::Error;
use pml_report::Explanation;
use serde_json::{Value, json};

pub fn play(project: &Project, moves: &[usize]) -> Result<Value, Error> {
    let checker = project.request()?.safety().load()?;
    // The page makes the random choices, so that a link can hold them.
    let mut session = checker.session(0)?;
    if let Some(index) = moves.iter().position(|&offer| !session.take(offer)) {
        return Err(Error::new(format!(
            "move {} of this run is not on offer",
            index + 1
        )));
    }
    // A run that ends in a `d_step` that was given up cannot be drawn. Its conclusion says so.
    let run = session.counterexample().ok();
    let explanation = run
        .as_ref()
        .and_then(|run| Explanation::new(checker.subject(), run, false).ok());
    let no_verdicts = checker.outcome(Vec::new(), &project.assumptions()?);
    Ok(json!({
        "steps": session.steps(),
        "offers": session.offers(),
        "blocked": session.blocked(),
        "conclusion": session.conclusion(),
        "page": page(|out| pml_report::write_html(out, "", no_verdicts.verdicts(), explanation.as_slice())),
    }))
}
