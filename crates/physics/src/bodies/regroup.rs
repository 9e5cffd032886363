//! Which rapier world each body is in. Bodies that are joined or could soon touch share one, and all stay near its origin.

use std::collections::BTreeMap;

use slotmap::SlotMap;

use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::bodies::island::Island;
use crate::joints::attached::Attached;
use crate::{BodyId, JointId};

/// Metres. Bodies in adjoining cubes of this size are kept together.
const CUBE: f64 = 128.0;

/// Metres from an origin within which a group may join an island, and may stay in it.
const JOINING: f64 = 250.0;
const STAYING: f64 = 500.0;

/// Seconds between regroupings: too few for two bodies to close the gap of a cube.
pub(crate) const REGROUPING_INTERVAL: f64 = 0.1;

slotmap::new_key_type! {
    pub(crate) struct IslandId;
}

pub(crate) fn regroup(
    islands: &mut SlotMap<IslandId, Island>,
    bodies: &mut Arena<BodyId, Tracked>,
    joints: &Arena<JointId, Attached>,
) {
    let cube_of =
        |tracked: &Tracked| -> [i64; 3] { tracked.body.position().map(|at| (at / CUBE).floor() as i64).into() };
    let mut cubes: BTreeMap<[i64; 3], Vec<BodyId>> = BTreeMap::new();
    for (id, tracked) in bodies.iter().filter(|(_, tracked)| tracked.needs_island()) {
        cubes.entry(cube_of(tracked)).or_default().push(id);
    }
    let mut joined: BTreeMap<[i64; 3], Vec<[i64; 3]>> = BTreeMap::new();
    for (body, base) in joints.values().filter_map(|joint| Some((joint.body, joint.base?))) {
        let [one, other] = [body, base].map(|id| cube_of(&bodies[id]));
        if one != other {
            joined.entry(one).or_default().push(other);
            joined.entry(other).or_default().push(one);
        }
    }
    while let Some((first, mut group)) = cubes.pop_first() {
        let mut frontier = vec![first];
        while let Some([x, y, z]) = frontier.pop() {
            let adjoining = (0..27).map(|at| [x + at % 3 - 1, y + at / 3 % 3 - 1, z + at / 9 - 1]);
            for cube in adjoining.chain(joined.remove(&[x, y, z]).into_iter().flatten()) {
                group.extend(cubes.remove(&cube).inspect(|_| frontier.push(cube)).into_iter().flatten());
            }
        }
        let is_within = |island: IslandId, metres: f64| {
            group.iter().any(|&id| (bodies[id].body.position() - islands[island].origin).norm() < metres)
        };
        let current = group.iter().find_map(|&id| bodies[id].home).filter(|&island| is_within(island, STAYING));
        let home = current.or_else(|| islands.keys().find(|&island| is_within(island, JOINING)));
        let home =
            home.unwrap_or_else(|| islands.insert(Island::new(bodies[group[0]].body.position().map(f64::round))));
        for id in group {
            let old = bodies[id].home.replace(home);
            if old != Some(home) {
                old.inspect(|&old| islands[old].remove(id));
                islands[home].insert(id, &bodies[id]);
            }
        }
    }
    islands.retain(|_, island| !island.is_empty());
}
