//! Finer cells for a coarse survey, made on demand.
//!
//! The refined surface is the source's triangles plus an offset that is zero at every source sample:
//! the way to a Catmull-Rom surface, and octaves of gradient noise whose lattices include those
//! samples. Every height depends only on its position, so tiles agree in any order.
//!
//! Stored worlds name this algorithm as version 1. A change that moves any height needs a new version.

mod detail;

use std::sync::Arc;

use self::detail::{Detail, Place};
use crate::surface::cell::Cell;
use crate::{Error, Layout, TILE_CELLS, Terrain, Tile, TileKey, TileSource};

const MAX_FACTOR: u32 = 64;

/// The offset never passes this share of a source cell's width. That bounds the error of coarse tiles.
const MAX_OFFSET: f32 = 0.15;

/// Noise amplitude as a share of its wavelength, on level ground and on crags.
const CALM: f32 = 0.012;
const CRAGGY: f32 = 0.15;

/// Each octave's amplitude against the last. Under a half, so slopes converge.
const PERSISTENCE: f32 = 0.44;

/// Bounds on an octave of [`Detail`]: its size, and its second derivative along an axis or a cell's diagonal.
const NOISE_PEAK: f32 = 0.71;
const NOISE_BEND: f32 = 16.0;

/// A tile source with `factor` times finer cells than another terrain: a smooth curve through the
/// original samples, with seeded detail that is rough on crags, calm on valley floors and absent on lakes.
pub struct Refined {
    source: Terrain,
    layout: Layout,
    factor: u32,
    seed: u32,
}

impl Refined {
    /// Refines `source` by a `factor` from 1 to 64.
    pub fn new(source: Terrain, factor: u32, seed: u32) -> Result<Self, Error> {
        if !(1..=MAX_FACTOR).contains(&factor) {
            return Err(Error::Setting { name: "refine", expected: "from 1 to 64", value: factor.into() });
        }
        let coarse = source.layout();
        let [columns, rows] = coarse.cells().map(|cells| cells * factor + 1);
        let layout = Layout::new(columns, rows, coarse.cell_size().map(|size| size / f64::from(factor)))?;
        Ok(Self { source, layout, factor, seed })
    }

    /// Octaves down to a lattice two fine cells wide.
    fn octaves(&self) -> u32 {
        self.factor.ilog2()
    }

    fn cell_width(&self) -> f32 {
        let [x, z] = self.source.layout().cell_size();
        x.min(z) as f32
    }

    /// A tile whose cells are smaller than the source's.
    fn detailed(&self, key: TileKey) -> Result<Tile, Error> {
        let window = Window::fetch(self, key, 0)?;
        let limit = self.cell_width() * MAX_OFFSET;
        let step = (1u32 << key.level) as f32 / self.factor as f32;
        let [columns, rows] = [0, 1].map(|axis| window.last[axis] + 1 - window.first[axis]);
        let patches: Vec<Patch> = (0..rows * columns)
            .map(|at| Patch::new(&window, [window.first[0] + at % columns, window.first[1] + at / columns]))
            .collect();
        let error = patches.iter().map(|patch| patch.error(self, step, limit)).fold(0.0, f32::max);

        let [eastings, southings] = [0, 1].map(|axis| self.places(key, axis));
        let mut detail = Detail::new(self.seed, self.octaves(), &eastings);
        let mut heights = Vec::with_capacity(eastings.len() * southings.len());
        for band in southings.chunk_by(|a, b| a.cell == b.cell) {
            let patches = &patches[((band[0].cell - window.first[1]) * columns) as usize..];
            let sections: Vec<Section> = eastings
                .iter()
                .map(|east| patches[(east.cell - window.first[0]) as usize].section(east.across))
                .collect();
            for &south in band {
                let row = sections.iter().zip(detail.row(south));
                heights.extend(
                    row.map(|(section, &detail)| section.height(south.across, detail, self.cell_width(), limit)),
                );
            }
        }
        // It asks for them in this order.
        let mut heights = heights.into_iter();
        let tile = Tile::from_fn(self.layout, key, error, |_, _| heights.next().unwrap_or(f32::NAN))?;
        Ok(window.carry_holes(tile))
    }

    /// Where each of a tile's columns or rows lies in the source.
    fn places(&self, key: TileKey, axis: usize) -> Vec<Place> {
        let last_cell = self.source.layout().cells()[axis] - 1;
        let place = |fine: u32| {
            let cell = (fine / self.factor).min(last_cell);
            Place { cell, across: (fine - cell * self.factor) as f32 / self.factor as f32 }
        };
        self.layout.map_indices(key, axis).into_iter().map(place).collect()
    }

