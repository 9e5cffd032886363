//! The ground and trunks of one square of the map, with a margin and an origin of their own.
//!
//! An actor collides with just one site at a time. The margin keeps it from ever meeting that
//! site's edge, so there are no seams to catch on.

use std::sync::{Arc, OnceLock};

use nalgebra::{Point3, Vector3};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape};
use rapier3d::parry::utils::Array2;
use upland_heightfield::{Area, Error, Ground, Heightfield, Layout, Placements, Terrain};
use upland_stream::{Cache, Footprint};

use super::structures::{self, Structures};
use crate::convert::narrow;
use crate::landscape::obstacle::{Obstacle, Solid, can_be_solid};

/// Metres across the smallest site. Its margin is a quarter of that.
const SMALLEST: f64 = 16.0;

/// Rise per metre beyond which a walker's body, and not just its feet, can meet the ground.
const SHEER: f32 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SiteKey {
    doublings: u8,
    at: [i32; 2],
}

impl SiteKey {
    /// The smallest site that holds everything within `reach` of a point of the map.
    pub(crate) fn around([x, z]: [f64; 2], reach: f64) -> Self {
        let doublings = ((reach * 4.0 / SMALLEST).ceil() as u32).clamp(1, 1 << 10).next_power_of_two().ilog2() as u8;
        Self { doublings, at: [x, z].map(|at| (at / (SMALLEST * f64::from(1 << doublings))) as i32) }
    }

    /// How many samples its ground has, at most.
    pub(crate) fn samples(self, layout: Layout) -> f64 {
        let Area { min, max } = self.area();
        let side = |axis: usize| ((max[axis] - min[axis]).min(layout.extent()[axis]) / layout.cell_size()[axis]) + 3.0;
        side(0) * side(1)
    }

    fn area(self) -> Area {
        let width = SMALLEST * f64::from(1 << self.doublings);
        Area { min: self.at.map(|at| f64::from(at) * width), max: self.at.map(|at| (f64::from(at) + 1.0) * width) }
            .grown(width / 4.0)
    }
}

pub(crate) struct Site {
    pub(crate) key: SiteKey,
    pub(crate) revision: u64,
    pub(crate) origin: Point3<f64>,
    pub(crate) obstacles: Vec<Solid>,
    pub(crate) is_sheer: bool,
    /// The map's x and z at the first sample of `heights`.
    corner: [f64; 2],
    heights: Heightfield,
    holes: Option<Vec<bool>>,
    collider: OnceLock<(Pose, SharedShape)>,
}

impl Site {
    /// The ground at a point of the map, and whether it is a hole. Past the margin it is the margin's.
    #[inline]
    pub(crate) fn ground_at(&self, x: f64, z: f64) -> (Ground, bool) {
        let layout = self.heights.layout();
        let [x, z] = layout.clamp(x - self.corner[0], z - self.corner[1]);
        let is_hole = self.holes.as_ref().is_some_and(|holes| {
            let [column, row] =
                [0, 1].map(|axis| (([x, z][axis] / layout.cell_size()[axis]) as u32).min(layout.cells()[axis] - 1));
            holes[(row * layout.columns() + column) as usize]
        });
        (self.heights.ground_at(x, z).expect("the point was clamped to the map"), is_hole)
    }

    pub(crate) fn covers(&self, x: f64, z: f64) -> bool {
        self.heights.layout().contains(x - self.corner[0], z - self.corner[1])
    }

    /// rapier's heightfield, made when first needed: a walker on gentle ground never needs it.
    pub(crate) fn collider(&self) -> &(Pose, SharedShape) {
        self.collider.get_or_init(|| {
            let layout = self.heights.layout();
            let (columns, rows, [width, depth]) = (layout.columns() as usize, layout.rows() as usize, layout.extent());
            // rapier stores a column at a time, and centres the field on its origin.
            let heights = (0..columns * rows)
                .map(|at| self.heights.heights()[at % rows * columns + at / rows] - self.origin.y as f32);
            let scale = Vector::new(width as f32, 1.0, depth as f32);
            let mut field = HeightField::with_flags(
                Array2::new(rows, columns, heights.collect()),
                scale,
                HeightFieldFlags::FIX_INTERNAL_EDGES,
            );
            for (at, _) in self
                .holes
                .iter()
                .flatten()
                .enumerate()
                .filter(|&(at, &is_hole)| is_hole && at / columns + 1 < rows && at % columns + 1 < columns)
            {
                field.set_cell_status(at / columns, at % columns, HeightFieldCellStatus::CELL_REMOVED);
            }
            let middle = Vector3::new(
                self.corner[0] + width / 2.0 - self.origin.x,
                0.0,
                self.corner[1] + depth / 2.0 - self.origin.z,
            );
            (Pose::from_translation(narrow(middle)), SharedShape::new(field))
        })
    }
}

impl Footprint for Site {
    fn bytes(&self) -> usize {
        let meshes = self.obstacles.iter().filter_map(|solid| solid.shape.as_trimesh());
        let triangles: usize = meshes.map(|mesh| mesh.indices().len()).sum();
        size_of::<Self>() + 10 * self.heights.heights().len() + 128 * self.obstacles.len() + 100 * triangles
    }
}

