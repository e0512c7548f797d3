//! `rps signup`, `signin`, `signout` and `account`. The token is the only way into an account, so
//! each is saved before the server hears of it, and none is forgotten without being shown.

use std::io::{self, BufRead, IsTerminal, Read};

use clap::{Args, Subcommand};
use rps_core::text::{printable, quoted};
use rps_proto::{build, v1};
use serde_json::json;
use tonic::{Code, Status};

use crate::{
    connection::{Account, AccountFile, Connection, Target, new_token},
    console,
    failure::Failure,
};

const LONGEST_ANSWER: u64 = 4096;

#[derive(Args)]
#[command(after_help = "Examples:\n  rps signup Ada --server localhost:50051")]
pub(crate) struct SignUp {
    /// The name to claim
    name: String,

    /// Print one JSON object, with the token
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  rps signin --server localhost:50051\n  rps signin --server localhost:50051 < token.txt"
)]
pub(crate) struct SignIn {
    /// What `rps account token` prints [default: ask, which keeps it out of your shell's history]
    token: Option<String>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  rps signout --server localhost:50051")]
pub(crate) struct SignOut {}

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
    ReplaceToken,
    /// Delete the account, its rating and its history, for good
    Delete {
        /// The account's name, to confirm [default: ask]
        name: Option<String>,
    },
}

/// Whether the server is known to have changed nothing.
fn was_refused(status: &Status) -> bool {
    !status.details().is_empty() && !matches!(status.code(), Code::Unavailable | Code::DeadlineExceeded)
}

async fn ask(question: &'static str) -> Result<String, Failure> {
    if io::stdin().is_terminal() {
        console::prompt(question);
    }
    let read = tokio::task::spawn_blocking(|| {
        let mut answer = String::new();
        io::stdin().lock().take(LONGEST_ANSWER).read_line(&mut answer).map(|_| answer)
    });
    let answer = read.await.map_err(io::Error::from)?.map_err(Failure::bad_input)?;
    Ok(answer.trim_start_matches('\u{feff}').trim().to_owned())
}

/// A server, and this user's file for it.
struct Desk {
    connection: Connection,
    file: AccountFile,
}

impl Desk {
    async fn open(target: &Target) -> Result<Self, Failure> {
        Ok(Self { file: target.account_file()?, connection: target.dial(target.require_server()?).await? })
    }

    /// None if no account has this token.
    async fn name_of(&self, token: &str) -> Result<Option<String>, Failure> {
        match self.connection.with_player_token(token)?.game().get_stats(v1::GetStatsRequest::default()).await {
            Ok(stats) => Ok(Some(stats.into_inner().name)),
            Err(status) if Connection::is_unknown_player(&status) => Ok(None),
            Err(status) => Err(self.connection.explain(status)),
        }
    }

    /// The saved account, if its token still works.
    async fn signed_in(&self) -> Result<Option<Account>, Failure> {
        let Some(saved) = self.file.read()? else { return Ok(None) };
        for token in [saved.player_token].into_iter().chain(saved.next_token) {
            if let Some(name) = self.name_of(&token).await? {
                return Ok(Some(Account::new(name, token)));
            }
        }
        Ok(None)
    }

    /// Also returns the saved account that it replaced, which this server does not know.
    async fn sign_up(&self, name: &str) -> Result<(Account, Option<Account>), Failure> {
        match self.signed_in().await? {
            Some(account) if account.name == name.trim() => return Ok((account, None)),
            Some(account) => return Err(already_signed_in(&account)),
            None => {}
        }
        let (before, account) = (self.file.read()?, Account::new(name.trim().into(), new_token()));
        self.file.write(&account)?;
        let request = build(|request: &mut v1::SignUpRequest| {
            (request.name, request.player_token) = (name.into(), account.player_token.clone());
        });
        let Err(status) = self.connection.game().sign_up(request).await else { return Ok((account, before)) };
        if was_refused(&status) {
            before.map_or_else(|| self.file.remove(), |before| self.file.write(&before))?;
        } else {
            before.iter().map(farewell).for_each(console::note);
        }
        Err(self.connection.explain(status))
    }

    async fn replace_token(&self, old: String) -> Result<(), Failure> {
        let saved = self.file.read()?.filter(|saved| saved.player_token == old);
        let new = saved.as_ref().and_then(|saved| saved.next_token.clone()).unwrap_or_else(new_token);
        if let Some(saved) = &saved {
            self.file.write(&Account { next_token: Some(new.clone()), ..saved.clone() })?;
        }
        let request = build(|request: &mut v1::ReplaceTokenRequest| request.new_player_token = new.clone());
        let name = match self.connection.with_player_token(&old)?.game().replace_token(request).await {
            Ok(response) => response.into_inner().name,
            Err(status) => {
                if !was_refused(&status) {
                    console::note(format_args!("The server may have made the change. If so, the token is now {new}"));
                }
                return Err(self.connection.explain(status));
            }
        };
        if saved.is_some() {
            self.file.write(&Account::new(name, new.clone()))?;
        }
        console::aside("The old token no longer works. To sign in elsewhere, use this one:");
        console::line(new)
    }

