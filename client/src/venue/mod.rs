//! Where a match is played, and what must be set up around it: the connection, a server of our
//! own for a guest, and the note that lets `rps resume` find the seat again.

mod hosting;
mod invitation;
mod saved_seat;

use std::net::SocketAddr;

use hosting::Hosting;
pub(crate) use invitation::Invitation;
use rps_core::text::quoted;
use rps_proto::{
    build,
    v1::{self, start::Opponent},
};
use saved_seat::{Place, SavedSeat};
use tokio::sync::watch;

use crate::{
    connection::{Address, Connection, Target, new_token},
    failure::Failure,
    game::{Fate, Opener, Session},
};

#[derive(Clone)]
pub(crate) enum Plan {
    Bot(v1::Start),
    Host(v1::Start, Option<SocketAddr>),
    Join(v1::Start, Invitation),
    /// On this server, or else on the usual one.
    Quick(v1::Start, Option<Address>),
    Resume(Option<String>),
    Watch(Invitation),
}

pub(crate) struct Venue {
    pub(crate) connection: Connection,
    opener: Opener,
    fate: watch::Sender<Fate>,
    hosting: Option<Hosting>,
    saved: Option<SavedSeat>,
    /// Why the seat could not be saved. The match can do without.
    unsaved: Option<String>,
}

impl Venue {
    pub(crate) async fn reach(plan: Plan, target: &Target) -> Result<Self, Failure> {
        match plan {
            Plan::Bot(start) => {
                let connection = match target.server() {
                    Some(address) => target.dial_as_player(address).await?,
                    None => target.connect_quietly().await?,
                };
                Ok(Self::new(connection, Opener::Play(Box::new(start))))
            }
            Plan::Watch(invitation) => {
                Ok(Self::new(target.dial(invitation.server(target)?).await?, Opener::Watch(invitation.code)))
            }
            Plan::Quick(start, server) => {
                let address = server.as_ref().map_or_else(|| target.require_server(), Ok)?;
                Self::at_server(target, address, start, Opponent::Quick(v1::Quick::default())).await
            }
            Plan::Join(start, invitation) => {
                let join = Opponent::Join(build(|join: &mut v1::Join| join.code = invitation.code.clone()));
                Self::at_server(target, invitation.server(target)?, start, join).await
            }
            Plan::Host(start, listen) => match (target.server(), listen) {
                (Some(address), None) => {
                    Self::at_server(target, address, start, Opponent::Host(v1::Host::default())).await
                }
                (Some(_), Some(_)) => Err(Failure::bad_input(
                    "--listen is for hosting without a server; drop it, or --server and RPS_SERVER",
                )),
                (None, listen) => Self::at_home(start, listen).await,
            },
            Plan::Resume(token) => Self::resume(token, target).await,
        }
    }

    fn new(connection: Connection, opener: Opener) -> Self {
        Self {
            connection,
            opener,
            fate: watch::Sender::new(Fate::Unanswered),
            hosting: None,
            saved: None,
            unsaved: None,
        }
    }

    /// Our own token makes `start` safe to repeat, and can be saved before it is sent.
    fn seated(connection: Connection, mut start: v1::Start, opponent: Opponent, token: String) -> Self {
        (start.opponent, start.resume_token) = (Some(opponent), token);
        Self::new(connection, Opener::Play(Box::new(start)))
    }

    async fn at_server(
        target: &Target,
        address: &Address,
        start: v1::Start,
        opponent: Opponent,
    ) -> Result<Self, Failure> {
        let token = new_token();
        let mut venue = Self::seated(target.dial_as_player(address).await?, start, opponent, token.clone());
        match SavedSeat::create(Place::Server(address.to_string()), token) {
            Ok(saved) => venue.saved = Some(saved),
            Err(error) => venue.unsaved = Some(error.to_string()),
        }
        Ok(venue)
    }

    async fn at_home(start: v1::Start, listen: Option<SocketAddr>) -> Result<Self, Failure> {
        let listener = hosting::listen(listen).await?;
        let token = new_token();
        let saved = SavedSeat::create(Place::Hosted(listener.local_addr()?), token.clone())
            .map_err(|error| Failure::Failed(format!("cannot store the match: {error}")))?;
        let (hosting, connection) = Hosting::start(listener, &saved.database()).await?;
        let venue = Self::seated(connection, start, Opponent::Host(v1::Host::default()), token);
        Ok(Self { hosting: Some(hosting), saved: Some(saved), ..venue })
    }

