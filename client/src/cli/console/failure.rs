//! The ways a command can end early, and their exit statuses.

use std::{fmt::Display, io, process::ExitCode};

use rps_core::{audit::Fault, text::printable};
use tonic::Code;

use crate::connection::{Error, PROXY_ADVICE};

/// The exit status after Ctrl-C. Shells use 128 plus the number of the signal.
pub(super) const INTERRUPTED: u8 = 130;
/// The advice that ends a message about a server that cannot be reached.
pub(crate) const HOW_TO_START: &str = "start one with `rps-server` or `docker compose up`";

/// The advice for work that a server will not do, and that needs no server.
const HOW_TO_RUN_HERE: &str = "without --server or RPS_SERVER, it runs on this computer";

/// Why a command ended early.
#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    /// The command was valid, but could not be carried out.
    Failed(String),
    /// The server broke a commitment or a rule.
    Unfair(Fault),
    /// Something that the user typed or supplied is wrong.
    BadInput(String),
    /// The user pressed Ctrl-C, or closed the terminal.
    Interrupted,
    /// The program that was reading the output, such as `head`, has closed the pipe.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub(crate) fn not_signed_in() -> Self {
        Self::Failed(
            "you are not signed in to this server; use `rps signup NAME` or `rps signin`".into(),
        )
    }

    /// The failure for a player token that the server does not know.
    pub(crate) fn stale_token() -> Self {
        let cause = "it may have been replaced, or its account deleted or banned";
        let advice = "use `rps signin` with the current one, `rps signout`, or --guest";
        Self::Failed(format!(
            "no account on this server has your token: {cause}; {advice}"
        ))
    }

    /// The failure of an enumeration or a self-play run. If the server will not do that work, it
    /// says how to do without the server.
    pub(crate) fn of_computing(error: Error) -> Self {
        if error.is_over_budget() || error.reason() == "TURNED_OFF" {
            Self::Failed(format!("{error}; {HOW_TO_RUN_HERE}"))
        } else {
            error.into()
        }
    }

    /// The failure of an enumeration or a self-play run that a budget has stopped partway. `flags`
    /// ask for the rest of it.
    pub(crate) fn cut_off(error: &Error, flags: &str) -> Self {
        Self::Failed(format!("{error}; {HOW_TO_RUN_HERE}; go on with {flags}"))
    }

    /// Replaces any advice on starting a server with advice for someone who was only invited to
    /// one.
    pub(crate) fn for_a_player(self) -> Self {
        let advice = "check the address, and that the game is still open there";
        match self {
            Self::Failed(cause) => Self::Failed(cause.replace(HOW_TO_START, advice)),
            other => other,
        }
    }

    /// Returns what to tell the user, or `None` if the user ended the command on purpose.
    pub(crate) fn message(&self) -> Option<String> {
        match self {
            Self::Failed(cause) | Self::BadInput(cause) => Some(printable(cause)),
            Self::Unfair(fault) if fault.could_follow_restore() => Some(format!(
                "UNFAIR PLAY in {fault}. Do not trust this server, unless it was restored from a \
                 backup; `rps resume` then goes on from there."
            )),
            Self::Unfair(fault) => {
                Some(format!("UNFAIR PLAY in {fault}. Do not trust this server."))
            }
            Self::Interrupted | Self::ClosedPipe => None,
        }
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        let status = match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) | Self::Unfair(_) => 1,
            Self::BadInput(_) => 2,
            Self::Interrupted => INTERRUPTED,
        };
        ExitCode::from(status)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// The library knows no commands or flags, so advice that names them is added to its errors here.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Unfair(fault) => Self::Unfair(*fault),
            Error::Invalid(_)
            | Error::Refused {
                code: Code::InvalidArgument,
                ..
            } => Self::bad_input(error),
            _ if error.reason() == "UNKNOWN_PLAYER_TOKEN" => Self::stale_token(),
            _ if error.reason() == "SIGN_IN_REQUIRED" => Self::not_signed_in(),
            Error::Refused { message, .. } if error.reason() == "UNKNOWN_CODE" => {
                Self::Failed(without_field_name(message).into())
            }
            // A domain name with no scheme is most often a server behind a proxy on port 443.
            Error::Unreachable {
                uses_tls: false,
                address,
                ..
            } if is_domain_name(address) => Self::Failed(format!(
                "{error}; if its page opens under https://, give that URL; otherwise {HOW_TO_START}"
            )),
            Error::Unreachable {
                uses_tls, cause, ..
            } => {
                let advice = advice_when_unreachable(*uses_tls, cause);
                Self::Failed(format!("{error}; {advice}"))
            }
            Error::NeedsTls { address } => Self::BadInput(format!(
                "{error}; use --server https://{address}, \
                 or --server http://{address} to send it in the clear"
            )),
            // A proxy has answered in plain HTTP, and the error says what that means.
            Error::NoAnswer {
                code: Code::Unauthenticated | Code::PermissionDenied | Code::Unimplemented,
                ..
            } => Self::Failed(error.to_string()),
            Error::NoAnswer { address, .. } => {
                let tls_advice = if address.starts_with("https://") {
                    ""
                } else {
                    "if it speaks TLS, use https://; "
                };
                Self::Failed(format!(
                    "{error}; {PROXY_ADVICE}; {tls_advice}if no server is running there, \
                     {HOW_TO_START}"
                ))
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl From<rps_proto::InvalidEnum> for Failure {
    fn from(error: rps_proto::InvalidEnum) -> Self {
        Error::from(error).into()
    }
}

/// Drops the "field: " that begins a server's message, since a player never sees a request's
/// fields.
fn without_field_name(message: &str) -> &str {
    match message.split_once(": ") {
        Some((_field, cause)) => cause,
        None => message,
    }
}

fn is_domain_name(address: &str) -> bool {
    address.contains('.') && address.contains(char::is_alphabetic) && !address.contains("://")
}

/// Guesses from the text of a connection error what the user should try next.
fn advice_when_unreachable(uses_tls: bool, cause: &str) -> &'static str {
    if uses_tls && cause.contains("certificate") {
        "--tls-ca names a certificate authority to trust, or the server's own certificate"
    } else if cause.contains("HTTP/2 was not negotiated") || cause.contains("NoApplicationProtocol")
    {
        PROXY_ADVICE
    } else if uses_tls && !cause.contains("os error") {
        // The operating system reported no error, so the socket connected and the handshake failed.
        "if the server does not speak TLS, drop https:// and --tls-ca"
    } else {
        HOW_TO_START
    }
}
