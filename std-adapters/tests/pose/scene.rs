//! A level as a scene.

use usot_std::pose::*;
use usot_std::scene::{InstanceId, RecordId};

use crate::host::{catalog, ms, packet, take};

#[test]
fn an_actor_keeps_its_record_through_catalogs_and_leaves_when_it_is_doubted() {
    let mut level = Level::new();
    let mut shown =
        LevelScene::new(InstanceId([1; 16]), SceneRoom::default(), Selection::default());
    let mut ahead = |level: &Level, millis| {
        assert_eq!(shown.update(level, ms(millis)), []);
        [1, 2].map(|id| shown.scene().position_of(RecordId::new(id)).map(|[.., z]| -z))
    };
    take(&mut level, catalog(1, WorldKind::Play, &[("Cart", 100.0), ("Post", 900.0)]), 0);
    assert_eq!(ahead(&level, 0), [Some(1.0), Some(9.0)]);
    take(&mut level, catalog(2, WorldKind::Play, &[("Post", 900.0), ("Cart", 200.0)]), 30);
    assert_eq!(ahead(&level, 30), [Some(2.0), Some(9.0)]);
    for sequence in [1, 3, 4, 5] {
        let millis = 100 * sequence;
        take(&mut level, packet(2, sequence, millis, &[(1, 300.0)]), millis);
    }
    assert_eq!(ahead(&level, 500), [Some(3.0), None], "a move of the post may have been lost");
}
