//! Climates: ground, plants, water and sky as data, fitted to any map by its tree line and snow line.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use upland_formats::read_file;

use super::natural::{ANY, Climate as Natural};
use crate::settings::parse::read_table;
use crate::settings::{Foliage, Layer};
use crate::stored::files::Files;
use crate::{Art, Error, Provenance, Settings, World};

const BUILT_IN: [(&str, &str); 5] = [
    ("temperate", include_str!("../../climates/temperate.toml")),
    ("alpine", include_str!("../../climates/alpine.toml")),
    ("desert", include_str!("../../climates/desert.toml")),
    ("tropical", include_str!("../../climates/tropical.toml")),
    ("tundra", include_str!("../../climates/tundra.toml")),
];

/// Degrees north, and the rough height of the tree line there in metres. The southern seas keep it lower.
const TREE_LINES: [[f32; 2]; 13] = [
    [-60.0, 0.0],
    [-50.0, 700.0],
    [-43.0, 1250.0],
    [-36.0, 1900.0],
    [-20.0, 3900.0],
    [0.0, 3700.0],
    [28.0, 3900.0],
    [37.0, 3000.0],
    [42.0, 2350.0],
    [47.0, 2050.0],
    [52.0, 1500.0],
    [61.0, 900.0],
    [72.0, 0.0],
];

/// Metres from the tree line up to lasting snow.
const TREELESS_BAND: f32 = 800.0;

/// Metres: the least relief that shares are taken of, so that a plain does not become a mountain range.
const LEAST_RELIEF: f32 = 300.0;

/// Metres over the sea: up to which the shore reaches, and from which plants grow.
const SHORE: f32 = 1.3;
const DRY: f32 = 2.0;

/// A climate's file. `docs/climates.md` lists its keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ClimateFile {
    lowest_tree_line: Option<f32>,
    highest_tree_line: Option<f32>,
    highest_snow_line: Option<f32>,
    water_color: Option<[u8; 3]>,
    water_clarity: Option<f32>,
    clouds: Option<f32>,
    wind: Option<f32>,
    mist: Option<f32>,
    visibility: Option<f32>,
    sky_color: Option<[u8; 3]>,
    haze_color: Option<[u8; 3]>,
    layers: Vec<Layer>,
    foliage: Vec<Foliage>,
}

/// The heights that a [climate](crate::Overrides::climate) was fitted to, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClimateFit {
    /// Where trees end.
    pub tree_line: f32,
    /// Where lasting snow begins.
    pub snow_line: f32,
    /// The degrees north that they were taken from, unless the relief decided them.
    pub latitude: Option<f32>,
    foot: f32,
    sea: Option<f32>,
}

impl World {
    /// How the climate that it was opened with was fitted to it, if it was given one.
    pub fn climate_fit(&self) -> Option<ClimateFit> {
        self.0.climate_fit
    }
}

impl std::fmt::Display for ClimateFit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the tree line is at {} m and the snow line at {} m, ", self.tree_line, self.snow_line)?;
        match self.latitude {
            Some(degrees) => {
                write!(f, "as is usual at {:.0}° {}", degrees.abs(), if degrees < 0.0 { 'S' } else { 'N' })
            }
            None => write!(f, "to suit the climate and the map's relief"),
        }
    }
}

/// Gives `settings` the ground, plants, water and sky of a built-in climate or of a file, in place of their own.
pub(crate) fn apply(
    name: &Path,
    settings: &mut Settings,
    provenance: &Provenance,
    extent: [f64; 2],
    files: &mut Files,
) -> Result<ClimateFit, Error> {
    let text = match BUILT_IN.iter().find(|(known, _)| name.as_os_str().eq_ignore_ascii_case(known)) {
        Some((_, text)) => text.as_bytes().into(),
        None if name.extension().is_none() && !name.is_file() => {
            let known = BUILT_IN.iter().map(|(known, _)| *known).chain(["a .toml file"]).map(String::from).collect();
            return Err(Error::UnknownName { what: "climate", name: name.display().to_string(), known });
        }
        None => {
            files.inputs.push(name.into());
            read_file(name)?
        }
    };
    let mut fitted = || {
        let mut climate: ClimateFile = read_table(&text)?;
        climate.check()?;
        climate.adopt_art(name.parent().unwrap_or(name), files);
        let fit = climate.fit(settings, provenance, extent);
        climate.dress(settings, &fit);
        settings.check_without_features().map(|()| fit)
    };
    fitted().map_err(|error| error.in_file(name))
}

impl ClimateFile {
    fn check(&self) -> Result<(), Error> {
        let refusal = |name, expected, value: String| Err(Error::Setting { name, expected, value });
        let shares = [
            ("lowest_tree_line", self.lowest_tree_line),
            ("highest_tree_line", self.highest_tree_line),
            ("highest_snow_line", self.highest_snow_line),
        ];
        if let Some((name, Some(share))) =
            shares.into_iter().find(|(_, share)| !(0.0..=10.0).contains(&share.unwrap_or(0.0)))
        {
            return refusal(name, "a share of the relief, from 0 to 10", share.to_string());
        }
        if self.layers.is_empty() {
            return refusal("layers", "at least one table", "none".into());
        }
        let of_layers = self.layers.iter().flat_map(|layer| [layer.altitude, layer.winter_altitude]);
        let mut levels = of_layers.chain(self.foliage.iter().map(|kind| kind.altitude)).flatten().flatten();
        if let Some(level) = levels.find(|level| level.is_finite() && level.abs() > 10.0) {
            return refusal(
                "altitude",
                "a level from 0, the foot, to 2, the snow line, and not metres",
                level.to_string(),
            );
        }
        let masks = self
            .layers
            .iter()
            .map(|layer| &layer.mask)
            .chain(self.foliage.iter().flat_map(|kind| [&kind.mask, &kind.positions]));
        if let Some(name) = masks.flatten().next() {
            return refusal(
                "a mask or a list of positions",
                "left to world.toml, since a climate suits any map",
                name.clone(),
            );
        }
        let mut unfitted = Settings { foliage: self.foliage.clone(), ..Settings::default() };
        unfitted.terrain.layers.clone_from(&self.layers);
        unfitted.check()
    }

