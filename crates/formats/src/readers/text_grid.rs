//! Grids as text: ESRI ASCII, lists of x, y and z, and plain matrices.

use std::iter::Peekable;

use crate::error::require_room;
use crate::geo::metadata::{Metadata, Placing};
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::grid::raster::Raster;
use crate::text::fields::{Numbers, Separator, at_line, decode_text, is_empty, key_and_value, lines, means_void};
use crate::{Column, Error, Format, Source, TableReader};

/// Bytes. Text is read whole.
const MAX_LENGTH: u64 = 2 << 30;

/// Bytes in which an ESRI grid's header must end.
const MAX_HEADER: u64 = 1 << 16;

fn placed(placing: Placing) -> Metadata {
    Metadata { placing: Some(placing), ..Metadata::default() }
}

pub(super) fn read(source: &Source, format: Format) -> Result<Decoded, Error> {
    if source.length() > MAX_LENGTH {
        return Err(Error::Unsupported {
            what: "a text grid of over 2 GiB".into(),
            remedy: "convert it with `gdal_translate IN OUT.tif`",
        });
    }
    let bytes = source.read_range(0, source.length())?;
    let text = decode_text(&bytes);
    if format == Format::EsriAscii {
        return read_esri(&text);
    }
    let mut rows = lines(&text).filter(|(_, line)| !is_empty(line));
    let (first, line) = rows.clone().take(50).find(|(_, line)| is_numbers(line)).ok_or(Error::Unrecognised)?;
    let has_names = lines(&text).take(first).any(|(_, line)| {
        let mut reader = TableReader::new(POINT_COLUMNS);
        matches!(reader.read(line), Ok(None)) && !is_empty(line) && reader.finish().is_ok()
    });
    let separator = Separator::of(line);
    let has_header = lines(&text).take(first - 1).any(|(_, title)| separator.split(title).count() == 2);
    if has_header && separator.split(line).count() == 2 {
        return Err(at_line(first)("there are two columns, but points need three: give x,y,z".into()));
    }
    if has_names || (separator.split(line).filter(|field| !field.is_empty()).count() == 3 && rows.nth(3).is_some()) {
        read_points(&text)
    } else {
        read_matrix(lines(&text).skip(first - 1).filter(|(_, line)| !is_empty(line)), separator, text.len())
    }
}

fn is_numbers(line: &str) -> bool {
    let fields = || Separator::of(line).split(line).filter(|field| !field.is_empty());
    let numbers = fields().filter(|field| height(&mut Numbers::default(), field).is_ok()).count();
    numbers >= 2 && numbers * 2 > fields().count()
}

/// NaN for any of the ways to write that there is none.
#[inline]
fn height(numbers: &mut Numbers, field: &str) -> Result<f64, String> {
    numbers.parse(field).or_else(|problem| if means_void(field) { Ok(f64::NAN) } else { Err(problem) })
}

#[derive(Default)]
struct EsriHeader {
    size: [Option<f64>; 2],
    /// The lower left, and how many cells from there to the first sample.
    corner: [(f64, f64); 2],
    cell: [Option<f64>; 2],
    nodata: Option<f64>,
}

impl EsriHeader {
    /// Returns false at the first line of values.
    fn read(&mut self, line: &str) -> Result<bool, String> {
        let (key, value) = key_and_value(line);
        let number = || Numbers::default().parse(value);
        match &*key.to_lowercase() {
            "ncols" => self.size[0] = Some(number()?),
            "nrows" => self.size[1] = Some(number()?),
            "xllcorner" => self.corner[0] = (number()?, 0.5),
            "yllcorner" => self.corner[1] = (number()?, 0.5),
            "xllcenter" | "xllcentre" => self.corner[0] = (number()?, 0.0),
            "yllcenter" | "yllcentre" => self.corner[1] = (number()?, 0.0),
            "cellsize" => self.cell = [Some(number()?); 2],
            "dx" => self.cell[0] = Some(number()?),
            "dy" => self.cell[1] = Some(number()?),
            "nodata_value" | "nodata" => self.nodata = Some(height(&mut Numbers::default(), value)?),
            // A title comes before the header.
            _ if self.size == [None; 2] => {}
            "" | "nan" | "inf" | "null" | "na" => return Ok(false),
            _ => {
                return Err(format!(
                    "`{key}` is not a header of an ESRI grid: use ncols, nrows, xllcorner, yllcorner, cellsize and NODATA_value"
                ));
            }
        }
        Ok(true)
    }
}

