//! What one vehicle's wheels can roll on, and whether its chassis is clear of all of it.
//!
//! A wheel is a ray along its strut. It meets the ground by the height query, and so the exact surface, in `f64`.

use glam::DVec3;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::Ray;

use super::chassis::Chassis;
use super::frame::{Frame, from_vector, to_point};
use crate::bodies::body::Tracked;
use crate::convert::local_pose;
use crate::fixture::Fixtures;
use crate::landscape::site::Site;
use crate::queries::collider::Collider;
use crate::{BodyId, CollisionGroups};

/// The cosine of the greatest angle between a strut and a surface's normal at which a wheel rolls on it.
/// Anything steeper is a wall, and the chassis's business.
const STEEPEST: f64 = 0.45;

/// Metres within which a ray has found the ground, and the most triangles that it tries.
const TOLERANCE: f64 = 1e-6;
const MOST_TRIES: usize = 4;

/// Metres that a chassis must keep from everything to count as clear.
const CLEARANCE: f64 = 0.03;

/// The cosine of the most that a chassis may tilt from the ground for its underside to be all that can touch.
const UPRIGHT: f64 = 0.8;

/// What a wheel stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Support {
    Ground,
    Solid,
    Body(BodyId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    /// Metres along the ray. It is negative if that starts under the ground.
    pub(super) distance: f64,
    pub(super) normal: DVec3,
    /// Of the surface there.
    pub(super) velocity: DVec3,
    pub(super) support: Support,
}

/// A body that is heavy enough to drive on.
struct Platform<'a> {
    id: BodyId,
    collider: Collider<'a>,
    tracked: &'a Tracked,
}

pub(super) struct Surroundings<'a> {
    site: &'a Site,
    /// The site's, from which colliders are measured.
    origin: DVec3,
    /// Whether the vehicle has gone down a hole, and is beneath the terrain.
    is_below: bool,
    /// Whatever is within reach. Mostly nothing is.
    solids: Vec<Collider<'a>>,
    platforms: Vec<Platform<'a>>,
}

fn narrow(vector: DVec3) -> Vector {
    vector.as_vec3().to_array().into()
}

fn widen(vector: Vector) -> DVec3 {
    vector.to_array().map(f64::from).into()
}

impl<'a> Surroundings<'a> {
    /// All that is within `reach` of a point.
    pub(super) fn new(
        site: &'a Site,
        fixtures: &'a Fixtures,
        groups: CollisionGroups,
        is_below: bool,
        at: DVec3,
        reach: f64,
    ) -> Self {
        let origin = from_vector(site.origin.coords);
        let local = narrow(at - origin);
        let mut solids = Vec::new();
        for solid in &site.obstacles {
            let offset = solid.pose.translation - local;
            if offset.x * offset.x + offset.z * offset.z < (solid.reach + reach as f32).powi(2) {
                solids.push(Collider::new(solid.pose, &*solid.shape.0));
            }
        }
        let near = fixtures
            .near(at.to_array().into(), reach)
            .filter(|(_, fixture)| !fixture.is_trigger && fixture.groups.meet(groups));
        solids.extend(near.map(|(_, fixture)| fixture.collider(site.origin)));
        Self { site, origin, is_below, solids, platforms: Vec::new() }
    }

    /// Lets the wheels roll on a body.
    pub(super) fn add_body(&mut self, id: BodyId, tracked: &'a Tracked) {
        let collider = tracked.body.shape.collider(local_pose(&tracked.body.pose, self.site.origin));
        self.platforms.push(Platform { id, collider, tracked });
    }

