//! Who enters and leaves a world's trigger areas.

use std::collections::BTreeMap;
use std::sync::Arc;

use upland_heightfield::Area;
use upland_physics::{Physics, Thing};
use upland_world::features::{FeatureId, Features};

/// A walker or a body crossed the outline of one of the world's `[[areas]]` that has `trigger = true`.
/// Height does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// Which feature the area is.
    pub area: FeatureId,
    /// Its name.
    pub name: Arc<str>,
    /// Who it was.
    pub visitor: Thing,
    /// True on the way in. It is false on the way out, and when the area or the visitor is removed.
    pub has_entered: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Visits {
    pub(crate) latest: Vec<Visit>,
    inside: BTreeMap<(FeatureId, Thing), Arc<str>>,
}

impl Visits {
    pub(crate) fn update(&mut self, features: &Features, physics: &Physics) {
        let walkers = physics.walkers().map(|(id, walker)| (Thing::Walker(id), walker.position()));
        let bodies = physics.bodies().map(|(id, body)| (Thing::Body(id), body.pose.translation.vector.into()));
        let mut now = BTreeMap::new();
        for (visitor, position) in walkers.chain(bodies) {
            for zone in features.zones_in(Area::around(position.x, position.z, 0.0)) {
                if zone.settings.trigger && zone.polygon.contains([position.x, position.z]) {
                    let name = zone.settings.name.as_str();
                    let known = self.inside.get(&(zone.id, visitor)).filter(|known| ***known == *name).cloned();
                    now.insert((zone.id, visitor), known.unwrap_or_else(|| name.into()));
                }
            }
        }
        self.latest.clear();
        for (these, others, has_entered) in [(&self.inside, &now, false), (&now, &self.inside, true)] {
            let crossed = these.iter().filter(|&(key, name)| others.get(key) != Some(name));
            let visit = |(&(area, visitor), name): (&(_, _), &Arc<str>)| Visit {
                area,
                name: Arc::clone(name),
                visitor,
                has_entered,
            };
            self.latest.extend(crossed.map(visit));
        }
        self.inside = now;
    }
}
