//! Ground, plants and water for a map that comes with none.

use crate::settings::{Foliage, Grows, Layer, Solid, Water};
use crate::{Art, BuiltIn};

pub(super) const ANY: f32 = 1e6;

/// Metres from the foot of the land to the tree line, where the map shows only what is above that.
const UNSEEN_FOOTHILLS: f32 = 1500.0;

/// All heights from `lowest` up.
fn above(lowest: f32) -> Option<[f32; 2]> {
    Some([lowest, ANY.max(lowest)])
}

/// The heights at which one kind of country gives way to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Climate {
    lowest: f32,
    tree_line: f32,
    snow_line: f32,
    water: Option<f32>,
}

impl Climate {
    /// Real elevations get a temperate zone's tree line. Others get one that suits their relief.
    pub(crate) fn new([lowest, highest]: [f32; 2], has_elevations: bool, water: Option<&Water>) -> Self {
        let water = water.map(|water| water.level as f32);
        let lowest = water.map_or(lowest, |level| level.max(lowest));
        let relief = highest - lowest;
        let (tree_line, snow_line) = if has_elevations {
            let tree_line = (lowest + relief * 0.68).clamp(1900.0, 4000.0);
            (tree_line, tree_line + 550.0)
        } else {
            (lowest + (relief * 0.52).max(150.0), lowest + (relief * 0.72).max(260.0))
        };
        let lowest = if lowest.round() > tree_line.round() { tree_line - UNSEEN_FOOTHILLS } else { lowest };
        Self { lowest, tree_line: tree_line.round(), snow_line: snow_line.round(), water }
    }

    /// A sea, if real elevations reach down to it.
    pub(crate) fn sea([lowest, highest]: [f32; 2], has_elevations: bool) -> Option<Water> {
        // Surveys give the sea itself as exactly 0, which must lie under the surface.
        (has_elevations && lowest <= 0.0 && highest > 1.0).then(|| Water { level: 0.5, ..Water::default() })
    }

    /// The tree line and the snow line.
    pub(super) fn lines(&self) -> [f32; 2] {
        [self.tree_line, self.snow_line]
    }

    /// A height from 0, at the foot of the land, to 1 at the tree line.
    fn level(&self, share: f32) -> f32 {
        (self.lowest + (self.tree_line - self.lowest) * share).round()
    }

    pub(crate) fn layers(&self) -> Vec<Layer> {
        let layer = |texture, tile| Layer { texture: Art::BuiltIn(texture), tile, ..Layer::default() };
        let shore = self.water.map_or([-ANY; 2], |level| [-ANY, level + 1.3]);
        vec![
            layer(BuiltIn::Grass, 4.0),
            Layer { altitude: above(self.level(0.85)), relief: 0.25, ..layer(BuiltIn::Heath, 5.0) },
            Layer { slope: Some([24.0, 90.0]), coverage: 0.3, relief: 0.3, ..layer(BuiltIn::Dirt, 4.0) },
            Layer { under_trees: true, ..layer(BuiltIn::ForestFloor, 4.0) },
            Layer { altitude: Some(shore), ..layer(BuiltIn::Sand, 5.0) },
            Layer {
                slope: Some([24.0, 90.0]),
                altitude: above(self.level(0.45)),
                under_cliffs: true,
                coverage: 0.75,
                relief: 0.45,
                ..layer(BuiltIn::Scree, 6.0)
            },
            Layer { slope: Some([39.5, 90.0]), relief: 1.0, ..layer(BuiltIn::Rock, 16.0) },
            Layer {
                slope: Some([0.0, 47.0]),
                altitude: above(self.snow_line),
                curvature: -0.25,
                relief: 0.1,
                ..layer(BuiltIn::Snow, 8.0)
            },
        ]
    }

    pub(crate) fn foliage(&self) -> Vec<Foliage> {
        let dry = self.water.map_or(-ANY, |level| level + 2.0);
        let band = |from: f32, to: f32| {
            let lowest = if from > 0.0 { self.level(from) } else { dry };
            // Water may cover the whole band, which leaves it empty.
            Some([lowest.min(self.level(to)), self.level(to)])
        };
        let kind = |model, density, height| Foliage {
            model: Some(Art::BuiltIn(model)),
            density: Some(density),
            height,
            ..Foliage::default()
        };
        let soft = |model, density, height, grows, sway| Foliage {
            solid: Solid::None,
            grows,
            sway,
            ..kind(model, density, height)
        };
        let boulders = |density, height, slope| Foliage {
            solid: Solid::Boulder,
            radius: 0.8,
            sway: 0.0,
            grows: Grows::Everywhere,
            clumping: 1.0,
            slope,
            ..kind(BuiltIn::Boulder, density, height)
        };
        vec![
            Foliage {
                altitude: band(0.12, 1.0),
                clumping: 0.6,
                slope: [0.0, 38.0],
                ..kind(BuiltIn::Spruce, 85.0, [9.0, 20.0])
            },
            Foliage {
                altitude: band(0.0, 0.85),
                clumping: 1.0,
                slope: [0.0, 38.0],
                ..kind(BuiltIn::Pine, 35.0, [10.0, 18.0])
            },
            Foliage {
                altitude: band(0.0, 0.4),
                clumping: 0.8,
                slope: [0.0, 30.0],
                ..kind(BuiltIn::Oak, 40.0, [8.0, 15.0])
            },
            Foliage {
                altitude: band(0.0, 0.7),
                clumping: 0.8,
                grows: Grows::Edges,
                sway: 0.014,
                ..kind(BuiltIn::Birch, 30.0, [7.0, 13.0])
            },
            Foliage {
                altitude: band(0.0, 1.05),
                clumping: 0.9,
                ..soft(BuiltIn::Bush, 70.0, [1.0, 2.4], Grows::Edges, 0.02)
            },
            boulders(9.0, [0.35, 1.9], [0.0, 33.0]),
            Foliage {
                altitude: band(0.0, 1.25),
                clumping: 0.45,
                slope: [0.0, 33.0],
                ..soft(BuiltIn::Tuft, 22_000.0, [0.25, 0.55], Grows::Clearings, 0.14)
            },
            Foliage {
                altitude: band(0.0, 0.9),
                clumping: 1.0,
                slope: [0.0, 28.0],
                ..soft(BuiltIn::Flowers, 2500.0, [0.3, 0.55], Grows::Clearings, 0.1)
            },
            Foliage {
                altitude: band(0.0, 0.9),
                clumping: 0.9,
                ..soft(BuiltIn::Fern, 1600.0, [0.4, 0.8], Grows::Woods, 0.05)
            },
            Foliage {
                altitude: band(0.0, 0.9),
                slope: [0.0, 15.0],
                ..soft(BuiltIn::Log, 45.0, [0.3, 0.55], Grows::Woods, 0.0)
            },
            Foliage {
                altitude: band(0.0, 1.25),
                clumping: 1.0,
                ..soft(BuiltIn::Stones, 350.0, [0.12, 0.34], Grows::Woods, 0.0)
            },
        ]
    }
}
