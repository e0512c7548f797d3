//! The five ways into a seat: host, join, quick, resume and rematch.

use std::{sync::Arc, time::Duration};

use rps_core::game::{Command, Seat, Settings, Timestamp};
use rps_proto::v1::{self, start::Opponent};
use tonic::Status;

use super::{
    hub::{Entry, Followed, Hub, Setback, retrying},
    room::{Door, Fact, Line, Opening, Phase, Room, queue_key},
    secrets::{self, JOIN_CODE_LENGTH, SHORTEST_TOKEN, WATCH_CODE_LENGTH},
};
use crate::{
    Config, errors,
    gate::Caller,
    play::terms::{self, TurnTimes},
    records::{Identity, identify},
    store::{Key, MatchId},
    token::Token,
};

pub(super) const TURN_TIME: Duration = Duration::from_secs(5 * 60);
const QUICK_TURN_TIME: Duration = Duration::from_secs(60);
/// Each resume adds to the log, so a seat gets this many, and ten more for each round played.
const FREE_RESUMES: u32 = 1000;

pub(super) fn settings(start: &v1::Start, default: Duration, config: &Config) -> Result<Settings, Status> {
    terms::settings(start, TurnTimes { default, longest: config.max_turn_time, flag: "--max-turn-time" }, config)
}

pub(super) fn opening(hub: &Hub, settings: Settings, door: Door) -> Opening {
    Opening {
        settings,
        door,
        watch_code: secrets::new_code(WATCH_CODE_LENGTH),
        expires: hub.now() + hub.config.room_timeout,
    }
}

pub(super) struct Admitted {
    pub(super) followed: Arc<Followed>,
    pub(super) seat: Seat,
    pub(super) token: Token,
    pub(super) line: Line,
    /// Some if the caller is coming back: the last round that it has seen.
    pub(super) after_round: Option<u32>,
}

pub(super) async fn admit(
    hub: &Hub,
    start: &v1::Start,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Admitted, Status> {
    let name = terms::player_name("player_name", &start.player_name, &hub.config)?;
    let chosen = Token::chosen("resume_token", &start.resume_token, SHORTEST_TOKEN);
    let (token, after_round) = match &start.opponent {
        Some(Opponent::Resume(resume)) => (Some(Token::presented(&resume.token)), resume.after_round),
        Some(Opponent::Rematch(rematch)) => {
            (chosen?.or_else(|| Some(Token::presented(&rematch.token).derived("rematch"))), 0)
        }
        _ => (chosen?, 0),
    };
    let may_be_seated = token.is_some();
    let applicant =
        Applicant { hub, caller, player_token, token: token.unwrap_or_else(Token::random), line: hub.new_line() };
    hub.know_the_time().await?;
    retrying(|| async {
        if may_be_seated && let Some((followed, seat)) = hub.find_seat(&applicant.token).await? {
            return applicant.resume(followed, seat, after_round).await;
        }
        // Only now, since a seat's own token is enough to come back to it.
        let player = || applicant.identify(&name);
        match &start.opponent {
            Some(Opponent::Host(_)) => {
                let (settings, door) =
                    (settings(start, TURN_TIME, &hub.config)?, Door::Code(secrets::new_code(JOIN_CODE_LENGTH)));
                applicant.open(secrets::new_match_id(), settings, door, &player().await?).await
            }
            Some(Opponent::Join(join)) => applicant.join(&join.code, &player().await?).await,
            Some(Opponent::Quick(_)) => {
                applicant.quick(settings(start, QUICK_TURN_TIME, &hub.config)?, &player().await?).await
            }
            Some(Opponent::Rematch(rematch)) => applicant.rematch(&Token::presented(&rematch.token), &name).await,
            _ => Err(errors::unknown_token().into()),
        }
    })
    .await
}

struct Applicant<'a> {
    hub: &'a Hub,
    caller: Caller,
    player_token: Option<Token>,
    token: Token,
    line: Line,
}

