//! `rps bots`, which lists a server's built-in opponents.

use clap::Args;
use rps_core::text::printable;
use rps_proto::v1;
use serde_json::{Value, json};

use crate::cli::{
    console::{self, Failure},
    display::wording::difficulty,
    settings::Target,
};

/// The most that the column of names is widened, so that one long name does not pad every line.
const MAX_NAME_WIDTH: usize = 40;

#[derive(Args)]
#[command(after_help = "Examples:\n  rps bots\n  rps play --bot cycle")]
pub(crate) struct Arguments {
    /// Print one JSON object, whose bots each have a name, difficulty, learns and description
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: Arguments, target: &Target) -> Result<(), Failure> {
    let client = target.connect().await?;
    let request = v1::ListBotsRequest::default();
    let response = client.stub().list_bots(request).await;
    let response = response.map_err(|status| client.error(status))?;
    let bots = response.into_inner().bots;
    if arguments.json {
        let bots: Vec<Value> = bots.iter().map(bot_json).collect();
        console::json_line(&json!({ "bots": bots }))
    } else {
        print_table(&bots)
    }
}

fn bot_json(bot: &v1::BotInfo) -> Value {
    json!({
        "name": bot.name,
        "difficulty": difficulty(bot),
        "learns": bot.learns,
        "description": bot.description,
    })
}

fn print_table(bots: &[v1::BotInfo]) -> Result<(), Failure> {
    let longest_name = bots.iter().map(|bot| bot.name.len()).max();
    let width = longest_name.unwrap_or(0).min(MAX_NAME_WIDTH);
    for bot in bots {
        let name = printable(&bot.name);
        let difficulty = difficulty(bot);
        let description = printable(&bot.description);
        console::line(format_args!("{name:width$}  {difficulty:6}  {description}"))?;
    }
    Ok(())
}
