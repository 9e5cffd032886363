//! What can go wrong.

use std::path::{Path, PathBuf};

use crate::Format;

/// Samples along one side of a map.
pub(crate) const MAX_SIDE: u32 = 65_537;

/// A file that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    In { path: PathBuf, cause: Box<Error> },
    #[error("{}", describe(.0))]
    Io(#[from] std::io::Error),
    #[error("the file is empty: download or export it again")]
    Empty,
    #[error(
        "this is not a heightmap in a known format: give PNG, JPEG, BMP, TGA, PGM, WebP, EXR, TIFF, HGT, ASC, XYZ, \
         CSV, BIL or FLT, or --raw-size and --raw-type if it has no header"
    )]
    Unrecognised,
    #[error("this is a web page, not data: the download failed, so fetch the file again")]
    WebPage,
    #[error("reading {0} needs a cargo feature of upland-formats that this program was built without")]
    Disabled(Format),
    #[error("this {format} is damaged or cut short ({cause}): download or export it again")]
    Damaged { format: Format, cause: String },
    #[error("{what} cannot be read: {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    #[error(
        "the header claims {columns} x {rows} samples, more than {bytes} bytes can hold: download or export it again"
    )]
    Overclaimed { columns: u64, rows: u64, bytes: u64 },
    #[error("a map of {columns} x {rows} samples cannot be used: each side takes 2 to {MAX_SIDE}")]
    Size { columns: u64, rows: u64 },
    #[error("{bytes} bytes are not {expected}: give the right --raw-size WxH and --raw-type")]
    RawSize { bytes: u64, expected: String },
    #[error("every sample is a void, so there is no ground: choose a file that covers land")]
    AllVoids,
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    #[error("the {0} points do not lie on a grid: make one first, as with `gdal_grid -a linear`")]
    Scattered(usize),
    #[error("the tiles do not fit together ({0}): join them first, as with `gdalwarp`")]
    Mosaic(String),
    #[error("it is unclear which files are the tiles, or where they go ({0}): {1}")]
    Tiling(String, &'static str),
    #[error("{name} must be {expected}, but is {value}")]
    Setting { name: &'static str, expected: &'static str, value: String },
    #[error(
        "the survey has no position on the globe: use a GeoTIFF, or give the longitude and latitude of its middle \
         with --centre"
    )]
    NoPosition,
    #[error(
        "the coordinate system is not known ({0}): name the survey's with --crs, or convert the file with `gdalwarp`"
    )]
    UnknownProjection(String),
    #[error("{what} covers {own}, and misses the survey, which covers {survey}: {remedy}")]
    Misses { what: &'static str, own: String, survey: String, remedy: &'static str },
    #[error("it is also an input, and would be lost: write to another name")]
    OverwritesInput,
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

impl Error {
    /// This error, with the file that it is about.
    pub fn in_file(self, path: impl AsRef<Path>) -> Self {
        match self {
            Self::In { .. } => self,
            _ => Self::In { path: path.as_ref().into(), cause: Box::new(self) },
        }
    }

    /// The file that it is about, if it names one.
    pub fn path(&self) -> Option<&Path> {
        if let Self::In { path, .. } = self { Some(path) } else { None }
    }

    /// What went wrong, without the file's name, for matching.
    pub fn reason(&self) -> &Self {
        if let Self::In { cause, .. } = self { cause } else { self }
    }

    /// That `what` lies off a survey. Bounds are the south-west and north-east corners, as `[longitude, latitude]`.
    pub fn misses(what: &'static str, own: [[f64; 2]; 2], survey: [[f64; 2]; 2]) -> Self {
        let meets_if_swapped =
            (0..2).all(|axis| own[0][1 - axis] <= survey[1][axis] && own[1][1 - axis] >= survey[0][axis]);
        let remedy = if meets_if_swapped {
            "give the longitude first, and then the latitude"
        } else {
            "use files of the same place"
        };
        let [own, survey] = [own, survey].map(|[[west, south], [east, north]]| {
            format!("longitudes {west:.4} to {east:.4} and latitudes {south:.4} to {north:.4}")
        });
        Self::Misses { what, own, survey, remedy }
    }

    pub(crate) fn damaged(format: Format, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string().trim_end_matches('.').into() }
    }
}

/// Refuses a header that claims more than `bytes` could hold at `most_per_byte` samples.
pub(crate) fn require_room([columns, rows]: [u64; 2], bytes: u64, most_per_byte: f64) -> Result<(), Error> {
    if columns as f64 * rows as f64 > bytes as f64 * most_per_byte {
        Err(Error::Overclaimed { columns, rows, bytes })
    } else {
        Ok(())
    }
}

fn describe(error: &std::io::Error) -> String {
    use std::io::ErrorKind::{IsADirectory, NotFound, PermissionDenied, ReadOnlyFilesystem, StorageFull};
    match error.kind() {
        NotFound => "no such file or folder: check the path".into(),
        PermissionDenied | ReadOnlyFilesystem => {
            "permission denied: choose another place, or change its permissions".into()
        }
        StorageFull => "the disk is full: free some space, or choose another".into(),
        IsADirectory => "this is a folder: name a file".into(),
        _ => error.to_string(),
    }
}
