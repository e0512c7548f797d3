//! `Tournament`, with which a program hosts, plays or watches a tournament.

use std::{collections::VecDeque, fmt};

use futures_util::{StreamExt, stream::BoxStream};
use rps_core::{Throw, text::printable};
use rps_proto::v1::{TournamentPhase, TournamentState};

use super::{
    Viewer,
    calls::{self, Command},
    event::{Entrant, TournamentEvent, TournamentRound},
    player::Player,
    rounds_closed,
    terms::TournamentTerms,
    watch::watch,
};
use crate::connection::{Client, Error, new_token};

/// One tournament, as its host, an entrant or a watcher follows it.
///
/// Call [`next`](Self::next) until it returns `None`: that is what sends throws, and restores a lost
/// connection for up to five minutes. Dropping it gives nothing up, and the tournament goes on. A
/// host who wants to play also [joins](Client::join_tournament), like anyone else.
///
/// ```no_run
/// use rps_client::{Client, Decide, Throw, TournamentEvent, TournamentTerms};
///
/// # async fn example() -> Result<(), rps_client::Error> {
/// let client = Client::connect("localhost:50051").await?;
/// let terms = TournamentTerms::free_for_all(1, Decide::Last).title("Who pays?").players(6);
/// let host = client.host_tournament(terms).await?;
///
/// let mut ada = client.with_player_name("Ada").join_tournament(host.code()).await?;
/// while let Some(event) = ada.next().await? {
///     match event {
///         TournamentEvent::YourTurn { .. } => ada.throw(Throw::Paper),
///         TournamentEvent::Finished { loser: Some(name), .. } => println!("{name} pays."),
///         _ => {}
///     }
/// }
/// # Ok(())
/// # }
/// ```
pub struct Tournament {
    client: Client,
    token: Option<String>,
    /// A watcher has none. A host has one too, which never gets a turn.
    player: Option<Player>,
    states: BoxStream<'static, Result<Option<TournamentState>, Error>>,
    state: TournamentState,
    /// The events that [`Self::next`] has yet to return.
    untold: VecDeque<TournamentEvent>,
    /// The latest round for which `YourTurn` has been queued.
    queued_round: u32,
    /// The latest round for which the caller has been given `YourTurn`.
    announced_round: u32,
    is_reconnecting: bool,
    /// Whether the tournament has finished, or an error has ended the following of it.
    has_ended: bool,
}

/// Each of these returns once the server has sent the tournament's state.
impl Client {
    /// Opens a tournament's lobby, as its host.
    pub async fn host_tournament(&self, terms: TournamentTerms) -> Result<Tournament, Error> {
        let TournamentTerms(mut request) = terms;
        request.request_id = new_token();
        let created = calls::create(self, &request).await?;
        self.resume_tournament(&created.host_token).await
    }

    /// Enters the tournament that has this code.
    pub async fn join_tournament(&self, code: &str) -> Result<Tournament, Error> {
        let token = new_token();
        calls::join(self, code, &token).await?;
        self.resume_tournament(&token).await
    }

    /// Goes back to a tournament, as the host or the entrant who has this
    /// [token](Tournament::token).
    pub async fn resume_tournament(&self, token: &str) -> Result<Tournament, Error> {
        Tournament::open(self, Viewer::Token(token.into())).await
    }

    /// Watches the tournament that has this code.
    pub async fn watch_tournament(&self, code: &str) -> Result<Tournament, Error> {
        Tournament::open(self, Viewer::Code(code.into())).await
    }
}

impl Tournament {
    async fn open(client: &Client, viewer: Viewer) -> Result<Self, Error> {
        let token = match &viewer {
            Viewer::Token(token) => Some(token.clone()),
            Viewer::Code(_) => None,
        };
        let mut tournament = Self {
            client: client.clone(),
            player: token.as_ref().map(|token| Player::new(client, token)),
            token,
            states: watch(client, viewer),
            state: TournamentState::default(),
            untold: VecDeque::new(),
            queued_round: 0,
            announced_round: 0,
            is_reconnecting: false,
            has_ended: false,
        };
        while tournament.state.version == 0 {
            tournament.advance().await?;
        }
        Ok(tournament)
    }

    /// The next event, or None after [`TournamentEvent::Finished`] or an error. Cancelling the wait
    /// loses nothing, so it can stand in a `select!`.
    pub async fn next(&mut self) -> Result<Option<TournamentEvent>, Error> {
        while self.untold.is_empty() && !self.has_ended {
            if let Err(error) = self.advance().await {
                self.has_ended = true;
                return Err(error);
            }
        }
        let event = self.untold.pop_front();
        if let Some(TournamentEvent::YourTurn { round }) = event {
            self.announced_round = round;
        }
        Ok(event)
    }

