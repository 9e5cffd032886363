//! Dense grass round the camera, in the colours of the ground's paint.
//!
//! Each clump draws a lot for the distance at which it sinks away. Near clumps are many and far ones few, so grass
//! covers about as much of the screen at any distance, and a far square needs only the first few of its clumps.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Area, Error, Tile, TileKey};
use upland_mesh::{Bounds, Geometry, Image, Painter, Vertex};
use upland_scene::{Appearance, Covering, CoveringKind, Filter, GroundLayers, GroundPaint, Mesh, MeshSource, Texture};
use upland_world::settings::Quality;
use upland_world::{Noise, World};

use crate::shaded::Sun;
use crate::{Style, art};

/// Metres across the cells that clumps are drawn in: the smallest square of streamed ground cover.
const CELL: f64 = 4.0;

/// Clumps thin out with this power of the distance.
const THINNING: f32 = 1.5;

/// A card's height, for that of most of its blades.
const CARD_HEIGHT: f32 = 1.45;

/// Tiles whose paint is remembered.
const MOST_PAINTS: usize = 12;

/// Metres of room that it leaves beside roads and walls, and of dry ground over water.
const ROOM: f32 = 0.35;
const DRY_MARGIN: f32 = 0.25;

pub(crate) struct Grass {
    world: World,
    sun: Arc<Sun>,
    /// Metres, on each layer.
    heights: [f32; GroundLayers::MAX],
    /// Clumps to a square metre, the metres within which they all show, and the metres within which any do.
    density: f32,
    near: f32,
    range: f32,
    appearance: Appearance,
    paints: Mutex<Paints>,
}

/// The first square to need it paints it, and the others wait.
type SharedPaint = Arc<OnceLock<Result<Vec<Image>, Error>>>;

/// By each tile's key and revision.
struct Paints {
    painter: Arc<dyn Painter>,
    kept: HashMap<(TileKey, u64), SharedPaint>,
}

/// A place where a clump may grow.
struct Spot {
    place: [f64; 2],
    /// Metres from the eye by which it has sunk away.
    range: f32,
    lots: [f32; 2],
}

impl Grass {
    /// `None` if no layer has any.
    pub(crate) fn new(
        world: &World,
        style: &Style,
        sun: &Arc<Sun>,
        painter: Arc<dyn Painter>,
    ) -> Result<Option<Self>, crate::Error> {
        let settings = world.settings();
        let heights =
            std::array::from_fn(|at| settings.terrain.layers.get(at).map_or(0.0, |layer| settings.grass_on(layer)));
        if heights == [0.0; GroundLayers::MAX] {
            return Ok(None);
        }
        let (density, near, range) = match style.quality {
            Quality::High => (22.0, 9.0, 110.0),
            Quality::Medium => (10.0, 6.0, 60.0),
            _ => (4.5, 4.5, 32.0),
        };
        let texture = Texture::new(art::blades()?).clamped().filtered(Filter::Linear, Some(Filter::Nearest));
        let mut appearance = Appearance::textured(texture).cut_out();
        appearance.covering = Some(Covering::new(CoveringKind::Grass));
        let paints = Mutex::new(Paints { painter, kept: HashMap::new() });
        Ok(Some(Self { world: world.clone(), sun: Arc::clone(sun), heights, density, near, range, appearance, paints }))
    }

    /// Metres.
    pub(crate) fn range(&self) -> f64 {
        self.range.into()
    }

    pub(crate) fn set_painter(&self, painter: Arc<dyn Painter>) {
        *self.paints.lock().unwrap_or_else(PoisonError::into_inner) = Paints { painter, kept: HashMap::new() };
    }

    fn paint(&self, tile: &Tile) -> SharedPaint {
        let mut paints = self.paints.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (tile.key(), tile.revision());
        if paints.kept.len() >= MOST_PAINTS && !paints.kept.contains_key(&key) {
            paints.kept.clear();
        }
        let paint = Arc::clone(paints.kept.entry(key).or_default());
        let painter = Arc::clone(&paints.painter);
        drop(paints);
        paint.get_or_init(|| painter.paint(tile));
        paint
    }

    /// Those that can show from as near as a square of this size is seen.
    fn spots(&self, area: Area) -> Vec<Spot> {
        let width = area.max[0] - area.min[0];
        let nearest = if width > CELL { width as f32 } else { 0.0 };
        let per_cell = self.density * (CELL * CELL) as f32;
        let count = (per_cell * (self.near / nearest).powf(THINNING).min(1.0)).ceil() as u32;
        let [columns, rows] = [0, 1].map(|axis| (area.min[axis] / CELL) as i64..(area.max[axis] / CELL) as i64);
        let noise = Noise::new(self.world.settings().seed).variant(2000);
        let mut spots = Vec::new();
        for cell in rows.flat_map(|row| columns.clone().map(move |column| [column, row])) {
            let [first_east, first_south, ..] = noise.draws(cell);
            for number in 0..count {
                let [rank, cap, height, presence] = noise.variant(number).draws(cell);
                let range = self.near * (per_cell / (number as f32 + rank + 1e-3)).powf(THINNING.recip());
                let range = range.min(self.range * (0.65 + 0.35 * cap));
                // Roberts' R2 sequence keeps any number of the first clumps evenly apart.
                let east = (first_east + 0.754_877_7 * number as f32 + 0.05 * cap).fract();
                let south = (first_south + 0.569_840_3 * number as f32 + 0.05 * rank).fract();
                let place = [(cell[0] as f64 + f64::from(east)) * CELL, (cell[1] as f64 + f64::from(south)) * CELL];
                spots.extend((range > nearest).then_some(Spot { place, range, lots: [height, presence] }));
            }
        }
        spots
    }

