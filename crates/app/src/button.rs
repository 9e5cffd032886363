//! Keys, mouse buttons and gamepad controls.

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

macro_rules! buttons {
    (letters: $($letter:ident $code:ident)*; keys: $($key:ident)*; more_keys: $($more:ident)*) => {
        /// Something to press. Keys are named for their place on a US keyboard, whatever the layout;
        /// [`Bindings::bind_letter`](crate::Bindings::bind_letter) goes by the letter instead.
        /// Sticks count as four buttons each, held in part.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it all")]
        pub enum Button {
            $($letter,)*
            $($key,)*
            MouseLeft, MouseRight, MouseMiddle,
            PadSouth, PadEast, PadWest, PadNorth,
            PadLeftBumper, PadRightBumper, PadLeftTrigger, PadRightTrigger, PadStart, PadSelect,
            LeftStickUp, LeftStickDown, LeftStickLeft, LeftStickRight,
            RightStickUp, RightStickDown, RightStickLeft, RightStickRight,
            PadUp, PadDown, PadLeft, PadRight,
            $($more,)*
        }

        impl Button {
            /// From A to Z.
            pub(crate) const LETTERS: [Self; 26] = [$(Self::$letter,)*];

            pub(crate) fn from_key(code: KeyCode) -> Option<Self> {
                match code {
                    $(KeyCode::$code => Some(Self::$letter),)*
                    $(KeyCode::$key => Some(Self::$key),)*
                    $(KeyCode::$more => Some(Self::$more),)*
                    _ => None,
                }
            }
        }
    };
}

impl Button {
    pub(crate) fn is_on_gamepad(self) -> bool {
        (Self::PadSouth as u32..=Self::PadRight as u32).contains(&(self as u32))
    }

    pub(crate) fn from_mouse(button: MouseButton) -> Option<Self> {
        match button {
            MouseButton::Left => Some(Self::MouseLeft),
            MouseButton::Right => Some(Self::MouseRight),
            MouseButton::Middle => Some(Self::MouseMiddle),
            _ => None,
        }
    }
}

buttons! {
    letters: A KeyA B KeyB C KeyC D KeyD E KeyE F KeyF G KeyG H KeyH I KeyI J KeyJ K KeyK L KeyL M KeyM
        N KeyN O KeyO P KeyP Q KeyQ R KeyR S KeyS T KeyT U KeyU V KeyV W KeyW X KeyX Y KeyY Z KeyZ;
    keys: Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowUp ArrowDown ArrowLeft ArrowRight PageUp PageDown Home End Insert Delete Space Enter Tab Backspace Escape
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight Minus Equal Comma Period Slash BracketLeft BracketRight;
    more_keys: Semicolon Quote Backquote Backslash IntlBackslash
}
