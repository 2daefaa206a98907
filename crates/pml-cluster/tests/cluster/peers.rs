//! Who may join, and what becomes of a search when a peer goes wrong.

use crate::graph::Graph;
use crate::{MEMORY, cluster, join, on_each, random_graph, search, settings, take_part};
use pml_cluster::{Cluster, Ending, Membership};
use pml_memory::Budget;
use pml_search::{End, Query};
use pml_system::{Expander, InvalidState, Shape, System};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

#[track_caller]
fn assert_ended(cluster: &Cluster, parts: &[&str]) {
    let Some(Ending::Fault(why) | Ending::Refused(why)) = cluster.ending() else {
        panic!("{:?}", cluster.ending());
    };
    assert!(parts.iter().all(|part| why.contains(part)), "{why}");
}

#[test]
fn others_are_turned_away_and_the_search_goes_on() {
    let mut members = Membership::on_loopback(2, 1).unwrap();
    (members.iter_mut()).for_each(|(it, _)| it.secret = b"ours".into());
    let (second, first) = (members.pop().unwrap(), members.pop().unwrap());
    let (address, leader) = (first.1.local_addr().unwrap(), thread::spawn(|| join(first)));

    let _silent = TcpStream::connect(address).unwrap();
    let mut browser = TcpStream::connect(address).unwrap();
    browser.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    let genuine = second.0.clone();
    let turn_away = |change: fn(&mut Membership), reason| {
        let mut other = genuine.clone();
        change(&mut other);
        let other = join((other, TcpListener::bind("127.0.0.1:0").unwrap()));
        assert!(matches!(other.ending(), Some(Ending::Refused(_))));
        assert_ended(&other, &[reason]);
    };
    turn_away(|it| it.secret.clear(), "secret");
    turn_away(|it| it.secret = b"theirs".into(), "secret");
    turn_away(|it| it.identity.version.push(1), "versions");
    turn_away(|it| it.identity.model.push(1), "models");
    turn_away(|it| it.identity.options.push(1), "options");

    let second = join(second);
    let all = [leader.join().unwrap(), second];
    turn_away(|_| {}, "taken");
    let outcome = search(&all, &random_graph(1, 100), &Query::default());
    assert_eq!(outcome.end, End::Exhausted);
}

#[test]
fn a_peer_that_never_joins_is_named() {
    let mut members = Membership::on_loopback(2, 1).unwrap();
    members[0].0.wait = Duration::from_millis(50);
    let all = [join(members.remove(0))];
    let outcome = search(&all, &random_graph(1, 100), &Query::default());
    assert_eq!(outcome.end, End::Halted);
    assert_ended(&all[0], &["rank 1 ", "did not join"]);
}

#[test]
fn a_peer_that_leaves_ends_the_search_of_all_others() {
    let mut all = cluster(3, 2);
    let last = all.pop().unwrap();
    let leaver = thread::spawn(move || drop(last.next_order()));
    let outcome = search(&all, &random_graph(1, 100), &Query::default());
    leaver.join().unwrap();
    assert_eq!(outcome.end, End::Halted);
    (all.iter()).for_each(|it| assert_ended(it, &["rank 2 ", "left"]));
}

/// To it, only the initial state is well formed.
struct Strict<'a>(&'a Graph);

impl System for Strict<'_> {
    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn initial(&self) -> &[u64] {
        self.0.initial()
    }

    fn validate(&self, state: &[u64]) -> Result<(), InvalidState> {
        let is_valid = state == self.initial();
        is_valid.then_some(()).ok_or(InvalidState("odd".into()))
    }

    fn expander(&self) -> impl Expander {
        self.0.expander()
    }
}

#[test]
fn a_state_that_is_not_well_formed_is_never_expanded() {
    let (all, graph) = (cluster(2, 1), crate::searches::wide_graph(100));
    let each = |it: &Cluster| {
        let (budget, query) = (Budget::new(MEMORY), &Query::default());
        match it.rank() {
            0 => take_part(it, &Strict(&graph), query, &settings(&budget), None).end,
            _ => take_part(it, &graph, query, &settings(&budget), None).end,
        }
    };
    assert_eq!(on_each(all.iter().collect(), each), [End::Halted; 2]);
    assert_ended(&all[0], &["not a state of this model: odd"]);
}
