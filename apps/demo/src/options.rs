//! The options that every command takes for its world.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory};
use serde::de::{DeserializeOwned, IntoDeserializer};
use upland_app::formats::{Encoding, HeightUnit, MapUnit, RawType, Voids};
use upland_app::sim::Outcome;
use upland_app::world::settings::{Crop, Date, Look, MapKind, MapSettings, Quality, Season};
use upland_app::world::{Error, Overrides, World};

use crate::arguments::Arguments;
use crate::progress::Progress;
use crate::say;

const HEIGHTMAP: &str = "Reading the heightmap";
const CONTENTS: &str = "The world";
const PLACE: &str = "A real place";
const VIEW: &str = "The picture";

#[derive(Args, Clone)]
pub(crate) struct WorldOptions {
    /// A heightmap, a folder of tiles, a world.toml or its folder, or a pack [default: the built-in island]
    #[arg(id = "world", value_name = "WORLD")]
    pub(crate) path: Option<PathBuf>,

    /// Metres between samples [default: what the file says, or 1]
    #[arg(long, value_name = "X[,Z]", allow_hyphen_values = true, help_heading = HEIGHTMAP, value_parser = |text: &str| numbers(text).map(|[size]| [size; 2]).or(numbers(text)))]
    cell_size: Option<[f64; 2]>,
    /// Heights of 0 and 1, for files that hold fractions [default: suits the map's width]
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, help_heading = HEIGHTMAP, value_parser = numbers::<2>)]
    height_range: Option<[f64; 2]>,
    /// How a colour image holds height
    #[arg(long, ignore_case = true, help_heading = HEIGHTMAP, value_parser = choice::<Encoding>(&["grey", "red", "green", "blue", "terrain-rgb", "terrarium"]))]
    encoding: Option<Encoding>,
    /// Columns and rows of a headerless file [default: square]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true, help_heading = HEIGHTMAP, value_parser = size)]
    raw_size: Option<[u32; 2]>,
    /// Samples of a headerless file
    #[arg(long, ignore_case = true, help_heading = HEIGHTMAP, value_parser = choice::<RawType>(&["u8", "u16le", "u16be", "i16le", "i16be", "f32le", "f32be"]))]
    raw_type: Option<RawType>,
    /// The last row is north, as Unity writes it
    #[arg(long, help_heading = HEIGHTMAP)]
    flip_rows: bool,
    /// The unit of elevations
    #[arg(long, ignore_case = true, help_heading = HEIGHTMAP, value_parser = choice::<HeightUnit>(&["m", "ft", "us-ft"]))]
    height_unit: Option<HeightUnit>,
    /// The unit of map positions
    #[arg(long, ignore_case = true, help_heading = HEIGHTMAP, value_parser = choice::<MapUnit>(&["m", "ft", "us-ft", "degrees"]))]
    map_unit: Option<MapUnit>,
    /// What becomes of missing samples and tiles [default: fill]
    #[arg(long, ignore_case = true, help_heading = HEIGHTMAP, value_parser = choice::<Voids>(&["fill", "sea", "holes"]))]
    voids: Option<Voids>,
    /// Keep this fraction of the samples along each side; the extent stays
    #[arg(long, value_name = "R", allow_hyphen_values = true, help_heading = HEIGHTMAP)]
    resolution: Option<f64>,

    /// Make cells N times finer, smooth and with natural detail (1 to 64)
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = CONTENTS)]
    refine: Option<u32>,
    /// Ground, plants, water and sky: temperate, alpine, desert, tropical, tundra, or a .toml file of your own
    #[arg(long, value_name = "NAME", help_heading = CONTENTS)]
    climate: Option<PathBuf>,
    /// The time of year [default: summer]
    #[arg(long, ignore_case = true, help_heading = CONTENTS, value_parser = choice::<Season>(&["summer", "autumn", "winter"]))]
    season: Option<Season>,
    /// One ground texture
    #[arg(long, value_name = "IMAGE", help_heading = CONTENTS)]
    texture: Option<PathBuf>,
    /// One tree card
    #[arg(long, value_name = "IMAGE", help_heading = CONTENTS)]
    tree_texture: Option<PathBuf>,
    /// Trees from a list of `x,z,height`
    #[arg(long, value_name = "FILE.csv", help_heading = CONTENTS)]
    trees: Option<PathBuf>,
    /// Trees to a hectare of suitable ground; 0 leaves the ground bare
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = CONTENTS)]
    tree_density: Option<f64>,
    /// Where the walker starts, in metres east and south [default: a spot with a view]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, help_heading = CONTENTS, value_parser = numbers::<2>)]
    pub(crate) start: Option<[f64; 2]>,

    /// Add the roads, water, woods and houses of a map: .osm.pbf, .osm, .osm.gz, GeoJSON or GPX. Repeatable
    #[arg(long = "map", value_name = "FILE", help_heading = PLACE)]
    maps: Vec<String>,
    /// What everything in those GeoJSON files is [default: what its tags say]
    #[arg(long, value_name = "KIND", ignore_case = true, requires = "maps", help_heading = PLACE, value_parser = choice::<MapKind>(&["road", "track", "path", "river", "stream", "lake", "coast", "woods", "field", "rock", "glacier", "town", "building", "wall", "fence", "hedge", "name"]))]
    map_kind: Option<MapKind>,
    /// Where the walker starts, in degrees of WGS 84
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, conflicts_with = "start", help_heading = PLACE, value_parser = numbers::<2>)]
    pub(crate) start_lonlat: Option<[f64; 2]>,
    /// Keep only a box of longitudes and latitudes, or the outline in a GeoJSON file
    #[arg(long, value_name = "W,S,E,N|FILE", allow_hyphen_values = true, help_heading = PLACE, value_parser = crop)]
    crop: Option<Crop>,
    /// The survey's coordinate system, such as EPSG:25831 [default: what the file says]
    #[arg(long, help_heading = PLACE)]
    crs: Option<String>,
    /// Where the middle of a heightmap with no position lies
    #[arg(long, value_name = "LON,LAT", allow_hyphen_values = true, help_heading = PLACE, value_parser = numbers::<2>)]
    centre: Option<[f64; 2]>,
    /// Put the sun where it really stands on this day
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = PLACE)]
    date: Option<Date>,
    /// How far the clock of --hour is then ahead of universal time [default: local mean time]
    #[arg(long, value_name = "HOURS", allow_hyphen_values = true, help_heading = PLACE)]
    utc_offset: Option<f64>,

    /// How things are drawn [default: rich]
    #[arg(long, ignore_case = true, help_heading = VIEW, value_parser = choice::<Look>(&["classic", "plain", "rich"]))]
    look: Option<Look>,
    /// How much the rich look spends [default: auto, by the driver]
    #[arg(long, ignore_case = true, help_heading = VIEW, value_parser = choice::<Quality>(&["auto", "low", "medium", "high"]))]
    quality: Option<Quality>,
    /// How far drawn terrain may stray on screen [default: 2]
    #[arg(long, value_name = "PX", allow_hyphen_values = true, help_heading = VIEW)]
    pixel_error: Option<f64>,
    /// From the top of the picture to the bottom [default: 60]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, help_heading = VIEW)]
    fov: Option<f64>,
    /// The time of day, from 0 to 24 [default: 9.5]
    #[arg(long, allow_hyphen_values = true, help_heading = VIEW)]
    hour: Option<f32>,
    /// For tiles, meshes, GPU buffers, trees and colliders [default: 416, or 88 in the simpler looks]
    #[arg(long, value_name = "MIB", allow_hyphen_values = true, help_heading = VIEW)]
    memory: Option<u32>,
}

