//! The rules. Nothing here needs a window.

use std::path::{Path, PathBuf};

use upland_app::formats::write_atomically;
use upland_app::prelude::*;
use upland_app::sim::{Deed, Recording};

use crate::course::{Course, START};

/// Ticks.
const COUNTDOWN: u32 = 180;

/// Seconds. A run and its recording grow with each tick, so a game that is left running must come to an end.
const TIME_LIMIT: f64 = 20.0 * 60.0;

/// Metres from the line beyond which a car makes no progress along it.
const WIDEST_CUT: f64 = 25.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Phase {
    Title,
    /// With the ticks that are left.
    Countdown(u32),
    Racing,
    /// With a verdict on the time.
    Finished(String),
    OutOfTime,
}

/// One run of the stage, so far or to the finish.
#[derive(Clone, Default)]
pub(crate) struct Run {
    /// The car's, after each tick.
    pub(crate) poses: Vec<Isometry3<f64>>,
    /// Metres along the line.
    pub(crate) progress: f64,
    /// Seconds at each split that it has passed.
    pub(crate) splits: Vec<f64>,
    pub(crate) is_astray: bool,
}

impl Run {
    fn new() -> Self {
        Self { progress: START, ..Self::default() }
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.poses.len() as f64 * TICK
    }

    pub(crate) fn has_finished(&self, course: &Course) -> bool {
        self.splits.len() == course.splits.len()
    }

    /// Call it after each tick.
    fn follow(&mut self, sim: &Simulation, course: &Course) {
        let Some(pose) = sim.player_vehicle().and_then(|car| sim.pose(Thing::Body(car))) else { return };
        let Some(&split) = course.splits.get(self.splits.len()) else { return };
        let position = pose.translation.vector.into();
        let progress = course.line.follow(position, self.progress);
        self.is_astray = (course.line.at(progress).position - position).norm() > WIDEST_CUT;
        self.poses.push(pose);
        if !self.is_astray {
            // The line is crossed between two ticks.
            let early = (progress - split) / (progress - self.progress) * TICK;
            self.splits.extend((progress > split).then(|| self.seconds() - early));
            self.progress = progress;
        }
    }
}

pub(crate) struct Race {
    pub(crate) course: Course,
    pub(crate) phase: Phase,
    pub(crate) run: Run,
    pub(crate) resets: u32,
    /// The best run before this one.
    pub(crate) ghost: Option<Run>,
    best: Option<Run>,
    /// Where the recording of the best run is kept.
    record: Option<PathBuf>,
    /// Why none is kept, if its file could not be read.
    pub(crate) record_problem: Option<String>,
}

impl Race {
    pub(crate) fn new(course: Course) -> Self {
        Self {
            course,
            phase: Phase::Title,
            run: Run::new(),
            resets: 0,
            ghost: None,
            best: None,
            record: None,
            record_problem: None,
        }
    }

    /// The file is named for the line's shape, so no two stages share one. Its run is driven again, for the ghost.
    /// A file that cannot be driven is left as it is.
    pub(crate) fn keep_records(&mut self, world: &World, folder: &Path) {
        let parts = self.course.line.waypoints().iter().flat_map(|waypoint| waypoint.position.iter());
        let name = crc32fast::hash(&parts.flat_map(|part| part.to_le_bytes()).collect::<Vec<u8>>());
        let path = folder.join(format!("{name:08x}.csv"));
        match path.exists().then(|| self.replayed(world, &path)).transpose() {
            Ok(run) => {
                self.best = run.filter(|run| run.has_finished(&self.course));
                self.record = Some(path);
            }
            Err(error) => self.record_problem = Some(format!("No run will be saved until this is removed: {error}")),
        }
    }

    fn replayed(&self, world: &World, path: &Path) -> Outcome<Run> {
        let mut run = Run::new();
        Recording::open(path)?.replay(&mut Simulation::new(world.clone())?, |sim| {
            run.follow(sim, &self.course);
            let is_endless = sim.time() > 2.0 * TIME_LIMIT;
            if is_endless { Err(format!("{} is too long", path.display()).into()) } else { Outcome::Ok(()) }
        })?;
        Ok(run)
    }

    /// Puts the car on the start line.
    pub(crate) fn line_up(&mut self, sim: &mut Simulation, phase: Phase) -> Outcome {
        self.run = Run::new();
        self.resets = 0;
        self.ghost.clone_from(&self.best);
        self.phase = phase;
        self.park(sim)
    }

    pub(crate) fn count_down(&mut self, sim: &mut Simulation) -> Outcome {
        self.line_up(sim, Phase::Countdown(COUNTDOWN))
    }

    /// Puts the car back on the road, where it left it.
    pub(crate) fn reset(&mut self, sim: &mut Simulation) -> Outcome {
        self.resets += 1;
        self.park(sim)
    }

    fn park(&self, sim: &mut Simulation) -> Outcome {
        let waypoint = self.course.line.at(self.run.progress);
        Ok(sim.perform(Deed::Park { position: waypoint.position, yaw: waypoint.yaw() })?)
    }

