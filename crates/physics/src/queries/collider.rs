//! A shape in its place, and what can be asked of it.
//!
//! Meshes of any scale share one set of triangles and one bounding volume hierarchy. A query scales
//! just the boxes and triangles that it visits, so it answers as a scaled copy would.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::BvhNode;
use rapier3d::parry::query::{
    self, Contact, DefaultQueryDispatcher, QueryDispatcher, Ray, RayCast, RayIntersection, ShapeCastHit,
    ShapeCastOptions,
};
use rapier3d::parry::shape::{Shape, TriMesh, Triangle};

use crate::queries::sweep::sweep;

#[derive(Clone, Copy)]
pub(crate) struct Collider<'a> {
    pub(crate) pose: Pose,
    pub(crate) shape: &'a dyn Shape,
    /// 1 for anything but a mesh.
    pub(crate) scale: f32,
}

impl<'a> Collider<'a> {
    pub(crate) fn new(pose: Pose, shape: &'a dyn Shape) -> Self {
        Self { pose, shape, scale: 1.0 }
    }

    fn mesh(&self) -> Option<ScaledMesh<'a>> {
        self.shape.as_trimesh().map(|mesh| ScaledMesh { mesh, scale: self.scale })
    }

    /// The first hit within `length`.
    pub(crate) fn cast_ray(&self, ray: &Ray, length: f32) -> Option<RayIntersection> {
        match self.mesh() {
            Some(mesh) => Some(mesh.cast_ray(&ray.inverse_transform_by(&self.pose), length)?.transform_by(&self.pose)),
            None => self.shape.cast_ray_and_get_normal(&self.pose, ray, length, true),
        }
    }

    /// Where `shape`, moving by `way` in each unit of time, first meets it. The hit's first side is `shape`.
    pub(crate) fn cast_shape(
        &self,
        pose: &Pose,
        shape: &dyn Shape,
        way: Vector,
        options: ShapeCastOptions,
    ) -> Option<ShapeCastHit> {
        let Some(mesh) = self.mesh() else { return sweep((pose, shape), way, (&self.pose, self.shape), options) };
        let relative = pose.inv_mul(&self.pose);
        let way = relative.rotation.inverse() * (pose.rotation.inverse() * way);
        Some(mesh.cast_shape(&relative.inverse(), shape, way, options)?.swapped())
    }

    /// Its deepest contact with `shape`, if they are within `margin`. The contact's first side is `shape`.
    pub(crate) fn contact(&self, pose: &Pose, shape: &dyn Shape, margin: f32) -> Option<Contact> {
        self.contact_where(pose, shape, margin, |_| true)
    }

    /// The deepest of the contacts that `counts`. A mesh has one for each triangle.
    pub(crate) fn contact_where(
        &self,
        pose: &Pose,
        shape: &dyn Shape,
        margin: f32,
        counts: impl Fn(&Contact) -> bool,
    ) -> Option<Contact> {
        let Some(mesh) = self.mesh() else {
            return query::contact(pose, shape, &self.pose, self.shape, margin).ok()?.filter(counts);
        };
        let relative = pose.inv_mul(&self.pose).inverse();
        let reach = shape.compute_aabb(&relative).loosened(margin);
        let contacts = mesh.triangles_where(|bounds| bounds.intersects(&reach)).filter_map(|triangle| {
            let mut contact = DefaultQueryDispatcher.contact(&relative, &triangle, shape, margin).ok()??.flipped();
            contact.transform_by_mut(pose, &self.pose);
            Some(contact)
        });
        contacts.filter(counts).min_by(|a, b| a.dist.total_cmp(&b.dist))
    }

    /// Whether it is a mesh that has a point inside it.
    ///
    /// This estimates the winding number (Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
    /// Segmentation using Generalized Winding Numbers") from rays, so parts may overlap and have gaps.
    /// No ray points down, because many models have no underside. A room whose walls face inwards is
    /// not inside.
    pub(crate) fn encloses(&self, point: Vector) -> bool {
        /// As x and z, askew so that they miss the edges of upright boxes.
        const BEARINGS: [[f32; 2]; 8] =
            [[7., 1.], [3., 4.], [-1., 7.], [-4., 3.], [-7., -1.], [-3., -4.], [1., -7.], [4., -3.]];
        /// Of the 16 rays, this many may leave through gaps.
        const LEAKS: usize = 3;

        let Some(mesh) = self.mesh() else { return false };
        let directions = BEARINGS.into_iter().flat_map(|[x, z]| [0.0, 6.1].map(|y| Vector::new(x, y, z)));
        let rays = directions.map(|direction| Ray::new(point, direction.normalize()).inverse_transform_by(&self.pose));
        rays.filter(|ray| mesh.net_exits(ray) <= 0).nth(LEAKS).is_none()
    }
}

/// Queries in the mesh's own frame.
#[derive(Clone, Copy)]
struct ScaledMesh<'a> {
    mesh: &'a TriMesh,
    scale: f32,
}

impl ScaledMesh<'_> {
    fn bounds(self, node: &BvhNode) -> Aabb {
        Aabb::new(node.mins() * self.scale, node.maxs() * self.scale)
    }

    fn triangle(self, index: u32) -> Triangle {
        self.mesh.triangle(index).scaled(Vector::splat(self.scale))
    }

    fn triangles_where(self, may_hold: impl Fn(Aabb) -> bool) -> impl Iterator<Item = Triangle> {
        self.mesh.bvh().leaves(move |node| may_hold(self.bounds(node))).map(move |index| self.triangle(index))
    }

    fn cast_ray(self, ray: &Ray, length: f32) -> Option<RayIntersection> {
        let nearest = self.mesh.bvh().find_best(
            length,
            |node, nearest| self.bounds(node).cast_local_ray(ray, nearest, true).unwrap_or(f32::MAX),
            |index, nearest| self.triangle(index).cast_local_ray_and_get_normal(ray, nearest, true),
        );
        nearest.map(|(_, hit)| hit)
    }

    fn cast_shape(
        self,
        pose: &Pose,
        shape: &dyn Shape,
        way: Vector,
        options: ShapeCastOptions,
    ) -> Option<ShapeCastHit> {
        let start = shape.compute_aabb(pose);
        let margin = start.half_extents() + Vector::splat(options.target_distance);
        let ray = Ray::new(Vector::ZERO, way);
        let nearest = self.mesh.bvh().find_best(
            options.max_time_of_impact,
            |node, nearest| {
                let bounds = self.bounds(node);
                let sum = Aabb::new(bounds.mins - start.center() - margin, bounds.maxs - start.center() + margin);
                sum.cast_local_ray(&ray, nearest, true).unwrap_or(f32::MAX)
            },
            |index, _| DefaultQueryDispatcher.cast_shapes(pose, way, &self.triangle(index), shape, options).ok()?,
        );
        nearest.map(|(_, hit)| hit)
    }

    /// How many more triangles a ray meets from behind than from in front.
    fn net_exits(self, ray: &Ray) -> i32 {
        self.triangles_where(|bounds| bounds.intersects_local_ray(ray, f32::MAX))
            .filter(|triangle| triangle.intersects_local_ray(ray, f32::MAX))
            .map(|triangle| if triangle.scaled_normal().dot(ray.dir) > 0.0 { 1 } else { -1 })
            .sum()
    }
}
