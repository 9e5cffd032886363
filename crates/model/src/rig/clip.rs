//! One movement of a skeleton.

use nalgebra::{UnitQuaternion, Vector3};

use super::packed::Packed;
use super::{BoneId, Keyframes, SkeletonPose};

/// What a [`Track`] changes, and how.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is a part of a `BoneTransform`")]
pub enum Channel {
    Translation(Keyframes<Vector3<f32>>),
    Rotation(Keyframes<UnitQuaternion<f32>>),
    Scale(Keyframes<Vector3<f32>>),
    /// The weight of the bone's morph target of this number.
    MorphWeight(usize, Keyframes<f32>),
}

impl Channel {
    /// Of its keys.
    pub fn times(&self) -> &[f32] {
        match self {
            Self::Translation(keys) | Self::Scale(keys) => keys.times(),
            Self::Rotation(keys) => keys.times(),
            Self::MorphWeight(_, keys) => keys.times(),
        }
    }
}

/// One property of one bone, over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// Which bone.
    pub bone: BoneId,
    /// Which property, and its keys.
    pub channel: Channel,
}

impl Track {
    fn sample(&self, time: f32, pose: &mut SkeletonPose) {
        match &self.channel {
            Channel::Translation(keys) => pose.set_translation(self.bone, keys.sample(time)),
            Channel::Rotation(keys) => pose.set_rotation(self.bone, keys.sample(time)),
            Channel::Scale(keys) => pose.set_scale(self.bone, keys.sample(time)),
            Channel::MorphWeight(target, keys) => {
                if let Some(weight) = pose.morph_weights_mut(self.bone).get_mut(*target) {
                    *weight = keys.sample(time);
                }
            }
        }
    }
}

/// A moment of a clip that a game wants to hear of, such as a blow landing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Seconds into the clip.
    pub time: f32,
    /// The game's own.
    pub name: String,
}

/// Tracks that play together, from 0 s until the last key of any.
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    duration: f32,
    tracks: Vec<Track>,
    events: Vec<ClipEvent>,
    packed: Packed,
    /// Which tracks could not be packed.
    loose: Vec<usize>,
}

impl Clip {
    /// Tracks for bones or morph targets that a pose lacks do nothing to it.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().filter_map(|track| track.channel.times().last().copied()).fold(0.0, f32::max);
        let (packed, loose) = Packed::of(&tracks);
        Self { name: name.into(), duration, tracks, events: Vec::new(), packed, loose }
    }

    /// Under another name.
    pub fn renamed(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With an event at a time, which is brought within the clip.
    pub fn with_event(mut self, time: f32, name: impl Into<String>) -> Self {
        let time = if time > 0.0 { time.min(self.duration) } else { 0.0 };
        let place = self.events.partition_point(|event| event.time <= time);
        self.events.insert(place, ClipEvent { time, name: name.into() });
        self
    }

    /// With its name, length and events, and other tracks.
    pub fn with_tracks(&self, tracks: Vec<Track>) -> Self {
        Self { duration: self.duration, events: self.events.clone(), ..Self::new(&self.name, tracks) }
    }

    /// It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Its tracks.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// Its events, earliest first.
    pub fn events(&self) -> &[ClipEvent] {
        &self.events
    }

    /// How far into the clip it is after looping for `seconds`.
    pub fn looped(&self, seconds: f64) -> f32 {
        let time = seconds.rem_euclid(self.duration.into()) as f32;
        if time.is_finite() { time } else { 0.0 }
    }

    /// Sets what its tracks change to how it is at a time. The rest of the pose is left as it is.
    pub fn sample(&self, time: f32, pose: &mut SkeletonPose) {
        self.packed.sample(time, &mut pose.quads);
        self.loose.iter().for_each(|&track| self.tracks[track].sample(time, pose));
    }
}
