//! Why a state space is large: a table of its parts, and advice for a search that was cut short.

use super::Verdicts;
use super::prose::write_paragraph;
use super::style::{FAINT, NOTABLE, PLAIN, paint};
use super::symmetry;
use crate::profile::{name, owner};
use crate::view::{count, join_words, large_number};
use pml_engine::{BigUint, CheckResult, Growth, Part, PartProfile, Profile};
use pml_model::{Initial, Model};
use std::io::{self, Write};

/// The parts that a search which was cut short names.
const NAMED: usize = 3;
/// How far from its start the constraint that is suggested lets a variable go.
const SUGGESTED_RANGE: i32 = 10;

/// A table for each search whose profile was asked for. `run` says which of a sweep it is.
pub fn write_profiles(out: &mut dyn Write, verdicts: &Verdicts, run: &str) -> io::Result<()> {
    let mut searches: Vec<(&Profile, Vec<&CheckResult>)> = Vec::new();
    for result in verdicts.results {
        let Some(profile) = result.profile.as_ref().filter(|it| it.was_asked_for) else {
            continue;
        };
        let same = |it: &&mut (&Profile, Vec<&CheckResult>)| {
            it.0 == profile && it.1[0].states() == result.states()
        };
        match searches.iter_mut().find(same) {
            Some((_, results)) => results.push(result),
            None => searches.push((profile, vec![result])),
        }
    }
    for (profile, results) in searches {
        let names = (results.iter()).map(|it| it.check.name(verdicts.model).to_owned());
        let heading = format!(
            "Values in the states that were stored{} for {}{run}:",
            symmetry::qualifier(results[0]),
            join_words(names, "and"),
        );
        writeln!(out)?;
        write_paragraph(out, 0, &heading)?;
        write_table(out, verdicts.model, profile)?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, model: &Model, profile: &Profile) -> io::Result<()> {
    let (varying, constant) = profile.parts.split_at(varying(profile).len());
    let rows = Vec::from_iter((varying.iter()).map(|it| (amount(it), full_name(model, it), it)));
    let a = rows.iter().map(|it| it.0.len()).max().unwrap_or(0);
    let b = rows.iter().map(|it| it.1.len()).max().unwrap_or(0);
    for (amount, name, part) in rows {
        let suspicion = match part.growth {
            None => String::new(),
            Some(Growth::Wraps) => paint(NOTABLE, ", may wrap around"),
            Some(Growth::Rises | Growth::Falls) => paint(NOTABLE, ", seems unbounded"),
        };
        let name = paint(PLAIN, &format!("{name:b$}"));
        let what = paint(FAINT, &describe(model, part));
        writeln!(out, "  {amount:>a$}  {name}  {what}{suspicion}")?;
    }
    if constant.is_empty() {
        return Ok(());
    }
    let names = join_words(constant.iter().map(|it| quoted(model, it)), "and");
    write_paragraph(out, 2, &format!("Only one value was seen in {names}."))
}

fn describe(model: &Model, profile: &PartProfile) -> String {
    let (least, greatest) = (profile.range.clone()).map_or((0, 0), |it| it.into_inner());
    let what = match profile.part {
        Part::Process(_) => return "where these processes are".to_owned(),
        Part::Variable(id) => match model[id].elements() {
            1 => format!("variable, from {least} to {greatest}"),
            length => format!("array of {length}, each from {least} to {greatest}"),
        },
        Part::Channel(id) => {
            let room = count(capacity(model, profile.part), "message");
            match model[id].elements() {
                1 => format!("channel, with up to {greatest} of {room}"),
                length => format!("{length} channels, each with up to {greatest} of {room}"),
            }
        }
    };
    match owner(model, profile.part) {
        Some(_) => format!("{what}, in one process"),
        None => what,
    }
}

/// For a search that was cut short, if some variable seems to grow for ever.
pub fn endless_growth(model: &Model, profile: &Profile) -> Option<String> {
    let is_endless = |it: &&PartProfile| matches!(it.growth, Some(Growth::Rises | Growth::Falls));
    let endless = Vec::from_iter(profile.parts.iter().filter(is_endless));
    let is_global_number = |part| match part {
        Part::Variable(id) => model[id].owner.is_none() && model[id].elements() == 1,
        Part::Channel(_) | Part::Process(_) => false,
    };
    let boundable = endless.iter().filter(|it| is_global_number(it.part));
    let bound = boundable.min_by_key(|it| it.part).and_then(|it| {
        let (name, range) = (name(model, it.part), it.range.as_ref()?);
        Some(match it.growth? {
            Growth::Falls => format!("{name} >= {}", range.end() - SUGGESTED_RANGE),
            _ => format!("{name} <= {}", range.start() + SUGGESTED_RANGE),
        })
    });
    let (seem, them) = match endless.len() {
        0 => return None,
        1 => ("seems", "it"),
        _ => ("seem", "them"),
    };
    Some(format!(
        "{} {seem} to grow without bound, and then no limit is enough. Bound {them} in the model, as by counting modulo a constant, or search only the states within a bound, with `--constraint '{}'`.",
        join_words(endless.iter().map(|it| quoted(model, it)), "and"),
        bound.as_deref().unwrap_or("EXPR"),
    ))
}

/// For a search that was cut short: the parts with the most values, and what might shrink them.
pub fn largest(model: &Model, profile: &Profile) -> Option<String> {
    let parts = varying(profile);
    let named =
        (parts.iter().take(NAMED)).map(|it| format!("{} ({})", quoted(model, it), amount(it)));
    let mut text = format!("The most values are in {}.", join_words(named, "and"));
    let wraps = parts.iter().find(|it| it.growth == Some(Growth::Wraps));
    let largest = wraps.or(parts.first())?;
    if endless_growth(model, profile).is_none() {
        text += &format!(" {}", remedy(model, largest));
    }
    if !profile.was_asked_for {
        text += " `--profile` shows all parts.";
    }
    Some(text)
}

fn remedy(model: &Model, profile: &PartProfile) -> String {
    let (name, room) = (quoted(model, profile), capacity(model, profile.part));
    let longest = profile.range.as_ref().map_or(0, |it| *it.end());
    match profile.part {
        Part::Variable(_) if profile.growth == Some(Growth::Wraps) => format!(
            "{name} takes nearly every value of its type: if it counts until it wraps around, count modulo a small constant, or bound it with `--constraint`."
        ),
        Part::Variable(id) if model[id].elements() > 1 => format!(
            "Give {name} fewer elements or fewer values, and reset those that are no longer needed."
        ),
        Part::Variable(_) => {
            format!("Give {name} fewer values, and reset it once it is no longer needed.")
        }
        Part::Channel(_) if longest > 1 => format!(
            "Give {name} room for fewer messages (it holds up to {longest} of {room}), or send in order with `!!` if their order does not matter."
        ),
        Part::Channel(_) => format!("Send fewer different messages on {name}."),
        Part::Process(id) => format!(
            "Start fewer processes of `{}`, or join the steps that others need not see apart with `atomic`.",
            model[id].name
        ),
    }
}

fn varying(profile: &Profile) -> &[PartProfile] {
    let one = BigUint::from(1_u8);
    &profile.parts[..profile.parts.partition_point(|it| it.values > one)]
}

fn capacity(model: &Model, part: Part) -> u32 {
    match part {
        Part::Channel(id) if let Initial::Channels(ty) = &model[id].initial => ty.capacity,
        _ => 0,
    }
}

/// A local is written as a remote reference to it is.
fn full_name(model: &Model, profile: &PartProfile) -> String {
    let name = name(model, profile.part);
    owner(model, profile.part).map_or(name.clone(), |owner| format!("{owner}:{name}"))
}

fn quoted(model: &Model, profile: &PartProfile) -> String {
    let name = full_name(model, profile);
    match profile.part {
        Part::Process(_) => format!("the locations of `{name}`"),
        Part::Variable(_) | Part::Channel(_) => format!("`{name}`"),
    }
}

fn amount(profile: &PartProfile) -> String {
    let at_least = if profile.is_partial { "at least " } else { "" };
    let about = if profile.is_estimate { "about " } else { "" };
    format!("{at_least}{about}{}", large_number(&profile.values))
}
