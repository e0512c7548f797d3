//! Accounts, and the records, ratings and totals that finished matches leave them.

use futures_util::future::try_join_all;
use rps_core::{
    Outcome, Salt, Throw, Variant,
    game::{Command, Event, Length, Match, Settings},
};

use super::*;

on_both! {
    a_name_or_token_belongs_to_one_player
    a_rating_changes_with_the_entry_that_ends_the_match_or_not_at_all
    matches_that_end_at_once_on_two_servers_all_count
    only_played_matches_between_accounts_are_rated
    totals_streaks_and_habits_add_up
    pages_of_the_leaderboard_follow_on_without_gap_or_overlap
    pages_of_a_history_follow_on_without_gap_or_overlap
    a_deleted_player_leaves_only_what_opponents_played
}

/// Player 7 is called `P7`, and both keys of that name and its token are `[7; 32]`.
fn new_player(id: u8) -> NewPlayer {
    NewPlayer {
        id: id.into(),
        name: format!("P{id}"),
        keys: NameKeys {
            spelling: [id; 32],
            likeness: [id; 32],
        },
        token: [id; 32],
    }
}

/// Opens the database, and adds the players 1 to `count`.
async fn with_players(database: &Database, count: u8) -> Box<dyn Store> {
    let store = database.open().await;
    for id in 1..=count {
        assert!(store.add_player(new_player(id)).await.unwrap());
    }
    store
}

async fn read_player(store: &dyn Store, id: PlayerId) -> Player {
    store.player(PlayerKey::Id(id)).await.unwrap().unwrap()
}

async fn id_of(store: &dyn Store, key: PlayerKey) -> Option<PlayerId> {
    let player = store.player(key).await.unwrap()?;
    Some(player.id)
}

/// All of a player's matches, newest first.
async fn whole_history(store: &dyn Store, id: PlayerId) -> Vec<ListedMatch> {
    let rows = store.history(id, i64::MAX, 1000).await.unwrap();
    rows.into_iter().map(|row| row.listed.unwrap()).collect()
}

/// Stores a finished match as a log of one entry. Returns false if that log exists already.
async fn store_match(store: &dyn Store, record: Record) -> StoreResult<bool> {
    let index = Index {
        watch_code: record.id.to_string(),
        ..Index::default()
    };
    let append = Append {
        id: record.id,
        index: Some(index),
        record: Some(Box::new(record)),
        ..entry(0, 0, "finished")
    };
    store.append(append).await
}

/// Plays a match of `length` rounds, and returns its record.
///
/// `throws` is like "rs pp r": the seats throw by turns, seat one first. The command `last` follows
/// the throws, and ends the match if they have not. A turn has no time at all, so `CheckClock`
/// always finds that it is up.
fn played(number: u8, sides: [Side; 2], throws: &str, length: u32, last: Command) -> Record {
    let mut commands = vec![Command::StartClock];
    let mut seat = Seat::One;
    for letter in throws.replace(' ', "").chars() {
        let throw = Throw::from_letter(letter).unwrap();
        commands.push(Command::play(seat, 0, throw, Salt::new([0; 16])));
        seat = seat.other();
    }
    commands.push(last);

    let length = Length::Rounds(length);
    let settings = Settings::new(Variant::Classic, length, Duration::ZERO, 100);
    let mut game = Match::new(settings);
    let mut last_event = None;
    for command in commands {
        for event in game.decide(command, Timestamp(0)).unwrap() {
            game.apply(&event);
            last_event = Some(event);
        }
    }
    let Some(Event::Finished(ending)) = last_event else {
        panic!("the match did not end");
    };
    Record {
        id: id(number),
        summary: Summary {
            sides,
            settings,
            ending,
            unrated: false,
        },
        throws: game.history().to_vec(),
    }
}

