//! Whether to wait for what a view needs, and how far beyond it to look.

use upland_heightfield::Error;
use upland_stream::Requests;

use crate::View;

/// What to do about meshes and trees that are not ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loading {
    /// Draw something coarser meanwhile, so that no frame stalls.
    Stream,
    /// Wait for them, so that the same view always gives the same picture.
    Wait,
}

impl Loading {
    /// Runs `pass` once, or until it lacks nothing.
    pub(crate) fn complete<T>(
        self,
        state: &mut T,
        requests: impl Fn(&mut T) -> &mut Requests,
        mut pass: impl FnMut(&mut T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        pass(state)?;
        while self == Self::Wait && requests(state).wait() {
            pass(state)?;
        }
        Ok(())
    }
}

/// What to build ahead of need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surroundings {
    /// What the next few frames may show.
    Margin,
    /// What turning right round would show.
    AllRound,
    /// What the view itself would show, for one that the camera is about to reach. Hills hide things from it.
    Ahead,
}

impl Surroundings {
    /// The view to load for, what to multiply distances by in each pass, and how much less urgent
    /// this is than what is on screen.
    pub(crate) fn plan(self, view: &View) -> (View, &'static [f64], f32) {
        match self {
            Self::Margin => (view.widened(1.25), &[0.88, 1.0, 1.1], 16.0),
            Self::Ahead => (view.widened(1.2), &[1.0], 3.0),
            Self::AllRound => (view.widened(f64::INFINITY), &[1.0], 1000.0),
        }
    }
}
