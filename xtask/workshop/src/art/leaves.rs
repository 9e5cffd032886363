//! Cut-outs of foliage, and bark. Each sprig grows up from the bottom of its picture.

use super::canvas::{Canvas, Color, Dice, GOLDEN_TURN, Place, heading, ramp, rgb, tiling};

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
    let (mut canvas, mut dice, colors) = (Canvas::clear(SIDE), Dice::new(110), [rgb(46, 70, 44), rgb(78, 106, 54)]);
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

/// A rounded mass of tufts, each drawn by `tuft` with a brightness that grows towards the front and top.
/// It nearly fills its picture, since a clear pixel costs as much to draw as a leaf.
fn spray(seed: u32, tufts: u32, mut tuft: impl FnMut(&mut Canvas, &mut Dice, Place, f32)) -> Canvas {
    let (mut canvas, mut dice) = (Canvas::clear(SIDE), Dice::new(seed));
    let place = |tuft: u32| {
        // Strides through a sunflower's spiral spread them evenly, and mix near with far.
        let seed = (tuft * 37 % tufts) as f32;
        let way = heading(seed * GOLDEN_TURN);
        let reach = ((seed + 0.5) / tufts as f32).sqrt() * (1.0 + 0.2 * (way.x * way.y).abs());
        Place::new(0.5, 0.49) + way * 0.375 * reach + dice.heading() * 0.035
    };
    let places: Vec<Place> = (0..tufts).map(place).collect();
    for place in places.iter().step_by(4) {
        canvas.stroke([Place::new(0.5, 0.55 + place.y * 0.35), *place], [0.006, 0.003], [TWIG; 2]);
    }
    for (at, place) in places.into_iter().enumerate() {
        tuft(&mut canvas, &mut dice, place, 0.8 + 0.3 * at as f32 / tufts as f32 + 0.2 * (0.5 - place.y));
    }
    canvas
}

pub(crate) fn pine_spray() -> Canvas {
    spray(120, 52, |canvas, dice, place, light| {
        let color = dice.color([rgb(56, 84, 52), rgb(84, 106, 56)], 0.08) * light;
        for _ in 0..46 {
            canvas.stroke(
                [place, place + heading(dice.spread(0.36)) * dice.within(0.06, 0.115)],
                [0.006, 0.0025],
                [color * 0.75, color * 1.18],
            );
        }
    })
}

pub(crate) fn leaf_spray(seed: u32, tufts: u32, length: f32, colors: [Color; 2]) -> Canvas {
    spray(seed, tufts, |canvas, dice, place, light| {
        for _ in 0..9 {
            let way = dice.heading();
            canvas.leaf(
                place + way * dice.within(0.0, 0.05),
                (way + Place::y() * 0.4) * length * dice.within(0.6, 1.0),
                length * 0.3,
                dice.color(colors, 0.13) * light,
            );
        }
    })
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
        rgb(206, 202, 190).lerp(&rgb(52, 48, 44), scar) * (1.0 + 0.08 * tiling(151, at, [4, 32], 2, 0.7))
    })
}
