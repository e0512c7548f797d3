//! Golden tests of the stored JSON.
//!
//! Databases hold these exact texts. If a test here fails, mend the type and leave the text alone.

use std::time::Duration;

use rps_core::{
    Outcome, Salt, Throw, Variant,
    free_for_all::{Decide, Rules},
    game::{Ending, Event, FinishReason, Length, Round, Score, Seat, Settings, Thrown, Timestamp},
    tournament::Decision,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{totals::Reaction, *};
use crate::store::LogId;

const SCORE: Score = Score {
    wins: 1,
    losses: 2,
    draws: 3,
};

/// The JSON of [`settings`]. In an expected text, the word `SETTINGS` stands for it.
const SETTINGS_JSON: &str = r#"{"variant":"classic","length":{"rounds":3},"turn_time":{"secs":1,"nanos":500000000},"round_limit":20}"#;

fn settings() -> Settings {
    let turn_time = Duration::from_millis(1500);
    Settings::new(Variant::Classic, Length::Rounds(3), turn_time, 20)
}

/// Asserts that `json` is read as a `T`, and that writing that `T` gives `json` again.
#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned>(json: &str) {
    let read: T = serde_json::from_str(json).expect(json);
    assert_eq!(serde_json::to_string(&read).unwrap(), json);
}

/// Asserts that `value` is written as `json`, and is read back from it.
#[track_caller]
fn assert_stored_as<T: Serialize + DeserializeOwned>(value: T, json: &str) {
    let json = json.replace("SETTINGS", SETTINGS_JSON);
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
    assert_round_trip::<T>(&json);
}

