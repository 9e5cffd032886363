//! Everything that moves or is solid, stepped together.

use std::collections::BTreeSet;
use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Vector3};
use rapier3d::parry::query::intersection_test;
use rapier3d::parry::shape::SharedShape;
use rayon::prelude::*;
use slotmap::SlotMap;
use upland_heightfield::{Placements, Terrain, Waters};

use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::bodies::island::Island;
use crate::bodies::regroup::{IslandId, REGROUPING_INTERVAL, regroup};
use crate::convert::local_pose;
use crate::error::{require, require_finite};
use crate::events::{Events, Meeting};
use crate::fixture::Fixtures;
use crate::joints::attached::Attached;
use crate::landscape::site::Sites;
use crate::landscape::water::AllWater;
use crate::walker::neighbours::Crowd;
use crate::{
    Body, BodyId, CollisionGroups, Error, Event, FixtureId, GroundMaterials, JointId, Obstacle, Shape, Structures,
    Thing, Walker, WalkerId, WalkerSettings,
};

/// Metres a second, each second.
pub(crate) const GRAVITY: f64 = 9.81;

/// Seconds.
const LONGEST_STEP: f64 = 0.1;

/// Fewer walkers than this are not worth sharing among threads.
const CROWD: usize = 256;

/// The solid world: a terrain, what stands on it, and the walkers and bodies among them.
///
/// The same calls give the same results, whatever the number of threads.
pub struct Physics {
    /// The height of the water in which walkers swim and bodies float, if there is any.
    pub water_level: Option<f64>,
    pub(crate) waters: Option<Arc<dyn Waters>>,
    pub(crate) materials: Option<Arc<dyn GroundMaterials>>,
    pub(crate) sites: Sites,
    pub(crate) fixtures: Fixtures,
    pub(crate) walkers: Arena<WalkerId, Walker>,
    pub(crate) bodies: Arena<BodyId, Tracked>,
    pub(crate) joints: Arena<JointId, Attached>,
    pub(crate) islands: SlotMap<IslandId, Island>,
    /// Seconds until bodies are next sorted into islands.
    pub(crate) regroup_in: f64,
    pub(crate) events: Events,
}

impl Physics {
    /// Bare ground.
    pub fn new(terrain: Terrain) -> Self {
        let (fixtures, walkers, bodies, islands, events) = Default::default();
        Self {
            water_level: None,
            waters: None,
            materials: None,
            sites: Sites::new(terrain),
            fixtures,
            walkers,
            bodies,
            joints: Arena::default(),
            islands,
            regroup_in: 0.0,
            events,
        }
    }

    /// The ground. Colliders follow edits to it.
    pub fn terrain(&self) -> &Terrain {
        &self.sites.terrain
    }

