//! Plants placed by rule. Each square of a grid draws lots for one, so nothing is stored and any
//! area can be made alone.
//!
//! Stored worlds name this algorithm as version 1. A change that moves any plant needs a new version.

use std::f32::consts::TAU;

use nalgebra::Point3;
use upland_heightfield::{Area, Error, Placement, Terrain};

use crate::document::areas::{Planting, Plantings};
use crate::noise::ramp;
use crate::queries::ground::GroundReader;
use crate::settings::{Foliage, Grows};
use crate::{Mask, Noise, Sampling, Settings};

/// Metres between woods.
const WOODS_SCALE: f64 = 420.0;

/// Keeps the zeroes of their noise off the map's axes.
const WOODS_OFFSET: [f64; 2] = [0.37, 0.61];

/// Stands of one kind are this many of its heights apart.
const STAND_SCALE: f32 = 9.0;

/// The share of its band of altitude, at the top, over which a kind thins and shrinks.
const THINNING: f32 = 0.25;

pub(crate) struct Scatter {
    foliage: Foliage,
    woods: Noise,
    own: Noise,
    /// Metres across a square.
    spacing: f64,
    /// Where it is decided what grows: without edits or features, and at one level for all distances.
    habitat: (Terrain, u8),
    /// The lowest ground, where thinning starts, and the highest.
    altitude: [f32; 3],
    /// The lowest ground that is clear of the sea.
    shore: f32,
    /// The least and greatest rise per metre.
    steepness: [f32; 2],
    mask: Option<Mask>,
}

#[inline]
fn woods_from(stand: f32, district: f32) -> f32 {
    ramp(-0.16, 0.06, stand * 0.8 + district * 0.7)
}

impl Scatter {
    pub(crate) fn new(settings: &Settings, kind: usize, terrain: &Terrain, mask: Option<Mask>) -> Result<Self, Error> {
        let (foliage, woods, layout) = (settings.foliage[kind].clone(), Noise::new(settings.seed), terrain.layout());
        let [lowest, highest] = foliage.altitude.unwrap_or([f32::MIN, f32::MAX]).map(|end| end.clamp(-2e6, 2e6));
        let shore = settings.water.as_ref().map_or(f32::MIN, |water| water.level as f32 + 0.3);
        let lowest = lowest.max(shore);
        let floor = lowest.max(terrain.unedited().tile(layout.root())?.bounds().lowest);
        Ok(Self {
            own: woods.variant(kind as u32),
            woods,
            spacing: (10_000.0 / foliage.per_hectare()).sqrt(),
            habitat: (terrain.unedited(), layout.level_with_spacing(f64::from(foliage.height[1]) * 0.7)),
            altitude: [lowest, highest - ((highest - floor) * THINNING).clamp(0.5, 300.0), highest],
            steepness: foliage.slope.map(|degrees| libm::tanf(degrees.min(89.9).to_radians())),
            shore,
            foliage,
            mask,
        })
    }

    /// From 0 in clearings to 1 deep in woods.
    #[inline]
    fn woods_at(&self, x: f64, z: f64) -> f32 {
        let [x, z] = [x / WOODS_SCALE + WOODS_OFFSET[0], z / WOODS_SCALE + WOODS_OFFSET[1]];
        // Whole districts are wooded or open, or from afar the land would look spotted.
        let district = self.woods.at(x / 7.0 + 0.5, z / 7.0 + 0.5);
        woods_from(self.woods.layered(x, z, 4), district)
    }

    /// Nearly the same at each point of a grid, without what is too fine for it.
    fn woods_over(&self, grid: &Sampling) -> Vec<f32> {
        let octaves = (WOODS_SCALE / 2.0 / grid.spacing[0]).log2().clamp(1.0, 4.0) as u32;
        let stands = self.woods.layered_over(grid, WOODS_SCALE, WOODS_OFFSET, octaves);
        let districts = self.woods.layered_over(grid, WOODS_SCALE * 7.0, WOODS_OFFSET.map(|at| at / 7.0 + 0.5), 1);
        // A first octave is three quarters of the noise.
        stands.into_iter().zip(districts).map(|(stand, district)| woods_from(stand, district / 0.75)).collect()
    }

    #[inline]
    fn chance_by_woods(&self, woods: impl FnOnce() -> f32) -> f32 {
        match self.foliage.grows {
            Grows::Woods => woods().max(0.006),
            Grows::Edges => {
                let woods = woods();
                (4.0 * woods * (1.0 - woods)).max(0.02 + 0.1 * woods)
            }
            Grows::Clearings => 1.0 - 0.9 * woods(),
            Grows::Everywhere => 1.0,
            Grows::Areas => 0.0,
        }
    }

