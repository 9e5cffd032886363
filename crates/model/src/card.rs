//! Pictures that stand in for trees.

use std::f32::consts::TAU;

use crate::{Geometry, Image, Vertex};

/// Each corner costs a triangle, which is worth about this share of the picture.
const CORNER_COST: f32 = 0.04;

/// How a tree's picture is set up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CardShape {
    /// Two fixed cards at right angles.
    #[default]
    Crossed,
    /// One card, which faces +Z until it is turned to the camera.
    Billboard,
}

impl Geometry {
    /// Cards for `image`: 1 tall, as wide for that as the image is, with the middle of the foot at
    /// the origin. Corners that are wholly clear are cut off, since drawing them costs as much as
    /// drawing leaves.
    pub fn card(image: &Image, shape: CardShape) -> Self {
        let (outline, width) = (outline(image), image.width() as f32 / image.height() as f32);
        let sideways: &[[f32; 2]] =
            if shape == CardShape::Crossed { &[[1.0, 0.0], [0.0, -1.0]] } else { &[[1.0, 0.0]] };
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for &[x, z] in sideways {
            let first = vertices.len() as u32;
            vertices.extend(outline.iter().map(|&[u, v]| {
                let out = (u - 0.5) * width;
                Vertex::new([out * x, 1.0 - v, out * z]).with_normal([-z, 0.0, x]).with_uv([u, v])
            }));
            triangles.extend((2..outline.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
        }
        Self::trusted(vertices, triangles)
    }
}

/// A convex polygon of texture coordinates round every pixel that is not clear.
fn outline(image: &Image) -> Vec<[f32; 2]> {
    let (width, height) = (image.width() as f32, image.height() as f32);
    let mut extremes = Vec::new();
    for (y, row) in image.pixels().chunks(image.width() as usize).enumerate() {
        let shows = |pixel: &[u8; 4]| pixel[3] > 0;
        let Some((left, right)) = row.iter().position(shows).zip(row.iter().rposition(shows)) else { continue };
        // Filtering spreads a pixel by half its width.
        for y in [y as f32 - 0.5, y as f32 + 1.5] {
            extremes.extend([left as f32 - 0.5, right as f32 + 1.5].map(|x| [x / width, y / height]));
        }
    }
    let mut polygon = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    if extremes.is_empty() {
        return polygon;
    }
    let limits: Vec<([f32; 2], f32)> = (0..64u8)
        .map(|turn| (f32::from(turn) / 64.0 * TAU).sin_cos().into())
        .map(|normal: [f32; 2]| (normal, extremes.iter().map(|&point| dot(normal, point)).fold(f32::MIN, f32::max)))
        .collect();
    loop {
        let cuts = limits.iter().map(|&(normal, reach)| clip(&polygon, normal, reach));
        let cost = |polygon: &[[f32; 2]]| area(polygon) + CORNER_COST * polygon.len() as f32;
        match cuts.min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            Some(cut) if cost(&cut) < cost(&polygon) - 1e-3 => polygon = cut,
            _ => return polygon,
        }
    }
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn edges(polygon: &[[f32; 2]]) -> impl Iterator<Item = ([f32; 2], [f32; 2])> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

fn area(polygon: &[[f32; 2]]) -> f32 {
    edges(polygon).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f32>().abs() / 2.0
}

/// The part of `polygon` no farther than `reach` along `normal`.
fn clip(polygon: &[[f32; 2]], normal: [f32; 2], reach: f32) -> Vec<[f32; 2]> {
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        let (start, end) = (dot(normal, from) - reach, dot(normal, to) - reach);
        if start <= 0.0 {
            kept.push(from);
        }
        if start * end < 0.0 {
            kept.push([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * start / (start - end)));
        }
    }
    kept
}
