//! What must be set up around a match: the connection, a server of our own for a guest, and the
//! note that lets `rps resume` find the seat again.

mod hosting;
mod saved_seat;

use std::{net::SocketAddr, time::Duration};

use hosting::Hosting;
use rps_proto::v1;
use saved_seat::{Place, SavedSeat};
use tokio::time::timeout;

use crate::{
    connection::{Address, Client},
    console::Failure,
    input::Invitation,
    session::{Opening, Opponent, SeatStatus, Session, Terms},
    settings::Target,
};

const INFO_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) enum MatchRequest {
    Bot(Opponent, Terms),
    Host(Terms, Option<SocketAddr>),
    Join(Invitation),
    /// On this server, or else on the usual one.
    Quick(Terms, Option<Address>),
    Resume(Option<String>),
    Watch(Invitation),
}

pub(crate) struct MatchSetup {
    pub(crate) client: Client,
    /// It sends nothing until it is first asked for an event.
    pub(crate) session: Session,
    /// What the player must be told before then.
    pub(crate) warnings: Vec<String>,
    /// What they may like to know while they wait.
    pub(crate) notices: Vec<String>,
    /// Whether an invitation also opens in a browser.
    pub(crate) has_page: bool,
    hosting: Option<Hosting>,
    saved: Option<SavedSeat>,
}

impl MatchSetup {
    /// `name` is for a guest.
    pub(crate) async fn new(request: MatchRequest, name: &str, target: &Target) -> Result<Self, Failure> {
        let is_host = matches!(request, MatchRequest::Host(..));
        let server_of = |invitation: &Invitation| match &invitation.server {
            Some(server) => Ok(target.secured(server).clone()),
            None => target.require_server().cloned(),
        };
        let (address, opening) = match (request, target.server()) {
            (MatchRequest::Resume(token), _) => return Self::resume(token, target).await,
            (MatchRequest::Watch(invitation), _) => {
                let client = target.dial(&server_of(&invitation)?).await?;
                return Ok(Self { warnings: Vec::new(), ..Self::on(client, Opening::Watch(invitation.code), target) });
            }
            (MatchRequest::Bot(bot, terms), None) => {
                return Ok(Self::on(
                    target.connect_quietly().await?.with_player_name(name),
                    Opening::play(bot, terms),
                    target,
                ));
            }
            (MatchRequest::Host(terms, listen), None) => return Self::host_here(terms, listen, name, target).await,
            (MatchRequest::Host(_, Some(_)), Some(_)) => {
                return Err(Failure::bad_input(
                    "--listen is for hosting without a server; drop it, or --server and RPS_SERVER",
                ));
            }
            (MatchRequest::Bot(bot, terms), Some(server)) => (server.clone(), Opening::play(bot, terms)),
            (MatchRequest::Host(terms, None), Some(server)) => {
                (server.clone(), Opening::play(Opponent::friend(), terms))
            }
            (MatchRequest::Join(invitation), _) => (server_of(&invitation)?, Opening::join(&invitation.code)),
            (MatchRequest::Quick(terms, server), _) => {
                (server.map_or_else(|| target.require_server().cloned(), Ok)?, Opening::play(Opponent::anyone(), terms))
            }
        };
        let mut setup = Self::on(target.dial_as_player(&address).await?.with_player_name(name), opening, target);
        setup.has_page = is_host && has_page(&setup.client).await;
        match setup.session.token().map(|token| SavedSeat::create(Place::Server(address.to_string()), token.into())) {
            Some(Err(error)) => setup.note_unsaved(&error),
            saved => setup.saved = saved.and_then(Result::ok),
        }
        Ok(setup)
    }

    fn on(client: Client, opening: Opening, target: &Target) -> Self {
        let (session, warnings) = (Session::new(&client, opening), target.player_warnings(&client));
        Self { client, session, warnings, notices: Vec::new(), has_page: false, hosting: None, saved: None }
    }

