//! Everything that `world.toml` can say. `docs/world.md` lists each key with its unit and default.
//!
//! Lengths are metres and angles are degrees.

pub(crate) mod art;
mod lists;
pub(crate) mod overrides;
pub(crate) mod parse;
mod seasons;
mod tidy;
mod validate;

use serde::{Deserialize, Serialize};
use upland_features::{Building, Emitter, Lake, Marker, Pad, River, Road, Row, SoundSource, Zone};
pub use upland_features::{Lamp, LampKind, Prop};
use upland_formats::{Encoding, HeightUnit, MapUnit, Options, RawType, Voids};

pub use upland_maps::{MapKind, MapSettings};

pub use crate::place::crop::Crop;
pub use crate::place::sun::Date;
use crate::{Art, BuiltIn};
pub use tidy::strict_lines;

/// The newest version of the file, and of the algorithms whose settings it stores.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const REFINE_VERSION: u32 = 1;
pub(crate) const SCATTER_VERSION: u32 = 1;

/// Declares a table of settings with its defaults, in which an unknown key is an error.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

table! {
    /// A whole `world.toml`.
    Settings {
        /// The version of the file's format.
        format: u32 = 1,
        /// Decides where scattered plants stand, and the detail that refining adds.
        seed: u32 = 1,
        /// The time of year.
        season: Season = Season::Summer,
        /// Those whose data it shows, beyond what its `maps` credit.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        credits: Vec<String> = Vec::new(),
        /// The ground.
        terrain: TerrainSettings = TerrainSettings::default(),
        /// OpenStreetMap, GeoJSON and GPX files, which give it further features.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        maps: Vec<MapSettings> = Vec::new(),
        /// Trees, plants and boulders.
        foliage: Vec<Foliage> = Vec::new(),
        /// Still water, each at its own level.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        lakes: Vec<Lake> = Vec::new(),
        /// Rivers and streams.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        rivers: Vec<River> = Vec::new(),
        /// Level ground.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pads: Vec<Pad> = Vec::new(),
        /// Roads and paths.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        roads: Vec<Road> = Vec::new(),
        /// Outlines that paint, plant or notice visitors.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        areas: Vec<Zone> = Vec::new(),
        /// Fences, walls and the like.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        rows: Vec<Row> = Vec::new(),
        /// Houses.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        buildings: Vec<Building> = Vec::new(),
        /// Places that mean something to a game.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        markers: Vec<Marker> = Vec::new(),
        /// Single models.
        props: Vec<Prop> = Vec::new(),
        /// Lamps.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        lights: Vec<Lamp> = Vec::new(),
        /// Sounds at places, and music.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        sounds: Vec<SoundSource> = Vec::new(),
        /// Smoke, fire, dust, fountains and weather.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        emitters: Vec<Emitter> = Vec::new(),
        /// A sea or lake.
        water: Option<Water> = None,
        /// The person on foot.
        walker: Walker = Walker::default(),
        /// The picture.
        view: View = View::default(),
    }
}

table! {
    /// The ground. See [`upland_formats::Options`] for how the heightmap is read.
    TerrainSettings {
        /// A file, or a folder of tiles.
        heightmap: String = String::new(),
        /// Between samples.
        cell_size: Option<CellSize> = None,
        /// The heights of 0 and 1, in a file that holds fractions.
        height_range: Option<[f64; 2]> = None,
        /// How a colour image holds height.
        encoding: Option<Encoding> = None,
        /// Columns and rows of a file with no header.
        raw_size: Option<[u32; 2]> = None,
        /// The samples of a file with no header.
        raw_type: Option<RawType> = None,
        /// Whether the last row is north.
        flip_rows: bool = false,
        /// The unit of elevations.
        height_unit: Option<HeightUnit> = None,
        /// The unit of map positions.
        map_unit: Option<MapUnit> = None,
        /// What becomes of missing samples.
        voids: Voids = Voids::Fill,
        /// Its coordinate system, in place of what the file says.
        crs: Option<String> = None,
        /// The `[longitude, latitude]` of its middle, in place of any position that the file has.
        centre: Option<[f64; 2]> = None,
        /// The part of it that is kept.
        crop: Option<Crop> = None,
        /// The share of samples kept along each side.
        resolution: f64 = 1.0,
        /// How many times finer the cells are made.
        refine: u32 = 1,
        /// The version of the algorithm that makes them.
        refine_version: u32 = 1,
        /// The version of the algorithms by which features shape the ground. Without it, 1.
        features_version: Option<u32> = None,
        /// The index of what has been sculpted, painted and planted by hand. An editor sets it.
        strokes: Option<String> = None,
        /// A picture draped over the whole map, in the rich look.
        color_map: Option<String> = None,
        /// Up to eight, each laid over those before. With none, natural ones are chosen.
        layers: Vec<Layer> = Vec::new(),
    }
}

