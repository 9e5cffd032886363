//! What each kind of feature can say. Points are `[x, z]`, lengths are metres and angles are degrees.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Emitter, SoundFile, SoundSource};

/// Declares a feature's settings with their defaults. An unknown key is an error.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            /// What a game or a person knows it by. It need not be unique.
            #[serde(skip_serializing_if = "String::is_empty")]
            pub name: String,
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { name: String::new(), $($field: $default,)* }
            }
        }
    };
}

pub(crate) use table;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

table! {
    /// A road or path. It is level across, meets other roads without a step, and bridges water.
    Road {
        /// It is a smooth curve through these. If the last is the first, it is a loop.
        points: Vec<[f64; 2]> = Vec::new(),
        /// Of its paving, from 0.3 to 60.
        width: f64 = 6.0,
        /// What it is paved with.
        surface: Paving = Paving::Asphalt,
        /// The steepest that it climbs, from 0.5 to 45.
        max_slope: f64 = 8.0,
        /// Whether asphalt has painted lines.
        markings: bool = true,
        /// Whether all of it is a bridge, which joins other roads only at its ends.
        #[serde(skip_serializing_if = "is_default")]
        bridge: bool = false,
        /// Whether all of it is a tunnel, which leaves the ground as it is, and joins other roads only at its ends.
        #[serde(skip_serializing_if = "is_default")]
        tunnel: bool = false,
        /// The deepest that its middle is cut in, from 0.1 to 1,000. It grows steeper than `max_slope` to keep to this.
        max_cut: Option<f64> = None,
        /// The same for how high it is banked up, other than to reach a bridge.
        max_fill: Option<f64> = None,
    }
}

/// What a road is paved with. Where roads cross, the greater lies on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Paving {
    /// Bare, beaten earth.
    Dirt,
    /// Loose stones.
    Gravel,
    /// Sealed.
    Asphalt,
}

impl Paving {
    /// As `world.toml` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dirt => "dirt",
            Self::Gravel => "gravel",
            Self::Asphalt => "asphalt",
        }
    }
}

table! {
    /// A river or stream, in a carved bed. Its water never climbs, unless `max_cut` leaves it no other way.
    River {
        /// It is a smooth curve through these, and flows from the first to the last.
        points: Vec<[f64; 2]> = Vec::new(),
        /// Of its water, from 0.5 to 500.
        width: f64 = 6.0,
        /// In the middle, from 0.1 to 50.
        depth: f64 = 1.2,
        /// The deepest gorge that it cuts, from 0.1 to 1,000. It climbs over whatever is higher, as in a coarse survey.
        max_cut: Option<f64> = None,
    }
}

table! {
    /// Still water at a level of its own. It has either a `position` or an `outline`.
    Lake {
        /// It fills the basin round this point.
        position: Option<[f64; 2]> = None,
        /// A bed is dug inside this shore, and a bank raised wherever the ground round it is too low.
        #[serde(skip_serializing_if = "is_default")]
        outline: Vec<[f64; 2]> = Vec::new(),
        /// Whether its shores curve through their points, rather than turning corners at them.
        #[serde(skip_serializing_if = "is_default")]
        smooth: bool = false,
        /// Outlines within the `outline` that stay dry.
        #[serde(skip_serializing_if = "is_default")]
        islands: Vec<Vec<[f64; 2]>> = Vec::new(),
        /// The height of its surface. Without it, `depth` over the `position`, or just under the `outline`'s lowest point.
        level: Option<f64> = None,
        /// From 0.1 to 500.
        depth: f64 = 2.5,
    }
}

table! {
    /// Level ground, as for a house or a pitch.
    Pad {
        /// All ground inside this is level.
        outline: Vec<[f64; 2]> = Vec::new(),
        /// Without it, the mean height of the ground along the outline.
        height: Option<f64> = None,
        /// How far outside the outline the old ground is reached, from 0.5 to 200. Without it, as far as a bank needs.
        edge: Option<f64> = None,
    }
}

