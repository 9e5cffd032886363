//! What can be stood on and bumped into.

use glam::{DVec2, DVec3};
use upland_features::{FeatureId, Features};
use upland_heightfield::{Area, Error, Terrain};

use crate::builder::Builder;
use crate::finish::Finish;
use crate::ground::GroundReader;
use crate::{bridges, buildings, rows};

/// The triangles of one building, or of a short run of a bridge or a row. They face outwards.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// Which feature it is, or is part of.
    pub id: FeatureId,
    /// The point of the ground that its corners are measured from.
    pub origin: [f64; 3],
    /// Metres.
    pub corners: Vec<[f32; 3]>,
    /// There is at least one.
    pub triangles: Vec<[u32; 3]>,
}

/// The solids that may reach into `area`. They stand on `terrain` without its edits.
///
/// # Errors
///
/// If a tile cannot be loaded.
pub fn solids_in(features: &Features, terrain: &Terrain, area: Area) -> Result<Vec<Solid>, Error> {
    let mut maker = Maker { ground: GroundReader::new(terrain.unedited(), 0.0), solids: Vec::new() };
    for building in features.buildings_in(area) {
        maker.make(building.id, buildings::anchor(building), |builder, ground| {
            buildings::add(builder, building, features, ground)
        })?;
    }
    for road in features.roads_in(area).into_iter().filter(|road| road.has_bridge()) {
        maker
            .make(road.id(), bridges::anchor(road), |builder, ground| bridges::add(builder, road, features, ground))?;
    }
    for span in features.rows_in(area).into_iter().filter(|span| span.settings.solid) {
        maker.make(span.id, rows::anchor(span), |builder, ground| rows::add(builder, span, features, ground))?;
    }
    Ok(maker.solids)
}

struct Maker {
    ground: GroundReader,
    solids: Vec<Solid>,
}

impl Maker {
    fn make(
        &mut self,
        id: FeatureId,
        anchor: DVec2,
        add: impl FnOnce(&mut Builder, &mut GroundReader) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let origin: DVec3 = self.ground.point(anchor)?;
        let mut builder = Builder::solid(origin);
        add(&mut builder, &mut self.ground)?;
        let sheet = std::mem::take(&mut builder.sheets[Finish::Plain as usize]);
        if !sheet.triangles.is_empty() {
            let corners = sheet.vertices.iter().map(|vertex| vertex.position).collect();
            self.solids.push(Solid { id, origin: origin.into(), corners, triangles: sheet.triangles });
        }
        Ok(())
    }
}
