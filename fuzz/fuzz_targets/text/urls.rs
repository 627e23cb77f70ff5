//! URLs and tokens. A client connects only when it is polled or asked, which these never are.

use usot_std::{feed, world};

/// Whether what stands before the path names a host, no user, and no port but a number.
fn has_plain_authority(url: &str) -> bool {
    let Some((_, rest)) = url.trim().split_once("://") else { return false };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let (host, has_sound_port) = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, port.parse::<u16>().is_ok()),
        _ => (authority, true),
    };
    !host.is_empty() && !host.contains('@') && has_sound_port
}

pub(crate) fn hold(text: &str) {
    let is_taken = feed::Client::new(text, Default::default()).is_ok()
        | world::Client::new(text, Default::default()).is_ok();
    assert!(!is_taken || has_plain_authority(text));

    let fits_a_header = text.trim().chars().all(|c| c == ' ' || c.is_ascii_graphic());
    assert_eq!(text.parse::<world::Token>().is_ok(), fits_a_header && !text.trim().is_empty());
}
