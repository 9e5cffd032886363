//! Rules of one's own, and data that is incomplete or disagrees with the survey.

use upland_maps::Skip;

use crate::*;

const MISSING: [f64; 2] = [f64::NAN; 2];

fn height(survey: &Terrain, x: f64, z: f64) -> f64 {
    survey.ground_at(x, z).unwrap().unwrap().height
}

#[test]
fn a_maps_own_rules_come_first_and_it_can_hide_elements() {
    let text = r#"
        hide = ["way/4"]
        rules = [
            { tags = { highway = "*", tunnel = "yes" }, skip = "no tunnels" },
            { tags = { highway = ["primary", "secondary"] }, road = { surface = "gravel", max_cut = 9 } },
            { tags = { aerialway = "*" }, row = { model = "builtin:poles" } },
        ]"#;
    let import = import_on(&survey(|_, _| 100.0), village().xml(), &toml::from_str(text).unwrap()).unwrap();
    let Feature::Road(main) = &import.features[1].feature else { panic!("{import:?}") };
    assert_eq!((main.surface.name(), main.max_cut), ("gravel", Some(9.0)));
    assert_eq!(
        import.reports[0].skipped,
        [(Skip::OffSurvey, 1), (Skip::ByRule("no tunnels".into()), 1), (Skip::Hidden, 1)].into()
    );

    for (rule, problem) in
        [("road = { width = 900 }", "width must be"), ("road = {}, river = {}", "two things"), ("", "needs either")]
    {
        let settings: MapSettings = toml::from_str(&format!("rules = [{{ {rule} }}]")).unwrap();
        assert!(settings.check().unwrap_err().to_string().contains(problem), "{rule}");
    }
}

#[test]
fn what_is_incomplete_is_mended_or_left_out() {
    let mut osm = Osm::default();
    osm.way(&[[100.0, 100.0], [200.0, 100.0], MISSING, [400.0, 100.0], [500.0, 100.0]], &[("highway", "track")]);
    let open = osm.way(&[[100.0, 400.0], [100.0, 300.0], MISSING, [200.0, 300.0], [200.0, 400.0]], &[]);
    osm.relations.push((vec![(open, "outer"), (999, "outer")], &[("type", "multipolygon"), ("natural", "wood")]));
    osm.way(&[[100.0, 600.0], MISSING, MISSING], &[("building", "yes")]);
    osm.way(&[[700.0, 700.0], [760.0, 790.0], [760.0, 700.0], [700.0, 750.0], [700.0, 700.0]], &[("natural", "water")]);
    // An old-style multipolygon has its tags on the ways, and not on the relation.
    let outer = osm.way(&square([1000.0, 1000.0], 300.0), &[("natural", "water")]);
    let inner = osm.way(&square([1100.0, 1100.0], 50.0), &[("natural", "water")]);
    osm.relations.push((vec![(inner, "inner"), (outer, "outer")], &[("type", "multipolygon")]));

    let import = import(osm.xml()).unwrap();
    use Feature::*;
    let [Road(west), Road(east), Zone(wood), Lake(lake)] = features(&import)[..] else { panic!("{import:?}") };
    assert!(west.points[1][0] < 201.0 && east.points[0][0] > 399.0, "no road is invented across the gap");
    assert_eq!((wood.outline.len(), lake.islands.len()), (4, 1));
    assert_eq!(import.reports[0].mended, 2);
    assert_eq!(import.reports[0].skipped, [(Skip::Incomplete, 1), (Skip::Crossed, 1)].into());
}

#[test]
fn a_coarse_survey_gives_way_to_water_and_nowhere_else() {
    // A slope to the east, with a hump across the stream.
    let bare = survey(|x, z| 500.0 - x * 0.05 + if x == 900.0 { 20.0 } else { 0.0 } + (z - 900.0).max(0.0) * 0.2);
    let mut osm = Osm::default();
    osm.way(&[[1700.0, 495.0], [100.0, 495.0]], &[("waterway", "river")]);
    osm.way(&square([300.0, 1200.0], 150.0), &[("natural", "water")]);
    let import = import_on(&bare, osm.xml(), &MapSettings::default()).unwrap();
    let [Feature::River(river), Feature::Lake(lake)] = features(&import)[..] else { panic!("{import:?}") };

    assert!(river.points[0][0] < 101.0, "it was drawn uphill");
    // It runs halfway between two rows of samples.
    let bed = |x: f64| height(&import.survey, x, 450.0).midpoint(height(&import.survey, x, 540.0));
    let profile: Vec<f64> = (2..19).map(|column| bed(f64::from(column) * 90.0)).collect();
    let climb: f64 = profile.windows(2).map(|pair| (pair[1] - pair[0]).max(0.0)).sum();
    assert!(climb < 1.5, "it climbs {climb} m, against 15.5 m on the bare survey");
    for [x, z] in square([300.0, 1200.0], 150.0) {
        assert!((height(&import.survey, x, z) - lake.level.unwrap()).abs() < 2.0, "its bare shore spans 37.5 m");
    }
    for [x, z] in [[270.0, 1440.0], [360.0, 1440.0], [450.0, 1440.0], [270.0, 1350.0]] {
        assert!(height(&import.survey, x, z) > lake.level.unwrap() - 0.01, "no pit is dug on its uphill side");
    }
    assert_eq!(height(&import.survey, 900.0, 720.0), height(&bare, 900.0, 720.0));

    let mut settings = MapSettings::default();
    settings.fit_survey = false;
    assert_eq!(height(&import_on(&bare, osm.xml(), &settings).unwrap().survey, 900.0, 470.0), 475.0);
}

#[test]
fn the_coast_parts_land_from_sea_whatever_the_survey_says() {
    let mut osm = Osm::default();
    osm.way(&[[920.0, 2500.0], [920.0, 900.0], [1200.0, 600.0], [1200.0, -500.0]], &[("natural", "coastline")]);
    let bare = survey(|x, _| if x < 1050.0 { 6.0 } else { 0.0 });
    let import = import_on(&bare, osm.xml(), &MapSettings::default()).unwrap();
    let is_dry = |[x, z]: [f64; 2]| height(&import.survey, x, z) > 0.5;
    assert_eq!(
        [[900.0, 1400.0], [940.0, 1400.0], [1180.0, 200.0], [1220.0, 200.0]].map(is_dry),
        [true, false, true, false]
    );
}
