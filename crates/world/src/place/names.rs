//! The labels and trails among a world's markers.

use upland_features::{Feature, Marker, Value};
use upland_maps::{LABEL, TRAIL, TRAIL_STEP};

use crate::World;

/// The name of a place: a marker with a number for its value `label`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// What it is called.
    pub name: String,
    /// `[x, z]`.
    pub position: [f64; 2],
    /// From 1, for a hut, to 6, for a city.
    pub rank: f64,
}

/// A way to follow: a run of markers with one name for their value `trail`, and a rising `step`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trail {
    /// What it is called.
    pub name: String,
    /// `[x, z]` of each marker, from its start.
    pub points: Vec<[f64; 2]>,
}

impl Trail {
    /// Where to head from a point: `lead` metres farther along the trail than the nearest part of it, or else its end.
    /// Also the metres from there to the end.
    pub fn ahead(&self, from: [f64; 2], lead: f64) -> ([f64; 2], f64) {
        let points: Vec<nalgebra::Vector2<f64>> = self.points.iter().map(|&point| point.into()).collect();
        let from = nalgebra::Vector2::from(from);
        let mut nearest = (f64::INFINITY, 0.0);
        let mut total = 0.0;
        for pair in points.windows(2) {
            let way = pair[1] - pair[0];
            let share = ((from - pair[0]).dot(&way) / way.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let distance = (pair[0] + way * share - from).norm();
            if distance < nearest.0 {
                nearest = (distance, total + share * way.norm());
            }
            total += way.norm();
        }
        let goal = (nearest.1 + lead).min(total);
        let mut left = goal;
        for pair in points.windows(2) {
            let length = (pair[1] - pair[0]).norm();
            if left < length {
                return (pair[0].lerp(&pair[1], left / length).into(), total - goal);
            }
            left -= length;
        }
        (points.last().copied().unwrap_or(from).into(), 0.0)
    }
}

impl World {
    /// The names of its places, from the greatest. It reads every feature, so keep the result.
    pub fn labels(&self) -> Vec<Label> {
        let mut labels = Vec::new();
        self.visit_markers(|marker, position| {
            let rank = marker.values.get(LABEL).and_then(Value::as_number);
            labels.extend(rank.map(|rank| Label { name: marker.name.clone(), position, rank }));
        });
        labels.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        labels
    }

    /// Its trails, such as a GPX file gives. It reads every feature, so keep the result.
    pub fn trails(&self) -> Vec<Trail> {
        let mut trails: Vec<Trail> = Vec::new();
        let mut last_step = None;
        self.visit_markers(|marker, position| {
            let Some(Value::Text(name)) = marker.values.get(TRAIL) else { return };
            let step = marker.values.get(TRAIL_STEP).and_then(Value::as_number);
            let carries_on = last_step.zip(step).is_none_or(|(last, step)| step > last);
            match trails.last_mut().filter(|trail| trail.name == *name && carries_on) {
                Some(trail) => trail.points.push(position),
                None => trails.push(Trail { name: name.clone(), points: vec![position] }),
            }
            last_step = step;
        });
        trails
    }

    fn visit_markers(&self, mut visit: impl FnMut(&Marker, [f64; 2])) {
        for (_, feature) in self.features().iter() {
            if let Feature::Marker(marker @ Marker { position: Some(position), .. }) = feature {
                visit(marker, *position);
            }
        }
    }
}
