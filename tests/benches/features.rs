//! What features cost: moving a point of a long road, and opening and drawing a country full of roads and houses.

use std::fmt::Write;
use std::time::Instant;

use upland_app::mesh::Loading;
use upland_app::prelude::*;
use upland_app::world::Noise;
use upland_app::world::features::{Operation, Road};
use upland_app::{Pose, Studio, offscreen_renderer};

/// 16 km of gentle hills with 8 m between samples, refined to 2 m.
const SAMPLES: u32 = 2049;
const TERRAIN: &str = "[terrain]\nheightmap = 'hills.r32'\ncell_size = 8\nrefine = 4\n[[foliage]]\ndensity = 60\n";

fn main() -> Outcome {
    let height =
        |at: u32| 90.0 * Noise::new(1).layered(f64::from(at % SAMPLES) / 250.0, f64::from(at / SAMPLES) / 250.0, 5);
    let heights: Vec<u8> = (0..SAMPLES * SAMPLES).flat_map(|at| height(at).to_le_bytes()).collect();
    let open = |tables: &str| -> Outcome<(World, f64)> {
        let text = format!("{TERRAIN}{tables}");
        let began = Instant::now();
        let world =
            World::from_files(&[("world.toml", text.as_bytes()), ("hills.r32", &heights)], &Overrides::default())?;
        world.warnings();
        Ok((world, began.elapsed().as_secs_f64()))
    };

    let (bare, bare_seconds) = open("")?;
    let (country, seconds) = open(&country()?)?;
    println!("1,000 km of roads and 100,000 buildings open in {seconds:.2} s; the bare map takes {bare_seconds:.2} s");
    let mut studios = [studio(&bare)?, studio(&country)?];
    let views = [
        ("beside a country road", [8850.0, 8850.0], 1.8, 0.0),
        ("from 120 m over it", [8850.0, 8850.0], 120.0, -0.3),
        ("at the edge of a town", [7990.0, 8100.0], 1.8, 0.0),
    ];
    for (name, place, above, pitch) in views {
        let mut times = [Vec::new(), Vec::new()];
        for yaw in (0..6).map(f64::from) {
            for (studio, times) in studios.iter_mut().zip(&mut times) {
                studio.set_pose(pose(&bare, place, above, yaw, pitch)?)?;
                draw(studio)?;
                times.push((0..5).try_fold(f64::INFINITY, |least, _| draw(studio).map(|took| took.min(least)))?);
            }
        }
        let [without, with] = times.map(|times| times.iter().sum::<f64>() / times.len() as f64);
        println!(
            "A frame {name} takes {with:.1} ms, and {without:.1} ms with no features: {:.2} times",
            with / without
        );
    }
    let [studio, _] = studios;
    move_a_point(&bare, studio)
}

fn studio(world: &World) -> Outcome<Studio> {
    let mut studio = Studio::new(offscreen_renderer()?, world)?;
    studio.renderer.resize([1280, 720])?;
    Ok(studio)
}

fn pose(world: &World, [x, z]: [f64; 2], above: f64, yaw: f64, pitch: f64) -> Outcome<Pose> {
    Ok(Pose::new([x, world.terrain().ground_at(x, z)?.ok_or("no ground")?.height + above, z], yaw, pitch))
}

/// Milliseconds until a complete picture has been drawn.
fn draw(studio: &mut Studio) -> Outcome<f64> {
    let began = Instant::now();
    studio.draw(Loading::Wait)?;
    studio.renderer.finish();
    Ok(began.elapsed().as_secs_f64() * 1e3)
}

/// A grid of 64 winding roads, and 100 towns of 1,000 houses each.
fn country() -> Outcome<String> {
    let noise = Noise::new(5);
    let mut text = String::new();
    for road in 0..64 {
        let point = |at: i64| {
            let across = 400.0 + (road / 2) as f64 * 500.0 + 60.0 * f64::from(noise.draws([road, at])[0]);
            let along = 380.0 + at as f64 * 125.0;
            if road % 2 == 0 { [along, across.round()] } else { [across.round(), along] }
        };
        writeln!(text, "[[roads]]\npoints = {:?}", Vec::from_iter((0..=125).map(point)))?;
    }
    for (town, house) in (0..100).flat_map(|town| (0..1000).map(move |house| (town, house))) {
        let x = 500 + town % 10 * 1500 + house % 32 * 12;
        let z = 500 + town / 10 * 1500 + house / 32 * 12;
        writeln!(text, "[[buildings]]\noutline = {:?}", [[x, z], [x + 9, z], [x + 9, z + 7], [x, z + 7]])?;
    }
    Ok(text)
}

fn move_a_point(world: &World, mut studio: Studio) -> Outcome {
    let mut road = Road::through(Vec::from_iter(
        (0..=100).map(|at| [3000.0 + f64::from(at) * 100.0, 8000.0 + f64::from(at % 2) * 15.0]),
    ));
    let id = world.apply(Operation::add(road.clone()))?.ids()[0];
    studio.set_pose(pose(world, [8000.0, 8120.0], 60.0, 0.0, -0.45)?)?;
    draw(&mut studio)?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..9 {
        road.points[50][1] += 3.0;
        let began = Instant::now();
        let change = world.apply(Operation::replace(id, road.clone()))?;
        for key in change.ground_areas().iter().flat_map(|&area| world.terrain().layout().tiles_in(0, area)) {
            world.terrain().tile(key)?;
        }
        let ground = began.elapsed().as_secs_f64() * 1e3;
        times[0].push(ground);
        times[1].push(ground + draw(&mut studio)?);
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    println!(
        "Moving a point of a 10 km road takes {:.1} ms for the ground, and {:.0} ms for the picture",
        times[0][4], times[1][4]
    );
    Ok(())
}
