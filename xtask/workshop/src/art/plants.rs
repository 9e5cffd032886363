//! Trees, undergrowth and a boulder, each about 1 tall with its foot at the origin.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use upland_mesh::Model;

use super::canvas::{Canvas, Dice, GOLDEN_TURN, Place, heading, ramp, rgb, tiling};
use super::leaves;
use super::mesh::{Builder, Point, vertex};

pub(crate) fn outwards(turns: f32) -> Point {
    Point::new(heading(turns).x, 0.0, heading(turns).y)
}

/// It flares at the foot and goes on underground, to meet a slope.
fn trunk(radius: f32, top: f32, bend: f32) -> (Builder, impl Fn(f32) -> Point) {
    let middle = move |y: f32| Point::new(bend * (y * 5.0).sin(), y, bend * 0.7 * ((y * 4.0).cos() - 1.0));
    let mut wood = Builder::default();
    wood.limb(
        &[(-0.05, 1.7), (0.035, 1.0), (top * 0.3, 0.8), (top * 0.62, 0.52), (top, 0.08)]
            .map(|(y, share)| (middle(y), radius * share)),
        7,
    );
    (wood, middle)
}

pub(crate) fn spruce() -> Result<Model> {
    const BOUGHS: u32 = 74;
    let ((wood, _), mut boughs, mut dice) = (trunk(0.017, 0.97, 0.0), Builder::default(), Dice::new(200));
    for bough in 0..BOUGHS {
        let rise = (bough as f32 / BOUGHS as f32).powf(0.82);
        let (root, out) = (Point::y() * (0.24 + 0.72 * rise), outwards(bough as f32 * GOLDEN_TURN + dice.spread(0.05)));
        let length = (0.035 + 0.235 * (1.0 - rise)) * dice.within(0.82, 1.1);
        let (way, side, tone) = (
            out - Point::y() * (0.62 - 0.35 * rise + dice.spread(0.14)),
            out.cross(&Point::y()),
            dice.within(0.88, 1.0),
        );
        // Each bough is a ridge whose sides hang down, so that it has depth from any side.
        boughs.sheet([3, 2], |column, row| {
            let (across, along) = (column as f32 - 1.0, row as f32);
            let position = root + (way * along + side * across * 0.4 - Point::y() * across.abs() * 0.3) * length;
            let normal = out * (0.4 + 0.6 * along) + side * across * 0.3 + Point::y() * 0.55;
            vertex(position, normal, [0.5 + across / 2.0, 1.0 - along], (0.55 + 0.45 * along + 0.2 * rise) * tone)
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
    Ok(Model::new(vec![
        boughs.foliage(&leaves::spruce_bough())?,
        wood.solid(&leaves::furrowed_bark(160, rgb(88, 76, 66)))?,
    ]))
}

/// A crown of lobes, each at the end of a limb.
struct Crown {
    lobes: u32,
    cards_per_lobe: u32,
    /// The heights of the lowest and highest lobe.
    span: [f32; 2],
    /// From the trunk to the middle of the farthest lobe.
    reach: f32,
    /// A lobe's half width and half height.
    lobe: [f32; 2],
    card: f32,
    /// How far a limb climbs for each unit that it reaches out.
    climb: f32,
}

impl Crown {
    fn grow(&self, seed: u32, wood: &mut Builder, trunk: impl Fn(f32) -> Point) -> Builder {
        let (mut foliage, mut dice, [low, high]) = (Builder::default(), Dice::new(seed), self.span);
        let (heart, size) = (
            Point::y() * (low * 0.6 + high * 0.4),
            Point::new(self.reach + self.lobe[0], (high - low) / 2.0 + self.lobe[1], self.reach + self.lobe[0]),
        );
        for lobe in 0..self.lobes {
            let rise = lobe as f32 / (self.lobes - 1) as f32;
            let (y, out) =
                (low + (high - low) * rise, self.reach * (PI * (0.27 + 0.71 * rise)).sin() * dice.within(0.75, 1.1));
            let (middle, root) =
                (trunk(y) + outwards(lobe as f32 * GOLDEN_TURN) * out, trunk((y - out * self.climb).max(0.0)));
            wood.limb(
                &[
                    (root, 0.003 + out * 0.04),
                    (root.lerp(&middle, 0.55) - Point::y() * out * 0.1, 0.002 + out * 0.025),
                    (middle, 0.002),
                ],
                3,
            );
            let tone = dice.within(0.9, 1.0);
            for _ in 0..self.cards_per_lobe {
                let way = dice.direction();
                let place = middle + way.component_mul(&Point::new(self.lobe[0], self.lobe[1], self.lobe[0])) * 0.6;
                foliage.card(place, way + dice.direction() * 0.6, self.card * dice.within(0.85, 1.15), |corner| {
                    let in_crown = (corner - heart).component_div(&size);
                    let light = 0.62
                        + 0.26 * ramp(0.3, 1.1, in_crown.norm())
                        + 0.13 * in_crown.y
                        + 0.08 * (corner - middle).y / self.lobe[1];
                    (in_crown + (corner - middle).normalize() * 0.55 + Point::y() * 0.35, light * tone)
                });
            }
        }
        foliage
    }
}

pub(crate) fn pine() -> Result<Model> {
    let (mut wood, middle) = trunk(0.017, 0.93, 0.014);
    let crown = Crown {
        lobes: 13,
        cards_per_lobe: 5,
        span: [0.52, 0.92],
        reach: 0.15,
        lobe: [0.1, 0.04],
        card: 0.108,
        climb: 0.35,
    };
    let foliage = crown.grow(210, &mut wood, middle).foliage(&leaves::pine_spray())?;
    Ok(Model::new(vec![foliage, wood.solid(&leaves::furrowed_bark(162, rgb(110, 86, 68)))?]))
}

pub(crate) fn oak() -> Result<Model> {
    let (mut wood, middle) = trunk(0.027, 0.8, 0.016);
    let crown = Crown {
        lobes: 14,
        cards_per_lobe: 5,
        span: [0.4, 0.84],
        reach: 0.26,
        lobe: [0.15, 0.11],
        card: 0.2,
        climb: 0.75,
    };
    let foliage = crown.grow(220, &mut wood, middle).foliage(&leaves::leaf_spray(
        221,
        68,
        0.075,
        [rgb(64, 96, 40), rgb(98, 124, 50)],
    ))?;
    Ok(Model::new(vec![foliage, wood.solid(&leaves::furrowed_bark(164, rgb(92, 84, 72)))?]))
}

pub(crate) fn birch() -> Result<Model> {
    let (mut wood, middle) = trunk(0.014, 0.92, 0.012);
    let crown = Crown {
        lobes: 14,
        cards_per_lobe: 5,
        span: [0.38, 0.9],
        reach: 0.13,
        lobe: [0.08, 0.1],
        card: 0.132,
        climb: 1.2,
    };
    let foliage = crown.grow(230, &mut wood, middle).foliage(&leaves::leaf_spray(
        231,
        62,
        0.066,
        [rgb(92, 124, 50), rgb(132, 148, 62)],
    ))?;
    Ok(Model::new(vec![foliage, wood.solid(&leaves::birch_bark())?]))
}

/// A giant of the rainforest, with a bare trunk and a wide, flat crown.
pub(crate) fn kapok() -> Result<Model> {
    let (mut wood, middle) = trunk(0.021, 0.88, 0.01);
    let crown = Crown {
        lobes: 14,
        cards_per_lobe: 5,
        span: [0.66, 0.9],
        reach: 0.29,
        lobe: [0.15, 0.055],
        card: 0.17,
        climb: 0.7,
    };
    let picture = leaves::leaf_spray(291, 70, 0.08, [rgb(48, 100, 38), rgb(90, 132, 46)]);
    let foliage = crown.grow(290, &mut wood, middle).foliage(&picture)?;
    Ok(Model::new(vec![foliage, wood.solid(&leaves::furrowed_bark(166, rgb(140, 132, 114)))?]))
}

pub(crate) fn bush() -> Result<Model> {
    let crown = Crown {
        lobes: 6,
        cards_per_lobe: 4,
        span: [0.2, 0.62],
        reach: 0.36,
        lobe: [0.25, 0.2],
        card: 0.54,
        climb: 1.0,
    };
    let foliage = crown.grow(240, &mut Builder::default(), |y| Point::y() * y);
    Ok(Model::new(vec![foliage.foliage(&leaves::leaf_spray(241, 72, 0.07, [rgb(62, 96, 46), rgb(94, 120, 52)]))?]))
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
    let texture = Canvas::filled(256, |at: Place| {
        let grey = rgb(112, 110, 106)
            * (1.0 + 0.2 * tiling(251, at, [5; 2], 6, 0.78))
            * (1.0 - 0.25 * ramp(0.04, 0.0, tiling(252, at, [3; 2], 4, 0.5).abs()));
        grey.lerp(&rgb(104, 120, 66), 0.7 * ramp(0.2, 0.55, tiling(253, at, [3; 2], 6, 0.7)))
    });
    Ok(Model::new(vec![stone.solid(&texture)?]))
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
