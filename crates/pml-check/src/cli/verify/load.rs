//! Loads every model before any is verified, since bad input means that nothing is.

use super::arguments::Arguments;
use super::instance::{Instance, name_run, page_paths};
use super::sweep;
use crate::cli::files::Inputs;
use crate::cli::model::{Define, with_defines};
use crate::cli::pages;
use pml_check::Error;
use std::path::Path;

pub fn instances(arguments: &Arguments) -> Result<Vec<Instance>, Error> {
    let combinations = match arguments.is_sweep() {
        true => sweep::combinations(&arguments.search.sweep).map_err(Error::new)?,
        false => vec![Vec::new()],
    };
    let load = |swept: Vec<Define>| match with_defines(arguments.request(), &swept).load() {
        Ok(checker) => Ok(Instance::new(swept, checker)),
        Err(error) => Err(with_help_for_formula(
            name_run(error, &swept),
            &arguments.model.path,
        )),
    };
    let instances: Vec<_> = (combinations.into_iter().map(load)).collect::<Result<_, _>>()?;
    if let Some(page) = &arguments.output.html {
        let inputs = Inputs::new(instances.iter().flat_map(|it| it.checker.inputs()));
        for path in page_paths(&instances, page) {
            pages::check(&path, &inputs)?;
        }
    }
    Ok(instances)
}

fn with_help_for_formula(mut error: Error, model: &Path) -> Error {
    let text = model.to_string_lossy();
    if !model.exists() && ["[]", "<>", " U "].iter().any(|part| text.contains(part)) {
        let help = "to translate a formula, as `spin -f` does, use \
            `pml-check ltl FORMULA --format never`";
        error.diagnostics[0].help = Some(help.to_owned());
    }
    error
}
