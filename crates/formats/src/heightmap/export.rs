//! Writing a terrain's heights, a band of rows at a time.

use std::io::Write;
use std::path::Path;

use upland_heightfield::{TILE_CELLS, Terrain, TileKey};

use crate::detect::extension;
use crate::{Error, Georeference};

/// A file of heights. Holes keep the heights that they had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightFormat {
    /// Little-endian floats in metres, with no header.
    R32,
    /// Little-endian 16-bit fractions from the lowest height to the highest, with no header.
    R16,
    /// The same fractions in a grey PNG.
    #[cfg(feature = "images")]
    Png,
    /// A GeoTIFF of floats in metres, with its cell size.
    #[cfg(feature = "tiff")]
    Tiff,
}

impl HeightFormat {
    /// The one that a file's extension stands for.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match &*extension(path.as_ref()) {
            "r32" => Some(Self::R32),
            "r16" => Some(Self::R16),
            #[cfg(feature = "images")]
            "png" => Some(Self::Png),
            #[cfg(feature = "tiff")]
            "tif" | "tiff" => Some(Self::Tiff),
            _ => None,
        }
    }
}

/// Writes every sample, north first. Returns the lowest and highest, in metres.
pub fn write_heights(terrain: &Terrain, format: HeightFormat, out: &mut dyn Write) -> Result<[f32; 2], Error> {
    write_heights_of_place(terrain, None, "", format, out)
}

/// As [`write_heights`]. A GeoTIFF also keeps its `place`, and both it and a PNG keep a `credit` that is not empty.
#[cfg_attr(not(feature = "tiff"), allow(unused_variables, reason = "only some formats have room for them"))]
pub fn write_heights_of_place(
    terrain: &Terrain,
    place: Option<&Georeference>,
    credit: &str,
    format: HeightFormat,
    out: &mut dyn Write,
) -> Result<[f32; 2], Error> {
    let mut span = [f32::MAX, f32::MIN];
    for_each_band(terrain, |band| {
        span = band.iter().fold(span, |[low, high], &height| [low.min(height), high.max(height)]);
        Ok(())
    })?;
    let per_metre = 65535.0 / (f64::from(span[1]) - f64::from(span[0])).max(1e-9);
    let fraction = |height: &f32| ((f64::from(*height) - f64::from(span[0])) * per_metre + 0.5) as u16;
    match format {
        HeightFormat::R32 => for_each_band(terrain, |band| {
            Ok(out.write_all(&band.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>())?)
        })?,
        HeightFormat::R16 => for_each_band(terrain, |band| {
            Ok(out.write_all(&band.iter().map(fraction).flat_map(u16::to_le_bytes).collect::<Vec<_>>())?)
        })?,
        #[cfg(feature = "images")]
        HeightFormat::Png => {
            let mut encoder = png::Encoder::new(out, terrain.layout().columns(), terrain.layout().rows());
            encoder.set_depth(png::BitDepth::Sixteen);
            if !credit.is_empty() {
                encoder.add_itxt_chunk("Copyright".into(), credit.into()).map_err(std::io::Error::other)?;
            }
            let mut writer = encoder.write_header().map_err(std::io::Error::other)?;
            let mut rows = writer.stream_writer().map_err(std::io::Error::other)?;
            for_each_band(terrain, |band| {
                Ok(rows.write_all(&band.iter().map(fraction).flat_map(u16::to_be_bytes).collect::<Vec<_>>())?)
            })?;
            rows.finish().map_err(std::io::Error::other)?;
            writer.finish().map_err(std::io::Error::other)?;
        }
        #[cfg(feature = "tiff")]
        HeightFormat::Tiff => {
            use crate::grid::raster::in_temporary_folder;
            // The encoder seeks, which `out` cannot.
            let mut file = tempfile::tempfile().map_err(in_temporary_folder)?;
            write_tiff(terrain, &super::geotiff::GeoTags::new(place, terrain.layout().cell_size()), credit, &mut file)
                .map_err(|error| if let Error::Io(error) = error { in_temporary_folder(error) } else { error })?;
            std::io::Seek::rewind(&mut file)?;
            std::io::copy(&mut file, out)?;
        }
    }
    Ok(span)
}

