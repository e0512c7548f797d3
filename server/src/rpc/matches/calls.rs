//! The RPCs with which a stored match is made, played and read without any stream.

use std::time::Duration;

use rps_core::game::Seat;
use rps_proto::v1::{self, InvitationKind, create_match_request, get_match_request::Viewer, start};

use super::view::Viewpoint;
use crate::{
    accounts::{Identity, names},
    admission::{Caller, Token},
    errors::{self, ServiceError},
    event_log::{Versioned, Watch, wait_for_version},
    matches::{
        action::Action,
        stored::{
            Actor, MIN_TOKEN_LENGTH, MatchRegistry, codes,
            creating::{AskedMatch, NAME_FIELDS},
            record_match_id,
            room::{LiveMatch, Phase, Room},
        },
    },
    rpc::terms::{self, Against},
    store::Key,
};

/// The field of `CreateMatchRequest` that has the account's token for each seat.
const TOKEN_FIELDS: [&str; 2] = ["player_one_token", "player_two_token"];

/// Answers `CreateMatch`. The seats' tokens are derived from the request's id, so a repeated
/// request finds the match that the first one made.
pub(in crate::rpc) async fn create_match(
    registry: &MatchRegistry,
    request: v1::CreateMatchRequest,
    caller: Caller,
) -> Result<v1::CreateMatchResponse, ServiceError> {
    let asked = read_asked_match(registry, &request).await?;
    let live = asked.create(registry, caller).await?;
    let room = live.state();
    let [seat_one_token, seat_two_token] = &asked.tokens;
    Ok(v1::CreateMatchResponse {
        match_id: live.id.to_string(),
        seat_one_token: seat_one_token.reveal(),
        seat_two_token: match asked.bot {
            Some(_) => String::new(),
            None => seat_two_token.reveal(),
        },
        watch_code: room.lobby.opening.watch_code.clone(),
    })
}

/// Checks a `CreateMatch` request, and returns the match that it asks for. Both seats' tokens are
/// derived from the request's id, or from a random secret if it has no id.
async fn read_asked_match(
    registry: &MatchRegistry,
    request: &v1::CreateMatchRequest,
) -> Result<AskedMatch, ServiceError> {
    let against = match request.bot {
        Some(_) => Against::Bot,
        None => Against::Friend,
    };
    let settings = terms::settings(&terms_as_start(request), against, &registry.config)?;
    let people = people_in(registry, request).await?;
    let request_id = Token::chosen("request_id", &request.request_id, MIN_TOKEN_LENGTH)?;
    let secret = request_id.unwrap_or_else(Token::random);
    Ok(AskedMatch {
        settings,
        people,
        bot: request.bot.as_ref().map(terms::bot),
        tokens: [secret.derived("seat one"), secret.derived("seat two")],
    })
}

/// Copies a `CreateMatch` request's variant, length and turn time into a `Start` message, so that
/// the code that checks a stream's `Start` can check them too.
fn terms_as_start(request: &v1::CreateMatchRequest) -> v1::Start {
    let length = request.length.map(|length| match length {
        create_match_request::Length::Rounds(rounds) => start::Length::Rounds(rounds),
        create_match_request::Length::FirstTo(wins) => start::Length::FirstTo(wins),
    });
    v1::Start {
        variant: request.variant,
        turn_time: request.turn_time,
        length,
        ..Default::default()
    }
}

