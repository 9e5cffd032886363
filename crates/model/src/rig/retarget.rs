//! Moving a clip to another skeleton whose bones have the same names.

use std::collections::HashMap;

use nalgebra::Vector3;

use super::skeleton::plain;
use super::{BoneId, Channel, Clip, Skeleton, Track};
use crate::Error;

/// A translation that strays from its rest by less than this share of its length only restates the bone's length.
const STILL: f32 = 1e-3;

impl Clip {
    /// This clip, which was made for the skeleton `from`, for the bones of the same names in `to`.
    ///
    /// Those bones must have their axes alike, as all of Mixamo's do. They keep their own lengths, and what travels,
    /// such as the hips, goes as much farther as the skeleton is larger.
    ///
    /// # Errors
    ///
    /// If it moves no bone that both have.
    pub fn retargeted(&self, from: &Skeleton, to: &Skeleton) -> Result<Self, Error> {
        let partners = partners(from, to);
        let growth = growth(from, to, &partners);
        let moved = |track: &Track| {
            let source = from.bones().get(track.bone.index())?;
            let bone = partners[track.bone.index()]?;
            let channel = match &track.channel {
                Channel::Translation(keys) => {
                    let rest = source.rest.translation;
                    let moves = keys.values().iter().any(|value| (value - rest).norm() > STILL * rest.norm());
                    Channel::Translation(moves.then(|| keys.scaled(growth, Vector3::zeros()))?)
                }
                Channel::MorphWeight(target, keys) => {
                    let names = &to.bones()[bone.index()].morph_names;
                    let named =
                        source.morph_names.get(*target).and_then(|name| names.iter().position(|own| own == name));
                    Channel::MorphWeight(named.unwrap_or(*target), keys.clone())
                }
                other => other.clone(),
            };
            Some(Track { bone, channel })
        };
        let tracks: Vec<Track> = self.tracks().iter().filter_map(moved).collect();
        if tracks.is_empty() { Err(Error::OtherSkeleton(self.name().into())) } else { Ok(self.with_tracks(tracks)) }
    }
}

/// For each bone of `from`, the first of `to` with its name.
fn partners(from: &Skeleton, to: &Skeleton) -> Vec<Option<BoneId>> {
    let named = to.ids().rev().map(|id| (to.bones()[id.index()].name.as_str(), id));
    let exact: HashMap<&str, BoneId> = named.filter(|(name, _)| !name.is_empty()).collect();
    let mut loose: HashMap<String, BoneId> = HashMap::new();
    for (name, &id) in &exact {
        loose.entry(plain(name)).and_modify(|first| *first = id.min(*first)).or_insert(id);
    }
    from.bones().iter().map(|bone| exact.get(bone.name.as_str()).or(loose.get(&plain(&bone.name))).copied()).collect()
}

/// How many times as long the bones of `to` are: the median.
fn growth(from: &Skeleton, to: &Skeleton, partners: &[Option<BoneId>]) -> f32 {
    let ratios = from.bones().iter().zip(partners).filter_map(|(bone, partner)| {
        Some(to.bones()[(*partner)?.index()].rest.translation.norm() / bone.rest.translation.norm())
    });
    let mut ratios: Vec<f32> = ratios.filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f32::total_cmp);
    ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
}
