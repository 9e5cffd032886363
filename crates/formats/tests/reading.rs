//! Every reader, on files that are right, unusual and broken.

use std::io::{Cursor, Write};

use image::ImageFormat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_formats::*;
use upland_heightfield::{Heightfield, Layout, Samples, Terrain};
use upland_model::{Geometry, Image, Model, Part};

fn hill() -> Heightfield {
    Heightfield::from_fn(Layout::new(20, 20, [3.0, 5.0]).unwrap(), |x, z| (x * 7 + z * z) as f32 - 100.25).unwrap()
}

fn exported(format: HeightFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_heights(&Terrain::from(hill()), format, &mut bytes).unwrap();
    bytes
}

fn picture(format: ImageFormat, pixel: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_fn(12, 9, |x, y| pixel(x, y).into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn read(name: &str, bytes: &[u8], set: impl FnOnce(&mut Options)) -> Result<Heightmap, Error> {
    let mut options = Options::default();
    set(&mut options);
    Heightmap::from_bytes(bytes, name, &options)
}

fn heights(map: &Heightmap) -> Vec<f32> {
    map.to_heightfield().unwrap().heights().to_vec()
}

fn srtm(height: i16) -> Vec<u8> {
    (0..1201 * 1201).flat_map(|at| if at == 5000 { i16::MIN } else { height }.to_be_bytes()).collect()
}

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

fn exr() -> Vec<u8> {
    use ::exr::prelude::*;
    let (mut bytes, channels) = (
        Cursor::new(Vec::new()),
        SpecificChannels::build().with_channel("Y").with_pixel_fn(|at: Vec2<usize>| (at.0 as f32 * 100.0,)),
    );
    ::exr::image::Image::from_channels((6, 4), channels).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn model() -> Vec<u8> {
    let (mut part, mut bytes) = (Part::new(Geometry::cuboid([1.0, 2.0, 3.0])), Vec::new());
    part.texture = Some(Image::from_fn(2, 2, |x, _| [x as u8 * 200, 0, 9, 255]).into());
    write_glb(&Model::new(vec![part]), &mut bytes).unwrap();
    bytes
}

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 900\ncellsize 2.5\nNODATA_value -1\n1.5 2 3\n4 5 -1\n";
const POINTS: &str = "x,y,z\n0,0,4\n2.5,0,5\n0,2.5,1.5\n2.5,2.5,2\n5,2.5,3\n";

#[test]
fn what_is_exported_reads_back_whatever_its_name() {
    let tiff = read("a.png", &exported(HeightFormat::Tiff), |_| ()).unwrap();
    assert_eq!((heights(&tiff), tiff.layout()), (hill().heights().to_vec(), hill().layout()));
    assert_eq!(heights(&read("a.r32", &exported(HeightFormat::R32), |_| ()).unwrap()), hill().heights());
    for (name, format) in [("a.jpg", HeightFormat::Png), ("a.r16", HeightFormat::R16)] {
        let map =
            read(name, &exported(format), |options| options.height_range = Some(hill().height_span().map(f64::from)))
                .unwrap();
        assert!(heights(&map).iter().zip(hill().heights()).all(|(a, b)| (a - b).abs() < 0.005));
    }
    assert_eq!(heights(&read("a", &exr(), |_| ()).unwrap())[..3], [0.0, 100.0, 200.0]);
}

#[test]
fn colour_is_read_as_told_and_guessed_at_in_a_warning() {
    for format in [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Tga, ImageFormat::WebP] {
        let bytes = picture(format, |x, _| [1, 134, 160 + x as u8]);
        assert_eq!(
            heights(&read("a", &bytes, |options| options.encoding = Some(Encoding::TerrainRgb)).unwrap())[..2],
            [0.0, 0.1]
        );
        let guessed = read("a", &bytes, |options| options.height_range = Some([0.0, 255.0])).unwrap();
        assert!(
            heights(&guessed)[1] == 161.0
                && guessed.report().warnings.contains(&Warning::Color(Some(Encoding::TerrainRgb)))
        );
    }
}

#[test]
fn the_wrong_byte_order_and_bare_degrees_are_noticed() {
    let swapped =
        read("a.raw", &exported(HeightFormat::R16), |options| options.raw_type = Some(RawType::U16Be)).unwrap();
    assert_eq!(swapped.report().warnings, [Warning::ByteOrder(RawType::U16Le)]);
    let degrees =
        read("a.asc", GRID.replace("2.5", "0.001").replace("500", "8").replace("900", "60").as_bytes(), |_| ())
            .unwrap();
    assert!(degrees.report().warnings == [Warning::Degrees] && (degrees.layout().cell_size()[0] - 55.8).abs() < 0.01);
}

#[test]
fn text_grids_read_alike_however_they_are_typed() {
    let typed = [
        GRID.into(),
        format!("\u{feff}A survey\r\n\r\n{}", GRID.to_uppercase().replace('.', ",").replace('\n', "\r\n")),
        POINTS.into(),
        POINTS.replace(',', ";").replace('.', ","),
    ];
    for text in typed {
        let map = read("a.txt", text.as_bytes(), |_| ()).unwrap();
        assert_eq!(
            (&heights(&map)[..5], map.layout().cell_size(), map.report().voids),
            (&[1.5, 2.0, 3.0, 4.0, 5.0][..], [2.5; 2], 1),
            "{text}"
        );
        assert!((3.0..=5.0).contains(&heights(&map)[5]));
    }
    let holed =
        read("a.asc", GRID.as_bytes(), |options| options.voids = Some(Voids::Holes)).unwrap().into_terrain().unwrap();
    assert_eq!([1.0, 4.0].map(|x| holed.height_at(x, 1.0).unwrap().is_some()), [true, false]);
}

#[test]
fn a_projection_file_gives_the_units() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.asc"), GRID).unwrap();
    std::fs::write(
        folder.path().join("a.prj"),
        r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.017]],UNIT["Foot",0.3048]],VERTCS["V",UNIT["Half",0.5]]"#,
    )
    .unwrap();
    let map = Heightmap::open(folder.path().join("a.asc"), &Options::default()).unwrap();
    assert_eq!((map.layout().cell_size(), map.report().height_span), ([0.762; 2], [0.75, 2.5]));
}

