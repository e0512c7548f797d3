//! The server's certificate.

use std::{path::Path, sync::Arc};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

/// A certificate chain with its private key.
#[derive(Clone)]
pub struct Tls(pub(super) TlsAcceptor);

/// Why a certificate cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TlsError(String);

impl Tls {
    /// Reads two PEM files. The chain starts with the server's own certificate.
    pub fn load(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> Result<Self, TlsError> {
        let (chain_path, key_path) = (chain.as_ref().display(), key.as_ref().display());
        let certificates: Vec<_> = CertificateDer::pem_file_iter(&chain)
            .and_then(Iterator::collect)
            .map_err(|error| TlsError(format!("cannot read a PEM certificate from {chain_path}: {error}")))?;
        if certificates.is_empty() {
            return Err(TlsError(format!("there is no PEM certificate in {chain_path}")));
        }
        let private_key = PrivateKeyDer::from_pem_file(&key)
            .map_err(|error| TlsError(format!("cannot read a PEM private key from {key_path}: {error}")))?;
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly with any C compiler")]
        let provider = Arc::new(ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, private_key))
            .map_err(|error| {
                TlsError(format!("cannot use the certificate {chain_path} with the key {key_path}: {error}"))
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self(Arc::new(config).into()))
    }
}
