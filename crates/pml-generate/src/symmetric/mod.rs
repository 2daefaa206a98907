//! Random models with interchangeable processes. About a third have one statement that breaks that.

mod compare;
mod parts;
mod themes;

pub use compare::{SymmetryTally, compare_symmetry};
pub use parts::{PartsTally, compare_parts};

use fastrand::Rng;
use themes::{COMMON, THEMES, Theme};

/// The same seed always gives the same text.
pub fn generate_symmetric(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut themes = vec![&THEMES[random.usize(..THEMES.len())]];
    let other = &THEMES[random.usize(..THEMES.len())];
    themes.extend((random.u8(..6) == 0 && other.globals != themes[0].globals).then_some(other));
    let (workers, first) = ([2, 2, 2, 3, 3, 3, 3, 3][random.usize(..8)], random.u8(..2));
    let mut generator = Generator {
        breaks: random.u8(..3) == 0,
        ids: first..first + workers,
        random,
        themes,
        labels: Vec::new(),
    };
    let text = generator.model();
    format!("// Seed {seed}\n{}", generator.expand(&text))
}

struct Generator {
    random: Rng,
    themes: Vec<&'static Theme>,
    ids: std::ops::Range<u8>,
    /// Whether a statement that breaks the symmetry is still to come.
    breaks: bool,
    /// Those that the proctype being written has.
    labels: Vec<&'static str>,
}

impl Generator {
    fn model(&mut self) -> String {
        let (first, workers) = (self.ids.start, self.ids.len() as u8);
        let globals: String = self.themes.iter().map(|it| it.globals).collect();
        let mut text = format!(
            "#define LO {first}\n#define HI {}\n#define S {}\nbit g, done;\n{globals}\n",
            self.ids.end - 1,
            self.ids.end
        );
        // Now and then the code is symmetric, and the start is not.
        if self.chance(15) {
            text = text.replacen("= 255;", "= LO;", 1);
        }
        let servers = [0, 0, 0, 0, 1, 1, 1, 2][self.random.usize(..8)];
        let server = self.proctype(&format!("active [{servers}] proctype server()"), "", None);
        let (is_server_first, is_run) = (self.chance(50), self.chance(35));
        let is_server_first = is_server_first || is_run;
        let oldest = servers * u8::from(is_server_first) + u8::from(is_run);
        let from_pid = format!("(_pid - {oldest} + LO)");
        let workers_text = match (is_run, self.chance(50)) {
            (true, true) => self.proctype("proctype worker(byte me)", "", Some("me")),
            (true, false) => self.proctype("proctype worker(byte me)", "", Some(&from_pid)),
            (false, is_named) => {
                let (head, me) = (
                    format!("active [{workers}] proctype worker()"),
                    format!("byte me = {from_pid};"),
                );
                self.proctype(&head, &me, Some(if is_named { "me" } else { &from_pid }))
            }
        };
        let server = if servers == 0 { "" } else { &server };
        text += &match is_server_first {
            true => format!("{server}{workers_text}"),
            false => format!("{workers_text}{server}"),
        };
        if is_run {
            let start = self.pick(&[
                "atomic { for (i : LO .. HI) { run worker(i) } }",
                "atomic { «;|run worker(#)» }",
                "atomic { «;|run worker(#)» }",
                "«;|run worker(#)»",
            ]);
            let wait = self
                .pick(&["", "", &format!("; end: _nr_pr == {oldest} -> done = 1")])
                .to_owned();
            text += &format!("init {{ byte i; {start}{wait} }}\n");
        }
        text + &self.properties(oldest)
    }

