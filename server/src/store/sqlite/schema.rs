//! Opening an SQLite file, checking that it is ours, and bringing it to the current format.
//!
//! The format is kept in the file's header. sqlx's own migrator is not used, because it writes
//! before it checks the version, and takes no lock on SQLite.

use std::{path::Path, time::Duration};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, SqliteConnection, query_as, query_scalar, raw_sql,
    sqlite::{SqliteConnectOptions, SqliteSynchronous},
};
use tokio::time::sleep;

use super::{LOCK_WAIT, OPERATORS_LOCK_WAIT, User, fence, file};
use crate::store::{
    FORMAT, FormatVersion, StoreError, StoreResult,
    tables::{Column, ColumnKind, Table},
};

/// Format n is the first n of these migrations. Add to the end, and never change a released one.
const MIGRATIONS: [&str; FORMAT] = [
    include_str!("../../../migrations/sqlite/0001_initial.sql"),
    include_str!("../../../migrations/sqlite/0002_tournaments.sql"),
    include_str!("../../../migrations/sqlite/0003_stop_then_start.sql"),
];
/// The settings of the connection that writes. The journal that would undo a statement of many rows
/// stays in memory. The cache and the write-ahead log hold 4,000 pages (16 MB) each, so that a
/// match's page is read once and copied to the file once.
const WRITER_SETTINGS: &str =
    "PRAGMA temp_store = MEMORY; PRAGMA cache_size = 4000; PRAGMA wal_autocheckpoint = 4000";
/// The number in the header that marks a file as ours.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"rps!");

/// A file that is open and has the current format.
pub(super) struct Opened {
    /// The connection that writes.
    pub(super) connection: SqliteConnection,
    /// The options for further connections.
    pub(super) options: SqliteConnectOptions,
    /// The format that the file had before it was opened.
    pub(super) found_format: FormatVersion,
}

/// Opens an SQLite file for writing, and creates or upgrades it as needed. An upgrade leaves
/// triggers (the fence) that keep older servers from writing, and those are removed here if no
/// other connection has the file open.
pub(super) async fn open(path: &Path, user: User) -> StoreResult<Opened> {
    if !path.exists() {
        file::create_private(path)?;
    }
    let lock_wait = match user {
        User::Server => LOCK_WAIT,
        User::Operator => OPERATORS_LOCK_WAIT,
    };
    let options = options_for_writing(path, lock_wait).await?;
    // An operator may be allowed to write to the file without owning it.
    if user == User::Server {
        file::make_private(path)?;
    }

    let mut connection = options.connect().await?;
    use_write_ahead_log(&mut connection).await?;
    let found_format = migrate(&mut connection).await?;
    if fence::is_raised(&mut connection).await? {
        connection.close().await?;
        if let Err(error) = fence::remove_if_alone(&options).await {
            tracing::debug!(%error, "old servers stay fenced out");
        }
        connection = options.connect().await?;
    }
    raw_sql(WRITER_SETTINGS).execute(&mut connection).await?;
    Ok(Opened {
        connection,
        options,
        found_format,
    })
}

pub(super) fn basic_options(path: &Path, lock_wait: Duration) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(lock_wait)
        .disable_statement_logging()
}

/// Checks that the file is ours or is empty, and returns the options for writing to it durably.
pub(super) async fn options_for_writing(
    path: &Path,
    lock_wait: Duration,
) -> StoreResult<SqliteConnectOptions> {
    if !file::is_writable(path) {
        return Err(StoreError::new(
            "this user may not write to it, or to its folder; run this as the user who owns them, or give them to this user with chown",
        ));
    }
    let options = basic_options(path, lock_wait);
    // The check is read-only, so that a file that is refused is left as it was.
    let mut probe = options.clone().read_only(true).connect().await?;
    let format = format_of(&mut probe).await;
    probe.close().await?;
    format?;
    // Without `fullfsync`, macOS leaves committed data in the drive's cache.
    let durable = options
        .foreign_keys(true)
        .synchronous(SqliteSynchronous::Full)
        .pragma("fullfsync", "ON");
    Ok(fence::let_through(durable))
}