    async fn host_here(terms: Terms, listen: Option<SocketAddr>, name: &str, target: &Target) -> Result<Self, Failure> {
        let (listener, opening) = (hosting::listen(listen).await?, Opening::play(Opponent::friend(), terms));
        let saved = SavedSeat::create(Place::Hosted(listener.local_addr()?), opening.token().into())
            .map_err(|error| Failure::Failed(format!("cannot store the match: {error}")))?;
        let (hosting, client) = Hosting::start(listener, &saved.database()).await?;
        Ok(Self::on(client.with_player_name(name), opening, target).hosted(hosting, saved, target))
    }

    fn hosted(mut self, hosting: Hosting, saved: SavedSeat, target: &Target) -> Self {
        self.notices
            .push(format!("No --server was given, so this computer serves the match itself, on {}.", hosting.listen));
        let unused_key = "rps: warning: --shared-key is for a server; here the invitation alone lets a friend in";
        self.warnings.extend((target.has_shared_key() && target.server().is_none()).then(|| unused_key.into()));
        Self { has_page: true, hosting: Some(hosting), saved: Some(saved), ..self }
    }

    async fn resume(token: Option<String>, target: &Target) -> Result<Self, Failure> {
        let token = token.map(|token| token.trim().to_owned());
        let saved = SavedSeat::find(token.as_deref(), target.server());
        let none = || Failure::Failed("there is no unfinished match to resume; start one with `rps host`".into());
        let is_told_where = token.is_some() && target.server().is_some();
        let opening = Opening::resume(token.as_deref().or(saved.as_ref().map(SavedSeat::token)).ok_or_else(none)?);
        let client = match saved {
            Some(saved) if let &Place::Hosted(listen) = saved.place() => {
                let (hosting, client) = Hosting::start(hosting::listen(Some(listen)).await?, &saved.database()).await?;
                return Ok(Self::on(client, opening, target).hosted(hosting, saved, target));
            }
            Some(ref saved) if let (Place::Server(address), false) = (saved.place(), is_told_where) => {
                let own = target.dial_as_player(target.secured(&address.parse().map_err(Failure::bad_input)?)).await;
                match target.server() {
                    // The seat's server may have moved there.
                    Some(usual) if own.is_err() => target.dial_as_player(usual).await?,
                    _ => own?,
                }
            }
            _ => target.dial_as_player(target.require_server()?).await?,
        };
        Ok(Self { saved, has_page: has_page(&client).await, ..Self::on(client, opening, target) })
    }

    /// The match can do without.
    fn note_unsaved(&mut self, cause: &std::io::Error) {
        self.notices.push(format!("rps: warning: `rps resume` will not find this match: {cause}"));
    }

    pub(crate) fn is_self_hosted(&self) -> bool {
        self.hosting.is_some()
    }

    /// Replaces the session with its rematch.
    pub(crate) fn ask_for_rematch(&mut self) {
        self.session = self.session.rematch();
        if let (Some(saved), Some(token)) = (&mut self.saved, self.session.token())
            && let Err(error) = saved.set_token(token.into())
        {
            self.note_unsaved(&error);
        }
    }

    /// Ends what was set up. If the seat may still be there to go back to, returns how.
    pub(crate) async fn leave(mut self) -> Option<&'static str> {
        // A stranger who is paired just as the player goes must not win by default.
        if self.session.is_queued() {
            self.session.leave_lobby().await;
        }
        if let Some(hosting) = self.hosting {
            hosting.stop().await;
        }
        let saved = self.saved?;
        let asked_elsewhere = self.client.address.is_some_and(|address| !saved.is_at(&address));
        match self.session.status() {
            SeatStatus::Taken => return Some("The match is not over. Go back to it with: rps resume"),
            SeatStatus::Unanswered => {
                return Some("The server has not answered. If it seated you, go back with: rps resume");
            }
            SeatStatus::NotFound if asked_elsewhere => {}
            SeatStatus::NotTaken | SeatStatus::Over | SeatStatus::NotFound => saved.remove(),
        }
        None
    }
}

/// An older server has none, and cannot be asked.
async fn has_page(client: &Client) -> bool {
    let info = timeout(INFO_TIMEOUT, client.stub().get_server_info(v1::GetServerInfoRequest::default())).await;
    matches!(info, Ok(Ok(info)) if !info.get_ref().no_page)
}
