//! A bot's side of a match. A heavy bot counts against a quota, and thinks in the heavy queue.

use rps_core::{
    Throw, Variant,
    bots::{self, Bot, Seed},
};
use rps_proto::v1;
use tonic::Status;

use crate::{
    admission::{Caller, Permit, Quota},
    compute::HeavyQueue,
    errors,
    store::format::BotSetup,
};

#[derive(Clone)]
pub(crate) struct BotPool {
    pub(crate) heavy_bots: Quota,
    pub(crate) queue: HeavyQueue,
}

pub(super) struct BotSeat {
    pub(super) name: &'static str,
    /// Absent while it is in the queue.
    bot: Option<Bot>,
    heavy: Option<(Permit, HeavyQueue)>,
}

pub(super) fn setup(asked: &v1::Bot) -> BotSetup {
    let name = if asked.name.is_empty() { bots::DEFAULT } else { &asked.name };
    BotSetup { name: name.into(), seed: asked.seed, secret: rand::random() }
}

/// A seed or a script (the part after a colon) would tell the player the bot's throws.
pub(super) fn is_recorded(setup: &BotSetup) -> bool {
    setup.seed.is_none() && !setup.name.contains(':')
}

/// As the catalog spells it, without any argument.
pub(super) fn shown_name(setup: &BotSetup) -> String {
    setup.name.split(':').next().unwrap_or_default().to_ascii_lowercase()
}

impl BotPool {
    pub(super) fn seat(&self, setup: &BotSetup, variant: Variant, caller: Caller) -> Result<BotSeat, Status> {
        let seed = setup.seed.map_or_else(|| Seed::from(setup.secret), Seed::from);
        let bot = Bot::new(&setup.name, variant, seed).map_err(|error| errors::invalid("bot.name", error))?;
        let heavy = if bot.is_heavy() { Some((self.heavy_bots.take(caller)?, self.queue.clone())) } else { None };
        Ok(BotSeat { name: bot.name(), bot: Some(bot), heavy })
    }
}

impl BotSeat {
    /// Its throw after these further rounds, each the player's throw and then its own. With none, its first throw.
    pub(super) async fn choose(
        &mut self,
        rounds: impl IntoIterator<Item = [Throw; 2]> + Send + 'static,
    ) -> Result<Throw, Status> {
        let bot = self.bot.take();
        let think = move || {
            let mut bot = bot?;
            // It chooses after every round, as it did when they were played, so that it chooses the same.
            let throws = rounds.into_iter().map(|[players, own]| {
                bot.observe(own, players);
                bot.choose()
            });
            Some((throws.last().unwrap_or_else(|| bot.choose()), bot))
        };
        let thought = match &self.heavy {
            Some((_, queue)) => queue.run(think).await.flatten(),
            None => think(),
        };
        let (throw, bot) = thought.ok_or_else(errors::shutting_down)?;
        self.bot = Some(bot);
        Ok(throw)
    }
}
