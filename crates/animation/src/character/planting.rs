//! Putting an animated body's feet on real ground, and keeping them still while they are down.
//!
//! Each foot is raised or lowered to the ground under it and turned to its slope. The body sinks until every leg
//! reaches, and on four legs it also pitches. Whatever slip is left in a planted foot, from blending or turning, is
//! measured and taken back, as in Kovar and others' "Footskate Cleanup" (2002), but with no look ahead. A standing
//! character then steps back to its stance, one foot at a time.

use std::f32::consts::PI;

use nalgebra::{Point3, Similarity3, UnitQuaternion, UnitVector3, Vector3};
use upland_model::SkeletonPose;

use super::body::Body;
use super::feet::{self, Foot};
use super::{Character, approach};
use crate::eased;
use crate::ik::{origin_of, rotation_between};

// Lengths here are shares of the model's height.

/// The most that a foot is raised or lowered, with a leg to bend and without.
const MOST_RISE: f32 = 0.3;
const MOST_STIFF_RISE: f32 = 0.06;

/// The most slip that is taken back, and the least that is worth a step when standing.
const MOST_SLIP: f32 = 0.16;
const LEAST_SLIP: f32 = 0.03;

/// A foot this far over the floor no longer lies along the slope.
const CLEAR: f32 = 0.12;

/// The least that a swinging foot clears the ground by. Between two gaits, it might otherwise drag.
const SWING_CLEARANCE: f32 = 0.012;

/// Seconds of a step back into the stance.
const STEP_TIME: f32 = 0.22;

/// Seconds between poses past which feet are not held, since their slip cannot be followed.
const LONGEST_GAP: f32 = 0.11;

/// Seconds in which most of the way is gone: by a lifted foot to its clip's path, by a sole to a new slope, and by
/// the body as it sinks, rises and pitches.
const RELEASE_TIME: f32 = 0.07;
const SLOPE_TIME: f32 = 0.05;
const SINKING_TIME: f32 = 0.025;
const RISING_TIME: f32 = 0.12;
const PITCHING_TIME: f32 = 0.15;

/// The surface under a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundPlane {
    /// Metres.
    pub height: f64,
    /// Upwards out of it.
    pub normal: UnitVector3<f64>,
}

/// Gives the rise and the normal of the ground at an offset from the character's position.
type Ground<'a> = dyn FnMut(Vector3<f32>) -> Option<(f32, Vector3<f32>)> + 'a;

/// What is kept of a foot between poses. Vectors are metres, along the world's axes.
#[derive(Clone, Debug, Default)]
pub(super) struct Plant {
    /// Whether its gait has it on the ground.
    pub(super) is_down: bool,
    /// 0 while it is, and 1 through most of its swing.
    pub(super) swing: f32,
    /// Its sole as the clips last had it, from the character's position, if it was then down.
    sole: Option<[Vector3<f32>; 4]>,
    /// From where the clips have it to where it is held. It is level.
    held: Vector3<f32>,
    /// How far through a step back into the stance it is, from 0 to 1.
    step: Option<f32>,
    /// How far the ground under it is over the character's own floor.
    rise: f32,
    slope: UnitQuaternion<f32>,
}

/// What is kept of the whole body between poses.
#[derive(Clone, Debug, Default)]
pub(super) struct Planting {
    pub(super) feet: Vec<Plant>,
    /// Metres that it is lowered by.
    pub(super) sinking: f32,
    /// Radians, nose up.
    pub(super) pitch: f32,
    /// Since the last pose: seconds, and metres over the ground.
    pub(super) elapsed: f32,
    pub(super) travelled: Vector3<f32>,
}

impl Planting {
    /// With nothing to carry on from.
    pub(super) fn new(body: &Body) -> Self {
        Self { feet: vec![Plant::default(); body.feet.len()], elapsed: f32::INFINITY, ..Self::default() }
    }
}

impl Plant {
    /// Takes back the slip of the sole's lowest point since the last pose.
    fn hold(&mut self, sole: [Point3<f32>; 4], travelled: Vector3<f32>, seconds: f32, height: f32) {
        let lowest = feet::lowest(&sole);
        let is_held = self.is_down && self.step.is_none() && seconds <= LONGEST_GAP;
        match self.sole.filter(|_| is_held) {
            Some(before) => {
                let slip = sole[lowest].coords + travelled - before[lowest];
                self.held = (self.held - Vector3::new(slip.x, 0.0, slip.z)).cap_magnitude(MOST_SLIP * height);
            }
            None if self.step.is_none() => self.held *= 1.0 - approach(seconds, RELEASE_TIME),
            None => {}
        }
        self.sole = is_held.then_some(sole.map(|point| point.coords));
    }

    /// Goes on with any step back into the stance. Returns how high that lifts the foot.
    fn step_on(&mut self, seconds: f32, height: f32) -> f32 {
        let Some(before) = self.step else { return 0.0 };
        let now = (before + seconds / STEP_TIME).min(1.0);
        self.held *= (1.0 - eased(now)) / (1.0 - eased(before)).max(1e-6);
        self.step = (now < 1.0).then_some(now);
        (PI * now).sin() * 0.03 * height
    }
}

/// A leg's hip, and how far it may stretch. A knee that snaps straight pops, so it stops just short unless its clip
/// does not.
fn reach_of([hip, knee, ankle]: [Point3<f32>; 3]) -> (Point3<f32>, f32) {
    (hip, (0.985 * ((knee - hip).norm() + (ankle - knee).norm())).max((ankle - hip).norm()))
}