    /// Makes the entrant's throw in the round of the latest [`TournamentEvent::YourTurn`]. It is
    /// sent again after a lost connection, and never lands in a later round. A second throw in one
    /// round is ignored.
    pub fn throw(&mut self, throw: Throw) {
        if let Some(player) = &mut self.player {
            player.throw(self.announced_round, throw);
        }
    }

    /// The code with which others join or watch.
    pub fn code(&self) -> &str {
        &self.state.code
    }

    /// The secret to [resume](Client::resume_tournament) with, in any process. None for a watcher.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// The entrants, in the order in which they joined. An entrant is told only of themselves, so
    /// that playing costs the same however many play.
    pub fn entrants(&self) -> Vec<Entrant> {
        self.state.entrants.iter().map(Entrant::read).collect()
    }

    /// Whether the host has paused the tournament.
    pub fn is_paused(&self) -> bool {
        self.state.paused
    }

    /// As the host, starts the tournament. It needs two entrants.
    pub async fn start(&mut self) -> Result<(), Error> {
        self.send(Command::Start).await
    }

    /// As the host, pauses the tournament or lets it go on. While it is paused, what has begun is
    /// played to its end, and no other round or match begins.
    pub async fn set_paused(&mut self, paused: bool) -> Result<(), Error> {
        self.send(Command::Pause(paused)).await
    }

    /// As the host, takes out the entrant called `name`. Nobody can then join under that name.
    pub async fn remove(&mut self, name: &str) -> Result<(), Error> {
        self.send(Command::Remove(name.into())).await
    }

    /// As the host, gives the entrant called `name` a made-up name, such as Sunny Otter.
    pub async fn make_up_name(&mut self, name: &str) -> Result<(), Error> {
        // The server would take an empty name to mean everyone.
        if name.is_empty() {
            return Err(Error::Invalid("the name is empty".into()));
        }
        self.send(Command::MakeUpName(name.into())).await
    }

    /// As the host, gives a made-up name to every entrant, and to everyone who joins later.
    pub async fn make_up_names(&mut self) -> Result<(), Error> {
        self.send(Command::MakeUpNames).await
    }

    /// As the host, ends the tournament with no winner.
    pub async fn end(&mut self) -> Result<(), Error> {
        self.send(Command::End).await
    }

    /// As an entrant, gives up your place. After a free-for-all's start you stay in its table with
    /// no hand, and so can still come last.
    pub async fn leave(&mut self) -> Result<(), Error> {
        self.send(Command::Leave).await
    }

    async fn send(&mut self, command: Command) -> Result<(), Error> {
        let Some(token) = &self.token else {
            return Err(Error::Invalid(
                "a watcher cannot change a tournament".into(),
            ));
        };
        calls::send(&self.client, token, &command).await
    }

    /// Waits for news from the server, and queues its events. This is cancel safe.
    async fn advance(&mut self) -> Result<(), Error> {
        tokio::select! {
            refusal = Player::refusal(&mut self.player) => {
                self.untold.push_back(TournamentEvent::Rejected {
                    round: refusal.round,
                    reason: refusal.error.reason().into(),
                    message: printable(&refusal.error.to_string()),
                });
            }
            state = self.states.next() => match state.transpose()? {
                Some(Some(state)) => self.accept(state),
                Some(None) if self.is_reconnecting => {}
                Some(None) => {
                    self.is_reconnecting = true;
                    self.untold.push_back(TournamentEvent::Reconnecting);
                }
                None => return Err(Error::bad_answer("a tournament's stream ended before it did")),
            },
        }
        Ok(())
    }

    /// Replaces the state, and queues an event for each thing that is new in it.
    fn accept(&mut self, state: TournamentState) {
        if self.is_reconnecting {
            self.is_reconnecting = false;
            self.untold.push_back(TournamentEvent::Reconnected);
        }
        if state.version > self.state.version {
            self.untold.push_back(TournamentEvent::Changed);
        }
        if rounds_closed(&state) > rounds_closed(&self.state)
            && let Some(round) = TournamentRound::last_of(&state)
        {
            self.untold.push_back(TournamentEvent::Round(round));
        }
        if let Some(player) = &mut self.player {
            if let Some(round) = player.turn(&state)
                && round > self.queued_round
            {
                self.queued_round = round;
                self.untold.push_back(TournamentEvent::YourTurn { round });
            }
            if let Some(seat) = player.take_seat(&state) {
                let event = TournamentEvent::YourMatch(Box::new(seat));
                self.untold.push_back(event);
            }
        }
        if state.phase() == TournamentPhase::Finished {
            let known = |name: &String| (!name.is_empty()).then(|| name.clone());
            self.has_ended = true;
            self.untold.push_back(TournamentEvent::Finished {
                winner: known(&state.winner),
                loser: known(&state.loser),
            });
        }
        self.state = state;
    }
}

/// The `Debug` output leaves out the token, so that it cannot end up in a log.
impl fmt::Debug for Tournament {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tournament")
            .field("code", &self.state.code)
            .field("phase", &self.state.phase())
            .finish_non_exhaustive()
    }
}
