//! Which service a command calls, and as whom.
//!
//! `--server` names the user's own server. Without it, the same service runs inside this process.
//! An invitation or a saved seat can name any other server, which must not be sent the key or the
//! token that were given for the user's own.

use std::{env, time::Duration};

use clap::Args;
use http::Request;
use rps_core::{self_play::Kernel, text::quoted};
use rps_server::{Config, Service};
use tonic::body::Body;
use tower::ServiceExt;

use super::{
    credentials::Credentials,
    saved_account::{Account, AccountFile},
};
use crate::{
    cli::console::{self, Failure, HOW_TO_START},
    connection::{Address, Client, DEFAULT_PORT, RetryBudget, Transport},
};

/// The value of `--server`, which is `None` if it is blank. The alias keeps clap from reading a
/// nested `Option` as a flag whose value may be left out.
type AddressOrBlank = Option<Address>;

// This type has no `Debug`, so that the token cannot be printed by accident.
#[derive(Args, Clone)]
pub(crate) struct Target {
    /// Server to use, as HOST:PORT or a URL; a key or token goes to a public address only under TLS, or after http:// [default: the same service, inside this process]
    ///
    /// A host alone has port 50051. An address is private, and not public, if it leads to this
    /// machine, 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, fc00::/7 or a link-local
    /// range. A name is judged by where it leads, at every reconnection too.
    #[arg(
        long,
        env = "RPS_SERVER",
        global = true,
        value_name = "ADDRESS",
        value_parser = parse_address_or_blank,
        display_order = 900
    )]
    server: Option<AddressOrBlank>,

    #[command(flatten)]
    credentials: Credentials,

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
    pub(crate) guest: bool,
}

fn parse_address_or_blank(text: &str) -> Result<AddressOrBlank, &'static str> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    Ok(Some(text.parse()?))
}

impl Target {
    /// Returns the address that `--server` gives.
    pub(crate) fn server(&self) -> Option<&Address> {
        self.server.as_ref()?.as_ref()
    }

    /// Returns the address that `--server` gives, for a command that cannot work without one.
    pub(crate) fn require_server(&self) -> Result<&Address, Failure> {
        self.server().ok_or_else(|| {
            Failure::BadInput(format!(
                "this command needs a server: {HOW_TO_START}, \
                 then add --server localhost:{DEFAULT_PORT}"
            ))
        })
    }

    /// Chooses the scheme for an address that came from an invitation or a saved seat, by returning
    /// either that address or `--server`.
    ///
    /// If both have the same host and port, the scheme of `--server` applies. So another person's
    /// link can neither turn TLS off, nor use `http://` to agree for the user to send secrets in
    /// the clear. It can only turn TLS on.
    pub(crate) fn secured<'a>(&'a self, address: &'a Address) -> &'a Address {
        let Some(server) = self.server() else {
            return address;
        };
        if !server.is_same_place(address) {
            return address;
        }
        let disagree_on_cleartext = server.allows_cleartext != address.allows_cleartext;
        if server.tls || (disagree_on_cleartext && !address.tls) {
            server
        } else {
            address
        }
    }

    /// Connects to `--server`, or else starts the service inside this process. On a terminal, it
    /// says which of the two it did.
    pub(crate) async fn connect(&self) -> Result<Client, Failure> {
        let client = self.connect_quietly().await?;
        announce(&client);
        Ok(client)
    }

    /// Connects to `--server`, or else starts the service inside this process.
    pub(crate) async fn connect_quietly(&self) -> Result<Client, Failure> {
        match self.server() {
            Some(address) => self.dial(address).await,
            None => Ok(in_process(&Service::new(in_process_config()?))),
        }
    }

    /// Opens a new connection to `address`, with no player's token.
    pub(crate) async fn dial(&self, address: &Address) -> Result<Client, Failure> {
        self.credentials_for(address).connect(address).await
    }

    /// Opens a new connection to `address`, as the user's account there if they have one.
    pub(crate) async fn dial_as_player(&self, address: &Address) -> Result<Client, Failure> {
        let account = self.player(address)?;
        let client = self.dial(address).await?;
        match account {
            Some(account) => Ok(client.with_player_token(&account.player_token)?),
            None => Ok(client),
        }
    }