/// An ESRI grid's header, checked.
struct EsriGrid {
    size: [u64; 2],
    placing: Placing,
    nodata: Option<f64>,
    /// The number of the line after it.
    end: usize,
}

pub(super) fn esri_header(source: &Source) -> Result<Header, Error> {
    let bytes = source.read_range(0, source.length().min(MAX_HEADER))?;
    let text = decode_text(&bytes);
    let grid = read_esri_header(&mut lines(&text).filter(|(_, line)| !is_empty(line)).peekable())?;
    require_room(grid.size, source.length(), 0.5)?;
    Ok(Header { size: grid.size.map(|side| side as u32), metadata: placed(grid.placing) })
}

/// Takes its lines from `rows`.
fn read_esri_header<'a>(rows: &mut Peekable<impl Iterator<Item = (usize, &'a str)>>) -> Result<EsriGrid, Error> {
    let mut header = EsriHeader::default();
    let mut last = 1;
    while let Some(&(number, line)) = rows.peek() {
        last = number;
        if !header.read(line).map_err(at_line(number))? {
            break;
        }
        rows.next();
    }
    let require = |value: Option<f64>, name: &str| {
        value
            .filter(|value| *value > 0.0 && value.is_finite())
            .ok_or_else(|| at_line(last)(format!("the header needs `{name}`, with a number over 0")))
    };
    let whole = |axis: usize| header.size[axis].filter(|count| count.fract() == 0.0);
    let size = [require(whole(0), "ncols")? as u64, require(whole(1), "nrows")? as u64];
    let cell = [require(header.cell[0], "cellsize")?, require(header.cell[1], "cellsize")?];
    let [west, south] = [0, 1].map(|axis| header.corner[axis].0 + header.corner[axis].1 * cell[axis]);
    let placing = Placing::upright([west, south + cell[1] * (size[1] - 1) as f64], [cell[0], -cell[1]]);
    Ok(EsriGrid { size, placing, nodata: header.nodata, end: last })
}

fn read_esri(text: &str) -> Result<Decoded, Error> {
    let mut rows = lines(text).filter(|(_, line)| !is_empty(line)).peekable();
    let EsriGrid { size, placing, nodata, end: mut last } = read_esri_header(&mut rows)?;
    require_room(size, text.len() as u64, 0.5)?;
    let (mut raster, mut numbers, mut line_values) =
        (Raster::for_map(size[0], size[1])?, Numbers::default(), Vec::new());

    // Rows may be wrapped over several lines, so lines are compared with `ncols` only when there is one for each row.
    let separator = rows
        .peek()
        .map(|(_, line)| Separator::of(line))
        .filter(|&mark| mark != Separator::Mark(b'\t'))
        .unwrap_or(Separator::Space);
    let (mut total, mut line_count, mut odd_line, void) = (0, 0, None, nodata.map_or(f32::NAN, |value| value as f32));
    for (number, line) in rows {
        let before = total;
        for field in separator.split(line).filter(|field| !field.is_empty()) {
            let value = height(&mut numbers, field).map_err(at_line(number))? as f32;
            line_values.push(if value == void { f32::NAN } else { value });
            total += 1;
            if line_values.len() as u64 == size[0] {
                (total <= size[0] * size[1])
                    .then(|| raster.write(0, (total / size[0] - 1) as u32, &line_values))
                    .transpose()?;
                line_values.clear();
            }
        }
        (line_count, last) = (line_count + 1, number);
        odd_line = odd_line.or((total - before != size[0]).then_some((number, total - before)));
    }
    if let Some((number, count)) = odd_line.filter(|_| line_count == size[1]) {
        return Err(at_line(number)(format!(
            "the row has {count} values, but ncols is {}: mend it, or export the grid again",
            size[0]
        )));
    }
    if total != size[0] * size[1] {
        return Err(at_line(last)(format!(
            "there are {total} values, but the header gives {} x {}: export the grid again",
            size[0], size[1]
        )));
    }
    Ok(Decoded { metadata: placed(placing), ..Decoded::new(raster, Meaning::Elevation) })
}

