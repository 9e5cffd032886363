//! The file of a saved game: which world it is for, what has changed in that world, and what runs in it.
//! `docs/formats.md` specifies it.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use upland_features::{Feature, FeatureId};
use upland_formats::{Source, write_atomically};
use upland_heightfield::{History, Region};

use super::chunk::{self, HEADER_LENGTH};
use crate::document::restoring::differing_features;
use crate::edits::{MAX_REGION, decode_region, encode_region};
use crate::strokes::stored::MAX_TILE;
use crate::{Error, StrokeFile, Strokes, World};

const SIGNATURE: &[u8; 8] = b"UPLANDSV";
const VERSION: u32 = 1;

/// Bytes of the summary, of the simulation and of the game's own state, each unpacked.
const MAX_PART: u64 = 1 << 30;

/// Bytes of all edits together, unpacked.
const MAX_EDITS: usize = 2 << 30;

/// Tells one world from another, by what ids and positions rest on. Looks, and sizes of features, may change freely.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    samples: [u32; 2],
    cell_size: [f64; 2],
    seed: u32,
    heights: u32,
    features: u32,
    strokes: u32,
}

impl Fingerprint {
    fn of(world: &World) -> Result<Self, Error> {
        if let Some(known) = world.0.fingerprint.get() {
            return Ok(*known);
        }
        let survey = world.0.source.unedited();
        let mut heights = crc32fast::Hasher::new();
        survey.tile(survey.layout().root())?.samples().iter().for_each(|height| heights.update(&height.to_le_bytes()));
        let mut features = crc32fast::Hasher::new();
        for (_, feature) in world.features_as_opened().iter() {
            features.update(feature.kind().table().as_bytes());
            feature.points().as_flattened().iter().for_each(|at| features.update(&at.to_le_bytes()));
        }
        let layout = world.terrain().layout();
        Ok(*world.0.fingerprint.get_or_init(|| Self {
            samples: [layout.columns(), layout.rows()],
            cell_size: layout.cell_size(),
            seed: world.settings().seed,
            heights: heights.finalize(),
            features: features.finalize(),
            strokes: world.strokes_as_opened().checksum(),
        }))
    }

    fn require(&self, saved: &Self) -> Result<(), Error> {
        let differences = [
            (self.samples != saved.samples || self.cell_size != saved.cell_size, "another size or refinement"),
            (self.heights != saved.heights, "other heights"),
            (self.seed != saved.seed, "another seed"),
            (self.features != saved.features, "other roads, buildings, props or other features"),
            (self.strokes != saved.strokes, "other sculpting"),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map_or(Ok(()), |(_, what)| Err(Error::OtherWorld(what)))
    }
}

#[derive(Serialize, Deserialize)]
struct Summary {
    world: Fingerprint,
    /// `None` for one that was removed.
    features: Vec<(FeatureId, Option<Feature>)>,
    next_feature: FeatureId,
    /// The names of the tiles of strokes that follow.
    stroke_tiles: Vec<String>,
    /// As `[z, x]`.
    erased_tiles: Vec<[u32; 2]>,
    edits: u32,
}

/// A saved game that has been [read](World::read_save) and found whole, but is not yet in force.
pub struct SaveFile {
    /// The running world, in the form that its writer chose.
    pub simulation: Vec<u8>,
    /// The game's own state, likewise.
    pub game: Vec<u8>,
    features: Vec<(FeatureId, Option<Feature>)>,
    next_feature: FeatureId,
    strokes: Strokes,
    edits: Vec<Region>,
    world: Fingerprint,
}

impl std::fmt::Debug for SaveFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SaveFile").field("world", &self.world).finish_non_exhaustive()
    }
}

fn require_within(bytes: usize, limit: u64, expected: &'static str) -> Result<(), Error> {
    let value = || format!("{} MiB", bytes >> 20);
    (bytes as u64 <= limit).then_some(()).ok_or_else(|| Error::Setting {
        name: "a saved game",
        expected,
        value: value(),
    })
}

fn require_room_for_edits(samples: usize) -> Result<(), Error> {
    require_within(5 * samples, MAX_EDITS as u64, "at most 2 GiB of edits")
}

