//! What a person should hear of the steps that a level takes.

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant, replace};
use std::time::Duration;

use usot_alloc::pose::{Doubt, Level, Step, Timed};
use usot_alloc::stream::Refusal;
use usot_alloc::time::Instant;

use crate::source::notice::Notice;

/// A reboot looks like a rival, and a first ping on a slow wire is unanswered, for less than this.
const LASTING: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct News {
    pub(super) notices: VecDeque<Notice>,
    /// A run of packets refused for one reason is reported once.
    refusing: Option<Discriminant<Refusal>>,
    restarts: u64,
    has_told_of_second_sender: bool,
    /// A doubt that needs the user, since when it has lasted, and whether it has been told.
    doubt: Option<(Doubt, Instant, bool)>,
}

impl News {
    pub(super) fn note(&mut self, timed: &Timed, refusal: Option<Refusal>, level: &Level) {
        if matches!(timed.step, Step::Packet(..) | Step::Catalog(..)) {
            let before = replace(&mut self.refusing, refusal.as_ref().map(discriminant));
            let news = refusal.filter(|_| before != self.refusing);
            self.notices.extend(news.map(|refusal| Notice::Refused(timed.offset, refusal)));
        }
        let stats = level.stats();
        if stats.foreign_frames > 0 && !replace(&mut self.has_told_of_second_sender, true) {
            self.notices.push_back(Notice::SecondSender);
        }

        let doubt = level.doubt(timed.time);
        // Until the sender that was left has stayed away, the new one may be its rival.
        let is_settled = !matches!(doubt, Some(Doubt::Rival | Doubt::Silent))
            || matches!(timed.step, Step::Restart);
        if is_settled && replace(&mut self.restarts, stats.restarts) != stats.restarts {
            self.notices.push_back(Notice::Restarted);
        }
        let Some(doubt @ (Doubt::Rival | Doubt::Unanswered)) = doubt else {
            self.doubt.take_if(|_| doubt.is_none());
            return;
        };
        self.doubt.take_if(|(last, ..)| *last != doubt);
        let (_, since, is_told) = self.doubt.get_or_insert((doubt, timed.time, false));
        if timed.time >= *since + LASTING {
            self.restarts = stats.restarts;
            if !replace(is_told, true) {
                self.notices.push_back(Notice::Doubt(doubt));
            }
        }
    }
}
