//! A match against a bot. It lives in memory, for as long as its stream.

use std::{collections::VecDeque, future::poll_fn, sync::Arc, time::Duration};

use futures_util::{Stream, stream};
use rps_core::{
    bots::{self, Bot, Seed},
    game::{self, Command, Ending, Match, Seat, Timestamp, View},
};
use rps_proto::v1::{self, play_match_response::Event};
use tokio::time::Instant;
use tonic::Status;

use super::{
    alarm::Alarm,
    bot_seat::BotSeat,
    inbox::Inbox,
    replies,
    terms::{self, TurnTimes},
};
use crate::{
    errors,
    gate::Caller,
    handlers::State,
    records::{BotRecorder, Identity},
    store::MatchId,
};

const PLAYER: Seat = Seat::One;
const BOT: Seat = Seat::Two;

pub(super) struct BotMatch {
    game: Match,
    bot: BotSeat,
    /// The last round that the bot has thrown in.
    bot_round: u32,
    inbox: Inbox,
    outbox: VecDeque<Event>,
    began: Instant,
    alarm: Alarm,
    /// Until the match is recorded, if it is to be.
    recorder: Option<Box<BotRecorder>>,
    ending: Option<Ending>,
    state: Arc<State>,
}

impl BotMatch {
    pub(super) fn new(
        start: &v1::Start,
        player: &Identity,
        asked: &v1::Bot,
        inbox: Inbox,
        caller: Caller,
        state: Arc<State>,
    ) -> Result<Box<Self>, Status> {
        let config = &state.config;
        let longest = config.max_bot_turn_time;
        let settings =
            terms::settings(start, TurnTimes { default: longest, longest, flag: "--max-bot-turn-time" }, config)?;
        let name = if asked.name.is_empty() { bots::DEFAULT } else { &asked.name };
        let seed = asked.seed.map_or_else(|| Seed::from(rand::random::<[u8; 32]>()), Seed::from);
        let bot = Bot::new(name, settings.variant, seed).map_err(|error| errors::invalid("bot.name", error))?;
        let id = MatchId(rand::random());
        let started = replies::started(id, player, bot.name(), settings);
        // A seed or a script (the part after a colon) would tell the player the bot's throws.
        let recorder = match player.player {
            Some(player) if asked.seed.is_none() && !name.contains(':') => {
                Some(BotRecorder::new(state.hub()?.clone(), id, player, bot.name()))
            }
            _ => None,
        };
        let mut this = Box::new(Self {
            game: Match::new(settings),
            bot: BotSeat::take(bot, caller, &state)?,
            bot_round: 0,
            inbox,
            outbox: VecDeque::from([Event::Started(started)]),
            began: Instant::now(),
            alarm: Alarm::new(),
            recorder,
            ending: None,
            state,
        });
        this.run(Command::StartClock);
        Ok(this)
    }

    pub(super) fn into_events(self: Box<Self>) -> impl Stream<Item = Result<Event, Status>> {
        stream::try_unfold(self, |mut this| async { Ok(this.next_event().await?.map(|event| (event, this))) })
    }

    async fn next_event(&mut self) -> Result<Option<Event>, Status> {
        while self.outbox.is_empty() && !self.game.is_over() {
            if self.bot_round < self.game.open_round() {
                self.bot_round = self.game.open_round();
                let throw = self.bot.choose(&self.state.heavy_lane).await?;
                self.run(Command::play(BOT, self.bot_round, throw, replies::fresh_salt()));
            } else {
                self.await_player().await?;
            }
        }
        if let Some(ending) = self.ending
            && let Some(recorder) = self.recorder.take()
        {
            Box::pin(recorder.record(&self.game, ending)).await;
        }
        Ok(self.outbox.pop_front())
    }

    async fn await_player(&mut self) -> Result<(), Status> {
        let Timestamp(millis) = self.game.deadline().expect("the clock runs until the match is over");
        let due = self.began + Duration::from_millis(millis);
        let order = tokio::select! {
            // A throw that is already here counts, however slowly its sender reads.
            biased;
            order = self.inbox.next() => order?,
            () = poll_fn(|context| self.alarm.poll_at(due, context)) => {
                self.run(Command::CheckClock);
                return Ok(());
            }
        };
        let round = self.game.open_round();
        match order.map(|order| replies::command(order, PLAYER, self.game.settings().variant)) {
            Some(Ok(command)) => self.run(command),
            Some(Err(rejected)) => self.outbox.push_back(Event::Rejected(rejected)),
            None => self.run(Command::Resign(PLAYER)),
        }
        // A flood of retries or mistakes does not hold the clock off.
        if self.game.open_round() == round {
            self.run(Command::CheckClock);
        }
        Ok(())
    }

    fn run(&mut self, command: Command) {
        let now = Timestamp(0) + self.began.elapsed();
        let events = match self.game.decide(command, now) {
            Ok(events) => events,
            Err(rejection) => return self.outbox.push_back(Event::Rejected(rejection.into())),
        };
        for event in &events {
            self.game.apply(event);
            self.state.metrics.against_bots.count(event);
            // Only a stored throw is `accepted`, and hashing it for nobody would be a waste.
            if matches!(event, game::Event::Threw(thrown) if thrown.seat() == PLAYER) {
                continue;
            }
            let Some(view) = event.seen_by(PLAYER) else { continue };
            match view {
                View::Round(game::Round { throws: [players, bots], .. }) => self.bot.observe(bots, players),
                // Only an abort abandons a match against a bot.
                View::Finished(ending) if ending.reason == game::FinishReason::Abandoned => self.recorder = None,
                View::Finished(ending) => self.ending = Some(ending),
                _ => {}
            }
            self.outbox.extend(replies::event(view));
        }
    }
}

/// Leaving is resigning, once a round has been played, unless it is the server that leaves.
impl Drop for BotMatch {
    fn drop(&mut self) {
        let Some(recorder) = self.recorder.take() else { return };
        if !self.game.history().is_empty() && !self.state.draining.is_cancelled() {
            self.run(Command::Resign(PLAYER));
        }
        if let Some(ending) = self.ending {
            recorder.record_later(&self.game, ending);
        }
    }
}
