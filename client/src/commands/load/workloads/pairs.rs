//! A match between two people, both played from here, who come back whenever their stream is lost.

use std::time::Duration;

use rps_core::Throw;
use rps_proto::{
    build,
    v1::{self, play_match_response::Event, start::Opponent},
};
use tokio::{
    time::{Instant, sleep, timeout},
    try_join,
};
use tonic::{Code, Status, metadata::AsciiMetadataValue};

use super::{
    super::plan::PlayerTokens,
    Crew, Player, Setback, Terms,
    line::{self, Line},
    referee::{Milestone, Referee},
};
use crate::connection::{
    Connection, new_token,
    retry::{Backoff, may_pass},
};

/// An outage that lasts longer is an error.
const PATIENCE: Duration = Duration::from_secs(5 * 60);
const CLOSING_TIME: Duration = Duration::from_secs(1);

pub(super) async fn play(player: &mut Player<'_>, terms: &Terms, tokens: Option<&PlayerTokens>) -> Result<(), Setback> {
    let tokens = tokens.map_or([None; 2], |tokens| tokens.next_pair().map(Some));
    let mut host = Seat::new(player, 0, terms, Opponent::Host(v1::Host::default()), tokens[0]);
    let played = async {
        host.reach(Milestone::Waiting).await?;
        let join = build(|join: &mut v1::Join| join.code = host.referee.join_code.clone().unwrap_or_default());
        let mut guest = Seat::new(player, 1, terms, Opponent::Join(join), tokens[1]);
        play_rounds(player, terms, &mut host, &mut guest).await?;
        guest.close().await;
        Ok(())
    }
    .await;
    // Otherwise the room, or the match, would stay open on the server until its clock ran out.
    if let (Err(_), Some(line)) = (&played, &host.line) {
        line.resign();
    }
    host.close().await;
    played
}

async fn play_rounds(
    player: &mut Player<'_>,
    terms: &Terms,
    host: &mut Seat<'_>,
    guest: &mut Seat<'_>,
) -> Result<(), Setback> {
    try_join!(host.reach(Milestone::Started), guest.reach(Milestone::Started))?;
    Setback::unless(host.referee.match_id == guest.referee.match_id, "the two players are in different matches")?;
    for _ in 0..terms.rounds {
        let throws = [player.choose(terms.variant), player.choose(terms.variant)];
        let stopwatch = player.next_round(terms).await;
        host.throw(throws[0]);
        guest.throw(throws[1]);
        try_join!(host.reach(Milestone::Round), guest.reach(Milestone::Round))?;
        let rounds = host.referee.last_round.as_ref().zip(guest.referee.last_round.as_ref());
        let agree = rounds.is_some_and(|(hosts, guests)| sees(hosts, guests) && sees(guests, hosts));
        Setback::unless(agree, "the two players were told of different rounds")?;
        stopwatch.answered();
    }
    try_join!(host.reach(Milestone::Finished), guest.reach(Milestone::Finished)).map(drop)
}

/// Outcomes and scores follow from the throws, and each seat's referee has checked that they do.
fn sees(mine: &v1::Round, theirs: &v1::Round) -> bool {
    mine.theirs == theirs.yours && mine.salt == theirs.your_salt
}

struct Seat<'a> {
    crew: &'a Crew,
    connection: &'a Connection,
    start: v1::Start,
    player_token: Option<&'a AsciiMetadataValue>,
    referee: Referee,
    line: Option<Line>,
}

impl<'a> Seat<'a> {
    fn new(
        player: &Player<'a>,
        seat: usize,
        terms: &Terms,
        opponent: Opponent,
        player_token: Option<&'a AsciiMetadataValue>,
    ) -> Self {
        let mut start = line::start(terms, opponent);
        // Not from the seed: a second run would find the first one's seats.
        start.resume_token = new_token();
        let (crew, connection) = (player.crew, player.connection(seat));
        Self { crew, connection, start, player_token, referee: Referee::new(terms), line: None }
    }

    fn throw(&mut self, throw: Throw) {
        self.referee.note_throw(throw);
        if let Some(line) = &self.line {
            line.throw(throw, self.referee.open_round());
        }
    }

    /// Earlier milestones are passed over, since a resumed stream tells of them again.
    async fn reach(&mut self, milestone: Milestone) -> Result<(), Setback> {
        loop {
            let event = match self.next_on_line().await {
                Ok(event) => event,
                Err(status) => Box::pin(self.recover(status)).await?,
            };
            if self.referee.check(event)? == Some(milestone) {
                return Ok(());
            }
        }
    }

    async fn next_on_line(&mut self) -> Result<Event, Status> {
        let line = match self.line.take() {
            Some(line) => line,
            None => Box::pin(self.open()).await?,
        };
        let event = self.line.insert(line).next().await;
        event?.ok_or_else(|| Status::unavailable("a stream ended before its match did"))
    }

    /// Until the seat is confirmed, repeating `start` is safe, because it has our own token.
    async fn open(&mut self) -> Result<Line, Status> {
        let mut start = self.start.clone();
        if self.referee.is_seated() {
            let (token, after_round) = (std::mem::take(&mut start.resume_token), self.referee.note_resume());
            let resume = build(|resume: &mut v1::Resume| (resume.token, resume.after_round) = (token, after_round));
            start.opponent = Some(Opponent::Resume(resume));
        }
        let line = Line::open(self.connection, start, self.player_token).await?;
        if let Some(throw) = self.referee.unaccepted_throw() {
            line.throw(throw, self.referee.open_round());
        }
        Ok(line)
    }

    /// Returns the first event of a new stream.
    async fn recover(&mut self, mut status: Status) -> Result<Event, Setback> {
        let (since, mut backoff) = (Instant::now(), Backoff::default());
        let mut outage = None;
        while may_pass(&status, self.referee.is_seated()) && since.elapsed() < PATIENCE {
            self.line = None;
            outage.get_or_insert_with(|| self.crew.tally().seats_dropped += 1);
            sleep(backoff.next(Some(&status))).await;
            match self.next_on_line().await {
                Ok(event) => {
                    self.crew.tally().resumes += 1;
                    return Ok(event);
                }
                Err(again) => status = again,
            }
        }
        self.crew.tally().seats_given_up += u64::from(outage.is_some());
        Err(match status.code() {
            // Every code and token here is one that the server has acknowledged.
            Code::NotFound => Setback::wrong("a room or a match was lost"),
            _ => status.into(),
        })
    }

    async fn close(self) {
        if let Some(line) = self.line {
            _ = timeout(CLOSING_TIME, line.close()).await;
        }
    }
}
