//! Questions about a whole map: where to start, and how it looks from above.

pub(crate) mod ground;
pub(crate) mod relief;
pub(crate) mod start;
