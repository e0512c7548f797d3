//! The saved seats that `rps resume` finds after a crash.
//!
//! Each seat has a folder, which holds a note of where the seat is and of its token. A process
//! locks the folder while it plays the seat, so that two players on one machine do not take each
//! other's.
//!
//! A server that has lost its database knows no seat until its backup is restored. So a seat that
//! its server no longer knows is set aside for a day, and only then removed.

use std::{
    cmp::Reverse,
    fs::{self, DirBuilder, File},
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use crate::{cli::input::text_file, connection::Address, session::tournament::Role};

const NOTE_FILE: &str = "seat.json";
/// An empty file that marks a seat as set aside, since the time at which the file was made.
const SET_ASIDE_FILE: &str = "set-aside";
const SET_ASIDE_TIME: Duration = Duration::from_secs(24 * 60 * 60);

/// What becomes of a saved seat when the player stops playing it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Keep,
    /// The seat's server once knew it, and no longer does.
    SetAside,
    Remove,
}

/// Where a seat is. Users' files hold this as JSON, so no name in it may change.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    /// A seat in a match between people, on the server at this address.
    Server(String),
    /// A seat in a stored match against a bot, on the server at this address.
    AgainstBot(String),
    /// A seat in a match that `rps host` itself serves on this address, from a database in the
    /// saved seat's folder.
    Hosted(SocketAddr),
    /// An entrant's place in a tournament, under the name that was asked for.
    Entrant {
        server: String,
        code: String,
        name: String,
    },
    /// The host's place in a tournament on this server.
    Tournament(String),
    /// The host's place in a tournament that `rps tournament` itself serves on this address, from a
    /// database in the saved seat's folder.
    HostedTournament(SocketAddr),
}

impl Place {
    /// The address of the seat's server, unless this machine serves the seat itself.
    pub(super) fn server(&self) -> Option<&str> {
        match self {
            Self::Server(server)
            | Self::AgainstBot(server)
            | Self::Tournament(server)
            | Self::Entrant { server, .. } => Some(server),
            Self::Hosted(_) | Self::HostedTournament(_) => None,
        }
    }

    pub(super) fn is_at(&self, server: &Address) -> bool {
        self.server() == Some(&server.to_string())
    }

    pub(super) fn is_in_tournament(&self) -> bool {
        match self {
            Self::Server(_) | Self::AgainstBot(_) | Self::Hosted(_) => false,
            Self::Entrant { .. } | Self::Tournament(_) | Self::HostedTournament(_) => true,
        }
    }
}

/// What a saved seat's [`NOTE_FILE`] holds: where the seat is, and its token. Users' files hold
/// this as JSON, so no field may be renamed.
#[derive(Serialize, Deserialize)]
struct Note {
    #[serde(flatten)]
    place: Place,
    token: String,
    /// The second token of a tournament's host who also plays in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    entrant_token: Option<String>,
}

/// A seat that this process has locked.
pub(super) struct SavedSeat {
    folder: PathBuf,
    note: Note,
    lock: File,
    /// Whether the seat was found on disk, rather than saved by this process.
    pub(super) is_from_earlier: bool,
}

impl SavedSeat {
    pub(super) fn create(place: Place, token: &str) -> io::Result<Self> {
        let folder = seats_folder()?.join(format!("{:016x}", rand::random::<u64>()));
        create_private_folder(&folder)?;
        let note = Note {
            place,
            token: token.into(),
            entrant_token: None,
        };
        let mut seat = Self::lock(folder, note)?;
        seat.is_from_earlier = false;
        seat.write_note()?;
        Ok(seat)
    }

    /// Finds and locks a saved seat that no other process is playing: the one with `token`, or the
    /// newest if no token is given. Seats at `preferred_server` come before any others.
    pub(super) fn find(token: Option<&str>, preferred_server: Option<&Address>) -> Option<Self> {
        let mut seats = list_newest_first();
        if let Some(token) = token {
            seats.retain(|seat| seat.note.token == token);
        }
        if let Some(server) = preferred_server {
            // The sort is stable, so the newest still come first within each group.
            seats.sort_by_key(|seat| !seat.note.place.is_at(server));
        }
        Self::lock_first_free(seats)
    }

    /// Whether there is a seat that is neither being played nor set aside.
    pub(super) fn is_any_waiting() -> bool {
        let mut seats = list_newest_first();
        seats.retain(|seat| seat.set_aside_for.is_none());
        Self::lock_first_free(seats).is_some()
    }

