//! A match against a bot.

use rand::RngExt;
use rps_proto::v1::start::Opponent;

use super::{
    Player, Setback, Terms,
    line::{self, Line},
    referee::{Milestone, Referee},
};

pub(super) async fn play(player: &mut Player<'_>, terms: &Terms, name: &str) -> Result<(), Setback> {
    let start = line::start(terms, Opponent::bot(name, Some(player.dice.random())));
    let (mut line, mut referee) = (Line::open(player.connection(0), start, None).await?, Referee::new(terms));
    expect(Milestone::Started, &mut line, &mut referee).await?;
    for round in 1..=terms.rounds {
        // A commitment proves something only if it came before the throw left.
        expect(Milestone::Locked, &mut line, &mut referee).await?;
        let throw = player.choose(terms.variant);
        let stopwatch = player.next_round(terms).await;
        referee.note_throw(throw);
        line.throw(throw, round);
        expect(Milestone::Round, &mut line, &mut referee).await?;
        stopwatch.answered();
    }
    expect(Milestone::Finished, &mut line, &mut referee).await?;
    line.close().await;
    Ok(())
}

async fn expect(milestone: Milestone, line: &mut Line, referee: &mut Referee) -> Result<(), Setback> {
    while let Some(event) = line.next().await? {
        if let Some(reached) = referee.check(event)? {
            return Setback::unless(reached == milestone, "a match's events came out of order");
        }
    }
    Err(Setback::wrong("a stream ended before its match did"))
}
