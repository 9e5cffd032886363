//! SRTM tiles: a degree square of big-endian metres, placed by its name.

use std::io::Read;
use std::path::Path;

use crate::geo::metadata::{Metadata, Placing};
use crate::geo::system::CoordinateSystem;
use crate::geo::vertical::Vertical;
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::grid::raster::Raster;
use crate::{Error, Format, RawType, Source, Warning};

/// Columns and rows: 3 and 1 arc-seconds, and 2 by 1 as in the far north.
const SIZES: [[u32; 2]; 3] = [[1201, 1201], [3601, 3601], [1801, 3601]];

const VOID: f32 = -32768.0;

/// Its EPSG code.
const WGS_84: u16 = 4326;

/// Calls `use_tile` with the samples' bytes, their size, and the south-west corner if the name gives it.
fn with_tile<T>(
    source: &Source,
    name: &Path,
    format: Format,
    use_tile: impl FnOnce(&mut dyn Read, [u32; 2], Option<[f64; 2]>) -> Result<T, Error>,
) -> Result<T, Error> {
    let size = |bytes: u64| {
        let found = SIZES.into_iter().find(|[columns, rows]| u64::from(columns * rows * 2) == bytes);
        found.ok_or_else(|| {
            Error::damaged(format, format!("{bytes} bytes are neither 1201 x 1201 nor 3601 x 3601 samples"))
        })
    };
    if format == Format::Hgt {
        return use_tile(&mut source.reader(), size(source.length())?, corner(name));
    }
    let failed = |error| Error::damaged(format, error);
    let mut archive = zip::ZipArchive::new(source.reader()).map_err(failed)?;
    let mut tiles = Vec::new();
    for at in 0..archive.len() {
        let path =
            archive.by_index_raw(at).map_err(failed)?.enclosed_name().filter(|path| !path.starts_with("__MACOSX"));
        tiles.extend(path.filter(|path| crate::detect::extension(path) == "hgt").map(|path| (at, path)));
    }
    let [(at, path)] = &tiles[..] else {
        return Err(Error::Unsupported {
            what: format!("a zip archive with {} SRTM tiles", tiles.len()),
            remedy: "unpack it, and open the heightmap or the folder",
        });
    };
    let mut tile = archive.by_index(*at).map_err(failed)?;
    let size = size(tile.size())?;
    use_tile(&mut tile, size, corner(path).or(corner(name)))
}

/// From a name such as `N46W122.hgt`, with anything before or after.
fn corner(name: &Path) -> Option<[f64; 2]> {
    let name = name.file_name()?.to_string_lossy().to_uppercase().replace('_', "");
    let degrees = |text: &[u8], [positive, negative]: [u8; 2]| {
        let value = text[1..]
            .iter()
            .try_fold(0.0, |total, digit| digit.is_ascii_digit().then(|| total * 10.0 + f64::from(digit - b'0')))?;
        (text[0] == positive || text[0] == negative).then_some(if text[0] == positive { value } else { -value })
    };
    name.as_bytes().windows(7).find_map(|text| {
        Some([degrees(&text[3..], *b"EW")?, degrees(&text[..3], *b"NS").filter(|south| (-90.0..90.0).contains(south))?])
    })
}

fn metadata(size: [u32; 2], corner: Option<[f64; 2]>) -> Metadata {
    let [x, y] = size.map(|side| f64::from(side - 1).recip());
    Metadata {
        placing: corner.map(|[west, south]| Placing::upright([west, south + 1.0], [x, -y])),
        system: Some(CoordinateSystem { epsg: Some(WGS_84), ..CoordinateSystem::geographic(1.0) }),
        vertical: Vertical::METRES,
        ..Metadata::default()
    }
}

pub(super) fn header(source: &Source, name: &Path, format: Format) -> Result<Header, Error> {
    with_tile(source, name, format, |_, size, corner| Ok(Header { size, metadata: metadata(size, corner) }))
}

pub(super) fn read(source: &Source, name: &Path, format: Format) -> Result<Decoded, Error> {
    with_tile(source, name, format, |reader, size, corner| {
        let (mut raster, mut bytes, mut line) = (Raster::new(size)?, vec![0; 2 * size[0] as usize], Vec::new());
        for row in 0..size[1] {
            reader.read_exact(&mut bytes).map_err(|error| Error::damaged(format, error))?;
            RawType::I16Be.decode(&bytes, &mut line);
            line.iter_mut().for_each(|value| *value = if *value == VOID { f32::NAN } else { *value });
            raster.write(0, row, &line)?;
        }
        // An archive checks its sum at the end.
        reader.read(&mut [0]).map(drop).map_err(|error| Error::damaged(format, error))?;
        Ok(Decoded {
            metadata: metadata(size, corner.or(Some([0.0, -0.5]))),
            warnings: corner.is_none().then_some(Warning::UnknownLatitude).into_iter().collect(),
            ..Decoded::new(raster, Meaning::Elevation)
        })
    })
}
