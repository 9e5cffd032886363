//! The built-in sounds. Each is decoded once, when it is first played.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use upland_assets::sounds;
use upland_audio::Sound;
use upland_world::features::BuiltInSound;

use super::Footing;

/// One of the sounds that come with Upland.
pub fn built_in_sound(sound: BuiltInSound) -> Sound {
    decoded(match sound {
        BuiltInSound::Wind => sounds::WIND,
        BuiltInSound::Leaves => sounds::LEAVES,
        BuiltInSound::Rain => sounds::RAIN,
        BuiltInSound::Stream => sounds::STREAM,
        BuiltInSound::Surf => sounds::SURF,
        BuiltInSound::Fire => sounds::FIRE,
        BuiltInSound::Crickets => sounds::CRICKETS,
        BuiltInSound::Birds => sounds::BIRDS,
        BuiltInSound::Owl => sounds::OWL,
        BuiltInSound::Splash => sounds::SPLASH,
        _ => sounds::THUD,
    })
}

pub(super) fn steps(footing: Footing) -> Vec<Sound> {
    let bytes = match footing {
        Footing::Grass => sounds::STEPS_GRASS,
        Footing::Leaves => sounds::STEPS_LEAVES,
        Footing::Dirt => sounds::STEPS_DIRT,
        Footing::Sand => sounds::STEPS_SAND,
        Footing::Gravel => sounds::STEPS_GRAVEL,
        Footing::Rock => sounds::STEPS_ROCK,
        Footing::Snow => sounds::STEPS_SNOW,
        Footing::Wood => sounds::STEPS_WOOD,
        Footing::Water => sounds::STEPS_WATER,
    };
    takes(&decoded(bytes), sounds::STEP_SECONDS)
}

pub(super) fn songs() -> Vec<Sound> {
    takes(&decoded(sounds::BIRDS), sounds::SONG_SECONDS)
}

fn takes(sound: &Sound, seconds: f64) -> Vec<Sound> {
    let starts = (0..(sound.duration() / seconds).round() as u32).map(|take| f64::from(take) * seconds);
    starts.map(|start| sound.part(start..start + seconds)).collect()
}

pub(crate) fn decoded(bytes: &'static [u8]) -> Sound {
    static BY_ADDRESS: Mutex<BTreeMap<usize, Sound>> = Mutex::new(BTreeMap::new());
    let mut known = BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner);
    let decode = || Sound::from_bytes(bytes).expect("the built-in sounds are whole");
    known.entry(bytes.as_ptr().addr()).or_insert_with(decode).clone()
}
