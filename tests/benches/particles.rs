//! What 10,000 particles cost to update on a river's bank, and what each effect adds to a frame.

use std::hint::black_box;
use std::time::Instant;

use upland_app::mesh::Loading;
use upland_app::particles::Environment;
use upland_app::prelude::*;
use upland_app::world::features::{Emitter, EmitterKind, Operation, River};
use upland_app::{Pose, Studio, offscreen_renderer};

const COUNT: f64 = 10_000.0;
const TARGET_MS: f64 = 0.3;
const FRAME: f64 = 1.0 / 60.0;

fn main() -> Outcome {
    let world = built_in_world(&Overrides::default())?;
    let pose = Pose::at_start(&world)?;
    frames(&world, pose)?;
    let [x, z] = [pose.position.x, pose.position.z];
    world.apply(Operation::add(River::through([[x + 4.0, z - 80.0], [x + 4.0, z + 80.0]])))?;
    updates(&world, pose)
}

fn median_ms(runs: usize, mut work: impl FnMut() -> Outcome) -> Outcome<f64> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let began = Instant::now();
        work()?;
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn updates(world: &World, pose: Pose) -> Outcome {
    let mut environment = Environment::default();
    environment.eye = pose.position;
    environment.wind = Vector3::new(1.6, 0.0, 1.2);
    environment.sun = Some(Vector3::new(0.6, 0.6, 0.5).normalize());
    environment.terrain = Some(world.terrain());
    environment.sea_level = world.water_level();
    environment.waters = Some(world);
    let ground = world.terrain().height_at(pose.position.x, pose.position.z)?.unwrap_or_default();
    let emitter = Isometry3::translation(pose.position.x, ground.into(), pose.position.z);

    println!(
        "\n| Effect | Particles | Update, ms | Share of {TARGET_MS} ms | Making sprites, ms |\n|---|---|---|---|---|"
    );
    let effects = [
        ("dust", Effect::dust()),
        ("splash", Effect::splash()),
        ("smoke", Effect::smoke()),
        ("fire", Effect::fire()),
        ("rain", Effect::rain()),
        ("snow", Effect::snow()),
    ];
    for (name, effect) in effects {
        let mut system = ParticleSystem::new(effect);
        for _ in 0..3 {
            system.warm_up(&emitter, &environment);
            (0..60).for_each(|_| system.update(FRAME, &emitter, &environment));
            system.amount *= (COUNT / system.len() as f64) as f32;
        }
        system.warm_up(&emitter, &environment);
        let update = median_ms(601, || {
            system.update(FRAME, &emitter, &environment);
            Ok(())
        })?;
        let mut sprites = Vec::new();
        let making = median_ms(101, || {
            sprites.clear();
            (0..system.effect().layers.len()).for_each(|layer| system.sprites(layer).for_each(|it| sprites.push(it)));
            black_box(&sprites);
            Ok(())
        })?;
        let share = update * COUNT / system.len() as f64 / TARGET_MS;
        println!("| {name} | {} | {update:.3} | {share:.2} | {making:.3} |", system.len());
    }
    Ok(())
}

/// Each is timed just after a run without it, so that both meet the same machine.
fn frames(world: &World, pose: Pose) -> Outcome {
    let mut studio = Studio::new(offscreen_renderer()?, world)?;
    studio.renderer.resize([1280, 720])?;
    studio.set_pose(pose)?;
    let mut frame_ms = || {
        studio.draw(Loading::Wait)?;
        median_ms(15, || {
            studio.advance_particles(FRAME)?;
            studio.draw(Loading::Stream)?;
            studio.renderer.finish();
            Ok(())
        })
    };
    println!("| Emitter | Frame, ms | Without it, ms | Ratio |\n|---|---|---|---|");
    let ahead = (pose.position + pose.forward() * 8.0).xz().into();
    for kind in [EmitterKind::Smoke, EmitterKind::Fire, EmitterKind::Rain, EmitterKind::Snow] {
        let without = frame_ms()?;
        let change = world.apply(Operation::add(Emitter::at(ahead, kind)))?;
        let with = frame_ms()?;
        world.apply(change.into_undo())?;
        println!("| {kind:?} | {with:.1} | {without:.1} | {:.2} |", with / without);
    }
    Ok(())
}
