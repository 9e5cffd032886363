//! The range of each setting.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::settings::{FORMAT, Foliage, Layer, MaskChannel, REFINE_VERSION, SCATTER_VERSION};
use crate::{Art, Error, Settings};

const ANY_HEIGHT: RangeInclusive<f32> = f32::NEG_INFINITY..=f32::INFINITY;

fn require(key: &'static str, is_met: bool, expected: &'static str, value: impl Debug) -> Result<(), Error> {
    is_met.then_some(()).ok_or_else(|| Error::Setting { name: key, expected, value: format!("{value:?}") })
}

fn within<T: PartialOrd + Debug>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
    expected: &'static str,
) -> Result<(), Error> {
    require(key, range.contains(&value), expected, value)
}

fn ordered(
    key: &'static str,
    pair: Option<[f32; 2]>,
    range: RangeInclusive<f32>,
    expected: &'static str,
) -> Result<(), Error> {
    pair.map_or(Ok(()), |pair| {
        require(key, pair[0] <= pair[1] && pair.iter().all(|end| range.contains(end)), expected, pair)
    })
}

fn finite(key: &'static str, values: &[f64]) -> Result<(), Error> {
    values.iter().try_for_each(|&value| within(key, value, -1e9..=1e9, "within a billion of zero"))
}

fn is_kind(key: &'static str, art: &Art, is_model: bool) -> Result<(), Error> {
    let Art::BuiltIn(item) = art else { return Ok(()) };
    require(key, item.is_model() == is_model, if is_model { "a model" } else { "a ground texture" }, item)
}

fn has_mask_for(channel: Option<MaskChannel>, mask: Option<&String>) -> Result<(), Error> {
    channel.map_or(Ok(()), |channel| {
        require(
            "mask_channel",
            mask.is_some(),
            "left out where there is no mask",
            format!("{channel:?}").to_lowercase(),
        )
    })
}

impl Settings {
    /// Fails if any setting is out of range, or is for a newer version of Upland.
    pub fn check(&self) -> Result<(), Error> {
        self.check_without_features()?;
        self.features().try_for_each(|feature| Ok(feature.check()?))
    }

    /// A world checks its features as it adds them.
    pub(crate) fn check_without_features(&self) -> Result<(), Error> {
        let (terrain, view, walker) = (&self.terrain, &self.view, &self.walker);
        Error::require_known("format", self.format, FORMAT)?;
        Error::require_known("refine_version", terrain.refine_version, REFINE_VERSION)?;
        let features_version = terrain.features_version.unwrap_or(1);
        Error::require_known("features_version", features_version, upland_features::VERSION)?;
        require("features_version", features_version > 0, "1", 0)?;
        require("format", self.format > 0, "1", self.format)?;
        require("refine_version", terrain.refine_version > 0, "1", 0)?;
        for size in terrain.cell_size.iter().flat_map(|size| size.along_axes()) {
            within("cell_size", size, 0.001..=1e6, "from 0.001 to 1,000,000 m")?;
        }
        ordered(
            "height_range",
            terrain.height_range.map(|range| range.map(|end| end as f32)),
            -1e6..=1e6,
            "lowest then highest, within 1,000,000 m",
        )?;
        require(
            "resolution",
            terrain.resolution > 0.0001 && terrain.resolution <= 1.0,
            "over 0.0001 and at most 1",
            terrain.resolution,
        )?;
        within("refine", terrain.refine, 1..=64, "from 1 to 64")?;
        within("layers", terrain.layers.len(), 0..=8, "at most 8 tables")?;
        within("foliage", self.foliage.len(), 0..=64, "at most 64 tables")?;
        terrain.layers.iter().try_for_each(Layer::check)?;
        self.foliage.iter().try_for_each(Foliage::check)?;
        within("lights", self.lights.len(), 0..=65_536, "at most 65,536 tables")?;
        if let Some(water) = &self.water {
            within("level", water.level, -1e6..=1e6, "within 1,000,000 m of zero")?;
            within("clarity", water.clarity, 0.01..=1000.0, "from 0.01 to 1000 m")?;
        }
        finite("start", walker.start.as_slice().as_flattened()).and(finite("yaw", walker.yaw.as_slice()))?;
        if let Some(place @ [longitude, latitude]) = walker.start_lonlat {
            let expected = "a longitude within 180 degrees of zero, and then a latitude within 90";
            require("start_lonlat", longitude.abs() <= 180.0 && latitude.abs() <= 90.0, expected, place)?;
            require("start_lonlat", walker.start.is_none(), "left out where there is a start", place)?;
        }
        within("utc_offset", view.utc_offset.unwrap_or(0.0), -14.0..=14.0, "from -14 to 14 hours")?;
        within("maps", self.maps.len(), 0..=256, "at most 256 tables")?;
        for map in &self.maps {
            require("file", !map.file.is_empty(), "given for each of the [[maps]]", format_args!("missing"))?;
            map.check()?;
        }
        within("height", walker.height, 0.1..=20.0, "from 0.1 to 20 m")?;
        within("radius", walker.radius, 0.02..=walker.height / 2.0, "from 0.02 m to half the walker's height")?;
        within("walk_speed", walker.walk_speed, 0.0..=100.0, "from 0 to 100 m/s")?;
        within("run_speed", walker.run_speed, 0.0..=100.0, "from 0 to 100 m/s")?;
        within("jump_height", walker.jump_height, 0.0..=100.0, "from 0 to 100 m")?;
        within("max_slope", walker.max_slope, 1.0..=85.0, "from 1 to 85 degrees")?;
        within("step_height", walker.step_height, 0.0..=walker.height / 2.0, "from 0 to half the walker's height")?;
        within("pixel_error", view.pixel_error, 0.05..=100.0, "from 0.05 to 100 pixels")?;
        within("fov", view.fov, 1.0..=150.0, "from 1 to 150 degrees")?;
        within("memory", view.memory.unwrap_or(1), 1..=1 << 20, "from 1 to 1,048,576 MiB")?;
        within("hour", view.hour, 0.0..=24.0, "from 0 to 24")?;
        within("clouds", view.clouds, 0.0..=1.0, "from 0 to 1")?;
        within("mist", view.mist, 0.0..=1.0, "from 0 to 1")?;
        within("wind", view.wind, 0.0..=4.0, "from 0 to 4")?;
        within("visibility", view.visibility.unwrap_or(1.0), 1.0..=1e9, "from 1 m to a billion")
    }
}

