//! One shape moving against another.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::Shape;

/// Where `shape`, moving by `way` in each unit of time, first meets `other`.
pub(crate) fn sweep(
    (pose, shape): (&Pose, &dyn Shape),
    way: Vector,
    (other_pose, other): (&Pose, &dyn Shape),
    options: ShapeCastOptions,
) -> Option<ShapeCastHit> {
    let cast =
        |other: &dyn Shape| cast_shapes(pose, way, shape, other_pose, Vector::ZERO, other, options).ok().flatten();
    let Some(field) = other.as_heightfield() else { return cast(other) };
    // rapier's own walk over a heightfield's cells passes some by, so every triangle on the way is tried.
    let [start, end] =
        [0.0, options.max_time_of_impact].map(|time| other_pose.inverse() * Pose::from_translation(way * time) * *pose);
    let mut first: Option<ShapeCastHit> = None;
    field.map_elements_in_local_aabb(
        &shape.compute_swept_aabb(&start, &end).loosened(options.target_distance),
        &mut |_, triangle| {
            first =
                first.into_iter().chain(cast(triangle)).min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        },
    );
    first
}
