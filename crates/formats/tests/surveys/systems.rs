//! Units, depths and other bodies.

use upland_formats::{HeightUnit, MapUnit, Warning};

use crate::*;

/// Metres in a thousandth of a degree, on a sphere.
fn thousandth(radius: f64) -> f64 {
    radius * 0.001f64.to_radians()
}

#[test]
fn geotiffs_from_gdal_give_true_metres_in_any_system() {
    let earth = thousandth(6_378_137.0) * 0.9;
    let mars = thousandth(3_396_190.0);
    // Each file's name, its cells in metres, and the scale and offset of its samples.
    let cases = [
        ("depths", [2.0; 2], [-1.0, 0.0]),
        ("depths-in-feet", [2.0; 2], [-FOOT, 0.0]),
        ("sea-level-us-feet", [2.0; 2], [US_FOOT, 0.0]),
        ("british-feet-up", [2.0; 2], [0.304_800_749_1, 0.0]),
        ("scaled-with-datum", [2.0; 2], [0.5 * US_FOOT, 1000.0 * US_FOOT]),
        ("clarkes-feet", [2.0 * 0.304_797_265_4; 2], [1.0, 0.0]),
        ("gold-coast-feet-by-code", [2.0 * 0.304_799_710_181_5; 2], [1.0, 0.0]),
        ("indian-yards", [2.0 * 0.914_398_530_744; 2], [1.0, 0.0]),
        ("grads", [earth, earth * (1.0 - 0.006_694_38)], [1.0, 0.0]),
        // These three lie at 60 degrees north.
        ("world-mercator", [1.0; 2], [1.0, 0.0]),
        ("mars", [mars / 2.0, mars], [1.0, 0.0]),
        ("moon-radii", [1.0, 2.0], [1.0, 0.0]),
    ];
    for (name, cells, [scale, offset]) in cases {
        let map = Heightmap::from_bytes(&gdal_file(&format!("{name}.tif")), name, &Options::default()).unwrap();
        let found = map.layout().cell_size();
        assert!((0..2).all(|axis| (found[axis] / cells[axis] - 1.0).abs() < 1e-6), "{name}: {found:?}");
        let scaling = map.report().scaling;
        assert!((scaling.scale - scale).abs() < 1e-12 && (scaling.offset - offset).abs() < 1e-9, "{name}: {scaling:?}");
        assert_eq!(heights(&map)[479], (422.0 * scale + offset) as f32, "{name}");
        assert_eq!(map.report().has_elevations, !["mars", "moon-radii"].contains(&name), "{name}");
        assert!(map.report().warnings.iter().all(|warning| *warning == Warning::FeetOnMap), "{name}");
    }
}

const GRID: &str = "ncols 2\nnrows 2\nxllcorner -1\nyllcorner -1\ncellsize 1\n10 10\n10 20\n";

#[test]
fn a_projection_file_is_read_in_any_dialect() {
    let moon = 1000.0 * thousandth(1_737_400.0);
    let base = r#"GEOGCS["G",DATUM["D",SPHEROID["S",6378137.0,298.257]],UNIT["Degree",0.0174532925199433]]"#;
    let cases = [
        (format!(r#"PROJCS["P",{base},UNIT["Meter",1.0]],VERTCS["V",PARAMETER["Direction",-1.0],UNIT["Foot",0.3048]]"#), 1.0, -FOOT),
        (format!(r#"COMPD_CS["C",PROJCS["P",{base},UNIT["link",0.2]],VERT_CS["V",UNIT["fathom",1.8288],AXIS["D",DOWN]]]"#), 0.2, -1.8288),
        (
            r#"COMPOUNDCRS["C", PROJCRS["P", CONVERSION["c", PARAMETER["False northing", 0, LENGTHUNIT["metre", 1]]],
               AXIS["e", east, LENGTHUNIT["foot", 0.3048]]], VERTCRS["V", AXIS["depth (D)", down, LENGTHUNIT["metre", 1]]]]"#
                .into(),
            FOOT,
            -1.0,
        ),
        (r#"geogcs["Moon",datum["D",spheroid["S",1737400.0,0.0]],unit["Degree",0.0174532925199433]]"#.into(), moon, 1.0),
        (r#"GEODCRS["Moon",DATUM["D",ELLIPSOID["S",1737.4,0,LENGTHUNIT["kilometre",1000]]]]"#.into(), moon, 1.0),
        ("Projection    STATEPLANE\r\nZunits        METERS\r\nUnits         FEET\r\n".into(), US_FOOT, 1.0),
        ("Projection UTM\nZunits 100\nUnits METERS\n".into(), 1.0, 0.01),
        ("+proj=tmerc +lon_0=80 +units=ind-ft +vunits=dm".into(), 0.304_798_41, 0.1),
        ("EPSG:2314+8051\n".into(), 0.304_797_265_4, -FOOT),
    ];
    for (text, cell, unit) in cases {
        let map = Folder::new().with("a.asc", GRID).with("a.Prj", &text).open("a.asc").unwrap();
        assert_cells(&map, [cell; 2], &text);
        assert_eq!(heights(&map)[3], (20.0 * unit) as f32, "{text}");
        assert_eq!(map.report().warnings, [], "{text}");
    }
}

#[test]
fn what_is_not_known_is_warned_of_until_an_option_says_it() {
    let geotiff = |keys: &[[u16; 2]]| Folder::new().with("a", tiff([2, 2], [0.0; 2], 5.0, keys, |_, _| 7));
    let beside = |name, text| Folder::new().with("a", GRID).with(name, text);
    let furlongs = r#"<PAMDataset><PAMRasterBand band="1"><UnitType>furlong</UnitType></PAMRasterBand></PAMDataset>"#;
    let cases = [
        (geotiff(&[[MODEL, 1], [PROJECTED, 31_000]]), Warning::UnknownSystem(31_000)),
        (geotiff(&[[MODEL, 1], [PROJECTED, 32_610], [VERTICAL, 31_000]]), Warning::UnknownVerticalSystem(31_000)),
        (geotiff(&[[MODEL, 1], [PROJECTED, 32_610], [4099, 9999]]), Warning::UnknownHeightUnit),
        (beside("a.prj", r#"PROJCS["Cut short",GEOGCS["G",UNIT["Degree",0.0174]],PROJ"#), Warning::UnreadableSystem),
        (beside("a.aux.xml", furlongs), Warning::UnknownHeightUnit),
    ];
    for (folder, warning) in cases {
        assert_eq!(folder.open("a").unwrap().report().warnings, [warning]);
        let told = folder.open_with("a", |options| {
            options.map_unit = Some(MapUnit::Metres);
            options.height_unit = Some(HeightUnit::Metres);
        });
        assert_eq!(told.unwrap().report().warnings, []);
    }
    let off_the_globe = Folder::new().with("a", tiff([2, 2], [5e5, 4e6], 5.0, &[[MODEL, 2]], |_, _| 7));
    assert!(off_the_globe.refusal("a").contains("--map-unit"));
}

#[test]
fn the_report_names_the_system() {
    let map = Heightmap::from_bytes(&gdal_file("clarkes-feet.tif"), "a", &Options::default()).unwrap();
    let system = map.report().coordinate_system.as_ref().unwrap();
    assert_eq!(system.epsg(), Some(2314));
    assert_eq!(system.to_string(), "EPSG:2314, projected, in units of 0.3047973 m");
}
