//! `rps history`, `stats`, `replay` and `leaderboard`. Each is fetched once, and then written as
//! lines, for a terminal or a page of the menu, or as JSON.

pub(crate) mod history;
pub(crate) mod leaderboard;
mod matches;
pub(crate) mod replay;
pub(crate) mod stats;
mod table;

use clap::Args;
use rps_core::text::printable;
use serde_json::Value;
use tonic::Status;

use super::counts::small_count;
use crate::{
    connection::{Connection, Target},
    console,
    failure::Failure,
};

const ROWS_IN_MENU: u32 = 100;

#[derive(Args)]
struct Paging {
    /// List at most this many
    #[arg(long, value_name = "N", default_value = "20", value_parser = small_count::<{ u32::MAX }>)]
    limit: u32,

    /// Go on from an earlier list's next_page_token
    #[arg(long, value_name = "TOKEN", default_value = "", hide_default_value = true)]
    page_token: String,
}

impl Paging {
    fn first(limit: u32) -> Self {
        Self { limit, page_token: String::new() }
    }

    /// Asks for pages, by size and token, until there are enough rows. Returns them and the next token.
    async fn gather<T>(
        &self,
        connection: &Connection,
        page: impl AsyncFn(u32, String) -> Result<(Vec<T>, String), Status>,
    ) -> Result<(Vec<T>, String), Failure> {
        let (mut rows, mut token) = (Vec::new(), self.page_token.clone());
        loop {
            let wanted = self.limit - rows.len() as u32;
            let (more, next) = page(wanted, token).await.map_err(|status| connection.explain(status))?;
            let is_last = more.is_empty() || next.is_empty() || more.len() >= wanted as usize;
            rows.extend(more);
            if is_last {
                return Ok((rows, next));
            }
            token = next;
        }
    }
}

async fn connect(target: &Target) -> Result<Connection, Failure> {
    target.dial_as_player(target.require_server()?).await
}

/// Outside the menu, where a warning can be printed.
async fn connect_and_warn(target: &Target) -> Result<Connection, Failure> {
    let connection = connect(target).await?;
    connection.token_warning.iter().for_each(console::note);
    Ok(connection)
}

fn print(lines: Vec<String>, next_page_token: &str) -> Result<(), Failure> {
    lines.iter().try_for_each(|line| console::line(printable(line)))?;
    if !next_page_token.is_empty() {
        console::aside(format_args!("For more, raise --limit or add --page-token {}", printable(next_page_token)));
    }
    Ok(())
}

/// A value of a generated enum as JSON spells it, such as `timed_out`. Null if it is unspecified.
fn lower_case(name: &str, prefix: &str) -> Value {
    name.strip_prefix(prefix).filter(|name| *name != "UNSPECIFIED").map(str::to_ascii_lowercase).into()
}
