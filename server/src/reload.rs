//! The certificate and the file of shared keys, which are read at the start and again on SIGHUP.

use std::{io, path::PathBuf};

use clap::Args;
use futures_util::{StreamExt, stream, stream::BoxStream};
use tokio::task::spawn_blocking;

use crate::{
    service::Service,
    shared_key::SharedKeys,
    text_file,
    transport::{Tls, TlsError},
};

// `--help` does not show the values of these flags' environment variables, because people sometimes
// set one to the secret itself in place of its file's name.
#[derive(Args, Clone)]
pub(crate) struct CredentialFiles {
    /// Speak TLS, with this PEM certificate chain; SIGHUP reloads it
    ///
    /// The port then speaks only TLS, by rustls with ring, which has no post-quantum key exchange.
    /// An expired certificate gets a warning at the start, and is refused at a reload.
    #[arg(
        long,
        env = "RPS_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key",
        hide_env_values = true
    )]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(
        long,
        env = "RPS_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert",
        hide_env_values = true
    )]
    tls_key: Option<PathBuf>,

    /// In place of --shared-key: keys that are all valid, one on each line; SIGHUP reloads it
    ///
    /// A # that begins a word begins a comment. A key has no quotes, commas or semicolons, and =
    /// only at its end. Like the TLS files, this one may be UTF-8, or UTF-16 with a byte-order
    /// mark, and up to 16 MiB.
    #[arg(
        long,
        env = "RPS_SHARED_KEY_FILE",
        value_name = "FILE",
        conflicts_with = "shared_key",
        hide_env_values = true,
        help_heading = "Access"
    )]
    shared_key_file: Option<PathBuf>,
}

impl CredentialFiles {
    /// Reads the certificate and its key. Returns None if the server does not speak TLS.
    pub(crate) fn certificate(&self) -> Result<Option<Tls>, TlsError> {
        match (&self.tls_cert, &self.tls_key) {
            (Some(chain), Some(key)) => Ok(Some(Tls::load(chain, key)?)),
            _ => Ok(None),
        }
    }

    /// Reads the file of shared keys. Returns None if the server was given none.
    pub(crate) fn shared_keys(&self) -> Result<Option<SharedKeys>, String> {
        let Some(path) = &self.shared_key_file else {
            return Ok(None);
        };
        let unusable = |cause: String| {
            let path = path.display();
            format!("cannot use the --shared-key-file {path}: {cause}")
        };
        let text = text_file::read(path).map_err(|error| unusable(error.to_string()))?;
        let keys = SharedKeys::from_file_text(&text).map_err(unusable)?;
        Ok(Some(keys))
    }

    /// Starts catching SIGHUP, and returns a stream with an item for each one.
    ///
    /// A server that logs to a terminal and has no file to reload does not catch it. There, SIGHUP
    /// can only mean that the terminal was closed, and the server should end with it.
    #[cfg(unix)]
    pub(crate) fn hangups(&self) -> io::Result<BoxStream<'static, ()>> {
        use std::io::IsTerminal;

        use tokio::signal::unix::{SignalKind, signal};

        if !self.names_any_file() && io::stderr().is_terminal() {
            return Ok(stream::empty().boxed());
        }
        let mut signal = signal(SignalKind::hangup())?;
        Ok(stream::poll_fn(move |context| signal.poll_recv(context)).boxed())
    }

    /// Returns an empty stream, because only Unix has SIGHUP.
    #[cfg(not(unix))]
    pub(crate) fn hangups(&self) -> io::Result<BoxStream<'static, ()>> {
        Ok(stream::empty().boxed())
    }

    /// Reads the files again at each of the `hangups`, and gives `service` what they hold.
    pub(crate) async fn reload_on(self, mut hangups: BoxStream<'static, ()>, service: Service) {
        while hangups.next().await.is_some() {
            let files = self.clone();
            let service = service.clone();
            _ = spawn_blocking(move || files.reload(&service)).await;
        }
    }

    fn names_any_file(&self) -> bool {
        self.tls_cert.is_some() || self.shared_key_file.is_some()
    }

    /// Reloads the certificate and the keys independently, so that a bad certificate cannot keep a
    /// withdrawn key valid.
    fn reload(&self, service: &Service) {
        if !self.names_any_file() {
            tracing::info!("there is no certificate or key file to reload");
            return;
        }
        self.reload_certificate(service);
        self.reload_shared_keys(service);
    }

    fn reload_certificate(&self, service: &Service) {
        match self.certificate() {
            Ok(None) => {}
            Ok(Some(tls)) if tls.has_expired() => {
                tracing::error!("kept the old certificate: the new one has expired");
            }
            Ok(Some(tls)) => {
                service.replace_tls(&tls);
                tracing::info!("reloaded the certificate");
            }
            Err(error) => tracing::error!("kept the old certificate: {error}"),
        }
    }

    fn reload_shared_keys(&self, service: &Service) {
        match self.shared_keys() {
            Ok(None) => {}
            Ok(Some(keys)) => {
                let count = keys.count();
                service.replace_shared_keys(keys);
                tracing::info!(count, "reloaded the shared keys");
            }
            Err(error) => tracing::error!("kept the old shared keys: {error}"),
        }
    }
}
