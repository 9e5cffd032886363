//! A world that knows where it is: maps, packs, crops, starts and the sun.

use std::path::Path;

use serde_json::json;
use upland_world::features::{Feature, FeatureId, Kind, Operation, Paving};
use upland_world::{Overrides, World};

/// A slope of 40 by 40 samples, a thousandth of a degree apart, from 8° E and 47° N.
fn survey() -> String {
    let row: Vec<String> = (0..40).map(|column| (500 + 3 * column).to_string()).collect();
    format!(
        "ncols 40\nnrows 40\nxllcenter 8\nyllcenter 47\ncellsize 0.001\n{}",
        format!("{}\n", row.join(" ")).repeat(40)
    )
}

const ON_STREET: [f64; 2] = [8.015, 47.02];
const IN_POND: [f64; 2] = [8.0305, 47.0305];

fn map() -> String {
    let ring =
        |[x, y]: [f64; 2], side: f64| json!([[[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]]);
    let feature = |id: u32, tags, kind: &str, coordinates| json!({ "id": format!("way/{id}"), "properties": tags, "geometry": { "type": kind, "coordinates": coordinates } });
    let features = [
        feature(
            1,
            json!({ "highway": "residential" }),
            "MultiLineString",
            json!([[[8.01, 47.02], [8.02, 47.02]], [[8.02, 47.02], [8.02, 47.03]]]),
        ),
        feature(2, json!({ "building": "yes" }), "Polygon", ring([8.014, 47.0202], 0.0001)),
        feature(3, json!({ "natural": "water", "name": "Pond" }), "Polygon", ring([8.03, 47.03], 0.001)),
        feature(4, json!({ "natural": "scrub" }), "Polygon", ring([8.002, 47.002], 0.005)),
    ];
    json!({ "features": features }).to_string()
}

fn open(folder: &Path, text: &str) -> Result<World, upland_world::Error> {
    std::fs::write(folder.join("survey.asc"), survey()).unwrap();
    std::fs::write(folder.join("Town.geojson"), map()).unwrap();
    std::fs::write(folder.join("world.toml"), text).unwrap();
    World::open(folder, &Overrides::default())
}

const BARE: &str = "[terrain]\nheightmap = 'survey.asc'\nrefine = 32\n";
const MAPPED: &str = "[terrain]\nheightmap = 'survey.asc'\nrefine = 32\n[[maps]]\nfile = 'Town.geojson'\n";

fn point(world: &World, place: [f64; 2]) -> [f64; 2] {
    world.georeference().unwrap().to_point(place).unwrap()
}

fn ids(world: &World, kind: Kind) -> Vec<FeatureId> {
    world.features().iter().filter(|(_, feature)| feature.kind() == kind).map(|(id, _)| id).collect()
}

#[test]
fn a_map_lines_up_with_its_survey_and_all_of_it_travels_in_a_pack() {
    let folder = tempfile::tempdir().unwrap();
    let world = open(folder.path(), &MAPPED.replace("refine = 32", "")).unwrap();
    assert_eq!(world.settings().terrain.refine, 64, "cells of 111 m hold no street");
    world.pack(folder.path().join("a.upland"), &mut |_| ()).unwrap();
    std::fs::remove_file(folder.path().join("Town.geojson")).unwrap();
    let packed = World::open(folder.path().join("a.upland"), &Overrides::default()).unwrap();

    let [street, pond] = [ON_STREET, IN_POND].map(|place| point(&world, place));
    for each in [&world, &packed] {
        assert_eq!(point(each, ON_STREET), street);
        assert_eq!(each.features().paving_at(street), Some(Paving::Asphalt));
        assert!(each.water_at(pond[0], pond[1]).unwrap().is_some());
        assert_eq!(each.credits(), ["© OpenStreetMap contributors"]);
        assert_eq!(each.labels()[0].name, "Pond");
        let start = each.start().unwrap();
        assert_eq!(each.features().paving_at([start.x, start.z]), Some(Paving::Asphalt));
    }
    for [x, z] in [street, pond, [pond[0] + 60.0, pond[1]]] {
        assert_eq!(world.terrain().height_at(x, z).unwrap(), packed.terrain().height_at(x, z).unwrap());
    }
}

#[test]
fn what_is_hidden_or_taken_over_stays_so_when_the_settings_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let world = open(folder.path(), &format!("{MAPPED}[[markers]]\nposition = [5, 5]\n")).unwrap();
    assert_eq!(world.map_element(ids(&world, Kind::Marker)[0]), None);
    assert_eq!(&world.current_settings(), world.settings());

    let road = ids(&world, Kind::Road)[0];
    let Some(Feature::Road(mut wider)) = world.features().get(road).cloned() else { panic!() };
    wider.width = 12.0;
    world.apply(Operation::replace(road, wider)).unwrap();
    world.apply(world.hiding(ids(&world, Kind::Lake)[0])).unwrap();
    let undone = world.apply(world.hiding(ids(&world, Kind::Building)[0])).unwrap();
    world.apply(undone.into_undo()).unwrap();

    let settings = world.current_settings();
    assert_eq!(settings.maps[0].hide, ["way/1", "way/3"]);
    assert_eq!((settings.roads.len(), settings.buildings.len(), settings.markers.len()), (2, 0, 1));
    let again = open(folder.path(), &settings.to_toml()).unwrap();
    assert_eq!((again.features().len(), again.labels().len()), (world.features().len(), 0));
    for [x, z] in [ON_STREET, IN_POND].map(|place| point(&world, place)) {
        assert_eq!(world.terrain().height_at(x, z + 5.0).unwrap(), again.terrain().height_at(x, z + 5.0).unwrap());
    }
}

