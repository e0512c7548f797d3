//! What a stored log says, and the state that it folds to: the match, and who sits at it.

use rps_core::game::{Command, Event, Match, Seat, Settings, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    limits::Permit,
    records::Identity,
    store::{Index, MatchId, PlayerId, Record, ServerId, Summary},
};

/// Databases hold these as JSON, so no name in them may change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fact {
    Opened(Opening),
    /// A guest sat down.
    Seated {
        seat: Seat,
        name: String,
    },
    /// A signed-in player sat down.
    SignedIn {
        seat: Seat,
        player: PlayerId,
        /// Looked up when the entry is read.
        #[serde(skip)]
        name: String,
    },
    Connected {
        seat: Seat,
        line: Line,
    },
    Disconnected {
        seat: Seat,
    },
    /// The room ended before its match began.
    Closed(Closing),
    Game(Event),
}

impl Fact {
    pub(super) fn seating(seat: Seat, Identity { name, player }: Identity) -> Self {
        match player {
            Some(player) => Self::SignedIn { seat, player, name },
            None => Self::Seated { seat, name },
        }
    }

    pub(super) fn game_event(&self) -> Option<&Event> {
        if let Self::Game(event) = self { Some(event) } else { None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Opening {
    pub(super) settings: Settings,
    pub(super) door: Door,
    pub(super) watch_code: String,
    /// When the room closes if the second seat is still empty.
    pub(super) expires: Timestamp,
}

/// How the second player gets in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Door {
    Code(String),
    Queue,
    /// The first to ask sat in this seat of the match before.
    Rematch(Seat),
    /// Both were seated at once.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Closing {
    Expired,
    Left,
}

/// One stream of one server.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    pub(super) server: ServerId,
    pub(super) stream: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Presence {
    #[default]
    NeverStreamed,
    On(Line),
    Away,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Waiting,
    Playing,
    Finished,
    Closed(Closing),
}

/// Everything but the rounds, so it is cheap to try facts on a copy.
#[derive(Clone, Debug)]
pub(super) struct Lobby {
    pub(super) opening: Opening,
    pub(super) phase: Phase,
    pub(super) players: [Identity; 2],
    pub(super) presence: [Presence; 2],
    pub(super) connections: [u32; 2],
    deadline: Timestamp,
}

impl Lobby {
    fn apply(&mut self, fact: &Fact) {
        match fact {
            Fact::Seated { seat, name } => self.players[seat.index()] = Identity::guest(name.clone()),
            Fact::SignedIn { seat, player, name } => {
                self.players[seat.index()] = Identity { name: name.clone(), player: Some(*player) };
            }
            Fact::Connected { seat, line } => {
                self.presence[seat.index()] = Presence::On(*line);
                self.connections[seat.index()] += 1;
            }
            Fact::Disconnected { seat } => self.presence[seat.index()] = Presence::Away,
            Fact::Closed(closing) => self.phase = Phase::Closed(*closing),
            Fact::Game(Event::ClockSet(deadline)) => (self.phase, self.deadline) = (Phase::Playing, *deadline),
            Fact::Game(Event::Finished(_)) => self.phase = Phase::Finished,
            Fact::Opened(_) | Fact::Game(_) => {}
        }
    }

    pub(super) fn is_over(&self) -> bool {
        !matches!(self.phase, Phase::Waiting | Phase::Playing)
    }

    /// A place in the quick-match queue lasts as long as its stream.
    pub(super) fn is_queued(&self) -> bool {
        self.phase == Phase::Waiting && self.opening.door == Door::Queue && self.presence[0] != Presence::Away
    }

    pub(super) fn join_code(&self) -> Option<&str> {
        match &self.opening.door {
            Door::Code(code) if self.phase == Phase::Waiting => Some(code),
            _ => None,
        }
    }

    pub(super) fn index(&self, now: Timestamp) -> Index {
        Index {
            watch_code: self.opening.watch_code.clone(),
            join_code: self.join_code().map(str::to_owned),
            queue: self.is_queued().then(|| queue_key(self.opening.settings)),
            due: (!self.is_over()).then_some(self.deadline),
            finished: self.is_over().then_some(now),
            servers: self.presence.map(|presence| match presence {
                Presence::On(line) => Some(line.server),
                _ => None,
            }),
        }
    }
}

pub(super) fn queue_key(settings: Settings) -> String {
    serde_json::json!([settings.variant, settings.length, settings.turn_time.as_millis() as u64]).to_string()
}

pub(super) struct Room {
    pub(super) lobby: Lobby,
    pub(super) game: Match,
    /// The events that have a view, in order.
    pub(super) events: Vec<Event>,
    /// For each played round, its place in `events`.
    pub(super) rounds: Vec<usize>,
    pub(super) entries: u32,
    /// On the server that made it: its maker's share of the rooms, for as long as no stream need
    /// stand behind it. That is while it waits, or to its end if both were seated at once.
    pub(super) permit: Option<Permit>,
}

impl Room {
    /// A room before its first entry.
    pub(super) fn new(opening: Opening) -> Self {
        let (game, deadline) = (Match::new(opening.settings), opening.expires);
        let lobby = Lobby {
            opening,
            phase: Phase::Waiting,
            players: Default::default(),
            presence: Default::default(),
            connections: [0; 2],
            deadline,
        };
        Self { lobby, game, events: Vec::new(), rounds: Vec::new(), entries: 0, permit: None }
    }

    pub(super) fn apply_entry(&mut self, facts: &[Fact]) {
        self.entries += 1;
        for fact in facts {
            self.lobby.apply(fact);
            let Fact::Game(event) = fact else { continue };
            self.game.apply(event);
            match event {
                Event::ClockSet(_) => continue,
                Event::RoundPlayed(_) => self.rounds.push(self.events.len()),
                _ => {}
            }
            self.events.push(*event);
        }
        if self.lobby.is_over() || (self.lobby.phase == Phase::Playing && self.lobby.opening.door != Door::None) {
            self.permit = None;
        }
    }

    /// The index after `facts`, unless the stored one will do. A stored `due` that is too early
    /// will: the sweep then appends an empty entry, which stores the true one. So a throw usually
    /// costs one row.
    pub(super) fn index_after(&self, facts: &[Fact], now: Timestamp) -> Option<Index> {
        let mut lobby = self.lobby.clone();
        facts.iter().for_each(|fact| lobby.apply(fact));
        let (before, after) = (self.lobby.index(now), lobby.index(now));
        let will_do = self.entries > 0
            && !facts.is_empty()
            && before.due <= after.due
            && Index { due: after.due, ..before } == after;
        (!will_do).then_some(after)
    }

    /// The record of the match with `facts` added, if it has then been played to its end.
    pub(super) fn record_after(&self, id: MatchId, facts: &[Fact]) -> Option<Record> {
        let events = || facts.iter().filter_map(Fact::game_event);
        let Some(&Event::Finished(ending)) = events().next_back().or(self.events.last()) else { return None };
        let played =
            events().filter_map(|event| if let Event::RoundPlayed(round) = event { Some(round.throws) } else { None });
        let sides = self.lobby.players.each_ref().map(Identity::side);
        Some(Record {
            id,
            summary: Summary { sides, settings: self.game.settings(), ending },
            throws: self.game.history().iter().copied().chain(played).collect(),
        })
    }

    /// Where the events after the last played round begin.
    pub(super) fn open_round_start(&self) -> usize {
        self.rounds.last().map_or(0, |last| last + 1)
    }

    /// What a command causes that the match cannot reject.
    pub(super) fn facts_of(&self, command: Command, now: Timestamp) -> Vec<Fact> {
        self.game.decide(command, now).into_iter().flatten().map(Fact::Game).collect()
    }

    /// What the passing of time has caused.
    pub(super) fn overdue(&self, now: Timestamp) -> Vec<Fact> {
        match self.lobby.phase {
            Phase::Waiting if now >= self.lobby.deadline => vec![Fact::Closed(Closing::Expired)],
            _ => self.facts_of(Command::CheckClock, now),
        }
    }
}