impl TerrainSettings {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.cell_size = self.cell_size.map(CellSize::along_axes);
        (options.height_range, options.encoding, options.voids) = (self.height_range, self.encoding, Some(self.voids));
        (options.raw_size, options.raw_type, options.flip_rows) = (self.raw_size, self.raw_type, self.flip_rows);
        (options.height_unit, options.map_unit) = (self.height_unit, self.map_unit);
        options.crs.clone_from(&self.crs);
        options.centre = self.centre;
        options
    }
}

/// Metres between samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or [x, z]")]
#[non_exhaustive]
pub enum CellSize {
    /// Both ways.
    Square(f64),
    /// Along `[x, z]`.
    Oblong([f64; 2]),
}

impl CellSize {
    /// Along `[x, z]`.
    pub(crate) fn along_axes(self) -> [f64; 2] {
        match self {
            Self::Square(size) => [size; 2],
            Self::Oblong(sizes) => sizes,
        }
    }
}

table! {
    /// One material of the ground. It shows where all its rules agree.
    Layer {
        /// What areas and `probe` call it. See [`name`](Layer::name).
        name: Option<String> = None,
        /// Its picture.
        texture: Art = Art::BuiltIn(BuiltIn::Grass),
        /// Red, green and blue that its picture is tinted to on the whole, from 0 to 255.
        color: Option<[u8; 3]> = None,
        /// The same in autumn. See [`color_in`](Layer::color_in).
        autumn_color: Option<[u8; 3]> = None,
        /// A picture of which way its surface leans, as in glTF: green is up the picture.
        normal_map: Option<String> = None,
        /// A grey picture that is black where it is glossy, and white where it is matte.
        roughness_map: Option<String> = None,
        /// Metres to each repeat.
        tile: f32 = 8.0,
        /// The least and greatest slope.
        slope: Option<[f32; 2]> = None,
        /// The least and greatest height.
        altitude: Option<[f32; 2]> = None,
        /// The same in winter. See [`altitude_in`](Layer::altitude_in).
        winter_altitude: Option<[f32; 2]> = None,
        /// From −1, only on slopes that face away from the noon sun, to 1, only on those that face it.
        aspect: f32 = 0.0,
        /// Whether it lies only at the foot of cliffs.
        under_cliffs: bool = false,
        /// From −1, in hollows only, to 1, on ridges only.
        curvature: f32 = 0.0,
        /// The share of suitable ground that it takes, in patches.
        coverage: f32 = 1.0,
        /// Whether it lies only under trees.
        under_trees: bool = false,
        /// A picture over the whole map, white where the layer shows.
        mask: Option<String> = None,
        /// The one channel of that picture to use. Without it, the picture is grey, and black where it is clear.
        mask_channel: Option<MaskChannel> = None,
        /// How broken it looks from afar, from 0 to 1.
        relief: f32 = 0.0,
        /// How tall the grass on it is. See [`Settings::grass_on`].
        grass: Option<f32> = None,
    }
}

