//! Runs egui, and hands what it makes to the renderer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ImageData, TextureId};
use upland_mesh::Image;
use upland_render::{Overlay, OverlayVertex, Renderer};
use upland_sim::Outcome;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::Interface;

pub(crate) struct Painter {
    state: egui_winit::State,
    images: HashMap<TextureId, Arc<Image>>,
    overlays: Vec<Overlay>,
    /// Events that are left for the next frame.
    deferred: Vec<egui::Event>,
    /// When the interface next wants a frame. Any thread may ask for one.
    due: Arc<Mutex<Option<Instant>>>,
}

impl Painter {
    pub(crate) fn new(window: &Window) -> Self {
        let context = egui::Context::default();
        Interface::set_style(&context);
        let due: Arc<Mutex<Option<Instant>>> = Arc::default();
        let shared = Arc::clone(&due);
        context.set_request_repaint_callback(move |request| {
            let mut due = shared.lock().unwrap_or_else(PoisonError::into_inner);
            *due = due.iter().copied().chain(Instant::now().checked_add(request.delay)).min();
        });
        let state = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(2048),
        );
        Self { state, images: HashMap::new(), overlays: Vec::new(), deferred: Vec::new(), due }
    }

    /// Whether the interface used the event.
    pub(crate) fn take(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.state.on_window_event(window, event).consumed
    }

    /// Presses a key and lets it go, for the interface alone.
    #[cfg(feature = "gamepad")]
    pub(crate) fn tap(&mut self, key: egui::Key) {
        let modifiers = egui::Modifiers::NONE;
        let event = |pressed| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.deferred.extend([true, false].map(event));
    }

    pub(crate) fn due(&self) -> Option<Instant> {
        if !self.deferred.is_empty() {
            return Some(Instant::now());
        }
        *self.due.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.state.egui_ctx().output(|output| output.ime.is_some()) || self.state.egui_ctx().wants_keyboard_input()
    }

    pub(crate) fn lay_out(
        &mut self,
        window: &Window,
        shows_cursor: bool,
        contents: impl FnOnce(&mut Interface) -> Outcome,
    ) -> Outcome {
        let context = self.state.egui_ctx().clone();
        *self.due.lock().unwrap_or_else(PoisonError::into_inner) = None;
        let mut input = self.state.take_egui_input(window);
        input.events.splice(0..0, self.deferred.drain(..));
        // egui sees one click in a frame, and a slow frame may bring several.
        let is_release = |event: &egui::Event| matches!(event, egui::Event::PointerButton { pressed: false, .. });
        if let Some(at) = input.events.iter().position(is_release) {
            self.deferred = input.events.split_off(at + 1);
        }
        context.begin_pass(input);
        let outcome = contents(&mut Interface::new(&context));
        let output = context.end_pass();
        for command in output.viewport_output.values().flat_map(|viewport| &viewport.commands) {
            if let egui::ViewportCommand::Title(title) = command {
                window.set_title(title);
            }
        }
        // Showing the cursor's shape would also show a cursor that has been captured.
        if shows_cursor {
            self.state.handle_platform_output(window, output.platform_output);
        }
        output.textures_delta.set.into_iter().for_each(|(id, delta)| self.update_image(id, &delta));
        let scale = output.pixels_per_point;
        let overlays = context.tessellate(output.shapes, scale).into_iter().filter_map(|clipped| {
            let (Primitive::Mesh(mesh), clip) = (clipped.primitive, clipped.clip_rect * scale) else { return None };
            let vertex = |vertex: &egui::epaint::Vertex| OverlayVertex {
                position: (vertex.pos * scale).into(),
                uv: vertex.uv.into(),
                color: vertex.color.to_array(),
            };
            let image = Arc::clone(self.images.get(&mesh.texture_id)?);
            let mut overlay = Overlay::new(mesh.vertices.iter().map(vertex).collect(), mesh.indices, image);
            overlay.clip = [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|edge| edge.round() as u32);
            Some(overlay)
        });
        self.overlays = overlays.collect();
        output.textures_delta.free.iter().for_each(|id| _ = self.images.remove(id));
        outcome
    }

    /// Shows the renderer's picture, under the interface, in a window of so many pixels.
    pub(crate) fn present(&self, renderer: &mut Renderer, window: [u32; 2]) -> Result<(), upland_render::Error> {
        if renderer.size() != window {
            return renderer.present_under(&self.overlays);
        }
        self.overlays.iter().try_for_each(|overlay| renderer.draw_overlay(overlay))?;
        renderer.present()
    }

    fn update_image(&mut self, id: TextureId, delta: &ImageDelta) {
        let (ImageData::Color(patch), [left, top]) = (&delta.image, delta.pos.unwrap_or_default());
        let old = self.images.get(&id).filter(|_| delta.pos.is_some());
        let [width, height] = old.map_or(patch.size.map(|side| side as u32), |old| [old.width(), old.height()]);
        let image = Image::from_fn(width, height, |x, y| {
            match [(x as usize).wrapping_sub(left), (y as usize).wrapping_sub(top)] {
                [column, row] if column < patch.size[0] && row < patch.size[1] => patch[(column, row)].to_array(),
                _ => old.map_or([0; 4], |old| old.pixel(x, y)),
            }
        });
        self.images.insert(id, Arc::new(image));
    }
}
