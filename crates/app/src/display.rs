//! Full screen, vertical sync and the frame limit.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use winit::window::{Fullscreen, Window};

use crate::menu::PlayerSettings;
use crate::window::VerticalSync;

/// Keeps a window as the player's settings ask.
pub(crate) struct Display {
    vertical_sync: VerticalSync,
    /// What was last asked for. Asking only on a change lets the desktop's own shortcuts work too.
    is_full_screen: bool,
    next_frame: Instant,
}

impl Default for Display {
    fn default() -> Self {
        Self { vertical_sync: Rc::new(Cell::new(true)), is_full_screen: false, next_frame: Instant::now() }
    }
}

impl Display {
    pub(crate) fn vertical_sync(&self) -> VerticalSync {
        Rc::clone(&self.vertical_sync)
    }

    /// The earliest time at which the next frame may begin.
    pub(crate) fn next_frame(&self) -> Instant {
        self.next_frame
    }

    pub(crate) fn begin_frame(&mut self, window: &Window, settings: Option<&PlayerSettings>) {
        let Some(settings) = settings else { return };
        self.vertical_sync.set(settings.vertical_sync);
        if std::mem::replace(&mut self.is_full_screen, settings.full_screen) != settings.full_screen {
            window.set_fullscreen(settings.full_screen.then_some(Fullscreen::Borderless(None)));
        }
        let interval = settings.frame_limit.map_or(Duration::ZERO, |limit| Duration::from_secs(1) / limit);
        self.next_frame = due_after(self.next_frame, Instant::now(), interval);
    }
}

/// When the frame is due that follows one which was `due` and `began`. It counts from `due`, so that waking late does
/// not lower the rate, but neither saves up for a burst nor pays for frames that the system asked for.
fn due_after(due: Instant, began: Instant, interval: Duration) -> Instant {
    (due + interval).clamp(began, began + interval)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_limit_keeps_its_rate_whenever_frames_begin() {
        let start = Instant::now();
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let next = [100, 103, 500, 90].map(|began| due_after(at(100), at(began), Duration::from_millis(20)));
        assert_eq!(next, [120, 120, 500, 110].map(at));
    }
}
