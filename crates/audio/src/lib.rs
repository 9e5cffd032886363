//! Sounds placed in 3D, loops, streamed music and volume groups, mixed by [kira](https://docs.rs/kira). Knows no GL,
//! window or world.
//!
//! ```
//! use upland_audio::{Audio, Playback, Sound};
//!
//! let hum = Sound::from_samples(8000, (0..8000).map(|at| (at as f32 * 0.2).sin() * 0.5))?;
//! // A game would use `Audio::open()`, which plays through the sound card.
//! let mut audio = Audio::buffered(48_000);
//! let voice = audio.play(&hum, Playback::at([-5.0, 0.0, 0.0]).looped());
//! audio.set_pitch(voice, 1.5);
//!
//! let mut frames = [[0.0; 2]; 4800];
//! audio.mix(&mut frames);
//! let [left, right] = [0, 1].map(|ear| frames.iter().map(|frame| frame[ear].abs()).sum::<f32>());
//! assert!(left > 2.0 * right);
//! # Ok::<(), upland_audio::Error>(())
//! ```
//!
//! Only loading a [`Sound`] can fail. With no device the game goes on silently, and a voice that has ended ignores
//! whatever it is told.
//!
//! On Linux, [`Audio::open`] is silent without the `device` feature, which needs ALSA's headers.

mod audio;
mod decoder;
mod error;
mod listener;
mod output;
mod playback;
mod sound;
mod voice;

pub use audio::Audio;
pub use error::Error;
pub use playback::{Group, Playback};
pub use sound::Sound;
pub use voice::VoiceId;
