//! Trees, undergrowth and a boulder, each about 1 tall with its foot at the origin.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use upland_mesh::{Model, Part};

use super::canvas::{Canvas, Dice, GOLDEN_TURN, Place, heading, ramp, rgb, tiling};
use super::leaves;
use super::mesh::{Builder, Point, vertex};
use super::trees::{Grown, Habit};

pub(crate) fn outwards(turns: f32) -> Point {
    Point::new(heading(turns).x, 0.0, heading(turns).y)
}

/// A plant's first shape, and the parts of its others one after another. Those borrow its textures when they are loaded.
pub(crate) struct Species {
    pub(crate) first: Model,
    pub(crate) others: Model,
}

impl Species {
    /// With no `leaves`, it is all wood.
    pub(super) fn new(shapes: [Grown; 3], leaves: Option<&Canvas>, bark: &Canvas) -> Result<Self> {
        let blank = Canvas::filled(1, |_| rgb(255, 255, 255));
        let parts = |grown: Grown, leaves: Option<&Canvas>, bark| -> Result<Vec<Part>> {
            leaves.map(|picture| grown.leaves.foliage(picture)).into_iter().chain([grown.wood.solid(bark)]).collect()
        };
        let [first, second, third] = shapes;
        let others =
            [parts(second, leaves.and(Some(&blank)), &blank)?, parts(third, leaves.and(Some(&blank)), &blank)?];
        Ok(Self { first: Model::new(parts(first, leaves, bark)?), others: Model::new(others.concat()) })
    }
}

/// `skirt` is the height of its lowest bough, and `spread` that bough's length.
fn spruce_shape(seed: u32, skirt: f32, spread: f32, raggedness: f32) -> Grown {
    const BOUGHS: u32 = 76;
    let mut dice = Dice::new(seed);
    let mut wood = Builder::default();
    wood.limb(
        &[(-0.05, 0.029), (0.035, 0.017), (0.3, 0.0136), (0.6, 0.009), (0.97, 0.0014)]
            .map(|(y, radius)| (Point::y() * y, radius)),
        7,
    );
    wood.shade(|point| 0.85 - 0.35 * ramp(0.0, skirt + 0.1, point.y));
    let mut boughs = Builder::default();
    for bough in 0..BOUGHS {
        let rise = (bough as f32 / BOUGHS as f32).powf(0.85);
        let root = Point::y() * (skirt + (0.96 - skirt) * rise + dice.spread(0.012));
        let out = outwards(bough as f32 * GOLDEN_TURN + dice.spread(0.08));
        let length = (0.032 + spread * (1.0 - rise).powf(0.9)) * (1.0 + dice.spread(raggedness));
        let way = out - Point::y() * (0.58 - 0.45 * rise + dice.spread(0.16));
        let side = out.cross(&Point::y());
        let tone = dice.within(0.84, 1.0);
        // Each bough is a ridge whose sides hang down, so that it has depth from any side.
        boughs.sheet([3, 2], |column, row| {
            let (across, along) = (column as f32 - 1.0, row as f32);
            let position = root + (way * along + side * across * 0.4 - Point::y() * across.abs() * 0.3) * length;
            let normal = out * (0.4 + 0.6 * along) + side * across * 0.3 + Point::y() * 0.55;
            let light = 0.36 + 0.56 * along + 0.36 * rise - 0.08 * across.abs();
            vertex(position, normal, [0.5 + across / 2.0, 1.0 - along], light * tone)
        });
    }
    for side in [Point::x(), Point::z()] {
        boughs.sheet([2, 2], |column, row| {
            let (u, v) = (column as f32, row as f32);
            vertex(
                side * (u - 0.5) * 0.05 + Point::y() * (0.88 + 0.12 * v),
                side * (u - 0.5) + Point::y(),
                [u, 1.0 - v],
                0.95,
            )
        });
    }
    Grown { leaves: boughs, wood }
}

pub(crate) fn spruce() -> Result<Species> {
    let shapes =
        [spruce_shape(200, 0.2, 0.23, 0.16), spruce_shape(201, 0.16, 0.17, 0.22), spruce_shape(202, 0.3, 0.22, 0.36)];
    Species::new(shapes, Some(&leaves::spruce_bough()), &leaves::furrowed_bark(160, rgb(84, 74, 66)))
}

