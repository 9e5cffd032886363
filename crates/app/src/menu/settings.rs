//! What a player can choose.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use upland_audio::{Audio, Group};
use upland_world::settings::Quality;

use crate::Button;

/// The version of the file.
pub(super) const FORMAT: u32 = 1;

pub(super) const RENDER_SCALES: RangeInclusive<f64> = 0.25..=1.0;
pub(super) const SENSITIVITIES: RangeInclusive<f64> = 0.1..=10.0;
pub(super) const VOLUMES: RangeInclusive<f64> = 0.0..=1.0;
const FRAME_LIMITS: RangeInclusive<f64> = 10.0..=1000.0;

/// The buttons of each action that the player has changed, by the action's name.
pub(super) type ChosenButtons = BTreeMap<String, Vec<Button>>;

/// The contents of `settings.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlayerSettings {
    format: u32,
    pub(crate) full_screen: bool,
    pub(crate) vertical_sync: bool,
    /// Frames a second.
    pub(crate) frame_limit: Option<u32>,
    /// The share of the window's width and height at which the world is drawn.
    pub(crate) render_scale: f64,
    pub(crate) quality: Quality,
    /// What the mouse's rate of turning is multiplied by.
    pub(super) mouse_sensitivity: f64,
    pub(super) invert_mouse: bool,
    pub(super) volume: Volumes,
    pub(super) buttons: ChosenButtons,
}

/// Each is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Volumes {
    pub(super) master: f64,
    pub(super) effects: f64,
    pub(super) ambience: f64,
    pub(super) music: f64,
}

impl Default for PlayerSettings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            full_screen: false,
            vertical_sync: true,
            frame_limit: None,
            render_scale: 1.0,
            quality: Quality::Auto,
            mouse_sensitivity: 1.0,
            invert_mouse: false,
            volume: Volumes::default(),
            buttons: ChosenButtons::new(),
        }
    }
}

impl Default for Volumes {
    fn default() -> Self {
        Self { master: 1.0, effects: 1.0, ambience: 1.0, music: 1.0 }
    }
}

impl PlayerSettings {
    /// Describes the first number that is out of its range.
    pub(super) fn mistake(&self) -> Option<String> {
        let numbers = [
            ("frame_limit", self.frame_limit.map_or(*FRAME_LIMITS.end(), f64::from), FRAME_LIMITS),
            ("render_scale", self.render_scale, RENDER_SCALES),
            ("mouse_sensitivity", self.mouse_sensitivity, SENSITIVITIES),
            ("volume.master", self.volume.master, VOLUMES),
            ("volume.effects", self.volume.effects, VOLUMES),
            ("volume.ambience", self.volume.ambience, VOLUMES),
            ("volume.music", self.volume.music, VOLUMES),
        ];
        let (key, value, range) = numbers.into_iter().find(|(_, value, range)| !range.contains(value))?;
        Some(format!("{key} must be from {} to {}, not {value}", range.start(), range.end()))
    }

    /// How far a move of the mouse, right and down, counts for.
    pub(crate) fn mouse_motion(&self, [right, down]: [f64; 2]) -> [f64; 2] {
        [right, if self.invert_mouse { -down } else { down }].map(|counts| counts * self.mouse_sensitivity)
    }

    /// The pixels at which the world is drawn, in a window of so many.
    pub(crate) fn picture_size(&self, window: [u32; 2]) -> [u32; 2] {
        window.map(|side| ((f64::from(side) * self.render_scale).round() as u32).max(1))
    }
}

impl Volumes {
    pub(super) fn apply(self, audio: &mut Audio) {
        audio.set_master_volume(self.master as f32);
        audio.set_group_volume(Group::Effects, self.effects as f32);
        audio.set_group_volume(Group::Ambience, self.ambience as f32);
        audio.set_group_volume(Group::Music, self.music as f32);
    }
}
