//! Criterion, with each case's time handed back so that one run can print ratios.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;

pub(crate) struct Bench {
    criterion: Criterion,
    figures: Vec<String>,
}

impl Bench {
    pub(crate) fn new() -> Self {
        let criterion = Criterion::default()
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(500))
            .sample_size(30)
            .nresamples(2000)
            .configure_from_args();
        Self { criterion, figures: Vec::new() }
    }

    /// The time of `work` in nanoseconds, or NaN if the case was filtered out. It is that of the
    /// batch at the first decile, since other load on the machine only ever adds time.
    pub(crate) fn time<T>(&mut self, name: &str, mut work: impl FnMut() -> T) -> f64 {
        self.batches(name, |rounds| {
            let start = Instant::now();
            for _ in 0..rounds {
                black_box(work());
            }
            start.elapsed()
        })
    }

    /// Like [`time`](Self::time), for work that does its own set-up and then starts the clock.
    pub(crate) fn time_after(&mut self, name: &str, mut work: impl FnMut(&mut dyn FnMut())) -> f64 {
        let mut once = |_| {
            let mut start = Instant::now();
            work(&mut || start = Instant::now());
            start.elapsed()
        };
        self.batches(name, |rounds| (0..rounds).map(&mut once).sum())
    }

    fn batches(&mut self, name: &str, mut run: impl FnMut(u64) -> Duration) -> f64 {
        let mut batches = Vec::new();
        self.criterion.bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| {
                let elapsed = run(rounds);
                batches.push(elapsed.as_secs_f64() * 1e9 / rounds as f64);
                elapsed
            });
        });
        batches.sort_by(f64::total_cmp);
        batches.get(batches.len() / 10).copied().unwrap_or(f64::NAN)
    }

    /// The fastest copy of `len` bytes among several distances between the buffers, since an
    /// unlucky distance can slow it many times.
    pub(crate) fn memcpy(&mut self, len: usize) -> f64 {
        const PAGE: usize = 4096;
        let span = len.next_multiple_of(PAGE);
        let mut memory = vec![1u8; 2 * (span + PAGE)];
        let start = memory.as_ptr().align_offset(PAGE);
        let (from, to) = memory[start..].split_at_mut(span);
        let copy = |offset: usize| {
            self.time(&format!("memcpy/{len} bytes/+{offset}"), || {
                black_box(&mut to[offset..offset + len]).copy_from_slice(black_box(&from[..len]));
            })
        };
        [0, 64, 1040, 2048, 3968].map(copy).into_iter().fold(f64::NAN, f64::min)
    }

    pub(crate) fn report(&mut self, name: &str, value: f64, unit: &str) {
        if !value.is_nan() {
            self.figures.push(format!("{name:<52}{value:>9.2} {unit}"));
        }
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        println!("{}", self.figures.join("\n"));
    }
}
