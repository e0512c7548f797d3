//! A connection to the service: the secrets that its calls carry, and what their failures mean.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use http::{
    HeaderName, HeaderValue, Request, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_TYPE},
};
use rps_proto::v1::game_service_client::GameServiceClient;
use tonic::{Code, Status, body::Body};
use tonic_types::StatusExt;
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::{
    address::Address,
    cleartext::CleartextGuard,
    error::{Error, root_cause},
    retry::{Retry, RetryBudget},
};

/// What carries a call: a channel to a server, or the routes of a service inside this process.
pub(crate) type Transport = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;

/// The advice for an address that answers, but not as a gRPC server does.
pub(crate) const PROXY_ADVICE: &str = "a proxy in front of the server must pass gRPC, as the recipes in docs/hosting.md do (a link with a path may work only in a browser)";

/// A connection to a server. Clones share it, and it reconnects by itself.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Transport,
    /// The server's address, or `None` for a service inside this process.
    pub(crate) address: Option<Address>,
    /// How long a failed call is retried.
    pub(crate) retry_budget: RetryBudget,
    /// The name under which a guest plays. If it is empty, the server chooses one.
    pub(crate) player_name: String,
    /// Whether calls carry an account's token.
    pub(crate) is_signed_in: bool,
    /// Keeps keys and account tokens from going to a public address without TLS. It is `None` if
    /// they may go anywhere: under TLS, or when the user chose an `http://` address.
    pub(super) cleartext_guard: Option<CleartextGuard>,
    /// Whether any response so far was gRPC. Until one is, the address may have no rps server at
    /// all.
    has_answered: Arc<AtomicBool>,
}

/// Returns a random token for a seat or an account. Because the client chooses the token, it can
/// safely repeat a request whose answer was lost.
pub(crate) fn new_token() -> String {
    let bytes: [u8; 16] = rand::random();
    const_hex::encode(bytes)
}

impl Client {
    /// Makes a client whose calls go over `transport`.
    pub(crate) fn over(transport: Transport, address: Option<Address>) -> Self {
        let has_answered = Arc::new(AtomicBool::new(false));
        let note_answer = {
            let has_answered = has_answered.clone();
            move |response: Response<Body>| {
                if !is_grpc(&response) {
                    return Err(status_for_http(response.status()));
                }
                has_answered.store(true, Relaxed);
                Ok(response)
            }
        };
        let transport = transport.map_result(move |result| result.and_then(&note_answer));
        Self {
            transport: Transport::new(transport),
            address,
            retry_budget: RetryBudget::default(),
            player_name: String::new(),
            is_signed_in: false,
            cleartext_guard: None,
            has_answered,
        }
    }

    /// Returns a client that shares this connection, and calls as the account that has `token`.
    /// Many accounts can use one connection in this way.
    ///
    /// If the token would go to a public address without TLS, the error is [`Error::NeedsTls`].
    pub fn with_player_token(&self, token: &str) -> Result<Self, Error> {
        let token = token.trim();
        if !is_ascii_word(token) {
            let rule = "a token is one word, as `rps account token` prints it";
            return Err(Error::Invalid(rule.into()));
        }
        let header = HeaderName::from_static(rps_proto::PLAYER_TOKEN_KEY);
        let mut client = self.with_secret_header(header, token)?;
        client.is_signed_in = true;
        Ok(client)
    }

    /// Returns a client that shares this connection, and plays as a guest called `name`. A client
    /// that has an account's token plays under the account's name instead.
    pub fn with_player_name(&self, name: impl Into<String>) -> Self {
        Self {
            player_name: name.into(),
            ..self.clone()
        }
    }

    /// Returns a client that shares this connection, and retries within `budget`.
    pub(crate) fn with_retry_budget(&self, budget: RetryBudget) -> Self {
        Self {
            retry_budget: budget,
            ..self.clone()
        }
    }

    /// Returns a client that shares this connection, and sends a private server's key with every
    /// call, as a bearer token.
    pub(super) fn with_shared_key(&self, key: &str) -> Result<Self, Error> {
        let key = key.trim();
        if !is_ascii_word(key) {
            let rule = "a shared key is made of ASCII letters, digits and punctuation marks, \
                        with no spaces";
            return Err(Error::Invalid(rule.into()));
        }
        self.with_secret_header(AUTHORIZATION, &format!("Bearer {key}"))
    }

