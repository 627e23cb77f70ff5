//! Every public function of `flow`, with any arguments. It is linked and never run.

#![no_std]
#![no_main]

use usot_codec::flow::*;
use usot_probes::{any, exit, keep};

#[cortex_m_rt::entry]
fn main() -> ! {
    keep((RateBudget::new(any(), any(), any()), HeldLimit::new(any(), any())));
    keep((any::<&RateBudget>().ready_at(any()), any::<&mut RateBudget>().spend(any(), any())));
    keep((any::<&mut HeldLimit>().acquire(any()), any::<&HeldLimit>().held()));
    any::<&mut HeldLimit>().release(any());

    keep((Backoff::new(any(), any()), any::<&mut Backoff>().fail(), any::<&Backoff>().failures()));
    any::<&mut Backoff>().reset();

    let (pending, resolver) = Promise::split(any::<&Promise<u32>>());
    keep((pending.poll(), resolver.is_cancelled()));
    resolver.resolve(any());
    keep(Promise::split(any::<&Promise<u32>>()));

    let events = any::<&mut Subscription<u32, 5>>();
    events.push(any());
    events.drain(any()).for_each(keep);
    keep(events.dropped());
    exit()
}
