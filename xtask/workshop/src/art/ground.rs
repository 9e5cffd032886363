//! Ground textures that repeat, and the noise that shaders use.

use upland_mesh::Image;

use super::canvas::{Canvas, Color, Dice, Place, cells, ramp, rgb, tiling};

const SIDE: i32 = 512;

/// Two colours mixed by noise, with a fine grain.
fn mottled(seed: u32, [from, to]: [Color; 2], features: u32, grain: f32) -> Canvas {
    Canvas::filled(SIDE, |at| {
        from.lerp(&to, ramp(-0.8, 0.8, tiling(seed, at, [features; 2], 5, 0.7)))
            * (1.0 + grain * tiling(seed + 1, at, [128; 2], 2, 0.8))
    })
}

/// Blades that lie in swirls, the later ones lighter as if on top.
fn blades(canvas: &mut Canvas, seed: u32, count: u32, length: f32, colors: [Color; 2]) {
    let mut dice = Dice::new(seed);
    for blade in 0..count {
        let from = dice.place();
        let lie = Place::new(tiling(seed, from, [9; 2], 2, 0.5), tiling(seed + 1, from, [9; 2], 2, 0.5));
        let color = colors[0].lerp(
            &colors[1],
            (0.45 + 0.55 * tiling(seed + 2, from, [7; 2], 3, 0.7) + dice.spread(0.3)).clamp(0.0, 1.0),
        );
        let color = color * (0.72 + 0.36 * blade as f32 / count as f32 + dice.spread(0.14));
        canvas.stroke(
            [from, from + (dice.heading() + lie * 1.3) * length * dice.within(0.4, 1.0)],
            [0.0017, 0.0004],
            [color * 0.78, color * 1.12],
        );
    }
}

fn stones(canvas: &mut Canvas, seed: u32, count: u32, [small, large]: [f32; 2], colors: [Color; 2]) {
    let mut dice = Dice::new(seed);
    for _ in 0..count {
        canvas.stone(
            dice.place(),
            small + (large - small) * dice.within(0.0, 1.0).powi(4),
            dice.color(colors, 0.16),
            &mut dice,
        );
    }
}

pub(crate) fn grass() -> Canvas {
    let mut canvas = mottled(10, [rgb(52, 70, 28), rgb(78, 80, 40)], 8, 0.2);
    blades(&mut canvas, 12, 42_000, 0.02, [rgb(78, 108, 46), rgb(116, 132, 62)]);
    blades(&mut canvas, 15, 900, 0.02, [rgb(140, 144, 78), rgb(164, 156, 96)]);
    canvas
}

pub(crate) fn heath() -> Canvas {
    let mut canvas = mottled(20, [rgb(74, 72, 44), rgb(84, 78, 56)], 9, 0.25);
    blades(&mut canvas, 22, 34_000, 0.013, [rgb(84, 104, 52), rgb(128, 124, 72)]);
    stones(&mut canvas, 25, 110, [0.003, 0.016], [rgb(128, 126, 118), rgb(142, 136, 122)]);
    canvas
}

pub(crate) fn forest_floor() -> Canvas {
    let (mut canvas, mut dice) = (mottled(30, [rgb(58, 48, 32), rgb(62, 76, 34)], 6, 0.25), Dice::new(31));
    blades(&mut canvas, 32, 14_000, 0.014, [rgb(70, 92, 40), rgb(102, 88, 56)]);
    for _ in 0..1100 {
        canvas.leaf(
            dice.place(),
            dice.heading() * dice.within(0.01, 0.02),
            0.0045,
            dice.color([rgb(84, 68, 44), rgb(112, 96, 58)], 0.2),
        );
    }
    for _ in 0..60 {
        let (from, color) = (dice.place(), dice.color([rgb(52, 42, 32), rgb(110, 96, 78)], 0.1));
        canvas.stroke([from, from + dice.heading() * dice.within(0.03, 0.1)], [0.0026, 0.0012], [color; 2]);
    }
    blades(&mut canvas, 35, 3000, 0.016, [rgb(64, 98, 40), rgb(92, 118, 50)]);
    canvas
}

