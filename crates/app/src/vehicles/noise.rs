//! The sound of an engine and its tyres: five loops, mixed by what the vehicle is doing.

use nalgebra::Point3;
use upland_assets::sounds;
use upland_audio::{Audio, Playback, VoiceId};
use upland_physics::{GroundMaterial, Vehicle, Wheel};

use crate::effects::decoded;

/// Revolutions a minute at which the engine's loops have their own pitch.
const RECORDED_RPM: f64 = 3000.0;

/// Metres.
const RANGE: f64 = 120.0;

/// Metres a second of rolling, and of sliding, at which tyres are at their loudest.
const LOUDEST_SPEED: f64 = 35.0;
const LOUDEST_SKID: f64 = 5.0;

/// A quieter loop is stopped, so that a parked vehicle takes no voice.
const FAINTEST: f64 = 0.005;

#[derive(Debug, Default)]
pub(super) struct Noise {
    voices: [Option<VoiceId>; 5],
}

struct Level {
    sound: &'static [u8],
    volume: f64,
    pitch: f64,
}

impl Noise {
    pub(super) fn follow(&mut self, audio: &mut Audio, vehicle: &Vehicle, position: Point3<f64>, is_running: bool) {
        for (voice, Level { sound, volume, pitch }) in self.voices.iter_mut().zip(levels(vehicle, is_running)) {
            if volume < FAINTEST || !audio.is_heard() {
                voice.take().inspect(|&voice| audio.stop(voice, 0.1));
            } else if let Some(voice) = voice.filter(|&voice| audio.is_playing(voice)) {
                audio.set_position(voice, position);
                audio.set_volume(voice, volume as f32);
                audio.set_pitch(voice, pitch as f32);
            } else {
                let playback = Playback::at(position).looped().with_range(RANGE).fading_in(0.05);
                *voice =
                    Some(audio.play(&decoded(sound), playback.with_volume(volume as f32).with_pitch(pitch as f32)));
            }
        }
    }

    pub(super) fn stop(&mut self, audio: &mut Audio) {
        self.voices.iter_mut().filter_map(Option::take).for_each(|voice| audio.stop(voice, 0.1));
    }
}

fn levels(vehicle: &Vehicle, is_running: bool) -> [Level; 5] {
    let revs = vehicle.rpm() / RECORDED_RPM;
    let engine = if is_running { 0.45 + 0.2 * revs.min(2.5) } else { 0.0 };
    // The mean of a level over all the wheels, for those that are on hard ground, or on loose.
    let mean = |is_hard: bool, level: fn(&Wheel) -> f64| {
        let counts = |wheel: &&Wheel| {
            wheel.load > 0.0 && matches!(wheel.material, GroundMaterial::Asphalt | GroundMaterial::Rock) == is_hard
        };
        vehicle.wheels().iter().filter(counts).map(|wheel| level(wheel).clamp(0.0, 1.0)).sum::<f64>()
            / vehicle.wheels().len() as f64
    };
    let rolling = 0.7 + 0.5 * (vehicle.speed().abs() / LOUDEST_SPEED).min(1.5);
    let sliding = mean(true, |wheel| (wheel.skid - 0.3) / LOUDEST_SKID);
    [
        Level { sound: sounds::ENGINE_PULLING, volume: engine * vehicle.engine_load(), pitch: revs },
        Level { sound: sounds::ENGINE_COASTING, volume: engine * 0.6 * (1.0 - vehicle.engine_load()), pitch: revs },
        Level {
            sound: sounds::TYRES_ROAD,
            volume: 0.6 * mean(true, |wheel| wheel.speed.abs() / LOUDEST_SPEED),
            pitch: rolling,
        },
        Level {
            sound: sounds::TYRES_GRAVEL,
            volume: mean(false, |wheel| wheel.speed.abs() / LOUDEST_SPEED + wheel.skid / LOUDEST_SKID),
            pitch: rolling,
        },
        Level { sound: sounds::TYRES_SQUEAL, volume: sliding.sqrt(), pitch: 1.05 - 0.15 * sliding },
    ]
}
