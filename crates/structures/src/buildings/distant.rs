//! A building of a few pixels: the box round its footprint, under a pyramid, with a third of a house's vertices.

use glam::{DVec2, DVec3};
use upland_features::Roof;

use super::Elevation;
use super::roof::{Materials, ridge_height};
use super::wings::Rectangle;
use crate::builder::Builder;
use crate::ground::at_height;

/// Clockwise on the map, as halves of the length and the width.
const CORNERS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];

/// Corners 0 to 3 are at the foot and 4 to 7 at the eaves.
const WALLS: [[u32; 3]; 8] = [[0, 4, 5], [0, 5, 1], [1, 5, 6], [1, 6, 2], [2, 6, 7], [2, 7, 3], [3, 7, 4], [3, 4, 0]];

/// Corner 4 is the peak.
const PYRAMID: [[u32; 3]; 4] = [[0, 4, 1], [1, 4, 2], [2, 4, 3], [3, 4, 0]];
const LID: [[u32; 3]; 2] = [[0, 2, 1], [0, 3, 2]];

pub(super) fn add(builder: &mut Builder, ring: &[DVec2], shape: Roof, elevation: &Elevation, materials: Materials) {
    let Rectangle { middle, along, half_length, half_width } = Rectangle::round(ring);
    let corners = |height: f64, normal: &dyn Fn(DVec3) -> DVec3| {
        CORNERS.map(DVec2::from).map(|way| {
            let point = middle + along.rotate(way * DVec2::new(half_length, half_width));
            [at_height(point, height), normal(at_height(along.rotate(way), 0.0))]
        })
    };
    let walls = [elevation.base, elevation.eaves].map(|height| corners(height, &|outwards| outwards));
    builder.smooth(materials.walls, walls.as_flattened(), &WALLS);
    if shape == Roof::Flat {
        return builder.smooth(materials.covering, &corners(elevation.eaves, &|_| DVec3::Y), &LID);
    }
    let [a, b, c, d] = corners(elevation.eaves, &|outwards| outwards * 0.6 + DVec3::Y);
    // A pyramid shows less of itself than a ridge does, and so is taller.
    let peak = [at_height(middle, elevation.eaves + 1.3 * ridge_height(half_width)), DVec3::Y];
    builder.smooth(materials.covering, &[a, b, c, d, peak], &PYRAMID);
}
