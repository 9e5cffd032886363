//! The height of each road.
//!
//! 1. Each road is fitted alone, to the ground that water and pads have shaped (`alone`).
//! 2. Stations at which roads overlap are merged into junctions. Those get heights over the whole network, as near as
//!    the roads' slopes allow to what each road wanted (`junctions`).
//! 3. Each road is bent to pass through its junctions.
//!
//! Every step is kept, and made again only for roads whose inputs to it have changed.

mod alone;
mod grade;
mod junctions;
mod propose;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use upland_heightfield::{Area, Error};

pub use propose::propose_road;

use crate::network::{Course, Network};
use crate::pieces::{ById, Pieces};
use crate::stretch::Profile;
use crate::{FeatureId, Features, Road, Stretch, Way};
use alone::{Alone, WATER_MARGIN, shoulder};
use junctions::Joints;

#[derive(Clone)]
pub(crate) struct Roads {
    pub(crate) network: Network,
    alone: ById<Arc<Alone>>,
    joints: ById<Arc<Joints>>,
    /// The heights of its joints, from which each road's stretches were last made.
    pins: ById<Vec<f64>>,
    pub(crate) stretches: Pieces<Stretch>,
}

impl Roads {
    pub(crate) fn new(width: f64) -> Self {
        Self {
            network: Network::new(width),
            alone: ById::default(),
            joints: ById::default(),
            pins: ById::default(),
            stretches: Pieces::new(width),
        }
    }

    /// Follows the roads in `changed`, and the water and pads of `features` that have changed within `touched`.
    /// Adds to that what changes in turn.
    pub(crate) fn update(
        &mut self,
        features: &Features,
        changed: &[(FeatureId, Option<&Road>)],
        touched: &mut Vec<Area>,
    ) -> Result<(), crate::Error> {
        let terrain = &features.site.ground;
        let near = self.network.near(touched, shoulder(terrain.layout()) + WATER_MARGIN);
        let mut refitted: BTreeMap<FeatureId, &Road> =
            near.into_iter().filter_map(|id| Some((id, features.road(id)?))).collect();
        for &(id, road) in changed {
            refitted.extend(road.map(|road| (id, road)));
            if road.is_none() {
                self.alone.remove_mut(&id);
                self.joints.remove_mut(&id);
                self.pins.remove_mut(&id);
                self.stretches.set(id, None, touched);
            }
        }
        let course = |road: &Road| Course::new(&road.points, road.width / 2.0, road.bridge || road.tunnel);
        let mut stale = self.network.set(changed.par_iter().map(|&(id, road)| (id, road.map(course))).collect())?;

        let fit = |(&id, road): (&FeatureId, &&Road)| Ok((id, Alone::fit(features, self.course(id), road)?));
        for (id, alone) in refitted.par_iter().map(fit).collect::<Result<Vec<_>, Error>>()? {
            self.alone.insert_mut(id, Arc::new(alone));
            self.pins.remove_mut(&id);
            stale.insert(id);
        }
        for &id in &stale {
            let joints = Joints::find(&self.network, id, &self.alone[&id]);
            if self.joints.get(&id).is_none_or(|old| **old != joints) {
                self.joints.insert_mut(id, Arc::new(joints));
                self.pins.remove_mut(&id);
            }
        }

        let mut pins = junctions::solve(&self.network, &self.joints, &self.network.connected(stale));
        pins.retain(|(id, pins)| self.pins.get(id) != Some(pins));
        let stretches = pins.par_iter().map(|(id, pins)| {
            let (course, alone, joints) = (self.course(*id), &self.alone[id], &self.joints[id]);
            let heights = joints.bend(course, alone, pins);
            let profile = Profile {
                id: *id,
                way: Way::Road { surface: alone.surface, markings: alone.markings },
                course,
                margin: shoulder(terrain.layout()),
                supports: &alone.supports(course, &heights, terrain.layout()),
                heights: &heights,
                round_ends: joints.round_ends,
            };
            profile.stretches(&mut features.site.reader())
        });
        for (stretches, (id, pins)) in stretches.collect::<Result<Vec<_>, Error>>()?.into_iter().zip(pins) {
            self.stretches.set(id, stretches, touched);
            self.pins.insert_mut(id, pins);
        }
        Ok(())
    }

    fn course(&self, id: FeatureId) -> &Course {
        self.network.course(id).expect("every road has a course")
    }
}
