//! Each tree's own shadow, and the gloom at its foot, for the tiles that are fine enough to show them.
//!
//! The shadow map reaches only a little way. Without these, farther trees would seem to float.

use nalgebra::{Vector2, Vector3};
use upland_heightfield::{Area, Error, Placements, Tile};
use upland_world::World;

/// Metres between samples, beyond which a tree is too small to show.
const COARSEST: f64 = 4.5;

/// As shares of a plant's height: its crown's radius, its crown's half height, and the height of that one's middle.
const CROWN_RADIUS: f32 = 0.24;
const CROWN_HALF_HEIGHT: f32 = 0.36;
const CROWN_MIDDLE: f32 = 0.6;

/// The longest that a shadow is, for its plant's height.
const LONGEST: f32 = 2.5;

/// Each list has a value for each of a tile's samples, row by row.
pub(crate) struct PlantShade {
    /// The share of the sun that gets past the crowns.
    pub(crate) sun: Vec<f32>,
    /// The share of the sky that does.
    pub(crate) sky: Vec<f32>,
    size: [usize; 2],
    spacing: Vector2<f32>,
}

impl PlantShade {
    /// `None` if the tile is too coarse.
    pub(crate) fn of(world: &World, tile: &Tile, sun: Vector3<f32>) -> Result<Option<Self>, Error> {
        let layout = tile.layout();
        let level = tile.key().level;
        if layout.spacing(level) > COARSEST {
            return Ok(None);
        }
        let size = tile.cells().map(|cells| cells as usize + 1);
        let spacing = Vector2::from(layout.cell_size()).cast::<f32>() * (1u32 << level) as f32;
        let mut shade = Self { sun: vec![1.0; size[0] * size[1]], sky: vec![1.0; size[0] * size[1]], size, spacing };
        let slant = -sun.xz() / sun.y.max(sun.xz().norm() / LONGEST).max(1e-3);
        let along = slant.try_normalize(1e-4).unwrap_or(Vector2::x());
        let Area { min, max } = tile.area();
        // The plants' heights are not used, so coarse ground will do.
        let ground_level = layout.level_with_spacing(16.0).max(level).min(layout.root().level);
        let mut found = Vec::new();
        for (plants, kind) in
            world.plants().iter().zip(&world.settings().foliage).filter(|(plants, _)| plants.tallest() >= 1.0)
        {
            let reach = (-slant * plants.tallest()).cast::<f64>();
            let sunward = Area {
                min: [0, 1].map(|axis| min[axis] + reach[axis].min(0.0)),
                max: [0, 1].map(|axis| max[axis] + reach[axis].max(0.0)),
            };
            found.clear();
            plants.within(
                sunward.grown(f64::from(plants.tallest() * CROWN_RADIUS) + layout.spacing(level)),
                ground_level,
                &mut found,
            )?;
            for plant in &found {
                let foot = (plant.position.coords.xz() - Vector2::from(min)).cast::<f32>();
                let radius = plant.height * if kind.is_tree() { CROWN_RADIUS } else { 0.75 };
                let length = radius.hypot(plant.height * CROWN_HALF_HEIGHT * slant.norm());
                let middle = foot + slant * plant.height * CROWN_MIDDLE;
                shade.darken(|shade| &mut shade.sun, middle, along, [length, radius], 1.0);
                shade.darken(|shade| &mut shade.sky, foot, along, [radius; 2], 0.5);
            }
        }
        Ok(Some(shade))
    }

    /// Under a soft ellipse whose first radius lies `along`. One that is small against the samples is spread, and fainter.
    fn darken(
        &mut self,
        list: fn(&mut Self) -> &mut Vec<f32>,
        middle: Vector2<f32>,
        along: Vector2<f32>,
        radii: [f32; 2],
        strength: f32,
    ) {
        let Self { size, spacing, .. } = *self;
        let [length, width] = radii.map(|radius| (1.25 * radius).hypot(0.7 * spacing.max()));
        let strength = strength * (1.9 * radii[0] * radii[1] / (length * width)).min(1.0);
        let [columns, rows] = [0, 1].map(|axis| {
            let reach = (length * along[axis]).hypot(width * along[1 - axis]);
            let sample = |metres: f32| ((metres / spacing[axis]).ceil() as usize).min(size[axis]);
            sample(middle[axis] - reach)..sample(middle[axis] + reach)
        });
        let list = list(self);
        for row in rows {
            for column in columns.clone() {
                let offset = Vector2::new(column as f32, row as f32).component_mul(&spacing) - middle;
                let inside = 1.0 - (offset.dot(&along) / length).powi(2) - (offset.perp(&along) / width).powi(2);
                list[row * size[0] + column] *= 1.0 - strength * (inside * 1.6).clamp(0.0, 1.0);
            }
        }
    }
}