    fn proctype(&mut self, head: &str, declaration: &str, id: Option<&str>) -> String {
        self.labels.clear();
        let locals: String = self.themes.iter().map(|it| it.locals).collect();
        let (count, shape) = (
            self.random.usize(2..5) - usize::from(id.is_none()),
            self.random.u8(..10),
        );
        let is_sequence = (5..9).contains(&shape);
        let mut statements: Vec<_> = (0..count.min(if is_sequence { 3 } else { 4 }))
            .map(|_| self.statement(id))
            .collect();
        // A loop may offer only one `else`.
        let offers_else = |it: &&mut String| {
            it.trim_start_matches("atomic { ").starts_with("if") && it.contains("else")
        };
        for statement in statements.iter_mut().filter(offers_else).skip(1) {
            statement.insert_str(0, "skip; ");
        }
        for label in ["here", "progress", "accept", "end"] {
            if self.chance(20) {
                let at = self.random.usize(..statements.len());
                statements[at] += &format!("; {label}: g = g");
                self.labels.push(label);
            }
        }
        let body = match shape {
            0..5 => format!("do\n:: {}\nod", statements.join("\n:: ")),
            5..7 => format!("do\n:: {}\nod", statements.join(";\n")),
            7..9 => statements.join(";\n"),
            _ => format!("do\n:: {}\n:: break\nod", statements.join("\n:: ")),
        };
        format!("{head} {{\n{declaration} byte i, j; {locals}\n{body}\n}}\n")
    }

    fn statement(&mut self, id: Option<&str>) -> String {
        loop {
            let (theme, breaks) = (self.theme(), self.breaks && self.chance(40));
            let statement = self.pick(if breaks {
                theme.breaking
            } else {
                theme.symmetric
            });
            if id.is_some() || !statement.contains('$') {
                self.breaks &= !(breaks && id.is_some());
                return statement.replace('$', id.unwrap_or_default());
            }
        }
    }

    fn properties(&mut self, oldest: u8) -> String {
        let mut text = String::new();
        for number in 0..4 {
            let formula = self.pick(&[
                "<> (P)",
                "[] <> (P)",
                "[] <> (P)",
                "<> [] (P)",
                "[] ((P) -> <> (Q))",
                "[] ((P) -> <> !(P))",
                "[] <> (P) -> [] <> (Q)",
                "(P) U (Q)",
                "[] <> ((P) && X (Q))",
            ]);
            let (p, q) = (self.condition(oldest), self.condition(oldest));
            text += &format!(
                "ltl f{number} {{ {} }}\n",
                formula.replace('P', &p).replace('Q', &q)
            );
        }
        let (p, q) = (self.condition(oldest), self.condition(oldest));
        text += &format!("ltl invariant {{ [] (({p}) -> ({q})) }}\n");
        if self.chance(30) {
            text += &format!("never {{ do :: true :: {p} -> break od; accept: do :: {p} od }}\n");
        }
        text
    }

    fn condition(&mut self, oldest: u8) -> String {
        if self.labels.contains(&"here") && self.chance(30) {
            return format!(
                "worker[{}]@here",
                oldest + self.random.u8(..self.ids.len() as u8)
            );
        }
        let theme = self.theme();
        self.pick(theme.conditions).to_owned()
    }

    fn theme(&mut self) -> &'static Theme {
        match self.chance(20) {
            true => &COMMON,
            false => self.themes[self.random.usize(..self.themes.len())],
        }
    }

    /// Writes each `«separator|part»` out for every id.
    fn expand(&self, template: &str) -> String {
        let mut pieces = template.split(['«', '»']);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        while let (Some(repeated), Some(after)) = (pieces.next(), pieces.next()) {
            let bars = repeated
                .find('|')
                .map(|at| at + repeated[at..].bytes().take_while(|&it| it == b'|').count());
            let (separator, part) =
                repeated.split_at(bars.expect("a repeated part has a separator"));
            let parts: Vec<_> = self
                .ids
                .clone()
                .map(|id| part.replace('#', &id.to_string()))
                .collect();
            text += &(parts.join(&format!(" {} ", &separator[..separator.len() - 1])) + after);
        }
        text
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<'o>(&mut self, options: &[&'o str]) -> &'o str {
        options[self.random.usize(..options.len())]
    }
}
