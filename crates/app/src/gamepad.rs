//! Gamepads, as buttons.

use gilrs::{Axis, EventType, Gilrs};

use crate::Button;

/// `None` inside where the system has no gamepad support, which is no reason to stop.
pub(crate) struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub(crate) fn new() -> Self {
        Self(Gilrs::new().ok())
    }

    pub(crate) fn poll(&mut self, mut press: impl FnMut(Button, f64)) {
        while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
            match event.event {
                EventType::ButtonChanged(pressed, value, _) => {
                    button(pressed).into_iter().for_each(|button| press(button, value.into()))
                }
                EventType::AxisChanged(axis, value, _) => move_stick(axis, value, &mut press),
                EventType::Disconnected => {
                    [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY]
                        .into_iter()
                        .for_each(|axis| move_stick(axis, 0.0, &mut press));
                }
                _ => {}
            }
        }
    }
}

fn move_stick(axis: Axis, value: f32, press: &mut impl FnMut(Button, f64)) {
    let [more, less] = match axis {
        Axis::LeftStickX => [Button::LeftStickRight, Button::LeftStickLeft],
        Axis::LeftStickY => [Button::LeftStickUp, Button::LeftStickDown],
        Axis::RightStickX => [Button::RightStickRight, Button::RightStickLeft],
        Axis::RightStickY => [Button::RightStickUp, Button::RightStickDown],
        _ => return,
    };
    press(more, value.max(0.0).into());
    press(less, (-value).max(0.0).into());
}

fn button(button: gilrs::Button) -> Option<Button> {
    Some(match button {
        gilrs::Button::South => Button::PadSouth,
        gilrs::Button::East => Button::PadEast,
        gilrs::Button::West => Button::PadWest,
        gilrs::Button::North => Button::PadNorth,
        gilrs::Button::LeftTrigger => Button::PadLeftBumper,
        gilrs::Button::RightTrigger => Button::PadRightBumper,
        gilrs::Button::LeftTrigger2 => Button::PadLeftTrigger,
        gilrs::Button::RightTrigger2 => Button::PadRightTrigger,
        gilrs::Button::Start => Button::PadStart,
        gilrs::Button::Select => Button::PadSelect,
        gilrs::Button::DPadUp => Button::PadUp,
        gilrs::Button::DPadDown => Button::PadDown,
        gilrs::Button::DPadLeft => Button::PadLeft,
        gilrs::Button::DPadRight => Button::PadRight,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stick_holds_one_way_and_frees_the_other() {
        let mut pressed = Vec::new();
        move_stick(Axis::LeftStickY, -0.5, &mut |button, value| pressed.push((button, value)));
        assert_eq!(pressed, [(Button::LeftStickUp, 0.0), (Button::LeftStickDown, 0.5)]);
    }
}
