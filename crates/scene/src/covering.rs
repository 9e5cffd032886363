//! Roads, inland water and grass: meshes that lie over a terrain.

/// How a mesh that lies over a terrain is shaded. It casts no shadow.
///
/// Each vertex's alpha is the share of the sun that gets past the hills.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Covering {
    /// What it is.
    pub kind: CoveringKind,
    /// Pixels by which it is drawn higher, so that a simplified terrain does not show through it.
    pub lift: f32,
}

impl Covering {
    /// For a terrain with the usual error of 2 pixels.
    pub fn new(kind: CoveringKind) -> Self {
        Self { kind, lift: 2.0 }
    }
}

/// What a [`Covering`] is, and what its vertices mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CoveringKind {
    /// A road of the appearance's colour, whose texture is its grain: grey, with a mean of a half.
    ///
    /// `uv` is the metres from its middle, and the number of dashes along it. The second `uv` is the metres from its
    /// middle to its edge, and the metres from the nearest junction, short of which lines and ruts stop.
    Road(RoadFinish),
    /// A lake or a river, whose colour where it is deep is the appearance's.
    ///
    /// `uv` is its velocity along x and z, in metres a second. The first of the second `uv` is its depth in metres.
    Water {
        /// The depth that hides half of the bed, in metres.
        clarity: f32,
    },
    /// Clumps of grass, each a card that turns to the eye. All four of its vertices stand at its foot, and have the
    /// ground's normal and colour. The texture is grey, with a mean of a half.
    ///
    /// `uv` is the card's corner. The second `uv` is its height, and the distance by which it has sunk away, in metres.
    Grass,
}

/// How a road looks. Where roads cross, the greater lies on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RoadFinish {
    /// With a ragged edge, and grass between its ruts.
    Dirt,
    /// With a loose edge, and paler ruts.
    Gravel,
    /// With a clean edge, and painted lines.
    Asphalt,
}
