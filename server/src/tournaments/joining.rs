//! Letting entrants into a tournament.

use std::collections::{HashMap, HashSet};

use rps_core::game::Timestamp;

use super::{
    made_up, playing,
    registry::TournamentRegistry,
    requests::Applicant,
    roster::{EntrantId, Roster, Status},
    state::{Tournament, entrant_name},
    timetable::Phase,
};
use crate::{
    accounts::{Identity, names},
    admission::{Caller, Token, TokenHash, derive},
    errors::{self, ServiceError},
    event_log::{AppendError, Batched, Entry, Outcome},
    matches::stored::MIN_TOKEN_LENGTH,
    store::{LogId, NameKeys, Role, format::TournamentEvent},
};

/// A caller may not join a tournament again once this many of its entrants there have gone. Each
/// joining adds to the log. There is room for a whole school to leave and come back.
pub(super) const MAX_DEPARTURES_PER_CALLER: u32 = 2000;
/// How many joinings a tournament takes beyond its capacity, from all callers together.
const MAX_EXTRA_JOINS: usize = 10 * MAX_DEPARTURES_PER_CALLER as usize;
/// About what one entrant adds to the database. In a knock-out, that includes a match.
const BYTES_PER_KNOCKOUT_ENTRANT: usize = 2000;
const BYTES_PER_FREE_FOR_ALL_ENTRANT: usize = 300;

/// A request to join a tournament, as the caller wrote it.
pub(crate) struct JoinRequest<'a> {
    pub(crate) code: &'a str,
    pub(crate) player_name: &'a str,
    /// The token that the entrant is to have. If it is empty, they get a random one.
    pub(crate) entrant_token: &'a str,
}

/// What an entrant is given on joining.
pub(crate) struct Joined {
    pub(crate) entrant_token: Token,
    pub(crate) name: String,
}

/// Lets the caller into a tournament. A repeat with the same entrant token changes nothing.
pub(crate) async fn join(
    registry: &TournamentRegistry,
    request: JoinRequest<'_>,
    caller: Caller,
    player_token: Option<Token>,
) -> Result<Joined, ServiceError> {
    let guest_name = names::check("player_name", request.player_name, &registry.config)?;
    let chosen_token = Token::chosen("entrant_token", request.entrant_token, MIN_TOKEN_LENGTH)?;
    let live = registry.find_by_code(request.code, caller).await?;
    // A token that is taken would fail the entry that it shares with other callers' requests.
    if let Some(token) = &chosen_token {
        check_token(registry, token, live.id).await?;
    }
    let token = chosen_token.unwrap_or_else(Token::random);

    let gives_name = player_token.is_some() || !names::is_blank(request.player_name.trim());
    let is_repeat = is_present(&live.state().roster, &token);
    let is_name_hidden = live.state().made_up_names;
    let identity = if is_repeat || !gives_name {
        Identity::guest(String::new())
    } else if is_name_hidden && player_token.is_none() {
        Identity::guest(guest_name)
    } else {
        let accounts = &registry.accounts;
        accounts
            .identify(player_token.as_ref(), &guest_name)
            .await?
    };

    if !is_repeat {
        let batch = live.state().waiting_applicants.clone();
        let stored_bytes = match live.state().terms.free_for_all {
            Some(_) => BYTES_PER_FREE_FOR_ALL_ENTRANT,
            None => BYTES_PER_KNOCKOUT_ENTRANT,
        };
        let applicant = Applicant::new(identity, token.clone(), caller, stored_bytes);
        let joined = registry.logs.change_together(&live, batch, applicant).await;
        if let Err(AppendError::LostRace) = joined {
            check_token(registry, &token, live.id).await?;
        }
        joined?;
    }
    registry.carry_on(&live).await;

    let id = live.state().roster.holder_of(&token);
    let id = id.ok_or_else(|| errors::unknown_tournament_token("entrant_token"))?;
    playing::attend(registry, &live, id).await;
    let name = live.state().roster[id].name();
    Ok(Joined {
        entrant_token: token,
        name,
    })
}

/// Refuses a token that belongs to anything but an entrant of this tournament.
async fn check_token(
    registry: &TournamentRegistry,
    token: &Token,
    tournament: LogId,
) -> Result<(), ServiceError> {
    match registry.logs.replica.store.find_token(token.hash()).await? {
        Some(used) if used != (tournament, Role::Entrant) => {
            Err(errors::token_taken("entrant_token"))
        }
        _ => Ok(()),
    }
}

fn is_present(roster: &Roster, token: &Token) -> bool {
    let holder = roster.holder_of(token);
    holder.is_some_and(|id| roster[id].status == Status::Present)
}

