//! Channels, and the statements and tests that use them.

use super::{Feature::*, Generator};

#[derive(Clone)]
pub struct Channel {
    pub name: String,
    pub capacity: u8,
    /// The proctypes that its ends belong to.
    sender: usize,
    receiver: usize,
}

impl Generator {
    pub(super) fn declare_channels(&mut self) {
        if !self.has(Buffered) && !self.has(Rendezvous) {
            return;
        }
        let mut sender = 0;
        for number in 0..self.random.usize(1..=self.proctypes) {
            let receiver = (sender + self.random.usize(1..self.proctypes)) % self.proctypes;
            let (name, capacity) = (format!("c{number}"), self.capacity());
            self.line(format!("chan {name} = {};", self.channel_type(capacity)));
            self.channels.push(Channel {
                name,
                capacity,
                sender,
                receiver,
            });
            sender = receiver;
        }
        let ring = self.channel_type(self.channels[0].capacity);
        self.line(format!("chan ring[{}] = {ring};", self.proctypes));
        if self.has(Mobile) {
            let capacity = self.capacity().min(1);
            self.line(format!("chan post = [{capacity}] of {{ chan }};"));
        }
    }

    pub(super) fn capacity(&mut self) -> u8 {
        if !self.has(Buffered) || self.uses(Rendezvous, 50) {
            0
        } else {
            self.pick(&[1, 1, 2])
        }
    }

    pub(super) fn channel_type(&self, capacity: u8) -> String {
        format!(
            "[{capacity}] of {{ {} }}",
            vec!["byte"; self.fields].join(", ")
        )
    }

    pub(super) fn any_channel(&mut self) -> String {
        self.pick(&self.channels.clone()).name
    }

    /// A channel that the current process sends on, or receives from.
    pub(super) fn end_of(&mut self, proctype: usize, sends: bool) -> Option<Channel> {
        let owner = |it: &&Channel| proctype == if sends { it.sender } else { it.receiver };
        let own: Vec<_> = self.channels.iter().filter(owner).cloned().collect();
        self.random.choice(own)
    }

    /// A channel's name, whether it is surely buffered, and whether to send on it.
    fn end(&mut self) -> (String, bool, bool) {
        let sends = self.random.bool();
        let all_buffered = !self.has(Rendezvous);
        let side = |send: &str, receive: &str| String::from(if sends { send } else { receive });
        if self.uses(Mobile, 50) {
            return (side("link", "mine"), all_buffered, sends);
        }
        if self.actives[self.current] == 0 && self.chance(50) {
            return (side("output", "input"), all_buffered, sends);
        }
        let own = [sends, !sends]
            .into_iter()
            .find_map(|it| Some((self.end_of(self.current, it)?, it)));
        match own {
            _ if self.uses(Trespass, 15) => {
                let channel = self.pick(&self.channels.clone());
                (channel.name, channel.capacity > 0, sends)
            }
            Some((channel, sends)) if self.chance(90) => {
                (channel.name, channel.capacity > 0, sends)
            }
            _ => {
                let index = side(
                    if self.uses(Trespass, 20) {
                        "a"
                    } else {
                        "(_pid + 1)"
                    },
                    "_pid",
                );
                (
                    format!("ring[{index} % {}]", self.proctypes),
                    self.channels[0].capacity > 0,
                    sends,
                )
            }
        }
    }

    /// None if `buffered` was asked for, and the channel that was drawn may not be.
    pub(super) fn communication(&mut self, buffered: bool) -> Option<String> {
        if !buffered && self.uses(Mobile, 25) {
            return Some(
                self.pick(&[
                    "post!mine",
                    "post!mine",
                    "post?link",
                    "post?link",
                    "link = mine",
                ])
                .into(),
            );
        }
        let (name, is_buffered, sends) = self.end();
        let unordered = is_buffered && self.uses(Unordered, 45);
        let statement = match (sends, unordered) {
            (true, _) => {
                let operator = if unordered && self.chance(50) {
                    "!!"
                } else {
                    "!"
                };
                format!(
                    "{name}{operator}{}",
                    self.message(|it| format!("({})", it.expression()))
                )
            }
            (false, false) => format!("{name}?{}", self.message(Self::pattern)),
            (false, true) => {
                let (open, close) = self.pick(&[("??", ""), ("??", ""), ("?<", ">"), ("??<", ">")]);
                format!("{name}{open}{}{close}", self.message(Self::pattern))
            }
        };
        (is_buffered || !buffered).then_some(statement)
    }

    pub(super) fn channel_test(&mut self) -> String {
        let (name, is_buffered, sends) = self.end();
        let about_room = sends != self.chance(20);
        match self.random.u8(..10) {
            0 => format!("len({name}) {} 1", self.pick(&["<", "==", ">="])),
            _ if about_room => format!("{}({name})", self.pick(&["nfull", "nfull", "full"])),
            1..6 if is_buffered => {
                let operator = if self.uses(Unordered, 50) { "??" } else { "?" };
                format!("{name}{operator}[{}]", self.message(Self::pattern))
            }
            _ => format!("{}({name})", self.pick(&["nempty", "nempty", "empty"])),
        }
    }

    pub(super) fn message(&mut self, field: impl Fn(&mut Self) -> String) -> String {
        let mut fields: Vec<_> = (0..self.fields).map(|_| field(self)).collect();
        // SPIN refuses to receive into one variable twice.
        if !self.is_full() && fields[1..].contains(&fields[0]) && fields[0] != "_" {
            fields[1] = "0".into();
        }
        fields.join(",")
    }

    fn pattern(&mut self) -> String {
        match self.random.u8(..10) {
            0 | 1 => self.value().to_string(),
            2 => format!("eval({})", self.variable()),
            3 => "_".into(),
            _ => self.variable(),
        }
    }
}
