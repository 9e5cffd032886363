//! What is measured of a model once, for all the characters that wear it. Lengths are in the model's units.

use std::sync::Arc;

use nalgebra::{Point3, Vector3};
use upland_model::{BoneId, BoneMatrices, Bounds, Clip, Error, Rig, SkeletonPose};

use super::clips::{CharacterClips, on_the_spot};
use super::feet::{self, Foot};
use super::gait::{Gait, Paths};
use crate::ik::origin_of;

/// Poses that a jump or a swim is measured at.
const SAMPLES: usize = 32;

/// Hips that rise by this share of the model's height have left the ground.
const ALOFT: f32 = 0.02;

#[derive(Debug)]
pub(super) struct Body {
    pub(super) rig: Arc<Rig>,
    pub(super) height: f32,
    /// The height of its soles.
    pub(super) floor: f32,
    /// Level, and 1 long.
    pub(super) forward: Vector3<f32>,
    pub(super) feet: Vec<Foot>,
    /// Where the middle of each sole is when it stands.
    pub(super) footprints: Vec<Point3<f32>>,
    /// The lowest bone that all the feet hang from, and its height when it stands.
    pub(super) hips: Option<(BoneId, f32)>,
    /// Slowest first.
    pub(super) gaits: Vec<Gait>,
    pub(super) idle: Option<Arc<Clip>>,
    pub(super) jump: Option<Jump>,
    pub(super) fall: Option<Clip>,
    pub(super) swim: Option<Stroke>,
    pub(super) tread: Option<Stroke>,
}

#[derive(Debug)]
pub(super) struct Jump {
    pub(super) clip: Clip,
    /// The times at which it leaves the ground and lands.
    pub(super) flight: [f32; 2],
}

/// A loop for the water.
#[derive(Debug)]
pub(super) struct Stroke {
    pub(super) clip: Clip,
    /// How high over the floor the body's top usually is.
    pub(super) top: f32,
}

impl Body {
    pub(super) fn measure(rig: Arc<Rig>, clips: CharacterClips) -> Result<Self, Error> {
        let mut pose = SkeletonPose::new(rig.skeleton());
        clips.idle.iter().for_each(|idle| idle.sample(0.0, &mut pose));
        let standing = rig.posed(&pose)?;
        let bounds = standing.bounds().filter(|bounds| bounds.max.y > bounds.min.y);
        let bounds = bounds.unwrap_or(Bounds { min: Point3::origin(), max: Point3::new(0.0, 1.0, 0.0) });
        let height = (bounds.max.y - bounds.min.y) as f32;
        let feet = feet::find(&rig, &pose, &standing, bounds);
        let footprints = feet.iter().map(|foot| feet::middle(&foot.sole_in(&pose))).collect();
        let carries_all = |bone: &BoneId| feet.iter().all(|foot| rig.skeleton().is_under(foot.ankle, *bone));
        let hips = rig.skeleton().ids().rev().find(carries_all).filter(|_| !feet.is_empty());
        let hips = hips.map(|bone| (bone, origin_of(bone, &pose).y));

        let cycles = clips.gaits.iter().filter(|clip| clip.duration() > 0.0);
        let paths: Vec<Paths> = cycles.map(|clip| Paths::of(on_the_spot(clip), &feet, height, &mut pose)).collect();
        // glTF's models face +Z, but not all do.
        let forward = paths.iter().find_map(Paths::forward).unwrap_or(Vector3::z());
        // The rest pose need not stand on the floor that the clips walk on.
        let walked_on = paths.first().filter(|_| clips.idle.is_none()).and_then(Paths::floor);
        let floor = walked_on.unwrap_or(bounds.min.y as f32);
        let mut gaits: Vec<Gait> =
            paths.into_iter().enumerate().map(|(rank, paths)| paths.into_gait(forward, height, rank)).collect();
        gaits.sort_by(|a, b| a.speed.total_cmp(&b.speed));

        let [swim, tread] = [clips.swim, clips.tread].map(|clip| clip.map(|clip| Stroke::of(&clip, &rig, floor)));
        let jump = clips.jump.map(|clip| Jump::of(&clip, hips, height, &mut pose));
        let fall = clips.fall.as_deref().map(on_the_spot);
        Ok(Self {
            rig,
            height,
            floor,
            forward,
            feet,
            footprints,
            hips,
            gaits,
            idle: clips.idle,
            jump,
            fall,
            swim,
            tread,
        })
    }
}

fn times(clip: &Clip) -> impl Iterator<Item = f32> {
    (0..=SAMPLES).map(|sample| clip.duration() * sample as f32 / SAMPLES as f32)
}

impl Jump {
    /// A clip that crouches first and lands after is cut down to the part in which its hips are aloft.
    fn of(clip: &Clip, hips: Option<(BoneId, f32)>, height: f32, pose: &mut SkeletonPose) -> Self {
        let clip = on_the_spot(clip);
        pose.reset();
        let is_aloft = |&time: &f32| {
            clip.sample(time, pose);
            hips.is_some_and(|(bone, standing)| origin_of(bone, pose).y > standing + ALOFT * height)
        };
        let flight = match times(&clip).filter(is_aloft).collect::<Vec<_>>()[..] {
            [first, _, .., last] => [first, last],
            _ => [0.0, clip.duration()],
        };
        Self { clip, flight }
    }
}

impl Stroke {
    fn of(clip: &Clip, rig: &Rig, floor: f32) -> Self {
        let clip = on_the_spot(clip);
        let mut pose = SkeletonPose::new(rig.skeleton());
        let top_at = |time: f32| {
            clip.sample(time, &mut pose);
            rig.bounds(&BoneMatrices::of(&pose)).map(|bounds| bounds.max.y as f32 - floor)
        };
        let mut tops: Vec<f32> = times(&clip).filter_map(top_at).collect();
        tops.sort_by(f32::total_cmp);
        // Arms that are lifted clear for part of the stroke do not count.
        Self { top: tops.get(tops.len() / 4).copied().unwrap_or(0.0), clip }
    }
}
