//! What can go wrong.

/// A request that physics cannot meet.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the walker, body, joint or fixture has been removed")]
    Removed,
    #[error("{name} must be {expected}, but is {value}")]
    Setting { name: &'static str, expected: &'static str, value: f64 },
    #[error("the shape has no volume or no triangles, or names a vertex that it lacks")]
    Shape,
    #[error("a body cannot be a triangle mesh: use its hull, or decompose it")]
    MovingMesh,
    #[error("{0}")]
    Joint(&'static str),
    #[error("the snapshot cannot be restored: {0}")]
    Snapshot(&'static str),
    #[error("the body is not a vehicle")]
    NoVehicle,
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

/// Metres from the origin, and metres a second, beyond which a number is a mistake.
const LIMIT: f64 = 1e9;

pub(crate) fn require(
    name: &'static str,
    value: f64,
    range: std::ops::RangeInclusive<f64>,
    expected: &'static str,
) -> Result<(), Error> {
    range.contains(&value).then_some(()).ok_or(Error::Setting { name, expected, value })
}

pub(crate) fn require_finite<'a>(name: &'static str, values: impl IntoIterator<Item = &'a f64>) -> Result<(), Error> {
    values.into_iter().try_for_each(|&value| require(name, value, -LIMIT..=LIMIT, "within a billion of zero"))
}
