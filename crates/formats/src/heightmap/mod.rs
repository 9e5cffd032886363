//! A heightmap from any reader, in metres and with north first.
//!
//! `metres` settles what its numbers measure, `report` says what was found, and `export` writes heights out.

pub(crate) mod export;
mod metres;
pub(crate) mod report;

use std::path::{Path, PathBuf};

use upland_heightfield::{Heightfield, Layout, Sampled, Samples, Terrain};

use crate::geo::metadata::Placing;
use crate::grid::decoded::Decoded;
use crate::grid::fill::Survey;
use crate::grid::raster::Raster;
use crate::readers::input::Input;
use crate::sidecars::{Listing, Sidecars};
use crate::{Error, Format, Options, Report, Scaling, Source, Voids, Warning};

/// Values that surveys use for voids, often without saying so. No ground on Earth is so low.
const USUAL_VOIDS: [f32; 6] = [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, -9_999_999.0];

/// A heightmap of 2 to 65,537 samples a side. Past 32 million samples it is kept in a temporary
/// file rather than in memory.
pub struct Heightmap {
    raster: Raster,
    layout: Layout,
    /// Where the raster lies, in the report's coordinate system.
    placing: Option<Placing>,
    /// Whether columns, and rows, are stored in reverse.
    is_reversed: [bool; 2],
    holes: Option<Survey>,
    report: Report,
    files: Vec<PathBuf>,
}

impl Heightmap {
    /// Reads a file with its sidecars, or a folder of tiles.
    ///
    /// # Errors
    ///
    /// If it is missing, damaged, too large or of a kind that cannot be read. The error names the file and a remedy.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            options.check()?;
            if path.is_dir() {
                let mosaic = crate::mosaic::read(path, options)?;
                let mut map = Self { files: mosaic.files, ..Self::new(mosaic.decoded, Format::Tiles, options)? };
                map.report.left_out = mosaic.left_out;
                return Ok(map);
            }
            let source = Source::open(path)?;
            let mut map = Self::from_source(source, path, &Sidecars::of(path, &Listing::beside(path)), options)?;
            map.files.push(path.into());
            Ok(map)
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    /// Reads a file's bytes, with no sidecars. Its `name` matters only for RAW and SRTM, which have no header.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let read = || {
            options.check()?;
            Self::from_source(Source::from_bytes(bytes), name.as_ref(), &Sidecars::default(), options)
        };
        read().map_err(|error| error.in_file(&name))
    }

    /// What was read, what was assumed, and what looks wrong.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The files that it was read from, sidecars included.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// A copy in memory, for queries that cannot fail.
    pub fn to_heightfield(&self) -> Result<Heightfield, Error> {
        Ok(Heightfield::from_samples(self)?)
    }

    /// As tiles, for meshes, colliders and scatter.
    pub fn into_terrain(self) -> Result<Terrain, Error> {
        Ok(Terrain::new(Sampled::new(self)?))
    }

    fn from_source(source: Source, name: &Path, sidecars: &Sidecars, options: &Options) -> Result<Self, Error> {
        let input = Input::new(source, name, sidecars, options)?;
        let (decoded, files) = input.read()?;
        Ok(Self { files, ..Self::new(decoded, input.format, options)? })
    }

    fn new(mut decoded: Decoded, format: Format, options: &Options) -> Result<Self, Error> {
        let [columns, rows] = decoded.raster.size();
        if columns.min(rows) < 2 {
            return Err(Error::Size { columns: columns.into(), rows: rows.into() });
        }
        let mut report = Report {
            format,
            height_span: [0.0; 2],
            scaling: Scaling::default(),
            voids: 0,
            has_elevations: false,
            coordinate_system: decoded.metadata.system.clone(),
            left_out: Vec::new(),
            assumptions: std::mem::take(&mut decoded.assumptions),
            warnings: std::mem::take(&mut decoded.warnings),
        };
        report.warnings.extend(decoded.metadata.warnings.iter().filter(|warning| !is_answered(warning, options)));
        let layout = Layout::new(columns, rows, metres::cell_size(&decoded, options, &mut report)?)?;
        let survey = find_voids(&decoded, options, &mut report)?;
        metres::scale_heights(&decoded, survey.span, layout, options, &mut report)?;

        let Scaling { scale, offset } = report.scaling;
        let mut raster = decoded.raster;
        match options.voids {
            Some(Voids::Sea) if scale != 0.0 => survey.set_voids(&mut raster, (-offset / scale) as f32)?,
            _ => survey.fill(&mut raster)?,
        }
        let holes = (options.voids == Some(Voids::Holes) && report.voids > 0).then_some(survey);
        let placing = decoded.metadata.placing;
        let step = placing.map_or([1.0, -1.0], |placing| placing.step);
        let is_reversed = [step[0] < 0.0, (step[1] > 0.0) != options.flip_rows];
        Ok(Self { raster, layout, placing, is_reversed, holes, report, files: Vec::new() })
    }

    /// Where a run of `count` samples from `at` begins in the raster.
    fn stored(&self, axis: usize, at: u32, count: u32) -> u32 {
        if self.is_reversed[axis] { self.raster.size()[axis].wrapping_sub(at).wrapping_sub(count) } else { at }
    }
}

/// Whether the options say what a warning would ask for.
fn is_answered(warning: &Warning, options: &Options) -> bool {
    let has_cells = options.map_unit.is_some() || options.cell_size.is_some();
    let has_heights = options.height_unit.is_some();
    match warning {
        Warning::UnknownSystem(_) => has_cells,
        Warning::UnknownVerticalSystem(_) | Warning::UnknownHeightUnit | Warning::MixedHeightUnits => has_heights,
        Warning::UnreadableSystem => has_cells && has_heights,
        _ => false,
    }
}

fn find_voids(decoded: &Decoded, options: &Options, report: &mut Report) -> Result<Survey, Error> {
    let mut survey = Survey::of(&decoded.raster, f32::MIN)?;
    let is_unscaled = decoded.metadata.scaling.unwrap_or_default().scale == 1.0 && options.height_range.is_none();
    if is_unscaled && USUAL_VOIDS.contains(&survey.span[0]) {
        // Real ground that deep would have neighbours nearly as deep.
        let without = Survey::of(&decoded.raster, survey.span[0])?;
        if without.span[0] - survey.span[0] > 1000.0 {
            report.warnings.push(Warning::UndeclaredVoid(survey.span[0]));
            survey = without;
        }
    }
    report.voids = survey.voids();
    if survey.span[0] > survey.span[1] { Err(Error::AllVoids) } else { Ok(survey) }
}

impl Samples for Heightmap {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), upland_heightfield::Error> {
        let (column, row) = (self.stored(0, column, out.len() as u32), self.stored(1, row, 1));
        self.raster.read(column, row, out).map_err(upland_heightfield::Error::from_source)?;
        if self.is_reversed[0] {
            out.reverse();
        }
        let scaling = self.report.scaling;
        if scaling != Scaling::default() {
            out.iter_mut().for_each(|value| *value = scaling.metres(*value));
        }
        Ok(())
    }

    fn has_holes(&self) -> bool {
        self.holes.is_some()
    }

    fn is_hole(&self, column: u32, row: u32) -> bool {
        self.holes.as_ref().is_some_and(|voids| voids.touches(self.stored(0, column, 2), self.stored(1, row, 2)))
    }
}

impl std::fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Heightmap")
            .field("layout", &self.layout)
            .field("placing", &self.placing)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
