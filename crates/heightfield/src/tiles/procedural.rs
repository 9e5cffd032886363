//! Terrain from a function.

use crate::{Error, Layout, Tile, TileKey, TileSource};

/// Serves a height function as tiles, computing only those that are asked for.
///
/// ```
/// use upland_heightfield::{Layout, Procedural, Terrain};
///
/// // Dunes, 1,000 km across. A chord of length s misses a curve by at most s² · curvature / 8.
/// let layout = Layout::new(500_001, 500_001, [2.0, 2.0])?;
/// let dunes = |x: f64, _z: f64| 10.0 * (x / 50.0).sin() as f32;
/// let error = |spacing: f64| (spacing.powi(2) * 0.004 / 8.0).min(20.0) as f32;
/// let terrain = Terrain::new(Procedural::new(layout, dunes, error));
/// assert!(terrain.height_at(900_000.0, 5.0)?.is_some());
/// # Ok::<(), upland_heightfield::Error>(())
/// ```
pub struct Procedural<H, E> {
    layout: Layout,
    height: H,
    error: E,
}

impl<H: Fn(f64, f64) -> f32, E: Fn(f64) -> f32> Procedural<H, E> {
    /// `height(x, z)` is the ground in metres. `error(spacing)` declares the most, in metres, that
    /// triangles through samples `spacing` metres apart can miss it by. Too low a bound shows as
    /// popping and missed rays; too high a one only costs speed.
    pub fn new(layout: Layout, height: H, error: E) -> Self {
        Self { layout, height, error }
    }
}

impl<H, E> TileSource for Procedural<H, E>
where
    H: Fn(f64, f64) -> f32 + Send + Sync,
    E: Fn(f64) -> f32 + Send + Sync,
{
    fn layout(&self) -> Layout {
        self.layout
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        let [cell_x, cell_z] = self.layout.cell_size();
        Tile::from_fn(self.layout, key, (self.error)(self.layout.spacing(key.level)), |column, row| {
            (self.height)(f64::from(column) * cell_x, f64::from(row) * cell_z)
        })
    }
}

impl<A, B> std::fmt::Debug for Procedural<A, B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Procedural").finish_non_exhaustive()
    }
}
