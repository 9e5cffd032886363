//! A world in motion.

mod saving;

use std::collections::HashMap;
use std::path::Path;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_heightfield::{Edit, History, Terrain};
use upland_physics::{Controls, FixtureId, Physics, Thing, Walker, WalkerId};
use upland_world::features::FeatureId;
use upland_world::{Start, World};

use crate::props::Props;
use crate::solids::{furnish, walker_settings, with_world_settings};
use crate::visits::Visits;
use crate::{Deed, Error, Input, Outcome, Recording, TICK, Visit};

/// Metres. A longer move in one tick is a jump to a new place, and is not blended.
const TELEPORT: f64 = 10.0;

/// A game's rules. They run alike in a window, a test or a server.
pub trait Logic {
    /// Called once, before the first tick.
    fn start(&mut self, _sim: &mut Simulation) -> Outcome {
        Ok(())
    }

    /// Called before each tick. By default the player [follows the standard actions](Simulation::control_player).
    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        Ok(sim.control_player(input)?)
    }
}

/// A world, a player's walker, and whatever else a game adds, stepped 60 times a second.
#[derive(Debug)]
pub struct Simulation {
    world: World,
    physics: Physics,
    player: WalkerId,
    start: Start,
    props: Props,
    visits: Visits,
    history: History,
    /// For each edit in force, the revision at which it last came into force.
    edit_revisions: Vec<u64>,
    edits_revision: u64,
    ticks: u64,
    recording: Option<Recording>,
    poses_before: HashMap<Thing, Isometry3<f64>>,
}

