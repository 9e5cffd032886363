//! Giving an action another button.

use upland_sim::Action;

use super::settings::ChosenButtons;
use crate::{Bindings, Button};

/// Puts the player's choices in force. Those for actions that are not `offered` are passed over.
pub(super) fn apply(chosen: &ChosenButtons, offered: &[Action], bindings: &mut Bindings) {
    for &action in offered {
        chosen.get(action.name()).into_iter().for_each(|buttons| bindings.assign(action, buttons));
    }
}

/// Has `button` do `action`, in place of the action's keys or, for a gamepad's button, of its others there. An offered
/// action that would be left with nothing on that device gets those in exchange.
pub(super) fn rebind(
    action: Action,
    button: Button,
    offered: &[Action],
    bindings: &mut Bindings,
    chosen: &mut ChosenButtons,
) {
    let is_alike = |other: &Button| other.is_on_gamepad() == button.is_on_gamepad();
    let others = |action| bindings.sorted_buttons(action).into_iter().filter(|&other| other != button);
    let (freed, mut kept): (Vec<_>, Vec<_>) = others(action).partition(is_alike);
    let loser = bindings.action(button).filter(|loser| *loser != action && offered.contains(loser));
    if let Some(loser) = loser {
        let mut left: Vec<_> = others(loser).collect();
        if !left.iter().any(is_alike) {
            left.extend(freed);
        }
        bindings.assign(loser, &left);
        chosen.insert(loser.name().into(), left);
    }
    kept.insert(0, button);
    bindings.assign(action, &kept);
    chosen.insert(action.name().into(), kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Button::*;

    #[test]
    fn a_button_that_is_taken_is_exchanged_and_the_next_run_has_the_same() {
        let map = Action::new("map");
        let offered = [Action::FORWARD, Action::JUMP, map];
        let mut defaults = Bindings::default();
        defaults.bind_letter(M, map);
        let mut bindings = defaults.clone();
        let mut chosen = ChosenButtons::new();
        for (action, button) in [(Action::JUMP, M), (map, W), (map, W), (Action::JUMP, PadNorth)] {
            rebind(action, button, &offered, &mut bindings, &mut chosen);
        }
        let expected = [vec![ArrowUp, LeftStickUp], vec![M, PadNorth], vec![W]];
        assert_eq!(offered.map(|action| bindings.sorted_buttons(action)), expected);
        assert_eq!(bindings.action(Space), None);
        apply(&chosen, &offered, &mut defaults);
        assert_eq!(defaults, bindings);
    }
}
