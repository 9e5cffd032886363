//! Textures baked for each tile. Meshes have too few vertices to carry the light.

use std::sync::Arc;

use nalgebra::Vector3;
use upland_heightfield::{Error, Tile};
use upland_stream::Footprint;

use crate::Image;

/// Bakes a tile's textures. Calls come from worker threads.
pub trait Painter: Send + Sync {
    /// Images with a pixel for each of the tile's samples: its cells plus one, each way.
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, Error>;
}

/// Paints one image of normals: x, y and z as red, green and blue, from −1 at 0 to 1 at 255.
#[derive(Clone, Copy, Debug, Default)]
pub struct NormalPainter;

impl NormalPainter {
    /// Calls `each` with the normal of every sample, row by row, from central differences.
    pub fn normals(tile: &Tile, mut each: impl FnMut(Vector3<f32>)) {
        let [columns, rows] = tile.cells().map(|cells| cells as i32);
        let per_x: Vec<f32> = (0..=columns).map(|at| (tile.x(at + 1) - tile.x(at - 1)).recip() as f32).collect();
        let stride = tile.stride();
        for row in 0..=rows {
            let per_z = (tile.z(row + 1) - tile.z(row - 1)).recip() as f32;
            let [north, middle, south] =
                [0, 1, 2].map(|line| &tile.samples()[(row as usize + line) * stride..][..stride]);
            for (at, per_x) in per_x.iter().enumerate() {
                let (x, z) = ((middle[at] - middle[at + 2]) * per_x, (north[at + 1] - south[at + 1]) * per_z);
                each(Vector3::new(x, 1.0, z) * (x * x + z * z + 1.0).sqrt().recip());
            }
        }
    }
}

impl Painter for NormalPainter {
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, Error> {
        let [width, height] = tile.cells().map(|cells| cells + 1);
        let mut pixels = Vec::with_capacity((width * height) as usize);
        let byte = |part: f32| (part * 127.5 + 128.0) as u8;
        Self::normals(tile, |normal| pixels.push([byte(normal.x), byte(normal.y), byte(normal.z), 255]));
        Ok(vec![Image::new(width, height, pixels).map_err(Error::from_source)?])
    }
}

/// What a [`Painter`] made for one tile.
#[derive(Debug)]
pub struct Paint {
    images: Vec<Image>,
    origin: [f64; 2],
    spacing: [f64; 2],
    samples: [f64; 2],
}

impl Paint {
    pub(crate) fn bake(painter: &dyn Painter, tile: &Tile) -> Result<Arc<Self>, Error> {
        let spacing = tile.layout().cell_size().map(|size| size * f64::from(1u32 << tile.key().level));
        let samples = tile.cells().map(|cells| f64::from(cells + 1));
        Ok(Arc::new(Self { images: painter.paint(tile)?, origin: tile.area().min, spacing, samples }))
    }

    /// The images, in the painter's order.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Metres between pixels, along the longer side.
    pub fn spacing(&self) -> f64 {
        self.spacing[0].max(self.spacing[1])
    }

    /// The texture coordinates of a point of the map.
    pub fn uv_at(&self, x: f64, z: f64) -> [f32; 2] {
        [0, 1].map(|axis| ((([x, z][axis] - self.origin[axis]) / self.spacing[axis] + 0.5) / self.samples[axis]) as f32)
    }

    /// How much they grow with each metre along `[x, z]`.
    pub fn uv_per_metre(&self) -> [f32; 2] {
        [0, 1].map(|axis| (self.spacing[axis] * self.samples[axis]).recip() as f32)
    }
}

impl Footprint for Paint {
    fn bytes(&self) -> usize {
        // A renderer holds a copy.
        2 * self.images.iter().map(Image::bytes).sum::<usize>()
    }
}
