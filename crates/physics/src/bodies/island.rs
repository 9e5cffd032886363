//! One rapier world, for bodies near one origin.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nalgebra::{Point3, Vector3};
use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use upland_heightfield::WaterSurface;

use crate::bodies::body::Tracked;
use crate::convert::{local_pose, narrow, widen, world_pose};
use crate::fixture::Fixtures;
use crate::landscape::site::{Site, SiteKey};
use crate::landscape::water::AllWater;
use crate::physics::GRAVITY;
use crate::{BodyId, FixtureId, Thing, Walker, WalkerId};

/// Metres from the origin within which walkers are simulated too.
const RANGE: f64 = 2500.0;

/// Metres that a body may move away before a fixture's collider is dropped, so that it is not made again and again.
const HYSTERESIS: f64 = 2.0;

/// Kilograms to a cubic metre of water, and how fast it slows things each second.
const WATER_DENSITY: f64 = 1000.0;
const WATER_DRAG: f64 = 2.0;

type SiteVersion = (SiteKey, u64);

/// What a collider stands for, and the site that it belongs to or meets.
#[derive(Default)]
struct Roles(FxHashMap<ColliderHandle, (Thing, Option<SiteVersion>)>);

/// Sites overlap, so each body is kept to its own.
impl PhysicsHooks for Roles {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let ((_, a), (_, b)) = (self.0.get(&context.collider1)?, self.0.get(&context.collider2)?);
        (a == b).then_some(SolverFlags::default())
    }
}

pub(crate) struct Island {
    pub(crate) origin: Point3<f64>,
    world: PhysicsWorld,
    roles: Roles,
    bodies: BTreeMap<BodyId, RigidBodyHandle>,
    sites: BTreeMap<SiteVersion, Vec<ColliderHandle>>,
    fixtures: BTreeMap<FixtureId, ColliderHandle>,
    walkers: BTreeMap<WalkerId, RigidBodyHandle>,
}

