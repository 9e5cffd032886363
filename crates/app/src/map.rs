//! A relief map with marks on it.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Stroke, TextureHandle, pos2, vec2};
use upland_mesh::Image;
use upland_world::World;

use crate::interface::{ACCENT, INK};
use crate::{Panel, Signs};

/// Pixels along a chart's longer side.
const PIXELS: u32 = 640;

/// Shown until the picture is ready.
const BLANK: Color32 = Color32::from_rgb(58, 66, 62);

enum Picture {
    Coming(Receiver<Result<Image, upland_world::Error>>),
    Ready(TextureHandle),
    Failed(String),
}

/// A world's relief map with its names and trails, drawn once in the background and shown by [`Panel::map`].
pub struct Chart {
    picture: Picture,
    /// The `[x, z]` of its north-west corner, and its size, in metres.
    corner: [f64; 2],
    extent: [f64; 2],
    signs: Signs,
}

impl Chart {
    /// Of `area`, or of the whole map. `contours` is the metres between contour lines, if any are wanted.
    pub fn new(world: &World, area: Option<upland_heightfield::Area>, contours: Option<f32>) -> Self {
        let area = area.unwrap_or(world.terrain().layout().area());
        let signs = Signs::of(world);
        let (sender, receiver) = channel();
        let world = world.clone();
        // Nobody listens once the chart is dropped.
        std::thread::spawn(move || _ = sender.send(world.relief_map(area, PIXELS, contours)));
        let extent = [0, 1].map(|axis| area.max[axis] - area.min[axis]);
        Self { picture: Picture::Coming(receiver), corner: area.min, extent, signs }
    }

    fn paint(&mut self, painter: &Painter, rect: Rect) {
        if let Picture::Coming(receiver) = &self.picture {
            match receiver.try_recv() {
                Ok(Ok(image)) => {
                    let size = [image.width() as usize, image.height() as usize];
                    let image = egui::ColorImage::from_rgba_unmultiplied(size, image.pixels().as_flattened());
                    self.picture =
                        Picture::Ready(painter.ctx().load_texture("map", image, egui::TextureOptions::LINEAR));
                }
                Ok(Err(error)) => self.picture = Picture::Failed(error.to_string()),
                Err(TryRecvError::Disconnected) => self.picture = Picture::Failed("drawing the map panicked".into()),
                Err(TryRecvError::Empty) => {}
            }
        }
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        match &self.picture {
            Picture::Ready(texture) => _ = painter.image(texture.id(), rect, whole, Color32::WHITE),
            Picture::Coming(_) => _ = painter.rect_filled(rect, 0.0, BLANK),
            Picture::Failed(why) => {
                painter.text(rect.center(), Align2::CENTER_CENTER, why, FontId::proportional(15.0), INK);
            }
        }
    }
}

impl std::fmt::Debug for Chart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chart").field("corner", &self.corner).field("extent", &self.extent).finish_non_exhaustive()
    }
}

/// Something on a map, at `[x, z]`. Colours are red, green and blue.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Mark {
    /// Someone who faces `yaw` radians left of north.
    Arrow { at: [f64; 2], yaw: f64 },
    /// A dot.
    Dot { at: [f64; 2], color: [u8; 3] },
    /// A ring with a label.
    Ring { at: [f64; 2], label: String, color: [u8; 3] },
    /// A line through points.
    Line { through: Vec<[f64; 2]>, color: [u8; 3] },
}

impl Panel<'_> {
    /// A map that takes `share` of the window's height. Returns the `[x, z]` that was clicked, if any was.
    pub fn map(&mut self, chart: &mut Chart, share: f32, marks: &[Mark]) -> Option<[f64; 2]> {
        let extent = vec2(chart.extent[0] as f32, chart.extent[1] as f32);
        let scale = (self.0.ctx().content_rect().size() * share.clamp(0.05, 1.0) / extent).min_elem();
        let (response, painter) = self.0.allocate_painter((extent * scale).max(vec2(4.0, 4.0)), Sense::click());
        chart.paint(&painter, response.rect);
        let place = |[x, z]: [f64; 2]| {
            response.rect.min + vec2((x - chart.corner[0]) as f32, (z - chart.corner[1]) as f32) * scale
        };
        let (tint, outline) =
            (|[red, green, blue]: [u8; 3]| Color32::from_rgb(red, green, blue), Stroke::new(1.0, Color32::BLACK));
        chart.signs.paint_on_map(&painter, place);
        for mark in marks {
            match mark {
                Mark::Arrow { at, yaw } => {
                    let ahead = -vec2(yaw.sin() as f32, yaw.cos() as f32);
                    let corners =
                        [ahead * 10.0, ahead * -5.0 - ahead.rot90() * 5.5, ahead * -5.0 + ahead.rot90() * 5.5];
                    painter.add(egui::Shape::convex_polygon(
                        corners.map(|corner| place(*at) + corner).into(),
                        ACCENT,
                        outline,
                    ));
                }
                Mark::Dot { at, color } => _ = painter.circle(place(*at), 4.0, tint(*color), Stroke::new(1.0, INK)),
                Mark::Ring { at, label, color } => {
                    painter.circle_stroke(place(*at), 7.0, Stroke::new(2.0, tint(*color)));
                    painter.text(
                        place(*at) + vec2(9.0, -4.0),
                        Align2::LEFT_BOTTOM,
                        label,
                        FontId::proportional(15.0),
                        tint(*color),
                    );
                }
                Mark::Line { through, color } => {
                    _ = painter.line(through.iter().copied().map(place).collect(), Stroke::new(1.5, tint(*color)))
                }
            }
        }
        let offset = (response.interact_pointer_pos().filter(|_| response.clicked())? - response.rect.min) / scale;
        Some([chart.corner[0] + f64::from(offset.x), chart.corner[1] + f64::from(offset.y)])
    }
}
