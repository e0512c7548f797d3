//! Page tokens, made up and written.
#![no_main]

#[expect(dead_code, reason = "page sizes are not parsed")]
#[path = "../../../server/src/records/paging.rs"]
mod paging;

use paging::List;

// Stand-ins for what `paging` imports, which spare this crate a build of tonic.
extern crate self as tonic;
#[derive(Debug, PartialEq)]
struct Status;
mod errors {
    pub fn invalid(_field: &str, _cause: &str) -> crate::Status {
        crate::Status
    }
}

const LISTS: [List; 3] = [List::History, List::Leaderboard, List::Rounds];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = str::from_utf8(bytes) {
        check_reading::<1>(text);
        check_reading::<3>(text);
    }
    let numbers: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    if let Some(&place) = numbers.first_chunk::<3>() {
        check_writing([place[0]]);
        check_writing(place);
    }
});

/// A list takes no token that it would not write.
fn check_reading<const N: usize>(text: &str) {
    for list in LISTS {
        match list.place::<N>(text) {
            Ok(read) => assert_eq!(read.map(|place| list.token(place)).unwrap_or_default(), text),
            Err(Status) => assert_ne!(text, ""),
        }
    }
}

/// A token is read back by its own list alone.
fn check_writing<const N: usize>(place: [u64; N]) {
    for writer in LISTS {
        for reader in LISTS {
            let expected = if reader as u8 == writer as u8 { Ok(Some(place)) } else { Err(Status) };
            assert_eq!(reader.place(&writer.token(place)), expected);
        }
    }
}
