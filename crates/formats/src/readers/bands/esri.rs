//! ESRI's two headers: that of BIL, BIP and BSQ files, and the shorter one of FLT files.

use std::path::Path;

use super::layout::{ByteOrder, Entries, Entry, Interleave, Layout, Number};
use crate::Error;
use crate::detect::extension;
use crate::geo::metadata::{Metadata, Placing};
use crate::text::fields::{is_empty, key_and_value, lines};

const BYTE_ORDERS: [(&str, ByteOrder); 6] = [
    ("I", ByteOrder::Little),
    ("L", ByteOrder::Little),
    ("LSBFIRST", ByteOrder::Little),
    ("M", ByteOrder::Big),
    ("B", ByteOrder::Big),
    ("MSBFIRST", ByteOrder::Big),
];

const PIXEL_TYPES: [(&str, Number); 4] = [
    ("SIGNEDINT", Number::Signed),
    ("UNSIGNEDINT", Number::Unsigned),
    ("FLOAT", Number::Float),
    ("FLOATINGPOINT", Number::Float),
];

/// `name` and `length` are those of the file of samples, and settle what the header leaves out.
pub(super) fn parse(text: &str, name: &Path, length: u64) -> Result<Layout, Error> {
    let entry = |(line, text)| {
        let (key, value) = key_and_value(text);
        Entry { line, key: key.to_lowercase(), value }
    };
    let entries = Entries(lines(text).filter(|(_, line)| !is_empty(line)).map(entry).collect());
    let size = entries.size("ncols", "nrows")?;
    let [columns, rows] = size.map(u64::from);
    let bands = entries.whole("nbands", 1, 4096)?.unwrap_or(1);
    let start = entries.whole("skipbytes", 0, u32::MAX)?.unwrap_or(0);
    let extension = extension(name);
    let nodata = entries.number(&["nodata", "nodata_value"])?;

    let stated_bytes = entries.choice(&["nbits"], &[("8", 1), ("16", 2), ("32", 4), ("64", 8)])?;
    let fitting_bytes = [2, 4, 8].into_iter().find(|bytes| start + columns * rows * bands * bytes == length);
    let bytes = stated_bytes.or(fitting_bytes).unwrap_or(if extension == "flt" { 4 } else { 1 });
    let number = match entries.choice(&["pixeltype"], &PIXEL_TYPES)? {
        Some(Number::Float) if bytes < 4 => return Err(entries.missing("`nbits` of 32 or 64, which floats need")),
        Some(number) => number,
        None if bytes >= 4 && (extension == "flt" || stated_bytes.is_none()) => Number::Float,
        None if nodata.is_some_and(|value| value < 0.0) && bytes > 1 => Number::Signed,
        None => Number::Unstated,
    };

    let by_name = Interleave::NAMES.iter().find(|(own, _)| *own == extension).map(|&(_, interleave)| interleave);
    let interleave = entries.choice(&["layout", "interleaving"], &Interleave::NAMES)?.or(by_name);
    let interleave = interleave.unwrap_or(Interleave::ByLine);
    let (pixel_stride, tight) = interleave.strides(bytes, size[0], bands);
    let padded = |key| entries.whole(key, 0, u32::MAX);
    let row_stride = match interleave {
        Interleave::ByLine => padded("totalrowbytes")?.or(padded("bandrowbytes")?.map(|band| band * bands)),
        Interleave::ByPixel => padded("totalrowbytes")?,
        Interleave::Sequential => padded("bandrowbytes")?,
    };
    let row_stride = row_stride.unwrap_or(0).max(tight);
    let planes = if interleave == Interleave::Sequential { bands } else { 1 };
    Ok(Layout {
        size,
        number,
        bytes,
        byte_order: entries.choice(&["byteorder"], &BYTE_ORDERS)?,
        start,
        pixel_stride,
        row_stride,
        total_length: start + planes * (row_stride * rows + padded("bandgapbytes")?.unwrap_or(0)),
        nodata,
        metadata: Metadata { placing: placing(&entries, size[1])?, ..Metadata::default() },
    })
}

/// `None` if the header gives neither a position nor a cell.
fn placing(entries: &Entries, rows: u32) -> Result<Option<Placing>, Error> {
    let last_row = f64::from(rows - 1);
    // Each way to give a position, with the column or row that it is of.
    let first_of = |ways: [(&str, f64); 3]| -> Result<Option<(f64, f64)>, Error> {
        let given = ways.map(|(key, at)| Ok(entries.number(&[key])?.map(|position| (position, at))));
        given.into_iter().find_map(Result::transpose).transpose()
    };
    let x = first_of([("ulxmap", 0.0), ("xllcorner", -0.5), ("xllcenter", 0.0)])?;
    let y = first_of([("ulymap", 0.0), ("yllcorner", last_row + 0.5), ("yllcenter", last_row)])?;
    let width = entries.number(&["xdim", "cellsize", "dx"])?;
    let height = entries.number(&["ydim", "cellsize", "dy"])?;
    let cell = match (width, height, x.or(y)) {
        (Some(width), Some(height), _) => [width, height],
        (None, None, None) => return Ok(None),
        (Some(_), None, _) => return Err(entries.missing("`ydim`")),
        _ => return Err(entries.missing("`xdim` or `cellsize`")),
    };
    let (x, column) = x.unwrap_or_default();
    let (y, row) = y.unwrap_or((0.0, last_row));
    let placing = Placing::north_up([x, y], [column, row], cell);
    placing.map(Some).ok_or_else(|| entries.missing("finite position with cells over 0"))
}
