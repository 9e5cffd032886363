//! Longitude and latitude, cropping, exports that keep their place, and photos.

use upland_formats::{CoordinateSystem, HeightFormat, Projector, read_draped, write_heights_of_place};

use crate::*;

fn metres_apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    111_200.0 * ((a[0] - b[0]) * a[1].to_radians().cos()).hypot(a[1] - b[1])
}

/// An EPSG code, a place, and its position by `gdaltransform`.
const KNOWN: [(u16, [f64; 2], [f64; 2]); 15] = [
    (25831, [1.5, 42.5], [376_749.5, 4_706_383.2]),
    (27700, [-3.0, 54.5], [335_335.5, 512_091.1]),
    (2056, [8.0, 46.6], [2_643_013.3, 1_161_124.3]),
    (2154, [6.9, 45.9], [1_002_258.1, 6_540_834.7]),
    (3035, [10.0, 50.0], [4_321_000.0, 2_987_510.6]),
    (28992, [5.5, 52.0], [162_746.0, 445_741.7]),
    (2227, [-122.3, 37.7], [6_040_935.0, 2_082_356.0]),
    (3857, [8.0, 60.0], [890_555.9, 8_399_737.9]),
    (3031, [166.7, -77.8], [306_055.5, -1_294_705.9]),
    (32760, [179.9, -17.0], [808_795.4, 8_118_158.7]),
    (31468, [11.5, 48.0], [4_462_794.5, 5_318_105.5]),
    (26711, [-118.0, 36.0], [409_950.5, 3_984_213.6]),
    (27572, [2.3, 47.0], [597_221.9, 2_222_237.6]),
    (5070, [-100.0, 40.0], [-338_390.6, 1_894_100.1]),
    (3375, [102.0, 4.0], [445_072.3, 442_508.9]),
];

/// ESRI's text names no code, and gives no datum shift.
const ESRI: [(u16, &str); 4] = [
    (
        27700,
        r#"PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]"#,
    ),
    (
        2056,
        r#"PROJCS["CH1903+_LV95",GEOGCS["GCS_CH1903+",DATUM["D_CH1903+",SPHEROID["Bessel_1841",6377397.155,299.1528128]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Hotine_Oblique_Mercator_Azimuth_Center"],PARAMETER["False_Easting",2600000.0],PARAMETER["False_Northing",1200000.0],PARAMETER["Scale_Factor",1.0],PARAMETER["Azimuth",90.0],PARAMETER["Longitude_Of_Center",7.43958333333333],PARAMETER["Latitude_Of_Center",46.9524055555556],UNIT["Meter",1.0]]"#,
    ),
    (
        2227,
        r#"PROJCS["California_III_Feet",GEOGCS["GCS_North_American_1983",DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Lambert_Conformal_Conic"],PARAMETER["False_Easting",6561666.667],PARAMETER["False_Northing",1640416.667],PARAMETER["Central_Meridian",-120.5],PARAMETER["Standard_Parallel_1",38.4333333333333],PARAMETER["Standard_Parallel_2",37.0666666666667],PARAMETER["Latitude_Of_Origin",36.5],UNIT["US survey foot",0.304800609601219]]"#,
    ),
    (
        3031,
        r#"PROJCS["Antarctic_Polar_Stereographic",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Stereographic_South_Pole"],PARAMETER["False_Easting",0.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",0.0],PARAMETER["Standard_Parallel_1",-71.0],UNIT["Meter",1.0]]"#,
    ),
];

/// Four by three samples, 10 units apart, with the north-west one at `position`.
fn grid_at([x, y]: [f64; 2], system: &str) -> Heightmap {
    let text =
        format!("ncols 4\nnrows 3\nxllcenter {x}\nyllcenter {}\ncellsize 10\n1 2 3 4\n5 6 7 8\n9 10 11 12\n", y - 20.0);
    Folder::new().with("a.asc", text).with("a.prj", system).open("a.asc").unwrap()
}

fn exported(map: Heightmap) -> Heightmap {
    let place = map.georeference().unwrap();
    let mut bytes = Vec::new();
    write_heights_of_place(&map.into_terrain().unwrap(), Some(&place), "© Us", HeightFormat::Tiff, &mut bytes).unwrap();
    assert!(bytes.windows(6).any(|text| text == b"(c) Us"));
    Heightmap::from_bytes(&bytes, "out.tif", &Options::default()).unwrap()
}

#[test]
fn a_survey_in_any_system_lies_where_gdal_says_and_so_does_its_export() {
    for (code, place, position) in KNOWN {
        let texts = ESRI.iter().filter(|(own, _)| *own == code).map(|(_, text)| text.to_string());
        for text in texts.chain([format!("EPSG:{code}")]) {
            // GDAL shifts these two old datums by grids.
            let tolerance = match code {
                26711 => 10.0,
                31468 => 3.0,
                _ => 0.2,
            };
            for map in [grid_at(position, &text), exported(grid_at(position, &text))] {
                let georeference = map.georeference().unwrap();
                let found = georeference.to_lonlat([0.0; 2]).unwrap();
                assert!(metres_apart(found, place) < tolerance, "{text}: {found:?}");
                let [x, z] = georeference.to_point(georeference.to_lonlat([7.0, 3.0]).unwrap()).unwrap();
                assert!((x - 7.0).hypot(z - 3.0) < 0.02, "{text}: {x}, {z}");
            }
        }
    }
}

