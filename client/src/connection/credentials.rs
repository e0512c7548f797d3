//! Whom to trust as the server, and what to show it.

use std::{fs, path::PathBuf};

use clap::Args;
use http::{HeaderMap, HeaderValue, header::AUTHORIZATION};
use rps_server::SharedKey;
use tonic::transport::{Certificate, ClientTlsConfig};

use super::Address;
use crate::failure::Failure;

#[derive(Args, Clone)]
pub(super) struct Credentials {
    /// Use TLS, trusting this PEM certificate authority [default: for https://, the system's]
    #[arg(long, env = "RPS_TLS_CA", global = true, value_name = "FILE", display_order = 901)]
    tls_ca: Option<PathBuf>,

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
    pub(super) const NONE: Self = Self { tls_ca: None, shared_key: None };

    pub(super) fn uses_tls(&self, address: &Address) -> bool {
        address.tls || self.tls_ca.is_some()
    }

    /// What to say before sending a token to `address`.
    pub(super) fn exposure(&self, address: &Address) -> Option<String> {
        (!self.uses_tls(address) && !address.is_this_machine()).then(|| {
            format!("rps: warning: your token goes to {address} without TLS, so others on the network could read it")
        })
    }

    /// None for a plain connection.
    pub(super) fn tls_for(&self, address: &Address) -> Result<Option<ClientTlsConfig>, Failure> {
        if !self.uses_tls(address) {
            return Ok(None);
        }
        let config = ClientTlsConfig::new().domain_name(address.bare_host()).timeout(super::CONNECT_TIMEOUT);
        let Some(path) = &self.tls_ca else { return Ok(Some(config.with_native_roots())) };
        let unusable =
            |cause: &dyn std::fmt::Display| Failure::BadInput(format!("--tls-ca {}: {cause}", path.display()));
        let pem = fs::read(path).map_err(|error| unusable(&error))?;
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
        if !String::from_utf8_lossy(pem).contains("-----BEGIN CERTIFICATE-----") {
            return Err(unusable(&"it has no PEM certificate"));
        }
        Ok(Some(config.ca_certificate(Certificate::from_pem(pem))))
    }

    /// What every call carries.
    pub(super) fn headers(&self) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        if let Some(key) = self.shared_key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
            key.parse::<SharedKey>().map_err(|error| Failure::BadInput(format!("--shared-key: {error}")))?;
            let mut value = HeaderValue::try_from(format!("Bearer {key}")).map_err(Failure::bad_input)?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        Ok(headers)
    }
}
