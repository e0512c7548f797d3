//! The RPCs that read a tournament: once, as a long poll, or as a stream.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, stream};
use rps_proto::v1::{self, watch_tournament_response::Event};
use tokio::time::timeout;

use super::view::View;
use crate::{
    admission::{Caller, Token},
    errors::{self, ServiceError},
    event_log::{Fold, TokenUse, Waited, Watch},
    store::Role,
    tournaments::{
        TournamentRegistry,
        audience::{Viewpoint, Visit},
        feed::{self, Feed, MAX_INTERVAL, Snapshot},
        playing,
        roster::EntrantId,
        state::Tournament,
    },
    transport::ready_made,
};

/// How a request says who is looking.
pub(super) enum Viewer {
    Code(String),
    /// The token of the host or of an entrant.
    Token(String),
}

/// Answers `GetTournament` with an encoded response, once the caller's view is newer than
/// `after_version` or `wait` has passed.
pub(super) async fn get(
    registry: &Arc<TournamentRegistry>,
    viewer: Option<Viewer>,
    after_version: u32,
    wait: Duration,
    caller: Caller,
) -> Result<Bytes, ServiceError> {
    // The look-up's future is boxed so that its memory is freed before the long poll begins.
    let mut follower = Box::pin(Follower::find(registry, viewer, caller)).await?;
    if !wait.is_zero() {
        follower.wait_for_news(after_version, wait).await?;
    }
    Ok(follower.snapshot().await.bytes)
}

/// Answers `WatchTournament` with encoded responses.
pub(super) async fn watch(
    registry: &Arc<TournamentRegistry>,
    viewer: Option<Viewer>,
    caller: Caller,
) -> Result<impl Stream<Item = Result<Bytes, ServiceError>> + use<>, ServiceError> {
    let states = StateStream {
        follower: Follower::find(registry, viewer, caller).await?,
        sent_version: 0,
        has_ended: false,
    };
    Ok(stream::try_unfold(states, |mut states| async {
        let state = states.next().await?;
        Ok(state.map(|state| (state, states)))
    }))
}

/// Answers `GetInvitation` for a tournament's code.
pub(in crate::rpc) async fn invitation(
    registry: &TournamentRegistry,
    code: &str,
    caller: Caller,
) -> Result<v1::GetInvitationResponse, ServiceError> {
    let live = registry.find_by_code(code, caller).await?;
    let tournament = live.state();
    let terms = &tournament.terms;
    let mut invitation = v1::GetInvitationResponse {
        kind: v1::InvitationKind::Tournament.into(),
        inviter_name: terms.title.clone(),
        variant: v1::Variant::from(terms.settings.variant).into(),
        turn_time: Some(rps_proto::duration(terms.settings.turn_time)),
        joinable: tournament.is_joinable(),
        ..Default::default()
    };
    invitation.set_length(terms.settings.length);
    Ok(invitation)
}

/// How much of a tournament a caller sees.
enum Scope {
    /// The whole view, in the form that this feed has it and this function makes it.
    Whole(Arc<Feed>, fn(&View) -> v1::TournamentState),
    Entrant(EntrantId, Token),
}

/// Follows a tournament for one caller. It queues no updates, and gives the current state whenever
/// it is asked.
struct Follower {
    registry: Arc<TournamentRegistry>,
    tournament: Watch<Tournament>,
    caller: Caller,
    visit: Visit,
    scope: Scope,
}

impl Follower {
    async fn find(
        registry: &Arc<TournamentRegistry>,
        viewer: Option<Viewer>,
        caller: Caller,
    ) -> Result<Self, ServiceError> {
        let unknown_token = || errors::unknown_tournament_token("token");
        let (live, visit, scope) = match viewer {
            None => return Err(errors::invalid("viewer", "set `code` or `token`")),
            Some(Viewer::Code(code)) => {
                let live = registry.find_by_code(&code, caller).await?;
                let visit = registry.audiences.visit(&live, Viewpoint::Watcher);
                let feed = visit.audience.watchers_feed.clone();
                (live, visit, Scope::Whole(feed, |view| view.of_watchers()))
            }
            Some(Viewer::Token(token)) => {
                let token = Token::presented(&token);
                match registry.find_token(&token).await? {
                    TokenUse::Opens(live, Role::Host) => {
                        let visit = registry.audiences.visit(&live, Viewpoint::Host);
                        let feed = visit.audience.hosts_feed.clone();
                        (live, visit, Scope::Whole(feed, |view| view.of_host()))
                    }
                    TokenUse::Opens(live, Role::Entrant) => {
                        let id = live.state().roster.holder_of(&token);
                        let id = id.ok_or_else(unknown_token)?;
                        let visit = playing::attend(registry, &live, id).await;
                        (live, visit, Scope::Entrant(id, token))
                    }
                    _ => return Err(unknown_token()),
                }
            }
        };
        Ok(Self {
            registry: registry.clone(),
            tournament: registry.logs.watch(live),
            caller,
            visit,
            scope,
        })
    }