#[test]
fn grids_that_are_turned_upside_down_or_across_180_degrees_keep_their_places() {
    let turned = Folder::new()
        .with("a.png", grey_png([3, 3], |x, y| (x + 3 * y) as u16))
        .with("a.pgw", "8\n6\n6\n-8\n376749.5\n4706383.2\n")
        .with("a.prj", "EPSG:25831");
    let projector = Projector::new(&"EPSG:25831".parse::<CoordinateSystem>().unwrap()).unwrap();
    for map in [turned.open("a.png").unwrap(), exported(turned.open("a.png").unwrap())] {
        let found = map.georeference().unwrap().to_lonlat([20.0, 0.0]).unwrap();
        assert!(metres_apart(found, projector.to_lonlat([376_765.5, 4_706_395.2]).unwrap()) < 0.01);
    }

    let south_first = Folder::new()
        .with("a.xyz", "179.99 10 1\n180 10 2\n180.01 10 3\n179.99 10.01 4\n180 10.01 5\n180.01 10.01 6\n");
    let map = south_first.open("a.xyz").unwrap();
    let [x, z] = map.georeference().unwrap().to_point([-179.99, 10.01]).unwrap();
    assert!((x - map.layout().extent()[0]).abs() < 0.01 && z.abs() < 0.01, "{x}, {z}");
    assert_eq!(heights(&map)[2], 6.0);
}

#[test]
fn a_survey_with_no_place_says_how_to_give_it_one() {
    let folder = Folder::new()
        .with("a.png", grey_png([3, 3], |_, _| 9))
        .with("b.tif", tiff([2, 2], [376_744.5, 4_706_388.2], 10.0, &[[MODEL, 1]], |_, _| 7));
    assert!(folder.open("a.png").unwrap().georeference().unwrap_err().to_string().contains("--centre"));
    assert!(folder.open("b.tif").unwrap().georeference().unwrap_err().to_string().contains("--crs"));
    let centred = folder.open_with("a.png", |options| options.centre = Some([1.5, 42.5])).unwrap();
    assert!(metres_apart(centred.georeference().unwrap().to_lonlat([1.0, 1.0]).unwrap(), [1.5, 42.5]) < 0.01);
    let named = folder.open_with("b.tif", |options| options.crs = Some("epsg:25831".into())).unwrap();
    assert!(metres_apart(named.georeference().unwrap().to_lonlat([0.0; 2]).unwrap(), [1.5, 42.5]) < 0.2);
}

#[test]
fn a_crop_keeps_its_samples_in_their_places() {
    let whole = || grid_at([376_749.5, 4_706_383.2], "EPSG:25831");
    let place = whole().georeference().unwrap().to_lonlat([10.0, 10.0]).unwrap();
    let boxed = whole().crop(&[[12.0, 10.0], [99.0, 20.0]]).unwrap();
    assert_eq!(heights(&boxed), [6.0, 7.0, 8.0, 10.0, 11.0, 12.0]);
    assert_eq!(boxed.report().height_span, [6.0, 12.0]);
    assert!(metres_apart(boxed.georeference().unwrap().to_lonlat([0.0; 2]).unwrap(), place) < 0.001);

    let triangle = whole().crop(&[[0.0, 0.0], [30.0, 0.0], [0.0, 19.0]]).unwrap();
    let holes: Vec<bool> = (0..6).map(|cell| triangle.is_hole(cell % 3, cell / 3)).collect();
    assert_eq!(holes, [false, false, true, false, true, true]);
    assert!(whole().crop(&[[100.0, 0.0], [200.0, 20.0]]).unwrap_err().to_string().contains("30 x 20 m"));
}

#[test]
fn a_photo_in_another_projection_is_laid_by_its_own_coordinates() {
    let survey = Folder::new()
        .with("a", tiff([11, 11], [376_699.5, 4_706_433.2], 100.0, &[[MODEL, 1], [PROJECTED, 25831]], |_, _| 7));
    let place = survey.open("a").unwrap().georeference().unwrap();
    let mercator = Projector::new(&"EPSG:3857".parse::<CoordinateSystem>().unwrap()).unwrap();
    let corner = mercator.to_position(place.to_lonlat([400.0, 200.0]).unwrap()).unwrap();
    // About 295 m of ground each way, and white in its eastern half.
    let photo = |corner| tiff([40, 40], corner, 10.0, &[[MODEL, 1], [PROJECTED, 3857]], |x, _| u16::from(x >= 20));
    let image = read_draped(&photo(corner), Ok(&place)).unwrap();
    let at = |x: f32, z: f32| image.sample([x / 1000.0, z / 1000.0]).map(f32::round);
    assert_eq!([at(385.0, 300.0), at(530.0, 300.0), at(565.0, 300.0)], [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [1.0; 4]]);
    assert_eq!([at(600.0, 180.0)[3], at(600.0, 480.0)[3], at(600.0, 515.0)[3]], [0.0, 1.0, 0.0]);

    let elsewhere = read_draped(&photo([0.0; 2]), Ok(&place)).unwrap_err().to_string();
    assert!(elsewhere.contains("longitudes 0.0000 to") && elsewhere.contains("latitudes 42.49"), "{elsewhere}");
}
