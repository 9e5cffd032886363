//! The editor as a whole: its frame here, raw `input`, the `commands` of keys and menus, and its `files`.

pub(crate) mod commands;
mod files;
mod input;

use std::sync::Arc;

use egui::{Context, Pos2, Rect};
use nalgebra::Vector3;
use upland_app::scene::Content;
use upland_app::sim::{Action, Deed, Logic, Outcome};
use upland_app::{Anchor, Button, CameraMode, Game, Interface, Pose, Stage};

use crate::document::watcher::Watcher;
use crate::tools::Workbench;
use crate::ui::dialogs::Dialog;
use crate::ui::{self, Panels};
use crate::view::{Rig, Viewpoint};
use crate::{Document, Drafts, Error};
use commands::Command;
pub(crate) use files::{MAPS_FOLDER, Sequel};
use input::Devices;

const STOP_PLAYING: Action = Action::new("back to the editor");

/// Seconds for which news stays in the status line, and a failure.
const NEWS_TIME: f64 = 5.0;
const FAILURE_TIME: f64 = 15.0;

/// A line for the status bar.
#[derive(Debug)]
pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) is_failure: bool,
    /// When it goes, once it has been shown.
    pub(crate) until: Option<f64>,
}

/// The level editor, with its panels, tools and camera.
///
/// Run it as a [`Game`], or keep one in your own game and pass on [`Game::set_up`], [`Game::frame`], [`Game::interface`],
/// [`Game::may_quit`] and [`Game::finish`]. Your game's own ticks run while it [is playing](Self::is_playing).
#[derive(Debug)]
pub struct Editor {
    pub(crate) bench: Workbench,
    pub(crate) drafts: Drafts,
    pub(crate) rig: Rig,
    pub(crate) panels: Panels,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) notice: Option<Notice>,
    /// Why the files on disk could not be loaded again.
    pub(crate) mistake: Option<String>,
    /// From menus and buttons. They run when the panels have been laid out.
    pub(crate) commands: Vec<Command>,
    /// The part of the window that the panels leave.
    pub(crate) viewport: Rect,
    /// Where the cursor is, if it is at work on the world.
    pub(crate) cursor: Option<Pos2>,
    devices: Devices,
    watcher: Option<Watcher>,
    /// That of the document's world which the stage has, unless the document is new to it.
    staged: Option<u64>,
    is_playing: bool,
    is_discarding: bool,
    /// The interface's style outside the editor.
    game_style: Option<Arc<egui::Style>>,
}

impl Editor {
    /// With the tool that raises the ground in hand.
    pub fn new(document: Document) -> Self {
        let mut editor = Self {
            rig: Rig::opening(document.world()),
            staged: Some(document.generation()),
            bench: Workbench::new(document),
            drafts: Drafts::default(),
            panels: Panels::default(),
            dialog: None,
            notice: None,
            mistake: None,
            commands: Vec::new(),
            viewport: Rect::NOTHING,
            cursor: None,
            devices: Devices::default(),
            watcher: None,
            is_playing: false,
            is_discarding: false,
            game_style: None,
        };
        editor.greet();
        editor
    }

    /// Asking at first whether to make a flat or a generated world, or to open one.
    pub fn offering_new_world(self) -> Self {
        Self { dialog: self.dialog.or(Some(Dialog::new_world())), ..self }
    }

    /// The world that is being edited.
    pub fn document(&self) -> &Document {
        &self.bench.document
    }

    /// Whether the level is being played, and the editor is out of sight.
    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    /// One frame of editing, in any egui context. [`Game::interface`] calls it.
    ///
    /// # Errors
    ///
    /// Only if the world cannot be shown. A change that fails is told in the status line.
    pub fn show(&mut self, context: &Context, stage: &mut Stage) -> Result<(), Error> {
        if self.game_style.is_none() {
            self.game_style = Some(context.style());
            ui::theme::install(context);
            // Its icons can be drawn from the next frame on.
            context.request_repaint();
            self.viewport = context.content_rect();
        }
        let revision = (self.document().generation(), self.document().world().revision());
        self.check_files(context);
        self.take_input(context, stage);
        let shown = self.bench.show(context.input(|input| input.time));
        self.report(shown);
        ui::lay_out(self, context, stage);
        for command in std::mem::take(&mut self.commands) {
            self.run(command, context, stage);
            context.request_repaint();
        }
        self.update_stage(context, stage)?;
        if revision.0 == self.document().generation() && revision.1 != self.document().world().revision() {
            stage.wait_for_view();
        }
        Ok(())
    }

    pub(crate) fn viewpoint(&self, context: &Context) -> Viewpoint {
        self.rig.viewpoint(self.document().world(), context.content_rect())
    }

