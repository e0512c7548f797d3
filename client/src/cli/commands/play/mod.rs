//! The commands that lead to a match: `play`, `host`, `join`, `quick`, `resume` and `watch`.

mod flags;

use std::net::SocketAddr;

use clap::Args;
pub(super) use flags::Output;
use flags::{Name, PlayerFlags, TermsFlags};
use rps_core::{bots, quantity::parse_u64};

use crate::{
    cli::{
        console::{self, Failure, Interrupt},
        input::Invitation,
        plain::{Source, show_by_lines},
        progress::ProgressFile,
        settings::Target,
        setup::{self, MatchRequest},
        tui::{Appearance, show_on_screen},
    },
    session::{Opponent, Terms},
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
    /// With no server, the address to serve the match on [default: every interface, on port 7770 or else a free one]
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
    /// What the host sent you, for a match or a tournament
    #[arg(value_name = "[HOST:PORT/]CODE")]
    invitation: Invitation,

    #[command(flatten)]
    name: Name,

    #[command(flatten)]
    player: PlayerFlags,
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
  rps resume TOKEN --server localhost:50051

A list holds the throws that you have yet to make. A program is taken through the earlier rounds first.")]
pub(crate) struct Resume {
    /// The seat's resume token [default: your last unfinished match]
    token: Option<String>,

    #[command(flatten)]
    player: PlayerFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  rps watch localhost:50051/W3HX7KDP")]
pub(crate) struct Watch {
    /// The watch code that a player was shown, or a tournament's code
    #[arg(value_name = "[HOST:PORT/]CODE")]
    invitation: Invitation,

    #[command(flatten)]
    output: Output,
}

/// The flags of a command that sets the terms.
#[derive(Args)]
struct Proposal {
    #[command(flatten)]
    terms: TermsFlags,

    #[command(flatten)]
    name: Name,

    #[command(flatten)]
    player: PlayerFlags,
}

/// Parses the value of `--listen`, which may say `localhost` for the loopback address.
pub(super) fn listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().replacen("localhost", "127.0.0.1", 1);
    text.parse()
        .map_err(|_| "expected IP:PORT, such as 0.0.0.0:50052; port 0 picks a free one")
}

impl Proposal {
    /// Builds the command that plays a match on the terms in these flags. `with_terms` turns the
    /// terms into the request for a particular opponent: a bot, a friend or a stranger.
    fn command(
        self,
        with_terms: impl FnOnce(Terms) -> MatchRequest,
    ) -> Result<MatchCommand, Failure> {
        let source = self.player.source()?;
        let terms = self.terms.terms(source.as_ref())?;
        Ok(MatchCommand {
            request: with_terms(terms),
            name: self.name.name,
            source,
            output: self.player.output,
        })
    }
}

impl Play {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        let bot = match self.seed {
            Some(seed) => Opponent::seeded_bot(self.bot, seed),
            None => Opponent::bot(self.bot),
        };
        self.proposal.command(|terms| MatchRequest::Bot(bot, terms))
    }
}

impl Host {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        self.proposal
            .command(|terms| MatchRequest::Host(terms, self.listen))
    }
}

impl Quick {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        self.proposal
            .command(|terms| MatchRequest::Quick(terms, None))
    }
}

impl Join {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        Ok(MatchCommand {
            request: MatchRequest::Join(self.invitation),
            name: self.name.name,
            source: self.player.source()?,
            output: self.player.output,
        })
    }
}

impl Resume {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        Ok(MatchCommand {
            request: MatchRequest::Resume(self.token),
            name: String::new(),
            source: self.player.source()?,
            output: self.player.output,
        })
    }
}

impl Watch {
    pub(crate) fn command(self) -> Result<MatchCommand, Failure> {
        Ok(MatchCommand {
            request: MatchRequest::Watch(self.invitation),
            name: String::new(),
            source: None,
            output: self.output,
        })
    }
}

/// A parsed `play`, `host`, `join`, `quick`, `resume` or `watch`. They all run in the same way.
pub(crate) struct MatchCommand {
    request: MatchRequest,
    /// The player's name as a guest. It is empty if none was given.
    name: String,
    /// Where the throws come from. `None` stands for standard input.
    source: Option<Source>,
    output: Output,
}

impl MatchCommand {
    /// Plays on the full screen if the terminal and the flags allow it, and otherwise line by line.
    pub(crate) async fn run(
        self,
        target: &Target,
        appearance: Appearance,
        interrupt: &Interrupt,
    ) -> Result<(), Failure> {
        let json = self.output.json;
        let screen_look = if json || self.source.is_some() {
            None
        } else {
            appearance.with(self.output.appearance).look()
        };
        let mut name = self.name;
        if screen_look.is_some() && name.is_empty() && !self.request.is_signed_in(target) {
            name = ProgressFile::saved_name();
        }

        let entering = async {
            if let Some(source) = &self.source
                && let Some(tournament) = setup::preview_tournament(&self.request, target).await?
            {
                source.check_for_tournament(&tournament)?;
            }
            setup::enter(self.request, &name, target).await
        };
        let mut setup = interrupt.or_interrupted(entering).await?;
        if let Some(look) = screen_look {
            return show_on_screen(setup, None, look, interrupt).await;
        }
        let showing = show_by_lines(&mut setup, self.source, json);
        let result = interrupt.or_interrupted(showing).await;
        if let Some(advice) = setup.leave().await {
            console::note(advice);
        }
        result
    }
}
