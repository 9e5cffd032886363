//! How a world differs from the one that was opened, and making it so again.

use std::sync::{Arc, PoisonError};

use upland_features::{Feature, FeatureId, Features, Operation};

use super::{GroundLayers, areas};
use crate::{Error, Strokes, World};

/// The features of `new` that `old` lacks or has otherwise, and with `None` those that only `old` has.
pub(crate) fn differing_features(old: &Features, new: &Features) -> Vec<(FeatureId, Option<Feature>)> {
    // Those that no operation has touched are shared, and need not be read.
    let is_same = |id, feature: &Feature| old.get(id).is_some_and(|old| std::ptr::eq(old, feature) || old == feature);
    let removed = old.iter().filter(|(id, _)| new.get(*id).is_none()).map(|(id, _)| (id, None));
    let changed = new.iter().filter(|(id, feature)| !is_same(*id, feature));
    removed.chain(changed.map(|(id, feature)| (id, Some(feature.clone())))).collect()
}

impl World {
    pub(crate) fn features_as_opened(&self) -> &Features {
        &self.0.document.opened.features
    }

    pub(crate) fn strokes_as_opened(&self) -> &Strokes {
        &self.0.document.opened.strokes
    }

    /// Gives it these strokes, and the features that it was opened with but for `differing`, all at once. The next
    /// feature that is added gets `next_id`. If it fails, nothing changes.
    pub(crate) fn restore_layers(
        &self,
        strokes: &Strokes,
        differing: &[(FeatureId, Option<Feature>)],
        next_id: FeatureId,
    ) -> Result<(), Error> {
        let document = &self.0.document;
        let _writer = document.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let old = document.state().layers.clone();
        let opened = self.features_as_opened();
        let undone = differing_features(&old.features, opened);
        let wanted: std::collections::BTreeMap<_, _> = undone.into_iter().chain(differing.iter().cloned()).collect();
        let mut removals = Vec::new();
        let mut steps = Vec::new();
        for (id, feature) in wanted.into_iter().filter(|(id, feature)| old.features.get(*id) != feature.as_ref()) {
            let Some(feature) = feature else {
                removals.push(Operation::Remove(id));
                continue;
            };
            areas::check_names(self.settings(), &feature).map_err(|(_, error)| error)?;
            self.load_files_of(&feature)?;
            let exists = old.features.get(id).is_some();
            steps.push(if exists { Operation::Replace(id, feature) } else { Operation::Restore(id, feature) });
        }
        // Removing first keeps the totals within their limits throughout.
        removals.append(&mut steps);

        let mut ground = strokes.differences(&old.strokes);
        let mut features = old.features.clone();
        document.bare.replace(Arc::new(strokes.clone()), &ground);
        let changes = features.apply(Operation::Batch(removals)).and_then(|made| Ok([made, features.refit(&ground)?]));
        let changes = changes.inspect_err(|_| document.bare.replace(Arc::new(old.strokes), &ground))?;
        features.set_next_id(next_id);
        ground.extend(changes.iter().flat_map(|change| change.ground_areas()));
        document.commit(GroundLayers { strokes: strokes.clone(), features }, changes[0].ids(), &ground);
        Ok(())
    }
}
