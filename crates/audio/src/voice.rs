//! One playing of a sound.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle, StaticSoundSettings};
use kira::sound::streaming::{StreamingSoundData, StreamingSoundHandle};
use kira::sound::{PlaybackPosition, PlaybackState, Region};
use kira::track::TrackHandle;
use kira::{Decibels, Easing, Panning, PlaybackRate, Tween};
use nalgebra::Isometry3;

use crate::listener::Heard;
use crate::sound::Input;
use crate::{Playback, Sound};

/// Seconds over which any change is spread, so that one a frame is heard as a glide.
pub(crate) const GLIDE: f64 = 0.03;

/// Names one playing of a sound. No two are the same, even in different [`Audio`](crate::Audio)s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VoiceId(u64);

impl VoiceId {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(crate) struct Voice {
    pub(crate) playback: Playback,
    pub(crate) heard: Heard,
    handle: Handle,
}

enum Handle {
    Decoded(StaticSoundHandle),
    Streamed(StreamingSoundHandle<Infallible>),
}

/// kira's two kinds of handle have the same methods, but share no trait.
macro_rules! either {
    ($handle:expr, $($call:tt)*) => {
        match $handle {
            Handle::Decoded(handle) => handle.$($call)*,
            Handle::Streamed(handle) => handle.$($call)*,
        }
    };
}

impl Voice {
    /// `None` if the track is full, or it would start after its end.
    pub(crate) fn start(track: &mut TrackHandle, sound: &Sound, playback: Playback, heard: Heard) -> Option<Self> {
        let first = (playback.start * f64::from(sound.sample_rate)) as usize;
        if first >= sound.frames.len() && !playback.is_looped {
            return None;
        }
        let start = PlaybackPosition::Samples(first % sound.frames.len());
        let slice = Some((sound.frames.start, sound.frames.end));
        let repeat = playback.is_looped.then(|| Region::from(..));
        // kira fades in decibels, and a steady fade of those is inaudible for its first half.
        let fade_in = (playback.fade_in > 0.0).then(|| Tween { easing: Easing::OutPowi(4), ..over(playback.fade_in) });
        macro_rules! set_up {
            ($data:expr) => {
                $data
                    .start_position(start)
                    .loop_region(repeat)
                    .volume(decibels(heard.volume))
                    .panning(Panning(heard.panning))
                    .playback_rate(rate(playback.pitch))
                    .fade_in_tween(fade_in)
            };
        }
        let handle = match sound.input(playback.position.is_some()) {
            Input::Decoded(frames) => {
                let settings = StaticSoundSettings::default();
                let data = StaticSoundData { sample_rate: sound.sample_rate, frames, settings, slice };
                Handle::Decoded(track.play(set_up!(data)).ok()?)
            }
            Input::Streamed(stream) => {
                let mut data = StreamingSoundData::from_decoder(stream);
                data.slice = slice;
                Handle::Streamed(track.play(set_up!(data)).ok()?)
            }
        };
        Some(Self { playback, heard, handle })
    }

    /// Takes up a change of its volume or position, or of the listener's.
    pub(crate) fn follow(&mut self, listener: &Isometry3<f64>) {
        let heard = Heard::by(listener, &self.playback);
        if std::mem::replace(&mut self.heard, heard) != heard {
            either!(&mut self.handle, set_volume(decibels(heard.volume), over(GLIDE)));
            either!(&mut self.handle, set_panning(Panning(heard.panning), over(GLIDE)));
        }
    }

    pub(crate) fn set_pitch(&mut self, pitch: f32) {
        either!(&mut self.handle, set_playback_rate(rate(pitch), over(GLIDE)));
    }

    pub(crate) fn stop(mut self, seconds: f64) {
        either!(&mut self.handle, stop(Tween { easing: Easing::InPowi(4), ..over(seconds.max(GLIDE)) }));
    }

    pub(crate) fn has_ended(&self) -> bool {
        either!(&self.handle, state()) == PlaybackState::Stopped
    }

    pub(crate) fn is_streamed(&self) -> bool {
        matches!(self.handle, Handle::Streamed(_))
    }
}

/// `seconds` must be positive.
pub(crate) fn over(seconds: f64) -> Tween {
    Tween { duration: Duration::from_secs_f64(seconds.min(3600.0)), ..Tween::default() }
}

pub(crate) fn decibels(volume: f32) -> Decibels {
    Decibels((20.0 * volume.log10()).max(Decibels::SILENCE.0))
}

fn rate(pitch: f32) -> PlaybackRate {
    PlaybackRate(if pitch.is_nan() { 1.0 } else { pitch.clamp(1.0 / 16.0, 16.0).into() })
}
