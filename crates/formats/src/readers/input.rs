//! A heightmap's file together with its sidecars, and the choice of its reader.

use std::path::{Path, PathBuf};

use super::{bands, raw};
use crate::detect::{by_signature, extension, may_be_tga};
use crate::geo::metadata::Metadata;
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::sidecars::Sidecars;
use crate::{Error, Format, Options, Source, decode_text};

pub(crate) struct Input<'a> {
    source: Source<'a>,
    name: &'a Path,
    sidecars: &'a Sidecars,
    options: &'a Options,
    pub(crate) format: Format,
}

impl<'a> Input<'a> {
    pub(crate) fn new(
        source: Source<'a>,
        name: &'a Path,
        sidecars: &'a Sidecars,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let format = detect(&source, name, sidecars, options)?;
        Ok(Self { source, name, sidecars, options, format })
    }

    /// Its size and metadata. Where the format allows, no sample is read.
    pub(crate) fn header(&self) -> Result<Header, Error> {
        let own = match self.format {
            #[cfg(feature = "images")]
            Format::Png | Format::Jpeg | Format::Bmp | Format::Tga | Format::Pgm | Format::WebP => {
                super::picture::header(&self.source, self.format)?
            }
            #[cfg(feature = "tiff")]
            Format::Tiff => super::tiff::header(&self.source)?,
            #[cfg(feature = "hgt")]
            Format::Hgt | Format::ZippedHgt => super::hgt::header(&self.source, self.name, self.format)?,
            #[cfg(feature = "text")]
            Format::EsriAscii => super::text_grid::esri_header(&self.source)?,
            Format::Bands => bands::header(&self.source, self.name, self.header_file()?)?,
            _ => self.decode().map(|own| Header { size: own.raster.size(), metadata: own.metadata })?,
        };
        Ok(Header { size: own.size, metadata: self.sidecars.merge(own.metadata)?.metadata })
    }

    /// Its samples, and the sidecars that were read.
    pub(crate) fn read(&self) -> Result<(Decoded, Vec<PathBuf>), Error> {
        let mut decoded = self.decode()?;
        let mut merged = self.sidecars.merge(decoded.metadata)?;
        decoded.metadata = merged.metadata;
        if let Some(nodata) = merged.nodata.filter(|_| decoded.meaning != Meaning::Unpacked) {
            decoded.raster.make_void(nodata as f32)?;
        }
        if let Some(path) = &self.sidecars.mask {
            #[cfg(feature = "tiff")]
            super::tiff::mask::apply_file(&Source::open(path)?, &mut decoded.raster)
                .map_err(|error| error.in_file(path))?;
            if cfg!(not(feature = "tiff")) {
                return Err(Error::Disabled(Format::Tiff).in_file(path));
            }
            merged.files.push(path.clone());
        }
        merged.files.extend(self.sidecars.header.clone().filter(|_| self.format == Format::Bands));
        Ok((decoded, merged.files))
    }

    fn decode(&self) -> Result<Decoded, Error> {
        let Self { ref source, name, options, format, .. } = *self;
        match format {
            #[cfg(feature = "images")]
            Format::Png | Format::Jpeg | Format::Bmp | Format::Tga | Format::Pgm | Format::WebP => {
                super::picture::read(source, format, options, self.is_placed_by_sidecar()?)
            }
            #[cfg(feature = "exr")]
            Format::Exr => super::exr::read(source, options),
            #[cfg(feature = "tiff")]
            Format::Tiff => super::tiff::read(source, options, || self.is_placed_by_sidecar()),
            #[cfg(feature = "hgt")]
            Format::Hgt | Format::ZippedHgt => super::hgt::read(source, name, format),
            #[cfg(feature = "text")]
            Format::EsriAscii | Format::TextGrid => super::text_grid::read(source, format),
            Format::Raw => raw::read(source, name, options),
            Format::Bands => bands::read(source, name, self.header_file()?),
            _ => Err(Error::Disabled(format)),
        }
    }

