//! A world, opened from any of the things that can hold one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use nalgebra::Isometry3;
use upland_formats::{Georeference, Heightmap, Report, Scaling, Source, read_file};
use upland_heightfield::{Refined, Sampled, Subsampled, Terrain};
use upland_mesh::{Image, Model};

use crate::document::opening::check_area_names;
use crate::document::placed::{check_animation, prop_pose};
use crate::document::{Document, model_files};
use crate::generation::natural::Climate;
use crate::place::Position;
use crate::place::maps::{self, Laid, Mapped};
use crate::settings::parse::Listing;
use crate::settings::{Crop, Lamp, LampKind, Prop};
use crate::stored::files::Files;
use crate::stored::pack;
use crate::stored::save::Fingerprint;
use crate::stored::sounds::sound_files;
use crate::{Art, Error, Mask, Overrides, Plants, Settings, Strokes};

pub(crate) const SETTINGS_FILE: &str = "world.toml";

/// Metres. Coarser cells show as facets on foot.
pub(crate) const COARSE_CELL: f64 = 10.0;

/// What is known of the heights that a world was made from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Provenance {
    /// The lowest and highest sample, in metres.
    pub height_span: [f32; 2],
    /// How many samples were missing.
    pub voids: u64,
    /// Whether the heights are above sea level.
    pub has_elevations: bool,
    /// What reading the heightmap found; `None` for a pack or a game's own terrain.
    pub report: Option<Report>,
    pub(crate) scaling: Scaling,
    pub(crate) position: Position,
}

/// A prop in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedProp<'a> {
    /// What `world.toml` says of it.
    pub settings: &'a Prop,
    /// Before scaling.
    pub model: &'a Arc<Model>,
    /// Where it stands.
    pub pose: Isometry3<f64>,
}

/// Terrain, what stands on it, and the settings and art to show it. Clones are cheap, and share
/// edits and [operations](Self::apply).
#[derive(Clone)]
pub struct World(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    pub(crate) settings: Settings,
    /// Before refining.
    pub(crate) source: Terrain,
    pub(crate) document: Arc<Document>,
    /// How many features the settings list. Their ids count up from 1.
    pub(crate) listed_features: u64,
    /// The line of `world.toml` on which each of those starts, from 0. It is empty if they came from elsewhere.
    pub(crate) feature_lines: Vec<usize>,
    pub(crate) provenance: Provenance,
    pub(crate) climate_fit: Option<crate::ClimateFit>,
    pub(crate) mapped: Mapped,
    plants: Vec<Arc<Plants>>,
    pub(crate) files: Files,
    pub(crate) fingerprint: OnceLock<Fingerprint>,
}

impl World {
    /// Opens a heightmap, a folder of tiles, a `world.toml` or its folder, or a pack.
    ///
    /// A heightmap alone gets natural ground and foliage, and a sea if its elevations reach down to one.
    ///
    /// # Errors
    ///
    /// If a file is missing, damaged or newer, or a setting is unknown or out of range. The error names the file.
    pub fn open(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self, Error> {
        overrides.check()?;
        let path = path.as_ref();
        let inner = path.join(SETTINGS_FILE);
        let path = if inner.exists() { &inner } else { path };
        Self::open_file(path, overrides).map_err(|error| error.in_file(path))
    }

    fn open_file(path: &Path, overrides: &Overrides) -> Result<Self, Error> {
        let mut files = Files::default();
        files.inputs.push(path.into());
        let has_extension = |name: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(name));
        if has_extension("toml") {
            return Self::open_text(path, &read_file(path)?, overrides);
        }
        if !path.is_dir() {
            let input = Source::open(path)?;
            if has_extension("upland") || pack::is_pack(&input) {
                overrides.refuse_for_pack()?;
                let (mut settings, source, provenance) = pack::open(input, path, &mut files)?;
                overrides.apply_numbers(&mut settings);
                return Self::assemble(settings, None, source, provenance, files, overrides);
            }
        }
        let mut settings = Settings::default();
        overrides.apply_numbers(&mut settings);
        let map = Heightmap::open(path, &settings.terrain.options())?;
        // A folder of tiles may hold links that lead out of it.
        files.folder = path.is_dir().then(|| path.into());
        map.files().iter().for_each(|path| files.note_input(path.clone()));
        files.folder = None;
        files.heightmap_paths = map.files().into();
        let (source, provenance) = tiled(map, &settings, &mut files)?;
        settings.make_natural(provenance.height_span, provenance.has_elevations);
        Self::assemble(settings, None, source, provenance, files, overrides)
    }