/// The record of a match between two accounts that is complete after these rounds.
fn between(number: u8, players: [PlayerId; 2], rounds: &str) -> Record {
    let sides = players.map(Side::Account);
    let length = rounds.split(' ').count() as u32;
    played(number, sides, rounds, length, Command::CheckClock)
}

/// The record of one round between player 1 and the bot "rock".
fn against_rock(number: u8, round: &str) -> Record {
    let sides = [Side::Account(1), Side::Bot("rock".into())];
    played(number, sides, round, 1, Command::CheckClock)
}

async fn a_name_or_token_belongs_to_one_player(database: Database) {
    let store = with_players(&database, 2).await;
    let looks_like_1 = NameKeys {
        spelling: [3; 32],
        likeness: [1; 32],
    };
    let with_taken_name = NewPlayer {
        keys: looks_like_1,
        ..new_player(3)
    };
    assert!(!store.add_player(with_taken_name).await.unwrap());
    let with_taken_token = NewPlayer {
        token: [1; 32],
        ..new_player(3)
    };
    assert!(!store.add_player(with_taken_token).await.unwrap());

    assert_eq!(id_of(&*store, PlayerKey::Name(looks_like_1)).await, Some(1));
    let also_spelled_as_2 = NameKeys {
        spelling: [2; 32],
        ..looks_like_1
    };
    let found = id_of(&*store, PlayerKey::Name(also_spelled_as_2)).await;
    assert_eq!(found, Some(2));

    let old = [1; 32];
    let new = [9; 32];
    let taken = [2; 32];
    let unknown = [8; 32];
    assert!(!store.replace_token(old, taken).await.unwrap());
    assert!(!store.replace_token(unknown, new).await.unwrap());
    assert!(store.replace_token(old, new).await.unwrap());
    assert_eq!(id_of(&*store, PlayerKey::Token(old)).await, None);
    assert_eq!(id_of(&*store, PlayerKey::Token(new)).await, Some(1));
}

async fn a_rating_changes_with_the_entry_that_ends_the_match_or_not_at_all(database: Database) {
    let store = with_players(&database, 2).await;
    let other_server = database.open().await;
    create_log(&*store, 1).await;
    let ending_as_entry = |number| Append {
        record: Some(Box::new(between(1, [2, 1], "rs"))),
        ..entry(1, number, "finished")
    };

    // Entry 0 is taken, so this append must change no rating.
    assert!(!store.append(ending_as_entry(0)).await.unwrap());
    assert_eq!(read_player(&*store, 2).await.rating, None);

    let racing = [&store, &other_server, &store].map(|store| store.append(ending_as_entry(1)));
    let were_stored = try_join_all(racing).await.unwrap();
    assert_eq!(were_stored.iter().filter(|&&stored| stored).count(), 1);

    // Entry 2 is free, but the match has its record already.
    assert!(!store.append(ending_as_entry(2)).await.unwrap());
    assert_eq!(store.lengths(&[id(1)]).await.unwrap(), [2]);

    // These are Glicko-2's figures for a first match between two newcomers.
    for (player_id, expected) in [(2, 1662.0), (1, 1338.0)] {
        let player = read_player(&*store, player_id).await;
        let rating = player.rating.unwrap();
        assert_eq!(rating.rating.round(), expected);
        assert_eq!(rating.deviation.round(), 290.0);
        assert_eq!(player.totals.unwrap().rated_matches, 1);
        let history = whole_history(&*store, player_id).await;
        assert_eq!(history.len(), 1);
        assert_eq!(history[0].rating_change, Some([1500.0, rating.rating]));
    }
}

