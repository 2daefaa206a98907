//! The `host:port` lines that say where each rank listens.

use std::net::{SocketAddr, ToSocketAddrs};
use std::ops::Range;

const MOST_HOSTS: usize = 1024;

#[derive(Clone, Debug)]
pub struct Hosts(Vec<Host>);

#[derive(Clone, Debug)]
struct Host {
    name: String,
    addresses: Vec<SocketAddr>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct HostsError {
    pub message: String,
    /// The bytes of the text that are at fault.
    pub place: Range<usize>,
}

impl Hosts {
    /// Looks up each name. Blank lines, and whatever follows a `#`, do not count.
    pub fn parse(text: &str) -> Result<Self, HostsError> {
        let mut hosts: Vec<Host> = Vec::new();
        for line in text.trim_start_matches('\u{feff}').lines() {
            let name = line.split('#').next().unwrap_or(line).trim();
            if name.is_empty() {
                continue;
            }
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            let host = Host::resolve(name).and_then(|host| host.beside(&hosts));
            hosts.push(host.map_err(|message| HostsError {
                message,
                place: start..start + name.len(),
            })?);
        }
        if hosts.is_empty() {
            return Err(HostsError {
                message: "expected a `host:port` line for each process".into(),
                place: 0..0,
            });
        }
        Ok(Self(hosts))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn is_loopback(&self) -> bool {
        self.0.iter().all(Host::is_loopback)
    }

    /// How many of the processes run on the same machine as this one, itself included.
    pub fn sharing_machine_with(&self, rank: usize) -> usize {
        let own = &self.0[rank];
        let shares =
            |it: &&Host| own.is_loopback() || it.addresses[0].ip() == own.addresses[0].ip();
        self.0.iter().filter(shares).count()
    }

    /// Such as `rank 2 (node2:7000)`.
    pub fn describe(&self, rank: usize) -> String {
        format!("rank {rank} ({})", self.0[rank].name)
    }

    pub(super) fn addresses(&self, rank: usize) -> &[SocketAddr] {
        &self.0[rank].addresses
    }
}

impl Host {
    fn resolve(name: &str) -> Result<Self, String> {
        let is_well_formed = name.rsplit_once(':').is_some_and(|(host, port)| {
            !host.is_empty()
                && !host.contains(char::is_whitespace)
                && port.parse::<u16>().is_ok_and(|port| port != 0)
        });
        if !is_well_formed {
            return Err("expected `host:port`, with a port from 1 to 65535".into());
        }
        let addresses = Vec::from_iter(name.to_socket_addrs().into_iter().flatten());
        if addresses.is_empty() {
            return Err(format!("cannot find the address of `{name}`"));
        }
        let name = name.to_owned();
        Ok(Self { name, addresses })
    }

    fn is_loopback(&self) -> bool {
        (self.addresses.iter()).all(|it| it.ip().to_canonical().is_loopback())
    }

    fn beside(self, earlier: &[Host]) -> Result<Self, String> {
        let is_same = |other: &Host| other.addresses.iter().any(|it| self.addresses.contains(it));
        if let Some(rank) = earlier.iter().position(is_same) {
            return Err(format!("rank {rank} already has this address and port"));
        } else if earlier.len() == MOST_HOSTS {
            return Err(format!("a cluster has at most {MOST_HOSTS} processes"));
        }
        match (earlier.first()).filter(|first| first.is_loopback() != self.is_loopback()) {
            Some(first) => Err(format!(
                "`{}` is a loopback address here, which the other hosts cannot reach; \
                 give its address on the network",
                if first.is_loopback() { first } else { &self }.name
            )),
            None => Ok(self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_may_be_saved_in_any_editor() {
        let text = "\u{feff}# ours\r\n127.0.0.1:7000\r\n\r\n  [::1]:7001 # spare\r\n";
        let hosts = Hosts::parse(text).unwrap();
        assert_eq!(hosts.describe(1), "rank 1 ([::1]:7001)");
        assert_eq!((hosts.count(), hosts.sharing_machine_with(0)), (2, 2));
        assert!(hosts.is_loopback());
    }

    #[test]
    fn a_bad_line_is_pointed_at() {
        for (line, message) in [
            ("127.0.0.1", "expected `host:port`"),
            ("127.0.0.1:0", "expected `host:port`"),
            ("127.0.0.1:70000", "expected `host:port`"),
            (":7001", "expected `host:port`"),
            ("127.0.0.1:7001 127.0.0.1:7002", "expected `host:port`"),
            ("127.0.0.1:7000", "rank 0 already"),
            ("0.0.0.0:7001", "`127.0.0.1:7000` is a loopback address"),
        ] {
            let text = format!("127.0.0.1:7000\n {line}\n");
            let error = Hosts::parse(&text).unwrap_err();
            assert!(error.message.starts_with(message), "{error}");
            assert_eq!(&text[error.place], line);
        }
        assert!(Hosts::parse("# nobody\n").is_err());
    }
}
