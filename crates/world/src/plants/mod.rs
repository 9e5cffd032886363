//! Where one kind of foliage stands.

pub(crate) mod mask;
pub(crate) mod scatter;
pub(crate) mod tree_list;

use upland_heightfield::{Area, Placement, Placements, Terrain};

use crate::plants::scatter::Scatter;
use crate::plants::tree_list::TreeList;
use crate::queries::ground::GroundReader;
use crate::stored::files::Files;
use crate::{Error, Mask, Settings, World};

/// Where one kind of foliage stands: from a list, or scattered on demand. It follows edits to the ground.
pub struct Plants {
    terrain: Terrain,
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
    pub(crate) fn new(settings: &Settings, kind: usize, terrain: &Terrain, files: &mut Files) -> Result<Self, Error> {
        let foliage = &settings.foliage[kind];
        let Some(name) = &foliage.positions else {
            let mask = foliage.mask.as_ref().map(|name| Mask::load(name, foliage.mask_channel, files)).transpose()?;
            let source = Supply::Scatter(Box::new(Scatter::new(settings, kind, terrain, mask)?));
            return Ok(Self { terrain: terrain.clone(), source, tallest: foliage.height[1] });
        };
        let list = TreeList::read(&files.bytes(name)?).map_err(|error| error.in_file(files.path(name)))?;
        let (strays, [width, depth]) =
            (list.count_where(|x, z| !terrain.layout().contains(x, z)), terrain.layout().extent());
        if strays > 0 {
            let path = files.path(name);
            files.warnings.push(format!("{strays} trees of {} are off the map, and left out: keep x within 0 to {width} and z within 0 to {depth}", path.display()));
        }
        Ok(Self { terrain: terrain.clone(), tallest: list.tallest(), source: Supply::List(list) })
    }
}

impl Placements for Plants {
    fn within(&self, area: Area, level: u8, out: &mut Vec<Placement>) -> Result<(), upland_heightfield::Error> {
        let mut ground = GroundReader::new(&self.terrain, level);
        match &self.source {
            Supply::List(list) => list.place(area, &mut ground, out),
            Supply::Scatter(scatter) => scatter.place(area, &mut ground, out),
        }
    }

    fn tallest(&self) -> f32 {
        self.tallest
    }

    fn revision(&self, area: Area) -> u64 {
        self.terrain.revision_in(area)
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
        for (plants, _) in self.plants().iter().zip(&self.settings().foliage).filter(|(_, kind)| kind.is_tree()) {
            match &plants.source {
                Supply::List(list) => list.add_crowns(sampling, plants.tallest, &mut crowns),
                Supply::Scatter(scatter) => scatter.add_crowns(sampling, &mut woods, &mut crowns),
            }
        }
        crowns.iter_mut().for_each(|crowns| *crowns = 1.0 - (1.0 - (*crowns * 0.7).min(1.0)).powi(3));
        crowns
    }
}