async fn matches_that_end_at_once_on_two_servers_all_count(database: Database) {
    let stores = [with_players(&database, 3).await, database.open().await];
    let pairs = [[1, 2], [2, 1], [2, 3], [3, 2], [3, 1], [1, 3]];
    let mut writes = Vec::new();
    for number in 0..60 {
        let record = between(number as u8, pairs[number % 6], "rs");
        writes.push(store_match(&*stores[number % 2], record));
    }
    assert_eq!(try_join_all(writes).await.unwrap(), [true; 60]);

    for player_id in 1..=3 {
        let player = read_player(&*stores[0], player_id).await;
        let totals = player.totals.unwrap();
        assert_eq!(totals.rated_matches, 40);
        assert_eq!(totals.overall.wins, 20);
        let history = whole_history(&*stores[0], player_id).await;
        assert_eq!(history.len(), 40);

        // Each match must have started from the rating that the one before it left.
        let mut rating = 1500.0;
        for listed in history.iter().rev() {
            let [before, after] = listed.rating_change.unwrap();
            assert_eq!(before, rating);
            rating = after;
        }
        assert_eq!(rating, player.rating.unwrap().rating);
    }
}

async fn only_played_matches_between_accounts_are_rated(database: Database) {
    let store = with_players(&database, 2).await;
    let resign = Command::Resign(Seat::One);
    let time_up = Command::CheckClock;
    // Each case is player 1's opponent, the throws, the length, the last command, and whether the
    // match is rated.
    let cases = [
        (Side::Account(2), "rs", 3, resign, true),
        (Side::Account(2), "rs r", 3, time_up, true),
        (Side::Account(2), "rs", 3, time_up, false),
        (Side::Account(2), "r", 3, time_up, false),
        (Side::Guest("P2".into()), "rs", 1, resign, false),
        (Side::Bot("rock".into()), "pr", 1, resign, false),
        (Side::Account(404), "pr", 1, resign, false),
    ];
    for (number, (opponent, throws, length, last, is_rated)) in (1..).zip(cases) {
        let record = played(number, [Side::Account(1), opponent], throws, length, last);
        let rating_before = read_player(&*store, 1).await.rating;
        assert!(store_match(&*store, record.clone()).await.unwrap());
        assert!(!store_match(&*store, record.clone()).await.unwrap());

        let rating_after = read_player(&*store, 1).await.rating;
        assert_eq!(rating_after != rating_before, is_rated, "case {number}");
        let lookup = store.record(record.id, Some(1)).await.unwrap();
        let RecordLookup::Found(listed, stored) = lookup else {
            panic!("case {number} was read as {lookup:?}");
        };
        assert_eq!(listed.rating_change.is_some(), is_rated, "case {number}");
        assert_eq!(stored.throws, record.throws, "case {number}");
    }
}

async fn totals_streaks_and_habits_add_up(database: Database) {
    let store = with_players(&database, 2).await;
    let won = between(1, [1, 2], "rs rp sp");
    let abandoned = played(2, [1, 2].map(Side::Account), "", 1, Command::CheckClock);
    let won_from_seat_two = between(3, [2, 1], "rr sr");
    let lost_to_a_bot = against_rock(4, "sr");
    for record in [won, abandoned, won_from_seat_two, lost_to_a_bot] {
        store_match(&*store, record).await.unwrap();
    }

    let totals = read_player(&*store, 1).await.totals.unwrap();
    let against_people = Results {
        wins: 2,
        abandoned: 1,
        streak_outcome: Some(Outcome::Win),
        streak: 2,
        longest_win_streak: 2,
        ..Results::default()
    };
    let overall = Results {
        losses: 1,
        streak_outcome: Some(Outcome::Loss),
        streak: 1,
        longest_loss_streak: 1,
        ..against_people
    };
    assert_eq!(totals.against_people, against_people);
    assert_eq!(totals.overall, overall);
    assert_eq!(totals.against_bots.losses, 1);
    assert_eq!(totals.throws, [4, 0, 2, 0, 0]);
    for (reaction, repeated, changed) in [
        (totals.after_win, 1, 0),
        (totals.after_loss, 0, 1),
        (totals.after_draw, 1, 0),
    ] {
        assert_eq!(reaction.repeated, repeated);
        assert_eq!(reaction.changed, changed);
    }
}

