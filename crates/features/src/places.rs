//! Features that stand on the ground without shaping it. They keep no heights, and so follow it when it changes.

use std::sync::Arc;

use glam::DVec2;
use upland_heightfield::Area;

use crate::geometry::{Curve, Lattice, bounds_of, smoothstep};
use crate::pieces::{Piece, Pieces};
use crate::{Building, Emitter, Feature, FeatureId, Lamp, Marker, Polygon, Prop, Row, RowModel, SoundSource, Zone};

/// Metres round a building within which it crowds out trees.
const BUILDING_MARGIN: f64 = 4.0;

/// Metres to each side of a row, at a scale of 1, that hold a built-in model and are kept free of plants.
const ROW_MARGIN: f64 = 1.0;

/// Metres. A longer stretch of a row is divided.
const SPAN_LENGTH: f64 = 40.0;

/// A building or a zone, with its outline ready for queries.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outlined<T> {
    /// Which feature it is.
    pub id: FeatureId,
    /// What the feature says.
    pub settings: T,
    /// Its outline.
    pub polygon: Polygon,
}

/// A prop, a lamp, a marker, a sound or an emitter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placed<T> {
    /// Which feature it is.
    pub id: FeatureId,
    /// What the feature says.
    pub settings: T,
}

/// A short run of a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RowSpan {
    /// Which feature it is part of.
    pub id: FeatureId,
    /// What the feature says, without its points.
    pub settings: Arc<Row>,
    /// Two or more. One repeat lies between each and the next, and the last is the next span's first.
    pub posts: Vec<[f64; 2]>,
    /// Whether the row stops at its last post.
    pub is_last: bool,
}

impl Piece for Outlined<Building> {
    fn bounds(&self) -> Area {
        self.polygon.bounds().grown(BUILDING_MARGIN)
    }
}

impl Piece for Outlined<Zone> {
    fn bounds(&self) -> Area {
        self.polygon.bounds().grown(self.settings.edge / 2.0)
    }
}

impl Piece for Placed<Prop> {
    fn bounds(&self) -> Area {
        bounds_of([self.settings.position.into()])
    }
}

impl Piece for Placed<Lamp> {
    fn bounds(&self) -> Area {
        bounds_of([self.settings.position.into()])
    }
}

impl Piece for Placed<Marker> {
    fn bounds(&self) -> Area {
        bounds_of(self.settings.position.map(DVec2::from))
    }
}

impl Piece for RowSpan {
    fn bounds(&self) -> Area {
        bounds_of(self.posts.iter().map(|&post| post.into())).grown(self.margin())
    }
}

impl RowSpan {
    pub(crate) fn margin(&self) -> f64 {
        if matches!(self.settings.model, RowModel::File(_)) { ROW_MARGIN } else { ROW_MARGIN * self.settings.scale }
    }
}

impl Outlined<Zone> {
    /// How much it counts at a point: 1 inside, 0 outside, and between them across its edge.
    pub fn weight_at(&self, point: [f64; 2]) -> f64 {
        let half = self.settings.edge.max(1e-6) / 2.0;
        if !self.polygon.bounds().grown(half).contains(point[0], point[1]) {
            return 0.0;
        }
        smoothstep(0.5 - self.polygon.signed_distance(point, half) / (2.0 * half))
    }

    /// Gives `visit` the number, row by row, and the weight of each pairing of `xs` and `zs` at which it counts.
    /// Neither list may ever fall.
    pub fn visit_weights(&self, xs: &[f64], zs: &[f64], mut visit: impl FnMut(usize, f64)) {
        Lattice { xs, zs }.visit(self.bounds(), |at, point| {
            let weight = self.weight_at(point.into());
            if weight > 0.0 {
                visit(at, weight);
            }
        });
    }
}

#[derive(Clone)]
pub(crate) struct Places {
    pub(crate) zones: Pieces<Outlined<Zone>>,
    pub(crate) buildings: Pieces<Outlined<Building>>,
    pub(crate) rows: Pieces<RowSpan>,
    pub(crate) props: Pieces<Placed<Prop>>,
    pub(crate) lamps: Pieces<Placed<Lamp>>,
    pub(crate) markers: Pieces<Placed<Marker>>,
    pub(crate) sounds: Pieces<Placed<SoundSource>>,
    pub(crate) emitters: Pieces<Placed<Emitter>>,
}

