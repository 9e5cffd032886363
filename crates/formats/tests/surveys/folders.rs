//! Folders as people download or export them.

use std::ops::Range;

use upland_formats::{Assumption, Warning};

use crate::*;

/// Ground with no symmetry, so that only one arrangement of its tiles is right.
fn ground(column: u32, row: u32) -> u16 {
    let [x, y] = [column, row].map(f64::from);
    (900.0 + 11.0 * x + 7.0 * y + 60.0 * (x / 5.0 + y / 9.0).sin() + 0.2 * x * y) as u16
}

#[track_caller]
fn assert_whole(map: &Heightmap, [columns, rows]: [u32; 2], ground: impl Fn(u32, u32) -> u16, case: &str) {
    assert_eq!([map.layout().columns(), map.layout().rows()], [columns, rows], "{case}");
    let expected: Vec<f32> = (0..columns * rows).map(|at| ground(at % columns, at / columns).into()).collect();
    assert!(heights(map) == expected, "{case}");
}

/// Rows 0 to 3 of these columns, in cells of 10 units.
fn esri_tile(columns: Range<u32>) -> String {
    let line = |row| columns.clone().map(|column| format!("{} ", ground(column, row))).collect::<String>();
    let header = format!(
        "ncols {}\nnrows 4\nxllcorner {}\nyllcorner 4000\ncellsize 10",
        columns.len(),
        5000 + 10 * columns.start
    );
    (0..4).map(line).fold(header, |text, line| text + "\n" + &line)
}

fn utm_tile(columns: Range<u32>, keys: &[[u16; 2]], value: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    let corner = [5000.0 + 10.0 * f64::from(columns.start), 4040.0];
    tiff([columns.len() as u32, 4], corner, 10.0, keys, |column, row| value(columns.start + column, row))
}

const UTM: [[u16; 2]; 2] = [[MODEL, 1], [PROJECTED, 32_610]];

#[test]
fn tiles_of_text_or_with_sidecars_join_by_their_positions() {
    let points: String = (0..12)
        .map(|at| [4 + at % 3, at / 3])
        .map(|[x, y]| format!("{} {} {}\n", 5005 + 10 * x, 4035 - 10 * y, ground(x, y)))
        .collect();
    let samples: Vec<u8> = (0..8).flat_map(|at| f32::from(ground(7 + at % 2, at / 2)).to_le_bytes()).collect();
    let folder = Folder::new()
        .with("west.ASC", esri_tile(0..3))
        .with("west.prj", "EPSG:2227+5703")
        .with("narrow.txt", esri_tile(3..4))
        .with("points.xyz", points)
        .with("floats.flt", samples)
        .with("floats.hdr", "ncols 2\nnrows 4\nxllcorner 5070\nyllcorner 4000\ncellsize 10\nbyteorder LSBFIRST")
        .with("east.tif", utm_tile(9..12, &[], ground))
        .with("east.tfw", "10\n0\n0\n-10\n5095\n4035")
        .with("overview.png", grey_png([2, 2], |_, _| 0))
        .with("readme.txt", "Survey of 2019");
    let map = folder.open("").unwrap();
    assert_whole(&map, [12, 4], ground, "mixed");
    assert_cells(&map, [10.0 * US_FOOT; 2], "mixed");
    let inputs =
        ["east.tfw", "east.tif", "floats.flt", "floats.hdr", "narrow.txt", "points.xyz", "west.ASC", "west.prj"];
    assert_eq!(names(map.files()), inputs);
}

#[test]
fn other_layers_beside_the_heights_are_left_out() {
    let cases = [
        ["ASTGTMV003_#_dem.tif", "ASTGTMV003_#_num.tif"],
        ["ALPSMLC30_#_DSM.tif", "ALPSMLC30_#_STK.TIF"],
        ["Copernicus_DSM_#/DEM/Copernicus_DSM_#_DEM.tif", "Copernicus_DSM_#/AUXFILES/Copernicus_DSM_#_HEM.tif"],
        ["#.tif", "#_quality.tif"],
        ["#_dtm.tif", "#_unheard_of.tif"],
    ];
    for [heights, other] in cases {
        let folder =
            [("N46E007", 0..3), ("N46E008", 3..6)].into_iter().fold(Folder::new(), |folder, (place, columns)| {
                let folder = folder.with(&heights.replace('#', place), utm_tile(columns.clone(), &UTM, ground));
                folder.with(&other.replace('#', place), utm_tile(columns, &UTM, |_, _| 3))
            });
        let map = folder.open("").unwrap();
        assert_whole(&map, [6, 4], ground, other);
        assert!(map.report().left_out.len() == 2 && map.report().assumptions.contains(&Assumption::FilesLeftOut(2)));
    }
    let beside = Folder::new()
        .with("valley.tif", utm_tile(0..3, &UTM, ground))
        .with("north_slope.tif", utm_tile(3..6, &UTM, ground));
    assert_whole(&beside.open("").unwrap(), [6, 4], ground, "a place that is named like a layer");
}

