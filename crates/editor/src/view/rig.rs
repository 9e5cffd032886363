//! A camera that orbits, pans, zooms and flies.

use std::f64::consts::FRAC_PI_2;

use egui::{Pos2, Rect, Vec2};
use nalgebra::{Point3, Vector3};
use upland_app::Pose;
use upland_app::mesh::Bounds;
use upland_app::scene::Camera;
use upland_app::world::World;

use super::{Drape, Viewpoint};

/// Radians from the top of the picture to the bottom.
const FOV: f64 = 0.9;

/// Radians for each point that the mouse moves.
const ORBIT_RATE: f64 = 0.006;
const LOOK_RATE: f64 = 0.004;

/// Metres from the pivot.
const DISTANCES: [f64; 2] = [1.0, 2e6];

/// Metres that the eye keeps above the ground.
const CLEARANCE: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rig {
    /// What it looks at, and turns about.
    pub(crate) pivot: Point3<f64>,
    pub(crate) distance: f64,
    /// Radians left of north, and above level.
    pub(crate) yaw: f64,
    pitch: f64,
    /// Whether it looks straight down, with north up and no perspective.
    pub(crate) is_overhead: bool,
}

impl Rig {
    /// At the walker's start if the world gives one, or else at its middle, or at a start that is found if that is under water.
    pub(crate) fn opening(world: &World) -> Self {
        /// Cells from the eye: near enough to work on, whatever their size.
        const CELLS: f64 = 220.0;
        let layout = world.terrain().layout();
        let middle = layout.extent().map(|side| side / 2.0);
        let is_land = |[x, z]: &[f64; 2]| {
            let height = world.terrain().height_at(*x, *z).ok().flatten();
            height.is_some_and(|height| world.water_level().is_none_or(|level| f64::from(height) > level))
        };
        let found = || world.start().map_or(middle, |start| [start.x, start.z]);
        let [x, z] = world.settings().walker.start.into_iter().chain([middle]).find(is_land).unwrap_or_else(found);
        let height = world.terrain().height_at(x, z).ok().flatten().unwrap_or(0.0);
        let distance = (CELLS * layout.spacing(0)).max(250.0).min(1.8 * middle[0].min(middle[1]));
        Self { pivot: Point3::new(x, height.into(), z), distance, yaw: 0.0, pitch: -0.7, is_overhead: false }
    }

    pub(crate) fn viewpoint(&self, world: &World, screen: Rect) -> Viewpoint {
        if self.is_overhead {
            let root = world.terrain().tile(world.terrain().layout().root()).map(|root| root.bounds());
            let [lowest, highest] = root.map_or([0.0; 2], |bounds| [bounds.lowest, bounds.highest].map(f64::from));
            // It is over all ground in view and what stands on that, but no higher, or haze would dim the picture.
            let ground = Drape::coarse(world.terrain(), self.distance / 100.0).at(self.pivot.xz().into()).y;
            let eye = highest.min(ground + self.distance) + 150.0;
            let camera = Camera::parallel(2.0 * (FOV / 2.0).tan() * self.distance, eye - lowest + 1000.0);
            return Viewpoint { pose: Pose::new([self.pivot.x, eye, self.pivot.z], 0.0, -FRAC_PI_2), camera, screen };
        }
        let mut eye = self.eye();
        if world.terrain().layout().contains(eye.x, eye.z) {
            eye.y = eye.y.max(Drape::new(world.terrain(), eye).at([eye.x, eye.z]).y + CLEARANCE);
        }
        Viewpoint { pose: Pose::new(eye, self.yaw, self.pitch), camera: Camera::perspective(FOV), screen }
    }

    fn forward(&self) -> Vector3<f64> {
        Pose::new(self.pivot, self.yaw, self.pitch).forward()
    }

    fn eye(&self) -> Point3<f64> {
        self.pivot - self.forward() * self.distance
    }

    /// Puts the pivot on the ground in the middle of the picture, which stays as it is.
    pub(crate) fn settle(&mut self, world: &World, view: &Viewpoint) {
        if let Some(ground) = view.ground(world.terrain(), view.screen.center()) {
            self.pivot = ground;
            if !self.is_overhead {
                self.distance = (ground - view.pose.position).norm().clamp(DISTANCES[0], DISTANCES[1]);
            }
        }
    }

    pub(crate) fn orbit(&mut self, drag: Vec2) {
        if std::mem::take(&mut self.is_overhead) {
            self.yaw = 0.0;
            self.pitch = -FRAC_PI_2;
        }
        self.turn(drag, ORBIT_RATE);
    }

    /// Turns where it stands.
    pub(crate) fn look(&mut self, drag: Vec2) {
        let eye = self.eye();
        self.turn(drag, LOOK_RATE);
        self.pivot = eye + self.forward() * self.distance;
    }

    fn turn(&mut self, drag: Vec2, rate: f64) {
        self.yaw -= f64::from(drag.x) * rate;
        self.pitch = (self.pitch - f64::from(drag.y) * rate).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Slides over the land, so that the point `grabbed` comes under the cursor.
    pub(crate) fn pan(&mut self, view: &Viewpoint, grabbed: Point3<f64>, cursor: Pos2) {
        if let Some(under) = view.on_level(cursor, grabbed.y) {
            self.pivot += (grabbed - under).cap_magnitude(4.0 * self.distance);
        }
    }

    /// Multiplies its distance from `target`, which stays where it is in the picture.
    pub(crate) fn zoom(&mut self, target: Point3<f64>, factor: f64) {
        let distance = (self.distance * factor).clamp(DISTANCES[0], DISTANCES[1]);
        self.pivot = target + (self.pivot - target) * (distance / self.distance);
        self.distance = distance;
    }

    /// `way` is to the right, up and ahead, in its distance from the pivot. Unless it `is_flying`, ahead is level.
    pub(crate) fn travel(&mut self, way: Vector3<f64>, is_flying: bool) {
        let yaw = if self.is_overhead { 0.0 } else { self.yaw };
        let pitch = if is_flying && !self.is_overhead { self.pitch } else { 0.0 };
        let step =
            Pose::new(self.pivot, yaw, pitch).rotation() * Vector3::new(way.x, 0.0, -way.z) + Vector3::y() * way.y;
        self.pivot += step * self.distance.max(20.0);
    }

    pub(crate) fn frame(&mut self, bounds: Bounds) {
        self.pivot = bounds.centre();
        self.distance = (1.15 * bounds.half_size().norm() / (FOV / 2.0).sin()).clamp(12.0, DISTANCES[1]);
        self.pitch = self.pitch.min(-0.45);
    }
}
