//! What a tournament's host does: creating it, and controlling it. Each of these requests is safe
//! to repeat.

use rps_core::game::Timestamp;

use super::{
    made_up,
    registry::{Decided, TournamentRegistry},
    roster::Status,
    state::{LiveTournament, Tournament},
    timetable::Phase,
};
use crate::{
    accounts::names,
    admission::{Caller, Term, Token},
    config::Config,
    errors::{self, ServiceError},
    event_log::{AppendError, Entry, Fold, TokenUse, retrying},
    matches::stored::{MIN_TOKEN_LENGTH, codes},
    store::{
        LogId, NameKeys, Role,
        format::{TournamentEvent, TournamentTerms},
    },
};

/// The most times that a tournament may be paused, since each adds to its log.
const MAX_PAUSES: u32 = 1000;
/// How much longer than a typed name an entrant's may be, with a number after it or if it is made
/// up.
const NAME_LENGTH_MARGIN: usize = 32;

/// What the host of a new tournament is given.
pub(crate) struct Created {
    pub(crate) code: String,
    pub(crate) host_token: Token,
}

/// Creates a tournament on the terms `asked`, with a code and an expiry of its own. The host's
/// token follows from `request_id`, so a repeated request finds the tournament that the first one
/// made.
pub(crate) async fn create(
    registry: &TournamentRegistry,
    request_id: &str,
    asked: TournamentTerms,
    caller: Caller,
) -> Result<Created, ServiceError> {
    let request_id = Token::chosen("request_id", request_id, MIN_TOKEN_LENGTH)?;
    let token = request_id.unwrap_or_else(Token::random).derived("host");
    let live = retrying(|| find_or_open(registry, &token, "request_id", &asked, caller)).await?;

    let made = live.state().terms.clone();
    let expected = TournamentTerms {
        code: made.code.clone(),
        expires: made.expires,
        ..asked
    };
    if made != expected {
        return Err(errors::request_id_reused());
    }
    Ok(Created {
        code: made.code,
        host_token: token,
    })
}

/// Creates the tournament that follows a finished one, and tells the old one's entrants its code.
pub(crate) async fn create_next(
    registry: &TournamentRegistry,
    previous_host_token: &str,
    asked: &TournamentTerms,
    caller: Caller,
) -> Result<Created, ServiceError> {
    const FIELD: &str = "previous_host_token";
    let previous_token = Token::presented(previous_host_token);
    let previous = registry.find_as(Role::Host, &previous_token, FIELD).await?;
    if !previous.state().is_over() {
        let cause = "that tournament has not finished; end it first";
        return Err(errors::invalid(FIELD, cause));
    }
    let token = previous_token.derived("next host");
    let live = retrying(|| find_or_open(registry, &token, FIELD, asked, caller)).await?;
    let code = live.state().terms.code.clone();

    let followed = TournamentEvent::Followed(code.clone());
    let announce = move |previous: &Tournament, _| match previous.next_code {
        None => Ok(Some(followed.clone())),
        Some(_) => Ok(None),
    };
    registry.change(&previous, announce).await?;
    Ok(Created {
        code,
        host_token: token,
    })
}

/// The tournament of `host_token`, which is opened on the terms `asked` if there is none yet.
/// `field` is the request's field from which the token follows.
async fn find_or_open(
    registry: &TournamentRegistry,
    host_token: &Token,
    field: &str,
    asked: &TournamentTerms,
    caller: Caller,
) -> Result<LiveTournament, AppendError> {
    let logs = &registry.logs;
    match logs.find_token(host_token).await? {
        TokenUse::Unused => {}
        TokenUse::Opens(live, Role::Host) => return Ok(live),
        _ => return Err(errors::token_taken(field).into()),
    }
    logs.replica.sync_clock().await?;
    let terms = TournamentTerms {
        code: codes::random(codes::TOURNAMENT_CODE_LENGTH),
        expires: logs.replica.clock.now() + registry.config.room_timeout,
        ..asked.clone()
    };
    let id = LogId(rand::random());
    let mut tournament = Tournament::new(id, terms.clone());
    let term = Term::of_clock(terms.settings.turn_time);
    tournament.permit = Some(logs.take_permit(&registry.quota, caller, term).await?);
    let mut entry = Entry::new(vec![TournamentEvent::Opened(terms)]);
    entry.tokens.push((Role::Host, host_token.hash()));
    logs.create(id, tournament, entry).await
}

