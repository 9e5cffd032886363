//! Mouse look.

use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Window};

/// No hand moves a mouse this many counts, right or down, in one report.
const LEAP: f64 = 1000.0;

#[derive(Default)]
pub(crate) struct Mouse {
    pub(crate) is_captured: bool,
    /// Pixels from the top left.
    pub(crate) cursor: [f64; 2],
    /// The last report, if the device has been giving positions.
    last_position: Option<[f64; 2]>,
}

impl Mouse {
    pub(crate) fn capture(&mut self, window: &Window, wanted: bool) {
        // Windows and macOS lock the cursor where it is, even outside the window.
        if wanted && cfg!(any(windows, target_os = "macos")) {
            let size = window.inner_size();
            _ = window.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2));
        }
        // X11 cannot lock the cursor, and macOS cannot confine it.
        let modes: &[CursorGrabMode] =
            if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        self.is_captured = modes.iter().any(|&mode| window.set_cursor_grab(mode).is_ok()) && wanted;
        window.set_cursor_visible(!self.is_captured);
    }

    /// How far the mouse moved. Virtual machines report positions from 0 to 65,535 instead.
    pub(crate) fn motion(&mut self, [x, y]: [f64; 2]) -> [f64; 2] {
        let is_position = x >= 0.0 && y >= 0.0 && x.max(y) > LEAP;
        match (is_position, std::mem::replace(&mut self.last_position, is_position.then_some([x, y]))) {
            (true, Some([last_x, last_y])) => [x - last_x, y - last_y].map(|counts| counts / 32.0),
            (true, None) => [0.0; 2],
            (false, _) => [x, y],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_from_a_virtual_machine_become_moves() {
        let mut mouse = Mouse::default();
        let moves = [[3.0, -2.0], [30_000.0, 20_000.0], [30_320.0, 19_936.0]].map(|report| mouse.motion(report));
        assert_eq!(moves, [[3.0, -2.0], [0.0, 0.0], [10.0, -2.0]]);
    }
}
