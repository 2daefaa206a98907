//! Variables, values and conditions inside a process.

use super::{Feature::*, Generator};

impl Generator {
    pub(super) fn variable(&mut self) -> String {
        if self.chance(self.sharing) {
            self.pick(&["g0", "g0", "g1"]).into()
        } else if self.uses(Trespass, 8) {
            let other = self.random.usize(..self.proctypes);
            let index = self.pick(&["a", "g0", "(_pid + 1) % 2", "fixed"]);
            self.pick(&[
                format!("m{other}"),
                format!("own[{other}]"),
                format!("own[{index}]"),
            ])
        } else if self.uses(Data, 25) {
            let record = self.pick(&["record", "record", "table[_pid % 2]", "table[a % 2]"]);
            let field = self.pick(&["flag", "narrow", "cells[0]", "cells[b % 2]"]);
            format!("{record}.{field}")
        } else if self.uses(Hidden, 15) {
            "secret".into()
        } else if self.uses(Faults, 10) {
            "pair[a]".into()
        } else {
            let own = format!("m{}", self.current);
            self.pick(&[
                "a",
                "a",
                "a",
                "a",
                "b",
                &own,
                &own,
                "own[_pid]",
                "pair[a % 2]",
            ])
            .into()
        }
    }

    pub(super) fn expression(&mut self) -> String {
        let (variable, value) = (self.variable(), self.value());
        match self.random.u8(..20) {
            0..8 => value.to_string(),
            8..12 => variable,
            12..15 => format!("({variable} + 1) % 3"),
            15 => format!("({variable} == {value} -> {} : 1)", self.variable()),
            16 => self.pick(&["_pid % 3", "fixed", "k"]).into(),
            17 if self.has(Queries) => format!("len({})", self.any_channel()),
            18 if self.has(Faults) && self.is_full() => format!("2 / {variable}"),
            19 if self.has(Timeout) && self.is_full() => "timeout".into(),
            _ => format!("!{variable}"),
        }
    }

    /// For a guard.
    pub(super) fn condition(&mut self) -> String {
        let first = self.test();
        match self.random.u8(..10) {
            0 => format!("{first} && {}", self.test()),
            1 => format!("{first} || {}", self.test()),
            _ => first,
        }
    }

    fn test(&mut self) -> String {
        if self.uses(Queries, 45) {
            self.channel_test()
        } else if self.uses(Timeout, 20) {
            "timeout".into()
        } else if self.uses(ProcessCount, 25) {
            format!(
                "_nr_pr {} {}",
                self.pick(&["==", "<=", ">"]),
                self.random.u8(1..4)
            )
        } else if self.uses(Remote, 25) {
            let other = self.random.usize(..=self.current);
            // SPIN must have read the label already.
            let landmarks = self.landmarks.iter().filter(|it| it.0 == other).cloned();
            match self.random.choice(landmarks.collect::<Vec<_>>()) {
                Some((_, label)) => self.remote_test(other, &label),
                None => self.comparison(),
            }
        } else if self.uses(Scheduling, 20) {
            format!("_last != {}", self.value())
        } else {
            self.comparison()
        }
    }

    pub(super) fn comparison(&mut self) -> String {
        let relation = self.pick(&["==", "!=", "!=", "<=", ">="]);
        format!("{} {relation} {}", self.variable(), self.value())
    }

    /// Where another process is, or what it holds.
    pub(super) fn remote_test(&mut self, proctype: usize, label: &str) -> String {
        let first_pid: usize = self.actives[..proctype].iter().sum();
        let name = if self.actives[proctype] > 0 && self.chance(50) {
            format!("P{proctype}[{first_pid}]")
        } else if self.is_full() && self.chance(30) {
            format!("P{proctype}[{}]", self.random.u8(..4))
        } else {
            format!("P{proctype}")
        };
        if self.uses(Remote, 40) {
            format!("({name}:a == {})", self.value())
        } else {
            format!("({name}@{label})")
        }
    }
}
