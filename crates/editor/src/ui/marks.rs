//! What is drawn over the world: the brush, outlines, handles, icons and the compass.

use std::f64::consts::TAU;

use egui::{Align2, Color32, Context, FontId, LayerId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use egui_phosphor::regular as icon;
use nalgebra::{Point3, Vector3};
use upland_app::heightfield::Area;
use upland_app::world::World;
use upland_app::world::features::{Feature, FeatureId, Kind, LampKind, Station};

use super::relief::round_number;
use super::theme;
use crate::Editor;
use crate::tools::gizmo::Part;
use crate::tools::placing::{Placeable, house};
use crate::tools::{Drawing, Gesture, Handle, Tool, is_outline, picking};
use crate::view::{Drape, Viewpoint};

/// The most icons, and the most selected things, that are marked in one frame.
const MOST_MARKS: usize = 300;

const SHADOW: Color32 = Color32::from_black_alpha(130);
const SKY_BLUE: Color32 = Color32::from_rgb(120, 200, 255);

struct Canvas<'a> {
    painter: Painter,
    view: Viewpoint,
    world: &'a World,
    drape: Drape<'a>,
}

pub(super) fn draw(editor: &mut Editor, context: &Context) {
    let world = editor.document().world().clone();
    let view = editor.viewpoint(context);
    let painter = Painter::new(context.clone(), LayerId::background(), editor.viewport);
    if editor.rig.is_overhead {
        editor.panels.relief.draw(&painter, &view, &editor.bench.document);
    }
    let canvas = Canvas { painter, view, world: &world, drape: Drape::new(world.terrain(), view.pose.position) };
    canvas.map_edge(Area::around(editor.rig.pivot.x, editor.rig.pivot.z, 1.5 * editor.rig.distance));
    let tool = editor.bench.tool();
    if !tool.is_brush() {
        canvas.unseen_things(Area::around(editor.rig.pivot.x, editor.rig.pivot.z, 3.0 * editor.rig.distance));
    }
    let ground = editor.cursor.and_then(|at| editor.bench.ground_under(&view, at)).map(|at| [at.x, at.z]);
    match (tool, ground) {
        (Tool::Select, _) => canvas.selection(editor),
        (Tool::Draw(kind), _) => {
            let next = editor.cursor.and_then(|at| editor.bench.next_point(kind, &view, at));
            editor.bench.drawing.iter().for_each(|drawing| canvas.drawing(drawing, next.map(|(point, _)| point)));
            if let Some((at, has_snapped)) =
                next.and_then(|(point, has_snapped)| Some((canvas.project(point)?, has_snapped)))
            {
                canvas.dot(
                    at,
                    if has_snapped { 7.0 } else { 3.0 },
                    if has_snapped { SKY_BLUE } else { Color32::WHITE },
                );
            }
        }
        (Tool::Place, Some(at)) if editor.bench.gesture.is_none() => match editor.bench.options.placeable {
            Placeable::House => canvas.outline(&house(at, 0.0).outline, true, Stroke::new(1.5, Color32::WHITE)),
            _ => canvas.ring(at, 10.0 * view.metres_per_point(canvas.drape.at(at)), Stroke::new(1.5, Color32::WHITE)),
        },
        (Tool::Fell, _) => {
            let plant = editor.cursor.and_then(|at| picking::plant_at(&world, &view, at).ok().flatten());
            if let Some(plant) = plant {
                let middle = plant.position + Vector3::y() * f64::from(plant.height) / 2.0;
                canvas.ring(
                    plant.position.xz().into(),
                    (0.2 * f64::from(plant.height)).max(1.0),
                    Stroke::new(2.0, theme::FAILURE),
                );
                view.project(middle).into_iter().for_each(|at| canvas.badge(at, icon::X, theme::FAILURE, ""));
            }
        }
        (_, Some(at)) if tool.is_brush() => canvas.brush(editor, at),
        _ => {}
    }
    canvas.compass(editor);
    canvas.label(editor.viewport.right_bottom() - vec2(8.0, 6.0), Align2::RIGHT_BOTTOM, &world.credits().join("; "));
}