    /// Finds the newest seat at exactly this place that is not being played.
    pub(super) fn find_at(place: &Place) -> Option<Self> {
        let mut seats = list_newest_first();
        seats.retain(|seat| seat.note.place == *place);
        Self::lock_first_free(seats)
    }

    /// Locks and returns the first of these saved seats that no other process has locked.
    fn lock_first_free(seats: Vec<ListedSeat>) -> Option<Self> {
        seats
            .into_iter()
            .find_map(|seat| Self::lock(seat.folder, seat.note).ok())
    }

    /// Takes the lock of the seat in `folder`, which fails if another process has it.
    fn lock(folder: PathBuf, note: Note) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self {
            folder,
            note,
            lock,
            is_from_earlier: true,
        })
    }

    pub(super) fn place(&self) -> &Place {
        &self.note.place
    }

    pub(super) fn token(&self) -> &str {
        &self.note.token
    }

    /// The role in a tournament that a host's seat stands for.
    pub(super) fn host_role(&self) -> Role {
        Role {
            host_token: Some(self.note.token.clone()),
            entrant_token: self.note.entrant_token.clone(),
        }
    }

    /// Sets the entrant's token of a host who plays, for the next [`Self::update`] to write.
    pub(super) fn set_entrant_token(&mut self, token: Option<String>) {
        self.note.entrant_token = token;
    }

    /// The database of a match or a tournament that this machine serves.
    pub(super) fn database(&self) -> PathBuf {
        self.folder.join("match.db")
    }

    pub(super) fn update(&mut self, place: Place, token: &str) -> io::Result<()> {
        self.note.place = place;
        self.note.token = token.into();
        self.write_note()
    }

    /// Replaces the note in one step, with a file that only its owner can read.
    fn write_note(&self) -> io::Result<()> {
        let json = serde_json::to_string(&self.note)?;
        text_file::replace(&self.folder.join(NOTE_FILE), &json)
    }

    /// Unlocks the seat. Nothing can be done about a failure, which at worst leaves a stale seat.
    pub(super) fn release(self, fate: Fate) {
        let mark = self.folder.join(SET_ASIDE_FILE);
        match fate {
            Fate::Keep => _ = fs::remove_file(mark),
            Fate::SetAside => _ = File::create_new(mark),
            Fate::Remove => self.remove(),
        }
    }

    fn remove(self) {
        // Windows cannot remove a folder that holds an open file.
        drop(self.lock);
        let _ = fs::remove_dir_all(self.folder);
    }
}

/// A seat as it was found on disk, which another process may be playing.
struct ListedSeat {
    folder: PathBuf,
    note: Note,
    written_at: SystemTime,
    set_aside_for: Option<Duration>,
}

/// Lists every seat whose note can be read, with those that are set aside last. It removes the ones
/// that have been set aside for long enough.
fn list_newest_first() -> Vec<ListedSeat> {
    let Ok(entries) = seats_folder().and_then(fs::read_dir) else {
        return Vec::new();
    };
    let mut seats = Vec::new();
    for entry in entries.flatten() {
        let Ok(seat) = read_seat(entry.path()) else {
            continue;
        };
        if seat.set_aside_for < Some(SET_ASIDE_TIME) {
            seats.push(seat);
        } else if let Ok(expired) = SavedSeat::lock(seat.folder, seat.note) {
            expired.remove();
        }
    }
    seats.sort_by_key(|seat| (seat.set_aside_for.is_some(), Reverse(seat.written_at)));
    seats
}

fn read_seat(folder: PathBuf) -> io::Result<ListedSeat> {
    let path = folder.join(NOTE_FILE);
    let marked_at = fs::metadata(folder.join(SET_ASIDE_FILE)).and_then(|mark| mark.modified());
    Ok(ListedSeat {
        set_aside_for: marked_at
            .ok()
            .map(|time| time.elapsed().unwrap_or_default()),
        written_at: fs::metadata(&path)?.modified()?,
        note: serde_json::from_slice(&fs::read(&path)?)?,
        folder,
    })
}

fn seats_folder() -> io::Result<PathBuf> {
    match rps_server::data_directory() {
        Some(data) => Ok(data.join("seats")),
        None => Err(io::Error::other(
            "this user has no data directory; set RPS_DATA_DIR",
        )),
    }
}

/// Creates a folder that only its owner can read, since it will hold a token and perhaps hidden
/// throws.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(folder).map_err(|error| {
        let folder = folder.display();
        io::Error::other(format!(
            "{folder}: {error}; RPS_DATA_DIR chooses another folder"
        ))
    })
}