    /// Its files lie beside it, and not in the world's folder.
    fn adopt_art(&mut self, folder: &Path, files: &mut Files) {
        self.layers.iter_mut().for_each(|layer| layer.name = Some(layer.name()));
        self.foliage.iter_mut().for_each(|kind| kind.name = Some(kind.name()));
        let textures = self
            .layers
            .iter_mut()
            .flat_map(|layer| [file_of(&mut layer.texture), layer.normal_map.as_mut(), layer.roughness_map.as_mut()])
            .flatten();
        let plants =
            self.foliage.iter_mut().flat_map(|kind| [kind.texture.as_mut(), kind.model.as_mut().and_then(file_of)]);
        for (number, name) in textures.chain(plants.flatten()).enumerate() {
            let path: PathBuf = folder.join(&*name);
            *name = files.adopt(&format!("climate-{number}"), &path);
        }
    }

    fn fit(&self, settings: &Settings, provenance: &Provenance, extent: [f64; 2]) -> ClimateFit {
        let [lowest, highest] = provenance.height_span;
        let sea = settings.water.as_ref().map(|water| water.level as f32);
        let foot = sea.map_or(lowest, |level| level.max(lowest));
        let middle = provenance.position.get().ok().and_then(|place| place.to_lonlat(extent.map(|side| side / 2.0)));
        let latitude = middle.filter(|_| provenance.has_elevations).map(|[_, latitude]| latitude as f32);
        let [trees, snow] = match latitude.map(tree_line_at) {
            Some(trees) => [trees, trees + TREELESS_BAND],
            None => Natural::new(provenance.height_span, provenance.has_elevations, settings.water.as_ref()).lines(),
        };
        let at_share = |share: f32| foot + (highest - foot).max(LEAST_RELIEF) * share;
        let tree_line = self.highest_tree_line.map_or(trees, |share| trees.min(at_share(share)));
        let tree_line = self.lowest_tree_line.map_or(tree_line, |share| tree_line.max(at_share(share)));
        let snow_line = tree_line + (snow - trees);
        let snow_line =
            self.highest_snow_line.map_or(snow_line, |share| snow_line.min(at_share(share))).max(tree_line + 1.0);
        let latitude = latitude.filter(|_| tree_line == trees && (snow_line - snow).abs() < 1.0);
        // A map may show only what is above the trees.
        let foot = foot.min(tree_line - 1.0);
        ClimateFit { tree_line: tree_line.round(), snow_line: snow_line.round(), latitude, foot, sea }
    }

    fn dress(mut self, settings: &mut Settings, fit: &ClimateFit) {
        for levels in
            self.layers.iter_mut().flat_map(|layer| layer.altitude.iter_mut().chain(&mut layer.winter_altitude))
        {
            let shore = fit.sea.map_or(-ANY, |level| level + SHORE);
            let [from, to] = levels.map(|level| if level > 0.0 { fit.height_of(level) } else { shore });
            let from = if levels[0] > 0.0 { from } else { -ANY };
            *levels = [from.min(to), to];
        }
        for kind in &mut self.foliage {
            let dry = fit.sea.map_or(-ANY, |level| level + DRY);
            kind.altitude = kind.altitude.map(|levels| {
                let [from, to] = levels.map(|level| if level > 0.0 { fit.height_of(level) } else { dry });
                // Water may cover the whole band, which leaves it empty.
                [from.max(dry).min(to), to]
            });
        }
        settings.terrain.layers = self.layers;
        settings.foliage = self.foliage;
        if let Some(water) = &mut settings.water {
            water.color = self.water_color.unwrap_or(water.color);
            water.clarity = self.water_clarity.unwrap_or(water.clarity);
        }
        let view = &mut settings.view;
        view.clouds = self.clouds.unwrap_or(view.clouds);
        view.wind = self.wind.unwrap_or(view.wind);
        view.mist = self.mist.unwrap_or(view.mist);
        view.visibility = self.visibility.or(view.visibility);
        view.sky_color = self.sky_color;
        view.haze_color = self.haze_color;
    }
}

fn file_of(art: &mut Art) -> Option<&mut String> {
    if let Art::File(name) = art { Some(name) } else { None }
}

impl ClimateFit {
    /// 0 is the foot of the land, 1 the tree line and 2 the snow line.
    fn height_of(&self, level: f32) -> f32 {
        let height = if level <= 1.0 {
            self.foot + (self.tree_line - self.foot) * level
        } else {
            self.tree_line + (self.snow_line - self.tree_line).max(1.0) * (level - 1.0)
        };
        height.round().min(ANY)
    }
}

fn tree_line_at(latitude: f32) -> f32 {
    let between = TREE_LINES.windows(2).find(|pair| (pair[0][0]..=pair[1][0]).contains(&latitude));
    between.map_or(0.0, |pair| {
        let [[south, from], [north, to]] = [pair[0], pair[1]];
        ((from + (to - from) * (latitude - south) / (north - south)) / 10.0).round() * 10.0
    })
}
