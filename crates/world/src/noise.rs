//! Seeded noise. It is written here because stored worlds depend on every digit of it.

use nalgebra::{Matrix3, Vector3};

use crate::Sampling;

/// The fewest points to a wavelength at which [`Noise::layered_over`] works an octave out.
const LEAST_POINTS: f64 = 4.0;

/// Smooth random values over the plane, the same on every platform and in every version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Noise(u64);

/// Eight directions round the circle.
const GRADIENTS: [[f32; 2]; 8] = [
    [1.39, 0.57],
    [0.57, 1.39],
    [-0.57, 1.39],
    [-1.39, 0.57],
    [-1.39, -0.57],
    [-0.57, -1.39],
    [0.57, -1.39],
    [1.39, -0.57],
];

impl Noise {
    /// The noise for a seed.
    pub fn new(seed: u32) -> Self {
        Self(0).variant(seed)
    }

    /// Another noise, unrelated to this one.
    pub fn variant(self, number: u32) -> Self {
        Self(self.bits([number.into(), -1]))
    }

    /// A value from about −1 to 1, with features about 1 apart.
    #[inline]
    pub fn at(self, x: f64, z: f64) -> f32 {
        let cell = [x, z].map(|at| (at as i64).wrapping_sub(i64::from(at < 0.0)));
        let (s, t) = ((x - cell[0] as f64) as f32, (z - cell[1] as f64) as f32);
        let corner = |east: i64, south: i64| {
            let [along_x, along_z] =
                GRADIENTS[(self.rough_bits([cell[0].wrapping_add(east), cell[1].wrapping_add(south)]) >> 61) as usize];
            along_x * (s - east as f32) + along_z * (t - south as f32)
        };
        let [across, down] = [s, t].map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
        let [a, b, c, d] = [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)];
        let (north, south) = (a + (b - a) * across, c + (d - c) * across);
        north + (south - north) * down
    }

    /// The sum of `octaves` of noise, each about twice as fine and half as strong as the last.
    #[inline]
    pub fn layered(self, mut x: f64, mut z: f64, octaves: u32) -> f32 {
        let (mut total, mut strength) = (0.0, 0.75);
        for _ in 0..octaves.min(24) {
            total += strength * self.at(x, z);
            // Turning each octave hides the grid.
            (x, z, strength) = (1.6 * x - 1.3 * z + 5.3, 1.3 * x + 1.6 * z + 2.9, strength * 0.5);
        }
        total
    }

    /// Nearly [`layered`](Self::layered), at `point / scale + offset` for each point of a grid, and several times as
    /// fast: an octave that is broad against the grid is worked out at fewer points, and blended between them. Grids
    /// of one spacing agree where they meet. Heights and steepness are not read.
    pub fn layered_over(self, grid: &Sampling, scale: f64, offset: [f64; 2], octaves: u32) -> Vec<f32> {
        let mut totals = vec![0.0; grid.size[0] * grid.size[1]];
        // From metres east and south, and 1, to the octave's own plane.
        let mut to_octave = Matrix3::new_scaling(scale.recip()).append_translation(&offset.into());
        let mut strength = 0.75;
        for _ in 0..octaves.min(24) {
            let wavelength = to_octave.column(0).norm().recip();
            add_smooth(grid, wavelength, &mut totals, |x, z| {
                let place = to_octave * Vector3::new(x, z, 1.0);
                strength * self.at(place.x, place.y)
            });
            to_octave = Matrix3::new(1.6, -1.3, 5.3, 1.3, 1.6, 2.9, 0.0, 0.0, 1.0) * to_octave;
            strength *= 0.5;
        }
        totals
    }

    /// Four unrelated values from 0 up to 1, for a cell of a grid.
    #[inline]
    pub fn draws(self, cell: [i64; 2]) -> [f32; 4] {
        let bits = self.bits(cell);
        [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65536.0)
    }

    /// Only its top bits are well mixed.
    #[inline]
    fn rough_bits(self, [x, z]: [i64; 2]) -> u64 {
        let sum =
            (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (z as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f) ^ self.0;
        (sum ^ sum >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }

    #[inline]
    fn bits(self, cell: [i64; 2]) -> u64 {
        let bits = self.rough_bits(cell);
        let bits = (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        bits ^ bits >> 32
    }
}

/// Adds a function with no feature much under `wavelength` metres to `totals`, one for each point of `grid`.
fn add_smooth(grid: &Sampling, wavelength: f64, totals: &mut [f32], function: impl Fn(f64, f64) -> f32) {
    let [columns, rows] = [0, 1].map(|axis| Knots::new(grid, axis, wavelength));
    let mut knots = Vec::with_capacity(columns.places.len());
    let mut across = Vec::with_capacity(grid.size[0] * rows.places.len());
    for &z in &rows.places {
        knots.clear();
        knots.extend(columns.places.iter().map(|&x| function(x, z)));
        across
            .extend(columns.blends.iter().map(|&(knot, share)| knots[knot] + (knots[knot + 1] - knots[knot]) * share));
    }
    for (totals, &(knot, share)) in totals.chunks_mut(grid.size[0].max(1)).zip(&rows.blends) {
        let (north, south) = across[knot * grid.size[0]..].split_at(grid.size[0]);
        for ((total, north), south) in totals.iter_mut().zip(north).zip(south) {
            *total += north + (south - north) * share;
        }
    }
}

/// Along one axis of a grid, the places where a smooth function is worked out.
struct Knots {
    /// Metres: whole multiples of their spacing.
    places: Vec<f64>,
    /// For each point of the grid, the knot before it and the share of the way to the next.
    blends: Vec<(usize, f32)>,
}

impl Knots {
    fn new(grid: &Sampling, axis: usize, wavelength: f64) -> Self {
        let spacing = grid.spacing[axis];
        let places = (0..grid.size[axis]).map(|at| grid.first[axis] + at as f64 * spacing);
        let stride = (wavelength / LEAST_POINTS / spacing).floor();
        if grid.size[axis] < 3 || !(2.0..f64::MAX).contains(&stride) {
            let blends = (0..grid.size[axis]).map(|at| (at, 0.0)).collect();
            return Self { places: places.chain([grid.first[axis]]).collect(), blends };
        }
        let step = stride * spacing;
        let first = (grid.first[axis] / step).floor();
        let blend = |steps: f64| (steps as usize, steps.fract() as f32);
        let blends: Vec<_> =
            places.map(|place| blend((place / step - first).clamp(0.0, grid.size[axis] as f64))).collect();
        let count = blends.last().map_or(0, |(knot, _)| knot + 2);
        Self { places: (0..count).map(|knot| (first + knot as f64) * step).collect(), blends }
    }
}

/// 0 up to `from`, 1 beyond `to`, and smooth between. They may be given in either order.
#[inline]
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_close_to_its_points_and_agrees_with_its_neighbour() {
        let noise = Noise::new(3);
        for spacing in [0.7, 4.0, 30.0] {
            let grid = |east: f64| Sampling {
                first: [east * spacing, -40.0 * spacing],
                spacing: [spacing; 2],
                size: [65, 50],
                heights: &[],
                steepness: &[],
            };
            let [west, east] = [64.0, 128.0].map(|east| noise.layered_over(&grid(east), 70.0, [0.3, 0.6], 4));
            let errors = grid(64.0)
                .points()
                .zip(&west)
                .map(|([x, z], value)| (noise.layered(x / 70.0 + 0.3, z / 70.0 + 0.6, 4) - value).abs());
            assert!(errors.sum::<f32>() / (west.len() as f32) < 0.06, "{spacing}");
            assert!((0..50).all(|row| (west[row * 65 + 64] - east[row * 65]).abs() < 1e-4));
        }
    }
}
