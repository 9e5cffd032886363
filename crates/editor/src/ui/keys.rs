//! What each key of `world.toml` means, and which field edits it.
//!
//! Which keys a table has is asked of its type, so one that is not described here can still be edited, as TOML.

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use upland_app::world::features::{
    Building, Emitter, Kind, Lake, Lamp, Marker, Pad, Prop, River, Road, Row, SoundSource, Zone,
};
use upland_app::world::settings::{Foliage, Layer, MapSettings, TerrainSettings, View, Walker, Water};

use super::inspector::Section;

/// The values that a number can be dragged through, and what it is when first given.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) unit: &'static str,
    pub(super) range: [f64; 2],
    /// For each point that the mouse moves. A step of 1 makes it a whole number.
    pub(super) step: f64,
}

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Heightmap,
    Picture,
    Model,
    Map,
    Table,
    Sound,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    Number(Scale),
    Pair(Scale),
    Flag,
    /// True, false or left out.
    Maybe,
    Text,
    Choice(&'static [&'static str]),
    Color,
    /// A file, or one of these built-in names.
    File(FileKind, &'static [&'static str]),
    LayerName,
    FoliageNames,
    Points,
    /// Typed as TOML.
    Raw,
    /// Shown, but set only by Upland.
    Fixed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) field: Field,
    pub(super) help: &'static str,
    /// If it can be left out, the TOML that it starts as when it is given.
    pub(super) first_value: Option<&'static str>,
}

const fn key(name: &'static str, field: Field, help: &'static str) -> Key {
    Key { name, field, help, first_value: None }
}

const fn optional(name: &'static str, field: Field, first_value: &'static str, help: &'static str) -> Key {
    Key { name, field, help, first_value: Some(first_value) }
}

const fn number(unit: &'static str, least: f64, most: f64, step: f64) -> Field {
    Field::Number(Scale { unit, range: [least, most], step })
}

const fn pair(unit: &'static str, least: f64, most: f64, step: f64) -> Field {
    Field::Pair(Scale { unit, range: [least, most], step })
}

const fn metres(least: f64, most: f64) -> Field {
    number(" m", least, most, 0.05)
}

const SHARE: Field = number("", 0.0, 1.0, 0.005);
const HEIGHT: Field = number(" m", -1e6, 1e6, 0.1);
const HEIGHTS: Field = pair(" m", -1e6, 1e6, 0.5);
const PLACE: Field = pair(" m", -1e9, 1e9, 0.2);
const LONLAT: Field = pair("°", -180.0, 180.0, 0.00001);
const SLOPES: Field = pair("°", 0.0, 90.0, 0.25);
const ANGLE: Field = number("°", -360.0, 360.0, 0.5);
const PICTURE: Field = Field::File(FileKind::Picture, &[]);
const CHANNEL: Field = Field::Choice(&["red", "green", "blue", "alpha"]);
const GROUNDS: &[&str] = &["grass", "heath", "forest-floor", "dirt", "sand", "scree", "rock", "snow"];
const PLANTS: &[&str] = &[
    "spruce", "pine", "oak", "birch", "bush", "boulder", "tuft", "flowers", "kapok", "palm", "fern", "cactus", "log",
    "stones",
];

const NAME: Key = key("name", Field::Text, "What a game or a person knows it by.");
const POINTS: Key = key("points", Field::Points, "It passes through these.");
const OUTLINE: Key = key("outline", Field::Points, "Its corners, in order.");
const POSITION: Key = key("position", PLACE, "East and south of the map's north-west corner.");
const LIFT: Key = key("lift", metres(-1e4, 1e4), "Above the ground.");
const YAW: Key = key("yaw", ANGLE, "The way that it faces, left of north.");
const SOLID: Key = key("solid", Field::Flag, "Whether it can be stood on and bumped into.");
const MASK_CHANNEL: Key = optional("mask_channel", CHANNEL, "'red'", "The one channel of the mask to use.");

