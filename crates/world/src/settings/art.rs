//! Names of pictures and models.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PREFIX: &str = "builtin:";

/// A picture or a model: a path relative to `world.toml`, or `builtin:` and a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Art {
    /// A file, with `/` between folders.
    File(String),
    /// Something that comes with Upland.
    BuiltIn(BuiltIn),
}

/// The art that comes with Upland.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum BuiltIn {
    Grass,
    Heath,
    ForestFloor,
    Dirt,
    Sand,
    Scree,
    Rock,
    Snow,
    Spruce,
    Pine,
    Oak,
    Birch,
    Bush,
    Boulder,
    Tuft,
    Flowers,
    Kapok,
    Palm,
    Fern,
    Cactus,
    Log,
    Stones,
}

impl BuiltIn {
    /// Whether it is a model, rather than a ground texture.
    pub(crate) fn is_model(self) -> bool {
        self as u8 >= Self::Spruce as u8
    }
}

impl Art {
    /// Without `builtin:`, or without its folder and extension.
    pub(crate) fn short_name(&self) -> String {
        match self {
            Self::File(name) => std::path::Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into(),
            Self::BuiltIn(item) => {
                toml::Value::try_from(item).ok().and_then(|name| Some(name.as_str()?.to_owned())).unwrap_or_default()
            }
        }
    }
}

impl Serialize for Art {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::File(name) => serializer.serialize_str(name),
            Self::BuiltIn(_) => serializer.serialize_str(&format!("{PREFIX}{}", self.short_name())),
        }
    }
}

impl<'de> Deserialize<'de> for Art {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match name.to_lowercase().strip_prefix(PREFIX) {
            Some(item) => BuiltIn::deserialize(item.into_deserializer()).map(Self::BuiltIn),
            None => Ok(Self::File(name)),
        }
    }
}
