//! Triangles in plain buffers, and models made of them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Matrix4, Point3, Vector3};

use crate::{Bounds, Error, Image};

/// A corner of a triangle, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// Metres.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// (0, 0) is the texture's top left.
    pub uv: [f32; 2],
    /// Red, green, blue and alpha.
    pub color: [u8; 4],
}

impl Vertex {
    /// A white vertex that faces up.
    pub fn new(position: [f32; 3]) -> Self {
        Self { position, normal: [0.0, 1.0, 0.0], uv: [0.0; 2], color: [255; 4] }
    }

    /// With this normal.
    pub fn with_normal(self, normal: [f32; 3]) -> Self {
        Self { normal, ..self }
    }

    /// With these texture coordinates.
    pub fn with_uv(self, uv: [f32; 2]) -> Self {
        Self { uv, ..self }
    }

    /// With this colour.
    pub fn with_color(self, color: [u8; 4]) -> Self {
        Self { color, ..self }
    }
}

/// Indexed triangles, whose fronts are counter-clockwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    bounds: Option<Bounds>,
}

impl Geometry {
    /// Fails if an index is out of range or a position is not finite.
    pub fn new(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        if let Some(&index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(Error::Index { index, vertices: vertices.len() });
        }
        if !vertices.iter().flat_map(|vertex| vertex.position).all(f32::is_finite) {
            return Err(Error::Position);
        }
        Ok(Self::trusted(vertices, triangles))
    }

    pub(crate) fn trusted(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Self {
        let bounds = Bounds::of(vertices.iter().map(|vertex| Point3::from(vertex.position).cast()));
        Self { vertices, triangles, bounds }
    }

    /// The vertex buffer.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The index buffer.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box round its vertices, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// A copy moved by an affine `matrix`. Mirroring keeps the fronts outside.
    pub fn transformed(&self, matrix: &Matrix4<f32>) -> Result<Self, Error> {
        let linear = matrix.fixed_view::<3, 3>(0, 0).into_owned();
        let normals = linear.try_inverse().map_or(linear, |inverse| inverse.transpose());
        let moved = |vertex: &Vertex| Vertex {
            position: matrix.transform_point(&vertex.position.into()).into(),
            normal: (normals * Vector3::from(vertex.normal)).try_normalize(0.0).unwrap_or(Vector3::y()).into(),
            ..*vertex
        };
        let mirrored = linear.determinant() < 0.0;
        let triangles = self.triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        Self::new(self.vertices.iter().map(moved).collect(), triangles.collect())
    }
}

/// What the alpha of a [`Part`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Opacity {
    /// Nothing.
    #[default]
    Opaque,
    /// Cuts out whatever is below this threshold, from 0 to 1.
    Mask(f32),
    /// Blends with what is behind.
    Blend,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

/// The triangles of a model that share a material. Their colour is the vertices' times the texture's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// In the model's space.
    pub geometry: Arc<Geometry>,
    /// Its picture, if it has one.
    pub texture: Option<Arc<Image>>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// What alpha does.
    pub opacity: Opacity,
    /// Whether backs are drawn too.
    pub double_sided: bool,
    /// Whether light is ignored.
    pub unlit: bool,
}

impl Part {
    /// Opaque, lit and untextured.
    pub fn new(geometry: Geometry) -> Self {
        let (geometry, opacity) = (Arc::new(geometry), Opacity::Opaque);
        Self { geometry, texture: None, wrap: [Wrap::Repeat; 2], opacity, double_sided: false, unlit: false }
    }
}

/// A rigid model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// One for each material.
    pub parts: Vec<Part>,
}

impl Model {
    /// A model of these parts.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts }
    }

    /// The box round all its parts, if it has any vertex.
    pub fn bounds(&self) -> Option<Bounds> {
        self.parts.iter().filter_map(|part| part.geometry.bounds()).reduce(Bounds::union)
    }

    /// A copy moved by an affine `matrix`.
    pub fn transformed(&self, matrix: &Matrix4<f32>) -> Result<Self, Error> {
        let moved = |part: &Part| Ok(Part { geometry: Arc::new(part.geometry.transformed(matrix)?), ..part.clone() });
        self.parts.iter().map(moved).collect::<Result<_, _>>().map(Self::new)
    }
}
