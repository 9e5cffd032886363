//! Which of a model's clips a character uses for what.

use std::sync::Arc;

use nalgebra::Vector3;
use upland_model::{Channel, Clip, Rig, Track};

/// Words that mark a clip as some other movement than the plain one.
const VARIANTS: [&str; 14] = [
    "back", "left", "right", "strafe", "turn", "crouch", "start", "stop", "land", "toidle", "hit", "attack", "shoot",
    "death",
];

/// The clips of a [`Character`](crate::Character). Any may be missing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CharacterClips {
    /// Without this, it stands as in the middle of a step.
    pub idle: Option<Arc<Clip>>,
    /// Cycles such as a walk and a run, in any order. They may travel, or stay on the spot.
    pub gaits: Vec<Arc<Clip>>,
    /// From leaving the ground to landing. It is fitted to the jump.
    pub jump: Option<Arc<Clip>>,
    /// A loop for a drop that outlasts a jump.
    pub fall: Option<Arc<Clip>>,
    /// A loop for moving in water.
    pub swim: Option<Arc<Clip>>,
    /// A loop for keeping still in it.
    pub tread: Option<Arc<Clip>>,
}

impl CharacterClips {
    /// Chooses by the words in their names, in any letter case: idle, stand or survey; walk, jog, trot, run, gallop
    /// and sprint; jump; fall; swim; tread or float. If no name says that it is a gait, the first other clip is tried.
    pub fn of(rig: &Rig) -> Self {
        let named = |words: &[&str], without: &[&str]| {
            words.iter().find_map(|word| {
                let suits =
                    |name: &str| name.contains(word) && !VARIANTS.iter().chain(without).any(|own| name.contains(own));
                let suited = rig.clips().iter().filter(|clip| suits(&letters(clip.name())));
                suited.min_by_key(|clip| clip.name().len()).cloned()
            })
        };
        let gaits = [&["walk"][..], &["jog", "trot"], &["run", "gallop"], &["sprint"]];
        let mut clips = Self {
            idle: named(&["idle", "stand", "survey"], &["swim", "jump"]),
            gaits: gaits.iter().filter_map(|words| named(words, &["jump", "drunk"])).collect(),
            jump: named(&["jump"], &[]),
            fall: named(&["fall"], &[]),
            swim: named(&["swim"], &["idle"]),
            tread: named(&["tread", "swimidle", "float"], &[]),
        };
        if clips.gaits.is_empty() {
            let taken = [&clips.idle, &clips.jump, &clips.fall, &clips.swim, &clips.tread];
            let is_free = |clip: &&Arc<Clip>| !taken.into_iter().flatten().any(|own| Arc::ptr_eq(own, clip));
            let first = rig.clips().iter().find(is_free).cloned();
            clips.gaits.extend(first);
        }
        clips
    }
}

/// In lower case, without the armature's name that Blender puts in front.
fn letters(name: &str) -> String {
    let own = name.rsplit('|').next().unwrap_or(name);
    own.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The clip, less the steady travel of whatever ends in another place than it started.
pub(super) fn on_the_spot(clip: &Clip) -> Clip {
    let held = |track: &Track| match &track.channel {
        Channel::Translation(keys) if clip.duration() > 0.0 => {
            let travel: Vector3<f32> = keys.sample(clip.duration()) - keys.sample(0.0);
            Track { bone: track.bone, channel: Channel::Translation(keys.scaled(1.0, -travel / clip.duration())) }
        }
        _ => track.clone(),
    };
    clip.with_tracks(clip.tracks().iter().map(held).collect())
}