    /// A tile whose cells are no smaller than the source's: the source itself, at a matching level.
    fn distant(&self, key: TileKey) -> Result<Tile, Error> {
        let level = (((1u32 << key.level) / self.factor).ilog2() as u8).min(self.source.layout().root().level);
        let window = Window::fetch(self, key, level)?;
        let own = window.tiles.iter().map(|tile| tile.bounds().error).fold(0.0, f32::max);
        let resampling = if self.factor << level == 1 << key.level { 0.0 } else { window.resampling_error() };
        let error = own + resampling + self.cell_width() * MAX_OFFSET;
        let (factor, cells) = (f64::from(self.factor), self.source.layout().cells());
        let tile = Tile::from_fn(self.layout, key, error, |column, row| {
            let (mut cell, mut across) = ([0; 2], [0.0; 2]);
            for (axis, fine) in [column, row].into_iter().enumerate() {
                cell[axis] = (fine / self.factor).min(cells[axis] - 1) >> level;
                let start = cell[axis] << level;
                across[axis] =
                    (f64::from(fine) / factor - f64::from(start)) / f64::from((cells[axis] - start).min(1 << level));
            }
            window.cell(cell).height(across) as f32
        })?;
        Ok(window.carry_holes(tile))
    }
}

impl TileSource for Refined {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        self.layout.require_tile(key)?;
        match self.factor {
            1 => Ok(Tile::clone(&*self.source.tile(key)?)),
            factor if 1 << key.level < factor => self.detailed(key),
            _ => self.distant(key),
        }
    }
}

/// The source's tiles, at one level, under a refined tile and its apron.
struct Window {
    tiles: Vec<Arc<Tile>>,
    width: u32,
    /// The first and last source cells, at that level.
    first: [u32; 2],
    last: [u32; 2],
}

impl Window {
    fn fetch(refined: &Refined, key: TileKey, level: u8) -> Result<Self, Error> {
        let (fine, cells) = (refined.layout, refined.source.layout().cells());
        let cell =
            |axis: usize, sample| (fine.map_index(key, axis, sample) / refined.factor).min(cells[axis] - 1) >> level;
        let (first, last) = ([0, 1].map(|axis| cell(axis, -1)), [0, 1].map(|axis| cell(axis, TILE_CELLS as i32 + 1)));
        let ([west, north], [east, south]) = (first.map(|at| at / TILE_CELLS), last.map(|at| at / TILE_CELLS));
        let keys = (north..=south).flat_map(|z| (west..=east).map(move |x| TileKey { level, x, z }));
        let tiles = keys.map(|key| refined.source.tile(key)).collect::<Result<_, _>>()?;
        Ok(Self { tiles, width: east + 1 - west, first, last })
    }

    /// The tile that has a source cell, and the cell's place in it.
    fn find(&self, cell: [u32; 2]) -> (&Tile, [u32; 2]) {
        let [x, z] = [0, 1].map(|axis| cell[axis] / TILE_CELLS - self.first[axis] / TILE_CELLS);
        (&self.tiles[(z * self.width + x) as usize], cell.map(|at| at % TILE_CELLS))
    }

    fn cell(&self, cell: [u32; 2]) -> Cell {
        let (tile, local) = self.find(cell);
        tile.cell(local)
    }

    /// Bounds how far triangles up to two cells wide, laid over these out of step, can stray.
    fn resampling_error(&self) -> f32 {
        let mut worst = 0.0f32;
        for row in self.first[1]..=self.last[1] {
            for column in self.first[0]..=self.last[0] {
                let (tile, [x, z]) = self.find([column, row]);
                let at = |dx: i32, dz: i32| tile.sample(x as i32 + dx, z as i32 + dz);
                let bend = |dx: i32, dz: i32| (at(-dx, -dz) - 2.0 * at(0, 0) + at(dx, dz)).abs();
                worst = worst.max(bend(1, 0).max(bend(0, 1)) + (at(1, 1) - at(0, 1) - at(1, 0) + at(0, 0)).abs());
            }
        }
        worst
    }

    fn carry_holes(&self, tile: Tile) -> Tile {
        if !self.tiles.iter().any(|tile| tile.has_holes()) {
            return tile;
        }
        let middles = |at: fn(&Tile, i32) -> f64| -> Vec<f64> {
            (0..TILE_CELLS as i32).map(|cell| (at(&tile, cell) + at(&tile, cell + 1)) / 2.0).collect()
        };
        let (xs, zs) = (middles(Tile::x), middles(Tile::z));
        tile.with_holes(|x, z| self.tiles.iter().all(|tile| tile.ground_at(xs[x as usize], zs[z as usize]).is_none()))
    }
}

/// The 4 x 4 source samples round one cell.
struct Patch {
    samples: [[f32; 4]; 4],
    /// Rise per cell along `[x, z]` at the corners a, b, c and d.
    tangents: [[f32; 2]; 4],
    /// Noise amplitude at those corners, as a share of the cell's width.
    rough: [f32; 4],
}

