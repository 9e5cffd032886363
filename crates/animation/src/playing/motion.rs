//! A clip, or several that are blended by a parameter.

use std::sync::Arc;

use upland_model::{Clip, SkeletonPose};

/// Two neighbours of a sorted list, and how far it is from the first to the second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mix {
    pub(crate) first: usize,
    pub(crate) second: usize,
    pub(crate) share: f32,
}

impl Mix {
    /// Where `value` lies in a list that is not empty. Past either end, it is that end.
    pub(crate) fn at<T>(value: f32, list: &[T], value_of: impl Fn(&T) -> f32) -> Self {
        let next = list.partition_point(|entry| value_of(entry) <= value);
        let first = next.saturating_sub(1);
        if next == 0 || next == list.len() {
            return Self { first, second: first, share: 0.0 };
        }
        let [from, to] = [first, next].map(|at| value_of(&list[at]));
        Self { first, second: next, share: (value - from) / (to - from) }
    }

    /// Blends a number that each entry has.
    pub(crate) fn of(self, number_of: impl Fn(usize) -> f32) -> f32 {
        number_of(self.first) + (number_of(self.second) - number_of(self.first)) * self.share
    }

    pub(crate) fn heavier(self) -> usize {
        if self.share < 0.5 { self.first } else { self.second }
    }

    /// Blends the poses that `sample` lays over `pose` for each entry.
    pub(crate) fn pose(
        self,
        pose: &mut SkeletonPose,
        spare: &mut SkeletonPose,
        sample: impl Fn(usize, &mut SkeletonPose),
    ) {
        if self.share == 0.0 {
            return sample(self.first, pose);
        }
        spare.copy_from(pose);
        sample(self.first, pose);
        sample(self.second, spare);
        pose.blend(spare, self.share);
    }
}

/// What a layer plays: a clip, or a blend of several. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Motion {
    /// Each with its value of the parameter, least first. There is at least one.
    clips: Arc<[(f32, Arc<Clip>)]>,
}

impl Motion {
    /// Clips that each belong to a value of the layer's [parameter](crate::Layer::parameter), such as a pace. Between
    /// two values, their clips are blended, and are stretched to one length so that they stay in step.
    ///
    /// Values that are not finite are left out. `None` if no clip is left.
    pub fn blend<'a>(clips: impl IntoIterator<Item = (f32, &'a Arc<Clip>)>) -> Option<Self> {
        let sound = clips.into_iter().filter(|(value, _)| value.is_finite());
        let mut clips: Vec<_> = sound.map(|(value, clip)| (value, Arc::clone(clip))).collect();
        clips.sort_by(|a, b| a.0.total_cmp(&b.0));
        (!clips.is_empty()).then(|| Self { clips: clips.into() })
    }

    pub(super) fn mix(&self, parameter: f32) -> Mix {
        Mix::at(parameter, &self.clips, |(value, _)| *value)
    }

    pub(super) fn clip(&self, number: usize) -> &Arc<Clip> {
        &self.clips[number].1
    }

    /// Seconds, at a value of the parameter.
    pub fn duration(&self, parameter: f32) -> f32 {
        self.mix(parameter).of(|number| self.clip(number).duration())
    }
}

/// Motions are equal if they have the very same clips, at the same values.
impl PartialEq for Motion {
    fn eq(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|motion| motion.clips.iter().map(|(at, clip)| (at, Arc::as_ptr(clip))));
        own.eq(theirs)
    }
}

impl From<Arc<Clip>> for Motion {
    fn from(clip: Arc<Clip>) -> Self {
        Self { clips: Arc::new([(0.0, clip)]) }
    }
}

impl From<&Arc<Clip>> for Motion {
    fn from(clip: &Arc<Clip>) -> Self {
        Arc::clone(clip).into()
    }
}

impl From<Clip> for Motion {
    fn from(clip: Clip) -> Self {
        Arc::new(clip).into()
    }
}

impl From<&Self> for Motion {
    fn from(motion: &Self) -> Self {
        motion.clone()
    }
}
