//! The mixer, as a game sees it.

use std::collections::BTreeMap;
use std::time::Duration;

use kira::effect::compressor::CompressorBuilder;
use kira::effect::filter::{FilterBuilder, FilterHandle};
use kira::track::{MainTrackBuilder, TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Mix};
use nalgebra::{Isometry3, Point3};

use crate::listener::{Heard, checked_volume};
use crate::output::{Destination, Output};
use crate::voice::{GLIDE, Voice, decibels, over};
use crate::{Group, Playback, Sound, VoiceId};

const MAX_VOICES: usize = 128;

/// Each has a thread.
const MAX_STREAMS: usize = 16;

/// Hertz above which a muffled sound is lost, and the seconds that it takes to become so.
const MUFFLED_CUTOFF: f64 = 500.0;
const MUFFLING_TIME: f64 = 0.15;

/// Plays sounds, and mixes them for a listener.
///
/// Up to 128 voices play at once, of which 16 may be streamed. Past that, a new voice takes the place of the quietest
/// that is not a loop, unless it is quieter still.
pub struct Audio {
    manager: AudioManager<Output>,
    /// In the order of [`Group::ALL`].
    buses: Vec<Bus>,
    voices: BTreeMap<VoiceId, Voice>,
    listener: Isometry3<f64>,
    master_volume: f32,
    is_muffled: bool,
}

/// What a group's voices pass through.
struct Bus {
    track: TrackHandle,
    volume: f32,
    is_paused: bool,
    muffler: Option<FilterHandle>,
}

impl Audio {
    /// Playing through the system's default device, and following it as it changes. It returns at once. While there is
    /// no device, it is [silent](Self::silent), and looks for one every second.
    pub fn open() -> Self {
        Self::new(Destination::Device)
    }

    /// Playing to nobody. Voices still last as long as they would, by the time given to [`advance`](Self::advance).
    pub fn silent() -> Self {
        Self::new(Destination::Nowhere)
    }

    /// Playing only into [`mix`](Self::mix), at from 8,000 to 384,000 Hz, for a test or a film.
    pub fn buffered(sample_rate: u32) -> Self {
        Self::new(Destination::Buffer { sample_rate: sample_rate.clamp(8000, 384_000) })
    }

