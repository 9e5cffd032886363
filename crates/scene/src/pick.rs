//! What a ray meets first.

use nalgebra::{Matrix4, Point3, UnitVector3, Vector3};
use upland_heightfield::Ray;

use crate::{AnimatedModel, Content, Culling, Error, Forest, Form, InstancedModel, Mesh, NodeId, Scene, Winding};

/// Where a ray met a node, in the space that the ray was given in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// What it met.
    pub node: NodeId,
    /// Along the ray.
    pub distance: f64,
    /// Where.
    pub point: Point3<f64>,
    /// Out of the surface's front.
    pub normal: UnitVector3<f64>,
}

/// A distance and a normal, in the ray's space.
type Meeting = (f64, Vector3<f64>);

impl Scene {
    /// The nearest pickable mesh, instance, terrain or tree at or under `group` that shares a bit with `scope`.
    /// The ray is in the group's space. Culled faces are passed through, and of a forest only the
    /// trees last drawn count.
    pub fn pick(&self, group: NodeId, ray: &Ray, scope: u32) -> Result<Option<Pick>, Error> {
        self.entry(group)?;
        let (mut nearest, mut pending) = (None::<Pick>, vec![(group, Matrix4::identity())]);
        while let Some((id, to_group)) = pending.pop() {
            let entry = &self.entries[id];
            if !entry.node.pickable {
                continue;
            }
            pending.extend(
                entry.children.iter().map(|&child| (child, to_group * self.entries[child].node.transform.to_matrix())),
            );
            let ray = nearest.map_or(*ray, |pick| ray.limited_to(pick.distance));
            let meeting = match &entry.node.content {
                _ if entry.node.scope & scope == 0 => None,
                Content::Mesh(mesh) => in_space(&to_group, &ray, |ray| Ok(meet_mesh(mesh, ray, &to_group)))?,
                Content::Forest(forest) => in_space(&to_group, &ray, |ray| meet_forest(forest, ray))?,
                Content::InstancedModel(model) => in_space(&to_group, &ray, |ray| meet_instances(model, ray))?,
                Content::AnimatedModel(model) => {
                    in_space(&to_group, &ray, |ray| Ok(meet_animated(model, self.time(), ray, &to_group)))?
                }
                Content::Landscape(landscape) => in_space(&to_group, &ray, |ray| {
                    Ok(landscape.lod.terrain().cast_ray(ray)?.map(|hit| (hit.distance, hit.normal.into_inner())))
                })?,
                _ => None,
            };
            if let Some((distance, normal)) = meeting {
                nearest = Some(Pick {
                    node: id,
                    distance,
                    point: ray.point_at(distance),
                    normal: UnitVector3::new_normalize(normal),
                });
            }
        }
        Ok(nearest)
    }

    /// The ray, in the world, through a point of a camera's picture. See [`Camera::ray`](crate::Camera::ray).
    pub fn camera_ray(&self, camera: NodeId, point: [f64; 2], aspect: f64) -> Result<Ray, Error> {
        let Content::Camera(lens) = &self.node(camera)?.content else { return Err(Error::NotACamera) };
        let (ray, to_world) = (lens.ray(point, aspect), self.to_world(camera)?);
        Ok(Ray::new(to_world.transform_point(&ray.origin()), to_world.transform_vector(&ray.direction())))
    }
}

/// Runs `meet` in the space that `matrix` leads out of.
fn in_space(
    matrix: &Matrix4<f64>,
    ray: &Ray,
    meet: impl FnOnce(&Ray) -> Result<Option<Meeting>, Error>,
) -> Result<Option<Meeting>, Error> {
    let Some(inverse) = matrix.try_inverse() else { return Ok(None) };
    let direction = inverse.transform_vector(&ray.direction());
    let inner = Ray::new(inverse.transform_point(&ray.origin()), direction).limited_to(ray.length() * direction.norm());
    Ok(meet(&inner)?
        .map(|(distance, normal)| (distance / direction.norm(), inverse.fixed_view::<3, 3>(0, 0).tr_mul(&normal))))
}

fn meet_mesh(mesh: &Mesh, ray: &Ray, outwards: &Matrix4<f64>) -> Option<Meeting> {
    let (bounds, margin) = (mesh.geometry.bounds()?, Vector3::repeat(1e-6));
    ray.clip(bounds.min - margin, bounds.max + margin)?;
    let is_reversed = (mesh.appearance.winding == Winding::Clockwise) != (outwards.determinant() < 0.0);
    let meet = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|at| Point3::from(mesh.geometry.vertices()[at as usize].position).cast::<f64>());
        let (normal, offset) = ((b - a).cross(&(c - a)), ray.origin() - a);
        let (facing, sweep) = (-normal.dot(&ray.direction()), offset.cross(&ray.direction()));
        let is_culled =
            mesh.appearance.culling == if (facing > 0.0) != is_reversed { Culling::Front } else { Culling::Back };
        let (distance, u, v) =
            (offset.dot(&normal) / facing, (c - a).dot(&sweep) / facing, -(b - a).dot(&sweep) / facing);
        let is_inside = u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9 && (0.0..=ray.length()).contains(&distance);
        (is_inside && !is_culled).then(|| (distance, if is_reversed { -normal } else { normal }))
    };
    mesh.geometry.triangles().iter().filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0))
}

fn meet_animated(model: &AnimatedModel, time: f64, ray: &Ray, outwards: &Matrix4<f64>) -> Option<Meeting> {
    let margin = Vector3::repeat(1e-6);
    let meshes = model.meshes_at(time, |bounds| ray.clip(bounds.min - margin, bounds.max + margin).is_some());
    meshes.iter().filter_map(|mesh| meet_mesh(mesh, ray, outwards)).min_by(|a, b| a.0.total_cmp(&b.0))
}

fn meet_instances(model: &InstancedModel, ray: &Ray) -> Result<Option<Meeting>, Error> {
    let mut nearest: Option<Meeting> = None;
    for matrix in model.poses_along(ray).iter().map(|pose| pose.to_homogeneous()) {
        for mesh in model.meshes() {
            let ray = nearest.map_or(*ray, |(distance, _)| ray.limited_to(distance));
            nearest = in_space(&matrix, &ray, |ray| Ok(meet_mesh(mesh, ray, &matrix)))?.or(nearest);
        }
    }
    Ok(nearest)
}

fn meet_forest(forest: &Forest, ray: &Ray) -> Result<Option<Meeting>, Error> {
    let mut nearest: Option<Meeting> = None;
    for (tier, batch) in forest.tiers.iter().zip(forest.lod.batches()) {
        for (mesh, tree) in tier
            .shaped_meshes()
            .flat_map(|(shape, mesh)| batch.of_shape(shape).instances().iter().map(move |tree| (mesh, tree)))
        {
            let (foot, height) = (forest.lod.origin() + Vector3::from(tree.position).cast(), f64::from(tree.height));
            let back = ray.origin() - foot;
            if back.cross(&ray.direction()).norm() > 4.0 * height {
                continue;
            }
            let yaw = if tier.form == Form::Fixed { tree.yaw.into() } else { back.x.atan2(back.z) };
            let matrix =
                Matrix4::new_rotation(Vector3::y() * yaw).append_scaling(height).append_translation(&foot.coords);
            let ray = nearest.map_or(*ray, |(distance, _)| ray.limited_to(distance));
            nearest = in_space(&matrix, &ray, |ray| Ok(meet_mesh(mesh, ray, &matrix)))?.or(nearest);
        }
    }
    Ok(nearest)
}
