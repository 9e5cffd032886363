//! What layers and plants look like at each time of year.

use super::{Foliage, Layer, Season, Settings};
use crate::{Art, BuiltIn};

/// Grass is flattened to this share of its height in winter.
const WINTER_GRASS: f32 = 0.6;

impl Settings {
    /// How tall the grass on one of its layers is, in metres. Unless the layer says, the built-in grass, heath and
    /// forest floor have some in a world that grows `builtin:tuft`.
    pub fn grass_on(&self, layer: &Layer) -> f32 {
        let has_tufts = self.foliage.iter().any(|kind| kind.model == Some(Art::BuiltIn(BuiltIn::Tuft)));
        let usual = match layer.texture {
            Art::BuiltIn(BuiltIn::Grass) if has_tufts => 0.4,
            Art::BuiltIn(BuiltIn::Heath) if has_tufts => 0.24,
            Art::BuiltIn(BuiltIn::ForestFloor) if has_tufts => 0.2,
            _ => 0.0,
        };
        layer.grass.unwrap_or(usual) * if self.season == Season::Winter { WINTER_GRASS } else { 1.0 }
    }
}

impl Layer {
    /// What it is tinted to. Its autumn colour lasts through the winter. Built-in plants on the ground have one of
    /// their own, unless they are given a `color`.
    pub fn color_in(&self, season: Season) -> Option<[u8; 3]> {
        let usual = match self.texture {
            Art::BuiltIn(BuiltIn::Grass) => Some([106, 106, 58]),
            Art::BuiltIn(BuiltIn::Heath) => Some([108, 90, 62]),
            Art::BuiltIn(BuiltIn::ForestFloor) => Some([96, 74, 46]),
            _ => None,
        };
        if season == Season::Summer { self.color } else { self.autumn_color.or(self.color).or(usual) }
    }

    /// Its least and greatest height. Unless it says otherwise, the built-in snow lies at any height in winter.
    pub fn altitude_in(&self, season: Season) -> Option<[f32; 2]> {
        match (season, &self.texture) {
            (Season::Winter, Art::BuiltIn(BuiltIn::Snow)) => self.winter_altitude,
            (Season::Winter, _) => self.winter_altitude.or(self.altitude),
            _ => self.altitude,
        }
    }
}

impl Foliage {
    /// What its leaves are tinted to. Its autumn colour lasts through the winter. Built-in plants that fade have one
    /// of their own, unless they are given a `color`.
    pub fn color_in(&self, season: Season) -> Option<[u8; 3]> {
        let usual = match self.model {
            Some(Art::BuiltIn(BuiltIn::Oak)) => Some([140, 92, 42]),
            Some(Art::BuiltIn(BuiltIn::Birch)) => Some([170, 138, 52]),
            Some(Art::BuiltIn(BuiltIn::Bush)) => Some([120, 74, 46]),
            Some(Art::BuiltIn(BuiltIn::Fern)) => Some([136, 92, 44]),
            Some(Art::BuiltIn(BuiltIn::Tuft | BuiltIn::Flowers)) => Some([126, 112, 62]),
            _ => None,
        };
        if season == Season::Summer { self.color } else { self.autumn_color.or(self.color).or(usual) }
    }
}
