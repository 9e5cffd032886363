//! One rapier world, for bodies near one origin.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::*;
use upland_heightfield::WaterSurface;

use crate::arena::Arena;
use crate::bodies::body::{Push, Tracked};
use crate::bodies::filter::{Filter, Role, SiteVersion, hooks};
use crate::convert::{local_pose, narrow, widen, world_pose};
use crate::fixture::Fixtures;
use crate::joints::attached::Attached;
use crate::landscape::site::Site;
use crate::landscape::water::AllWater;
use crate::physics::GRAVITY;
use crate::{BodyId, CollisionGroups, FixtureId, JointId, Thing, Walker, WalkerId};

/// Metres from the origin within which walkers are simulated too.
const RANGE: f64 = 2500.0;

/// Metres that a body may move away before a fixture's collider is dropped, so that it is not made again and again.
const HYSTERESIS: f64 = 2.0;

/// Kilograms to a cubic metre of water, and how fast it slows things each second.
const WATER_DENSITY: f64 = 1000.0;
const WATER_DRAG: f64 = 2.0;

pub(crate) struct Island {
    pub(crate) origin: Point3<f64>,
    pub(super) world: PhysicsWorld,
    filter: Filter,
    pub(super) bodies: BTreeMap<BodyId, RigidBodyHandle>,
    pub(super) joints: BTreeMap<JointId, ImpulseJointHandle>,
    /// The fixed body at the origin that stands for the world in joints.
    pub(super) anchor: Option<RigidBodyHandle>,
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
        let (filter, bodies, joints, sites, fixtures, walkers) = Default::default();
        Self { origin, world, filter, bodies, joints, anchor: None, sites, fixtures, walkers }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub(crate) fn insert(&mut self, id: BodyId, tracked: &Tracked) {
        let body = &tracked.body;
        let kind = if body.is_kinematic { RigidBodyType::KinematicPositionBased } else { RigidBodyType::Dynamic };
        let rigid = (RigidBodyBuilder::new(kind).pose(local_pose(&body.pose, self.origin)).ccd_enabled(true))
            .linvel(narrow(body.velocity))
            .angvel(narrow(body.spin))
            .angular_damping(body.spin_damping as f32);
        let collider = (ColliderBuilder::new(body.shape.to_rapier()).density(body.density as f32))
            .friction(body.friction as f32)
            .active_hooks(hooks(body.groups))
            .restitution(body.bounce as f32)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        let collider = match &tracked.vehicle {
            Some(vehicle) => collider.mass_properties(vehicle.mass_properties()),
            None => collider,
        };
        let (handle, collider) = self.world.insert(rigid, collider);
        self.filter.roles.insert(collider, Role { thing: Thing::Body(id), site: None, groups: body.groups });
        self.bodies.insert(id, handle);
    }

    /// Takes over a body's velocity and spin, and keeps its contacts.
    pub(crate) fn set_motion(&mut self, id: BodyId, tracked: &Tracked) {
        let rigid = &mut self.world.bodies[self.bodies[&id]];
        rigid.set_linvel(narrow(tracked.body.velocity), true);
        rigid.set_angvel(narrow(tracked.body.spin), true);
        rigid.wake_up(true);
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        self.bodies.remove(&id).inspect(|&handle| self.remove_rigid(handle));
    }

    fn remove_rigid(&mut self, handle: RigidBodyHandle) {
        self.world.bodies[handle].colliders().iter().for_each(|collider| _ = self.filter.roles.remove(collider));
        self.world.remove_body(handle);
    }

    fn remove_collider(&mut self, collider: ColliderHandle) {
        self.filter.roles.remove(&collider);
        self.world.remove_collider(collider);
    }

    /// Each of its bodies must have its current site.
    pub(crate) fn step(
        &mut self,
        bodies: &mut Arena<BodyId, Tracked>,
        walkers: &Arena<WalkerId, Walker>,
        joints: &Arena<JointId, Attached>,
        fixtures: &Fixtures,
        water: AllWater,
        seconds: f64,
    ) {
        self.follow_sites(bodies);
        self.follow_fixtures(bodies, fixtures, seconds);
        self.follow_walkers(walkers);
        self.apply_pushes(bodies);
        self.follow_joints(bodies, joints, seconds);
        self.move_kinematic(bodies, seconds);
        self.world.integration_parameters.dt = seconds as f32;
        self.world.step_with_events(&self.filter, &());
        for (&id, &handle) in &self.bodies {
            let (tracked, rigid) = (&mut bodies[id], &mut self.world.bodies[handle]);
            if tracked.body.is_kinematic {
                continue;
            }
            let before = tracked.body.position();
            tracked.body.pose = world_pose(rigid.position(), self.origin);
            (tracked.body.velocity, tracked.body.spin) = (widen(rigid.linvel()), widen(rigid.angvel()));
            let is_lifted = keep_above_ground(tracked, before);
            // A vehicle has its own drag and buoyancy.
            let water = tracked.vehicle.is_none().then(|| water.at(tracked.body.position())).flatten();
            if is_lifted | water.is_some_and(|water| float(tracked, water, seconds)) {
                rigid.set_position(local_pose(&tracked.body.pose, self.origin), true);
                rigid.set_linvel(narrow(tracked.body.velocity), true);
            }
        }
    }

