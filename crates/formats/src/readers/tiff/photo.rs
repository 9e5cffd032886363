//! Aerial photos and masks, laid on a map by their own coordinates.

use ::tiff::ColorType;
use ::tiff::decoder::ChunkType;
use ::tiff::tags::Tag;
use rayon::prelude::*;

use super::chunks::floats;
use super::decoder::{Decoder, failed, open};
use super::tags;
use crate::error::require_room;
use crate::geo::metadata::Affine;
use crate::{Error, Format, Georeference, Projector, Source};

/// Pixels along the longer side of the result, at most.
const MAX_SIDE: f64 = 8192.0;

/// Pixels of the photo that are held at once. A larger part of it is averaged down to this.
const MAX_HELD: f64 = (1 << 26) as f64;

/// Pixels of the result between those that are projected. The rest are interpolated, as `gdalwarp` does.
const LATTICE_STEP: usize = 16;

/// The most pixels that a stored byte can stand for.
const PIXELS_PER_BYTE: f64 = 65_536.0;

/// A picture that covers a whole map, from its north-west corner to its south-east.
pub(crate) struct Draped {
    pub(crate) size: [u32; 2],
    /// They are clear where the photo does not reach.
    pub(crate) pixels: Vec<[u8; 4]>,
}

/// One with no position is stretched over the map, as any other picture is.
pub(crate) fn drape(source: &Source, map: Result<&Georeference, Error>) -> Result<Draped, Error> {
    let mut decoder = open(source)?;
    let size: [u32; 2] = decoder.dimensions().map_err(failed)?.into();
    require_room(size.map(u64::from), source.length(), PIXELS_PER_BYTE)?;
    let metadata = tags::metadata(&mut decoder)?;
    let Some(placing) = metadata.placing else {
        let part = Part::read(&mut decoder, [0; 2], size, 1.0)?;
        return Ok(Draped { size: part.size, pixels: part.pixels });
    };
    let map = map?;
    // With no system of its own, it is in the survey's.
    let projector = metadata.system.as_ref().map_or_else(|| Ok(map.projector().clone()), Projector::new)?;
    let photo = Georeference::new(projector, placing.affine(), size.map(f64::from));
    let extent = map.extent();
    let pixel_at = |point: [f64; 2]| photo.to_point(map.to_lonlat(point)?);

    let misses = || Error::misses("the picture", photo.bounds(0.0), map.bounds(0.0));
    let middle = extent.map(|side| side / 2.0);
    let [here, east, south] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
        .map(|[x, z]| pixel_at([middle[0] + x, middle[1] + z]).unwrap_or([f64::NAN; 2]));
    let per_metre = Affine::through(here, east, south).area().sqrt();
    let kept_per_metre = per_metre.min(MAX_SIDE / extent[0].max(extent[1]));
    let result = extent.map(|side| ((side * kept_per_metre).ceil() as usize).clamp(2, MAX_SIDE as usize));

    let counts = result.map(|side| side.div_ceil(LATTICE_STEP) + 1);
    let lattice: Vec<[f64; 2]> = (0..counts[0] * counts[1])
        .into_par_iter()
        .map(|at| {
            let pixel = [at % counts[0], at / counts[0]].map(|index| (index * LATTICE_STEP) as f64 + 0.5);
            pixel_at([0, 1].map(|axis| pixel[axis] / result[axis] as f64 * extent[axis])).unwrap_or([f64::NAN; 2])
        })
        .collect();
    let shrinking = per_metre / kept_per_metre;
    let along = |axis: usize| lattice.iter().map(move |pixel| pixel[axis]);
    let first = [0, 1].map(|axis| (along(axis).fold(f64::INFINITY, f64::min) - shrinking).floor() as u32);
    let end = [0, 1].map(|axis| ((along(axis).fold(f64::MIN, f64::max) + shrinking + 1.0) as u32).min(size[axis]));
    if !per_metre.is_normal() || (0..2).any(|axis| first[axis] >= end[axis]) {
        return Err(misses());
    }
    let part = Part::read(&mut decoder, first, end, shrinking)?;

    let mut pixels = vec![[0; 4]; result[0] * result[1]];
    pixels.par_chunks_mut(result[0]).enumerate().for_each(|(row, line)| {
        for (column, pixel) in line.iter_mut().enumerate() {
            let corner = row / LATTICE_STEP * counts[0] + column / LATTICE_STEP;
            let [a, b, c, d] = [0, 1, counts[0], counts[0] + 1].map(|offset| lattice[corner + offset]);
            let [s, t] = [column, row].map(|at| (at % LATTICE_STEP) as f64 / LATTICE_STEP as f64);
            *pixel = part.sample([0, 1].map(|axis| bilinear([a, b, c, d].map(|corner| corner[axis]), [s, t])));
        }
    });
    Ok(Draped { size: result.map(|side| side as u32), pixels })
}