    async fn delete(&self, token: String, name: String) -> Result<(), Failure> {
        let request = build(|request: &mut v1::DeleteAccountRequest| request.name = name);
        let deleted = self.connection.with_player_token(&token)?.game().delete_account(request).await;
        deleted.map_err(|status| self.connection.explain(status))?;
        if self.file.read()?.is_some_and(|saved| saved.player_token == token) {
            self.file.remove()?;
        }
        console::line("The account is deleted.")
    }
}

fn already_signed_in(account: &Account) -> Failure {
    Failure::Failed(format!("you are signed in to this server as {}; run `rps signout` first", quoted(&account.name)))
}

/// Its server may only be switched off, with another at its address for now.
fn farewell(Account { name, player_token, next_token }: &Account) -> String {
    let tokens = Vec::from_iter([player_token].into_iter().chain(next_token).cloned()).join(" or ");
    printable(&format!("Signed out. To be {name} again, give `rps signin` the token {tokens}"))
}

fn welcome(account: &Account, file: &AccountFile) -> Vec<String> {
    vec![
        format!("You are signed in as {}. Your matches on this server are recorded.", printable(&account.name)),
        format!("Your token is saved in {}.", printable(&file.path.to_string_lossy())),
        "There is no other way in, so keep a copy. `rps account token` prints it.".into(),
    ]
}

/// For the menu.
pub(crate) async fn sign_up_page(name: String, target: &Target) -> Result<Vec<String>, Failure> {
    let desk = Desk::open(target).await?;
    let (account, replaced) = desk.sign_up(&name).await?;
    Ok(replaced.iter().map(farewell).chain(welcome(&account, &desk.file)).collect())
}

impl SignUp {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        target.exposure().into_iter().for_each(console::note);
        let desk = Desk::open(target).await?;
        let (account, replaced) = desk.sign_up(&self.name).await?;
        replaced.iter().map(farewell).for_each(console::note);
        if self.json {
            return console::json_line(&json!({"name": account.name, "player_token": account.player_token}));
        }
        welcome(&account, &desk.file).into_iter().try_for_each(console::line)
    }
}

impl SignIn {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        target.exposure().into_iter().for_each(console::note);
        let desk = Desk::open(target).await?;
        let token = match self.token {
            Some(token) => token.trim().to_owned(),
            None => ask("Token: ").await?,
        };
        let name = desk.name_of(&token).await?;
        let name = name.ok_or_else(|| Failure::Failed("no account on this server has that token".into()))?;
        if let Some(account) = desk.signed_in().await?.filter(|account| account.player_token != token) {
            return Err(already_signed_in(&account));
        }
        desk.file.read()?.iter().filter(|saved| saved.player_token != token).map(farewell).for_each(console::note);
        desk.file.write(&Account::new(name.clone(), token))?;
        console::line(format_args!("You are signed in as {}.", printable(&name)))
    }
}

impl SignOut {
    pub(crate) fn run(self, target: &Target) -> Result<(), Failure> {
        let file = target.account_file()?;
        console::line(farewell(&file.read()?.ok_or_else(Connection::not_signed_in)?))?;
        file.remove()
    }
}

impl Manage {
    pub(crate) async fn run(self, target: &Target) -> Result<(), Failure> {
        let account = target.player(target.require_server()?)?.ok_or_else(Connection::not_signed_in)?;
        let mut token = account.player_token;
        if let (Some(Action::Token), None) = (&self.action, &account.next_token) {
            return console::line(printable(&token));
        }
        target.exposure().into_iter().for_each(console::note);
        let desk = Desk::open(target).await?;
        // A replacement that was cut short may have gone through.
        if account.next_token.is_some()
            && let Some(current) = desk.signed_in().await?.filter(|current| current.player_token != token)
        {
            desk.file.write(&current)?;
            token = current.player_token;
        }
        match self.action {
            Some(Action::ReplaceToken) => desk.replace_token(token).await,
            Some(Action::Delete { name: Some(name) }) => desk.delete(token, name).await,
            Some(Action::Delete { name: None }) => {
                desk.delete(token, ask("This cannot be undone. To delete the account, type its name: ").await?).await
            }
            Some(Action::Token) => console::line(printable(&token)),
            None => {
                let name = desk.name_of(&token).await?.ok_or_else(Connection::stale_token)?;
                console::line(format_args!("You are signed in as {}.", printable(&name)))
            }
        }
    }
}