impl Patch {
    fn new(window: &Window, cell: [u32; 2]) -> Self {
        let (tile, [x, z]) = window.find(cell);
        let samples = [-1, 0, 1, 2].map(|dz| [-1, 0, 1, 2].map(|dx| tile.sample(x as i32 + dx, z as i32 + dz)));
        let size = tile.layout().cell_size().map(|size| size as f32);
        let (mut tangents, mut rough) = ([[0.0; 2]; 4], [0.0; 4]);
        for (corner, (i, j)) in [(1, 1), (2, 1), (1, 2), (2, 2)].into_iter().enumerate() {
            let level_with = |i2: usize, j2: usize| samples[j2][i2] == samples[j][i];
            // Water is surveyed as exactly level. A sample that touches a level cell is held flat.
            let shore = [(i - 1, j - 1), (i + 1, j - 1), (i - 1, j + 1), (i + 1, j + 1)]
                .into_iter()
                .any(|(i2, j2)| level_with(i2, j) && level_with(i, j2) && level_with(i2, j2));
            if !shore {
                let rise =
                    [(samples[j][i + 1] - samples[j][i - 1]) / 2.0, (samples[j + 1][i] - samples[j - 1][i]) / 2.0];
                let steepness = ((rise[0] / size[0]).powi(2) + (rise[1] / size[1]).powi(2)).sqrt();
                let crag = ((steepness - 0.15) / 0.85).clamp(0.0, 1.0);
                (tangents[corner], rough[corner]) = (rise, CALM + (CRAGGY - CALM) * crag * crag * (3.0 - 2.0 * crag));
            }
        }
        Self { samples, tangents, rough }
    }

    fn corners(&self) -> Cell {
        Cell([self.samples[1][1], self.samples[1][2], self.samples[2][1], self.samples[2][2]])
    }

    /// From north to south, `s` of the way across.
    fn section(&self, s: f32) -> Section {
        let [a, b, c, d] = self.corners().0;
        let [ta, tb, tc, td] = self.tangents;
        let [rough_a, rough_b, rough_c, rough_d] = self.rough;
        Section {
            corners: self.corners(),
            across: s,
            ends: [hermite(0.0, b - a, ta[0], tb[0], s), hermite(c - a, d - a, tc[0], td[0], s)],
            tangents: [hermite(ta[1], tb[1], 0.0, 0.0, s), hermite(tc[1], td[1], 0.0, 0.0, s)],
            rough: [rough_a + (rough_b - rough_a) * s, rough_c + (rough_d - rough_c) * s],
        }
    }

    /// Bounds the error of triangles `step` source cells wide over this cell.
    fn error(&self, refined: &Refined, step: f32, limit: f32) -> f32 {
        let [a, b, c, d] = self.corners().0;
        let [ta, tb, tc, td] = self.tangents;
        let twist = ((d - c) - (b - a)).abs();
        // How far the tangents are from the edges' own slopes: all curvature comes from this and the twist.
        let edges = [(ta[0], tb[0], b - a), (tc[0], td[0], d - c), (ta[1], tc[1], c - a), (tb[1], td[1], d - b)];
        let kink =
            edges.map(|(from, to, rise)| (from - rise).abs().max((to - rise).abs())).into_iter().fold(0.0, f32::max);
        let mut amplitude = self.rough.into_iter().fold(0.0, f32::max) * refined.cell_width();
        let (mut error, mut reach) = ((6.0 * kink + 3.0 * twist) * step * step / 4.0, (kink + twist) / 2.0);
        for octave in 0..refined.octaves() {
            let width = step * (1 << octave) as f32;
            error += amplitude * (NOISE_BEND * width * width / 8.0).min(NOISE_PEAK);
            reach += amplitude * NOISE_PEAK;
            amplitude *= PERSISTENCE;
        }
        // Where the limit may cut in, the source's own creases show through.
        let creases = if reach > limit { (kink + twist) * step } else { 0.0 };
        (error + creases).min(2.0 * limit + (kink + twist) * step)
    }
}

/// A line from north to south through a [`Patch`]. Each pair is for its two ends.
struct Section {
    corners: Cell,
    across: f32,
    /// Of the bicubic Hermite surface, relative to corner a.
    ends: [f32; 2],
    tangents: [f32; 2],
    rough: [f32; 2],
}

impl Section {
    /// `t` of the way along, with the noise that is there.
    #[inline]
    fn height(&self, t: f32, detail: f32, cell_width: f32, limit: f32) -> f32 {
        let flat = self.corners.height([self.across, t].map(f64::from));
        let smooth = hermite(self.ends[0], self.ends[1], self.tangents[0], self.tangents[1], t);
        let roughness = self.rough[0] * (1.0 - t) + self.rough[1] * t;
        let offset = smooth - (flat - f64::from(self.corners.0[0])) as f32 + roughness * cell_width * detail;
        (flat + f64::from(offset.clamp(-limit, limit))) as f32
    }
}

#[inline]
fn hermite(from: f32, to: f32, leaving: f32, arriving: f32, t: f32) -> f32 {
    let rise = to - from;
    from + t * (rise + (1.0 - t) * ((1.0 - t) * (leaving - rise) - t * (arriving - rise)))
}

impl std::fmt::Debug for Refined {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Refined").finish_non_exhaustive()
    }
}
