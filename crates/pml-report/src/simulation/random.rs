//! A seeded random run.

use super::walk::Walk;
use super::{Ending, Simulation};
use crate::text::Table;
use crate::view::{StepView, Wording};
use pml_source::printable;
use std::io::{self, BufWriter, ErrorKind, Write};

/// Output waits at most this many steps in its buffer, so a reader sees a rare line soon.
const STEPS_BETWEEN_FLUSHES: usize = 4096;

/// `output` gets only what the model prints, and `log` the rest. Both are buffered here.
pub fn simulate(
    simulation: Simulation,
    output: &mut dyn Write,
    log: &mut dyn Write,
) -> io::Result<Ending> {
    let wording = Wording::new(simulation.model);
    let Some(mut walk) = Walk::start(simulation, &wording, log)? else {
        return Ok(Ending::Violation);
    };
    let mut log = BufWriter::new(log);
    let walked = wander(
        simulation,
        &wording,
        &mut walk,
        &mut BufWriter::new(output),
        &mut log,
    );
    let ending = unless_closed(walked, Ending::Stopped)?;
    unless_closed(
        walk.write_ending(&mut log, ending)
            .and_then(|()| log.flush()),
        (),
    )?;
    Ok(ending)
}

fn wander(
    simulation: Simulation,
    wording: &Wording,
    walk: &mut Walk,
    output: &mut impl Write,
    log: &mut impl Write,
) -> io::Result<Ending> {
    let mut random = fastrand::Rng::with_seed(simulation.seed);
    let mut table = simulation.trace.then(|| Table::for_any_step(wording));
    let ending = loop {
        let chosen = match walk.random_move(&mut random) {
            Ok(chosen) => chosen,
            Err(ending) => break ending,
        };
        let mut effects = walk.take(chosen);
        let printed = std::mem::take(&mut effects.printed);
        if let Some(table) = &mut table {
            table.write(
                log,
                &[StepView::of_move(
                    wording, &walk.run, walk.steps, chosen, effects,
                )],
            )?;
        }
        for text in &printed {
            output.write_all(printable(text).as_bytes())?;
        }
        // The two streams may share a terminal, where they must stay in order.
        if walk.steps.is_multiple_of(STEPS_BETWEEN_FLUSHES)
            || simulation.trace && !printed.is_empty()
        {
            log.flush()?;
            output.flush()?;
        }
    };
    output.flush()?;
    Ok(ending)
}

/// A reader that has seen enough is no error.
fn unless_closed<T>(result: io::Result<T>, closed: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(closed),
        other => other,
    }
}
