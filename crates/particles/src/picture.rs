//! What particles show. The built-in pictures are worked out when they are first needed.

use std::sync::{Arc, LazyLock};

use upland_model::Image;

use crate::random::Random;

/// An image with alpha. It may be a grid of variants, of which each particle shows one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// It multiplies the particle's colour. Share it to keep one copy on the GPU.
    pub image: Arc<Image>,
    /// Columns and rows of variants.
    pub grid: [u8; 2],
}

macro_rules! built_in {
    ($($(#[$about:meta])* $name:ident: $side:literal pixels, $grid:literal across;)*) => {$(
        $(#[$about])*
        pub fn $name() -> Self {
            static PICTURE: LazyLock<Picture> = LazyLock::new(|| Picture::painted($side, $grid, $name));
            PICTURE.clone()
        }
    )*};
}

impl Picture {
    /// One image for every particle.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        Self { image: image.into(), grid: [1, 1] }
    }

    built_in! {
        /// A soft white disc.
        dot: 32 pixels, 1 across;
        /// A white glow that fades all the way from its middle.
        halo: 64 pixels, 1 across;
        /// A white ripple.
        ring: 128 pixels, 1 across;
        /// White billows.
        puff: 128 pixels, 2 across;
        /// White water, torn into specks.
        spray: 128 pixels, 2 across;
        /// Tongues of flame, yellow inside and red at their edges.
        flame: 64 pixels, 2 across;
    }

    fn painted(side: u32, grid: u8, paint: fn(Spot) -> [f32; 4]) -> Self {
        let whole = side * u32::from(grid);
        let image = Image::from_fn(whole, whole, |column, row| {
            let [x, down] = [column, row].map(|at| ((at % side) as f32 + 0.5) / side as f32 * 2.0 - 1.0);
            let spot = Spot { x, y: -down, variant: column / side + row / side * u32::from(grid) };
            paint(spot).map(|part| (part.clamp(0.0, 1.0) * 255.0).round() as u8)
        });
        Self { image: Arc::new(image), grid: [grid; 2] }
    }
}

/// A point of one variant, from −1 to 1 rightwards and upwards.
#[derive(Clone, Copy)]
struct Spot {
    x: f32,
    y: f32,
    variant: u32,
}

impl Spot {
    fn radius(self) -> f32 {
        self.x.hypot(self.y)
    }

    /// Value noise from about −1 to 1, with so many features to a unit across and up.
    fn noise(self, [across, up]: [f32; 2], octaves: u32) -> f32 {
        let octave = |octave: u32| {
            let scale = (1 << octave) as f32;
            // Turning each octave hides the grid.
            let (sine, cosine) = (octave as f32 + 0.5).sin_cos();
            let [x, y] = [self.x * across * scale, self.y * up * scale];
            let [x, y] = [x * cosine - y * sine + 500.0, x * sine + y * cosine + 500.0];
            let corner = |right: u64, above: u64| {
                Random((x as u64 + right) << 40 | (y as u64 + above) << 16 | u64::from(self.variant << 4 | octave))
                    .share()
            };
            let [s, t] = [x, y].map(|at| ramp(0.0, 1.0, at.fract()));
            let [low, high] = [0, 1].map(|above| corner(0, above) * (1.0 - s) + corner(1, above) * s);
            (2.0 * (low * (1.0 - t) + high * t) - 1.0) * scale.powf(-0.8)
        };
        (0..octaves).map(octave).sum()
    }
}

/// Smoothly from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn white(alpha: f32) -> [f32; 4] {
    [1.0, 1.0, 1.0, alpha]
}

fn dot(spot: Spot) -> [f32; 4] {
    white(ramp(0.95, 0.35, spot.radius()))
}

fn halo(spot: Spot) -> [f32; 4] {
    white(ramp(0.98, -0.2, spot.radius()).powi(2))
}

fn ring(spot: Spot) -> [f32; 4] {
    let radius = spot.radius() + 0.012 * spot.noise([3.0; 2], 1);
    let crest = |at: f32, width: f32| ramp(width, 0.0, (radius - at).abs());
    white(
        (crest(0.86, 0.1) + 0.5 * crest(0.68, 0.06) + 0.2 * crest(0.5, 0.05)) * (0.75 + 0.4 * spot.noise([4.0; 2], 2)),
    )
}

fn puff(spot: Spot) -> [f32; 4] {
    let billows = spot.noise([2.4; 2], 5);
    let density = ramp(0.05, 0.9, 0.9 - spot.radius() + 0.42 * billows) * ramp(0.98, 0.7, spot.radius());
    let shade = 0.88 + 0.12 * billows;
    [shade, shade, shade, density]
}

fn spray(spot: Spot) -> [f32; 4] {
    let body = 0.85 - spot.radius() + 0.3 * spot.noise([2.5; 2], 2);
    let specks = ramp(0.6, 1.1, 0.8 * body + 0.65 * spot.noise([19.0; 2], 2));
    white((0.75 * specks + 0.22 * ramp(0.0, 0.8, body)) * ramp(0.98, 0.8, spot.radius()))
}

fn flame(spot: Spot) -> [f32; 4] {
    let height = spot.y * 0.5 + 0.5;
    let x = spot.x + 0.42 * height * spot.noise([1.6, 1.7], 2);
    let width = 0.85 * (1.0 - height).powf(0.7) * ramp(-0.25, 0.35, height);
    let heat = (1.0 - x.abs() / width.max(0.01) + 0.3 * spot.noise([4.5, 1.6], 2)) * ramp(0.0, 0.3, height);
    let heat = heat * ramp(1.0, 0.8, spot.x.abs()) * ramp(0.99, 0.7, height);
    [1.0, 0.24 + 0.44 * ramp(0.1, 1.0, heat), 0.04 + 0.32 * ramp(0.45, 1.15, heat), ramp(0.0, 0.5, heat)]
}
