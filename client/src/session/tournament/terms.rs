//! The settings with which a host opens a tournament.

use std::time::Duration;

use rps_core::{Variant, free_for_all::Decide};
use rps_proto::v1::{self, TournamentFormat};

/// The settings of a new tournament. What is not set is left to the server, which also checks the
/// values when the tournament is [opened](crate::Client::host_tournament).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct TournamentTerms(pub(super) v1::CreateTournamentRequest);

impl TournamentTerms {
    /// A bracket that is drawn by lot, in which a match goes to the first to win `first_to` rounds.
    pub fn knockout(first_to: u32) -> Self {
        Self(v1::CreateTournamentRequest {
            first_to,
            ..Default::default()
        })
    }

    /// So many `rounds` in which everyone throws at once, and gets a point for each player beaten.
    /// Those who are then tied for a place that `decide` names play off.
    pub fn free_for_all(rounds: u32, decide: Decide) -> Self {
        Self(v1::CreateTournamentRequest {
            format: TournamentFormat::FreeForAll.into(),
            rounds,
            decide: v1::Decide::from(decide).into(),
            ..Default::default()
        })
    }

    /// Sets what everyone sees it called, such as "Who pays?".
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.0.title = title.into();
        self
    }

    /// Sets the variant of the game, which decides the throws that are allowed.
    pub fn variant(mut self, variant: Variant) -> Self {
        self.0.set_variant(variant.into());
        self
    }

    /// Sets how long each round stays open.
    pub fn turn_time(mut self, turn_time: Duration) -> Self {
        self.0.turn_time = Some(rps_proto::duration(turn_time));
        self
    }

    /// Sets the time before each match of a knock-out, or each round of a free-for-all.
    pub fn pause(mut self, pause: Duration) -> Self {
        self.0.pause = Some(rps_proto::duration(pause));
        self
    }

    /// Makes it start by itself once so many entrants have joined.
    pub fn players(mut self, players: u32) -> Self {
        self.0.players = players;
        self
    }

    /// Keeps a knock-out's matches from changing ratings. A free-for-all never changes them.
    pub fn unrated(mut self) -> Self {
        self.0.unrated = true;
        self
    }
}
