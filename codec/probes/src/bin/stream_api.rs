//! Every public function of `stream`, `io`, `storage` and `time`, with any arguments and in any
//! state. It is linked and never run.

#![no_std]
#![no_main]

use core::pin::pin;
use core::time::Duration;

use usot_codec::io::{Drain, Fill};
use usot_codec::storage::{Borrowed, Fixed, Storage};
use usot_codec::stream::*;
use usot_codec::time::Instant;
use usot_probes::{AnyPort, any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    values();
    packets();
    record_decoder(any());
    constructors();
    tables::<Fixed<16>>();
    tables::<Borrowed<'_>>();
    exit()
}

fn values() {
    keep(any::<&str>().parse::<SessionId>());
    keep((any::<Flags>().is_reset(), usize::from(any::<ActorIndex>())));
    keep(any::<Tolerance>().covers(any(), any()));
    keep((Record::new(any(), any()), any::<Record>().index(), any::<Record>().pose()));
    keep(any::<ProducerOptions>().with_tolerance(any()).with_refresh_packets(any()));
    keep(any::<&TrackerStats>().rejected());
    keep((Instant::from_micros(any()), Instant::from_millis(any()).as_micros()));
    keep((any::<Instant>().duration_since(any()), any::<Instant>() + any::<Duration>()));
}

fn packets() {
    keep((encode(any(), any(), any()), encode_to(any(), any(), &mut AnyPort)));
    keep((Packet::parse(any()), Packets::new(any())));
    let (packet, packets) = any::<(Packet<'_>, &mut Packets<'_>)>();
    keep((packet.header(), packet.records(), packet.as_bytes(), packet.offset()));
    keep((packets.next(), packets.stats()));
}

fn constructors() {
    keep((packet_len(any()), decoder_bytes(any()), tracker_bytes(any())));
    keep(producer_bytes(any()));
    keep((RecordDecoder::new(), FixedDecoder::<16>::new(), FixedTracker::<16>::new()));
    keep(FixedProducer::<16>::new(any()));
    keep(Decoder::new_in(Borrowed::new(any()), any()));
    keep(Tracker::new_in(Borrowed::new(any()), any()));
    keep(Producer::new_in(Borrowed::new(any()), any(), any()));
}

fn tables<S: Storage>() {
    decoder::<S>(any());
    tracker::<S>(any());
    producer::<S>(any());
}

fn catalog() -> impl Iterator<Item = Option<Pose>> + Clone {
    any::<&[Option<Pose>]>().iter().copied()
}

fn record_decoder(decoder: &mut RecordDecoder) {
    keep(decoder.decode(any()));
    keep(decoder.poll());
    keep((decoder.stats(), decoder.held()));
    fill(decoder);
}

fn decoder<S: Storage>(decoder: &mut Decoder<S>) {
    keep(decoder.decode(any()));
    keep(decoder.poll());
    keep((decoder.stats(), decoder.held(), decoder.capacity()));
    fill(decoder);
}

fn tracker<S: Storage>(table: &mut Tracker<S>) {
    keep((table.install(any(), catalog()), table.apply(any()), table.pose(any())));
    table.actors().for_each(keep);
    table.take_changes().for_each(keep);
    keep((table.status(), table.epoch(), table.stats(), table.capacity()));
    table.follow();
    table.invalidate();
}

fn producer<S: Storage>(producer: &mut Producer<S>) {
    keep((producer.install(any(), catalog()), producer.set(any(), any())));
    keep((producer.forget(any()), producer.sample(any())));
    keep((producer.epoch(), producer.stats(), producer.capacity()));
    producer.set_options(any());
    any::<&mut Producer<S>>().reconnect();
    any::<&mut Producer<S>>().invalidate();
    drain(any::<&mut Producer<S>>());
}

fn fill(machine: &mut impl Fill) {
    keep(machine.space());
    machine.filled(any());
    keep(machine.fill_from(&mut AnyPort));
    keep(pin!(machine.fill_from_async(&mut AnyPort)).poll(any()));
    machine.finish();
}

fn drain(machine: &mut impl Drain) {
    keep(machine.pending());
    machine.drained(any());
    keep(machine.drain_to(&mut AnyPort));
    keep(pin!(machine.drain_to_async(&mut AnyPort)).poll(any()));
}
