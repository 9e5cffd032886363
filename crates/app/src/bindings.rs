//! Which buttons do what.

use std::collections::HashMap;

use upland_sim::{Action, Input};

use crate::Button;
use crate::keyboard::KeyboardLayout;

/// Which action each button does. The default is WASD or the arrows, Shift, Space, E and a gamepad's sticks.
///
/// Movement goes by a key's place, with [`bind`](Self::bind). A shortcut that is named for a letter
/// goes by the letter, with [`bind_letter`](Self::bind_letter). [`label`](Self::label) names the key for a help card.
#[derive(Clone, Debug, PartialEq)]
pub struct Bindings {
    by_place: HashMap<Button, Action>,
    by_letter: HashMap<Button, Action>,
    layout: KeyboardLayout,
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
            (Action::ENTER, &[E, PadWest]),
            (Action::SINK, &[C, PadEast]),
        ];
        let actions =
            standard.into_iter().flat_map(|(action, buttons)| buttons.iter().map(move |&button| (button, action)));
        Self { by_place: actions.collect(), by_letter: HashMap::new(), layout: KeyboardLayout::default() }
    }
}

impl Bindings {
    /// Makes a button do an action, in place of what it did.
    pub fn bind(&mut self, button: Button, action: Action) {
        self.by_letter.remove(&button);
        self.by_place.insert(button, action);
    }

    /// Makes the key that is marked with a letter do an action, wherever the player's layout has it,
    /// in place of what that button did. A button that is no letter is bound by its place.
    ///
    /// If that key is bound by its place, as Z walks forward on AZERTY, it does only that. The action
    /// then gets the letter's US place, or else another free letter key. Ctrl and the letter do it too.
    pub fn bind_letter(&mut self, letter: Button, action: Action) {
        if !Button::LETTERS.contains(&letter) {
            return self.bind(letter, action);
        }
        self.by_place.remove(&letter);
        self.by_letter.insert(letter, action);
    }

    /// Frees every button that does an action.
    pub fn unbind(&mut self, action: Action) {
        self.by_place.retain(|_, bound| *bound != action);
        self.by_letter.retain(|_, bound| *bound != action);
    }

    /// The buttons that do an action on the player's keyboard, in no order.
    pub fn buttons(&self, action: Action) -> impl Iterator<Item = Button> {
        self.actions().into_iter().filter(move |(_, bound)| *bound == action).map(|(button, _)| button)
    }

    /// What the player's key for an action is marked with: `Z` for [`Action::FORWARD`] on AZERTY.
    /// Of several buttons, one that types comes first. It is empty if there is none.
    pub fn label(&self, action: Action) -> String {
        self.sorted_buttons(action).first().map_or(String::new(), |&button| self.button_label(button))
    }

    /// The buttons that do an action, with those that type first.
    pub(crate) fn sorted_buttons(&self, action: Action) -> Vec<Button> {
        let mut buttons: Vec<Button> = self.buttons(action).collect();
        buttons.sort_by_key(|&button| (self.layout.character(button).is_none(), button as u32));
        buttons
    }

    pub(crate) fn button_label(&self, button: Button) -> String {
        match self.layout.character(button) {
            // Its capital is SS.
            Some('ß') => "ß".into(),
            Some(character) => character.to_uppercase().collect(),
            None => format!("{button:?}").replace("Digit", ""),
        }
    }

    /// The [labels](Self::label) of forward, left, back and right, such as `W A S D`.
    pub fn movement_label(&self) -> String {
        [Action::FORWARD, Action::LEFT, Action::BACK, Action::RIGHT].map(|action| self.label(action)).join(" ")
    }

    /// Has just these buttons do an action, by their places. A letter's shortcut that was on one moves to a free key.
    pub(crate) fn assign(&mut self, action: Action, buttons: &[Button]) {
        self.unbind(action);
        self.by_place.extend(buttons.iter().map(|&button| (button, action)));
    }

    pub(crate) fn set_layout(&mut self, layout: &KeyboardLayout) {
        if self.layout != *layout {
            self.layout = layout.clone();
        }
    }

    /// The button that a key stands for while Ctrl is held: that of its letter's shortcut, if it has one.
    pub(crate) fn with_control(&self, key: Button) -> Button {
        // A game that binds Ctrl itself, to crouch say, must be able to move meanwhile.
        if [Button::ControlLeft, Button::ControlRight].iter().any(|control| self.by_place.contains_key(control)) {
            return key;
        }
        let shortcut = self.letter_keys().into_iter().find(|&(letter, _)| self.layout.key_marked(letter) == Some(key));
        shortcut.map_or(key, |(_, button)| button)
    }

