//! Settings given from outside a world, as on a command line.

use std::path::PathBuf;

use upland_formats::Options;

use crate::settings::{CellSize, Crop, Date, Foliage, Layer, Look, MapSettings, Quality, Season, TerrainSettings};
use crate::stored::files::Files;
use crate::{Art, Error, Settings};

/// Settings that take the place of a world's own. Paths are relative to the current folder.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Overrides {
    /// How to read the heightmap. Whatever is at its default leaves the world's setting alone.
    pub heightmap: Options,
    /// The share of samples kept along each side.
    pub resolution: Option<f64>,
    /// How many times finer the cells are made.
    pub refine: Option<u32>,
    /// `temperate`, `alpine`, `desert`, `tropical`, `tundra` or a climate's file, instead of the world's own layers,
    /// foliage, sky and colour of water.
    pub climate: Option<PathBuf>,
    /// The time of year.
    pub season: Option<Season>,
    /// One ground texture, instead of the world's layers.
    pub texture: Option<PathBuf>,
    /// One tree card, instead of the world's trees.
    pub tree_texture: Option<PathBuf>,
    /// A list of trees, instead of the world's.
    pub trees: Option<PathBuf>,
    /// Trees to a hectare of woods. 0 removes all foliage.
    pub tree_density: Option<f64>,
    /// `[x, z]` of the walker's start.
    pub start: Option<[f64; 2]>,
    /// The same as `[longitude, latitude]`.
    pub start_lonlat: Option<[f64; 2]>,
    /// The part of the heightmap that is kept.
    pub crop: Option<Crop>,
    /// Maps to add to the world's own.
    pub maps: Vec<MapSettings>,
    /// The day whose sun shines.
    pub date: Option<Date>,
    /// The hours by which the clock is ahead of universal time.
    pub utc_offset: Option<f64>,
    /// How things are drawn.
    pub look: Option<Look>,
    /// How much is spent on the rich look.
    pub quality: Option<Quality>,
    /// How far drawn terrain may stray, in pixels.
    pub pixel_error: Option<f64>,
    /// Degrees from the top of the picture to the bottom.
    pub fov: Option<f64>,
    /// The time of day.
    pub hour: Option<f32>,
    /// MiB to keep.
    pub memory: Option<u32>,
}

impl Overrides {
    /// Fails if any value is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let foliage = self.tree_density.map(|density| Foliage { density: Some(density), ..Foliage::default() });
        let mut settings = Settings { foliage: foliage.into_iter().collect(), ..Settings::default() };
        self.apply_numbers(&mut settings);
        settings.check()
    }

    pub(crate) fn refuse_for_pack(&self) -> Result<(), Error> {
        match (self.heightmap == Options::default(), self.resolution) {
            (false, _) => Err(Error::FixedInPack("an option for reading the heightmap")),
            (true, Some(resolution)) if resolution != 1.0 => Err(Error::FixedInPack("--resolution")),
            _ if self.crop.is_some() => Err(Error::FixedInPack("--crop")),
            _ => Ok(()),
        }
    }

    pub(crate) fn apply_numbers(&self, settings: &mut Settings) {
        self.apply_to_terrain(&mut settings.terrain);
        settings.season = self.season.unwrap_or(settings.season);
        let view = &mut settings.view;
        (view.look, view.quality) = (self.look.unwrap_or(view.look), self.quality.unwrap_or(view.quality));
        (view.pixel_error, view.fov) = (self.pixel_error.unwrap_or(view.pixel_error), self.fov.unwrap_or(view.fov));
        (view.hour, view.memory) = (self.hour.unwrap_or(view.hour), self.memory.or(view.memory));
        view.date = self.date.or(view.date);
        view.utc_offset = self.utc_offset.or(view.utc_offset);
        if self.start.is_some() || self.start_lonlat.is_some() {
            settings.walker.start = self.start;
            settings.walker.start_lonlat = self.start_lonlat;
            settings.walker.yaw = None;
        }
        settings.maps.extend(self.maps.iter().map(|map| {
            let mut map = map.clone();
            map.file = from_current_folder(&map.file);
            map
        }));
    }

    fn apply_to_terrain(&self, terrain: &mut TerrainSettings) {
        let options = &self.heightmap;
        terrain.cell_size = options.cell_size.map(CellSize::Oblong).or(terrain.cell_size);
        terrain.height_range = options.height_range.or(terrain.height_range);
        terrain.encoding = options.encoding.or(terrain.encoding);
        terrain.raw_size = options.raw_size.or(terrain.raw_size);
        terrain.raw_type = options.raw_type.or(terrain.raw_type);
        terrain.flip_rows |= options.flip_rows;
        terrain.height_unit = options.height_unit.or(terrain.height_unit);
        terrain.map_unit = options.map_unit.or(terrain.map_unit);
        terrain.voids = options.voids.unwrap_or(terrain.voids);
        terrain.crs = options.crs.clone().or(terrain.crs.take());
        terrain.centre = options.centre.or(terrain.centre);
        terrain.crop = match &self.crop {
            Some(Crop::File(name)) => Some(Crop::File(from_current_folder(name))),
            other => other.clone().or(terrain.crop.take()),
        };
        terrain.resolution = self.resolution.unwrap_or(terrain.resolution);
        terrain.refine = self.refine.unwrap_or(terrain.refine);
    }

    /// `natural` is the foliage to use if trees are asked for where there are none.
    pub(crate) fn apply_art(&self, settings: &mut Settings, files: &mut Files, natural: Vec<Foliage>) {
        if let Some(path) = &self.texture {
            settings.terrain.layers =
                vec![Layer { texture: Art::File(files.adopt("ground", path)), ..Layer::default() }];
        }
        if self.tree_texture.is_none() && self.trees.is_none() && self.tree_density.is_none() {
            return;
        }
        let (mut trees, others): (Vec<_>, Vec<_>) =
            std::mem::take(&mut settings.foliage).into_iter().partition(Foliage::is_tree);
        if self.tree_density == Some(0.0) && self.trees.is_none() {
            return;
        }
        if trees.is_empty() {
            trees.extend(natural.into_iter().filter(Foliage::is_tree));
        }
        if let Some(density) = self.tree_density {
            // Lists give way to scatter only where there is nothing else to scale.
            if trees.iter().all(|kind| kind.per_hectare() == 0.0) {
                trees.iter_mut().for_each(|kind| (kind.positions, kind.density) = (None, Some(1.0)));
            }
            let total: f64 = trees.iter().map(Foliage::per_hectare).sum();
            trees
                .iter_mut()
                .filter(|kind| kind.positions.is_none())
                .for_each(|kind| kind.density = Some(kind.per_hectare() / total * density));
        }
        if let Some(path) = &self.trees {
            trees.truncate(1);
            for kind in &mut trees {
                kind.positions = Some(files.adopt("trees", path));
                kind.density = None;
                kind.mask = None;
                kind.mask_channel = None;
            }
        }
        if let Some(path) = &self.tree_texture {
            trees.iter_mut().for_each(|kind| (kind.texture, kind.model) = (Some(files.adopt("tree", path)), None));
        }
        settings.foliage = if self.tree_density == Some(0.0) { trees } else { [trees, others].concat() };
    }
}

/// A path that leads to the same file from a world's folder.
fn from_current_folder(path: &str) -> String {
    std::path::absolute(path).map_or_else(|_| path.into(), |path| path.to_string_lossy().into())
}
