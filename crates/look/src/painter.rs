//! Bakes all that the rich look can know ahead about a tile: colour, layers, shadow and tree cover.

use std::sync::Arc;

use nalgebra::Vector3;
use upland_heightfield::Tile;
use upland_mesh::{Image, NormalPainter, Painter};
use upland_scene::GroundLayers;
use upland_world::{Noise, Sampling, World};

use crate::layers::{Rule, Spot, weights};
use crate::sunlight::{Hollows, Shadows};
use crate::{Error, art};

/// Metres between the largest features of the two noises that shape layers' edges.
const NOISE_SCALES: [f64; 2] = [70.0, 190.0];

/// Makes the four images that [`GroundLayers`] describes.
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

    /// The layers' mean colour, varied as real ground is: drier on rises, and mottled.
    fn color(&self, weights: &[f32; 8], spot: &Spot, grain: f32) -> Vector3<f32> {
        let mean: Vector3<f32> =
            self.ground.layers.iter().zip(weights).map(|(layer, weight)| Vector3::from(layer.mean()) * *weight).sum();
        let relief: f32 = self.ground.layers.iter().zip(weights).map(|(layer, weight)| layer.relief * weight).sum();
        let greenness = ((mean.y - mean.z) * 6.0).clamp(0.0, 1.0);
        let dryness = (spot.noise[1] * 0.9 + spot.noise[0] * 0.35 - spot.hollow * 0.6).clamp(-0.7, 1.0) * greenness;
        let tint = Vector3::repeat(1.0) + Vector3::new(0.26, 0.07, 0.08) * dryness;
        mean.component_mul(&tint)
            * (1.0 + spot.noise[0] * (0.05 + 0.2 * relief) - spot.hollow * 0.3 * relief
                + grain * (0.03 + 0.14 * relief))
    }
}

impl Painter for GroundPainter {
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, upland_heightfield::Error> {
        let (terrain, level, size) =
            (self.world.terrain(), tile.key().level, tile.cells().map(|cells| cells as usize + 1));
        let (shadows, hollows) =
            (Shadows::over(terrain, self.sun, level, tile.area())?, Hollows::over(terrain, level, tile.area())?);
        let mut normals = Vec::with_capacity(size[0] * size[1]);
        NormalPainter::normals(tile, |normal| normals.push(normal));
        let heights: Vec<f32> = (0..size[1] as i32)
            .flat_map(|row| (0..size[0] as i32).map(move |column| tile.sample(column, row)))
            .collect();
        let steepness: Vec<f32> = normals.iter().map(|normal| normal.xz().norm() / normal.y).collect();
        let (spacing, extent) =
            (tile.layout().cell_size().map(|cell| cell * f64::from(1u32 << level)), tile.layout().extent());
        let sampling = Sampling { first: tile.area().min, spacing, size, heights: &heights, steepness: &steepness };
        let cover = self.world.tree_cover(&sampling);
        let painted = self.world.painted_layers(&sampling);

        let noise = Noise::new(self.world.settings().seed).variant(1000);
        let noises = [0, 1].map(|which| {
            (
                noise.variant(which as u32),
                NOISE_SCALES[which].recip(),
                (NOISE_SCALES[which] / spacing[0]).log2().clamp(1.0, 4.0) as u32,
            )
        });
        let color_map = self
            .color_map
            .iter()
            .find(|image| f64::from(image.width()) <= 1.5 * extent[0] / spacing[0])
            .or(self.color_map.last());
        // Where a pixel is about a tree wide, woods get a grain of light and dark crowns.
        let crowns = ((spacing[0] - 2.0) / 4.0).clamp(0.0, 1.0).min(16.0 / spacing[0]) as f32;
        let water = self.world.water_level().map_or(f32::MIN, |level| level as f32);
        let byte = |share: f32| (share * 255.0 + 0.5) as u8;
        let mut images = [(); 4].map(|()| Vec::with_capacity(normals.len()));
        for (at, [x, z]) in sampling.points().enumerate() {
            let (normal, steepness) = (normals[at], steepness[at]);
            let spot = Spot {
                height: heights[at],
                // Within a third of a degree of the arctangent, and much cheaper.
                degrees: if steepness < 1.0 {
                    steepness * (60.64 - 15.64 * steepness)
                } else {
                    90.0 - (60.64 - 15.64 / steepness) / steepness
                },
                hollow: (hollows.at(x, z) * 3.0).clamp(-1.0, 1.0),
                tree_cover: cover[at],
                noise: noises.map(|(noise, scale, octaves)| noise.layered(x * scale, z * scale, octaves)),
                uv: [(x / extent[0]) as f32, (z / extent[1]) as f32],
            };
            let (weights, grain) = (
                weights(&self.rules, &spot),
                noise.draws([(x / spacing[0] + 0.5) as i64, (z / spacing[1] + 0.5) as i64])[0] * 2.0 - 1.0,
            );
            let weights = painted.get(at).map_or(weights, |painted| painted.over(weights));
            let mut color = self.color(&weights, &spot, grain) * (1.0 + 0.55 * grain * crowns * cover[at]);
            if let Some([red, green, blue, alpha]) = color_map.map(|image| image.sample(spot.uv)) {
                color = color.lerp(&Vector3::new(red, green, blue), alpha);
            }
            let sky = (1.0 - 0.5 * spot.hollow.max(0.0)) * (1.0 - 0.15 * cover[at]);
            images[0].push([color.x, color.y, color.z, sky].map(byte));
            images[1].push(
                [normal.x * 0.5 + 0.5, normal.z * 0.5 + 0.5, shadows.sun_at(x, heights[at], z), cover[at]].map(byte),
            );
            let wet = (water - heights[at]) / spacing[0].max(spacing[1]) as f32;
            images[2].push([0.5 + 0.5 * wet, weights[1], weights[2], weights[3]].map(byte));
            images[3].push([4, 5, 6, 7].map(|layer| byte(weights[layer])));
        }
        images
            .into_iter()
            .map(|pixels| {
                Image::new(size[0] as u32, size[1] as u32, pixels).map_err(upland_heightfield::Error::from_source)
            })
            .collect()
    }
}
