//! World files, `.aux.xml` and `.hdr`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_formats::Warning;

use crate::*;

const WORLD_FILE: &str = "2.5\n0.0\n0.0\n-4.0\n500001.25\n4199998.0\n";
const HEIGHTS: [f32; 6] = [300.0, 301.0, 302.0, 310.0, 311.0, 312.0];

fn height(column: u32, row: u32) -> u16 {
    (300 + column + 10 * row) as u16
}

fn plain_tiff() -> Vec<u8> {
    tiff([3, 2], [0.0; 2], 0.0, &[], height)
}

#[test]
fn a_world_file_of_any_name_places_a_picture_and_is_an_input() {
    let tiffs = [["a.tif", "a.tfw"], ["a.tif", "a.tifw"], ["a.tiff", "a.wld"], ["A.TIF", "A.TFW"], ["A.TIF", "a.tfw"]];
    let pngs = [["a.b.png", "a.b.pgw"], ["a.png", "a.pngw"]];
    let cases =
        tiffs.map(|names| (names, plain_tiff())).into_iter().chain(pngs.map(|names| (names, grey_png([3, 2], height))));
    for ([name, sidecar], bytes) in cases {
        let map = Folder::new().with(name, bytes).with(sidecar, WORLD_FILE).open(name).unwrap();
        assert_cells(&map, [2.5, 4.0], sidecar);
        assert_eq!(heights(&map), HEIGHTS, "{sidecar}");
        assert!(map.files().len() == 2 && names(map.files()).contains(&sidecar));
    }
}