/// One of the files of `gdal/make.sh`.
fn from_gdal(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/gdal/{name}.tif", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

const US_FOOT: f64 = 1200.0 / 3937.0;

/// Each file's name, its cells in metres, and the scale and offset of its samples.
const GEOTIFFS: [(&str, [f64; 2], [f64; 2]); 10] = [
    ("lzw-strips", [2.0; 2], [1.0, 0.0]),
    ("lzw-float-tiles", [2.0; 2], [1.0, 0.0]),
    ("deflate-big-endian", [2.0; 2], [1.0, 0.0]),
    ("zstd-bigtiff", [2.0; 2], [1.0, 0.0]),
    ("packbits-overviews", [2.0; 2], [1.0, 0.0]),
    ("south-up", [2.0; 2], [1.0, 0.0]),
    ("scaled", [2.0; 2], [0.5, 1000.0]),
    // Both lie at 60 degrees north. Web Mercator is defined on a sphere.
    ("degrees", [55.80, 111.41], [1.0, 0.0]),
    ("mercator", [5.0; 2], [1.0, 0.0]),
    ("feet", [2.0 * US_FOOT; 2], [US_FOOT, 0.0]),
];

#[test]
fn geotiffs_from_gdal_give_true_metres_however_they_are_stored() {
    for (name, cells, [scale, offset]) in GEOTIFFS {
        let map = read(name, &from_gdal(name), |_| ()).unwrap();
        let (size, heights) = (map.layout().cell_size(), heights(&map));
        assert!((0..2).all(|axis| (size[axis] / cells[axis] - 1.0).abs() < 1e-3), "{name}: {size:?}");
        assert_eq!((heights.len(), map.report().voids), (480, 1), "{name}");
        for [column, row] in (0..480).map(|at| [at % 24, at / 24]) {
            let found = heights[if name == "south-up" { 19 - row } else { row } * 24 + column];
            let expected = ((column * 7 + row * row) as f64 - 100.0) * scale + offset;
            let slack = if [column, row] == [4, 4] { 2.0 } else { 1e-4 };
            assert!((f64::from(found) - expected).abs() < slack, "{name}: {found} at {column}, {row}");
        }
    }
    let refusal = read("a.tif", &from_gdal("lerc"), |_| ()).unwrap_err().to_string();
    assert!(refusal.contains("LERC") && refusal.contains("gdal_translate"), "{refusal}");
}

#[test]
fn a_folder_of_tiles_is_one_map_with_sea_where_one_is_missing() {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    std::fs::write(folder.path().join("N46W122.hgt"), srtm(100)).unwrap();
    std::fs::write(folder.path().join("tile.zip"), zipped("N45W121.hgt", &srtm(-50))).unwrap();
    options.voids = Some(Voids::Sea);
    let map = Heightmap::open(folder.path(), &options).unwrap();
    let all = heights(&map);
    assert_eq!((map.layout().columns(), map.layout().rows(), map.report().voids), (2401, 2401, 2 * 1200 * 1200 + 2));
    assert_eq!([all[0], all[2400], all[2401 * 2400], all[2401 * 2401 - 1]], [100.0, 0.0, 0.0, -50.0]);
}

#[test]
fn what_cannot_be_read_says_why() {
    let scattered: String =
        (0..50).map(|at: u32| format!("{}.{at} {} 7\n", at * at * 37 % 1000, at * at * at % 997)).collect();
    let cases = [
        ("a.xyz", scattered, "do not lie on a grid"),
        ("a.asc", GRID.replace("ncols 3", "ncols 60000"), "header claims"),
        ("a.asc", GRID.replace("2 3\n4", "2\n3 4"), "line 7: the row has 2 values"),
        ("a.asc", GRID.replace("cellsize", "celsize"), "`celsize` is not a header"),
        ("a.csv", "x,y\n1,2\n3,4\n".into(), "points need three"),
        ("a.csv", POINTS.replace("\n5,", "\n#REF!,"), "line 6: `#REF!` is not a number"),
        ("a.png", "<!DOCTYPE html>".into(), "web page"),
        ("a.raw", "\0".repeat(24_000), "--raw-size"),
    ];
    for (name, text, expected) in cases {
        let message = read(name, text.as_bytes(), |_| ()).unwrap_err().to_string();
        assert!(message.starts_with(name) && message.contains(expected), "{message}");
    }
}

fn table(text: &str) -> Result<Vec<[f64; 3]>, String> {
    let columns = [Column::required(&["x"]), Column::required(&["z"]), Column::optional(&["height"], 9.0)];
    read_table(text.as_bytes(), columns, Ok).map_err(|error| error.to_string())
}

#[test]
fn tables_read_alike_however_they_are_typed() {
    let typed = [
        "x,z,height\n1.5,2,9",
        "1.5 2\n",
        "\u{feff}My trees\r\n\r\nZ;Height (m);X\r\n;;\r\n2;9;1,5\r\n",
        "\"z\"\t\"x\"\r2\t1,5\r",
        "x,note,z\n\"1,5\",\"oak, old\",2",
    ];
    assert!(typed.iter().all(|text| table(text) == Ok(vec![[1.5, 2.0, 9.0]])), "{:?}", typed.map(table));
    let wrong = [
        ("x,z\n1,5,2,5", "semicolons"),
        ("x;z\n1,234;2.5", "ambiguous"),
        ("x,z,hieght\n1,2,3", "did you mean `height`"),
        ("east,south\n1,2", "does not name"),
        ("x,z\n1,inf", "finite"),
    ];
    wrong.into_iter().for_each(|(text, expected)| assert!(table(text).unwrap_err().contains(expected), "{text}"));
}

#[test]
fn a_model_survives_glb_and_a_required_extension_is_named() {
    let read = read_model(&model(), &mut |_| Err(Error::Empty)).unwrap().model;
    assert_eq!(
        (&*read.parts[0].geometry, read.parts[0].texture.as_ref().unwrap().pixel(1, 0)),
        (&Geometry::cuboid([1.0, 2.0, 3.0]), [200, 0, 9, 255])
    );
    let draco = br#"{"asset":{"version":"2.0"},"extensionsRequired":["KHR_draco_mesh_compression"]}"#;
    assert!(
        read_model(draco, &mut |_| Err(Error::Empty)).unwrap_err().to_string().contains("KHR_draco_mesh_compression")
    );
}

#[test]
fn a_failed_write_loses_nothing_and_an_input_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    std::fs::write(&path, "old").unwrap();
    assert!(
        write_atomically(&path, &[], |out| out.write_all(b"new").map_err(Error::from).and(Err::<(), _>(Error::Empty)))
            .is_err()
    );
    assert!(write_atomically::<_, Error>(&path, &[folder.path().join("./a")], |_| Ok(())).is_err());
    assert_eq!((std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"old".to_vec(), 1));
}

