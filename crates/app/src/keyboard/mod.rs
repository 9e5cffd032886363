//! What the player's keys are marked with.
//!
//! winit tells a key's character only as it is pressed. `system` asks for all of them beforehand,
//! where that can be done, and each press corrects the answer.

mod system;

use std::collections::HashMap;

use crate::Button;

/// The keys other than letters that some layout puts a letter on, and what they type in the US.
const PUNCTUATION: [(Button, char); 12] = [
    (Button::Minus, '-'),
    (Button::Equal, '='),
    (Button::Comma, ','),
    (Button::Period, '.'),
    (Button::Slash, '/'),
    (Button::BracketLeft, '['),
    (Button::BracketRight, ']'),
    (Button::Semicolon, ';'),
    (Button::Quote, '\''),
    (Button::Backquote, '`'),
    (Button::Backslash, '\\'),
    (Button::IntlBackslash, '<'),
];

/// The character of each letter and punctuation key, without Shift. The default is the US layout.
///
/// A keyboard for another script also bears the US letters, so its layout counts as that.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KeyboardLayout {
    characters: HashMap<Button, char>,
    is_latin: bool,
}

impl Default for KeyboardLayout {
    fn default() -> Self {
        Self { characters: us_characters().collect(), is_latin: true }
    }
}

fn us_characters() -> impl Iterator<Item = (Button, char)> {
    Button::LETTERS.into_iter().zip('a'..='z').chain(PUNCTUATION)
}

fn is_of_another_script(character: char) -> bool {
    // Latin Extended Additional has Vietnamese.
    character.is_alphabetic() && !matches!(character, ..'\u{370}' | '\u{1e00}'..='\u{1eff}')
}

impl KeyboardLayout {
    /// The US layout, but for these keys.
    pub(crate) fn new(keys: impl IntoIterator<Item = (Button, char)>) -> Self {
        let mut layout = Self::default();
        for (button, character) in keys {
            if Button::LETTERS.contains(&button) && is_of_another_script(character) {
                return Self { is_latin: false, ..Self::default() };
            }
            layout.characters.entry(button).and_modify(|known| *known = character.to_ascii_lowercase());
        }
        layout
    }

    pub(crate) fn character(&self, button: Button) -> Option<char> {
        self.characters.get(&button).copied()
    }

    /// The key marked with the letter that `letter` is named for.
    pub(crate) fn key_marked(&self, letter: Button) -> Option<Button> {
        let (_, wanted) = us_characters().find(|&(button, _)| button == letter)?;
        us_characters().map(|(button, _)| button).find(|&button| self.character(button) == Some(wanted))
    }

    /// Takes note of what a key has typed. Returns whether that was news.
    fn learn(&mut self, button: Button, character: char) -> bool {
        let character = character.to_ascii_lowercase();
        let Some(old) = self.character(button) else { return false };
        if Button::LETTERS.contains(&button) && is_of_another_script(character) {
            return std::mem::replace(self, Self::new([(button, character)])).is_latin;
        }
        if (self.is_latin && old == character) || (!self.is_latin && !character.is_ascii_alphabetic()) {
            return false;
        }
        // Layouts mostly differ by swaps, so this is the best guess for the key that was thought to have it.
        self.characters.values_mut().filter(|other| **other == character).for_each(|other| *other = old);
        self.characters.insert(button, character);
        self.is_latin = true;
        true
    }
}

/// Follows the layout in use.
#[derive(Debug, Default)]
pub(crate) struct Keyboard {
    pub(crate) layout: KeyboardLayout,
    /// What the system last said. Until it says something else, what presses have shown stands.
    reported: Option<KeyboardLayout>,
}

impl Keyboard {
    pub(crate) fn ask_system(&mut self) {
        let reported = system::keys().map(KeyboardLayout::new);
        if let Some(layout) = reported.filter(|layout| Some(layout) != self.reported.as_ref()) {
            self.layout = layout.clone();
            self.reported = Some(layout);
        }
    }

    /// Takes note of what a key has typed, without modifiers.
    pub(crate) fn note_press(&mut self, button: Button, character: char) {
        if self.layout.learn(button, character) {
            // The player may have switched to another layout.
            self.ask_system();
            self.layout.learn(button, character);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presses_teach_a_layout_that_the_system_does_not_tell() {
        let mut layout = KeyboardLayout::default();
        assert!(layout.learn(Button::Y, 'z') && !layout.learn(Button::Z, 'Y'));
        assert_eq!([Button::Z, Button::Y].map(|letter| layout.key_marked(letter)), [Some(Button::Y), Some(Button::Z)]);
        // Hebrew has punctuation on W.
        assert!(layout.learn(Button::A, '\u{5e9}') && !layout.learn(Button::W, '\''));
        assert!(Button::LETTERS.into_iter().all(|letter| layout.key_marked(letter) == Some(letter)));
    }
}