impl Places {
    pub(crate) fn new(width: f64) -> Self {
        Self {
            zones: Pieces::new(width),
            buildings: Pieces::new(width),
            rows: Pieces::new(width),
            props: Pieces::new(width),
            lamps: Pieces::new(width),
            markers: Pieces::new(width),
            sounds: Pieces::new(width),
            emitters: Pieces::new(width),
        }
    }

    /// Makes `id` stand for `feature`, or for nothing. Props, lamps and markers add to `points`, and the rest to `ground`.
    pub(crate) fn set(
        &mut self,
        id: FeatureId,
        feature: Option<&Feature>,
        ground: &mut Vec<Area>,
        points: &mut Vec<Area>,
    ) {
        macro_rules! only {
            ($kind:ident) => {
                if let Some(Feature::$kind(settings)) = feature { Some(settings) } else { None }
            };
        }
        self.zones.set(id, only!(Zone).map(|zone| outlined(id, zone, &zone.outline)), ground);
        self.buildings.set(id, only!(Building).map(|building| outlined(id, building, &building.outline)), ground);
        self.rows.set(id, only!(Row).map(|row| spans(id, row)).unwrap_or_default(), ground);
        self.props.set(id, only!(Prop).map(|prop| Placed { id, settings: prop.clone() }), points);
        self.lamps.set(id, only!(Lamp).map(|lamp| Placed { id, settings: lamp.clone() }), points);
        self.markers.set(id, only!(Marker).map(|marker| Placed { id, settings: marker.clone() }), points);
        // These change nothing that is made by area.
        let unused = &mut Vec::new();
        self.sounds.set(id, only!(SoundSource).map(|sound| Placed { id, settings: sound.clone() }), unused);
        self.emitters.set(id, only!(Emitter).map(|emitter| Placed { id, settings: emitter.clone() }), unused);
    }

    /// The bounds of the buildings and rows that rest partly on `areas`, and so may move as a whole.
    pub(crate) fn resting_on(&self, areas: &[Area]) -> Vec<Area> {
        let mut found = Vec::new();
        for &area in areas {
            self.buildings.by_area.visit(area, |building| found.push(building.bounds()));
            self.rows.by_area.visit(area, |span| found.push(span.bounds()));
        }
        found
    }
}

fn outlined<T: Clone>(id: FeatureId, settings: &T, outline: &[[f64; 2]]) -> Outlined<T> {
    Outlined { id, settings: settings.clone(), polygon: Polygon::new(outline, &[]) }
}

fn spans(id: FeatureId, row: &Row) -> Vec<RowSpan> {
    let settings = Arc::new(Row { points: Vec::new(), ..row.clone() });
    let spacing = row.usual_spacing();
    let repeats = ((SPAN_LENGTH / spacing) as usize).max(1);
    let mut spans = Vec::new();
    for span in Curve::through(&row.points, row.smooth).spans {
        let line: Vec<DVec2> = span.sample(spacing.max(1.0)).iter().map(|point| point.position).collect();
        let posts = evenly_along(&line, spacing);
        for first in (0..posts.len() - 1).step_by(repeats) {
            let posts = posts[first..posts.len().min(first + repeats + 1)].to_vec();
            spans.push(RowSpan { id, settings: Arc::clone(&settings), posts, is_last: false });
        }
    }
    if let Some((last, others)) = spans.split_last_mut() {
        last.is_last = others.first().is_none_or(|first| first.posts.first() != last.posts.last());
    }
    spans
}

/// Both ends of a line, and points between them at equal distances near to `spacing`.
fn evenly_along(line: &[DVec2], spacing: f64) -> Vec<[f64; 2]> {
    let length: f64 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let count = (length / spacing).round().max(1.0);
    let mut posts = vec![line[0].into()];
    let mut travelled = 0.0;
    for pair in line.windows(2) {
        let step = pair[0].distance(pair[1]);
        while (posts.len() as f64) < count && posts.len() as f64 * length / count < travelled + step {
            posts.push(pair[0].lerp(pair[1], (posts.len() as f64 * length / count - travelled) / step).into());
        }
        travelled += step;
    }
    posts.push(line[line.len() - 1].into());
    posts
}
