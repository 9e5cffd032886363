//! A whole map in memory.

use std::sync::OnceLock;

use crate::surface::cell::Cell;
use crate::surface::pyramid::{Grid, Pyramid};
use crate::tiles::tile::height_span;
use crate::{Error, Ground, Layout, Ray, RayHit, Samples};

/// A map held in memory, for queries that never wait and never fail.
///
/// [`Terrain::from`](crate::Terrain) turns it into tiles for meshes and colliders.
#[derive(Clone)]
pub struct Heightfield {
    layout: Layout,
    heights: Vec<f32>,
    span: [f32; 2],
    /// Built by the first ray; a sixth of the size of the heights.
    pyramid: OnceLock<Pyramid>,
}

impl Heightfield {
    /// Takes heights in metres, row by row from the north. All must be finite.
    ///
    /// # Errors
    ///
    /// If one is not, or there is not one for each sample.
    pub fn from_vec(layout: Layout, heights: Vec<f32>) -> Result<Self, Error> {
        let expected = layout.columns() as usize * layout.rows() as usize;
        if heights.len() != expected {
            return Err(Error::SampleCount { expected, actual: heights.len() });
        }
        Ok(Self { layout, span: height_span(&heights)?, heights, pyramid: OnceLock::new() })
    }

    /// Copies heights in metres, row by row from the north. All must be finite.
    pub fn from_slice(layout: Layout, heights: &[f32]) -> Result<Self, Error> {
        Self::from_vec(layout, heights.to_vec())
    }

    /// Calls `height(column, row)` for every sample.
    pub fn from_fn(layout: Layout, mut height: impl FnMut(u32, u32) -> f32) -> Result<Self, Error> {
        let mut heights = reserve(layout)?;
        for row in 0..layout.rows() {
            heights.extend((0..layout.columns()).map(|column| height(column, row)));
        }
        Self::from_vec(layout, heights)
    }

    /// Reads the whole of any [`Samples`] into memory.
    pub fn from_samples(samples: &impl Samples) -> Result<Self, Error> {
        let layout = samples.layout();
        let mut heights = reserve(layout)?;
        for row in 0..layout.rows() {
            let start = heights.len();
            heights.resize(start + layout.columns() as usize, 0.0);
            samples.read(0, row, &mut heights[start..])?;
        }
        Self::from_vec(layout, heights)
    }

    /// The map's size.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Every sample, row by row from the north.
    #[inline]
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The lowest and highest samples.
    pub fn height_span(&self) -> [f32; 2] {
        self.span
    }

    /// Ground height in metres at `(x, z)`, or `None` off the map.
    ///
    /// Follows the triangles that are drawn and collided with. Bilinear interpolation would leave
    /// feet hovering over twisted cells.
    #[inline]
    pub fn height_at(&self, x: f64, z: f64) -> Option<f32> {
        self.inner_height(x, z).or_else(|| Some(self.ground_at(x, z)?.height as f32))
    }

    /// Height, normal and slope at `(x, z)`, or `None` off the map.
    #[inline]
    pub fn ground_at(&self, x: f64, z: f64) -> Option<Ground> {
        let (([column, row], across), stride) = (self.layout.locate(x, z)?, self.layout.columns() as usize);
        let cell = Cell::at(&self.heights, row as usize * stride + column as usize, stride);
        Some(cell.ground(across, self.layout.cell_size()))
    }

    /// Where the ray first meets the ground, from above or below.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let grid = Grid {
            heights: &self.heights,
            stride: self.layout.columns() as usize,
            cells: self.layout.cells(),
            cell_size: self.layout.cell_size(),
            origin: [0.0; 2],
            holes: None,
        };
        self.pyramid.get_or_init(|| Pyramid::build(&grid)).cast(&grid, ray)
    }
}

fn reserve(layout: Layout) -> Result<Vec<f32>, Error> {
    let count = (layout.columns() as usize).saturating_mul(layout.rows() as usize);
    let mut heights = Vec::new();
    heights.try_reserve_exact(count).map_err(|_| Error::OutOfMemory(count))?;
    Ok(heights)
}

impl Samples for Heightfield {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error> {
        let line = self.heights.chunks_exact(self.layout.columns() as usize).nth(row as usize).unwrap_or_default();
        let run = line.get(column as usize..column as usize + out.len());
        out.copy_from_slice(run.ok_or(Error::SampleCount { expected: out.len(), actual: line.len() })?);
        Ok(())
    }
}

impl std::fmt::Debug for Heightfield {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Heightfield").field("layout", &self.layout).field("span", &self.span).finish_non_exhaustive()
    }
}
