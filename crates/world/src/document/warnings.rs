//! Features that are unlikely to be what was meant.

use std::collections::HashMap;
use std::mem::discriminant;

use upland_features::{Concern, Feature, FeatureId, Kind};

use crate::World;

/// Warnings of one sort that are given in full. The rest are counted.
const MOST_OF_A_SORT: usize = 3;

impl World {
    /// About those features that its settings list. Lamps have warnings of their own.
    pub(crate) fn feature_warnings(&self) -> Vec<String> {
        let features = self.features();
        let listed = features.iter().take_while(|(id, _)| id.number() <= self.0.listed_features);
        let mut counts = HashMap::new();
        let mut warnings = Vec::new();
        let mut unsaid = 0;
        for (id, feature) in listed.filter(|(_, feature)| feature.kind() != Kind::Lamp) {
            // A tile that cannot be loaded is an error for whoever needs it.
            for warning in features.warnings(id).unwrap_or_default() {
                let count = counts.entry(discriminant(&warning.concern)).or_insert(0);
                *count += 1;
                match warning.concern {
                    Concern::CoarseCells { .. } if *count > 1 => {}
                    _ if *count > MOST_OF_A_SORT => unsaid += 1,
                    concern => warnings.push(format!("{}: {concern}", self.describe(id, feature))),
                }
            }
        }
        warnings.extend(
            (unsaid > 0).then(|| format!("there are {unsaid} more warnings like those: mend these to see them")),
        );
        warnings
    }

    fn describe(&self, id: FeatureId, feature: &Feature) -> String {
        let table = format!("[[{}]]", feature.kind().table());
        let named = if feature.name().is_empty() { table } else { format!("{table} {:?}", feature.name()) };
        match self.0.feature_lines.get(id.number() as usize - 1) {
            Some(at) => format!("line {}: {named}", at + 1),
            None => format!("{named} at {:?}", feature.points().first().unwrap_or(&[0.0; 2])),
        }
    }
}
