//! Tests of a tournament's log that would take too many calls, or too long, through the service.

use std::{net::IpAddr, time::Duration};

use rps_core::{
    Throw,
    free_for_all::{Decide, MAX_PLAYERS, Rules},
    game::Timestamp,
};

use super::{
    joining::MAX_DEPARTURES_PER_CALLER,
    presence::Contacts,
    requests::{Action, Applicant, Move},
    state::Tournament,
};
use crate::{
    accounts::Identity,
    admission::{Caller, Token},
    event_log::{Batched, Fold},
    store::{LogId, format::TournamentEvent},
};

const NOW: Timestamp = Timestamp(0);
const OPENED: &str = concat!(
    r#"[{"opened":{"code":"C","title":"","settings":{"variant":"classic","length":{"first_to":1},"#,
    r#""turn_time":{"secs":30,"nanos":0},"round_limit":20},"pause":{"secs":0,"nanos":0},"#,
    r#""players":0,"made_up_names":false,"expires":1800000}}]"#,
);

fn lobby() -> Tournament {
    let events: Vec<TournamentEvent> = serde_json::from_str(OPENED).unwrap();
    let mut tournament = Tournament::initial(LogId([1; 16]), &events[0]).unwrap();
    tournament.apply(&events);
    tournament
}

fn free_for_all_lobby() -> Tournament {
    let mut tournament = lobby();
    tournament.terms.free_for_all = Some(Rules {
        rounds: 1,
        decide: Decide::First,
    });
    tournament
}

fn applicant(name: &str, token: &str, address: u8) -> Applicant {
    let caller = Caller::from(IpAddr::from([192, 0, 2, address]));
    Applicant::new(
        Identity::guest(name.into()),
        Token::presented(token),
        caller,
        0,
    )
}

/// Carries out `requests` as one entry. Returns "ok" or the reason of the refusal for each.
fn together<R: Batched<Tournament>>(tournament: &mut Tournament, requests: &[R]) -> Vec<String> {
    let (entry, outcomes) = R::decide_together(tournament, requests, NOW);
    tournament.apply(&entry.events);
    let words = outcomes.into_iter().map(|outcome| match outcome {
        Ok(()) => "ok".to_owned(),
        Err(error) => error.reason.into_owned(),
    });
    words.collect()
}

#[test]
fn requests_in_one_entry_are_decided_as_if_in_turn() {
    let mut tournament = free_for_all_lobby();
    tournament.terms.players = 2;
    let applicants = [
        ("Ada", "a"),
        ("Ada", "a"),
        ("ADA", "b"),
        ("Bo", "b"),
        ("Cy", "c"),
    ];
    let applicants = applicants.map(|(name, token)| applicant(name, token, 1));
    let outcomes = together(&mut tournament, &applicants);
    assert_eq!(outcomes, ["ok", "ok", "NAME_TAKEN", "ok", "ok"]);
    tournament.apply(&tournament.overdue(NOW).events);

    let throw = |throw| Action::Throw { round: 1, throw };
    let moves = [
        (0, throw(Throw::Rock)),
        (0, throw(Throw::Rock)),
        (0, throw(Throw::Paper)),
        (2, Action::Leave),
        (2, throw(Throw::Rock)),
    ];
    let moves = moves.map(|(entrant, action)| Move { entrant, action });
    let outcomes = together(&mut tournament, &moves);
    assert_eq!(outcomes, ["ok", "ok", "THROW_CHANGED", "ok", "MATCH_OVER"]);
    let round = tournament.free_for_all.unwrap().open_round().unwrap();
    assert_eq!([round.thrown, round.due()], [1, 2]);
}

#[test]
fn joining_and_leaving_closes_a_lobby_only_to_that_caller() {
    let mut tournament = free_for_all_lobby();
    for _ in 0..MAX_DEPARTURES_PER_CALLER {
        assert_eq!(together(&mut tournament, &[applicant("A", "a", 1)]), ["ok"]);
        tournament.apply(&[TournamentEvent::Left(0)]);
    }
    let applicants = [applicant("A", "a", 1), applicant("A", "b", 2)];
    assert_eq!(
        together(&mut tournament, &applicants),
        ["TOO_MANY_JOINS", "ok"]
    );
}

#[test]
fn a_free_for_all_holds_ten_thousand_with_a_made_up_name_each() {
    let mut tournament = free_for_all_lobby();
    let tokens = (0..=MAX_PLAYERS).map(|number| number.to_string());
    let applicants = Vec::from_iter(tokens.map(|token| applicant("", &token, 1)));
    let mut outcomes = Vec::new();
    for batch in applicants.chunks(500) {
        outcomes.extend(together(&mut tournament, batch));
    }
    assert_eq!(outcomes[MAX_PLAYERS - 1..], ["ok", "TOURNAMENT_FULL"]);
    for (_, entrant) in tournament.roster.iter() {
        assert_eq!(Some(entrant.name()), entrant.made_up);
    }
}

