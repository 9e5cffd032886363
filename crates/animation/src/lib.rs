//! Plays a model's clips. An [`Animator`] fades, blends and layers them, and a [`Character`] chooses them by what a
//! walker does. Knows no GL, scene or physics, so a server can pose a hit box with it.
//!
//! ```
//! use nalgebra::Vector3;
//! use upland_animation::{Animator, Play};
//! use upland_model::{Bone, Channel, Clip, Keyframes, Skeleton, SkeletonPose, Track};
//!
//! let skeleton = std::sync::Arc::new(Skeleton::new(vec![Bone::new("fist", None, [0.0; 3])])?);
//! let fist = skeleton.find("fist")?;
//! let reach = Keyframes::linear([(0.0, Vector3::zeros()), (0.5, Vector3::z())])?;
//! let punch = Clip::new("punch", vec![Track { bone: fist, channel: Channel::Translation(reach) }]);
//!
//! let mut animator = Animator::new(&skeleton);
//! animator.play(punch.with_event(0.2, "hit"), Play::once());
//! animator.advance(0.25);
//! assert_eq!(animator.events()[0].name(), "hit");
//!
//! let mut pose = SkeletonPose::new(&skeleton);
//! animator.pose(&mut pose);
//! assert_eq!(pose.to_model(fist).m34, 0.5);
//! # Ok::<(), upland_model::Error>(())
//! ```

mod character;
mod ik;
mod playing;

pub use character::{Character, CharacterClips, Footfall, GroundPlane, Movement, Support};
pub use ik::Limb;
pub use playing::{Animator, BoneMask, Ending, FiredEvent, Layer, LayerId, Motion, Play, RootMotion};

/// From 0 to 1 as `share` goes from 0 to 1, starting and ending at rest.
fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// 0 unless it is a finite time forwards.
fn time_step(seconds: f64) -> f64 {
    if seconds > 0.0 && seconds.is_finite() { seconds } else { 0.0 }
}
