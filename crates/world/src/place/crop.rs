//! The part of a survey that is kept.

use serde::{Deserialize, Serialize};
use upland_formats::{Heightmap, Source};

use crate::Error;
use crate::stored::files::Files;

/// The part of a survey that is kept. Two points are the corners of a box. More are an outline, outside which
/// there is no ground. The world's `[x, z]` count from the corner of what is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Crop {
    /// Each is `[longitude, latitude]`.
    LonLat(Vec<[f64; 2]>),
    /// Each is `[x, z]`, in metres from the whole survey's corner.
    Points(Vec<[f64; 2]>),
    /// The largest polygon in a GeoJSON file.
    File(String),
}

impl Crop {
    pub(crate) fn apply(&self, map: Heightmap, files: &mut Files) -> Result<Heightmap, Error> {
        let places = match self {
            Self::Points(points) => return Ok(map.crop(points)?),
            Self::LonLat(places) => places.clone(),
            Self::File(name) => files.stream(name, |source: &Source| Ok(upland_maps::read_outline(source)?))?,
        };
        let georeference = map.georeference()?;
        let extreme =
            |pick: fn(f64, f64) -> f64| places.iter().copied().reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]);
        let bounds = [extreme(f64::min), extreme(f64::max)].map(Option::unwrap_or_default);
        let misses = || upland_formats::Error::misses("the crop", bounds, georeference.bounds(0.0));
        // In a projection, a box of degrees is turned a little, so all four corners count.
        let corners = match places[..] {
            [[x0, y0], [x1, y1]] => vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]],
            _ => places.clone(),
        };
        let mut points = corners
            .into_iter()
            .map(|place| georeference.to_point(place))
            .collect::<Option<Vec<_>>>()
            .ok_or_else(misses)?;
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let least = [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
        let most = [0, 1].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max));
        if (0..2).any(|axis| most[axis] <= 0.0 || least[axis] >= georeference.extent()[axis]) {
            return Err(misses().into());
        }
        if places.len() == 2 {
            points = vec![least, most];
        }
        Ok(map.crop(&points)?)
    }
}
