//! Fuzzes the parsing of a server's address, alone and in an invitation. Nothing is looked up or
//! dialled.
#![no_main]

use http::Uri;
use rps_client::cli::fuzzing::{AddressForms, address, invitation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    fuzz(text);
});

fn fuzz(text: &str) {
    check_as_invitation(text);
    let Some(forms) = address(text) else { return };
    // The address as it is shown must parse back to the same address.
    assert_eq!(address(&forms.text).as_ref(), Some(&forms), "{text:?}");
    check_found_in_a_chat_message(&forms);
    check_url(text, &forms);
    check_file_stem(text, &forms);
}

/// Checks that an invitation found in `text` has a code from that text, and a valid address if any.
fn check_as_invitation(text: &str) {
    let Some((server, code)) = invitation(text) else {
        return;
    };
    assert!(!code.is_empty() && text.contains(&code), "{text:?}");
    if let Some(server) = server {
        assert!(address(&server).is_some(), "{text:?}");
    }
}

/// Checks that an invitation to the address is found in the middle of a sentence.
fn check_found_in_a_chat_message(forms: &AddressForms) {
    // Any other punctuation is taken to belong to the sentence, and no real host has it.
    let is_host_character =
        |character: char| character.is_alphanumeric() || ".-_:%".contains(character);
    let starts_like_a_host = forms
        .host
        .trim_start_matches(':')
        .starts_with(char::is_alphanumeric);
    if !starts_like_a_host || !forms.host.chars().all(is_host_character) {
        return;
    }
    let expected = Some((Some(forms.text.clone()), "K7QM2X".to_owned()));
    for path in ["", "/games/rps"] {
        let message = format!("Come and play: {}{path}/K7QM2X!", forms.text);
        assert_eq!(invitation(&message), expected, "{message:?}");
    }
}

/// Checks that the address's URL is valid, and has its host and a port.
fn check_url(text: &str, forms: &AddressForms) {
    let url: Uri = forms.url.parse().unwrap();
    let host = url.host().unwrap().trim_matches(['[', ']']);
    assert_eq!(host, forms.host, "{text:?}");
    assert!(!host.is_empty(), "{text:?}");
    assert!(url.port_u16().is_some(), "{text:?}");
}

/// Checks that the name of the address's account file is safe, and the same in any letter case.
fn check_file_stem(text: &str, forms: &AddressForms) {
    let stem = &forms.file_stem;
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b".-%_".contains(&byte);
    assert!(stem.bytes().all(is_safe), "{stem}");
    let upper_case = address(&text.to_ascii_uppercase()).unwrap();
    assert_eq!(&upper_case.file_stem, stem, "{text:?}");
}
