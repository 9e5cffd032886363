//! Bringing a running world up to date with its files, by operations.

use std::collections::{BTreeMap, HashMap, VecDeque};

use upland_features::{Change, Feature, FeatureId, Features, Kind, Operation};

use super::model_files;
use crate::stored::sounds::sound_files;
use crate::{Error, World};

impl World {
    /// Gives it the features of `newer`, which was opened from the same files since, by one operation. Features that
    /// are the same in both keep their ids, and nothing is made again where nothing has changed.
    ///
    /// Returns `None`, and changes nothing, if anything else differs: another setting, the heightmap, a map or any art.
    pub fn update_to(&self, newer: &Self) -> Result<Option<Change>, Error> {
        if !self.differs_only_in_features(newer) {
            return Ok(None);
        }
        let wanted = newer.features();
        for name in model_files(&wanted).into_iter().filter(|name| self.model(name).is_none()) {
            self.0.document.later_files().take_model(name, &newer.0.files);
        }
        for name in sound_files(&wanted).into_iter().filter(|name| self.sound(name).is_none()) {
            self.0.document.later_files().used.extend(newer.sound(name).map(|bytes| (name.into(), bytes)));
        }
        self.0.document.change(|features| Ok(features.apply(difference(features, &wanted))?)).map(Some)
    }

    fn differs_only_in_features(&self, newer: &Self) -> bool {
        let [own, theirs] = [self, newer].map(|world| {
            let mut settings = world.settings().clone();
            settings.set_features([]);
            settings.maps.iter_mut().for_each(|map| map.hide.clear());
            settings
        });
        let later = self.0.document.later_files();
        let is_unchanged =
            |(name, bytes)| self.0.files.used.get(name).or(later.used.get(name)).is_none_or(|old| old == bytes);
        own == theirs
            && !self.0.files.heightmap_stamps.is_empty()
            && self.0.files.heightmap_stamps == newer.0.files.heightmap_stamps
            && newer.0.files.used.iter().all(is_unchanged)
    }
}

/// The operation that turns `old` into `new`. What has changed is paired off in order, kind by kind.
fn difference(old: &Features, new: &Features) -> Operation {
    let place = |feature: &Feature| (feature.kind(), feature.points().first().map(|point| point.map(f64::to_bits)));
    let mut unmatched = HashMap::<_, VecDeque<(FeatureId, &Feature)>>::new();
    old.iter().for_each(|(id, feature)| unmatched.entry(place(feature)).or_default().push_back((id, feature)));
    let mut is_new = |feature: &&Feature| {
        let Some(candidates) = unmatched.get_mut(&place(feature)) else { return true };
        candidates.iter().position(|(_, old)| old == feature).and_then(|at| candidates.remove(at)).is_none()
    };
    let added: Vec<&Feature> = new.iter().map(|(_, feature)| feature).filter(&mut is_new).collect();

    let mut spare = BTreeMap::<Kind, Vec<FeatureId>>::new();
    unmatched.into_values().flatten().for_each(|(id, feature)| spare.entry(feature.kind()).or_default().push(id));
    spare.values_mut().for_each(|ids| ids.sort_unstable_by(|a, b| b.cmp(a)));
    let mut steps: Vec<Operation> = Vec::new();
    for feature in added {
        steps.push(match spare.get_mut(&feature.kind()).and_then(Vec::pop) {
            Some(id) => Operation::Replace(id, feature.clone()),
            None => Operation::Add(feature.clone()),
        });
    }
    // Removing first keeps the totals within their limits throughout.
    Operation::Batch(spare.into_values().flatten().map(Operation::Remove).chain(steps).collect())
}
