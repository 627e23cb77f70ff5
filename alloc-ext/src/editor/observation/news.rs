//! The events that wait to be read.

use alloc::string::String;

use crate::editor::{Catalog, Event, Fallback, Staleness, WorldKind};
use crate::flow::Subscription;
use crate::stream::Epoch;

#[derive(Debug)]
pub(super) struct News {
    pub(super) queue: Subscription<Event>,
    folds_churn: bool,
    /// The world of the last catalog that was announced, unless trouble has been since.
    announced: Option<(String, WorldKind)>,
    has_told_of_churn: bool,
}

impl News {
    pub(super) fn new(folds_churn: bool) -> Self {
        Self { queue: Subscription::new(), folds_churn, announced: None, has_told_of_churn: false }
    }

    pub(super) fn push(&mut self, event: Event) {
        match event {
            Event::Stale(Staleness::Reset) | Event::Polling(Fallback::Storm(Staleness::Reset))
                if self.folds_churn =>
            {
                return;
            }
            Event::Stale(_) | Event::Polling(_) => self.announced = None,
            _ => {}
        }
        self.queue.push(event);
    }

    pub(super) fn announce(&mut self, epoch: Epoch, catalog: &Catalog) {
        let world = (catalog.map_path.clone(), catalog.world_kind);
        if !self.folds_churn || self.announced.as_ref() != Some(&world) {
            self.announced = Some(world);
            self.queue.push(Event::Catalog { epoch, actors: catalog.actors.len() });
        } else if !core::mem::replace(&mut self.has_told_of_churn, true) {
            self.queue.push(Event::Churn);
        }
    }
}
