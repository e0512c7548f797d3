//! A server's address. It is only parsed: nothing is looked up or dialled.
#![no_main]

#[path = "../../../client/src/connection/address.rs"]
mod address;

use address::Address;
use http::Uri;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(address) = text.parse::<Address>() else { return };
    assert_eq!(address.to_string().parse(), Ok(address.clone()), "{text:?}");

    let url: Uri = address.url(address.tls).parse().unwrap();
    assert_eq!(url.host().unwrap().trim_matches(['[', ']']), address.bare_host(), "{text:?}");
    assert!(!address.bare_host().is_empty() && url.port_u16().is_some(), "{text:?}");

    let stem = address.file_stem();
    assert!(stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-%_".contains(&byte)), "{stem}");
    assert!(address.is_same_place(&text.to_ascii_uppercase().parse().unwrap()), "{text:?}");
});
