//! The commands that lead to a match: `play`, `host`, `join`, `quick`, `resume` and `watch`.

mod flags;

use std::net::SocketAddr;

use clap::Args;
use flags::{Name, Output, Player, Terms};
use rps_core::{bots, quantity::parse_u64};
use rps_proto::{
    build,
    v1::{self, start::Opponent},
};

use crate::{
    connection::Target,
    console,
    failure::Failure,
    game::play_by_lines,
    interrupt::Interrupt,
    screen::{Appearance, play_on_screen},
    throws::Source,
    venue::{Invitation, Plan, Venue},
};

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  rps play
  rps play --best-of 5 --variant lizard-spock
  rps play --throws rspsp --bot script:pppsr
  yes rock | rps play --rounds 100 --json"
)]
pub(crate) struct Play {
    /// Who to play; `rps bots` lists them
    #[arg(long, value_name = "NAME", default_value = bots::DEFAULT)]
    bot: String,

    /// Make the bot's throws repeatable
    #[arg(long, value_name = "S", value_parser = parse_u64)]
    seed: Option<u64>,

    #[command(flatten)]
    proposal: Proposal,
}

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  rps host --name Ada --best-of 5
  rps host --server localhost:50051 --turn-time 1d"
)]
pub(crate) struct Host {
    /// With no server, the address to serve the match on [default: every interface, on a free port]
    #[arg(long, value_name = "ADDRESS", value_parser = listen_address)]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    proposal: Proposal,
}

#[derive(Args)]
#[command(after_help = "Examples:
  rps join localhost:50051/K7QM2X --name Bo
  rps join k7qm2x --server localhost:50051")]
pub(crate) struct Join {
    /// What the host sent you
    #[arg(value_name = "[HOST:PORT/]CODE")]
    invitation: Invitation,

    #[command(flatten)]
    name: Name,

    #[command(flatten)]
    player: Player,
}

#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  rps quick --server localhost:50051 --best-of 3"
)]
pub(crate) struct Quick {
    #[command(flatten)]
    proposal: Proposal,
}

#[derive(Args)]
#[command(after_help = "Examples:
  rps resume
  rps resume TOKEN --server localhost:50051")]
#[command(mut_arg("program", |flag| flag.hide(true)))]
pub(crate) struct Resume {
    /// The seat's resume token [default: your last unfinished match]
    token: Option<String>,

    #[command(flatten)]
    player: Player,
}

#[derive(Args)]
#[command(after_help = "Examples:
  rps watch localhost:50051/W3HX7KDP")]
pub(crate) struct Watch {
    /// The watch code that a player was shown
    #[arg(value_name = "[HOST:PORT/]CODE")]
    invitation: Invitation,

    #[command(flatten)]
    output: Output,
}

/// The flags of a command that sets the terms.
#[derive(Args)]
struct Proposal {
    #[command(flatten)]
    terms: Terms,

    #[command(flatten)]
    name: Name,

    #[command(flatten)]
    player: Player,
}

fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost", "127.0.0.1", 1)
        .parse()
        .map_err(|_| "expected IP:PORT, such as 0.0.0.0:50052; port 0 picks a free one")
}

impl Proposal {
    fn errand(self, plan: impl FnOnce(v1::Start) -> Plan) -> Result<Errand, Failure> {
        let source = self.player.source()?;
        let mut start = self.terms.start(source.as_ref())?;
        start.player_name = self.name.name;
        Ok(Errand { plan: plan(start), source, output: self.player.output })
    }
}

impl Play {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        self.proposal.errand(|mut start| {
            start.opponent = Some(Opponent::bot(self.bot, self.seed));
            Plan::Bot(start)
        })
    }
}

impl Host {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        self.proposal.errand(|start| Plan::Host(start, self.listen))
    }
}

impl Quick {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        self.proposal.errand(|start| Plan::Quick(start, None))
    }
}

impl Join {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        let start = build(|start: &mut v1::Start| start.player_name = self.name.name);
        Ok(Errand {
            plan: Plan::Join(start, self.invitation),
            source: self.player.source()?,
            output: self.player.output,
        })
    }
}

impl Resume {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        if self.player.program.is_some() {
            return Err(Failure::bad_input("--program plays a match from its first round, so it cannot resume one"));
        }
        Ok(Errand { plan: Plan::Resume(self.token), source: self.player.source()?, output: self.player.output })
    }
}

impl Watch {
    pub(crate) fn errand(self) -> Result<Errand, Failure> {
        Ok(Errand { plan: Plan::Watch(self.invitation), source: None, output: self.output })
    }
}

/// What every match command comes down to.
pub(crate) struct Errand {
    plan: Plan,
    /// None for standard input.
    source: Option<Source>,
    output: Output,
}

impl Errand {
    pub(crate) async fn run(
        self,
        target: &Target,
        appearance: Appearance,
        interrupt: &Interrupt,
    ) -> Result<(), Failure> {
        let is_watching = matches!(self.plan, Plan::Watch(_));
        let look =
            appearance.with(self.output.appearance).look().filter(|_| self.source.is_none() && !self.output.json);
        let mut venue = interrupt.abandons(Venue::reach(self.plan, target)).await?;
        if let Some(look) = look {
            return play_on_screen(venue, look, interrupt).await;
        }
        let source = self.source.unwrap_or_else(if is_watching { Source::none } else { Source::standard_input });
        let played = interrupt.abandons(play_by_lines(&mut venue, source, self.output.json)).await;
        venue.leave().await.into_iter().for_each(console::note);
        played
    }
}