    fn is_placed_by_sidecar(&self) -> Result<bool, Error> {
        Ok(self.sidecars.merge(Metadata::default())?.metadata.placing.is_some())
    }

    fn header_file(&self) -> Result<&Path, Error> {
        self.sidecars.header.as_deref().ok_or_else(|| Error::Unsupported {
            what: format!("a .{} file with no .hdr file of the same name beside it", extension(self.name)),
            remedy: "put the header there, or give --raw-size and --raw-type",
        })
    }
}

/// The name counts only for files with no header.
fn detect(source: &Source, name: &Path, sidecars: &Sidecars, options: &Options) -> Result<Format, Error> {
    let head = source.read_range(0, source.length().min(4096))?;
    if head.is_empty() {
        return Err(Error::Empty);
    }
    if raw::fits_exactly(source.length(), options) {
        return Ok(Format::Raw);
    }
    let is_described = options.raw_size.is_some() || options.raw_type.is_some();
    if bands::needs_header(name) && sidecars.header.is_some() && !is_described {
        return Ok(Format::Bands);
    }
    if let Some(format) = by_signature(&head) {
        return Ok(format);
    }
    let (text, extension) = (decode_text(&head).to_lowercase(), extension(name));
    let is_text = !text.chars().any(|letter| letter.is_control() && !letter.is_whitespace() && letter != '\x1a');
    let is_raw = matches!(&*extension, "raw" | "r8" | "r16" | "r32" | "f32");
    let is_markup = is_text && text.trim_start().starts_with(['<', '{']);
    Ok(match () {
        () if is_markup && ["<osm", "<gpx", "\"coordinates\""].iter().any(|sign| text.contains(sign)) => {
            let remedy = "name a survey of the place, and add this with --map";
            return Err(Error::Unsupported { what: "the ground of a map file".into(), remedy });
        }
        () if is_text && extension == "hdr" && !text.contains("ncols") => {
            return Err(Error::Unsupported { what: "a header alone".into(), remedy: "name the data file beside it" });
        }
        () if is_text && ["<!doctype", "<html", "<?xml"].iter().any(|tag| text.trim_start().starts_with(tag)) => {
            return Err(Error::WebPage);
        }
        () if is_text && text.contains("ncols") && text.contains("nrows") => Format::EsriAscii,
        () if is_described => Format::Raw,
        () if extension == "hgt" => Format::Hgt,
        () if !is_text && sidecars.header.as_deref().is_some_and(bands::is_header) => Format::Bands,
        () if is_raw => Format::Raw,
        () if is_text && text.contains(|letter: char| letter.is_ascii_digit()) => Format::TextGrid,
        () if bands::needs_header(name) => Format::Bands,
        () if [1201, 3601].iter().any(|side| side * side * 2 == source.length()) => Format::Hgt,
        () if may_be_tga(&head) => Format::Tga,
        () => return Err(unsupported(&head).unwrap_or(Error::Unrecognised)),
    })
}

fn unsupported(head: &[u8]) -> Option<Error> {
    const TRANSLATE: &str = "convert it with `gdal_translate IN OUT.tif`";
    let (what, remedy) = match head {
        [b'L', b'A', b'S', b'F', ..] => ("a LAS point cloud", "make a grid of it, as with PDAL's writers.gdal"),
        [b'L', b'e', b'r', b'c', ..] | [b'C', b'n', b't', b'Z', ..] => ("LERC", TRANSLATE),
        [0x1f, 0x8b, ..] => ("a gzip archive", "unpack it with `gunzip`"),
        [b'C', b'D', b'F', ..] | [0x89, b'H', b'D', b'F', ..] => ("NetCDF or HDF", TRANSLATE),
        [b'E', b'H', b'F', b'A', ..] => ("an Erdas Imagine file", TRANSLATE),
        [b'G', b'I', b'F', b'8', ..] => ("a GIF image", "save it as PNG"),
        _ => return None,
    };
    Some(Error::Unsupported { what: what.into(), remedy })
}
