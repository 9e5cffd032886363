//! Brushes that sculpt, paint and plant. Knows no window.
//!
//! A [`Stroke`] turns a path into dabs, `dab` is the samples under one, `sculpt` and `paint` are what a dab does to
//! them, and `stamp` is the shapes that can be pressed into the ground.

mod dab;
mod erosion;
mod paint;
mod sculpt;
mod stamp;
mod stroke;

use upland_app::heightfield::Layout;

pub(crate) use sculpt::along_segment;
pub use stamp::Stamp;
pub use stroke::Stroke;

/// Cells across the widest brush.
const MAX_CELLS: f64 = 512.0;

/// The size and force of a stroke.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// Metres across. It is kept from 2 to 512 of the ground's cells.
    pub size: f64,
    /// From 0 to 1.
    pub strength: f64,
    /// The share of its radius over which it fades, from 0, a hard edge, to 1.
    pub falloff: f64,
    /// The ground that it acts on.
    pub filter: Filter,
}

impl Default for Brush {
    fn default() -> Self {
        Self { size: 50.0, strength: 0.5, falloff: 0.8, filter: Filter::default() }
    }
}

impl Brush {
    /// The least and greatest [`size`](Self::size) on a map.
    pub fn sizes(layout: Layout) -> [f64; 2] {
        let [x, z] = layout.cell_size();
        let least = 2.0 * x.max(z);
        [least, (MAX_CELLS * x.min(z)).max(least)]
    }

    /// With each value in its range. NaN counts as the least.
    pub(crate) fn limited(self, layout: Layout) -> Self {
        let within = |value: f64, [least, most]: [f64; 2]| value.max(least).min(most);
        Self {
            size: within(self.size, Self::sizes(layout)),
            strength: within(self.strength, [0.0, 1.0]),
            falloff: within(self.falloff, [0.0, 1.0]),
            ..self
        }
    }

    /// From 1 in its middle to 0 at its edge.
    #[inline]
    fn weight_at(&self, distance: f64) -> f32 {
        smoothstep(((1.0 - 2.0 * distance / self.size) / self.falloff.max(1e-6)) as f32)
    }
}

/// Rises from 0 to 1 as `share` does, and is level at both ends.
#[inline]
fn smoothstep(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Limits a brush to some of the ground. The default limits nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Filter {
    /// The least and greatest slope, in degrees.
    pub slope: Option<[f32; 2]>,
    /// The least and greatest height, in metres.
    pub height: Option<[f32; 2]>,
}

/// What a stroke does. Lengths are metres.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Effect {
    /// Lifts the ground. One pass at full strength adds about a quarter of the brush's size.
    Raise,
    /// The opposite.
    Lower,
    /// Evens out bumps.
    Smooth,
    /// Levels the ground at `height`, or else at that of the stroke's start.
    Flatten { height: Option<f64> },
    /// Lays an even slope from the stroke's start to its end.
    Ramp,
    /// Adds bumps about `scale` apart.
    Noise { scale: f64 },
    /// Cuts steps, each `step` high.
    Terrace { step: f64 },
    /// Carves gullies where water would gather, and slumps what is too steep.
    Erode,
    /// Adds a shape `height` tall where the stroke ends, turned `yaw` degrees to the left.
    Stamp { stamp: Stamp, height: f64, yaw: f64 },
    /// Takes back all sculpting.
    Restore,
    /// Removes the ground.
    CutHole,
    /// Puts it back, also in the survey's own holes.
    FillHole,
    /// Covers the ground with the layer of this name.
    Paint(String),
    /// Leaves the layers to their rules again.
    ErasePaint,
    /// Grows the kinds of foliage with these names.
    Plant(Vec<String>),
    /// Clears them.
    Clear(Vec<String>),
    /// Leaves them to their rules again, and brings back single plants that were removed.
    EraseFoliage(Vec<String>),
}

impl Effect {
    /// What the history calls it.
    pub(crate) fn label(&self) -> String {
        match self {
            Self::Raise => "Raise",
            Self::Lower => "Lower",
            Self::Smooth => "Smooth",
            Self::Flatten { .. } => "Flatten",
            Self::Ramp => "Ramp",
            Self::Noise { .. } => "Roughen",
            Self::Terrace { .. } => "Terrace",
            Self::Erode => "Erode",
            Self::Stamp { .. } => "Stamp",
            Self::Restore => "Restore the ground",
            Self::CutHole => "Cut a hole",
            Self::FillHole => "Fill a hole",
            Self::Paint(layer) => return format!("Paint {layer}"),
            Self::ErasePaint => "Erase paint",
            Self::Plant(_) => "Plant",
            Self::Clear(_) => "Clear plants",
            Self::EraseFoliage(_) => "Restore plants",
        }
        .into()
    }
}