table! {
    /// One kind of tree, plant or boulder.
    Foliage {
        /// What areas call it. See [`name`](Foliage::name).
        name: Option<String> = None,
        /// A picture, for cards as wide for their height as it is.
        texture: Option<String> = None,
        /// A glTF or GLB model instead, from which cards are baked. With neither, it is a spruce.
        model: Option<Art> = None,
        /// Red, green and blue that its leaves are tinted to on the whole, from 0 to 255. With no leaves, all of it is.
        color: Option<[u8; 3]> = None,
        /// The same in autumn. See [`color_in`](Foliage::color_in).
        autumn_color: Option<[u8; 3]> = None,
        /// How cards are set up.
        shape: TreeShape = TreeShape::Crossed,
        /// A table of `x,z,height`, and perhaps `yaw_deg`.
        positions: Option<String> = None,
        /// How many are scattered on a hectare of suitable ground; 120, or fewer of giants, unless there are `positions`.
        density: Option<f64> = None,
        /// The version of the algorithm that scatters them.
        scatter_version: u32 = 1,
        /// The least and greatest height of those scattered.
        height: [f32; 2] = [6.0, 14.0],
        /// The least and greatest height of the ground that they grow on.
        altitude: Option<[f32; 2]> = None,
        /// The least and greatest slope that they grow on.
        slope: [f32; 2] = [0.0, 35.0],
        /// Where they grow.
        grows: Grows = Grows::Woods,
        /// From 0, evenly, to 1, in stands of their own.
        clumping: f32 = 0.0,
        /// A picture over the whole map that thins those scattered: all grow on white, and none on black.
        mask: Option<String> = None,
        /// The one channel of that picture to use. Without it, the picture is grey, and black where it is clear.
        mask_channel: Option<MaskChannel> = None,
        /// How they are solid.
        solid: Solid = Solid::Trunk,
        /// The solid part's radius, as a share of the height.
        radius: f32 = 0.025,
        /// How far their tops move in a breeze, as a share of the height.
        sway: f32 = 0.008,
    }
}

impl Layer {
    /// The name that it was given, or else its texture's: `grass` for `builtin:grass` and for `art/grass.png`.
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.texture.short_name())
    }
}

impl Foliage {
    /// The name that it was given, or else its texture's or model's: `oak` for `builtin:oak` and for `art/oak.glb`.
    pub fn name(&self) -> String {
        let art = self.texture.clone().map(Art::File).or_else(|| self.model.clone());
        self.name.clone().unwrap_or_else(|| art.unwrap_or(Art::BuiltIn(BuiltIn::Spruce)).short_name())
    }

    /// Whether these are trees, rather than boulders or undergrowth.
    pub fn is_tree(&self) -> bool {
        self.solid == Solid::Trunk
    }

    pub(crate) fn per_hectare(&self) -> f64 {
        if self.positions.is_some() { 0.0 } else { self.density.unwrap_or(self.most_per_hectare().min(120.0)) }
    }

    /// This bounds how many can be large enough to see at once.
    pub(crate) fn most_per_hectare(&self) -> f64 {
        (250_000.0 / f64::from(self.height[1]).powi(2)).min(100_000.0)
    }
}

table! {
    /// Level water over all ground below it.
    Water {
        /// The height of its surface.
        level: f64 = 0.0,
        /// Red, green and blue where it is deep, from 0 to 255.
        color: [u8; 3] = [20, 54, 70],
        /// The depth that hides half of the bed.
        clarity: f32 = 2.5,
    }
}

table! {
    /// The person on foot.
    Walker {
        /// `[x, z]`. Without it, a walkable spot with a view is found.
        start: Option<[f64; 2]> = None,
        /// The same as `[longitude, latitude]`.
        start_lonlat: Option<[f64; 2]> = None,
        /// The way that it faces there, left of north. Without it, the best view.
        yaw: Option<f64> = None,
        /// From feet to crown.
        height: f64 = 1.8,
        /// Of its body.
        radius: f64 = 0.3,
        /// Metres a second.
        walk_speed: f64 = 4.0,
        /// Metres a second.
        run_speed: f64 = 8.0,
        /// How high a jump lifts its feet.
        jump_height: f64 = 1.0,
        /// The steepest ground that it can climb.
        max_slope: f64 = 45.0,
        /// The tallest thing that it steps over.
        step_height: f64 = 0.4,
    }
}

