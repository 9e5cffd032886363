//! A model's levels of detail, by meshoptimizer's quadric simplification, and the point that it ends as.

use std::sync::OnceLock;

use nalgebra::{Vector3, Vector4};
use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SimplifyTarget, VertexData,
    simplify_with_attributes,
};
use upland_mesh::{Bounds, Geometry, Vertex};

use super::impostor::{ImpostorViews, impostor};
use crate::{Appearance, Culling, InstanceShape, Mesh};

/// The error of each level that is tried, as a share of the model's width.
pub(crate) const ERRORS: [f32; 6] = [1.0 / 512.0, 1.0 / 128.0, 1.0 / 48.0, 1.0 / 20.0, 1.0 / 10.0, 1.0 / 5.0];

/// A level is kept only if it has at most this share of the triangles of the one before.
pub(crate) const LEAST_SAVING: f64 = 0.75;

/// Levels with a greater error than this share of the width are too small on screen to need a texture.
pub(crate) const UNTEXTURED_ERROR: f32 = 1.0 / 64.0;

/// What a change of 1 in a normal's part or a colour's, over the whole model, counts for against a move by its width.
const NORMAL_WEIGHT: f32 = 0.04;
const COLOR_WEIGHT: f32 = 0.2;

/// What a vertex's straying in another pose counts for, against its straying at rest.
const POSE_WEIGHT: f32 = 0.7;

/// Levels with a smaller error than this share of the width are seen closely, so their shading counts for more.
const CLOSE_ERROR: f32 = 1.0 / 48.0;

/// An impostor is drawn from a level with at most this error, if that has more than a few triangles.
const IMPOSTOR_ERROR: f32 = 1.0 / 100.0;
const FEW_TRIANGLES: usize = 24;

/// The share of its box's outline that a model fills, on the whole.
const FILLED: f64 = 0.6;

#[derive(Debug)]
pub(super) struct Level {
    pub(super) meshes: Vec<Mesh>,
    /// How far it may stray from the model, in the model's units.
    error: f32,
}

#[derive(Debug)]
pub(super) struct Levels {
    /// Finest first. The first is the model itself.
    pub(super) meshes: Vec<Level>,
    /// The level after those, once it is asked for.
    impostor: OnceLock<Option<(Mesh, ImpostorViews)>>,
    /// The last level.
    point: Vec<Mesh>,
    point_width: f32,
    pub(super) bounds: Option<Bounds>,
    /// The longest side of its box.
    pub(super) width: f32,
}

impl Levels {
    pub(super) fn of(model: Vec<Mesh>) -> Self {
        let bounds = model.iter().filter_map(|mesh| mesh.geometry.bounds()).reduce(Bounds::union);
        let size = bounds.map_or(Vector3::zeros(), |bounds| 2.0 * bounds.half_size());
        let width = size.max() as f32;
        let colored: Vec<Mesh> = model.iter().map(with_texture_in_vertices).collect();
        let mut meshes = vec![Level { meshes: model.clone(), error: 0.0 }];
        for share in ERRORS {
            let source = if share > UNTEXTURED_ERROR { &colored } else { &model };
            let simpler: Vec<Mesh> = source.iter().filter_map(|mesh| simplified(mesh, share * width, width)).collect();
            let before = meshes.last().map_or(0, |level| triangles(&level.meshes));
            if !simpler.is_empty() && triangles(&simpler) as f64 <= LEAST_SAVING * before as f64 {
                meshes.push(Level { meshes: simpler, error: share * width });
            }
        }
        // By Cauchy's formula, a convex body's mean outline is a quarter of its surface.
        let outline = (size.x * size.y + size.y * size.z + size.z * size.x) / 2.0;
        let point = bounds.and_then(|bounds| point(&colored, bounds)).into_iter().collect();
        Self { meshes, impostor: OnceLock::new(), point, point_width: (outline * FILLED).sqrt() as f32, bounds, width }
    }

    /// The simplest level that strays by at most `error`.
    #[inline]
    pub(super) fn coarsest_within(&self, error: f32) -> usize {
        self.meshes.iter().rposition(|level| level.error <= error).unwrap_or(0)
    }

