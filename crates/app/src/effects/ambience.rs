//! What a place sounds like at an hour: wind, leaves, rain, water, birds and crickets.

use std::f64::consts::TAU;
use std::task::Poll;

use nalgebra::{Point3, Vector3};
use upland_audio::{Audio, Group, Playback, VoiceId};
use upland_heightfield::{Area, Ground};
use upland_look::Weather;
use upland_scene::Daylight;
use upland_world::features::{BuiltInSound, EmitterKind, Features, Support};
use upland_world::{Sampling, World};

use super::{Random, bank, built_in_sound};
use crate::Studio;

/// Seconds: between looks round the listener, and in which a loop makes most of a change.
const SURVEY_INTERVAL: f64 = 0.4;
const EASING: f64 = 0.6;

/// A loop that is quieter than this is not played.
const INAUDIBLE: f64 = 0.004;

/// Metres: between the points at which trees are looked for, and above the ground at which what lives there is half
/// as loud.
const TREE_SPACING: f64 = 22.0;
const NEAR_GROUND: f64 = 35.0;

/// Metres at which each can no longer be heard.
const SEA_RANGE: f64 = 220.0;
const LAKE_RANGE: f64 = 40.0;
const RIVER_RANGE: f64 = 130.0;
const BIRD_RANGE: f64 = 140.0;

/// Calls in a second, in a thick wood. Birds sing twice as often at dawn.
const SONG_RATE: f64 = 0.55;
const HOOT_RATE: f64 = 0.035;

/// Where and when the world is heard.
pub(super) struct Listener<'a> {
    pub(super) world: &'a World,
    pub(super) position: Point3<f64>,
    pub(super) hour: f64,
    /// The sun's height, from −1 to 1.
    sun: f64,
    /// 1 is a breeze.
    wind: f64,
    weather: Weather,
}

impl<'a> Listener<'a> {
    pub(super) fn new(studio: &Studio, world: &'a World, position: Point3<f64>) -> Self {
        let hour = studio.style().hour;
        let daylight = studio.scene.daylight.as_ref();
        let sun = daylight.map_or_else(|| Daylight::at_hour(hour).sun.y, |daylight| daylight.sun.y);
        let wind = daylight.map_or(world.settings().view.wind, |daylight| daylight.wind);
        Self {
            world,
            position,
            hour: hour.into(),
            sun: sun.into(),
            wind: f64::from(wind).clamp(0.0, 4.0),
            weather: studio.weather(),
        }
    }

    /// From tiles with samples about so many metres apart, if they are loaded.
    fn ground(&self, [x, z]: [f64; 2], spacing: f64) -> Option<Ground> {
        let terrain = self.world.terrain();
        let layout = terrain.layout();
        let key = layout.tile_at(layout.level_with_spacing(spacing).min(layout.root().level), x, z)?;
        let Poll::Ready(Ok(tile)) = terrain.poll_tile(key, 1.0) else { return None };
        tile.ground_at(x, z)
    }

    /// The amount of one kind of weather that falls here.
    fn weather(&self, features: &Features, kind: EmitterKind, counts: impl Fn(bool) -> bool) -> f64 {
        let here = self.position.xz().into();
        let emitters = features.emitters_reaching(Area::around(self.position.x, self.position.z, 0.0));
        let falling =
            emitters.iter().map(|emitter| &emitter.settings).filter(|own| own.kind == kind && counts(own.audible));
        let everywhere = if kind == EmitterKind::Rain { self.weather.rain } else { self.weather.snow };
        falling.map(|emitter| emitter.amount * emitter.presence_at(here)).sum::<f64>() + f64::from(everywhere)
    }
}

#[derive(Default)]
pub(super) struct Ambience {
    wind: Loop,
    leaves: Loop,
    rain: Loop,
    crickets: Loop,
    sea: Loop,
    lake: Loop,
    river: Loop,
    /// Seconds.
    until_survey: f64,
}

/// A voice that eases towards what is wanted of it.
#[derive(Default)]
struct Loop {
    wanted: Option<Playback>,
    now: Option<(VoiceId, Playback)>,
}

impl Ambience {
    fn loops(&mut self) -> [(&mut Loop, BuiltInSound); 7] {
        [
            (&mut self.wind, BuiltInSound::Wind),
            (&mut self.leaves, BuiltInSound::Leaves),
            (&mut self.rain, BuiltInSound::Rain),
            (&mut self.crickets, BuiltInSound::Crickets),
            (&mut self.sea, BuiltInSound::Surf),
            (&mut self.lake, BuiltInSound::Surf),
            (&mut self.river, BuiltInSound::Stream),
        ]
    }

    pub(super) fn stop(&mut self, audio: &mut Audio) {
        let voices = self.loops().into_iter().filter_map(|(own, _)| own.now.take());
        voices.for_each(|(voice, _)| audio.stop(voice, EASING));
    }

