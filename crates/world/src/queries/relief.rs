//! A whole map at a glance.

use nalgebra::Vector3;
use upland_features::{Cover, Features, Paving};
use upland_heightfield::Area;
use upland_mesh::{Channels, Image};

use crate::queries::ground::GroundReader;
use crate::{Error, Sampling, World};

/// Colours from the lowest land to the highest.
const TINTS: [[f32; 3]; 5] =
    [[138.0, 172.0, 108.0], [186.0, 196.0, 132.0], [208.0, 188.0, 140.0], [178.0, 160.0, 146.0], [246.0, 246.0, 248.0]];
const WOODS: [f32; 3] = [74.0, 122.0, 78.0];
const SHALLOWS: [f32; 3] = [150.0, 200.0, 216.0];
const DEEPS: [f32; 3] = [78.0, 132.0, 178.0];
const ASPHALT: [f32; 3] = [250.0, 240.0, 214.0];
const KERB: [f32; 3] = [110.0, 96.0, 84.0];
const TRACK: [f32; 3] = [142.0, 104.0, 66.0];
const BUILDINGS: [f32; 3] = [120.0, 72.0, 62.0];

/// The colour of each point at which a feature shows. Roads and rivers are drawn at least a pixel wide.
fn feature_colors(features: &Features, grid: &Sampling) -> Vec<Option<[f32; 3]>> {
    let [xs, zs] = grid.axes();
    let pixel = grid.spacing[0].max(grid.spacing[1]);
    let pixel_at = |point: [f64; 2]| {
        let [column, row] = [0, 1].map(|axis| ((point[axis] - grid.first[axis]) / grid.spacing[axis]).round());
        let is_inside = (0.0..xs.len() as f64).contains(&column) && (0.0..zs.len() as f64).contains(&row);
        is_inside.then(|| row as usize * xs.len() + column as usize)
    };
    let cover = features.cover(&xs, &zs, pixel);
    let water = |(cover, height): (&Cover, &f32)| {
        cover
            .water_level
            .filter(|level| level > height)
            .map(|level| mix(SHALLOWS, DEEPS, 0.3 + (level - height) / 15.0))
    };
    let mut colors: Vec<Option<[f32; 3]>> = cover.iter().zip(grid.heights).map(water).collect();
    for station in features.rivers_in(grid.area()).iter().flat_map(|river| river.stations()) {
        pixel_at(station.position).inspect(|&at| _ = colors[at].get_or_insert(mix(SHALLOWS, DEEPS, 0.4)));
    }
    for building in features.buildings_in(grid.area()) {
        let bounds = building.polygon.bounds();
        let between = |list: &[f64], axis: usize| {
            list.partition_point(|&at| at < bounds.min[axis])..list.partition_point(|&at| at < bounds.max[axis])
        };
        let points = between(&zs, 1).flat_map(|row| between(&xs, 0).map(move |column| (column, row)));
        let inside =
            points.map(|(column, row)| [xs[column], zs[row]]).filter(|&point| building.polygon.contains(point));
        let middle = [0, 1].map(|axis| bounds.min[axis].midpoint(bounds.max[axis]));
        inside.chain([middle]).filter_map(pixel_at).for_each(|at| colors[at] = Some(BUILDINGS));
    }
    for (color, cover) in colors.iter_mut().zip(&cover) {
        *color = match (cover.paving, f64::from(cover.road_distance) / pixel) {
            (Some(Paving::Asphalt), ..0.3) => Some(ASPHALT),
            (Some(Paving::Asphalt), ..1.0) => Some(KERB),
            (Some(_), ..0.45) => Some(TRACK),
            _ => *color,
        };
    }
    colors
}

fn mix(from: [f32; 3], to: [f32; 3], share: f32) -> [f32; 3] {
    [0, 1, 2].map(|at| from[at] + (to[at] - from[at]) * share.clamp(0.0, 1.0))
}