    /// Draws the impostor's pictures, unless that is done or the model is as cheap as they would be.
    pub(super) fn make_impostor(&self) {
        self.impostor.get_or_init(|| {
            let source = &self.meshes[self.coarsest_within(self.width * IMPOSTOR_ERROR)].meshes;
            impostor(source, self.bounds.filter(|_| triangles(source) > FEW_TRIANGLES)?)
        });
    }

    fn impostor(&self) -> Option<&(Mesh, ImpostorViews)> {
        self.impostor.get()?.as_ref()
    }

    pub(super) fn impostor_level(&self) -> Option<usize> {
        self.impostor().map(|_| self.meshes.len())
    }

    pub(super) fn point_level(&self) -> usize {
        self.meshes.len() + 1
    }

    pub(super) fn level(&self, level: usize) -> (&[Mesh], InstanceShape) {
        match (self.meshes.get(level), self.impostor()) {
            (Some(level), _) => (&level.meshes, InstanceShape::Mesh),
            (None, Some((square, views))) if level < self.point_level() => {
                (std::slice::from_ref(square), InstanceShape::Impostor(*views))
            }
            _ => (&self.point, InstanceShape::Point { width: self.point_width }),
        }
    }
}

fn triangles(meshes: &[Mesh]) -> usize {
    meshes.iter().map(|mesh| mesh.geometry.triangles().len()).sum()
}

pub(crate) fn color_at(mesh: &Mesh, vertex: &Vertex) -> Vector4<f32> {
    let own = Vector4::from(vertex.color).cast::<f32>() / 255.0;
    let texel = mesh.appearance.texture.as_ref().map(|texture| texture.image.sample(texture.wrapped(vertex.uv)));
    texel.map_or(own, |texel| own.component_mul(&Vector4::from(texel)))
}

/// The mesh with no texture, if its vertices can carry the colours as well: that is, if each triangle is of about one
/// colour, as with a palette. Simplifying then cannot drag coordinates across the picture.
fn with_texture_in_vertices(mesh: &Mesh) -> Mesh {
    const MOST_VARIATION: f32 = 0.06;
    let Mesh { geometry, appearance } = mesh;
    let is_even = |corners: &[u32; 3]| {
        let corners = corners.map(|at| geometry.vertices()[at as usize]);
        [[0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]].iter().all(|weights: &[f32; 3]| {
            let uv =
                [0, 1].map(|axis| corners.iter().zip(weights).map(|(corner, weight)| corner.uv[axis] * weight).sum());
            let blend: Vector4<f32> =
                corners.iter().zip(weights).map(|(corner, &weight)| color_at(mesh, corner) * weight).sum();
            (color_at(mesh, &corners[0].with_uv(uv)) - blend).amax() <= MOST_VARIATION
        })
    };
    let is_plain = appearance.custom.is_none()
        && appearance.texture.as_ref().is_some_and(|texture| texture.function == crate::TextureFunction::Modulate);
    if !is_plain || appearance.alpha_threshold > 0.0 || !geometry.triangles().iter().all(is_even) {
        return mesh.clone();
    }
    let colored =
        |vertex: &Vertex| vertex.with_color(color_at(mesh, vertex).map(|part| (part * 255.0 + 0.5) as u8).into());
    match Geometry::new(geometry.vertices().iter().map(colored).collect(), geometry.triangles().to_vec()) {
        Ok(colored) => Mesh::new(
            colored.with_second_uvs(geometry.second_uvs().to_vec()),
            Appearance { texture: None, ..appearance.clone() },
        ),
        Err(_) => mesh.clone(),
    }
}

/// `None` if nothing of it is left.
fn simplified(mesh: &Mesh, error: f32, width: f32) -> Option<Mesh> {
    let indices = simplified_indices(mesh, &[], mesh.appearance.texture.is_some(), error, width)?;
    Some(Mesh::new(compacted(&mesh.geometry, &indices)?.0, mesh.appearance.clone()))
}

