//! The rules. Nothing here needs a window.

use std::path::Path;

use upland_app::nav::Route;
use upland_app::prelude::*;
use upland_app::sim::Deed;

use crate::course::{Course, distance};
use crate::records::Record;

/// Metres from a flag within which it is taken.
const PUNCH_RANGE: f64 = 3.0;

/// The share of running speed that the rival keeps up. It never has to read the map.
const RIVAL_PACE: f64 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Phase {
    /// The clock starts at the player's first step.
    Ready,
    Running,
    /// With a verdict on the record.
    Finished(String),
}

#[derive(Default)]
pub(crate) struct Runner {
    pub(crate) walker: WalkerId,
    pub(crate) flags_taken: usize,
    /// Ticks run so far, or to the finish.
    pub(crate) ticks: u32,
}

impl Runner {
    pub(crate) fn place(&self, sim: &Simulation) -> Outcome<[f64; 2]> {
        Ok(sim.physics().walker(self.walker)?.position().xz().into())
    }

    /// Returns whether it has finished.
    fn advance(&mut self, sim: &Simulation, course: &Course) -> Outcome<bool> {
        let place = self.place(sim)?;
        self.flags_taken +=
            usize::from(course.flags.get(self.flags_taken).is_some_and(|&flag| distance(place, flag) < PUNCH_RANGE));
        self.ticks += u32::from(self.flags_taken < course.flags.len());
        Ok(self.flags_taken == course.flags.len())
    }
}

pub(crate) struct Race {
    pub(crate) course: Course,
    pub(crate) record: Record,
    pub(crate) phase: Phase,
    pub(crate) player: Runner,
    pub(crate) rival: Runner,
    pub(crate) ghost: Option<WalkerId>,
    /// What is left for each to do, last first.
    rival_routes: Vec<Route>,
    ghost_controls: Vec<Controls>,
}

impl Race {
    pub(crate) fn new(world: &World, seed: u32, flags: u32, records: &Path) -> Outcome<Self> {
        let course = Course::plan(world, seed, flags)?;
        let (record, (player, rival, ghost, rival_routes, ghost_controls)) =
            (Record::open(records, world, &course)?, Default::default());
        Ok(Self { course, record, phase: Phase::Ready, player, rival, ghost, rival_routes, ghost_controls })
    }

    fn drive_others(&mut self, sim: &mut Simulation) -> Outcome {
        let place = self.rival.place(sim)?;
        let way = std::iter::from_fn(|| {
            Some(self.rival_routes.last_mut()?.steer(place).or_else(|| self.rival_routes.pop().and(None)))
        })
        .flatten()
        .next();
        let mut controls = way.map(Controls::towards).unwrap_or_default().running();
        controls.forward *= RIVAL_PACE;
        sim.physics_mut().walker_mut(self.rival.walker)?.controls = controls;
        if let Some(ghost) = self.ghost {
            sim.physics_mut().walker_mut(ghost)?.controls = self.ghost_controls.pop().unwrap_or_default();
        }
        Ok(())
    }

    fn verdict(&mut self, sim: &Simulation) -> String {
        let (seconds, best) = (f64::from(self.player.ticks) * TICK, self.record.seconds());
        match sim.recording().filter(|_| best.is_none_or(|best| seconds < best)).map(|run| self.record.replace(run)) {
            Some(Ok(())) => "Your best run yet. Its ghost will race you.".into(),
            Some(Err(error)) => format!("Your best run yet, but it could not be saved: {error}"),
            None => format!("{:.1} s off your best.", seconds - best.unwrap_or(seconds)),
        }
    }
}