table! {
    /// An outline that paints a layer, decides what grows, or notices visitors. It is one of a world's `[[areas]]`.
    /// Where two overlap, the smaller has the last word.
    Zone {
        /// Its border.
        outline: Vec<[f64; 2]> = Vec::new(),
        /// The name of a layer of the ground, which covers it.
        layer: Option<String> = None,
        /// Whether it is all woods, or all clearing, in place of the natural pattern.
        woods: Option<bool> = None,
        /// Whether plants are cleared from it, apart from those that `plant` names.
        clear: bool = false,
        /// The names of kinds of foliage, which grow all over it.
        #[serde(skip_serializing_if = "is_default")]
        plant: Vec<String> = Vec::new(),
        /// Whether actors that enter and leave it are reported.
        trigger: bool = false,
        /// The width over which its layer and plants fade, centred on the outline, from 0 to 200.
        edge: f64 = 2.0,
    }
}

table! {
    /// A model repeated along a curve. It leaves a gap where a road crosses it.
    Row {
        /// It passes through these. If the last is the first, it is a loop.
        points: Vec<[f64; 2]> = Vec::new(),
        /// What is repeated.
        model: RowModel = RowModel::Fence,
        /// Whether it curves, rather than turning corners at its points.
        smooth: bool = true,
        /// The usual distance between repeats, from 0.2 to 500. Without it, what suits the model.
        spacing: Option<f64> = None,
        /// Whether a model from a file tilts along the row as the ground does, as a panel would and a lamp post would not.
        #[serde(skip_serializing_if = "is_default")]
        follow_slope: bool = false,
        /// What the model's size is multiplied by, from 0.01 to 100.
        scale: f64 = 1.0,
        /// Whether it can be bumped into.
        solid: bool = true,
    }
}

/// What a [`Row`] repeats: `builtin:` and a name, or a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum RowModel {
    /// Posts and rails, 1.2 m tall.
    Fence,
    /// Dry stone, 1.1 m tall.
    Wall,
    /// Clipped, 1.7 m tall.
    Hedge,
    /// With wires, 8 m tall.
    Poles,
    /// A glTF or GLB file, whose X axis is turned along the row.
    File(String),
}

const BUILT_IN_ROWS: [(&str, RowModel); 4] = [
    ("builtin:fence", RowModel::Fence),
    ("builtin:wall", RowModel::Wall),
    ("builtin:hedge", RowModel::Hedge),
    ("builtin:poles", RowModel::Poles),
];

impl TryFrom<String> for RowModel {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let lower = name.to_lowercase();
        match BUILT_IN_ROWS.into_iter().find(|(known, _)| *known == lower) {
            Some((_, model)) => Ok(model),
            None if lower.starts_with("builtin:") => {
                Err(format!("there is no row {name:?}: use one of {}", BUILT_IN_ROWS.map(|row| row.0).join(", ")))
            }
            None => Ok(Self::File(name)),
        }
    }
}

impl From<RowModel> for String {
    fn from(model: RowModel) -> Self {
        match model {
            RowModel::File(name) => name,
            _ => BUILT_IN_ROWS.into_iter().filter(|(_, known)| *known == model).map(|(name, _)| name).collect(),
        }
    }
}

table! {
    /// A house, raised from its footprint. Its walls reach down to the lowest ground, and are measured from the highest.
    Building {
        /// Its footprint, up to 1,000 across.
        outline: Vec<[f64; 2]> = Vec::new(),
        /// Rows of windows, from 1 to 200. Without it, one to each 3 m of `height`, or else 2.
        storeys: Option<u32> = None,
        /// Up to the eaves, from 1 to 1,000. Without it, 3 for each storey.
        height: Option<f64> = None,
        /// The shape of its roof.
        roof: Roof = Roof::Gabled,
        /// Red, green and blue of its walls, from 0 to 255. Without it, one that its place picks.
        color: Option<[u8; 3]> = None,
        /// The same for its roof.
        roof_color: Option<[u8; 3]> = None,
    }
}

/// The shape of a roof. A ridge runs along the footprint's longer way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Roof {
    /// Two slopes.
    Gabled,
    /// Four slopes.
    Hipped,
    /// None.
    Flat,
}

