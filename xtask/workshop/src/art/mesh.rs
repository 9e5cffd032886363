//! Building plants out of limbs and cards.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use nalgebra::Vector3;
use upland_mesh::{Geometry, Opacity, Part, Vertex, Wrap};

use super::canvas::Canvas;

pub(crate) type Point = Vector3<f32>;

#[derive(Default)]
pub(crate) struct Builder {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

pub(crate) fn vertex(position: Point, normal: Point, uv: [f32; 2], light: f32) -> Vertex {
    let light = (light.clamp(0.0, 1.0) * 255.0) as u8;
    Vertex::new(position.into())
        .with_normal(normal.normalize().into())
        .with_uv(uv)
        .with_color([light, light, light, 255])
}

impl Builder {
    /// A sheet of `columns` by `rows` vertices.
    pub(crate) fn sheet(&mut self, [columns, rows]: [u32; 2], mut vertex: impl FnMut(u32, u32) -> Vertex) {
        let first = self.vertices.len() as u32;
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            self.vertices.push(vertex(column, row));
            let at = first + row * columns + column;
            if column > 0 && row > 0 {
                self.triangles.extend([[at - columns - 1, at - columns, at], [at - columns - 1, at, at - 1]]);
            }
        }
    }

    /// A tube through points, each with its radius. It darkens a little with height.
    pub(crate) fn limb(&mut self, path: &[(Point, f32)], sides: u32) {
        let axis = (path[path.len() - 1].0 - path[0].0).normalize();
        let east = Point::z().cross(&axis).try_normalize(1e-3).unwrap_or(Point::x());
        self.sheet([sides + 1, path.len() as u32], |side, ring| {
            let ((middle, radius), around) = (path[ring as usize], side as f32 / sides as f32);
            let out = east * (around * TAU).cos() + axis.cross(&east) * (around * TAU).sin();
            vertex(
                middle + out * radius,
                out + Point::y() * 0.25,
                [around * 2.0, (middle - path[0].0).norm() * 11.0],
                0.95 - 0.2 * middle.y,
            )
        });
    }

    /// Multiplies each vertex's brightness by what `light` gives for its place.
    pub(crate) fn shade(&mut self, light: impl Fn(Point) -> f32) {
        for vertex in &mut self.vertices {
            let level = (f32::from(vertex.color[0]) * light(vertex.position.into()).min(1.0)) as u8;
            vertex.color = [level, level, level, 255];
        }
    }

    pub(crate) fn scale_uvs(&mut self, [across, along]: [f32; 2]) {
        self.vertices.iter_mut().for_each(|vertex| vertex.uv = [vertex.uv[0] * across, vertex.uv[1] * along]);
    }

    pub(crate) fn solid(self, texture: &Canvas) -> Result<Part> {
        let mut part = Part::new(Geometry::new(self.vertices, self.triangles)?);
        part.texture = Some(Arc::new(texture.to_image()));
        Ok(part)
    }

    pub(crate) fn foliage(self, texture: &Canvas) -> Result<Part> {
        let mut part = self.solid(texture)?;
        (part.opacity, part.double_sided, part.wrap) = (Opacity::Mask(0.5), true, [Wrap::Clamp; 2]);
        Ok(part)
    }
}
