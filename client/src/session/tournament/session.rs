//! Following a tournament as its host, an entrant or a watcher, and moving on to the next one when
//! the host runs another.

use std::time::Instant;

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use rps_core::Throw;
use rps_proto::v1::{
    self, Entrant, TournamentPhase, TournamentState, watch_tournament_request::Viewer,
};
use tonic::Code;

use super::{
    calls::{self, Command},
    is_free_for_all, is_still_in,
    player::{Player, Refusal},
    promptest,
    watch::watch,
};
use crate::{
    connection::{Client, Error, new_token},
    session::{driver::Session, opening::Opening},
};

/// This client's part in a tournament, as the tokens that prove it. A watcher has neither, and a
/// host who plays has both.
#[derive(Clone, Default)]
pub(crate) struct Role {
    pub(crate) host_token: Option<String>,
    pub(crate) entrant_token: Option<String>,
}

/// What kind of change [`TournamentSession::changed`] has just applied.
pub(crate) enum Change {
    /// The tournament's state or the connection has changed.
    Updated,
    /// The entrant's throw did not count.
    Refused(Refusal),
    /// The host has opened another tournament, and the session now follows that one, which has this
    /// code. A host or an entrant has a new token for it.
    Moved { code: String },
}

enum Update {
    Whole(TournamentState),
    Own(TournamentState),
    Reconnecting,
    Moved { role: Role, code: String },
}

type Updates = BoxStream<'static, Result<Update, Error>>;

pub(crate) struct TournamentSession {
    client: Client,
    pub(crate) role: Role,
    /// The view that everyone has of the whole tournament. Its version is 0 until it has arrived.
    pub(crate) state: TournamentState,
    /// An entrant's private view: that entrant alone, their pairings and their seat's token.
    pub(crate) own: TournamentState,
    /// When [`Self::promptest`] arrived, which is the moment that its countdowns run from.
    pub(crate) received_at: Instant,
    pub(crate) is_reconnecting: bool,
    /// Whether this client came too late to play, and so enters the next tournament.
    pub(crate) is_latecomer: bool,
    /// Whether the server has said that it knows no such tournament.
    pub(crate) is_unknown: bool,
    updates: Updates,
    player: Option<Player>,
    /// Whether the tournament has ended or vanished, or the entrant has left it.
    is_over: bool,
}

impl TournamentSession {
    /// Follows the tournament that has this code. A host's token is enough, and needs no code.
    pub(crate) fn new(client: &Client, role: Role, code: &str) -> Self {
        Self {
            client: client.clone(),
            updates: updates_for(client, &role, code),
            player: player_for(client, &role),
            role,
            state: TournamentState::default(),
            own: TournamentState::default(),
            received_at: Instant::now(),
            is_reconnecting: false,
            is_latecomer: false,
            is_unknown: false,
            is_over: false,
        }
    }

    /// Waits for the next update from the server, and applies it to this session. If the host has
    /// opened another tournament, a later call moves the session to it. The entrant's throw is sent
    /// meanwhile. This is cancel safe.
    pub(crate) async fn changed(&mut self) -> Result<Change, Error> {
        let update = tokio::select! {
            Some(update) = self.updates.next() => update,
            refusal = Player::refusal(&mut self.player) => return Ok(Change::Refused(refusal)),
        };
        let update = update.inspect_err(|error| {
            self.is_unknown = error.code() == Some(Code::NotFound);
            self.is_over |= self.is_unknown;
        })?;
        self.is_reconnecting = matches!(update, Update::Reconnecting);
        match update {
            Update::Whole(state) => {
                self.is_over |= state.phase() == TournamentPhase::Finished;
                self.state = state;
                if !is_free_for_all(&self.own) {
                    self.received_at = Instant::now();
                }
                if !self.state.next_code.is_empty() {
                    self.updates = self.move_to_next().into_stream().boxed();
                }
            }
            Update::Own(own) => {
                self.own = own;
                if is_free_for_all(&self.own) {
                    self.received_at = Instant::now();
                }
            }
            Update::Reconnecting => {}
            Update::Moved { role, code } => {
                self.updates = updates_for(&self.client, &role, &code);
                self.player = player_for(&self.client, &role);
                self.role = role;
                self.own = TournamentState::default();
                self.is_over = false;
                return Ok(Change::Moved { code });
            }
        }
        Ok(Change::Updated)
    }