#[test]
fn a_world_file_reads_alike_however_it_is_saved_and_a_wrong_one_is_named() {
    let with = |text: &str| Folder::new().with("a.tif", plain_tiff()).with("a.tfw", text);
    let typed = format!("\u{feff}Sheet 7\r\n\r\n{}", WORLD_FILE.replace('.', ",").replace('\n', " \r\n"));
    assert_cells(&with(&typed).open("a.tif").unwrap(), [2.5, 4.0], "typed");
    assert_cells(&with("4\n3\n3\n-4\n0\n0").open("a.tif").unwrap(), [5.0; 2], "turned");
    assert_eq!(heights(&with("5\n0\n0\n5\n0\n0").open("a.tif").unwrap())[0], 310.0);
    for (text, expected) in
        [("5\n0\n0\n-5\n0", "has 5"), ("5\n0\nx\n-5\n0\n0", "line 3"), ("0\n0\n0\n0\n0\n0", "size of a cell")]
    {
        let message = with(text).refusal("a.tif");
        assert!(message.contains("a.tfw") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_placed_picture_still_holds_fractions_if_it_has_a_height_range_or_fills_its_bits() {
    let folder = Folder::new().with("a.png", grey_png([3, 2], height)).with("a.pgw", WORLD_FILE);
    let ranged = folder.open_with("a.png", |options| options.height_range = Some([0.0, 655.35])).unwrap();
    assert_eq!(heights(&ranged)[0], 3.0);
    let full = folder.with("a.png", grey_png([3, 2], |column, _| column as u16 * 32_000)).open("a.png").unwrap();
    assert!(!full.report().has_elevations);
}

const AUX_XML: &str = r#"<PAMDataset>
  <SRS dataAxisToSRSAxisMapping="1,2">PROJCS[&quot;P&quot;,UNIT["foot",0.3048]]</SRS>
  <GeoTransform>  1.0e+05,  1.0e+01,  0.0e+00,  4.0e+05,  0.0e+00, -2.0e+01</GeoTransform>
  <Metadata><MDI key="AREA_OR_POINT">Area</MDI></Metadata>
  <PAMRasterBand band="1">
    <NoDataValue>3.12000000000000E+02</NoDataValue>
    <Offset>-50</Offset>
    <Scale>0.5</Scale>
    <UnitType>Decimeters</UnitType>
  </PAMRasterBand>
  <PAMRasterBand band="2"><Scale>9</Scale></PAMRasterBand>
</PAMDataset>"#;

#[test]
fn an_aux_xml_file_gives_what_the_format_cannot_and_wins_over_the_rest() {
    let geotiff = tiff([3, 2], [0.0; 2], 7.0, &[[MODEL, 1], [PROJECTED, 32_610]], height);
    for bytes in [grey_png([3, 2], height), geotiff] {
        let folder = Folder::new().with("a.img", bytes).with("a.wld", WORLD_FILE).with("a.img.aux.xml", AUX_XML);
        let map = folder.open("a.img").unwrap();
        assert_cells(&map, [10.0 * FOOT, 20.0 * FOOT], "aux.xml");
        assert_eq!((map.report().height_span, map.report().voids), ([10.0, 10.55], 1));
        assert_eq!(names(map.files()), ["a.img", "a.img.aux.xml"]);
        let cut = folder.with("a.img.aux.xml", &AUX_XML[..200]).open("a.img").unwrap();
        assert_eq!(cut.report().warnings, [Warning::UnreadableAuxXml]);
    }
}

fn samples<const N: usize>(bytes: impl Fn(f32) -> [u8; N], rows: [&[f32]; 2]) -> Vec<u8> {
    rows.concat().into_iter().flat_map(bytes).collect()
}

const ESRI: &str = "NROWS 2\nNCOLS 3\nULXMAP 500001.25\nULYMAP 4199998\nXDIM 2.5\nYDIM 4\n";
const FLT: &str =
    "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4199992\ncellsize 4\nNODATA_value -9999\nbyteorder MSBFIRST\n";
const ENVI: &str = "ENVI\ndescription = {\n samples = 9}\nsamples = 3\nlines   = 2\nbands = 2\nheader offset = 8\ndata type = 5\n\
                    interleave = bip\nbyte order = 1\nmap info = {UTM, 1, 1, 500000, 4200000,\n 2.5, 4, 10, North, WGS-84}\n\
                    data gain values = {2, 1}\n";

/// Each case's name, header and samples.
fn described() -> Vec<(&'static str, String, Vec<u8>)> {
    let [north, south] = [&HEIGHTS[..3], &HEIGHTS[3..]];
    let little = |value: f32| (value as i16).to_le_bytes();
    let big = |value: f32| (value as i16).to_be_bytes();
    let padded = |row: &[f32], count: usize| [row, &vec![9.0; count]].concat();
    let paired = |row: &[f32]| row.iter().flat_map(|&value| [value, 9.0]).collect::<Vec<_>>();
    let esri = |more: &str| format!("{ESRI}{more}");
    vec![
        ("a.bil", esri("BYTEORDER I\nNBITS 16\nPIXELTYPE SIGNEDINT"), samples(little, [north, south])),
        ("A.BIL", esri("BYTEORDER M\nNBITS 16").to_lowercase().replace("2.5", "2,5"), samples(big, [north, south])),
        ("a.dem", esri("NBITS 16\nNODATA -9999"), samples(big, [north, south])),
        ("a.bil", esri(""), samples(little, [north, south])),
        (
            "a.bil",
            esri("BYTEORDER I\nNBITS 32\nPIXELTYPE SIGNEDINT"),
            samples(|value| (value as i32).to_le_bytes(), [north, south]),
        ),
        (
            "a.bil",
            esri("BYTEORDER I\nNBITS 16\nNBANDS 2\nTOTALROWBYTES 14"),
            samples(little, [&padded(north, 4), &padded(south, 4)]),
        ),
        ("a.bip", esri("BYTEORDER I\nNBITS 16\nNBANDS 2"), samples(little, [&paired(north), &paired(south)])),
        (
            "a.bsq",
            esri("BYTEORDER I\nNBITS 16\nNBANDS 2\nSKIPBYTES 2"),
            samples(little, [&[&[9.0], north].concat(), &padded(south, 6)]),
        ),
        ("a.flt", esri("BYTEORDER LSBFIRST\nNBITS 32"), samples(f32::to_le_bytes, [north, south])),
        ("a.flt", FLT.into(), samples(f32::to_be_bytes, [north, south])),
        (
            "a.img",
            ENVI.into(),
            samples(
                |value| f64::from(value / 2.0).to_be_bytes(),
                [&[&[9.0], &*paired(north)].concat(), &paired(south)],
            ),
        ),
    ]
}

#[test]
fn a_header_describes_bare_samples_in_any_layout_and_byte_order() {
    for (name, header, bytes) in described() {
        let map = Folder::new().with(name, bytes).with("a.hdr", &header).open(name).unwrap();
        assert_cells(&map, [if header == FLT { 4.0 } else { 2.5 }, 4.0], &header);
        assert_eq!((heights(&map), &map.report().warnings[..]), (HEIGHTS.to_vec(), &[][..]), "{header}");
        assert_eq!(names(map.files()).len(), 2);
    }
}

#[test]
fn an_envi_header_that_turns_its_grid_and_names_its_hemisphere_by_a_letter_is_placed_as_gdal_places_it() {
    let (name, header, bytes) = described().pop().unwrap();
    let turned = header.replace("2.5, 4, 10, North, WGS-84", "10, 10, 10, S, WGS-84, rotation=36.869897645844");
    let by_header = Folder::new().with(name, bytes).with("a.hdr", turned).open(name).unwrap();
    let place = by_header.georeference().unwrap();
    // The last sample is 2.5 cells across and 1.5 down from the corner, and the turn has a sine of 0.6.
    let position = [500_000.0 + 25.0 * 0.8 + 15.0 * 0.6, 4_200_000.0 + 25.0 * 0.6 - 15.0 * 0.8];
    let south = upland_formats::Projector::new(&"EPSG:32710".parse().unwrap()).unwrap();
    let [x, z] = place.to_point(south.to_lonlat(position).unwrap()).unwrap();
    assert!((x - 20.0).hypot(z - 10.0) < 0.05, "{x}, {z}");
}

#[test]
fn a_missing_or_wrong_header_is_named() {
    let bare = || Folder::new().with("a.bil", [255, 255, 1, 0].repeat(3));
    assert!(bare().refusal("a.bil").contains("no .hdr file"));
    let cases = [
        (ESRI.replace("NROWS 2", "NROWS 60000"), "header claims"),
        (format!("{ESRI}NBITS 8"), "describes 6"),
        (ESRI.replace("NROWS", "ROWS"), "a.hdr: line 6: the header has no `nrows`"),
        (format!("{ESRI}BYTEORDER VAX"), "a.hdr: line 7: `byteorder` must be"),
        (format!("{ESRI}NBITS 4"), "`nbits` must be one of 8, 16, 32, 64"),
    ];
    for (header, expected) in cases {
        let message = bare().with("a.hdr", header).refusal("a.bil");
        assert!(message.contains(expected), "{message}");
    }
    let unsure = bare().with("a.hdr", format!("{ESRI}BYTEORDER I")).open("a.bil").unwrap();
    assert_eq!(unsure.report().warnings, [Warning::UnstatedSign]);
}

#[test]
fn a_neighbour_of_the_same_name_is_not_taken_for_a_sidecar() {
    let folder = Folder::new()
        .with("a.r16", [1, 2].repeat(4))
        .with("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n")
        .with("a.prj", "EPSG:2227+6360");
    assert_eq!(names(folder.open("a.r16").unwrap().files()), ["a.r16"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cut_or_mutated_sidecar_gives_an_error_or_finite_ground(
        which: prop::sample::Index, cut in prop::option::weighted(0.3, any::<prop::sample::Index>()),
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0199.-e,\n[]{}<\"=\xff"[..])), 1..4),
    ) {
        let headers = described().into_iter().map(|(name, header, bytes)| (name, bytes, "a.hdr", header));
        let others = [("a.tfw", WORLD_FILE), ("a.tif.aux.xml", AUX_XML)].map(|(sidecar, text)| ("a.tif", plain_tiff(), sidecar, text.into()));
        let (name, bytes, sidecar, text) = which.get(&headers.chain(others).collect::<Vec<_>>()).clone();
        let mut text = text.into_bytes();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut text) = byte);
        text.truncate(cut.map_or(usize::MAX, |cut| cut.index(text.len())));
        match Folder::new().with(name, bytes).with(sidecar, text).open(name) {
            Ok(map) => prop_assert!(heights(&map).iter().all(|height| height.is_finite())),
            Err(error) => prop_assert!(error.path().is_some()),
        }
    }
}
