/// A queue of notifications that drops its oldest item when it is full, and counts those.
///
/// ```
/// use usot_codec::flow::Subscription;
///
/// let mut events = Subscription::<char, 2>::new();
/// "abc".chars().for_each(|event| events.push(event));
/// assert!(events.drain(10).eq(['b', 'c']));
/// assert_eq!(events.dropped(), 1);
/// ```
#[derive(Clone, Debug)]
pub struct Subscription<T, const N: usize = 64> {
    items: heapless::Deque<T, N>,
    dropped: u64,
}

/// The most items that one drain gives, so that a tick's work stays bounded.
const MAX_DRAIN: usize = 256;

impl<T, const N: usize> Subscription<T, N> {
    /// An empty queue. An `N` of 0 does not compile.
    pub const fn new() -> Self {
        Self { items: heapless::Deque::new(), dropped: 0 }
    }

    /// Adds an item.
    pub fn push(&mut self, item: T) {
        if self.items.is_full() {
            self.items.pop_front();
            self.dropped = self.dropped.saturating_add(1);
        }
        let _ = self.items.push_back(item);
    }

    /// Takes up to `max` items, and never more than 256, oldest first. Those that the iterator does
    /// not reach stay queued.
    pub fn drain(&mut self, max: usize) -> impl Iterator<Item = T> {
        core::iter::from_fn(|| self.items.pop_front()).take(max.min(MAX_DRAIN))
    }

    /// How many items have been lost since the queue was made.
    pub const fn dropped(&self) -> u64 {
        self.dropped
    }
}

impl<T, const N: usize> Default for Subscription<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
