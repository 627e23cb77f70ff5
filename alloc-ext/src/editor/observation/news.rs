//! The events that wait to be read.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::mem::{replace, take};

use crate::editor::{Actor, Catalog, Event, Fallback, Staleness, WorldKind};
use crate::flow::Subscription;
use crate::stream::Epoch;

#[derive(Debug)]
pub(super) struct News {
    pub(super) queue: Subscription<Event>,
    folds_churn: bool,
    /// The world of the last catalog that was announced, unless trouble has been since.
    announced: Option<(String, WorldKind)>,
    has_told_of_churn: bool,
    has_told_of_scale: bool,
    /// The editor has dropped a catalog since the last one came.
    was_reset: bool,
}

impl News {
    pub(super) fn new(folds_churn: bool) -> Self {
        Self {
            queue: Subscription::new(),
            folds_churn,
            announced: None,
            has_told_of_churn: false,
            has_told_of_scale: false,
            was_reset: false,
        }
    }

    pub(super) fn push(&mut self, event: Event) {
        self.was_reset |= event == Event::Stale(Staleness::Reset);
        match event {
            Event::Stale(Staleness::Reset | Staleness::Incomplete)
            | Event::Polling(Fallback::Storm(Staleness::Reset))
                if self.folds_churn =>
            {
                return;
            }
            Event::Stale(_) | Event::Polling(_) => self.announced = None,
            _ => {}
        }
        self.queue.push(event);
    }

    pub(super) fn announce(&mut self, epoch: Epoch, catalog: &Catalog, last: Option<&Catalog>) {
        let world = (catalog.map_path.clone(), catalog.world_kind);
        let is_folded = self.folds_churn && self.announced.as_ref() == Some(&world);
        if !is_folded {
            self.announced = Some(world);
            self.queue.push(Event::Catalog { epoch, actors: catalog.actors.len() });
        }
        let was_reset = take(&mut self.was_reset);
        match last.filter(|_| was_reset).and_then(|last| resized(last, catalog)) {
            Some(actor) if !replace(&mut self.has_told_of_scale, true) => {
                self.queue.push(Event::Rescaled(actor.label().into()));
            }
            Some(_) => {}
            // Snapshots take over from a stream with a catalog of their own, which is no news.
            None if self.has_told_of_scale
                && last.is_some_and(|it| have_same_actors(it, catalog)) => {}
            None if is_folded && !replace(&mut self.has_told_of_churn, true) => {
                self.queue.push(Event::Churn);
            }
            None => {}
        }
    }
}

fn by_path(catalog: &Catalog) -> BTreeMap<&str, &Actor> {
    catalog.actors.iter().map(|actor| (actor.path.as_str(), actor)).collect()
}

fn have_same_actors(last: &Catalog, next: &Catalog) -> bool {
    by_path(last).into_keys().eq(by_path(next).into_keys())
}

/// A catalog has no scale. But if no actor has come or gone, the likely cause of a new one is the
/// actor whose box has changed most, though it has not turned.
fn resized<'a>(last: &Catalog, next: &'a Catalog) -> Option<&'a Actor> {
    let before = have_same_actors(last, next).then(|| by_path(last))?;
    let size = |actor: &Actor| actor.bounds.extent.iter().sum::<f64>();
    let changes = next.actors.iter().filter_map(|actor| {
        let before = before.get(actor.path.as_str())?;
        let change = (size(actor) / size(before) - 1.0).abs();
        (before.pose.rotation == actor.pose.rotation && change > 1e-4).then_some((change, actor))
    });
    changes.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, actor)| actor)
}