pub(crate) fn dirt() -> Canvas {
    let mut canvas = mottled(40, [rgb(98, 84, 60), rgb(126, 110, 80)], 7, 0.14);
    stones(&mut canvas, 42, 1100, [0.002, 0.012], [rgb(120, 108, 88), rgb(140, 134, 120)]);
    blades(&mut canvas, 43, 5000, 0.016, [rgb(84, 110, 46), rgb(132, 132, 68)]);
    canvas
}

pub(crate) fn sand() -> Canvas {
    let mut canvas = mottled(50, [rgb(152, 138, 106), rgb(168, 154, 122)], 6, 0.07);
    canvas.shade(|at| {
        1.0 + 0.035 * (std::f32::consts::TAU * (22.0 * at.y + 7.0 * at.x) + 6.0 * tiling(52, at, [5; 2], 3, 0.5)).sin()
    });
    stones(&mut canvas, 53, 130, [0.0012, 0.005], [rgb(150, 140, 122), rgb(208, 200, 182)]);
    canvas
}

pub(crate) fn scree() -> Canvas {
    let mut canvas = mottled(60, [rgb(84, 80, 72), rgb(110, 104, 92)], 8, 0.2);
    stones(&mut canvas, 62, 7000, [0.004, 0.012], [rgb(112, 110, 104), rgb(130, 124, 112)]);
    stones(&mut canvas, 63, 500, [0.01, 0.04], [rgb(118, 118, 116), rgb(138, 132, 122)]);
    canvas.shade(|at| 1.0 + 0.1 * tiling(64, at, [48; 2], 3, 0.8));
    canvas
}

/// Slabs at three sizes, each tilted its own way and lit from above.
pub(crate) fn rock() -> Canvas {
    let warped = |at: Place| at + Place::new(tiling(70, at, [6; 2], 5, 0.55), tiling(71, at, [6; 2], 5, 0.55)) * 0.022;
    Canvas::filled(SIDE, |at| {
        let mut light = 1.0 + 0.13 * tiling(72, at, [10, 28], 5, 0.78);
        for (seed, counts, strength) in [(73, [5, 7], 1.0), (74, [12, 19], 0.7), (75, [29, 43], 0.45)] {
            let (inside, offset, [_, _, tone, tilt]) = cells(seed, warped(at), counts);
            let crack = ramp(0.07, 0.0, inside) * ramp(-0.25, 0.45, tiling(seed, at, [9; 2], 2, 0.5));
            light *= 1.0 + strength * (0.24 * (tone - 0.5) - 0.24 * offset.y * tilt - 0.42 * crack);
        }
        let stone = rgb(92, 92, 94).lerp(&rgb(114, 106, 94), ramp(-0.5, 0.7, tiling(76, at, [4, 7], 4, 0.6)));
        stone.lerp(&rgb(86, 96, 64), 0.55 * ramp(0.3, 0.65, tiling(77, at, [9; 2], 5, 0.75))) * light
    })
}

pub(crate) fn snow() -> Canvas {
    let mut canvas = mottled(80, [rgb(212, 219, 230), rgb(236, 238, 242)], 5, 0.035);
    canvas.shade(|at| 1.0 - 0.12 * tiling(82, at, [7, 16], 4, 0.55).abs());
    canvas
}

/// Red and green are fine and unrelated, blue is for clouds, and alpha is craggy.
pub(crate) fn noise() -> Image {
    Image::from_fn(SIDE as u32, SIDE as u32, |x, y| {
        let at = Place::new(x as f32, y as f32) / SIDE as f32;
        let billows = 0.25 - tiling(93, at, [14; 2], 4, 0.5).abs();
        let values = [
            tiling(90, at, [24; 2], 4, 0.72),
            tiling(91, at, [24; 2], 4, 0.72),
            tiling(92, at, [5; 2], 6, 0.52) - 0.35 * billows,
            0.55 - 1.8 * tiling(94, at, [7, 11], 6, 0.62).abs(),
        ];
        // Alpha stays over 0, or mipmapping would take those pixels as clear.
        values.map(|value| (128.0 + 118.0 * value).max(24.0) as u8)
    })
}
