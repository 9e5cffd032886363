//! A short run of a road or a river, with its heights worked out.

mod earthwork;

use glam::DVec2;
use upland_heightfield::{Area, Error, WaterSurface};

use crate::geometry::{CurvePoint, Lattice, bounds_of, lerp};
use crate::ground::{Bank, Displacement, GroundReader};
use crate::network::{Course, STATION_SPACING};
use crate::pieces::Piece;
use crate::water::Shore;
use crate::{FeatureId, Paving};

/// A cross-section of a road or a river. They are at most 3 m apart, and heights are linear between them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Station {
    /// Of its middle, as `[x, z]`.
    pub position: [f64; 2],
    /// The way ahead along `[x, z]`, of unit length.
    pub direction: [f64; 2],
    /// Of a road's surface or a river's water, in metres.
    pub height: f64,
    /// What holds it up.
    pub support: Support,
    pub(crate) bank: Bank,
}

/// What holds up a [`Station`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// The ground, which is cut or filled to suit.
    Ground,
    /// A bridge's deck, with the ground filled up to it.
    Abutment,
    /// Nothing is filled: a road is on a bridge, or a river is within a lake or the sea.
    Span,
    /// Nothing is cut or filled: a road passes under the ground.
    Tunnel,
}

/// Whether a [`Stretch`] is of a road or of a river, and what only that kind has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of the feature")]
pub enum Way {
    /// Of a [`Road`](crate::Road).
    #[non_exhaustive]
    Road { surface: Paving, markings: bool },
    /// Of a [`River`](crate::River).
    #[non_exhaustive]
    River { depth: f64 },
}

/// A run of up to about 50 m of a road or a river. Its last station is the next one's first.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    id: FeatureId,
    way: Way,
    half_width: f64,
    /// Metres beyond that before its bank starts: a road's shoulder, or a river's shore.
    margin: f64,
    stations: Vec<Station>,
    round_ends: [bool; 2],
    bounds: Area,
    displacement: Displacement,
}

/// Where a point is, measured from the segment between two stations.
#[derive(Clone, Copy)]
struct Foot {
    /// From 0 at the first to 1 at the second.
    share: f64,
    /// Metres from the middle line.
    across: f64,
}

/// All that a road or a river is cut into stretches from.
pub(crate) struct Profile<'a> {
    pub(crate) id: FeatureId,
    pub(crate) way: Way,
    pub(crate) course: &'a Course,
    pub(crate) margin: f64,
    pub(crate) heights: &'a [f64],
    pub(crate) supports: &'a [Support],
    pub(crate) round_ends: [bool; 2],
}

impl Profile<'_> {
    pub(crate) fn stretches(&self, ground: &mut GroundReader) -> Result<Vec<Stretch>, Error> {
        let Self { id, way, margin, .. } = *self;
        let half_width = self.course.half_width;
        let mut stretches = Vec::new();
        for run in self.course.runs() {
            let round_ends = [*run.start() == 0, *run.end() == self.heights.len() - 1];
            let round_ends = [0, 1].map(|end| round_ends[end] && self.round_ends[end]);
            let mut stations = Vec::with_capacity(run.clone().count());
            for at in run {
                let CurvePoint { position, direction } = self.course.points[at];
                let height = self.heights[at];
                let mut bank = Bank::LEAST;
                for side in [direction.perp(), -direction.perp()] {
                    bank = bank.max(Bank::fit(ground, position + side * (half_width + margin), side, height)?);
                }
                let support = self.supports[at];
                stations.push(Station {
                    position: position.into(),
                    direction: direction.into(),
                    height,
                    support,
                    bank,
                });
            }
            let reach = stations.iter().map(|station| station.bank.reach).fold(0.0, f64::max);
            let bounds = bounds_of(stations.iter().map(|station| station.position.into()));
            let bounds = bounds.grown(half_width + margin + reach);
            let displacement = Displacement::NONE;
            let mut stretch = Stretch { id, way, half_width, margin, stations, round_ends, bounds, displacement };
            stretch.displacement = stretch.measure(ground)?;
            stretches.push(stretch);
        }
        Ok(stretches)
    }
}

impl Stretch {
    /// Which feature it is part of.
    pub fn id(&self) -> FeatureId {
        self.id
    }

    /// What it is.
    pub fn way(&self) -> Way {
        self.way
    }

    /// Of a road's paving or a river's water, in metres.
    pub fn width(&self) -> f64 {
        2.0 * self.half_width
    }

    /// Two or more, in order.
    pub fn stations(&self) -> &[Station] {
        &self.stations
    }

    /// Whether it is of a road, and any of it is a bridge.
    pub fn has_bridge(&self) -> bool {
        let is_decked = |station: &Station| matches!(station.support, Support::Abutment | Support::Span);
        matches!(self.way, Way::Road { .. }) && self.stations.iter().any(is_decked)
    }

    /// Whether it is of a tunnel, and so shows nowhere on the ground.
    pub fn is_tunnel(&self) -> bool {
        self.stations[0].support == Support::Tunnel
    }

    /// Whether its road or river stops, in a half circle, at its first and its last station.
    pub fn round_ends(&self) -> [bool; 2] {
        self.round_ends
    }

    /// Metres from the middle within which it covers the ground. A river's water goes on under its banks.
    pub(crate) fn covered_half_width(&self) -> f64 {
        match self.way {
            Way::Road { .. } => self.half_width,
            Way::River { .. } => self.half_width + Shore::with_crest(self.margin).wet_margin(),
        }
    }

