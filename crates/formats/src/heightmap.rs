//! A heightmap from any reader, in metres and with north first.

use std::path::{Path, PathBuf};

use upland_heightfield::{Heightfield, Layout, Sampled, Samples, Terrain};

use crate::decode::{Decoded, Meaning, decode};
use crate::detect::detect;
use crate::geo::System;
use crate::grid::fill::Survey;
use crate::grid::raster::Raster;
use crate::{Assumption, Error, Format, Options, Report, Scaling, Source, Voids, Warning};

/// Values that surveys use for voids, often without saying so. No ground on Earth is so low.
const USUAL_VOIDS: [f32; 6] = [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, -9_999_999.0];

/// The default height range, as a share of the map's width.
const DEFAULT_RELIEF: f64 = 0.15;

/// A heightmap of 2 to 65,537 samples a side. Past 32 million samples it is kept in a temporary
/// file rather than in memory.
pub struct Heightmap {
    raster: Raster,
    layout: Layout,
    /// Whether columns, and rows, are stored in reverse.
    is_reversed: [bool; 2],
    holes: Option<Survey>,
    report: Report,
    files: Vec<PathBuf>,
}

impl Heightmap {
    /// Reads a file, or a folder of adjoining SRTM or GeoTIFF tiles.
    ///
    /// # Errors
    ///
    /// If it is missing, damaged, too large or of a kind that cannot be read. The error names the file and a remedy.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            options.check()?;
            if path.is_dir() {
                let (decoded, files) = crate::mosaic::read(path, options)?;
                return Ok(Self { files, ..Self::new(decoded, Format::Tiles, options)? });
            }
            let projection =
                ["prj", "PRJ"].map(|extension| path.with_extension(extension)).into_iter().find(|path| path.is_file());
            let text = projection.as_ref().and_then(|path| std::fs::read(path).ok());
            let map = Self::from_input(&Source::open(path)?, path, text.as_deref(), options)?;
            Ok(Self { files: projection.into_iter().chain([path.into()]).collect(), ..map })
        };
        read().map_err(|error: Error| error.in_file(path))
    }

    /// Reads a file's bytes. Its `name` matters only for RAW and SRTM, which have no header.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let read =
            options.check().and_then(|()| Self::from_input(&Source::from_bytes(bytes), name.as_ref(), None, options));
        read.map_err(|error| error.in_file(name))
    }

    /// What was read, what was assumed, and what looks wrong.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The files that it was read from.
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

    fn from_input(source: &Source, name: &Path, projection: Option<&[u8]>, options: &Options) -> Result<Self, Error> {
        let format = detect(source, name, options)?;
        let mut decoded = decode(source, name, format, options)?;
        if let (Some(text), Some(placing)) =
            (projection, decoded.placing.as_mut().filter(|placing| placing.system == System::Unknown))
        {
            let unit;
            (placing.system, unit) = crate::geo::parse_projection(&crate::decode_text(text));
            if let Meaning::Elevation { unit: stated @ None, .. } = &mut decoded.meaning {
                *stated = unit;
            }
        }
        Self::new(decoded, format, options)
    }

    fn new(decoded: Decoded, format: Format, options: &Options) -> Result<Self, Error> {
        let Decoded { mut raster, meaning, mut placing, mut assumptions, mut warnings } = decoded;
        let [columns, rows] = raster.size();
        let cell_size = match (options.cell_size, &mut placing) {
            (Some(size), _) => size,
            (None, Some(placing)) => {
                placing.resolve(options.map_unit, &mut assumptions, &mut warnings);
                placing.cell_size(rows)
            }
            (None, None) => {
                assumptions.push(Assumption::CellSize);
                [1.0; 2]
            }
        };
        let layout = Layout::new(columns, rows, cell_size)?;

        let mut survey = Survey::of(&raster, f32::MIN)?;
        let is_unscaled =
            !matches!(meaning, Meaning::Elevation { scale, .. } if scale != 1.0) && options.height_range.is_none();
        if is_unscaled && USUAL_VOIDS.contains(&survey.span[0]) {
            // Real ground that deep would have neighbours nearly as deep.
            let without = Survey::of(&raster, survey.span[0])?;
            if without.span[0] - survey.span[0] > 1000.0 {
                warnings.push(Warning::UndeclaredVoid(survey.span[0]));
                survey = without;
            }
        }
        if survey.span[0] > survey.span[1] {
            return Err(Error::AllVoids);
        }

        let mut report = Report {
            format,
            height_span: [0.0; 2],
            scaling: Scaling::default(),
            voids: survey.voids(),
            has_elevations: true,
            assumptions,
            warnings,
        };
        let (scale, offset) = to_metres(meaning, survey.span, layout, options, &mut report);
        report.scaling = Scaling { scale, offset };
        if report.assumptions.contains(&Assumption::HeightsInMetres)
            && placing.is_some_and(|placing| matches!(placing.system, System::Projected(unit) if unit < 0.5))
        {
            report.warnings.push(Warning::FeetOnMap);
        }
        let [a, b] = survey.span.map(|value| report.scaling.metres(value));
        report.height_span = [a.min(b), a.max(b)];
        if let Some(&height) = report.height_span.iter().find(|height| height.is_nan() || height.abs() > 1e6) {
            return Err(report.warnings.iter().find(|warning| matches!(warning, Warning::ByteOrder(_))).map_or(
                upland_heightfield::Error::Height(height).into(),
                |warning| Error::Unsupported {
                    what: format!("a height of {height:e} m"),
                    remedy: crate::raw::remedy(warning),
                },
            ));
        }
        match options.voids {
            Some(Voids::Sea) if scale != 0.0 => survey.set_voids(&mut raster, (-offset / scale) as f32)?,
            _ => survey.fill(&mut raster)?,
        }
        let holes = (options.voids == Some(Voids::Holes) && report.voids > 0).then_some(survey);
        let step = placing.map_or([1.0, -1.0], |placing| placing.step);
        let is_reversed = [step[0] < 0.0, (step[1] > 0.0) != options.flip_rows];
        Ok(Self { raster, layout, is_reversed, holes, report, files: Vec::new() })
    }

    /// Where a run of `count` samples from `at` begins in the raster.
    fn stored(&self, axis: usize, at: u32, count: u32) -> u32 {
        if self.is_reversed[axis] { self.raster.size()[axis].wrapping_sub(at).wrapping_sub(count) } else { at }
    }
}

