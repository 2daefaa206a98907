//! A run whose moves the user chooses.

use super::walk::Walk;
use super::{Ending, Simulation};
use crate::text::{Table, ask, write_state};
use crate::view::{Actor, StateView, StepView, Wording, shorten};
use pml_engine::Move;
use pml_source::printable;
use std::io::{self, BufRead, Write};

const HELP: &str =
    "A number: take that move, Enter: a random one, u: undo, v: show the variables, q: quit";
const STATEMENT_WIDTH: usize = 60;

/// The user chooses each move, and can undo it, even after the run has ended.
pub fn simulate_interactively(
    simulation: Simulation,
    input: &mut dyn BufRead,
    out: &mut dyn Write,
) -> io::Result<Ending> {
    let wording = Wording::new(simulation.model);
    let mut random = fastrand::Rng::with_seed(simulation.seed);
    let mut taken: Vec<Move> = Vec::new();
    writeln!(out, "{HELP}")?;
    // Undoing replays the other moves from the start: a person takes few enough.
    'replay: loop {
        let Some(mut walk) = Walk::start(simulation, &wording, out)? else {
            return Ok(Ending::Violation);
        };
        for &chosen in &taken {
            walk.take(chosen);
        }
        loop {
            writeln!(out)?;
            let offer = walk.moves();
            match &offer {
                Ok(moves) => write_menu(out, &wording, moves)?,
                Err(ending) => walk.write_ending(out, *ending)?,
            }
            if matches!(offer, Err(Ending::Stopped)) {
                return Ok(Ending::Stopped);
            }
            let chosen = loop {
                let Some(command) = ask(input, out, &format!("step {}", taken.len() + 1))? else {
                    return Ok(offer.err().unwrap_or(Ending::Stopped));
                };
                match (command.as_str(), &offer) {
                    ("u", _) if taken.pop().is_some() => {
                        writeln!(out, "Undid step {}.", taken.len() + 1)?;
                        continue 'replay;
                    }
                    ("u", _) => writeln!(out, "There is nothing to undo.")?,
                    ("v", _) => write_state(out, &wording, &StateView::new(&wording, &walk.run))?,
                    (_, Err(_)) => writeln!(
                        out,
                        "The run is over. u: undo, v: show the variables, q: quit"
                    )?,
                    ("", Ok(moves)) => break moves[random.u32(..moves.len() as u32) as usize],
                    (other, Ok(moves)) => match other.parse::<usize>() {
                        Ok(number) if (1..=moves.len()).contains(&number) => {
                            break moves[number - 1];
                        }
                        _ => writeln!(out, "{HELP}")?,
                    },
                }
            };
            let effects = walk.take(chosen);
            taken.push(chosen);
            let view = StepView::of_move(&wording, &walk.run, walk.steps, chosen, effects);
            Table::new(&wording, walk.steps).write(out, &[view])?;
        }
    }
}

fn write_menu(out: &mut dyn Write, wording: &Wording, moves: &[Move]) -> io::Result<()> {
    for (index, &offered) in moves.iter().enumerate() {
        let parties = Actor::in_move(wording.model, offered).map(|(actor, id)| {
            let statement = shorten(wording.statement(id), STATEMENT_WIDTH);
            format!(
                "{}, {}: {statement}",
                wording.process(actor),
                wording.place(wording.model[id].span)
            )
        });
        let parties = parties.collect::<Vec<_>>().join("\n        with ");
        writeln!(out, "{:>4})  {}", index + 1, printable(&parties))?;
    }
    Ok(())
}
