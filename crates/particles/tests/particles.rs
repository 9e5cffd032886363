//! How particles move, and what they meet.

use nalgebra::{Isometry3, Point3, Vector3};
use upland_heightfield::{Heightfield, Layout, Terrain, WaterSurface, Waters};
use upland_particles::{Contact, Effect, Environment, ParticleLayer, ParticleSystem, Source};

const FRAME: f64 = 1.0 / 60.0;

/// It climbs 1 m in 2 eastwards.
fn hillside() -> Terrain {
    Heightfield::from_fn(Layout::new(257, 257, [1.0; 2]).unwrap(), |x, _| x as f32 * 0.5).unwrap().into()
}

fn over(terrain: &Terrain) -> Environment<'_> {
    let mut environment = Environment::default();
    environment.terrain = Some(terrain);
    environment.waits = true;
    environment
}

fn places(system: &ParticleSystem, layer: usize) -> Vec<Point3<f64>> {
    system.sprites(layer).map(|sprite| system.origin() + Vector3::from(sprite.position).cast()).collect()
}

fn run(system: &mut ParticleSystem, seconds: f64, at: [f64; 3], environment: &Environment) {
    (0..(seconds / FRAME).round() as usize).for_each(|_| system.update(FRAME, &at.into(), environment));
}

#[test]
fn smoke_rises_and_drifts_downwind_alike_far_from_the_origin_and_at_any_frame_rate() {
    let middle = |x: f64, wind: f32, step: f64| {
        let mut smoke = ParticleSystem::new(Effect::smoke());
        let mut environment = Environment::default();
        environment.wind.z = wind;
        (0..(20.0 / step) as usize).for_each(|_| smoke.update(step, &[x, 0.0, 0.0].into(), &environment));
        assert!((70..92).contains(&smoke.len()), "{}", smoke.len());
        places(&smoke, 0).iter().map(|at| at - Point3::new(x, 0.0, 0.0)).sum::<Vector3<f64>>() / smoke.len() as f64
    };
    let still = middle(0.0, 0.0, FRAME);
    assert!(still.y > 5.0 && still.xz().norm() < 1.0, "{still}");
    let blown = middle(0.0, -4.0, FRAME);
    assert!(blown.z < -5.0, "{blown}");
    assert!((middle(2e8, -4.0, 0.1) - blown).norm() < 1.0);
}

#[test]
fn dust_that_is_blown_at_a_hill_stays_above_it() {
    let terrain = hillside();
    let mut environment = over(&terrain);
    environment.wind.x = 15.0;
    let mut dust = ParticleSystem::new(Effect::dust());
    run(&mut dust, 3.0, [100.0, 50.0, 100.0], &environment);
    let places = places(&dust, 0);
    assert_eq!(places.len(), dust.len());
    assert!(places.iter().all(|at| at.y > at.x * 0.5 - 1e-3) && places.iter().any(|at| at.x > 108.0));
}

#[test]
fn rain_fills_the_air_round_the_eye_and_rings_only_water() {
    struct Lake;
    impl Waters for Lake {
        fn surface_at(&self, _: f64, z: f64) -> Option<WaterSurface> {
            (z > 100.0).then(|| WaterSurface::still(52.0))
        }
    }
    let terrain = hillside();
    let mut environment = over(&terrain);
    environment.sea_level = Some(50.0);
    environment.waters = Some(&Lake);
    let mut rain = ParticleSystem::new(Effect::rain());
    run(&mut rain, 0.5, [0.0; 3], &environment);
    environment.eye = [100.0, 53.0, 100.0].into();
    run(&mut rain, 2.0, [0.0; 3], &environment);

    let level = |at: &Point3<f64>| if at.z > 100.0 { 52.0 } else { 50.0 };
    let drops = places(&rain, 3);
    assert!(drops.len() > 1000 && drops.iter().all(|at| (at - environment.eye).amax() < 7.01));
    assert!(drops.iter().all(|at| at.y > (at.x * 0.5).max(level(at)) - 0.02));
    let rings = places(&rain, 0);
    assert!(rings.iter().all(|at| (at.y - level(at)).abs() < 1e-3 && at.x * 0.5 < level(at)));
    assert!([50.0, 52.0].iter().all(|&water| rings.iter().filter(|at| level(at) == water).count() > 50));

    rain.amount = 0.0;
    run(&mut rain, 1.0, [0.0; 3], &environment);
    assert!(rain.is_empty());
}

#[test]
fn a_burst_falls_back_and_finishes() {
    let terrain = hillside();
    let mut environment = over(&terrain);
    environment.sea_level = Some(50.0);
    let mut splash = ParticleSystem::once(Effect::splash());
    assert!(!splash.has_finished());
    run(&mut splash, 0.2, [20.0, 50.0, 100.0], &environment);
    assert_eq!([1, 3].map(|layer| places(&splash, layer).len()), [0, 130]);
    run(&mut splash, 0.7, [20.0, 50.0, 100.0], &environment);
    assert!(places(&splash, 3).len() < 65 && places(&splash, 1).len() > 5);
    run(&mut splash, 2.0, [20.0, 50.0, 100.0], &environment);
    assert!(splash.has_finished());
}

#[test]
fn a_fast_emitter_leaves_an_even_trail_but_none_when_it_jumps() {
    let mut layer = ParticleLayer::default();
    layer.source = Source::Emitter { rate: 100.0, burst: 0.0 };
    layer.speed = [0.0; 2];
    layer.lifetime = [100.0; 2];
    let mut trail = ParticleSystem::new(Effect::new([layer]));
    trail.update(0.0, &Isometry3::identity(), &Environment::default());
    (1..=100).for_each(|step| trail.update(0.1, &[4.0 * f64::from(step), 0.0, 0.0].into(), &Environment::default()));
    assert!(trail.len() >= 999 && places(&trail, 0).windows(2).all(|pair| (pair[1].x - pair[0].x - 0.4).abs() < 1e-3));
    trail.update(0.1, &[1000.0, 0.0, 0.0].into(), &Environment::default());
    assert!(places(&trail, 0).iter().all(|at| at.x < 400.1 || at.x > 999.9));
}

#[test]
fn a_hill_shades_what_is_behind_it() {
    let terrain = hillside();
    let sunlight = |sun: Vector3<f32>| {
        let mut environment = over(&terrain);
        environment.sun = Some(sun.normalize());
        let mut dust = ParticleSystem::new(Effect::dust());
        run(&mut dust, 0.1, [50.0, 25.0, 100.0], &environment);
        dust.sunlight()
    };
    assert_eq!([1.0, -1.0].map(|east| sunlight(Vector3::new(east, 0.2, 0.0))), [0.0, 1.0]);
}

#[test]
fn wild_settings_neither_hang_nor_grow_without_limit() {
    let terrain = hillside();
    for wild in [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e30] {
        let sources = [
            Source::Emitter { rate: wild, burst: wild },
            Source::Weather { count: 10, reach: wild },
            Source::Landings { for_each: wild },
        ];
        let mut effect = Effect::splash().scaled(wild);
        effect.layers.extend(sources.map(|source| {
            let mut layer = ParticleLayer::default();
            layer.source = source;
            layer.contact = Contact::Vanish;
            layer
        }));
        let mut system = ParticleSystem::new(effect);
        system.burst(1.0);
        for seconds in [0.1, wild.into(), 0.1] {
            system.update(seconds, &[50.0, 25.0, 50.0].into(), &over(&terrain));
            system.update(0.1, &[wild.into(); 3].into(), &over(&terrain));
        }
        assert!((0..7).all(|layer| system.sprites(layer).count() <= 100_000) && !system.is_empty());
    }
}
