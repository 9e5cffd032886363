//! Blending a character's clips by what it is doing, and placing its model in the world.

use nalgebra::{Point3, Similarity3, Translation3, UnitQuaternion, Vector3};
use upland_model::SkeletonPose;

use super::body::{Body, Stroke};
use super::{Character, GroundPlane, SWIMMING_SPEED};
use crate::eased;
use crate::ik::origin_of;

/// The share of its height that shows over the water.
const FREEBOARD: f32 = 0.17;

impl Character {
    /// Sets a pose of its skeleton. `ground` gives the surface near a point that a foot is over, if there is any.
    /// Then [`transform`](Self::transform) says where the model goes.
    pub fn pose(&mut self, pose: &mut SkeletonPose, mut ground: impl FnMut(Point3<f64>) -> Option<GroundPlane>) {
        pose.reset();
        self.pose_on_foot(pose);
        self.pose_in_air(pose);
        self.pose_in_water(pose);
        self.animator.pose_over(pose);
        let position = self.position();
        self.plant_feet(pose, &mut |offset| {
            let plane = ground(position + offset.cast())?;
            let rise = (plane.height - position.y) as f32;
            (rise + plane.normal.sum() as f32).is_finite().then(|| (rise, plane.normal.into_inner().cast()))
        });
    }

    fn pose_on_foot(&mut self, pose: &mut SkeletonPose) {
        let gaits = self.gaits();
        let [moving, spare] = &mut self.spares;
        match (&self.body.idle, self.body.gaits.first()) {
            (Some(idle), _) => idle.sample(idle.looped(self.clock), pose),
            // Halfway between opposite steps, the feet are side by side.
            (None, Some(gait)) => {
                spare.reset();
                gait.sample(0.0, pose);
                gait.sample(0.5, spare);
                pose.blend(spare, 0.5);
            }
            (None, None) => {}
        }
        if let Some((mix, shown)) = gaits.filter(|(_, shown)| *shown > 1e-3) {
            moving.reset();
            mix.pose(moving, spare, |gait, pose| self.body.gaits[gait].sample(self.phase, pose));
            pose.blend(moving, shown);
        }
    }

    fn pose_in_air(&mut self, pose: &mut SkeletonPose) {
        let Body { jump, fall, hips, .. } = &*self.body;
        if self.weights.air == 0.0 || jump.is_none() && fall.is_none() {
            return;
        }
        let [aloft, falling] = &mut self.spares;
        aloft.reset();
        if let Some(jump) = jump {
            let [from, to] = jump.flight;
            jump.clip.sample(from + (to - from) * self.flight.progress.clamp(0.0, 1.0), aloft);
        }
        if let Some(fall) = fall {
            falling.reset();
            fall.sample(fall.looped(self.clock), falling);
            aloft.blend(falling, if jump.is_some() { eased(2.0 * (self.flight.progress - 1.05)) } else { 1.0 });
        }
        // The walker does the rising.
        if let Some((bone, standing)) = *hips {
            aloft.shift(bone, Vector3::y() * (standing - origin_of(bone, aloft).y).min(0.0));
        }
        pose.blend(aloft, eased(self.weights.air));
    }

    /// The clips for keeping still in water and for swimming, and how far it is from the first to the second.
    fn strokes(body: &Body, speed: f32, height: f64) -> Option<([&Stroke; 2], f32)> {
        let still = body.tread.as_ref().or(body.swim.as_ref())?;
        Some(([still, body.swim.as_ref().unwrap_or(still)], eased(speed / (0.5 * SWIMMING_SPEED * height as f32))))
    }

    fn pose_in_water(&mut self, pose: &mut SkeletonPose) {
        let strokes = Self::strokes(&self.body, self.speed, self.height()).filter(|_| self.weights.water > 0.0);
        let Some(([still, moving], share)) = strokes else { return };
        let [afloat, swimming] = &mut self.spares;
        afloat.reset();
        swimming.reset();
        still.clip.sample(still.clip.looped(self.clock), afloat);
        moving.clip.sample(self.stroke.fract() as f32 * moving.clip.duration(), swimming);
        afloat.blend(swimming, share);
        pose.blend(afloat, eased(self.weights.water));
    }

    /// From the model's space to the world's.
    pub fn transform(&self) -> Similarity3<f64> {
        Translation3::from(self.position()) * self.placement(self.planting.sinking).cast::<f64>()
    }

    /// From the model's space to offsets from its position, when it is lowered by `sinking` metres.
    pub(super) fn placement(&self, sinking: f32) -> Similarity3<f32> {
        let scale = self.scale as f32;
        let afloat = Self::strokes(&self.body, self.speed, self.height()).map_or(0.0, |([still, moving], share)| {
            let top = still.top + (moving.top - still.top) * share;
            (self.depth + (FREEBOARD * self.body.height - top) * scale) * eased(self.weights.water)
        });
        let forward = self.body.forward;
        let to_north = UnitQuaternion::new(Vector3::y() * forward.x.atan2(-forward.z));
        let rotation = self.facing() * UnitQuaternion::new(Vector3::x() * self.planting.pitch) * to_north;
        let lift = Translation3::new(0.0, self.lag + afloat - sinking, 0.0);
        Similarity3::from_parts(lift, rotation, scale) * Translation3::new(0.0, -self.body.floor, 0.0)
    }
}
