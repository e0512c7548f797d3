//! A bot's side of a match.
//!
//! Most bots cost next to nothing, and choose their throws right on the call's task. A heavy bot
//! holds much memory and takes longer. So it counts against `--max-heavy-bots`, chooses its throws
//! through a [`HeavyQueue`], and learns a player's earlier rounds on a blocking thread.

use std::sync::Arc;

use rps_core::{
    Throw, Variant,
    bots::{self, Bot, History, Seed},
};
use tokio::task::coop::consume_budget;
use tokio_util::task::AbortOnDropHandle;

use super::{
    brain::{Brain, Choice},
    heavy_bots::{HeavyBots, Place, Purpose, Slot},
};
use crate::{
    admission::{Caller, Meter, Quota},
    compute::HeavyQueue,
    errors::{self, ServiceError},
    store::format::BotSetup,
};

/// A bot that catches up lets other tasks run after this many rounds, which take a heavy bot about
/// half a millisecond.
const ROUNDS_PER_SLICE: usize = 16;

/// The setup of the bot that a caller asks for. It gets a random secret, which seeds the bot if
/// `seed` is None. An empty name means the default bot.
pub(crate) fn setup(name: &str, seed: Option<u64>, history: &str) -> BotSetup {
    let name = if name.is_empty() { bots::DEFAULT } else { name };
    BotSetup {
        name: name.into(),
        seed,
        secret: rand::random(),
        history: history.into(),
    }
}

/// The setup of the same bot for a rematch. A bot that was given a history of earlier rounds to
/// learn from has the rounds `played` added to it, and any other starts afresh.
pub(super) fn rematch_setup(
    before: BotSetup,
    variant: Variant,
    played: &[[Throw; 2]],
) -> Result<BotSetup, ServiceError> {
    let mut history = parse_history(&before, variant)?;
    if !history.rounds().is_empty() {
        history.extend(played.iter().copied());
    }
    Ok(BotSetup {
        secret: rand::random(),
        history: history.to_string(),
        ..before
    })
}

fn parse_history(setup: &BotSetup, variant: Variant) -> Result<History, ServiceError> {
    History::parse(&setup.history, variant).map_err(|error| errors::invalid("bot.history", error))
}

/// Whether an account's match against a bot of this name and seed goes into its history. It does
/// not if a seed, or a script after a colon in the name, would tell the player the bot's throws.
pub(crate) fn is_recorded(name: &str, seed: Option<u64>) -> bool {
    seed.is_none() && !name.contains(':')
}

/// The bot's name as the catalog spells it, without any script.
pub(super) fn shown_name(setup: &BotSetup) -> String {
    let name = match setup.name.split_once(':') {
        Some((name, _script)) => name,
        None => &setup.name,
    };
    name.to_ascii_lowercase()
}

fn build(setup: &BotSetup, variant: Variant) -> Result<(Bot, History), ServiceError> {
    let seed = match setup.seed {
        Some(seed) => Seed::from(seed),
        None => Seed::from(setup.secret),
    };
    let bot = Bot::new(&setup.name, variant, seed);
    let bot = bot.map_err(|error| errors::invalid("bot.name", error))?;
    Ok((bot, parse_history(setup, variant)?))
}

/// Makes bots, within the server's limits on heavy ones.
#[derive(Clone)]
pub(crate) struct BotPool {
    heavy_bots: Arc<HeavyBots>,
    thinking: HeavyQueue,
    reading_histories: HeavyQueue,
}

impl BotPool {
    pub(crate) fn new(quota: Quota, cores: u32) -> Self {
        Self {
            heavy_bots: HeavyBots::new(quota),
            thinking: HeavyQueue::new(cores),
            reading_histories: HeavyQueue::new(cores.div_ceil(2)),
        }
    }

    /// Seats the bot of `setup` in a match that may be in progress. A heavy one takes no memory
    /// until it is asked for a throw.
    pub(crate) fn seat(&self, setup: &BotSetup, variant: Variant) -> Result<BotSeat, ServiceError> {
        let (bot, history) = build(setup, variant)?;
        let name = bot.name();
        let mind = if bot.is_heavy() {
            Mind::Heavy(Arc::new(HeavySeat {
                slot: self.heavy_bots.slot(),
                pool: self.clone(),
                setup: setup.clone(),
                variant,
            }))
        } else {
            Mind::Light(Brain::new(bot, &history))
        };
        Ok(BotSeat { name, mind })
    }
}

/// A bot that is playing one match. It is told only of finished rounds, each as the player's throw
/// and then its own.
pub(crate) struct BotSeat {
    pub(crate) name: &'static str,
    mind: Mind,
}

enum Mind {
    Light(Brain),
    Heavy(Arc<HeavySeat>),
}

impl BotSeat {
    /// The bot's choice in the first round. A heavy bot is refused if there is no room for it.
    pub(crate) async fn first_choice(&mut self, caller: Caller) -> Result<Choice, ServiceError> {
        self.next_choice(caller, |_| None, None).await
    }