fn bilinear([a, b, c, d]: [f64; 4], [s, t]: [f64; 2]) -> f64 {
    (a + (b - a) * s) * (1.0 - t) + (c + (d - c) * s) * t
}

/// A rectangle of the photo, averaged down.
struct Part {
    /// Its first column and row in the photo, and the photo's pixels to one of its own each way.
    first: [u32; 2],
    factor: u32,
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

impl Part {
    /// Only the strips or tiles that reach into it are decoded, and only one row of those is summed at a time.
    fn read(decoder: &mut Decoder, first: [u32; 2], end: [u32; 2], shrinking: f64) -> Result<Self, Error> {
        let span = [0, 1].map(|axis| end[axis] - first[axis]);
        let least_factor = (f64::from(span[0]) * f64::from(span[1]) / MAX_HELD).sqrt();
        let longest = f64::from(span[0].max(span[1]));
        let factor = (shrinking as u32).max(least_factor.max(longest / (4.0 * MAX_SIDE)).ceil() as u32);
        let size = span.map(|side| side.div_ceil(factor));
        let bands = Bands::of(decoder)?;
        let white = bands.white(decoder, first, end)?;

        let width = size[0] as usize;
        let mut pixels = Vec::with_capacity(width * size[1] as usize);
        let mut sums: Vec<Sum> = Vec::new();
        for top in bands.chunk_starts(1, first, end) {
            let bottom = top.saturating_add(bands.chunk[1]).min(end[1]);
            let finished = pixels.len();
            sums.resize((bottom - first[1]).div_ceil(factor) as usize * width - finished, Sum::default());
            bands.visit(decoder, [first[0], top.max(first[1])], [end[0], bottom], |[column, row], value| {
                let at = ((row - first[1]) / factor) as usize * width + ((column - first[0]) / factor) as usize;
                sums[at - finished].add(value);
            })?;
            let whole_rows = if bottom == end[1] { size[1] } else { (bottom - first[1]) / factor };
            pixels.extend(sums.drain(..whole_rows as usize * width - finished).map(|sum| sum.mean(white)));
        }
        Ok(Self { first, factor, size, pixels })
    }

    /// At a column and row of the photo, whose pixels have their middles at whole numbers.
    fn sample(&self, pixel: [f64; 2]) -> [u8; 4] {
        let own = [0, 1].map(|axis| (pixel[axis] + 0.5 - f64::from(self.first[axis])) / f64::from(self.factor));
        if !(0..2).all(|axis| (0.0..=f64::from(self.size[axis])).contains(&own[axis])) {
            return [0; 4];
        }
        let [x, y] = own.map(|at| (at - 0.5).max(0.0));
        let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            let column = (x as u32 + right).min(self.size[0] - 1);
            let row = (y as u32 + down).min(self.size[1] - 1);
            self.pixels[row as usize * self.size[0] as usize + column as usize]
        });
        [0, 1, 2, 3]
            .map(|channel| (bilinear(corners.map(|corner| corner[channel].into()), [x.fract(), y.fract()]) + 0.5) as u8)
    }
}

/// Red, green and blue as they are stored, and alpha from 0 to 1. `None` is a pixel with no data.
type Value = Option<[f32; 4]>;

#[derive(Clone, Copy, Default)]
struct Sum {
    channels: [f32; 4],
    valid: f32,
    all: f32,
}

impl Sum {
    fn add(&mut self, value: Value) {
        self.all += 1.0;
        if let Some(value) = value {
            self.valid += 1.0;
            self.channels.iter_mut().zip(value).for_each(|(sum, part)| *sum += part);
        }
    }

    fn mean(self, white: f32) -> [u8; 4] {
        let [red, green, blue, _] = self.channels.map(|sum| sum / self.valid / white);
        [red, green, blue, self.channels[3] / self.all].map(|share| (share * 255.0 + 0.5) as u8)
    }
}

/// How a photo's pixels are stored.
struct Bands {
    image: [u32; 2],
    chunk: [u32; 2],
    /// Stored bytes of each chunk. A sparse file has none where there is no data.
    lengths: Vec<u64>,
    is_planar: bool,
    count: usize,
    bits: u8,
    is_ycbcr: bool,
    alpha: Option<usize>,
    nodata: Option<f32>,
}

