//! What each brush does, and that it does the same however it is dragged.

use upland_app::heightfield::{Area, Placements};
use upland_app::world::Sampling;
use upland_editor::Stamp;

use super::*;

const WOODS: &str = "[[foliage]]\nmodel = \"builtin:oak\"\ngrows = \"everywhere\"\ndensity = 200\n\
                     [[foliage]]\nmodel = \"builtin:pine\"\ngrows = \"areas\"\n";

fn hard(size: f64) -> Brush {
    let mut brush = Brush::default();
    brush.size = size;
    brush.strength = 1.0;
    brush.falloff = 0.2;
    brush
}

fn roughness(document: &Document) -> f32 {
    let bend = |x: f64| {
        height(document, [x - 1.0, 150.0]) - 2.0 * height(document, [x, 150.0]) + height(document, [x + 1.0, 150.0])
    };
    (135..165).map(|x| bend(x.into()).abs()).sum()
}

#[test]
fn a_stroke_is_the_same_in_one_move_or_in_many_frames() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    let effects =
        [Effect::Raise, Effect::Smooth, Effect::Flatten { height: None }, Effect::Noise { scale: 9.0 }, Effect::Ramp];
    for effect in effects.into_iter().chain([Effect::Terrace { step: 3.0 }]) {
        let mut results = Vec::new();
        for frames in [1, 7, 90] {
            let mut stroke = Stroke::new(&document, effect.clone(), Brush::default());
            for frame in 0..=frames {
                let share = f64::from(frame) / f64::from(frames);
                stroke.move_to([40.0 + 203.0 * share, 90.0 + 70.0 * share])?;
                stroke.show(&mut document)?;
            }
            stroke.finish(&mut document)?;
            results.push(heights(document.world())?);
            assert!(document.undo()? && document.history().done() == 0, "{effect:?} is one step");
        }
        assert!(results[0] != heights(document.world())?, "{effect:?} does something");
        for other in &results[1..] {
            assert!(results[0].iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-3), "{effect:?}");
        }
    }
    Ok(())
}

#[test]
fn a_quick_stroke_makes_an_even_ridge_over_seams_and_off_the_map() -> Outcome {
    let folder = folder_with(SETTINGS, level)?;
    let mut document = open(&folder)?;
    stroke(&mut document, Effect::Raise, Brush::default(), &[[-40.0, 128.0], [340.0, 128.0]])?;
    let crest = height(&document, [60.0, 128.0]);
    assert!(crest > 105.0);
    for x in (0..=300).map(f64::from) {
        assert!((height(&document, [x, 128.0]) - crest).abs() < 0.02, "at {x}");
        assert_eq!(height(&document, [x, 120.0]), height(&document, [x, 136.0]));
    }
    Ok(())
}

#[test]
fn smoothing_keeps_a_slope_at_the_maps_corner_and_takes_noise_away() -> Outcome {
    let folder = folder_with(SETTINGS, |x, z| x / 4.0 + z / 2.0)?;
    let mut document = open(&folder)?;
    stroke(&mut document, Effect::Smooth, hard(60.0), &[[0.0, 0.0], [30.0, 0.0]])?;
    assert!(height(&document, [0.0, 0.0]).abs() < 1e-4 && (height(&document, [20.0, 1.0]) - 5.5).abs() < 1e-4);

    let path = [[100.0, 150.0], [200.0, 150.0]];
    stroke(&mut document, Effect::Noise { scale: 6.0 }, hard(60.0), &path)?;
    let rough = roughness(&document);
    stroke(&mut document, Effect::Smooth, hard(60.0), &path)?;
    assert!(rough > 5.0 && roughness(&document) < rough / 20.0);
    Ok(())
}

#[test]
fn flatten_ramp_terrace_and_restore_give_their_heights() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    let surveyed = heights(document.world())?;
    let path = [[100.0, 150.0], [200.0, 150.0]];
    let [start, end] = path.map(|at| height(&document, at));
    stroke(&mut document, Effect::Ramp, hard(30.0), &path)?;
    assert!((height(&document, [125.0, 155.0]) - (start + (end - start) / 4.0)).abs() < 1e-3);
    stroke(&mut document, Effect::Flatten { height: None }, hard(30.0), &path)?;
    assert!((height(&document, [180.0, 145.0]) - start).abs() < 1e-3);
    stroke(&mut document, Effect::Flatten { height: Some(81.0) }, hard(30.0), &path)?;
    stroke(&mut document, Effect::Terrace { step: 5.0 }, hard(30.0), &path)?;
    assert!((height(&document, [150.0, 150.0]) - 80.0).abs() < 0.02);
    stroke(&mut document, Effect::Restore, hard(80.0), &path)?;
    assert!(heights(document.world())? == surveyed && document.world().strokes().is_empty());
    Ok(())
}

#[test]
fn erosion_deepens_a_hollow_more_than_the_spurs_beside_it() -> Outcome {
    let folder = folder_with(SETTINGS, |x, z| z * 0.4 - 2.0 * ((x - 150.0) / 5.0).cos())?;
    let mut document = open(&folder)?;
    let spots = [[150.0, 150.0], [166.0, 150.0]];
    let before = spots.map(|at| height(&document, at));
    stroke(&mut document, Effect::Erode, hard(80.0), &[[150.0, 140.0], [150.0, 160.0]])?;
    let [hollow, spur] = [0, 1].map(|at| before[at] - height(&document, spots[at]));
    assert!(hollow > 0.3 && hollow > 2.0 * spur, "{hollow} and {spur}");
    Ok(())
}