#[cfg(feature = "tiff")]
fn write_tiff(
    terrain: &Terrain,
    tags: &super::geotiff::GeoTags,
    credit: &str,
    file: &mut std::fs::File,
) -> Result<(), Error> {
    use tiff::encoder::{TiffEncoder, TiffKind, colortype::Gray32Float};
    use tiff::tags::Tag;

    fn encode<Kind: TiffKind>(
        terrain: &Terrain,
        tags: &super::geotiff::GeoTags,
        credit: &str,
        encoder: tiff::TiffResult<TiffEncoder<&mut std::fs::File, Kind>>,
    ) -> Result<(), Error> {
        let layout = terrain.layout();
        let failed = std::io::Error::other;
        let mut encoder = encoder.map_err(failed)?;
        let mut image = encoder.new_image::<Gray32Float>(layout.columns(), layout.rows()).map_err(failed)?;
        let directory = image.encoder();
        let crate::geo::metadata::Affine { origin: [x, y], across, down } = tags.samples;
        if across[1] == 0.0 && down[0] == 0.0 {
            directory.write_tag(Tag::ModelPixelScaleTag, &[across[0], -down[1], 0.0][..]).map_err(failed)?;
            directory.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..]).map_err(failed)?;
        } else {
            let matrix = [[across[0], down[0], 0.0, x], [across[1], down[1], 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            directory.write_tag(Tag::ModelTransformationTag, matrix.as_flattened()).map_err(failed)?;
        }
        directory.write_tag(Tag::GeoKeyDirectoryTag, &tags.directory[..]).map_err(failed)?;
        if !tags.numbers.is_empty() {
            directory.write_tag(Tag::GeoDoubleParamsTag, &tags.numbers[..]).map_err(failed)?;
        }
        if !credit.is_empty() {
            // TIFF's text is ASCII.
            let ascii = credit.replace('©', "(c)").replace(|letter| !matches!(letter, ' '..='~'), "?");
            directory.write_tag(Tag::Copyright, ascii.as_str()).map_err(failed)?;
        }
        image.rows_per_strip(1).map_err(failed)?;
        for_each_band(terrain, |band| {
            Ok(band.chunks(layout.columns() as usize).try_for_each(|row| image.write_strip(row)).map_err(failed)?)
        })?;
        Ok(image.finish().map_err(failed)?)
    }

    let bytes = u64::from(terrain.layout().columns()) * u64::from(terrain.layout().rows()) * 4;
    if bytes < 4_000_000_000 {
        encode(terrain, tags, credit, TiffEncoder::new(file))
    } else {
        encode(terrain, tags, credit, TiffEncoder::new_big(file))
    }
}

fn for_each_band(terrain: &Terrain, mut each: impl FnMut(&[f32]) -> Result<(), Error>) -> Result<(), Error> {
    let layout = terrain.layout();
    if layout.columns().max(layout.rows()) > crate::error::MAX_SIDE {
        return Err(Error::Size { columns: layout.columns().into(), rows: layout.rows().into() });
    }
    let ([across, down], width) = (layout.tile_counts(0), layout.columns() as usize);
    for z in 0..down {
        let rows = if z + 1 == down { layout.rows() - z * TILE_CELLS } else { TILE_CELLS };
        let mut band = vec![0.0; width * rows as usize];
        for x in 0..across {
            let tile = terrain.tile(TileKey { level: 0, x, z })?;
            for (row, line) in (0..).zip(band.chunks_mut(width)) {
                let part = &mut line[(x * TILE_CELLS) as usize..][..=tile.cells()[0] as usize];
                (0..).zip(part).for_each(|(column, height)| *height = tile.sample(column, row));
            }
        }
        each(&band)?;
    }
    Ok(())
}