impl Applicant<'_> {
    fn admitted(&self, followed: Arc<Followed>, seat: Seat) -> Admitted {
        Admitted { followed, seat, token: self.token.clone(), line: self.line, after_round: None }
    }

    async fn identify(&self, guest_name: &str) -> Result<Identity, Status> {
        identify(self.hub, self.player_token.as_ref(), "player_name", guest_name).await
    }

    fn seating(&self, seat: Seat, player: &Identity) -> Entry {
        let facts = vec![Fact::seating(seat, player.clone()), Fact::Connected { seat, line: self.line }];
        Entry { facts, tokens: vec![(seat, self.token.clone())], is_aborted: false }
    }

    async fn open(&self, id: MatchId, settings: Settings, door: Door, player: &Identity) -> Result<Admitted, Setback> {
        let followed = self
            .hub
            .create(id, opening(self.hub, settings, door), self.caller, |_| self.seating(Seat::One, player))
            .await?;
        Ok(self.admitted(followed, Seat::One))
    }

    async fn take_second_seat(
        &self,
        followed: Arc<Followed>,
        player: &Identity,
        is_free: fn(&Room) -> bool,
    ) -> Result<Admitted, Setback> {
        let sit = |room: &Room, now: Timestamp| {
            let mut entry = self.seating(Seat::Two, player);
            entry.facts.extend(room.facts_of(Command::StartClock, now));
            if is_free(room) { Ok(Some(entry)) } else { Err(Setback::LostRace) }
        };
        self.hub.change(&followed, sit).await??;
        Ok(self.admitted(followed, Seat::Two))
    }

    async fn join(&self, typed: &str, player: &Identity) -> Result<Admitted, Setback> {
        let found = self.hub.find(Key::JoinCode(&secrets::read_code(typed))).await?;
        // An earlier copy of this very request may have just taken the seat.
        if found.is_none() && self.hub.find_seat(&self.token).await?.is_some() {
            return Err(Setback::LostRace);
        }
        self.hub.guesses.spend(self.caller, found.is_none())?;
        let followed = found.ok_or_else(|| errors::unknown_code("code", typed, JOIN_CODE_LENGTH))?;
        self.take_second_seat(followed, player, is_waiting).await
    }

    async fn quick(&self, settings: Settings, player: &Identity) -> Result<Admitted, Setback> {
        let _alone = self.hub.pairing.lock().await;
        match self.hub.find(Key::Queue(&queue_key(settings))).await? {
            Some(followed) => self.take_second_seat(followed, player, |room| room.lobby.is_queued()).await,
            None => self.open(secrets::new_match_id(), settings, Door::Queue, player).await,
        }
    }

    async fn rematch(&self, old_token: &Token, name: &str) -> Result<Admitted, Setback> {
        let (previous, seat) = self.hub.find_seat(old_token).await?.ok_or_else(errors::unknown_token)?;
        let lobby = previous.room.borrow().lobby.clone();
        if lobby.phase != Phase::Finished {
            return Err(errors::no_rematch("the match has not been played to its end").into());
        }
        // A guest keeps its name. An account is not carried over, since its token may have been replaced.
        let before = &lobby.players[seat.index()];
        let player = &self.identify(if before.player.is_none() { &before.name } else { name }).await?;
        let id = secrets::rematch_id(previous.id);
        let Some(followed) = self.hub.follow(id).await? else {
            return self.open(id, lobby.opening.settings, Door::Rematch(seat), player).await;
        };
        if awaits_rematch_with(&followed.room.borrow(), seat) {
            return self.take_second_seat(followed, player, is_waiting).await;
        }
        if self.hub.find_seat(&self.token).await?.is_some() {
            return Err(Setback::LostRace);
        }
        let withdrawn = matches!(followed.room.borrow().lobby.phase, Phase::Closed(_));
        Err(errors::no_rematch(if withdrawn {
            "the offer was withdrawn or has expired"
        } else {
            "a match has only one; resume it"
        })
        .into())
    }

    async fn resume(&self, followed: Arc<Followed>, seat: Seat, after_round: u32) -> Result<Admitted, Setback> {
        let has_lost_its_place =
            |room: &Room| is_waiting(room) && room.lobby.opening.door == Door::Queue && !room.lobby.is_queued();
        if has_lost_its_place(&followed.room.borrow()) {
            // Someone else may be waiting by now, so it queues anew, under the same token.
            let lobby = followed.room.borrow().lobby.clone();
            self.hub.store.delete(followed.id).await?;
            self.hub.forget(followed.id);
            return Ok(retrying(|| self.quick(lobby.opening.settings, &lobby.players[0])).await?);
        }
        let connect = |room: &Room, _| match &room.lobby {
            lobby if lobby.is_over() => Ok(None),
            _ if has_lost_its_place(room) => Err(Setback::LostRace),
            lobby if lobby.connections[seat.index()] > FREE_RESUMES + 10 * room.game.open_round() => {
                Err(errors::too_many_resumes().into())
            }
            _ => Ok(Entry::of(vec![Fact::Connected { seat, line: self.line }])),
        };
        self.hub.change(&followed, connect).await??;
        Ok(Admitted { after_round: Some(after_round), ..self.admitted(followed, seat) })
    }
}

fn is_waiting(room: &Room) -> bool {
    room.lobby.phase == Phase::Waiting
}

/// Whether this room is a rematch that waits for whoever sat in `seat` of the match before.
pub(super) fn awaits_rematch_with(room: &Room, seat: Seat) -> bool {
    is_waiting(room) && room.lobby.opening.door == Door::Rematch(seat.other())
}
