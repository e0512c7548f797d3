//! The flags that a private server needs: the certificate to trust, and the shared key.

use std::{ffi::OsString, path::Path};

use clap::Args;
use rps_server::SharedKey;

use crate::{
    cli::{console::Failure, input::text_file},
    connection::{Address, CertificateVerifier, Client, RetryBudget},
};

// This type has no `Debug`, so that the key cannot be printed by accident.
#[derive(Args, Clone)]
pub(super) struct Credentials {
    /// Use TLS, trusting this PEM certificate: an authority's, or the server's own [default: for https://, the system's]
    ///
    /// The server's own certificate is trusted under any name, until it expires.
    #[arg(
        long,
        env = "RPS_TLS_CA",
        global = true,
        value_name = "FILE",
        display_order = 901
    )]
    tls_ca: Option<OsString>,

    /// A private server's key
    #[arg(
        long,
        env = "RPS_SHARED_KEY",
        global = true,
        value_name = "KEY",
        hide_env_values = true,
        display_order = 902
    )]
    shared_key: Option<String>,
}

impl Credentials {
    /// No certificate and no key. These are used for a server other than `--server`, which must not
    /// be sent the user's key.
    pub(super) const NONE: Self = Self {
        tls_ca: None,
        shared_key: None,
    };

    pub(super) fn uses_tls(&self, address: &Address) -> bool {
        address.tls || self.tls_ca().is_some()
    }

    /// Returns a warning if a token for `address` would leave this machine without TLS.
    pub(super) fn cleartext_warning(&self, address: &Address) -> Option<String> {
        if self.uses_tls(address) || address.is_this_machine() {
            return None;
        }
        Some(format!(
            "rps: warning: the connection to {address} has no TLS, \
             so others on the network could read a token that is sent on it"
        ))
    }

    /// Returns the path that `--tls-ca` gives. An empty value counts as unset.
    fn tls_ca(&self) -> Option<&Path> {
        match &self.tls_ca {
            Some(path) if !path.is_empty() => Some(Path::new(path)),
            _ => None,
        }
    }

    /// Returns the key that `--shared-key` gives. A blank value counts as unset.
    pub(super) fn shared_key(&self) -> Option<&str> {
        let key = self.shared_key.as_deref()?.trim();
        if key.is_empty() { None } else { Some(key) }
    }

    /// Connects to `address`. The certificate and the key are checked here first, so that an error
    /// can name the flag that is at fault.
    pub(super) async fn connect(&self, address: &Address) -> Result<Client, Failure> {
        let mut builder = Client::builder_for(address);
        if let Some(path) = self.tls_ca() {
            let pem = read_certificates(path).map_err(|cause| {
                Failure::BadInput(format!("--tls-ca {}: {cause}", path.display()))
            })?;
            builder = builder.tls_ca(pem);
        }
        if let Some(key) = self.shared_key() {
            if let Err(error) = key.parse::<SharedKey>() {
                return Err(Failure::BadInput(format!("--shared-key: {error}")));
            }
            builder = builder.shared_key(key);
        }
        let client = builder.connect().await?;
        Ok(client.with_retry_budget(RetryBudget::UNLESS_BUSY))
    }
}

/// Reads a PEM file, and checks that it has a certificate.
fn read_certificates(path: &Path) -> Result<String, String> {
    let pem = text_file::read(path).map_err(|error| error.to_string())?;
    CertificateVerifier::in_pem(pem.as_bytes()).map_err(|error| error.to_string())?;
    Ok(pem)
}
