//! Driving at random, and what must never come of it.

use upland_app::physics::{VehicleControls, VehicleSettings};
use upland_app::prelude::*;
use upland_app::sim::Deed;
use upland_app::world::Noise;

const GRAVITY: f64 = 9.81;

/// Metres of height that a car's energy may gain beyond what its engine gave. Its springs hold about 0.4.
const GREATEST_WINDFALL: f64 = 1.0;

/// Seconds without getting anywhere after which a car is taken elsewhere.
const PATIENCE: i64 = 6;

/// What a drive came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odometer {
    /// Metres.
    pub distance: f64,
    /// Metres a second.
    pub top_speed: f64,
    /// Times that the chassis began to touch something.
    pub collisions: u64,
    /// The most metres of height that its energy gained from nowhere.
    pub windfall: f64,
}

/// One car with random controls, mostly at full throttle, from random places within `span` metres of the world's
/// start. Fails if it is ever under the ground or not a number, or is launched: gains energy that its engine did not give.
pub fn drive_at_random(world: &World, seed: u32, seconds: i64, span: f64) -> Outcome<Odometer> {
    let mut sim = Simulation::new(world.clone())?;
    let noise = Noise::new(seed);
    let settings = VehicleSettings::default();
    let mut odometer = Odometer::default();
    let mut anchor = Point3::origin();
    let mut anchored_at = -PATIENCE;
    let mut windfall = 0.0;
    for second in 0..seconds {
        if (sim.player().position() - anchor).norm() > 8.0 && second > 0 {
            anchor = sim.player().position();
            anchored_at = second;
        } else if second - anchored_at >= PATIENCE {
            anchor = park_in_the_open(&mut sim, noise.variant(second as u32), span)?;
            anchored_at = second;
            windfall = 0.0;
        }
        let car = sim.player_vehicle().ok_or("the car is gone")?;
        let [pedal, wheel, straightness, lever] = noise.draws([second, 0]).map(f64::from);
        let mut controls =
            VehicleControls::new((pedal * 6.0 - 1.0).min(1.0), (wheel * 2.0 - 1.0) * straightness.powi(2));
        controls.handbrake = lever < 0.05;
        sim.drive(controls);
        for _ in 0..60 {
            let before = sim.physics().body(car)?.clone();
            sim.tick()?;
            let body = sim.physics().body(car)?;
            let centre = body.pose * Point3::from(settings.centre_of_mass);
            let is_finite = centre.iter().chain(&body.velocity).chain(&body.spin).all(|part| part.is_finite());
            if !is_finite || sim.terrain().ground_at(centre.x, centre.z)?.is_none_or(|ground| centre.y < ground.height)
            {
                return Err(format!("seed {seed}, second {second}: from {before:?} it is lost at {body:?}").into());
            }
            let speed = body.velocity.norm();
            let power = settings.engine.as_ref().map_or(0.0, |engine| engine.power / settings.mass);
            let work = sim.physics().vehicle(car)?.engine_load() * power.min(1.2 * GRAVITY * speed) * TICK;
            let gain = energy(body, &settings) - energy(&before, &settings) - work;
            windfall = f64::max(windfall + gain / GRAVITY, 0.0);
            if windfall > GREATEST_WINDFALL {
                return Err(format!("seed {seed}, second {second}: from {before:?} it is launched to {body:?}").into());
            }
            odometer.distance += speed * TICK;
            odometer.top_speed = odometer.top_speed.max(speed);
            odometer.windfall = odometer.windfall.max(windfall);
            let touches = sim.physics().events().iter().filter(|event| matches!(event, Event::Touched { .. }));
            odometer.collisions += touches.count() as u64;
        }
    }
    Ok(odometer)
}

/// Joules to a kilogram, for the inertia of the default car's box.
fn energy(body: &Body, settings: &VehicleSettings) -> f64 {
    let [wide, high, long] = [1.76f64, 1.16, 3.95].map(|side| side * side / 12.0);
    let spin = body.pose.rotation.inverse() * body.spin;
    let turning = spin.component_mul(&spin).dot(&Vector3::new(high + long, wide + long, wide + high));
    (body.velocity.norm_squared() + turning) / 2.0 + GRAVITY * (body.pose * Point3::from(settings.centre_of_mass)).y
}

/// On dry, gentle ground that is clear of trees and houses.
fn park_in_the_open(sim: &mut Simulation, noise: Noise, span: f64) -> Outcome<Point3<f64>> {
    for [u, v, turn, _] in (0..10_000).map(|attempt| noise.draws([attempt, 1]).map(f64::from)) {
        let x = sim.start().x + (2.0 * u - 1.0) * span;
        let z = sim.start().z + (2.0 * v - 1.0) * span;
        let Some(ground) = sim.terrain().ground_at(x, z)? else { continue };
        let position = Point3::new(x, ground.height, z);
        let drop = Ray::new(position + Vector3::y() * 40.0, -Vector3::y()).limited_to(40.0);
        let is_solid = |thing| matches!(thing, Thing::Obstacle | Thing::Fixture(_));
        if ground.steepness() < 0.4
            && sim.world().water_at(x, z)?.is_none()
            && sim.physics().cast_shape(&Shape::ball(2.6)?, UnitQuaternion::identity(), &drop, is_solid)?.is_none()
        {
            sim.perform(Deed::Park { position, yaw: turn * std::f64::consts::TAU })?;
            return Ok(sim.player().position());
        }
    }
    Err("there is no open ground".into())
}