    pub(crate) fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_failure: false, until: None });
    }

    /// Shows a failure in the status line.
    pub(crate) fn report<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        let mut fail = |error: Error| {
            let mut text = error.to_string().replace('\n', " ");
            text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
            self.notice = Some(Notice { text, is_failure: true, until: None });
        };
        outcome.map_err(&mut fail).ok()
    }

    /// The notice, while it lasts.
    pub(crate) fn current_notice(&mut self, context: &Context) -> Option<&Notice> {
        let now = context.input(|input| input.time);
        let notice = self.notice.as_mut()?;
        let until = *notice.until.get_or_insert(now + if notice.is_failure { FAILURE_TIME } else { NEWS_TIME });
        self.notice.take_if(|_| now >= until);
        self.notice.as_ref().inspect(|_| context.request_repaint_after_secs((until - now) as f32))
    }

    fn update_stage(&mut self, context: &Context, stage: &mut Stage) -> Result<(), Error> {
        if self.staged.replace(self.document().generation()) != Some(self.document().generation()) {
            stage.set_world(self.document().world().clone())?;
            self.watcher = None;
            context.request_repaint();
        }
        if !self.is_playing {
            let view = self.viewpoint(context);
            stage.set_pose(view.pose)?;
            set_lens(stage, view.camera.into())?;
        }
        Ok(())
    }

    /// From the ground under the cursor, or else in the middle of the view.
    fn play(&mut self, context: &Context, stage: &mut Stage) -> Result<(), Error> {
        self.bench.finish()?;
        self.update_stage(context, stage)?;
        let view = self.viewpoint(context);
        let terrain = self.document().world().terrain();
        let mut spots = self.cursor.into_iter().chain([view.screen.center()]);
        let spot = spots.find_map(|at| view.ground(terrain, at)).unwrap_or(self.rig.pivot);
        stage.set_camera_mode(CameraMode::FirstPerson).and_then(|()| stage.travel([spot.x, spot.z]))?;
        // This very frame is drawn from the walker's eyes, while its ground loads.
        let eyes = spot + Vector3::y() * stage.sim.player().settings().eye_height();
        stage.set_pose(Pose::new(eyes, view.pose.yaw, 0.0))?;
        stage.sim.physics().is_ready().map_err(upland_app::Error::from)?;
        set_lens(
            stage,
            upland_app::scene::Camera::perspective(self.document().settings().view.fov.to_radians()).into(),
        )?;
        self.game_style.iter().for_each(|style| context.set_style(Arc::clone(style)));
        self.devices = Devices::default();
        self.set_playing(stage, true);
        Ok(())
    }

    fn stop_playing(&mut self, stage: &mut Stage) -> Result<(), upland_app::Error> {
        // Whatever the game has dug is taken back.
        while stage.sim.history().regions().len() > 0 {
            stage.sim.perform(Deed::Undo)?;
        }
        self.game_style = None;
        self.set_playing(stage, false);
        Ok(())
    }

    fn set_playing(&mut self, stage: &mut Stage, is_playing: bool) {
        self.is_playing = is_playing;
        stage.is_editing = !is_playing;
        stage.wants_mouse = is_playing;
    }
}

fn set_lens(stage: &mut Stage, camera: Content) -> Result<(), upland_app::Error> {
    let node = stage.studio.camera();
    stage.studio.scene.node_mut(node)?.content = camera;
    Ok(())
}

impl Logic for Editor {}

impl Game for Editor {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        [Button::Escape, Button::F5].into_iter().for_each(|button| stage.bindings.bind(button, STOP_PLAYING));
        self.set_playing(stage, false);
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        if self.is_playing && stage.input().was_pressed(STOP_PLAYING) {
            self.stop_playing(stage)?;
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        if self.is_playing {
            let keys = format!("{} to walk, Shift to run, Space to jump, Esc to edit", stage.bindings.movement_label());
            ui.panel(Anchor::BottomLeft, |panel| panel.text(keys));
            return Ok(());
        }
        Ok(self.show(ui.egui(), stage)?)
    }

    fn may_quit(&mut self, stage: &mut Stage) -> bool {
        self.settle();
        if !self.document().is_unsaved() {
            return true;
        }
        if self.is_playing {
            let stopped = self.stop_playing(stage).map_err(Error::from);
            self.report(stopped);
        }
        self.dialog = Some(Dialog::Unsaved(Sequel::Quit));
        false
    }

    /// Unsaved work stays for the next start, unless the user has given it up.
    fn finish(&mut self, _: &mut Stage) -> Outcome {
        self.settle();
        if self.is_discarding || !self.document().is_unsaved() {
            self.bench.document.discard();
        }
        Ok(())
    }
}