/// Makes sites, and keeps the recent ones.
#[derive(Clone)]
pub(crate) struct Sites {
    pub(crate) terrain: Terrain,
    obstacles: Arc<Vec<(Arc<dyn Placements>, Obstacle)>>,
    structures: Vec<Arc<dyn Structures>>,
    cache: Cache<(SiteKey, u64), Site, Error>,
}

impl Sites {
    pub(crate) fn new(terrain: Terrain) -> Self {
        Self { terrain, obstacles: Arc::default(), structures: Vec::new(), cache: Cache::new(16 << 20) }
    }

    pub(crate) fn add_obstacles(&mut self, placements: Arc<dyn Placements>, obstacle: Obstacle) {
        Arc::make_mut(&mut self.obstacles).extend((obstacle.radius() > 0.0).then_some((placements, obstacle)));
    }

    pub(crate) fn add_structures(&mut self, structures: Arc<dyn Structures>) {
        self.structures.push(structures);
    }

    pub(crate) fn set_budget(&self, bytes: usize) {
        self.cache.set_budget(bytes);
    }

    pub(crate) fn key_at(&self, position: Point3<f64>, reach: f64) -> SiteKey {
        SiteKey::around(self.terrain.layout().clamp(position.x, position.z), reach)
    }

    /// Grows whenever what a site is made from changes.
    fn revision(&self, key: SiteKey) -> u64 {
        let things = self.obstacles.iter().map(|(placements, _)| placements.revision(key.area()).wrapping_add(1));
        let structures = self.structures.iter().map(|structures| structures.revision(key.area()).wrapping_add(1));
        things.chain(structures).fold(self.terrain.revision_in(key.area()), u64::wrapping_add)
    }

    /// Makes `held` the current site for `key`. Returns whether it had to change.
    #[inline]
    pub(crate) fn refresh(&self, held: &mut Option<Arc<Site>>, key: SiteKey) -> Result<bool, Error> {
        let is_stale = !self.is_current(held, key);
        if is_stale {
            *held = Some(self.get(key)?);
        }
        Ok(is_stale)
    }

    #[inline]
    pub(crate) fn is_current(&self, held: &Option<Arc<Site>>, key: SiteKey) -> bool {
        held.as_ref().is_some_and(|site| site.key == key && site.revision == self.revision(key))
    }

    pub(crate) fn get(&self, key: SiteKey) -> Result<Arc<Site>, Error> {
        let revision = self.revision(key);
        self.cache.get((key, revision), || self.load(key, revision))
    }

    /// Whether a site is loaded. If not, a worker loads it before anything that is only to be drawn.
    pub(crate) fn poll(&self, key: SiteKey) -> Result<bool, Error> {
        let revision = self.revision(key);
        let job = || {
            let sites = self.clone();
            move || sites.load(key, revision)
        };
        Ok(self.cache.poll((key, revision), -1.0, job)?.is_ready())
    }

    fn load(&self, key: SiteKey, revision: u64) -> Result<Arc<Site>, Error> {
        let (area, cell) = (key.area(), self.terrain.layout().cell_size());
        let region = self.terrain.region(area).map_err(|error| match error {
            Error::Setting { value, .. } => Error::Setting {
                name: "the ground that one actor reaches",
                expected: "at most 16,777,216 samples",
                value,
            },
            _ => error,
        })?;
        let [columns, rows] = region.size();
        let heights = Heightfield::from_slice(Layout::new(columns, rows, cell)?, region.heights())?;
        let [x, z] = [0, 1].map(|axis| area.min[axis].midpoint(area.max[axis]));
        let corner = [0, 1].map(|axis| f64::from(region.first()[axis]) * cell[axis]);
        let [inner_x, inner_z] = heights.layout().clamp(x - corner[0], z - corner[1]);
        let origin = Point3::new(x, heights.height_at(inner_x, inner_z).unwrap_or(0.0).into(), z);

        let (mut obstacles, mut found) = (Vec::new(), Vec::new());
        for (placements, obstacle) in self.obstacles.iter() {
            placements.within(area.grown((placements.tallest() * obstacle.radius()).into()), 0, &mut found)?;
            obstacles.extend(found.drain(..).filter(can_be_solid).map(|thing| obstacle.solid(&thing, origin)));
        }
        for structures in &self.structures {
            let shapes = structures.within(area)?;
            obstacles.extend(shapes.iter().map(|(shape, position)| structures::solid(shape, *position, origin)));
        }
        let rises = |step: usize, metres: f64| {
            let pairs = region.heights().iter().zip(&region.heights()[step..]).enumerate();
            pairs
                .filter(|(at, _)| step > 1 || (at + 1) % columns as usize != 0)
                .any(|(_, (a, b))| (a - b).abs() > SHEER * metres as f32)
        };
        let is_sheer = rises(1, cell[0]) || rises(columns as usize, cell[1]);
        let holes = region.holes().contains(&true).then(|| region.holes().to_vec());
        Ok(Arc::new(Site {
            key,
            revision,
            origin,
            obstacles,
            is_sheer,
            corner,
            heights,
            holes,
            collider: OnceLock::new(),
        }))
    }
}