const GENERAL: &[Key] = &[
    key(
        "seed",
        number("", 0.0, u32::MAX as f64, 1.0),
        "Decides where scattered plants stand, and the detail that refining adds.",
    ),
    key("season", Field::Choice(&["summer", "autumn", "winter"]), "The time of year."),
    key("credits", Field::Raw, "Those whose data it shows, as [\"name\", …]."),
    key("format", Field::Fixed, "The version of the file's format."),
];

const MAP: &[Key] = &[
    key("file", Field::File(FileKind::Map, &[]), "OpenStreetMap, GeoJSON or GPX."),
    optional(
        "kind",
        Field::Choice(&[
            "road", "track", "path", "river", "stream", "lake", "coast", "woods", "field", "rock", "glacier", "town",
            "building", "wall", "fence", "hedge", "name",
        ]),
        "'road'",
        "What everything in a GeoJSON file is, whatever it says.",
    ),
    key("crs", Field::Text, "The coordinate system of a GeoJSON file, such as EPSG:25831."),
    key("credit", Field::Text, "Whom to credit for it."),
    key("fit_survey", Field::Flag, "Whether a coarse survey is bent to agree with its water and roads."),
    key("hide", Field::Raw, "Elements that are left out, as [\"way/123\", …]."),
    key("rules", Field::Raw, "What its tags become, as a list of tables. They come before the usual rules."),
];

const TERRAIN: &[Key] = &[
    key(
        "heightmap",
        Field::File(FileKind::Heightmap, &[]),
        "The heights under everything. The editor never writes it.",
    ),
    key(
        "refine",
        number("×", 1.0, 64.0, 1.0),
        "How many times finer the cells are made. Roads need cells of 2 m or less.",
    ),
    optional("cell_size", pair(" m", 0.001, 1e6, 0.02), "[1.0, 1.0]", "Between samples, east and south."),
    optional(
        "height_range",
        HEIGHTS,
        "[0.0, 400.0]",
        "The heights of black and white, in a file that holds fractions.",
    ),
    key("resolution", number("", 0.001, 1.0, 0.005), "The share of samples kept along each side."),
    key("voids", Field::Choice(&["fill", "sea", "holes"]), "What becomes of missing samples."),
    optional("color_map", PICTURE, "''", "A picture draped over the whole map."),
    key("flip_rows", Field::Flag, "Whether the last row is north, as Unity writes it."),
    optional(
        "encoding",
        Field::Choice(&["grey", "red", "green", "blue", "terrain-rgb", "terrarium"]),
        "'grey'",
        "How a colour image holds height.",
    ),
    optional("raw_size", pair("", 2.0, 1e6, 1.0), "[513, 513]", "Columns and rows of a file with no header."),
    optional(
        "raw_type",
        Field::Choice(&["u8", "u16le", "u16be", "i16le", "i16be", "f32le", "f32be"]),
        "'u16le'",
        "The samples of a file with no header.",
    ),
    optional("height_unit", Field::Choice(&["m", "ft", "us-ft"]), "'m'", "The unit of elevations."),
    optional("map_unit", Field::Choice(&["m", "ft", "us-ft", "degrees"]), "'m'", "The unit of map positions."),
    key("crs", Field::Text, "Its coordinate system, such as EPSG:25831, in place of what the file says."),
    optional("centre", LONLAT, "[0.0, 0.0]", "The longitude and latitude of its middle, if its file does not say."),
    key(
        "crop",
        Field::Raw,
        "The part that is kept, as { points = [[x, z], …] }, { lonlat = […] } or { file = \"…\" }.",
    ),
    key("refine_version", Field::Fixed, "The version of the algorithm that refines."),
    key("features_version", Field::Fixed, "The version of the algorithms by which features shape the ground."),
];

