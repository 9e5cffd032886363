//! The features that a world starts with.

use std::sync::{Arc, Mutex, RwLock};

use upland_features::{Feature, Features, Operation};
use upland_heightfield::{Shaping, Terrain};

use super::changes::ChangeLog;
use super::{Document, GroundLayers, State, areas};
use crate::settings::parse::Listing;
use crate::stored::files::Files;
use crate::{Error, Settings, Strokes};

impl Document {
    /// Lays `strokes`, the features of `settings` and then those of its maps over the refined `ground`. Later ones
    /// find their models as `files` would.
    pub(crate) fn open(
        ground: &Terrain,
        strokes: Strokes,
        settings: &Settings,
        mapped: Vec<Feature>,
        listing: Option<&Listing>,
        files: &Files,
    ) -> Result<Self, Error> {
        let bare = Shaping::new(&ground.unedited(), (!strokes.is_empty()).then(|| Arc::new(strokes.clone()) as _));
        let surveyed = ground.layout().spacing(0) * f64::from(settings.terrain.refine);
        let sea_level = settings.water.as_ref().map(|water| water.level);
        let mut features = Features::on_refined(bare.terrain(), sea_level, surveyed);
        let change = features.apply(Operation::add_all(settings.features().chain(mapped))).map_err(|error| {
            match (error, listing) {
                (upland_features::Error::Feature { id, fault }, Some(listing))
                    if id.number() as usize <= settings.features().count() =>
                {
                    listing.feature_error(id.number() as usize - 1, fault.key(), &fault)
                }
                (upland_features::Error::Feature { fault, .. }, _) => fault.into(),
                (error, _) => error.into(),
            }
        })?;
        let layers = GroundLayers { strokes, features };
        // Ground that nothing shapes takes no detour.
        let shaper =
            (!change.ground_areas().is_empty() || !layers.strokes.is_empty()).then(|| Arc::new(layers.clone()) as _);
        Ok(Self {
            bare,
            shaped: Shaping::new(ground, shaper),
            opened: layers.clone(),
            state: RwLock::new(State { layers, log: ChangeLog::new() }),
            writer: Mutex::default(),
            later_files: Mutex::new(files.for_later()),
        })
    }
}

/// Fails if an area names a layer or a kind of foliage that `settings` lack.
pub(crate) fn check_area_names(settings: &Settings, listing: Option<&Listing>) -> Result<(), Error> {
    if settings.areas.is_empty() {
        return Ok(());
    }
    settings.features().enumerate().try_for_each(|(number, feature)| {
        areas::check_names(settings, &feature).map_err(|(key, error)| match listing {
            Some(listing) => listing.feature_error(number, key, error),
            None => error,
        })
    })
}