    /// Gets this client's role in the next tournament. The host stays the host. A latecomer joins,
    /// and so does an entrant who has not withdrawn, under the same name. Anyone else watches.
    fn move_to_next(&self) -> BoxFuture<'static, Result<Update, Error>> {
        let code = self.state.next_code.clone();
        let created = self.is_host().then(|| self.run_another());
        let entrant_client = match self.entrant() {
            Some(entrant) if entrant.withdrawn => None,
            Some(entrant) => Some(self.client.with_player_name(&entrant.name)),
            None => self.is_latecomer.then(|| self.client.clone()),
        };
        Box::pin(async move {
            let mut role = Role::default();
            if let Some(created) = created {
                role.host_token = Some(created.await?);
            }
            if let Some(client) = entrant_client {
                let token = new_token();
                if calls::join(&client, &code, &token).await.is_ok() {
                    role.entrant_token = Some(token);
                }
            }
            Ok(Update::Moved { role, code })
        })
    }

    /// Opens another tournament on the same terms, which the entrants' clients then join. Returns
    /// its host's token. Asking again gives the same tournament.
    pub(crate) fn run_another(&self) -> BoxFuture<'static, Result<String, Error>> {
        let client = self.client.clone();
        let request = v1::CreateTournamentRequest {
            title: self.state.title.clone(),
            variant: self.state.variant,
            first_to: self.state.first_to,
            turn_time: self.state.turn_time,
            pause: self.state.pause,
            made_up_names: self.state.made_up_names,
            format: self.state.format,
            rounds: self.state.rounds,
            decide: self.state.decide,
            unrated: self.state.unrated,
            previous_host_token: self.role.host_token.clone().unwrap_or_default(),
            ..Default::default()
        };
        Box::pin(async move {
            let created = calls::create(&client, &request).await?;
            Ok(created.host_token)
        })
    }

    /// Sends a command. The call does not borrow the session, which can take in changes meanwhile.
    pub(crate) fn send(&self, command: Command) -> BoxFuture<'static, Result<(), Error>> {
        let client = self.client.clone();
        let token = match command {
            Command::Leave => &self.role.entrant_token,
            _ => &self.role.host_token,
        };
        let token = token.clone().unwrap_or_default();
        Box::pin(async move { calls::send(&client, &token, &command).await })
    }

    /// Returns the match that this entrant has to play now. Each match is returned only once.
    pub(crate) fn take_seat(&mut self) -> Option<Session> {
        self.player.as_mut()?.take_seat(&self.own)
    }

    /// The open round of a free-for-all, if this entrant has yet to throw in it.
    pub(crate) fn turn(&self) -> Option<u32> {
        self.player.as_ref()?.turn(&self.own)
    }

    /// Makes this entrant's throw in `round`. [`Self::changed`] sends it.
    pub(crate) fn throw(&mut self, round: u32, throw: Throw) {
        if let Some(player) = &mut self.player {
            player.throw(round, throw);
        }
    }

    /// Returns a session that watches one of the tournament's matches.
    pub(crate) fn watch_match(&self, watch_code: &str) -> Session {
        Session::new(&self.client, Opening::Watch(watch_code.into()))
    }

    pub(crate) fn is_host(&self) -> bool {
        self.role.host_token.is_some()
    }

    /// Whether every view that this client's role needs has arrived.
    pub(crate) fn has_arrived(&self) -> bool {
        self.state.version > 0 && (self.player.is_none() || self.own.version > 0)
    }

    /// The view that is first to be told of a free-for-all's rounds.
    pub(crate) fn promptest(&self) -> &TournamentState {
        promptest(&self.state, &self.own)
    }

    /// This client's entry in the list of entrants. It is `None` if it does not play, and until
    /// the server has sent the entrant's private view of the tournament.
    pub(crate) fn entrant(&self) -> Option<&Entrant> {
        self.own.entrants.first()
    }

    /// The server's address for invitations: the public address that the server reports, or else
    /// the one that this client dialled.
    pub(crate) fn address(&self) -> String {
        match &self.client.address {
            Some(dialled) if self.state.public_address.is_empty() => dialled.to_string(),
            _ => self.state.public_address.clone(),
        }
    }

    /// Notes that the server has accepted the entrant's [`Command::Leave`], so that the tournament
    /// is not offered for resuming even if the server's next state has yet to arrive.
    pub(crate) fn note_withdrawal(&mut self) {
        self.is_over = true;
    }

    /// Whether this client still has a part to play, and so a reason to come back.
    pub(crate) fn is_worth_resuming(&self) -> bool {
        let is_playing = match self.entrant() {
            Some(entrant) => is_still_in(entrant, &self.own),
            None => self.player.is_some(),
        };
        !self.is_over && (self.is_host() || is_playing)
    }
}

fn player_for(client: &Client, role: &Role) -> Option<Player> {
    Some(Player::new(client, role.entrant_token.as_ref()?))
}

/// Subscribes to the updates of the tournament that `role` needs. The host's token or the public
/// code shows the whole tournament. An entrant's token shows only that entrant's part.
fn updates_for(client: &Client, role: &Role, code: &str) -> Updates {
    let viewer = match &role.host_token {
        Some(token) => Viewer::Token(token.clone()),
        None => Viewer::Code(code.into()),
    };
    let whole = watch_as(client, viewer, Update::Whole);
    let Some(token) = &role.entrant_token else {
        return whole;
    };
    let own = watch_as(client, Viewer::Token(token.clone()), Update::Own);
    stream::select(whole, own).boxed()
}

/// Watches the tournament as `viewer`, and wraps each state with `update`, which marks it as the
/// whole tournament or as an entrant's own part. A lost connection gives `Update::Reconnecting`.
fn watch_as(client: &Client, viewer: Viewer, update: fn(TournamentState) -> Update) -> Updates {
    let updates = watch(client, viewer).map_ok(move |state| match state {
        Some(state) => update(state),
        None => Update::Reconnecting,
    });
    updates.boxed()
}
