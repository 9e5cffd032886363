//! All that is seen of one area.

use std::collections::BTreeMap;

use glam::DVec2;
use upland_features::{Features, Paving};
use upland_heightfield::{Area, Error, Terrain};
use upland_mesh::{Geometry, Part};

use crate::builder::Builder;
use crate::finish::Finish;
use crate::ground::GroundReader;
use crate::surfaces::roads;
use crate::surfaces::water::{self, Waters};
use crate::{RoadVertex, Sheet, WaterVertex, bridges, buildings, rows};

/// The ground is read at samples this many times as far apart as the finest thing shown.
const GROUND_SPACING: f64 = 2.7;

/// Metres. Where nothing finer than this shows, rivers are ribbons.
const RIBBON_RIVERS: f64 = 0.75;

/// A road or a river is left to the ground's paint unless it is this many times as wide as the finest thing shown.
const NARROWEST: f64 = 1.4;

/// The meshes of one area. Each building, and each short run of a road or a row, belongs to the one area that has
/// its middle, so areas that adjoin show everything once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// The point of the ground that positions are measured from.
    pub origin: [f64; 3],
    /// Buildings, bridges and built-in rows: one part for each material.
    pub parts: Vec<Part>,
    /// To be laid over the ground and the bridges, in this order.
    pub roads: BTreeMap<Paving, Sheet<RoadVertex>>,
    /// Lakes and rivers, without the sea.
    pub water: Sheet<WaterVertex>,
}

impl Section {
    /// `finest` is the metres across the least thing worth showing: a pixel or two. Smaller things are left out, and
    /// the rest are simpler. Roads and water follow `terrain`'s edits, and the rest stand on it without them.
    ///
    /// # Errors
    ///
    /// If a tile cannot be loaded.
    pub fn build(features: &Features, terrain: &Terrain, area: Area, finest: f64) -> Result<Self, Error> {
        let layout = terrain.layout();
        let mut ground = GroundReader::new(terrain.unedited(), finest * GROUND_SPACING);
        let origin = ground.point(DVec2::from(area.min).midpoint(area.max.into()))?;
        // What has its middle just off the map belongs to the border.
        let inside = DVec2::from(layout.extent()) * (1.0 - 1e-12);
        let owns = |anchor: DVec2| {
            let anchor = anchor.clamp(DVec2::ZERO, inside);
            area.contains(anchor.x, anchor.y)
        };

        let mut builder = Builder::showing(origin, finest);
        for building in features.buildings_in(area) {
            if owns(buildings::anchor(building)) && buildings::size(building) > 1.5 * finest {
                buildings::add(&mut builder, building, features, &mut ground)?;
            }
        }
        for span in features.rows_in(area) {
            if owns(rows::anchor(span)) && rows::height(span).min(2.0 * span.settings.scale) > finest {
                rows::add(&mut builder, span, features, &mut ground)?;
            }
        }
        let mut paver =
            roads::Paver::new(features, GroundReader::new(terrain.clone(), finest * GROUND_SPACING), origin, finest);
        for road in features.roads_in(area).into_iter().filter(|road| owns(bridges::anchor(road))) {
            if road.has_bridge() && road.width() > finest {
                bridges::add(&mut builder, road, features, &mut ground)?;
            }
            if !road.is_tunnel() && road.width() > NARROWEST * finest {
                paver.add(road)?;
            }
        }

        let mut parts = Vec::new();
        for (finish, sheet) in Finish::ALL.into_iter().zip(builder.sheets).filter(|(_, sheet)| !sheet.is_empty()) {
            let mut part = Part::new(Geometry::new(sheet.vertices, sheet.triangles).map_err(Error::from_source)?);
            part.texture = finish.image();
            parts.push(part);
        }
        let waters = if finest < RIBBON_RIVERS { Waters::All } else { Waters::Lakes };
        let level = layout.level_with_spacing(finest * GROUND_SPACING);
        let mut water = water::surface(features, terrain, area, level, origin, waters)?;
        if waters == Waters::Lakes {
            for river in features.rivers_in(area) {
                if owns(bridges::anchor(river)) && river.width() > NARROWEST * finest {
                    water::add_ribbon(&mut water, river, finest, origin);
                }
            }
        }
        Ok(Self { origin: origin.into(), parts, roads: paver.into_sheets(), water })
    }
}
