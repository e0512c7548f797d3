//! A bot, with how far into its match it has got.

use rps_core::{
    Throw,
    bots::{Bot, History},
};

#[derive(Clone)]
pub(super) struct Brain {
    bot: Bot,
    pub(super) rounds_seen: usize,
    /// The bot's throw for the round after those that it has seen.
    pub(super) next_throw: Throw,
}

impl Brain {
    /// Has a new bot learn a player's earlier rounds, and choose its first throw.
    pub(super) fn new(mut bot: Bot, history: &History) -> Self {
        bot.recall(history);
        Self {
            next_throw: bot.choose(),
            rounds_seen: 0,
            bot,
        }
    }

    /// Shows the bot the next round: the player's throw, and then its own. It chooses after every
    /// round even when it is catching up, because choosing uses up random numbers.
    pub(super) fn observe(&mut self, [players_throw, own_throw]: [Throw; 2]) {
        self.bot.observe(own_throw, players_throw);
        self.next_throw = self.bot.choose();
        self.rounds_seen += 1;
    }

    /// The bot's next throw, if the round `expected` were played first. It does not remember that
    /// round.
    pub(super) fn throw_after(&self, expected: Option<[Throw; 2]>) -> Throw {
        let Some(round) = expected else {
            return self.next_throw;
        };
        let mut trial = self.clone();
        trial.observe(round);
        trial.next_throw
    }
}
