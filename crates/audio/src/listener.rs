//! How loud a sound is in each ear. It is worked out here in `f64`, so that it holds far from the origin.

use nalgebra::Isometry3;

use crate::Playback;

/// The share of its range within which a sound is at full volume.
const NEAR_SHARE: f64 = 0.1;

/// The far ear still hears a sound from one side, 11 dB quieter.
const MOST_PANNING: f64 = 0.85;

/// Metres within which a sound draws to the middle, so that passing through it does not flip it from ear to ear.
const HEAD_ROOM: f64 = 1.0;

/// What is left of the volume of a sound from straight behind.
const BEHIND: f64 = 0.8;

/// A voice as it reaches the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Heard {
    pub(crate) volume: f32,
    /// From −1, on the left, to 1.
    pub(crate) panning: f32,
}

impl Heard {
    /// The listener faces its own −Z.
    pub(crate) fn by(listener: &Isometry3<f64>, playback: &Playback) -> Self {
        let volume = checked_volume(playback.volume);
        let Some(position) = playback.position else { return Self { volume, panning: 0.0 } };
        let offset = listener.inverse_transform_point(&position).coords;
        let distance = offset.norm();
        let share = distance / playback.range;
        if !(0.0..1.0).contains(&share) {
            return Self { volume: 0.0, panning: 0.0 };
        }
        let direction = offset / distance.max(HEAD_ROOM);
        let spreading = NEAR_SHARE / share.max(NEAR_SHARE) * (1.0 - share.powi(4));
        let facing = 1.0 - (1.0 - BEHIND) * direction.z.max(0.0);
        Self { volume: volume * (spreading * facing) as f32, panning: (direction.x * MOST_PANNING) as f32 }
    }
}

/// NaN counts as 0.
pub(crate) fn checked_volume(volume: f32) -> f32 {
    if volume > 0.0 { volume.min(16.0) } else { 0.0 }
}
