//! A picture to paint on, and the chance and noise to paint with.

use std::f32::consts::TAU;

use nalgebra::{Vector2, Vector3};
use upland_mesh::Image;
use upland_world::Noise;

/// Red, green and blue, from 0 to 255.
pub(crate) type Color = Vector3<f32>;

/// From 0 to 1 each way, with y down.
pub(crate) type Place = Vector2<f32>;

/// The turn from one branch to the next that never lines two up.
pub(crate) const GOLDEN_TURN: f32 = 0.381_966;

pub(crate) const fn rgb(red: u8, green: u8, blue: u8) -> Color {
    Color::new(red as f32, green as f32, blue as f32)
}

pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A unit step, `turns` clockwise from up.
pub(crate) fn heading(turns: f32) -> Place {
    Place::new((turns * TAU).sin(), -(turns * TAU).cos())
}

pub(crate) struct Dice(Noise, i64);

impl Dice {
    pub(crate) fn new(seed: u32) -> Self {
        Self(Noise::new(seed), 0)
    }

    pub(crate) fn within(&mut self, low: f32, high: f32) -> f32 {
        self.1 += 1;
        low + (high - low) * self.0.draws([self.1, 0])[0]
    }

    pub(crate) fn spread(&mut self, most: f32) -> f32 {
        self.within(-most, most)
    }

    pub(crate) fn place(&mut self) -> Place {
        Place::new(self.within(0.0, 1.0), self.within(0.0, 1.0))
    }

    pub(crate) fn heading(&mut self) -> Place {
        heading(self.within(0.0, 1.0))
    }

    pub(crate) fn direction(&mut self) -> Vector3<f32> {
        let (y, around) = (self.spread(1.0), self.heading());
        Vector3::new(around.x, 0.0, around.y) * (1.0 - y * y).sqrt() + Vector3::y() * y
    }

    /// Somewhere between two colours, and lighter or darker by up to `shading`.
    pub(crate) fn color(&mut self, [from, to]: [Color; 2], shading: f32) -> Color {
        from.lerp(&to, self.within(0.0, 1.0)) * (1.0 + self.spread(shading))
    }
}

/// Gradient noise from about −1 to 1 that repeats over the picture, with `cells` features across and down.
pub(crate) fn tiling(seed: u32, at: Place, cells: [u32; 2], octaves: u32, persistence: f32) -> f32 {
    let noise = Noise::new(seed);
    let octave = |octave: u32| {
        let counts = cells.map(|count| i64::from(count << octave));
        // Each octave is shifted, so that their grids do not line up.
        let scaled = Place::new(at.x * counts[0] as f32, at.y * counts[1] as f32).add_scalar(0.37 * octave as f32);
        let (cell, part) = (scaled.map(f32::floor), scaled - scaled.map(f32::floor));
        let corner = |x: f32, y: f32| {
            let lattice = [
                ((cell.x + x) as i64).rem_euclid(counts[0]),
                ((cell.y + y) as i64).rem_euclid(counts[1]) + 4096 * i64::from(octave),
            ];
            heading(noise.draws(lattice)[0]).dot(&(part - Place::new(x, y))) * 1.5
        };
        let blend = |a: f32, b: f32, t: f32| a + (b - a) * t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        blend(
            blend(corner(0.0, 0.0), corner(1.0, 0.0), part.x),
            blend(corner(0.0, 1.0), corner(1.0, 1.0), part.x),
            part.y,
        )
    };
    (0..octaves).map(|at| octave(at) * persistence.powi(at as i32)).sum::<f32>()
        * (1.0 - persistence * persistence).sqrt()
}

/// Repeating cells round random points: how far a place is inside its cell, the offset from the
/// cell's point, and the cell's own four random values.
pub(crate) fn cells(seed: u32, at: Place, counts: [u32; 2]) -> (f32, Place, [f32; 4]) {
    let (noise, scaled) = (Noise::new(seed), Place::new(at.x * counts[0] as f32, at.y * counts[1] as f32));
    let mut near: Vec<(Place, [f32; 4])> = (0..9)
        .map(|which| {
            let cell = scaled.map(f32::floor) + Place::new((which % 3 - 1) as f32, (which / 3 - 1) as f32);
            let draws = noise
                .draws([(cell.x as i64).rem_euclid(counts[0].into()), (cell.y as i64).rem_euclid(counts[1].into())]);
            (scaled - cell - Place::new(draws[0], draws[1]), draws)
        })
        .collect();
    near.sort_by(|a, b| a.0.norm().total_cmp(&b.0.norm()));
    (near[1].0.norm() - near[0].0.norm(), near[0].0, near[0].1)
}

/// A square picture. An opaque one wraps round at its edges.
pub(crate) struct Canvas {
    side: i32,
    wraps: bool,
    /// Colour times alpha, and alpha.
    pixels: Vec<(Color, f32)>,
}

impl Canvas {
    pub(crate) fn clear(side: i32) -> Self {
        Self { side, wraps: false, pixels: vec![(Color::zeros(), 0.0); (side * side) as usize] }
    }

