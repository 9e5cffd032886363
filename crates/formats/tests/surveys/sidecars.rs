//! World files, `.aux.xml` and `.hdr`.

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
