//! Writes random models, or compares the engine's results on them.

use clap::Parser;
use pml_generate::{
    BoundedTally, ClusterTally, Dialect, EngineTally, ListTally, PartsTally, ResumeTally,
    StatementTally, SymmetryTally, Tally, compare, compare_bounded, compare_cluster,
    compare_engines, compare_lists, compare_parts, compare_resumed, compare_statements,
    compare_symmetry, generate, generate_choices, generate_dynamic, generate_for_cluster,
    generate_symmetric, shrink,
};
use std::{fs, io, path::PathBuf, process::ExitCode};

/// Removing a line can make a model infinite.
const SHRINKING_STATES: usize = 20_000;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Writes FOLDER/SEED/model.pml for each seed from START up to, but not including, END
    Write {
        folder: PathBuf,
        start: u64,
        end: u64,
        /// Leave out what SPIN refuses or gets wrong
        #[arg(long)]
        spin: bool,
        /// Programs whose processes come and go
        #[arg(long, conflicts_with = "spin")]
        dynamic: bool,
    },
    /// Compares all ways of verifying the model of each seed, and lists the disagreements
    Compare {
        start: u64,
        end: u64,
        /// Pass over larger models: many small ones find more
        #[arg(long, default_value_t = 1500)]
        most_states: usize,
        /// Programs whose processes come and go
        #[arg(long)]
        dynamic: bool,
    },
    /// Compares the symbolic engine with the explicit one, on the model of each seed
    Engines {
        start: u64,
        end: u64,
        /// Programs whose processes come and go
        #[arg(long)]
        dynamic: bool,
    },
    /// Compares the searches with and without symmetry on nearly symmetric models, and prints each
    /// model on which they disagree
    Symmetry {
        start: u64,
        end: u64,
        #[arg(long, default_value_t = 150)]
        most_states: u64,
    },
    /// Makes those comparisons under a constraint, and prints each model on which they disagree
    Bounded { start: u64, end: u64 },
    /// Compares a search that is stopped and resumed in a state folder with one in memory, on three models
    /// of each seed
    Resume { start: u64, end: u64 },
    /// Compares fairness to statements with the oracle, on four kinds of model for each seed, and
    /// prints each model on which they disagree
    Statements {
        start: u64,
        end: u64,
        #[arg(long, default_value_t = 300)]
        most_states: usize,
    },
    /// Compares a cluster on loopback with one machine, and prints each model on which they disagree
    Cluster {
        start: u64,
        end: u64,
        #[arg(long, default_value_t = 1500)]
        most_states: u64,
    },
    /// Compares quantified formulas that are checked part by part with the same checked whole
    Parts { start: u64, end: u64 },
    /// Compares the lists of all violations, and prints each model on which they disagree
    Lists { start: u64, end: u64 },
    /// Prints as little of a model as still shows its disagreement
    Shrink { model: PathBuf },
}

fn model(seed: u64, dialect: Dialect, dynamic: bool) -> String {
    if dynamic {
        generate_dynamic(seed)
    } else {
        generate(seed, dialect)
    }
}

fn main() -> io::Result<ExitCode> {
    let mut agreed = true;
    match Command::parse() {
        Command::Write {
            folder,
            start,
            end,
            spin,
            dynamic,
        } => {
            let dialect = if spin { Dialect::Spin } else { Dialect::Full };
            for seed in start..end {
                let folder = folder.join(seed.to_string());
                fs::create_dir_all(&folder)?;
                fs::write(folder.join("model.pml"), model(seed, dialect, dynamic))?;
            }
        }
        Command::Compare {
            start,
            end,
            most_states,
            dynamic,
        } => {
            let mut tally = Tally::default();
            for seed in start..end {
                if let Err(disagreement) = compare(
                    &model(seed, Dialect::Full, dynamic),
                    most_states,
                    Some(seed),
                    &mut tally,
                ) {
                    println!("seed {seed}: {disagreement}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Engines {
            start,
            end,
            dynamic,
        } => {
            let mut tally = EngineTally::default();
            for seed in start..end {
                if let Err(disagreement) =
                    compare_engines(&model(seed, Dialect::Full, dynamic), &mut tally)
                {
                    println!("seed {seed}: {disagreement}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Symmetry {
            start,
            end,
            most_states,
        } => {
            let mut tally = SymmetryTally::default();
            for model in (start..end).map(generate_symmetric) {
                if let Err(disagreement) = compare_symmetry(&model, most_states, &mut tally) {
                    println!("// {disagreement}\n{model}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Bounded { start, end } => {
            let mut tally = BoundedTally::default();
            for seed in start..end {
                if let Err((disagreement, model)) = compare_bounded(seed, &mut tally) {
                    println!("// seed {seed}: {disagreement}\n{model}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Resume { start, end } => {
            let mut tally = ResumeTally::default();
            for seed in start..end {
                for model in [
                    generate(seed, Dialect::Full),
                    generate_dynamic(seed),
                    generate_symmetric(seed),
                ] {
                    if let Err(disagreement) = compare_resumed(&model, seed, &mut tally) {
                        println!("// seed {seed}: {disagreement}\n{model}");
                        agreed = false;
                    }
                }
            }
            println!("{tally:?}");
        }
        Command::Statements {
            start,
            end,
            most_states,
        } => {
            let full = |seed| generate(seed, Dialect::Full);
            for models in [generate_choices, full, generate_symmetric, generate_dynamic] {
                let mut tally = StatementTally::default();
                for (seed, model) in (start..end).map(|seed| (seed, models(seed))) {
                    if let Err(disagreement) =
                        compare_statements(&model, most_states, seed, &mut tally)
                    {
                        println!("// {disagreement}\n{model}");
                        agreed = false;
                    }
                }
                println!("{tally:?}");
            }
        }
        Command::Cluster {
            start,
            end,
            most_states,
        } => {
            let mut tally = ClusterTally::default();
            for seed in start..end {
                let model = generate_for_cluster(seed);
                if let Err(disagreement) =
                    compare_cluster(&model, most_states, seed / 3, &mut tally)
                {
                    println!("// seed {seed}: {disagreement}\n{model}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Parts { start, end } => {
            let mut tally = PartsTally::default();
            for model in (start..end).map(generate_symmetric) {
                if let Err(disagreement) = compare_parts(&model, 150, &mut tally) {
                    println!("// {disagreement}\n{model}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Lists { start, end } => {
            let mut tally = ListTally::default();
            let models = |seed| {
                [
                    generate(seed, Dialect::Full),
                    generate_dynamic(seed),
                    generate_symmetric(seed),
                ]
            };
            for model in (start..end).flat_map(models) {
                if let Err(disagreement) = compare_lists(&model, &mut tally) {
                    println!("// {disagreement}\n{model}");
                    agreed = false;
                }
            }
            println!("{tally:?}");
        }
        Command::Shrink { model } => {
            let text = fs::read_to_string(model)?;
            let disagreement = |text: &str| {
                compare(text, SHRINKING_STATES, None, &mut Tally::default())
                    .and_then(|()| compare_engines(text, &mut EngineTally::default()))
                    .err()
            };
            if let Some(first) = disagreement(&text) {
                let small = shrink(&text, |text| {
                    disagreement(text).is_some_and(|it| it.about == first.about)
                });
                println!("// {}\n{small}", disagreement(&small).unwrap_or(first));
                agreed = false;
            }
        }
    }
    Ok(if agreed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