/// The one or two people that a request names, in the order of their seats.
async fn people_in(
    registry: &MatchRegistry,
    request: &v1::CreateMatchRequest,
) -> Result<Vec<Identity>, ServiceError> {
    let mut given = vec![(
        Seat::One,
        &request.player_one_name,
        &request.player_one_token,
    )];
    if request.bot.is_none() {
        given.push((
            Seat::Two,
            &request.player_two_name,
            &request.player_two_token,
        ));
    } else if !request.player_two_name.is_empty() || !request.player_two_token.is_empty() {
        let cause = "it takes seat two, so leave out player_two_name and player_two_token";
        return Err(errors::invalid("bot", cause));
    }
    let mut people = Vec::new();
    for (seat, name, player_token) in given {
        if player_token.is_empty() {
            let name = names::check(NAME_FIELDS[seat.index()], name, &registry.config)?;
            people.push(Identity::guest(name));
        } else {
            let token = Token::presented(player_token);
            let field = TOKEN_FIELDS[seat.index()];
            people.push(registry.accounts.account(&token, field).await?);
        }
    }
    Ok(people)
}

/// Answers `SubmitThrow` and `ResignMatch` for the seat that has `token`, and returns the match's
/// new state. After a throw, that state lists the finished rounds from the throw's round on. After
/// a resignation, it lists no rounds.
pub(in crate::rpc) async fn submit(
    registry: &MatchRegistry,
    token: &str,
    action: Action,
    caller: Caller,
) -> Result<v1::MatchState, ServiceError> {
    let (live, viewpoint) = find_as_player(registry, token).await?;
    let seat = viewpoint.seat;
    let after_round = match action {
        Action::Play { round: 0, .. } => live.state().game.next_round(seat) - 1,
        Action::Play { round, .. } => round - 1,
        Action::InvalidThrow(_) | Action::Resign { .. } | Action::Unknown => u32::MAX,
    };
    let actor = Actor { seat, stream: None };
    registry.act(&live, actor, action, caller).await?;
    Ok(viewpoint.state(&live.state(), after_round, registry))
}

/// Finds the match in which a seat has `token`, and the viewpoint of that seat's player.
async fn find_as_player(
    registry: &MatchRegistry,
    token: &str,
) -> Result<(LiveMatch, Viewpoint), ServiceError> {
    let token = Token::presented(token);
    let found = registry.find_seat(&token).await?;
    let (live, seat) = found.ok_or_else(errors::unknown_token)?;
    record_match_id(&live);
    let viewpoint = Viewpoint::of_player(live.id, seat, token);
    Ok((live, viewpoint))
}

/// Answers `GetMatch`, once the caller's view is newer than `after_version` or `wait` has passed.
pub(in crate::rpc) async fn get_match(
    registry: &MatchRegistry,
    request: v1::GetMatchRequest,
    wait: Duration,
    caller: Caller,
) -> Result<v1::MatchState, ServiceError> {
    // The look-up's future is boxed so that its memory is freed before the long poll begins.
    let mut view = Box::pin(MatchView::find(registry, request.viewer, caller)).await?;
    wait_for_version(&mut view, request.after_version, wait).await?;
    if !view.viewpoint.is_player() {
        registry.logs.audience_turn(view.room.log.id, caller).await;
    }
    Ok(view.state(request.after_round))
}

/// Whether a player has been offered a rematch. The variant's number is added to the version that
/// `GetMatch` reports for the finished match, so a call that waits for a newer version returns when
/// the offer is made, and again when it ends.
#[derive(Clone, Copy, PartialEq)]
enum RematchOffer {
    NotMade = 0,
    Open = 1,
    /// The offer has been accepted or withdrawn, or has expired.
    Ended = 2,
}

/// What one `GetMatch` call sees: a match, and for a player of a finished one, any offer of a
/// rematch.
struct MatchView<'a> {
    registry: &'a MatchRegistry,
    viewpoint: Viewpoint,
    room: Watch<Room>,
    /// The rematch's room, once it has been found to exist.
    rematch: Option<Watch<Room>>,
}

