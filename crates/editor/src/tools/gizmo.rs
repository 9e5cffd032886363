//! The handles that move, lift, turn and scale a selection.

use std::f64::consts::TAU;

use egui::Pos2;
use nalgebra::{Point3, Vector3};
use upland_app::world::features::{Feature, LampKind};

use super::{REACH, rounded};
use crate::brushes::along_segment;
use crate::view::Viewpoint;

/// Points of the screen along an arrow.
const SIZE: f64 = 64.0;

/// In arrows: the radius of the ring, and how far out the handle that scales lies.
const RING: f64 = 1.25;
const SCALER: f64 = 0.62;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// Over the ground.
    Move,
    East,
    South,
    Lift,
    Turn,
    Scale,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gizmo {
    pub(crate) centre: Point3<f64>,
    /// Metres along an arrow.
    size: f64,
    can_lift: bool,
}

impl Gizmo {
    pub(crate) fn new(view: &Viewpoint, centre: Point3<f64>, can_lift: bool) -> Self {
        // Seen from above, the arrow that lifts would be a dot.
        let can_lift = can_lift && view.pose.pitch > -1.4;
        Self { centre, size: SIZE * view.metres_per_point(centre), can_lift }
    }

    /// Each part as a line on the screen, in the order in which they are grabbed.
    pub(crate) fn parts(&self, view: &Viewpoint) -> Vec<(Part, Vec<Pos2>)> {
        let line = |offsets: &[Vector3<f64>]| {
            offsets.iter().filter_map(|offset| view.project(self.centre + offset * self.size)).collect::<Vec<_>>()
        };
        let arrow = |axis: Vector3<f64>| line(&[axis * 0.2, axis]);
        let ring = (0..=48).map(|step| (f64::from(step) / 48.0 * TAU).sin_cos());
        let ring: Vec<_> = ring.map(|(sine, cosine)| Vector3::new(cosine, 0.0, sine) * RING).collect();
        let mut parts = vec![
            (Part::Move, line(&[Vector3::zeros()])),
            (Part::Scale, line(&[Vector3::new(SCALER, 0.0, SCALER)])),
            (Part::East, arrow(Vector3::x())),
            (Part::South, arrow(Vector3::z())),
            (Part::Lift, arrow(Vector3::y())),
            (Part::Turn, line(&ring)),
        ];
        parts.retain(|(part, line)| !line.is_empty() && (self.can_lift || *part != Part::Lift));
        parts
    }

    pub(crate) fn part_at(&self, view: &Viewpoint, at: Pos2) -> Option<Part> {
        let plain = |point: Pos2| [point.x, point.y].map(f64::from);
        let is_near = |line: &[Pos2]| {
            let mut segments = line.iter().zip(line.iter().skip(1).chain(line.last()));
            segments.any(|(&from, &to)| along_segment(plain(at), plain(from), plain(to)).1 < REACH.into())
        };
        self.parts(view).into_iter().find(|(_, line)| is_near(line)).map(|(part, _)| part)
    }

    /// What dragging a part has done. If it `snaps`, that is in whole metres, 15 degrees and tenths.
    pub(super) fn transform(
        &self,
        part: Part,
        view: &Viewpoint,
        [from, to]: [Pos2; 2],
        snaps: bool,
    ) -> Option<Transform> {
        let snap = |value: f64, step: f64| if snaps { (value / step).round() * step } else { value };
        let offset = |at: Pos2| Some((view.on_level(at, self.centre.y)? - self.centre).xz());
        let mut transform = Transform::about([self.centre.x, self.centre.z]);
        match part {
            Part::Move => transform.shift = (offset(to)? - offset(from)?).map(|metres| snap(metres, 1.0)).into(),
            Part::East => transform.shift[0] = snap((offset(to)? - offset(from)?).x, 1.0),
            Part::South => transform.shift[1] = snap((offset(to)? - offset(from)?).y, 1.0),
            Part::Lift => transform.lift = snap(f64::from(from.y - to.y) * view.metres_per_point(self.centre), 1.0),
            Part::Turn => {
                let [from, to] = [offset(from)?, offset(to)?];
                transform.turn = snap(to.perp(&from).atan2(to.dot(&from)).to_degrees().round(), 15.0);
            }
            Part::Scale => {
                let centre = view.project(self.centre)?;
                transform.scale = snap((to.distance(centre) / from.distance(centre).max(1.0)).into(), 0.1).max(0.05);
            }
        }
        Some(transform)
    }
}

/// A scaling and a turn about a centre, and then a move. Lengths are metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub(crate) centre: [f64; 2],
    pub(crate) scale: f64,
    /// Degrees to the left.
    pub(crate) turn: f64,
    pub(crate) shift: [f64; 2],
    pub(crate) lift: f64,
}

impl Transform {
    /// One that changes nothing.
    pub(crate) fn about(centre: [f64; 2]) -> Self {
        Self { centre, scale: 1.0, turn: 0.0, shift: [0.0; 2], lift: 0.0 }
    }

    pub(crate) fn point(&self, point: [f64; 2]) -> [f64; 2] {
        let [east, south] = [0, 1].map(|axis| (point[axis] - self.centre[axis]) * self.scale);
        let (sine, cosine) = self.turn.to_radians().sin_cos();
        let turned = [east * cosine + south * sine, south * cosine - east * sine];
        let moved = [0, 1].map(|axis| self.centre[axis] + turned[axis] + self.shift[axis]);
        // What has not moved keeps every digit that it was given.
        [0, 1].map(|axis| if (moved[axis] - point[axis]).abs() < 1e-6 { point[axis] } else { rounded(moved[axis]) })
    }

    pub(crate) fn feature(&self, feature: &Feature) -> Feature {
        let mut feature = feature.clone();
        feature.points_mut().iter_mut().for_each(|point| *point = self.point(*point));
        let turned = |yaw: f64| {
            if self.turn == 0.0 { yaw } else { rounded((yaw + self.turn + 180.0).rem_euclid(360.0) - 180.0) }
        };
        let lifted = |lift: f64| if self.lift == 0.0 { lift } else { rounded(lift + self.lift) };
        match &mut feature {
            Feature::Prop(prop) => {
                prop.yaw = turned(prop.yaw);
                prop.lift = lifted(prop.lift);
                if self.scale != 1.0 {
                    prop.scale = (prop.scale * self.scale * 1e4).round().max(1.0) / 1e4;
                }
            }
            Feature::Lamp(lamp) => {
                lamp.lift = lifted(lamp.lift);
                lamp.yaw = if lamp.kind == LampKind::Spot { turned(lamp.yaw) } else { lamp.yaw };
            }
            Feature::SoundSource(sound) => sound.lift = lifted(sound.lift),
            Feature::Emitter(emitter) => {
                emitter.lift = lifted(emitter.lift);
                if self.scale != 1.0 {
                    emitter.scale = rounded(emitter.scale * self.scale).clamp(0.05, 50.0);
                }
            }
            Feature::Marker(marker) => marker.yaw = turned(marker.yaw),
            Feature::Lake(lake) => lake.islands.iter_mut().flatten().for_each(|point| *point = self.point(*point)),
            _ => {}
        }
        feature
    }
}
