//! The rigged figure and animal. Their bodies are made of `loft`s, and their clips are baked from poses that are
//! worked out in code, with each foot on a `stride`'s path. Both face +Z, so their left is +X.

mod deer;
mod deer_clips;
mod hiker;
mod hiker_clips;
mod loft;
mod stride;

use std::sync::Arc;

use anyhow::Result;
use nalgebra::{UnitQuaternion, Vector3};
use upland_mesh::{Bone, BoneId, Channel, Clip, Keyframes, Skeleton, SkeletonPose, Track};

pub(crate) use self::deer::deer;
pub(crate) use self::hiker::hiker;
use super::mesh::Point;

/// Each side's name, and what x is multiplied by there.
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

/// Bones that are placed in the model's space, and rest unturned.
#[derive(Default)]
struct Armature {
    bones: Vec<Bone>,
    places: Vec<Point>,
}

impl Armature {
    fn add(&mut self, name: impl Into<String>, parent: impl Into<Option<BoneId>>, place: [f32; 3]) -> BoneId {
        let parent = parent.into();
        let place = Point::from(place);
        self.bones.push(Bone::new(name, parent, parent.map_or(place, |parent| place - self.places[parent.index()])));
        self.places.push(place);
        BoneId::new(self.bones.len() - 1)
    }

    fn finish(self) -> Result<Arc<Skeleton>> {
        Ok(Arc::new(Skeleton::new(self.bones)?))
    }
}

/// Degrees. Pitch tips a top forwards, yaw turns a front to the left, and roll tips a top to the right.
fn turned(pitch: f32, yaw: f32, roll: f32) -> UnitQuaternion<f32> {
    let about = |axis: Vector3<f32>, degrees: f32| UnitQuaternion::new(axis * degrees.to_radians());
    about(Vector3::y(), yaw) * about(Vector3::x(), pitch) * about(Vector3::z(), roll)
}

/// A cosine that peaks where `cycles` is whole.
fn wave(cycles: f32) -> f32 {
    (cycles * std::f32::consts::TAU).cos()
}

/// A clip of evenly spaced keys. `posed` is given each one's share of the clip, and the rest pose to change.
fn bake(
    name: &str,
    skeleton: &Arc<Skeleton>,
    seconds: f32,
    posed: impl Fn(f32, &mut SkeletonPose) -> Result<()>,
) -> Result<Clip> {
    const STEPS: usize = 48;
    let mut poses = vec![SkeletonPose::new(skeleton); STEPS + 1];
    poses.iter_mut().enumerate().try_for_each(|(key, pose)| posed(key as f32 / STEPS as f32, pose))?;
    let mut tracks = Vec::new();
    for (bone, Bone { rest, .. }) in skeleton.ids().zip(skeleton.bones()) {
        let keys = poses.iter().enumerate().map(|(key, pose)| (seconds * key as f32 / STEPS as f32, pose.local(bone)));
        if keys.clone().any(|(_, own)| own.translation != rest.translation) {
            let keys = Keyframes::linear(keys.clone().map(|(time, own)| (time, own.translation)))?;
            tracks.push(Track { bone, channel: Channel::Translation(keys) });
        }
        if keys.clone().any(|(_, own)| own.rotation != rest.rotation) {
            let keys = Keyframes::linear(keys.map(|(time, own)| (time, own.rotation)))?;
            tracks.push(Track { bone, channel: Channel::Rotation(keys) });
        }
    }
    Ok(Clip::new(name, tracks))
}

/// Turns a bone so that it has this rotation in the model's space.
fn orient(pose: &mut SkeletonPose, bone: BoneId, rotation: UnitQuaternion<f32>) {
    let ancestors = std::iter::successors(pose.skeleton().parent(bone), |&bone| pose.skeleton().parent(bone));
    let above = ancestors.fold(UnitQuaternion::identity(), |below, bone| pose.local(bone).rotation * below);
    pose.set_rotation(bone, above.inverse() * rotation);
}