    /// Rain is heard even if the rest is not `natural`, since the world asks for it.
    pub(super) fn advance(
        &mut self,
        audio: &mut Audio,
        listener: &Listener,
        natural: bool,
        seconds: f64,
        random: &mut Random,
    ) {
        self.until_survey -= seconds;
        if self.until_survey <= 0.0 {
            self.until_survey = SURVEY_INTERVAL;
            let features = listener.world.features();
            self.loops().into_iter().for_each(|(own, _)| own.wanted = None);
            self.rain.wanted =
                all_round(0.7 * listener.weather(&features, EmitterKind::Rain, |is_audible| is_audible).sqrt());
            if natural {
                self.survey_land(audio, listener, &features, random);
                self.survey_water(listener, &features);
            }
        }
        self.loops().into_iter().for_each(|(own, sound)| own.advance(audio, sound, seconds));
    }

    fn survey_land(&mut self, audio: &mut Audio, listener: &Listener, features: &Features, random: &mut Random) {
        let Listener { world, position, .. } = *listener;
        let [lowest, highest] = world.provenance().height_span.map(f64::from);
        let lowest = world.water_level().map_or(lowest, |sea| sea.max(lowest));
        let altitude = ((position.y - lowest) / (highest - lowest).max(600.0)).clamp(0.0, 1.0);
        let ground = listener.ground(position.xz().into(), TREE_SPACING / 2.0);
        let nearness =
            ground.map_or(0.0, |ground| (1.0 + ((position.y - ground.height) / NEAR_GROUND).powi(2)).recip());
        let trees = trees_round(listener);
        let cover = trees.iter().map(|(_, cover)| cover).sum::<f64>() / 9.0 * nearness;

        let strength = listener.wind.powf(0.8);
        let exposure = (0.16 + 0.5 * altitude + 0.25 * (1.0 - nearness)) * (1.0 - 0.6 * cover);
        self.wind.wanted =
            all_round(strength * exposure).map(|wind| wind.with_pitch(0.85 + 0.15 * listener.wind as f32));
        self.leaves.wanted = all_round(0.3 * strength * cover);

        let weather = [EmitterKind::Rain, EmitterKind::Snow].map(|kind| listener.weather(features, kind, |_| true));
        let fairness = (1.0 - 1.5 * weather.iter().sum::<f64>()).max(0.0);
        let day = (listener.sun / 0.12 + 1.0).clamp(0.0, 1.0);
        let is_dry = ground.is_some_and(|ground| features.water_at(position.xz().into(), ground.height).is_none());
        let warmth = if is_dry { (1.0 - 1.5 * altitude).max(0.0) } else { 0.0 };
        self.crickets.wanted = all_round(0.45 * (1.0 - day) * fairness * warmth * nearness);

        let chorus = if listener.hour < 12.0 && listener.sun < 0.3 { 2.0 } else { 1.0 };
        let Some(&(tree, thickness)) = trees.get(random.below(9)) else { return };
        let chance = SURVEY_INTERVAL * thickness * fairness * nearness;
        let lot = random.between(0.0, 1.0);
        let sound = if lot < chance * SONG_RATE * chorus * day {
            let songs = bank::songs();
            songs[random.below(songs.len())].clone()
        } else if lot < chance * HOOT_RATE * (1.0 - day) {
            built_in_sound(BuiltInSound::Owl)
        } else {
            return;
        };
        let perch =
            tree + Vector3::new(random.between(-11.0, 11.0), random.between(5.0, 12.0), random.between(-11.0, 11.0));
        let call = Playback::at(perch).in_group(Group::Ambience).with_range(BIRD_RANGE);
        let volume = random.between(0.15, 0.45) as f32;
        audio.play(&sound, call.with_volume(volume).with_pitch(random.between(0.93, 1.07) as f32));
    }

    fn survey_water(&mut self, listener: &Listener, features: &Features) {
        let position = listener.position;
        let waves = 0.6 + 0.4 * listener.wind.min(2.5);
        let lapping = |shore: Point3<f64>, range: f64, volume: f64| {
            Playback::at(shore).with_range(range).with_volume((volume * waves) as f32)
        };
        if let Some(level) = listener.world.water_level() {
            let shore = nearest_shore(listener, SEA_RANGE, |_, ground| (ground < level).then_some(level));
            self.sea.wanted = shore.map(|shore| lapping(shore, SEA_RANGE, 0.8));
        }
        let lakes = features.lakes_in(Area::around(position.x, position.z, LAKE_RANGE));
        if !lakes.is_empty() {
            let level_at = |place, ground| {
                lakes.iter().find(|lake| lake.level() > ground && lake.covers(place)).map(|lake| lake.level())
            };
            let shore = nearest_shore(listener, LAKE_RANGE, level_at);
            self.lake.wanted = shore.map(|shore| lapping(shore, LAKE_RANGE, 0.22).with_pitch(1.7));
        }

        let rivers = features.rivers_in(Area::around(position.x, position.z, RIVER_RANGE));
        let stations = rivers.iter().flat_map(|river| {
            let stations = river.stations().iter().take(river.stations().len().saturating_sub(1)).enumerate();
            stations.filter(|(_, station)| station.support != Support::Span).map(move |(at, station)| {
                let [x, z] = station.position;
                let range = (40.0 + 4.0 * river.width() + 15.0 * river.speed(at)).min(RIVER_RANGE);
                let playback = Playback::at([x, station.height, z]).with_volume(0.35 + 0.25 * river.speed(at) as f32);
                let pitch = (6.0 / river.width()).powf(0.12) as f32;
                (
                    (Point3::new(x, station.height, z) - position).norm() / range,
                    playback.with_range(range).with_pitch(pitch),
                )
            })
        });
        let nearest = stations.min_by(|a, b| a.0.total_cmp(&b.0));
        self.river.wanted = nearest.filter(|(remoteness, _)| *remoteness < 1.0).map(|(_, playback)| playback);
    }
}