const LAYER: &[Key] = &[
    NAME,
    key("texture", Field::File(FileKind::Picture, GROUNDS), "Its picture."),
    optional("color", Field::Color, "[120, 120, 120]", "What its picture is tinted to on the whole."),
    optional("autumn_color", Field::Color, "[120, 110, 60]", "The same in autumn and winter."),
    optional("normal_map", PICTURE, "''", "A picture of which way its surface leans."),
    optional("roughness_map", PICTURE, "''", "A picture that is black where it is glossy."),
    optional("grass", metres(0.0, 2.0), "0.3", "How tall the grass on it is."),
    key("tile", metres(0.01, 1e6), "The size of each repeat."),
    optional("slope", SLOPES, "[0.0, 90.0]", "The least and greatest slope on which it shows."),
    optional("altitude", HEIGHTS, "[0.0, 1000.0]", "The least and greatest height at which it shows."),
    optional("winter_altitude", HEIGHTS, "[0.0, 1000.0]", "The same in winter."),
    key("aspect", number("", -1.0, 1.0, 0.01), "From −1, on shaded sides only, to 1, on sunny sides only."),
    key("under_cliffs", Field::Flag, "Whether it lies only at the foot of cliffs."),
    key("curvature", number("", -1.0, 1.0, 0.01), "From −1, in hollows only, to 1, on ridges only."),
    key("coverage", SHARE, "The share of suitable ground that it takes. At 0 it shows only where it is painted."),
    key("under_trees", Field::Flag, "Whether it lies only under trees."),
    key("relief", SHARE, "How broken it looks from afar."),
    optional("mask", PICTURE, "''", "A picture over the whole map, white where the layer shows."),
    MASK_CHANNEL,
];

const FOLIAGE: &[Key] = &[
    NAME,
    optional("model", Field::File(FileKind::Model, PLANTS), "''", "Its model, from which cards are baked."),
    optional("texture", PICTURE, "''", "A picture for cards, instead of a model."),
    optional("color", Field::Color, "[90, 120, 50]", "What its leaves are tinted to on the whole."),
    optional("autumn_color", Field::Color, "[160, 100, 40]", "The same in autumn and winter."),
    optional("density", number(" /ha", 0.0, 1e5, 0.5), "60.0", "How many grow on a hectare of suitable ground."),
    key("height", pair(" m", 0.01, 200.0, 0.05), "The least and greatest height of those scattered."),
    key(
        "grows",
        Field::Choice(&["woods", "edges", "clearings", "everywhere", "areas"]),
        "Where they grow. With areas, only where they are planted.",
    ),
    key("slope", SLOPES, "The least and greatest slope that they grow on."),
    optional("altitude", HEIGHTS, "[0.0, 1000.0]", "The least and greatest height of the ground that they grow on."),
    key("clumping", SHARE, "From 0, evenly, to 1, in stands of their own."),
    key("solid", Field::Choice(&["trunk", "boulder", "none"]), "How they are solid."),
    key("radius", number("× height", 0.0, 10.0, 0.001), "Of the solid part."),
    key("sway", number("× height", 0.0, 1.0, 0.001), "How far their tops move in a breeze."),
    key("shape", Field::Choice(&["crossed", "billboard"]), "How cards are set up."),
    optional(
        "positions",
        Field::File(FileKind::Table, &[]),
        "''",
        "A table of x, z and height, instead of scattering.",
    ),
    optional("mask", PICTURE, "''", "A picture over the whole map: all grow on white, and none on black."),
    MASK_CHANNEL,
    key("scatter_version", Field::Fixed, "The version of the algorithm that scatters them."),
];

const WATER: &[Key] = &[
    key("level", HEIGHT, "The height of its surface. It covers all lower ground."),
    key("color", Field::Color, "Where it is deep."),
    key("clarity", metres(0.01, 1000.0), "The depth that hides half of the bed."),
];

