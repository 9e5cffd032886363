//! Level ground under an outline.

use glam::DVec2;
use upland_heightfield::{Area, Error, Terrain};

use crate::ground::{Bank, Displacement, Earthwork, GroundReader, LANES, LimitGrid, Limits, lanes, splat};
use crate::pieces::Piece;
use crate::{FeatureId, Pad, Polygon};

/// Metres between the points of an outline at which the ground is read.
const STEP: f64 = 3.0;

/// A pad, fitted to the ground.
#[derive(Debug, PartialEq)]
pub(crate) struct Terrace {
    pub(crate) id: FeatureId,
    pub(crate) polygon: Polygon,
    pub(crate) height: f64,
    /// Metres that it stays level outside its outline, so that every triangle under it is level.
    margin: f64,
    bank: Bank,
    displacement: Displacement,
}

impl Terrace {
    pub(crate) fn new(id: FeatureId, pad: &Pad, terrain: &Terrain) -> Result<Self, Error> {
        let polygon = Polygon::new(&pad.outline, &[]);
        let margin = DVec2::from(terrain.layout().cell_size()).length();
        let mut ground = GroundReader::across(terrain, width_of(&polygon));
        let along = heights_round(&polygon, &mut ground)?;
        let height = pad.height.unwrap_or(along.iter().sum::<f64>() / along.len() as f64);
        let bank = match pad.edge {
            Some(reach) => {
                let deepest = along.iter().fold(0.0, |deepest, ground| (ground - height).abs().max(deepest));
                Bank { slope: (deepest / reach).max(0.02), reach }
            }
            None => bank_round(&polygon, &mut ground, margin, height)?,
        };
        let mut terrace = Self { id, polygon, height, margin, bank, displacement: Displacement::NONE };
        terrace.displacement = Displacement::over(&mut ground, terrace.bounds(), |points, widening| {
            let mut limits = Limits::NONE;
            terrace.limit_points(points, widening, &mut limits);
            limits
        })?;
        Ok(terrace)
    }

    fn limit_points(&self, points: [DVec2; LANES], widening: f64, limits: &mut Limits) {
        let level = self.margin + widening;
        let out = points.map(|point| self.polygon.signed_distance(point.into(), level + self.bank.reach + 1.0) - level);
        let rise = self.bank.in_lanes().rise(lanes(out));
        limits.cut(splat(self.height), rise);
        limits.fill(splat(self.height), rise);
    }
}

/// Metres along its longer side.
pub(crate) fn width_of(polygon: &Polygon) -> f64 {
    (DVec2::from(polygon.bounds().max) - DVec2::from(polygon.bounds().min)).max_element()
}

pub(crate) fn heights_round(polygon: &Polygon, ground: &mut GroundReader) -> Result<Vec<f64>, Error> {
    polygon.perimeter(STEP).map(|point| ground.height(point)).collect()
}

/// One bank that serves all round something that is level at `height` for `margin` metres outside an outline.
pub(crate) fn bank_round(
    polygon: &Polygon,
    ground: &mut GroundReader,
    margin: f64,
    height: f64,
) -> Result<Bank, Error> {
    let mut bank = Bank::LEAST;
    for point in polygon.perimeter(2.0 * STEP) {
        for outwards in [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y] {
            if !polygon.contains((point + outwards).into()) {
                bank = bank.max(Bank::fit(ground, point + outwards * margin, outwards, height)?);
            }
        }
    }
    Ok(bank)
}

impl Piece for Terrace {
    fn bounds(&self) -> Area {
        self.polygon.bounds().grown(self.margin + self.bank.reach)
    }
}

impl Earthwork for Terrace {
    fn limit(&self, grid: &mut LimitGrid) {
        grid.narrow(self.bounds(), |xs, z, limits| self.limit_points(xs.map(|x| DVec2::new(x, z)), 0.0, limits));
    }

    fn displacement(&self) -> Option<Displacement> {
        Some(self.displacement)
    }
}