    pub(crate) fn action(&self, button: Button) -> Option<Action> {
        self.by_place.get(&button).copied().or_else(|| self.actions().get(&button).copied())
    }

    fn actions(&self) -> HashMap<Button, Action> {
        let mut actions = self.by_place.clone();
        actions.extend(self.letter_keys().into_iter().map(|(letter, key)| (key, self.by_letter[&letter])));
        actions
    }

    /// Each bound letter, with a key that does nothing else.
    fn letter_keys(&self) -> Vec<(Button, Button)> {
        let mut assigned: Vec<(Button, Button)> = Vec::new();
        // Every letter has its first choice before any has its second.
        for rank in 0..2 + Button::LETTERS.len() {
            for letter in Button::LETTERS.into_iter().filter(|letter| self.by_letter.contains_key(letter)) {
                let choice = match rank {
                    0 => self.layout.key_marked(letter),
                    1 => Some(letter),
                    _ => Some(Button::LETTERS[rank - 2]),
                };
                let is_open = |key: &Button| {
                    !self.by_place.contains_key(key)
                        && assigned.iter().all(|&(done, taken)| done != letter && taken != *key)
                };
                assigned.extend(choice.filter(is_open).map(|key| (letter, key)));
            }
            if assigned.len() == self.by_letter.len() {
                break;
            }
        }
        assigned
    }
}

/// The buttons that are down, each with how far, and the action that it began.
#[derive(Debug, Default)]
pub(crate) struct Held(HashMap<Button, (Action, f64)>);

impl Held {
    /// An action is held as hard as the hardest of its buttons.
    pub(crate) fn press(&mut self, bindings: &Bindings, button: Button, value: f64, inputs: &mut [Input]) {
        let (before, now) = (self.0.remove(&button).map(|(action, _)| action), bindings.action(button));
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

    /// `rows` are the characters of the keys from Q to P, from A to the semicolon, and from Z to the slash.
    fn with_shortcuts(rows: &str) -> Bindings {
        use Button::*;
        let keys = [
            Q, W, E, R, T, Y, U, I, O, P, A, S, D, F, G, H, J, K, L, Semicolon, Z, X, C, V, B, N, M, Comma, Period,
            Slash,
        ];
        let mut bindings = Bindings::default();
        bindings.set_layout(&KeyboardLayout::new(keys.into_iter().zip(rows.chars())));
        SHORTCUTS.into_iter().for_each(|(letter, action)| bindings.bind_letter(letter, action));
        bindings
    }

    const SHORTCUTS: [(Button, Action); 4] = [
        (Button::Z, Action::new("undo")),
        (Button::Y, Action::new("redo")),
        (Button::M, Action::new("map")),
        (Button::E, Action::new("use")),
    ];

    const AZERTY: &str = "azertyuiopqsdfghjklmwxcvbn,;:!";

    #[test]
    fn movement_goes_by_place_and_shortcuts_by_letter_and_no_key_does_both() {
        use Button::*;
        for (rows, labels, keys) in [
            ("qwertyuiopasdfghjkl;zxcvbnm,./", "W A S D Z Y M E", [Z, Y, M, E]),
            ("qwertzuiopasdfghjklöyxcvbnm,.-", "W A S D Z Y M E", [Y, Z, M, E]),
            (AZERTY, "Z Q S D W Y M E", [Z, Y, Semicolon, E]),
            ("',.pyfgcrlaoeuidhtns;qjkxbmwvz", ", A O E Z Y M .", [Slash, T, M, E]),
            ("йцукенгшщзфывапролджячсмитьбю.", "W A S D Z Y M E", [Z, Y, M, E]),
        ] {
            let bindings = with_shortcuts(rows);
            let shortcuts = SHORTCUTS.map(|(_, action)| bindings.label(action)).join(" ");
            assert_eq!(format!("{} {shortcuts}", bindings.movement_label()), labels);
            assert_eq!(keys.map(|key| bindings.action(key)), SHORTCUTS.map(|(_, action)| Some(action)), "{rows}");
            assert_eq!(bindings.action(W), Some(Action::FORWARD));
        }
    }

    #[test]
    fn control_reaches_a_shortcut_on_a_movement_key_unless_the_game_uses_control() {
        let mut bindings = with_shortcuts(AZERTY);
        assert_eq!(bindings.action(bindings.with_control(Button::W)), Some(SHORTCUTS[0].1));
        bindings.bind(Button::ControlLeft, Action::SINK);
        assert_eq!(bindings.action(bindings.with_control(Button::W)), Some(Action::FORWARD));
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
