//! Each kind of file, whole and damaged.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use proptest::prelude::*;
use serde_json::json;
use upland_features::{Kind, Paving, Roof};
use upland_maps::{MapKind, Skip};

use crate::*;

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: u64, parts: &[Vec<u8>]) -> Vec<u8> {
    [varint(field << 3 | 2), varint(parts.concat().len() as u64), parts.concat()].concat()
}

fn packed(field: u64, values: impl Iterator<Item = u64>) -> Vec<u8> {
    bytes(field, &values.map(varint).collect::<Vec<_>>())
}

fn deltas(field: u64, values: impl Iterator<Item = i64>) -> Vec<u8> {
    let differences = values.scan(0, |last, value| Some(value - std::mem::replace(last, value)));
    packed(field, differences.map(|difference| ((difference << 1) ^ (difference >> 63)) as u64))
}

/// With one block for each kind of element.
fn pbf(osm: &Osm, is_compressed: bool) -> Vec<u8> {
    let all_tags = osm
        .nodes
        .iter()
        .map(|it| it.1)
        .chain(osm.ways.iter().map(|it| it.1))
        .chain(osm.relations.iter().map(|it| it.1));
    let strings: Vec<&str> =
        ["", "outer", "inner"].into_iter().chain(all_tags.flatten().flat_map(|&(key, value)| [key, value])).collect();
    let index = |text: &str| strings.iter().position(|own| *own == text).unwrap() as u64;
    let tags = |tags: Tags| {
        [packed(2, tags.iter().map(|tag| index(tag.0))), packed(3, tags.iter().map(|tag| index(tag.1)))].concat()
    };
    let nodes = || (1..).zip(&osm.nodes).filter_map(|(id, (place, tags))| Some((id, (*place)?, *tags)));
    let dense = bytes(
        2,
        &[
            deltas(1, nodes().map(|node| node.0)),
            deltas(8, nodes().map(|node| node.1[1])),
            deltas(9, nodes().map(|node| node.1[0])),
            packed(10, nodes().flat_map(|node| node.2.iter().flat_map(|tag| [index(tag.0), index(tag.1)]).chain([0]))),
        ],
    );
    let ways = (1..)
        .zip(&osm.ways)
        .map(|(id, (nodes, own))| bytes(3, &[number(1, id), tags(own), deltas(8, nodes.iter().copied())]));
    let relations = (1..).zip(&osm.relations).map(|(id, (members, own))| {
        let roles = packed(8, members.iter().map(|member| index(member.1)));
        bytes(
            4,
            &[
                number(1, id),
                tags(own),
                roles,
                deltas(9, members.iter().map(|member| member.0)),
                packed(10, members.iter().map(|_| 1)),
            ],
        )
    });
    let table = bytes(1, &strings.iter().map(|text| bytes(1, &[text.as_bytes().into()])).collect::<Vec<_>>());
    let blob = |kind: &str, block: Vec<u8>| {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&block).unwrap();
        let compressed = [number(2, block.len() as u64), bytes(3, &[encoder.finish().unwrap()])].concat();
        let blob = if is_compressed { compressed } else { bytes(1, &[block]) };
        let header = [bytes(1, &[kind.into()]), number(3, blob.len() as u64)].concat();
        [(header.len() as u32).to_be_bytes().into(), header, blob].concat()
    };
    let data = [vec![dense], ways.collect(), relations.collect()]
        .map(|group| blob("OSMData", [table.clone(), bytes(2, &group)].concat()));
    [blob("OSMHeader", bytes(4, &["DenseNodes".into()])), data.concat()].concat()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn tags_decide_what_each_element_becomes() {
    let import = import(village().xml()).unwrap();
    use Feature::*;
    let [
        Marker(name),
        Road(main),
        Road(bridge),
        Road(tunnel),
        River(_),
        Building(house),
        Row(_),
        Zone(wood),
        Lake(lake),
    ] = features(&import)[..]
    else {
        panic!("{:#?}", import.features);
    };
    assert_eq!(name.name, "Brück & Tal");
    assert!((main.width - 10.3).abs() < 1e-9 && main.markings);
    assert_eq!(main.points[0][0], 0.0, "it is cut at the survey's edge, though its first node is far off");
    assert_eq!((bridge.bridge, bridge.surface, bridge.points[0]), (true, Paving::Dirt, main.points[1]));
    assert_eq!((tunnel.tunnel, tunnel.width), (true, 3.5));
    assert_eq!((house.storeys, house.roof), (Some(5), Roof::Flat));
    assert_eq!(wood.woods, Some(true));
    assert_eq!((lake.outline.len(), lake.islands.len(), lake.level), (4, 1, Some(100.0)));

    let report = &import.reports[0];
    assert_eq!(report.taken[&Kind::Road], 3);
    assert_eq!(report.skipped, [(Skip::OffSurvey, 1), (Skip::NoRule(Some("aerialway".into())), 1)].into());
    assert_eq!(report.credit.as_deref(), Some("© OpenStreetMap contributors"));
}