table! {
    /// One model, standing on the ground.
    Prop {
        /// A glTF or GLB file.
        model: String = String::new(),
        /// `[x, z]`.
        position: [f64; 2] = [0.0; 2],
        /// Above the ground.
        lift: f64 = 0.0,
        /// To the left.
        yaw: f64 = 0.0,
        /// Its front upwards.
        #[serde(skip_serializing_if = "is_default")]
        pitch: f64 = 0.0,
        /// Its right side upwards.
        #[serde(skip_serializing_if = "is_default")]
        roll: f64 = 0.0,
        /// Whether it also leans as the ground under it does.
        #[serde(skip_serializing_if = "is_default")]
        follow_slope: bool = false,
        /// What its size is multiplied by.
        scale: f64 = 1.0,
        /// Whether its triangles, as they are at rest, can be stood on and bumped into.
        solid: bool = true,
        /// A clip of the model, which it loops.
        animation: Option<ClipChoice> = None,
        /// How fast that plays, from -100 to 100: 1 if it is left out.
        animation_speed: Option<f64> = None,
        /// Seconds into the clip at which it starts, so that copies are not in step.
        #[serde(skip_serializing_if = "is_default")]
        animation_offset: f64 = 0.0,
    }
}

/// Which of a model's clips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a clip's name in quotes, or its number from 0")]
pub enum ClipChoice {
    /// From 0, in the file's order.
    Number(u32),
    /// As the file has it.
    Name(String),
}

table! {
    /// One source of light, over the ground. It is one of a world's `[[lights]]`.
    Lamp {
        /// `[x, z]`. A `world.toml` must give it.
        position: [f64; 2] = [0.0; 2],
        /// Above the ground.
        lift: f64 = 2.5,
        /// Which ways it shines.
        kind: LampKind = LampKind::Point,
        /// Red, green and blue in sRGB, from 0 to 255.
        color: [u8; 3] = [255, 214, 170],
        /// 1 is a street lamp.
        intensity: f32 = 1.0,
        /// The distance beyond which it lights nothing.
        range: f32 = 20.0,
        /// The way that a spot faces, left of north.
        yaw: f64 = 0.0,
        /// How far a spot looks up, from −90, straight down, to 90.
        pitch: f64 = -90.0,
        /// From a spot's axis to the edge of its cone.
        angle: f32 = 35.0,
    }
}

/// Which ways a lamp shines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LampKind {
    /// Every way.
    Point,
    /// In a cone.
    Spot,
}

table! {
    /// A place that means something to a game. It is neither drawn nor solid.
    Marker {
        /// `[x, z]`. It must be given.
        position: Option<[f64; 2]> = None,
        /// The way that it faces, left of north.
        yaw: f64 = 0.0,
        /// The game's own values, by name.
        #[serde(skip_serializing_if = "is_default")]
        values: BTreeMap<String, Value> = BTreeMap::new(),
    }
}

/// One of a [`Marker`]'s values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false, a number, text in quotes, or a list or table of those")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Value {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Table(BTreeMap<String, Value>),
}

impl Value {
    /// The number, whether or not it was written with a decimal point.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

macro_rules! kinds {
    ($($kind:ident = $table:literal,)*) => {
        /// Any one feature.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each variant's type describes it")]
        pub enum Feature {
            $($kind($kind),)*
        }

        /// Which kind a [`Feature`] is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each variant is named for a type")]
        pub enum Kind {
            $($kind,)*
        }

        impl Kind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The list in `world.toml` that holds this kind, such as `roads`.
            pub fn table(self) -> &'static str {
                match self {
                    $(Self::$kind => $table,)*
                }
            }
        }

        impl Feature {
            /// Which kind it is.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind,)*
                }
            }

            /// Its name, which may be empty.
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$kind(feature) => &feature.name,)*
                }
            }
        }

        $(impl From<$kind> for Feature {
            fn from(feature: $kind) -> Self {
                Self::$kind(feature)
            }
        })*
    };
}

kinds! {
    Lake = "lakes",
    River = "rivers",
    Pad = "pads",
    Road = "roads",
    Zone = "areas",
    Row = "rows",
    Building = "buildings",
    Prop = "props",
    Lamp = "lights",
    Marker = "markers",
    SoundSource = "sounds",
    Emitter = "emitters",
}