    /// Waits until the caller is to be sent a version past `seen`, for `limit` at most.
    async fn wait_for_news(&mut self, seen: u32, limit: Duration) -> Result<Waited, ServiceError> {
        // A caller who has seen nothing yet is not kept waiting, however large the audience.
        if seen == 0 {
            return Ok(Waited::NewVersion);
        }
        let tournament = &mut self.tournament;
        let visit = &self.visit;
        let news = async {
            match &self.scope {
                Scope::Whole(feed, _) => news_of_whole(tournament, visit, feed, seen).await,
                Scope::Entrant(id, _) => news_for_entrant(tournament, visit, *id, seen).await,
            }
        };
        match timeout(limit, news).await {
            Ok(waited) => waited.map(|()| Waited::NewVersion),
            Err(_elapsed) => Ok(Waited::TimedOut),
        }
    }

    /// The caller's view, at least as new as it is now.
    async fn snapshot(&self) -> Snapshot {
        match &self.scope {
            Scope::Entrant(id, token) => self.encode(|view| view.of_entrant(*id, token)),
            Scope::Whole(feed, make) => {
                let log = &self.tournament.log;
                let version = log.state().version;
                self.registry.logs.audience_turn(log.id, self.caller).await;
                feed.snapshot(version, || self.encode(make)).await
            }
        }
    }

    fn encode(&self, make: impl Fn(&View) -> v1::TournamentState) -> Snapshot {
        let state = make(&View {
            tournament: &self.tournament.log.state(),
            config: &self.registry.config,
            now: self.registry.logs.replica.clock.now(),
        });
        let version = state.version;
        let is_last = !state.next_code.is_empty();
        // `GetTournamentResponse` has the state in the same field, so these bytes serve both RPCs.
        let event = Some(Event::State(state));
        Snapshot {
            bytes: ready_made::encode(&v1::WatchTournamentResponse { event }),
            version,
            is_last,
        }
    }
}

/// Waits until the whole view is past the version `seen`, and it is time to send it.
async fn news_of_whole(
    tournament: &mut Watch<Tournament>,
    visit: &Visit,
    feed: &Feed,
    seen: u32,
) -> Result<(), ServiceError> {
    while tournament.latest().version <= seen {
        tournament.changed().await?;
    }
    let version = || tournament.log.state().version;
    let interval = feed.interval(visit.calls_alike());
    feed.pace.wait(seen, version, interval).await;
    Ok(())
}

/// Waits until an entrant's view is past the version `seen`: not at all for news of their own, and
/// at the pace of all the entrants for a change in what they share.
async fn news_for_entrant(
    tournament: &mut Watch<Tournament>,
    visit: &Visit,
    entrant: EntrantId,
    seen: u32,
) -> Result<(), ServiceError> {
    let (mut own, mut shared) = tournament.log.state().versions.subscribe(entrant);
    loop {
        let own_news = *own.borrow_and_update();
        if own_news.version > seen {
            return Ok(());
        }
        let seen_shared = seen - own_news.count;
        let shared_news = async {
            _ = shared.wait_for(|&count| count > seen_shared).await;
            let interval = feed::interval_for_entrants(visit.calls_alike());
            let pace = &visit.audience.entrants_pace;
            pace.wait(seen_shared, || *shared.borrow(), interval).await;
        };
        tokio::select! {
            changed = tournament.part_changed(&mut own) => changed?,
            () = shared_news => return Ok(()),
        }
    }
}

/// A `WatchTournament` stream. A slow reader skips the states that it has missed.
struct StateStream {
    follower: Follower,
    sent_version: u32,
    has_ended: bool,
}

impl StateStream {
    /// Waits for the tournament's next state, or returns None to end the stream. The stream stays
    /// open after the tournament finishes, in case the host creates a follow-up. It ends once it
    /// has sent the follow-up's code, or when the finished tournament has not changed for
    /// `--room-timeout`.
    async fn next(&mut self) -> Result<Option<Bytes>, ServiceError> {
        if self.has_ended {
            return Ok(None);
        }
        let follower = &mut self.follower;
        let limit = if follower.tournament.log.state().is_over() {
            follower.registry.config.room_timeout.max(MAX_INTERVAL)
        } else {
            Duration::MAX
        };
        if follower.wait_for_news(self.sent_version, limit).await? == Waited::TimedOut {
            return Ok(None);
        }
        let snapshot = follower.snapshot().await;
        self.sent_version = snapshot.version;
        self.has_ended = snapshot.is_last;
        Ok(Some(snapshot.bytes))
    }
}
