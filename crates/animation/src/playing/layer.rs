//! One motion after another, with cross-fades between.

use std::sync::Arc;

use upland_model::{Clip, SkeletonPose};

use super::root_motion::Travel;
use super::{BoneMask, Motion, RootMotion, Scratch};
use crate::eased;

/// Fades that can be under way at once. Past this, the oldest motion is dropped.
const MOST_PLAYBACKS: usize = 8;

/// The most cycles of a clip in one advance whose events and travel are counted.
pub(super) const MOST_CYCLES: f64 = 64.0;

/// What happens at a motion's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It starts again.
    Loop,
    /// Its last pose holds.
    Hold,
    /// It fades to what is under its layer, as fast as it faded in.
    FadeOut,
}

/// How to play a motion. The default loops, at its own speed, after a fade of 0.2 s.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Its own seconds to each second. Below 0 it plays backwards, from its end.
    pub speed: f32,
    /// Seconds over which it takes the place of what was playing.
    pub fade: f32,
    /// The share of it to skip, from 0 to 1.
    pub phase: f32,
    /// What happens at its end.
    pub ending: Ending,
}

impl Default for Play {
    fn default() -> Self {
        Self { speed: 1.0, fade: 0.2, phase: 0.0, ending: Ending::Loop }
    }
}

impl Play {
    /// Over and over.
    pub fn looping() -> Self {
        Self::default()
    }

    /// Once, and then its last pose holds.
    pub fn once() -> Self {
        Self { ending: Ending::Hold, ..Self::default() }
    }

    /// Once, and then it fades away, as a wave over a walk does.
    pub fn gesture() -> Self {
        Self { ending: Ending::FadeOut, ..Self::default() }
    }

    /// At this speed.
    pub fn at_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// With a fade of so many seconds.
    pub fn fading(self, fade: f32) -> Self {
        Self { fade, ..self }
    }

    /// Skipping this share of it.
    pub fn skipping(self, phase: f32) -> Self {
        Self { phase, ..self }
    }
}

#[derive(Clone, Debug)]
struct Playback {
    /// `None` shows what is under the layer.
    motion: Option<Motion>,
    play: Play,
    /// Cycles since the motion's start, before and after the last advance.
    span: [f64; 2],
    /// How far its fade has gone, from 0 to 1.
    faded_in: f32,
}

impl Playback {
    fn new(motion: Option<Motion>, play: Play) -> Self {
        let skipped = if play.phase > 0.0 { f64::from(play.phase.min(1.0)) } else { 0.0 };
        let start = if play.speed < 0.0 { 1.0 - skipped } else { skipped };
        Self { motion, play, span: [start; 2], faded_in: if play.fade > 0.0 { 0.0 } else { 1.0 } }
    }

    /// From 0 to 1 through the motion.
    fn phase(&self) -> f32 {
        (if self.play.ending == Ending::Loop { self.span[1].rem_euclid(1.0) } else { self.span[1] }) as f32
    }

    /// The share of the motion that is still to come, unless it loops.
    fn left(&self) -> Option<f32> {
        let left = if self.play.speed < 0.0 { self.phase() } else { 1.0 - self.phase() };
        (self.play.ending != Ending::Loop).then_some(left)
    }

    fn advance(&mut self, seconds: f64, parameter: f32) {
        self.faded_in = (self.faded_in + seconds as f32 / self.play.fade.max(1e-9)).min(1.0);
        let duration = self.motion.as_ref().map_or(0.0, |motion| motion.duration(parameter));
        let cycles = f64::from(self.play.speed) * seconds / f64::from(duration.max(f32::MIN_POSITIVE));
        let from = self.span[1];
        self.span = match self.play.ending {
            _ if !cycles.is_finite() => [from; 2],
            Ending::Loop if duration == 0.0 => [from; 2],
            Ending::Loop => [from.rem_euclid(1.0), from.rem_euclid(1.0) + cycles],
            _ => [from, (from + cycles).clamp(0.0, 1.0)],
        };
    }

    /// The events from where it was, up to but not at where it is. At its very end, those there count too.
    fn fire(&self, clip: &Arc<Clip>, fire: &mut impl FnMut(&Arc<Clip>, usize)) {
        let [from, to] = self.span;
        if from == to || clip.events().is_empty() {
            return;
        }
        let way = (to - from).signum();
        let reach = (to - from).abs().min(MOST_CYCLES);
        let has_ended = self.left() == Some(0.0);
        // An event at the very end of one cycle is at the start of the next.
        let laps = if self.play.ending == Ending::Loop { -1..reach as i32 + 2 } else { 0..1 };
        let count = clip.events().len();
        for lap in laps {
            for number in (0..count).map(|at| if way > 0.0 { at } else { count - 1 - at }) {
                let share = f64::from(clip.events()[number].time / clip.duration().max(f32::MIN_POSITIVE));
                let place = share + f64::from(lap) * way;
                let ahead = (place - from) * way;
                if ahead >= 0.0 && (ahead < reach && (to - place) * way > 0.0 || has_ended) {
                    fire(clip, number);
                }
            }
        }
    }
}

