//! Who a caller plays as.

use tonic::Status;

use super::names;
use crate::{
    errors,
    people::Hub,
    store::{Player, PlayerId, PlayerKey, Side},
    token::Token,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Identity {
    pub(crate) name: String,
    /// None for a guest.
    pub(crate) player: Option<PlayerId>,
}

impl Identity {
    pub(crate) fn guest(name: String) -> Self {
        Self { name, player: None }
    }

    pub(crate) fn side(&self) -> Side {
        self.player.map_or_else(|| Side::Guest(self.name.clone()), Side::Account)
    }

    /// An account's name is kept in one place, so that it can be deleted.
    pub(crate) async fn name_of(hub: &Hub, id: PlayerId) -> Result<String, Status> {
        Ok(hub.store.player(PlayerKey::Id(id)).await?.map_or_else(|| names::DELETED.into(), |player| player.name))
    }
}

pub(super) async fn signed_in(hub: &Hub, token: Option<&Token>) -> Result<Player, Status> {
    let token = token.ok_or_else(errors::sign_in_required)?;
    hub.store.player(PlayerKey::Token(token.hash())).await?.ok_or_else(errors::unknown_player_token)
}

/// The token's account, or with no token, a guest whose name is not like any account's.
pub(crate) async fn identify(hub: &Hub, token: Option<&Token>, field: &str, name: &str) -> Result<Identity, Status> {
    if token.is_some() {
        return signed_in(hub, token).await.map(|player| Identity { name: player.name, player: Some(player.id) });
    }
    if name != names::GUEST && hub.store.player(PlayerKey::Name(names::keys(name))).await?.is_some() {
        return Err(errors::name_taken(field, name));
    }
    Ok(Identity::guest(name.to_owned()))
}
