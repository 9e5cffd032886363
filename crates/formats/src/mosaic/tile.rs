//! One tile, and the plan of where each goes.

use std::path::PathBuf;

use super::files::Candidate;
use crate::detect::extension;
use crate::geo::metadata::{Metadata, Placing};
use crate::grid::decoded::{Decoded, Header};
use crate::readers::input::Input;
use crate::{Assumption, Error, Options, Source, Warning};

pub(super) struct Tile<'a> {
    pub(super) file: &'a Candidate,
    pub(super) size: [u32; 2],
    pub(super) metadata: Metadata,
}

impl<'a> Tile<'a> {
    pub(super) fn open(file: &'a Candidate, options: &Options) -> Result<Self, Error> {
        let Header { size, metadata } = with_input(file, options, |input| input.header())?;
        Ok(Self { file, size, metadata })
    }

    pub(super) fn is_placed(&self) -> bool {
        self.metadata.placing.is_some()
    }

    /// Its samples, and the sidecars that were read.
    pub(super) fn read(&self, options: &Options) -> Result<(Decoded, Vec<PathBuf>), Error> {
        with_input(self.file, options, |input| {
            let (decoded, files) = input.read()?;
            if decoded.raster.size() != self.size {
                return Err(Error::damaged(input.format, "its size changed while it was read"));
            }
            Ok((decoded, files))
        })
    }
}

fn with_input<T>(
    file: &Candidate,
    options: &Options,
    read: impl FnOnce(Input) -> Result<T, Error>,
) -> Result<T, Error> {
    let input = Input::new(Source::open(&file.path)?, &file.path, &file.sidecars, options);
    input.and_then(read).map_err(|error| error.in_file(&file.path))
}

/// Whether a tile failed to open because it is a sound archive of something other than one SRTM tile.
pub(super) fn is_other_archive(error: &Error) -> bool {
    matches!(error.reason(), Error::Unsupported { .. }) && error.path().is_some_and(|path| extension(path) == "zip")
}

pub(super) struct Plan<'a> {
    /// At least one. Later ones lie over earlier ones.
    pub(super) pieces: Vec<Piece<'a>>,
    pub(super) size: [u64; 2],
    pub(super) placing: Option<Placing>,
    pub(super) assumptions: Vec<Assumption>,
    pub(super) warnings: Vec<Warning>,
}

pub(super) struct Piece<'a> {
    pub(super) tile: Tile<'a>,
    /// The least column and row of the map that it covers.
    pub(super) first: [u64; 2],
    /// Whether its rows run the other way to the map's.
    pub(super) is_upside_down: bool,
}

pub(super) fn no_tiles() -> Error {
    Error::Unsupported { what: "a folder with no world.toml and no tiles".into(), remedy: "name the heightmap itself" }
}
