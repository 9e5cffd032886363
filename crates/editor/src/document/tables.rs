//! Settings and features as plain tables of TOML, in which any key can be compared or changed.

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};
use upland_app::world::features::Feature;

use crate::Error;

/// It goes through text, which keeps an `f32` of 0.4 as 0.4.
pub(crate) fn to_table(value: &impl Serialize) -> Table {
    let text = toml::to_string(value).expect("settings are plain tables of numbers and text");
    text.parse().expect("what was just written can be read")
}

pub(crate) fn from_table<T: DeserializeOwned>(table: Table) -> Result<T, Error> {
    table.try_into().map_err(|error: toml::de::Error| Error::Value(error.message().into()))
}

/// A feature's keys, as `world.toml` has them.
pub(crate) fn feature_table(feature: &Feature) -> Table {
    match to_table(feature).into_iter().next() {
        Some((_, Value::Table(table))) => table,
        _ => Table::new(),
    }
}

/// A feature of the same kind as `like`, with these keys.
pub(crate) fn feature_from(like: &Feature, table: Table) -> Result<Feature, Error> {
    from_table(to_table(like).into_iter().map(|(kind, _)| (kind, Value::Table(table.clone()))).collect())
}
