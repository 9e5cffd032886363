//! Which buttons do what.

use std::collections::HashMap;

use upland_sim::{Action, Input};

use crate::Button;

/// Which action each button does. The default is WASD or the arrows, Shift, Space and a gamepad's sticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Bindings {
    actions: HashMap<Button, Action>,
    held: HashMap<Button, f64>,
}

impl Default for Bindings {
    fn default() -> Self {
        use Button::*;
        let standard: [(Action, &[Button]); _] = [
            (Action::FORWARD, &[W, ArrowUp, LeftStickUp]),
            (Action::BACK, &[S, ArrowDown, LeftStickDown]),
            (Action::LEFT, &[A, LeftStickLeft]),
            (Action::RIGHT, &[D, LeftStickRight]),
            (Action::TURN_LEFT, &[ArrowLeft, RightStickLeft]),
            (Action::TURN_RIGHT, &[ArrowRight, RightStickRight]),
            (Action::LOOK_UP, &[PageUp, RightStickUp]),
            (Action::LOOK_DOWN, &[PageDown, RightStickDown]),
            (Action::RUN, &[ShiftLeft, ShiftRight, PadLeftTrigger]),
            (Action::JUMP, &[Space, PadSouth]),
            (Action::SINK, &[C, PadEast]),
        ];
        let actions =
            standard.into_iter().flat_map(|(action, buttons)| buttons.iter().map(move |&button| (button, action)));
        Self { actions: actions.collect(), held: HashMap::new() }
    }
}

impl Bindings {
    /// Makes a button do an action, in place of what it did.
    pub fn bind(&mut self, button: Button, action: Action) {
        self.actions.insert(button, action);
    }

    /// Frees every button that does an action.
    pub fn unbind(&mut self, action: Action) {
        self.actions.retain(|_, bound| *bound != action);
    }

    /// The buttons that do an action, in no order.
    pub fn buttons(&self, action: Action) -> impl Iterator<Item = Button> {
        self.actions.iter().filter(move |(_, bound)| **bound == action).map(|(button, _)| *button)
    }

    /// Notes how far a button is down. Its action is held as hard as the hardest of its buttons.
    pub(crate) fn press(&mut self, button: Button, value: f64, inputs: &mut [Input]) {
        self.held.insert(button, value);
        let Some(&action) = self.actions.get(&button) else { return };
        let value = self.buttons(action).filter_map(|button| self.held.get(&button)).copied().fold(0.0, f64::max);
        inputs.iter_mut().for_each(|input| input.set(action, value));
    }

    /// Keys that are let go while another window has the focus are never reported.
    pub(crate) fn release_all(&mut self, inputs: &mut [Input]) {
        self.held.clear();
        for input in inputs {
            self.actions.values().for_each(|&action| input.set(action, 0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_action_is_held_while_any_of_its_buttons_is() {
        let (mut bindings, mut inputs) = (Bindings::default(), [Input::default()]);
        [(Button::W, 1.0), (Button::LeftStickUp, 0.4), (Button::W, 0.0)]
            .into_iter()
            .for_each(|(button, value)| bindings.press(button, value, &mut inputs));
        assert_eq!(inputs[0].value(Action::FORWARD), 0.4);
        bindings.release_all(&mut inputs);
        assert_eq!(inputs[0].value(Action::FORWARD), 0.0);
    }

    #[test]
    fn a_rebound_button_does_only_its_new_action() {
        let (mut bindings, mut inputs) = (Bindings::default(), [Input::default()]);
        bindings.bind(Button::W, Action::JUMP);
        bindings.press(Button::W, 1.0, &mut inputs);
        assert!(inputs[0].was_pressed(Action::JUMP) && !inputs[0].is_held(Action::FORWARD));
    }
}
