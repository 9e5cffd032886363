//! Saving, recovery and changes from outside. Dropping a document leaves what a crash would.

use std::collections::BTreeMap;

use upland_app::world::features::{Operation, Prop, Road};
use upland_editor::{Error, Preset};

use super::*;

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in
        folder.read_dir().unwrap().flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.path().is_dir() {
            true => {
                found.extend(files(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)))
            }
            false => _ = found.insert(name, fs::read(entry.path()).unwrap()),
        }
    }
    found
}

fn on_disk(path: impl AsRef<Path>) -> Outcome<Vec<f32>> {
    heights(&World::open(path, &Overrides::default())?)
}

#[test]
fn a_small_change_writes_one_tile_and_never_the_heightmap_and_what_is_saved_packs() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    let first = files(folder.path());
    stroke(&mut document, Effect::Raise, Brush::default(), &[[10.0, 10.0], [290.0, 290.0]])?;
    stroke(&mut document, Effect::CutHole, Brush::default(), &[[250.0, 50.0]])?;
    assert_eq!(files(folder.path()), first);
    document.save()?;
    let second = files(folder.path());
    raise(&mut document, [60.0, 60.0])?;
    document.save()?;
    let third = files(folder.path());
    let new: Vec<_> =
        third.iter().filter(|(name, bytes)| second.get(*name) != Some(bytes)).map(|(name, _)| &name[..10]).collect();
    assert_eq!(new, ["strokes/0_", "strokes/in", "world.toml"]);
    assert!(third.len() == second.len() && third["height.r32"] == first["height.r32"]);

    let pack = folder.path().join("level.upland");
    World::open(&folder, &Overrides::default())?.pack(&pack, &mut |_| ())?;
    assert!(on_disk(&pack)? == heights(document.world())? && on_disk(&folder)? == on_disk(&pack)?);
    assert_eq!(World::open(&pack, &Overrides::default())?.terrain().height_at(250.0, 50.0)?, None);
    assert!(matches!(
        Document::open(&pack, &Overrides::default(), &Drafts::in_folder(folder.path())),
        Err(Error::Pack(_))
    ));
    Ok(())
}

#[test]
fn a_save_that_fails_at_its_last_file_leaves_the_old_world_and_can_be_made_later() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    raise(&mut document, [60.0, 60.0])?;
    document.save()?;
    let saved = on_disk(&folder)?;
    raise(&mut document, [128.0, 128.0])?;
    let writable = document.path().metadata()?.permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(document.path(), read_only)?;
    assert!(document.save().is_err() && document.is_unsaved() && on_disk(&folder)? == saved);
    fs::set_permissions(document.path(), writable)?;
    document.save()?;
    assert!(on_disk(&folder)? == heights(document.world())?);
    Ok(())
}

#[test]
fn unsaved_work_is_recovered_until_it_is_saved_or_discarded_and_a_second_editor_is_refused() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    assert!(open(&folder).is_err_and(|error| error.to_string().contains("another editor")));
    document.perform("a road", Operation::add(Road::through([[20.0, 30.0], [250.0, 90.0]])))?;
    let mut unfinished = Stroke::new(&document, Effect::Raise, Brush::default());
    unfinished.move_to([200.0, 200.0])?;
    unfinished.show(&mut document)?;
    let work = heights(document.world())?;
    drop(document);

    for _ in 0..2 {
        let document = open(&folder)?;
        assert!(document.was_recovered() && document.is_unsaved() && heights(document.world())? == work);
    }
    open(&folder)?.save()?;
    assert!(on_disk(&folder)? == work && folder.path().read_dir()?.count() == 3);
    let mut document = open(&folder)?;
    assert!(!document.was_recovered());
    raise(&mut document, [60.0, 60.0])?;
    document.discard();
    drop(document);
    assert!(heights(open(&folder)?.world())? == work);
    Ok(())
}