async fn pages_of_the_leaderboard_follow_on_without_gap_or_overlap(database: Database) {
    // The three winners are tied, and so are the three losers. Player 7 has no rating.
    let store = with_players(&database, 7).await;
    for (number, pair) in [(1, [1, 2]), (2, [3, 4]), (3, [5, 6])] {
        let record = between(number, pair, "rs");
        store_match(&*store, record).await.unwrap();
    }

    let mut ranking = Vec::new();
    let mut below = LeaderboardPosition::TOP;
    loop {
        let page = store.leaders(below, &[], 2).await.unwrap();
        let Some(last) = page.last() else {
            break;
        };
        below = LeaderboardPosition {
            rating: last.rating.unwrap().rating,
            id: last.id,
        };
        ranking.extend(page.iter().map(|player| player.id));
    }
    assert_eq!(ranking, [5, 3, 1, 6, 4, 2]);
}

async fn pages_of_a_history_follow_on_without_gap_or_overlap(database: Database) {
    let store = with_players(&database, 4).await;
    for (number, pair) in [(1, [1, 2]), (2, [3, 4]), (9, [1, 4]), (8, [1, 4])] {
        let record = between(number, pair, "rr");
        store_match(&*store, record).await.unwrap();
    }

    let page_below = async |below| {
        let mut page = Vec::new();
        for row in store.history(1, below, 2).await.unwrap() {
            page.push((row.number, row.listed.unwrap().id));
        }
        page
    };
    assert_eq!(page_below(i64::MAX).await, [(3, id(8)), (2, id(9))]);
    assert_eq!(page_below(2).await, [(1, id(1))]);

    // Match 2 is in the range too, but player 1 did not play in it.
    let own_matches = store.matches_within(1, id(2)..=id(8), 9).await.unwrap();
    assert_eq!(own_matches, [id(8)]);
}

/// Purges all that there is to purge, and counts the rows of `players`, `records` and `results`.
async fn rows_left_by_purging(store: &dyn Store, database: &Database) -> [usize; 3] {
    while store.purge().await.unwrap() {}
    [
        database.meddle("SELECT 1 FROM players").await,
        database.meddle("SELECT 1 FROM records").await,
        database.meddle("SELECT 1 FROM results").await,
    ]
}

async fn a_deleted_player_leaves_only_what_opponents_played(database: Database) {
    let store = with_players(&database, 2).await;
    let shared_match = between(1, [1, 2], "rs");
    store_match(&*store, shared_match).await.unwrap();
    // Player 1 gets a history that takes many slices to purge. All of these writes wait for that
    // player's row, so they are made a few at a time, or on a slow machine the last would time out.
    for _ in 0..65 {
        let mut writes = Vec::new();
        for _ in 0..8 {
            let record = Record {
                id: LogId(rand::random()),
                ..against_rock(0, "pr")
            };
            writes.push(store_match(&*store, record));
        }
        try_join_all(writes).await.unwrap();
    }

    store.delete_player(1).await.unwrap();
    assert_eq!(id_of(&*store, PlayerKey::Token([1; 32])).await, None);
    let leaders = store.leaders(LeaderboardPosition::TOP, &[], 9).await;
    assert_eq!(leaders.unwrap().len(), 1);
    let with_the_freed_name_and_token = NewPlayer {
        id: 3,
        ..new_player(1)
    };
    let added = store.add_player(with_the_freed_name_and_token).await;
    assert!(added.unwrap());
    let opponents_history = whole_history(&*store, 2).await;
    let names = &opponents_history[0].account_names;
    assert_eq!(names, &[None, Some("P2".into())]);

    assert_eq!(rows_left_by_purging(&*store, &database).await, [2, 1, 1]);
    store.delete_player(2).await.unwrap();
    assert_eq!(rows_left_by_purging(&*store, &database).await, [1, 0, 0]);
}
