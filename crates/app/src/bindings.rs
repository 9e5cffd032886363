//! Which buttons do what.

use std::collections::HashMap;

use upland_sim::{Action, Input};

use crate::Button;

/// Which action each button does. The default is WASD or the arrows, Shift, Space and a gamepad's sticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Bindings {
    actions: HashMap<Button, Action>,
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
        Self { actions: actions.collect() }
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
}

/// The buttons that are down, each with how far, and the action that it began.
#[derive(Debug, Default)]
pub(crate) struct Held(HashMap<Button, (Action, f64)>);

impl Held {
    /// An action is held as hard as the hardest of its buttons.
    pub(crate) fn press(&mut self, bindings: &Bindings, button: Button, value: f64, inputs: &mut [Input]) {
        let (before, now) = (self.0.remove(&button).map(|(action, _)| action), bindings.actions.get(&button).copied());
        self.0.extend(now.filter(|_| value > 0.0).map(|action| (button, (action, value))));
        for action in before.into_iter().chain(now) {
            let value =
                self.0.values().filter(|(held, _)| *held == action).map(|(_, value)| *value).fold(0.0, f64::max);
            inputs.iter_mut().for_each(|input| input.set(action, value));
        }
    }

    /// Keys that are let go while another window has the focus are never reported.
    pub(crate) fn release_all(&mut self, inputs: &mut [Input]) {
        for (_, (action, _)) in self.0.drain() {
            inputs.iter_mut().for_each(|input| input.set(action, 0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_action_is_held_while_any_of_its_buttons_is() {
        let (bindings, mut held, mut inputs) = (Bindings::default(), Held::default(), [Input::default()]);
        [(Button::W, 1.0), (Button::LeftStickUp, 0.4), (Button::W, 0.0)]
            .into_iter()
            .for_each(|(button, value)| held.press(&bindings, button, value, &mut inputs));
        assert_eq!(inputs[0].value(Action::FORWARD), 0.4);
        held.release_all(&mut inputs);
        assert_eq!(inputs[0].value(Action::FORWARD), 0.0);
    }

    #[test]
    fn a_button_rebound_while_it_is_down_lets_go_of_its_old_action() {
        let (mut bindings, mut held, mut inputs) = (Bindings::default(), Held::default(), [Input::default()]);
        held.press(&bindings, Button::W, 1.0, &mut inputs);
        bindings.unbind(Action::FORWARD);
        assert_eq!(bindings.buttons(Action::FORWARD).count(), 0);
        bindings.bind(Button::W, Action::JUMP);
        for value in [0.0, 1.0] {
            held.press(&bindings, Button::W, value, &mut inputs);
            assert_eq!([Action::FORWARD, Action::JUMP].map(|action| inputs[0].value(action)), [0.0, value]);
        }
    }
}
