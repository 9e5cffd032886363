//! A heightmap from any reader, in metres and with north first.
//!
//! `metres` settles what its numbers measure, `place` where it lies, and `report` says what was found. `export` and
//! `geotiff` write heights out.

pub(crate) mod export;
#[cfg(feature = "tiff")]
mod geotiff;
mod metres;
mod place;
pub(crate) mod report;

use std::path::{Path, PathBuf};

use upland_heightfield::{Heightfield, Layout, Sampled, Samples, Terrain};

use crate::grid::decoded::Decoded;
use crate::grid::fill::Survey;
use crate::grid::raster::Raster;
use crate::readers::input::Input;
use crate::sidecars::{Listing, Sidecars};
use crate::{Error, Format, Georeference, Options, Report, Scaling, Source, Voids, Warning};
use place::{Place, Stencil, covering};

/// Values that surveys use for voids, often without saying so. No ground on Earth is so low.
const USUAL_VOIDS: [f32; 6] = [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, -9_999_999.0];

/// A heightmap of 2 to 65,537 samples a side. Past 32 million samples it is kept in a temporary
/// file rather than in memory.
pub struct Heightmap {
    raster: Raster,
    layout: Layout,
    place: Option<Place>,
    /// The column and row of the whole map at which it starts, and the cells that cropping has left.
    first: [u32; 2],
    stencil: Option<Stencil>,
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

    /// Where it lies on the globe.
    ///
    /// # Errors
    ///
    /// If it has no position, or its coordinate system is not known.
    pub fn georeference(&self) -> Result<Georeference, Error> {
        self.place.as_ref().ok_or(Error::NoPosition)?.georeference(self.layout.cell_size(), self.layout.extent())
    }

    /// Keeps only the samples that take in some `[x, z]` points, in metres. Two are the corners of a box. More are an
    /// outline, outside which cells become holes. Metres then count from its new corner.
    ///
    /// # Errors
    ///
    /// If less than one cell would be left.
    pub fn crop(mut self, points: &[[f64; 2]]) -> Result<Self, Error> {
        let mut cell = self.layout.cell_size();
        let mut outline: Vec<[f64; 2]> = points.iter().map(|point| [point[0] / cell[0], point[1] / cell[1]]).collect();
        let kept = [covering(&outline, 0, self.layout.columns()), covering(&outline, 1, self.layout.rows())];
        if kept.iter().any(|samples| samples.len() < 2) || points.as_flattened().iter().any(|part| !part.is_finite()) {
            let [width, depth] = self.layout.extent();
            let value = format!("off it, or smaller: the map is {width:.0} x {depth:.0} m");
            return Err(Error::Setting { name: "crop", expected: "at least one cell of the map", value });
        }
        let first = [kept[0].start, kept[1].start];
        let size = kept.map(|samples| samples.len() as u32);
        if let Some(place) = &mut self.place {
            place.samples = place.samples.moved(first.map(f64::from));
            // Degrees and Mercator's metres are measured again at the new middle.
            if let Some(system) = place.system.as_ref().filter(|_| place.sizes_cells) {
                let [_, y] = place.samples.position(size.map(|samples| f64::from(samples - 1) / 2.0));
                cell = system
                    .ground_lengths([place.samples.across, place.samples.down].map(|[x, y]| libm::hypot(x, y)), y);
            }
        }
        outline.iter_mut().for_each(|point| *point = [0, 1].map(|axis| point[axis] - f64::from(first[axis])));
        self.stencil = (outline.len() > 2).then(|| Stencil::new(&outline, size[1] - 1));
        self.first = [0, 1].map(|axis| self.first[axis] + first[axis]);
        self.layout = Layout::new(size[0], size[1], cell)?;
        let mut span = [f32::MAX, f32::MIN];
        let mut line = vec![0.0; size[0] as usize];
        for row in 0..size[1] {
            self.read(0, row, &mut line)?;
            span = line.iter().fold(span, |[low, high], &height| [low.min(height), high.max(height)]);
        }
        self.report.height_span = span;
        Ok(self)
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
        if let Some(text) = &options.crs {
            decoded.metadata.system = Some(text.parse()?);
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
        let system = metres::system(&decoded, options, &mut report);
        let layout = Layout::new(columns, rows, metres::cell_size(&decoded, system.as_ref(), options, &mut report)?)?;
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
        let stated = placing.map(|placing| {
            let first = [0, 1].map(|axis| if is_reversed[axis] { layout.cells()[axis].into() } else { 0.0 });
            let signs = is_reversed.map(|is_reversed| if is_reversed { -1.0 } else { 1.0 });
            let mut samples = placing.affine().moved(first).scaled(signs);
            // The option says that the file's rows are not where it claims, so the map keeps north first.
            if options.flip_rows {
                samples = samples.moved([0.0, layout.cells()[1].into()]).scaled([1.0, -1.0]);
            }
            Place { system, samples, sizes_cells: options.cell_size.is_none() }
        });
        let place = options.centre.map(|centre| Place::centred(centre, layout)).transpose()?.or(stated);
        Ok(Self { raster, layout, place, first: [0; 2], stencil: None, is_reversed, holes, report, files: Vec::new() })
    }

    /// Where a run of `count` samples from `at` begins in the raster.
    fn stored(&self, axis: usize, at: u32, count: u32) -> u32 {
        let at = at.wrapping_add(self.first[axis]);
        if self.is_reversed[axis] { self.raster.size()[axis].wrapping_sub(at).wrapping_sub(count) } else { at }
    }
}

/// Whether the options say what a warning would ask for.
fn is_answered(warning: &Warning, options: &Options) -> bool {
    let has_cells = options.map_unit.is_some() || options.cell_size.is_some() || options.crs.is_some();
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
        self.holes.is_some() || self.stencil.is_some()
    }

    fn is_hole(&self, column: u32, row: u32) -> bool {
        self.stencil.as_ref().is_some_and(|stencil| !stencil.contains(column, row))
            || self.holes.as_ref().is_some_and(|voids| voids.touches(self.stored(0, column, 2), self.stored(1, row, 2)))
    }
}

impl std::fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Heightmap")
            .field("layout", &self.layout)
            .field("place", &self.place)
            .field("report", &self.report)
            .finish_non_exhaustive()
    }
}
