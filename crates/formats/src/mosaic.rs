//! A folder of adjoining tiles as one map. Only one tile is in memory at a time.

use std::path::{Path, PathBuf};

use crate::decode::decode;
use crate::decode::{Decoded, Meaning};
use crate::detect::{detect, extension};
use crate::geo::Placing;
use crate::grid::raster::Raster;
use crate::{Error, Format, Options, Source};

/// Cells by which a tile may be off the grid.
const TOLERANCE: f64 = 0.05;

struct Tile {
    path: PathBuf,
    size: [u32; 2],
    placing: Placing,
}

impl Tile {
    fn open(path: PathBuf, options: &Options) -> Result<Self, Error> {
        let source = Source::open(&path)?;
        let format: Format = detect(&source, &path, options)?;
        let extent: Result<([u32; 2], Option<Placing>), _> = match format {
            #[cfg(feature = "tiff")]
            Format::Tiff => crate::tiff::extent(&source),
            #[cfg(feature = "hgt")]
            Format::Hgt | Format::ZippedHgt => crate::hgt::extent(&source, &path, format),
            _ => Err(Error::Mosaic(format!("a {format} cannot be a tile"))),
        };
        let (size, placing) = extent?;
        Ok(Self { path, size, placing: placing.ok_or_else(|| Error::Mosaic("one has no map position".into()))? })
    }

    /// Its first and last stored sample along an axis, in cells of `grid`.
    fn span(&self, grid: &Placing, axis: usize) -> [f64; 2] {
        let cells = |sample: u32| {
            (self.placing.origin[axis] + self.placing.step[axis] * f64::from(sample) - grid.origin[axis])
                / grid.step[axis]
        };
        [cells(0), cells(self.size[axis].max(1) - 1)]
    }

    fn fits(&self, grid: &Placing) -> bool {
        let is_on_grid = |axis: usize| {
            let [first, last] = self.span(grid, axis);
            let length = if axis == 0 { last - first } else { (last - first).abs() };
            (first - first.round()).abs() < TOLERANCE && (length + 1.0 - f64::from(self.size[axis])).abs() < TOLERANCE
        };
        self.placing.system == grid.system && is_on_grid(0) && is_on_grid(1)
    }
}

pub(crate) fn read(folder: &Path, options: &Options) -> Result<(Decoded, Vec<PathBuf>), Error> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
    paths.retain(|path| {
        matches!(&*extension(path), "hgt" | "zip" | "tif" | "tiff")
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    let tiles = paths
        .iter()
        .map(|path| Tile::open(path.clone(), options).map_err(|error| error.in_file(path)))
        .collect::<Result<Vec<_>, _>>()?;
    let Some(first) = tiles.first() else {
        return Err(Error::Unsupported {
            what: "a folder with no world.toml, .hgt or GeoTIFF file".into(),
            remedy: "name the heightmap itself",
        });
    };
    let mut grid = first.placing;
    if let Some(misfit) = tiles.iter().find(|tile| !tile.fits(&grid)) {
        return Err(Error::Mosaic(format!(
            "{} is on another grid than {}",
            misfit.path.display(),
            first.path.display()
        )));
    }
    let mut size = [0; 2];
    for (axis, size) in size.iter_mut().enumerate() {
        let ends = || tiles.iter().flat_map(|tile| tile.span(&grid, axis)).map(f64::round);
        let (low, high) = (ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max));
        *size = (high - low + 1.0) as u64;
        grid.origin[axis] += low * grid.step[axis];
    }
    let mut whole =
        Decoded { placing: Some(grid), ..Decoded::new(Raster::for_map(size[0], size[1])?, Meaning::METRES) };
    whole.raster.fill_with_voids()?;
    for tile in &tiles {
        paste(tile, &grid, options, &mut whole).map_err(|error| error.in_file(&tile.path))?;
    }
    Ok((whole, paths))
}

fn paste(tile: &Tile, grid: &Placing, options: &Options, whole: &mut Decoded) -> Result<(), Error> {
    let source = Source::open(&tile.path)?;
    let part = decode(&source, &tile.path, detect(&source, &tile.path, options)?, options)?;
    let Meaning::Elevation { scale, offset, unit } = part.meaning else {
        return Err(Error::Mosaic("one holds no elevations".into()));
    };
    // A unit in the options applies to the whole map, afterwards.
    let unit = unit.filter(|_| options.height_unit.is_none()).unwrap_or(1.0);
    let (column, [top, bottom]) = (tile.span(grid, 0)[0].round() as u32, tile.span(grid, 1).map(f64::round));
    let [mut line, mut under] = [(); 2].map(|()| vec![0.0; tile.size[0] as usize]);
    for at in 0..tile.size[1] {
        let row = (top + f64::from(at).copysign(bottom - top)) as u32;
        part.raster.read(0, at, &mut line)?;
        whole.raster.read(column, row, &mut under)?;
        for (under, &value) in under.iter_mut().zip(&line).filter(|(_, value)| value.is_finite()) {
            *under = ((f64::from(value) * scale + offset) * unit) as f32;
        }
        whole.raster.write(column, row, &under)?;
    }
    Ok(())
}
