//! Friendly made-up names, for entrants who give no name, and for tournaments whose host allows no
//! typed names.

const ADJECTIVES: [&str; 50] = [
    "Amber", "Bold", "Bouncy", "Brave", "Breezy", "Bright", "Calm", "Cheery", "Clever", "Cosmic",
    "Cosy", "Daring", "Dashing", "Eager", "Fancy", "Fluffy", "Frosty", "Gentle", "Glad", "Golden",
    "Grand", "Happy", "Honest", "Jazzy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Magic",
    "Merry", "Mighty", "Misty", "Neat", "Nimble", "Noble", "Plucky", "Polite", "Proud", "Quick",
    "Rapid", "Royal", "Shiny", "Silver", "Snowy", "Starry", "Sunny", "Swift", "Wise", "Zippy",
];
const ANIMALS: [&str; 42] = [
    "Alpaca", "Badger", "Bear", "Bee", "Bison", "Camel", "Cheetah", "Crane", "Deer", "Dolphin",
    "Dragon", "Duck", "Eagle", "Falcon", "Finch", "Fox", "Frog", "Gecko", "Giraffe", "Hare",
    "Heron", "Koala", "Lemur", "Lion", "Llama", "Lynx", "Moose", "Newt", "Otter", "Owl", "Panda",
    "Parrot", "Penguin", "Puffin", "Rabbit", "Robin", "Seal", "Swan", "Tiger", "Turtle", "Wolf",
    "Zebra",
];
const COUNT: usize = ADJECTIVES.len() * ANIMALS.len();
/// How far apart two successive names are in the list of all pairs of an adjective and an animal.
/// It shares no factor with `COUNT`, so every pair comes up once, and it changes both words each
/// time.
const STRIDE: usize = 431;
/// How many pairs of words are tried for one entrant before a number is added.
const PLAIN_ATTEMPTS: usize = 8;
/// The highest number that is put after one entrant's name. It leaves nearly all such names free
/// even in the largest tournament.
const MAX_NUMBER: usize = 99;

/// An endless series of different names. It goes through every pair of words from a random one on,
/// and then through all of them again with a number added.
pub(super) fn names() -> impl Iterator<Item = String> {
    let first = rand::random_range(0..COUNT);
    (0..).map(move |step| name((first + step * STRIDE) % COUNT, step / COUNT + 1))
}

/// A random name for which `is_free` holds. It takes a few attempts however many names are taken.
pub(super) fn free_name(is_free: impl Fn(&str) -> bool) -> String {
    let mut attempts = 0;
    loop {
        attempts += 1;
        let number = match attempts {
            ..=PLAIN_ATTEMPTS => 1,
            _ => rand::random_range(2..=MAX_NUMBER),
        };
        let name = name(rand::random_range(0..COUNT), number);
        if is_free(&name) {
            return name;
        }
    }
}

/// One pair of words, followed by `number` unless that is 1.
fn name(pair: usize, number: usize) -> String {
    let adjective = ADJECTIVES[pair / ANIMALS.len()];
    let animal = ANIMALS[pair % ANIMALS.len()];
    match number {
        1 => format!("{adjective} {animal}"),
        _ => format!("{adjective} {animal} {number}"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::accounts::names::keys;

    #[test]
    fn no_two_look_alike() {
        let names = super::names().take(5000);
        let looks: HashSet<_> = names.map(|name| keys(&name).likeness).collect();
        assert_eq!(looks.len(), 5000);
    }
}
