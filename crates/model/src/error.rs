//! What can go wrong.

/// A mesh, image, rig or clip that cannot be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a triangle names vertex {index}, but there are only {vertices}")]
    Index { index: u32, vertices: usize },
    #[error("a vertex has a position that is not finite")]
    Position,
    #[error("an image of {width} x {height} pixels was given {pixels}: each side takes 1 to {limit}")]
    ImageSize { width: u32, height: u32, pixels: usize, limit: u32 },
    #[error("a map of {columns} x {rows} samples is too large for one mesh: lower its resolution to {limit} a side")]
    TooLarge { columns: u32, rows: u32, limit: u32 },
    #[error("the greatest error must be 0 m or more, but is {0}")]
    MaxError(f32),
    #[error("{0} cannot come before its parent, nor be parted from the rest of its branch")]
    BoneOrder(String),
    #[error("{0} has a position, rotation, scale or weight that is not finite")]
    NotFinite(String),
    #[error("{what} names {kind} {index}, but there are only {count}")]
    OutOfRange { what: &'static str, kind: &'static str, index: usize, count: usize },
    #[error("there are {found} {what}, where {expected} are needed")]
    Count { what: &'static str, found: usize, expected: usize },
    #[error("a track has no keys")]
    NoKeys,
    #[error("a track's times are out of order: key {key} is at {time} s, after one at {before} s")]
    TimeOrder { key: usize, time: f32, before: f32 },
    #[error("there is no {what} `{}`: {}", name.escape_debug(), choices(known))]
    UnknownName { what: &'static str, name: String, known: Vec<String> },
    #[error("clip `{}` moves no bone that the model has: their bones need the same names", .0.escape_debug())]
    OtherSkeleton(String),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

fn choices(known: &[String]) -> String {
    const MOST: usize = 100;
    let list = known[..known.len().min(MOST)].join(", ");
    match known.len() {
        0 => "the model has none".into(),
        1..=MOST => format!("the model has {list}"),
        count => format!("the model has {list} and {} more", count - MOST),
    }
}
