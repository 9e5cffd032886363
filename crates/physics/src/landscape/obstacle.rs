//! Trunks and boulders as shapes.

use nalgebra::Point3;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::shape::SharedShape;
use upland_heightfield::Placement;

use crate::convert::narrow;

/// How a placed thing is solid. Sizes are shares of its height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its field")]
pub enum Obstacle {
    /// An upright trunk of this radius.
    Trunk { radius: f32 },
    /// A dome as tall as the thing, with this radius at the ground. It can be stood on.
    Boulder { radius: f32 },
}

impl Obstacle {
    pub(crate) fn radius(self) -> f32 {
        let (Self::Trunk { radius } | Self::Boulder { radius }) = self;
        if radius > 0.0 { radius.min(10.0) } else { 0.0 }
    }

    pub(crate) fn solid(self, thing: &Placement, origin: Point3<f64>) -> Solid {
        let (foot, radius) = (narrow(thing.position - origin), self.radius() * thing.height);
        let (shape, middle) = match self {
            // It starts underground, so that there is no gap beneath it on a slope.
            Self::Trunk { .. } => {
                (SharedShape::capsule_y((thing.height + 1.0) / 2.0, radius), (thing.height - 1.0) / 2.0 - radius)
            }
            Self::Boulder { .. } if radius > thing.height => {
                let ball = (radius * radius + thing.height * thing.height) / (2.0 * thing.height);
                (SharedShape::ball(ball), thing.height - ball)
            }
            Self::Boulder { .. } => (SharedShape::capsule_y(thing.height / 2.0, radius), thing.height / 2.0 - radius),
        };
        let reach = shape.compute_local_aabb().maxs.x;
        Solid {
            pose: Pose::from_translation(foot + Vector::Y * middle),
            shape,
            reach,
            bears_weight: matches!(self, Self::Boulder { .. }),
        }
    }
}

/// A shape, measured from a site's origin.
#[derive(Clone)]
pub(crate) struct Solid {
    pub(crate) pose: Pose,
    pub(crate) shape: SharedShape,
    /// Metres that it reaches sideways.
    pub(crate) reach: f32,
    pub(crate) bears_weight: bool,
}

/// A game's own placements may hold anything.
pub(crate) fn can_be_solid(thing: &Placement) -> bool {
    thing.height > 0.0 && thing.height <= 1e4 && thing.position.iter().all(|at| at.is_finite())
}
