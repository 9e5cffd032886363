//! What one dab does to the heights.

use upland_app::world::{Channel, Noise, Strokes};

use super::dab::Dab;
use super::smoothstep;

/// Metres that one dab raises, for each metre of the brush's size, at full strength.
pub(super) const RAISE_RATE: f64 = 0.045;

/// The radius that smoothing averages over, as a share of the brush's size.
pub(super) const BLUR_SHARE: f64 = 0.06;

pub(super) fn raise(dab: &Dab, strokes: &mut Strokes, metres: f32) {
    dab.update(strokes, &Channel::Height, |_, lift, weight| lift + metres * weight);
}

pub(super) fn roughen(dab: &Dab, strokes: &mut Strokes, noise: Noise, scale: f64, metres: f32) {
    let scale = scale.max(2.0 * dab.cell[0]);
    let octaves = (scale / dab.cell[0]).log2().clamp(1.0, 4.0) as u32;
    dab.update(strokes, &Channel::Height, |at, lift, weight| {
        let [x, z] = dab.position(at);
        lift + metres * weight * noise.layered(x / scale, z / scale, octaves)
    });
}

pub(super) fn terrace(dab: &Dab, strokes: &mut Strokes, step: f32, rate: f32) {
    /// The share of each step that is its riser.
    const RISER: f32 = 0.3;
    dab.pull(strokes, rate, |at| {
        let steps = dab.heights[at] / step;
        (steps.floor() + smoothstep((steps - steps.floor() - 0.5) / RISER + 0.5)) * step
    });
}

/// Averages over `metres` each way. Near the map's border it reaches equally less on both sides, so a slope stays one.
pub(super) fn smooth(dab: &Dab, strokes: &mut Strokes, metres: f64, rate: f32) {
    let [columns, rows] = dab.size;
    let reach = dab.cell.map(|cell| (metres / cell).round().max(1.0) as usize);
    let mut blurred = dab.heights.clone();
    (0..rows).for_each(|row| blur_line(&mut blurred[row * columns..], 1, columns, reach[0]));
    (0..columns).for_each(|column| blur_line(&mut blurred[column..], columns, rows, reach[1]));
    dab.pull(strokes, rate, |at| blurred[at]);
}

fn blur_line(values: &mut [f32], stride: usize, count: usize, reach: usize) {
    let mut sums = Vec::with_capacity(count + 1);
    sums.push(0.0);
    (0..count).for_each(|at| sums.push(sums[at] + f64::from(values[at * stride])));
    for at in 0..count {
        let reach = reach.min(at).min(count - 1 - at);
        values[at * stride] = ((sums[at + reach + 1] - sums[at - reach]) / (2 * reach + 1) as f64) as f32;
    }
}

/// How far along the line from `from` to `to` a point lies, from 0 to 1, and its distance from that line.
pub(crate) fn along_segment([x, z]: [f64; 2], from: [f64; 2], to: [f64; 2]) -> (f64, f64) {
    let [east, south] = [to[0] - from[0], to[1] - from[1]];
    let share = ((x - from[0]) * east + (z - from[1]) * south) / (east * east + south * south).max(1e-12);
    let share = share.clamp(0.0, 1.0);
    (share, (x - from[0] - east * share).hypot(z - from[1] - south * share))
}
