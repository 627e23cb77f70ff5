//! The header's `game`.

use alloc::{string::String, vec::Vec};

use super::bounds::{at_least, at_most, chars, items};
use crate::json::names;
use crate::json::object::object;

object! {
    /// The state of the game. Older producers leave out all from `scene` on.
    Game {
        /// What the game is doing.
        pub mode: GameMode = required("mode"),
        /// Whether rewards come from the game's own state.
        pub semantic_rewards: bool = required("semanticRewards"),
        /// The map that the player is on.
        pub map: Option<u64> = required("map"),
        /// Badges won.
        pub badges: u8 = required("badges", at_most::<8>),
        /// Places visited.
        pub unique_locations: u64 = required("uniqueLocations"),
        /// The sum of all rewards.
        pub reward_total: f64 = required("rewardTotal"),
        /// Their number, by kind.
        pub reward_counts: RewardCounts = required("rewardCounts"),
        /// What the macros are bound for.
        pub scene: Option<GameScene> = optional("scene"),
        /// Whether macros are in use. Show `None` as the default.
        pub macro_mode: Option<MacroMode> = optional("macroMode"),
        /// The macros on offer.
        pub palette: Option<Vec<PaletteSlot>> = optional("palette", items::<31>),
        /// The macro that has the buttons. `None` is an absent key, and `Some(None)` is `null`.
        pub running_macro: Option<Option<Macro>> = optional_or_null("macro"),
        /// How the last one ended, until the next begins. Absent and `null` differ here too.
        pub macro_outcome: Option<Option<MacroOutcome>> = optional_or_null("macroOutcome"),
        /// For how long no macro has been on offer.
        pub pad_empty_ms: Option<f64> = optional("padEmptyMs", at_least::<0>),
    }
}

object! {
    /// How many rewards there have been of each [`RewardKind`].
    RewardCounts {
        /// For the story.
        pub story: u64 = required("story"),
        /// For exploring.
        pub explore: u64 = required("explore"),
        /// For new areas.
        pub area: u64 = required("area"),
        /// For new species.
        pub pokedex: u64 = required("pokedex"),
        /// For trainers beaten.
        pub trainer: u64 = required("trainer"),
        /// For wild battles won.
        pub wildwin: u64 = required("wildwin"),
        /// For badges.
        pub badge: u64 = required("badge"),
    }
}

object! {
    /// A macro on offer.
    PaletteSlot {
        /// Its number, which differs between versions of the producer.
        pub slot: u8 = required("slot", at_most::<30>),
        /// Its name.
        pub name: String = required("name", chars::<14>),
        /// What it does here.
        pub gloss: String = required("gloss", chars::<32>),
        /// Its channel's tag. Only an older producer leaves it out.
        pub channel: Option<String> = required_if_strict("channel", chars::<10>),
    }
}

object! {
    /// A macro that is running.
    Macro {
        /// Its number.
        pub slot: u8 = required("slot", at_most::<30>),
        /// Its name.
        pub name: String = required("name", chars::<14>),
        /// For how long, in simulated time.
        pub since_ms: f64 = required("sinceMs", at_least::<0>),
    }
}

object! {
    /// A macro that has ended.
    MacroOutcome {
        /// Its number.
        pub slot: u8 = required("slot", at_most::<30>),
        /// Its name.
        pub name: String = required("name", chars::<14>),
        /// How.
        pub outcome: MacroEnd = required("outcome"),
        /// When, on the simulation's clock.
        pub at_ms: f64 = required("atMs", at_least::<0>),
    }
}

names! {
    /// What the game is doing.
    #[derive(Default)]
    GameMode or Unknown {
        /// Starting.
        #[default]
        Boot = "BOOT",
        /// Walking about.
        Overworld = "OVERWORLD",
        /// Fighting.
        Battle = "BATTLE",
        /// Between two modes.
        Transition = "TRANSITION",
        /// Playing by itself.
        Demo = "DEMO",
        /// In the safari zone.
        Safari = "SAFARI",
        /// None of these. Lenient reading gives this for a new name too.
        Unknown = "UNKNOWN",
    }
}

names! {
    /// What macros are bound for.
    GameScene or Unknown {
        /// The title screen.
        Title = "title",
        /// The map.
        Overworld = "overworld",
        /// A conversation.
        Dialog = "dialog",
        /// A menu.
        Menu = "menu",
        /// A battle.
        Battle = "battle",
        /// Picking the next fighter.
        BattleSwitch = "battle-switch",
        /// A shop.
        Shop = "shop",
        /// The storage computer.
        Pc = "pc",
        /// None of these. Lenient reading gives this for a new name too.
        Unknown = "unknown",
    }
}

names! {
    /// What the fly can press.
    #[derive(Default)]
    MacroMode or Raw {
        /// Buttons. Lenient reading gives this for any other name, as for the retired `palette`
        /// and `plan`.
        #[default]
        Raw = "raw",
        /// Buttons and macros.
        Macros = "macros",
    }
}

names! {
    /// How a macro ended.
    #[derive(Default)]
    MacroEnd {
        /// It did its job.
        #[default]
        Done = "done",
        /// Something was in the way.
        Blocked = "blocked",
        /// It took too long.
        Timeout = "timeout",
        /// It could not begin.
        Refused = "refused",
    }
}

names! {
    /// What a reward is for.
    RewardKind {
        /// A step of the story.
        Story = "story",
        /// New ground.
        Explore = "explore",
        /// A new area.
        Area = "area",
        /// A new species.
        Pokedex = "pokedex",
        /// A trainer beaten.
        Trainer = "trainer",
        /// A wild battle won.
        WildWin = "wildwin",
        /// A badge.
        Badge = "badge",
    }
}