/// The corners of the triangles that are left, if any are. `posed` is empty, or has the vertices in another pose.
pub(crate) fn simplified_indices(
    mesh: &Mesh,
    posed: &[[f32; 3]],
    keeps_seams: bool,
    error: f32,
    width: f32,
) -> Option<Vec<u32>> {
    let Mesh { geometry, appearance } = mesh;
    let vertices = geometry.vertices();
    let extent = 2.0 * geometry.bounds()?.half_size().max() as f32;
    let positions: Vec<[f32; 3]> = vertices.iter().map(|vertex| vertex.position).collect();
    let attributes_of = |(at, vertex): (usize, &Vertex)| {
        [vertex.normal, color_at(mesh, vertex).xyz().into(), posed.get(at).copied().unwrap_or_default()]
    };
    let shading: Vec<[[f32; 3]; 3]> = vertices.iter().enumerate().map(attributes_of).collect();
    let closeness = (CLOSE_ERROR * width / error).max(1.0);
    // The library weighs attributes against the mesh's own extent.
    let weights = [NORMAL_WEIGHT * closeness * width, COLOR_WEIGHT * closeness * width, POSE_WEIGHT]
        .map(|weight| [weight / extent.max(error); 3]);
    let attribute_count = if posed.is_empty() { 6 } else { 9 };
    // Crossing a seam would drag a texture over the triangle. Leaves are small, but together they are the crown.
    let options = SIMPLIFY_ERROR_ABSOLUTE
        | if keeps_seams { 0 } else { SIMPLIFY_PERMISSIVE }
        | if appearance.alpha_threshold > 0.0 { 0 } else { SIMPLIFY_PRUNE };
    let mut indices = vec![0; 3 * geometry.triangles().len()];
    let (count, _) = simplify_with_attributes(
        &mut indices,
        geometry.triangles().as_flattened(),
        &VertexData { positions: positions.as_flattened(), count: vertices.len(), stride: size_of::<[f32; 3]>() },
        &Attributes {
            data: shading.as_flattened().as_flattened(),
            stride: size_of::<[[f32; 3]; 3]>(),
            weights: &weights.as_flattened()[..attribute_count],
            count: attribute_count,
        },
        None,
        &SimplifyTarget { target_index_count: 0, target_error: error, options },
    );
    indices.truncate(count);
    (count > 0).then_some(indices)
}

/// Only the vertices that `indices` use, and their old numbers. Some drivers shade every vertex between the first and
/// the last.
pub(crate) fn compacted(geometry: &Geometry, indices: &[u32]) -> Option<(Geometry, Vec<u32>)> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    let renumbered: Vec<u32> = indices.iter().map(|index| used.partition_point(|at| at < index) as u32).collect();
    let vertices = used.iter().map(|&at| geometry.vertices()[at as usize]).collect();
    let second_uvs = used.iter().filter_map(|&at| geometry.second_uvs().get(at as usize)).copied().collect();
    Some((Geometry::new(vertices, renumbered.as_chunks().0.to_vec()).ok()?.with_second_uvs(second_uvs), used))
}

/// One vertex in the middle of the model, with the mean colour of its faces. Those that face down are seldom seen.
fn point(model: &[Mesh], bounds: Bounds) -> Option<Mesh> {
    let mut color = Vector3::zeros();
    let mut total = 0.0;
    for mesh in model {
        for corners in
            mesh.geometry.triangles().iter().map(|corners| corners.map(|at| mesh.geometry.vertices()[at as usize]))
        {
            let [a, b, c] = corners.map(|corner| Vector3::from(corner.position));
            let area = (b - a).cross(&(c - a));
            let weight = area.norm() + if mesh.appearance.culling == Culling::None { 0.0 } else { area.y.min(0.0) };
            let middle =
                corners[0].with_uv([0, 1].map(|axis| corners.iter().map(|corner| corner.uv[axis] / 3.0).sum()));
            let own = color_at(mesh, &middle).component_mul(&Vector4::from(mesh.appearance.color));
            let weight = weight * if mesh.appearance.alpha_threshold > 0.0 { own.w } else { 1.0 };
            color += own.xyz() * weight;
            total += weight;
        }
    }
    let first = &model.first().filter(|_| total > 0.0)?.appearance;
    let appearance = Appearance {
        lit: first.lit,
        fog: first.fog,
        layer: first.layer,
        ..Appearance::colored((color / total).into())
    };
    Some(Mesh::new(Geometry::new(vec![Vertex::new(bounds.centre().cast().into())], Vec::new()).ok()?, appearance))
}
