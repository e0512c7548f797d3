//! `CreateTournament`: reading the terms that it asks for, and checking them.

use std::time::Duration;

use rps_core::{
    free_for_all::{MAX_ROUNDS, Rules},
    game::{Settings, Timestamp},
    quantity::format_count,
    text::{self, InvalidName},
};
use rps_proto::v1::{self, TournamentFormat};

use crate::{
    admission::Caller,
    config::Config,
    errors::{self, ServiceError},
    rpc::terms::{self, Against},
    store::format::TournamentTerms,
    tournaments::{TournamentRegistry, hosting},
};

/// A tournament's match ends after this many rounds, so that endless draws cannot hold up the
/// bracket.
const ROUND_LIMIT: u32 = 20;
const DEFAULT_FIRST_TO: u32 = 2;
const MAX_FIRST_TO: u32 = ROUND_LIMIT / 2;
const DEFAULT_ROUNDS: u32 = 10;
/// A free-for-all's round keeps everyone waiting for the slowest, so it is shorter than a match's.
const DEFAULT_ROUND_TIME: Duration = Duration::from_secs(20);
const MAX_TITLE_LENGTH: usize = 64;
const DEFAULT_PAUSE: Duration = Duration::from_secs(5);
/// A free-for-all of one round settles a question among friends, who need only a countdown.
const DEFAULT_PAUSE_FOR_ONE_ROUND: Duration = Duration::from_secs(3);
const MAX_PAUSE: Duration = Duration::from_secs(3600);

/// Answers `CreateTournament`.
pub(super) async fn create(
    registry: &TournamentRegistry,
    request: v1::CreateTournamentRequest,
    caller: Caller,
) -> Result<v1::CreateTournamentResponse, ServiceError> {
    let asked = read_terms(&request, &registry.config)?;
    let created = if request.previous_host_token.is_empty() {
        hosting::create(registry, &request.request_id, asked, caller).await?
    } else {
        hosting::create_next(registry, &request.previous_host_token, &asked, caller).await?
    };
    Ok(v1::CreateTournamentResponse {
        code: created.code,
        host_token: created.host_token.reveal(),
    })
}

/// Checks the terms that a `CreateTournament` request asks for. The tournament's code and its
/// expiry are placeholders here, and are set when it is opened.
fn read_terms(
    request: &v1::CreateTournamentRequest,
    config: &Config,
) -> Result<TournamentTerms, ServiceError> {
    let free_for_all = read_format(request)?;
    let settings = match free_for_all {
        Some(rules) => read_round_settings(request, rules, config)?,
        None => read_match_settings(request, config)?,
    };
    let has_one_round = free_for_all.is_some_and(|rules| rules.rounds == 1);
    let pause = match request.pause.map(Duration::try_from) {
        None if has_one_round => DEFAULT_PAUSE_FOR_ONE_ROUND,
        None => DEFAULT_PAUSE,
        Some(Ok(pause)) if pause <= MAX_PAUSE => pause,
        Some(_) => return Err(errors::invalid("pause", "it must be from 0s to an hour")),
    };
    let terms = TournamentTerms {
        code: String::new(),
        title: read_title(&request.title)?,
        settings,
        pause,
        players: request.players,
        made_up_names: request.made_up_names,
        expires: Timestamp(0),
        free_for_all,
        unrated: request.unrated || free_for_all.is_some(),
    };
    if terms.players == 1 || terms.players as usize > terms.capacity() {
        let capacity = format_count(terms.capacity() as u64);
        let rule = format!("it must be from 2 to {capacity}, or 0 to start when the host says");
        return Err(errors::invalid("players", rule));
    }
    Ok(terms)
}

/// The rules of the free-for-all that a request asks for, or None if it asks for a knock-out.
fn read_format(request: &v1::CreateTournamentRequest) -> Result<Option<Rules>, ServiceError> {
    match TournamentFormat::try_from(request.format) {
        Ok(TournamentFormat::FreeForAll) => read_rules(request).map(Some),
        Ok(TournamentFormat::Knockout | TournamentFormat::Unspecified) => {
            let cause = "only a free-for-all has it; set `format`, or leave this unset";
            if request.rounds != 0 {
                return Err(errors::invalid("rounds", cause));
            }
            if request.decide != 0 {
                return Err(errors::invalid("decide", cause));
            }
            Ok(None)
        }
        Err(_) => {
            let choices = "TOURNAMENT_FORMAT_KNOCKOUT or TOURNAMENT_FORMAT_FREE_FOR_ALL";
            let cause = format!("{} is unknown; use {choices}", request.format);
            Err(errors::invalid("format", cause))
        }
    }
}

fn read_rules(request: &v1::CreateTournamentRequest) -> Result<Rules, ServiceError> {
    if request.first_to != 0 {
        let cause = "only a knock-out has it; a free-for-all has `rounds`";
        return Err(errors::invalid("first_to", cause));
    }
    let rounds = match request.rounds {
        0 => DEFAULT_ROUNDS,
        rounds @ ..=MAX_ROUNDS => rounds,
        _ => {
            return Err(errors::invalid(
                "rounds",
                format!("it is at most {MAX_ROUNDS}"),
            ));
        }
    };
    let decide = v1::Decide::read(request.decide).map_err(|_| {
        let choices = "DECIDE_FIRST, DECIDE_LAST or DECIDE_ALL";
        errors::invalid(
            "decide",
            format!("{} is unknown; use {choices}", request.decide),
        )
    })?;
    Ok(Rules { rounds, decide })
}

/// The settings of the requested free-for-all's rounds.
fn read_round_settings(
    request: &v1::CreateTournamentRequest,
    rules: Rules,
    config: &Config,
) -> Result<Settings, ServiceError> {
    let usual_time = rps_proto::duration(DEFAULT_ROUND_TIME.min(config.max_turn_time));
    let start = v1::Start {
        variant: request.variant,
        turn_time: request.turn_time.or(Some(usual_time)),
        length: Some(v1::start::Length::Rounds(rules.rounds)),
        ..Default::default()
    };
    terms::settings(&start, Against::Entrant, config)
}

/// The settings that every match of the requested knock-out is played with.
fn read_match_settings(
    request: &v1::CreateTournamentRequest,
    config: &Config,
) -> Result<Settings, ServiceError> {
    let first_to = match request.first_to {
        0 => DEFAULT_FIRST_TO,
        wins @ ..=MAX_FIRST_TO => wins,
        _ => {
            return Err(errors::invalid(
                "first_to",
                format!("it is at most {MAX_FIRST_TO}"),
            ));
        }
    };
    let start = v1::Start {
        variant: request.variant,
        turn_time: request.turn_time,
        length: Some(v1::start::Length::FirstTo(first_to)),
        ..Default::default()
    };
    let mut settings = terms::settings(&start, Against::Entrant, config)?;
    settings.round_limit = settings.round_limit.min(ROUND_LIMIT);
    Ok(settings)
}

/// Checks and trims a tournament's title. It may have the characters that a player's name may, but
/// can be longer, or empty.
fn read_title(typed: &str) -> Result<String, ServiceError> {
    let cause = match text::player_name(typed, MAX_TITLE_LENGTH) {
        Ok(_) => return Ok(typed.trim().to_owned()),
        Err(InvalidName::TooLong(limit)) => format!("it has at most {limit} characters"),
        Err(error) => error.to_string(),
    };
    Err(errors::invalid("title", cause))
}