    /// Returns a client that sends `secret` in the header `name` of every call. It fails if the
    /// secret would go to a public address without TLS.
    fn with_secret_header(&self, name: HeaderName, secret: &str) -> Result<Self, Error> {
        self.admit_secret()?;
        let mut value =
            HeaderValue::try_from(secret).map_err(|error| Error::Invalid(error.to_string()))?;
        value.set_sensitive(true);
        // Each secret header is added by a layer around the transport, and a request passes through
        // the newest layer first. A layer keeps a value that is already there, so a client that was
        // given two account tokens sends the later one.
        let add_header = move |mut request: Request<Body>| {
            if !request.headers().contains_key(&name) {
                request.headers_mut().insert(name.clone(), value.clone());
            }
            request
        };
        Ok(Self {
            transport: Transport::new(self.transport.clone().map_request(add_header)),
            ..self.clone()
        })
    }

    /// Fails if a key or an account's token would go to a public address without TLS. After a
    /// success, a connection without TLS also refuses to reconnect to a public address. Secret
    /// headers are checked already, but code that puts a token in a request's body must call this.
    pub(crate) fn admit_secret(&self) -> Result<(), Error> {
        if let Some(guard) = &self.cleartext_guard
            && let Some(address) = &self.address
            && !guard.admit_secret()
        {
            return Err(Error::NeedsTls {
                address: address.to_string(),
            });
        }
        Ok(())
    }

    /// Returns the generated client of the game service. Its calls are not retried.
    pub(crate) fn stub(&self) -> GameServiceClient<Transport> {
        GameServiceClient::new(self.transport.clone())
    }

    /// Makes a call, and repeats it after a temporary failure until the client's retry budget runs
    /// out. The call must be safe to repeat.
    pub(crate) async fn call<T, F>(&self, mut call: impl FnMut() -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<tonic::Response<T>, Status>>,
    {
        let mut retry = Retry::default();
        loop {
            let error = match call().await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => self.error(status),
            };
            // An address that has never answered is probably wrong, and waiting would not mend
            // that.
            let retry_budget = if self.has_answered.load(Relaxed) {
                self.retry_budget
            } else {
                RetryBudget::NONE
            };
            match retry.wait_after(&error, retry_budget) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(error),
            }
        }
    }

    /// Turns the status of a failed call into an error, telling the service's own refusals from the
    /// failures of the network or a proxy.
    pub(crate) fn error(&self, status: Status) -> Error {
        // The rps service attaches gRPC error details to every one of its errors. A status without
        // them was made by the transport or by a proxy.
        let is_from_service = !status.details().is_empty();
        if is_from_service {
            return refusal(status.code(), &status);
        }
        // For a broken connection tonic has several codes, where gRPC specifies `UNAVAILABLE`.
        let code = match status.code() {
            Code::Unknown | Code::Internal | Code::Cancelled => Code::Unavailable,
            code => code,
        };
        let Some(address) = &self.address else {
            return refusal(code, &status);
        };
        let address = address.to_string();
        let cause = match std::error::Error::source(&status) {
            Some(source) => root_cause(source),
            None => status.message().to_owned(),
        };
        if !self.has_answered.load(Relaxed) {
            Error::NoAnswer {
                address,
                code,
                cause,
            }
        } else if code == Code::Unavailable {
            Error::ConnectionLost { address, cause }
        } else {
            refusal(code, &status)
        }
    }
}

/// Makes an [`Error::Refused`], with the reason and the retry hint from the status's gRPC error
/// details, if it has them.
fn refusal(code: Code, status: &Status) -> Error {
    let reason = status.get_details_error_info().map(|info| info.reason);
    let retry_info = status.get_details_retry_info();
    Error::Refused {
        code,
        reason: reason.unwrap_or_default(),
        message: status.message().to_owned(),
        retry_after: retry_info.and_then(|info| info.retry_delay),
    }
}

fn is_grpc(response: &Response<Body>) -> bool {
    match response.headers().get(CONTENT_TYPE) {
        Some(content_type) => content_type.as_bytes().starts_with(b"application/grpc"),
        // A proxy that makes up a gRPC error may send its status alone.
        None => response.headers().contains_key(Status::GRPC_STATUS),
    }
}

/// The failure that a response stands for if it is plain HTTP. tonic would read its body as gRPC,
/// and report whatever nonsense that gives.
fn status_for_http(status: StatusCode) -> Status {
    let answer = format!("the answer was HTTP {status}");
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
            Status::unauthenticated(format!(
                "{answer}, so a proxy in front of the server wants a password (basic \
                 authentication), which rps cannot send; the server's --shared-key can keep it \
                 private instead"
            ))
        }
        StatusCode::FORBIDDEN => Status::permission_denied(answer),
        StatusCode::NOT_FOUND | StatusCode::HTTP_VERSION_NOT_SUPPORTED => {
            Status::unimplemented(format!("{answer}; {PROXY_ADVICE}"))
        }
        _ => Status::unavailable(answer),
    }
}

fn is_ascii_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