const WALKER: &[Key] = &[
    optional("start", PLACE, "[0.0, 0.0]", "Where a game begins. Without it, a spot with a view is found."),
    optional("start_lonlat", LONLAT, "[0.0, 0.0]", "Where the player starts, as a longitude and a latitude."),
    optional("yaw", ANGLE, "0.0", "The way that it faces there, left of north."),
    key("height", number(" m", 0.1, 20.0, 0.01), "From feet to crown."),
    key("radius", number(" m", 0.02, 10.0, 0.01), "Of its body."),
    key("walk_speed", number(" m/s", 0.0, 100.0, 0.05), "Along the ground."),
    key("run_speed", number(" m/s", 0.0, 100.0, 0.05), "With Shift held."),
    key("jump_height", number(" m", 0.0, 100.0, 0.02), "How high a jump lifts its feet."),
    key("max_slope", number("°", 1.0, 85.0, 0.25), "The steepest ground that it can climb."),
    key("step_height", number(" m", 0.0, 10.0, 0.01), "The tallest thing that it steps over."),
];

const VIEW: &[Key] = &[
    key("hour", number(" h", 0.0, 24.0, 0.05), "The time of day."),
    key("date", Field::Text, "Such as 2026-06-21. With one, the sun stands where it really does."),
    optional("utc_offset", number(" h", -12.0, 14.0, 0.05), "0.0", "Of the clock that gives the hour, with a date."),
    key("clouds", SHARE, "The share of the sky with cloud."),
    key("wind", number("× breeze", 0.0, 4.0, 0.01), "How much plants sway."),
    key("mist", SHARE, "From none to a fog. Less lies only in valleys, and is thickest at dawn."),
    key("beyond", Field::Choice(&["land", "mist"]), "What is seen past the edge of the map."),
    optional("visibility", number(" m", 1.0, 1e9, 20.0), "11000.0", "The distance at which haze hides half."),
    optional("sky_color", Field::Color, "[65, 114, 201]", "Of the sky overhead, by day."),
    optional("haze_color", Field::Color, "[169, 198, 236]", "Of the haze and the horizon, by day."),
    key("look", Field::Choice(&["rich", "plain", "classic"]), "How things are drawn. Only the rich look shows paint."),
    key("quality", Field::Choice(&["auto", "low", "medium", "high"]), "How much is spent on the rich look."),
    key("camera", Field::Choice(&["walk", "follow", "fly"]), "How a game's camera moves at first."),
    key("fov", number("°", 1.0, 150.0, 0.25), "From the top of a game's picture to the bottom."),
    key("pixel_error", number(" px", 0.05, 100.0, 0.02), "How far drawn terrain may stray from the true surface."),
    optional("memory", number(" MiB", 1.0, 1e6, 1.0), "320", "For tiles, meshes, trees and colliders."),
];

const ROAD: &[Key] = &[
    NAME,
    key("width", metres(0.3, 60.0), "Of its paving."),
    key("surface", Field::Choice(&["asphalt", "gravel", "dirt"]), "What it is paved with."),
    key("max_slope", number("°", 0.5, 45.0, 0.1), "The steepest that it climbs."),
    key("markings", Field::Flag, "Whether asphalt has painted lines."),
    key("bridge", Field::Flag, "Whether all of it is a bridge."),
    key("tunnel", Field::Flag, "Whether all of it is a tunnel."),
    optional("max_cut", metres(0.1, 1000.0), "5.0", "The deepest that it is cut in. It grows steeper to keep to this."),
    optional("max_fill", metres(0.1, 1000.0), "5.0", "The highest that it is banked up."),
    POINTS,
];

const RIVER: &[Key] = &[
    NAME,
    key("width", metres(0.5, 500.0), "Of its water."),
    key("depth", metres(0.1, 50.0), "In the middle."),
    optional("max_cut", metres(0.1, 1000.0), "5.0", "The deepest gorge that it cuts."),
    POINTS,
];