impl WorldOptions {
    /// A value out of range is a wrong call, and ends the program.
    pub(crate) fn overrides(&self) -> Overrides {
        let mut all = Overrides::default();
        let map = &mut all.heightmap;
        (map.cell_size, map.height_range, map.encoding, map.flip_rows) =
            (self.cell_size, self.height_range, self.encoding, self.flip_rows);
        (map.raw_size, map.raw_type, map.voids) = (self.raw_size, self.raw_type, self.voids);
        (map.height_unit, map.map_unit) = (self.height_unit, self.map_unit);
        map.crs.clone_from(&self.crs);
        map.centre = self.centre;
        all.maps = self.maps.iter().map(MapSettings::of).collect();
        all.maps.iter_mut().for_each(|map| map.kind = self.map_kind);
        all.start_lonlat = self.start_lonlat;
        all.crop.clone_from(&self.crop);
        all.climate.clone_from(&self.climate);
        all.season = self.season;
        all.date = self.date;
        all.utc_offset = self.utc_offset;
        (all.resolution, all.refine, all.tree_density, all.start) =
            (self.resolution, self.refine, self.tree_density, self.start);
        (all.texture, all.tree_texture, all.trees) =
            (self.texture.clone(), self.tree_texture.clone(), self.trees.clone());
        (all.look, all.quality, all.pixel_error) = (self.look, self.quality, self.pixel_error);
        (all.fov, all.hour, all.memory) = (self.fov, self.hour, self.memory);
        if let Err(Error::Setting { name: key, expected, value }) = all.check() {
            let option = if key == "density" { "tree-density".into() } else { key.replace('_', "-") };
            wrong_call(&format!("--{option} must be {expected}, but is {value}"));
        }
        all
    }

    pub(crate) fn open_quietly(&self) -> Result<World, Error> {
        let overrides = self.overrides();
        self.path.as_ref().map_or_else(|| upland_app::built_in_world(&overrides), |path| World::open(path, &overrides))
    }

    /// With progress, and then any warnings.
    pub(crate) fn open(&self) -> Outcome<World> {
        let world = Progress::during("Reading", |_| self.open_quietly())?;
        warn(&world);
        Ok(world)
    }
}

pub(crate) fn warn(world: &World) {
    world.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
}

pub(crate) fn wrong_call(message: &str) -> ! {
    Arguments::command().error(clap::error::ErrorKind::ValueValidation, message).exit()
}

pub(crate) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|number: &f64| number.abs() <= 1e9))
        .collect::<Option<Vec<_>>>();
    let expected = || if N == 1 { "give a number".into() } else { format!("give {N} numbers with commas between") };
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| expected() + ", within a billion of zero")
}

fn crop(text: &str) -> Result<Crop, String> {
    if text.contains(char::is_alphabetic) {
        return Ok(Crop::File(text.into()));
    }
    numbers(text).map(|[west, south, east, north]| Crop::LonLat(vec![[west, south], [east, north]]))
}

pub(crate) fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split(['x', 'X', '×'])
        .map(|side| side.trim().parse().ok().filter(|&side| side > 0))
        .collect::<Option<Vec<u32>>>();
    sides
        .and_then(|sides| sides.try_into().ok())
        .ok_or_else(|| "give a width and a height over 0, such as 1280x720".into())
}

/// The names are those of `world.toml`.
fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| {
        T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(name.to_lowercase()))
    })
}
