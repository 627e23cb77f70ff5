//! Plain HTTP to one server, with a time-out and a cap on every reply.

use std::io::{ErrorKind, Read};
use std::net::IpAddr;
use std::time::Duration;

use ureq::http::Request;
use ureq::{Agent, Proxy, ProxyProtocol, Timeout};

use super::url::Scheme;

const HTTP: Scheme = Scheme {
    name: "http",
    expected: "expected http://HOST:PORT",
    without_tls: "TLS is not supported; expected http://HOST:PORT",
};

/// Why a request got no whole reply.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// No connection was made, so the request was not sent.
    #[error("{0}")]
    NotSent(String),
    /// The request may or may not have been carried out.
    #[error("{0}")]
    Unreachable(String),
    #[error("the reply is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Client {
    agent: Agent,
    base: String,
    is_loopback: bool,
    has_proxy: bool,
}

impl Client {
    /// Takes `http://HOST[:PORT][/PATH]` or `HOST:PORT`. The error says what was expected.
    pub(crate) fn new(url: &str, timeout: Duration) -> Result<Self, &'static str> {
        let url = url.trim().trim_end_matches('/');
        let base = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let uri = HTTP.parse(&base)?;
        let host = uri.host().filter(|_| uri.query().is_none()).ok_or(HTTP.expected)?;
        let host = host.trim_matches(['[', ']']);
        let is_loopback = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let proxy = Proxy::try_from_env().filter(|proxy| !is_loopback && !proxy.is_no_proxy(&uri));
        // With no TLS, ureq would send such a proxy its password in the clear.
        if proxy.as_ref().is_some_and(|proxy| proxy.protocol() == ProxyProtocol::Https) {
            return Err("the proxy that the environment names needs TLS, which is not supported");
        }
        let has_proxy = proxy.is_some();
        let config = Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0)
            // A kept connection that the server has closed fails a request that it never saw.
            .max_idle_connections(0)
            .proxy(proxy);
        Ok(Self { agent: config.build().into(), base, is_loopback, has_proxy })
    }

    /// The URL, without a trailing slash.
    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.is_loopback
    }

    /// Sends one request, and never repeats it. A reply of any status is a reply.
    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        json: Option<&str>,
        limit: usize,
    ) -> Result<Reply, Failure> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let exchange = || {
            let mut response = match json {
                Some(json) => {
                    self.agent.run(request.header("Content-Type", "application/json").body(json)?)
                }
                None => self.agent.run(request.body(())?),
            }?;
            let refused = limit as u64 + 1;
            if response.body().content_length().is_some_and(|len| len >= refused) {
                return Err(ureq::Error::BodyExceedsLimit(refused));
            }
            let mut body = Vec::new();
            response.body_mut().as_reader().take(refused).read_to_end(&mut body)?;
            if body.len() > limit {
                return Err(ureq::Error::BodyExceedsLimit(refused));
            }
            Ok(Reply { status: response.status().as_u16(), body })
        };
        exchange().map_err(|error| self.classify(error, limit))
    }

    fn classify(&self, error: ureq::Error, limit: usize) -> Failure {
        use ureq::Error::{
            BodyExceedsLimit, ConnectProxyFailed, ConnectionFailed, HostNotFound, Io,
        };
        let is_unsent = match &error {
            BodyExceedsLimit(_) => return Failure::TooLarge(limit),
            HostNotFound | ConnectionFailed | ConnectProxyFailed(_) => true,
            ureq::Error::Timeout(phase) => matches!(phase, Timeout::Resolve | Timeout::Connect),
            // No socket has an error of the kind `Other`, and a SOCKS proxy's refusal does.
            Io(error) if error.kind() == ErrorKind::Other => self.has_proxy,
            Io(error) => error.kind() == ErrorKind::ConnectionRefused,
            _ => false,
        };
        let mut why = match error {
            ureq::Error::Timeout(_) => "it did not answer in time".into(),
            Io(error) => error.to_string(),
            error => error.to_string(),
        };
        if self.has_proxy {
            why += ", through the proxy that the environment names";
        }
        if is_unsent { Failure::NotSent(why) } else { Failure::Unreachable(why) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_port_is_not_taken_for_port_80() {
        let new = |url| Client::new(url, Duration::ZERO);
        for url in ["127.0.0.1:300010", "http://localhost:3o001", "http://[::1]:-1/"] {
            assert!(new(url).unwrap_err().contains("the port"), "{url}");
        }
        assert!(new("http://[::1]:65535/").unwrap().is_loopback());
    }
}
