//! What surrounds a match or a tournament, and how it is closed afterwards: the connection, any
//! server that this process runs for guests, and the seat that is saved for `rps resume`.

use std::{io, net::SocketAddr, time::Duration};

use rps_proto::v1;
use rps_server::Service;
use tokio::{net::TcpListener, time::timeout};

use super::{
    hosting::Hosting,
    saved_seat::{Fate, Place, SavedSeat},
};
use crate::{
    cli::{console::Failure, settings::Target},
    connection::{Address, Client, Error},
    session::{
        Opening, SeatStatus, Session,
        tournament::{Change, Refusal, TournamentSession},
    },
};

/// How long to wait for a server to say whether it has a page.
const SERVER_INFO_TIMEOUT: Duration = Duration::from_secs(2);

/// A match or a tournament that is ready to be shown. Call [`Setup::leave`] afterwards.
pub(crate) struct Setup {
    pub(crate) venue: Venue,
    pub(crate) activity: Activity,
}

pub(crate) enum Activity {
    /// The session sends nothing until it is first asked for an event.
    Match(Box<Session>),
    /// The session already has the tournament's first state.
    Tournament(Box<TournamentSession>),
}

impl Setup {
    pub(super) fn of_match(venue: Venue, opening: Opening) -> Self {
        let session = Session::new(&venue.client, opening);
        Self {
            venue,
            activity: Activity::Match(Box::new(session)),
        }
    }

    /// Ends what was set up. If there may still be something to go back to, this keeps the saved
    /// seat, and returns advice on how to go back.
    pub(crate) async fn leave(self) -> Option<&'static str> {
        match self.activity {
            Activity::Match(session) => leave_match(self.venue, *session).await,
            Activity::Tournament(tournament) => {
                let fate = if tournament.is_worth_resuming() {
                    Fate::Keep
                } else if tournament.is_unknown {
                    Fate::SetAside
                } else {
                    Fate::Remove
                };
                let is_saved = self.venue.close(fate).await;
                is_saved.then_some("The tournament is not over. Go back to it with: rps resume")
            }
        }
    }
}

/// Leaves a match and closes its venue (the connection, any server in this process, and the saved
/// seat). The seat stays saved if the match may still be resumed, and the result is then any advice
/// on how to do that.
async fn leave_match(venue: Venue, mut session: Session) -> Option<&'static str> {
    session.leave().await;
    let advice = match session.status() {
        // A session with no seat token cannot be resumed. That includes a match against a bot that
        // was played in memory because the server could not store it.
        _ if session.token().is_none() => None,
        SeatStatus::Taken => Some("The match is not over. Go back to it with: rps resume"),
        SeatStatus::Unanswered => {
            Some("The server has not answered. If it seated you, go back with: rps resume")
        }
        SeatStatus::NotTaken | SeatStatus::Over | SeatStatus::NotFound => None,
    };
    let state = session.state();
    let was_seated = state.waiting.is_some()
        || state.started.is_some()
        || venue.saved.as_ref().is_some_and(|it| it.is_from_earlier);
    let fate = match session.status() {
        _ if advice.is_some() => Fate::Keep,
        // The seat was saved for another server, where it may still exist.
        SeatStatus::NotFound if venue.is_seat_elsewhere() => Fate::Keep,
        SeatStatus::NotFound if was_seated => Fate::SetAside,
        _ => Fate::Remove,
    };
    let is_saved = venue.close(fate).await;
    if is_saved { advice } else { None }
}

/// The surroundings of a match or a tournament: the connection to its server, the server itself if
/// this process runs it, and the seat that is saved for `rps resume`.
pub(crate) struct Venue {
    pub(crate) client: Client,
    /// What the player must be told before play begins.
    pub(crate) warnings: Vec<String>,
    /// What the player may like to know while they wait.
    pub(crate) notices: Vec<String>,
    /// Whether the server has the web page, so that an invitation also opens in a browser.
    pub(crate) has_page: bool,
    /// The server that this process runs for its guests, if it runs one.
    hosting: Option<Hosting>,
    pub(super) saved: Option<SavedSeat>,
}

impl Venue {
    pub(super) fn new(client: Client) -> Self {
        Self {
            client,
            warnings: Vec::new(),
            notices: Vec::new(),
            has_page: false,
            hosting: None,
            saved: None,
        }
    }

    /// Makes a venue for a client that may send an account's token, with any warnings about that,
    /// such as that the connection has no TLS.
    pub(super) fn for_player(client: Client, target: &Target) -> Self {
        let mut venue = Self::new(client);
        venue.warnings = target.player_warnings(&venue.client);
        venue
    }

