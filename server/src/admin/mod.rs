//! The operator's commands. They need only the database, and work beside any servers that are using
//! it.

mod accounts;
mod list;

use std::{
    error::Error,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{Args, Subcommand};
use rps_core::text::{printable, quoted};

use crate::{
    config::{Config, data_directory},
    errors::ServiceError,
    event_log::Replica,
    matches::stored::{admin::Matches, codes},
    shutdown::termination,
    store::{self, CopyReport, Key, LogId, OpenError, Purpose, StoreError},
    tournaments::admin::Tournaments,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List, rename, ban or delete accounts
    #[command(subcommand)]
    Accounts(AccountCommand),
    /// List or end stored matches
    #[command(subcommand)]
    Matches(MatchCommand),
    /// List or end tournaments
    #[command(subcommand)]
    Tournaments(TournamentCommand),
    /// Copy the database to a new, private SQLite file, while people play
    ///
    /// It needs only permission to read, and upgrades nothing. It refuses a default rps.db that
    /// holds nothing, since the server is then most likely using another database. The file gets
    /// its name only once it is whole; a backup that is killed may leave an rps-*.partial file,
    /// which you can delete.
    Backup {
        /// It must not exist yet
        file: PathBuf,
    },
    /// Copy a backup, or a database whose servers are stopped, to an empty one of either kind
    ///
    /// It refuses while a server runs on the source or the target. To be sure of that, it waits up
    /// to 3 s if a server has only just stopped, or the source is a fresh backup.
    ///
    /// The target is a new or empty file, or a database that exists and has no accounts, matches or
    /// tournaments. It gets the source's format, and its first server upgrades it. An interrupted
    /// copy leaves the target as it was. In a damaged row, bytes that are not UTF-8 become U+FFFD.
    Copy {
        /// SQLite file or postgres:// URL
        target: PathBuf,
    },
}

#[derive(Subcommand)]
pub(crate) enum AccountCommand {
    /// List the accounts, and the banned names
    ///
    /// With --json, each of the accounts has a name, sign_up_time (for a banned name, when it was
    /// banned), matches, rating or null, and banned.
    List(ListFormat),
    /// Give an account another name; it keeps its token, rating and history
    Rename {
        /// Its name now
        old: String,
        /// Its new name
        new: String,
    },
    /// Delete an account for good, and keep its name and any like it from everyone
    Ban {
        /// The account's name
        name: String,
    },
    /// Delete an account for good and free its name, or lift a ban
    ///
    /// The account's matches end unrated, and it leaves its tournaments. Lifting a ban does not
    /// bring the account back.
    Delete {
        /// The account's name
        name: String,
    },
}

#[derive(Subcommand)]
pub(crate) enum MatchCommand {
    /// List the matches that are being played, or wait for a player
    ///
    /// A match against a bot on PlayMatch is listed only if it will be recorded.
    ///
    /// With --json, each of the matches has a match_id, phase (waiting or playing), rounds_played,
    /// watch_code, and players, each with a name and a kind (account, guest or bot).
    List(ListFormat),
    /// End a match, with no winner and no change of rating
    ///
    /// Its players are told that the operator ended it. In a tournament, lot decides who goes on.
    End {
        /// As `matches list` shows it
        id: String,
    },
}

#[derive(Subcommand)]
pub(crate) enum TournamentCommand {
    /// List the tournaments that have not finished
    ///
    /// With --json, each of the tournaments has a code, phase (open or playing), entrants and
    /// title.
    List(ListFormat),
    /// End a tournament, with no winner
    End {
        /// As `tournaments list` shows it
        code: String,
    },
}

#[derive(Args)]
pub(crate) struct ListFormat {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Why a command failed, in words for its operator.
struct Failure(Box<dyn Error>);

impl Failure {
    /// Whether the reader of the output has gone, as `head` does when it has seen enough.
    fn is_broken_pipe(&self) -> bool {
        let io_error = self.0.downcast_ref::<io::Error>();
        io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(message.into())
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        Self(error.message.into())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        format!("cannot use the database: {error}").into()
    }
}

impl From<OpenError> for Failure {
    fn from(error: OpenError) -> Self {
        Self(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl Command {
    pub(crate) async fn run(self, database: &Path, config: &Config) -> Result<(), Box<dyn Error>> {
        let result = match self {
            Self::Backup { file } => copy(database, &file, Purpose::Backup).await,
            Self::Copy { target } => copy(database, &target, Purpose::Move).await,
            Self::Accounts(command) => {
                with_replica(database, async |replica| command.run(replica, config).await).await
            }
            Self::Matches(command) => {
                with_replica(database, async |replica| command.run(replica).await).await
            }
            Self::Tournaments(command) => {
                with_replica(database, async |replica| command.run(replica).await).await
            }
        };
        match result {
            Ok(()) => Ok(()),
            Err(failure) if failure.is_broken_pipe() => Ok(()),
            Err(Failure(error)) => Err(error),
        }
    }
}

/// Opens the database, runs an operator's command on it, and closes it. The command's [`Replica`]
/// is detached: running servers do not count it as one of them, and assign it no work.
async fn with_replica(
    database: &Path,
    command: impl AsyncFnOnce(&Arc<Replica>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let store = store::open_existing(database.as_os_str()).await?;
    // An operator who has forgotten `--database` would otherwise change a stale file unawares.
    if is_default(database) {
        let path = printable(&database.to_string_lossy());
        writeln!(io::stderr(), "Using the default database, {path}.")?;
    }
    let replica = Replica::detached(store).await?;
    let result = command(&replica).await;
    replica.close().await;
    result
}

async fn copy(database: &Path, target: &Path, purpose: Purpose) -> Result<(), Failure> {
    refuse_empty_default(database).await?;
    let interrupted = termination()?;
    let preparing = store::prepare_copy(database.as_os_str(), target.as_os_str(), purpose);
    // A signal drops the unfinished copy, which undoes it. The commit is not interrupted, because
    // nobody could then say whether it had happened.
    let prepared = tokio::select! {
        prepared = preparing => prepared?,
        () = interrupted => return Err(String::from("interrupted before the copy was whole").into()),
    };
    let report = prepared.commit().await?;
    say(&describe_copy(&report))
}

/// Refuses to back up or copy the default database, `rps.db` in the user's data directory, if it
/// holds no data. The operator has most likely forgotten `--database`, and would be left with an
/// empty backup of the wrong file.
async fn refuse_empty_default(database: &Path) -> Result<(), Failure> {
    if is_default(database) && database.exists() && !store::holds_data(database).await? {
        let cause = "it is the default one, and has no accounts, matches or tournaments; \
                     name the one that your server uses with --database";
        return Err(OpenError::new(&database.to_string_lossy(), cause).into());
    }
    Ok(())
}

fn is_default(database: &Path) -> bool {
    data_directory().is_some_and(|folder| folder.join("rps.db") == database)
}

fn describe_copy(report: &CopyReport) -> String {
    let count = |number: i64, one: &str, many: &str| match number {
        1 => format!("1 {one}"),
        _ => format!("{number} {many}"),
    };
    format!(
        "Copied {}, {} and {} from {} to {}.",
        count(report.contents.accounts, "account", "accounts"),
        count(report.contents.matches, "match", "matches"),
        count(report.contents.tournaments, "tournament", "tournaments"),
        report.source,
        report.target,
    )
}

impl MatchCommand {
    async fn run(self, replica: &Arc<Replica>) -> Result<(), Failure> {
        let matches = Matches::new(replica);
        match self {
            Self::List(format) => list::print(matches.unfinished(), format).await,
            Self::End { id: typed } => {
                let unknown = || no_such("match", &typed, "matches list");
                let id = const_hex::decode_to_array(typed.trim()).map_err(|_| unknown())?;
                let was_unfinished = matches.end(LogId(id)).await?.ok_or_else(unknown)?;
                say_ended("match", was_unfinished)
            }
        }
    }
}

impl TournamentCommand {
    async fn run(self, replica: &Arc<Replica>) -> Result<(), Failure> {
        let tournaments = Tournaments::new(replica);
        match self {
            Self::List(format) => list::print(tournaments.unfinished(), format).await,
            Self::End { code: typed } => {
                let unknown = || no_such("tournament", &typed, "tournaments list");
                let code = codes::read(&typed);
                let found = replica.store.find(Key::WatchCode(&code)).await?;
                let id = found.ok_or_else(unknown)?;
                let was_unfinished = tournaments.end(id).await?.ok_or_else(unknown)?;
                say_ended("tournament", was_unfinished)
            }
        }
    }
}

/// The failure for an id or a code that names no match or tournament.
fn no_such(noun: &str, typed: &str, list_command: &str) -> Failure {
    let typed = quoted(typed);
    format!("there is no {noun} {typed}; give one whole, as `{list_command}` shows it").into()
}

fn say_ended(noun: &str, was_unfinished: bool) -> Result<(), Failure> {
    if was_unfinished {
        say(&format!("Ended the {noun}."))
    } else {
        say(&format!("The {noun} had ended already."))
    }
}

/// Prints a line, with any control characters in it escaped.
fn say(line: &str) -> Result<(), Failure> {
    writeln!(io::stdout(), "{}", printable(line))?;
    Ok(())
}
