//! How much sun and sky the hills leave.
//!
//! Shadows are found in bands of distance towards the sun, each four times as far and from tiles
//! four times as coarse as the last. So a mountain 20 km off costs no more than a bank nearby.

use nalgebra::Vector3;
use upland_heightfield::{Area, Error, Terrain};

use crate::field::Field;

/// Samples at which a band ends. The next starts at a quarter of this.
const STEPS: usize = 20;

/// Radians over which a shadow's edge fades.
const PENUMBRA: f32 = 0.05;

/// Metres. Hollows of about these radii are darker.
const HOLLOWS: [f64; 2] = [24.0, 150.0];

/// For each band, the height under which it shadows, and the metres over which that fades.
pub(crate) struct Shadows(Vec<(Field, f32)>);

impl Shadows {
    pub(crate) fn over(terrain: &Terrain, sun: Vector3<f32>, finest: u8, area: Area) -> Result<Self, Error> {
        let (layout, bounds) = (terrain.layout(), terrain.tile(terrain.layout().root())?.bounds());
        let (way, climb) = (sun.xz().cast::<f64>().try_normalize(1e-6), f64::from(sun.y.max(0.01) / sun.xz().norm()));
        let reach =
            (f64::from(bounds.highest - bounds.lowest) / climb).min(layout.extent()[0].hypot(layout.extent()[1]));
        let mut bands = Vec::new();
        for level in (finest..40).step_by(2) {
            let (mut ceiling, nearest) =
                (Field::over(terrain, level, area), if level == finest { 2 } else { STEPS / 4 + 1 });
            let stride = ceiling.spacing[0].min(ceiling.spacing[1]);
            let Some(way) = way.filter(|_| stride * nearest as f64 <= reach) else { break };
            let step = [0, 1].map(|axis| way[axis] * stride / ceiling.spacing[axis]);
            let margins = [-1.0, 1.0].map(|sign| step.map(|step| (sign * step * STEPS as f64).max(0.0) as usize + 1));
            let heights = ceiling.heights(terrain, level, margins, Some(bounds.lowest))?;
            ceiling.values.fill(f32::MIN);
            for count in nearest..=STEPS {
                let [x, z] = [0, 1].map(|axis| margins[0][axis] as f64 + step[axis] * count as f64);
                let (s, t, drop) = (x.fract() as f32, z.fract() as f32, (stride * count as f64 * climb) as f32);
                let shares = [(1.0 - s) * (1.0 - t), s * (1.0 - t), (1.0 - s) * t, s * t];
                for (row, line) in ceiling.values.chunks_mut(ceiling.size[0]).enumerate() {
                    let [a, b, c, d] = [[0, 0], [1, 0], [0, 1], [1, 1]]
                        .map(|[east, south]| &heights.row(row + z as usize + south)[x as usize + east..][..line.len()]);
                    for (at, top) in line.iter_mut().enumerate() {
                        let height =
                            a[at] * shares[0] + b[at] * shares[1] + c[at] * shares[2] + d[at] * shares[3] - drop;
                        *top = if height > *top { height } else { *top };
                    }
                }
            }
            bands.push((ceiling, stride as f32 * STEPS as f32 * 0.4 * PENUMBRA));
        }
        Ok(Self(bands))
    }

    /// The share of the sun that reaches a point.
    #[inline]
    pub(crate) fn sun_at(&self, x: f64, y: f32, z: f64) -> f32 {
        sun_with(self.0.iter().map(|(ceiling, fade)| (y - ceiling.at(x, z)) / fade).fold(1.0, f32::min))
    }

    /// The same at every point of a grid.
    pub(crate) fn sun_over(&self, axes: &[Vec<f64>; 2], heights: &[f32]) -> Vec<f32> {
        let mut clearances = vec![1.0; heights.len()];
        for (ceiling, fade) in &self.0 {
            for ((least, ceiling), height) in clearances.iter_mut().zip(ceiling.resampled(axes)).zip(heights) {
                let clearance = (height - ceiling) / fade;
                *least = if clearance < *least { clearance } else { *least };
            }
        }
        clearances.into_iter().map(sun_with).collect()
    }
}

/// For a point that is so many widths of the fade above a shadow's edge.
#[inline]
fn sun_with(clearance: f32) -> f32 {
    let share = (clearance * 0.5 + 0.6).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// How far the ground round each sample rises above it, for its distance. Ridges are negative.
pub(crate) struct Hollows {
    depths: [Field; 2],
    /// The steepest rise to the nearer ring.
    overhead: Field,
}

impl Hollows {
    pub(crate) fn over(terrain: &Terrain, finest: u8, area: Area) -> Result<Self, Error> {
        const RING: usize = 3;
        let [small, large] = HOLLOWS.map(|radius| {
            let level = terrain.layout().level_with_spacing(radius / 2.0).max(finest);
            let mut depths = Field::over(terrain, level, area);
            let mut overhead = Field::over(terrain, level, area);
            let (heights, metres) = (
                depths.heights(terrain, level, [[RING; 2]; 2], None)?,
                (depths.spacing[0].max(depths.spacing[1]) * RING as f64) as f32,
            );
            for (row, line) in depths.values.chunks_mut(depths.size[0]).enumerate() {
                let ring = [(0, 3), (6, 3), (3, 0), (3, 6), (1, 1), (5, 1), (1, 5), (5, 5)]
                    .map(|(x, z)| &heights.row(row + z)[x..][..line.len()]);
                let middle = &heights.row(row + RING)[RING..][..line.len()];
                for (column, depth) in line.iter_mut().enumerate() {
                    *depth = (ring.iter().map(|line| line[column]).sum::<f32>() / 8.0 - middle[column]) / metres;
                    let highest = ring.iter().map(|line| line[column]).fold(f32::MIN, f32::max);
                    overhead.values[row * overhead.size[0] + column] = (highest - middle[column]) / metres;
                }
            }
            Ok::<_, Error>((depths, overhead))
        });
        let (small, overhead) = small?;
        Ok(Self { depths: [small, large?.0], overhead })
    }

    /// At every point of a grid, the steepest rise per metre to the ground nearby.
    pub(crate) fn overhead(&self, axes: &[Vec<f64>; 2]) -> Vec<f32> {
        self.overhead.resampled(axes)
    }

    /// At every point of a grid: from −1 on ridges to 1 in hollows.
    pub(crate) fn resampled(&self, axes: &[Vec<f64>; 2]) -> Vec<f32> {
        let [small, large] = self.depths.each_ref().map(|depths| depths.resampled(axes));
        small.into_iter().zip(large).map(|(small, large)| ((small + large) * 3.0).clamp(-1.0, 1.0)).collect()
    }
}