impl World {
    /// A shaded relief map of `area` with woods, water, roads and buildings, north up and `pixels` along its longer side (2 to 4096).
    /// `contours` is the metres between contour lines, if any are wanted.
    pub fn relief_map(&self, area: Area, pixels: u32, contours: Option<f32>) -> Result<Image, Error> {
        let extent = [0, 1].map(|axis| area.max[axis] - area.min[axis]);
        if !extent.iter().all(|side| *side > 0.0 && side.is_finite()) {
            return Err(Error::Setting {
                name: "a map's area",
                expected: "finite and not empty",
                value: format!("{area:?}"),
            });
        }
        let longer = extent[0].max(extent[1]);
        let size = extent.map(|side| ((side / longer * f64::from(pixels.min(4096))).round() as usize).max(2));
        let spacing = [0, 1].map(|axis| extent[axis] / size[axis] as f64);
        let first = [0, 1].map(|axis| area.min[axis] + spacing[axis] / 2.0);
        let grid = Sampling { first, spacing, size, heights: &[], steepness: &[] };
        let mut ground =
            GroundReader::new(self.terrain(), self.terrain().layout().level_with_spacing(spacing[0].max(spacing[1])));
        let heights = grid.points().map(|[x, z]| Ok(ground.at(x, z)?.map_or(f32::NAN, |ground| ground.height as f32)));
        let heights = heights.collect::<Result<Vec<f32>, Error>>()?;

        let at = |column: usize, row: usize| heights[row.min(size[1] - 1) * size[0] + column.min(size[0] - 1)];
        let gradient = |index: usize| {
            let (column, row) = (index % size[0], index / size[0]);
            let rises =
                [at(column + 1, row) - at(column.max(1) - 1, row), at(column, row + 1) - at(column, row.max(1) - 1)];
            [0, 1].map(|axis| if rises[axis].is_nan() { 0.0 } else { rises[axis] / (2.0 * spacing[axis] as f32) })
        };
        let steepness: Vec<f32> = (0..heights.len()).map(gradient).map(|[x, z]| x.hypot(z)).collect();
        let cover = self.tree_cover(&Sampling { heights: &heights, steepness: &steepness, ..grid });
        let features = feature_colors(&self.features(), &Sampling { heights: &heights, ..grid });
        let ([lowest, highest], water) =
            (self.provenance().height_span, self.water_level().map_or(f32::MIN, |level| level as f32));
        // Gentle country is shaded as if it were steeper.
        let boost = (0.25 * steepness.len() as f32 / steepness.iter().sum::<f32>().max(1e-6)).clamp(1.0, 6.0);

        let image = Image::from_fn(size[0] as u32, size[1] as u32, |column, row| {
            let (column, row) = (column as usize, row as usize);
            let (index, height) = (row * size[0] + column, at(column, row));
            let level = ((height - lowest.max(water)) / (highest - lowest.max(water)).max(1e-3)).clamp(0.0, 0.9999)
                * (TINTS.len() - 1) as f32;
            let land =
                mix(mix(TINTS[level as usize], TINTS[level as usize + 1], level.fract()), WOODS, 0.6 * cover[index]);
            let [east, south] = gradient(index).map(|rise| rise * boost);
            let light =
                0.5 + 0.7 * Vector3::new(-east, 1.0, -south).normalize().dot(&Vector3::new(-0.5, 0.707, -0.5)).max(0.0);
            let is_contour = contours.is_some_and(|step| {
                [at(column + 1, row), at(column, row + 1)]
                    .iter()
                    .any(|next| (next / step).floor() != (height / step).floor())
            });
            let color = match () {
                () if height.is_nan() => [0.0; 3],
                () if height < water => mix(SHALLOWS, DEEPS, (water - height) / 15.0),
                () if is_contour => mix(land.map(|part| part * light), [120.0, 72.0, 30.0], 0.6),
                () => land.map(|part| part * light),
            };
            let color = features[index].unwrap_or(color);
            [color[0] as u8, color[1] as u8, color[2] as u8, 255]
        });
        Ok(image.with_channels(Channels::Rgb))
    }
}
