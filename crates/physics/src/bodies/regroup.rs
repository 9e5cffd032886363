//! Which rapier world each body is in. Bodies that could soon touch share one, and all stay near its origin.

use std::collections::BTreeMap;

use slotmap::SlotMap;

use crate::BodyId;
use crate::bodies::body::Tracked;
use crate::bodies::island::Island;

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

pub(crate) fn regroup(islands: &mut SlotMap<IslandId, Island>, bodies: &mut SlotMap<BodyId, Tracked>) {
    let mut cubes: BTreeMap<[i64; 3], Vec<BodyId>> = BTreeMap::new();
    for (id, tracked) in &*bodies {
        cubes.entry(tracked.body.position().map(|at| (at / CUBE).floor() as i64).into()).or_default().push(id);
    }
    while let Some((first, mut group)) = cubes.pop_first() {
        let mut frontier = vec![first];
        while let Some([x, y, z]) = frontier.pop() {
            for cube in (0..27).map(|at| [x + at % 3 - 1, y + at / 3 % 3 - 1, z + at / 9 - 1]) {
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
