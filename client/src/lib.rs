//! A client for the rps service, and the `rps` command that is built on it.
//!
//! The most important types are [`Client`], which is a connection to a server, and [`Session`],
//! which is one player's seat in one match.
//!
//! [`Client::connect`] needs only an address. A [`ClientBuilder`] adds a certificate to trust or a
//! private server's key, and [`Client::with_player_token`] adds an account. Clones of a client
//! share its connection, which reconnects by itself.
//!
//! [`Client::play`] takes a seat against an [`Opponent`], on the given [`Terms`], and returns a
//! session. The session yields the match's [`Event`]s and takes the player's [`Throw`]s. It also
//! does what every careful client must: it resumes after a lost connection, sends a lost throw
//! again, follows the server's retry hints, and checks all that the server says against the rules.
//!
//! ```no_run
//! use rps_client::{Client, Event, Length, Opponent, Throw};
//!
//! # async fn example() -> Result<(), rps_client::Error> {
//! let client = Client::connect("localhost:50051").await?;
//! let mut game = client.play(Opponent::bot("champion"), Length::FirstTo(2)).await?;
//! while let Some(event) = game.next().await? {
//!     match event {
//!         Event::YourTurn { .. } => game.throw(Throw::Rock),
//!         Event::Finished(finished) => println!("{:?}", finished.outcome),
//!         _ => {}
//!     }
//! }
//! # Ok(())
//! # }
//! ```
//!
//! [`Client::host_tournament`] opens a knock-out or a free-for-all, and [`Client::join_tournament`]
//! enters one. Both return a [`Tournament`], which yields events and takes throws as a session does.
//!
//! The service has two more calls. [`Client::enumerate`] returns the [`Sequences`] of throws that a
//! player could make. [`Client::self_play`] has the server play itself, and returns a
//! [`SelfPlayRun`] that yields the totals as they grow.
//!
//! Every failure is an [`Error`]. A key or an account's token is sent to a public address only
//! under TLS, or if the address was given with `http://`.
//!
//! The library needs a Tokio runtime. The default feature, `cli`, builds the command. With
//! `default-features = false`, no argument parser, terminal, database or server is compiled.

// Some private items of the library are used only by the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod compute;
mod connection;
mod session;

pub use compute::{SelfPlay, SelfPlayReport, SelfPlayRun, Sequences};
pub use connection::{Client, ClientBuilder, Error};
pub use rps_core::{
    Outcome, Throw, Variant,
    bots::{History, InvalidHistory},
    free_for_all::Decide,
    game::{FinishReason, Length, Score},
};
pub use session::{
    Commitment, Event, Finished, Opponent, Presence, Round, Session, Started, Terms, Waiting,
    tournament::{
        Entrant, HandCount, Tournament, TournamentEvent, TournamentRound, TournamentTerms,
    },
};
/// The gRPC status code in an [`Error`].
pub use tonic::Code;

// The command is public only so that `main.rs` and the fuzz targets can call it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
