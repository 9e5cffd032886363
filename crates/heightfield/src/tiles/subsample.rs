//! Fewer samples over the same ground.

use crate::surface::cell::Cell;
use crate::{Error, Layout, Samples};

/// A fraction of another grid's samples along each side. The extent stays, and each new sample
/// lies on the original triangles, so no strip of the map is lost.
#[derive(Debug)]
pub struct Subsampled<S> {
    source: S,
    layout: Layout,
}

impl<S: Samples> Subsampled<S> {
    /// Keeps `resolution` of the samples, rounded down but at least two; 0.0001 < `resolution` ≤ 1.
    pub fn new(source: S, resolution: f64) -> Result<Self, Error> {
        if !(resolution > 0.0001 && resolution <= 1.0) {
            return Err(Error::Setting {
                name: "resolution",
                expected: "over 0.0001 and at most 1",
                value: resolution,
            });
        }
        let full = source.layout();
        // The nudge makes 0.29 of 100 come to 29.
        let kept = [full.columns(), full.rows()].map(|side| ((f64::from(side) * resolution + 1e-6) as u32).max(2));
        let cell = [0, 1].map(|axis| full.extent()[axis] / f64::from(kept[axis] - 1));
        Ok(Self { source, layout: Layout::new(kept[0], kept[1], cell)? })
    }

    /// The source's cell under one of our samples, and the fraction across it.
    fn in_source(&self, axis: usize, sample: u32) -> (u32, f64) {
        let cells = self.source.layout().cells()[axis];
        let position = f64::from(sample) * f64::from(cells) / f64::from(self.layout.cells()[axis]);
        let cell = (position as u32).min(cells - 1);
        (cell, position - f64::from(cell))
    }
}

impl<S: Samples> Samples for Subsampled<S> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error> {
        let last = column.saturating_add((out.len() as u32).saturating_sub(1));
        let (first, (north, t)) = (self.in_source(0, column).0, self.in_source(1, row));
        let stride = (self.in_source(0, last).0 - first) as usize + 2;
        let mut rows = vec![0.0; 2 * stride];
        self.source.read(first, north, &mut rows[..stride])?;
        self.source.read(first, north + 1, &mut rows[stride..])?;
        for (height, column) in out.iter_mut().zip(column..=last) {
            let (west, s) = self.in_source(0, column);
            *height = Cell::at(&rows, (west - first) as usize, stride).height([s, t]) as f32;
        }
        Ok(())
    }

    fn has_holes(&self) -> bool {
        self.source.has_holes()
    }

    fn is_hole(&self, column: u32, row: u32) -> bool {
        let middle =
            |axis, cell: u32| self.in_source(axis, cell).0.midpoint(self.in_source(axis, cell.saturating_add(1)).0);
        self.source.is_hole(middle(0, column), middle(1, row))
    }
}