/// A row of motions, each of which fades in over the last.
#[derive(Clone, Debug)]
pub struct Layer {
    /// How much it shows over the layers under it, from 0 to 1.
    pub weight: f32,
    /// What [blends](Motion::blend) go by.
    pub parameter: f32,
    mask: Option<BoneMask>,
    /// Oldest first.
    playbacks: Vec<Playback>,
}

impl Layer {
    pub(super) fn new(mask: Option<BoneMask>) -> Self {
        Self { weight: 1.0, parameter: 0.0, mask, playbacks: Vec::new() }
    }

    /// Fades to a motion. If it is looping that one already, only the speed changes, so this can be called every
    /// frame. A fade that is under way goes on beneath the new one, so nothing pops.
    pub fn play(&mut self, motion: impl Into<Motion>, play: Play) {
        let motion = Some(motion.into());
        match self.playbacks.last_mut() {
            Some(last) if last.motion == motion && [last.play.ending, play.ending] == [Ending::Loop; 2] => {
                last.play.speed = play.speed;
            }
            _ => self.push(Playback::new(motion, play)),
        }
    }

    /// Fades out over so many seconds, to what is under it.
    pub fn stop(&mut self, fade: f32) {
        if self.motion().is_some() {
            self.push(Playback::new(None, Play::once().fading(fade)));
        }
    }

    fn push(&mut self, playback: Playback) {
        if self.playbacks.len() == MOST_PLAYBACKS {
            self.playbacks.remove(0);
            self.playbacks[0].faded_in = 1.0;
        }
        self.playbacks.push(playback);
    }

    /// What it is playing, or fading to.
    pub fn motion(&self) -> Option<&Motion> {
        self.playbacks.last()?.motion.as_ref()
    }

    /// How far through that it is, from 0 to 1.
    pub fn phase(&self) -> f32 {
        self.playbacks.last().map_or(0.0, Playback::phase)
    }

    /// Changes that motion's speed.
    pub fn set_speed(&mut self, speed: f32) {
        self.playbacks.last_mut().into_iter().for_each(|last| last.play.speed = speed);
    }

    /// Whether it has nothing to play, or has come to the end of a motion that does not loop.
    pub fn is_finished(&self) -> bool {
        self.playbacks.last().is_none_or(|last| last.motion.is_none() || last.left() == Some(0.0))
    }

    /// `fire` is given each event that is passed, by its clip and its number.
    pub(super) fn advance(&mut self, seconds: f64, mut fire: impl FnMut(&Arc<Clip>, usize)) {
        self.playbacks.iter_mut().for_each(|playback| playback.advance(seconds, self.parameter));
        let hidden = self.playbacks.iter().rposition(|playback| playback.faded_in == 1.0).unwrap_or(0);
        self.playbacks.drain(..hidden);
        if let [Playback { motion: None, .. }] = self.playbacks[..] {
            self.playbacks.clear();
        }
        let Some(newest @ Playback { motion: Some(motion), play, .. }) = self.playbacks.last() else { return };
        newest.fire(motion.clip(motion.mix(self.parameter).heavier()), &mut fire);
        if play.ending == Ending::FadeOut && newest.left() == Some(0.0) {
            self.stop(play.fade);
        }
    }

    /// In the last advance.
    pub(super) fn travel(&self, root: &RootMotion, spare: &mut SkeletonPose) -> Travel {
        self.playbacks.iter().fold(Travel::default(), |so_far, playback| {
            let own = playback.motion.as_ref().map_or(Travel::default(), |motion| {
                let mix = motion.mix(self.parameter);
                let [first, second] =
                    [mix.first, mix.second].map(|at| root.travel(motion.clip(at), playback.span, spare));
                first.blend(second, mix.share)
            });
            so_far.blend(own, eased(playback.faded_in))
        })
    }

    pub(super) fn pose_over(&self, pose: &mut SkeletonPose, root: Option<&RootMotion>, scratch: &mut Scratch) {
        if self.playbacks.is_empty() || self.weight <= 0.0 || self.weight.is_nan() {
            return;
        }
        let weight = self.weight.min(1.0);
        if let ([only], None) = (&self.playbacks[..], &self.mask)
            && only.faded_in * weight == 1.0
        {
            return self.sample(only, root, pose, &mut scratch.clip);
        }
        scratch.layer.copy_from(pose);
        for playback in &self.playbacks {
            scratch.motion.copy_from(pose);
            self.sample(playback, root, &mut scratch.motion, &mut scratch.clip);
            scratch.layer.blend(&scratch.motion, eased(playback.faded_in));
        }
        match &self.mask {
            Some(mask) => pose.blend_bones(&scratch.layer, |bone| weight * mask.weight(bone)),
            None => pose.blend(&scratch.layer, weight),
        }
    }

    fn sample(
        &self,
        playback: &Playback,
        root: Option<&RootMotion>,
        pose: &mut SkeletonPose,
        spare: &mut SkeletonPose,
    ) {
        let Some(motion) = &playback.motion else { return };
        motion.mix(self.parameter).pose(pose, spare, |number, pose| {
            let clip = motion.clip(number);
            let time = playback.phase() * clip.duration();
            match root {
                Some(root) => root.sample_on_the_spot(clip, time, pose),
                None => clip.sample(time, pose),
            }
        });
    }
}
