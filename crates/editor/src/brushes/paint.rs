//! What one dab does to layers, foliage and holes.

use upland_app::world::{Channel, Strokes};

use super::dab::Dab;

/// Shares are kept in this many steps, which compress well.
const STEPS: f32 = 256.0;

/// Moves a channel towards `target`. Rounding favours the target, so that enough dabs reach it exactly.
pub(super) fn blend(dab: &Dab, strokes: &mut Strokes, channel: &Channel, target: f32, rate: f32) {
    dab.update(strokes, channel, |_, value, weight| {
        let steps = (target - value) * (weight * rate).min(1.0) * STEPS;
        let whole = if weight > 0.5 { steps.abs().ceil() } else { steps.abs().round() };
        value + whole.copysign(steps) / STEPS
    });
}

pub(super) fn set_holes(dab: &Dab, strokes: &mut Strokes, is_hole: bool) {
    dab.update(strokes, &Channel::Holes, |at, _, _| f32::from(is_hole) - f32::from(dab.is_hole_in_survey(at)));
}
