//! Undo and redo.

use proptest::prelude::*;
use upland_app::world::Settings;
use upland_app::world::features::{Lake, Marker, Operation, Pad, Road};

use super::*;

fn state(document: &Document) -> (Vec<f32>, Settings) {
    (heights(document.world()).unwrap(), document.world().current_settings())
}

fn act(document: &mut Document, (what, x, z): (u8, f64, f64)) -> Outcome {
    let last = document.world().features().iter().last().map(|(id, feature)| (id, feature.clone()));
    let mut settings = document.settings().clone();
    match (what, last) {
        (0, _) => raise(document, [x, z])?,
        (1, _) => _ = document.apply(Operation::add(Road::through([[x, z], [z + 5.0, 150.0]])))?,
        (2, _) => _ = document.apply(Operation::add(Pad::within([[x, z], [x + 20.0, z], [x, z + 20.0]])))?,
        (3, Some((id, _))) => _ = document.apply(Operation::Remove(id))?,
        (4, Some((id, mut feature))) => {
            feature.points_mut()[0][0] -= 3.0;
            document.apply(Operation::Replace(id, feature))?;
        }
        (5, _) => {
            settings.terrain.refine = 3 - settings.terrain.refine;
            document.set_settings(settings)?;
        }
        _ => _ = document.apply(Operation::add(Marker::at([x, z], "here")))?,
    }
    Ok(document.commit("a step")?)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_steps_undo_and_redo_exactly_and_save_as_they_stand(steps in prop::collection::vec((0..7u8, 20.0..280.0, 20.0..280.0), 1..7)) {
        let folder = folder_with(SETTINGS, hills).unwrap();
        let mut document = open(&folder).unwrap();
        let mut states = vec![state(&document)];
        for &step in &steps {
            act(&mut document, step).unwrap();
            states.push(state(&document));
        }
        document.save().unwrap();
        let saved = World::open(&folder, &Overrides::default()).unwrap();
        prop_assert!(heights(&saved).unwrap() == states[steps.len()].0);
        for earlier in states.iter().rev().skip(1) {
            prop_assert!(document.undo().unwrap() && state(&document) == *earlier && document.is_unsaved());
        }
        for later in &states[1..] {
            prop_assert!(document.redo().unwrap() && state(&document) == *later);
        }
        prop_assert!(!document.is_unsaved());
    }
}

#[test]
fn the_history_keeps_to_its_budget_by_forgetting_the_oldest_steps() -> Outcome {
    let folder = folder_with(SETTINGS, level)?;
    let mut document = open(&folder)?;
    document.set_history_budget(1 << 20);
    (0..100).try_for_each(|_| raise(&mut document, [60.0, 60.0]))?;
    let kept = document.history().done();
    assert!(document.history().bytes() <= 1 << 20 && (10..20).contains(&kept));
    let step = (height(&document, [60.0, 60.0]) - 100.0) / 100.0;
    while document.undo()? {}
    assert!(
        (height(&document, [60.0, 60.0]) - 100.0 - step * (100 - kept) as f32).abs() < 0.01 && document.is_unsaved()
    );
    Ok(())
}

#[test]
fn a_stroke_that_would_drain_a_lake_is_taken_back() -> Outcome {
    let folder = folder_with(SETTINGS, |x, z| (x - 150.0).hypot(z - 150.0).min(60.0) / 6.0)?;
    let mut document = open(&folder)?;
    document.perform("a lake", Operation::add(Lake::filling([150.0, 150.0], 9.0)))?;
    let before = state(&document);
    let error = stroke(&mut document, Effect::Lower, Brush::default(), &[[150.0, 150.0], [330.0, 150.0]])
        .expect_err("a refusal");
    assert!(error.to_string().contains("spill") && state(&document) == before && document.history().done() == 1);
    Ok(())
}