#[test]
fn rules_in_world_toml_keep_their_letter_case_and_survive_saving() {
    let folder = tempfile::tempdir().unwrap();
    let rule = "credit = 'Town Hall'\n[[maps.rules]]\ntags = { highway = '*' }\nroad = { surface = 'dirt', name = 'Muddy Lane' }\n";
    let world = open(folder.path(), &format!("{MAPPED}{rule}")).unwrap();
    for world in [open(folder.path(), &world.current_settings().to_toml()).unwrap(), world] {
        assert_eq!(world.features().paving_at(point(&world, ON_STREET)), Some(Paving::Dirt));
        assert!(world.features().named("Muddy Lane").is_some());
        assert_eq!(world.credits(), ["Town Hall"]);
    }
}

#[test]
fn a_cropped_world_keeps_its_place_and_starts_by_longitude_and_latitude() {
    let folder = tempfile::tempdir().unwrap();
    let crop = "resolution = 0.5\ncrop = { lonlat = [[8.01, 47.01], [8.02, 47.03]] }\n";
    let world = open(folder.path(), &format!("{BARE}{crop}[walker]\nstart_lonlat = [8.02, 47.03]\n")).unwrap();
    let start = world.start().unwrap();
    assert!((start.x - world.terrain().layout().extent()[0]).abs() < 0.01 && start.z < 0.01, "{start:?}");
    assert_eq!(world.terrain().height_at(start.x, start.z).unwrap().map(f32::round), Some(560.0));

    let outlined = open(folder.path(), &format!("{BARE}crop = {{ file = 'Town.geojson' }}\n")).unwrap();
    assert_eq!(outlined.provenance().height_span, [506.0, 521.0]);
    let far = open(folder.path(), &format!("{BARE}[walker]\nstart_lonlat = [47.02, 8.02]\n")).unwrap();
    assert!(far.start().unwrap_err().to_string().contains("latitudes 47.0000 to 47.0390"));
}

#[test]
fn the_sun_stands_where_it_does_on_that_day() {
    let folder = tempfile::tempdir().unwrap();
    let sun = |view: &str, hour: f32| {
        let sun = open(folder.path(), &format!("{BARE}[view]\n{view}\n")).unwrap().sun(hour)?;
        Some([sun.y.asin(), sun.x.atan2(-sun.z)].map(|angle| angle.to_degrees().rem_euclid(360.0).round()))
    };
    assert_eq!(sun("", 12.0), None);
    // At noon on a solstice it is 90° − latitude ± 23.44° high. At 8° E, clocks of UTC+2 then show about 13:30.
    assert_eq!(sun("date = 2026-06-21\nutc_offset = 2", 13.497), Some([66.0, 180.0]));
    assert_eq!(sun("date = '2026-12-21'", 11.967), Some([20.0, 180.0]));
    // On an equinox it rises due east, six hours before its noon at 12:07.
    assert_eq!(sun("date = 2026-03-20", 6.18), Some([0.0, 91.0]));
}

#[test]
fn a_map_on_a_survey_with_no_position_is_refused_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flat.r32"), [0; 64]).unwrap();
    let text = MAPPED.replace("'survey.asc'", "'flat.r32'\ncell_size = 100");
    assert!(open(folder.path(), &text).unwrap_err().to_string().contains("--centre"));
    let world = open(folder.path(), &text.replace("refine", "centre = [8.015, 47.02]\nrefine")).unwrap();
    assert_eq!(world.features().paving_at([150.0, 150.0]), Some(Paving::Asphalt));
}
