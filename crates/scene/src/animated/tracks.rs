//! Keyframes for a node's own settings: M3G's `AnimationTrack` and `AnimationController`.

use nalgebra::{UnitQuaternion, Vector3};
use upland_mesh::Keyframes;

use crate::{Content, LightKind, Node, Projection};

/// How the scene's time becomes a track's or a clip's own. By default they are the same, and it loops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The scene's time at which its own is `offset`.
    pub start: f64,
    /// Seconds into it.
    pub offset: f64,
    /// Its own seconds to each of the scene's. Below 0 it plays backwards.
    pub speed: f64,
    /// Whether it starts again at its end. Otherwise it holds there.
    pub loops: bool,
}

impl Default for Timing {
    fn default() -> Self {
        Self { start: 0.0, offset: 0.0, speed: 1.0, loops: true }
    }
}

impl Timing {
    /// Once through, from a time of the scene's.
    pub fn once_from(start: f64) -> Self {
        Self { start, loops: false, ..Self::default() }
    }

    /// At this speed.
    pub fn at_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Starting so many seconds in.
    pub fn with_offset(self, offset: f64) -> Self {
        Self { offset, ..self }
    }

    /// How far into something of this `duration` it is at a time of the scene's.
    pub(crate) fn time_in(&self, duration: f32, scene_time: f64) -> f32 {
        let own = self.offset + (scene_time - self.start) * self.speed;
        let own = if self.loops { own.rem_euclid(duration.into()) } else { own } as f32;
        if own > 0.0 { own.min(duration) } else { 0.0 }
    }
}

/// Keyframes for one setting of a node. Give it to [`Scene::animate`](crate::Scene::animate).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NodeTrack {
    /// Of its transform.
    Translation(Keyframes<Vector3<f64>>),
    /// Of its transform.
    Rotation(Keyframes<UnitQuaternion<f64>>),
    /// Of its transform.
    Scale(Keyframes<Vector3<f64>>),
    /// From 0 to 1.
    Alpha(Keyframes<f32>),
    /// It is visible from 0.5 up.
    Visibility(Keyframes<f32>),
    /// The same for whether it can be picked.
    Pickability(Keyframes<f32>),
    /// Of a light, which sets its strength too, or of a mesh.
    Color(Keyframes<Vector3<f32>>),
    /// Of a point or a spot light, in metres.
    Range(Keyframes<f32>),
    /// Of a spot light, in radians.
    SpotAngle(Keyframes<f32>),
    /// Of a camera: radians from top to bottom, or metres if it is parallel.
    FieldOfView(Keyframes<f64>),
    /// Of a camera, in metres.
    Near(Keyframes<f64>),
    /// Of a camera, in metres.
    Far(Keyframes<f64>),
}

impl NodeTrack {
    /// The time of its last key.
    pub fn duration(&self) -> f32 {
        let end = match self {
            Self::Translation(keys) | Self::Scale(keys) => keys.end(),
            Self::Rotation(keys) => keys.end(),
            Self::Color(keys) => keys.end(),
            Self::Alpha(keys)
            | Self::Visibility(keys)
            | Self::Pickability(keys)
            | Self::Range(keys)
            | Self::SpotAngle(keys) => keys.end(),
            Self::FieldOfView(keys) | Self::Near(keys) | Self::Far(keys) => keys.end(),
        };
        end.max(0.0)
    }

    /// Returns whether the node has the setting.
    pub(super) fn apply(&self, time: f32, node: &mut Node) -> bool {
        match (self, &mut node.content) {
            (Self::Translation(keys), _) => node.transform.translation = keys.sample(time),
            (Self::Rotation(keys), _) => node.transform.rotation = keys.sample(time),
            (Self::Scale(keys), _) => node.transform.scale = keys.sample(time),
            (Self::Alpha(keys), _) => node.alpha = keys.sample(time),
            (Self::Visibility(keys), _) => node.visible = keys.sample(time) >= 0.5,
            (Self::Pickability(keys), _) => node.pickable = keys.sample(time) >= 0.5,
            (Self::Color(keys), Content::Light(light)) => light.color = keys.sample(time).into(),
            (Self::Color(keys), Content::Mesh(mesh)) => {
                mesh.appearance.color[..3].copy_from_slice(keys.sample(time).as_slice());
            }
            (Self::Range(keys), Content::Light(light)) => match &mut light.kind {
                LightKind::Point { range } | LightKind::Spot { range, .. } => *range = keys.sample(time),
                _ => return false,
            },
            (Self::SpotAngle(keys), Content::Light(light)) => match &mut light.kind {
                LightKind::Spot { angle, .. } => *angle = keys.sample(time),
                _ => return false,
            },
            (Self::FieldOfView(keys), Content::Camera(camera)) => {
                let (Projection::Perspective { fov: own } | Projection::Parallel { height: own }) =
                    &mut camera.projection;
                *own = keys.sample(time);
            }
            (Self::Near(keys), Content::Camera(camera)) => camera.near = keys.sample(time),
            (Self::Far(keys), Content::Camera(camera)) => camera.far = keys.sample(time),
            _ => return false,
        }
        true
    }
}
