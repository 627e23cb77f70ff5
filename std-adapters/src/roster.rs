//! Who is who across a level's tables, and what each step of a source changes for them.

use std::collections::HashMap;
use std::time::Duration;

use usot_alloc::stream::{ActorIndex, Epoch, Pose, Record, Status};
use usot_alloc::time::Instant;

use crate::editor::{Actor, Level};

/// While any actor may be in doubt, all are looked at this often.
const REVIEW_PERIOD: Duration = Duration::from_millis(50);

pub(crate) struct Identity {
    /// The same for one actor throughout, as far as that can be known.
    pub(crate) key: String,
    /// As the latest catalog has it.
    pub(crate) actor: Option<Actor>,
}

impl Identity {
    fn of(level: &Level, index: ActorIndex) -> Self {
        let actor = level.catalog().and_then(|catalog| catalog.actors.get(usize::from(index)));
        let actor = actor.filter(|it| !it.display_name.is_empty() || !is_announced(level)).cloned();
        let key = actor.as_ref().map_or_else(|| format!("actor {index}"), |it| it.id.to_string());
        Self { key, actor }
    }

    pub(crate) fn label(&self) -> &str {
        self.actor.as_ref().map_or(&self.key, |actor| &actor.display_name)
    }
}

/// Whether the level's catalog is only the names that a beacon or a link has said so far.
pub(crate) fn is_announced(level: &Level) -> bool {
    level.catalog().is_some_and(|catalog| {
        catalog.map_path.is_empty()
            && catalog.actors.first().is_some_and(|it| it.class_name.is_empty())
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    /// Counts the actors in the order of their first samples.
    pub(crate) member: usize,
    pub(crate) index: ActorIndex,
    pub(crate) pose: Pose,
    /// It was not sent just now, but is known from a table.
    pub(crate) is_listed: bool,
    /// The actor was known all the time since its sample before.
    pub(crate) is_continuous: bool,
    /// It also travelled here from that sample: the source has told of no jump since.
    pub(crate) has_travelled: bool,
}

pub(crate) enum Change {
    Sample(Sample),
    /// This member's pose is no longer known.
    Lost(usize),
    /// This member has come by its name, and so by another key.
    Named(usize),
}

#[derive(Clone, Copy, Default)]
struct Member {
    is_known: bool,
    /// Its latest sample was listed, and had this pose.
    is_listed: bool,
    pose: Pose,
    /// The level's count of them at that sample.
    breaks: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Unseen,
    LeftOut,
    Of(u32),
}

#[derive(Clone, Copy, PartialEq)]
struct Table {
    epoch: Option<Epoch>,
    names_version: u64,
    has_catalog: bool,
}

#[derive(Default)]
pub(crate) struct Roster {
    pub(crate) identities: Vec<Identity>,
    /// How many catalogs have been installed.
    pub(crate) catalogs: u64,
    members: Vec<Member>,
    by_key: HashMap<String, u32>,
    /// By index in the live table.
    places: Vec<Place>,
    table: Option<Table>,
    table_time: Duration,
    /// How many packets had been applied, and how many gaps lay between them.
    counts: (u64, u64),
    next_review: Option<Duration>,
}

fn live_table(level: &Level) -> Option<Table> {
    (level.status() == Status::Live).then(|| Table {
        epoch: level.tracker().epoch(),
        names_version: level.names_version(),
        has_catalog: level.catalog().is_some() && !is_announced(level),
    })
}

fn is_trusted(level: &Level, index: ActorIndex, time: Duration) -> bool {
    level.vouches_for(index) || level.pose_at(index, Instant::ZERO + time).is_ok()
}

impl Roster {
    /// Tells what the level's latest step has changed.
    pub(crate) fn update(
        &mut self,
        level: &Level,
        time: Duration,
        is_chosen: impl Fn(ActorIndex) -> bool,
        mut tell: impl FnMut(Change),
    ) {
        let (stats, table) = (level.tracker().stats(), live_table(level));
        let (packets, gaps) =
            std::mem::replace(&mut self.counts, (stats.packets, stats.sequence_gaps));
        let moved = if packets != stats.packets && table.is_some() { level.moved() } else { &[] };
        if gaps != stats.sequence_gaps || level.is_beacon() {
            self.next_review.get_or_insert(time);
        }
        let before = std::mem::replace(&mut self.table, table);
        match before.zip(table) {
            _ if before == table => {}
            Some((old, new)) if old.epoch == new.epoch && !old.has_catalog && !new.has_catalog => {
                self.learn_names(level, time, &mut tell);
            }
            pair => {
                // Only an editor's names carry an actor from one table into the next.
                let session =
                    |table: Table| table.epoch.filter(|_| table.has_catalog).map(|it| it.session);
                let is_seamless = pair.is_some_and(|(old, new)| {
                    session(new).is_some() && session(new) == session(old)
                });
                self.catalogs += u64::from(table.is_some_and(|table| table.has_catalog));
                (self.table_time, self.next_review) = (time, table.and(Some(time)));
                return self.change_table(level, time, is_seamless, is_chosen, tell);
            }
        }
        let is_time_of_table = time == self.table_time;
        for record in moved {
            let Some(member) = self.member(level, record.index(), &is_chosen) else { continue };
            let known = &mut self.members[member];
            if is_time_of_table && known.is_known && known.is_listed && known.pose == record.pose()
            {
                known.is_listed = false;
            } else {
                tell(self.sample(level, member, record, false));
            }
        }
        if table.is_some() && self.next_review.is_some_and(|due| due <= time) {
            self.review(level, time, is_chosen, tell);
        }
    }

    #[inline]
    fn sample(&mut self, level: &Level, member: usize, record: &Record, is_listed: bool) -> Change {
        let (index, pose, breaks) = (record.index(), record.pose(), level.breaks());
        let before = std::mem::replace(
            &mut self.members[member],
            Member { is_known: true, is_listed, pose, breaks },
        );
        let is_continuous = before.is_known;
        let has_travelled = is_continuous && before.breaks == breaks;
        Change::Sample(Sample { member, index, pose, is_listed, is_continuous, has_travelled })
    }

    fn lose(&mut self, member: usize) -> Option<Change> {
        std::mem::take(&mut self.members[member].is_known).then_some(Change::Lost(member))
    }

    fn placed(&self) -> impl Iterator<Item = (ActorIndex, usize)> {
        (0..).map(ActorIndex).zip(&self.places).filter_map(|(index, place)| match place {
            Place::Of(member) => Some((index, *member as usize)),
            Place::Unseen | Place::LeftOut => None,
        })
    }

    fn change_table(
        &mut self,
        level: &Level,
        time: Duration,
        is_seamless: bool,
        is_chosen: impl Fn(ActorIndex) -> bool,
        mut tell: impl FnMut(Change),
    ) {
        let before: Vec<_> = self.placed().map(|(_, member)| member).collect();
        self.places.clear();
        let live = level.tracker().actors().filter(|_| level.status() == Status::Live);
        let listed: Vec<_> = live
            .filter(|record| is_trusted(level, record.index(), time))
            .filter_map(|record| Some((self.member(level, record.index(), &is_chosen)?, record)))
            .collect();
        let mut staying: Vec<_> =
            listed.iter().filter(|_| is_seamless).map(|(it, _)| *it).collect();
        staying.sort_unstable();
        let leaving = before.into_iter().filter(|member| staying.binary_search(member).is_err());
        leaving.filter_map(|member| self.lose(member)).for_each(&mut tell);
        for (member, record) in listed {
            let known = self.members[member];
            if !known.is_known || known.pose != record.pose() {
                tell(self.sample(level, member, &record, level.moved().is_empty()));
            }
        }
    }

    /// A beacon's names can come after its poses.
    fn learn_names(&mut self, level: &Level, time: Duration, mut tell: impl FnMut(Change)) {
        let is_nameless = |(_, member): &(_, usize)| self.identities[*member].actor.is_none();
        for (index, member) in Vec::from_iter(self.placed().filter(is_nameless)) {
            let named = Identity::of(level, index);
            if named.actor.is_some() && self.by_key.contains_key(&named.key) {
                self.places[usize::from(index)] = Place::Unseen;
                self.lose(member).into_iter().for_each(&mut tell);
            } else if named.actor.is_some() {
                self.by_key.remove(&self.identities[member].key);
                self.by_key.insert(named.key.clone(), member as u32);
                self.identities[member] = named;
                tell(Change::Named(member));
            }
        }
        self.places
            .iter_mut()
            .filter(|it| **it == Place::LeftOut)
            .for_each(|it| *it = Place::Unseen);
        self.next_review = Some(time);
    }

    /// Forgets all but the chosen members of the live table, and gives each member's new number.
    pub(crate) fn retain(&mut self, is_chosen: impl Fn(ActorIndex) -> bool) -> Vec<Option<usize>> {
        let mut numbers = vec![None; self.members.len()];
        self.placed().for_each(|(index, member)| numbers[member] = is_chosen(index).then_some(0));
        numbers.iter_mut().flatten().enumerate().for_each(|(new, number)| *number = new);
        let is_kept = || numbers.iter().map(Option::is_some);
        let (mut members, mut identities) = (is_kept(), is_kept());
        self.members.retain(|_| members.next() == Some(true));
        self.identities.retain(|_| identities.next() == Some(true));
        self.by_key = self.identities.iter().map(|it| it.key.clone()).zip(0..).collect();
        for place in &mut self.places {
            if let Place::Of(member) = *place {
                *place = numbers[member as usize].map_or(Place::LeftOut, |it| Place::Of(it as u32));
            }
        }
        numbers
    }

    /// Finds the actors that have fallen into doubt, or come out of it without moving.
    fn review(
        &mut self,
        level: &Level,
        time: Duration,
        is_chosen: impl Fn(ActorIndex) -> bool,
        mut tell: impl FnMut(Change),
    ) {
        let mut is_whole = !level.is_beacon();
        for record in level.tracker().actors() {
            is_whole &= level.vouches_for(record.index());
            if is_trusted(level, record.index(), time) {
                let member = self.member(level, record.index(), &is_chosen);
                if let Some(member) = member.filter(|&member| !self.members[member].is_known) {
                    tell(self.sample(level, member, &record, true));
                }
            } else if let Some(&Place::Of(member)) = self.places.get(usize::from(record.index())) {
                self.lose(member as usize).into_iter().for_each(&mut tell);
            }
        }
        self.next_review = (!is_whole).then(|| time.saturating_add(REVIEW_PERIOD));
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
        let identity = Identity::of(level, index);
        let member = *self.by_key.entry(identity.key.clone()).or_insert(self.members.len() as u32);
        match self.identities.get_mut(member as usize) {
            Some(known) => *known = identity,
            None => {
                self.identities.push(identity);
                self.members.push(Member::default());
            }
        }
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
