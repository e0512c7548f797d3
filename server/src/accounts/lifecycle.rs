//! Signing up, replacing an account's token, and confirming an account's deletion.

use rps_core::text::quoted;

use super::{Accounts, Identity, names};
use crate::{
    admission::{Caller, Meter, Token},
    errors::{self, ServiceError},
    store::{NewPlayer, PlayerId, PlayerKey},
};

/// Nothing limits guesses at an account's token, so one that a caller makes must be too long to
/// guess.
const MIN_TOKEN_LENGTH: usize = 32;

/// About what an account takes in the database, with its indexes.
const BYTES_PER_ACCOUNT: usize = 600;

/// An account's name, and the token that now signs it in.
pub(crate) struct Credentials {
    pub(crate) name: String,
    pub(crate) token: Token,
}

/// The token that the caller chose in `field`, or a random one if it chose none.
fn new_token(field: &str, chosen: &str) -> Result<Token, ServiceError> {
    let chosen = Token::chosen(field, chosen, MIN_TOKEN_LENGTH)?;
    Ok(chosen.unwrap_or_else(Token::random))
}

impl Identity {
    /// What takes the place of a deleted account among a tournament's entrants.
    pub(crate) fn of_deleted_account() -> Self {
        Self::guest(names::DELETED.into())
    }
}

impl Accounts {
    /// Makes an account. A repeat with the same name and account token succeeds, and is neither
    /// counted against nor refused by the caller's limit on sign-ups.
    pub(crate) async fn sign_up(
        &self,
        typed_name: &str,
        chosen_token: &str,
        caller: Caller,
    ) -> Result<Credentials, ServiceError> {
        let name = names::check_for_account("name", typed_name, &self.config)?;
        let token = new_token("player_token", chosen_token)?;
        if !self.has_signed_up(&name, &token).await? {
            if self.config.max_signups == 0 {
                return Err(errors::turned_off("sign-ups", "--max-signups"));
            }
            self.signups.spend(caller, true)?;
            Meter::current().store(BYTES_PER_ACCOUNT)?;
            self.add_account(&name, &token).await?;
        }
        Ok(Credentials { name, token })
    }

    /// Stores a new account, or fails with an error that says why its name or token is not free.
    async fn add_account(&self, name: &str, token: &Token) -> Result<(), ServiceError> {
        let player = NewPlayer {
            id: rand::random(),
            name: name.to_owned(),
            keys: names::keys(name),
            token: token.hash(),
        };
        let was_added = self.replica.store.add_player(player).await?;
        // If the account was not added, a concurrent copy of this very request may have added it,
        // which counts as success.
        if was_added || self.has_signed_up(name, token).await? {
            return Ok(());
        }
        // The name is taken. Checking it as if for a guest gives a more exact error, which says
        // whose name it resembles or that it is banned.
        self.guest(name, "name").await?;
        Err(errors::name_taken("name", name, name))
    }

    /// Whether an account has this name and token. It fails if one has the token under another
    /// name.
    async fn has_signed_up(&self, name: &str, token: &Token) -> Result<bool, ServiceError> {
        let key = PlayerKey::Token(token.hash());
        match self.replica.store.player(key).await? {
            None => Ok(false),
            Some(holder) if holder.name == name => Ok(true),
            Some(_) => Err(errors::player_token_taken("player_token")),
        }
    }

    /// Gives the caller's account `chosen_token`, or a random token if that is empty.
    pub(crate) async fn replace_token(
        &self,
        chosen_token: &str,
        player_token: Option<Token>,
    ) -> Result<Credentials, ServiceError> {
        let store = &self.replica.store;
        let old = player_token.ok_or_else(errors::sign_in_required)?;
        let new = new_token("new_player_token", chosen_token)?;
        let was_replaced = store.replace_token(old.hash(), new.hash()).await?;
        if !was_replaced && store.player(PlayerKey::Token(old.hash())).await?.is_some() {
            return Err(errors::player_token_taken("new_player_token"));
        }
        // If no account has the old token but one has the new, this call repeats a replacement that
        // has been made, and succeeds.
        let player = self.signed_in(Some(&new)).await?;
        Ok(Credentials {
            name: player.name,
            token: new,
        })
    }

    /// The account that a `DeleteAccount` call is to delete. The call must give the account's name
    /// as well as its token, so that nobody deletes the wrong account by mistake.
    pub(crate) async fn confirm_deletion(
        &self,
        name: &str,
        player_token: Option<Token>,
    ) -> Result<PlayerId, ServiceError> {
        let player = self.signed_in(player_token.as_ref()).await?;
        let spelling = names::keys_of_sought(name, &self.config).map(|keys| keys.spelling);
        if name != player.name && spelling != Some(names::keys(&player.name).spelling) {
            let rule = format!("it must be this account's name, {}", quoted(&player.name));
            return Err(errors::invalid("name", rule));
        }
        Ok(player.id)
    }

    /// Frees an account's name and token. A background task then removes its records.
    pub(crate) async fn delete(&self, account: PlayerId) -> Result<(), ServiceError> {
        Ok(self.replica.store.delete_player(account).await?)
    }
}
