//! A bot, with how far into its match it has got.

use rps_core::{
    Throw,
    bots::{Bot, History},
    game::{Event, Seat, Thrown},
};

use super::action::fresh_salt;

/// A bot always has the second seat.
pub(crate) const BOT_SEAT: Seat = Seat::Two;

/// A bot's throw for one round, and the throw that it expects of the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Choice {
    pub(super) throw: Throw,
    forecast: Option<Throw>,
}

impl Choice {
    fn of(bot: &mut Bot) -> Self {
        Self {
            throw: bot.choose(),
            forecast: bot.forecast(),
        }
    }

    /// The event that fixes this choice for `round`, in which the player has yet to throw.
    pub(crate) fn event(self, round: u32) -> Event {
        let thrown = Thrown::new(BOT_SEAT, round, self.throw, fresh_salt());
        Event::Threw(thrown.expecting(self.forecast))
    }
}

#[derive(Clone)]
pub(super) struct Brain {
    bot: Bot,
    pub(super) rounds_seen: usize,
    /// The bot's choice for the round after those that it has seen.
    pub(super) next_choice: Choice,
}

impl Brain {
    /// Has a new bot learn a player's earlier rounds, and choose its first throw.
    pub(super) fn new(mut bot: Bot, history: &History) -> Self {
        bot.recall(history);
        Self {
            next_choice: Choice::of(&mut bot),
            rounds_seen: 0,
            bot,
        }
    }

    /// Shows the bot the next round: the player's throw, and then its own. It chooses after every
    /// round even when it is catching up, because choosing uses up random numbers.
    pub(super) fn observe(&mut self, [players_throw, own_throw]: [Throw; 2]) {
        self.bot.observe(own_throw, players_throw);
        self.next_choice = Choice::of(&mut self.bot);
        self.rounds_seen += 1;
    }

    /// The bot's next choice, if the round `expected` were played first. It does not remember that
    /// round.
    pub(super) fn choice_after(&self, expected: Option<[Throw; 2]>) -> Choice {
        let Some(round) = expected else {
            return self.next_choice;
        };
        let mut trial = self.clone();
        trial.observe(round);
        trial.next_choice
    }
}
