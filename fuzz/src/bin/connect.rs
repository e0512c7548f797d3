//! Fuzzes the conversion of a Connect request's body to gRPC, for each kind of RPC. No service is
//! called.
//!
//! The input is a byte that picks the RPC, a byte of flags, a byte for the size of the pieces in
//! which the body arrives, and then the message.
#![no_main]

use rps_core::text::printable;
use rps_fuzz::flag;
use rps_server::fuzzing::connect_request;

const MAX_MESSAGE_BYTES: u32 = 300;
/// An envelope starts with a byte of flags, and four bytes for the length of its message.
const ENVELOPE_PREFIX_BYTES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The body is one message, with no envelope.
    Unary,
    /// The body is one message in an envelope.
    ServerStream,
    /// The body is any number of messages, each in an envelope.
    TwoWayStream,
}

const RPCS: [(&str, Kind); 12] = [
    ("GameService/CreateMatch", Kind::Unary),
    ("GameService/GetLeaderboard", Kind::Unary),
    ("TournamentService/GetTournament", Kind::Unary),
    ("GameService/Enumerate", Kind::ServerStream),
    ("GameService/RunSelfPlay", Kind::ServerStream),
    ("GameService/TakeSeat", Kind::ServerStream),
    ("GameService/PlayMatch", Kind::TwoWayStream),
    ("GameService/SubmitThrow", Kind::Unary),
    ("GameService/GetInvitation", Kind::Unary),
    ("TournamentService/CreateTournament", Kind::Unary),
    ("TournamentService/SubmitTournamentThrow", Kind::Unary),
    ("TournamentService/WatchTournament", Kind::ServerStream),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

fn fuzz(input: &[u8]) {
    let &[rpc_choice, flags, piece_size, ref message @ ..] = input else {
        return;
    };
    let (rpc, kind) = RPCS[usize::from(rpc_choice) % RPCS.len()];
    let path = format!("/rps.v1.{rpc}");
    let is_json = flag(flags, 0);
    let is_gzip = flag(flags, 1);
    // A correct length would seldom survive the fuzzer's mutations, so the target can supply one.
    let adds_envelope = flag(flags, 2) && kind != Kind::Unary;
    let body = if adds_envelope {
        envelope(u8::from(is_gzip), message)
    } else {
        message.to_vec()
    };

    let convert_in_pieces = |piece_size: usize| {
        let pieces = body.chunks(piece_size).map(Vec::from).collect();
        connect_request(&path, is_json, is_gzip, MAX_MESSAGE_BYTES, pieces)
    };
    let whole = convert_in_pieces(usize::MAX);
    let in_pieces = convert_in_pieces(usize::from(piece_size) + 1);
    assert_eq!(whole.as_ref().ok(), in_pieces.as_ref().ok());

    match whole {
        Ok(envelopes) => {
            check_message_count(&body, kind, envelopes.len());
            for envelope in envelopes {
                check_valid_protobuf(&path, kind, &envelope);
            }
        }
        Err(error) => {
            let code = format!("{:?}", error.code());
            let is_bad_request = ["InvalidArgument", "ResourceExhausted"].contains(&code.as_str());
            // Connect prescribes these codes for two mistakes.
            let is_wrong_count = code == "Unimplemented" && kind == Kind::ServerStream;
            let is_unannounced_gzip = code == "Internal" && kind != Kind::Unary && !is_gzip;
            assert!(
                is_bad_request || is_wrong_count || is_unannounced_gzip,
                "{error}"
            );
            assert_eq!(printable(error.message()), error.message());
        }
    }
}

/// Checks that an accepted `body` holds `converted` messages within the limit, and that `kind`
/// allows so many.
fn check_message_count(body: &[u8], kind: Kind, converted: usize) {
    let messages = match kind {
        Kind::Unary => vec![body],
        Kind::ServerStream | Kind::TwoWayStream => {
            split_envelopes(body).expect("only whole envelopes pass")
        }
    };
    for message in &messages {
        assert!(message.len() <= MAX_MESSAGE_BYTES as usize);
    }
    assert_eq!(converted, messages.len());
    assert!(converted == 1 || kind == Kind::TwoWayStream);
}

/// Checks that a converted envelope holds valid protobuf, by sending it again as a binary request.
fn check_valid_protobuf(path: &str, kind: Kind, envelope: &[u8]) {
    let messages = split_envelopes(envelope).unwrap();
    assert_eq!(messages.len(), 1, "{envelope:?} is not one envelope");
    let body = if kind == Kind::Unary {
        messages[0]
    } else {
        envelope
    };
    let converted_again =
        connect_request(path, false, false, u32::MAX, vec![body.to_vec()]).unwrap();
    assert_eq!(converted_again, [envelope]);
}

fn envelope(flags: u8, message: &[u8]) -> Vec<u8> {
    let mut envelope = vec![flags];
    envelope.extend((message.len() as u32).to_be_bytes());
    envelope.extend(message);
    envelope
}

/// The messages in a sequence of envelopes, or `None` if the last envelope is cut short.
fn split_envelopes(mut body: &[u8]) -> Option<Vec<&[u8]>> {
    let mut messages = Vec::new();
    while !body.is_empty() {
        let (prefix, after_prefix) = body.split_at_checked(ENVELOPE_PREFIX_BYTES)?;
        let length = rps_fuzz::number(&prefix[1..]) as usize;
        let (message, after_message) = after_prefix.split_at_checked(length)?;
        messages.push(message);
        body = after_message;
    }
    Some(messages)
}
