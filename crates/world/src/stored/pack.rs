//! A whole world in one file, whose tiles are read as they are needed. `docs/formats.md` specifies it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use upland_formats::{Georeference, Scaling, Source, write_atomically};
use upland_heightfield::{Layout, Terrain, Tile, TileKey, TileSource};

use crate::place::Position;
use crate::settings::TerrainSettings;
use crate::stored::chunk::{self, Writer};
use crate::stored::files::Files;
use crate::stored::tile_codec;
use crate::{Error, Provenance, Settings, StrokeFile, World};

const SIGNATURE: &[u8; 8] = b"UPLANDPK";
const VERSION: u32 = 1;

/// Labels of chunks. A tile's is its number.
const MANIFEST: u64 = u64::MAX;
const FIRST_FILE: u64 = 1 << 62;

const MAX_SIDE: u32 = 65_537;
const MAX_MANIFEST: u64 = 256 << 20;

/// Bytes of one file, and of all together.
const MAX_FILE: u64 = 1 << 30;
const MAX_FILES: u64 = 2 << 30;

/// Tiles encoded at once.
const BATCH: usize = 128;

#[derive(Serialize, Deserialize)]
struct Manifest {
    columns: u32,
    rows: u32,
    cell_size: [f64; 2],
    height_span: [f32; 2],
    scale: f64,
    offset: f64,
    voids: u64,
    has_elevations: bool,
    georeference: Option<Georeference>,
    /// Where the list of the tiles' positions begins.
    index: u64,
    /// The text of `world.toml`.
    settings: String,
    /// Where each begins, by name.
    files: BTreeMap<String, u64>,
}

impl World {
    /// Writes one file with the heights, settings, strokes, features, and every file that they name. The same world
    /// gives the same bytes. `progress` is told the share that is done.
    ///
    /// Maps may have up to 65,537 samples a side before refining. Edits are left out: [save](Self::save_edits) them apart.
    /// It takes in [`inputs_outside_folder`](Self::inputs_outside_folder): look at those first, if the world is someone else's.
    ///
    /// # Errors
    ///
    /// If the map or its files are too large, a tile cannot be loaded, or `path` is an input or cannot be written.
    pub fn pack(&self, path: impl AsRef<Path>, progress: &mut dyn FnMut(f64)) -> Result<(), Error> {
        let terrain = self.0.source.unedited();
        let provenance = self.provenance();
        let later = self.0.document.later_files();
        let mut files: BTreeMap<_, _> = later.used.clone().into_iter().chain(self.0.files.used.clone()).collect();
        let inputs = [self.inputs(), &later.inputs].concat();
        drop(later);
        // The strokes that it was opened with give way to those that stand now.
        files.retain(|name, _| !name.rsplit('/').next().is_some_and(StrokeFile::is_name));
        let strokes = self.strokes().files()?;
        let stroke_name = |file: &StrokeFile| format!("strokes/{}", file.name);
        files.extend(strokes.iter().map(|file| (stroke_name(file), file.bytes.clone())));
        let layout = terrain.layout();
        require_small(layout)?;
        if files.values().map(|bytes| bytes.len() as u64).sum::<u64>() > MAX_FILES {
            return Err(Error::Setting {
                name: "the size of a pack's textures, models and lists",
                expected: "at most 2 GiB",
                value: "more".into(),
            });
        }
        write_atomically(path, &inputs, |out| {
            let mut writer = Writer { out, position: 0 };
            writer.put(&chunk::header(SIGNATURE, VERSION))?;
            let keys: Vec<TileKey> = (0..=layout.root().level).flat_map(|level| layout.tiles(level)).collect();
            let mut index = Vec::with_capacity(keys.len());
            for batch in keys.chunks(BATCH) {
                let encode = |&key: &TileKey| {
                    chunk::encode(number(layout, key), &tile_codec::encode(&*terrain.tile(key)?, provenance.scaling))
                };
                for bytes in batch.par_iter().map(encode).collect::<Result<Vec<_>, Error>>()? {
                    index.push(writer.put(&bytes)?.to_le_bytes());
                }
                progress(index.len() as f64 / keys.len() as f64);
            }
            let index = writer.put(index.as_flattened())?;
            let stored = (FIRST_FILE..)
                .zip(&files)
                .map(|(label, (name, bytes))| Ok((name.clone(), writer.put(&chunk::encode(label, bytes)?)?)));
            let manifest = Manifest {
                columns: layout.columns(),
                rows: layout.rows(),
                cell_size: layout.cell_size(),
                height_span: provenance.height_span,
                scale: provenance.scaling.scale,
                offset: provenance.scaling.offset,
                voids: provenance.voids,
                has_elevations: provenance.has_elevations,
                georeference: provenance.position.get().ok().cloned(),
                index,
                settings: self.packed_settings(strokes.last().map(stroke_name)).to_toml(),
                files: stored.collect::<Result<_, Error>>()?,
            };
            let manifest = toml::to_string(&manifest).map_err(std::io::Error::other)?;
            if manifest.len() as u64 > MAX_MANIFEST {
                let name = "the text of a pack's settings and features";
                return Err(Error::Setting { name, expected: "at most 256 MiB", value: "more".into() });
            }
            let position = writer.put(&chunk::encode(MANIFEST, manifest.as_bytes())?)?;
            writer.put(&position.to_le_bytes()).map(drop)
        })
    }