    /// The bot's choice after the rounds that have been played, and then after `expected`.
    /// `played` gives the round at an index, or None past the last. The bot does not remember
    /// `expected`, since a different throw of the player's may yet be stored in its place.
    pub(crate) async fn next_choice(
        &mut self,
        caller: Caller,
        played: impl Fn(usize) -> Option<[Throw; 2]>,
        expected: Option<[Throw; 2]>,
    ) -> Result<Choice, ServiceError> {
        let brain = match &mut self.mind {
            Mind::Light(brain) => brain,
            Mind::Heavy(seat) => {
                let kept = seat.slot.take();
                let rounds_seen = kept.as_ref().map_or(0, |(brain, _)| brain.rounds_seen);
                let unseen = (rounds_seen..).map_while(played).collect();
                let thinking = seat.clone().think(caller, kept, unseen, expected);
                let task = AbortOnDropHandle::new(tokio::spawn(Meter::current().run(thinking)));
                return task.await.map_err(|_| errors::shutting_down())?;
            }
        };
        while let Some(round) = played(brain.rounds_seen) {
            brain.observe(round);
            if brain.rounds_seen % ROUNDS_PER_SLICE == 0 {
                consume_budget().await;
            }
        }
        Ok(brain.choice_after(expected))
    }
}

/// A heavy bot's seat, with all that is needed to make the bot again.
struct HeavySeat {
    slot: Slot,
    pool: BotPool,
    setup: BotSetup,
    variant: Variant,
}

impl HeavySeat {
    /// Shows the `unseen` rounds to the bot that was `kept`, or to a new one, and returns its
    /// choice.
    async fn think(
        self: Arc<Self>,
        caller: Caller,
        kept: Option<(Brain, Place)>,
        unseen: Vec<[Throw; 2]>,
        expected: Option<[Throw; 2]>,
    ) -> Result<Choice, ServiceError> {
        let (mut brain, place) = match kept {
            Some(kept) => kept,
            None => {
                let purpose = match unseen.len() + usize::from(expected.is_some()) {
                    0 => Purpose::NewMatch,
                    rounds => Purpose::MatchInProgress { rounds },
                };
                Box::pin(self.make(caller, purpose)).await?
            }
        };
        let queue = &self.pool.thinking;
        for slice in unseen.chunks(ROUNDS_PER_SLICE) {
            let observe = || {
                for &round in slice {
                    brain.observe(round);
                }
            };
            queue.run(caller, observe).await;
        }
        let choice = match expected {
            Some(_) => queue.run(caller, || brain.choice_after(expected)).await,
            None => brain.next_choice,
        };
        self.slot.put(brain, place);
        Ok(choice)
    }

    /// Makes the bot as it is before the match's first round.
    async fn make(&self, caller: Caller, purpose: Purpose) -> Result<(Brain, Place), ServiceError> {
        let place = self.pool.heavy_bots.take_place(caller, purpose).await?;
        let (bot, history) = build(&self.setup, self.variant)?;
        if history.rounds().is_empty() {
            return Ok((Brain::new(bot, &history), place));
        }
        // The job owns the bot's place, so the bot counts against the limit until it has read the
        // history, even if the caller has gone away.
        let read_history = move || (Brain::new(bot, &history), place);
        let reading = self
            .pool
            .reading_histories
            .run_blocking(caller, read_history);
        reading.await.ok_or_else(errors::shutting_down)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::metrics::Metrics;

    #[tokio::test]
    async fn a_throw_that_loses_a_race_neither_changes_a_bot_nor_makes_it_start_again() {
        let pool = BotPool::new(Quota::new("heavy_bots", 9, 9, &Metrics::new()), 1);
        for name in ["markov", "champion"] {
            let seat = || pool.seat(&setup(name, Some(7), ""), Variant::Classic);
            let mut raced = seat().unwrap();
            let mut undisturbed = seat().unwrap();
            let mut history = Vec::new();
            let rounds_read = AtomicUsize::new(0);
            let mut bots_throw = raced.first_choice(Caller::Exempt).await.unwrap().throw;
            for _ in 0..40 {
                let played = |index| {
                    let round = history.get(index).copied()?;
                    rounds_read.fetch_add(1, Ordering::Relaxed);
                    Some(round)
                };
                let mut answers = Vec::new();
                for &throw in Variant::Classic.throws() {
                    let answer =
                        raced.next_choice(Caller::Exempt, played, Some([throw, bots_throw]));
                    answers.push((throw, answer.await.unwrap()));
                }
                let (stored_throw, answer) = answers[history.len() % 2];
                history.push([stored_throw, bots_throw]);
                let played = |index| history.get(index).copied();
                let expected = undisturbed.next_choice(Caller::Exempt, played, None);
                assert_eq!(answer, expected.await.unwrap(), "{name}");
                bots_throw = answer.throw;
            }
            assert_eq!(rounds_read.into_inner(), 39, "{name}");
        }
    }
}
