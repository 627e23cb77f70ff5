//! Which proxy a plain HTTP request takes. The variables mean what they mean to curl.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};

/// `HTTPS_PROXY` is for TLS, and a CGI program gets `HTTP_PROXY` from its client.
const PROXY_VARIABLES: [&str; 3] = ["http_proxy", "all_proxy", "ALL_PROXY"];
const BYPASS_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// The proxy for `host`, and the variable that names it.
pub(crate) fn choose(
    host: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<(&'static str, Proxy)>, &'static str> {
    let first_set = |names: &[&'static str]| {
        names.iter().find_map(|&name| Some((name, variable(name).filter(|it| !it.is_empty())?)))
    };
    let (_, bypassed) = first_set(&BYPASS_VARIABLES).unwrap_or_default();
    let is_bypassed = bypassed.split([',', ' ']).any(|entry| covers(entry, host));
    let Some((name, url)) = first_set(&PROXY_VARIABLES).filter(|_| !is_bypassed) else {
        return Ok(None);
    };
    match Proxy::new(url.trim()) {
        Ok(proxy) if proxy.protocol() != ProxyProtocol::Https => Ok(Some((name, proxy))),
        _ => Err("its proxy, in http_proxy or ALL_PROXY, is neither http:// nor SOCKS"),
    }
}

/// An entry is `*`, a domain with all below it, an address, or a network such as `10.0.0.0/8`.
fn covers(entry: &str, host: &str) -> bool {
    let Ok(address) = host.parse() else {
        let [domain, host] =
            [entry, host].map(|it| format!(".{}", it.trim_matches('.').to_lowercase()));
        return entry == "*" || host.ends_with(&domain);
    };
    let (network, prefix) = entry.split_once('/').unwrap_or((entry, "128"));
    let differing = match (address, network.parse()) {
        (IpAddr::V4(a), Ok(IpAddr::V4(b))) => u128::from(a.to_bits() ^ b.to_bits()) << 96,
        (IpAddr::V6(a), Ok(IpAddr::V6(b))) => a.to_bits() ^ b.to_bits(),
        _ => return entry == "*",
    };
    prefix.parse().is_ok_and(|prefix: u32| differing.leading_zeros() >= prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(host: &str, set: &[(&str, &str)]) -> Result<Option<&'static str>, &'static str> {
        let variable = |name: &str| set.iter().find(|it| it.0 == name).map(|it| it.1.into());
        choose(host, variable).map(|proxy| proxy.map(|(name, _)| name))
    }

    #[test]
    fn only_the_variables_for_plain_http_count() {
        let [tls, upper, all, lower] =
            ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "http_proxy"].map(|it| (it, "p:1"));
        assert_eq!(chosen("lab", &[tls, upper]), Ok(None));
        assert_eq!(chosen("lab", &[tls, all, ("http_proxy", "")]), Ok(Some("ALL_PROXY")));
        assert_eq!(chosen("lab", &[all, lower]), Ok(Some("http_proxy")));
        assert!(chosen("lab", &[("ALL_PROXY", "https://p")]).is_err());
    }

    #[test]
    fn no_proxy_takes_domains_addresses_and_networks() {
        let set =
            [("ALL_PROXY", "p:1"), ("NO_PROXY", "Lab.test, .home,10.1.0.0/16,192.0.2.7,fd00::/8,")];
        for host in ["lab.test", "pc.lab.test", "home", "10.1.9.9", "192.0.2.7", "fd12::1"] {
            assert_eq!(chosen(host, &set), Ok(None), "{host}");
        }
        for host in ["matlab.test", "10.2.0.1", "192.0.2.70", "fe80::1"] {
            assert_eq!(chosen(host, &set), Ok(Some("ALL_PROXY")), "{host}");
        }
        assert_eq!(chosen("10.2.0.1", &[set[0], ("no_proxy", "*")]), Ok(None));
    }
}
