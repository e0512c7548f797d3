//! What a player may be called, and when two names count as the same.
//!
//! A name is shown as it was typed, but compared by two normalised forms. Its spelling ignores
//! letter case and invisible characters, and its likeness also merges characters that look alike.
//! Their hashes are stored with each account, so neither form may ever change.

use rps_core::{
    bots,
    text::{self, InvalidName, quoted},
};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::{
    config::Config,
    errors::{self, ServiceError},
    store::NameKeys,
};

/// The name of a guest who gave none.
pub(super) const GUEST: &str = "Guest";
/// The name that is shown in place of a deleted account's.
pub(crate) const DELETED: &str = "Deleted player";

/// Checks the name that was typed in a request's `field`, and returns it as others will see it:
/// trimmed, or "Guest" if it is empty.
pub(crate) fn check(field: &str, typed: &str, config: &Config) -> Result<String, ServiceError> {
    match text::player_name(typed, config.max_name_length as usize) {
        Ok(name) => Ok(name.to_owned()),
        Err(InvalidName::TooLong(limit)) => {
            let limit = format!("{limit} characters");
            Err(errors::over_limit(field, limit, "--max-name-length"))
        }
        Err(error) => Err(errors::invalid(field, error)),
    }
}

/// As [`check`], for an account's name, which may be neither empty nor reserved.
pub(crate) fn check_for_account(
    field: &str,
    typed: &str,
    config: &Config,
) -> Result<String, ServiceError> {
    if typed.trim().is_empty() {
        return Err(errors::invalid(field, "it is empty"));
    }
    let name = check(field, typed, config)?;
    if let Some(objection) = objection(&name) {
        let cause = format!("no account can be {}: {objection}", quoted(&name));
        return Err(errors::invalid(field, cause));
    }
    Ok(name)
}

/// Says why no account may have this name, or returns `None` if one may.
fn objection(name: &str) -> Option<&'static str> {
    let look = likeness(name);
    if look.is_empty() {
        return Some("it needs a character that can be seen");
    }
    // Clients put "(guest)" or "(bot)" after a name to say who is behind it.
    let has_label = look.contains("(guest)") || look.contains("(bot)");
    if has_label || look == likeness(GUEST) || look == likeness(DELETED) {
        return Some("it would read as one of the server's own labels");
    }
    for bot in bots::catalog() {
        let (bot_name, _argument) = bot.name.split_once(':').unwrap_or((bot.name, ""));
        if look == likeness(bot_name) {
            return Some("a bot has this name");
        }
    }
    None
}

/// The hashes by which a name is compared with other names.
pub(crate) fn keys(name: &str) -> NameKeys {
    NameKeys {
        spelling: Sha256::digest(spelling(name)).into(),
        likeness: Sha256::digest(likeness(name)).into(),
    }
}

/// As [`keys`], for a name that a caller looks for and that has not been checked. Returns None if it
/// is too long to be anyone's, because normalising thousands of characters takes milliseconds.
pub(crate) fn keys_of_sought(typed: &str, config: &Config) -> Option<NameKeys> {
    // A name may be typed with more characters than it has, and `--max-name-length` may have been
    // higher when it was taken.
    let max_characters = (2 * config.max_name_length as usize).max(100);
    let is_too_long = typed.chars().nth(max_characters).is_some();
    (!is_too_long).then(|| keys(typed))
}

/// Whether a name has no character that can be seen.
pub(crate) fn is_blank(name: &str) -> bool {
    visible_part(name).is_empty()
}

/// A name without its letter case and its invisible characters.
fn spelling(name: &str) -> String {
    // Going through upper case also joins pairs such as "ß" and "ss", which lower case keeps apart.
    let caseless = visible_part(name).to_uppercase().to_lowercase();
    caseless.nfkc().collect()
}

/// A form that is the same for names that look alike. It is the "skeleton" of Unicode's UTS 39,
/// which replaces each character by a chosen one of its look-alikes, with letter case ignored.
fn likeness(name: &str) -> String {
    // A letter may have one look-alike as a capital and another in lower case, so the skeleton is
    // taken both before and after the case is dropped.
    let as_typed: String = skeleton(&visible_part(name)).collect();
    let caseless: String = skeleton(&as_typed.to_lowercase()).collect();
    // Capital I looks like a lower-case L, and case is ignored, so "i" must count as "l" too. So
    // must an "i" that is made of a dotless one and U+0307, the combining dot.
    caseless.replace('i', "l").replace("l\u{307}", "l")
}

/// A name without its invisible characters, in Unicode's normal form NFKC.
fn visible_part(name: &str) -> String {
    let is_visible = |character: &char| !is_invisible(*character);
    let normalised = name.chars().filter(is_visible).nfkc();
    // Normalising can produce spaces, so the characters are filtered again.
    normalised.filter(is_visible).collect()
}

/// Whether a character is white space, one of Unicode's default-ignorable code points, or the blank
/// Braille pattern.
fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '\u{ad}'
                | '\u{34f}'
                | '\u{61c}'
                | '\u{115f}'..='\u{1160}'
                | '\u{17b4}'..='\u{17b5}'
                | '\u{180b}'..='\u{180f}'
                | '\u{200b}'..='\u{200f}'
                | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{2800}'
                | '\u{3164}'
                | '\u{fe00}'..='\u{fe0f}'
                | '\u{feff}'
                | '\u{ffa0}'
                | '\u{fff0}'..='\u{fff8}'
                | '\u{1bca0}'..='\u{1bca3}'
                | '\u{1d173}'..='\u{1d17a}'
                | '\u{e0000}'..='\u{e0fff}'
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_as_the_same(first: &str, second: &str) -> bool {
        let first = keys(first);
        let second = keys(second);
        first.spelling == second.spelling || first.likeness == second.likeness
    }

    #[test]
    fn names_that_differ_only_in_case_or_look_count_as_the_same() {
        for (name, disguise) in [
            ("Alice", "aLICE"),
            ("Alice", "AIice"),
            ("Alice", "\u{410}lic\u{435}"),
            ("Alice", "Ａｌｉｃｅ"),
            ("Alice", "Al\u{200b}ice\u{3164}"),
            ("Alice", "A l\u{a0}ice"),
            ("Alice", "Al\u{131}\u{307}ce"),
            ("Bob", "B0B"),
            ("Bob", "\u{412}\u{41e}\u{412}"),
            ("Mom", "morn"),
            ("José", "Jose\u{301}"),
            ("Straße", "STRASSE"),
            ("Иван", "иван"),
        ] {
            assert!(count_as_the_same(name, disguise), "{name} {disguise}");
        }
        for (name, other) in [
            ("Alice", "Alicia"),
            ("José", "Jose"),
            ("石", "布"),
            ("Ann1", "Ann2"),
        ] {
            assert!(!count_as_the_same(name, other), "{name} {other}");
        }
    }

    #[test]
    fn a_text_that_is_too_long_for_a_name_is_not_normalised() {
        let config = Config::default();
        assert!(keys_of_sought(&"\u{fdfa}".repeat(5400), &config).is_none());
        assert!(keys_of_sought(&"a ".repeat(32), &config).is_some());
    }

    #[test]
    fn labels_bots_and_blanks_are_nobodys_name() {
        for name in [
            "guest",
            "Gu\u{435}st",
            "Ada (Guest)",
            "deleted  player",
            "RAND0M",
            "script",
            "\u{3164}",
        ] {
            assert!(objection(name).is_some(), "{name}");
        }
        assert_eq!(objection("Guest of honour"), None);
    }
}