#[test]
fn a_file_changed_outside_is_replaced_only_by_choice_also_after_a_crash() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    raise(&mut document, [60.0, 60.0])?;
    let theirs = format!("seed = 5\n{SETTINGS}");
    fs::write(document.path(), &theirs)?;
    drop(document);
    let mut document = open(&folder)?;
    assert!(matches!(document.save(), Err(Error::ChangedOutside(_))) && fs::read_to_string(document.path())? == theirs);
    document.overrule_outside_change();
    document.save()?;
    assert!(on_disk(&folder)? == heights(document.world())?);

    fs::write(document.path(), "[terrain")?;
    assert!(document.revert().is_err() && !document.world().strokes().is_empty());
    fs::write(document.path(), &theirs)?;
    document.revert()?;
    assert!(document.settings().seed == 5 && document.world().strokes().is_empty() && !document.is_unsaved());
    Ok(())
}

#[test]
fn loading_the_file_is_a_step_that_undo_crosses_both_ways() -> Outcome {
    let folder = folder_with(&format!("{SETTINGS}[[markers]]\nposition = [9, 9]\n"), hills)?;
    let mut document = open(&folder)?;
    let state = |document: &Document| (heights(document.world()).unwrap(), document.world().current_settings());
    let mut states = vec![state(&document)];
    document.perform("a road", Operation::add(Road::through([[20.0, 30.0], [250.0, 90.0]])))?;
    states.push(state(&document));
    raise(&mut document, [60.0, 160.0])?;
    states.push(state(&document));
    let theirs = format!("# Theirs\nseed = 5\n{SETTINGS}[[roads]]\npoints = [[9, 200], [200, 200]]\n");
    fs::write(document.path(), &theirs)?;
    document.revert()?;
    states.push(state(&document));
    raise(&mut document, [160.0, 60.0])?;
    states.push(state(&document));
    for _ in 0..2 {
        assert!(states.iter().rev().skip(1).all(|earlier| document.undo().unwrap() && state(&document) == *earlier));
        assert!(states[1..].iter().all(|later| document.redo().unwrap() && state(&document) == *later));
    }
    assert!(document.undo()? && !document.is_unsaved() && document.undo()? && document.is_unsaved());
    document.save()?;
    assert!(on_disk(&folder)? == states[2].0);
    document.redo()?;
    document.save()?;
    assert_eq!(fs::read_to_string(document.path())?, theirs);

    document.save_as(folder.path().join("copy"))?;
    assert!(!document.undo()? && document.redo()? && state(&document).0 == states[4].0);
    Ok(())
}

#[test]
fn a_new_heightmap_comes_under_the_strokes() -> Outcome {
    let folder = folder_with(SETTINGS, level)?;
    let mut document = open(&folder)?;
    raise(&mut document, [60.0, 60.0])?;
    let before = height(&document, [60.0, 60.0]);
    let other = folder_with(SETTINGS, |_, _| 90.0)?;
    fs::write(folder.path().join("height.r32"), fs::read(other.path().join("height.r32"))?)?;
    document.reload_files()?;
    assert!((height(&document, [60.0, 60.0]) - (before - 10.0)).abs() < 1e-4 && document.undo()?);
    Ok(())
}

#[test]
fn a_lone_survey_is_refined_recovered_and_saved_as_a_folder_that_stands_alone() -> Outcome {
    let folder = tempfile::tempdir()?;
    let survey = folder.path().join("Survey.asc");
    let rows = "100 110 120 125 120\n".repeat(5);
    fs::write(&survey, format!("ncols 5\nnrows 5\nxllcorner 0\nyllcorner 0\ncellsize 30\n{rows}"))?;
    let mut document = open(&survey)?;
    assert!(document.is_draft() && !document.is_unsaved() && document.world().terrain().layout().spacing(0) < 2.0);
    raise(&mut document, [60.0, 60.0])?;
    drop(document);

    let mut document = open(&survey)?;
    let model = folder.path().join("Rock.glb");
    fs::write(&model, upland_assets::BOULDER)?;
    let name = document.import(&model, "models")?;
    document.perform("a rock", Operation::add(Prop::at([20.0, 20.0], name)))?;
    assert!(
        matches!(document.save(), Err(Error::NoFolder)) && matches!(document.save_as(&folder), Err(Error::Exists(_)))
    );
    let level = folder.path().join("level");
    document.save_as(&level)?;
    fs::remove_file(survey).and(fs::remove_file(model))?;
    assert!(on_disk(&level)? == heights(document.world())? && !document.world().strokes().is_empty());
    assert!(!document.is_unsaved() && folder.path().join("drafts").read_dir()?.count() == 0);
    assert!(document.undo()? && document.world().features().is_empty());
    Ok(document.save()?)
}