    /// Kinematic bodies move in `f64`, so that they keep to their courses exactly. rapier follows.
    fn move_kinematic(&mut self, bodies: &mut Arena<BodyId, Tracked>, seconds: f64) {
        for (&id, &handle) in &self.bodies {
            let Tracked { body, pose_before, .. } = &mut bodies[id];
            *pose_before = body.pose;
            if body.is_kinematic && (body.velocity != Vector3::zeros() || body.spin != Vector3::zeros()) {
                body.pose.translation.vector += body.velocity * seconds;
                body.pose.rotation = UnitQuaternion::from_scaled_axis(body.spin * seconds) * body.pose.rotation;
                body.pose.rotation.renormalize();
                self.world.bodies[handle].set_next_kinematic_position(local_pose(&body.pose, self.origin));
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
        self.world.contact_pairs().filter(touches).filter_map(|pair| {
            Some([self.filter.roles.get(&pair.collider1)?.thing, self.filter.roles.get(&pair.collider2)?.thing])
        })
    }

    /// They act all through the step, as gravity does, so a body whose forces balance stays exactly where it is.
    fn apply_pushes(&mut self, bodies: &mut Arena<BodyId, Tracked>) {
        for (&id, &handle) in &self.bodies {
            let push = bodies[id].push.take();
            let rigid = &self.world.bodies[handle];
            if push.is_some() || rigid.user_force() != Vector::ZERO || rigid.user_torque() != Vector::ZERO {
                let Push { force, torque } = push.unwrap_or_default();
                let rigid = &mut self.world.bodies[handle];
                rigid.reset_forces(true);
                rigid.reset_torques(true);
                rigid.add_force(narrow(force), true);
                rigid.add_torque(narrow(torque), true);
            }
        }
    }

    fn follow_sites(&mut self, bodies: &Arena<BodyId, Tracked>) {
        let mut needed: BTreeMap<SiteVersion, &Arc<Site>> = BTreeMap::new();
        for (&id, &handle) in &self.bodies {
            let Some(site) = &bodies[id].site else { continue };
            let (version, rigid) = ((site.key, site.revision), &mut self.world.bodies[handle]);
            needed.insert(version, site);
            let role = self.filter.roles.get_mut(&rigid.colliders()[0]);
            if role.and_then(|role| role.site.replace(version)).is_some_and(|old| old != version) {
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
                self.filter
                    .roles
                    .insert(collider, Role { thing, site: Some(version), groups: CollisionGroups::default() });
                collider
            });
            let colliders = colliders.collect();
            self.sites.insert(version, colliders);
        }
    }

    /// Only the fixtures that a body could reach in this step have colliders.
    fn follow_fixtures(&mut self, bodies: &Arena<BodyId, Tracked>, fixtures: &Fixtures, seconds: f64) {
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
        let is_current =
            |id, collider| needed.contains(&id) && self.filter.roles[collider].groups == fixtures.all[id].groups;
        let unused: Vec<FixtureId> =
            self.fixtures.iter().filter(|&(&id, collider)| !is_current(id, collider)).map(|(&id, _)| id).collect();
        for id in unused {
            self.fixtures.remove(&id).inspect(|&collider| self.remove_collider(collider));
        }
        for id in needed {
            self.fixtures.entry(id).or_insert_with(|| {
                let fixture = &fixtures.all[id];
                let builder = ColliderBuilder::new(fixture.shape.to_rapier())
                    .position(local_pose(&fixture.pose, self.origin))
                    .friction(0.7)
                    .active_hooks(hooks(fixture.groups));
                let collider = self.world.insert_collider(builder, None);
                self.filter
                    .roles
                    .insert(collider, Role { thing: Thing::Fixture(id), site: None, groups: fixture.groups });
                collider
            });
        }
    }

    fn follow_walkers(&mut self, walkers: &Arena<WalkerId, Walker>) {
        let origin = self.origin;
        let middle =
            |walker: &Walker| narrow(walker.position() + Vector3::y() * walker.settings().height / 2.0 - origin);
        let is_near = |walker: &Walker| walker.vehicle.is_none() && middle(walker).length() < RANGE as f32;
        // A walker that has jumped far is made anew, or it would sweep away all in its path.
        let is_steady = |walker: &Walker, handle: RigidBodyHandle| {
            let rigid = &self.world.bodies[handle];
            is_near(walker)
                && rigid.translation().distance(middle(walker)) < 2.0
                && self.filter.roles[&rigid.colliders()[0]].groups == walker.settings().groups
        };
        let gone: Vec<WalkerId> = self
            .walkers
            .iter()
            .filter(|&(&id, &handle)| !walkers.get(id).is_some_and(|walker| is_steady(walker, handle)))
            .map(|(&id, _)| id)
            .collect();
        gone.into_iter().for_each(|id| _ = self.walkers.remove(&id).inspect(|&handle| self.remove_rigid(handle)));
        self.filter.solid.clear();
        for (id, walker) in walkers.iter().filter(|(_, walker)| is_near(walker)) {
            let handle = *self.walkers.entry(id).or_insert_with(|| {
                let (height, radius) = (walker.settings().height as f32, walker.settings().radius as f32);
                let rigid = RigidBodyBuilder::kinematic_position_based().translation(middle(walker));
                let capsule = ColliderBuilder::capsule_y(height / 2.0 - radius, radius);
                let (handle, collider) =
                    self.world.insert(rigid, capsule.active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS));
                let role = Role { thing: Thing::Walker(id), site: None, groups: walker.settings().groups };
                self.filter.roles.insert(collider, role);
                handle
            });
            self.world.bodies[handle].set_next_kinematic_translation(middle(walker));
            self.filter.solid.extend(walker.encounters.iter().map(|encounter| (id, encounter.body)));
        }
    }
}

/// Lifts a body whose middle is under the ground, as after an edit. Returns whether it did.
fn keep_above_ground(tracked: &mut Tracked, before: Point3<f64>) -> bool {
    let (Some(site), body) = (&tracked.site, &mut tracked.body) else { return false };
    let middle = body.pose * tracked.centre_of_mass;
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
