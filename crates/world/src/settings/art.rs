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
}

impl BuiltIn {
    /// Whether it is a model, rather than a ground texture.
    pub(crate) fn is_model(self) -> bool {
        self as u8 >= Self::Spruce as u8
    }
}

impl Serialize for Art {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::File(name) => serializer.serialize_str(name),
            Self::BuiltIn(item) => {
                let name = toml::Value::try_from(item).map_err(serde::ser::Error::custom)?;
                serializer.serialize_str(&format!("{PREFIX}{}", name.as_str().unwrap_or_default()))
            }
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
