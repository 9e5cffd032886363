//! From the cursor's path on the screen to a stroke on the ground.

use egui::Pos2;
use nalgebra::Point3;
use upland_app::heightfield::{Area, Terrain};

use super::{Gesture, Pointer, Tool, Workbench, picking, rounded};
use crate::{Document, Error, Stroke};

/// Points of the screen between the rays that follow a move, so that a quick one keeps to the ground under it.
const RAY_SPACING: f32 = 4.0;

/// A step longer than this share of its distance from the eye has crossed a skyline, and the brush is lifted over it.
const LEAP: f64 = 0.2;

/// Seconds until a brush that is held still goes on working, and between its dabs.
const DWELL_DELAY: f64 = 0.4;
const DWELL_INTERVAL: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct Brushing {
    stroke: Stroke,
    /// As it was when the stroke began.
    ground: Terrain,
    cursor: Pos2,
    centre: Option<Point3<f64>>,
    builds_up: bool,
    next_dwell: f64,
}

impl Brushing {
    pub(super) fn centre(&self) -> Option<Point3<f64>> {
        self.centre
    }

    pub(super) fn drag(&mut self, pointer: Pointer) -> Result<(), Error> {
        let from = std::mem::replace(&mut self.cursor, pointer.at);
        let steps = (from.distance(pointer.at) / RAY_SPACING).ceil() as u32;
        (1..=steps).try_for_each(|step| {
            self.touch(Pointer { at: from.lerp(pointer.at, step as f32 / steps as f32), ..pointer })
        })
    }

    fn touch(&mut self, pointer: Pointer) -> Result<(), Error> {
        self.next_dwell = pointer.time + DWELL_DELAY;
        // Past the map's edge the brush stays level, so that it leaves no rim.
        let beyond = || {
            pointer.view.on_level(pointer.at, self.centre?.y).filter(|at| !self.ground.layout().contains(at.x, at.z))
        };
        let Some(centre) = pointer.view.ground(&self.ground, pointer.at).or_else(beyond) else {
            self.stroke.lift();
            return Ok(());
        };
        let distance = (centre - pointer.view.pose.position).norm();
        if self.centre.replace(centre).is_some_and(|last| (last - centre).xz().norm() > LEAP * distance) {
            self.stroke.lift();
        }
        self.stroke.move_to([centre.x, centre.z])
    }

    pub(super) fn show(&mut self, document: &mut Document, time: f64) -> Result<bool, Error> {
        // After a stall it makes up for a second at most.
        self.next_dwell = self.next_dwell.max(time - 1.0);
        while self.builds_up && self.next_dwell <= time {
            self.stroke.dwell()?;
            self.next_dwell += DWELL_INTERVAL;
        }
        self.stroke.show(document)
    }

    pub(super) fn finish(self, document: &mut Document) -> Result<(), Error> {
        self.stroke.finish(document)
    }
}

impl Workbench {
    pub(super) fn begin_brushing(&mut self, pointer: Pointer) -> Result<(), Error> {
        if self.tool == Tool::Flatten && pointer.modifiers.command {
            self.options.flatten_height = self.ground_under(pointer.view, pointer.at).map(|ground| rounded(ground.y));
            return Ok(());
        }
        let Some(effect) = self.options.effect(self.tool, pointer.modifiers, self.document.settings()) else {
            return Ok(());
        };
        let mut brushing = Brushing {
            stroke: Stroke::new(&self.document, effect, self.options.brush_for(self.tool)),
            ground: self.frozen(),
            cursor: pointer.at,
            centre: None,
            builds_up: self.options.builds_up,
            next_dwell: pointer.time,
        };
        brushing.touch(pointer)?;
        self.gesture = Some(Gesture::Brushing(Box::new(brushing)));
        Ok(())
    }

    pub(super) fn fell(&mut self, pointer: Pointer) -> Result<(), Error> {
        let Some(plant) = picking::plant_at(self.document.world(), pointer.view, pointer.at)? else { return Ok(()) };
        let mut strokes = self.document.world().strokes();
        strokes.remove_plant([plant.position.x, plant.position.z]);
        self.document.set_strokes(strokes, &[Area::around(plant.position.x, plant.position.z, 1.0)])?;
        self.document.commit("Remove a tree")
    }
}
