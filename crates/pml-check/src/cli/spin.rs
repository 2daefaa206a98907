//! What to tell someone who types a flag of SPIN's.

use pml_source::Diagnostic;

const REPLAY: &str = "`pml-check replay MODEL` shows the newest trail, with each step and value";

/// By how the flag starts, so a longer spelling comes before a shorter one.
const FLAGS: &[(&[&str], &str)] = &[
    (
        &["search", "run"],
        "`pml-check MODEL` compiles and searches in one go",
    ),
    (&["replay"], REPLAY),
    (
        &["safety", "noclaim"],
        "use `--safety`, which ignores claims",
    ),
    (&["ltl"], "use `--ltl NAME`"),
    (&["np"], "use `--progress`"),
    (
        &["noreduce", "o"],
        "`--no-reduce` turns every reduction off",
    ),
    (&["bitstate", "bitspace"], "use `--bitstate`"),
    (
        &["swarm", "biterate", "RS"],
        "run `--bitstate --seed N` with many seeds",
    ),
    (&["bfspar"], "use `--threads N`"),
    (&["bfs"], "trails are shortened by default"),
    (
        &["collapse", "hc"],
        "states are always compressed exactly; `--bitstate` is the lossy search",
    ),
    (&["t", "k", "C", "S"], REPLAY),
    (
        &["p", "g", "s", "r", "v"],
        "`pml-check replay MODEL` and `pml-check simulate MODEL --trace` show each \
    step, with its messages and values",
    ),
    (
        &["T", "B"],
        "`pml-check replay MODEL --print-only` gives just what the model prints",
    ),
    (
        &["c", "e"],
        "`--all-violations[=N]` gives a trail for each violating state",
    ),
    (
        &["i"],
        "trails are shortened by default; to choose each move, use `pml-check simulate \
        MODEL --interactive`",
    ),
    (
        &["b"],
        "there is no depth limit: a search that is cut short says `incomplete`, and exits \
        with 3",
    ),
    (&["n"], "a seed is `pml-check simulate MODEL --seed N`"),
    (
        &["u"],
        "a bound on steps is `pml-check simulate MODEL --steps N`",
    ),
    (
        &["F"],
        "`--properties FILE` checks a file's formulas; `pml-check ltl` translates one",
    ),
    (&["Q"], "the limit on time is `--max-time 90s`"),
    (
        &["M", "G"],
        "`--html FILE` draws a sequence diagram; `--max-memory 4G` sizes a search",
    ),
    (
        &["d"],
        "`pml-check graph MODEL` draws each process's control flow",
    ),
    (
        &["q"],
        "to require empty channels in the end, state it, as in `--ltl '<> [] empty(c)'`",
    ),
    (&["U"], "a macro is defined only by `-D` or by the model"),
    (
        &["x", "X", "P", "O", "J", "L", "j", "z"],
        "it is not needed",
    ),
];

/// For a command line that was not understood: our equivalent of its first flag of SPIN's.
pub fn advice(words: &[&str]) -> Option<Diagnostic> {
    let flags = words.iter().filter_map(|word| word.strip_prefix('-'));
    let mut foreign = flags.filter(|&flag| !flag.starts_with('-') && flag != "n");
    foreign.find_map(|flag| {
        let starts = |spellings: &[&str]| spellings.iter().any(|each| flag.starts_with(each));
        let (_, help) = FLAGS.iter().find(|(spellings, _)| starts(spellings))?;
        let message = format!("`-{flag}` is a flag of spin or pan, which pml-check does not take");
        Some(Diagnostic::error(message).help(*help))
    })
}

/// For `-mN` and `-wN`, which are taken and ignored.
pub fn sizing_note(flag: char) -> String {
    format!("`-{flag}` is not needed: there is no depth limit, and no table to size")
}
