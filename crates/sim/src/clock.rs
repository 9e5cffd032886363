//! From uneven frames to even ticks.

/// Seconds in each step of a simulation.
pub const TICK: f64 = 1.0 / 60.0;

/// After a longer pause, in seconds, the game resumes rather than catching up.
const LONGEST_FRAME: f64 = 0.25;

/// Counts the ticks that real time calls for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    owed: f64,
}

impl Clock {
    /// How many ticks to run now that `seconds` have passed: at most 15.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        self.owed += if seconds > 0.0 { seconds.min(LONGEST_FRAME) / TICK } else { 0.0 };
        let ticks = self.owed as u32;
        self.owed -= f64::from(ticks);
        ticks
    }

    /// How far the present lies between the last two ticks, from 0 to 1. Draw things there.
    pub fn blend(&self) -> f64 {
        self.owed
    }
}
