//! Signing up, replacing a token, and deleting an account.

use rps_core::text::quoted;
use rps_proto::{build, v1};
use tonic::{Request, Status};

use super::{identity::signed_in, names};
use crate::{
    errors,
    gate::Caller,
    people::Hub,
    play::terms,
    store::{NewPlayer, PlayerKey},
    token::Token,
};

/// Nothing limits guesses at a token, so it must be too long to guess.
const SHORTEST_TOKEN: usize = 32;

fn new_token(field: &str, chosen: &str) -> Result<Token, Status> {
    Ok(Token::chosen(field, chosen, SHORTEST_TOKEN)?.unwrap_or_else(Token::random))
}

pub(crate) async fn sign_up(hub: &Hub, request: Request<v1::SignUpRequest>) -> Result<v1::SignUpResponse, Status> {
    let (caller, request) = (Caller::of(&request), request.into_inner());
    if request.name.trim().is_empty() {
        return Err(errors::invalid("name", "it is empty"));
    }
    let name = terms::player_name("name", &request.name, &hub.config)?;
    if let Some(objection) = names::objection(&name) {
        return Err(errors::invalid("name", format_args!("no account can be {}: {objection}", quoted(&name))));
    }
    let token = new_token("player_token", &request.player_token)?;
    hub.signups.spend(caller, true)?;
    let player = NewPlayer { id: rand::random(), name: name.clone(), keys: names::keys(&name), token: token.hash() };
    if !hub.store.add_player(player).await? {
        match hub.store.player(PlayerKey::Token(token.hash())).await? {
            Some(made_before) if made_before.name == name => {}
            Some(_) => return Err(errors::player_token_taken("player_token")),
            None => return Err(errors::name_taken("name", &name)),
        }
    }
    Ok(build(|response: &mut v1::SignUpResponse| (response.name, response.player_token) = (name, token.reveal())))
}

pub(crate) async fn replace_token(
    hub: &Hub,
    request: Request<v1::ReplaceTokenRequest>,
) -> Result<v1::ReplaceTokenResponse, Status> {
    let old = Token::of_player(&request).ok_or_else(errors::sign_in_required)?;
    let new = new_token("new_player_token", &request.get_ref().new_player_token)?;
    let replaced = hub.store.replace_token(old.hash(), new.hash()).await?;
    if !replaced && hub.store.player(PlayerKey::Token(old.hash())).await?.is_some() {
        return Err(errors::player_token_taken("new_player_token"));
    }
    // If the old token is unknown and the new one is known, this call is a repeat.
    let name = signed_in(hub, Some(&new)).await?.name;
    Ok(build(|response: &mut v1::ReplaceTokenResponse| (response.name, response.player_token) = (name, new.reveal())))
}

pub(crate) async fn delete(
    hub: &Hub,
    request: Request<v1::DeleteAccountRequest>,
) -> Result<v1::DeleteAccountResponse, Status> {
    let player = signed_in(hub, Token::of_player(&request).as_ref()).await?;
    if names::keys(&request.get_ref().name).spelling != names::keys(&player.name).spelling {
        return Err(errors::invalid("name", format_args!("it must be this account's name, {}", quoted(&player.name))));
    }
    hub.store.delete_player(player.id).await?;
    Ok(v1::DeleteAccountResponse::default())
}
