//! Cut-outs of foliage, and bark. Each sprig grows up from the bottom of its picture.

use super::canvas::{Canvas, Color, Dice, Place, heading, ramp, rgb, tiling};

const SIDE: i32 = 256;
const TWIG: Color = rgb(70, 56, 40);

fn needles(canvas: &mut Canvas, dice: &mut Dice, from: Place, turns: f32, length: f32, colors: [Color; 2]) {
    let steps = (length * 85.0) as u32 + 2;
    for step in 0..steps {
        let along = step as f32 / steps as f32;
        let (at, color) = (
            from + heading(turns) * length * along,
            colors[0].lerp(&colors[1], along * along) * (1.0 + dice.spread(0.2)),
        );
        for side in [-1.0, 1.0] {
            canvas.stroke(
                [at, at + heading(turns + side * dice.within(0.06, 0.15)) * 0.036],
                [0.0042, 0.0015],
                [color * 0.85, color * 1.1],
            );
        }
    }
}

pub(crate) fn spruce_bough() -> Canvas {
    let (mut canvas, mut dice, colors) = (Canvas::clear(SIDE), Dice::new(110), [rgb(48, 72, 48), rgb(80, 108, 58)]);
    canvas.stroke([Place::new(0.5, 1.0), Place::new(0.5, 0.1)], [0.012, 0.004], [TWIG; 2]);
    for shoot in 0..26 {
        let (along, side) = (0.04 + 0.8 * shoot as f32 / 26.0, if shoot % 2 == 0 { 1.0 } else { -1.0 });
        let (from, turns) = (Place::new(0.5, 1.0 - along), side * dice.within(0.12, 0.16));
        let length = 0.53 * (0.45 + 0.55 * ramp(0.0, 0.25, along)) * ramp(1.15, 0.25, along) * dice.within(0.8, 1.0);
        for fork in [0.35, 0.62] {
            let turns_off = turns + dice.within(0.06, 0.1) * if fork < 0.5 { side } else { -side };
            needles(
                &mut canvas,
                &mut dice,
                from + heading(turns) * length * fork,
                turns_off,
                length * 0.3,
                colors.map(|color| color * 0.9),
            );
        }
        needles(&mut canvas, &mut dice, from, turns, length, colors);
    }
    needles(&mut canvas, &mut dice, Place::new(0.5, 0.6), 0.0, 0.55, colors);
    canvas
}

/// A twig that forks into a ragged fan. `leaves` is called at points along its shoots, with their turn and a brightness
/// that grows outwards. It fills much of its picture, since a clear pixel costs as much to draw as a leaf.
fn spray(seed: u32, twig_width: f32, mut leaves: impl FnMut(&mut Canvas, &mut Dice, Place, f32, f32)) -> Canvas {
    const SHOOTS: u32 = 9;
    let mut canvas = Canvas::clear(SIDE);
    let mut dice = Dice::new(seed);
    let mut shoots = Vec::new();
    canvas.stroke([Place::new(0.5, 0.99), Place::new(0.5, 0.5)], [twig_width * 1.6, twig_width], [TWIG; 2]);
    for shoot in 0..SHOOTS {
        let turns = (shoot as f32 / (SHOOTS - 1) as f32 - 0.5) * 0.7 + dice.spread(0.02);
        let from = Place::new(0.5, 0.53 + 0.36 * turns.abs());
        let way = heading(turns);
        // As far as the picture's edge allows, or a little less.
        let room = (0.41 / way.x.abs().max(1e-3))
            .min(if way.y < 0.0 { from.y - 0.09 } else { 0.91 - from.y } / way.y.abs().max(1e-3));
        let length = room.min(0.55) * if shoot % 2 == 0 { dice.within(0.9, 1.0) } else { dice.within(0.55, 0.8) };
        shoots.push((from, turns, length));
        for side in [-1.0, 1.0] {
            shoots.push((
                from + way * length * dice.within(0.3, 0.6),
                turns + side * dice.within(0.06, 0.11),
                length * 0.36,
            ));
        }
    }
    for &(from, turns, length) in &shoots {
        canvas.stroke([from, from + heading(turns) * length], [twig_width, twig_width * 0.45], [TWIG; 2]);
    }
    for pass in 0..2 {
        for &(from, turns, length) in &shoots {
            for step in 0..(length * 20.0) as u32 + 1 {
                let place = from + heading(turns) * (length - (step as f32 + 0.5 * pass as f32) / 20.0);
                let light = 0.66 + 0.16 * pass as f32 + 0.62 * (place - Place::new(0.5, 0.6)).norm();
                leaves(&mut canvas, &mut dice, place, turns, light);
            }
        }
    }
    canvas
}

pub(crate) fn pine_spray() -> Canvas {
    spray(120, 0.006, |canvas, dice, place, turns, light| {
        let color = dice.color([rgb(56, 86, 56), rgb(84, 108, 58)], 0.08) * light;
        for _ in 0..9 {
            let tip = place + heading(turns + dice.spread(0.2)) * dice.within(0.05, 0.085);
            canvas.stroke([place, tip], [0.0055, 0.0025], [color * 0.8, color * 1.15]);
        }
    })
}

