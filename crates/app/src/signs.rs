//! What a real place says on screen: its names, its trails and its credits.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};
use upland_world::{Label, Trail, World};

use crate::interface::{ACCENT, BACKING, COMPASS_BOTTOM, COMPASS_SCALE, COMPASS_SWEEP, INK};
use crate::{Interface, Pose};

/// Metres from which a label of rank 1 shows on the compass. Each rank doubles it.
const LEAST_RANGE: f64 = 400.0;

/// Metres within which the viewer is at a place, and no way leads to it.
const ARRIVED: f64 = 40.0;

/// Names under the compass at once.
const MOST_ON_COMPASS: usize = 4;

/// Metres along a trail to the point that the compass leads to.
const TRAIL_LEAD: f64 = 25.0;

const TRAIL_COLOR: Color32 = Color32::from_rgb(214, 40, 96);

/// A world's names and trails, gathered once for [`Interface::signs`].
#[derive(Clone, Debug)]
pub struct Signs {
    labels: Vec<Label>,
    trails: Vec<Trail>,
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn spoken(metres: f64) -> String {
    if metres < 950.0 {
        format!("{:.0} m", (metres / 10.0).round() * 10.0)
    } else {
        format!("{:.1} km", metres / 1000.0)
    }
}

/// Text with a rim, unless it would cover any that is `taken`. Returns whether it was drawn.
fn legend(
    painter: &Painter,
    at: Pos2,
    text: String,
    size: f32,
    [ink, rim]: [Color32; 2],
    taken: &mut Vec<Rect>,
) -> bool {
    let galley = painter.layout_no_wrap(text, FontId::proportional(size), Color32::PLACEHOLDER);
    let mut rect = Align2::CENTER_TOP.anchor_size(at, galley.size());
    let room = painter.clip_rect().shrink(2.0);
    rect = rect.translate((room.min - rect.min).max(vec2(0.0, 0.0)) + (room.max - rect.max).min(vec2(0.0, 0.0)));
    if taken.iter().any(|other| other.expand(3.0).intersects(rect)) {
        return false;
    }
    for offset in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
        painter.galley(rect.min + offset, galley.clone(), rim);
    }
    painter.galley(rect.min, galley, ink);
    taken.push(rect);
    true
}

impl Signs {
    /// Those that it has now.
    pub fn of(world: &World) -> Self {
        Self { labels: world.labels(), trails: world.trails() }
    }

    /// On a map, on which `place` finds each `[x, z]`. Greater names crowd out lesser ones.
    pub(crate) fn paint_on_map(&self, painter: &Painter, place: impl Fn([f64; 2]) -> Pos2) {
        /// Names that are tried, of which few fit.
        const MOST: usize = 400;
        for trail in &self.trails {
            painter.line(trail.points.iter().copied().map(&place).collect(), Stroke::new(2.5, TRAIL_COLOR));
        }
        let mut taken = Vec::new();
        let colors = [Color32::from_gray(24), Color32::from_white_alpha(150)];
        for label in self.labels.iter().filter(|label| painter.clip_rect().contains(place(label.position))).take(MOST) {
            let at = place(label.position);
            let size = 9.0 + label.rank.clamp(1.0, 6.0) as f32;
            if legend(painter, at + vec2(0.0, 2.0), label.name.clone(), size, colors, &mut taken) {
                painter.circle(at, 2.0, colors[0], Stroke::new(1.0, colors[1]));
            }
        }
    }
}

impl Interface<'_> {
    /// Under the [compass](Self::compass): the names of places ahead, and the way along the nearest trail.
    pub fn signs(&mut self, signs: &Signs, pose: Pose) {
        let painter = self.egui().layer_painter(egui::LayerId::background());
        let middle = self.egui().content_rect().center().x;
        let here = [pose.position.x, pose.position.z];
        // Degrees to the right.
        let offset = |[x, z]: [f64; 2]| {
            ((pose.yaw - (here[0] - x).atan2(here[1] - z)).to_degrees() as f32 + 180.0).rem_euclid(360.0) - 180.0
        };
        let mut taken = Vec::new();
        let mut post = |offset: f32, text: String, color: Color32| {
            let at = pos2(middle + offset.clamp(-COMPASS_SWEEP, COMPASS_SWEEP) * COMPASS_SCALE, COMPASS_BOTTOM);
            let is_drawn = legend(&painter, at + vec2(0.0, 6.0), text, 13.0, [color, BACKING], &mut taken);
            is_drawn.then(|| painter.circle(at, 3.0, color, Stroke::new(1.0, BACKING))).is_some()
        };

        let goals = signs.trails.iter().map(|trail| (trail, trail.ahead(here, TRAIL_LEAD)));
        if let Some((trail, (goal, beyond))) =
            goals.min_by(|a, b| distance(here, a.1.0).total_cmp(&distance(here, b.1.0)))
        {
            post(offset(goal), format!("{}: {}", trail.name, spoken(beyond + distance(here, goal))), ACCENT);
        }
        let remoteness = |label: &Label| distance(here, label.position) / (LEAST_RANGE * (label.rank - 1.0).exp2());
        let mut near: Vec<&Label> = signs.labels.iter().filter(|label| remoteness(label) < 1.0).collect();
        near.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
        let mut shown = 0;
        for label in near {
            let metres = distance(here, label.position);
            if shown < MOST_ON_COMPASS && metres < ARRIVED {
                shown += usize::from(post(0.0, label.name.clone(), INK));
            } else if shown < MOST_ON_COMPASS && offset(label.position).abs() < COMPASS_SWEEP {
                shown += usize::from(post(offset(label.position), format!("{}  {}", label.name, spoken(metres)), INK));
            }
        }
    }

    /// In the bottom right corner. Licences such as OpenStreetMap's ask for it.
    pub(crate) fn credits(&mut self, world: &World) {
        let credits = world.credits().join("; ");
        if !credits.is_empty() {
            let painter =
                self.egui().layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::new("credits")));
            let corner = self.egui().content_rect().max;
            legend(
                &painter.with_clip_rect(self.egui().content_rect()),
                corner,
                credits,
                12.0,
                [INK, BACKING],
                &mut Vec::new(),
            );
        }
    }
}
