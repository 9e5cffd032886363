//! Samples with no header, as Unity, World Machine and Gaea write them.

use std::io::Read;
use std::path::Path;

use crate::detect::extension;
use crate::grid::decoded::{Decoded, Meaning};
use crate::grid::raster::Raster;
use crate::{Assumption, Error, Options, RawType, Source, Warning};

impl RawType {
    fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::F32Le | Self::F32Be => 4,
            _ => 2,
        }
    }

    fn swapped(self) -> Self {
        match self {
            Self::U8 => Self::U8,
            Self::U16Le => Self::U16Be,
            Self::U16Be => Self::U16Le,
            Self::I16Le => Self::I16Be,
            Self::I16Be => Self::I16Le,
            Self::F32Le => Self::F32Be,
            Self::F32Be => Self::F32Le,
        }
    }

    pub(crate) fn decode(self, bytes: &[u8], out: &mut Vec<f32>) {
        out.clear();
        let (pairs, quads) = (bytes.as_chunks::<2>().0.iter().copied(), bytes.as_chunks::<4>().0.iter().copied());
        match self {
            Self::U8 => out.extend(bytes.iter().copied().map(f32::from)),
            Self::U16Le => out.extend(pairs.map(u16::from_le_bytes).map(f32::from)),
            Self::U16Be => out.extend(pairs.map(u16::from_be_bytes).map(f32::from)),
            Self::I16Le => out.extend(pairs.map(i16::from_le_bytes).map(f32::from)),
            Self::I16Be => out.extend(pairs.map(i16::from_be_bytes).map(f32::from)),
            Self::F32Le => out.extend(quads.map(f32::from_le_bytes)),
            Self::F32Be => out.extend(quads.map(f32::from_be_bytes)),
        }
    }
}

/// Whether the options describe every byte of the file, which leaves no room for a header.
pub(crate) fn fits_exactly(bytes: u64, options: &Options) -> bool {
    let described = options.raw_size.zip(options.raw_type);
    described.is_some_and(|([columns, rows], kind)| {
        u128::from(columns) * u128::from(rows) * u128::from(kind.bytes()) == bytes.into()
    })
}

pub(crate) fn read(source: &Source, name: &Path, options: &Options) -> Result<Decoded, Error> {
    let (size, kind) = layout(source.length(), name, options)?;
    let mut raster = Raster::for_map(size[0], size[1])?;
    let (mut reader, mut bytes, mut line) = (source.reader(), vec![0; (size[0] * kind.bytes()) as usize], Vec::new());
    let mut jumps = [0.0; 2];
    for row in 0..size[1] {
        reader.read_exact(&mut bytes)?;
        for (total, kind) in jumps.iter_mut().zip([kind, kind.swapped()]).filter(|_| row % (size[1] / 16 + 1) == 0) {
            kind.decode(&bytes, &mut line);
            *total += roughness(&line);
        }
        kind.decode(&bytes, &mut line);
        raster.write(0, row as u32, &line)?;
    }
    let meaning = match kind {
        RawType::U8 => Meaning::Unsigned { full: 255.0 },
        RawType::U16Le | RawType::U16Be => Meaning::Unsigned { full: 65535.0 },
        RawType::I16Le | RawType::I16Be => Meaning::Signed { full: 65535.0 },
        RawType::F32Le | RawType::F32Be => Meaning::Float,
    };
    let mut decoded = Decoded::new(raster, meaning);
    decoded.warnings.extend((jumps[0] > 2.0 * jumps[1]).then_some(Warning::ByteOrder(kind.swapped())));
    decoded
        .assumptions
        .extend(options.raw_size.is_none().then_some(Assumption::RawLayout { side: size[0] as u32, kind }));
    Ok(decoded)
}

pub(crate) fn remedy(warning: &Warning) -> &'static str {
    if *warning == Warning::ByteOrder(RawType::F32Be) { "try --raw-type f32be" } else { "try --raw-type f32le" }
}

/// How unlike ground a row is: its steps, with absurd values counting as large ones.
pub(super) fn roughness(line: &[f32]) -> f64 {
    let is_absurd = |value: f32| value != 0.0 && !(1e-12..1e7).contains(&value.abs());
    line.windows(2)
        .map(|pair| if is_absurd(pair[0]) || is_absurd(pair[1]) { 1e7 } else { f64::from((pair[1] - pair[0]).abs()) })
        .sum()
}

fn layout(bytes: u64, name: &Path, options: &Options) -> Result<([u64; 2], RawType), Error> {
    let usual: &[RawType] = match &*extension(name) {
        "r8" => &[RawType::U8],
        "r16" => &[RawType::U16Le],
        "r32" | "f32" => &[RawType::F32Le],
        _ => &[RawType::U16Le, RawType::F32Le, RawType::U8],
    };
    let kinds = options.raw_type.as_ref().map_or(usual, std::slice::from_ref);
    let size_as =
        |kind: RawType| options.raw_size.map_or([(bytes / kind.bytes()).isqrt(); 2], |size| size.map(u64::from));
    let mut fitting = kinds
        .iter()
        .map(|&kind| (size_as(kind), kind))
        .filter(|([columns, rows], kind)| (columns * rows).checked_mul(kind.bytes()) == Some(bytes));
    let expected = match (fitting.next(), fitting.next(), options.raw_size) {
        (Some(layout), None, _) => return Ok(layout),
        (Some(([floats, _], _)), Some(([small, _], _)), _) => {
            format!("surely {floats} x {floats} floats, or {small} x {small} bytes")
        }
        (None, _, Some([columns, rows])) => format!("{columns} x {rows} samples of {} bits", kinds[0].bytes() * 8),
        (None, _, None) => format!("a square of {}-bit samples", kinds[0].bytes() * 8),
    };
    Err(Error::RawSize { bytes, expected })
}