impl Layer {
    fn check(&self) -> Result<(), Error> {
        is_kind("texture", &self.texture, false)?;
        within("tile", self.tile, 0.01..=1e6, "from 0.01 to 1,000,000 m")?;
        ordered("slope", self.slope, 0.0..=90.0, "least then greatest, from 0 to 90 degrees")?;
        ordered("altitude", self.altitude, ANY_HEIGHT, "lowest then highest")?;
        ordered("winter_altitude", self.winter_altitude, ANY_HEIGHT, "lowest then highest")?;
        within("aspect", self.aspect, -1.0..=1.0, "from -1 to 1")?;
        within("grass", self.grass.unwrap_or(0.0), 0.0..=2.0, "from 0 to 2 m")?;
        within("curvature", self.curvature, -1.0..=1.0, "from -1 to 1")?;
        within("coverage", self.coverage, 0.0..=1.0, "from 0 to 1")?;
        has_mask_for(self.mask_channel, self.mask.as_ref())?;
        within("relief", self.relief, 0.0..=1.0, "from 0 to 1")
    }
}

impl Foliage {
    fn check(&self) -> Result<(), Error> {
        Error::require_known("scatter_version", self.scatter_version, SCATTER_VERSION)?;
        require("scatter_version", self.scatter_version > 0, "1", 0)?;
        self.model.iter().try_for_each(|model| is_kind("model", model, true))?;
        self.texture.iter().try_for_each(|texture| {
            require("texture", self.model.is_none(), "left out where there is a model", texture)
        })?;
        self.density.iter().try_for_each(|density| {
            require("density", self.positions.is_none(), "left out where there are positions", density)
        })?;
        self.mask.iter().try_for_each(|mask| {
            require("mask", self.positions.is_none(), "left out where there are positions", mask)
        })?;
        has_mask_for(self.mask_channel, self.mask.as_ref())?;
        ordered("height", Some(self.height), 0.01..=200.0, "least then greatest, from 0.01 to 200 m")?;
        within(
            "density",
            self.per_hectare(),
            0.0..=self.most_per_hectare(),
            "from 0 to 250,000 over the greatest height squared, and at most 100,000",
        )?;
        ordered("altitude", self.altitude, ANY_HEIGHT, "lowest then highest")?;
        ordered("slope", Some(self.slope), 0.0..=90.0, "least then greatest, from 0 to 90 degrees")?;
        within("clumping", self.clumping, 0.0..=1.0, "from 0 to 1")?;
        within("radius", self.radius, 0.0..=10.0, "from 0 to 10")?;
        within("sway", self.sway, 0.0..=1.0, "from 0 to 1")
    }
}
