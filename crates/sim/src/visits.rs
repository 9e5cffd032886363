//! Who enters and leaves a world's trigger areas.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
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

/// Each entry is an area, a visitor and the area's name. A crossing also says whether it was inwards.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredVisits {
    inside: Vec<(FeatureId, Thing, String)>,
    crossings: Vec<(FeatureId, Thing, String, bool)>,
}

impl StoredVisits {
    pub(crate) fn restore(self) -> Visits {
        let visit = |(area, visitor, name, has_entered)| Visit { area, name: Arc::from(name), visitor, has_entered };
        Visits {
            latest: self.crossings.into_iter().map(visit).collect(),
            inside: self.inside.into_iter().map(|(area, visitor, name)| ((area, visitor), name.into())).collect(),
        }
    }
}

impl Visits {
    pub(crate) fn store(&self) -> StoredVisits {
        let crossing = |visit: &Visit| (visit.area, visit.visitor, visit.name.to_string(), visit.has_entered);
        StoredVisits {
            inside: self.inside.iter().map(|(&(area, visitor), name)| (area, visitor, name.to_string())).collect(),
            crossings: self.latest.iter().map(crossing).collect(),
        }
    }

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
