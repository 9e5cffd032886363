//! Pictures and models by name. Built-in ones are decoded once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use upland_assets as assets;
use upland_formats::{read_model, read_texture};
use upland_mesh::{Image, Model};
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

/// `None` is the noise.
static IMAGES: Memo<Option<BuiltIn>, Arc<Image>> = Memo::new();

pub(crate) fn noise() -> Result<Arc<Image>, Error> {
    IMAGES.get(None, || Ok(Arc::new(read_texture(assets::NOISE)?)))
}

pub(crate) fn file(world: &World, name: &str) -> Result<Arc<Image>, Error> {
    world.image(name).cloned().ok_or_else(|| Error::MissingArt(name.into()))
}

pub(crate) fn image(world: &World, art: &Art) -> Result<Arc<Image>, Error> {
    match art {
        Art::File(name) => file(world, name),
        &Art::BuiltIn(item) => IMAGES.get(Some(item), || Ok(Arc::new(read_texture(bytes(item)?)?))),
        _ => Err(Error::MissingArt(format!("{art:?}"))),
    }
}

/// A layer's picture, in its colour.
pub(crate) fn ground(world: &World, layer: &upland_world::settings::Layer) -> Result<Arc<Image>, Error> {
    let own = image(world, &layer.texture)?;
    Ok(layer.color.map(|color| Arc::new(crate::recolor::image(&own, color))).unwrap_or(own))
}

pub(crate) fn model(world: &World, art: &Art) -> Result<Arc<Model>, Error> {
    match art {
        Art::File(name) => world.model(name).cloned().ok_or_else(|| Error::MissingArt(name.clone())),
        &Art::BuiltIn(item) => {
            Ok(Arc::new(read_model(bytes(item)?, &mut |_| Err(upland_formats::Error::Empty))?.model))
        }
        _ => Err(Error::MissingArt(format!("{art:?}"))),
    }
}