impl Bands {
    fn of(decoder: &mut Decoder) -> Result<Self, Error> {
        let unsupported = || Error::Unsupported {
            what: "a picture with a palette, or with this kind of pixel,".into(),
            remedy: "convert it with `gdal_translate -expand rgba` or `gdal_translate -ot Byte -scale`",
        };
        let color = decoder.colortype().map_err(|_| unsupported())?;
        let count = match color {
            ColorType::Multiband { num_samples, .. } => num_samples.into(),
            ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::YCbCr(8) => {
                color.num_samples().into()
            }
            _ => return Err(unsupported()),
        };
        let chunk: [u32; 2] = decoder.chunk_dimensions().into();
        if ![8, 16, 32, 64].contains(&color.bit_depth()) || chunk.contains(&0) || count == 0 {
            return Err(unsupported());
        }
        let lengths = match decoder.get_chunk_type() {
            ChunkType::Strip => Tag::StripByteCounts,
            ChunkType::Tile => Tag::TileByteCounts,
        };
        Ok(Self {
            image: decoder.dimensions().map_err(failed)?.into(),
            chunk,
            lengths: decoder.get_tag_u64_vec(lengths).map_err(failed)?,
            is_planar: decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration).map_err(failed)? == Some(2),
            count,
            bits: color.bit_depth(),
            is_ycbcr: matches!(color, ColorType::YCbCr(_)),
            alpha: tags::alpha(decoder, count)?,
            nodata: tags::nodata(decoder)?.map(|value| value as f32),
        })
    }

    /// The value that stands for full brightness. Deep photos seldom use their range, and masks are often 0 and 1.
    fn white(&self, decoder: &mut Decoder, first: [u32; 2], end: [u32; 2]) -> Result<f32, Error> {
        if self.bits == 8 && self.count >= 3 {
            return Ok(255.0);
        }
        let mut most = 1f32;
        self.visit(decoder, first, end, |_, value| most = value.iter().flatten().copied().fold(most, f32::max))?;
        Ok(if self.bits == 8 && most > 1.0 { 255.0 } else { most })
    }

    fn chunk_starts(&self, axis: usize, first: [u32; 2], end: [u32; 2]) -> impl Iterator<Item = u32> + use<> {
        (first[axis] / self.chunk[axis] * self.chunk[axis]..end[axis]).step_by(self.chunk[axis] as usize)
    }

    /// Gives `visit` the column, row and value of each pixel from `first` up to `end`.
    fn visit(
        &self,
        decoder: &mut Decoder,
        first: [u32; 2],
        end: [u32; 2],
        mut visit: impl FnMut([u32; 2], Value),
    ) -> Result<(), Error> {
        let counts = [0, 1].map(|axis| self.image[axis].div_ceil(self.chunk[axis]) as usize);
        for top in self.chunk_starts(1, first, end) {
            for left in self.chunk_starts(0, first, end) {
                let number = (top / self.chunk[1]) as usize * counts[0] + (left / self.chunk[0]) as usize;
                let width = self.chunk[0].min(self.image[0] - left);
                let height = self.chunk[1].min(self.image[1] - top);
                let (plane_count, stride) = if self.is_planar { (self.count, 1) } else { (1, self.count) };
                let mut planes = Vec::new();
                for number in (0..plane_count).map(|plane| plane * counts[0] * counts[1] + number) {
                    if self.lengths.get(number) == Some(&0) {
                        break;
                    }
                    let plane = floats(decoder.read_chunk(number as u32).map_err(failed)?);
                    if plane.len() < width as usize * height as usize * stride {
                        return Err(Error::damaged(Format::Tiff, "a strip is too short"));
                    }
                    planes.push(plane);
                }
                for row in top.max(first[1])..(top + height).min(end[1]) {
                    for column in left.max(first[0])..(left + width).min(end[0]) {
                        let at = (row - top) as usize * width as usize + (column - left) as usize;
                        let band =
                            |band: usize| if self.is_planar { planes[band][at] } else { planes[0][at * stride + band] };
                        visit([column, row], if planes.len() == plane_count { self.value(band) } else { None });
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn value(&self, band: impl Fn(usize) -> f32) -> Value {
        let mut color = if self.count >= 3 { [0, 1, 2].map(&band) } else { [band(0); 3] };
        if self.is_ycbcr {
            // As JPEG defines it.
            let [luma, blue, red] = [color[0], color[1] - 128.0, color[2] - 128.0];
            color = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
        }
        let opaque = if self.bits == 16 { 65_535.0 } else { 255.0 };
        let alpha = self.alpha.map_or(1.0, |alpha| (band(alpha) / opaque).min(1.0));
        let is_void = color.iter().all(|&part| Some(part) == self.nodata) || color.iter().any(|part| !part.is_finite());
        (!is_void).then_some([color[0], color[1], color[2], alpha])
    }
}
