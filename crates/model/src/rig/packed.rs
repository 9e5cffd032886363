//! A clip's linear tracks, laid out to be sampled four bones at a time.
//!
//! The tracks of four neighbouring bones get a key wherever any of them has one, which changes no curve and takes at
//! most four times the keys. Those that then have the same times share one search for the key in force. Unlike
//! ozz-animation's, sampling keeps no cursor, so it costs the same backwards or at random.

use std::collections::{BTreeMap, HashMap};

use glam::{BVec4A, Vec4};
use nalgebra::Vector4;

use super::pose::{LANES, Quad, set_lane, slerp};
use super::{Animatable, Channel, Interpolation, Keyframes, Track};

/// One property of the bones of a quad, with `N` parts.
#[derive(Clone, Debug)]
struct Curve<const N: usize> {
    quad: usize,
    /// Which of the bones have a track.
    lanes: BVec4A,
    /// One for each time of its timeline.
    keys: Vec<[Vec4; N]>,
}

/// The curves that have keys at the same times.
#[derive(Clone, Debug, Default)]
struct Timeline {
    /// Strictly increasing.
    times: Vec<f32>,
    /// On average.
    keys_per_second: f32,
    translations: Vec<Curve<3>>,
    rotations: Vec<Curve<4>>,
    scales: Vec<Curve<3>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    timelines: Vec<Timeline>,
}

/// The tracks of one property, by quad and lane.
type Gathered<'a, T> = BTreeMap<usize, [Option<&'a Keyframes<T>>; LANES]>;

/// Whether the track can be packed. If so, it is added.
fn gather<'a, T: Animatable>(gathered: &mut Gathered<'a, T>, bone: usize, keys: &'a Keyframes<T>) -> bool {
    let is_unbroken = keys.interpolation() == Interpolation::Linear && keys.times().is_sorted_by(|a, b| a < b);
    let fits = is_unbroken || keys.is_constant();
    if fits {
        gathered.entry(bone / LANES).or_default()[bone % LANES] = Some(keys);
    }
    fits
}

impl Packed {
    /// Also gives the numbers of the tracks that it leaves out.
    pub(super) fn of(tracks: &[Track]) -> (Self, Vec<usize>) {
        let mut translations = Gathered::new();
        let mut rotations = Gathered::new();
        let mut scales = Gathered::new();
        let mut loose = Vec::new();
        for (number, Track { bone, channel }) in tracks.iter().enumerate() {
            let is_packed = match channel {
                Channel::Translation(keys) => gather(&mut translations, bone.index(), keys),
                Channel::Rotation(keys) => gather(&mut rotations, bone.index(), keys),
                Channel::Scale(keys) => gather(&mut scales, bone.index(), keys),
                Channel::MorphWeight(..) => false,
            };
            loose.extend((!is_packed).then_some(number));
        }
        let mut packed = Self::default();
        let mut known = HashMap::new();
        packed.add(&translations, &mut known, |timeline| &mut timeline.translations);
        packed.add(&rotations, &mut known, |timeline| &mut timeline.rotations);
        packed.add(&scales, &mut known, |timeline| &mut timeline.scales);
        (packed, loose)
    }

    /// `known` finds a timeline by the bits of its times.
    fn add<T: Animatable, const N: usize>(
        &mut self,
        gathered: &Gathered<T>,
        known: &mut HashMap<Vec<u32>, usize>,
        curves_of: fn(&mut Timeline) -> &mut Vec<Curve<N>>,
    ) {
        for (&quad, tracks) in gathered {
            let moving = tracks.iter().flatten().filter(|keys| !keys.is_constant());
            let mut times: Vec<f32> = moving.flat_map(|keys| keys.times()).copied().collect();
            times.sort_by(f32::total_cmp);
            times.dedup();
            times.resize(times.len().max(1), 0.0);
            let key_at = |&time: &f32| {
                let mut key = [Vec4::ZERO; N];
                for (lane, keys) in tracks.iter().enumerate() {
                    let parts = keys.map_or(Vector4::w(), |keys| keys.sample(time).to_parts());
                    set_lane(&mut key, lane, std::array::from_fn(|part| parts[part] as f32));
                }
                key
            };
            let lanes = BVec4A::from_array(tracks.map(|keys| keys.is_some()));
            let curve = Curve { quad, lanes, keys: times.iter().map(key_at).collect() };
            let at = *known.entry(times.iter().map(|time| time.to_bits()).collect()).or_insert(self.timelines.len());
            if at == self.timelines.len() {
                let keys_per_second = (times.len() - 1) as f32 / (times[times.len() - 1] - times[0]);
                self.timelines.push(Timeline { times, keys_per_second, ..Timeline::default() });
            }
            curves_of(&mut self.timelines[at]).push(curve);
        }
    }

    pub(super) fn sample(&self, time: f32, quads: &mut [Quad]) {
        for timeline in &self.timelines {
            let (key, share) = timeline.locate(time);
            sample_curves(&timeline.translations, key, share, quads, lerp, |quad| &mut quad.translation);
            sample_curves(&timeline.rotations, key, share, quads, slerp, |quad| &mut quad.rotation);
            sample_curves(&timeline.scales, key, share, quads, lerp, |quad| &mut quad.scale);
        }
    }
}

impl Timeline {
    /// The key in force, and how far it is to the next, if there is one.
    #[inline(always)]
    fn locate(&self, time: f32) -> (usize, Option<Vec4>) {
        // Most clips have evenly spaced keys.
        let mut key = ((time - self.times[0]) * self.keys_per_second) as u32 as usize;
        if !matches!(self.times.get(key..key + 2), Some(&[from, to]) if from <= time && time < to) {
            let next = self.times.partition_point(|&own| own <= time);
            key = next.saturating_sub(1);
            if next == 0 || next == self.times.len() {
                return (key, None);
            }
        }
        (key, Some(Vec4::splat((time - self.times[key]) / (self.times[key + 1] - self.times[key]))))
    }
}

#[inline(always)]
fn lerp(from: &[Vec4; 3], to: &[Vec4; 3], share: Vec4) -> [Vec4; 3] {
    let part = |axis: usize| from[axis] + (to[axis] - from[axis]) * share;
    [part(0), part(1), part(2)]
}

#[inline(always)]
fn sample_curves<const N: usize>(
    curves: &[Curve<N>],
    key: usize,
    share: Option<Vec4>,
    quads: &mut [Quad],
    mix: impl Fn(&[Vec4; N], &[Vec4; N], Vec4) -> [Vec4; N],
    property_of: impl Fn(&mut Quad) -> &mut [Vec4; N],
) {
    for curve in curves {
        let Some(quad) = quads.get_mut(curve.quad) else { continue };
        let value = match share {
            Some(share) => mix(&curve.keys[key], &curve.keys[key + 1], share),
            None => curve.keys[key],
        };
        for (own, value) in property_of(quad).iter_mut().zip(&value) {
            *own = Vec4::select(curve.lanes, *value, *own);
        }
    }
}
