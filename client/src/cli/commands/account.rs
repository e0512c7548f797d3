//! `rps signup`, `signin`, `signout` and `account`.

use std::io::{self, IsTerminal, Read};

use clap::{Args, Subcommand};
use rps_core::text::printable;
use serde_json::json;

use crate::cli::{
    console::{self, Failure},
    input::text_file,
    records::account::{AccountClient, already_signed_in, farewell, welcome},
    settings::{Account, Target},
};

/// The most that is read from standard input for a token or a name.
const MAX_ANSWER_BYTES: usize = 4096;

#[derive(Args)]
#[command(after_help = "Examples:\n  rps signup Ada --server localhost:50051")]
pub(crate) struct SignUp {
    /// The name to claim
    ///
    /// If the server does not know your saved account, the new one replaces it. The old token is
    /// printed, and kept as accounts/SERVER.replaced-ID.json, since it may belong to another server
    /// that ran at this address.
    name: String,

    /// Print one JSON object, with the name and the player_token
    #[arg(long)]
    json: bool,
}

impl SignUp {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        let accounts = connect(target).await?;
        let (account, replaced) = accounts.sign_up(&self.name).await?;
        if let Some(replaced) = &replaced {
            console::note(farewell(replaced));
        }
        if self.json {
            let object = json!({"name": account.name, "player_token": account.player_token});
            return console::json_line(&object);
        }
        for line in welcome(&account, &accounts.file) {
            console::line(line)?;
        }
        Ok(())
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  rps signin --server localhost:50051
  rps signin --server localhost:50051 < token.txt")]
pub(crate) struct SignIn {
    /// What `rps account token` prints [default: ask, which keeps it out of your shell's history]
    token: Option<String>,
}

impl SignIn {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        let accounts = connect(target).await?;
        let token = match self.token {
            Some(token) => token.trim().to_owned(),
            None => ask("Token: ").await?,
        };
        let Some(name) = accounts.name_of(&token).await? else {
            let cause = "no account on this server has that token";
            return Err(Failure::Failed(cause.into()));
        };
        if let Some(current) = accounts.signed_in().await?
            && current.player_token != token
        {
            return Err(already_signed_in(&current));
        }
        // Signing in overwrites the account file, so its old token is printed first. It may be the
        // only copy of a token for another server that once ran at this address.
        if let Some(saved) = accounts.file.read()?
            && saved.player_token != token
        {
            console::note(farewell(&saved));
        }
        accounts.file.write(&Account::new(name.clone(), token))?;
        print_signed_in(&name)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  rps signout --server localhost:50051")]
pub(crate) struct SignOut {}

impl SignOut {
    pub(crate) fn run(self, target: &Target) -> Result<(), Failure> {
        let file = target.account_file()?;
        let Some(account) = file.read()? else {
            return Err(Failure::not_signed_in());
        };
        // The file is removed only once the token has been printed, so that a copy always exists.
        console::line(farewell(&account))?;
        file.remove()
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  rps account\n  rps account token\n  rps account delete Ada")]
pub(crate) struct Manage {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Print the token, to sign in on another machine
    Token,
    /// Get a new token, which signs every other machine out
    ///
    /// The new token is saved beside the old one before the server is asked, so an interruption
    /// loses neither. With --player-token there is no file to save it in, so it is printed first.
    ReplaceToken,
    /// Delete the account, its rating and its history, for good
    Delete {
        /// The account's name, to confirm [default: ask]
        name: Option<String>,
    },
}

impl Manage {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        let server = target.require_server()?;
        let Some(account) = target.player(server)? else {
            return Err(Failure::not_signed_in());
        };
        // Printing the account's token needs no server, unless an interrupted `replace-token` has
        // left two in the file. Then only the server knows which one works.
        if matches!(self.action, Some(Action::Token)) && account.next_token.is_none() {
            return console::line(printable(&account.player_token));
        }

        let accounts = connect(target).await?;
        let token = current_token(&accounts, account).await?;
        match self.action {
            None => match accounts.name_of(&token).await? {
                Some(name) => print_signed_in(&name),
                None => Err(Failure::stale_token()),
            },
            Some(Action::Token) => console::line(printable(&token)),
            Some(Action::ReplaceToken) => accounts.replace_token(token).await,
            Some(Action::Delete { name: Some(name) }) => accounts.delete(token, name).await,
            Some(Action::Delete { name: None }) => {
                let question = "This cannot be undone. To delete the account, type its name: ";
                let name = ask(question).await?;
                accounts.delete(token, name).await
            }
        }
    }
}

/// Connects to `--server`, and warns the user if their token is about to travel without TLS.
async fn connect(target: &Target) -> Result<AccountClient, Failure> {
    let accounts = AccountClient::open(target).await?;
    if let Some(warning) = target.cleartext_warning() {
        console::note(warning);
    }
    Ok(accounts)
}

/// Returns the account's token. After an interrupted `replace-token` the file has two tokens, so
/// the server is asked which one it knows. If that is the new one, the file is brought up to date.
async fn current_token(accounts: &AccountClient, account: Account) -> Result<String, Failure> {
    if account.next_token.is_some()
        && let Some(current) = accounts.signed_in().await?
        && current.player_token != account.player_token
    {
        accounts.file.write(&current)?;
        return Ok(current.player_token);
    }
    Ok(account.player_token)
}

fn print_signed_in(name: &str) -> Result<(), Failure> {
    console::line(format_args!("You are signed in as {}.", printable(name)))
}

/// Reads a line from standard input, after showing `question` if that is a terminal.
async fn ask(question: &str) -> Result<String, Failure> {
    if io::stdin().is_terminal() {
        console::prompt(question);
    }
    // The read has a thread of its own, so that Ctrl-C can end the command meanwhile.
    let reading = tokio::task::spawn_blocking(|| read_answer(io::stdin()));
    let answer = reading.await.map_err(io::Error::from)?;
    answer.map_err(|error| Failure::BadInput(format!("cannot read standard input: {error}")))
}

/// Reads until a line has ended, and returns the first line so far that is not blank. It does not
/// wait for the input to end, which a terminal's or a script's may never do.
fn read_answer(mut input: impl Read) -> io::Result<String> {
    let mut bytes = [0; MAX_ANSWER_BYTES];
    let mut length = 0;
    while !bytes[..length].contains(&b'\n') {
        match input.read(&mut bytes[length..])? {
            0 => break,
            count => length += count,
        }
    }
    let text = text_file::read_from(&bytes[..length])?;
    let answer = text.trim_start().lines().next().unwrap_or_default();
    Ok(answer.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_read_however_its_file_was_saved() {
        for text in ["secret", "secret\r\n", "\n secret \nmore\n", "secret\rmore"] {
            let marked = format!("\u{feff}{text}");
            let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
                assert_eq!(read_answer(bytes).unwrap(), "secret", "{bytes:?}");
            }
        }
    }

    #[test]
    fn reading_an_answer_stops_at_the_end_of_a_line_or_at_the_limit() {
        let mut later_input = "later\n".as_bytes();
        let answer = read_answer("\n".as_bytes().chain(&mut later_input));
        assert_eq!(answer.unwrap(), "");
        assert_eq!(later_input, b"later\n");

        let endless = read_answer(io::repeat(b'x'));
        assert_eq!(endless.unwrap().len(), MAX_ANSWER_BYTES);
    }
}
