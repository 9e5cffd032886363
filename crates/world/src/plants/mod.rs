//! Where one kind of foliage stands.

pub(crate) mod mask;
pub(crate) mod scatter;
pub(crate) mod tree_list;

use std::sync::Arc;

use upland_features::{Cover, Features};
use upland_heightfield::{Area, Placement, Placements};

use crate::document::Document;
use crate::document::areas::{GridPlantings, Plantings};
use crate::plants::scatter::Scatter;
use crate::plants::tree_list::TreeList;
use crate::queries::ground::GroundReader;
use crate::settings::{Foliage, Solid};
use crate::stored::files::Files;
use crate::{Error, Mask, Settings, World};

/// Where one kind of foliage stands: from a list, or scattered on demand. It follows edits to the ground, and
/// makes way for features.
pub struct Plants {
    document: Arc<Document>,
    foliage: Foliage,
    name: String,
    source: Supply,
    tallest: f32,
}

enum Supply {
    List(TreeList),
    Scatter(Box<Scatter>),
}

/// A grid of points on the map, and the ground at each, row by row.
#[derive(Clone, Copy, Debug)]
pub struct Sampling<'a> {
    /// The x and z of its north-west point.
    pub first: [f64; 2],
    /// Metres between points along `[x, z]`.
    pub spacing: [f64; 2],
    /// Its columns and rows.
    pub size: [usize; 2],
    /// Metres.
    pub heights: &'a [f32],
    /// Rise per metre.
    pub steepness: &'a [f32],
}

impl Sampling<'_> {
    /// The x of each column, and the z of each row.
    pub fn axes(&self) -> [Vec<f64>; 2] {
        [0, 1].map(|axis| (0..self.size[axis]).map(|at| self.first[axis] + at as f64 * self.spacing[axis]).collect())
    }

    /// From its first point to its last.
    pub fn area(&self) -> Area {
        let last = [0, 1].map(|axis| self.first[axis] + self.size[axis].saturating_sub(1) as f64 * self.spacing[axis]);
        Area { min: self.first, max: last }
    }

    /// The x and z of each point.
    pub fn points(&self) -> impl Iterator<Item = [f64; 2]> + use<> {
        let Self { first, spacing, size, .. } = *self;
        (0..size[1]).flat_map(move |row| {
            (0..size[0]).map(move |column| [first[0] + column as f64 * spacing[0], first[1] + row as f64 * spacing[1]])
        })
    }
}

/// Square metres that a tree hides when seen at a slant.
pub(crate) fn crown_area(height: f32) -> f32 {
    0.6 * height * height
}

impl Plants {
    pub(crate) fn new(
        settings: &Settings,
        kind: usize,
        document: &Arc<Document>,
        files: &mut Files,
    ) -> Result<Self, Error> {
        let foliage = &settings.foliage[kind];
        let terrain = document.bare_terrain();
        let plants = |source, tallest| Self {
            document: Arc::clone(document),
            foliage: foliage.clone(),
            name: foliage.name(),
            source,
            tallest,
        };
        let Some(name) = &foliage.positions else {
            let mask = foliage.mask.as_ref().map(|name| Mask::load(name, foliage.mask_channel, files)).transpose()?;
            let source = Supply::Scatter(Box::new(Scatter::new(settings, kind, terrain, mask)?));
            return Ok(plants(source, foliage.height[1]));
        };
        let list = TreeList::read(&files.bytes(name)?).map_err(|error| error.in_file(files.path(name)))?;
        let (strays, [width, depth]) =
            (list.count_where(|x, z| !terrain.layout().contains(x, z)), terrain.layout().extent());
        if strays > 0 {
            let path = files.path(name);
            files.warnings.push(format!("{strays} trees of {} are off the map, and left out: keep x within 0 to {width} and z within 0 to {depth}", path.display()));
        }
        let tallest = list.tallest();
        Ok(plants(Supply::List(list), tallest))
    }

