//! The address policy for connections that the server makes on a user's behalf, which could otherwise reach the
//! server's own network.

use std::io;
use std::net::IpAddr;

use ipnet::IpNet;
use url::Url;

/// All public IPv6 addresses are in `2000::/3`, which excludes the forms that embed an IPv4 address.
const PUBLIC: &str = "0.0.0.0/0 2000::/3";
const RESERVED: &str = "
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
    2001::/23 2001:db8::/32 2002::/16 3fff::/20";

/// Both variants must give a user the same message, so that they cannot discover internal host names.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("failed to resolve the host")]
    Resolve(#[from] io::Error),
    #[error("the host has a non-public address")]
    NotPublic,
}

/// Connect only to the returned addresses: a second DNS query could return others.
pub async fn resolve_public_addresses(host: &str, port: u16) -> Result<Vec<IpAddr>, Error> {
    let resolved = tokio::net::lookup_host(format!("{host}:{port}")).await?;
    let addresses = Vec::from_iter(resolved.map(|address| address.ip()));
    if !addresses.is_empty() && addresses.iter().all(is_public) { Ok(addresses) } else { Err(Error::NotPublic) }
}

/// Whether `hosts`, a comma-separated list of `host[:port]`, contains the origin of `url`. An entry without a port
/// matches the scheme's default port.
pub fn is_listed(url: &Url, hosts: &str) -> bool {
    let mut listed = hosts.split(',').flat_map(|host| Url::parse(&format!("{}://{}", url.scheme(), host.trim())));
    listed.any(|listed| listed.origin() == url.origin())
}

fn is_public(address: &IpAddr) -> bool {
    let is_within = |networks: &str| {
        networks.split_whitespace().any(|network| network.parse::<IpNet>().expect("valid CIDR").contains(address))
    };
    is_within(PUBLIC) && !is_within(RESERVED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_on_the_internet_are_public() {
        let internal = "0.0.0.0 10.1.2.3 100.100.100.200 127.8.8.8 169.254.169.254 172.31.255.255 192.168.0.1 224.0.0.1 \
            255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:8.8.8.8 64:ff9b::a00:1 2002:a00:1:: fd00:ec2::254 fe80::1 ff02::1";
        let public = "1.1.1.1 100.128.0.1 172.32.0.1 223.255.255.255 2001:4860::1 2606:4700::1";
        for (addresses, expected) in [(internal, false), (public, true)] {
            for address in addresses.split(' ') {
                assert_eq!(is_public(&address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn a_listed_host_allows_only_its_own_name_and_port() {
        let listed = |url| is_listed(&Url::parse(url).unwrap(), "Git.example, other.example:8443");
        assert_eq!(
            ["https://git.example/a", "http://u:p@git.example/a", "https://other.example:8443/"].map(listed),
            [true; 3]
        );
        let others = [
            "https://git.example:22/",
            "https://a.git.example/",
            "https://git.example@a.example/",
            "https://other.example/",
        ];
        assert_eq!(others.map(listed), [false; 4]);
    }
}