    /// Call it before each tick. Returns whether the car may be driven.
    pub(crate) fn advance(&mut self, sim: &mut Simulation) -> Outcome<bool> {
        match self.phase {
            Phase::Countdown(0) => {
                self.phase = Phase::Racing;
                sim.record()?;
            }
            Phase::Countdown(left) => self.phase = Phase::Countdown(left - 1),
            Phase::Racing => {
                self.run.follow(sim, &self.course);
                if self.run.has_finished(&self.course) {
                    self.phase = Phase::Finished(self.verdict(sim));
                } else if self.run.seconds() >= TIME_LIMIT {
                    self.phase = Phase::OutOfTime;
                }
            }
            Phase::Title | Phase::Finished(_) | Phase::OutOfTime => {}
        }
        Ok(self.phase == Phase::Racing)
    }

    /// Seconds behind the ghost at a split.
    pub(crate) fn gap(&self, split: usize) -> Option<f64> {
        Some(self.run.splits.get(split)? - self.ghost.as_ref()?.splits[split])
    }

    fn verdict(&mut self, sim: &Simulation) -> String {
        if let Some(gap) = self.gap(self.course.splits.len() - 1).filter(|&gap| gap >= 0.0) {
            return format!("{gap:.2} s off your best.");
        }
        self.best = Some(self.run.clone());
        let save = |(path, recording): (&PathBuf, &Recording)| -> Outcome {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            write_atomically(path, &[], |out| Ok(recording.write(out)?))
        };
        match self.record.as_ref().zip(sim.recording()).map(save) {
            Some(Err(error)) => format!("Your best run yet, but it could not be saved: {error}"),
            _ => "Your best run yet. Its ghost will race you.".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use upland_app::physics::VehicleControls;
    use upland_app::sim::{Driver, DriverSettings};
    use upland_app::world::Noise;

    use super::*;
    use crate::autopilot;

    #[test]
    fn the_built_in_stage_is_driven_and_its_ghost_takes_the_very_same_line() -> Outcome {
        let world = built_in_world(&Overrides::default())?;
        let records = tempfile::tempdir()?;
        let open = |course| -> Outcome<Race> {
            let mut race = Race::new(course);
            race.keep_records(&world, records.path());
            Ok(race)
        };
        let mut race = open(Course::plan(&world, 1)?)?;
        autopilot::run(&world, &mut race, &mut std::io::sink())?;
        assert!(race.course.finish() - START >= 2000.0 && race.course.bends.len() > 8 && race.run.seconds() < 200.0);

        let first = race.run;
        let mut again = open(race.course)?;
        let mut sim = Simulation::new(world.clone())?;
        again.line_up(&mut sim, Phase::Countdown(0))?;
        assert!(again.ghost.as_ref().is_some_and(|ghost| ghost.poses == first.poses && ghost.splits == first.splits));

        let mut slower = DriverSettings::default();
        slower.pace = 0.4;
        let mut driver = Driver::new(again.course.line.clone(), sim.player_vehicle().ok_or("no car")?, slower);
        while again.advance(&mut sim)? && sim.time() < 400.0 {
            driver.drive(sim.physics_mut())?;
            sim.tick()?;
        }
        assert!(matches!(&again.phase, Phase::Finished(verdict) if verdict.ends_with("off your best.")));
        let last = open(again.course)?;
        assert_eq!(last.best.map(|best| best.splits), Some(first.splits));

        std::fs::write(last.record.ok_or("no record")?, "seconds,forward\n1,fast")?;
        let damaged = open(last.course)?;
        assert!(damaged.record.is_none() && damaged.record_problem.is_some_and(|problem| problem.contains("`fast`")));
        Ok(())
    }

    #[test]
    fn a_run_at_random_keeps_the_car_above_ground_and_ends_at_the_time_limit() -> Outcome {
        let slope = Heightfield::from_fn(Layout::new(257, 257, [2.0; 2])?, |x, z| (x + z) as f32 * 0.05)?;
        let world = World::natural(slope.into(), None)?;
        let mut race = Race::new(Course::plan(&world, 1)?);
        let mut sim = Simulation::new(world)?;
        race.line_up(&mut sim, Phase::Countdown(0))?;
        while race.advance(&mut sim)? {
            let [pedal, wheel, reset, _] = Noise::new(1).draws([sim.time() as i64, 0]).map(f64::from);
            if sim.ticks() % 60 == 0 && reset < 0.03 {
                race.reset(&mut sim)?;
            }
            sim.drive(VehicleControls::new(pedal * 2.0 - 0.9, wheel * 2.0 - 1.0));
            sim.tick()?;
            let car = sim.player().position();
            assert!(sim.terrain().height_at(car.x, car.z)?.is_some_and(|ground| car.y > f64::from(ground) - 1.0));
        }
        assert_eq!((&race.phase, race.run.seconds().round()), (&Phase::OutOfTime, TIME_LIMIT));
        assert!(race.resets > 10 && race.best.is_none());
        Ok(())
    }

    #[test]
    fn a_stage_is_laid_on_a_small_map_and_refused_on_a_sheer_one() -> Outcome {
        let world = |rise: f32| -> Outcome<World> {
            let slope = Heightfield::from_fn(Layout::new(257, 257, [2.0; 2])?, |x, z| (x + z) as f32 * rise)?;
            Ok(World::natural(slope.into(), None)?)
        };
        let small = world(0.05)?;
        autopilot::run(&small, &mut Race::new(Course::plan(&small, 1)?), &mut std::io::sink())?;
        assert!(Course::plan(&world(400.0)?, 1).is_err());
        Ok(())
    }
}
