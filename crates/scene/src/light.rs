//! Lights, which shine along their −Z.

/// A light. Up to eight shine on a mesh at once, besides ambient ones.
///
/// [`Daylight`](crate::Daylight) takes the place of ambient and directional lights. Points and spots are then
/// lamps: they fade to nothing at their [reach](Self::reach), and only those nearest the camera shine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// How it spreads.
    pub kind: LightKind,
    /// Red, green and blue; 1 shows a surface that faces it in its own colour.
    pub color: [f32; 3],
}

/// How a light spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum LightKind {
    /// Equally on every surface.
    Ambient,
    /// In parallel, like the sun.
    Directional,
    /// From a point, at half strength `range` metres away.
    Point { range: f32 },
    /// As a point, within `angle` radians of its axis.
    Spot { range: f32, angle: f32 },
}

impl Light {
    /// How many times its range a lamp reaches in daylight.
    pub const REACH: f32 = 4.0;

    /// Metres beyond which a lamp adds nothing to daylight; `None` if it is not a point or a spot.
    pub fn reach(&self) -> Option<f32> {
        match self.kind {
            LightKind::Point { range } | LightKind::Spot { range, .. } => Some(range * Self::REACH),
            LightKind::Ambient | LightKind::Directional => None,
        }
    }

    /// A light.
    pub fn new(kind: LightKind, color: [f32; 3]) -> Self {
        Self { kind, color }
    }
}