fn all_round(volume: f64) -> Option<Playback> {
    (volume > INAUDIBLE).then(|| Playback::default().with_volume(volume.min(2.0) as f32))
}

/// Points of the ground in a square of nine round the listener, and how much of each is under trees.
fn trees_round(listener: &Listener) -> Vec<(Point3<f64>, f64)> {
    let first = [listener.position.x - TREE_SPACING, listener.position.z - TREE_SPACING];
    let grid = Sampling { first, spacing: [TREE_SPACING; 2], size: [3, 3], heights: &[], steepness: &[] };
    let grounds: Vec<Option<Ground>> = grid.points().map(|point| listener.ground(point, TREE_SPACING / 2.0)).collect();
    let of_each = |value: fn(&Ground) -> f64| {
        Vec::from_iter(grounds.iter().map(|ground| ground.as_ref().map_or(0.0, value) as f32))
    };
    let heights = of_each(|ground| ground.height);
    let steepness = of_each(Ground::steepness);
    let covers = listener.world.tree_cover(&Sampling { heights: &heights, steepness: &steepness, ..grid });
    let found = grid.points().zip(&grounds).zip(covers);
    found
        .filter_map(|(([x, z], ground), cover)| Some((Point3::new(x, ground.as_ref()?.height, z), cover.into())))
        .collect()
}

/// About the nearest point where land meets the water that `level_at` gives for a place and its ground's height.
fn nearest_shore(
    listener: &Listener,
    range: f64,
    level_at: impl Fn([f64; 2], f64) -> Option<f64>,
) -> Option<Point3<f64>> {
    const DIRECTIONS: u8 = 12;
    const RINGS: u8 = 10;
    let centre = listener.position;
    let water_at = |place: [f64; 2], spacing: f64| Some(level_at(place, listener.ground(place, spacing)?.height));
    let here = water_at(centre.xz().into(), 2.0)?;
    (1..=RINGS).find_map(|ring| {
        let radius = range * (f64::from(ring) / f64::from(RINGS)).powi(2);
        let across = (0..DIRECTIONS).filter_map(|step| {
            let (sine, cosine) = (f64::from(step) / f64::from(DIRECTIONS) * TAU).sin_cos();
            let there = water_at([centre.x + radius * cosine, centre.z + radius * sine], (radius / 8.0).max(2.0))?;
            Some((Vector3::new(cosine, 0.0, sine), here.xor(there)?))
        });
        let (way, level) = across.reduce(|(sum, level), (way, _)| (sum + way, level))?;
        let way = way.try_normalize(1e-6).unwrap_or_default();
        Some(Point3::new(centre.x, level, centre.z) + way * radius)
    })
}

impl Loop {
    fn advance(&mut self, audio: &mut Audio, sound: BuiltInSound, seconds: f64) {
        self.now.take_if(|(voice, _)| !audio.is_playing(*voice));
        let Some(wanted) = self.wanted else {
            return self.now.take().into_iter().for_each(|(voice, _)| audio.stop(voice, 3.0 * EASING));
        };
        // A voice's range cannot change, so another river takes a new one.
        if let Some((voice, _)) = self.now.take_if(|(_, now)| (now.range / wanted.range).ln().abs() > 0.3) {
            audio.stop(voice, 2.0 * EASING);
        }
        let (voice, now) = self.now.get_or_insert_with(|| {
            let playback = wanted.looped().in_group(Group::Ambience).fading_in(2.0 * EASING);
            (audio.play(&built_in_sound(sound), playback), playback)
        });
        let share = 1.0 - (-seconds / EASING).exp();
        now.volume += (wanted.volume - now.volume) * share as f32;
        now.pitch += (wanted.pitch - now.pitch) * share as f32;
        now.position = now.position.zip(wanted.position).map(|(own, wanted)| own.lerp(&wanted, share));
        audio.set_volume(*voice, now.volume);
        audio.set_pitch(*voice, now.pitch);
        now.position.inspect(|&position| audio.set_position(*voice, position));
    }
}