pub(crate) fn leaf_spray(seed: u32, length: f32, colors: [Color; 2]) -> Canvas {
    spray(seed, 0.005, |canvas, dice, place, turns, light| {
        for side in [-1.0, 1.0] {
            let way = heading(turns + side * dice.within(0.04, 0.24)) * length * dice.within(0.65, 1.0);
            canvas.leaf(place, way, length * 0.27, dice.color(colors, 0.12) * light);
        }
    })
}

/// What takes the place of leaves in winter.
pub(crate) fn twigs() -> Canvas {
    spray(125, 0.0065, |canvas, dice, place, turns, _| {
        let tip = place + heading(turns + dice.spread(0.16)) * dice.within(0.03, 0.08);
        canvas.stroke([place, tip], [0.0028, 0.0016], [dice.color([rgb(92, 76, 66), rgb(122, 106, 96)], 0.1); 2]);
    })
}

/// A stretch of meadow, in greys round a half that the ground's colour multiplies. It is drawn twice as wide as it is tall.
pub(crate) fn meadow() -> Canvas {
    const BLADES: u32 = 130;
    let mut canvas = Canvas::clear(SIDE);
    let mut dice = Dice::new(135);
    for blade in 0..BLADES {
        let root = Place::new(0.5 + dice.spread(0.33) + dice.spread(0.1), 1.0 - dice.within(0.0, 0.07));
        // The later ones are in front, and shorter.
        let front = blade as f32 / BLADES as f32;
        let height =
            (0.2 + 0.72 * dice.within(0.0, 1.0).powf(1.2) * (1.0 - 0.6 * front)) * (1.0 - 2.6 * (root.x - 0.5).powi(2));
        let lean = (dice.spread(0.15) + (root.x - 0.5) * 0.1).clamp(0.03 - root.x, 0.97 - root.x);
        let tip = dice.color([rgb(128, 142, 120), rgb(178, 164, 146)], 0.2);
        let base = rgb(72, 82, 80) * (1.0 + 0.45 * front);
        let at = |t: f32| root + Place::new(lean * t * t, -height * t);
        for [from, to] in [[0.0, 0.3], [0.3, 0.55], [0.55, 0.8], [0.8, 1.0]] {
            canvas.stroke(
                [at(from), at(to)],
                [from, to].map(|t| 0.0052 * (1.15 - t * t * 0.8)),
                [from, to].map(|t| base.lerp(&tip, t)),
            );
        }
    }
    canvas
}

/// Returns the tip.
fn stalk(canvas: &mut Canvas, dice: &mut Dice, height: f32, width: f32, tip: Color) -> Place {
    let (root, base) = (Place::new(0.5 + dice.spread(0.2) + dice.spread(0.12), 1.0), rgb(66, 88, 40));
    // A clump is a dome: its outer stalks are shorter, and lean out.
    let (lean, height) = ((root.x - 0.5) * 0.5 + dice.spread(0.12), height * (1.0 - 6.0 * (root.x - 0.5).powi(2)));
    let at = |t: f32| root + Place::new(lean * t * t, -height * t);
    for [from, to] in [[0.0, 0.3], [0.3, 0.55], [0.55, 0.8], [0.8, 1.0]] {
        canvas.stroke(
            [at(from), at(to)],
            [from, to].map(|t| width * (1.1 - t * t * 0.8)),
            [from, to].map(|t| base.lerp(&tip, t)),
        );
    }
    at(1.0)
}

pub(crate) fn grass_blades() -> Canvas {
    let (mut canvas, mut dice) = (Canvas::clear(SIDE), Dice::new(130));
    for _ in 0..64 {
        let (height, tip) =
            (0.25 + 0.72 * dice.within(0.0, 1.0).powf(1.6), dice.color([rgb(82, 110, 44), rgb(112, 126, 58)], 0.12));
        stalk(&mut canvas, &mut dice, height, 0.0075, tip);
    }
    canvas
}

pub(crate) fn blossoms() -> Canvas {
    let (mut canvas, mut dice) = (Canvas::clear(SIDE), Dice::new(140));
    for at in 0..34 {
        let height = if at < 22 { dice.within(0.2, 0.55) } else { dice.within(0.5, 0.9) };
        let tip = stalk(&mut canvas, &mut dice, height, 0.006, rgb(100, 132, 54));
        if at >= 22 {
            let petals = [rgb(236, 234, 224), rgb(238, 204, 56), rgb(236, 234, 224), rgb(160, 116, 204)][at % 4];
            for petal in 0..8 {
                canvas.leaf(tip, heading(petal as f32 / 8.0).component_mul(&Place::new(0.052, 0.038)), 0.015, petals);
            }
            canvas.stroke([tip; 2], [0.012; 2], [rgb(220, 168, 40); 2]);
        }
    }
    canvas
}

pub(crate) fn furrowed_bark(seed: u32, color: Color) -> Canvas {
    Canvas::filled(SIDE / 2, |at| {
        let ridge = ramp(0.0, 0.3, tiling(seed, at, [10, 3], 3, 0.55).abs());
        color * (0.58 + 0.48 * ridge + 0.16 * tiling(seed + 1, at, [16; 2], 3, 0.7))
    })
}

pub(crate) fn birch_bark() -> Canvas {
    Canvas::filled(SIDE / 2, |at| {
        let scar = ramp(0.3, 0.5, tiling(150, at, [3, 12], 4, 0.65));
        rgb(172, 168, 158).lerp(&rgb(52, 48, 44), scar) * (1.0 + 0.08 * tiling(151, at, [4, 32], 2, 0.7))
    })
}