impl Simulation {
    /// With the player at the world's start.
    pub fn new(world: World) -> Result<Self, Error> {
        let (start, mut physics) = (world.start()?, Physics::new(world.terrain().clone()));
        furnish(&mut physics, &world);
        let player = physics.add_walker([start.x, start.z], walker_settings(&world))?;
        let mut sim = Self {
            world,
            physics,
            player,
            start,
            props: Props::default(),
            visits: Visits::default(),
            history: History::default(),
            edit_revisions: Vec::new(),
            edits_revision: 0,
            ticks: 0,
            recording: None,
            poses_before: HashMap::new(),
        };
        sim.follow_world().map(|()| sim)
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Its ground.
    pub fn terrain(&self) -> &Terrain {
        self.world.terrain()
    }

    /// Swaps in another world. Actors stay where they are, and edits are made again. Obstacles that
    /// the game added itself are dropped.
    ///
    /// # Errors
    ///
    /// If there are edits and the map has another size, or its ground or props cannot be loaded. Nothing then changes.
    pub fn set_world(&mut self, world: World) -> Result<(), Error> {
        if self.history.regions().len() > 0 && world.terrain().layout() != self.terrain().layout() {
            return Err(upland_world::Error::OtherMap.into());
        }
        let mut history = History::default();
        for region in self.history.regions() {
            history.apply_region(world.terrain(), region.clone())?;
        }
        let mut props = Props::default();
        let update = props.prepare(&world)?;
        furnish(&mut self.physics, &world);
        update.into_iter().try_for_each(|update| props.apply(update, &mut self.physics))?;
        std::mem::replace(&mut self.props, props).remove_all(&mut self.physics);
        let player = self.physics.walker_mut(self.player)?;
        player.set_settings(with_world_settings(*player.settings(), &world))?;
        (self.world, self.history) = (world, history);
        Ok(())
    }

    /// Moves the fixtures of the props that the world's [operations](World::apply) have changed. Each tick begins with
    /// this, so only a cast made before the next one needs it. Everything else follows at once.
    pub fn follow_world(&mut self) -> Result<(), Error> {
        self.props.prepare(&self.world)?.map_or(Ok(()), |update| self.props.apply(update, &mut self.physics))
    }

    /// The prop or the row of the world that a fixture stands for, if any.
    pub fn feature_of(&self, fixture: FixtureId) -> Option<FeatureId> {
        self.props.owner(fixture)
    }

    /// Who entered and left the world's trigger areas in the last tick.
    pub fn visits(&self) -> &[Visit] {
        &self.visits.latest
    }

    /// Walkers, bodies, casts and events.
    pub fn physics(&self) -> &Physics {
        &self.physics
    }

    /// The same, to change them. The player's walker must not be removed.
    pub fn physics_mut(&mut self) -> &mut Physics {
        &mut self.physics
    }

    /// Where the player began.
    pub fn start(&self) -> Start {
        self.start
    }

    /// Names the player's walker.
    pub fn player_id(&self) -> WalkerId {
        self.player
    }

    /// The player's walker.
    ///
    /// # Panics
    ///
    /// If the game has removed it from the physics.
    pub fn player(&self) -> &Walker {
        self.physics.walker(self.player).expect("the player's walker must not be removed")
    }

    /// Sets what the player's walker does from now on.
    pub fn steer(&mut self, controls: Controls) {
        _ = self.physics.walker_mut(self.player).map(|player| player.controls = controls);
    }

    /// Adds a walker like the player's, on the ground at `[x, z]`.
    pub fn add_walker(&mut self, at: [f64; 2]) -> Result<WalkerId, Error> {
        Ok(self.physics.add_walker(at, walker_settings(&self.world))?)
    }

    /// Changes the ground.
    ///
    /// # Errors
    ///
    /// Those of [`History::apply`]. While recording, any edit but a crater is refused, since it would not replay.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        match *edit {
            Edit::Crater { centre, radius, depth } => self.perform(Deed::Dig { centre, radius, depth }),
            _ if self.recording.is_some() => Err(Error::NotRecordable),
            _ => Ok(self.change_history(|world, history| history.apply(world.terrain(), edit))?),
        }
    }

    /// The edits so far, for [saving](World::save_edits).
    pub fn history(&self) -> &History {
        &self.history
    }

    /// A number that grows with each edit, undo and redo.
    pub(crate) fn edits_revision(&self) -> u64 {
        self.edits_revision
    }

    /// How many of the edits in force, from the oldest, have been so ever since that [revision](Self::edits_revision).
    pub(crate) fn edits_unchanged_since(&self, revision: u64) -> usize {
        self.edit_revisions.partition_point(|&since| since <= revision)
    }

    /// Every change to the history goes through here. One change may add edits or take them back, but not both.
    pub(crate) fn change_history<T>(&mut self, change: impl FnOnce(&World, &mut History) -> T) -> T {
        let outcome = change(&self.world, &mut self.history);
        self.edits_revision += 1;
        self.edit_revisions.resize(self.history.regions().len(), self.edits_revision);
        outcome
    }

    /// Makes [saved](World::save_edits) edits, after those so far. Each can be undone.
    ///
    /// # Errors
    ///
    /// Those of [`World::load_edits`]; or a recording is being made.
    pub fn load_edits(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        if self.recording.is_some() {
            return Err(Error::NotRecordable);
        }
        Ok(self.change_history(|world, history| world.load_edits(path, history))?)
    }

    /// Does something at once, and records it if a recording is being made.
    pub fn perform(&mut self, deed: Deed) -> Result<(), Error> {
        let deed = deed.as_stored();
        match deed {
            Deed::GetIn => self.get_in()?,
            Deed::GetOut => self.get_out()?,
            Deed::Park { position, yaw } => self.park(position, yaw)?,
            Deed::Go(position) => self.physics.walker_mut(self.player)?.teleport(position)?,
            Deed::Dig { centre, radius, depth } => {
                let crater = Edit::Crater { centre, radius, depth };
                self.change_history(|world, history| history.apply(world.terrain(), &crater))?;
            }
            Deed::Undo => _ = self.change_history(|world, history| history.undo(world.terrain()))?,
            Deed::Redo => _ = self.change_history(|world, history| history.redo(world.terrain()))?,
        }
        self.recording.iter_mut().for_each(|recording| recording.push_deed(deed));
        Ok(())
    }

    /// Starts recording the player afresh, from rest where it is, on foot or at the wheel.
    pub fn record(&mut self) -> Result<(), Error> {
        self.recording = Some(Recording::default());
        self.perform(self.coming_to_rest())
    }

    /// What has been recorded.
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    /// Ticks so far.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Seconds so far.
    pub fn time(&self) -> f64 {
        self.ticks as f64 / 60.0
    }

    /// Moves everything on by one [`TICK`], waiting for any ground that is not loaded. To go on
    /// drawing instead, first ask whether the physics [is ready](Physics::is_ready).
    pub fn tick(&mut self) -> Result<(), Error> {
        let player = self.physics.walker(self.player).map(Walker::vehicle);
        if let Some(recording) = &mut self.recording {
            if let Some(vehicle) = player?.and_then(|id| self.physics.vehicle_mut(id).ok()) {
                recording.push_driving_tick(vehicle.controls);
            } else {
                let player = self.physics.walker_mut(self.player)?;
                player.controls = recording.push_tick(player.controls);
            }
        }
        self.follow_world()?;
        self.physics.step(TICK)?;
        self.visits.update(&self.world.features(), &self.physics);
        self.ticks += 1;
        Ok(())
    }

    /// Runs a game's update and then one tick, and settles the input.
    pub fn play(&mut self, logic: &mut (impl Logic + ?Sized), input: &mut Input) -> Outcome {
        let things = self
            .physics
            .walkers()
            .map(|(id, _)| Thing::Walker(id))
            .chain(self.physics.bodies().map(|(id, _)| Thing::Body(id)));
        let mut poses = std::mem::take(&mut self.poses_before);
        poses.clear();
        poses.extend(things.filter_map(|thing| Some((thing, self.pose(thing)?))));
        self.poses_before = poses;
        logic.update(self, input)?;
        input.settle();
        Ok(self.tick()?)
    }

    /// Where a walker's feet or a body is, and how it is turned. `None` if there is no such actor.
    pub fn pose(&self, thing: Thing) -> Option<Isometry3<f64>> {
        match thing {
            Thing::Body(id) => self.physics.body(id).ok().map(|body| body.pose),
            Thing::Walker(id) => self.physics.walker(id).ok().map(|walker| {
                let yaw = if walker.controls.yaw.is_finite() { walker.controls.yaw } else { 0.0 };
                Isometry3::from_parts(
                    walker.position().into(),
                    UnitQuaternion::from_axis_angle(&Vector3::y_axis(), yaw),
                )
            }),
            _ => None,
        }
    }

    /// Its pose `blend` of the way through the last [`play`](Self::play), for smooth drawing. NaN counts as 1.
    pub fn blended_pose(&self, thing: Thing, blend: f64) -> Option<Isometry3<f64>> {
        let now = self.pose(thing)?;
        let place = |pose: &Isometry3<f64>| Point3::from(pose.translation.vector);
        let before = self.poses_before.get(&thing).filter(|before| (place(before) - place(&now)).norm() < TELEPORT);
        Some(
            before
                .and_then(|before| before.try_lerp_slerp(&now, if blend < 1.0 { blend.max(0.0) } else { 1.0 }, 1e-9))
                .unwrap_or(now),
        )
    }
}