    /// From files in memory, by name. One must be `world.toml`.
    pub fn from_files(named: &[(&str, &[u8])], overrides: &Overrides) -> Result<Self, Error> {
        overrides.check()?;
        let mut files = Files::default();
        files.offered = named.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect();
        let text = files.offered.remove(SETTINGS_FILE).ok_or_else(|| Error::NotInWorld.in_file(SETTINGS_FILE))?;
        Self::from_toml(&text, files, overrides).map_err(|error| error.in_file(SETTINGS_FILE))
    }

    /// Round a game's own terrain. Files that `settings` name are relative to the current folder.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or a file or the coarsest tile cannot be loaded.
    pub fn new(terrain: Terrain, settings: Settings) -> Result<Self, Error> {
        let bounds = terrain.tile(terrain.layout().root())?.bounds();
        let provenance = Provenance {
            height_span: [bounds.lowest, bounds.highest],
            voids: 0,
            has_elevations: false,
            report: None,
            scaling: Scaling::default(),
            position: match settings.terrain.centre {
                Some(centre) => Position::Known(Box::new(Georeference::centred(centre, terrain.layout().extent())?)),
                None => Position::Missing,
            },
        };
        let mut files = Files::default();
        files.folder = Some(PathBuf::new());
        Self::assemble(settings, None, terrain, provenance, files, &Overrides::default())
    }

    /// Round a game's own terrain, with natural ground and foliage, and water up to `water_level` if given.
    pub fn natural(terrain: Terrain, water_level: Option<f64>) -> Result<Self, Error> {
        let bounds = terrain.tile(terrain.layout().root())?.bounds();
        let water = water_level.map(|level| crate::settings::Water { level, ..Default::default() });
        let mut settings = Settings { water, ..Settings::default() };
        settings.make_natural([bounds.lowest, bounds.highest], false);
        Self::new(terrain, settings)
    }

    pub(crate) fn from_toml(text: &[u8], mut files: Files, overrides: &Overrides) -> Result<Self, Error> {
        let (mut settings, listing) = Settings::parse(text)?;
        overrides.apply_numbers(&mut settings);
        let (source, provenance) = read_heights(&settings, &mut files)?;
        Self::assemble(settings, Some(listing), source, provenance, files, overrides)
    }

