//! Rays and moving shapes against everything solid.

use nalgebra::{Isometry3, Point3, UnitQuaternion, UnitVector3, Vector3};
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::parry::shape::{SharedShape, TypedShape};
use upland_heightfield::Ray;

use crate::convert::{local_pose, narrow, widen};
use crate::fixture::{Fixture, SQUARE};
use crate::queries::collider::Collider;
use crate::{Error, FixtureId, Physics, Shape, Thing};

/// Metres along a cast within which trees count, and for a shape the ground too.
const RANGE: f64 = 2000.0;

/// Metres of a cast that are tested against one site.
const STRIDE: f64 = 14.0;

/// What a cast met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it was.
    pub thing: Thing,
    /// Metres that the ray or shape had gone.
    pub distance: f64,
    /// Where they touched.
    pub point: Point3<f64>,
    /// Out of the thing's surface.
    pub normal: UnitVector3<f64>,
}

/// A ray, or a shape that moves along one, and the nearest hit so far.
struct Cast {
    ray: Ray,
    shape: Option<(SharedShape, UnitQuaternion<f64>)>,
    reach: f64,
    nearest: Option<Hit>,
}

impl Cast {
    fn limit(&self) -> f64 {
        self.nearest.map_or(self.ray.length(), |hit| hit.distance)
    }

    /// Tests the stretch that starts `from` metres along. `other` is measured from `origin`.
    fn test(&mut self, thing: Thing, other: Collider, origin: Point3<f64>, [from, length]: [f64; 2]) {
        let (start, direction, most) =
            (self.ray.point_at(from), narrow(self.ray.direction()), length.min(self.limit() - from) as f32);
        let found = match &self.shape {
            _ if most < 0.0 => None,
            None => other
                .cast_ray(&query::Ray::new(narrow(start - origin), direction), most)
                .map(|hit| (hit.time_of_impact, narrow(start - origin) + direction * hit.time_of_impact, hit.normal)),
            Some((own, rotation)) => {
                let (own_pose, options) = (
                    local_pose(&Isometry3::from_parts(start.into(), *rotation), origin),
                    ShapeCastOptions::with_max_time_of_impact(most),
                );
                let hit = other.cast_shape(&own_pose, &*own.0, direction, options);
                hit.map(|hit| (hit.time_of_impact, other.pose * hit.witness2, other.pose.rotation * hit.normal2))
            }
        };
        if let Some((distance, point, normal)) = found {
            let normal =
                UnitVector3::try_new(widen(normal), 1e-6).unwrap_or(UnitVector3::new_unchecked(-self.ray.direction()));
            self.nearest =
                Some(Hit { thing, distance: from + f64::from(distance), point: origin + widen(point), normal });
        }
    }

    /// Tests only the stretch that passes the thing, so that `f32` is precise however far off it is.
    /// `other` is measured from its own position, `origin`.
    fn test_placed(&mut self, thing: Thing, other: Collider, origin: Point3<f64>, reach: f64) {
        let reach = reach + self.reach + 0.1;
        let along = (origin - self.ray.origin()).dot(&self.ray.direction());
        if (self.ray.point_at(along.clamp(0.0, self.limit().max(0.0))) - origin).norm() <= reach {
            self.test(thing, other, origin, [(along - reach).max(0.0), 2.0 * reach]);
        }
    }
}

impl Physics {
    /// The first solid thing along a ray, among those that `counts`. Trees count for the first 2 km.
    pub fn cast_ray(&self, ray: &Ray, counts: impl Fn(Thing) -> bool) -> Result<Option<Hit>, Error> {
        // rapier's own rays slip between a heightfield's triangles.
        let ground = if counts(Thing::Ground) { self.terrain().cast_ray(ray)? } else { None };
        let nearest = ground.map(|hit| Hit {
            thing: Thing::Ground,
            distance: hit.distance,
            point: hit.point,
            normal: hit.normal,
        });
        self.finish(Cast { ray: *ray, shape: None, reach: 0.0, nearest }, |thing| {
            thing != Thing::Ground && counts(thing)
        })
    }

