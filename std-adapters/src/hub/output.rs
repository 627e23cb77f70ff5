//! Where a hub writes.

use std::fmt;
use std::num::NonZeroU8;
use std::str::FromStr;

use usot_alloc::pose::{Encoding, Key, RelayOptions};

use crate::transport::{Endpoint, parse_baud};

/// A datagram of a wire that has no frames of its own fits an Ethernet frame.
const DATAGRAM_LEN: usize = 1400;
const LIVE_REFRESH: u16 = 60;

/// An [`Endpoint`] to write to, and what holds for it alone.
///
/// A live one takes `?as=WIRE`, `?mtu=BYTES`, `?baud=N` and `?key=FILE`, joined by `&`.
/// A multicast group takes `?interface=ADDRESS` too, MAVLink `?system=ID`, and viewers `?origin=URL`.
///
/// ```
/// use usot_std::pose::{Encoding, Output};
///
/// let radio: Output = "tcp://bridge.local:23?as=beacon&mtu=32&baud=57600".parse()?;
/// assert_eq!((radio.encoding, radio.mtu, radio.baud), (Some(Encoding::Beacon), Some(32), Some(57_600)));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// Where the bytes go.
    pub endpoint: Endpoint,
    /// The wire, whatever the relay's options say.
    pub encoding: Option<Encoding>,
    /// The most bytes in a frame of the beacon or in a datagram, likewise.
    pub mtu: Option<usize>,
    /// Writes no faster than a serial line of this speed carries. A serial port always has one.
    pub baud: Option<u32>,
    /// The key, whatever the relay's options say.
    pub key: Option<Key>,
    /// The system id of MAVLink's vehicle, likewise.
    pub system: Option<NonZeroU8>,
    /// A site whose pages may watch a `foxglove://` output, beside the viewers' own and local ones.
    pub origin: Option<String>,
    /// A file that exists may be overwritten.
    pub overwrites: bool,
    /// A file is [staged](crate::transport::Sink::staged) until the hub has ended.
    pub is_staged: bool,
}

impl From<Endpoint> for Output {
    fn from(endpoint: Endpoint) -> Self {
        let baud = if let Endpoint::Serial { baud, .. } = endpoint { Some(baud) } else { None };
        Self {
            endpoint,
            encoding: None,
            mtu: None,
            baud,
            key: None,
            system: None,
            origin: None,
            overwrites: false,
            is_staged: false,
        }
    }
}

impl FromStr for Output {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (text, key) = crate::key::take_setting(text).map_err(|error| error.to_string())?;
        Ok(Self { key, ..Self::parse(&text)? })
    }
}

impl Output {
    fn parse(text: &str) -> Result<Self, String> {
        let parse = |text: &str| text.parse::<Endpoint>().map_err(|error| error.to_string());
        let live = text
            .rsplit_once('?')
            .filter(|(address, _)| parse(address).is_ok_and(|it| it.is_live()));
        // A pipe's name may have a question mark of its own.
        let Some((address, query)) =
            live.filter(|(it, query)| !it.starts_with("pipe:") || query.contains('='))
        else {
            return parse(text).map(Self::from);
        };
        let mut output = Self::from(parse(address)?);
        for setting in query.split('&') {
            let mtu = setting.strip_prefix("mtu=").and_then(|bytes| bytes.parse().ok());
            if let Some(wire) = setting.strip_prefix("as=") {
                output.encoding = Some(wire.parse().map_err(|it| format!("?as: {it}"))?);
            } else if let Some(bytes @ 1..) = mtu {
                output.mtu = Some(bytes);
            } else if let Some(baud) = parse_baud(setting) {
                output.baud = Some(baud);
            } else if let Some(id) = setting.strip_prefix("system=") {
                output.system = Some(id.parse().map_err(|_| "?system: expected 1 to 255")?);
            } else if let Some(site) = setting.strip_prefix("origin=") {
                output.origin = Some(site.trim_end_matches('/').into());
            } else if setting.starts_with("interface=") && output.is_datagrams() {
                output.endpoint = parse(&format!("{address}?{setting}"))?;
            } else {
                return Err(format!(
                    "expected ?as=WIRE, ?mtu=BYTES, ?baud=N or ?key=FILE, not {setting:?}"
                ));
            }
        }
        if let (Endpoint::Serial { baud, .. }, Some(named)) = (&mut output.endpoint, output.baud) {
            *baud = named;
        }
        Ok(output)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.endpoint.fmt(f)
    }
}

impl Output {
    /// The wire, where `general` is the one asked for all outputs. By default a live one gets
    /// the beacon, and a file raw USOT.
    pub fn encoding_or(&self, general: Option<Encoding>) -> Encoding {
        let usual = if self.endpoint.is_live() { Encoding::Beacon } else { Encoding::Usot };
        self.encoding.or(general).unwrap_or(usual)
    }

    /// `options`, as they hold here. A wire that may lose bytes is refreshed by default.
    pub(super) fn adapt(&self, mut options: RelayOptions) -> RelayOptions {
        options.encoding = self.encoding.unwrap_or(options.encoding);
        options.key = self.key.or(options.key);
        options.mtu = self.mtu.or(options.mtu);
        options.mavlink_system = self.system.unwrap_or(options.mavlink_system);
        let is_framed = options.encoding != Encoding::Usot && self.endpoint.is_live();
        let may_lose = is_framed || self.baud.is_some() || self.is_datagrams();
        options.refresh.get_or_insert(if may_lose { LIVE_REFRESH } else { 0 });
        options
    }

    /// A setting of this output that means nothing on that wire.
    pub(super) fn useless_setting(&self, encoding: Encoding) -> Option<&'static str> {
        let is_for_viewers = matches!(self.endpoint, Endpoint::Foxglove(_));
        let settings = [
            ("?as=", self.encoding.is_some() && is_for_viewers),
            ("?origin=", self.origin.is_some() && !is_for_viewers),
            ("?baud=", self.baud.is_some() && is_for_viewers),
            (
                "?system=",
                self.system.is_some() && (is_for_viewers || encoding != Encoding::Mavlink),
            ),
            ("?mtu=", self.mtu.is_some() && (is_for_viewers || encoding.is_foreign())),
        ];
        settings.into_iter().find_map(|(setting, is_useless)| is_useless.then_some(setting))
    }

    pub(super) const fn is_datagrams(&self) -> bool {
        matches!(self.endpoint, Endpoint::Udp(_))
    }

    /// How much goes in one datagram. A frame of the beacon goes alone, unless there is room for more.
    pub(super) fn datagram_len(&self, options: Option<&RelayOptions>) -> Option<usize> {
        let mtu = options.and_then(|options| options.mtu).or(self.mtu);
        self.is_datagrams().then_some(match options.map(|options| options.encoding) {
            Some(wire) if wire.is_foreign() => DATAGRAM_LEN,
            Some(Encoding::Beacon) => mtu.unwrap_or(250),
            _ => mtu.unwrap_or(DATAGRAM_LEN),
        })
    }
}
