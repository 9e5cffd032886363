//! Where a heightmap lies on the globe, and the part of it that is kept.

use std::ops::Range;

use upland_heightfield::Layout;

use crate::geo::metadata::Affine;
use crate::{CoordinateSystem, Error, Georeference, Projector};

/// The system of a heightmap's positions, and the position of each sample, with north first.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) system: Option<CoordinateSystem>,
    pub(super) samples: Affine,
    /// Whether its cells were sized by its system, rather than by an option.
    pub(super) sizes_cells: bool,
}

impl Place {
    /// That of a map whose middle is at `[longitude, latitude]`.
    pub(super) fn centred(centre: [f64; 2], layout: Layout) -> Result<Self, Error> {
        let georeference = Georeference::centred(centre, layout.extent())?;
        let samples = georeference.affine().scaled(layout.cell_size());
        Ok(Self { system: Some(georeference.projector().system().clone()), samples, sizes_cells: false })
    }

    pub(super) fn georeference(&self, cell: [f64; 2], extent: [f64; 2]) -> Result<Georeference, Error> {
        let system = self.system.as_ref().ok_or_else(|| Error::UnknownProjection("it states none".into()))?;
        Ok(Georeference::new(Projector::new(system)?, self.samples.scaled(cell.map(f64::recip)), extent))
    }
}

/// The cells whose middles are inside an outline.
pub(super) struct Stencil {
    /// For each row of cells, the columns at which the outline crosses its middle, in order.
    crossings: Vec<Vec<f64>>,
}

impl Stencil {
    /// `outline` is in columns and rows.
    pub(super) fn new(outline: &[[f64; 2]], rows: u32) -> Self {
        let mut crossings = vec![Vec::new(); rows as usize];
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let [first, end] =
                [from[1].min(to[1]), from[1].max(to[1])].map(|row| ((row - 0.5).ceil() as u32).min(rows));
            for row in first..end {
                let share = (f64::from(row) + 0.5 - from[1]) / (to[1] - from[1]);
                crossings[row as usize].push(from[0] + share * (to[0] - from[0]));
            }
        }
        crossings.iter_mut().for_each(|row| row.sort_by(f64::total_cmp));
        Self { crossings }
    }

    pub(super) fn contains(&self, column: u32, row: u32) -> bool {
        let is_before = |crossing: &f64| *crossing < f64::from(column) + 0.5;
        self.crossings.get(row as usize).is_some_and(|row| row.partition_point(is_before) % 2 == 1)
    }
}

/// The samples along an axis that take in every point of an outline, which is in columns and rows.
pub(super) fn covering(outline: &[[f64; 2]], axis: usize, samples: u32) -> Range<u32> {
    /// Cells by which rounding may put a corner past the sample that it was meant for.
    const SLACK: f64 = 1e-6;
    let along = || outline.iter().map(|point| point[axis]);
    let first = (along().fold(f64::INFINITY, f64::min) + SLACK).floor();
    let last = (along().fold(f64::NEG_INFINITY, f64::max) - SLACK).ceil();
    first as u32..((last + 1.0) as u32).min(samples)
}
