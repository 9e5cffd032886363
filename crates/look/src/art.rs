//! Pictures and models by name. Built-in ones are decoded once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use upland_assets as assets;
use upland_formats::{read_model, read_texture};
use upland_mesh::{Image, Model, Part};
use upland_world::{Art, BuiltIn, World};

use crate::Error;

fn bytes(item: BuiltIn) -> Result<&'static [u8], Error> {
    Ok(match item {
        BuiltIn::Grass => assets::GRASS,
        BuiltIn::Heath => assets::HEATH,
        BuiltIn::ForestFloor => assets::FOREST_FLOOR,
        BuiltIn::Dirt => assets::DIRT,
        BuiltIn::Sand => assets::SAND,
        BuiltIn::Scree => assets::SCREE,
        BuiltIn::Rock => assets::ROCK,
        BuiltIn::Snow => assets::SNOW,
        BuiltIn::Spruce => assets::SPRUCE,
        BuiltIn::Pine => assets::PINE,
        BuiltIn::Oak => assets::OAK,
        BuiltIn::Birch => assets::BIRCH,
        BuiltIn::Bush => assets::BUSH,
        BuiltIn::Boulder => assets::BOULDER,
        BuiltIn::Tuft => assets::TUFT,
        BuiltIn::Flowers => assets::FLOWERS,
        BuiltIn::Kapok => assets::KAPOK,
        BuiltIn::Palm => assets::PALM,
        BuiltIn::Fern => assets::FERN,
        BuiltIn::Cactus => assets::CACTUS,
        BuiltIn::Log => assets::LOG,
        BuiltIn::Stones => assets::STONES,
        _ => return Err(Error::MissingArt(format!("{item:?}"))),
    })
}

/// Values that are made once, by key.
pub(crate) struct Memo<K, T>(LazyLock<Mutex<HashMap<K, T>>>);

impl<K: Eq + std::hash::Hash, T: Clone> Memo<K, T> {
    pub(crate) const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    pub(crate) fn get(&self, key: K, make: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).cloned();
        known.map_or_else(|| make().map(|made| lock().entry(key).or_insert(made).clone()), Ok)
    }
}

/// By the address of their bytes.
static IMAGES: Memo<usize, Arc<Image>> = Memo::new();

fn decoded(bytes: &'static [u8]) -> Result<Arc<Image>, Error> {
    IMAGES.get(bytes.as_ptr().addr(), || Ok(Arc::new(read_texture(bytes)?)))
}

pub(crate) fn noise() -> Result<Arc<Image>, Error> {
    decoded(assets::NOISE)
}

pub(crate) fn crags() -> Result<Arc<Image>, Error> {
    decoded(assets::CRAGS)
}

pub(crate) fn crowns() -> Result<Arc<Image>, Error> {
    decoded(assets::CROWNS)
}

pub(crate) fn blades() -> Result<Arc<Image>, Error> {
    decoded(assets::BLADES)
}

pub(crate) fn twigs() -> Result<Arc<Image>, Error> {
    decoded(assets::TWIGS)
}

pub(crate) fn file(world: &World, name: &str) -> Result<Arc<Image>, Error> {
    world.image(name).cloned().ok_or_else(|| Error::MissingArt(name.into()))
}

pub(crate) fn image(world: &World, art: &Art) -> Result<Arc<Image>, Error> {
    match art {
        Art::File(name) => file(world, name),
        &Art::BuiltIn(item) => decoded(bytes(item)?),
        _ => Err(Error::MissingArt(format!("{art:?}"))),
    }
}

/// A layer's picture, in its colour.
pub(crate) fn ground(world: &World, layer: &upland_world::settings::Layer) -> Result<Arc<Image>, Error> {
    let own = image(world, &layer.texture)?;
    Ok(layer.color_in(world.settings().season).map(|color| Arc::new(crate::recolor::image(&own, color))).unwrap_or(own))
}

pub(crate) fn model(world: &World, art: &Art) -> Result<Arc<Model>, Error> {
    match art {
        Art::File(name) => world.model(name).cloned().ok_or_else(|| Error::MissingArt(name.clone())),
        &Art::BuiltIn(item) => Ok(Arc::new(built_in_model(bytes(item)?)?)),
        _ => Err(Error::MissingArt(format!("{art:?}"))),
    }
}

fn built_in_model(bytes: &[u8]) -> Result<Model, Error> {
    Ok(read_model(bytes, &mut |_| Err(upland_formats::Error::Empty))?.model)
}

/// A built-in plant's other shapes, each with the materials of `first`.
pub(crate) fn other_shapes(art: &Art, first: &Model) -> Result<Vec<Model>, Error> {
    let bytes = match art {
        Art::BuiltIn(BuiltIn::Spruce) => assets::SPRUCE_SHAPES,
        Art::BuiltIn(BuiltIn::Pine) => assets::PINE_SHAPES,
        Art::BuiltIn(BuiltIn::Oak) => assets::OAK_SHAPES,
        Art::BuiltIn(BuiltIn::Birch) => assets::BIRCH_SHAPES,
        Art::BuiltIn(BuiltIn::Kapok) => assets::KAPOK_SHAPES,
        Art::BuiltIn(BuiltIn::Palm) => assets::PALM_SHAPES,
        Art::BuiltIn(BuiltIn::Cactus) => assets::CACTUS_SHAPES,
        _ => return Ok(Vec::new()),
    };
    let shape = |shaped: &[Part]| {
        let mut parts = first.parts.clone();
        parts.iter_mut().zip(shaped).for_each(|(part, shaped)| part.geometry = Arc::clone(&shaped.geometry));
        Model::new(parts)
    };
    Ok(built_in_model(bytes)?.parts.chunks(first.parts.len()).map(shape).collect())
}