    /// The vertex at a clump's foot, with no position, and its height. `None` where the ground is bare.
    fn clump(&self, spot: &Spot, tile: &Tile, paint: &[Image]) -> Option<(Vertex, f32)> {
        let uv = [0, 1].map(|axis| {
            let spacing = tile.layout().cell_size()[axis] * f64::from(1u32 << tile.key().level);
            (((spot.place[axis] - tile.area().min[axis]) / spacing + 0.5) / f64::from(tile.cells()[axis] + 1)) as f32
        });
        let texel = GroundPaint::sample(paint, uv)?;
        let layers = || texel.weights.iter().zip(self.heights).filter(|(_, height)| *height > 0.0);
        let share: f32 = layers().map(|(weight, _)| weight).sum();
        if share < 0.55 + 0.35 * spot.lots[1] {
            return None;
        }
        let lushness = 1.0 + 0.4 * Noise::new(7).at(spot.place[0] / 5.0, spot.place[1] / 5.0);
        let height =
            layers().map(|(weight, height)| weight * height).sum::<f32>() * lushness * (0.75 + 0.5 * spot.lots[0]);
        let [x, z] = texel.normal;
        let [red, green, blue] = texel.color;
        let vertex = Vertex::new([0.0; 3]).with_normal([x, (1.0 - x * x - z * z).max(0.1).sqrt(), z]);
        Some((vertex.with_color([red, green, blue, texel.sun].map(|part| (part * 255.0 + 0.5) as u8)), height))
    }
}

impl MeshSource for Grass {
    fn extent(&self) -> [f64; 2] {
        self.world.terrain().layout().extent()
    }

    fn bounds(&self, area: Area) -> Result<Option<Bounds>, Error> {
        let [min, max] = [area.grown(1.0).min, area.grown(1.0).max].map(|[x, z]| Point3::new(x, 0.0, z));
        Ok(self.world.terrain().layout().contains(area.min[0], area.min[1]).then_some(Bounds { min, max }))
    }

    fn revision(&self, area: Area) -> u64 {
        self.world.terrain().revision_in(area) ^ self.sun.get().1 << 32
    }

    fn build(&self, area: Area, _: f64) -> Result<(Point3<f64>, Vec<Mesh>), Error> {
        let terrain = self.world.terrain();
        let layout = terrain.layout();
        let features = self.world.features();
        let is_wild = features.is_wild(area);
        let sea = self.world.water_level().map_or(f32::MIN, |level| level as f32);
        let spots = self.spots(area);
        let mut cards = Cards { origin: Point3::new(area.min[0], 0.0, area.min[1]), ..Cards::default() };
        for key in layout.tiles_in(layout.level_with_spacing(0.5).min(layout.root().level), area) {
            let tile = terrain.tile(key)?;
            let paint = self.paint(&tile);
            let Some(paint) = paint.get().map(Result::as_ref).transpose().map_err(Error::clone)? else { continue };
            for spot in spots.iter().filter(|spot| tile.area().contains(spot.place[0], spot.place[1])) {
                let [x, z] = spot.place;
                let Some((ground, (vertex, height))) = tile.ground_at(x, z).zip(self.clump(spot, &tile, paint)) else {
                    continue;
                };
                let cover = (!is_wild).then(|| features.cover_at(spot.place));
                let room = cover.as_ref().map_or(1.0, |cover| cover.clearance.min(1.0));
                let water = cover.and_then(|cover| cover.water_level).map_or(sea, |level| level.max(sea));
                if room >= ROOM && ground.height as f32 > water + DRY_MARGIN {
                    cards.add(Point3::new(x, ground.height, z), vertex, CARD_HEIGHT * height * room, spot.range);
                }
            }
        }
        Ok((
            cards.origin,
            cards.geometry()?.map(|geometry| Mesh::new(geometry, self.appearance.clone())).into_iter().collect(),
        ))
    }
}

#[derive(Default)]
struct Cards {
    origin: Point3<f64>,
    vertices: Vec<Vertex>,
    sizes: Vec<[f32; 2]>,
}

impl Cards {
    fn add(&mut self, foot: Point3<f64>, mut vertex: Vertex, height: f32, range: f32) {
        vertex.position = (foot - self.origin).cast().into();
        self.vertices.extend([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|corner| vertex.with_uv(corner)));
        self.sizes.extend([[height, range]; 4]);
    }

    fn geometry(mut self) -> Result<Option<Geometry>, Error> {
        let Some(feet) = Bounds::of(self.vertices.iter().map(|vertex| Point3::from(vertex.position).cast())) else {
            return Ok(None);
        };
        let cards = (0..self.vertices.len() as u32).step_by(4);
        let triangles =
            cards.flat_map(|first| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| first + at))).collect();
        // Two vertices that no triangle uses make the bounds hold the cards, and not just their feet.
        let tallest = f64::from(self.sizes.iter().map(|[height, _]| *height).fold(0.0, f32::max));
        let reach = Vector3::new(0.5 + tallest, 0.0, 0.5 + tallest);
        self.vertices.extend(
            [feet.min - reach, feet.max + reach + Vector3::y() * tallest]
                .map(|corner| Vertex::new(corner.cast().into())),
        );
        Ok(Some(Geometry::new(self.vertices, triangles).map_err(Error::from_source)?.with_second_uvs(self.sizes)))
    }
}
