//! Plants of the desert and the tropics, each about 1 tall with its foot at the origin.

use std::f32::consts::TAU;

use anyhow::Result;
use upland_mesh::Model;

use super::canvas::{Canvas, Color, Dice, GOLDEN_TURN, Place, ramp, rgb, tiling};
use super::mesh::{Builder, Point, vertex};
use super::plants::{Species, outwards};
use super::trees::Grown;

/// Leaflets along a rib that runs up the picture.
fn frond_picture(seed: u32, leaflets: u32, width: f32, colors: [Color; 2]) -> Canvas {
    let mut canvas = Canvas::clear(256);
    let mut dice = Dice::new(seed);
    for leaflet in 0..leaflets {
        let along = leaflet as f32 / leaflets as f32;
        let length = 0.48 * (0.35 + 0.65 * ramp(0.0, 0.25, along)) * ramp(1.25, 0.35, along);
        for side in [-1.0, 1.0] {
            let way = Place::new(side * length * dice.within(0.88, 1.0), -0.07 + dice.spread(0.012));
            canvas.leaf(Place::new(0.5, 0.92 - 0.83 * along), way, width, dice.color(colors, 0.1));
        }
    }
    canvas.stroke([Place::new(0.5, 1.0), Place::new(0.5, 0.04)], [0.02, 0.006], [colors[1] * 1.15; 2]);
    canvas
}

/// An arch that leaves `root` at `climb` radians, and has turned down by `droop` at its tip.
struct Frond {
    root: Point,
    out: Point,
    length: f32,
    width: f32,
    climb: f32,
    droop: f32,
    light: f32,
}

impl Frond {
    /// With three columns it is a ridge whose sides hang down, and with two it is flat.
    fn add_to(&self, leaves: &mut Builder, [columns, rows]: [u32; 2]) {
        let side = self.out.cross(&Point::y());
        let steps = (rows - 1) as f32;
        leaves.sheet([columns, rows], |column, row| {
            let across = 2.0 * column as f32 / (columns - 1) as f32 - 1.0;
            let along = row as f32 / steps;
            let step = |at: u32| {
                let angle = self.climb - self.droop * (at as f32 + 0.5) / steps;
                (self.out * angle.cos() + Point::y() * angle.sin()) * self.length / steps
            };
            let hang = if columns > 2 { 0.6 * across.abs() } else { 0.0 };
            let position =
                self.root + (0..row).map(step).sum::<Point>() + (side * across - Point::y() * hang) * self.width / 2.0;
            let normal = Point::y() + self.out * (0.2 + 0.6 * along) + side * across * 0.35;
            vertex(position, normal, [0.5 + across / 2.0, 1.0 - along], self.light * (0.7 + 0.3 * along))
        });
    }
}

fn palm_shape(seed: u32, lean: f32) -> Grown {
    const FRONDS: u32 = 19;
    const TOP: f32 = 0.8;
    let middle = |y: f32| Point::new(lean * y * (1.7 - y).max(0.0), y, 0.0);
    let mut wood = Builder::default();
    let rings = [(-0.05, 0.03), (0.05, 0.018), (0.25, 0.015), (0.5, 0.013), (TOP - 0.04, 0.012), (TOP, 0.017)];
    wood.limb(&rings.map(|(y, radius)| (middle(y), radius)), 6);
    let mut leaves = Builder::default();
    let mut dice = Dice::new(seed);
    for frond in 0..FRONDS {
        let youth = frond as f32 / (FRONDS - 1) as f32;
        let frond = Frond {
            root: middle(TOP),
            out: outwards(frond as f32 * GOLDEN_TURN),
            length: dice.within(0.33, 0.4),
            width: 0.15,
            climb: -0.15 + 1.55 * youth,
            droop: dice.within(1.1, 1.5),
            light: 0.78 + 0.22 * youth,
        };
        frond.add_to(&mut leaves, [3, 5]);
    }
    Grown { leaves, wood }
}