#[test]
fn a_log_of_format_2_has_the_versions_that_it_had() {
    let joined = |name: &str| {
        format!(
            r#"[{{"joined":{{"name":{{"guest":"{name}"}},"token_hash":"{name}","seat_hashes":[]}}}}]"#
        )
    };
    let mut tournament = lobby();
    let mut entries = Vec::from(["A", "B", "C", "D"].map(joined));
    entries.extend(
        [
            r#"[{"withdrew":3}]"#,
            r#"[{"drawn":{"order":[0,1,2],"at":0}}]"#,
            r#"[{"match_began":{"pairing":2,"watch_code":"W"}}]"#,
            r#"[{"scored":{"pairing":2,"score":{"wins":0,"losses":0,"draws":1}}}]"#,
        ]
        .map(String::from),
    );
    for entry in entries {
        tournament.apply(&serde_json::from_str::<Vec<TournamentEvent>>(&entry).unwrap());
    }
    // The whole view counted entries, and an entrant's counted those that changed their own part.
    assert_eq!(tournament.version, 9);
    assert_eq!(
        [0, 1, 2, 3].map(|id| tournament.versions.of(id)),
        [4, 4, 3, 3]
    );
}

#[test]
fn a_tournament_is_unused_until_a_match_opens_or_somebody_throws() {
    let started = |mut tournament| {
        together(
            &mut tournament,
            &[applicant("A", "a", 1), applicant("B", "b", 1)],
        );
        assert!(tournament.is_unused());
        tournament.apply(&[tournament.drawing(&[], NOW)]);
        assert!(tournament.is_unused());
        tournament
    };

    let mut knockout = started(lobby());
    knockout.apply(&[TournamentEvent::MatchBegan {
        pairing: 1,
        watch_code: "22222222".into(),
    }]);
    assert!(!knockout.is_unused());

    let mut free_for_all = started(free_for_all_lobby());
    free_for_all.apply(&free_for_all.overdue(NOW).events);
    let action = Action::Throw {
        round: 1,
        throw: Throw::Rock,
    };
    together(&mut free_for_all, &[Move { entrant: 0, action }]);
    assert!(!free_for_all.is_unused());
}

#[test]
fn a_tournament_that_stays_paused_for_a_day_ends() {
    let mut tournament = free_for_all_lobby();
    together(
        &mut tournament,
        &[applicant("A", "a", 1), applicant("B", "b", 1)],
    );
    tournament.apply(&[
        TournamentEvent::Paused { at: NOW },
        tournament.drawing(&[], NOW),
    ]);
    for (hours, is_over) in [(23, false), (24, true)] {
        let later = NOW + Duration::from_secs(hours * 3600);
        tournament.apply(&tournament.overdue(later).events);
        assert_eq!(tournament.is_over(), is_over);
    }
}

/// How many entries two servers add to the log in so many seconds, for one entrant. `server_at`
/// says for each second which server the entrant has a call on, if any.
async fn presence_entries(seconds: u64, server_at: fn(u64) -> Option<usize>) -> u32 {
    let mut tournament = lobby();
    together(&mut tournament, &[applicant("A", "a", 1)]);
    let mut servers = [Contacts::default(), Contacts::default()];
    let mut entries = 0;
    for second in 0..seconds {
        let now = Timestamp(1000 * second);
        if let Some(server) = server_at(second) {
            servers[server].begin_call(0);
            servers[server].end_call(0);
        }
        for contacts in &mut servers {
            let events = contacts.report(&tournament, now).events(&tournament, now);
            entries += u32::from(!events.is_empty());
            tournament.apply(&events);
        }
        assert!(!tournament.is_away(0) || server_at(second).is_none());
        tokio::time::advance(Duration::from_secs(1)).await;
    }
    entries
}

#[tokio::test(start_paused = true)]
async fn presence_adds_a_bounded_number_of_entries() {
    let never_there = presence_entries(3600, |_| None).await;
    assert_eq!(never_there, 2);
    let on_one_server = presence_entries(3600, |_| Some(0)).await;
    assert!((2..=20).contains(&on_one_server), "{on_one_server}");
    let coming_and_going = presence_entries(7200, |second| (second % 20 == 0).then_some(0)).await;
    assert!(
        (200..=300).contains(&coming_and_going),
        "{coming_and_going}"
    );
}
