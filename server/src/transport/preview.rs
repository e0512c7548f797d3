//! The preview that a chat shows for a room's link, which says who challenges.

use std::time::Duration;

use http::{Request, header::ACCEPT_LANGUAGE};
use rps_proto::v1::{self, InvitationKind, game_service_client::GameServiceClient};
use tokio::time::timeout;
use tonic::{metadata::MetadataMap, service::Routes, transport::server::TcpConnectInfo};

use super::page;

/// A slow database costs a link its preview, and never keeps the page from loading.
const MAX_WAIT: Duration = Duration::from_millis(500);

/// The tags for the page's head, if `request` is for the link of a room that waits for a player.
///
/// They come from a call of `GetInvitation` on the fetcher's behalf. So they take no seat, a private
/// server tells nothing, and a wrong code counts as a guess.
pub(super) async fn tags<B>(request: &Request<B>, routes: &Routes) -> Option<String> {
    let call = invitation_call(request)?;
    let mut client = GameServiceClient::new(routes.clone());
    let answer = timeout(MAX_WAIT, client.get_invitation(call)).await;
    let invitation = answer.ok()?.ok()?.into_inner();
    if invitation.kind() != InvitationKind::Room {
        return None;
    }
    let languages = request.headers().get(ACCEPT_LANGUAGE);
    let languages = languages.and_then(|list| list.to_str().ok());
    let text = |key| page::text(languages.unwrap_or_default(), key);
    let title = text("invited.challengeTitle")?.replace("{name}", &invitation.inviter_name);
    Some(tag("og:title", &title) + &tag("og:description", text("game.title")?))
}

fn invitation_call<B>(request: &Request<B>) -> Option<tonic::Request<v1::GetInvitationRequest>> {
    let code = request.uri().path().trim_matches('/');
    // Another site could use up its visitors' guesses by naming wrong codes as its pictures.
    let destination = request.headers().get("sec-fetch-dest");
    if !page::looks_like_join_code(code) || destination.is_some_and(|kind| kind != "document") {
        return None;
    }
    let mut forwarded = http::HeaderMap::new();
    for list in request.headers().get_all("x-forwarded-for") {
        forwarded.append("x-forwarded-for", list.clone());
    }
    let mut call = tonic::Request::new(v1::GetInvitationRequest { code: code.into() });
    *call.metadata_mut() = MetadataMap::from_headers(forwarded);
    let connection = request.extensions().get::<TcpConnectInfo>()?;
    call.extensions_mut().insert(connection.clone());
    Some(call)
}

fn tag(property: &str, text: &str) -> String {
    let escaped = text
        .replace('&', "&amp;")
        .replace('"', "&quot;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    format!(r#"<meta property="{property}" content="{escaped}">"#)
}
