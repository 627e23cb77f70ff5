//! Every public function of `feed`, with any arguments. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::feed::*;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep((any::<Kind>().name(), Kind::from_name(any())));
    let message = any::<Message<'_>>();
    keep((Message::parse(any()), message.header(), message.attachments(any::<&[&str]>())));
    message.payloads().for_each(keep);
    let attachments = any::<Attachments<'_>>();
    keep((
        attachments.get(any()),
        attachments.picture(),
        attachments.audio(),
        attachments.spikes(),
    ));
    keep((message_len(any(), any()), encode(any(), any(), any())));
    keep(encode_with(any(), any(), |piece| {
        keep(piece);
        any::<Result<(), MessageError>>()
    }));
    keep((
        Picture::new(any()),
        any::<Picture<'_>>().rows(),
        any::<Picture<'_>>().pixel(any(), any()),
    ));
    keep(Audio::new(any()));
    any::<Audio<'_>>().frames().for_each(keep);
    let spikes = Spikes::new(any());
    keep((
        spikes.get(any()),
        spikes.count(),
        usot_codec::error::Error::from(any::<MessageError>()),
    ));
    spikes.fired().for_each(keep);
    exit()
}
