//! Working the menu with a gamepad, whose buttons stand for the keys that egui knows.

use std::collections::HashSet;

use egui::Key;

use crate::Button;

/// How far a stick or a trigger must go to be pressed, and come back to be let go. The gap ignores a trembling thumb.
const PRESSED: f64 = 0.6;
const RELEASED: f64 = 0.3;

/// Turns a gamepad's stream of values into presses.
#[derive(Debug, Default)]
pub(crate) struct Presses {
    down: HashSet<Button>,
}

impl Presses {
    /// Whether this value is the one that presses the button.
    pub(crate) fn begins(&mut self, button: Button, value: f64) -> bool {
        if value < RELEASED {
            self.down.remove(&button);
        }
        value >= PRESSED && self.down.insert(button)
    }
}

/// The key that a button stands for in the menu.
pub(crate) fn key_for(button: Button) -> Option<Key> {
    match button {
        Button::PadUp | Button::LeftStickUp => Some(Key::ArrowUp),
        Button::PadDown | Button::LeftStickDown => Some(Key::ArrowDown),
        Button::PadLeft | Button::LeftStickLeft => Some(Key::ArrowLeft),
        Button::PadRight | Button::LeftStickRight => Some(Key::ArrowRight),
        Button::PadSouth => Some(Key::Enter),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stick_that_is_pushed_twice_moves_twice_however_it_trembles() {
        let mut presses = Presses::default();
        let values = [0.1, 0.5, 0.7, 0.55, 0.9, 1.0, 0.4, 0.65, 0.2, 0.0, 0.8];
        let pressed: Vec<f64> =
            values.into_iter().filter(|&value| presses.begins(Button::LeftStickDown, value)).collect();
        assert_eq!(pressed, [0.7, 0.8]);
        assert_eq!(key_for(Button::LeftStickDown), Some(Key::ArrowDown));
    }
}
