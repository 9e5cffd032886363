//! Bytes to and from the disk: `source` reads from any position, and `atomic` writes whole or not at all.

pub(crate) mod atomic;
pub(crate) mod source;
