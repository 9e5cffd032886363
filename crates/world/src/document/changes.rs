//! Which features have changed, and when.

use std::collections::{BTreeSet, HashMap};

use upland_features::{FeatureId, Features};
use upland_heightfield::Area;

/// Holds only the last change of each feature, so it does not grow as one is dragged about.
pub(super) struct ChangeLog {
    revision: u64,
    by_feature: HashMap<FeatureId, u64>,
    by_revision: BTreeSet<(u64, Option<FeatureId>)>,
}

impl ChangeLog {
    pub(super) fn new() -> Self {
        Self { revision: 1, by_feature: HashMap::new(), by_revision: BTreeSet::new() }
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn record(&mut self, ids: impl IntoIterator<Item = FeatureId>) {
        self.revision += 1;
        for id in ids {
            if let Some(earlier) = self.by_feature.insert(id, self.revision) {
                self.by_revision.remove(&(earlier, Some(id)));
            }
            self.by_revision.insert((self.revision, Some(id)));
        }
    }

    pub(super) fn since(&self, revision: u64) -> Vec<FeatureId> {
        let later = self.by_revision.range((revision.saturating_add(1), None)..);
        let mut ids: Vec<FeatureId> = later.filter_map(|(_, id)| *id).collect();
        ids.sort_unstable();
        ids
    }
}

/// The features that take their heights from the ground in `areas`.
pub(super) fn standing_in(features: &Features, areas: impl Iterator<Item = Area>) -> Vec<FeatureId> {
    let mut ids = Vec::new();
    for area in areas {
        ids.extend(features.props_in(area).iter().map(|prop| prop.id));
        ids.extend(features.lamps_in(area).iter().map(|lamp| lamp.id));
        ids.extend(features.markers_in(area).iter().map(|marker| marker.id));
        ids.extend(features.rows_in(area).iter().map(|span| span.id));
    }
    ids
}
