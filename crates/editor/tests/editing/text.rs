//! A save changes only what was edited in `world.toml`.

use upland_app::world::features::{Feature, Marker, Operation, Road, Value};
use upland_app::world::settings::{Foliage, Water};

use super::*;

const TIDY: &str = r#"# My valley
seed = 7   # lucky

[terrain]
heightmap = 'height.r32'
cell_size = 1

# The way in
[[roads]]
width   = 5 # two lanes
points = [
  [20, 30],   # the gate
  [200, 40],
]

[view]
hour = 11

# The way out
[[roads]]
points = [[20, 130], [200, 140]]
"#;

/// What is saved after `change`, which must open as the same world.
fn saved(text: &str, change: impl FnOnce(&mut Document) -> Outcome) -> Outcome<String> {
    let folder = folder_with(text, hills)?;
    let mut document = open(&folder)?;
    change(&mut document)?;
    document.save()?;
    assert_eq!(World::open(&folder, &Overrides::default())?.current_settings(), document.world().current_settings());
    let changed = fs::read_to_string(document.path())?;
    while document.undo()? {}
    document.save()?;
    assert_eq!(fs::read_to_string(document.path())?, text, "undoing restores the text");
    Ok(changed)
}

fn change_first_road(document: &mut Document) -> Outcome {
    let features = document.world().features();
    let Some((id, Feature::Road(road))) = features.iter().next() else { return Err("no road".into()) };
    let mut road = road.clone();
    road.width = 7.5;
    road.points[1][0] = 210.25;
    Ok(document.apply(Operation::replace(id, road)).map(drop)?)
}

#[test]
fn a_changed_value_keeps_its_place_spaces_and_comments() -> Outcome {
    let wanted = TIDY.replace("= 5 #", "= 7.5 #").replace("[200, 40]", "[210.25, 40]");
    assert_eq!(saved(TIDY, change_first_road)?, wanted);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(saved(&windows(TIDY), change_first_road)?, windows(&wanted));
    Ok(())
}

#[test]
fn a_file_as_people_type_it_keeps_every_line_that_was_not_edited() -> Outcome {
    let typed = "My Valley\n[Terrain]\nHeightmap = “height.r32”\nCell_Size = 1,0 # Metres\n\n\
                 [[Roads]]\nWidth = 5,5  # Two Lanes\nSurface = \"Gravel\"\npoints = [[20, 30], [200, 40]]\n";
    assert_eq!(
        saved(typed, change_first_road)?,
        typed.replace("Width = 5,5", "width = 7.5").replace("[200,", "[210.25,")
    );
    let inline = format!("roads = [{{ points = [[20, 30], [200, 40]], width = 5 }}] # one\n{SETTINGS}");
    assert_eq!(saved(&inline, change_first_road)?, inline.replace("= 5", "= 7.5").replace("[200,", "[210.25,"));
    Ok(())
}

#[test]
fn new_tables_have_only_their_own_keys_and_a_removed_one_leaves_its_comment() -> Outcome {
    let text = saved(TIDY, |document| {
        let second = document.world().features().iter().last().ok_or("no road")?.0;
        let mut marker = Marker::at([5.0, 6.5], "Café \"#1\" \\ [[x]]");
        marker.values.insert("Gold".into(), Value::Integer(5));
        let road = Road::through([[10.0, 200.0], [90.0, 220.0]]);
        document.apply(Operation::Batch(vec![
            Operation::add(marker),
            Operation::Remove(second),
            Operation::add(road),
        ]))?;
        Ok(())
    })?;
    assert!(text.contains("# The way out\n") && !text.contains("130"), "{text}");
    assert!(
        text.contains("[[roads]]\npoints = [[10.0, 200.0], [90.0, 220.0]]\n") && text.contains("hour = 11\n"),
        "{text}"
    );
    assert!(text.ends_with("position = [5.0, 6.5]\nvalues = { Gold = 5 }\n"), "{text}");
    Ok(())
}

#[test]
fn settings_are_written_key_by_key_and_natural_layers_only_once_they_are_edited() -> Outcome {
    let text = saved(TIDY, |document| {
        let mut settings = document.settings().clone();
        settings.seed = 8;
        settings.view.clouds = 0.1;
        Ok(document.set_settings(settings)?)
    })?;
    assert_eq!(text, TIDY.replace("= 7 ", "= 8 ").replace("= 11\n", "= 11\nclouds = 0.1\n"));
    let text = saved(TIDY, |document| {
        let mut settings = document.settings().clone();
        settings.terrain.layers[2].tile = 3.0;
        settings.water = Some(Water::default());
        settings.foliage.push(Foliage::default());
        Ok(document.set_settings(settings)?)
    })?;
    assert!(text.contains("[[terrain.layers]]") && TIDY.lines().all(|line| text.contains(line)), "{text}");
    Ok(())
}
