//! Where one can stand, and where to stand first: somewhere with a view.

use std::f64::consts::TAU;

use nalgebra::Vector2;
use upland_heightfield::{Area, Ground, Placements};

use crate::queries::ground::GroundReader;
use crate::settings::Solid;
use crate::{Error, Noise, World};

/// Spots tried along each side of the map, and how many of the best are looked at closely.
const SPOTS: u32 = 14;
const FINALISTS: usize = 10;

const DIRECTIONS: usize = 16;

/// Metres within which a tree spoils the view.
const FOREGROUND: f64 = 70.0;

/// Where the walker begins.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Start {
    /// Metres east.
    pub x: f64,
    /// Metres south.
    pub z: f64,
    /// Radians left of north.
    pub yaw: f64,
}

fn heading(yaw: f64) -> Vector2<f64> {
    -Vector2::new(libm::sin(yaw), libm::cos(yaw))
}

impl World {
    /// The start that the settings give, with whatever they leave out chosen for the view. A world with maps
    /// starts on a trail or in a town.
    pub fn start(&self) -> Result<Start, Error> {
        let (walker, layout) = (&self.settings().walker, self.terrain().layout());
        let mut coarse = GroundReader::new(self.terrain(), layout.root().level);
        if let Some([x, z]) = walker.start.or(self.start_by_lonlat()?) {
            let [x, z] = layout.clamp(x, z);
            return match walker.yaw {
                Some(degrees) => Ok(Start { x, z, yaw: degrees.to_radians() }),
                None => Ok(self.best_view(&mut coarse, x, z)?.1),
            };
        }
        if let Some(start) = self.start_on_map() {
            return Ok(Start { yaw: walker.yaw.map_or(start.yaw, f64::to_radians), ..start });
        }
        let mut spots = Vec::new();
        for spot in 0..SPOTS * SPOTS {
            let share = [spot % SPOTS, spot / SPOTS].map(|at| 0.15 + 0.7 * (f64::from(at) + 0.5) / f64::from(SPOTS));
            spots.push(self.best_view(&mut coarse, share[0] * layout.extent()[0], share[1] * layout.extent()[1])?);
        }
        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best = (f64::MIN, spots[0].1);
        for (rank, (view, start)) in spots.into_iter().enumerate() {
            if rank >= FINALISTS && best.0 > 0.0 || rank >= 4 * FINALISTS {
                break;
            }
            let score = view * self.comfort(start)?;
            best = if score > best.0 { (score, start) } else { best };
        }
        Ok(Start { yaw: walker.yaw.map_or(best.1.yaw, f64::to_radians), ..best.1 })
    }

    /// The share of the map that is dry and no steeper than the walker can climb, from 16,384 points
    /// of the true ground in up to 256 tiles.
    pub fn walkable_share(&self) -> Result<f64, Error> {
        let (layout, settings) = (self.terrain().layout(), self.settings());
        let limit = settings.walker.max_slope.to_radians();
        let features = self.features();
        let (mut ground, noise, mut walkable) = (GroundReader::new(self.terrain(), 0), Noise::new(0), 0u32);
        let stratum = layout.extent().map(|side| side / 16.0);
        let spread = [0, 1].map(|axis| stratum[axis].min(64.0 * layout.cell_size()[axis]));
        for point in 0..1 << 14 {
            let (cell, within) = ([point >> 6 & 15, point >> 10], noise.draws([point, 1]));
            let corner = |axis: usize| {
                cell[axis] as f64 * stratum[axis]
                    + (stratum[axis] - spread[axis]) * f64::from(noise.draws(cell)[axis + 2])
            };
            let [x, z] = [0, 1].map(|axis| corner(axis) + spread[axis] * f64::from(within[axis]));
            let is_walkable =
                |ground: Ground| ground.slope() <= limit && features.water_at([x, z], ground.height).is_none();
            walkable += u32::from(ground.at(x, z)?.is_some_and(is_walkable));
        }
        Ok(f64::from(walkable) / f64::from(1 << 14))
    }

