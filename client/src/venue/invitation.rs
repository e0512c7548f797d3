//! `[HOST:PORT/]CODE`.

use std::str::FromStr;

use crate::{
    connection::{Address, Target},
    failure::Failure,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Invitation {
    server: Option<Address>,
    pub(super) code: String,
}

impl Invitation {
    pub(super) fn server<'a>(&'a self, target: &'a Target) -> Result<&'a Address, Failure> {
        self.server.as_ref().map_or_else(|| target.require_server(), |server| Ok(target.secured(server)))
    }
}

impl FromStr for Invitation {
    type Err = &'static str;

    /// Also takes the whole command, with the quotes or full stop that a chat message adds.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let last_word =
            text.split_whitespace().next_back().unwrap_or_default().trim_matches(['`', '"', '\'', '.', '/']);
        let (server, code) =
            last_word.rsplit_once('/').map_or((None, last_word), |(server, code)| (Some(server), code));
        if code.is_empty() || !code.chars().all(char::is_alphanumeric) {
            return Err("expected a code such as K7QM2X, or HOST:PORT/CODE");
        }
        Ok(Self { server: server.map(str::parse).transpose()?, code: code.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_read_however_it_was_pasted() {
        let whole = Invitation { server: Some("localhost:7".parse().unwrap()), code: "K7QM2X".into() };
        for text in [
            "localhost:7/K7QM2X",
            "http://localhost:7/K7QM2X/",
            "  rps join localhost:7/K7QM2X\r\n",
            "`rps join localhost:7/K7QM2X`.",
        ] {
            assert_eq!(text.parse(), Ok(whole.clone()), "{text}");
        }
        assert_eq!("K7QM2X".parse(), Ok(Invitation { server: None, ..whole }));
        for text in ["", "localhost:7", "localhost:7/", "localhost:x/K7QM2X"] {
            assert!(text.parse::<Invitation>().is_err(), "{text}");
        }
    }
}