    pub(crate) fn filled(side: i32, color: impl Fn(Place) -> Color) -> Self {
        let pixels = (0..side * side)
            .map(|at| (color(Place::new((at % side) as f32, (at / side) as f32).add_scalar(0.5) / side as f32), 1.0));
        Self { side, wraps: true, pixels: pixels.collect() }
    }

    /// Lays on what `paint` gives for each offset within `reach` of `middle`: a colour, and how far
    /// inside the shape that is.
    fn stamp(&mut self, middle: Place, reach: f32, opacity: f32, paint: impl Fn(Place) -> (Color, f32)) {
        let (side, scale) = (self.side, self.side as f32);
        let span = |at: f32| ((at - reach) * scale).floor() as i32 - 1..=((at + reach) * scale) as i32 + 1;
        for (x, y) in span(middle.y).flat_map(|y| span(middle.x).map(move |x| (x, y))) {
            let (color, inside) = paint(Place::new(x as f32, y as f32).add_scalar(0.5) / scale - middle);
            let alpha = (inside * scale + 0.5).clamp(0.0, 1.0) * opacity;
            if self.wraps || ((1..side - 1).contains(&x) && (1..side).contains(&y)) {
                let pixel = &mut self.pixels[(y.rem_euclid(side) * side + x.rem_euclid(side)) as usize];
                *pixel = (pixel.0.lerp(&color, alpha), pixel.1 + (1.0 - pixel.1) * alpha);
            }
        }
    }

    /// A line whose half width and colour change from one end to the other.
    pub(crate) fn stroke(&mut self, [from, to]: [Place; 2], widths: [f32; 2], colors: [Color; 2]) {
        let way = to - from;
        self.stamp(from + way / 2.0, way.norm() / 2.0 + widths[0].max(widths[1]), 1.0, |offset| {
            let t = (offset.dot(&way) / way.norm_squared().max(1e-12) + 0.5).clamp(0.0, 1.0);
            (colors[0].lerp(&colors[1], t), widths[0] + (widths[1] - widths[0]) * t - (offset - way * (t - 0.5)).norm())
        });
    }

    /// A pointed leaf, with one half darker than the other.
    pub(crate) fn leaf(&mut self, stalk: Place, way: Place, width: f32, color: Color) {
        self.stamp(stalk + way / 2.0, way.norm() / 2.0 + width, 1.0, |offset| {
            let (along, across) = (offset.dot(&way) / way.norm_squared() + 0.5, offset.perp(&way) / way.norm());
            let outline = if (0.0..1.0).contains(&along) { width * (along.powf(0.8) * TAU / 2.0).sin() } else { -1.0 };
            (color * (0.86 + 0.2 * along + 0.06 * across.signum()), outline - across.abs())
        });
    }

    /// An angular stone on its shadow, lighter where it is high.
    pub(crate) fn stone(&mut self, middle: Place, radius: f32, color: Color, dice: &mut Dice) {
        let turn = dice.within(0.0, 1.0);
        let faces = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|at| {
            (heading(turn + (at + dice.spread(0.3)) / 6.0), radius * dice.within(0.55, 1.0), 0.8 + dice.spread(0.16))
        });
        let edge = |offset: Place| {
            faces
                .iter()
                .map(|(normal, reach, shade)| (reach - normal.dot(&offset), *shade))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default()
        };
        for spread in [0.12, 0.3] {
            self.stamp(middle, radius * 1.8, 0.2, |offset| (Color::zeros(), edge(offset).0 + radius * spread));
        }
        self.stamp(middle, radius * 1.5, 1.0, |offset| {
            let (inside, shade) = edge(offset);
            (color * (shade + (1.04 - shade) * ramp(0.22, 0.36, inside / radius)), inside)
        });
    }

    /// Multiplies every colour.
    pub(crate) fn shade(&mut self, factor: impl Fn(Place) -> f32) {
        for (at, pixel) in (0..).zip(&mut self.pixels) {
            pixel.0 *= factor(Place::new((at % self.side) as f32, (at / self.side) as f32) / self.side as f32);
        }
    }

    /// Blends each pixel towards the colour that `paint` gives, by the share that it gives.
    pub(crate) fn tint(&mut self, paint: impl Fn(Place) -> (Color, f32)) {
        for (at, pixel) in (0..).zip(&mut self.pixels) {
            let (color, share) = paint(Place::new((at % self.side) as f32, (at / self.side) as f32) / self.side as f32);
            pixel.0 = pixel.0.lerp(&(color * pixel.1), share);
        }
    }

    pub(crate) fn to_image(&self) -> Image {
        Image::from_fn(self.side as u32, self.side as u32, |x, y| {
            let (color, alpha) = self.pixels[(y * self.side as u32 + x) as usize];
            let color = color / alpha.max(1e-6);
            [color.x, color.y, color.z, alpha * 255.0].map(|part| (part + 0.5) as u8)
        })
    }
}