    fn new(destination: Destination) -> Self {
        // Many loud sounds at once are turned down, rather than clipped.
        let limiter = CompressorBuilder::new().threshold(-3.0).ratio(20.0).attack_duration(Duration::from_micros(200));
        let Ok(mut manager) = AudioManager::<Output>::new(AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: MainTrackBuilder::new().with_effect(limiter),
            internal_buffer_size: 128,
            backend_settings: destination,
        });
        let bus = |group: &Group| {
            // Voices that are fading out need room too.
            let mut track = TrackBuilder::new().sound_capacity(2 * MAX_VOICES);
            let is_in_world = matches!(group, Group::Effects | Group::Ambience);
            let filter = FilterBuilder::new().cutoff(MUFFLED_CUTOFF).mix(Mix::DRY);
            let muffler = is_in_world.then(|| track.add_effect(filter));
            let track = manager.add_sub_track(track).expect("a new mixer has room for the groups");
            Bus { track, volume: 1.0, is_paused: false, muffler }
        };
        let buses = Group::ALL.iter().map(bus).collect();
        let listener = Isometry3::identity();
        Self { manager, buses, voices: BTreeMap::new(), listener, master_volume: 1.0, is_muffled: false }
    }

    /// Starts a sound. Keep the id to change or stop it.
    pub fn play(&mut self, sound: &Sound, playback: Playback) -> VoiceId {
        let id = VoiceId::unique();
        let heard = Heard::by(&self.listener, &playback);
        let has_room = (!sound.is_streamed() || self.make_room(MAX_STREAMS, Voice::is_streamed, &playback, heard))
            && self.make_room(MAX_VOICES, |_| true, &playback, heard);
        if has_room {
            let track = &mut self.buses[playback.group as usize].track;
            self.voices.extend(Voice::start(track, sound, playback, heard).map(|voice| (id, voice)));
        }
        id
    }

    /// Leaves fewer than `most` of the voices that count, if the new one deserves a place among them.
    fn make_room(&mut self, most: usize, counts: fn(&Voice) -> bool, new: &Playback, heard: Heard) -> bool {
        self.voices.retain(|_, voice| !voice.has_ended());
        let rivals = self.voices.iter().filter(|(_, voice)| counts(voice));
        if rivals.clone().count() < most {
            return true;
        }
        let quietest = rivals
            .filter(|(_, voice)| !voice.playback.is_looped && (new.is_looped || voice.heard.volume <= heard.volume))
            .min_by(|(_, a), (_, b)| a.heard.volume.total_cmp(&b.heard.volume))
            .map(|(&id, _)| id);
        quietest.inspect(|&id| self.stop(id, 0.0)).is_some()
    }

    /// Whether a voice has neither ended nor been stopped.
    pub fn is_playing(&self, voice: VoiceId) -> bool {
        self.voices.get(&voice).is_some_and(|voice| !voice.has_ended())
    }

    /// How many voices are playing.
    pub fn voice_count(&self) -> usize {
        self.voices.values().filter(|voice| !voice.has_ended()).count()
    }

    /// Fades a voice out over so many seconds. With 0 it takes just long enough not to click.
    pub fn stop(&mut self, voice: VoiceId, seconds: f64) {
        self.voices.remove(&voice).into_iter().for_each(|voice| voice.stop(seconds));
    }

    /// Changes a voice's [volume](field@Playback::volume). Like every change, it glides, so call it each frame.
    pub fn set_volume(&mut self, voice: VoiceId, volume: f32) {
        self.change(voice, |playback| playback.volume = volume);
    }

    /// Moves a voice.
    pub fn set_position(&mut self, voice: VoiceId, position: impl Into<Point3<f64>>) {
        self.change(voice, |playback| playback.position = Some(position.into()));
    }

    /// Changes a voice's [pitch](field@Playback::pitch).
    pub fn set_pitch(&mut self, voice: VoiceId, pitch: f32) {
        self.voices.get_mut(&voice).into_iter().for_each(|voice| voice.set_pitch(pitch));
    }

    fn change(&mut self, voice: VoiceId, change: impl FnOnce(&mut Playback)) {
        if let Some(voice) = self.voices.get_mut(&voice) {
            change(&mut voice.playback);
            voice.follow(&self.listener);
        }
    }

    /// Moves the ears. Like a camera, they face their own −Z, with +X on their right.
    pub fn set_listener(&mut self, pose: Isometry3<f64>) {
        self.listener = pose;
        self.voices.values_mut().for_each(|voice| voice.follow(&pose));
    }

    /// What everything is multiplied by. It starts at 1.
    pub fn master_volume(&self) -> f32 {
        self.master_volume
    }

    /// Changes that.
    pub fn set_master_volume(&mut self, volume: f32) {
        self.master_volume = checked_volume(volume);
        self.manager.main_track().set_volume(decibels(self.master_volume), over(GLIDE));
    }

    /// What a group's voices are multiplied by. It starts at 1.
    pub fn group_volume(&self, group: Group) -> f32 {
        self.buses[group as usize].volume
    }

    /// Changes that.
    pub fn set_group_volume(&mut self, group: Group, volume: f32) {
        let bus = &mut self.buses[group as usize];
        bus.volume = checked_volume(volume);
        bus.track.set_volume(decibels(bus.volume), over(GLIDE));
    }

    /// Holds a group's voices where they are, or lets them go on.
    pub fn set_group_paused(&mut self, group: Group, is_paused: bool) {
        let bus = &mut self.buses[group as usize];
        match (std::mem::replace(&mut bus.is_paused, is_paused), is_paused) {
            (false, true) => bus.track.pause(over(GLIDE)),
            (true, false) => bus.track.resume(over(GLIDE)),
            _ => {}
        }
    }

    /// Takes the high notes out of effects and ambience, as under water, or brings them back.
    pub fn set_muffled(&mut self, is_muffled: bool) {
        if std::mem::replace(&mut self.is_muffled, is_muffled) != is_muffled {
            let mix = if is_muffled { Mix::WET } else { Mix::DRY };
            let mufflers = self.buses.iter_mut().flat_map(|bus| &mut bus.muffler);
            mufflers.for_each(|filter| filter.set_mix(mix, over(MUFFLING_TIME)));
        }
    }

    /// Whether it goes anywhere just now: to a device, or into a buffer.
    pub fn is_heard(&mut self) -> bool {
        self.manager.backend_mut().is_heard()
    }

    /// Call it once a frame. While there is no device, it moves the voices on by so many seconds, up to 10.
    pub fn advance(&mut self, seconds: f64) {
        self.manager.backend_mut().pass_time(seconds);
    }

    /// Fills `frames` with what the left and right ears hear next. Unless it is [buffered](Self::buffered), that is
    /// silence. A streamed sound has gaps if it is mixed faster than its thread decodes it.
    pub fn mix(&mut self, frames: &mut [[f32; 2]]) {
        self.manager.backend_mut().mix(frames.as_flattened_mut());
    }
}

impl std::fmt::Debug for Audio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Audio").field("voices", &self.voice_count()).finish_non_exhaustive()
    }
}
