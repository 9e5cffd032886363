//! All that moves or has been added, as plain data.
//!
//! The names of the fields here and in each `Stored` type are part of the format of saved games, which
//! `docs/formats.md` specifies. A new field needs a default. Nothing of rapier's is stored.

use std::collections::BTreeSet;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use serde::{Deserialize, Serialize};

use crate::arena::{Arena, StoredArena};
use crate::bodies::body::Tracked;
use crate::error::{require, require_finite};
use crate::events::{Events, Meeting};
use crate::fixture::{Fixture, Fixtures};
use crate::joints::attached::StoredJoint;
use crate::shape::stored::{ShapeList, ShapeRef, StoredShape, restore_shapes};
use crate::vehicles::stored::StoredVehicle;
use crate::walker::stored::StoredWalker;
use crate::{Body, BodyId, CollisionGroups, Error, Event, FixtureId, Physics, Shape, WalkerId};

/// The walkers, bodies, vehicles, joints, fixtures and events of a [`Physics`] at one moment, with their ids.
///
/// It can be serialised in any format that names its fields. It holds nothing of the ground, trees or structures.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    water_level: Option<f64>,
    shapes: Vec<StoredShape>,
    fixtures: StoredArena<StoredFixture>,
    fixtures_revision: u64,
    walkers: StoredArena<StoredWalker>,
    bodies: StoredArena<StoredBody>,
    joints: StoredArena<StoredJoint>,
    touching: BTreeSet<Meeting>,
    events: Vec<Event>,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

