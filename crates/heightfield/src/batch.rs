//! Many height queries at once, four to a SIMD register.

use wide::bytemuck::cast;
use wide::{f32x4, f64x2};

use crate::{Error, Heightfield};

/// Adding this to a small `f64` rounds it to an integer, and leaves that integer in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

impl Heightfield {
    /// Writes the height at each `[x, z]` to `heights`, or NaN off the map. Agrees with
    /// [`height_at`](Self::height_at) to the rounding of `f32`.
    pub fn heights_at(&self, points: &[[f64; 2]], heights: &mut [f32]) -> Result<(), Error> {
        if points.len() != heights.len() {
            return Err(Error::SampleCount { expected: points.len(), actual: heights.len() });
        }
        let one_by_one = |points: &[[f64; 2]], heights: &mut [f32]| {
            for (&[x, z], height) in points.iter().zip(heights) {
                *height = self.height_at(x, z).unwrap_or(f32::NAN);
            }
        };
        let (fours, rest) = points.as_chunks::<4>();
        let (outputs, rest_out) = heights.as_chunks_mut::<4>();
        for (four, out) in fours.iter().zip(outputs) {
            match self.four_inner_heights(four) {
                Some(found) => *out = found.to_array(),
                None => one_by_one(four, out),
            }
        }
        one_by_one(rest, rest_out);
        Ok(())
    }

    /// `None` unless all four points lie strictly within the map.
    #[inline(always)]
    fn four_inner_heights(&self, points: &[[f64; 2]; 4]) -> Option<f32x4> {
        let layout = self.layout();
        let (samples, stride) = (self.heights(), layout.columns() as usize);
        let (per_metre, cells) = (f64x2::from(layout.in_cells(1.0, 1.0)), layout.cells());
        let (mut corners, mut across) = ([f32x4::ZERO; 4], [[0.0; 2]; 4]);
        for lane in 0..4 {
            let position = f64x2::from(points[lane]) * per_metre;
            let rounded = position - 0.5 + ROUNDER;
            // Anything negative, huge or NaN leaves a huge number here.
            let [column, row] = cast::<f64x2, [u64; 2]>(rounded).map(|bits| bits.wrapping_sub(ROUNDER.to_bits()));
            if column >= u64::from(cells[0]) || row >= u64::from(cells[1]) {
                return None;
            }
            let at = row as usize * stride + column as usize;
            let rows = samples.get(at..at + stride + 2)?;
            corners[lane] = f32x4::from([rows[0], rows[1], rows[stride], rows[stride + 1]]);
            across[lane] = (position - (rounded - ROUNDER)).to_array().map(|part| part as f32);
        }
        let [a, b, c, d] = f32x4::transpose(corners);
        let (s, t) = (f32x4::from(across.map(|pair| pair[0])), f32x4::from(across.map(|pair| pair[1])));
        Some(a + (s * (b - a) + t * (c - a) + (s + t - 1.0).fast_max(f32x4::ZERO) * ((d - c) - (b - a))))
    }
}
