//! A roof is the lowest of a few planes, which rise from the sides of the rectangle round its wing.
//! Walls go up to meet it, which makes the gables.

use glam::{DVec2, DVec3};
use upland_features::Roof;

use super::wings::Rectangle;
use super::{PLINTH, add_bare_wall, outwards};
use crate::builder::{Builder, Detail, Material};
use crate::finish::shaded;
use crate::ground::at_height;
use crate::plane::{clipped, edges, triangles, widened};
use crate::random::draw_at;

/// Rise per metre, unless that would put the ridge too high.
const PITCH: f64 = 0.7;

/// Metres: from the eaves to the ridge at most, beyond the walls, and through the roof.
const TALLEST: f64 = 4.2;
const OVERHANG: f64 = 0.45;
const THICKNESS: f64 = 0.16;

/// Metres from the eaves.
pub(super) fn ridge_height(half_width: f64) -> f64 {
    (PITCH * half_width).min(TALLEST)
}

#[derive(Clone, Copy)]
pub(super) struct Materials {
    pub(super) walls: Material,
    pub(super) covering: Material,
}

#[derive(Clone, Copy, PartialEq)]
struct Slope {
    /// A point at the height of the eaves.
    foot: DVec2,
    gradient: DVec2,
}

impl Slope {
    fn rise(self, point: DVec2) -> f64 {
        self.gradient.dot(point - self.foot)
    }
}

struct Slopes {
    all: Vec<Slope>,
    eaves: f64,
}

impl Slopes {
    fn new(rectangle: &Rectangle, shape: Roof, eaves: f64) -> Self {
        let Rectangle { middle, along, half_length, half_width } = *rectangle;
        let pitch = ridge_height(half_width) / half_width.max(f64::MIN_POSITIVE);
        let sides =
            [(along.perp(), half_width), (-along.perp(), half_width), (along, half_length), (-along, half_length)];
        let slopes =
            sides.map(|(outwards, reach)| Slope { foot: middle + outwards * reach, gradient: -outwards * pitch });
        let all = match shape {
            Roof::Gabled => slopes[..2].into(),
            Roof::Hipped => slopes.into(),
            _ => vec![Slope { foot: middle, gradient: DVec2::ZERO }],
        };
        Self { all, eaves }
    }

    /// The underside of the roof over a point.
    fn over(&self, point: DVec2) -> DVec3 {
        at_height(point, self.eaves + self.all.iter().map(|slope| slope.rise(point)).fold(f64::INFINITY, f64::min))
    }

    /// The part of a convex polygon over which `slope` is the roof.
    fn part_under(&self, slope: Slope, polygon: &[DVec2]) -> Vec<DVec2> {
        self.all.iter().filter(|&&other| other != slope).fold(polygon.into(), |part, other| {
            clipped(&part, |point| other.rise(point) - slope.rise(point), DVec2::lerp)
        })
    }

    /// The underside along an edge, with a point wherever it bends.
    fn profile(&self, [from, to]: [DVec2; 2]) -> Vec<DVec3> {
        let mut points: Vec<DVec2> = self.all.iter().flat_map(|&slope| self.part_under(slope, &[from, to])).collect();
        points.sort_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
        points.dedup_by(|next, kept| next.distance(*kept) < 1e-6);
        points.into_iter().map(|point| self.over(point)).collect()
    }
}

pub(super) fn add(builder: &mut Builder, wing: &[DVec2], shape: Roof, eaves: f64, materials: Materials) {
    let rectangle = Rectangle::round(wing);
    let slopes = Slopes::new(&rectangle, shape, eaves);
    for edge in edges(wing) {
        let mut gable = slopes.profile(edge);
        if gable.iter().any(|corner| corner.y > eaves + 1e-3) {
            gable.extend([at_height(edge[1], eaves), at_height(edge[0], eaves)]);
            add_bare_wall(builder, materials.walls, &gable, outwards(edge));
        }
    }

    let has_eaves = matches!(builder.detail, Detail::Near | Detail::Middle);
    let rim = if has_eaves { widened(wing, if shape == Roof::Flat { 0.12 } else { OVERHANG }) } else { wing.into() };
    let lift = if has_eaves { DVec3::Y * THICKNESS } else { DVec3::ZERO };
    let boards = Material::plain(shaded(materials.covering.color, 0.55));
    let is_convex =
        edges(&rim).zip(edges(&rim).skip(1).chain(edges(&rim))).all(|([a, b], [_, c])| (b - a).perp_dot(c - b) >= 0.0);
    let pieces: Vec<Vec<DVec2>> =
        if is_convex { vec![rim.clone()] } else { triangles(&rim).into_iter().map(Vec::from).collect() };
    for (piece, &slope) in pieces.iter().flat_map(|piece| slopes.all.iter().map(move |slope| (piece, slope))) {
        let under: Vec<DVec3> = slopes.part_under(slope, piece).into_iter().map(|point| slopes.over(point)).collect();
        builder.face(materials.covering, &Vec::from_iter(under.iter().map(|corner| corner + lift)), DVec3::Y);
        if has_eaves {
            builder.face(boards, &under, -DVec3::Y);
        }
    }
    if builder.detail == Detail::Near {
        for edge in edges(&rim) {
            for pair in slopes.profile(edge).windows(2) {
                builder.face(boards, &[pair[0], pair[1], pair[1] + lift, pair[0] + lift], outwards(edge));
            }
        }
    }
    if has_eaves && is_convex && shape != Roof::Flat && rectangle.half_width > 2.6 {
        add_chimney(builder, &rectangle, &slopes, wing);
    }
}

fn add_chimney(builder: &mut Builder, rectangle: &Rectangle, slopes: &Slopes, wing: &[DVec2]) {
    let middle = wing.iter().sum::<DVec2>() / wing.len() as f64;
    let shift = (draw_at(middle, 2) - 0.5) * 0.8 * rectangle.half_length;
    let foot = slopes.over(middle + rectangle.along * shift + rectangle.along.perp() * 0.8);
    let [along, across] = [rectangle.along * 0.4, rectangle.along.perp() * 0.3].map(|half| at_height(half, 0.0));
    builder.beam(PLINTH, [foot - DVec3::Y * 0.4, foot + DVec3::Y * 1.4], along, across);
}
