use core::cell::{Cell, OnceCell};
use core::ops::Deref;

use crate::error::Error;

/// The memory that a [`Pending`] and its [`Resolver`] share, on one thread.
///
/// Both reach it through any pointer: a reference, or an `Rc` where there is a heap.
///
/// ```
/// use usot_codec::flow::Promise;
///
/// let promise = Promise::new();
/// let (pending, resolver) = Promise::split(&promise);
/// assert_eq!(pending.poll(), None);
/// resolver.resolve(Ok(7));
/// assert_eq!(pending.poll(), Some(Ok(&7)));
/// ```
#[derive(Debug)]
pub struct Promise<T> {
    result: OnceCell<Result<T, Error>>,
    is_cancelled: Cell<bool>,
}

impl<T> Promise<T> {
    /// Room for one result.
    pub const fn new() -> Self {
        Self { result: OnceCell::new(), is_cancelled: Cell::new(false) }
    }

    /// The half for the caller, and the half for the work. A promise serves one call.
    pub fn split<P: Deref<Target = Self> + Clone>(promise: P) -> (Pending<T, P>, Resolver<T, P>) {
        (Pending(promise.clone()), Resolver(promise))
    }
}

impl<T> Default for Promise<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// A result that comes later. Dropping it cancels the work.
#[derive(Debug)]
#[must_use = "dropping it cancels the work"]
pub struct Pending<T, P: Deref<Target = Promise<T>>>(P);

impl<T, P: Deref<Target = Promise<T>>> Pending<T, P> {
    /// `None` until the result is there, and then the same result for ever.
    pub fn poll(&self) -> Option<Result<&T, Error>> {
        Some(self.0.result.get()?.as_ref().map_err(|error| *error))
    }
}

impl<T, P: Deref<Target = Promise<T>>> Drop for Pending<T, P> {
    fn drop(&mut self) {
        self.0.is_cancelled.set(true);
    }
}

/// The duty to answer a [`Pending`]. Dropping it answers with [`Error::Internal`].
#[derive(Debug)]
pub struct Resolver<T, P: Deref<Target = Promise<T>>>(P);

impl<T, P: Deref<Target = Promise<T>>> Resolver<T, P> {
    /// Whether the caller has lost interest.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.get()
    }

    /// Gives the answer.
    pub fn resolve(self, result: Result<T, Error>) {
        let _ = self.0.result.set(result);
    }
}

impl<T, P: Deref<Target = Promise<T>>> Drop for Resolver<T, P> {
    fn drop(&mut self) {
        let _ = self.0.result.set(Err(Error::Internal("the work ended without an answer")));
    }
}