#[test]
fn the_words_of_the_game() {
    use {
        Decision::{Bye, Lot, Played, Walkover},
        FinishReason::*,
        Outcome::*,
        Throw::*,
    };
    assert_stored_as([Seat::One, Seat::Two], r#"["one","two"]"#);
    assert_stored_as(
        [Rock, Paper, Scissors, Lizard, Spock],
        r#"["rock","paper","scissors","lizard","spock"]"#,
    );
    assert_stored_as([Win, Loss, Draw], r#"["win","loss","draw"]"#);
    assert_stored_as(
        [Variant::Classic, Variant::LizardSpock],
        r#"["classic","lizard_spock"]"#,
    );
    assert_stored_as(
        [Length::Rounds(3), Length::FirstTo(2)],
        r#"[{"rounds":3},{"first_to":2}]"#,
    );
    assert_stored_as(
        [Completed, Resigned, TimedOut, Abandoned],
        r#"["completed","resigned","timed_out","abandoned"]"#,
    );
    assert_stored_as(
        [Played, Bye, Walkover, Decision::TimedOut, Lot],
        r#"["played","bye","walkover","timed_out","lot"]"#,
    );
    assert_stored_as(
        [Decide::First, Decide::Last, Decide::All],
        r#"["first","last","all"]"#,
    );
}

#[test]
fn the_opening_of_a_room() {
    let opening = Opening {
        settings: settings(),
        join_policy: JoinPolicy::Queue,
        watch_code: "W".into(),
        expires: Timestamp(7),
        rematch: None,
        tournament: None,
        unrated: false,
    };
    assert_stored_as(
        RoomEvent::Opened(opening.clone()),
        r#"{"opened":{"settings":SETTINGS,"door":"queue","watch_code":"W","expires":7}}"#,
    );
    assert_stored_as(
        RoomEvent::Opened(Opening {
            join_policy: JoinPolicy::None,
            rematch: Some(LogId([1; 16])),
            tournament: Some(LogId([2; 16])),
            unrated: true,
            ..opening
        }),
        concat!(
            r#"{"opened":{"settings":SETTINGS,"door":"none","watch_code":"W","expires":7,"#,
            r#""rematch":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1],"#,
            r#""tournament":[2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2],"unrated":true}}"#,
        ),
    );
    assert_stored_as(JoinPolicy::Code("C".into()), r#"{"code":"C"}"#);
    assert_stored_as(JoinPolicy::Rematch(Seat::Two), r#"{"rematch":"two"}"#);
}

#[test]
fn the_events_of_a_rooms_seats() {
    assert_stored_as(
        RoomEvent::Seated {
            seat: Seat::One,
            name: "Bo 石".into(),
        },
        r#"{"seated":{"seat":"one","name":"Bo 石"}}"#,
    );
    assert_stored_as(
        RoomEvent::SignedIn {
            seat: Seat::Two,
            player: -5,
            name: "not stored".into(),
        },
        r#"{"signed_in":{"seat":"two","player":-5}}"#,
    );
    assert_stored_as(
        RoomEvent::Connected {
            seat: Seat::One,
            stream: StreamId {
                server: 4,
                stream: u64::MAX,
            },
        },
        r#"{"connected":{"seat":"one","line":{"server":4,"stream":18446744073709551615}}}"#,
    );
    assert_stored_as(
        RoomEvent::Disconnected { seat: Seat::Two },
        r#"{"disconnected":{"seat":"two"}}"#,
    );
    assert_stored_as(
        RoomEvent::Closed(Closing::Expired),
        r#"{"closed":"expired"}"#,
    );
    assert_stored_as(RoomEvent::Closed(Closing::Left), r#"{"closed":"left"}"#);
}

#[test]
fn the_setup_of_a_bot() {
    let setup = BotSetup {
        name: "markov".into(),
        seed: None,
        secret: [0; 32],
        history: String::new(),
    };
    assert_stored_as(
        RoomEvent::BotSeated(setup.clone()),
        concat!(
            r#"{"bot_seated":{"name":"markov","seed":null,"#,
            r#""secret":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]}}"#,
        ),
    );
    assert_stored_as(
        RoomEvent::BotSeated(BotSetup {
            seed: Some(7),
            history: "rp".into(),
            ..setup
        }),
        concat!(
            r#"{"bot_seated":{"name":"markov","seed":7,"#,
            r#""secret":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"#,
            r#""history":"rp"}}"#,
        ),
    );
}

#[test]
fn the_events_of_a_match() {
    assert_stored_as(
        RoomEvent::Game(Event::ClockSet(Timestamp(7))),
        r#"{"game":{"clock_set":7}}"#,
    );

    let salts = [Salt::new([0xab; 16]), Salt::new([0x01; 16])];
    let thrown = Thrown::new(Seat::Two, 6, Throw::Spock, salts[0]);
    assert_stored_as(
        RoomEvent::Game(Event::Threw(thrown)),
        concat!(
            r#"{"game":{"threw":{"seat":"two","round":6,"throw":"spock","#,
            r#""salt":"abababababababababababababababab"}}}"#,
        ),
    );

    let throws = [Throw::Rock, Throw::Paper];
    let mut round = Round::new(6, throws, salts, Outcome::Loss, SCORE);
    assert_stored_as(
        RoomEvent::Game(Event::RoundPlayed(round)),
        concat!(
            r#"{"game":{"round_played":{"number":6,"throws":["rock","paper"],"#,
            r#""salts":["abababababababababababababababab","01010101010101010101010101010101"],"#,
            r#""outcome":"loss","score":{"wins":1,"losses":2,"draws":3}}}}"#,
        ),
    );

    assert_stored_as(
        RoomEvent::Game(Event::Threw(thrown.expecting(Some(Throw::Rock)))),
        concat!(
            r#"{"game":{"threw":{"seat":"two","round":6,"throw":"spock","#,
            r#""salt":"abababababababababababababababab","forecast":"rock"}}}"#,
        ),
    );
    round.forecast = Some(Throw::Rock);
    assert_stored_as(
        RoomEvent::Game(Event::RoundPlayed(round)),
        concat!(
            r#"{"game":{"round_played":{"number":6,"throws":["rock","paper"],"#,
            r#""salts":["abababababababababababababababab","01010101010101010101010101010101"],"#,
            r#""outcome":"loss","score":{"wins":1,"losses":2,"draws":3},"forecast":"rock"}}}"#,
        ),
    );

    let mut ending = Ending::new(Outcome::Draw, SCORE, FinishReason::Abandoned);
    assert_stored_as(
        RoomEvent::Game(Event::Finished(ending)),
        concat!(
            r#"{"game":{"finished":{"outcome":"draw","score":{"wins":1,"losses":2,"draws":3},"#,
            r#""reason":"abandoned"}}}"#,
        ),
    );
    ending.by_operator = true;
    assert_stored_as(
        RoomEvent::Game(Event::Finished(ending)),
        concat!(
            r#"{"game":{"finished":{"outcome":"draw","score":{"wins":1,"losses":2,"draws":3},"#,
            r#""reason":"abandoned","by_operator":true}}}"#,
        ),
    );
}

#[test]
fn the_events_of_a_tournaments_lobby() {
    let terms = TournamentTerms {
        code: "C".into(),
        title: "Cup".into(),
        settings: settings(),
        pause: Duration::from_secs(5),
        players: 4,
        made_up_names: true,
        expires: Timestamp(7),
        free_for_all: None,
        unrated: false,
    };
    assert_stored_as(
        TournamentEvent::Opened(terms.clone()),
        concat!(
            r#"{"opened":{"code":"C","title":"Cup","settings":SETTINGS,"#,
            r#""pause":{"secs":5,"nanos":0},"players":4,"made_up_names":true,"expires":7}}"#,
        ),
    );
    assert_stored_as(
        TournamentEvent::Opened(TournamentTerms {
            free_for_all: Some(Rules {
                rounds: 3,
                decide: Decide::Last,
            }),
            unrated: true,
            ..terms
        }),
        concat!(
            r#"{"opened":{"code":"C","title":"Cup","settings":SETTINGS,"#,
            r#""pause":{"secs":5,"nanos":0},"players":4,"made_up_names":true,"expires":7,"#,
            r#""free_for_all":{"rounds":3,"decide":"last"},"unrated":true}}"#,
        ),
    );
    assert_stored_as(
        TournamentEvent::Joined {
            name: EntrantName::Guest("Ed".into()),
            token_hash: "aa".into(),
            seat_hashes: vec!["bb".into(), "cc".into()],
            made_up: None,
            caller: None,
        },
        r#"{"joined":{"name":{"guest":"Ed"},"token_hash":"aa","seat_hashes":["bb","cc"]}}"#,
    );
    for json in [
        r#"{"joined":{"name":{"guest":""},"token_hash":"aa","seat_hashes":[],"made_up":"Owl","caller":7}}"#,
        r#"{"left":1}"#,
        r#"{"removed":1}"#,
        r#"{"anonymized":{"entrant":1,"name":"Deleted player"}}"#,
        r#"{"name_made_up":{"entrant":1,"name":"Owl"}}"#,
        r#"{"paused":{"at":7}}"#,
        r#"{"resumed":{"at":7}}"#,
        r#"{"roll_call":{"entrants":[0,2],"at":7}}"#,
        r#"{"heard":[0]}"#,
        r#"{"went_away":[2]}"#,
    ] {
        assert_round_trip::<TournamentEvent>(json);
    }
    assert_stored_as(TournamentEvent::Withdrew(1), r#"{"withdrew":1}"#);
    assert_stored_as(
        TournamentEvent::Renamed {
            entrant: 1,
            name: EntrantName::Account {
                player: 9,
                name: "not stored".into(),
            },
        },
        r#"{"renamed":{"entrant":1,"name":{"account":{"player":9}}}}"#,
    );
    assert_stored_as(
        TournamentEvent::NamesMadeUp(vec!["Owl".into(), "Fox".into()]),
        r#"{"names_made_up":["Owl","Fox"]}"#,
    );
}

#[test]
fn the_events_of_a_tournaments_bracket() {
    assert_stored_as(
        TournamentEvent::Drawn {
            order: vec![1, 0],
            at: Timestamp(7),
        },
        r#"{"drawn":{"order":[1,0],"at":7}}"#,
    );
    assert_stored_as(
        TournamentEvent::MatchBegan {
            pairing: 2,
            watch_code: "W".into(),
        },
        r#"{"match_began":{"pairing":2,"watch_code":"W"}}"#,
    );
    assert_stored_as(
        TournamentEvent::Scored {
            pairing: 2,
            score: SCORE,
        },
        r#"{"scored":{"pairing":2,"score":{"wins":1,"losses":2,"draws":3}}}"#,
    );
    assert_stored_as(
        TournamentEvent::Decided {
            pairing: 2,
            winner: Seat::Two,
            decision: Decision::Walkover,
            at: Timestamp(7),
        },
        r#"{"decided":{"pairing":2,"winner":"two","decision":"walkover","at":7}}"#,
    );
    assert_stored_as(TournamentEvent::Ended, r#""ended""#);
    assert_stored_as(TournamentEvent::Followed("C".into()), r#"{"followed":"C"}"#);
}

#[test]
fn the_events_of_a_free_for_all() {
    for json in [
        r#"{"round_opened":{"at":7}}"#,
        r#"{"threw":{"entrant":1,"throw":"spock"}}"#,
        r#"{"round_closed":{"at":7,"lot":18446744073709551615}}"#,
        r#""finished""#,
    ] {
        assert_round_trip::<TournamentEvent>(json);
    }
}

#[test]
fn the_summary_of_a_record() {
    assert_stored_as(
        Summary {
            sides: [Side::Account(9), Side::Bot("rock".into())],
            settings: settings(),
            ending: Ending::new(Outcome::Loss, SCORE, FinishReason::Resigned),
            unrated: false,
        },
        concat!(
            r#"{"sides":[{"account":9},{"bot":"rock"}],"settings":SETTINGS,"#,
            r#""ending":{"outcome":"loss","score":{"wins":1,"losses":2,"draws":3},"reason":"resigned"}}"#,
        ),
    );
    assert_round_trip::<Summary>(&format!(
        r#"{{"sides":[{{"account":9}},{{"account":8}}],"settings":{SETTINGS_JSON},"ending":{},"unrated":true}}"#,
        r#"{"outcome":"loss","score":{"wins":1,"losses":2,"draws":3},"reason":"resigned"}"#,
    ));
    assert_stored_as(Side::Guest("Ed".into()), r#"{"guest":"Ed"}"#);
}

#[test]
fn the_totals_of_an_account() {
    assert_stored_as(
        Totals {
            rated_matches: 8,
            overall: Results {
                wins: 1,
                losses: 2,
                draws: 3,
                abandoned: 4,
                streak_outcome: Some(Outcome::Win),
                streak: 5,
                longest_win_streak: 6,
                longest_loss_streak: 7,
            },
            throws: [1, 2, 3, 4, 5],
            after_loss: Reaction {
                repeated: 1,
                changed: 2,
            },
            ..Totals::default()
        },
        concat!(
            r#"{"rated_matches":8,"#,
            r#""overall":{"wins":1,"losses":2,"draws":3,"abandoned":4,"streak_outcome":"win","#,
            r#""streak":5,"longest_win_streak":6,"longest_loss_streak":7},"#,
            r#""against_people":{"wins":0,"losses":0,"draws":0,"abandoned":0,"streak_outcome":null,"#,
            r#""streak":0,"longest_win_streak":0,"longest_loss_streak":0},"#,
            r#""against_bots":{"wins":0,"losses":0,"draws":0,"abandoned":0,"streak_outcome":null,"#,
            r#""streak":0,"longest_win_streak":0,"longest_loss_streak":0},"#,
            r#""throws":[1,2,3,4,5],"after_win":{"repeated":0,"changed":0},"#,
            r#""after_loss":{"repeated":1,"changed":2},"after_draw":{"repeated":0,"changed":0}}"#,
        ),
    );
    let of_a_new_account: Totals = serde_json::from_str("{}").unwrap();
    assert_eq!(of_a_new_account, Totals::default());
}

#[test]
fn the_key_of_a_queue() {
    let turn_time = Duration::from_secs(1);
    let settings = Settings::new(Variant::LizardSpock, Length::FirstTo(2), turn_time, 9);
    assert_eq!(
        queue_key(settings),
        r#"["lizard_spock",{"first_to":2},1000]"#
    );
}

/// The rows that an SQL dump inserts into `table`. Each row is given as its quoted values, which
/// are its texts and its binary ids.
fn quoted_values<'a>(dump: &'a str, table: &str) -> Vec<Vec<&'a str>> {
    let statement = format!("INSERT INTO {table} ");
    let mut rows = Vec::new();
    for line in dump.lines().filter(|line| line.starts_with(&statement)) {
        // Splitting at the quotes gives pieces that are outside and inside them by turns.
        rows.push(line.split('\'').skip(1).step_by(2).collect());
    }
    assert!(!rows.is_empty(), "the dump has no {table}");
    rows
}

#[test]
fn all_that_the_releases_wrote_is_read_and_written_back_as_it_was() {
    for dump in [
        include_str!("../../../tests/formats/1.sql"),
        include_str!("../../../tests/formats/2.sql"),
        include_str!("../../../tests/formats/3.sql"),
    ] {
        let mut tournament_ids = Vec::new();
        for log in quoted_values(dump, "matches") {
            if log.contains(&"tournament") {
                tournament_ids.push(log[0]);
            }
        }
        let entries = quoted_values(dump, "entries");
        assert!(entries.len() > 10);
        for entry in entries {
            let log_id = entry[0];
            let events = entry[1];
            if tournament_ids.contains(&log_id) {
                assert_round_trip::<Vec<TournamentEvent>>(events);
            } else {
                assert_round_trip::<Vec<RoomEvent>>(events);
            }
        }
        for record in quoted_values(dump, "records") {
            let summary = record[1];
            assert_round_trip::<Summary>(summary);
        }
        for player in quoted_values(dump, "players") {
            let totals = *player.last().unwrap();
            if totals != "{}" {
                assert_round_trip::<Totals>(totals);
            }
        }
    }
}