    /// Metres from a point to the edge of its paving or its bed: negative within it, and infinite past an open end.
    pub fn distance_outside(&self, point: [f64; 2]) -> f64 {
        self.nearest(point).map_or(f64::INFINITY, |(_, foot)| foot.across - self.half_width)
    }

    /// The height of its nearest cross-section that passes through a point, however far from its middle.
    pub fn height_beside(&self, point: [f64; 2]) -> Option<f64> {
        let (segment, foot) = self.nearest(point)?;
        Some(lerp(self.stations[segment].height, self.stations[segment + 1].height, foot.share))
    }

    fn nearest(&self, point: [f64; 2]) -> Option<(usize, Foot)> {
        let feet =
            (0..self.stations.len() - 1).filter_map(|segment| Some((segment, self.foot(segment, point.into())?)));
        feet.min_by(|a, b| a.1.across.total_cmp(&b.1.across))
    }

    /// Whether it may cover any ground within `metres` of a point. It is quick, and errs towards yes.
    pub(crate) fn may_cover_within(&self, point: DVec2, metres: f64) -> bool {
        let reach = self.covered_half_width() + STATION_SPACING + metres;
        self.stations.iter().any(|station| point.distance_squared(station.position.into()) <= reach * reach)
    }

    /// A river's surface over a point, whatever the ground there.
    pub(crate) fn water_at(&self, point: DVec2) -> Option<WaterSurface> {
        let reach = self.covered_half_width();
        let surfaces = (0..self.stations.len() - 1).filter_map(|segment| {
            let foot = self.foot(segment, point)?;
            (foot.across <= reach).then(|| self.water(segment, foot))
        });
        surfaces.reduce(crate::water::higher)
    }

    fn water(&self, segment: usize, foot: Foot) -> WaterSurface {
        let [from, to] = [self.stations[segment], self.stations[segment + 1]];
        let speed = self.speed(segment) * (1.0 - 0.7 * (foot.across / self.half_width).min(1.0).powi(2));
        let direction = DVec2::from(from.direction).lerp(to.direction.into(), foot.share);
        WaterSurface::still(lerp(from.height, to.height, foot.share)).flowing((direction * speed).into())
    }

    /// Metres a second in the middle of a river, from a station to the next. Within a lake or the sea it is 0.
    ///
    /// # Panics
    ///
    /// If there is no next station.
    pub fn speed(&self, station: usize) -> f64 {
        let [from, to] = [self.stations[station], self.stations[station + 1]];
        let fall =
            (from.height - to.height).max(0.0) / DVec2::from(from.position).distance(to.position.into()).max(0.01);
        // As in Chézy's formula, it goes with the root of the fall. It stays under a swimmer's on all but rapids.
        if self.is_filled(station) { (0.4 + 3.5 * fall.sqrt()).min(2.5) } else { 0.0 }
    }

    fn is_filled(&self, segment: usize) -> bool {
        let is_held = [segment, segment + 1].map(|at| self.stations[at].support != Support::Span);
        match self.way {
            Way::Road { .. } => is_held[0] && is_held[1],
            Way::River { .. } => is_held[0] || is_held[1],
        }
    }

    /// `None` past its ends. The two cross-sections bound each segment's share of the plane, so on a bend segments
    /// neither overlap nor gape.
    #[inline]
    fn foot(&self, segment: usize, point: DVec2) -> Option<Foot> {
        let [from, to] = [&self.stations[segment], &self.stations[segment + 1]];
        let past_start = (point - DVec2::from(from.position)).dot(from.direction.into());
        let short_of_end = (DVec2::from(to.position) - point).dot(to.direction.into());
        let share = if past_start >= 0.0 && short_of_end >= 0.0 {
            past_start / (past_start + short_of_end).max(f64::MIN_POSITIVE)
        } else {
            let end = usize::from(past_start >= 0.0 || short_of_end < 0.0 && past_start <= short_of_end);
            self.round_ends_of(segment)[end].then_some(end as f64)?
        };
        Some(Foot { share, across: point.distance(DVec2::from(from.position).lerp(to.position.into(), share)) })
    }

    #[inline]
    fn round_ends_of(&self, segment: usize) -> [bool; 2] {
        [self.round_ends[0] && segment == 0, self.round_ends[1] && segment == self.stations.len() - 2]
    }

    /// Gives `visit` each point that is within `reach` metres of a segment's edge, with its distance
    /// outside that edge, the nearer station and the height there. A point may be given more than once.
    pub(crate) fn visit_near(&self, lattice: Lattice, reach: f64, mut visit: impl FnMut(usize, f64, &Station, f64)) {
        for (segment, pair) in self.stations.windows(2).enumerate() {
            let bounds = bounds_of(pair.iter().map(|station| station.position.into())).grown(self.half_width + reach);
            lattice.visit(bounds, |at, point| {
                if let Some(foot) = self.foot(segment, point).filter(|foot| foot.across <= self.half_width + reach) {
                    visit(
                        at,
                        foot.across - self.half_width,
                        &pair[usize::from(foot.share > 0.5)],
                        lerp(pair[0].height, pair[1].height, foot.share),
                    );
                }
            });
        }
    }
}

impl Piece for Stretch {
    fn bounds(&self) -> Area {
        self.bounds
    }
}