#[test]
fn a_picture_is_stamped_at_its_height_and_turn_and_only_where_the_drag_ends() -> Outcome {
    let folder = folder_with(SETTINGS, level)?;
    let picture = folder.path().join("wedge.pgm");
    fs::write(&picture, "P2 3 3 255\n0 100 200\n0 100 200\n0 100 200\n")?;
    let mut document = open(&folder)?;
    let effect = Effect::Stamp { stamp: Stamp::open(&picture)?, height: 10.0, yaw: 90.0 };
    let mut stroke = Stroke::new(&document, effect, hard(100.0));
    for at in [[40.0, 40.0], [200.0, 200.0]] {
        stroke.move_to(at)?;
        stroke.show(&mut document)?;
    }
    stroke.finish(&mut document)?;
    // Its east side is now its north.
    for (at, wanted) in
        [([40.0, 40.0], 100.0), ([200.0, 175.0], 107.5), ([225.0, 200.0], 105.0), ([200.0, 225.0], 102.5)]
    {
        assert!((height(&document, at) - wanted).abs() < 0.01, "{at:?}");
    }
    Ok(())
}

#[test]
fn a_hole_is_cut_across_a_seam_and_filled() -> Outcome {
    let folder = folder_with(SETTINGS, hills)?;
    let mut document = open(&folder)?;
    stroke(&mut document, Effect::CutHole, hard(10.0), &[[128.0, 128.0]])?;
    let is_hole = |x, z| document.world().terrain().height_at(x, z).unwrap().is_none();
    assert!(is_hole(124.5, 127.5) && is_hole(131.5, 128.5) && !is_hole(122.5, 128.5) && !is_hole(133.5, 128.5));
    stroke(&mut document, Effect::FillHole, hard(14.0), &[[128.0, 128.0]])?;
    assert!(document.world().strokes().is_empty());
    Ok(())
}

#[test]
fn paint_keeps_to_its_filter_and_erasing_brings_the_rules_back() -> Outcome {
    let folder = folder_with(SETTINGS, |x, _| (x - 150.0).max(0.0))?;
    let mut document = open(&folder)?;
    let sand = document.settings().terrain.layers.iter().position(|layer| layer.name() == "sand").ok_or("no sand")?;
    let is_sand = |document: &Document, x: f64| {
        let spot = Sampling { first: [x, 150.0], spacing: [1.0; 2], size: [1, 1], heights: &[0.0], steepness: &[0.0] };
        document.world().painted_layers(&spot).first().is_some_and(|painted| painted.over([0.125; 8])[sand] == 1.0)
    };
    let path = [[100.0, 150.0], [220.0, 150.0]];
    let mut brush = hard(30.0);
    brush.filter.slope = Some([30.0, 90.0]);
    brush.filter.height = Some([0.0, 40.0]);
    stroke(&mut document, Effect::Paint("sand".into()), brush, &path)?;
    assert_eq!([120.0, 170.0, 200.0].map(|x| is_sand(&document, x)), [false, true, false]);
    stroke(&mut document, Effect::Paint("rock".into()), hard(30.0), &path)?;
    assert!(!is_sand(&document, 170.0));
    stroke(&mut document, Effect::ErasePaint, hard(60.0), &path)?;
    assert!(document.world().strokes().is_empty());
    Ok(())
}

#[test]
fn plants_are_planted_cleared_and_removed_and_erasing_brings_the_same_ones_back() -> Outcome {
    let folder = folder_with(&format!("{SETTINGS}{WOODS}"), level)?;
    let mut document = open(&folder)?;
    let area = Area::around(150.0, 150.0, 25.0);
    let trees = |document: &Document| {
        [0, 1].map(|kind| {
            let mut trees = Vec::new();
            document.world().plants()[kind].within(area, 0, &mut trees).unwrap();
            trees.iter().map(|tree| [tree.position.x, tree.position.z]).collect::<Vec<_>>()
        })
    };
    let [oaks, pines] = trees(&document);
    assert!(oaks.len() > 30 && pines.is_empty());

    let mut strokes = document.world().strokes();
    strokes.remove_plant(oaks[0]);
    document.set_strokes(strokes, &[area])?;
    assert_eq!(trees(&document)[0], oaks[1..]);
    stroke(&mut document, Effect::Clear(vec!["oak".into()]), hard(100.0), &[[150.0, 150.0]])?;
    stroke(&mut document, Effect::Plant(vec!["pine".into()]), hard(100.0), &[[150.0, 150.0]])?;
    assert!(trees(&document)[0].is_empty() && trees(&document)[1].len() > 20);
    stroke(&mut document, Effect::EraseFoliage(vec!["oak".into(), "pine".into()]), hard(140.0), &[[150.0, 150.0]])?;
    assert_eq!(trees(&document), [oaks, pines]);
    Ok(())
}