    /// Serves the match or the tournament of `saved` from this process, with the database in that
    /// seat's folder.
    pub(super) async fn serve(
        listener: TcpListener,
        saved: SavedSeat,
        target: &Target,
    ) -> Result<Self, Failure> {
        let is_tournament = saved.place().is_in_tournament();
        // Callers on the network may only join and watch what this process hosts. In a tournament
        // they may also play bots, to practise while they wait.
        let limit_guests: fn(&Service) -> Service = if is_tournament {
            Service::invitation_and_bots_only
        } else {
            Service::invitation_only
        };
        let (hosting, client) = Hosting::start(listener, &saved.database(), limit_guests).await?;

        let mut venue = Self::new(client);
        let address = hosting.listen;
        venue.notices.push(if is_tournament {
            format!("This computer serves the tournament itself, on {address}, so keep it running.")
        } else {
            format!(
                "No --server was given, so this computer serves the match itself, on {address}."
            )
        });
        if target.has_shared_key() && target.server().is_none() {
            let warning = "rps: warning: --shared-key is for a server; here the invitation alone lets a friend in";
            venue.warnings.push(warning.into());
        }
        venue.has_page = true;
        venue.hosting = Some(hosting);
        venue.saved = Some(saved);
        Ok(venue)
    }

    /// Asks the server whether it serves the web page, and sets `has_page`. If it does not answer
    /// in time, invitations are shown without a link for browsers.
    pub(super) async fn look_for_page(&mut self) {
        let mut stub = self.client.stub();
        let call = stub.get_server_info(v1::GetServerInfoRequest::default());
        if let Ok(Ok(info)) = timeout(SERVER_INFO_TIMEOUT, call).await {
            self.has_page = !info.get_ref().no_page;
        }
    }

    pub(crate) fn is_self_hosted(&self) -> bool {
        self.hosting.is_some()
    }

    /// Saves a seat for `rps resume`, in place of the one that this venue has. Play can go on
    /// without that, so a failure is only a notice.
    pub(super) fn save_seat(&mut self, place: Place, token: &str) {
        if let Err(error) = self.try_save_seat(place, token) {
            let notice = format!("rps: warning: `rps resume` will not find this match: {error}");
            self.notices.push(notice);
        }
    }

    fn try_save_seat(&mut self, place: Place, token: &str) -> io::Result<()> {
        match &mut self.saved {
            Some(saved) => saved.update(place, token)?,
            None => self.saved = Some(SavedSeat::create(place, token)?),
        }
        Ok(())
    }

    /// Replaces the finished `session` with the `next`, and the saved seat with the new one.
    pub(crate) fn go_on_to(&mut self, next: Session, session: &mut Session) {
        *session = next;
        if let (Some(saved), Some(token)) = (&self.saved, session.token()) {
            self.save_seat(saved.place().clone(), token);
        }
    }

    /// Waits for `tournament` to change, or returns the refusal of the entrant's throw. If it has
    /// moved on to the next tournament, the saved seat follows it. This is cancel safe.
    pub(crate) async fn follow(
        &mut self,
        tournament: &mut TournamentSession,
    ) -> Result<Option<Refusal>, Error> {
        match tournament.changed().await? {
            Change::Updated => {}
            Change::Refused(refusal) => return Ok(Some(refusal)),
            Change::Moved { code } => self.save_place_in(tournament, &code),
        }
        Ok(None)
    }

    /// Updates the seat that is saved for `rps resume` with this client's host or entrant token in
    /// `tournament`, and for an entrant with the tournament's `code`. Both change when the host
    /// opens another tournament.
    pub(super) fn save_place_in(&mut self, tournament: &TournamentSession, code: &str) {
        let role = &tournament.role;
        let token = role.host_token.as_ref().or(role.entrant_token.as_ref());
        let (Some(saved), Some(token)) = (&mut self.saved, token) else {
            return;
        };
        if tournament.is_host() {
            saved.set_entrant_token(role.entrant_token.clone());
        }
        let mut place = saved.place().clone();
        if let Place::Entrant {
            code: saved_code, ..
        } = &mut place
        {
            *saved_code = code.to_ascii_uppercase();
        }
        self.save_seat(place, token);
    }

    /// Whether the saved seat was taken on another server than the one that the client has dialled.
    fn is_seat_elsewhere(&self) -> bool {
        match (&self.saved, &self.client.address) {
            (Some(saved), Some(address)) => !saved.place().is_at(address),
            _ => false,
        }
    }

    /// Stops serving, and releases the saved seat. Returns whether one is kept.
    pub(super) async fn close(self, fate: Fate) -> bool {
        if let Some(hosting) = self.hosting {
            hosting.stop().await;
        }
        let Some(saved) = self.saved else {
            return false;
        };
        saved.release(fate);
        fate == Fate::Keep
    }
}

/// Returns `--server` as the place to host a match or a tournament, or `None` if this process is to
/// serve it itself. `listen` is `--listen`, which is refused together with `--server`.
pub(super) fn server_to_host_on(
    listen: Option<SocketAddr>,
    target: &Target,
) -> Result<Option<&Address>, Failure> {
    if target.server().is_some() && listen.is_some() {
        return Err(Failure::bad_input(
            "--listen is for hosting without a server; drop it, or --server and RPS_SERVER",
        ));
    }
    Ok(target.server())
}

/// Parses the server's address in a saved seat. If it is the host and port of `--server`, it cannot
/// turn off the TLS that `--server` asks for.
pub(super) fn saved_address(text: &str, target: &Target) -> Result<Address, Failure> {
    let address: Address = text.parse().map_err(Failure::bad_input)?;
    Ok(target.secured(&address).clone())
}
