//! ENVI's header: lines of `key = value`, where a value in braces may run over several.

use super::layout::{ByteOrder, Entries, Entry, Interleave, Layout, Number};
use crate::Error;
use crate::geo::metadata::{Metadata, Placing, Scaling};
use crate::geo::proj::Datum;
use crate::geo::system::{CoordinateSystem, Projection};
use crate::geo::units::length_named;
use crate::text::fields::lines;

/// Each code of `data type`, with its kind of number and its bytes.
const DATA_TYPES: [(&str, (Number, u64)); 9] = [
    ("1", (Number::Unsigned, 1)),
    ("2", (Number::Signed, 2)),
    ("3", (Number::Signed, 4)),
    ("4", (Number::Float, 4)),
    ("5", (Number::Float, 8)),
    ("12", (Number::Unsigned, 2)),
    ("13", (Number::Unsigned, 4)),
    ("14", (Number::Signed, 8)),
    ("15", (Number::Unsigned, 8)),
];

pub(super) fn is_envi(text: &str) -> bool {
    lines(text).any(|(_, line)| line.trim().eq_ignore_ascii_case("ENVI"))
}

pub(super) fn parse(text: &str) -> Result<Layout, Error> {
    let statements = statements(text);
    let entries = statements.iter().filter_map(|(line, statement)| {
        let (key, value) = statement.split_once('=')?;
        let key = key.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        Some(Entry { line: *line, key, value: value.trim().trim_matches(['{', '}']).trim() })
    });
    let entries = Entries(entries.collect());
    let size = entries.size("samples", "lines")?;
    let bands = entries.whole("bands", 1, 4096)?.unwrap_or(1);
    let start = entries.whole("header offset", 0, u32::MAX)?.unwrap_or(0);
    let (number, bytes) = entries.choice(&["data type"], &DATA_TYPES)?.ok_or_else(|| entries.missing("`data type`"))?;
    let interleave = entries.choice(&["interleave"], &Interleave::NAMES)?.unwrap_or(Interleave::Sequential);
    let (pixel_stride, row_stride) = interleave.strides(bytes, size[0], bands);

    let first_listed = |key| {
        let first = |entry: &Entry| entry.value.split(',').next()?.trim().parse().ok();
        entries.find(&[key]).map(|entry| first(entry).ok_or_else(|| entry.wrong("a list of numbers"))).transpose()
    };
    let mut metadata = entries.find(&["map info"]).map(map_info).transpose()?.unwrap_or_default();
    if let Some(entry) = entries.find(&["coordinate system string"]) {
        metadata = Metadata::from_definition(entry.value).or(metadata);
    }
    metadata.scaling = Scaling::stated(first_listed("data gain values")?, first_listed("data offset values")?);
    Ok(Layout {
        size,
        number,
        bytes,
        byte_order: entries.choice(&["byte order"], &[("0", ByteOrder::Little), ("1", ByteOrder::Big)])?,
        start,
        pixel_stride,
        row_stride,
        total_length: start + u64::from(size[0]) * u64::from(size[1]) * bands * bytes,
        nodata: entries.number(&["data ignore value"])?,
        metadata,
    })
}

/// The lines with their numbers, each joined to those that its braces take in.
fn statements(text: &str) -> Vec<(usize, String)> {
    let mut statements: Vec<(usize, String)> = Vec::new();
    let mut is_open = false;
    for (number, line) in lines(text).filter(|(_, line)| !line.starts_with(';')) {
        match statements.last_mut().filter(|_| is_open) {
            Some((_, statement)) => statement.push_str(line),
            None => statements.push((number, line.into())),
        }
        is_open = (is_open || line.contains('{')) && !line.contains('}');
    }
    statements
}

/// A projection's name; a column and row, from 1 at the outer corner; the position there; the cell; and perhaps
/// units, and degrees of anticlockwise rotation.
fn map_info(entry: &Entry) -> Result<Metadata, Error> {
    let wrong = || entry.wrong("a name, and then six numbers for a pixel, its position and its size");
    let fields: Vec<String> = entry.value.split(',').map(|field| field.trim().to_lowercase()).collect();
    let numbers: Vec<f64> = fields.iter().skip(1).take(6).filter_map(|field| field.parse().ok()).collect();
    let [column, row, x, y, width, height] = numbers.try_into().map_err(|_| wrong())?;
    let named = |name| fields.iter().find_map(|field| Some(field.strip_prefix(name)?.trim_start_matches([' ', '='])));
    let (sin, cos) = match named("rotation").map_or(Ok(0.0), str::parse::<f64>).map_err(|_| wrong())? {
        // GDAL writes this for a grid with south first, whose columns still run east.
        180.0 | -180.0 => (0.0, -1.0),
        degrees => libm::sincos(degrees.to_radians()),
    };
    let across = if cos == -1.0 { [width, 0.0] } else { [width * cos, width * sin] };
    let placing =
        Placing::new([x, y], [column - 1.5, row - 1.5], across, [height * sin, -height * cos]).ok_or_else(wrong)?;
    let unit = named("units");
    let projected = |metres| CoordinateSystem::projected(metres, Projection::default());
    let mut system = match (&*fields[0], unit) {
        (_, Some("seconds")) => Some(CoordinateSystem::geographic(1.0 / 3600.0)),
        ("geographic lat/lon", _) => Some(CoordinateSystem::geographic(1.0)),
        ("utm", None) => Some(projected(1.0)),
        _ => unit.and_then(length_named).map(projected),
    };
    if let (Some(system), [name, _, _, _, _, _, _, zone, hemisphere, rest @ ..]) = (&mut system, &fields[..])
        && name == "utm"
    {
        let datum = rest.first().and_then(|name| Datum::named(&name.replace("america", "american")));
        system.proj =
            zone.parse().ok().map(|zone| datum.unwrap_or_else(Datum::wgs_84).utm(zone, hemisphere.starts_with('s')));
    }
    Ok(Metadata { placing: Some(placing), system, ..Metadata::default() })
}