    /// Swaps the ground for another, bare one. Walkers, bodies and fixtures stay where they are.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        self.sites = Sites::new(terrain);
        self.waters = None;
        self.materials = None;
        self.walkers.values_mut().for_each(|walker| walker.site = None);
        self.bodies.values_mut().for_each(|tracked| (tracked.site, tracked.home) = (None, None));
        self.islands.clear();
        self.regroup_in = 0.0;
    }

    /// Sets how many bytes of colliders are kept besides those in use: 16 MiB at first.
    pub fn set_budget(&self, bytes: usize) {
        self.sites.set_budget(bytes);
    }

    /// Makes trees or boulders solid.
    pub fn add_obstacles(&mut self, placements: Arc<dyn Placements>, obstacle: Obstacle) {
        self.sites.add_obstacles(placements, obstacle);
    }

    /// Makes buildings, bridges and the like solid.
    pub fn add_structures(&mut self, structures: Arc<dyn Structures>) {
        self.sites.add_structures(structures);
    }

    /// Sets the lakes and rivers, besides the [one level](Self::water_level). Their flow carries swimmers and bodies.
    pub fn set_waters(&mut self, waters: Arc<dyn Waters>) {
        self.waters = Some(waters);
    }

    /// Adds a walker on the ground at `[x, z]`, or at the nearest point of the map.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the place is not finite, or its ground cannot be loaded.
    pub fn add_walker(&mut self, [x, z]: [f64; 2], settings: WalkerSettings) -> Result<WalkerId, Error> {
        settings.check()?;
        require_finite("a position", &[x, z])?;
        let [x, z] = self.terrain().layout().clamp(x, z);
        let site = self.sites.get(self.sites.key_at(Point3::new(x, 0.0, z), 0.0))?;
        Ok(self.walkers.insert(Walker::new(Point3::new(x, site.ground_at(x, z).0.height, z), settings)))
    }

    /// A walker.
    pub fn walker(&self, id: WalkerId) -> Result<&Walker, Error> {
        self.walkers.get(id).ok_or(Error::Removed)
    }

    /// A walker, to control or move it.
    pub fn walker_mut(&mut self, id: WalkerId) -> Result<&mut Walker, Error> {
        self.walkers.get_mut(id).ok_or(Error::Removed)
    }

    /// Every walker.
    pub fn walkers(&self) -> impl Iterator<Item = (WalkerId, &Walker)> {
        self.walkers.iter()
    }

    /// Adds a body.
    ///
    /// # Errors
    ///
    /// If one of its values is out of range, or it is so large or fast that it reaches 16,777,216 samples of ground.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, Error> {
        self.check(&body)?;
        self.regroup_in = 0.0;
        Ok(self.bodies.insert(Tracked::new(body)))
    }

    /// A body, as of the last step.
    pub fn body(&self, id: BodyId) -> Result<&Body, Error> {
        self.bodies.get(id).map(|tracked| &tracked.body).ok_or(Error::Removed)
    }

    /// Changes a body, to move or strike it. If the result is not valid, nothing changes.
    pub fn change_body(&mut self, id: BodyId, change: impl FnOnce(&mut Body)) -> Result<(), Error> {
        let mut body = self.body(id)?.clone();
        change(&mut body);
        self.check(&body)?;
        let tracked = &mut self.bodies[id];
        if body.differs_only_in_motion(&tracked.body) {
            tracked.body = body;
            tracked.vehicle.iter_mut().for_each(|vehicle| vehicle.follow_motion(&tracked.body));
            tracked.home.inspect(|&island| self.islands[island].set_motion(id, tracked));
            return Ok(());
        }
        let old = std::mem::replace(tracked, Tracked::new(body));
        tracked.joints = old.joints;
        if let Some(mut vehicle) = old.vehicle {
            vehicle.follow(&tracked.body);
            tracked.set_vehicle(vehicle);
        }
        old.home.inspect(|&island| self.islands[island].remove(id));
        (self.bodies[id].is_below, self.regroup_in) = (old.is_below, 0.0);
        Ok(())
    }

    /// A body that could not be stepped would stop everything else too.
    pub(crate) fn check(&self, body: &Body) -> Result<(), Error> {
        body.check()?;
        let key = self.sites.key_at(body.position(), Tracked::new(body.clone()).sweep(LONGEST_STEP));
        require(
            "the ground that a body reaches",
            key.samples(self.terrain().layout()),
            0.0..=16_777_216.0,
            "at most 16,777,216 samples",
        )
    }

    /// Every body.
    pub fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        self.bodies.iter().map(|(id, tracked)| (id, &tracked.body))
    }

    /// Adds a solid that stays put. Walkers can stand on it. It costs no time until an actor or a cast comes near.
    pub fn add_fixture(&mut self, shape: Shape, pose: Isometry3<f64>) -> Result<FixtureId, Error> {
        require_finite("a fixture's pose", pose.translation.vector.iter().chain(&pose.rotation.coords))?;
        Ok(self.fixtures.add(shape, pose, false))
    }

    /// Adds an area that is not solid, but reports the walkers and bodies that enter and leave it.
    pub fn add_trigger(&mut self, shape: Shape, pose: Isometry3<f64>) -> Result<FixtureId, Error> {
        require_finite("a trigger's pose", pose.translation.vector.iter().chain(&pose.rotation.coords))?;
        Ok(self.fixtures.add(shape, pose, true))
    }

    /// Sets what a fixture stops, or whom a trigger reports.
    pub fn set_fixture_groups(&mut self, id: FixtureId, groups: CollisionGroups) -> Result<(), Error> {
        self.fixtures.all.get_mut(id).ok_or(Error::Removed)?.groups = groups;
        Ok(())
    }

    /// The groups of a walker, body or fixture, by which a cast can choose what counts. `None` for anything else.
    pub fn groups(&self, thing: Thing) -> Option<CollisionGroups> {
        match thing {
            Thing::Walker(id) => self.walkers.get(id).map(|walker| walker.settings().groups),
            Thing::Body(id) => self.bodies.get(id).map(|tracked| tracked.body.groups),
            Thing::Fixture(id) => self.fixtures.all.get(id).map(|fixture| fixture.groups),
            Thing::Obstacle | Thing::Ground => None,
        }
    }

    /// Removes a walker, a body with its joints, a fixture or a trigger. The ground and trees cannot be removed.
    pub fn remove(&mut self, thing: Thing) -> Result<(), Error> {
        if let Thing::Body(id) = thing {
            let joints = self.bodies.get(id).ok_or(Error::Removed)?.joints.clone();
            joints.into_iter().try_for_each(|joint| self.remove_joint(joint))?;
        }
        match thing {
            Thing::Walker(id) => self.walkers.remove(id).map(drop),
            Thing::Body(id) => self
                .bodies
                .remove(id)
                .map(|tracked| _ = tracked.home.inspect(|&island| self.islands[island].remove(id))),
            Thing::Fixture(id) => self.fixtures.remove(id),
            Thing::Obstacle | Thing::Ground => None,
        }
        .ok_or(Error::Removed)
    }

    /// What began and ceased to touch in the last step.
    pub fn events(&self) -> &[Event] {
        &self.events.list
    }

    /// Whether a step would find all its ground loaded. If not, workers load it, along with what
    /// lies a second ahead.
    pub fn is_ready(&self) -> Result<bool, Error> {
        let walkers = self
            .walkers
            .values()
            .filter(|walker| walker.vehicle.is_none())
            .map(|walker| (&walker.site, [0.0, 0.0, 1.0].map(|seconds| walker.site_key(&self.sites, seconds))));
        let bodies = self.bodies.values().map(|tracked| {
            let ahead = |seconds: f64| {
                self.sites.key_at(tracked.body.position() + tracked.body.velocity * seconds, tracked.sweep(1.0 / 60.0))
            };
            // A vehicle that turns comes to sites that its farther look never passed through.
            (&tracked.site, [0.0, 0.25, tracked.lookahead()].map(ahead))
        });
        walkers.chain(bodies).try_fold(true, |is_ready, (held, [now, soon, later])| {
            // Damage that lies ahead matters only once it is reached.
            _ = (soon != now).then(|| self.sites.poll(soon));
            _ = (later != now && later != soon).then(|| self.sites.poll(later));
            Ok(is_ready & (self.sites.is_current(held, now) || self.sites.poll(now)?))
        })
    }

    /// Moves everything on by up to 0.1 s, waiting for any ground that is not loaded.
    ///
    /// # Errors
    ///
    /// If `seconds` is out of range, or ground cannot be loaded.
    pub fn step(&mut self, seconds: f64) -> Result<(), Error> {
        require("a step", seconds, 1e-6..=LONGEST_STEP, "from 0.000001 to 0.1 s")?;
        let sites = &self.sites;
        let fixtures = &self.fixtures;
        let water = AllWater { sea_level: self.water_level, inland: self.waters.as_deref() };
        let crowd = Crowd::new(&self.walkers, &self.bodies, seconds);
        let step = |(id, walker): (WalkerId, &mut Walker)| {
            if walker.vehicle.is_some() {
                return Ok(());
            }
            let neighbours = crowd.around(id, walker);
            walker.step(sites, fixtures, &neighbours, water.at(walker.position()), seconds)
        };
        if self.walkers.len() < CROWD {
            self.walkers.iter_mut().try_for_each(step)?;
        } else {
            self.walkers.iter_mut().collect::<Vec<_>>().into_par_iter().with_min_len(CROWD / 4).try_for_each(step)?;
        }

        for tracked in self.bodies.values_mut() {
            let key = sites.key_at(tracked.body.position(), tracked.sweep(seconds));
            sites.refresh(&mut tracked.site, key)?;
        }
        for encounter in self.walkers.values().flat_map(|walker| &walker.encounters) {
            let tracked = &mut self.bodies[encounter.body];
            if encounter.force != Vector3::zeros() && !tracked.body.is_kinematic {
                tracked.push_at(encounter.point, encounter.force);
            }
        }
        self.step_vehicles(seconds)?;
        let fixtures = &self.fixtures;
        let water = AllWater { sea_level: self.water_level, inland: self.waters.as_deref() };
        if self.regroup_in <= 0.0 {
            regroup(&mut self.islands, &mut self.bodies, &self.joints);
            self.regroup_in = REGROUPING_INTERVAL;
        }
        self.regroup_in -= seconds;
        self.islands
            .values_mut()
            .for_each(|island| island.step(&mut self.bodies, &self.walkers, &self.joints, fixtures, water, seconds));
        self.joints.values_mut().for_each(|joint| joint.wind(&self.bodies, seconds));
        self.walkers.values_mut().for_each(|walker| walker.be_carried(&self.bodies, fixtures, seconds));
        self.carry_riders();

        if !(self.fixtures.all.is_empty() && self.islands.is_empty() && self.events.is_idle()) {
            let mut meetings: BTreeSet<Meeting> =
                self.islands.values().flat_map(Island::contacts).filter_map(Meeting::contact).collect();
            for (id, walker) in self.walkers.iter() {
                let touched = walker.encounters.iter().filter(|encounter| encounter.touches);
                meetings.extend(touched.map(|encounter| Meeting::Contact(encounter.body, Thing::Walker(id))));
            }
            self.find_visits(&mut meetings);
            self.events.update(meetings);
        }
        Ok(())
    }

    /// Each walker and body, with its shape, pose and reach.
    pub(crate) fn actors(&self) -> impl Iterator<Item = (Thing, SharedShape, Isometry3<f64>, f64)> {
        let walkers = self.walkers.iter().map(|(id, walker)| {
            let WalkerSettings { height, radius, .. } = *walker.settings();
            let shape = SharedShape::capsule_y((height / 2.0 - radius) as f32, radius as f32);
            (Thing::Walker(id), shape, (walker.position() + Vector3::y() * height / 2.0).into(), height / 2.0)
        });
        walkers.chain(
            self.bodies.iter().map(|(id, tracked)| {
                (Thing::Body(id), tracked.body.shape.to_rapier(), tracked.body.pose, tracked.reach)
            }),
        )
    }

    fn find_visits(&self, meetings: &mut BTreeSet<Meeting>) {
        for (thing, shape, pose, reach) in self.actors() {
            let origin = pose.translation.vector.into();
            let groups = self.groups(thing).unwrap_or_default();
            let near = self.fixtures.near(origin, reach);
            for (id, trigger) in near.filter(|(_, fixture)| fixture.is_trigger && fixture.groups.meet(groups)) {
                let overlap = intersection_test(
                    &local_pose(&pose, origin),
                    &*shape.0,
                    &local_pose(&trigger.pose, origin),
                    &*trigger.shape.to_rapier().0,
                );
                meetings.extend(overlap.is_ok_and(|overlap| overlap.intersecting).then_some(Meeting::Visit(id, thing)));
            }
        }
    }
}

impl std::fmt::Debug for Physics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Physics")
            .field("walkers", &self.walkers.len())
            .field("bodies", &self.bodies.len())
            .finish_non_exhaustive()
    }
}