    async fn resume(token: Option<String>, target: &Target) -> Result<Self, Failure> {
        let saved = SavedSeat::find(token.as_deref(), target.server());
        let none = || Failure::Failed("there is no unfinished match to resume; start one with `rps host`".into());
        let is_told_where = token.is_some() && target.server().is_some();
        let token = token.or_else(|| Some(saved.as_ref()?.token().to_owned())).ok_or_else(none)?;
        let (hosting, connection) = match saved.as_ref().map(|saved| (saved, saved.place())) {
            Some((saved, Place::Hosted(listen))) => {
                let (hosting, connection) =
                    Hosting::start(hosting::listen(Some(*listen)).await?, &saved.database()).await?;
                (Some(hosting), connection)
            }
            Some((_, Place::Server(address))) if !is_told_where => {
                let own = target.dial_as_player(target.secured(&address.parse().map_err(Failure::bad_input)?)).await;
                match target.server() {
                    // The seat's server may have moved there.
                    Some(usual) if own.is_err() => (None, target.dial_as_player(usual).await?),
                    _ => (None, own?),
                }
            }
            _ => (None, target.dial_as_player(target.require_server()?).await?),
        };
        let resume = Opponent::Resume(build(|resume: &mut v1::Resume| resume.token = token.clone()));
        let venue = Self { hosting, saved, ..Self::seated(connection, v1::Start::default(), resume, token) };
        venue.fate.send_replace(Fate::Seated);
        Ok(venue)
    }

    pub(crate) fn session(&self) -> Session {
        Session::open(self.connection.clone(), self.opener.clone(), self.fate.clone())
    }

    /// The seat's secret. Empty for a watcher, and against a bot.
    pub(crate) fn token(&self) -> &str {
        match &self.opener {
            Opener::Play(start) => &start.resume_token,
            Opener::Watch(_) => "",
        }
    }

    pub(crate) fn is_self_hosted(&self) -> bool {
        self.hosting.is_some()
    }

    pub(crate) fn notices(&self) -> Vec<String> {
        let hosting = self.hosting.as_ref().map(|hosting| {
            format!("No --server was given, so this computer serves the match itself, on {}.", hosting.listen)
        });
        let unsaved =
            self.unsaved.as_ref().map(|cause| format!("rps: warning: `rps resume` will not find this match: {cause}"));
        hosting.into_iter().chain(unsaved).collect()
    }

    /// What the player must be told before the session opens.
    pub(crate) fn warnings(&self) -> Vec<String> {
        self.connection.token_warning.clone().into_iter().chain(self.unused_name()).collect()
    }

    fn unused_name(&self) -> Option<String> {
        let (Opener::Play(start), Some(own)) = (&self.opener, &self.connection.player_name) else { return None };
        let asked = start.player_name.trim();
        (!asked.is_empty() && !own.is_empty() && asked.to_lowercase() != own.to_lowercase()).then(|| {
            format!("rps: warning: you are signed in as {}; to be {} instead, add --guest", quoted(own), quoted(asked))
        })
    }

    /// Makes the next session a rematch. Against a bot, that is the same request again.
    pub(crate) fn plan_rematch(&mut self) {
        let Opener::Play(start) = &mut self.opener else { return };
        if start.resume_token.is_empty() {
            return;
        }
        let old_token = std::mem::replace(&mut start.resume_token, new_token());
        start.opponent = Some(Opponent::Rematch(build(|rematch: &mut v1::Rematch| rematch.token = old_token)));
        self.fate.send_replace(Fate::Unanswered);
        if let Some(Err(error)) = self.saved.as_mut().map(|saved| saved.set_token(start.resume_token.clone())) {
            self.unsaved = Some(error.to_string());
        }
    }

    /// Packs up. If the seat is still there to go back to, returns how.
    pub(crate) async fn leave(self) -> Option<&'static str> {
        if let Some(hosting) = self.hosting {
            hosting.stop().await;
        }
        let (saved, fate) = (self.saved?, *self.fate.borrow());
        let asked_elsewhere = self.connection.address.is_some_and(|address| !saved.is_at(&address));
        match fate {
            Fate::Seated => return Some("The match is not over. Go back to it with: rps resume"),
            Fate::NotFound if asked_elsewhere => {}
            Fate::Unanswered | Fate::Over | Fate::NotFound => saved.remove(),
        }
        None
    }
}
