//! The files beside a heightmap that say more of it.
//!
//! | File | Module | Gives | Against the heightmap's own word |
//! |---|---|---|---|
//! | `.aux.xml` | `aux_xml` | Position, systems, scaling, unit and nodata | Wins, as in GDAL |
//! | `.tfw`, `.pgw`, `.wld` and the like | `world_file` | Position | Loses |
//! | `.prj` | | Systems | Loses |
//! | `.hdr`, `.msk` | The readers' | The layout of bare samples; voids | |

mod aux_xml;
mod world_file;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::detect::extension;
use crate::geo::metadata::Metadata;
use crate::{Error, Source, Warning, decode_text};

/// Bytes in a sidecar of text. Histograms make the largest.
const MAX_TEXT: u64 = 64 << 20;

/// The files of one folder, by their names in lower case.
#[derive(Default)]
pub(crate) struct Listing(HashMap<String, Vec<PathBuf>>);

impl Listing {
    /// Those beside `file`. A folder that cannot be listed has none.
    pub(crate) fn beside(file: &Path) -> Self {
        let mut listing = Self::default();
        let entries = std::fs::read_dir(file.with_file_name("."));
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name();
            listing.0.entry(name.to_string_lossy().to_lowercase()).or_default().push(file.with_file_name(name));
        }
        listing
    }

    /// The file named `stem.suffix`, in any letter case. Of several, the one whose stem is the same.
    fn find(&self, stem: &str, suffix: &str) -> Option<PathBuf> {
        let files = self.0.get(&format!("{}.{suffix}", stem.to_lowercase()))?.iter().filter(|path| path.is_file());
        let is_other_case = |path: &Path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with(stem);
        files.min_by_key(|path| (is_other_case(path), *path)).cloned()
    }
}

/// Where one heightmap's sidecars are.
#[derive(Clone, Default)]
pub(crate) struct Sidecars {
    pub(crate) header: Option<PathBuf>,
    pub(crate) mask: Option<PathBuf>,
    aux_xml: Option<PathBuf>,
    world_file: Option<PathBuf>,
    projection: Option<PathBuf>,
}

/// What a heightmap and its sidecars say together.
pub(crate) struct Merged {
    pub(crate) metadata: Metadata,
    /// A further value that marks voids.
    pub(crate) nodata: Option<f64>,
    /// The sidecars that were read.
    pub(crate) files: Vec<PathBuf>,
}

impl Sidecars {
    pub(crate) fn of(file: &Path, listing: &Listing) -> Self {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let find = |suffix: &str| listing.find(&name, suffix).or_else(|| listing.find(&stem, suffix));
        Self {
            header: find("hdr"),
            mask: listing.find(&name, "msk"),
            aux_xml: listing.find(&name, "aux.xml"),
            world_file: world_file::extensions(&extension(file)).iter().find_map(|suffix| find(suffix)),
            projection: find("prj"),
        }
    }

    /// Adds what they say to what the heightmap says itself.
    pub(crate) fn merge(&self, own: Metadata) -> Result<Merged, Error> {
        let mut merged = Merged { metadata: own, nodata: None, files: Vec::new() };
        if let Some(path) = &self.aux_xml {
            match aux_xml::parse(&read_text(path)?) {
                Some((metadata, nodata)) => {
                    merged.metadata = metadata.or(merged.metadata);
                    merged.nodata = nodata;
                }
                // It often holds only statistics, so the map may well be right without it.
                None => merged.metadata.warnings.push(Warning::UnreadableAuxXml),
            }
            merged.files.push(path.clone());
        }
        if let Some(path) = self.world_file.as_ref().filter(|_| merged.metadata.placing.is_none()) {
            merged.metadata.placing = Some(world_file::parse(&read_text(path)?).map_err(|error| error.in_file(path))?);
            merged.files.push(path.clone());
        }
        // Beside a picture with no position, it belongs to another file of the same name.
        if let Some(path) = self.projection.as_ref().filter(|_| merged.metadata.placing.is_some()) {
            merged.metadata = merged.metadata.or(Metadata::from_definition(&read_text(path)?));
            merged.files.push(path.clone());
        }
        Ok(merged)
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let source = Source::open(path)?;
    let bytes = match source.length() {
        length @ ..=MAX_TEXT => source.read_range(0, length).map_err(Error::from),
        length => Err(Error::Setting {
            name: "a sidecar's size",
            expected: "at most 64 MiB",
            value: format!("{length} bytes"),
        }),
    };
    Ok(decode_text(&bytes.map_err(|error| error.in_file(path))?).into_owned())
}