    /// Without its maps and those for reading the heightmap, which have done their work.
    fn packed_settings(&self, strokes: Option<String>) -> Settings {
        let TerrainSettings { refine, refine_version, color_map, layers, .. } = self.settings().terrain.clone();
        let is_shaped = !self.features().is_wild(self.terrain().layout().area());
        let features_version = is_shaped.then_some(upland_features::VERSION);
        let mut settings = self.settings().clone();
        settings.set_features(self.features().iter().map(|(_, feature)| feature.clone()));
        if let Some(start) =
            self.start_on_map().filter(|_| settings.walker.start.or(settings.walker.start_lonlat).is_none())
        {
            settings.walker.start = Some([start.x, start.z]);
            settings.walker.yaw.get_or_insert(start.yaw.to_degrees());
        }
        Settings {
            credits: self.credits().into_iter().map(String::from).collect(),
            maps: Vec::new(),
            terrain: TerrainSettings {
                refine,
                refine_version,
                features_version,
                strokes,
                color_map,
                layers,
                ..TerrainSettings::default()
            },
            ..settings
        }
    }
}

fn require_small(layout: Layout) -> Result<(), Error> {
    let side = layout.columns().max(layout.rows());
    (side <= MAX_SIDE).then_some(()).ok_or(Error::Setting {
        name: "a pack's size",
        expected: "at most 65,537 samples a side",
        value: side.to_string(),
    })
}

/// Tiles are numbered by level, and then row by row.
fn number(layout: Layout, key: TileKey) -> u64 {
    let counts = |level| layout.tile_counts(level).map(u64::from);
    (0..key.level).map(|level| counts(level).iter().product::<u64>()).sum::<u64>()
        + u64::from(key.z) * counts(key.level)[0]
        + u64::from(key.x)
}

pub(crate) fn is_pack(source: &Source) -> bool {
    source.read_range(0, 8).is_ok_and(|bytes| bytes == SIGNATURE)
}

pub(crate) fn open(
    source: Source<'static>,
    path: &Path,
    files: &mut Files,
) -> Result<(Settings, Terrain, Provenance), Error> {
    chunk::check_header(&source, SIGNATURE, "pack format", VERSION)?;
    let (text, _) =
        chunk::decode(&source, chunk::read_position(&source, source.length() - 8)?, MANIFEST, MAX_MANIFEST)?;
    let manifest: Manifest = toml::from_slice(&text).map_err(|_| Error::Damaged("its manifest cannot be read"))?;
    let layout = Layout::new(manifest.columns, manifest.rows, manifest.cell_size)?;
    require_small(layout)?;
    chunk::read_position(&source, manifest.index.saturating_add(8 * number(layout, layout.root())))?;
    if !manifest.height_span.iter().all(|height| height.is_finite()) {
        return Err(Error::Damaged("its heights are not finite"));
    }
    let mut room = MAX_FILES;
    for (label, (name, position)) in (FIRST_FILE..).zip(manifest.files) {
        let (bytes, _) = chunk::decode(&source, position, label, MAX_FILE.min(room))?;
        room -= bytes.len() as u64;
        files.offered.insert(name, bytes.into());
    }
    let scaling = Scaling { scale: manifest.scale, offset: manifest.offset };
    let provenance = Provenance {
        scaling,
        height_span: manifest.height_span,
        voids: manifest.voids,
        has_elevations: manifest.has_elevations,
        report: None,
        position: manifest.georeference.map_or(Position::Missing, |known| Position::Known(Box::new(known))),
    };
    let terrain = Terrain::new(Tiles { source, path: path.into(), layout, scaling, index: manifest.index });
    let settings = Settings::from_written(&manifest.settings)?;
    // Those would be read from outside it.
    if !settings.maps.is_empty() {
        return Err(Error::Damaged("its settings name a map"));
    }
    Ok((settings, terrain, provenance))
}

struct Tiles {
    source: Source<'static>,
    path: PathBuf,
    layout: Layout,
    scaling: Scaling,
    index: u64,
}

impl TileSource for Tiles {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn tile(&self, key: TileKey) -> Result<Tile, upland_heightfield::Error> {
        let number = number(self.layout, key);
        let read = || {
            let position = chunk::read_position(&self.source, self.index + 8 * number)?;
            tile_codec::decode(
                self.layout,
                key,
                self.scaling,
                &chunk::decode(&self.source, position, number, tile_codec::MAX_LENGTH)?.0,
            )
        };
        read().map_err(|error| upland_heightfield::Error::from_source(error.in_file(&self.path)))
    }
}
