//! Bakes all that the rich look can know ahead about a tile: colour, layers, shadow and tree cover.

use std::sync::Arc;

use nalgebra::Vector3;
use upland_heightfield::Tile;
use upland_mesh::{Image, Painter};
use upland_scene::{GroundLayers, GroundPaint, GroundTexel};
use upland_world::World;

use crate::layers::{LANES, Lanes, Rule, Spots, clamped, weights};
use crate::measures::{Measures, lanes};
use crate::plant_shade::PlantShade;
use crate::{Error, art};

/// Makes a [`GroundPaint`] for each tile.
pub(crate) struct GroundPainter {
    world: World,
    rules: Vec<Rule>,
    ground: Arc<GroundLayers>,
    color_map: Vec<Image>,
    sun: Vector3<f32>,
}

impl GroundPainter {
    pub(crate) fn new(world: &World, ground: Arc<GroundLayers>, sun: Vector3<f32>) -> Result<Self, Error> {
        let terrain = &world.settings().terrain;
        let rules = terrain.layers.iter().map(|layer| Rule::new(world, layer)).collect::<Result<_, _>>()?;
        let color_map = terrain.color_map.as_ref().map(|name| art::file(world, name)).transpose()?;
        Ok(Self {
            world: world.clone(),
            rules,
            ground,
            color_map: color_map.map(|image| image.mipmaps(None)).unwrap_or_default(),
            sun,
        })
    }

    /// Each layer's share of the samples from `first` on: by the rules, and then by what is painted over them.
    #[inline]
    fn weights(&self, measures: &Measures, spots: &Spots, first: usize) -> [Lanes; GroundLayers::MAX] {
        let natural = weights(&self.rules, spots);
        if measures.painted.is_empty() {
            return natural;
        }
        let painted = lanes(&measures.painted, first);
        let by_spot: [_; LANES] =
            std::array::from_fn(|lane| painted[lane].over(natural.map(|layer| layer.as_array()[lane])));
        std::array::from_fn(|layer| by_spot.map(|weights| weights[layer]).into())
    }

    /// The layers' mean colour, varied as real ground is: drier on rises and sunny sides, and mottled.
    #[inline]
    fn color(&self, weights: &[Lanes], spots: &Spots, grain: Lanes) -> [Lanes; 3] {
        let [mut red, mut green, mut blue, mut relief] = [Lanes::ZERO; 4];
        for (layer, &weight) in self.ground.layers.iter().zip(weights) {
            red += weight * layer.mean()[0];
            green += weight * layer.mean()[1];
            blue += weight * layer.mean()[2];
            relief += weight * layer.relief;
        }
        let greenness = clamped((green - blue) * 6.0, 0.0, 1.0);
        let dryness = clamped(
            spots.noise[1] * 0.9 + spots.noise[0] * 0.35 - spots.hollow * 0.75 + spots.sunniness * 0.6,
            -0.8,
            1.1,
        ) * greenness;
        let mottle =
            1.0 + spots.noise[0] * (0.05 + 0.2 * relief) - spots.hollow * 0.3 * relief + grain * (0.03 + 0.14 * relief);
        [red * (1.0 + 0.28 * dryness), green * (1.0 + 0.09 * dryness), blue * (1.0 + 0.14 * dryness)]
            .map(|part| part * mottle)
    }
}

impl Painter for GroundPainter {
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, upland_heightfield::Error> {
        let measures = Measures::of(&self.world, tile, self.sun)?;
        let Measures { size, spacing, .. } = measures;
        let widest = 1.5 * tile.layout().extent()[0] / spacing[0];
        let color_map =
            self.color_map.iter().find(|image| f64::from(image.width()) <= widest).or(self.color_map.last());
        // Where a pixel is about a tree wide, woods get a grain of light and dark crowns.
        let crowns = ((spacing[0] - 2.0) / 4.0).clamp(0.0, 1.0).min(16.0 / spacing[0]) as f32;
        let sea = self.world.water_level().map_or(-1e9, |level| level as f32);
        let per_spacing = spacing[0].max(spacing[1]).recip() as f32;

        // With no pictures, only the weights are wanted.
        let shade = if self.ground.layers.is_empty() { None } else { PlantShade::of(&self.world, tile, self.sun)? };
        // Coarser paint is seen from where single trees begin to merge.
        let merged = (spacing[0] as f32 / 9.0).max(0.15);

        let mut paint = GroundPaint::new(size.map(|side| side as u32));
        let count = measures.heights.len();
        for first in (0..count).step_by(LANES) {
            let spots = measures.spots(first);
            let weights = self.weights(&measures, &spots, first);
            let grain = Lanes::from(lanes(&measures.grain, first));
            let dapple = 1.0 + 0.55 * crowns * grain * spots.tree_cover;
            let color = self.color(&weights, &spots, grain).map(|part| (part * dapple).to_array());
            let sky = ((1.0 - 0.5 * clamped(spots.hollow, 0.0, 1.0)) * (1.0 - 0.15 * spots.tree_cover)).to_array();
            let weights = weights.map(Lanes::to_array);
            for (lane, at) in (0..LANES).zip(first..count) {
                let mut texel = GroundTexel::default();
                texel.color = [color[0][lane], color[1][lane], color[2][lane]];
                if let Some([red, green, blue, alpha]) = color_map.map(|image| image.sample(spots.uv[lane])) {
                    texel.color = Vector3::from(texel.color).lerp(&Vector3::new(red, green, blue), alpha).into();
                }
                texel.sky = sky[lane];
                texel.normal = [measures.normals[at].x, measures.normals[at].z];
                texel.sun = measures.sun[at];
                texel.tree_cover = spots.tree_cover.as_array()[lane];
                if let Some(shade) = &shade {
                    texel.tree_cover = (1.0 - (1.0 - merged * texel.tree_cover) * shade.sun[at]).min(1.0);
                    texel.sky *= 0.4 + 0.6 * shade.sky[at];
                    texel.color = texel.color.map(|part| part * (0.78 + 0.22 * shade.sky[at]));
                }
                texel.water_depth = (sea - measures.heights[at]) * per_spacing;
                texel.weights = std::array::from_fn(|layer| weights[layer][lane]);
                paint.push(texel);
            }
        }
        paint.into_images().map_err(upland_heightfield::Error::from_source)
    }
}
