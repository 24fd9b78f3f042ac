//! Who has sent a request, and what the server does for them.
//!
//! A connection from this machine proves little. A browser makes one for any page that it shows,
//! and a reverse proxy for anyone at all. Only the request's headers tell them from a user.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use antitb_routes::{Caller, OWN_SEARCH_TIME, Refusal};
use axum::http::header::{HOST, ORIGIN, REFERER, USER_AGENT};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Version};

/// A browser says here whose page has asked, and no page can change that.
const FETCH_SITE: &str = "sec-fetch-site";
/// Proxies add headers whose names start so.
const PROXY_HEADERS: [&str; 4] = ["forwarded", "x-forwarded-", "x-real-ip", "via"];

/// What the operator allows.
#[derive(Clone, Copy)]
pub struct Allowances {
    /// The longest search for the explorer, whoever asks. Without it only the machine's own users
    /// get searches.
    pub search_time: Option<Duration>,
    /// Whether the machine's own users may have the tables of four men built.
    pub building: bool,
}

/// What a server does for whom.
#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// Only this machine can connect.
    pub(super) is_on_loopback: bool,
    pub(super) allowed: Allowances,
}

impl Policy {
    /// Another site's page could not read the explorer's answers, and would only make it work.
    pub(super) fn admit(self, request: &Parts) -> Result<Caller, Refusal> {
        if is_from_another_site(&request.headers) {
            return Err(Refusal::forbidden("another site's page may ask only for /antichess"));
        }
        let is_own_user = self.is_on_loopback && is_from_own_user(request);
        let search_time = match self.allowed.search_time {
            Some(Duration::ZERO) => {
                Err("This server does not search: it was started with --time 0.")
            }
            Some(time) => Ok(time),
            None if is_own_user => Ok(OWN_SEARCH_TIME),
            None => Err("This server searches only for users of its own machine, on a loopback \
                         address. Started with --time 10, it searches for everyone."),
        };
        Ok(Caller { is_own_user, may_build: is_own_user && self.allowed.building, search_time })
    }
}

/// `none` stands for an address that the user has typed.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    headers.get(FETCH_SITE).is_some_and(|site| site != "same-origin" && site != "none")
}

pub(super) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn is_from_own_user(request: &Parts) -> bool {
    let peer = request.extensions.get::<SocketAddr>();
    let host = request.headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    peer.is_some_and(|peer| is_loopback(peer.ip()))
        && !is_relayed(request)
        && host.is_some_and(|host| is_loopback_name(&host) && is_own_page(&request.headers, &host))
}

/// By default nginx adds no header and sends our own name as the host. Before 1.29.7 it at least speaks
/// HTTP/1.0; since then only what a browser says of its page gives it away.
fn is_relayed(request: &Parts) -> bool {
    let is_proxys = |name: &str| PROXY_HEADERS.iter().any(|start| name.starts_with(start));
    request.version < Version::HTTP_11 || request.headers.keys().any(|key| is_proxys(key.as_str()))
}

/// Any other name is looked up in DNS, where its owner can point it at this machine.
fn is_loopback_name(host: &Authority) -> bool {
    let name = host.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    name.parse().is_ok_and(is_loopback) || name.rsplit('.').next() == Some("localhost")
}

/// Whether the page that has asked, if one has, came from `host`.
fn is_own_page(headers: &HeaderMap, host: &Authority) -> bool {
    let pages = Vec::from_iter([ORIGIN, REFERER].iter().filter_map(|name| headers.get(name)));
    let is_ours = |page: &str| {
        page.split('/').nth(2).is_some_and(|name| name.eq_ignore_ascii_case(host.as_str()))
    };
    // An old browser sends no `FETCH_SITE`, and a page can tell it to leave out the other two.
    let is_browser = headers.get(USER_AGENT).is_some_and(|a| a.as_bytes().starts_with(b"Mozilla/"));
    let is_hidden = is_browser && pages.is_empty() && !headers.contains_key(FETCH_SITE);
    !is_hidden && pages.iter().all(|page| page.to_str().is_ok_and(is_ours))
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    #[test]
    fn a_peer_on_another_machine_is_no_own_user_whatever_host_it_names() {
        let is_own = |peer: &str| {
            let peer: SocketAddr = peer.parse().unwrap();
            let request = Request::builder().header(HOST, "localhost").extension(peer);
            is_from_own_user(&request.body(()).unwrap().into_parts().0)
        };
        assert!(["127.0.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"].into_iter().all(is_own));
        assert!(!["192.0.2.1:1", "[::ffff:192.0.2.1]:1"].into_iter().any(is_own));
    }
}