    /// Whether no road, building, row or water is in a plant's way.
    fn has_room(&self, features: &Features, plant: &Placement) -> bool {
        /// Metres: of clearance for grass, and for any other plant before its own width; and of dry ground under it.
        const GRASS_ROOM: f32 = 0.3;
        const LEAST_ROOM: f32 = 0.9;
        const MOST_ROOM: f32 = 3.9;
        const DRY_MARGIN: f32 = 0.1;
        /// A crown's radius as a share of the height.
        const CROWN: f32 = 0.2;

        let cover = features.cover_at([plant.position.x, plant.position.z]);
        let room = match self.foliage.solid {
            Solid::None if plant.height < 1.0 => GRASS_ROOM,
            _ => (LEAST_ROOM + self.foliage.radius.max(CROWN) * plant.height).min(MOST_ROOM),
        };
        cover.clearance >= room && cover.water_level.is_none_or(|level| plant.position.y as f32 > level + DRY_MARGIN)
    }
}

impl Placements for Plants {
    fn within(&self, area: Area, level: u8, out: &mut Vec<Placement>) -> Result<(), upland_heightfield::Error> {
        let features = self.document.features();
        let strokes = self.document.strokes();
        let plantings = Plantings::new(&features, &strokes, area, &self.name);
        let mut ground = GroundReader::new(self.document.terrain(), level);
        let first = out.len();
        match &self.source {
            Supply::List(list) => list.place(area, &plantings, &mut ground, out)?,
            Supply::Scatter(scatter) => scatter.place(area, &plantings, &mut ground, out)?,
        }
        if strokes.has_removed_plants_in(area) {
            out.extract_if(first.., |plant| strokes.has_removed_plant(plant.position.xz().into())).for_each(drop);
        }
        if !features.is_wild(area) {
            out.extract_if(first.., |plant| !self.has_room(&features, plant)).for_each(drop);
        }
        Ok(())
    }

    fn tallest(&self) -> f32 {
        self.tallest
    }

    fn revision(&self, area: Area) -> u64 {
        // Strokes change the coarse ground by which scatter is decided, a little way beyond themselves.
        let is_sculpted = self.document.bare_terrain().revision() > 0;
        self.document.terrain().revision_in(area.grown(if is_sculpted { self.tallest.into() } else { 0.0 }))
    }
}

impl std::fmt::Debug for Plants {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plants").field("tallest", &self.tallest).finish_non_exhaustive()
    }
}

impl World {
    /// How much of the ground at each point is under trees, from 0 to 1. It places no tree, so it
    /// costs the same for any area. It is empty unless there is a height and a steepness for each point.
    pub fn tree_cover(&self, sampling: &Sampling) -> Vec<f32> {
        let count = sampling.size[0].saturating_mul(sampling.size[1]);
        if count == 0 || [sampling.heights.len(), sampling.steepness.len()] != [count; 2] {
            return Vec::new();
        }
        let (mut crowns, mut woods) = (vec![0.0; count], Vec::new());
        let features = self.features();
        let strokes = self.strokes();
        let plantings = GridPlantings::new(&features, sampling);
        for (plants, _) in self.plants().iter().zip(&self.settings().foliage).filter(|(_, kind)| kind.is_tree()) {
            match &plants.source {
                Supply::List(list) => {
                    let plantings = Plantings::new(&features, &strokes, sampling.area(), &plants.name);
                    list.add_crowns(sampling, &plantings, plants.tallest, &mut crowns);
                }
                Supply::Scatter(scatter) => {
                    scatter.add_crowns(
                        sampling,
                        &plantings.of(&plants.name, &strokes, sampling),
                        &mut woods,
                        &mut crowns,
                    );
                }
            }
        }
        if !features.is_wild(sampling.area()) {
            let [xs, zs] = sampling.axes();
            for ((crowns, cover), height) in crowns.iter_mut().zip(features.cover(&xs, &zs, 0.0)).zip(sampling.heights)
            {
                let is_wet = cover.water_level.is_some_and(|level| level > *height);
                *crowns *= if is_wet { 0.0 } else { cover.clearance / Cover::WILD.clearance };
            }
        }
        crowns.iter_mut().for_each(|crowns| *crowns = 1.0 - (1.0 - (*crowns * 0.7).min(1.0)).powi(3));
        crowns
    }
}