pub(crate) fn palm() -> Result<Species> {
    let bark = Canvas::filled(128, |at| {
        let ring = (TAU * 5.0 * at.y + tiling(261, at, [3; 2], 2, 0.5)).sin();
        rgb(150, 132, 108) * (0.92 + 0.12 * ring + 0.12 * tiling(262, at, [16; 2], 3, 0.7))
    });
    let picture = frond_picture(263, 30, 0.013, [rgb(62, 112, 40), rgb(108, 144, 52)]);
    Species::new([palm_shape(260, 0.11), palm_shape(264, 0.02), palm_shape(265, 0.22)], Some(&picture), &bark)
}

pub(crate) fn fern() -> Result<Model> {
    let mut leaves = Builder::default();
    let mut dice = Dice::new(270);
    for frond in 0..7 {
        let frond = Frond {
            root: Point::y() * -0.05,
            out: outwards(frond as f32 * GOLDEN_TURN),
            length: dice.within(1.2, 1.55),
            width: 0.62,
            climb: 1.15 + 0.06 * frond as f32,
            droop: dice.within(1.3, 1.7),
            light: dice.within(0.88, 1.0),
        };
        frond.add_to(&mut leaves, [2, 3]);
    }
    Ok(Model::new(vec![leaves.foliage(&frond_picture(271, 19, 0.021, [rgb(62, 104, 42), rgb(94, 128, 52)]))?]))
}

/// A saguaro. Each arm is its turn, the height at which it leaves the stem, and the height of its top.
fn cactus_shape(arms: &[[f32; 3]]) -> Grown {
    let mut stems = Builder::default();
    // A path is metres out and up, and the radius there.
    let mut stem = |out: Point, path: &[[f32; 3]]| {
        let side = out.cross(&Point::y());
        let point = |at: usize| out * path[at][0] + Point::y() * path[at][1];
        stems.sheet([9, path.len() as u32], |column, row| {
            let at = row as usize;
            let ahead = (point((at + 1).min(path.len() - 1)) - point(at.saturating_sub(1))).normalize();
            let (sine, cosine) = (TAU * column as f32 / 8.0).sin_cos();
            let outward = side * cosine + ahead.cross(&side) * sine;
            let normal = outward + ahead * if at + 2 >= path.len() { 0.8 } else { 0.1 };
            vertex(
                point(at) + outward * path[at][2],
                normal,
                [column as f32 / 2.0, row as f32],
                0.85 + 0.15 * path[at][1],
            )
        });
    };
    stem(
        Point::x(),
        &[[0.0, -0.05, 0.04], [0.0, 0.4, 0.052], [0.0, 0.94, 0.043], [0.0, 0.983, 0.029], [0.0, 1.0, 0.002]],
    );
    for &[turns, root, top] in arms {
        let path = [
            [0.02, root, 0.026],
            [0.12, root + 0.012, 0.033],
            [0.165, root + 0.075, 0.036],
            [0.172, top - 0.05, 0.034],
            [0.172, top - 0.014, 0.023],
            [0.172, top, 0.002],
        ];
        stem(outwards(turns), &path);
    }
    Grown { leaves: Builder::default(), wood: stems }
}

pub(crate) fn cactus() -> Result<Species> {
    let skin = Canvas::filled(128, |at| {
        let rib = (TAU * 2.0 * at.x).sin().abs();
        let green = rgb(96, 122, 74) * (0.68 + 0.4 * rib + 0.07 * tiling(280, at, [8, 4], 3, 0.6));
        green.lerp(&rgb(190, 182, 140), 0.5 * ramp(0.94, 1.0, rib) * ramp(0.0, 0.8, (TAU * 16.0 * at.y).sin()))
    });
    let arms: [&[[f32; 3]]; 3] = [
        &[[0.02, 0.34, 0.74], [0.46, 0.46, 0.84], [0.74, 0.4, 0.63]],
        &[[0.05, 0.52, 0.76]],
        &[[0.0, 0.3, 0.58], [0.52, 0.42, 0.92]],
    ];
    Species::new(arms.map(cactus_shape), None, &skin)
}
