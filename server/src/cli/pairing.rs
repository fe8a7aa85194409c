//! The QR code that signs a phone in.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use url::Url;

/// From the fixed part of the palette, which themes leave alone: a camera needs dark on light.
const BLACK_ON_WHITE: &str = "\x1b[38;5;16;48;5;231m";
const RESET: &str = "\x1b[0m";
/// How the names of container bridges and tunnels begin. A phone is seldom on those networks.
const VIRTUAL_INTERFACES: [&str; 8] = ["docker", "br-", "bridge", "veth", "virbr", "vmnet", "tun", "utun"];

/// `link` is the address that was printed. On loopback no phone can connect, and nothing is shown.
pub(super) fn print(listening: SocketAddr, link: &Url) {
    if listening.ip().is_loopback() {
        return;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let usable = interfaces.filter(|interface| interface.is_oper_up() && !interface.is_link_local());
    let lan = lan_address(usable.map(|interface| (interface.ip(), interface.name)), listening.ip());
    let text = match link_for_phone(link, lan) {
        Some(link) => format!("On a phone, scan this or open {link}\n{}", draw(&link).unwrap_or_default()),
        None => "This machine has no network address that a phone could open.\n".into(),
    };
    // A script may have read the first line and closed the pipe.
    let _ = std::io::stdout().write_all(text.as_bytes());
}

/// The address most likely to be on the same network as a phone.
fn lan_address(interfaces: impl Iterator<Item = (IpAddr, String)>, listening: IpAddr) -> Option<IpAddr> {
    let unlikelihood = |(ip, name): &(IpAddr, String)| {
        let is_private = matches!(ip, IpAddr::V4(ip) if ip.is_private());
        (VIRTUAL_INTERFACES.iter().any(|prefix| name.starts_with(prefix)), ip.is_ipv6(), !is_private)
    };
    let reachable = interfaces.filter(|(ip, _)| !ip.is_loopback() && (ip.is_ipv4() || listening.is_ipv6()));
    Some(reachable.min_by_key(unlikelihood)?.0)
}

fn link_for_phone(link: &Url, lan: Option<IpAddr>) -> Option<Url> {
    let mut link = link.clone();
    if matches!(link.host_str(), Some("127.0.0.1" | "[::1]" | "localhost")) {
        link.set_ip_host(lan?).ok()?;
    }
    Some(link)
}

/// None when the link is too long for a QR code.
fn draw(link: &Url) -> Option<String> {
    let code = QrCode::with_error_correction_level(link.as_str(), EcLevel::L).ok()?;
    Some(code.render::<Dense1x2>().build().lines().map(|line| format!("{BLACK_ON_WHITE}{line}{RESET}\n")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phone_gets_the_home_network_before_bridges_and_public_addresses() {
        let interfaces = [
            ("127.0.0.1", "lo"),
            ("172.17.0.1", "docker0"),
            ("2001:db8::1", "eth0"),
            ("203.0.113.9", "eth0"),
            ("192.168.1.20", "wlan0"),
        ];
        let among_first = |count: usize, listening: &str| {
            let interfaces = interfaces[..count].iter().map(|&(ip, name)| (ip.parse().unwrap(), name.to_owned()));
            lan_address(interfaces, listening.parse().unwrap()).map(|ip| ip.to_string())
        };
        assert_eq!(among_first(5, "0.0.0.0").unwrap(), "192.168.1.20");
        assert_eq!(among_first(4, "::").unwrap(), "203.0.113.9");
        assert_eq!(among_first(3, "::").unwrap(), "2001:db8::1");
        assert_eq!(among_first(3, "0.0.0.0").unwrap(), "172.17.0.1");
        assert_eq!(among_first(1, "0.0.0.0"), None);
    }

    #[test]
    fn only_a_loopback_host_is_replaced() {
        let for_phone = |link: &str, lan: Option<&str>| {
            link_for_phone(&link.parse().unwrap(), lan.map(|ip| ip.parse().unwrap())).map(String::from)
        };
        assert_eq!(
            for_phone("http://127.0.0.1:7420/?token=t", Some("10.0.0.2")).unwrap(),
            "http://10.0.0.2:7420/?token=t"
        );
        assert_eq!(for_phone("https://example.com/a/?token=t", None).unwrap(), "https://example.com/a/?token=t");
        assert_eq!(for_phone("http://127.0.0.1:7420/?token=t", None), None);
    }
}