impl Feature {
    /// The points that place it: its curve's, its outline's, or its one position. Music and weather may have none.
    pub fn points(&self) -> &[[f64; 2]] {
        match self {
            Self::Road(Road { points, .. }) | Self::River(River { points, .. }) | Self::Row(Row { points, .. }) => {
                points
            }
            Self::Lake(Lake { position: Some(position), .. })
            | Self::Prop(Prop { position, .. })
            | Self::Lamp(Lamp { position, .. }) => std::slice::from_ref(position),
            Self::Lake(Lake { outline, .. })
            | Self::Pad(Pad { outline, .. })
            | Self::Zone(Zone { outline, .. })
            | Self::Building(Building { outline, .. }) => outline,
            Self::Marker(Marker { position, .. })
            | Self::SoundSource(SoundSource { position, .. })
            | Self::Emitter(Emitter { position, .. }) => position.as_slice(),
        }
    }

    /// The glTF or GLB file that it names, if any.
    pub fn model_file(&self) -> Option<&str> {
        match self {
            Self::Prop(Prop { model, .. }) | Self::Row(Row { model: RowModel::File(model), .. }) => Some(model),
            _ => None,
        }
    }

    /// The Ogg or WAV file that it names, if any.
    pub fn sound_file(&self) -> Option<&str> {
        if let Self::SoundSource(SoundSource { file: SoundFile::File(name), .. }) = self { Some(name) } else { None }
    }

    /// Its [points](Self::points), to move them.
    pub fn points_mut(&mut self) -> &mut [[f64; 2]] {
        match self {
            Self::Road(Road { points, .. }) | Self::River(River { points, .. }) | Self::Row(Row { points, .. }) => {
                points
            }
            Self::Lake(Lake { position: Some(position), .. })
            | Self::Prop(Prop { position, .. })
            | Self::Lamp(Lamp { position, .. }) => std::slice::from_mut(position),
            Self::Lake(Lake { outline, .. })
            | Self::Pad(Pad { outline, .. })
            | Self::Zone(Zone { outline, .. })
            | Self::Building(Building { outline, .. }) => outline,
            Self::Marker(Marker { position, .. })
            | Self::SoundSource(SoundSource { position, .. })
            | Self::Emitter(Emitter { position, .. }) => position.as_mut_slice(),
        }
    }
}

macro_rules! constructors {
    ($($kind:ident::$function:ident($field:ident),)*) => {$(
        impl $kind {
            #[doc = concat!("With this `", stringify!($field), "`, and defaults for the rest.")]
            pub fn $function($field: impl Into<Vec<[f64; 2]>>) -> Self {
                Self { $field: $field.into(), ..Self::default() }
            }
        }
    )*};
}

constructors! {
    Road::through(points),
    River::through(points),
    Row::through(points),
    Lake::within(outline),
    Pad::within(outline),
    Zone::within(outline),
    Building::within(outline),
}

impl Lake {
    /// One that fills the basin round `position` up to `level`.
    pub fn filling(position: [f64; 2], level: f64) -> Self {
        Self { position: Some(position), level: Some(level), ..Self::default() }
    }
}

impl Prop {
    /// A glTF or GLB file, unturned at `position`.
    pub fn at(position: [f64; 2], model: impl Into<String>) -> Self {
        Self { position, model: model.into(), ..Self::default() }
    }
}

impl Lamp {
    /// A street lamp at `position`.
    pub fn at(position: [f64; 2]) -> Self {
        Self { position, ..Self::default() }
    }
}

impl Marker {
    /// With no values.
    pub fn at(position: [f64; 2], name: impl Into<String>) -> Self {
        Self { position: Some(position), name: name.into(), ..Self::default() }
    }
}

impl Building {
    /// Metres to a storey, unless both `height` and `storeys` are given.
    const STOREY: f64 = 3.0;

    /// Metres from the highest ground to the eaves.
    pub fn wall_height(&self) -> f64 {
        self.height.unwrap_or(f64::from(self.storey_count()) * Self::STOREY)
    }

    /// How many rows of windows it has.
    pub fn storey_count(&self) -> u32 {
        self.storeys.or(self.height.map(|height| ((height / Self::STOREY).round() as u32).max(1))).unwrap_or(2)
    }
}

impl Row {
    /// The usual metres between repeats. Each stretch between two points gets a whole number of them.
    pub(crate) fn usual_spacing(&self) -> f64 {
        let natural = match self.model {
            RowModel::Fence => 2.5,
            RowModel::Wall | RowModel::Hedge => 1.25,
            RowModel::Poles => 35.0,
            RowModel::File(_) => 4.0,
        };
        self.spacing.unwrap_or((natural * self.scale).max(0.2))
    }
}
