//! Bare samples that a `.hdr` file describes: BIL, BIP, BSQ and FLT. Only the first band is read.
//!
//! The header is in `esri`'s form or in `envi`'s, and either gives a `layout`.

mod envi;
mod esri;
mod layout;

use std::path::Path;

use layout::{ByteOrder, Layout, Number};

use super::raw::roughness;
use crate::detect::extension;
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::grid::raster::Raster;
use crate::sidecars::read_text;
use crate::{Error, Format, Source, Warning};

/// Whether a file of this name holds nothing but samples, and so needs a header.
pub(super) fn needs_header(name: &Path) -> bool {
    matches!(&*extension(name), "bil" | "bip" | "bsq" | "flt")
}

/// Whether a `.hdr` file describes samples. Pictures of skies have that extension too.
pub(super) fn is_header(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| envi::is_envi(&text) || text.to_lowercase().contains("ncols"))
}

fn layout(source: &Source, name: &Path, header: &Path) -> Result<Layout, Error> {
    let text = read_text(header)?;
    let layout = if envi::is_envi(&text) { envi::parse(&text) } else { esri::parse(&text, name, source.length()) };
    let layout = layout.map_err(|error| error.in_file(header))?;
    let [columns, rows] = layout.size.map(u64::from);
    if layout.row_start(layout.size[1] - 1).saturating_add(layout.row_length()) > source.length() {
        return Err(Error::Overclaimed { columns, rows, bytes: source.length() });
    }
    // A few bytes may pad the end, but with more, the rows would be misread.
    if source.length() >= layout.total_length.saturating_add(layout.row_length()) {
        let cause = format!("it has {} bytes, but its .hdr file describes {}", source.length(), layout.total_length);
        return Err(Error::damaged(Format::Bands, cause));
    }
    Ok(layout)
}

pub(super) fn header(source: &Source, name: &Path, header: &Path) -> Result<Header, Error> {
    layout(source, name, header).map(|layout| Header { size: layout.size, metadata: layout.metadata })
}

pub(super) fn read(source: &Source, name: &Path, header: &Path) -> Result<Decoded, Error> {
    let layout = layout(source, name, header)?;
    let order = layout.byte_order.map_or_else(|| smoother_order(source, &layout), Ok)?;
    let mut raster = Raster::for_map(layout.size[0].into(), layout.size[1].into())?;
    let void = layout.nodata.map_or(f32::NAN, |value| value as f32);
    let full = (layout.bytes as f64 * 8.0).exp2() - 1.0;
    let mut uses_top_bit = false;
    for row in 0..layout.size[1] {
        let mut line = read_row(source, &layout, row, order)?;
        line.iter_mut().for_each(|value| *value = if *value == void { f32::NAN } else { *value });
        uses_top_bit |= line.iter().any(|&value| f64::from(value) > full / 2.0);
        raster.write(0, row, &line)?;
    }
    let meaning = match layout.number {
        Number::Unsigned | Number::Unstated => Meaning::Unsigned { full },
        Number::Signed => Meaning::Signed { full },
        Number::Float => Meaning::Float,
    };
    let mut decoded = Decoded { metadata: layout.metadata, ..Decoded::new(raster, meaning) };
    if layout.number == Number::Unstated && layout.bytes > 1 && uses_top_bit {
        decoded.warnings.push(Warning::UnstatedSign);
    }
    Ok(decoded)
}

fn read_row(source: &Source, layout: &Layout, row: u32, order: ByteOrder) -> Result<Vec<f32>, Error> {
    let bytes = source.read_range(layout.row_start(row), layout.row_length())?;
    let sample = |pixel: &[u8]| {
        let own = pixel[..layout.bytes as usize].iter();
        let join = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        let word = if order == ByteOrder::Big { own.fold(0, join) } else { own.rev().fold(0, join) };
        let spare_bits = 64 - 8 * layout.bytes;
        match layout.number {
            Number::Float if layout.bytes == 4 => f32::from_bits(word as u32),
            Number::Float => f64::from_bits(word) as f32,
            Number::Signed => ((word << spare_bits) as i64 >> spare_bits) as f32,
            Number::Unsigned | Number::Unstated => word as f32,
        }
    };
    Ok(bytes.chunks(layout.pixel_stride as usize).map(sample).collect())
}

/// A header that names no byte order means that of the machine which wrote it.
fn smoother_order(source: &Source, layout: &Layout) -> Result<ByteOrder, Error> {
    let total = |order| -> Result<f64, Error> {
        let rows = (0..layout.size[1]).step_by(layout.size[1] as usize / 64 + 1);
        rows.map(|row| Ok(roughness(&read_row(source, layout, row, order)?))).sum()
    };
    Ok(if total(ByteOrder::Big)? < total(ByteOrder::Little)? { ByteOrder::Big } else { ByteOrder::Little })
}
