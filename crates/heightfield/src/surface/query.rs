//! Height queries in fixed point, singly and four to a SIMD register.
//!
//! Adding [`FIXED_POINT`] to a position in cells leaves the cell in the upper half of its bits, and
//! the fraction in the lower. That is several times as fast as a cast, which must saturate. A point
//! a hair outside the first row or column rounds onto it, so those need a test of their own.

use wide::bytemuck::cast;
use wide::{f32x4, f64x2, i32x4, u32x4};

use crate::{Error, Heightfield};

const FIXED_CELLS: u32 = 1 << 20;
const FIXED_POINT: f64 = FIXED_CELLS as f64;

/// Of the fraction, once its last bit is dropped so that it converts as a signed number.
const UNIT: f32 = 1.0 / 2_147_483_648.0;

/// Points are all located before any is read, which keeps each loop's chain of steps short.
const GROUP: usize = 32;

/// Four points: their cells' columns and rows, and their fractions across and down.
type Located = ([[u32; 4]; 2], [f32x4; 2]);

impl Heightfield {
    /// Writes the height at each `[x, z]` to `heights`, or NaN off the map, as [`height_at`](Self::height_at) gives it.
    ///
    /// # Errors
    ///
    /// If there are not as many heights as points.
    pub fn heights_at(&self, points: &[[f64; 2]], heights: &mut [f32]) -> Result<(), Error> {
        if points.len() != heights.len() {
            return Err(Error::SampleCount { expected: points.len(), actual: heights.len() });
        }
        let one_by_one = |points: &[[f64; 2]], heights: &mut [f32]| {
            for (&[x, z], height) in points.iter().zip(heights) {
                *height = self.height_at(x, z).unwrap_or(f32::NAN);
            }
        };
        let ((fours, rest), (outputs, rest_out)) = (points.as_chunks::<4>(), heights.as_chunks_mut::<4>());
        let mut located = [Located::default(); GROUP];
        for (fours, outputs) in fours.chunks(GROUP).zip(outputs.chunks_mut(GROUP)) {
            let mut outer = 0u32;
            for (at, (four, located)) in fours.iter().zip(&mut located).enumerate() {
                match self.locate_four(four) {
                    Some(found) => *located = found,
                    None => outer |= 1 << at,
                }
            }
            outputs.iter_mut().zip(&located).for_each(|(out, located)| *out = self.four_heights(located).to_array());
            while outer != 0 {
                let at = outer.trailing_zeros() as usize;
                one_by_one(&fours[at], &mut outputs[at]);
                outer &= outer - 1;
            }
        }
        one_by_one(rest, rest_out);
        Ok(())
    }

    /// `None` unless the point is on the map, and past its first row and column of cells.
    #[inline(always)]
    pub(crate) fn inner_height(&self, x: f64, z: f64) -> Option<f32> {
        let layout = self.layout();
        let bits = layout.in_cells(x, z).map(|at| (at + FIXED_POINT).to_bits().wrapping_sub(FIXED_POINT.to_bits()));
        let ([column, row], [across, down]) = (bits.map(|bits| (bits >> 32) as u32), layout.cells());
        if (column.wrapping_sub(1) >= across.min(FIXED_CELLS) - 1) | (row.wrapping_sub(1) >= down.min(FIXED_CELLS) - 1)
        {
            return None;
        }
        let stride = layout.columns() as usize;
        let rows = self.heights().get(row as usize * stride + column as usize..)?.get(..stride + 2)?;
        let ([a, b, c, d], [s, t]) = (
            [rows[0], rows[1], rows[stride], rows[stride + 1]],
            bits.map(|bits| (bits as u32 >> 1) as i32 as f32 * UNIT),
        );
        let beyond = s + t - 1.0;
        Some(a + (s * (b - a) + t * (c - a) + (if beyond > 0.0 { beyond } else { 0.0 }) * ((d - c) - (b - a))))
    }

    /// `None` unless all are on the map, short of its far edges.
    #[inline(always)]
    fn locate_four(&self, points: &[[f64; 2]; 4]) -> Option<Located> {
        let layout = self.layout();
        let per_metre = f64x2::from(layout.in_cells(1.0, 1.0));
        let fixed = points.map(|point| cast::<_, f32x4>(f64x2::from(point) * per_metre + FIXED_POINT));
        let halves = f32x4::transpose(fixed).map(cast::<_, i32x4>);
        let [s, columns, t, rows] =
            if cfg!(target_endian = "little") { halves } else { [1, 0, 3, 2].map(|at| halves[at]) };
        let [columns, rows] = [columns, rows].map(|cells| cells - i32x4::splat((FIXED_POINT.to_bits() >> 32) as i32));
        // Shifted so that 0 is the least number, one comparison tests both ends.
        let is_within = |cells: i32x4, count: u32| {
            (cells ^ i32x4::splat(i32::MIN)).simd_lt(i32x4::splat(count.min(FIXED_CELLS) as i32 ^ i32::MIN))
        };
        let are_within = is_within(columns, layout.cells()[0]) & is_within(rows, layout.cells()[1]);
        let signs = points.iter().fold(f64x2::ZERO, |signs, &point| signs | f64x2::from(point));
        let fractions = [s, t].map(|part| cast::<_, i32x4>(cast::<_, u32x4>(part) >> 1).round_float() * UNIT);
        (are_within.all() && signs.to_bitmask() == 0).then(|| (cast([columns, rows]), fractions))
    }

    #[inline(always)]
    fn four_heights(&self, ([columns, rows], [s, t]): &Located) -> f32x4 {
        let (samples, stride) = (self.heights(), self.layout().columns() as usize);
        // Of one length, so that one test of bounds serves both.
        let (north, south) = (&samples[..samples.len() - stride], &samples[stride..]);
        let mut corners = [f32x4::ZERO; 4];
        for lane in 0..4 {
            let at = rows[lane] as usize * stride + columns[lane] as usize;
            let (north, south) = (&north[at..at + 2], &south[at..at + 2]);
            corners[lane] = f32x4::from([north[0], north[1], south[0], south[1]]);
        }
        let ([a, b, c, d], [s, t]) = (f32x4::transpose(corners), [*s, *t]);
        a + (s * (b - a) + t * (c - a) + (s + t - 1.0).fast_max(f32x4::ZERO) * ((d - c) - (b - a)))
    }
}
