//! A use of each crate's main API in 0.1. Results are given their types, traits are implemented, and
//! whatever could be built or matched exhaustively still is.

mod drawing;
mod game;
mod ground;
mod motion;

/// Games hand these to other threads.
fn is_shared<T: Send + Sync + 'static>() {}