#[test]
fn every_form_of_an_extract_gives_the_same_features() {
    let osm = village();
    let xml = osm.xml();
    let [nodes, ways, relations] = osm.sections();
    let forms = [
        pbf(&osm, true),
        pbf(&osm, false),
        gzipped(&xml),
        format!("\u{feff}{}", xml.replace('\n', "\r\n")).into(),
        format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        xml.chars().map(|letter| letter as u8).collect(),
        // As Overpass orders them.
        format!("<osm>{relations}{ways}{nodes}</osm>").into(),
    ];
    let expected = import(&xml).unwrap();
    for (number, form) in forms.iter().enumerate() {
        let found = import(form).unwrap();
        assert_eq!(features(&found), features(&expected), "form {number}");
        assert_eq!(found.reports[0].skipped, expected.reports[0].skipped, "form {number}");
    }
}

fn geojson() -> String {
    let line = [[100.0, 100.0], [500.0, 100.0]].map(lonlat);
    let ring = square([900.0, 900.0], 100.0).map(lonlat);
    let features = json!([
        { "type": "Feature", "id": 7, "properties": { "HIGHWAY": "Track", "NAME": "Old Way" }, "geometry": { "type": "LineString", "coordinates": line } },
        { "type": "Feature", "properties": { "other_tags": "\"natural\"=>\"water\"" }, "geometry": { "type": "MultiPolygon", "coordinates": [[ring]] } },
        { "type": "Feature", "properties": null, "geometry": null },
    ]);
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

#[test]
fn geojson_goes_by_its_tags_or_by_one_kind_and_in_its_own_system() {
    let tagged = import(geojson()).unwrap();
    let [Feature::Road(road), Feature::Lake(_)] = features(&tagged)[..] else { panic!("{tagged:?}") };
    assert_eq!((&*road.name, road.surface, &*tagged.features[0].element), ("Old Way", Paving::Gravel, "feature/7"));
    assert_eq!(tagged.reports[0].credit, None);

    let mut settings = MapSettings::default();
    settings.kind = Some(MapKind::Wall);
    let walls = import_on(&survey(|_, _| 100.0), geojson(), &settings).unwrap();
    assert_eq!(walls.reports[0].taken, [(Kind::Row, 2)].into());

    let swiss = upland_formats::Projector::new(&"EPSG:2056".parse().unwrap()).unwrap();
    let line = [[100.0, 100.0], [500.0, 100.0]].map(|point| swiss.to_position(lonlat(point)).unwrap());
    let feature =
        json!({ "properties": { "highway": "track" }, "geometry": { "type": "LineString", "coordinates": line } });
    let crs = json!({ "type": "name", "properties": { "name": "urn:ogc:def:crs:EPSG::2056" } });
    let projected = import(format!(r#"{{ "features": [{feature}], "crs": {crs} }}"#)).unwrap();
    assert_eq!(projected.features[0].feature.points(), road.points);
    assert!(matches!(import(feature.to_string()), Err(Error::NotDegrees(_))));
}

fn gpx() -> String {
    let point = |tag: &str, point: [f64; 2]| {
        format!("<{tag} lat='{1}' lon='{0}'><name>Point</name></{tag}>", lonlat(point)[0], lonlat(point)[1])
    };
    let track = [[100.0, 900.0], [500.0, 902.0], [500.0, 1300.0]].map(|at| point("trkpt", at)).concat();
    format!("<gpx>{}<trk><name>Up &amp; over</name><trkseg>{track}</trkseg></trk></gpx>", point("wpt", [50.0, 50.0]))
}

#[test]
fn a_track_is_marked_all_the_way_and_is_a_path_only_off_the_roads() {
    let read =
        |text: String| Map::read(&Source::from_bytes(text.as_bytes()), &MapSettings::default(), &place()).unwrap();
    let import = Import::new(vec![read(gpx()), read(village().xml())], &survey(|_, _| 100.0), None).unwrap();
    use Feature::*;
    let [Marker(waypoint), Marker(first), Marker(_), Marker(last), Road(path), ..] = features(&import)[..] else {
        panic!("{import:?}")
    };
    assert_eq!((&*waypoint.name, &*path.name), ("Point", "Up & over"));
    assert_eq!([first.position, last.position], [Some([100.0, 900.0]), Some([500.0, 1300.0])]);
    assert!(path.points.iter().all(|point| point[0] > 470.0) && path.points[0][1] < 915.0, "{path:?}");
}

#[test]
fn a_map_of_another_place_is_refused_with_both_extents() {
    let error =
        import("<osm><node id='1' lat='10' lon='20'/><node id='2' lat='11' lon='21'/></osm>").unwrap_err().to_string();
    assert!(
        error.contains("longitudes 20.0000 to 21.0000") && error.contains("latitudes 46.9919 to 47.0081"),
        "{error}"
    );
    assert!(matches!(import("<osm></osm>"), Err(Error::NoPositions(_))));
    assert!(import("<!DOCTYPE html><html>Too many requests</html>").unwrap_err().to_string().contains("web page"));
}

#[test]
fn a_map_with_its_latitudes_first_is_told_so() {
    let [longitude, latitude] = lonlat([500.0, 500.0]);
    let error = import(format!("<osm><node id='1' lat='{longitude}' lon='{latitude}'/></osm>")).unwrap_err();
    assert!(error.to_string().ends_with("give the longitude first, and then the latitude"), "{error}");
}

#[test]
fn names_keep_their_letters_in_the_encoding_that_a_file_declares() {
    let named = |declaration: &str, name: &[u8]| {
        let text = gpx();
        let (before, after) = text.split_once("Point").unwrap();
        let import = import([declaration.as_bytes(), before.as_bytes(), name, after.as_bytes()].concat()).unwrap();
        let Feature::Marker(waypoint) = features(&import)[0] else { panic!("{import:?}") };
        waypoint.name.clone()
    };
    let [latin, cyrillic] =
        ["ISO-8859-1", "windows-1251"].map(|name| format!("<?xml version='1.0' encoding='{name}'?>"));
    assert_eq!(named(&latin, b"Caf\xe9"), "Café");
    assert_eq!(named(&latin, "Café".as_bytes()), "Café");
    assert_eq!(named(&cyrillic, b"\xcc\xee\xf1\xf2"), "Мост");
    assert_eq!(named("", b"L\x92Aldosa"), "L’Aldosa");
}

#[test]
fn a_point_with_no_fix_is_left_out_of_its_track() {
    let lost = gpx().replacen("</trkpt>", "</trkpt><trkpt lat='0.0' lon='0.0'/>", 1);
    assert_eq!(features(&import(lost).unwrap()), features(&import(gpx()).unwrap()));
}

#[test]
fn a_geojson_sequence_and_each_name_of_its_system_give_the_same_features() {
    let expected = import(geojson()).unwrap();
    let whole: serde_json::Value = serde_json::from_str(&geojson()).unwrap();
    let sequence = whole["features"].as_array().unwrap().iter().map(|feature| format!("\x1e{feature}\n"));
    assert_eq!(features(&import(sequence.collect::<String>()).unwrap()), features(&expected));
    for name in ["urn:ogc:def:crs:OGC::CRS84h", "urn:ogc:def:crs,crs:EPSG::4326,crs:EPSG::5773"] {
        let mut named = whole.clone();
        named["crs"] = json!({ "type": "name", "properties": { "name": name } });
        assert_eq!(features(&import(named.to_string()).unwrap()), features(&expected), "{name}");
    }
}

#[test]
fn an_element_is_hidden_however_its_id_is_typed_and_an_id_of_nothing_is_reported() {
    let all = import(village().xml()).unwrap();
    let id = &all.features[0].element;
    for typed in [id.to_uppercase(), id.replace('/', " "), format!("https://www.openstreetmap.org/{id}#map=19/1/2")] {
        let mut settings = MapSettings::default();
        settings.hide = vec![typed, "way/987654".into()];
        let rest = import_on(&survey(|_, _| 100.0), village().xml(), &settings).unwrap();
        assert!(rest.features.iter().all(|imported| imported.element != *id), "{settings:?}");
        assert_eq!(rest.reports[0].not_hidden, ["way/987654"]);
    }
}

#[test]
fn a_download_that_timed_out_is_refused() {
    let text = village().xml().replace("</osm>", "<remark> runtime error: Query timed out </remark></osm>");
    assert!(import(text).unwrap_err().to_string().contains("Query timed out"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let xml = village().xml();
    for whole in [pbf(&village(), true), gzipped(&xml), xml.trim().into(), geojson().into(), gpx().into()] {
        let refused = (0..whole.len()).step_by(7).filter(|&length| import(&whole[..length]).is_err()).count();
        // A PBF file that ends between two blocks cannot be told from a whole one.
        assert!(refused + if whole[0] == 0 { 2 } else { 0 } >= whole.len().div_ceil(7));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_sound_features(form in 0..4usize, changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = [pbf(&village(), false), village().xml().into(), geojson().into(), gpx().into()][form].clone();
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = if form == 0 { *byte } else { b'0' + byte % 10 });
        for imported in import(bytes).iter().flat_map(|import| &import.features) {
            prop_assert!(imported.feature.check().is_ok());
        }
    }
}
