//! Water over the ground. Bodies, walkers and routes all ask for it by position.

/// The surface of some water.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSurface {
    /// Its height, in metres.
    pub level: f64,
    /// Its velocity along `[x, z]`, in metres a second.
    pub flow: [f64; 2],
}

impl WaterSurface {
    /// Water that does not move.
    pub fn still(level: f64) -> Self {
        Self { level, flow: [0.0; 2] }
    }

    /// This water, moving along `[x, z]` in metres a second.
    pub fn flowing(self, flow: [f64; 2]) -> Self {
        Self { flow, ..self }
    }
}

/// Supplies water that is not all at one level, such as lakes and rivers. Calls may come from worker threads.
pub trait Waters: Send + Sync {
    /// The surface that covers `(x, z)` if the ground there is lower than it.
    fn surface_at(&self, x: f64, z: f64) -> Option<WaterSurface>;
}