    /// Returns the user's account at `address`, or `None` if they are a guest there. An account
    /// that comes from `--player-token` has an empty name.
    pub(crate) fn player(&self, address: &Address) -> Result<Option<Account>, Failure> {
        if self.guest {
            return Ok(None);
        }
        let token = self.player_token.as_deref().unwrap_or_default().trim();
        if !token.is_empty() {
            if self.server().is_none() {
                return Err(Failure::bad_input(
                    "--player-token needs --server, so that no other server is shown the token",
                ));
            }
            if self.flags_apply_to(address) {
                return Ok(Some(Account::new(String::new(), token.into())));
            }
        }
        match self.account_file_for(address) {
            Some(file) => file.read(),
            None => Ok(None),
        }
    }

    /// Returns the file for the user's account on `--server`.
    pub(crate) fn account_file(&self) -> Result<AccountFile, Failure> {
        let server = self.require_server()?;
        self.account_file_for(server).ok_or_else(|| {
            Failure::Failed("this user has no configuration directory; set RPS_CONFIG_DIR".into())
        })
    }

    pub(crate) fn has_shared_key(&self) -> bool {
        self.credentials.shared_key().is_some()
    }

    /// Returns a warning if a token for `--server` would leave this machine without TLS.
    pub(crate) fn cleartext_warning(&self) -> Option<String> {
        self.credentials.cleartext_warning(self.server()?)
    }

    /// Returns the warnings to show before a client from `dial_as_player` makes its first call.
    pub(crate) fn player_warnings(&self, client: &Client) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(address) = &client.address
            && let Ok(Some(account)) = self.player(address)
        {
            warnings.extend(self.credentials_for(address).cleartext_warning(address));
            warnings.extend(unused_name_warning(&account, client.player_name.trim()));
        }
        warnings
    }

    /// Whether the certificate, key and account token on the command line may be used for
    /// `address`. They may if it is the host and port of `--server`, unless it drops that server's
    /// `https://`. With no `--server`, they can only be meant for the server that the command
    /// names.
    fn flags_apply_to(&self, address: &Address) -> bool {
        let Some(server) = self.server() else {
            return true;
        };
        let drops_tls = server.tls && !address.tls;
        server.is_same_place(address) && !drops_tls
    }

    fn credentials_for(&self, address: &Address) -> &Credentials {
        if self.flags_apply_to(address) {
            &self.credentials
        } else {
            &Credentials::NONE
        }
    }

    /// Returns the file for the user's account at `address`. Connections with and without TLS have
    /// separate files, so this first works out which would be made.
    fn account_file_for(&self, address: &Address) -> Option<AccountFile> {
        let uses_tls = self.credentials_for(address).uses_tls(address);
        AccountFile::of(address, uses_tls)
    }
}

/// Returns a warning if the user asked for a guest's name, which their account's name will
/// override.
fn unused_name_warning(account: &Account, guest_name: &str) -> Option<String> {
    let is_same_name = guest_name.to_lowercase() == account.name.to_lowercase();
    if guest_name.is_empty() || account.name.is_empty() || is_same_name {
        return None;
    }
    Some(format!(
        "rps: warning: you are signed in as {}; to be {} instead, add --guest",
        quoted(&account.name),
        quoted(guest_name)
    ))
}

/// Returns the settings of the service inside this process. Self-play there uses the user's own
/// machine, so it has no time limit and runs at full priority.
pub(crate) fn in_process_config() -> Result<Config, Failure> {
    let mut config = Config::default();
    config.max_self_play_time = Duration::MAX;
    config.self_play_at_full_priority = true;

    let kernel_name = env::var_os("RPS_KERNEL").unwrap_or_default();
    if !kernel_name.is_empty() {
        match kernel_name.to_string_lossy().trim().parse::<Kernel>() {
            Ok(kernel) => config.kernel = Some(kernel),
            Err(error) => return Err(Failure::BadInput(format!("RPS_KERNEL: {error}"))),
        }
    }
    Ok(config)
}

