//! The names under which this server may be reached.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use url::{Host, Url};

pub struct Address {
    listening: SocketAddr,
    /// Its path ends in a slash.
    public: Option<Url>,
}

impl Address {
    pub fn new(listening: SocketAddr, mut public: Option<Url>) -> Self {
        if let Some(url) = &mut public {
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        }
        Self { listening, public }
    }

    /// Where the page is, ending in a slash.
    pub fn root(&self) -> Url {
        self.public.clone().unwrap_or_else(|| {
            let ip =
                if self.listening.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { self.listening.ip() };
            let address = SocketAddr::new(ip, self.listening.port());
            format!("http://{address}/").parse().expect("a socket address makes a valid URL")
        })
    }

    pub(super) fn base_path(&self) -> &str {
        self.public.as_ref().map_or("/", Url::path)
    }

    /// Whether `host`, a `Host` header, reached this server through its public HTTPS address.
    pub(super) fn is_secure(&self, host: &str) -> bool {
        self.public.as_ref().is_some_and(|public| public.scheme() == "https" && is_host_of(public, host))
    }

    /// Other names are refused, since anyone can point a name of their own at this machine.
    pub(super) fn knows_host(&self, host: &str) -> bool {
        let accepts = |ip: IpAddr| ip.is_loopback() || !self.listening.ip().is_loopback();
        let is_known = match parse_host(host) {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(ip)) => accepts(ip.into()),
            Some(Host::Ipv6(ip)) => accepts(ip.into()),
            None => false,
        };
        is_known || self.public.as_ref().is_some_and(|public| is_host_of(public, host))
    }

    /// Another port of the same machine is another origin.
    pub(super) fn knows_origin(&self, origin: &str, host: &str) -> bool {
        let is_same = origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host));
        is_same || self.public.as_ref().is_some_and(|public| public.origin().ascii_serialization() == origin)
    }
}

fn parse_host(header: &str) -> Option<Host> {
    Host::parse(header.parse::<axum::http::uri::Authority>().ok().filter(|_| !header.contains('@'))?.host()).ok()
}

fn is_host_of(url: &Url, header: &str) -> bool {
    parse_host(header) == url.host().map(|host| host.to_owned())
}
