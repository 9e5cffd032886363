//! A glTF file's animations, as clips.

use nalgebra::Vector4;
use upland_model::{Animatable, Channel, Clip, Keyframes, Track};

use super::accessor::Integers;
use super::document::{self, Animation, Interpolation, Property, Rigging};
use super::skeleton::Bones;
use super::{Reader, damaged};
use crate::Error;

pub(super) fn clips(reader: &Reader, rigging: &Rigging, bones: &Bones) -> Result<Vec<Clip>, Error> {
    let clip = |(number, animation): (usize, &Animation)| {
        let name = animation.name.as_deref().unwrap_or_default();
        let mut all = Vec::new();
        for (at, channel) in animation.channels.iter().enumerate() {
            all.extend(tracks(reader, animation, channel, bones).map_err(|error| match error {
                Error::Damaged { cause, .. } => {
                    damaged(format!("in channel {at} of clip {number} `{}`, {cause}", name.escape_debug()))
                }
                other => other,
            })?);
        }
        Ok(Clip::new(name, all))
    };
    rigging.animations.iter().enumerate().map(clip).collect()
}

/// One, or one for each morph target. There are none for a channel that only an extension understands.
fn tracks(
    reader: &Reader,
    animation: &Animation,
    channel: &document::Channel,
    bones: &Bones,
) -> Result<Vec<Track>, Error> {
    let Some(node) = channel.target.node else { return Ok(Vec::new()) };
    let bone = *bones.of_node.get(node).ok_or_else(|| damaged(format!("node {node} is not there")))?;
    let width = match channel.target.path {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::Weights => bones.skeleton.bones()[bone.index()].morph_weights.len(),
        Property::Other => 0,
    };
    if width == 0 {
        return Ok(Vec::new());
    }
    let sampler = animation.samplers.get(channel.sampler).ok_or_else(|| damaged("its sampler is not there"))?;
    let times = reader.numbers(&reader.accessor(sampler.input)?, Integers::AsDeclared)?;
    let numbers = reader.numbers(&reader.accessor(sampler.output)?, Integers::AsDeclared)?;
    let per_key = if sampler.interpolation == Interpolation::CubicSpline { 3 * width } else { width };
    if numbers.len() != times.len() * per_key {
        let keys = times.len();
        return Err(damaged(format!("{keys} keys have {} numbers, and not {per_key} each", numbers.len())));
    }
    // They are kept as they are, and also packed for sampling.
    reader.spend(4 * numbers.len())?;
    let samples = Samples { interpolation: sampler.interpolation, times, numbers, width };
    let channels = match channel.target.path {
        Property::Translation => vec![Channel::Translation(samples.keyframes(0..width)?)],
        Property::Rotation => vec![Channel::Rotation(samples.keyframes(0..width)?)],
        Property::Scale => vec![Channel::Scale(samples.keyframes(0..width)?)],
        Property::Weights | Property::Other => {
            let weight = |target: usize| Ok(Channel::MorphWeight(target, samples.keyframes(target..target + 1)?));
            (0..width).map(weight).collect::<Result<_, Error>>()?
        }
    };
    Ok(channels.into_iter().map(|channel| Track { bone, channel }).collect())
}

/// A sampler's numbers. A cubic one has three rows for each key: the slope in, the value, and the slope out.
struct Samples {
    interpolation: Interpolation,
    times: Vec<f32>,
    numbers: Vec<f32>,
    /// Of a row.
    width: usize,
}

impl Samples {
    fn keyframes<T: Animatable>(&self, columns: std::ops::Range<usize>) -> Result<Keyframes<T>, Error> {
        if !self.numbers.chunks(self.width).flat_map(|row| &row[columns.clone()]).all(|number| number.is_finite()) {
            return Err(damaged("a key is not finite"));
        }
        let row = |row: usize| {
            let own = self.numbers[row * self.width..][columns.clone()].iter().map(|&number| f64::from(number));
            Vector4::from_iterator(own.chain(std::iter::repeat(0.0)))
        };
        let keys = |rows: usize| {
            self.times.iter().enumerate().map(move |(key, &time)| (time, T::from_parts(row(key * rows + rows / 2))))
        };
        let keyframes = match self.interpolation {
            Interpolation::Step => Keyframes::step(keys(1)),
            Interpolation::Linear => Keyframes::linear(keys(1)),
            Interpolation::CubicSpline => {
                Keyframes::cubic(keys(3), (0..self.times.len()).map(|key| [row(3 * key), row(3 * key + 2)]).collect())
            }
        };
        keyframes.map_err(damaged)
    }
}