impl Canvas<'_> {
    fn project(&self, point: [f64; 2]) -> Option<Pos2> {
        self.view.project(self.drape.at(point))
    }

    /// A dark edge keeps it clear on snow and on shade. It breaks where a point cannot be seen.
    fn line(&self, points: impl IntoIterator<Item = Option<Pos2>>, stroke: Stroke) {
        let near = self.view.screen.expand(4000.0);
        let points: Vec<Option<Pos2>> = points.into_iter().map(|at| at.filter(|at| near.contains(*at))).collect();
        for run in points.split(Option::is_none) {
            let mut run: Vec<Pos2> = run.iter().flatten().copied().collect();
            run.dedup_by(|next, last| next.distance(*last) < 2.0);
            self.painter.line(run.clone(), Stroke::new(stroke.width + 2.0, SHADOW.gamma_multiply_u8(stroke.color.a())));
            self.painter.line(run, stroke);
        }
    }

    /// Straight between its points, and laid over the ground.
    fn outline(&self, points: &[[f64; 2]], is_closed: bool, stroke: Stroke) {
        let cell = self.world.terrain().layout().spacing(0);
        let ends = points.iter().skip(1).chain(points.first().filter(|_| is_closed));
        let pieces = points.iter().zip(ends).flat_map(|(from, to)| {
            let count = ((to[0] - from[0]).hypot(to[1] - from[1]) / (2.0 * cell)).ceil().clamp(1.0, 32.0);
            (1..=count as u32)
                .map(move |step| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / count))
        });
        self.line(points.first().copied().into_iter().chain(pieces).map(|point| self.project(point)), stroke);
    }

    /// The land seems to go on past it.
    fn map_edge(&self, near: Area) {
        let layout = self.world.terrain().layout();
        let extent = layout.extent();
        let corners = [near.min, near.max].map(|[x, z]| layout.clamp(x, z));
        for (axis, edge) in [(0, 0.0), (0, extent[0]), (1, 0.0), (1, extent[1])] {
            if (near.min[axis]..near.max[axis]).contains(&edge) {
                let mut ends = corners;
                ends.iter_mut().for_each(|end| end[axis] = edge);
                self.outline(&ends, false, Stroke::new(1.5, theme::FAILURE));
            }
        }
    }

    fn ring(&self, [x, z]: [f64; 2], radius: f64, stroke: Stroke) {
        let point = |step: u32| (f64::from(step) / 72.0 * TAU).sin_cos();
        self.line(
            (0..=72).map(point).map(|(sine, cosine)| self.project([x + radius * cosine, z + radius * sine])),
            stroke,
        );
    }

    fn dot(&self, at: Pos2, radius: f32, color: Color32) {
        self.painter.circle(at, radius, color, Stroke::new(1.0, Color32::from_black_alpha(200)));
    }

    fn badge(&self, at: Pos2, icon: &str, color: Color32, name: &str) {
        self.painter.circle_filled(at, 11.0, theme::BAR.gamma_multiply(0.85));
        self.painter.text(at, Align2::CENTER_CENTER, icon, FontId::proportional(15.0), color);
        self.label(at + vec2(14.0, 0.0), Align2::LEFT_CENTER, name);
    }

    fn label(&self, at: Pos2, align: Align2, text: &str) {
        for (offset, color) in [(vec2(1.0, 1.0), Color32::BLACK), (vec2(0.0, 0.0), Color32::WHITE)] {
            self.painter.text(at + offset, align, text, FontId::proportional(12.5), color);
        }
    }

    fn brush(&self, editor: &Editor, centre: [f64; 2]) {
        let brush = editor.bench.options.brush_for(editor.bench.tool());
        let is_inverted = self.painter.ctx().input(|input| input.modifiers.command);
        let color = if is_inverted { SKY_BLUE } else { theme::ACCENT };
        self.ring(centre, brush.size / 2.0, Stroke::new(2.0, color));
        // The inner ring is where it has half its strength.
        if brush.falloff > 0.05 {
            self.ring(
                centre,
                brush.size / 2.0 * (1.0 - brush.falloff / 2.0),
                Stroke::new(1.0, color.gamma_multiply(0.6)),
            );
        }
        self.project(centre).into_iter().for_each(|at| self.dot(at, 2.5, color));
    }

    /// Lights, markers, sounds, emitters, areas, pads and the start, which have no shape of their own to click.
    fn unseen_things(&self, near: Area) {
        let features = self.world.features();
        for zone in features.zones_in(near).into_iter().rev().take(MOST_MARKS / 10) {
            self.outline(&zone.settings.outline, true, Stroke::new(1.0, SKY_BLUE.gamma_multiply(0.7)));
        }
        let lamps = features.lamps_in(near).into_iter().map(|lamp| lamp.id).take(MOST_MARKS);
        let markers = features.markers_in(near).into_iter().map(|marker| marker.id).take(MOST_MARKS);
        let is_near = |position: Option<[f64; 2]>| position.is_some_and(|[x, z]| near.contains(x, z));
        let sounds = features.sounds_reaching(near).into_iter().filter(|sound| is_near(sound.settings.position));
        let emitters =
            features.emitters_reaching(near).into_iter().filter(|emitter| is_near(emitter.settings.position));
        let sources = sounds.map(|sound| sound.id).chain(emitters.map(|emitter| emitter.id)).take(MOST_MARKS);
        lamps
            .chain(markers)
            .chain(sources)
            .filter_map(|id| features.get(id))
            .for_each(|feature| self.icon(feature, Color32::WHITE));
        if let Some(at) = self.world.settings().walker.start.and_then(|start| self.project(start)) {
            self.badge(at, icon::PERSON_SIMPLE_WALK, Color32::from_rgb(130, 230, 160), "Start");
        }
    }

    fn icon(&self, feature: &Feature, color: Color32) {
        let Some(position) = picking::icon_position(feature, &self.drape) else { return };
        let Some(at) = self.view.project(position) else { return };
        let yaw = match feature {
            Feature::Marker(marker) => Some(marker.yaw),
            Feature::Lamp(lamp) => Some(lamp.yaw).filter(|_| lamp.kind == LampKind::Spot),
            _ => None,
        };
        let ahead = yaw.map(|yaw| yaw.to_radians().sin_cos()).map(|(sine, cosine)| Vector3::new(-sine, 0.0, -cosine));
        let tip =
            ahead.and_then(|ahead| self.view.project(position + ahead * 26.0 * self.view.metres_per_point(position)));
        self.line([self.project(position.xz().into()), Some(at), tip], Stroke::new(1.0, color));
        self.badge(at, Tool::Draw(feature.kind()).icon(), color, feature.name());
    }

    fn feature(&self, id: FeatureId, stroke: Stroke) {
        let features = self.world.features();
        match features.get(id) {
            Some(Feature::Prop(_)) => {
                let Some(corners) = picking::prop_corners(self.world, id) else { return };
                let edges =
                    (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
                edges.for_each(|ends| {
                    self.line(ends.map(|corner| self.view.project(corners[corner])), Stroke { width: 1.0, ..stroke })
                });
            }
            Some(feature) if feature.points().len() == 1 => self.icon(feature, stroke.color),
            // A bridge is above the ground, and a tunnel beneath it.
            Some(Feature::Road(_) | Feature::River(_)) => {
                let place = |station: &Station| Point3::new(station.position[0], station.height, station.position[1]);
                self.line(features.stations(id).map(|station| self.view.project(place(station))), stroke);
            }
            Some(_) => self.outline(&picking::trace(&features, id), false, stroke),
            None => {}
        }
    }

    fn drawing(&self, drawing: &Drawing, next: Option<[f64; 2]>) {
        let stroke = Stroke::new(2.0, theme::ACCENT);
        match drawing.id.filter(|_| !is_outline(drawing.kind)) {
            Some(id) => self.feature(id, stroke),
            None => self.outline(&drawing.points, false, stroke),
        }
        if let (Some(&last), Some(next)) = (drawing.points.last(), next) {
            let closing = drawing.points.first().filter(|_| is_outline(drawing.kind));
            self.outline(
                &[last, next].into_iter().chain(closing.copied()).collect::<Vec<_>>(),
                false,
                Stroke::new(1.2, Color32::WHITE),
            );
            // A road's grade is what its maker must watch, and a river's whether it falls.
            let [from, to] =
                [last, next].map(|point| Drape::new(self.world.bare_terrain(), self.view.pose.position).at(point));
            let run = (to - from).xz().norm();
            let grade = matches!(drawing.kind, Kind::Road | Kind::River)
                .then(|| format!("   {:+.0}°", (to.y - from.y).atan2(run).to_degrees()));
            let text = format!("{run:.0} m{}", grade.unwrap_or_default());
            self.project(next).into_iter().for_each(|at| self.label(at + vec2(16.0, -8.0), Align2::LEFT_BOTTOM, &text));
        }
        drawing.points.iter().filter_map(|&point| self.project(point)).for_each(|at| self.dot(at, 4.5, Color32::WHITE));
    }

    fn selection(&self, editor: &Editor) {
        let bench = &editor.bench;
        bench.selection.iter().take(MOST_MARKS).for_each(|&id| self.feature(id, Stroke::new(2.0, theme::ACCENT)));
        let active = match &bench.gesture {
            Some(Gesture::Dragging(dragging)) => Some(dragging.handle),
            Some(Gesture::Boxing { from, to }) => {
                let rect = Rect::from_two_pos(*from, *to);
                self.painter.rect(
                    rect,
                    0.0,
                    theme::ACCENT.gamma_multiply(0.12),
                    Stroke::new(1.0, theme::ACCENT),
                    StrokeKind::Inside,
                );
                None
            }
            _ => editor.cursor.and_then(|at| bench.handle_at(&self.view, at)),
        };
        for (part, line) in bench.gizmo(&self.view).iter().flat_map(|gizmo| gizmo.parts(&self.view)).rev() {
            self.gizmo_part(part, &line, active == Some(Handle::Gizmo(part)));
        }
        for (handle, _, at) in
            bench.point_handles(&self.view).into_iter().filter(|(_, _, at)| self.view.screen.contains(*at))
        {
            let growth = if active == Some(handle) { 2.0 } else { 0.0 };
            match handle {
                Handle::Point(number) => {
                    self.dot(at, 5.0 + growth, if bench.point == Some(number) { theme::ACCENT } else { Color32::WHITE })
                }
                _ => {
                    self.dot(at, 5.5 + growth, theme::BAR);
                    self.painter.text(
                        at,
                        Align2::CENTER_CENTER,
                        icon::PLUS,
                        FontId::proportional(9.0 + growth),
                        Color32::WHITE,
                    );
                }
            }
        }
    }

    fn gizmo_part(&self, part: Part, line: &[Pos2], is_active: bool) {
        let color = match part {
            _ if is_active => Color32::from_rgb(255, 236, 130),
            Part::East => Color32::from_rgb(250, 90, 90),
            Part::Lift => Color32::from_rgb(130, 220, 90),
            Part::South => Color32::from_rgb(90, 150, 255),
            Part::Move | Part::Turn | Part::Scale => Color32::from_gray(235),
        };
        let edge = Stroke::new(1.0, Color32::from_black_alpha(200));
        match (part, line) {
            (Part::Move, &[at]) => self.dot(at, 6.0, color),
            (Part::Scale, &[at]) => {
                _ = self.painter.rect(
                    Rect::from_center_size(at, vec2(10.0, 10.0)),
                    1.0,
                    color,
                    edge,
                    StrokeKind::Outside,
                )
            }
            (Part::Turn, _) => {
                self.line(line.iter().copied().map(Some), Stroke::new(if is_active { 3.0 } else { 1.5 }, color))
            }
            (_, &[from, to]) => {
                let way = (to - from).normalized();
                self.line([Some(from), Some(to)], Stroke::new(2.5, color));
                let head =
                    vec![to + way * 10.0, to - way * 3.0 - way.rot90() * 5.5, to - way * 3.0 + way.rot90() * 5.5];
                self.painter.add(Shape::convex_polygon(head, color, edge));
            }
            _ => {}
        }
    }

    /// With a bar that gives the scale in the middle of the view.
    fn compass(&self, editor: &Editor) {
        let rect = self.painter.clip_rect();
        let centre = rect.right_top() + vec2(-30.0, 30.0);
        let north = vec2(self.view.pose.yaw.sin() as f32, -self.view.pose.yaw.cos() as f32);
        self.painter.circle_filled(centre, 20.0, theme::BAR.gamma_multiply(0.75));
        let needle = vec![
            centre + north * 18.0,
            centre + north * 9.0 - north.rot90() * 5.0,
            centre + north * 9.0 + north.rot90() * 5.0,
        ];
        self.painter.add(Shape::convex_polygon(needle, theme::ACCENT, Stroke::NONE));
        self.painter.text(centre, Align2::CENTER_CENTER, "N", FontId::proportional(13.0), theme::TEXT);

        let metres_per_point = self.view.metres_per_point(editor.rig.pivot) as f32;
        let metres = round_number(60.0 * metres_per_point);
        let start = rect.left_bottom() + vec2(14.0, -14.0);
        let end = start + vec2(metres / metres_per_point, 0.0);
        self.line(
            [start - vec2(0.0, 5.0), start, end, end - vec2(0.0, 5.0)].map(Some),
            Stroke::new(1.0, Color32::WHITE),
        );
        let text = if metres >= 1000.0 { format!("{} km", metres / 1000.0) } else { format!("{metres} m") };
        self.label(start.lerp(end, 0.5) - vec2(0.0, 3.0), Align2::CENTER_BOTTOM, &text);
    }
}
