//! The stage with no window and no player.

use std::io::Write;

use upland_app::prelude::*;
use upland_app::sim::{Driver, DriverSettings};

use crate::race::{Phase, Race};

/// A car that has not gained this many metres in so many seconds is put back on the road, that much farther on.
const LEAST_GAIN: f64 = 10.0;
const PATIENCE: f64 = 30.0;

/// Writes a row for each tick. Fails if the car had to be reset.
pub(crate) fn run(world: &World, race: &mut Race, out: &mut dyn Write) -> Outcome {
    let mut sim = Simulation::new(world.clone())?;
    race.line_up(&mut sim, Phase::Countdown(0))?;
    let car = sim.player_vehicle().ok_or("there is no car")?;
    let mut driver = Driver::new(race.course.line.clone(), car, DriverSettings::default());
    let mut farthest = 0.0;
    let mut reached_at = 0.0;
    let mut troubles = Vec::new();
    writeln!(out, "time,x,y,z,speed,distance,offset,resets")?;
    while race.advance(&mut sim)? {
        if race.run.progress > farthest + LEAST_GAIN {
            farthest = race.run.progress;
            reached_at = sim.time();
        } else if sim.time() > reached_at + PATIENCE {
            let place = race.course.line.at(farthest).position;
            troubles.push(format!("({:.0}, {:.0})", place.x, place.z));
            race.run.progress = (farthest + 3.0 * LEAST_GAIN).min(race.course.finish() - 1.0);
            race.reset(&mut sim)?;
            reached_at = sim.time();
            if troubles.len() > 20 {
                break;
            }
        }
        driver.drive(sim.physics_mut())?;
        sim.tick()?;
        let vehicle = sim.physics().vehicle(car)?;
        let [min, max] = vehicle.bounds();
        let middle = sim.physics().body(car)?.pose * min.lerp(&max, 0.5);
        let offset = race.course.line.at(driver.progress()).offset(middle);
        write!(out, "{:.6},{:.6},{:.6},{:.6},", sim.time(), middle.x, middle.y, middle.z)?;
        writeln!(out, "{:.3},{:.3},{offset:.3},{}", vehicle.speed(), race.run.progress, race.resets)?;
    }
    out.flush()?;
    if !troubles.is_empty() {
        return Err(format!("the car had to be reset near {}", troubles.join(", ")).into());
    }
    if race.phase == Phase::OutOfTime { Err("the car ran out of time".into()) } else { Ok(()) }
}
