//! Triangles in plain buffers.

use bytemuck::{Pod, Zeroable};
use nalgebra::{Matrix4, Point3, Vector3};

use crate::{Bounds, Error};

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
    second_uvs: Vec<[f32; 2]>,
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
        Self { vertices, triangles, second_uvs: Vec::new(), bounds }
    }

    /// With a second set of texture coordinates, for [maps](crate::TextureMap) to use. Vertices past its end get (0, 0).
    pub fn with_second_uvs(mut self, mut second_uvs: Vec<[f32; 2]>) -> Self {
        second_uvs.resize(if second_uvs.is_empty() { 0 } else { self.vertices.len() }, [0.0; 2]);
        self.second_uvs = second_uvs;
        self
    }

    /// The second texture coordinates of every vertex, or of none.
    pub fn second_uvs(&self) -> &[[f32; 2]] {
        &self.second_uvs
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
        Ok(Self::new(self.vertices.iter().map(moved).collect(), triangles.collect())?
            .with_second_uvs(self.second_uvs.clone()))
    }
}
