//! What to tell someone who types a flag of SPIN's. The flags are those of `spin --` and `pan --`,
//! in version 6.5.2. Where the two give one letter different meanings, the advice covers both.

use pml_source::Diagnostic;

const REPLAY: &str = "`pml-check replay MODEL [TRAIL]` shows a trail, with each step and value";

/// Spellings, and their advice. `#` stands for a number and `*` for any text. The first match wins.
const FLAGS: &[(&str, &str)] = &[
    (
        "search run",
        "`pml-check MODEL` compiles and searches in one go",
    ),
    ("safety", "use `--safety`"),
    ("noclaim", "use `--safety`, which ignores claims"),
    ("ltl", "use `--ltl NAME`"),
    ("np", "use `--progress`"),
    (
        "noreduce o1 o2 o3",
        "`--no-reduce` turns every reduction off",
    ),
    (
        "o4 o5 S1 S2 W",
        "it tunes how pan is built, and there is no pan to build",
    ),
    (
        "o6",
        "there is no equivalent: priorities have the meaning that they have had since SPIN 6.2",
    ),
    (
        "o7",
        "there is no equivalent: a line's end can stand for `;`, as it has since SPIN 6.3",
    ),
    (
        "O",
        "there is no equivalent: a variable belongs to its block, so declare it outside to share it",
    ),
    (
        "J",
        "there is no equivalent: of nested `unless`es the outer escape wins, so a model written \
        for `-J` must nest them the other way",
    ),
    ("bit bitstate bitspace", "use `--bitstate`"),
    (
        "swarm* biterate*",
        "run `--bitstate --seed N` with many seeds",
    ),
    (
        "h# hash rhash RS# p_* t_reverse",
        "`--bitstate --seed N` varies the hashes and the order; an exhaustive search needs neither",
    ),
    (
        "k#",
        "`--bitstate` chooses the bits for each state itself; `--max-memory` sizes it",
    ),
    (
        "bfspar dfspar",
        "the cores are used by default; `--threads N` says how many",
    ),
    (
        "bfs I",
        "trails are shortened by default; here `-I DIR` names a folder for `#include`",
    ),
    (
        "bcs L#",
        "there is no bound on context switches; `--bitstate` is the partial search",
    ),
    (
        "collapse hc hc#",
        "states are always compressed exactly; `--bitstate` is the lossy search",
    ),
    (
        "link",
        "there is no equivalent: embedded C is not supported",
    ),
    ("pp", "there is no equivalent: models are not reformatted"),
    ("replay t t# r# k", REPLAY),
    (
        "j#",
        "`pml-check replay MODEL --interactive` moves to any step of a trail",
    ),
    (
        "p g s r v w C P#",
        "`pml-check replay MODEL` and `pml-check simulate MODEL --trace` show each step, with its \
        messages and values",
    ),
    (
        "T B S",
        "`pml-check replay MODEL --print-only` and `pml-check simulate MODEL` print just what the \
        model prints",
    ),
    (
        "x",
        "a new trail replaces that of the same model and check; to keep it, use `--trail-dir DIR` \
        or `--no-trail`",
    ),
    (
        "c#",
        "`--all-violations[=N]` gives a trail for each violating state",
    ),
    (
        "c",
        "`--html FILE` draws the messages of a trail, with a column for each process",
    ),
    (
        "e",
        "for pan's, `--all-violations` gives a trail for each violating state; spin's product of \
        claims has no equivalent",
    ),
    ("L", "there is no equivalent: each claim is checked apart"),
    (
        "i",
        "trails are shortened by default; to choose each move, use `pml-check simulate MODEL \
        --interactive`",
    ),
    (
        "b",
        "there is no depth limit: a search that is cut short says `incomplete`, and exits with 3",
    ),
    (
        "m",
        "there is no equivalent of spin's: a send to a full channel blocks, so write the loss \
        into the model",
    ),
    ("n#", "a seed is `pml-check simulate MODEL --seed N`"),
    (
        "u#",
        "a bound on steps is `pml-check simulate MODEL --steps N`",
    ),
    (
        "F",
        "`--properties FILE` checks a file of `ltl` blocks; `pml-check ltl` translates a formula",
    ),
    ("Q#", "the limit on time is `--max-time`, as in `10m`"),
    ("M", "`--html FILE` draws a sequence diagram"),
    (
        "M# G#",
        "`--bitstate --max-memory 4G` sizes a bitstate search",
    ),
    (
        "d D",
        "`pml-check graph MODEL` draws each process's control flow",
    ),
    (
        "q",
        "there is no equivalent: assert `empty(c)` where the last process ends",
    ),
    ("q#", "there is no equivalent: a trace shows every channel"),
    ("U*", "a macro is defined only by `-D` or by the model"),
    (
        "P* E-*",
        "the preprocessor is built in, and takes `-D` and `-I`",
    ),
    (
        "X Y Z",
        "it serves iSpin; `--json` gives the results to a program",
    ),
];

/// Our equivalent of `word`, if it is a flag of SPIN's.
pub fn advice(word: &str) -> Option<Diagnostic> {
    let flag = word.strip_prefix('-')?;
    let is_spelt = |spellings: &str| spellings.split(' ').any(|each| matches(each, flag));
    let (_, help) = FLAGS.iter().find(|(spellings, _)| is_spelt(spellings))?;
    let message = format!("`{word}` is a flag of spin or pan, which pml-check does not take");
    Some(Diagnostic::error(message).help(*help))
}

fn matches(spelling: &str, flag: &str) -> bool {
    let stem = spelling.trim_end_matches(['#', '*']);
    (flag.strip_prefix(stem)).is_some_and(|rest| match &spelling[stem.len()..] {
        "#" => rest.parse::<u64>().is_ok(),
        "*" => true,
        _ => rest.is_empty(),
    })
}

/// For `-mN` and `-wN`, which are taken and ignored.
pub fn sizing_note(flag: char) -> String {
    format!("`-{flag}` is not needed: there is no depth limit, and no table to size")
}