const LAKE: &[Key] = &[
    NAME,
    optional("level", HEIGHT, "0.0", "The height of its surface. Without it, one that suits the ground."),
    key("depth", metres(0.1, 500.0), "Of its bed."),
    POSITION,
    OUTLINE,
    key("smooth", Field::Flag, "Whether its shore curves, rather than turning corners."),
    key("islands", Field::Raw, "Outlines that stay dry, as [[[x, z], …], …]."),
];

const PAD: &[Key] = &[
    NAME,
    optional("height", HEIGHT, "0.0", "Without it, the mean height of the ground along the outline."),
    optional("edge", metres(0.5, 200.0), "8.0", "How far outside the outline the old ground is reached."),
    OUTLINE,
];

const AREA: &[Key] = &[
    NAME,
    key("layer", Field::LayerName, "The layer of the ground that covers it."),
    key("clear", Field::Flag, "Whether plants are cleared from it."),
    key("woods", Field::Maybe, "Whether it is all woods, or all clearing."),
    key("plant", Field::FoliageNames, "The kinds of foliage that grow all over it."),
    key("trigger", Field::Flag, "Whether actors that enter and leave it are reported."),
    key("edge", metres(0.0, 200.0), "The width over which its layer and plants fade."),
    OUTLINE,
];

const ROW: &[Key] = &[
    NAME,
    key("model", Field::File(FileKind::Model, &["fence", "wall", "hedge", "poles"]), "What is repeated."),
    key("smooth", Field::Flag, "Whether it curves, rather than turning corners."),
    optional("spacing", metres(0.2, 500.0), "4.0", "The usual distance between repeats."),
    key("scale", number("×", 0.01, 100.0, 0.01), "What the model's size is multiplied by."),
    key("follow_slope", Field::Flag, "Whether a model from a file tilts as the ground does."),
    SOLID,
    POINTS,
];

const BUILDING: &[Key] = &[
    NAME,
    optional("storeys", number("", 1.0, 200.0, 1.0), "2", "Rows of windows."),
    optional("height", metres(1.0, 1000.0), "6.0", "Up to the eaves."),
    key("roof", Field::Choice(&["gabled", "hipped", "flat"]), "The shape of its roof."),
    optional("color", Field::Color, "[226, 214, 190]", "Of its walls."),
    optional("roof_color", Field::Color, "[150, 72, 52]", "Of its roof."),
    OUTLINE,
];

const PROP: &[Key] = &[
    NAME,
    key("model", Field::File(FileKind::Model, &[]), "A glTF or GLB file."),
    POSITION,
    LIFT,
    YAW,
    key("pitch", ANGLE, "Its front upwards."),
    key("roll", ANGLE, "Its right side upwards."),
    key("scale", number("×", 0.0001, 1e4, 0.01), "What its size is multiplied by."),
    key("follow_slope", Field::Flag, "Whether it leans as the ground under it does."),
    SOLID,
    key("animation", Field::Raw, "A clip of the model, which it loops: its name in quotes, or its number from 0."),
    key("animation_speed", number("×", -100.0, 100.0, 0.01), "How fast that plays."),
    key("animation_offset", number(" s", -1e4, 1e4, 0.01), "How far into the clip it starts."),
];

const LIGHT: &[Key] = &[
    NAME,
    key("kind", Field::Choice(&["point", "spot"]), "Which ways it shines."),
    POSITION,
    LIFT,
    key("color", Field::Color, "Of its light."),
    key("intensity", number("× street lamp", 0.0, 1e4, 0.02), "How bright it is."),
    key("range", metres(0.1, 1e4), "It lights nothing farther away."),
    YAW,
    key("pitch", number("°", -90.0, 90.0, 0.5), "How far a spot looks up."),
    key("angle", number("°", 1.0, 89.0, 0.25), "From a spot's axis to the edge of its cone."),
];

