//! Surveys as their makers meant them: systems and units, voids, sidecars, and folders of tiles.

mod folders;
mod places;
mod sidecars;
mod systems;
mod voids;

use std::io::Cursor;
use std::path::Path;

use upland_formats::{Error, Heightmap, Options};
use upland_heightfield::Samples;

const FOOT: f64 = 0.3048;
const US_FOOT: f64 = 1200.0 / 3937.0;

/// A temporary folder of files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    /// With an empty name, the folder itself.
    fn open(&self, name: &str) -> Result<Heightmap, Error> {
        self.open_with(name, |_| ())
    }

    fn open_with(&self, name: &str, set: impl FnOnce(&mut Options)) -> Result<Heightmap, Error> {
        let mut options = Options::default();
        set(&mut options);
        Heightmap::open(self.0.path().join(name), &options)
    }

    fn refusal(&self, name: &str) -> String {
        self.open(name).unwrap_err().to_string()
    }
}

/// One of the files of `gdal/make.sh`.
fn gdal_file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gdal").join(name)).unwrap()
}

fn heights(map: &Heightmap) -> Vec<f32> {
    map.to_heightfield().unwrap().heights().to_vec()
}

fn names(paths: &[std::path::PathBuf]) -> Vec<&str> {
    let mut names: Vec<&str> = paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[track_caller]
fn assert_cells(map: &Heightmap, expected: [f64; 2], case: &str) {
    let found = map.layout().cell_size();
    assert!(
        (0..2).all(|axis| (found[axis] / expected[axis] - 1.0).abs() < 1e-7),
        "{case}: {found:?}, not {expected:?}"
    );
}

fn grey_png(size: [u32; 2], value: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::ImageBuffer::from_fn(size[0], size[1], |x, y| image::Luma([value(x, y)]));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A 16-bit TIFF, with GeoTIFF's keys as pairs of a number and a code. With none it has no position either.
fn tiff(size: [u32; 2], corner: [f64; 2], cell: f64, keys: &[[u16; 2]], value: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    use tiff::tags::Tag;
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::Gray16>(size[0], size[1]).unwrap();
    if !keys.is_empty() {
        let entries = keys.iter().flat_map(|&[key, code]| [key, 0, 1, code]);
        let directory: Vec<u16> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
        image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[cell, cell, 0.0][..]).unwrap();
        image.encoder().write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner[0], corner[1], 0.0][..]).unwrap();
    }
    let values: Vec<u16> = (0..size[0] * size[1]).map(|at| value(at % size[0], at / size[0])).collect();
    image.write_data(&values).unwrap();
    bytes.into_inner()
}

const MODEL: u16 = 1024;
const PROJECTED: u16 = 3072;
const VERTICAL: u16 = 4096;