pub(crate) fn pine() -> Result<Species> {
    let full = Habit {
        seed: 210,
        trunk_radius: 0.017,
        bend: 0.012,
        fork: None,
        lobes: 17,
        sprigs_per_lobe: 6,
        span: [0.4, 0.94],
        reach: 0.17,
        lobe: [0.075, 0.022],
        sprig: 0.098,
        climb: 0.3,
    };
    let old = Habit { seed: 211, bend: 0.02, span: [0.56, 0.93], reach: 0.21, climb: 0.5, ..full };
    let young = Habit { seed: 212, bend: 0.006, span: [0.27, 0.95], reach: 0.135, ..full };
    let bark = leaves::furrowed_bark(162, rgb(104, 84, 70));
    Species::new([full, old, young].map(|habit| habit.grow()), Some(&leaves::pine_spray()), &bark)
}

pub(crate) fn oak() -> Result<Species> {
    let round = Habit {
        seed: 220,
        trunk_radius: 0.029,
        bend: 0.014,
        fork: Some(0.22),
        lobes: 16,
        sprigs_per_lobe: 8,
        span: [0.36, 0.86],
        reach: 0.31,
        lobe: [0.12, 0.07],
        sprig: 0.155,
        climb: 0.75,
    };
    let spreading = Habit { seed: 221, fork: Some(0.19), span: [0.4, 0.84], reach: 0.4, bend: 0.022, ..round };
    let tall = Habit { seed: 222, fork: Some(0.3), span: [0.38, 0.89], reach: 0.22, trunk_radius: 0.025, ..round };
    let picture = leaves::leaf_spray(221, 0.085, [rgb(66, 98, 42), rgb(104, 128, 52)]);
    Species::new(
        [round, spreading, tall].map(|habit| habit.grow()),
        Some(&picture),
        &leaves::furrowed_bark(164, rgb(92, 84, 72)),
    )
}

pub(crate) fn birch() -> Result<Species> {
    let slender = Habit {
        seed: 230,
        trunk_radius: 0.013,
        bend: 0.012,
        fork: None,
        lobes: 16,
        sprigs_per_lobe: 6,
        span: [0.33, 0.91],
        reach: 0.14,
        lobe: [0.055, 0.075],
        sprig: 0.115,
        climb: 1.2,
    };
    let forked = Habit { seed: 231, fork: Some(0.24), span: [0.45, 0.9], reach: 0.19, trunk_radius: 0.015, ..slender };
    let leaning = Habit { seed: 232, bend: 0.03, span: [0.42, 0.9], reach: 0.16, ..slender };
    let picture = leaves::leaf_spray(231, 0.07, [rgb(92, 124, 52), rgb(130, 148, 64)]);
    Species::new([slender, forked, leaning].map(|habit| habit.grow()), Some(&picture), &leaves::birch_bark())
}

/// A giant of the rainforest, with a bare trunk and a wide, flat crown.
pub(crate) fn kapok() -> Result<Species> {
    let flat = Habit {
        seed: 290,
        trunk_radius: 0.022,
        bend: 0.008,
        fork: Some(0.52),
        lobes: 15,
        sprigs_per_lobe: 8,
        span: [0.72, 0.92],
        reach: 0.34,
        lobe: [0.12, 0.035],
        sprig: 0.135,
        climb: 0.7,
    };
    let domed = Habit { seed: 291, fork: Some(0.4), span: [0.55, 0.9], reach: 0.28, lobe: [0.11, 0.06], ..flat };
    let tiered = Habit { seed: 292, fork: None, span: [0.5, 0.93], reach: 0.26, climb: 0.35, ..flat };
    let picture = leaves::leaf_spray(291, 0.09, [rgb(50, 102, 40), rgb(94, 136, 48)]);
    Species::new(
        [flat, domed, tiered].map(|habit| habit.grow()),
        Some(&picture),
        &leaves::furrowed_bark(166, rgb(140, 132, 114)),
    )
}

pub(crate) fn bush() -> Result<Model> {
    let habit = Habit {
        seed: 240,
        trunk_radius: 0.02,
        bend: 0.0,
        fork: Some(0.02),
        lobes: 7,
        sprigs_per_lobe: 4,
        span: [0.2, 0.62],
        reach: 0.42,
        lobe: [0.2, 0.15],
        sprig: 0.52,
        climb: 1.0,
    };
    let picture = leaves::leaf_spray(241, 0.075, [rgb(64, 96, 48), rgb(96, 120, 54)]);
    Ok(Model::new(vec![habit.grow().leaves.foliage(&picture)?]))
}