impl Snapshot {
    /// Whether it holds a walker.
    pub fn has_walker(&self, id: WalkerId) -> bool {
        self.walkers.has(id)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct StoredPose {
    position: [f64; 3],
    /// A quaternion, as x, y, z and w.
    rotation: [f64; 4],
}

impl From<Isometry3<f64>> for StoredPose {
    fn from(pose: Isometry3<f64>) -> Self {
        Self { position: pose.translation.vector.into(), rotation: pose.rotation.coords.into() }
    }
}

impl StoredPose {
    pub(crate) fn restore(self) -> Result<Isometry3<f64>, Error> {
        let rotation = Quaternion::from(self.rotation);
        require_finite("a position", &self.position)?;
        require("the length of a rotation", rotation.norm(), 0.999..=1.001, "1")?;
        // Normalising it again could change its last digits.
        Ok(Isometry3::from_parts(self.position.into(), UnitQuaternion::new_unchecked(rotation)))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredFixture {
    /// `None` for one that is supplied again.
    solid: Option<(ShapeRef, StoredPose)>,
    is_trigger: bool,
    groups: CollisionGroups,
    revision: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredBody {
    shape: ShapeRef,
    pose: StoredPose,
    velocity: [f64; 3],
    spin: [f64; 3],
    density: f64,
    friction: f64,
    bounce: f64,
    spin_damping: f64,
    groups: CollisionGroups,
    is_kinematic: bool,
    is_below_ground: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vehicle: Option<StoredVehicle>,
}

impl StoredBody {
    fn new(tracked: &Tracked, shapes: &mut ShapeList) -> Self {
        let Body { ref shape, pose, velocity, spin, density, friction, bounce, spin_damping, groups, is_kinematic } =
            tracked.body;
        Self {
            shape: shapes.add(shape),
            pose: pose.into(),
            velocity: velocity.into(),
            spin: spin.into(),
            density,
            friction,
            bounce,
            spin_damping,
            groups,
            is_kinematic,
            is_below_ground: tracked.is_below,
            vehicle: tracked.vehicle.as_deref().map(StoredVehicle::new),
        }
    }

    fn restore(&self, shapes: &[Shape], physics: &Physics) -> Result<Tracked, Error> {
        let Self { density, friction, bounce, spin_damping, groups, is_kinematic, .. } = *self;
        let body = Body {
            shape: self.shape.restore(shapes)?,
            pose: self.pose.restore()?,
            velocity: self.velocity.into(),
            spin: self.spin.into(),
            density,
            friction,
            bounce,
            spin_damping,
            groups,
            is_kinematic,
        };
        physics.check(&body)?;
        let mut tracked = Tracked { is_below: self.is_below_ground, ..Tracked::new(body) };
        if let Some(stored) = &self.vehicle {
            tracked.set_vehicle(Box::new(stored.restore(&tracked.body.shape)?));
        }
        Ok(tracked)
    }
}

impl Physics {
    /// How things stand now. Taking it changes nothing.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_without(|_| false)
    }

    /// The same, without the shapes and poses of those fixtures that will be [supplied](Self::restore_with) again.
    pub fn snapshot_without(&self, is_supplied: impl Fn(FixtureId) -> bool) -> Snapshot {
        let mut shapes = ShapeList::default();
        let fixtures = self.fixtures.all.store(|id, fixture| StoredFixture {
            solid: (!is_supplied(id)).then(|| (shapes.add(&fixture.shape), fixture.pose.into())),
            is_trigger: fixture.is_trigger,
            groups: fixture.groups,
            revision: fixture.revision,
        });
        let bodies = self.bodies.store(|_, tracked| StoredBody::new(tracked, &mut shapes));
        Snapshot {
            water_level: self.water_level,
            shapes: shapes.stored,
            fixtures,
            fixtures_revision: self.fixtures.revision,
            walkers: self.walkers.store(|_, walker| StoredWalker::new(walker)),
            bodies,
            joints: self.joints.store(|_, attached| StoredJoint::new(attached)),
            touching: self.events.meetings.clone(),
            events: self.events.list.clone(),
        }
    }

    /// Puts a snapshot's things in the place of its own. Ids mean what they meant then.
    ///
    /// Every restoring of one snapshot goes on in exactly the same way. Bodies may stray a little from the course of
    /// the original, because the solver starts afresh.
    ///
    /// # Errors
    ///
    /// If a value is out of range, or the snapshot contradicts itself. Nothing then changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.restore_with(snapshot, |_| None)
    }

    /// The same, with `supply` giving the shape and pose of each fixture that was [left out](Self::snapshot_without).
    pub fn restore_with(
        &mut self,
        snapshot: &Snapshot,
        mut supply: impl FnMut(FixtureId) -> Option<(Shape, Isometry3<f64>)>,
    ) -> Result<(), Error> {
        let shapes = restore_shapes(&snapshot.shapes)?;
        let fixtures = snapshot.fixtures.restore(|id, stored| {
            let (shape, pose) = match stored.solid {
                Some((shape, pose)) => (shape.restore(&shapes)?, pose.restore()?),
                None => supply(id).ok_or(Error::Snapshot("a fixture that it leaves out was not supplied"))?,
            };
            require_finite("a fixture's pose", pose.translation.vector.iter().chain(&pose.rotation.coords))?;
            Ok(Fixture { groups: stored.groups, ..Fixture::new(shape, pose, stored.is_trigger, stored.revision) })
        })?;
        require("the fixtures' revision", snapshot.fixtures_revision as f64, 0.0..=1e18, "at most 10¹⁸")?;
        let walkers = snapshot.walkers.restore(|_, stored| stored.restore())?;
        let mut bodies: Arena<BodyId, _> = snapshot.bodies.restore(|_, stored| stored.restore(&shapes, self))?;
        let joints = snapshot.joints.restore(|_, stored| stored.restore(&bodies))?;
        for (id, attached) in joints.iter() {
            attached.bodies().for_each(|body| bodies[body].joints.push(id));
        }
        self.water_level = snapshot.water_level;
        self.fixtures = Fixtures::of(fixtures, snapshot.fixtures_revision);
        self.walkers = walkers;
        self.bodies = bodies;
        self.joints = joints;
        self.events = Events { list: snapshot.events.clone(), meetings: snapshot.touching.clone() };
        self.islands = Default::default();
        self.regroup_in = 0.0;
        Ok(())
    }
}
