//! The bodies of the fuzz target `pose`.

pub(crate) mod receiving;
pub(crate) mod sending;

use arbitrary::{Result, Unstructured};
use usot_codec::pose::{Beacon, FixedLink, SenderOptions, Usot};

use crate::promise::channel::Weather;
use crate::promise::sources::{Produced, Sent};
use crate::promise::{Trial, device, run};

/// Takes the input as the recipe of one trial, from end to end.
pub(crate) fn promise_holds(mut u: Unstructured<'_>) -> Result<()> {
    let (wire, mtu) = (u.int_in_range(0..=2)?, u.int_in_range(36..=256)?);
    let (burst, jitter_micros) = (u.int_in_range(1..=20)?, u.int_in_range(0..=30_000)?);
    // No outage may last as long as a sender has run, or a new start could not be told from the old.
    let worst = if wire == 2 { 0.01 } else { 0.1 };
    let mut share = |most: f64| u.arbitrary().map(|n: u8| f64::from(n) / 255.0 * most);
    let lost = share(6.0 * worst / f64::from(burst + 1))?;
    let (damaged, doubled, late) = (share(worst)?, share(0.3)?, share(worst)?);
    let weather = Weather { lost, damaged, doubled, late, burst, jitter_micros };
    let (actors, seconds) = (u.int_in_range(1..=5)?, u.int_in_range(7..=17)?);
    let trial = Trial { actors, seconds, weather, ..Trial::stormy(u.arbitrary::<u32>()?.into()) };
    let outcome = match wire {
        0 => {
            let mut source = Sent::new(SenderOptions::new().with_mtu(mtu));
            run(&trial, &mut source, &mut device(Beacon::new(), actors, true))
        }
        1 => run(&trial, &mut Produced::new(false), &mut device(Usot::new(), actors, false)),
        _ => {
            let link = FixedLink::<5>::new();
            run(&trial, &mut Produced::new(true), &mut device(link, actors, false))
        }
    };
    assert!(outcome.is_ok(), "{outcome:?} on wire {wire} at {mtu} in {trial:?}");
    Ok(())
}