    #[inline]
    fn chance_by_mask(&self, x: f64, z: f64) -> f32 {
        self.mask.as_ref().map_or(1.0, |mask| {
            let [width, depth] = self.habitat.0.layout().extent();
            mask.at([(x / width) as f32, (z / depth) as f32])
        })
    }

    /// From 0 to 1 by how well the ground suits it, and from 1 down to 0 near its highest.
    #[inline]
    fn chance_by_ground(&self, height: f32, steepness: f32) -> (f32, f32) {
        let ([lowest, thinning, highest], [least, most]) = (self.altitude, self.steepness);
        let vigour = ramp(highest, thinning, height);
        (
            if height >= lowest && steepness >= least {
                vigour * ramp(most + 1e-3, most * 0.8, steepness)
            } else {
                0.0
            },
            vigour,
        )
    }

    pub(crate) fn place(
        &self,
        area: Area,
        plantings: &Plantings,
        ground: &mut GroundReader,
        out: &mut Vec<Placement>,
    ) -> Result<(), Error> {
        if !self.spacing.is_finite() || area.min.iter().chain(&area.max).any(|at| at.is_nan()) {
            return Ok(());
        }
        let (mut habitat, extent) =
            (GroundReader::new(&self.habitat.0, self.habitat.1), self.habitat.0.layout().extent());
        let squares = |axis: usize| {
            (area.min[axis].max(0.0) / self.spacing) as i64..=(area.max[axis].min(extent[axis]) / self.spacing) as i64
        };
        let ([short, tall], stand) = (self.foliage.height, f64::from(self.foliage.height[1] * STAND_SCALE));
        for square in squares(1).flat_map(|row| squares(0).map(move |column| [column, row])) {
            let [east, south, lot, size] = self.own.draws(square);
            let [x, z] = [(square[0], east), (square[1], south)]
                .map(|(at, part)| (at as f64 + 0.08 + 0.84 * f64::from(part)) * self.spacing);
            if !area.contains(x, z) {
                continue;
            }
            let planting = plantings.at([x, z]);
            let is_planted = lot < planting.planted;
            let woods = || planting.woods(self.woods_at(x, z));
            let mut chance = self.chance_by_woods(woods) * self.chance_by_mask(x, z) * planting.kept;
            if lot >= chance && !is_planted {
                continue;
            }
            let patch = self.own.at(x / stand, z / stand);
            chance *= 1.0 - self.foliage.clumping * ramp(0.3, -0.15, patch);
            let Some(site) = (lot < chance || is_planted).then(|| habitat.at(x, z)).transpose()?.flatten() else {
                continue;
            };
            let (suits, vigour) = self.chance_by_ground(site.height as f32, site.steepness() as f32);
            let (vigour, lowest) = if is_planted { (1.0, self.shore) } else { (vigour, self.altitude[0]) };
            let Some(foot) = (lot < chance * suits || is_planted).then(|| ground.at(x, z)).transpose()?.flatten()
            else {
                continue;
            };
            // The true ground may be wetter or steeper than the habitat, or have been dug since.
            if (foot.height as f32) < lowest || foot.steepness() as f32 > self.steepness[1] * 1.3 + 0.1 {
                continue;
            }
            let [yaw, tint, ..] = self.own.draws([!square[0], square[1]]);
            let size = if self.foliage.is_tree() { size * (0.25 + 0.75 * vigour) } else { size * size };
            let mut plant = Placement::new(Point3::new(x, foot.height, z), short + (tall - short) * size);
            (plant.yaw, plant.tint) = (yaw * TAU, (1.4 * tint - 0.7 + 0.5 * patch).clamp(-1.0, 1.0));
            out.push(plant);
        }
        Ok(())
    }

    /// Adds the area of crown that is expected over each unit of ground. `woods` is a cache shared by all kinds,
    /// and `plantings` may be empty.
    pub(crate) fn add_crowns(
        &self,
        sampling: &Sampling,
        plantings: &[Planting],
        woods: &mut Vec<f32>,
        crowns: &mut [f32],
    ) {
        if woods.is_empty() {
            *woods = self.woods_over(sampling);
        }
        let height = self.foliage.height[0].midpoint(self.foliage.height[1]);
        let full = crate::plants::crown_area(height) / (self.spacing * self.spacing) as f32
            * (1.0 - 0.55 * self.foliage.clumping);
        for (at, [x, z]) in sampling.points().enumerate() {
            let (suits, _) = self.chance_by_ground(sampling.heights[at], sampling.steepness[at]);
            let planting = plantings.get(at).unwrap_or(&Planting::WILD);
            let natural = full * self.chance_by_woods(|| planting.woods(woods[at])) * suits * self.chance_by_mask(x, z);
            crowns[at] += (natural * planting.kept).max(full * planting.planted);
        }
    }
}
