//! A match against a bot that lives in memory, for as long as its `PlayMatch` stream.
//!
//! Such a match touches no database and is never recorded, so it does not matter that a lost
//! connection ends it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use rps_core::game::{self, Command, Match, Seat, Timestamp};
use rps_proto::v1::{self, play_match_response::Event};
use tokio::time::Instant;
use tracing::{Span, field};

use super::{
    inbox::Inbox,
    messages::{self, Responses},
};
use crate::{
    accounts::Identity,
    admission::Caller,
    config::Config,
    errors::ServiceError,
    matches::{
        bots::{BotPool, BotSeat},
        brain::BOT_SEAT,
    },
    metrics::Metrics,
    rpc::{
        terms::{self, Against},
        timer::LazyTimer,
    },
    store::LogId,
};

const PLAYER: Seat = Seat::One;

/// Starts matches in memory.
pub(crate) struct InMemoryMatches {
    pub(crate) config: Arc<Config>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) bots: BotPool,
}

impl InMemoryMatches {
    /// Starts a match on the terms of `start`. It is played as the returned stream is read.
    pub(in crate::rpc) async fn play(
        &self,
        start: &v1::Start,
        player: &Identity,
        asked_bot: &v1::Bot,
        inbox: Inbox,
        caller: Caller,
    ) -> Result<Responses, ServiceError> {
        let settings = terms::settings(start, Against::Bot, &self.config)?;
        let setup = terms::bot(asked_bot);
        let mut bot = self.bots.seat(&setup, settings.variant)?;
        let first_choice = bot.first_choice(caller).await?;
        let id = LogId(rand::random());
        Span::current().record("match_id", field::display(id));

        let started = messages::started(id, player, bot.name, settings);
        // The match is boxed because the stream moves it for every event.
        let mut bot_match = Box::new(BotMatch {
            game: Match::new(settings),
            bot,
            caller,
            inbox,
            outbox: VecDeque::from([Event::Started(started)]),
            began: Instant::now(),
            timer: LazyTimer::new(),
            metrics: self.metrics.clone(),
        });
        self.metrics.matches_in_memory.inc();
        bot_match.run(Command::StartClock);
        bot_match.apply(&first_choice.event(1));

        let responses = stream::try_unfold(bot_match, |mut bot_match| async {
            let event = bot_match.next_event().await?;
            Ok(event.map(|event| (event.into(), bot_match)))
        });
        Ok(responses.boxed())
    }
}

struct BotMatch {
    game: Match,
    bot: BotSeat,
    caller: Caller,
    inbox: Inbox,
    /// The events that the player has yet to be sent.
    outbox: VecDeque<Event>,
    /// The moment from which the game's timestamps count.
    began: Instant,
    timer: LazyTimer,
    metrics: Arc<Metrics>,
}

impl BotMatch {
    /// Plays the match on until there is an event to send to the player. Returns None once the
    /// match is over and every event has been sent.
    async fn next_event(&mut self) -> Result<Option<Event>, ServiceError> {
        while self.outbox.is_empty() && !self.game.is_over() {
            // The bot throws first in each round, so its throw is fixed before it can see the
            // player's.
            let has_bot_thrown = self.game.next_round(BOT_SEAT) > self.game.open_round();
            if has_bot_thrown {
                self.take_players_turn().await?;
            } else {
                self.take_bots_turn().await?;
            }
        }
        Ok(self.outbox.pop_front())
    }

    async fn take_bots_turn(&mut self) -> Result<(), ServiceError> {
        let history = self.game.history();
        let played = |index| history.get(index).copied();
        let choice = self.bot.next_choice(self.caller, played, None).await?;
        self.apply(&choice.event(self.game.open_round()));
        Ok(())
    }

    /// Carries out the player's next action, or ends the match if the round's time runs out first.
    async fn take_players_turn(&mut self) -> Result<(), ServiceError> {
        let Timestamp(millis) = self
            .game
            .deadline()
            .expect("the clock runs until the match is over");
        let deadline = self.began + Duration::from_millis(millis);
        let action = tokio::select! {
            // The player's queued actions are checked before the timer, so a throw that has arrived
            // counts even if its sender is slow to read responses.
            biased;
            action = self.inbox.next() => action?,
            () = self.timer.wait_until(deadline) => {
                self.run(Command::CheckClock);
                return Ok(());
            }
        };
        let Some(action) = action else {
            // The player has closed the request side of the stream and can never throw again, which
            // counts as resigning.
            self.run(Command::Resign(PLAYER));
            return Ok(());
        };

        let round = self.game.open_round();
        match action.to_command(PLAYER, self.game.settings().variant) {
            Ok(command) => self.run(command),
            Err(refusal) => self.outbox.push_back(messages::rejected(refusal)),
        }
        // Queued actions are taken before the round's timer is looked at. So after one that did not
        // finish the round, the deadline is checked here, or else a flood of retries or mistakes
        // could put the timeout off for ever.
        if self.game.open_round() == round {
            self.run(Command::CheckClock);
        }
        Ok(())
    }

    /// Carries out `command`, or queues why the game rejects it.
    fn run(&mut self, command: Command) {
        let now = Timestamp(0) + self.began.elapsed();
        match self.game.decide(command, now) {
            Ok(events) => {
                for event in &events {
                    self.apply(event);
                }
            }
            Err(rejection) => self.outbox.push_back(Event::Rejected(rejection.into())),
        }
    }

    /// Applies `event` to the game, and queues what the player is to be told of it.
    fn apply(&mut self, event: &game::Event) {
        self.game.apply(event);
        self.metrics.against_bots.count(event);
        // The player's own throw is not echoed. It would be sent as an `accepted` event, which
        // promises that the throw is stored, and this match is only in memory.
        if matches!(event, game::Event::Threw(thrown) if thrown.seat() == PLAYER) {
            return;
        }
        if let Some(view) = event.seen_by(PLAYER) {
            self.outbox.extend(messages::event(view));
        }
    }
}

impl Drop for BotMatch {
    fn drop(&mut self) {
        self.metrics.matches_in_memory.dec();
        if !self.game.is_over() {
            self.metrics.unfinished_matches.inc();
        }
    }
}
