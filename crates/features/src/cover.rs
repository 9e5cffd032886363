//! What features have put on the ground, for deciding what grows there and how it looks from afar.

use upland_heightfield::Area;

use crate::geometry::{Lattice, bounds_of, distance_to_segment};
use crate::pieces::Piece;
use crate::{Features, Paving, Support, Way};

/// Metres. [`Cover::clearance`] is measured no farther, since every piece's bounds reach this far past its edge.
const MAX_CLEARANCE: f32 = 4.0;

/// Metres that a row keeps from the edge of a road.
const ROW_GAP: f32 = 0.3;

/// What is at one point of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cover {
    /// Metres to the edge of the nearest road, negative on it. It is infinite where there is none near.
    pub road_distance: f32,
    /// That road's paving.
    pub paving: Option<Paving>,
    /// Its width, in metres.
    pub road_width: f32,
    /// Whether it is on a bridge there.
    pub is_bridged: bool,
    /// Metres to the edge of the nearest river, negative in it. It is infinite where there is none near.
    pub river_distance: f32,
    /// That river's width, in metres.
    pub river_width: f32,
    /// Metres to the nearest building, negative within it, and at most 4.
    pub building_distance: f32,
    /// The level of a lake or a river that covers the point if the ground there is lower.
    pub water_level: Option<f32>,
    /// Room for a plant, from 0 to 4. Beside a road or a building it is the metres to its edge. It grows faster beside
    /// a river or a row, and is 0.5 on a pad.
    pub clearance: f32,
}

impl Cover {
    /// Where there are no features.
    pub const WILD: Self = Self {
        road_distance: f32::INFINITY,
        paving: None,
        road_width: 0.0,
        is_bridged: false,
        river_distance: f32::INFINITY,
        river_width: 0.0,
        building_distance: MAX_CLEARANCE,
        water_level: None,
        clearance: MAX_CLEARANCE,
    };

    fn flood(&mut self, level: f64) {
        self.water_level = Some(self.water_level.map_or(level as f32, |other| other.max(level as f32)));
    }
}

impl Features {
    /// What is at one point.
    pub fn cover_at(&self, [x, z]: [f64; 2]) -> Cover {
        let mut cover = [Cover::WILD];
        self.add_cover(Lattice { xs: &[x], zs: &[z] }, 0.0, &mut cover);
        cover[0]
    }

    /// Whether a row stands at a point that it passes. It leaves a gap for a road.
    pub fn has_room_for_row(&self, point: [f64; 2]) -> bool {
        !self.has_roads_in(Area::around(point[0], point[1], 0.0)) || self.cover_at(point).road_distance > ROW_GAP
    }

    /// The [cover](Self::cover_at) for every pairing of `xs` and `zs`, row by row. It is much faster than
    /// asking for each. Neither list may ever fall. Roads and rivers are noticed from at least `reach` metres away.
    pub fn cover(&self, xs: &[f64], zs: &[f64], reach: f64) -> Vec<Cover> {
        let lattice = Lattice { xs, zs };
        let mut cover = vec![Cover::WILD; lattice.len()];
        self.add_cover(lattice, reach, &mut cover);
        cover
    }

    /// Just the [water level](Cover::water_level) of each pairing of `xs` and `zs`.
    pub fn water_levels(&self, xs: &[f64], zs: &[f64]) -> Vec<Option<f32>> {
        let lattice = Lattice { xs, zs };
        let mut cover = vec![Cover::WILD; lattice.len()];
        self.add_water(lattice, 0.0, &mut cover);
        cover.into_iter().map(|cover| cover.water_level).collect()
    }

    /// The same for lakes alone.
    pub fn lake_levels(&self, xs: &[f64], zs: &[f64]) -> Vec<Option<f32>> {
        let lattice = Lattice { xs, zs };
        let mut cover = vec![Cover::WILD; lattice.len()];
        self.add_lakes(lattice, &mut cover);
        cover.into_iter().map(|cover| cover.water_level).collect()
    }

    fn add_water(&self, lattice: Lattice, reach: f64, cover: &mut [Cover]) {
        let area = lattice.bounds();
        let most = f64::from(MAX_CLEARANCE);
        self.rivers.stretches.by_area.visit(area.grown(reach), |stretch| {
            let margin = stretch.covered_half_width() - stretch.width() / 2.0;
            stretch.visit_near(lattice, margin.max(reach), |at, distance, _, level| {
                let cover = &mut cover[at];
                if (distance as f32, stretch.width() as f32) < (cover.river_distance, cover.river_width) {
                    cover.river_distance = distance as f32;
                    cover.river_width = stretch.width() as f32;
                }
                if distance <= margin {
                    cover.flood(level);
                    cover.clearance = cover.clearance.min((distance.max(0.0) * most / margin) as f32);
                }
            });
        });
        self.add_lakes(lattice, cover);
    }

    fn add_lakes(&self, lattice: Lattice, cover: &mut [Cover]) {
        self.lakes.by_area.visit(lattice.bounds(), |lake| {
            lattice.visit(lake.extent(), |at, point| {
                if lake.covers(point.into()) {
                    cover[at].flood(lake.level());
                }
            });
        });
    }

    fn add_cover(&self, lattice: Lattice, reach: f64, cover: &mut [Cover]) {
        let area = lattice.bounds();
        let most = f64::from(MAX_CLEARANCE);
        self.roads.stretches.by_area.visit(area.grown(reach), |stretch| {
            let (Way::Road { surface, .. }, false) = (stretch.way(), stretch.is_tunnel()) else { return };
            stretch.visit_near(lattice, reach.max(most), |at, distance, station, _| {
                let (cover, distance) = (&mut cover[at], distance as f32);
                // On two roads at once the better paving shows, and off both the nearer.
                let rank = |distance: f32, paving| (-distance.max(0.0), paving, -distance);
                if rank(distance, Some(surface)) > rank(cover.road_distance, cover.paving) {
                    cover.road_distance = distance;
                    cover.paving = Some(surface);
                    cover.road_width = stretch.width() as f32;
                    cover.is_bridged = station.support == Support::Span;
                }
                cover.clearance = cover.clearance.min(distance.max(0.0));
            });
        });
        self.add_water(lattice, reach, cover);

        self.places.buildings.by_area.visit(area, |building| {
            lattice.visit(building.bounds(), |at, point| {
                let distance = building.polygon.signed_distance(point.into(), most) as f32;
                cover[at].building_distance = cover[at].building_distance.min(distance);
                cover[at].clearance = cover[at].clearance.min(distance.max(0.0));
            });
        });
        let mut crowd =
            |at: usize, distance: f64| cover[at].clearance = cover[at].clearance.min(distance.max(0.0) as f32);
        self.places.rows.by_area.visit(area, |span| {
            for pair in span.posts.windows(2) {
                let segment = [pair[0].into(), pair[1].into()];
                lattice.visit(bounds_of(segment).grown(span.margin()), |at, point| {
                    crowd(at, distance_to_segment(point, segment) * most / span.margin());
                });
            }
        });
        // Grass may grow on a pad, but nothing tall.
        self.pads.by_area.visit(area, |pad| {
            lattice.visit(pad.polygon.bounds(), |at, point| {
                if pad.polygon.contains(point.into()) {
                    crowd(at, 0.5);
                }
            });
        });
    }
}