/// A fallen trunk, 1 thick and half sunk, with two broken boughs.
pub(crate) fn log() -> Result<Model> {
    let mut wood = Builder::default();
    let rings = [(-4.6, 0.02), (-4.5, 0.6), (0.0, 0.54), (4.3, 0.4), (4.8, 0.02)];
    wood.limb(&rings.map(|(x, radius)| (Point::new(x, 0.15, 0.02 * x * x), radius)), 6);
    for (x, z) in [(-1.2, 0.9), (2.0, -1.1)] {
        wood.limb(&[(Point::new(x, 0.3, 0.0), 0.2), (Point::new(x + 0.7, 1.0, z), 0.07)], 3);
    }
    wood.shade(|point| 0.6 + 0.7 * point.y);
    wood.scale_uvs([1.0, 0.03]);
    let mut bark = leaves::furrowed_bark(168, rgb(98, 84, 66));
    bark.tint(|at| (rgb(84, 104, 48), 0.8 * ramp(0.05, 0.4, tiling(169, at, [3; 2], 4, 0.6))));
    Ok(Model::new(vec![wood.solid(&bark)?]))
}

/// One stone 1 tall, and two smaller beside it.
pub(crate) fn stones() -> Result<Model> {
    let mut stones = Builder::default();
    let mut dice = Dice::new(255);
    for (middle, size) in [(Point::zeros(), 1.0), (Point::new(2.3, 0.0, 0.9), 0.55), (Point::new(-1.0, 0.0, -2.0), 0.4)]
    {
        let reaches = [0; 5].map(|_| dice.within(0.8, 1.45));
        stones.sheet([6, 3], |column, row| {
            let out = outwards(-(column as f32) / 5.0);
            let [radius, y] = [[1.2, -0.5], [0.85, 0.68], [0.0, 1.0]][row as usize];
            let position = middle + (out * radius * reaches[column as usize % 5] + Point::y() * y) * size;
            vertex(
                position,
                out * radius + Point::y() * (0.4 + y.max(0.0)),
                (position.xz() * 0.15).into(),
                0.62 + 0.36 * y,
            )
        });
    }
    Ok(Model::new(vec![stones.solid(&stone_texture(128))?]))
}

fn stone_texture(side: i32) -> Canvas {
    Canvas::filled(side, |at: Place| {
        let grey = rgb(106, 104, 100)
            * (1.0 + 0.2 * tiling(251, at, [5; 2], 6, 0.78))
            * (1.0 - 0.25 * ramp(0.04, 0.0, tiling(252, at, [3; 2], 4, 0.5).abs()));
        grey.lerp(&rgb(98, 112, 64), 0.7 * ramp(0.2, 0.55, tiling(253, at, [3; 2], 6, 0.7)))
    })
}

/// A ball with flats knocked off it, which keeps close to the dome that physics gives it.
pub(crate) fn boulder() -> Result<Model> {
    let (mut stone, mut dice) = (Builder::default(), Dice::new(250));
    let flats: Vec<(Point, f32)> = (0..22).map(|_| (dice.direction(), dice.within(0.74, 0.95))).collect();
    let surface = |around: f32, down: f32| {
        let way = outwards(-around) * (down * PI).sin() + Point::y() * (down * PI).cos();
        let radius = flats.iter().map(|(normal, reach)| reach / normal.dot(&way).max(1e-3)).fold(1.05, f32::min);
        (way * radius).component_mul(&Point::new(1.08, 0.9, 0.92)) + Point::y() * 0.2
    };
    stone.sheet([13, 8], |column, row| {
        let (around, down) = (column as f32 / 12.0, 0.76 * (1.0 - row as f32 / 7.0));
        let (position, tilt) = (surface(around, down), down.max(0.03));
        let normal = (surface(around + 0.02, tilt) - surface(around - 0.02, tilt))
            .cross(&(surface(around, tilt - 0.02) - surface(around, tilt + 0.02)));
        let uv = outwards(-around).xz() * down * 1.5;
        vertex(position, normal, uv.into(), 0.62 + 0.38 * ramp(-0.1, 0.55, position.y))
    });
    Ok(Model::new(vec![stone.solid(&stone_texture(256))?]))
}

/// Three leaning cards. Their normals point up, so that they take light as the ground does.
fn clump(width: f32, picture: &Canvas) -> Result<Model> {
    let mut cards = Builder::default();
    for out in [0.0, 1.0, 2.0].map(|third| outwards(third / 3.0 + 0.3 / TAU)) {
        cards.sheet([2, 2], |column, row| {
            let (u, v) = (column as f32, row as f32);
            let position =
                out.cross(&Point::y()) * (u - 0.5) * width + out * (0.1 + 0.28 * v) + Point::y() * (v * 1.06 - 0.06);
            vertex(position, Point::y(), [u, 1.0 - v], 0.9 + 0.1 * v)
        });
    }
    Ok(Model::new(vec![cards.foliage(picture)?]))
}

pub(crate) fn tuft() -> Result<Model> {
    clump(1.9, &leaves::grass_blades())
}

pub(crate) fn flowers() -> Result<Model> {
    clump(1.1, &leaves::blossoms())
}