impl World {
    /// Writes, whole or not at all, the features and strokes that have changed since it was opened, the edits in force,
    /// and two parts that it does not read. A simulation saves through this.
    ///
    /// # Errors
    ///
    /// Those of [`write_atomically`]; or a part is over 1 GiB, or the edits are over 2 GiB.
    #[doc(hidden)]
    pub fn write_save(
        &self,
        path: impl AsRef<Path>,
        history: &History,
        simulation: &[u8],
        game: &[u8],
    ) -> Result<(), Error> {
        let features = self.features();
        let (tiles, erased_tiles) = self.strokes().changes_from(self.strokes_as_opened())?;
        let summary = Summary {
            world: Fingerprint::of(self)?,
            features: differing_features(self.features_as_opened(), &features),
            next_feature: features.next_id(),
            stroke_tiles: tiles.iter().map(|tile| tile.name.clone()).collect(),
            erased_tiles,
            edits: history.regions().len() as u32,
        };
        let mut head = Vec::new();
        ciborium::into_writer(&summary, &mut head).map_err(io::Error::other)?;
        let parts = [&head[..], simulation, game];
        parts.iter().try_for_each(|part| require_within(part.len(), MAX_PART, "at most 1 GiB in each part"))?;
        require_room_for_edits(history.regions().map(|region| region.heights().len()).sum())?;
        write_atomically(path, self.inputs(), |out| {
            out.write_all(&chunk::header(SIGNATURE, VERSION))?;
            let mut labels = 0..;
            for (part, label) in parts.into_iter().chain(tiles.iter().map(|tile| &tile.bytes[..])).zip(&mut labels) {
                out.write_all(&chunk::encode(label, part)?)?;
            }
            history
                .regions()
                .zip(labels)
                .try_for_each(|(region, label)| Ok(out.write_all(&encode_region(label, region)?)?))
        })
    }

    /// Reads and checks what [`write_save`](Self::write_save) wrote. It changes nothing.
    ///
    /// # Errors
    ///
    /// If the file is missing, damaged or newer, or was saved in [another world](Error::OtherWorld). The error names it.
    #[doc(hidden)]
    pub fn read_save(&self, path: impl AsRef<Path>) -> Result<SaveFile, Error> {
        self.decode_save(&Source::open(path.as_ref())?).map_err(|error| error.in_file(path))
    }

    fn decode_save(&self, source: &Source) -> Result<SaveFile, Error> {
        if !SIGNATURE.starts_with(&source.read_range(0, source.length().min(8))?) {
            return Err(Error::NotASave);
        }
        chunk::check_header(source, SIGNATURE, "saved game format", VERSION)?;
        let mut position = HEADER_LENGTH;
        let mut label = 0;
        let mut next = |limit: u64| {
            let (bytes, end) = chunk::decode(source, position, label, limit)?;
            position = end;
            label += 1;
            Ok::<_, Error>(bytes)
        };
        let summary: Summary =
            ciborium::from_reader(&next(MAX_PART)?[..]).map_err(|_| Error::Damaged("its summary cannot be read"))?;
        Fingerprint::of(self)?.require(&summary.world)?;
        let simulation = next(MAX_PART)?;
        let game = next(MAX_PART)?;
        let mut strokes = self.strokes_as_opened().clone();
        summary.erased_tiles.iter().for_each(|&place| strokes.erase_tile(place));
        for name in summary.stroke_tiles {
            strokes.put_tile(StrokeFile { name, bytes: next(2 * MAX_TILE)?.into() })?;
        }
        let mut edits = Vec::new();
        let mut samples = 0;
        for _ in 0..summary.edits {
            let region = decode_region(&next(MAX_REGION)?)?;
            samples += region.heights().len();
            require_room_for_edits(samples)?;
            edits.push(region);
        }
        if position != source.length() {
            return Err(Error::Damaged("something follows its end"));
        }
        let Summary { features, next_feature, world, .. } = summary;
        Ok(SaveFile { simulation, game, features, next_feature, strokes, edits, world })
    }

    /// Makes the features, strokes and edits those of a saved game, in this world and all its clones, and then calls
    /// `finish`. `history` must hold the edits now in force, and is replaced.
    ///
    /// # Errors
    ///
    /// Those of `finish`, of [`apply`](Self::apply) and of [`History::apply_region`]. The world is then put back.
    #[doc(hidden)]
    pub fn restore<T, E: From<Error>>(
        &self,
        save: &SaveFile,
        history: &mut History,
        finish: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        Fingerprint::of(self)?.require(&save.world)?;
        let old_features = self.features();
        let old_strokes = self.strokes();
        let old_edits = history.regions().len();
        let mut restored = History::default();
        self.restore_layers(&save.strokes, &save.features, save.next_feature)?;
        let edited = self.rewind(history, 0).and_then(|()| {
            save.edits.iter().try_for_each(|region| Ok(restored.apply_region(self.terrain(), region.clone())?))
        });
        let outcome = edited.map_err(E::from).and_then(|()| finish());
        if outcome.is_ok() {
            *history = restored;
        } else {
            self.rewind(&mut restored, 0)?;
            self.rewind(history, old_edits)?;
            let differing = differing_features(self.features_as_opened(), &old_features);
            self.restore_layers(&old_strokes, &differing, old_features.next_id())?;
        }
        outcome
    }

    /// Undoes or redoes edits until `count` are in force.
    fn rewind(&self, history: &mut History, count: usize) -> Result<(), Error> {
        while history.regions().len() > count && history.undo(self.terrain())? {}
        while history.regions().len() < count && history.redo(self.terrain())? {}
        Ok(())
    }
}