    /// The first solid thing that a shape meets as its origin moves along a ray, among those that
    /// `counts`. The ground and trees count for the first 2 km.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        rotation: UnitQuaternion<f64>,
        ray: &Ray,
        counts: impl Fn(Thing) -> bool,
    ) -> Result<Option<Hit>, Error> {
        crate::error::require_finite("a rotation", &rotation.coords)?;
        self.finish(
            Cast { ray: *ray, shape: Some((shape.to_rapier(), rotation)), reach: shape.reach(), nearest: None },
            counts,
        )
    }

    fn finish(&self, mut cast: Cast, counts: impl Fn(Thing) -> bool) -> Result<Option<Hit>, Error> {
        if !(cast.ray.origin().iter().chain(&cast.ray.direction()).all(|part| part.abs() < 1e12)
            && cast.ray.length() >= 0.0)
        {
            return Ok(None);
        }
        for (thing, shape, pose, reach) in self.actors().filter(|(thing, ..)| counts(*thing)) {
            let origin = pose.translation.vector.into();
            cast.test_placed(thing, Collider::new(local_pose(&pose, origin), &*shape.0), origin, reach);
        }
        self.test_fixtures(&mut cast, &counts);
        let mut from = 0.0;
        while from <= cast.limit().min(RANGE) && (counts(Thing::Ground) || counts(Thing::Obstacle)) {
            let site =
                self.sites.get(self.sites.key_at(cast.ray.point_at(from + STRIDE / 2.0), STRIDE / 2.0 + cast.reach))?;
            if counts(Thing::Ground) {
                let (pose, shape) = site.collider();
                cast.test(Thing::Ground, Collider::new(*pose, &*shape.0), site.origin, [from, STRIDE]);
            }
            for solid in site.obstacles.iter().filter(|_| counts(Thing::Obstacle)) {
                cast.test(Thing::Obstacle, Collider::new(solid.pose, &*solid.shape.0), site.origin, [from, STRIDE]);
            }
            from += STRIDE;
        }
        Ok(cast.nearest)
    }

    /// Follows the cast through the index, until it hits something or has passed every fixture.
    fn test_fixtures(&self, cast: &mut Cast, counts: impl Fn(Thing) -> bool) {
        let test = |cast: &mut Cast, id: FixtureId, fixture: &Fixture| {
            if !fixture.is_trigger && counts(Thing::Fixture(id)) {
                let origin = fixture.pose.translation.vector.into();
                cast.test_placed(Thing::Fixture(id), fixture.collider(origin), origin, fixture.reach);
            }
        };
        let margin = Vector3::repeat(cast.reach + 0.1);
        let span = self.fixtures.bounds.and_then(|[min, max]| cast.ray.clip(min - margin, max + margin));
        let Some([mut from, to]) = span else { return };
        if (to.min(cast.limit()) - from) / SQUARE > self.fixtures.all.len() as f64 {
            return self.fixtures.all.iter().for_each(|(id, fixture)| test(cast, id, fixture));
        }
        while from <= to.min(cast.limit()) {
            let middle = cast.ray.point_at(from + SQUARE / 2.0);
            for (id, fixture) in self.fixtures.near(middle, SQUARE / 2.0 + margin.x) {
                test(cast, id, fixture);
            }
            from += SQUARE;
        }
    }

    /// The triangles of the ground, trunks and fixtures that an actor at this point collides with, for drawing.
    pub fn colliders_at(&self, position: Point3<f64>) -> Result<Vec<[Point3<f64>; 3]>, Error> {
        let site = self.sites.get(self.sites.key_at(position, 0.0))?;
        let fixtures = self
            .fixtures
            .near(position, 24.0)
            .map(|(_, fixture)| (local_pose(&fixture.pose, site.origin), fixture.shape.to_rapier()));
        let solids = site
            .obstacles
            .iter()
            .map(|solid| (solid.pose, solid.shape.clone()))
            .chain([site.collider().clone()])
            .chain(fixtures);
        let parts = solids.flat_map(|(pose, shape)| match shape.as_compound() {
            Some(compound) => compound.shapes().iter().map(|(own, part)| (pose * *own, part.clone())).collect(),
            None => vec![(pose, shape)],
        });
        let triangles = parts.flat_map(|(pose, shape)| {
            let (points, triangles) = match shape.as_typed_shape() {
                TypedShape::HeightField(field) => field.to_trimesh(),
                TypedShape::Capsule(capsule) => capsule.to_trimesh(8, 4),
                TypedShape::Ball(ball) => ball.to_trimesh(10, 8),
                TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(12),
                TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
                TypedShape::ConvexPolyhedron(hull) => hull.to_trimesh(),
                TypedShape::TriMesh(mesh) => (mesh.vertices().to_vec(), mesh.indices().to_vec()),
                _ => Default::default(),
            };
            let place = |at: u32| -> Vector3<f64> { widen(pose * points[at as usize]) };
            triangles.into_iter().map(|corners| corners.map(|at| site.origin + place(at))).collect::<Vec<_>>()
        });
        Ok(triangles.collect())
    }
}