#[test]
fn tiles_that_contradict_each_other_are_refused_or_warned_of() {
    let with = |bytes| Folder::new().with("a.tif", utm_tile(0..3, &UTM, ground)).with("b.tif", bytes);
    let message = with(utm_tile(0..3, &UTM, |_, _| 3)).refusal("");
    assert!(message.contains("a.tif") && message.contains("b.tif") && message.contains("same ground"), "{message}");
    assert!(
        with(utm_tile(3..6, &[[MODEL, 1], [PROJECTED, 32_611]], ground))
            .refusal("")
            .contains("another coordinate system")
    );
    let raised = with(utm_tile(2..6, &UTM, |column, row| ground(column, row) + 2)).open("").unwrap();
    assert_eq!(raised.report().warnings, [Warning::TilesDisagree { metres: 2.0 }]);
    let in_feet = with(utm_tile(3..6, &[UTM[0], UTM[1], [VERTICAL, 8228]], |_, _| 1000)).open("").unwrap();
    assert_eq!((heights(&in_feet)[5], &in_feet.report().warnings[..]), (304.8, &[Warning::MixedHeightUnits][..]));
}

#[test]
fn tiles_join_across_the_antimeridian_and_across_zero() {
    for [west, east] in [[179.97, -180.0], [359.97, 0.0], [-0.03, 0.0]] {
        let tile = |longitude, first: u32| {
            tiff([3, 4], [longitude, -16.0], 0.01, &[[MODEL, 2]], |column, row| ground(first + column, row))
        };
        let map = Folder::new().with("east.tif", tile(east, 3)).with("west.tif", tile(west, 0)).open("").unwrap();
        assert_whole(&map, [6, 4], ground, &west.to_string());
    }
}

/// Three tiles by two, of 12 samples a side and `overlap` more, read so that heights are the stored values.
fn numbered(name: impl Fn(u32, u32) -> String, overlap: u32, ground: impl Fn(u32, u32) -> u16) -> Folder {
    (0..6).fold(Folder::new(), |folder, at| {
        let [x, y] = [at % 3, at / 3];
        let name = name(x, y);
        let side = 12 + overlap;
        let value = |column, row| ground(12 * x + column, 12 * y + row);
        let raw = || (0..side * side).flat_map(|at| value(at % side, at / side).to_le_bytes()).collect();
        folder.with(&name, if name.ends_with("r16") { raw() } else { grey_png([side; 2], value) })
    })
}

fn as_stored(folder: &Folder) -> Heightmap {
    folder.open_with("", |options| options.height_range = Some([0.0, 65_535.0])).unwrap()
}

#[test]
fn numbered_tiles_join_under_any_naming_with_or_without_repeated_edges() {
    let namings: [fn(u32, u32) -> String; 10] = [
        |x, y| format!("height_x{x}_y{y}.png"),
        |x, y| format!("Map2_Y{:02}_X{:02}.PNG", y + 1, x + 9),
        |x, y| format!("flipped_x{x}_y{}.r16", 1 - y),
        |x, y| format!("centred_x{}_y{}.png", i64::from(x) - 1, i64::from(y) - 1),
        |x, y| format!("tile-{x}-{y}.png"),
        |x, y| format!("tile_{y}_{x}.png"),
        |x, y| format!("r{y}c{x}.png"),
        |x, y| format!("14/{}/{}.png", 8529 + x, 5832 + y),
        |x, y| format!("part{}.png", y * 3 + x),
        |x, y| format!("udim.{}.png", 1001 + x + 10 * (1 - y)),
    ];
    for (name, overlap) in namings.into_iter().flat_map(|name| [0, 1, 3].map(|overlap| (name, overlap))) {
        let map = as_stored(&numbered(name, overlap, ground));
        assert_whole(&map, [36 + overlap, 24 + overlap], ground, &format!("{} with {overlap}", name(0, 0)));
        assert!(
            map.report().warnings.is_empty() && map.report().assumptions.contains(&Assumption::TileOverlap(overlap))
        );
    }
}

#[test]
fn level_sea_round_an_island_does_not_mislead_the_arrangement() {
    let island =
        |column, row| if (4..32).contains(&column) && (4..20).contains(&row) { ground(column, row) } else { 0 };
    let namings: [fn(u32, u32) -> String; 2] = [|x, y| format!("x{x}_y{y}.png"), |x, y| format!("{}_{x}.png", 1 - y)];
    for name in namings {
        assert_whole(&as_stored(&numbered(name, 0, island)), [36, 24], island, &name(0, 0));
    }
}

#[test]
fn other_sets_of_numbered_tiles_are_left_out_and_doubt_is_reported() {
    let with_set = |folder: Folder, word: &str| {
        (0..2).fold(folder, |folder, x| folder.with(&format!("{word}_x{x}_y0.png"), grey_png([12; 2], |_, _| 9)))
    };
    let set = |word: &'static str| numbered(move |x, y| format!("{word}_x{x}_y{y}.png"), 0, ground);
    assert_whole(&as_stored(&with_set(set("island"), "splat")), [36, 24], ground, "a splat map");
    assert_whole(&as_stored(&with_set(set("height"), "snow")), [36, 24], ground, "an unknown layer");
    assert!(with_set(set("island"), "snow").refusal("").contains("different sets"));

    let stepped = numbered(|x, y| format!("x{x}_y{y}.png"), 0, |column, row| ground(column % 12, row % 12));
    assert_eq!(as_stored(&stepped).report().warnings, [Warning::Seams]);
    let holed = set("height");
    std::fs::remove_file(holed.0.path().join("height_x1_y1.png")).unwrap();
    assert_eq!(as_stored(&holed).report().voids, 144);
    assert!(
        Folder::new().with("alone.png", grey_png([2; 2], ground)).refusal("").contains("name the heightmap itself")
    );
}
