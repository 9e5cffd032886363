//! Simple solids, centred on the origin.

use std::f32::consts::{PI, TAU};

use nalgebra::Vector3;

use crate::{Geometry, Vertex};

fn length(metres: f32) -> f32 {
    if metres > 0.0 { metres.min(1e9) } else { 0.0 }
}

/// Sizes are kept within 0 to a billion metres, and NaN counts as 0.
impl Geometry {
    /// A box with sides of `size` metres.
    pub fn cuboid(size: [f32; 3]) -> Self {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [normal, right, up] = [0, 1, 2].map(|turn| Vector3::ith((axis + turn) % 3, 1.0f32));
            let first = vertices.len() as u32;
            vertices.extend([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|[u, v]: [f32; 2]| {
                let corner: Vector3<f32> = (normal / 2.0 + right * (u - 0.5)) * sign + up * (0.5 - v);
                let position = corner.component_mul(&Vector3::from(size.map(length)));
                Vertex::new(position.into()).with_normal((normal * sign).into()).with_uv([u, v])
            }));
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        Self::trusted(vertices, triangles)
    }

    /// A ball of `radius` metres.
    pub fn ball(radius: f32) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// An upright capsule, `height` metres from end to end.
    pub fn capsule(radius: f32, height: f32) -> Self {
        const SIDES: u32 = 16;
        const RINGS: u32 = 12;
        let (radius, height) = (length(radius), length(height));
        let shaft = (height / 2.0 - radius).max(0.0);
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        // The equator comes twice, once for each end of the shaft.
        for ring in 0..=RINGS + 1 {
            let (latitude, lift) = if ring <= RINGS / 2 { (ring, shaft) } else { (ring - 1, -shaft) };
            let v = latitude as f32 / RINGS as f32;
            for side in 0..=SIDES {
                let u = side as f32 / SIDES as f32;
                let normal =
                    Vector3::new((u * TAU).sin() * (v * PI).sin(), (v * PI).cos(), (u * TAU).cos() * (v * PI).sin());
                let position = normal * radius + Vector3::y() * lift;
                vertices.push(Vertex::new(position.into()).with_normal(normal.into()).with_uv([u, v]));
                let (above, below) = (ring * (SIDES + 1) + side, (ring + 1) * (SIDES + 1) + side);
                if ring <= RINGS && side < SIDES {
                    triangles.extend([[above, below, below + 1], [above, below + 1, above + 1]]);
                }
            }
        }
        Self::trusted(vertices, triangles)
    }
}