impl Logic for Race {
    /// Also starts it again.
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        // The first time, there are none to remove.
        [self.rival.walker]
            .into_iter()
            .chain(self.ghost)
            .for_each(|old| _ = sim.physics_mut().remove(Thing::Walker(old)));
        let ([x, z], player) = (self.course.start, sim.player_id());
        sim.perform(Deed::Go(Point3::new(x, sim.terrain().height_at(x, z)?.unwrap_or(0.0).into(), z)))?;
        self.player = Runner { walker: player, ..Runner::default() };
        self.rival = Runner { walker: sim.add_walker([x + 0.8, z])?, ..Runner::default() };
        self.ghost = self.record.best.as_ref().map(|_| sim.add_walker([x, z])).transpose()?;
        self.rival_routes = self.course.routes.iter().rev().cloned().collect();
        self.ghost_controls = self.record.best.iter().flat_map(|best| best.controls()).collect();
        self.ghost_controls.reverse();
        self.phase = Phase::Ready;
        Ok(())
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        let controls = input.controls();
        sim.steer(controls);
        if self.phase == Phase::Ready {
            if controls.direction().norm() == 0.0 {
                return Ok(());
            }
            self.phase = Phase::Running;
            sim.record()?;
            if let Some((ghost, start)) = self.ghost.zip(self.record.best.as_ref().and_then(|best| best.start())) {
                sim.physics_mut().walker_mut(ghost)?.teleport(start)?;
            }
        }
        self.drive_others(sim)?;
        self.rival.advance(sim, &self.course)?;
        if self.phase == Phase::Running && self.player.advance(sim, &self.course)? {
            self.phase = Phase::Finished(self.verdict(sim));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the course's own routes, and returns the player's and the ghost's places at the finish.
    fn run(race: &mut Race, sim: &mut Simulation) -> Outcome<[Option<Point3<f64>>; 2]> {
        race.start(sim)?;
        let (mut routes, mut input) = (race.course.routes.clone(), Input::default());
        [Action::FORWARD, Action::RUN].into_iter().for_each(|action| input.set(action, 1.0));
        for _ in 0..60 * 600 {
            let place = race.player.place(sim)?;
            let way = routes.get_mut(race.player.flags_taken).and_then(|route| route.steer(place));
            input.yaw = way.map_or(input.yaw, |way| Controls::towards(way).yaw);
            let places = [Some(race.player.walker), race.ghost]
                .map(|id| sim.physics().walker(id?).ok().map(|walker| walker.position()));
            sim.play(race, &mut input)?;
            if matches!(race.phase, Phase::Finished(_)) {
                return Ok(places);
            }
        }
        Err("the course was not finished in ten minutes".into())
    }

    #[test]
    fn the_race_is_played_to_the_finish_and_its_ghost_runs_it_again() -> Outcome {
        let (world, records) = (built_in_world(&Overrides::default())?, tempfile::tempdir()?);
        let (mut race, mut sim) = (Race::new(&world, 3, 4, records.path())?, Simulation::new(world.clone())?);
        let [finish, no_ghost] = run(&mut race, &mut sim)?;
        assert_eq!((race.player.flags_taken, no_ghost), (4, None));
        assert!(race.rival.flags_taken < 4, "a player who runs straight there should win");
        for _ in 0..race.player.ticks {
            sim.play(&mut race, &mut Input::default())?;
        }
        assert_eq!(race.rival.flags_taken, 4);

        let mut again = Race::new(&world, 3, 4, records.path())?;
        assert_eq!(again.record.seconds(), Some(f64::from(race.player.ticks) * TICK));
        assert_eq!(run(&mut again, &mut Simulation::new(world)?)?, [finish, finish]);
        Ok(())
    }

    #[test]
    fn a_course_fits_a_small_map_and_is_refused_on_a_sheer_one() -> Outcome {
        let world = |rise: f32| -> Outcome<World> {
            Ok(World::natural(
                Heightfield::from_fn(Layout::new(65, 65, [1.0; 2])?, |x, _| x as f32 * rise)?.into(),
                None,
            )?)
        };
        assert_eq!(Course::plan(&world(0.2)?, 1, 6)?.flags.len(), 6);
        assert!(Course::plan(&world(3.0)?, 1, 6).is_err());
        Ok(())
    }
}