/// Returns a client of a service inside this process. Its calls are gRPC like a remote client's,
/// but with no socket, so every command has one code path for both.
pub(crate) fn in_process(service: &Service) -> Client {
    let routes = ServiceExt::<Request<Body>>::map_err(service.routes(), |never| match never {});
    Client::over(Transport::new(routes), None).with_retry_budget(RetryBudget::UNLESS_BUSY)
}

/// Tells a user at a terminal which service `client` calls.
pub(crate) fn announce(client: &Client) {
    match &client.address {
        Some(address) => console::aside(format_args!("Using the server at {address}.")),
        None => console::aside("Using the built-in engine, as no --server was given."),
    }
}

#[cfg(test)]
impl Target {
    /// Parses the flags in `line`, which are separated by spaces.
    pub(crate) fn from_flags(line: &str) -> Self {
        use clap::{Command, FromArgMatches};

        let command = Self::augment_args(Command::new("rps")).no_binary_name(true);
        let matches = command.get_matches_from(line.split_whitespace());
        Self::from_arg_matches(&matches).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(typed: &str) -> Address {
        typed.parse().unwrap()
    }

    fn token_at(flags: &str, server: &str) -> Result<Option<String>, Failure> {
        let account = Target::from_flags(flags).player(&address(server))?;
        Ok(account.map(|account| account.player_token))
    }

    #[test]
    fn a_token_is_shown_only_to_the_server_that_it_was_given_for() {
        let flags = "--server ours.invalid --player-token secret";
        let token = Some("secret".to_owned());
        assert_eq!(token_at(flags, "ours.invalid:50051"), Ok(token));
        assert_eq!(token_at(flags, "theirs.invalid"), Ok(None));

        let as_guest = format!("{flags} --guest");
        assert_eq!(token_at(&as_guest, "ours.invalid"), Ok(None));

        let with_tls = "--server https://ours.invalid:7 --player-token secret";
        assert_eq!(token_at(with_tls, "ours.invalid:7"), Ok(None));

        let with_no_server = "--server= --player-token secret";
        assert!(token_at(with_no_server, "theirs.invalid").is_err());
    }

    #[test]
    fn an_invitation_to_the_users_own_server_can_only_turn_tls_on() {
        for (server, invitation, dialled) in [
            ("https://ours:7", "ours:7", "https://ours:7"),
            ("https://ours:7", "http://ours:7", "https://ours:7"),
            ("ours:7", "http://ours:7", "ours:7"),
            ("http://ours:7", "ours:7", "http://ours:7"),
            ("http://ours:7", "https://ours:7", "https://ours:7"),
            ("http://ours:7", "theirs:7", "theirs:7"),
            ("", "http://theirs:7", "http://theirs:7"),
        ] {
            let target = Target::from_flags(&format!("--server={server}"));
            assert_eq!(*target.secured(&address(invitation)), address(dialled));
        }
    }

    #[test]
    fn a_token_that_would_cross_the_network_in_the_clear_is_warned_of() {
        let warns = |flags: &str| Target::from_flags(flags).cleartext_warning().is_some();
        assert!(warns("--server 192.168.1.5"));
        assert!(warns("--server http://rps.invalid"));
        assert!(!warns("--server localhost"));
        assert!(!warns("--server [::1]:7"));
        assert!(!warns("--server https://rps.invalid"));
        assert!(!warns("--server 192.0.2.1 --tls-ca ca.pem"));
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_key_or_a_token_goes_to_a_public_address_in_the_clear_only_after_http() {
        let (_listener, server) = crate::connection::listen_at_public_address().await;
        for secret in ["--shared-key sesame", "--player-token secret"] {
            let target = Target::from_flags(&format!("--server {server} {secret}"));
            let refusal = target.dial_as_player(target.server().unwrap()).await;
            let Err(Failure::BadInput(message)) = refusal else {
                panic!("{refusal:?}");
            };
            assert!(message.contains(&format!("--server https://{server}")));
            assert!(message.contains(&format!("--server http://{server}")));

            let target = Target::from_flags(&format!("--server http://{server} {secret}"));
            let client = target.dial_as_player(target.server().unwrap()).await;
            assert!(client.is_ok(), "{client:?}");
        }
    }
}