const MARKER: &[Key] =
    &[NAME, POSITION, YAW, key("values", Field::Raw, "The game's own values, as { gold = 5, team = \"red\" }.")];

const SOUNDS: &[&str] =
    &["birds", "crickets", "fire", "leaves", "owl", "rain", "splash", "stream", "surf", "thud", "wind"];

const SOUND: &[Key] = &[
    NAME,
    key("file", Field::File(FileKind::Sound, SOUNDS), "A built-in sound, or an Ogg or WAV file."),
    optional("position", PLACE, "[0, 0]", "Without it, it is heard alike everywhere, as music is."),
    LIFT,
    key("volume", number("×", 0.0, 16.0, 0.01), "1 is as it was recorded."),
    key("pitch", number("×", 0.1, 10.0, 0.005), "What its speed and its frequencies are multiplied by."),
    key("range", metres(1.0, 1e5), "It cannot be heard farther away."),
    key("group", Field::Choice(&["ambience", "effects", "music", "speech"]), "Whose volume it shares."),
    optional(
        "pause",
        pair(" s", 0.0, 86_400.0, 0.1),
        "[5, 20]",
        "The silence before each playing. Without it, it loops.",
    ),
    optional("hours", pair(" h", 0.0, 24.0, 0.05), "[6, 20]", "When it starts and stops each day."),
];

const EMITTER: &[Key] = &[
    NAME,
    key("kind", Field::Choice(&["smoke", "fire", "dust", "splash", "rain", "snow"]), "What it gives off."),
    optional("position", PLACE, "[0, 0]", "Without it, rain and snow fall everywhere."),
    LIFT,
    key("scale", number("×", 0.05, 50.0, 0.01), "What its size is multiplied by."),
    key("amount", number("×", 0.0, 10.0, 0.01), "What the number of its particles is multiplied by."),
    optional("radius", metres(0.0, 1e5), "2", "Of the patch that it covers."),
    key("speed", number("×", 0.0, 10.0, 0.01), "How fast its particles set off."),
    key("lifetime", number("×", 0.1, 5.0, 0.01), "How long they last."),
    optional("color", Field::Color, "[200, 200, 200]", "Of its particles, or of a fire's smoke."),
    key("audible", Field::Flag, "Whether fire, rain or a fountain makes its sound."),
];

/// Giving the first of each of these takes the second away, since a world may not have both.
pub(super) const EXCLUSIONS: [[&str; 2]; 7] = [
    ["start", "start_lonlat"],
    ["start_lonlat", "start"],
    ["model", "texture"],
    ["texture", "model"],
    ["positions", "density"],
    ["positions", "mask"],
    ["density", "positions"],
];

pub(super) fn of_feature(kind: Kind) -> Vec<Key> {
    match kind {
        Kind::Road => complete(ROAD, names::<Road>()),
        Kind::River => complete(RIVER, names::<River>()),
        Kind::Lake => complete(LAKE, names::<Lake>()),
        Kind::Pad => complete(PAD, names::<Pad>()),
        Kind::Zone => complete(AREA, names::<Zone>()),
        Kind::Row => complete(ROW, names::<Row>()),
        Kind::Building => complete(BUILDING, names::<Building>()),
        Kind::Prop => complete(PROP, names::<Prop>()),
        Kind::Lamp => complete(LIGHT, names::<Lamp>()),
        Kind::Marker => complete(MARKER, names::<Marker>()),
        Kind::SoundSource => complete(SOUND, names::<SoundSource>()),
        Kind::Emitter => complete(EMITTER, names::<Emitter>()),
        _ => vec![NAME],
    }
}

