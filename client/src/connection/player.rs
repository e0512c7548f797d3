//! Calling as a signed-in player.

use clap::Args;
use http::{HeaderMap, HeaderValue};
use tonic::Status;
use tonic_types::StatusExt;

use super::{Account, AccountFile, Address, Connection, Target, with_headers};
use crate::failure::Failure;

#[derive(Args, Clone)]
pub(super) struct PlayerFlags {
    /// Be this token's account on --server [default: the one you signed in to there]
    #[arg(
        long,
        env = "RPS_PLAYER_TOKEN",
        global = true,
        value_name = "TOKEN",
        hide_env_values = true,
        display_order = 903
    )]
    player_token: Option<String>,

    /// Play as a guest, even if you are signed in
    #[arg(long, global = true, display_order = 904)]
    guest: bool,
}

/// For a seat or an account. A token of our own making lets a request be repeated safely.
pub(crate) fn new_token() -> String {
    const_hex::encode(rand::random::<[u8; 16]>())
}

impl Target {
    fn account_file_for(&self, address: &Address) -> Option<AccountFile> {
        AccountFile::of(address, self.credentials_for(address).uses_tls(address))
    }

    pub(crate) fn account_file(&self) -> Result<AccountFile, Failure> {
        self.account_file_for(self.require_server()?)
            .ok_or_else(|| Failure::Failed("this user has no configuration directory; set RPS_CONFIG_DIR".into()))
    }

    /// What to say before sending a token to `--server`.
    pub(crate) fn exposure(&self) -> Option<String> {
        self.credentials.exposure(self.server()?)
    }

    /// Who this user is at `address`. None for a guest.
    pub(crate) fn player(&self, address: &Address) -> Result<Option<Account>, Failure> {
        match self.player.player_token.as_deref().map(str::trim).filter(|token| !token.is_empty()) {
            _ if self.player.guest => Ok(None),
            Some(_) if self.server().is_none() => {
                Err(Failure::bad_input("--player-token needs --server, so that no other server is shown the token"))
            }
            Some(token) if self.is_ours(address) => Ok(Some(Account::new(String::new(), token.into()))),
            _ => self.account_file_for(address).map_or(Ok(None), |file| file.read()),
        }
    }

    pub(crate) async fn dial_as_player(&self, address: &Address) -> Result<Connection, Failure> {
        let (player, connection) = (self.player(address)?, self.dial(address).await?);
        let Some(account) = player else { return Ok(connection) };
        let token_warning = self.credentials_for(address).exposure(address);
        Ok(Connection {
            token_warning,
            player_name: Some(account.name),
            ..connection.with_player_token(&account.player_token)?
        })
    }
}

impl Connection {
    pub(crate) fn with_player_token(&self, token: &str) -> Result<Self, Failure> {
        let value = HeaderValue::from_str(token).ok().filter(|_| !token.is_empty());
        let mut value =
            value.ok_or_else(|| Failure::bad_input("a token is one word, as `rps account token` prints it"))?;
        value.set_sensitive(true);
        let headers = HeaderMap::from_iter([(http::HeaderName::from_static(rps_proto::PLAYER_TOKEN_KEY), value)]);
        Ok(Self { transport: with_headers(self.transport.clone(), headers), ..self.clone() })
    }

    pub(crate) fn is_unknown_player(status: &Status) -> bool {
        status.get_details_error_info().is_some_and(|info| info.reason == "UNKNOWN_PLAYER_TOKEN")
    }

    pub(crate) fn not_signed_in() -> Failure {
        Failure::Failed("you are not signed in to this server; use `rps signup NAME` or `rps signin`".into())
    }

    pub(crate) fn stale_token() -> Failure {
        let advice = "use `rps signin` with the current one, `rps signout`, or --guest";
        Failure::Failed(format!("no account on this server has your token, which may have been replaced; {advice}"))
    }
}

/// The service's errors about accounts, in terms of commands rather than fields.
pub(super) fn explain(status: &Status) -> Option<Failure> {
    match status.get_details_error_info()?.reason.as_str() {
        "UNKNOWN_PLAYER_TOKEN" => Some(Connection::stale_token()),
        "SIGN_IN_REQUIRED" => Some(Connection::not_signed_in()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        target: Target,
    }

    #[test]
    fn a_token_is_shown_only_to_the_server_that_it_was_given_for() {
        let token_at = |flags: &str, address: &str| {
            let target = Flags::parse_from(flags.split(' ')).target;
            target.player(&address.parse().unwrap()).map(|account| account.map(|account| account.player_token))
        };
        let flags = "rps --server ours.invalid --player-token secret";
        assert_eq!(token_at(flags, "ours.invalid:50051"), Ok(Some("secret".into())));
        assert_eq!(token_at(flags, "theirs.invalid"), Ok(None));
        assert_eq!(token_at(&format!("{flags} --guest"), "ours.invalid"), Ok(None));
        let private = "rps --server https://ours.invalid:7 --player-token secret";
        assert_eq!(token_at(private, "ours.invalid:7"), Ok(None));
        assert!(Flags::parse_from(private.split(' ')).target.secured(&"ours.invalid:7".parse().unwrap()).tls);
        assert!(token_at("rps --server= --player-token secret", "theirs.invalid").is_err());
    }

    #[test]
    fn a_token_that_would_cross_the_network_in_the_clear_is_warned_of() {
        let exposed = |flags: &str, address: &str| {
            Flags::parse_from(flags.split(' ')).target.credentials.exposure(&address.parse().unwrap()).is_some()
        };
        assert!(exposed("rps", "192.0.2.1") && exposed("rps", "http://rps.invalid"));
        assert!(!exposed("rps", "localhost") && !exposed("rps", "[::1]:7") && !exposed("rps", "https://rps.invalid"));
        assert!(!exposed("rps --tls-ca ca.pem", "192.0.2.1"));
    }
}