#[test]
fn new_worlds_are_flat_or_generated_and_outlive_a_crash() -> Outcome {
    let folder = tempfile::tempdir()?;
    let drafts = Drafts::in_folder(folder.path());
    let island = drafts.create(Preset::Generated { metres: 256, seed: 3 })?;
    assert!(heights(island.world())?.iter().any(|&height| height > 1.0));
    let mut flat = drafts.create(Preset::Flat { metres: 256 })?;
    assert!(heights(flat.world())?.iter().all(|&height| height == 0.0));
    raise(&mut flat, [60.0, 60.0])?;
    let work = heights(flat.world())?;
    drop((island, flat));
    assert!(heights(drafts.recover().ok_or("nothing was recovered")?.world())? == work);
    Ok(())
}

#[test]
fn a_maps_features_stay_in_the_map_until_they_are_changed() -> Outcome {
    let folder = folder_with(&format!("{SETTINGS}centre = [10, 50]\n[[maps]]\nfile = \"lanes.geojson\"\n"), level)?;
    let lane = |north: f64| {
        let line = format!(r#"{{"type": "LineString", "coordinates": [[9.999, {north}], [10.001, {north}]]}}"#);
        format!(r#"{{"type": "Feature", "properties": {{"highway": "residential"}}, "geometry": {line}}}"#)
    };
    let map = format!(r#"{{"type": "FeatureCollection", "features": [{}, {}]}}"#, lane(50.0005), lane(49.9995));
    fs::write(folder.path().join("lanes.geojson"), map)?;
    let roads = |world: &World| {
        let features = world.features();
        let mut starts: Vec<_> = features.iter().map(|(_, road)| road.points()[0].map(|at| at as i32)).collect();
        starts.sort_unstable();
        starts
    };
    let mut document = open(&folder)?;
    let mut settings = document.settings().clone();
    settings.view.hour = 15.0;
    document.set_settings(settings)?;
    document.save()?;
    assert!(roads(document.world()).len() == 2 && !fs::read_to_string(document.path())?.contains("[[roads]]"));

    let (id, mut road) =
        document.world().features().iter().map(|(id, road)| (id, road.clone())).next().ok_or("no road")?;
    road.points_mut()[0][0] -= 20.0;
    document.perform("a move", Operation::Replace(id, road))?;
    document.save()?;
    assert_eq!(fs::read_to_string(document.path())?.matches("[[roads]]").count(), 1);
    assert_eq!(roads(&World::open(&folder, &Overrides::default())?), roads(document.world()));

    // Without its map, only the road that was changed is left.
    raise(&mut document, [60.0, 60.0])?;
    let before = (roads(document.world()), heights(document.world())?);
    let mut maps = document.settings().maps.clone();
    document.set_maps(Vec::new())?;
    assert!(roads(document.world()).len() == 1 && document.is_unsaved() && document.undo()?);
    maps[0].credit = Some("A surveyor".into());
    document.set_maps(maps.clone())?;
    assert!((roads(document.world()), heights(document.world())?) == before);
    maps[0].file = "missing.geojson".into();
    assert!(document.set_maps(maps).is_err() && roads(document.world()) == before.0);
    document.save()?;
    let saved = World::open(&folder, &Overrides::default())?;
    assert!((roads(&saved), heights(&saved)?) == before && saved.credits() == ["A surveyor"]);
    Ok(())
}