/// Where a foot is to go. The ankle is in metres from the character's position, along the world's axes.
struct Goal {
    ankle: Point3<f32>,
    turn: UnitQuaternion<f32>,
    /// 1 on the floor, and 0 clear of it.
    nearness: f32,
}

impl Character {
    pub(super) fn plant_feet(&mut self, pose: &mut SkeletonPose, ground: &mut Ground) {
        let body = std::sync::Arc::clone(&self.body);
        let seconds = self.planting.elapsed;
        let pitch = self.pitch_of_ground(ground) * self.weights.on_ground();
        self.planting.pitch += (pitch - self.planting.pitch) * approach(seconds, PITCHING_TIME);
        self.start_a_step();

        let upright = self.placement(0.0);
        let goal = |(number, foot)| self.goal(number, foot, pose, &upright, ground);
        let goals: Vec<Goal> = body.feet.iter().enumerate().map(goal).collect();
        let needs = body.feet.iter().zip(&goals).filter_map(|(foot, goal)| {
            let (hip, reach) = reach_of(foot.leg?.joints(pose).map(|joint| upright * joint));
            let away = hip - goal.ankle;
            Some((away.y - (reach * reach - away.xz().norm_squared()).max(0.25 * reach * reach).sqrt()) * goal.nearness)
        });
        let sinking = needs.fold(0.0, f32::max).min(MOST_RISE * self.height() as f32);
        let time = if sinking > self.planting.sinking { SINKING_TIME } else { RISING_TIME };
        self.planting.sinking += (sinking - self.planting.sinking) * approach(seconds, time);

        let to_model = self.placement(self.planting.sinking).inverse();
        for (foot, goal) in body.feet.iter().zip(goals) {
            match foot.leg {
                Some(leg) => {
                    let (hip, reach) = reach_of(leg.joints(pose));
                    leg.reach(hip + (to_model * goal.ankle - hip).cap_magnitude(reach), pose);
                    pose.turn(foot.ankle, to_model.isometry.rotation * goal.turn * upright.isometry.rotation);
                }
                None => pose.shift(foot.ankle, to_model * goal.ankle - origin_of(foot.ankle, pose)),
            }
        }
        self.planting.elapsed = 0.0;
        self.planting.travelled = Vector3::zeros();
    }

    /// Between its front feet and its back ones, if it has more than two.
    fn pitch_of_ground(&self, ground: &mut Ground) -> f32 {
        let along = self.body.footprints.iter().map(|point| point.coords.dot(&self.body.forward) * self.scale as f32);
        let [back, front] = [f32::min, f32::max].map(|pick| along.clone().reduce(pick).unwrap_or(0.0));
        if self.body.feet.len() <= 2 || front <= back {
            return 0.0;
        }
        let ahead = self.facing() * -Vector3::z();
        let rises = ground(ahead * front).zip(ground(ahead * back));
        rises.map_or(0.0, |((at_front, _), (at_back, _))| (at_front - at_back).atan2(front - back).clamp(-0.8, 0.8))
    }

    /// When it stands, the foot that is farthest from its place steps there.
    fn start_a_step(&mut self) {
        let least = LEAST_SLIP * self.height() as f32;
        let feet = &mut self.planting.feet;
        if self.is_standing && feet.iter().filter(|foot| foot.step.is_some()).count() < feet.len() / 2 {
            let planted = feet.iter_mut().filter(|foot| foot.step.is_none() && foot.held.norm() > least);
            if let Some(farthest) = planted.max_by(|a, b| a.held.norm().total_cmp(&b.held.norm())) {
                farthest.step = Some(0.0);
            }
        }
    }

    fn goal(
        &mut self,
        number: usize,
        foot: &Foot,
        pose: &SkeletonPose,
        upright: &Similarity3<f32>,
        ground: &mut Ground,
    ) -> Goal {
        let Planting { elapsed: seconds, travelled, .. } = self.planting;
        let height = self.height() as f32;
        let on_ground = self.weights.on_ground();
        let own_sole = foot.sole_in(pose);
        let own_middle = feet::middle(&own_sole);
        let clearance = (own_sole[feet::lowest(&own_sole)].y - self.body.floor) / self.body.height;
        let nearness = (1.0 - eased(clearance / CLEAR)) * on_ground;
        // The point of the clip's own floor that is under the foot.
        let pivot = upright * Point3::new(own_middle.x, self.body.floor, own_middle.z);
        let ankle = upright * origin_of(foot.ankle, pose);

        let plant = &mut self.planting.feet[number];
        if foot.leg.is_some() {
            plant.hold(own_sole.map(|point| upright * point), travelled, seconds, height);
        }
        let lift =
            plant.step_on(seconds, height) + (SWING_CLEARANCE * plant.swing - clearance).max(0.0) * height * on_ground;
        let up = upright.isometry.rotation * Vector3::y();
        let (surface, normal) = ground(pivot.coords + plant.held).unwrap_or((pivot.y, up));
        let most = height * if foot.leg.is_some() { MOST_RISE } else { MOST_STIFF_RISE };
        // Slopes are followed exactly, but a ledge takes a moment.
        let most_change = 3.0 * (travelled.norm() + height * seconds);
        plant.rise += ((surface - pivot.y).clamp(-most, most) - plant.rise).clamp(-most_change, most_change);
        let slope = rotation_between(up, if normal.y > 0.6 && foot.leg.is_some() { normal } else { up });
        plant.slope = plant.slope.nlerp(&slope, approach(seconds, SLOPE_TIME));
        let turn = UnitQuaternion::identity().nlerp(&plant.slope, nearness);
        let offset = plant.held + Vector3::y() * (plant.rise * on_ground + lift);
        Goal { ankle: pivot + turn * (ankle - pivot) + offset, turn, nearness }
    }
}