static SAMPLES: std::sync::LazyLock<Vec<(&str, Vec<u8>)>> = std::sync::LazyLock::new(|| {
    let pictures =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp, ImageFormat::Tga, ImageFormat::WebP, ImageFormat::Pnm];
    let others = [
        exported(HeightFormat::Tiff),
        exported(HeightFormat::Png),
        exr(),
        GRID.into(),
        POINTS.into(),
        b"1;2;3;4\n5;;7;8\n".into(),
        zipped("N01E001.hgt", &srtm(1)),
        model(),
    ];
    let all = pictures.map(|format| picture(format, |x, y| [(x * y) as u8; 3])).into_iter().chain(others);
    let all = all.chain(GEOTIFFS.map(|(name, ..)| from_gdal(name)));
    let all =
        all.chain(["mask-strips", "mask-big-tiles", "alpha-planes", "scaled-with-datum", "moon-radii"].map(from_gdal));
    all.map(|bytes| ("a", bytes)).chain([("a.r32", exported(HeightFormat::R32))]).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 6000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cut_or_mutated_file_gives_an_error_or_finite_ground(
        which: prop::sample::Index, cut in prop::option::weighted(0.3, any::<prop::sample::Index>()), changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let (name, mut bytes) = which.get(&SAMPLES).clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        match read(name, &bytes, |_| ()) {
            Ok(map) => prop_assert!(heights(&map).iter().all(|height| height.is_finite())),
            Err(error) => prop_assert!(error.to_string().starts_with(name)),
        }
        if let Ok(ModelFile { model, .. }) = read_model(&bytes, &mut |_| Err(Error::Empty)) {
            prop_assert!(model.bounds().is_none_or(|bounds| bounds.half_size().norm().is_finite()));
        }
    }
}
