//! Terrain as a node.

use std::sync::Arc;

use upland_heightfield::Terrain;
use upland_mesh::{Image, TerrainLod};

use crate::Appearance;

/// Terrain in a scene.
#[derive(Debug)]
#[non_exhaustive]
pub struct Landscape {
    /// Chooses its meshes.
    pub lod: TerrainLod,
    /// How it is drawn. It is always smoothly shaded.
    pub appearance: Appearance,
    /// Metres to each repeat of the appearance's texture, along `[x, z]`.
    pub repeat: [f64; 2],
    /// In [daylight](crate::Daylight), these take the place of the appearance's colour and texture.
    pub layers: Option<Arc<GroundLayers>>,
    /// Whether it is only scenery round another terrain. That one's hills then hide it, and it has no bounds.
    pub is_backdrop: bool,
}

impl Landscape {
    /// With the texture, if there is one, repeating every 8 m.
    pub fn new(terrain: Terrain, appearance: Appearance) -> Self {
        Self { lod: TerrainLod::new(terrain), appearance, repeat: [8.0; 2], layers: None, is_backdrop: false }
    }
}

/// Ground of up to eight materials. The terrain's [painter](upland_mesh::Painter) must make the images of a
/// [`GroundPaint`](crate::GroundPaint).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GroundLayers {
    /// Any beyond the eighth are ignored.
    pub layers: Vec<GroundLayer>,
    /// The linear colour of woods from afar.
    pub canopy: [f32; 3],
    /// Trees this tall, in metres, give way to that colour at the size of `canopy_pixels`.
    pub canopy_height: f32,
    /// Pixels.
    pub canopy_pixels: f32,
    /// Detail for steep ground, seen from the side, 1024 m wide and 512 m tall. Red is its tone, green and blue are how it leans across
    /// and up, and alpha is how far it stands out. Each has a mean of a half. It needs `crowns` too.
    pub crags: Option<Arc<Image>>,
    /// The same for woods, seen from above over 512 m. Green and blue lean east and south.
    pub crowns: Option<Arc<Image>>,
}

impl GroundLayers {
    /// The most layers that are drawn.
    pub const MAX: usize = 8;
}

/// One material of the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GroundLayer {
    /// Its picture.
    pub image: Arc<Image>,
    /// Metres to each repeat.
    pub repeat: f32,
    /// How broken it looks from afar, from 0 to 1.
    pub relief: f32,
    /// Which way its surface leans, as in glTF. Without it, the picture's light parts are taken to stand out.
    pub normal_map: Option<Arc<Image>>,
    /// Its green is 0 where it is glossy, and 1 where it is matte.
    pub roughness_map: Option<Arc<Image>>,
    mean: [f32; 3],
}

impl GroundLayer {
    /// A smooth layer.
    pub fn new(image: Arc<Image>, repeat: f32) -> Self {
        let [red, green, blue, _] = image.resized(1, 1).sample([0.5; 2]);
        Self { image, repeat, relief: 0.0, normal_map: None, roughness_map: None, mean: [red, green, blue] }
    }

    /// Its picture's mean colour, as stored.
    pub fn mean(&self) -> [f32; 3] {
        self.mean
    }
}
