//! Every vehicle of a world, stepped among its other actors.
//!
//! A chassis seldom touches anything, since its wheels carry it. While it is clear it is in no island, and is moved
//! here in `f64`. When it comes near the ground, a solid or another actor, or has a joint, rapier moves it by the same forces.

use std::sync::Arc;

use glam::DVec3;
use upland_heightfield::Layout;

use super::dynamics::{Conditions, Reaction};
use super::frame::{Frame, Motion, from_vector, to_point, to_vector};
use super::surroundings::Surroundings;
use crate::landscape::water::AllWater;
use crate::physics::GRAVITY;
use crate::{Body, BodyId, Error, GroundMaterials, Physics, Vehicle};

/// Seconds for which rapier keeps a chassis after it was last near something, so that it is not handed to and fro.
const LINGERING: f64 = 0.3;

/// Metres between two actors within which they count as near, besides what they cover in a step.
const NEARNESS: f64 = 0.2;

/// Wheels roll on a body that has at least this share of their vehicle's mass. A lighter one is pushed aside.
const LIGHTEST_PLATFORM: f64 = 0.5;

/// A ball that holds an actor throughout a step.
#[derive(Clone, Copy)]
struct Ball {
    centre: DVec3,
    radius: f64,
    /// `None` for a walker.
    body: Option<BodyId>,
}

impl Physics {
    /// The vehicle whose chassis is this body.
    ///
    /// # Errors
    ///
    /// If the body has been removed, or has no wheels.
    pub fn vehicle(&self, id: BodyId) -> Result<&Vehicle, Error> {
        self.bodies.get(id).ok_or(Error::Removed)?.vehicle.as_deref().ok_or(Error::NoVehicle)
    }

    /// The same, to control it.
    pub fn vehicle_mut(&mut self, id: BodyId) -> Result<&mut Vehicle, Error> {
        self.bodies.get_mut(id).ok_or(Error::Removed)?.vehicle.as_deref_mut().ok_or(Error::NoVehicle)
    }

    /// Every vehicle.
    pub fn vehicles(&self) -> impl Iterator<Item = (BodyId, &Vehicle)> {
        self.bodies.iter().filter_map(|(id, tracked)| Some((id, tracked.vehicle.as_deref()?)))
    }

    /// Sets what the ground is made of, for grip. Until then all of it is asphalt.
    pub fn set_ground_materials(&mut self, materials: Arc<dyn GroundMaterials>) {
        self.materials = Some(materials);
    }

    /// Moves the vehicles that are clear, and sets the forces on the others. Each body must have its current site.
    pub(crate) fn step_vehicles(&mut self, seconds: f64) -> Result<(), Error> {
        if self.vehicles().next().is_none() {
            return Ok(());
        }
        let balls = self.balls(seconds);
        let widest = balls.iter().map(|ball| ball.radius).fold(0.0, f64::max);
        let mut near = Vec::new();
        let mut reactions = Vec::new();
        for (at, ball) in balls.iter().enumerate() {
            let Some(id) = ball.body else { continue };
            let Some(mut vehicle) = self.bodies[id].vehicle.take() else { continue };
            let is_in_range = |other: &&Ball| (other.centre.x - ball.centre.x).abs() < ball.radius + widest;
            let west = balls[..at].iter().rev().take_while(is_in_range);
            let east = balls[at + 1..].iter().take_while(is_in_range);
            let touches =
                |other: &&Ball| other.centre.distance_squared(ball.centre) < (ball.radius + other.radius).powi(2);
            near.clear();
            near.extend(west.chain(east).filter(touches).map(|other| other.body));
            let outcome = self.step_vehicle(id, &mut vehicle, &near, &mut reactions, seconds);
            self.bodies[id].vehicle = Some(vehicle);
            outcome?;
        }
        for Reaction { body, point, force } in reactions {
            if !self.bodies[body].body.is_kinematic {
                self.bodies[body].push_at(to_point(point), to_vector(force));
            }
        }
        Ok(())
    }

