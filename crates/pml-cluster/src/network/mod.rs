//! From a list of hosts to letters between their threads. It knows nothing of states.
//!
//! - `hosts`: the list, and its addresses.
//! - `handshake`: what two processes prove to each other.
//! - `mesh`: a proved connection between each two.
//! - `link`: keeps a connection's failures from timely, which would panic.
//! - `post`: carries letters over timely, and notices a peer that is gone.

mod handshake;
mod hosts;
mod letter;
mod link;
mod mesh;
mod post;

pub use handshake::Identity;
pub use hosts::{Hosts, HostsError};
pub use letter::{Kind, Letter, bytes_in, words_of};
pub use mesh::{Membership, Mesh};
pub use post::{Ending, Post};