    pub(crate) fn assemble(
        mut settings: Settings,
        listing: Option<Listing>,
        source: Terrain,
        provenance: Provenance,
        mut files: Files,
        overrides: &Overrides,
    ) -> Result<Self, Error> {
        if settings.view.date.is_some() || settings.walker.start_lonlat.is_some() {
            provenance.position.get()?;
        }
        let maps = maps::read(&mut settings, &provenance.position, &mut files)?;
        if !maps.is_empty() && settings.terrain.refine == 1 && overrides.refine.is_none() {
            settings.terrain.refine = maps::refinement_for(source.layout());
        }
        let climate = Climate::new(provenance.height_span, provenance.has_elevations, settings.water.as_ref());
        if settings.terrain.layers.is_empty() {
            settings.terrain.layers = climate.layers();
        }
        // Overrides may take away what an area names, and a pack may have been made with them.
        if files.folder.is_some() || listing.is_some() {
            check_area_names(&settings, listing.as_ref())?;
        }
        let extent = source.layout().extent();
        let fit =
            |name: &PathBuf| crate::generation::climate::apply(name, &mut settings, &provenance, extent, &mut files);
        let climate_fit = overrides.climate.as_ref().map(fit).transpose()?;
        overrides.apply_art(&mut settings, &mut files, climate.foliage());
        settings.check_without_features()?;
        let Laid { survey: source, features: mapped_features, mapped } = maps::lay(maps, source, &settings)?;
        let mapped_count = mapped_features.len();
        let terrain = match settings.terrain.refine {
            1 => source.clone(),
            factor => Terrain::new(Refined::new(source.clone(), factor, settings.seed)?),
        };
        // Tiles get a quarter of the memory; meshes, trees and colliders have the rest.
        let budget = settings.view.budget() / 4;
        source.set_budget(budget / 4);
        terrain.set_budget(if settings.terrain.refine == 1 { budget } else { budget - budget / 4 });
        let strokes = match (files.strokes.take(), &settings.terrain.strokes) {
            (Some(strokes), _) => strokes.resampled(terrain.layout())?,
            (None, Some(name)) => Strokes::load(name, terrain.layout(), &mut files)?,
            (None, None) => Strokes::new(terrain.layout()),
        };
        let document =
            Arc::new(Document::open(&terrain, strokes, &settings, mapped_features, listing.as_ref(), &files)?);
        let features = document.features();

        let (layers, foliage) = (&settings.terrain.layers, &settings.foliage);
        let textures = layers
            .iter()
            .filter_map(|layer| file_name(&layer.texture))
            .chain(layers.iter().flat_map(|layer| layer.normal_map.iter().chain(&layer.roughness_map)))
            .chain(foliage.iter().filter_map(|kind| kind.texture.as_ref()));
        textures.into_iter().try_for_each(|name| files.load_image(name))?;
        let masks = layers.iter().flat_map(|layer| &layer.mask).chain(foliage.iter().flat_map(|kind| &kind.mask));
        masks.chain(&settings.terrain.color_map).try_for_each(|name| files.load_draped(name, &provenance.position))?;
        for layer in layers {
            if let Some(name) = &layer.mask {
                Mask::load(name, layer.mask_channel, &mut files)?;
            }
        }
        let models = foliage.iter().filter_map(|kind| file_name(kind.model.as_ref()?));
        models.map(String::as_str).chain(model_files(&features)).try_for_each(|name| files.load_model(name))?;
        for (id, feature) in features.iter() {
            check_animation(feature, |name| files.models.get(name).cloned()).map_err(|error| match &listing {
                Some(listing) => listing.feature_error(id.number() as usize - 1, "animation", error),
                None => error,
            })?;
        }
        sound_files(&features).into_iter().try_for_each(|name| files.load_sound(name))?;
        let plants = (0..foliage.len())
            .map(|kind| Plants::new(&settings, kind, &document, &mut files).map(Arc::new))
            .collect::<Result<_, _>>()?;
        files.offered.clear();
        let listed_features = (features.len() - mapped_count) as u64;
        let feature_lines = listing.map(Listing::into_feature_lines).unwrap_or_default();
        Ok(Self(Arc::new(Contents {
            settings,
            source,
            document,
            listed_features,
            feature_lines,
            provenance,
            climate_fit,
            mapped: mapped.opened_as(&features),
            plants,
            files,
            fingerprint: OnceLock::new(),
        })))
    }

    /// Its settings, with overrides applied and natural choices filled in. They list the features that it was opened
    /// with; [`current_settings`](Self::current_settings) has those that stand now.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The one true ground, refined if the settings say so, and shaped by its features.
    pub fn terrain(&self) -> &Terrain {
        self.0.document.terrain()
    }

    /// What is known of the heights that it was made from.
    pub fn provenance(&self) -> &Provenance {
        &self.0.provenance
    }

    /// The height of its sea or lake in metres, if it has one.
    pub fn water_level(&self) -> Option<f64> {
        self.settings().water.as_ref().map(|water| water.level)
    }

    /// Where each kind of foliage stands, in the order of the settings.
    pub fn plants(&self) -> &[Arc<Plants>] {
        &self.0.plants
    }

    /// A picture that the settings name.
    pub fn image(&self, name: &str) -> Option<&Arc<Image>> {
        self.0.files.images.get(name)
    }

    /// A model that the settings name.
    pub fn model(&self, name: &str) -> Option<&Arc<Model>> {
        self.0.files.models.get(name)
    }

