//! Many things at fixed positions, found by area.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};
use upland_heightfield::{Area, Error, Placement, Placements};

/// Placements in an R-tree, so that a query costs what it finds.
pub(crate) struct Footprints {
    tree: RTree<GeomWithData<[f64; 2], Placement>>,
    tallest: f32,
}

impl Footprints {
    /// Their positions must be finite.
    pub(crate) fn new(things: Vec<Placement>) -> Self {
        let tallest = things.tallest();
        let located = things.into_iter().map(|thing| GeomWithData::new([thing.position.x, thing.position.z], thing));
        Self { tree: RTree::bulk_load(located.collect()), tallest }
    }
}

impl Placements for Footprints {
    fn within(&self, area: Area, _level: u8, out: &mut Vec<Placement>) -> Result<(), Error> {
        let found = self.tree.locate_in_envelope(AABB::from_corners(area.min, area.max)).map(|located| located.data);
        out.extend(found.filter(|thing| area.contains(thing.position.x, thing.position.z)));
        Ok(())
    }

    fn tallest(&self) -> f32 {
        self.tallest
    }
}