impl<'a> MatchView<'a> {
    async fn find(
        registry: &'a MatchRegistry,
        viewer: Option<Viewer>,
        caller: Caller,
    ) -> Result<Self, ServiceError> {
        let (live, viewpoint) = match viewer {
            Some(Viewer::Token(token)) => find_as_player(registry, &token).await?,
            Some(Viewer::WatchCode(code)) => {
                let live = registry.find_watched("watch_code", &code, caller).await?;
                record_match_id(&live);
                let viewpoint = Viewpoint::of_watcher(live.id);
                (live, viewpoint)
            }
            None => return Err(errors::invalid("viewer", "set `token` or `watch_code`")),
        };
        Ok(Self {
            registry,
            viewpoint,
            room: registry.logs.watch(live),
            rematch: None,
        })
    }

    fn offer(&mut self) -> RematchOffer {
        let Some(rematch) = &mut self.rematch else {
            return RematchOffer::NotMade;
        };
        let lobby = &rematch.latest().lobby;
        if !lobby.was_offered_to(self.viewpoint.seat) {
            RematchOffer::NotMade
        } else if lobby.phase == Phase::Waiting {
            RematchOffer::Open
        } else {
            RematchOffer::Ended
        }
    }

    /// The match's state for this caller, with the rounds after `after_round`. Its version also
    /// counts the making and the ending of a rematch offer, so that a long poll notices those.
    fn state(&mut self, after_round: u32) -> v1::MatchState {
        let offer = self.offer();
        let room = self.room.latest();
        let mut state = self.viewpoint.state(&room, after_round, self.registry);
        state.rematch_offered = offer == RematchOffer::Open;
        state.version += offer as u32;
        state
    }
}

impl Versioned for MatchView<'_> {
    async fn version(&mut self) -> Result<u32, ServiceError> {
        let (room_version, is_finished, rematch_id) = {
            let room = self.room.latest();
            let is_finished = room.lobby.phase == Phase::Finished;
            (
                self.viewpoint.version(&room),
                is_finished,
                room.rematch_id(),
            )
        };
        // A player of a finished match may be offered a rematch, so look for its log. Whoever opens
        // the rematch also appends to the finished match's log, which wakes this call to look
        // again.
        if is_finished && self.viewpoint.is_player() && self.rematch.is_none() {
            let logs = &self.registry.logs;
            let rematch = Box::pin(logs.read(rematch_id)).await?;
            self.rematch = rematch.map(|live| logs.watch(live));
        }
        Ok(room_version + self.offer() as u32)
    }

    async fn changed(&mut self) -> Result<(), ServiceError> {
        let Some(rematch) = &mut self.rematch else {
            return self.room.changed().await;
        };
        tokio::select! {
            changed = self.room.changed() => changed,
            changed = rematch.changed() => changed,
        }
    }
}

/// Answers `GetInvitation` for a join code or a watch code.
pub(in crate::rpc) async fn invitation(
    registry: &MatchRegistry,
    typed: &str,
    caller: Caller,
) -> Result<v1::GetInvitationResponse, ServiceError> {
    let code = codes::read(typed);
    let (kind, live) = if code.len() == codes::WATCH_CODE_LENGTH {
        let live = registry.find_watched("code", typed, caller).await?;
        (InvitationKind::Watch, live)
    } else {
        let Some(live) = registry.logs.find(Key::JoinCode(&code)).await? else {
            return Err(registry.refuse_join_code(typed, caller).await);
        };
        // A caller who has tried too many wrong codes is refused even with a right one, or else the
        // limit would not stop a guesser.
        registry.guesses.spend(caller, false)?;
        (InvitationKind::Room, live)
    };
    record_match_id(&live);

    let room = live.state();
    let inviter = &room.lobby.players[Seat::One.index()];
    let settings = room.lobby.opening.settings;
    let mut invitation = v1::GetInvitationResponse {
        kind: kind.into(),
        inviter_name: inviter.name.clone(),
        inviter_is_guest: inviter.player.is_none(),
        variant: v1::Variant::from(settings.variant).into(),
        turn_time: Some(rps_proto::duration(settings.turn_time)),
        ..Default::default()
    };
    invitation.set_length(settings.length);
    Ok(invitation)
}