    /// The first surface within `length` of `from` that a wheel could roll on. `down` is of unit length.
    #[inline]
    pub(super) fn cast(&self, from: DVec3, down: DVec3, length: f64) -> Option<Hit> {
        let mut nearest = self.cast_at_ground(from, down, length);
        if self.solids.is_empty() && self.platforms.is_empty() {
            return nearest;
        }
        let ray = Ray::new(narrow(from - self.origin), narrow(down));
        let platforms = self.platforms.iter().map(|platform| (&platform.collider, Some(platform)));
        for (collider, platform) in self.solids.iter().map(|solid| (solid, None)).chain(platforms) {
            let limit = nearest.map_or(length, |hit| hit.distance);
            let Some(hit) = collider.cast_ray(&ray, limit.max(0.0) as f32) else { continue };
            let distance = f64::from(hit.time_of_impact);
            let normal = widen(hit.normal).normalize_or_zero();
            if distance > 0.0 && -normal.dot(down) > STEEPEST {
                let velocity = platform.map_or(DVec3::ZERO, |platform| {
                    from_vector(platform.tracked.velocity_at(to_point(from + down * distance)))
                });
                let support = platform.map_or(Support::Solid, |platform| Support::Body(platform.id));
                nearest = Some(Hit { distance, normal, velocity, support });
            }
        }
        nearest
    }

    /// By Newton's method, from the ray's far end. That is exact once it is over the right triangle.
    #[inline]
    fn cast_at_ground(&self, from: DVec3, down: DVec3, length: f64) -> Option<Hit> {
        if self.is_below {
            return None;
        }
        let mut distance = length;
        let mut normal = DVec3::Y;
        for attempt in 0..MOST_TRIES {
            let point = from + down * distance;
            let (ground, is_hole) = self.site.ground_at(point.x, point.z);
            let gap = point.y - ground.height;
            if is_hole || attempt == 0 && gap > 0.0 {
                return None;
            }
            normal = DVec3::new(-ground.gradient[0], 1.0, -ground.gradient[1]);
            let closing = -normal.dot(down);
            if gap.abs() < TOLERANCE || closing < STEEPEST {
                break;
            }
            distance = (distance + gap / closing).clamp(-length, length);
        }
        let normal = normal.normalize();
        (-normal.dot(down) > STEEPEST).then_some(Hit {
            distance,
            normal,
            velocity: DVec3::ZERO,
            support: Support::Ground,
        })
    }

    /// Whether a chassis touches nothing that stays put, on its way from one frame to the next.
    pub(super) fn is_clear(&self, chassis: &Chassis, from: &Frame, to: &Frame) -> bool {
        self.is_over_ground(chassis, to) && {
            let bounds = Aabb::new(narrow(chassis.bounds[0]), narrow(chassis.bounds[1])).loosened(CLEARANCE as f32);
            let poses = || [from, to].map(|frame| local_pose(&frame.pose(), self.site.origin));
            self.solids.iter().all(|solid| !may_touch(solid, bounds, poses()))
        }
    }

    fn is_over_ground(&self, chassis: &Chassis, frame: &Frame) -> bool {
        let up = frame.axes.y_axis;
        !self.is_below
            && chassis.underside.iter().all(|&point| {
                let point = frame.point(point);
                let (ground, is_hole) = self.site.ground_at(point.x, point.z);
                let normal = DVec3::new(-ground.gradient[0], 1.0, -ground.gradient[1]);
                let facing = normal.dot(up).max(0.0);
                !is_hole
                    && point.y > ground.height + CLEARANCE
                    && facing * facing > UPRIGHT * UPRIGHT * normal.length_squared()
            })
    }
}

/// Whether a solid's bounds, or those of one of its triangles, meet a box that moves between two poses.
fn may_touch(solid: &Collider, bounds: Aabb, [from, to]: [Pose; 2]) -> bool {
    let swept = bounds.merged(&bounds.transform_by(&from.inv_mul(&to)));
    let relative = from.inv_mul(&solid.pose);
    let Some(mesh) = solid.shape.as_trimesh() else { return solid.shape.compute_aabb(&relative).intersects(&swept) };
    let scale = Vector::splat(solid.scale);
    let in_mesh = swept.transform_by(&relative.inverse()).scaled(scale.recip());
    mesh.bvh()
        .intersect_aabb(&in_mesh)
        .any(|index| mesh.triangle(index).scaled(scale).transformed(&relative).local_aabb().intersects(&swept))
}