    /// The way from a spot in which distant ground fills most of the picture, and a score for it.
    fn best_view(&self, ground: &mut GroundReader, x: f64, z: f64) -> Result<(f64, Start), Error> {
        let Some(here) = ground.at(x, z)? else { return Ok((0.0, Start { x, z, yaw: 0.0 })) };
        let ([width, depth], water) = (self.terrain().layout().extent(), self.water_level().unwrap_or(f64::MIN));
        let (reach, mut scores) = (width.max(depth).min(30_000.0) * 0.7, [0.0; DIRECTIONS]);
        for (direction, score) in scores.iter_mut().enumerate() {
            let (way, mut skyline) = (heading(TAU * direction as f64 / DIRECTIONS as f64), -0.25f64);
            for share in (1..=24).map(|step| (f64::from(step) / 24.0).powi(2)) {
                let Some(there) = ground.at(x + way.x * share * reach, z + way.y * share * reach)? else { break };
                let rise = (there.height.max(water) - here.height - 2.0) / (share * reach);
                // Ground that towers over the eye is a wall, and not a view.
                *score += (rise.min(0.25) - skyline).max(0.0) * share - (rise - skyline.max(0.25)).max(0.0) * 0.3;
                skyline = skyline.max(rise);
            }
        }
        let wide =
            |at: usize| scores[(at + DIRECTIONS - 1) % DIRECTIONS] + 2.0 * scores[at] + scores[(at + 1) % DIRECTIONS];
        let best = (0..DIRECTIONS).max_by(|&a, &b| wide(a).total_cmp(&wide(b))).unwrap_or(0);
        let ease = if here.height > water + 4.0 { 1.0 / (1.0 + 3.0 * here.steepness()) } else { 1e-6 };
        Ok((wide(best).max(1e-6) * ease, Start { x, z, yaw: TAU * best as f64 / DIRECTIONS as f64 }))
    }

    /// From 0, where one cannot stand, to 1 on gentle ground with nothing in the way.
    fn comfort(&self, Start { x, z, yaw }: Start) -> Result<f64, Error> {
        let (mut ground, way) = (GroundReader::new(self.terrain(), 0), heading(yaw));
        let limit = libm::tan(self.settings().walker.max_slope.to_radians()) * 0.7;
        let Some(here) = ground
            .at(x, z)?
            .filter(|here| here.steepness() < limit && here.height > self.water_level().unwrap_or(f64::MIN))
        else {
            return Ok(0.0);
        };
        let features = self.features();
        let is_built_on = features
            .buildings_in(Area::around(x, z, 0.0))
            .iter()
            .any(|it| it.polygon.signed_distance([x, z], 2.0) < 2.0);
        if is_built_on || features.water_at([x, z], here.height).is_some() {
            return Ok(0.0);
        }
        let mut clutter = 0.0;
        for metres in [5.0, 15.0, 40.0] {
            let ahead = ground.at(x + way.x * metres, z + way.y * metres)?;
            clutter += ahead.map_or(0.0, |ahead| 20.0 * ((ahead.height - here.height - 1.0) / metres).max(0.0));
        }
        let mut things = Vec::new();
        for (plants, _) in
            self.plants().iter().zip(&self.settings().foliage).filter(|(_, kind)| kind.solid != Solid::None)
        {
            plants.within(Area::around(x, z, FOREGROUND), 0, &mut things)?;
        }
        for thing in &things {
            let offset = thing.position.xz().coords - Vector2::new(x, z);
            let is_in_way = offset.dot(&way) > 0.85 * offset.norm() || offset.norm() < 4.0;
            clutter += if is_in_way { f64::from(thing.height) / offset.norm().max(0.01) } else { 0.0 };
        }
        // A few trees nearby make a better first sight than none.
        let company = if things.iter().any(|thing| thing.height > 5.0) { 1.0 } else { 0.35 };
        Ok(company / (1.0 + clutter / 2.0))
    }
}