/// Switches the file to a write-ahead log. SQLite does not wait for locks when it switches, and
/// servers may start together, so this tries a few times with random pauses.
pub(super) async fn use_write_ahead_log(connection: &mut SqliteConnection) -> StoreResult<()> {
    const SWITCH: &str = "PRAGMA journal_mode = WAL";
    const RETRIES: u32 = 3;
    for _ in 0..RETRIES {
        if raw_sql(SWITCH).execute(&mut *connection).await.is_ok() {
            return Ok(());
        }
        sleep(Duration::from_millis(rand::random_range(20..100))).await;
    }
    raw_sql(SWITCH).execute(connection).await?;
    Ok(())
}

/// Reads the file's format, which is 0 for an empty file. Fails if the file is another program's,
/// or is from a newer version of rps.
pub(super) async fn format_of(connection: &mut SqliteConnection) -> StoreResult<FormatVersion> {
    let (application, version, schema_objects): (i32, i64, i64) = query_as(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
    )
    .fetch_one(connection)
    .await?;
    if application == 0 && version == 0 && schema_objects == 0 {
        return Ok(0);
    }
    if application != APPLICATION_ID {
        return Err(StoreError::new("it is another program's database"));
    }
    match FormatVersion::try_from(version) {
        Ok(format) if format <= FORMAT => Ok(format),
        _ => Err(StoreError::newer_format(version)),
    }
}

/// Brings the file to the current format in one transaction, and returns the format that it had.
async fn migrate(connection: &mut SqliteConnection) -> StoreResult<FormatVersion> {
    let mut transaction = connection.begin_with("BEGIN IMMEDIATE").await?;
    let found = format_of(&mut transaction).await?;
    if found == 0 {
        run_migrations(&mut transaction, 0, FORMAT).await?;
    } else if found < FORMAT {
        // An earlier upgrade may have left its triggers that keep other versions from writing. They
        // would refuse this connection's migrations too, so they are removed first.
        fence::remove(&mut transaction).await?;
        run_migrations(&mut transaction, found, FORMAT).await?;
        fence::raise(&mut transaction, &tables(FORMAT).await?).await?;
    }
    transaction.commit().await?;
    Ok(found)
}

/// Runs the migrations that lead from one format to a later one, and notes that format in the
/// header.
pub(super) async fn run_migrations(
    connection: &mut SqliteConnection,
    from: FormatVersion,
    to: FormatVersion,
) -> StoreResult<()> {
    for &migration in &MIGRATIONS[from..to] {
        raw_sql(migration).execute(&mut *connection).await?;
    }
    let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {to}");
    raw_sql(AssertSqlSafe(header)).execute(connection).await?;
    Ok(())
}

/// The tables of a format, found by running its migrations in memory. PostgreSQL has the same
/// tables. Each table comes after those that it refers to, so they can be filled in this order.
pub(in crate::store) async fn tables(format: FormatVersion) -> StoreResult<Vec<Table>> {
    let mut model = SqliteConnection::connect("sqlite::memory:").await?;
    run_migrations(&mut model, 0, format).await?;
    // The table `clock` is listed last. In format 2, a trigger compares each new row of `servers`
    // with the clock's row, and would refuse to copy the rows of older servers.
    let names: Vec<String> = query_scalar(
        "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name = 'clock', rowid",
    )
    .fetch_all(&mut model)
    .await?;
    let mut tables = Vec::new();
    for name in names {
        let columns = columns_of(&mut model, &name).await?;
        tables.push(Table { name, columns });
    }
    Ok(tables)
}

async fn columns_of(connection: &mut SqliteConnection, table: &str) -> StoreResult<Vec<Column>> {
    let declared: Vec<(String, String)> = query_as("SELECT name, type FROM pragma_table_info($1)")
        .bind(table)
        .fetch_all(connection)
        .await?;
    let mut columns = Vec::new();
    for (name, declared_type) in declared {
        let kind = match declared_type.as_str() {
            "INTEGER" => ColumnKind::Integer,
            "REAL" => ColumnKind::Real,
            "TEXT" => ColumnKind::Text,
            _ => ColumnKind::Blob,
        };
        columns.push(Column { name, kind });
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_commit_is_flushed_through_the_drives_cache() {
        const ON: i64 = 1;
        const FULL: i64 = 2;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rps.db");
        let mut connection = open(&path, User::Server).await.unwrap().connection;
        for (pragma, expected) in [("PRAGMA fullfsync", ON), ("PRAGMA synchronous", FULL)] {
            let value: i64 = query_scalar(pragma)
                .fetch_one(&mut connection)
                .await
                .unwrap();
            assert_eq!(value, expected, "{pragma}");
        }
    }
}
