//! Who is who across a level's tables, and what each step of a source changes for them.

use std::collections::HashMap;
use std::time::Duration;

use crate::editor::{Actor, Level};
use crate::stream::{ActorIndex, Epoch, Pose, Record, Status};

pub(crate) struct Identity {
    /// The same for one actor throughout, as far as that can be known.
    pub(crate) key: String,
    /// As the latest catalog has it.
    pub(crate) actor: Option<Actor>,
}

impl Identity {
    pub(crate) fn label(&self) -> &str {
        self.actor.as_ref().map_or(&self.key, |actor| &actor.display_name)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// Counts the actors in the order of their first samples.
    pub(crate) member: usize,
    pub(crate) index: ActorIndex,
    pub(crate) pose: Pose,
    /// It came with a table, and not in a packet.
    pub(crate) is_listed: bool,
    /// The actor was known all the time since its sample before.
    pub(crate) is_continuous: bool,
}

pub(crate) enum Change {
    Sample(Sample),
    /// This member's pose is no longer known.
    Lost(usize),
}

#[derive(Clone, Copy, Default)]
struct Member {
    is_known: bool,
    is_listed: bool,
    pose: Pose,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Unseen,
    LeftOut,
    Of(u32),
}

/// A catalog can be installed again under the same epoch, and then only its address tells.
#[derive(Clone, Copy, PartialEq)]
struct Table {
    epoch: Option<Epoch>,
    catalog: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Roster {
    pub(crate) identities: Vec<Identity>,
    members: Vec<Member>,
    by_key: HashMap<String, u32>,
    /// By index in the live table.
    places: Vec<Place>,
    table: Option<Table>,
    table_time: Duration,
}

fn live_table(level: &Level) -> Option<Table> {
    let catalog = level.catalog().map(|catalog| std::ptr::from_ref(catalog).addr());
    (level.status() == Status::Live).then(|| Table { epoch: level.tracker().epoch(), catalog })
}

impl Roster {
    pub(crate) fn is_new_table(&self, level: &Level) -> bool {
        live_table(level).is_some_and(|table| Some(table) != self.table)
    }

    /// Tells what has changed, now that `level` has been given `moved`.
    pub(crate) fn update(
        &mut self,
        level: &Level,
        moved: &[Record],
        time: Duration,
        is_chosen: impl Fn(ActorIndex) -> bool,
        mut tell: impl FnMut(Change),
    ) {
        let (before, table) = (self.table, live_table(level));
        if table != before {
            self.table = table;
            self.table_time = time;
            // Only names carry an actor from one table into the next.
            let is_seamless = before.zip(table).is_some_and(|(before, table)| {
                let session = |table: Table| table.catalog.and(table.epoch).map(|it| it.session);
                session(table).is_some() && session(table) == session(before)
            });
            return self.change_table(level, is_seamless, moved.is_empty(), is_chosen, tell);
        }
        let is_time_of_table = time == self.table_time;
        for record in moved.iter().filter(|_| table.is_some()) {
            let Some(member) = self.member(level, record.index(), &is_chosen) else { continue };
            let (known, pose) = (&mut self.members[member], record.pose());
            let is_repeat = is_time_of_table && known.is_listed && known.pose == pose;
            let is_continuous = known.is_known;
            *known = Member { is_known: true, is_listed: false, pose };
            if !is_repeat {
                let index = record.index();
                tell(Change::Sample(Sample {
                    member,
                    index,
                    pose,
                    is_listed: false,
                    is_continuous,
                }));
            }
        }
    }

    fn change_table(
        &mut self,
        level: &Level,
        is_seamless: bool,
        is_listed: bool,
        is_chosen: impl Fn(ActorIndex) -> bool,
        mut tell: impl FnMut(Change),
    ) {
        let before = std::mem::take(&mut self.places);
        let before = before.into_iter().filter_map(|place| match place {
            Place::Of(member) => Some(member as usize),
            Place::Unseen | Place::LeftOut => None,
        });
        let mut listed = Vec::new();
        for record in level.tracker().actors().filter(|_| level.status() == Status::Live) {
            listed.extend(self.member(level, record.index(), &is_chosen).map(|it| (it, record)));
        }
        let mut staying: Vec<_> = listed.iter().map(|(member, _)| *member).collect();
        staying.sort_unstable();
        for member in before.filter(|it| !is_seamless || staying.binary_search(it).is_err()) {
            if std::mem::take(&mut self.members[member].is_known) {
                tell(Change::Lost(member));
            }
        }
        for (member, record) in listed {
            let (known, index, pose) = (&mut self.members[member], record.index(), record.pose());
            let is_continuous = known.is_known;
            if !is_continuous || known.pose != pose {
                *known = Member { is_known: true, is_listed, pose };
                tell(Change::Sample(Sample { member, index, pose, is_listed, is_continuous }));
            }
        }
    }

    #[inline]
    fn member(
        &mut self,
        level: &Level,
        index: ActorIndex,
        is_chosen: impl Fn(ActorIndex) -> bool,
    ) -> Option<usize> {
        match self.places.get(usize::from(index)) {
            Some(Place::Of(member)) => Some(*member as usize),
            Some(Place::LeftOut) => None,
            Some(Place::Unseen) | None => self.meet(level, index, is_chosen(index)),
        }
    }

    #[cold]
    fn meet(&mut self, level: &Level, index: ActorIndex, is_chosen: bool) -> Option<usize> {
        let at = usize::from(index);
        self.places.resize(self.places.len().max(at + 1), Place::Unseen);
        self.places[at] = Place::LeftOut;
        if !is_chosen {
            return None;
        }
        let actor = level.catalog().and_then(|catalog| catalog.actors.get(at));
        let key = actor.map_or_else(|| format!("actor {index}"), |actor| actor.id.to_string());
        let member = *self.by_key.entry(key).or_insert_with_key(|key| {
            self.identities.push(Identity { key: key.clone(), actor: None });
            self.members.push(Member::default());
            self.members.len() as u32 - 1
        });
        self.identities[member as usize].actor = actor.cloned();
        self.places[at] = Place::Of(member);
        Some(member as usize)
    }
}

/// The entry of a member in a table that grows with the roster.
#[inline]
pub(crate) fn entry<T: Default>(table: &mut Vec<T>, member: usize) -> &mut T {
    if table.len() <= member {
        table.resize_with(member + 1, T::default);
    }
    &mut table[member]
}
