//! The range of each setting.

use std::ops::RangeInclusive;

use glam::DVec2;

use crate::geometry::distinct;
use crate::{Fault, Feature, Lake, Polygon, RowModel};

pub(crate) const MAX_FEATURES: usize = 2_000_000;

/// Of one curve or outline.
pub(crate) const MAX_POINTS: usize = 20_000;

/// Metres of all curves together, from point to point.
pub(crate) const MAX_TOTAL_LENGTH: u64 = 20_000_000;

/// The same for one of them.
const MAX_LENGTH: u64 = 1_000_000;

/// Of one row.
const MAX_REPEATS: f64 = 100_000.0;

const MAX_BUILDING_WIDTH: f64 = 1000.0;

/// Square metres.
const MIN_AREA: f64 = 0.01;

pub(crate) fn within(
    key: &'static str,
    value: impl Into<Option<f64>>,
    range: RangeInclusive<f64>,
    expected: &'static str,
) -> Result<(), Fault> {
    match value.into() {
        Some(value) if !range.contains(&value) => Err(Fault::OutOfRange { key, expected, value: format!("{value:?}") }),
        _ => Ok(()),
    }
}

pub(crate) fn given(key: &'static str, is_given: bool, expected: &'static str) -> Result<(), Fault> {
    if is_given { Ok(()) } else { Err(Fault::OutOfRange { key, expected, value: "missing".into() }) }
}

pub(crate) fn finite(key: &'static str, values: &[f64]) -> Result<(), Fault> {
    values.iter().try_for_each(|&value| within(key, value, -1e9..=1e9, "within a billion of zero"))
}

fn elevation(key: &'static str, value: Option<f64>) -> Result<(), Fault> {
    within(key, value, -100_000.0..=100_000.0, "within 100,000 m of zero")
}

fn enough_points(key: &'static str, points: &[[f64; 2]], least: usize) -> Result<(), Fault> {
    if points.len() > MAX_POINTS {
        return Err(Fault::TooManyPoints { key, found: points.len() });
    }
    finite(key, points.as_flattened())?;
    let (points, _) = distinct(points);
    if points.len() < least { Err(Fault::TooFewPoints { key, least, found: points.len() }) } else { Ok(()) }
}

fn outline(key: &'static str, points: &[[f64; 2]]) -> Result<Polygon, Fault> {
    enough_points(key, points, 3)?;
    let polygon = Polygon::new(points, &[]);
    if let Some(at) = polygon.crossing() {
        return Err(Fault::Crossed { key, at: at.into() });
    }
    if polygon.area() < MIN_AREA { Err(Fault::NoArea { key }) } else { Ok(polygon) }
}

fn lake(lake: &Lake) -> Result<(), Fault> {
    elevation("level", lake.level)?;
    within("depth", lake.depth, 0.1..=500.0, "from 0.1 to 500 m")?;
    match lake.position {
        Some(position) if lake.outline.is_empty() && lake.islands.is_empty() => return finite("position", &position),
        None if !lake.outline.is_empty() => {}
        _ => return Err(Fault::LakePlace),
    }
    let shore = outline("outline", &lake.outline)?;
    let found = lake.islands.iter().map(Vec::len).sum();
    if found > MAX_POINTS {
        return Err(Fault::TooManyPoints { key: "islands", found });
    }
    for island in &lake.islands {
        outline("islands", island)?;
        if !shore.contains(island[0]) {
            let value = format!("at {:?}", island[0]);
            return Err(Fault::OutOfRange { key: "islands", expected: "inside the outline", value });
        }
    }
    let crossing = Polygon::new(&lake.outline, &lake.islands).crossing();
    crossing.map_or(Ok(()), |at| Err(Fault::Crossed { key: "islands", at: at.into() }))
}