impl Batched<Tournament> for Applicant {
    fn decide_together(
        tournament: &Tournament,
        requests: &[Self],
        now: Timestamp,
    ) -> (Entry<Tournament>, Vec<Outcome>) {
        let mut draft = Draft {
            tournament,
            now,
            entry: Entry::empty(),
            admitted: Vec::new(),
            tokens: HashSet::new(),
            names: HashMap::new(),
            is_joinable: tournament.is_joinable(),
        };
        let outcomes = requests.iter().map(|applicant| draft.admit(applicant));
        let outcomes = outcomes.collect();
        (draft.entry, outcomes)
    }

    fn stored_bytes(&self) -> usize {
        self.stored_bytes
    }
}

/// The log entry that is being put together for many applicants.
struct Draft<'a> {
    tournament: &'a Tournament,
    now: Timestamp,
    entry: Entry<Tournament>,
    admitted: Vec<EntrantId>,
    tokens: HashSet<TokenHash>,
    /// The names of those admitted, under both of each name's hashes.
    names: HashMap<[u8; 32], String>,
    is_joinable: bool,
}

impl Draft<'_> {
    /// Lets an applicant in, unless they are in already. The entry also starts the tournament if
    /// they are the last entrant that it waits for.
    fn admit(&mut self, applicant: &Applicant) -> Outcome {
        let tournament = self.tournament;
        let roster = &tournament.roster;
        let token = &applicant.token;
        if is_present(roster, token) || self.tokens.contains(&token.hash()) {
            return Ok(());
        }
        let earlier_id = roster.holder_of(token);
        if !self.is_joinable || earlier_id.is_some_and(|id| roster[id].is_listed()) {
            return Err(errors::tournament_started());
        }
        let caller = self.check_room(applicant.caller)?;
        let made_up = self.settle_name(applicant)?;

        self.entry.events.push(TournamentEvent::Joined {
            name: entrant_name(applicant.identity.clone()),
            token_hash: const_hex::encode(token.hash()),
            seat_hashes: tournament.seat_hashes(token),
            made_up,
            caller: Some(caller),
        });
        self.tokens.insert(token.hash());
        let new_id = roster.len() + self.entry.tokens.len();
        self.admitted.push(earlier_id.unwrap_or(new_id));
        // An entrant who left and now joins again has their token stored already, and storing it
        // twice would fail.
        if earlier_id.is_none() {
            self.entry.tokens.push((Role::Entrant, token.hash()));
        }

        let terms = &tournament.terms;
        let present = roster.present() + self.admitted.len();
        if tournament.phase() == Phase::Open && present == terms.players as usize {
            let drawing = tournament.drawing(&self.admitted, self.now);
            self.entry.events.push(drawing);
            self.is_joinable = terms
                .free_for_all
                .is_some_and(|rules| rules.takes_latecomers());
        }
        Ok(())
    }

    /// Checks that the tournament has room for one more of `caller`'s entrants, and returns the
    /// hash under which the log counts those.
    fn check_room(&self, caller: Caller) -> Result<u16, ServiceError> {
        let roster = &self.tournament.roster;
        let [first, second, ..] = derive(&format!("{caller:?} in"), &self.tournament.id.0);
        let hash = u16::from_le_bytes([first, second]);
        if caller != Caller::Exempt && roster.departures_of(hash) >= MAX_DEPARTURES_PER_CALLER {
            return Err(errors::too_many_joins());
        }
        let capacity = self.tournament.terms.capacity();
        let listed = roster.listed() + self.admitted.len();
        let joins = roster.joins + self.admitted.len();
        if listed >= capacity || joins >= capacity + MAX_EXTRA_JOINS {
            return Err(errors::tournament_full());
        }
        Ok(hash)
    }

    /// Reserves the name that an applicant is to be shown by, and returns it if it is made up.
    fn settle_name(&mut self, applicant: &Applicant) -> Result<Option<String>, ServiceError> {
        let roster = &self.tournament.roster;
        let typed = &applicant.identity.name;
        if typed.is_empty() || self.tournament.made_up_names {
            let name = made_up::free_name(|name| {
                let keys = names::keys(name);
                roster.is_free(keys) && self.admitted_as(keys).is_none()
            });
            self.reserve(&name, names::keys(&name));
            return Ok(Some(name));
        }
        let keys = applicant.keys;
        if roster.is_barred(keys) {
            return Err(errors::entrant_name_removed(typed));
        }
        let holder = roster.listed_holder(keys).map(|id| roster[id].name());
        if let Some(holder) = holder.as_ref().or(self.admitted_as(keys)) {
            return Err(errors::entrant_name_taken(typed, holder));
        }
        self.reserve(typed, keys);
        Ok(None)
    }

    /// The name of one who has been admitted in this entry, and whose name has these hashes.
    fn admitted_as(&self, keys: NameKeys) -> Option<&String> {
        self.names
            .get(&keys.spelling)
            .or(self.names.get(&keys.likeness))
    }

    fn reserve(&mut self, name: &str, keys: NameKeys) {
        self.names.insert(keys.spelling, name.to_owned());
        self.names.insert(keys.likeness, name.to_owned());
    }
}
