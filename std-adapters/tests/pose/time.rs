//! One steady clock, whatever a file's own does.

use usot_std::pose::{Level, Step, Timeline};

use crate::host::{at, packet};

/// The time of each packet in milliseconds, and the level that they leave.
fn played(steps: impl IntoIterator<Item = Step>) -> (Vec<u64>, Level) {
    let (mut timeline, mut level, mut times) = (Timeline::new(), Level::new(), Vec::new());
    steps.into_iter().for_each(|step| timeline.push(step, 0, None));
    timeline.finish();
    while let Some(timed) = timeline.pop() {
        let _ = level.take(&timed);
        times.extend(
            matches!(timed.step, Step::Packet(..)).then_some(timed.time.as_micros() / 1000),
        );
    }
    (times, level)
}

fn times_of(clocks: &[u64]) -> Vec<u64> {
    played((0..).zip(clocks).map(|(sequence, &clock)| packet(0, sequence, clock, &[]))).0
}

#[test]
fn one_bad_timestamp_moves_nothing_else() {
    for bad in [0, 4_999_000, 9_000_000] {
        assert_eq!(
            times_of(&[5_000_000, 5_000_020, bad, 5_000_060, 5_000_080]),
            [0, 20, 40, 60, 80]
        );
    }
    assert_eq!(times_of(&[0, 5244, 5276, 5308]), [0, 32, 64, 96]);
}

#[test]
fn a_real_pause_is_kept_and_a_step_back_is_not() {
    assert_eq!(times_of(&[100, 120, 9120, 9140]), [0, 20, 9020, 9040]);
    assert_eq!(times_of(&[0, 3000, 6000]), [0, 3000, 6000]);
    assert_eq!(times_of(&[9000, 9020, 100, 120]), [0, 20, 40, 60]);
}

#[test]
fn an_old_packet_that_comes_again_is_refused_and_takes_no_time() {
    let (times, level) = played([1, 2, 3, 1, 4].map(|n| packet(0, n, 20 * n, &[(0, n as f64)])));
    assert_eq!((times, level.stats().rejected), (vec![0, 20, 40, 40, 60], 1));
}

#[test]
fn a_sender_that_starts_again_with_the_same_epoch_loses_none_of_its_packets() {
    for interval in [0, 33] {
        let boot = |x: f64| {
            (0..30).map(move |n| {
                packet(
                    0,
                    n,
                    interval * n,
                    &[(0, x + n as f64), (1, x)][..if n == 0 { 2 } else { 1 }],
                )
            })
        };
        let (times, level) = played(boot(100.0).chain(boot(500.0)));
        assert_eq!(times, Vec::from_iter((0..60).map(|n| interval * n)));
        assert_eq!(
            (level.find("0").unwrap().last_pose(), level.find("1").unwrap().last_pose()),
            (Some(at(529.0)), Some(at(500.0)))
        );
        assert_eq!((level.stats().packets, level.stats().rejected), (60, 0));
    }
}