    /// From west to east.
    fn balls(&self, seconds: f64) -> Vec<Ball> {
        let ball = |centre, reach: f64, velocity, body| Ball {
            centre: from_vector(centre),
            radius: reach + NEARNESS / 2.0 + from_vector(velocity).length() * seconds,
            body,
        };
        let bodies = self.bodies.iter().map(|(id, tracked)| {
            ball(tracked.body.pose.translation.vector, tracked.reach, tracked.body.velocity, Some(id))
        });
        let on_foot = self.walkers.values().filter(|walker| walker.vehicle().is_none());
        let walkers =
            on_foot.map(|walker| ball(walker.position().coords, walker.settings().height, walker.velocity(), None));
        let mut balls: Vec<Ball> = bodies.chain(walkers).collect();
        balls.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
        balls
    }

    fn step_vehicle(
        &mut self,
        id: BodyId,
        vehicle: &mut Vehicle,
        near: &[Option<BodyId>],
        reactions: &mut Vec<Reaction>,
        seconds: f64,
    ) -> Result<(), Error> {
        let tracked = &self.bodies[id];
        let Some(site) = &tracked.site else { return Ok(()) };
        let frame = Frame::of(&tracked.body.pose);
        let before = Motion { velocity: from_vector(tracked.body.velocity), spin: from_vector(tracked.body.spin) };
        let reach = tracked.reach.max(vehicle.chassis.wheel_reach) + NEARNESS + before.velocity.length() * seconds;
        let mut surroundings =
            Surroundings::new(site, &self.fixtures, tracked.body.groups, tracked.is_below, frame.origin, reach);
        for (other_id, other) in near.iter().flatten().map(|&other| (other, &self.bodies[other])) {
            let is_firm = other.body.is_kinematic || other.mass >= tracked.mass * LIGHTEST_PLATFORM;
            if is_firm && other.vehicle.is_none() && other.body.groups.meet(tracked.body.groups) {
                surroundings.add_body(other_id, other);
            }
        }
        let water =
            AllWater { sea_level: self.water_level, inland: self.waters.as_deref() }.at(tracked.body.position());
        let conditions =
            Conditions { surroundings: &surroundings, materials: self.materials.as_deref(), water, seconds };
        let mut after = vehicle.step(&frame, before, &conditions, reactions)?;
        keep_on_map(self.terrain().layout(), frame.origin, tracked.reach, &mut after.velocity, seconds);

        let moved = frame.moved(vehicle.chassis.centre_of_mass, after, seconds);
        let is_clear = near.is_empty() && tracked.is_loose() && surroundings.is_clear(&vehicle.chassis, &frame, &moved);
        vehicle.state.contact_time = if is_clear { (vehicle.state.contact_time - seconds).max(0.0) } else { LINGERING };

        let tracked = &mut self.bodies[id];
        if vehicle.is_clear() {
            tracked.home.take().inspect(|&island| self.islands[island].remove(id));
            tracked.pose_before = tracked.body.pose;
            tracked.push = None;
            fly(&mut tracked.body, &moved, after, seconds);
        } else {
            let chassis = &vehicle.chassis;
            let acceleration = (after.velocity - before.velocity) / seconds + DVec3::Y * GRAVITY;
            let torque = frame.axes * (chassis.inertia * frame.local(after.spin - before.spin)) / seconds;
            let push = tracked.push.get_or_insert_default();
            push.force += to_vector(acceleration * chassis.mass);
            push.torque += to_vector(torque);
            if tracked.home.is_none() {
                self.regroup_in = 0.0;
            }
        }
        Ok(())
    }
}

/// Damps its spin as rapier would.
fn fly(body: &mut Body, to: &Frame, motion: Motion, seconds: f64) {
    body.pose = to.pose();
    body.velocity = to_vector(motion.velocity);
    body.spin = to_vector(motion.spin / (1.0 + body.spin_damping * seconds));
}

/// Takes from a velocity whatever would bring a point within `margin` of the map's edge.
fn keep_on_map(layout: Layout, at: DVec3, margin: f64, velocity: &mut DVec3, seconds: f64) {
    for (axis, extent) in [0, 2].into_iter().zip(layout.extent()) {
        let least = ((margin - at[axis]) / seconds).min(0.0);
        let most = ((extent - margin - at[axis]) / seconds).max(0.0);
        velocity[axis] = velocity[axis].max(least).min(most);
    }
}
