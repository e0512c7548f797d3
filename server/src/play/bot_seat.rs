//! A bot's side of a match. A heavy bot counts against a limit, and thinks in the heavy lane.

use rps_core::{Throw, bots::Bot};
use tonic::Status;

use crate::{errors, gate::Caller, handlers::State, heavy::Lane, limits::Permit};

pub(super) struct BotSeat {
    /// Absent while it is in the lane.
    bot: Option<Bot>,
    /// Its throw and the player's. Learning from them is the costly part, so that waits for the lane too.
    unseen_round: Option<[Throw; 2]>,
    heavy_permit: Option<Permit>,
}

impl BotSeat {
    pub(super) fn take(bot: Bot, caller: Caller, state: &State) -> Result<Self, Status> {
        let heavy_permit = bot.is_heavy().then(|| state.limits.heavy_bots.take(caller)).transpose()?;
        Ok(Self { bot: Some(bot), unseen_round: None, heavy_permit })
    }

    pub(super) fn observe(&mut self, own: Throw, players: Throw) {
        self.unseen_round = Some([own, players]);
    }

    pub(super) async fn choose(&mut self, lane: &Lane) -> Result<Throw, Status> {
        let (bot, unseen_round) = (self.bot.take(), self.unseen_round.take());
        let think = move || {
            let mut bot = bot?;
            unseen_round.into_iter().for_each(|[own, players]| bot.observe(own, players));
            Some((bot.choose(), bot))
        };
        let thought = if self.heavy_permit.is_some() { lane.run(think).await.flatten() } else { think() };
        let (throw, bot) = thought.ok_or_else(errors::shutting_down)?;
        self.bot = Some(bot);
        Ok(throw)
    }
}