pub(super) fn of_section(section: Section) -> Vec<Key> {
    let mut keys = match section {
        Section::General => complete(GENERAL, names::<upland_app::world::Settings>()),
        Section::Terrain => complete(TERRAIN, names::<TerrainSettings>()),
        Section::Layer(_) => complete(LAYER, names::<Layer>()),
        Section::Foliage(_) => complete(FOLIAGE, names::<Foliage>()),
        Section::Map(_) => complete(MAP, names::<MapSettings>()),
        Section::Water => complete(WATER, names::<Water>()),
        Section::Walker => complete(WALKER, names::<Walker>()),
        Section::View => complete(VIEW, names::<View>()),
    };
    // Saving sets `strokes`, and the others have lines of their own in the list.
    let is_table =
        |name: &str| ["strokes", "terrain", "layers", "foliage", "maps", "water", "walker", "view"].contains(&name);
    keys.retain(|key| !is_table(key.name) && Kind::ALL.iter().all(|kind| kind.table() != key.name));
    keys
}

const UNDESCRIBED: &str = "As it would be typed in world.toml.";

fn complete(described: &[Key], names: &[&'static str]) -> Vec<Key> {
    let others = names.iter().filter(|name| described.iter().all(|key| key.name != **name));
    described.iter().copied().chain(others.map(|name| key(name, Field::Raw, UNDESCRIBED))).collect()
}

/// The keys that a table of settings takes. Serde tells them to whatever it is about to read from.
fn names<'de, T: Deserialize<'de>>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Listener<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(serde::de::Error::custom("only the names are wanted"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut names: &[&str] = &[];
    _ = T::deserialize(Listener(&mut names));
    names
}

#[cfg(test)]
mod tests {
    use toml::{Table, Value};
    use upland_app::world::Settings;

    use super::*;

    #[test]
    fn every_choice_and_first_value_is_one_that_world_toml_takes() {
        let sections = [
            (Section::General, ""),
            (Section::Terrain, "[terrain]"),
            (Section::Layer(0), "[[terrain.layers]]"),
            (Section::Foliage(0), "[[foliage]]"),
            (Section::Map(0), "[[maps]]"),
            (Section::Water, "[water]"),
            (Section::Walker, "[walker]"),
            (Section::View, "[view]"),
        ];
        let sections = sections.map(|(section, header)| (of_section(section), header.to_owned()));
        let features = Kind::ALL.iter().map(|&kind| (of_feature(kind), format!("[[{}]]", kind.table())));
        for (keys, header) in sections.into_iter().chain(features) {
            for key in keys {
                let values: Vec<String> = match key.field {
                    Field::Choice(choices) => choices.iter().map(|choice| format!("'{choice}'")).collect(),
                    Field::File(_, names) => names.iter().map(|name| format!("'builtin:{name}'")).collect(),
                    Field::Number(scale) => vec![super::super::fields::to_value(scale.range[1], scale).to_string()],
                    Field::Flag | Field::Maybe => vec!["true".into()],
                    _ => Vec::new(),
                };
                for value in values.iter().map(String::as_str).chain(key.first_value) {
                    let table: Table = format!("{header}\n{} = {value}", key.name).parse().unwrap();
                    let read = Value::Table(table).try_into::<Settings>();
                    assert!(read.is_ok(), "{header} {} = {value}: {read:?}", key.name);
                }
            }
        }
    }

    #[test]
    fn every_key_is_described() {
        let sections = [Section::General, Section::Terrain, Section::Water, Section::Walker, Section::View];
        let sections = sections.into_iter().chain([Section::Map(0), Section::Layer(0), Section::Foliage(0)]);
        let keys = sections.flat_map(of_section).chain(Kind::ALL.iter().copied().flat_map(of_feature));
        let missed: Vec<_> = keys.filter(|key| key.help == UNDESCRIBED).map(|key| key.name).collect();
        assert!(missed.is_empty(), "{missed:?}");
    }

    #[test]
    fn a_key_that_is_not_described_can_still_be_edited() {
        let keys = complete(&[NAME], names::<Pad>());
        assert!(keys.iter().map(|key| key.name).eq(["name", "outline", "height", "edge"]));
    }
}
