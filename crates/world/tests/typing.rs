//! `world.toml` as people type it.

use proptest::prelude::*;
use upland_world::Settings;
use upland_world::features::{Marker, Prop, Value};
use upland_world::settings::strict_lines;

const TERRAIN: &str = "[terrain]\nheightmap = 'Ground.png'\n";

fn read(text: &str) -> Settings {
    Settings::from_toml(format!("{text}\n{TERRAIN}").as_bytes()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn refusal(text: &str) -> String {
    Settings::from_toml(format!("{TERRAIN}{text}").as_bytes()).expect_err(text).to_string()
}

#[test]
fn every_way_to_write_a_table_keeps_its_names_and_paths_and_takes_any_case() {
    let clean = read(
        "[[props]]\nname = \"Big Oak\"\nmodel = 'Data/Oak.glb'\nposition = [5, 6]\n\
         [[roads]]\npoints = [[1, 2], [30.5, 4]]\nsurface = 'dirt'",
    );
    assert_eq!((&*clean.props[0].name, &*clean.props[0].model), ("Big Oak", "Data/Oak.glb"));
    for text in [
        r#"props = [ { position = [5, 6], name = "Big Oak", model = "Data\Oak.glb" } ]
           Roads = [{Points=[[1, 2], [30.5, 4]], SURFACE="Dirt"}]"#,
        r#"props = [ # Trees
               { Position = [5, 6], Name = "Big Oak", Model = "Data/Oak.glb" }, # It's old
           ]
           roads = [{
               surface = 'DIRT',
               points = [[1, 2],
                   [30.5, 4]],
           }]"#,
        r#"[["Props"]]
           "Name" = “Big Oak”
           'model' = "Data\\Oak.glb"
           "position" = [5, 6]
           [[ROADS]]
           points = [
               [1; 2],
               [30,5; 4],
           ]
           "surface" = "Dirt" # Not "gravel""#,
    ] {
        assert_eq!(read(text), clean, "{text}");
    }
}

#[test]
fn a_name_keeps_its_apostrophe_between_curly_quotes_and_its_letters_in_a_windows_file() {
    assert_eq!(read("[[markers]]\nposition = [1, 2]\nname = “L'Aldosa”").markers[0].name, "L'Aldosa");
    let text = [TERRAIN.as_bytes(), b"[[markers]]\nposition = [1, 2]\nname = \x93\x8cuvre \x96 5 \x80\x94"].concat();
    assert_eq!(Settings::from_toml(&text).unwrap().markers[0].name, "Œuvre – 5 €");
}

#[test]
fn a_comma_that_may_part_thousands_is_refused_at_any_depth() {
    for points in ["[[100; 230], [1,200; 240]]", "[\n[100; 230],\n[240; -1,200],\n]"] {
        assert!(refusal(&format!("[[roads]]\npoints = {points}")).contains("thousands"), "{points}");
    }
    assert_eq!(read("[[roads]]\npoints = [[1,200],[3,400]]").roads[0].points, [[1.0, 200.0], [3.0, 400.0]]);
}

#[test]
fn a_value_in_another_programs_form_is_answered_with_ours() {
    assert!(refusal("[water]\ncolor = \"#ff8800\"").contains("[red, green, blue]"));
    assert!(refusal("[view]\nhour = 14:30").contains("such as 14.5"));
    assert!(refusal("crop = [1.5, 42.5, 1.6, 42.6]").contains("lonlat = [[west, south]"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_stays_text_in_tables_and_in_inline_tables(text in "[A-Ca-cÉ’ \"'#=,;.\\[\\]{}\\\\\n]{0,12}") {
        let mut marker = Marker::at([1.0, 2.0], &text);
        marker.values.insert(text.clone(), Value::List(vec![Value::Text(text.clone())]));
        let mut settings = read("");
        settings.markers.push(marker);
        settings.props.push(Prop::at([3.0, 4.0], "Oak.glb"));
        let markers = toml::Value::try_from(&settings.markers).unwrap();
        prop_assert_eq!(&read(&format!("markers = {markers}\nSeason = 'Summer'")).markers, &settings.markers);
        prop_assert_eq!(Settings::from_toml(settings.to_toml().as_bytes()).unwrap(), settings);
    }

    #[test]
    fn any_lines_are_tidied_one_for_one(text in "([a-cÉ \"'“”#=,;.\\[\\]{}\\\\\n]|name|model|\"\"\"){0,40}") {
        prop_assert_eq!(strict_lines(&text).count(), text.lines().count());
    }
}
