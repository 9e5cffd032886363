//! What the painter measures of a tile before it paints.

use nalgebra::Vector3;
use upland_heightfield::{Error, Tile};
use upland_mesh::NormalPainter;
use upland_world::{Noise, Painted, Sampling, World};

use crate::layers::{LANES, Lanes, Spots};
use crate::sunlight::{Hollows, Shadows};

/// Metres between the largest features of the two noises that shape layers' edges.
const NOISE_SCALES: [f64; 2] = [70.0, 190.0];

/// Each list has a value for each sample, row by row.
pub(crate) struct Measures {
    pub(crate) size: [usize; 2],
    /// Metres.
    pub(crate) spacing: [f64; 2],
    pub(crate) heights: Vec<f32>,
    pub(crate) normals: Vec<Vector3<f32>>,
    /// The share of the sun that gets past the hills.
    pub(crate) sun: Vec<f32>,
    /// From −1 to 1, and unrelated from one sample to the next.
    pub(crate) grain: Vec<f32>,
    /// Empty if nothing is painted over the rules.
    pub(crate) painted: Vec<Painted>,
    steepness: Vec<f32>,
    hollows: Vec<f32>,
    overhead: Vec<f32>,
    sunniness: Vec<f32>,
    tree_cover: Vec<f32>,
    noises: [Vec<f32>; 2],
    uvs: Vec<[f32; 2]>,
}

impl Measures {
    pub(crate) fn of(world: &World, tile: &Tile, sun: Vector3<f32>) -> Result<Self, Error> {
        let level = tile.key().level;
        let size = tile.cells().map(|cells| cells as usize + 1);
        let spacing = tile.layout().cell_size().map(|cell| cell * f64::from(1u32 << level));
        let mut heights = Vec::with_capacity(size[0] * size[1]);
        for row in tile.samples().chunks(tile.stride()).skip(1).take(size[1]) {
            heights.extend(&row[1..=size[0]]);
        }
        let mut normals = Vec::with_capacity(heights.len());
        NormalPainter::normals(tile, |normal| normals.push(normal));
        let steepness: Vec<f32> = normals.iter().map(|normal| normal.xz().norm() / normal.y).collect();
        let sampling = Sampling { first: tile.area().min, spacing, size, heights: &heights, steepness: &steepness };
        let axes = sampling.axes();

        let noise = Noise::new(world.settings().seed).variant(1000);
        let noises = [0, 1].map(|which| {
            let octaves = (NOISE_SCALES[which] / spacing[0]).log2().clamp(1.0, 4.0) as u32;
            noise.variant(which as u32).layered_over(&sampling, NOISE_SCALES[which], [0.0; 2], octaves)
        });
        let [west, north] = [0, 1].map(|axis| (sampling.first[axis] / spacing[axis] + 0.5) as i64);
        let [width, depth] = tile.layout().extent();
        let us: Vec<f32> = axes[0].iter().map(|x| (x / width) as f32).collect();
        let mut grain = Vec::with_capacity(heights.len());
        let mut uvs = Vec::with_capacity(heights.len());
        for (row, z) in (north..).zip(&axes[1]) {
            grain.extend((west..west + size[0] as i64).map(|column| noise.draws([column, row])[0] * 2.0 - 1.0));
            uvs.extend(us.iter().map(|&u| [u, (z / depth) as f32]));
        }
        let hollows = Hollows::over(world.terrain(), level, tile.area())?;
        let southward = world.sun(12.0).map_or(1.0, |noon| noon.z.signum());
        Ok(Self {
            size,
            spacing,
            sun: Shadows::over(world.terrain(), sun, level, tile.area())?.sun_over(&axes, &heights),
            hollows: hollows.resampled(&axes),
            overhead: hollows.overhead(&axes),
            sunniness: normals.iter().map(|normal| normal.z * southward).collect(),
            tree_cover: world.tree_cover(&sampling),
            painted: world.painted_layers(&sampling),
            grain,
            noises,
            uvs,
            heights,
            normals,
            steepness,
        })
    }

    /// The samples from `first` on.
    #[inline]
    pub(crate) fn spots(&self, first: usize) -> Spots {
        let steepness = Lanes::from(lanes(&self.steepness, first));
        // Within a third of a degree of the arctangent, and much cheaper.
        let gentle = steepness.fast_min(1.0 / steepness.fast_max(Lanes::ONE));
        let degrees = gentle * (60.64 - 15.64 * gentle);
        Spots {
            height: lanes(&self.heights, first).into(),
            degrees: steepness.simd_lt(Lanes::ONE).select(degrees, 90.0 - degrees),
            hollow: lanes(&self.hollows, first).into(),
            overhead: lanes(&self.overhead, first).into(),
            sunniness: lanes(&self.sunniness, first).into(),
            tree_cover: lanes(&self.tree_cover, first).into(),
            noise: self.noises.each_ref().map(|noise| lanes(noise, first).into()),
            uv: lanes(&self.uvs, first),
        }
    }
}

/// The values from `first` on. The last stands in for any beyond the end.
#[inline]
pub(crate) fn lanes<T: Copy>(values: &[T], first: usize) -> [T; LANES] {
    let whole = values[first..].first_chunk().copied();
    whole.unwrap_or_else(|| std::array::from_fn(|lane| values[(first + lane).min(values.len() - 1)]))
}