impl Island {
    pub(crate) fn new(origin: Point3<f64>) -> Self {
        let mut world = PhysicsWorld::new();
        // A contact that is kept from step to step rolls away with a ball.
        world.integration_parameters.contact_recycling = false;
        world.gravity = Vector::NEG_Y * GRAVITY as f32;
        let (roles, bodies, sites, fixtures, walkers) = Default::default();
        Self { origin, world, roles, bodies, sites, fixtures, walkers }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub(crate) fn insert(&mut self, id: BodyId, tracked: &Tracked) {
        let body = &tracked.body;
        let rigid = (RigidBodyBuilder::dynamic().pose(local_pose(&body.pose, self.origin)).ccd_enabled(true))
            .linvel(narrow(body.velocity))
            .angvel(narrow(body.spin))
            .angular_damping(body.spin_damping as f32);
        let collider = (ColliderBuilder::new(body.shape.to_rapier()).density(body.density as f32))
            .friction(body.friction as f32)
            .restitution(body.bounce as f32)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        let (handle, collider) = self.world.insert(rigid, collider);
        self.roles.0.insert(collider, (Thing::Body(id), None));
        self.bodies.insert(id, handle);
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        self.bodies.remove(&id).inspect(|&handle| self.remove_rigid(handle));
    }

    fn remove_rigid(&mut self, handle: RigidBodyHandle) {
        self.world.bodies[handle].colliders().iter().for_each(|collider| _ = self.roles.0.remove(collider));
        self.world.remove_body(handle);
    }

    fn remove_collider(&mut self, collider: ColliderHandle) {
        self.roles.0.remove(&collider);
        self.world.remove_collider(collider);
    }

    /// Each of its bodies must have its current site.
    pub(crate) fn step(
        &mut self,
        bodies: &mut SlotMap<BodyId, Tracked>,
        walkers: &SlotMap<WalkerId, Walker>,
        fixtures: &Fixtures,
        water: AllWater,
        seconds: f64,
    ) {
        self.follow_sites(bodies);
        self.follow_fixtures(bodies, fixtures, seconds);
        self.follow_walkers(walkers);
        self.world.integration_parameters.dt = seconds as f32;
        self.world.step_with_events(&self.roles, &());
        for (&id, &handle) in &self.bodies {
            let (tracked, rigid) = (&mut bodies[id], &mut self.world.bodies[handle]);
            let before = tracked.body.position();
            tracked.body.pose = world_pose(rigid.position(), self.origin);
            (tracked.body.velocity, tracked.body.spin) = (widen(rigid.linvel()), widen(rigid.angvel()));
            let is_lifted = keep_above_ground(tracked, before);
            if is_lifted | water.at(tracked.body.position()).is_some_and(|water| float(tracked, water, seconds)) {
                rigid.set_position(local_pose(&tracked.body.pose, self.origin), true);
                rigid.set_linvel(narrow(tracked.body.velocity), true);
            }
        }
    }

    /// Each body, with each thing that it touches.
    pub(crate) fn contacts(&self) -> impl Iterator<Item = [Thing; 2]> {
        // rapier also keeps contacts that are only close.
        let touches = |pair: &&ContactPair| {
            pair.has_any_active_contact()
                && (pair.total_impulse_magnitude() > 0.0
                    || pair.find_deepest_contact().is_some_and(|(_, contact)| contact.dist < 0.01))
        };
        self.world
            .contact_pairs()
            .filter(touches)
            .filter_map(|pair| Some([self.roles.0.get(&pair.collider1)?.0, self.roles.0.get(&pair.collider2)?.0]))
    }

    fn follow_sites(&mut self, bodies: &SlotMap<BodyId, Tracked>) {
        let mut needed: BTreeMap<SiteVersion, &Arc<Site>> = BTreeMap::new();
        for (&id, &handle) in &self.bodies {
            let Some(site) = &bodies[id].site else { continue };
            let (version, rigid) = ((site.key, site.revision), &mut self.world.bodies[handle]);
            needed.insert(version, site);
            if self
                .roles
                .0
                .insert(rigid.colliders()[0], (Thing::Body(id), Some(version)))
                .is_some_and(|(_, old)| old != Some(version))
            {
                rigid.wake_up(true);
            }
        }
        let unused: Vec<SiteVersion> =
            self.sites.keys().filter(|version| !needed.contains_key(version)).copied().collect();
        for version in unused {
            self.sites.remove(&version).into_iter().flatten().for_each(|collider| self.remove_collider(collider));
        }
        for (version, site) in needed {
            if self.sites.contains_key(&version) {
                continue;
            }
            let (offset, (pose, shape)) = (Pose::from_translation(narrow(site.origin - self.origin)), site.collider());
            let solids = site.obstacles.iter().map(|solid| (&solid.pose, &solid.shape, Thing::Obstacle)).chain([(
                pose,
                shape,
                Thing::Ground,
            )]);
            let colliders = solids.map(|(pose, shape, thing)| {
                let builder = ColliderBuilder::new(shape.clone())
                    .position(offset * *pose)
                    .friction(0.7)
                    .active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
                let collider = self.world.insert_collider(builder, None);
                self.roles.0.insert(collider, (thing, Some(version)));
                collider
            });
            let colliders = colliders.collect();
            self.sites.insert(version, colliders);
        }
    }

    /// Only the fixtures that a body could reach in this step have colliders.
    fn follow_fixtures(&mut self, bodies: &SlotMap<BodyId, Tracked>, fixtures: &Fixtures, seconds: f64) {
        // A body that is struck may leave as fast as the one that struck it.
        let fastest = self.bodies.keys().map(|&id| bodies[id].body.velocity.norm()).fold(0.0, f64::max);
        let mut needed = BTreeSet::new();
        for tracked in self.bodies.keys().map(|&id| &bodies[id]) {
            let position = tracked.body.position();
            let reach = tracked.sweep(seconds) + fastest * seconds;
            let near = fixtures.near(position, reach + HYSTERESIS).filter(|(id, fixture)| {
                !fixture.is_trigger && (self.fixtures.contains_key(id) || fixture.is_near(position, reach))
            });
            needed.extend(near.map(|(id, _)| id));
        }
        let unused: Vec<FixtureId> = self.fixtures.keys().filter(|id| !needed.contains(id)).copied().collect();
        for id in unused {
            self.fixtures.remove(&id).inspect(|&collider| self.remove_collider(collider));
        }
        for id in needed {
            self.fixtures.entry(id).or_insert_with(|| {
                let fixture = &fixtures.all[id];
                let builder = ColliderBuilder::new(fixture.shape.to_rapier())
                    .position(local_pose(&fixture.pose, self.origin))
                    .friction(0.7);
                let collider = self.world.insert_collider(builder, None);
                self.roles.0.insert(collider, (Thing::Fixture(id), None));
                collider
            });
        }
    }

    fn follow_walkers(&mut self, walkers: &SlotMap<WalkerId, Walker>) {
        let origin = self.origin;
        let middle =
            |walker: &Walker| narrow(walker.position() + Vector3::y() * walker.settings().height / 2.0 - origin);
        let is_near = |walker: &Walker| middle(walker).length() < RANGE as f32;
        // A walker that has jumped far is made anew, or it would sweep away all in its path.
        let is_steady = |walker: &Walker, handle: RigidBodyHandle| {
            is_near(walker) && self.world.bodies[handle].translation().distance(middle(walker)) < 2.0
        };
        let gone: Vec<WalkerId> = self
            .walkers
            .iter()
            .filter(|&(&id, &handle)| !walkers.get(id).is_some_and(|walker| is_steady(walker, handle)))
            .map(|(&id, _)| id)
            .collect();
        gone.into_iter().for_each(|id| _ = self.walkers.remove(&id).inspect(|&handle| self.remove_rigid(handle)));
        for (id, walker) in walkers.iter().filter(|(_, walker)| is_near(walker)) {
            let handle = *self.walkers.entry(id).or_insert_with(|| {
                let (height, radius) = (walker.settings().height as f32, walker.settings().radius as f32);
                let rigid = RigidBodyBuilder::kinematic_position_based().translation(middle(walker));
                let (handle, collider) =
                    self.world.insert(rigid, ColliderBuilder::capsule_y(height / 2.0 - radius, radius));
                self.roles.0.insert(collider, (Thing::Walker(id), None));
                handle
            });
            self.world.bodies[handle].set_next_kinematic_translation(middle(walker));
        }
    }
}

/// Lifts a body whose middle is under the ground, as after an edit. Returns whether it did.
fn keep_above_ground(tracked: &mut Tracked, before: Point3<f64>) -> bool {
    let (Some(site), body) = (&tracked.site, &mut tracked.body) else { return false };
    let middle = body.pose * Point3::from(widen(body.shape.to_rapier().mass_properties(1.0).local_com));
    let (ground, is_hole) = site.ground_at(middle.x, middle.z);
    let is_open = is_hole || !site.covers(middle.x, middle.z) || site.ground_at(before.x, before.z).1;
    tracked.is_below = (tracked.is_below || is_open) && middle.y < ground.height;
    let is_buried = !tracked.is_below && middle.y < ground.height;
    if is_buried {
        let normal = ground.normal();
        body.pose.translation.y += ground.height - middle.y + tracked.reach / normal.y.max(0.2);
        body.velocity -= normal.into_inner() * body.velocity.dot(&normal).min(0.0);
    }
    is_buried
}

/// Buoys a body, and drags it with the flow, by how much of its reach is under water. Returns whether any is.
fn float(tracked: &mut Tracked, water: WaterSurface, seconds: f64) -> bool {
    let body = &mut tracked.body;
    let sunk = ((water.level - body.pose.translation.y) / (2.0 * tracked.reach) + 0.5).clamp(0.0, 1.0);
    body.velocity.y += GRAVITY * (WATER_DENSITY / body.density).min(4.0) * sunk * seconds;
    let flow = Vector3::new(water.flow[0], 0.0, water.flow[1]);
    let drag = WATER_DRAG * sunk * seconds;
    body.velocity = (body.velocity + flow * drag) / (1.0 + drag);
    sunk > 0.0
}