/// Starts the tournament whose host has `token`. It does nothing if that has started already.
pub(crate) async fn start(registry: &TournamentRegistry, token: &str) -> Result<(), ServiceError> {
    let draw = |tournament: &Tournament, now| {
        if tournament.knockout.is_some() || tournament.free_for_all.is_some() {
            return Ok(None);
        }
        if tournament.phase() != Phase::Open {
            return Err(errors::tournament_started());
        }
        if tournament.roster.present() < 2 {
            return Err(errors::too_few_entrants());
        }
        Ok(Some(tournament.drawing(&[], now)))
    };
    change_as_host(registry, token, draw).await
}

/// Pauses the tournament, or lets it go on.
pub(crate) async fn set_paused(
    registry: &TournamentRegistry,
    token: &str,
    paused: bool,
) -> Result<(), ServiceError> {
    let switch = move |tournament: &Tournament, at| {
        if tournament.is_over() || tournament.timetable.is_paused() == paused {
            Ok(None)
        } else if !paused {
            Ok(Some(TournamentEvent::Resumed { at }))
        } else if tournament.timetable.pauses < MAX_PAUSES {
            Ok(Some(TournamentEvent::Paused { at }))
        } else {
            Err(errors::too_many_pauses())
        }
    };
    change_as_host(registry, token, switch).await
}

/// Ends the tournament, however far it has got.
pub(crate) async fn end(registry: &TournamentRegistry, token: &str) -> Result<(), ServiceError> {
    change_as_host(registry, token, |tournament, _| Ok(tournament.ending())).await
}

/// Takes the entrant called `name` out of the tournament whose host has `token`. The task that runs
/// a knock-out then ends any match that the entrant is playing, unrated.
pub(crate) async fn remove_entrant(
    registry: &TournamentRegistry,
    token: &str,
    name: String,
) -> Result<(), ServiceError> {
    let keys = entrants_keys(&name, &registry.config)?;
    let remove = move |tournament: &Tournament, _| {
        let entrant = tournament.roster.named(keys);
        let entrant = entrant.ok_or_else(|| errors::unknown_entrant(&name))?;
        let can_be_removed = match tournament.roster[entrant].status {
            Status::Present => true,
            // Leaving a knock-out's match is a loss, which a removal must not undo.
            Status::Left | Status::Withdrawn => tournament.knockout.is_none(),
            Status::Removed => false,
        };
        let removal = TournamentEvent::Removed(entrant);
        Ok((can_be_removed && !tournament.is_over()).then_some(removal))
    };
    change_as_host(registry, token, remove).await
}

/// Gives every entrant a made-up name, and so too anyone who joins later.
pub(crate) async fn make_up_names(
    registry: &TournamentRegistry,
    token: &str,
) -> Result<(), ServiceError> {
    let rename_all = |tournament: &Tournament, _| {
        if tournament.made_up_names {
            return Ok(None);
        }
        let names = made_up::names().take(tournament.roster.len()).collect();
        Ok(Some(TournamentEvent::NamesMadeUp(names)))
    };
    change_as_host(registry, token, rename_all).await
}

/// Gives the entrant called `name` a made-up name, unless theirs is one already.
pub(crate) async fn make_up_name(
    registry: &TournamentRegistry,
    token: &str,
    name: String,
) -> Result<(), ServiceError> {
    let keys = entrants_keys(&name, &registry.config)?;
    let rename = move |tournament: &Tournament, _| {
        let roster = &tournament.roster;
        let entrant = match roster.named(keys) {
            Some(entrant) if roster[entrant].made_up.is_some() => return Ok(None),
            Some(entrant) => entrant,
            None if roster.is_barred(keys) => return Ok(None),
            None => return Err(errors::unknown_entrant(&name)),
        };
        let name = made_up::free_name(|name| roster.is_free(names::keys(name)));
        Ok(Some(TournamentEvent::NameMadeUp { entrant, name }))
    };
    change_as_host(registry, token, rename).await
}

/// The hashes by which the entrant called `name` is found. Working them out is slow for a long
/// text, so one that is too long to be a name is refused first.
fn entrants_keys(name: &str, config: &Config) -> Result<NameKeys, ServiceError> {
    if name.chars().count() > config.max_name_length as usize + NAME_LENGTH_MARGIN {
        return Err(errors::unknown_entrant(name));
    }
    Ok(names::keys(name))
}

async fn change_as_host(
    registry: &TournamentRegistry,
    host_token: &str,
    decide: impl Fn(&Tournament, Timestamp) -> Decided + Send + 'static,
) -> Result<(), ServiceError> {
    let token = Token::presented(host_token);
    let live = registry.find_as(Role::Host, &token, "host_token").await?;
    registry.change(&live, decide).await
}