impl Feature {
    /// Fails if a setting is out of range, or its points make no curve or outline. It does not look at any ground.
    pub fn check(&self) -> Result<(), Fault> {
        if self.length() > MAX_LENGTH && self.points().as_flattened().iter().all(|at| at.is_finite()) {
            let value = format!("{} km long", self.length() / 1000);
            return Err(Fault::OutOfRange {
                key: "points",
                expected: "along at most 1,000 km, in metres of the map",
                value,
            });
        }
        match self {
            Self::Road(road) => {
                enough_points("points", &road.points, 2)?;
                within("width", road.width, 0.3..=60.0, "from 0.3 to 60 m")?;
                within("max_cut", road.max_cut, 0.1..=1000.0, "from 0.1 to 1,000 m")?;
                within("max_fill", road.max_fill, 0.1..=1000.0, "from 0.1 to 1,000 m")?;
                if road.bridge && road.tunnel {
                    return Err(Fault::OutOfRange {
                        key: "tunnel",
                        expected: "left out of a bridge",
                        value: "true".into(),
                    });
                }
                within("max_slope", road.max_slope, 0.5..=45.0, "from 0.5 to 45 degrees")
            }
            Self::River(river) => {
                enough_points("points", &river.points, 2)?;
                within("width", river.width, 0.5..=500.0, "from 0.5 to 500 m")?;
                within("max_cut", river.max_cut, 0.1..=1000.0, "from 0.1 to 1,000 m")?;
                within("depth", river.depth, 0.1..=50.0, "from 0.1 to 50 m")
            }
            Self::Lake(settings) => lake(settings),
            Self::Pad(pad) => {
                outline("outline", &pad.outline)?;
                elevation("height", pad.height)?;
                within("edge", pad.edge, 0.5..=200.0, "from 0.5 to 200 m")
            }
            Self::Zone(zone) => {
                outline("outline", &zone.outline)?;
                within("edge", zone.edge, 0.0..=200.0, "from 0 to 200 m")
            }
            Self::Row(row) => {
                enough_points("points", &row.points, 2)?;
                given("model", row.model != RowModel::File(String::new()), "a built-in row, or a glTF or GLB file")?;
                within("spacing", row.spacing, 0.2..=500.0, "from 0.2 to 500 m")?;
                within("scale", row.scale, 0.01..=100.0, "from 0.01 to 100")?;
                let least = (self.length() as f64 / MAX_REPEATS).min(500.0);
                within("spacing", row.usual_spacing(), least..=f64::MAX, "enough to give at most 100,000 repeats")
            }
            Self::Building(building) => {
                let bounds = outline("outline", &building.outline)?.bounds();
                let across = (DVec2::from(bounds.max) - DVec2::from(bounds.min)).max_element();
                within("outline", across, 0.0..=MAX_BUILDING_WIDTH, "at most 1,000 m across")?;
                within("storeys", building.storeys.map(f64::from), 1.0..=200.0, "from 1 to 200")?;
                within("height", building.height, 1.0..=1000.0, "from 1 to 1,000 m")
            }
            Self::Prop(prop) => {
                given("model", !prop.model.is_empty(), "a glTF or GLB file")?;
                finite("position", &prop.position)?;
                let numbers = [("lift", prop.lift), ("yaw", prop.yaw), ("pitch", prop.pitch), ("roll", prop.roll)];
                numbers.into_iter().try_for_each(|(key, value)| finite(key, &[value]))?;
                finite("animation_offset", &[prop.animation_offset])?;
                within("animation_speed", prop.animation_speed, -100.0..=100.0, "from -100 to 100")?;
                within("scale", prop.scale, 0.0001..=10_000.0, "from 0.0001 to 10,000")
            }
            Self::Lamp(lamp) => {
                finite("position", &lamp.position)?;
                finite("lift", &[lamp.lift])?;
                let intensity = f64::from(lamp.intensity);
                within("intensity", intensity, 0.0..=10_000.0, "from 0 to 10,000, where 1 is a street lamp")?;
                within("range", f64::from(lamp.range), 0.1..=10_000.0, "from 0.1 to 10,000 m")?;
                finite("yaw", &[lamp.yaw])?;
                within("pitch", lamp.pitch, -90.0..=90.0, "from -90, straight down, to 90 degrees")?;
                let angle = f64::from(lamp.angle);
                within("angle", angle, 1.0..=89.0, "from 1 to 89 degrees, between the cone's axis and its edge")
            }
            Self::SoundSource(sound) => sound.check(),
            Self::Emitter(emitter) => emitter.check(),
            Self::Marker(marker) => {
                given("position", marker.position.is_some(), "given as [x, z]")?;
                finite("position", marker.position.as_slice().as_flattened())?;
                finite("yaw", &[marker.yaw])
            }
        }
    }

    /// Whole metres from point to point, if it is a curve.
    pub(crate) fn length(&self) -> u64 {
        let is_curve = matches!(self, Self::Road(_) | Self::River(_) | Self::Row(_));
        let chords = self.points().windows(2).map(|pair| DVec2::from(pair[0]).distance(pair[1].into()));
        if is_curve { chords.sum::<f64>() as u64 } else { 0 }
    }
}