table! {
    /// The picture.
    View {
        /// How things are drawn.
        look: Look = Look::Rich,
        /// How much is spent on the rich look.
        quality: Quality = Quality::Auto,
        /// How the camera moves at first.
        camera: Camera = Camera::Walk,
        /// How far drawn terrain may stray from the true surface, in pixels.
        pixel_error: f64 = 2.0,
        /// From the top of the picture to the bottom.
        fov: f64 = 60.0,
        /// MiB of tiles, meshes, GPU buffers, trees and colliders to keep. Without it, what suits the look.
        memory: Option<u32> = None,
        /// The time of day, from 0 to 24.
        hour: f32 = 9.5,
        /// With it, the sun stands where it really does on that day.
        date: Option<Date> = None,
        /// The hours by which the clock is then ahead of universal time. Without it, `hour` is local mean time.
        utc_offset: Option<f64> = None,
        /// The share of the sky with cloud.
        clouds: f32 = 0.4,
        /// 1 is a breeze.
        wind: f32 = 1.0,
        /// From 0, none, to 1, a fog. Less lies only in valleys, and is thickest at dawn.
        mist: f32 = 0.3,
        /// What is seen past the edge of the map.
        beyond: Beyond = Beyond::Land,
        /// The distance at which haze hides half. Without it, one that suits the map.
        visibility: Option<f32> = None,
        /// Red, green and blue of the sky overhead by day, from 0 to 255.
        sky_color: Option<[u8; 3]> = None,
        /// The same for the haze and the horizon.
        haze_color: Option<[u8; 3]> = None,
    }
}

impl View {
    /// The memory to keep, in bytes.
    pub fn budget(&self) -> usize {
        (self.memory.unwrap_or(if self.look == Look::Rich { 416 } else { 88 }) as usize).saturating_mul(1 << 20)
    }
}

/// Declares a choice, written in lower case.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }
    };
}

choice! {
    /// How things are drawn. A look never changes movement.
    Look {
        /// Unlit, with one unfiltered texture repeat to a cell, and blended tree cards.
        Classic,
        /// One texture in simple sunlight, and cut-out tree cards.
        Plain,
        /// Everything.
        Rich,
    }
}

choice! {
    /// How much is spent on the rich look.
    Quality {
        /// Low on a software rasteriser, and high on a GPU.
        Auto,
        /// For no GPU.
        Low,
        /// Longer ranges.
        Medium,
        /// Longer still, with multisampling and anisotropic filtering.
        High,
    }
}

choice! {
    /// The time of year.
    Season {
        /// As the layers and plants are given.
        Summer,
        /// With their autumn colours.
        Autumn,
        /// With snow, and bare trees.
        Winter,
    }
}

choice! {
    /// What is seen past the edge of the map, in the rich look.
    Beyond {
        /// More land like the map's own, which cannot be entered. A map that ends in the sea has open sea.
        Land,
        /// Nothing: the edge fades into mist.
        Mist,
    }
}

choice! {
    /// How the camera moves.
    Camera {
        /// With the walker.
        Walk,
        /// At eye height over the ground, through anything.
        Follow,
        /// Freely.
        Fly,
    }
}

choice! {
    /// How a tree's cards are set up.
    TreeShape {
        /// Two at right angles.
        Crossed,
        /// One that turns to the camera.
        Billboard,
    }
}

choice! {
    /// Where scattered plants grow. All kinds share one pattern of woods and clearings.
    Grows {
        /// In the woods.
        Woods,
        /// Along their edges.
        Edges,
        /// Outside them.
        Clearings,
        /// Anywhere.
        Everywhere,
        /// Only in the areas that plant them.
        Areas,
    }
}

choice! {
    /// One of the four masks that a splat map holds. None of them dims another.
    MaskChannel {
        /// The first.
        Red,
        /// The second.
        Green,
        /// The third.
        Blue,
        /// The fourth.
        Alpha,
    }
}

choice! {
    /// How foliage is solid.
    Solid {
        /// As an upright trunk.
        Trunk,
        /// As a dome that can be stood on.
        Boulder,
        /// Not at all.
        None,
    }
}