/// The scale and offset that turn stored values into metres.
fn to_metres(meaning: Meaning, span: [f32; 2], layout: Layout, options: &Options, report: &mut Report) -> (f64, f64) {
    let are_fractions = options.height_range.is_some() || options.height_unit.is_none();
    let (least, full) = match meaning {
        Meaning::Unsigned { full } if are_fractions => (0.0, full),
        Meaning::Signed { full } if options.height_range.is_some() => (-(full + 1.0) / 2.0, full),
        Meaning::Float if are_fractions && span[0] >= -0.25 && span[1] <= 1.25 => (0.0, 1.0),
        _ => {
            let (scale, offset, stated) = if let Meaning::Elevation { scale, offset, unit } = meaning {
                (scale, offset, unit)
            } else {
                (1.0, 0.0, None)
            };
            let unit = options.height_unit.map(|unit| unit.metres()).or(stated);
            report.assumptions.extend(unit.is_none().then_some(Assumption::HeightsInMetres));
            report.warnings.extend(options.height_range.map(|_| Warning::RangeIgnored));
            return (scale * unit.unwrap_or(1.0), offset * unit.unwrap_or(1.0));
        }
    };
    report.has_elevations = false;
    let [low, high] = options.height_range.unwrap_or_else(|| {
        let relief = (layout.extent()[0].max(layout.extent()[1]) * DEFAULT_RELIEF).min(4000.0);
        let range = [0.0, if relief > 5.0 { relief.round() } else { relief }];
        report.assumptions.push(Assumption::HeightRange(range));
        range
    });
    let scale = (high - low) / full;
    report.warnings.extend((full == 255.0 && scale > 0.05).then_some(Warning::Steps { metres: scale }));
    (scale, low - least * scale)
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
        f.debug_struct("Heightmap").field("layout", &self.layout).field("report", &self.report).finish_non_exhaustive()
    }
}