    /// Each prop that the [settings](Self::settings) list, with its model and where it stands. One over a hole or
    /// off the map stands at 0 m. To follow operations, use [`placed_models`](Self::placed_models).
    pub fn props(&self) -> Result<Vec<PlacedProp<'_>>, Error> {
        let with_models = self.settings().props.iter().filter_map(|prop| Some((prop, self.model(&prop.model)?)));
        let ground = self.terrain().unedited();
        with_models
            .map(|(prop, model)| Ok(PlacedProp { settings: prop, model, pose: prop_pose(prop, &ground)? }))
            .collect()
    }

    /// Every file that it was read from.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.0.files.inputs
    }

    /// Those of them that its `world.toml` or a model named outside its folder. A pack would take them in.
    pub fn inputs_outside_folder(&self) -> &[PathBuf] {
        &self.0.files.outside
    }

    /// Likely mistakes, each as a sentence with its remedy.
    pub fn warnings(&self) -> Vec<String> {
        let cell = self.terrain().layout().spacing(0);
        let coarse = (cell > COARSE_CELL).then(|| {
            let factor = ((self.0.source.layout().spacing(0) / 2.0) as u32).next_power_of_two().min(64);
            format!("cells of {cell:.0} m show as large flat facets on foot: try --refine {factor}")
        });
        let read = self.0.provenance.report.iter().flat_map(|report| &report.warnings).map(ToString::to_string);
        let files = self.0.files.warnings.iter().cloned();
        read.chain(coarse)
            .chain(files)
            .chain(self.lamp_warnings())
            .chain(self.feature_warnings())
            .chain(self.place_warnings())
            .collect()
    }

    /// One warning for the first lamp with each likely mistake.
    fn lamp_warnings(&self) -> impl Iterator<Item = String> {
        let layout = self.terrain().layout();
        let lamps = &self.settings().lights;
        let stray = lamps.iter().position(|lamp| !layout.contains(lamp.position[0], lamp.position[1])).map(|at| {
            let [width, depth] = layout.extent();
            format!("light {} is off the map: keep x within 0 to {width} and z within 0 to {depth}", at + 1)
        });
        let usual = Lamp::default();
        let is_aimed = |lamp: &Lamp| lamp.yaw != usual.yaw || lamp.pitch != usual.pitch || lamp.angle != usual.angle;
        let aimed = lamps.iter().position(|lamp| lamp.kind == LampKind::Point && is_aimed(lamp)).map(|at| {
            format!("light {} shines every way, so its yaw, pitch and angle do nothing: add kind = \"spot\"", at + 1)
        });
        stray.into_iter().chain(aimed)
    }
}

impl Settings {
    fn make_natural(&mut self, span: [f32; 2], has_elevations: bool) {
        self.water = self.water.take().or(Climate::sea(span, has_elevations));
        self.foliage = Climate::new(span, has_elevations, self.water.as_ref()).foliage();
    }
}

fn file_name(art: &Art) -> Option<&String> {
    if let Art::File(name) = art { Some(name) } else { None }
}

/// From the heightmap that `settings` name.
pub(crate) fn read_heights(settings: &Settings, files: &mut Files) -> Result<(Terrain, Provenance), Error> {
    let began = SystemTime::now();
    let (name, options) = (&settings.terrain.heightmap, settings.terrain.options());
    if name.is_empty() {
        return Err(Error::Setting { name: "heightmap", expected: "given under [terrain]", value: "missing".into() });
    }
    let map = match files.offered.remove(name) {
        Some(bytes) => Heightmap::from_bytes(&bytes, name, &options)?,
        None if files.folder.is_none() => return Err(Error::NotInWorld.in_file(name)),
        None => Heightmap::open(files.path(name), &options)?,
    };
    map.files().iter().for_each(|path| files.note_input(path.clone()));
    let crop = if let Some(Crop::File(name)) = &settings.terrain.crop { Some(name) } else { None };
    let maps = settings.maps.iter().map(|map| &map.file).chain(crop).map(|name| files.path(name));
    files.stamp_heightmap(&map.files().iter().cloned().chain(maps).collect::<Vec<_>>(), began);
    tiled(map, settings, files)
}

fn tiled(mut map: Heightmap, settings: &Settings, files: &mut Files) -> Result<(Terrain, Provenance), Error> {
    if let Some(crop) = &settings.terrain.crop {
        map = crop.apply(map, files)?;
    }
    let report = map.report().clone();
    let provenance = Provenance {
        height_span: report.height_span,
        voids: report.voids,
        has_elevations: report.has_elevations,
        scaling: report.scaling,
        report: Some(report),
        position: map.georeference().into(),
    };
    let terrain = match settings.terrain.resolution {
        1.0 => map.into_terrain()?,
        resolution => Terrain::new(Sampled::new(Subsampled::new(map, resolution)?)?),
    };
    Ok((terrain, provenance))
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("terrain", self.terrain()).field("inputs", &self.inputs()).finish_non_exhaustive()
    }
}
