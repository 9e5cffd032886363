//! What the left mouse button does. Knows no window.
//!
//! `tool` lists the tools and `options` their settings. A [`Workbench`] turns presses and drags into changes of a
//! document: by `brushing`, `drawing`, `placing` and `selecting`, which finds things by `picking` and moves them by
//! the `gizmo`.

mod brushing;
mod drawing;
pub(crate) mod gizmo;
pub(crate) mod options;
pub(crate) mod picking;
pub(crate) mod placing;
mod selecting;
#[cfg(test)]
mod tests;
mod tool;

use std::collections::BTreeSet;

use egui::{Modifiers, Pos2};
use nalgebra::Point3;
use upland_app::heightfield::Terrain;
use upland_app::world::features::FeatureId;

use crate::view::{Viewpoint, frozen_ground};
use crate::{Document, Error};
use brushing::Brushing;
pub(crate) use drawing::{Drawing, is_outline};
use options::Options;
pub(crate) use selecting::{Dragging, Handle};
pub(crate) use tool::Tool;

/// Points of the screen within which the cursor is on a handle or a line.
const REACH: f32 = 9.0;

/// The mouse at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer<'a> {
    pub(crate) view: &'a Viewpoint,
    pub(crate) at: Pos2,
    pub(crate) modifiers: Modifiers,
    /// Seconds.
    pub(crate) time: f64,
}

/// What the button is doing while it is down.
#[derive(Debug)]
pub(crate) enum Gesture {
    Brushing(Box<Brushing>),
    Dragging(Box<Dragging>),
    /// A thing that has just been placed turns to face the cursor.
    Turning {
        id: FeatureId,
        from: Pos2,
        foot: Point3<f64>,
    },
    /// A box that selects.
    Boxing {
        from: Pos2,
        to: Pos2,
    },
}

/// A document, the tool in hand, and what is selected.
#[derive(Debug)]
pub(crate) struct Workbench {
    pub(crate) document: Document,
    tool: Tool,
    pub(crate) options: Options,
    pub(crate) selection: BTreeSet<FeatureId>,
    /// The point in hand, if one feature is selected.
    pub(crate) point: Option<usize>,
    pub(crate) gesture: Option<Gesture>,
    pub(crate) drawing: Option<Drawing>,
    /// The ground without holes, with the generation and revision that it is of.
    frozen: Option<([u64; 2], Terrain)>,
}

impl Workbench {
    pub(crate) fn new(document: Document) -> Self {
        Self {
            options: Options::new(&document),
            document,
            tool: Tool::Raise,
            selection: BTreeSet::new(),
            point: None,
            gesture: None,
            drawing: None,
            frozen: None,
        }
    }

    pub(crate) fn tool(&self) -> Tool {
        self.tool
    }

    pub(crate) fn choose(&mut self, tool: Tool) -> Result<(), Error> {
        let finished = self.finish();
        self.tool = tool;
        finished
    }

    pub(crate) fn press(&mut self, pointer: Pointer) -> Result<(), Error> {
        match self.tool {
            Tool::Select => self.begin_selecting(pointer),
            Tool::Place => self.place(pointer),
            Tool::Fell => self.fell(pointer),
            Tool::Draw(kind) => self.add_point(kind, pointer),
            _ => self.begin_brushing(pointer),
        }
    }

    pub(crate) fn drag(&mut self, pointer: Pointer) -> Result<(), Error> {
        match &mut self.gesture {
            Some(Gesture::Brushing(brushing)) => brushing.drag(pointer),
            Some(Gesture::Dragging(dragging)) => {
                dragging.drag(&self.document, pointer);
                Ok(())
            }
            &mut Some(Gesture::Turning { id, from, foot }) => self.turn_placed(id, from, foot, pointer),
            Some(Gesture::Boxing { to, .. }) => {
                *to = pointer.at;
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Puts what has been dragged into the world, once a frame. Returns whether the world changed.
    pub(crate) fn show(&mut self, time: f64) -> Result<bool, Error> {
        match &mut self.gesture {
            Some(Gesture::Brushing(brushing)) => brushing.show(&mut self.document, time),
            Some(Gesture::Dragging(dragging)) => dragging.show(&mut self.document),
            _ => Ok(false),
        }
    }

    pub(crate) fn release(&mut self, pointer: Pointer) -> Result<(), Error> {
        if let Some(Gesture::Boxing { from, .. }) = self.gesture {
            self.select_within(egui::Rect::from_two_pos(from, pointer.at), pointer);
        }
        self.end_gesture()
    }

    /// Commits whatever is under way, so that something else can begin.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        self.end_gesture().and(self.finish_drawing())
    }

    /// Takes back whatever is under way. Returns whether anything was.
    pub(crate) fn cancel(&mut self) -> Result<bool, Error> {
        let was_busy = self.gesture.take().is_some() | self.drawing.take().is_some();
        self.document.cancel().map(|()| was_busy)
    }

    /// While drawing, it takes back one point.
    pub(crate) fn undo(&mut self) -> Result<(), Error> {
        if self.drawing.is_some() {
            return self.remove_last_point();
        }
        if !self.cancel()? {
            self.document.undo()?;
        }
        self.forget_missing();
        Ok(())
    }

    pub(crate) fn redo(&mut self) -> Result<(), Error> {
        self.finish()?;
        self.document.redo()?;
        self.forget_missing();
        Ok(())
    }

    /// Undoes or redoes until `done` steps are in force.
    pub(crate) fn go_to_step(&mut self, done: usize) -> Result<(), Error> {
        self.cancel()?;
        while self.document.history().done() > done && self.document.undo()? {}
        while self.document.history().done() < done && self.document.redo()? {}
        self.forget_missing();
        Ok(())
    }

    /// The ground under the cursor, as the tool in hand sees it.
    pub(crate) fn ground_under(&mut self, view: &Viewpoint, at: Pos2) -> Option<Point3<f64>> {
        match &self.gesture {
            Some(Gesture::Brushing(brushing)) => brushing.centre(),
            _ if self.tool == Tool::Hole => view.ground(&self.frozen(), at),
            _ => view.ground(self.document.world().terrain(), at),
        }
    }

    pub(crate) fn forget_missing(&mut self) {
        let features = self.document.world().features();
        self.selection.retain(|&id| features.get(id).is_some());
        self.point = None;
    }

    fn frozen(&mut self) -> Terrain {
        let version = [self.document.generation(), self.document.world().revision()];
        self.frozen.take_if(|(old, _)| *old != version);
        self.frozen.get_or_insert_with(|| (version, frozen_ground(self.document.world()))).1.clone()
    }

    fn end_gesture(&mut self) -> Result<(), Error> {
        match self.gesture.take() {
            Some(Gesture::Brushing(brushing)) => brushing.finish(&mut self.document),
            Some(Gesture::Dragging(dragging)) => dragging.finish(&mut self.document),
            Some(Gesture::Turning { .. }) => self.document.commit(format!("Place {}", self.options.placeable.name())),
            Some(Gesture::Boxing { .. }) | None => Ok(()),
        }
    }
}

/// To the centimetre, which keeps `world.toml` readable.
fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

fn place_of(point: Point3<f64>) -> [f64; 2] {
    [point.x, point.z].map(rounded)
}