fn read_matrix<'a>(
    rows: impl Iterator<Item = (usize, &'a str)> + Clone,
    separator: Separator,
    bytes: usize,
) -> Result<Decoded, Error> {
    // A separator may end every line.
    let is_ended = rows.clone().all(|(_, line)| separator.split(line).last() == Some(""));
    let columns = rows.clone().next().map_or(0, |(_, line)| separator.split(line).count() - usize::from(is_ended));
    let size = [columns as u64, rows.clone().count() as u64];
    let (mut raster, mut numbers, mut values) = (Raster::for_map(size[0], size[1])?, Numbers::default(), Vec::new());
    require_room(size, bytes as u64, 1.0)?;
    for (row, (number, line)) in (0..).zip(rows) {
        values.clear();
        for field in separator.split(line) {
            values.push(height(&mut numbers, field).map_err(at_line(number))? as f32);
        }
        if values.len() - usize::from(is_ended) != columns {
            let problem = format!(
                "the row has {} values, but the first has {columns}: make them equal",
                values.len() - usize::from(is_ended)
            );
            return Err(at_line(number)(problem));
        }
        raster.write(0, row, &values[..columns])?;
    }
    Ok(Decoded::new(raster, Meaning::Float))
}

const POINT_COLUMNS: [Column; 3] = [
    Column::required(&["x", "easting", "east", "e", "lon", "long", "longitude"]),
    Column::required(&["y", "northing", "north", "n", "lat", "latitude"]),
    Column::required(&["z", "height", "elevation", "elev", "altitude", "alt", "h", "value"]),
];

fn read_points(text: &str) -> Result<Decoded, Error> {
    let (mut reader, mut points) = (TableReader::new(POINT_COLUMNS).with_voids_in(2), Vec::new());
    for (_, line) in lines(text) {
        points.extend(reader.read(line)?);
    }
    reader.finish()?;
    let scattered = || Error::Scattered(points.len());
    let [x, y] = [0, 1].map(|axis| Axis::through(points.iter().map(|point| point[axis])));
    let (x, y) = x.zip(y).filter(|(x, y)| x.count * y.count <= 8.0 * points.len() as f64).ok_or_else(scattered)?;
    let mut raster = Raster::for_map(x.count as u64, y.count as u64)?;
    raster.fill_with_voids()?;
    for &[east, north, height] in &points {
        let (column, row) = x.index(east).zip(y.index(north)).ok_or_else(scattered)?;
        raster.write(column, row, &[height as f32])?;
    }
    let placing = Placing::upright([x.first, y.first], [x.step, y.step]);
    Ok(Decoded { metadata: placed(placing), ..Decoded::new(raster, Meaning::Elevation) })
}

/// Evenly spaced positions.
struct Axis {
    first: f64,
    step: f64,
    count: f64,
}

impl Axis {
    fn through(positions: impl Iterator<Item = f64>) -> Option<Self> {
        let distinct: std::collections::HashSet<u64> = positions.map(|at| (at + 0.0).to_bits()).collect();
        let mut distinct: Vec<f64> = distinct.into_iter().map(f64::from_bits).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        let (first, length) = (*distinct.first()?, distinct.last()? - distinct.first()?);
        let mut gaps: Vec<f64> =
            distinct.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > length * 1e-6).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        // Positions are rounded, and whole rows may be missing, so the usual gap only counts the steps.
        let usual = *gaps.get(gaps.len().saturating_sub(1) / 2)?;
        let steps: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
        Some(Self { first, step: length / steps, count: steps + 1.0 })
    }

    fn index(&self, position: f64) -> Option<u32> {
        let steps = (position - self.first) / self.step;
        ((steps - steps.round()).abs() < 0.1).then_some(steps.round() as u32)
    }
}
