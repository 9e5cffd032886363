//! What one walker can stand on and bump into.
//!
//! The feet are a point on the exact surface, which is what keeps the stride even. The body is a
//! capsule that starts a step above them, and is cast against rapier's shapes.

use nalgebra::{Point3, Vector2, Vector3};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::{Contact, Ray, ShapeCastOptions};
use rapier3d::parry::shape::Capsule;

use crate::bodies::body::Tracked;
use crate::convert::{local_pose, narrow, widen};
use crate::fixture::Fixtures;
use crate::landscape::site::Site;
use crate::queries::collider::Collider;
use crate::{Body, BodyId, FixtureId, WalkerSettings};

/// Metres kept between the body and what it meets.
const SKIN: f32 = 0.01;

/// The least downward part of the normal of a ceiling, and of one too flat to push the body aside.
const CEILING: f32 = 0.5;
const FLAT_CEILING: f32 = 0.95;

/// The surface under a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub(crate) height: f64,
    /// Rise per metre along x and z.
    pub(crate) gradient: Vector2<f64>,
    /// Whether it can be stood on.
    pub(crate) is_firm: bool,
    /// The body whose surface it is.
    pub(crate) body: Option<BodyId>,
}

/// How a solid meets the walker.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It stops the body, and cannot be stood on.
    Wall,
    WallAndFloor,
    /// The body passes through it, and the feet use only its firm ground.
    Floor,
}

struct Neighbour<'a> {
    collider: Collider<'a>,
    role: Role,
    fixture: Option<FixtureId>,
    body: Option<BodyId>,
}

pub(crate) struct Surroundings<'a> {
    pub(crate) site: &'a Site,
    pub(crate) settings: &'a WalkerSettings,
    /// The steepest firm ground, as rise per metre.
    pub(crate) max_rise: f64,
    /// Whether the walker has gone down a hole, and is beneath the terrain.
    pub(crate) is_below: bool,
    /// Whatever is within reach. Mostly nothing is.
    solids: Vec<Neighbour<'a>>,
}

/// Metres from the feet to the middles of the body's lower and upper end.
fn body_ends(settings: &WalkerSettings) -> [f64; 2] {
    let top = settings.height - settings.radius;
    [(settings.step_height + settings.radius).min(top), top]
}

fn body_middle(settings: &WalkerSettings) -> f64 {
    let [bottom, top] = body_ends(settings);
    top.midpoint(bottom)
}

impl<'a> Surroundings<'a> {
    pub(crate) fn new(
        site: &'a Site,
        fixtures: &'a Fixtures,
        settings: &'a WalkerSettings,
        max_rise: f64,
        feet: Point3<f64>,
        travel: f64,
    ) -> Self {
        let (reach, local) = (settings.radius + travel + 0.5, narrow(feet - site.origin));
        let mut solids = Vec::new();
        for solid in &site.obstacles {
            let offset = solid.pose.translation - local;
            if offset.x * offset.x + offset.z * offset.z < (solid.reach + reach as f32).powi(2) {
                let collider = Collider::new(solid.pose, &*solid.shape.0);
                let role = match solid.bears_weight {
                    true if collider.encloses(local + Vector::Y * body_middle(settings) as f32) => Role::Floor,
                    true => Role::WallAndFloor,
                    false => Role::Wall,
                };
                solids.push(Neighbour { collider, role, fixture: None, body: None });
            }
        }
        let near = fixtures.near(feet + Vector3::y() * settings.height / 2.0, reach + settings.height / 2.0);
        for (id, fixture) in near.filter(|(_, fixture)| !fixture.is_trigger && fixture.groups.meet(settings.groups)) {
            solids.push(Neighbour {
                collider: fixture.collider(site.origin),
                role: Role::WallAndFloor,
                fixture: Some(id),
                body: None,
            });
        }
        Self { site, settings, max_rise, is_below: false, solids }
    }

    /// Makes these bodies solid too.
    #[inline]
    pub(crate) fn add_bodies(&mut self, bodies: &[(BodyId, &'a Tracked)]) {
        for &(id, Tracked { body, .. }) in bodies {
            let collider = body.shape.collider(local_pose(&body.pose, self.site.origin));
            self.solids.push(Neighbour { collider, role: Role::WallAndFloor, fixture: None, body: Some(id) });
        }
    }

    /// Where the walker is within `margin` metres of a body, measured from the site's origin.
    pub(crate) fn contact_with(&self, other: &Body, feet: Point3<f64>, margin: f64) -> Option<Contact> {
        let (pose, body) = self.body(feet);
        other.shape.collider(local_pose(&other.pose, self.site.origin)).contact(&pose, &body, margin as f32)
    }

    /// Lets the body pass through these fixtures.
    #[inline]
    pub(crate) fn ignore(&mut self, fixtures: &[FixtureId]) {
        for solid in self.solids.iter_mut().filter(|solid| solid.fixture.is_some_and(|id| fixtures.contains(&id))) {
            solid.role = Role::Floor;
        }
    }

    /// The solid fixtures within reach.
    pub(crate) fn fixtures(&self) -> impl Iterator<Item = FixtureId> {
        self.solids.iter().filter_map(|solid| solid.fixture)
    }

    fn fixture(&self, id: FixtureId) -> Option<&Collider<'a>> {
        self.solids.iter().find(|solid| solid.fixture == Some(id)).map(|solid| &solid.collider)
    }

    /// Whether the body is within `margin` metres of a fixture's surface, or inside a convex one.
    pub(crate) fn touches(&self, id: FixtureId, feet: Point3<f64>, margin: f64) -> bool {
        let (pose, body) = self.body(feet);
        self.fixture(id).is_some_and(|fixture| fixture.contact(&pose, &body, margin as f32).is_some())
    }

    /// Whether the middle of the body is inside a mesh.
    pub(crate) fn is_enclosed_by(&self, id: FixtureId, feet: Point3<f64>) -> bool {
        self.fixture(id).is_some_and(|fixture| fixture.encloses(self.body(feet).0.translation))
    }

    /// Whether any of the body is in a fixture.
    pub(crate) fn is_within(&self, id: FixtureId, feet: Point3<f64>) -> bool {
        self.touches(id, feet, 0.0) || self.is_enclosed_by(id, feet)
    }

    fn walls(&self) -> impl Iterator<Item = Collider<'a>> {
        self.solids.iter().filter(|solid| solid.role != Role::Floor).map(|solid| solid.collider)
    }

    /// The highest surface at `at` that feet at height `feet` could be on; `None` over a void.
    #[inline]
    pub(crate) fn footing(&self, at: Vector2<f64>, feet: f64) -> Option<Footing> {
        let mut footing = self.surface(at, feet)?;
        footing.is_firm = footing.is_firm || self.is_small_step(at, footing);
        Some(footing)
    }

    #[inline]
    fn surface(&self, at: Vector2<f64>, feet: f64) -> Option<Footing> {
        let (ground, is_hole) = self.site.ground_at(at.x, at.y);
        let mut best = (!is_hole && !self.is_below).then_some((ground.height, Vector2::from(ground.gradient), None));
        for solid in self.solids.iter().filter(|solid| solid.role != Role::Wall) {
            // Looking from above the step finds ledges that are too high for it.
            let above = if solid.role == Role::Floor { 0.0 } else { self.settings.radius };
            let from = Point3::new(at.x, feet + self.settings.step_height + above, at.y);
            let hit = solid.collider.cast_ray(&Ray::new(narrow(from - self.site.origin), -Vector::Y), 1000.0);
            if let Some(hit) = hit.filter(|hit| hit.time_of_impact > 0.0) {
                let normal = widen(hit.normal);
                let height = from.y - f64::from(hit.time_of_impact);
                let gradient = -normal.xz() / normal.y.max(0.01);
                if solid.role != Role::Floor || gradient.norm() <= self.max_rise {
                    best = best.filter(|best| best.0 >= height).or(Some((height, gradient, solid.body)));
                }
            }
        }
        best.map(|(height, gradient, body)| Footing {
            body,
            height,
            gradient,
            is_firm: gradient.norm_squared() <= self.max_rise * self.max_rise,
        })
    }

    /// Whether steep ground is only a kerb, with firm ground close above and below.
    #[cold]
    fn is_small_step(&self, at: Vector2<f64>, footing: Footing) -> bool {
        const PROBES: u32 = 8;
        let step = self.settings.step_height;
        let stride = footing.gradient.normalize() * (step / self.max_rise / f64::from(PROBES));
        let firm_ground = |sign: f64| {
            let mut probes = (1..=PROBES)
                .map_while(|count| self.surface(at + stride * (sign * f64::from(count)), footing.height + step));
            probes.find(|probe| probe.is_firm)
        };
        firm_ground(1.0).zip(firm_ground(-1.0)).is_some_and(|(top, bottom)| top.height - bottom.height <= step)
    }

    fn body(&self, feet: Point3<f64>) -> (Pose, Capsule) {
        let [bottom, top] = body_ends(self.settings);
        let radius = self.settings.radius;
        let middle = feet + Vector3::y() * body_middle(self.settings) - self.site.origin;
        (Pose::from_translation(narrow(middle)), Capsule::new_y(((top - bottom) / 2.0) as f32, radius as f32))
    }

    /// Whether the body, moving by `way`, could reach ground that the feet do not.
    fn is_by_cliff(&self, feet: Point3<f64>, way: Vector3<f64>) -> bool {
        self.site.is_sheer && !self.is_below && {
            let (at, out) = ((feet + way).xz(), self.settings.radius + f64::from(SKIN));
            let corners = [(out, out), (out, -out), (-out, out), (-out, -out)];
            corners
                .iter()
                .any(|(x, z)| self.site.ground_at(at.x + x, at.y + z).0.height > feet.y + self.settings.step_height)
        }
    }

    /// The share of `way` that the body can go, and the normal of what then stops it.
    #[inline]
    pub(crate) fn cast(&self, feet: Point3<f64>, way: Vector3<f64>) -> Option<(f64, Vector3<f64>)> {
        let cliff = (way.y == 0.0 && self.is_by_cliff(feet, way)).then(|| self.site.collider());
        if self.solids.is_empty() && cliff.is_none() {
            return None;
        }
        let (pose, body) = self.body(feet);
        let options = ShapeCastOptions {
            max_time_of_impact: 1.0,
            target_distance: SKIN,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let cliff = cliff.map(|(pose, shape)| (Collider::new(*pose, &*shape.0), true));
        let hits = self.walls().map(|wall| (wall, false)).chain(cliff).filter_map(|(other, is_ground)| {
            let hit = other.cast_shape(&pose, &body, narrow(way), options)?;
            let normal = -widen(hit.normal1);
            // Ground that can be stood on is the feet's business.
            let is_wall = !is_ground || normal.xz().norm() > normal.y * self.max_rise;
            (is_wall && normal.dot(&way) < 0.0).then_some((f64::from(hit.time_of_impact), normal))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The normal of a ceiling that leaves the body no room here.
    #[inline]
    pub(crate) fn ceiling(&self, feet: Point3<f64>) -> Option<Vector3<f64>> {
        // A slanted one may be entered a little, since the way out of it is level.
        let is_too_low = |contact: &Contact| {
            contact.normal1.y > FLAT_CEILING
                || contact.normal1.y > CEILING && f64::from(-contact.dist) > self.settings.radius / 2.0
        };
        self.walls().find_map(|wall| {
            let (pose, body) = self.body(feet);
            // Within the skin, the edges between a ceiling's triangles would stop a level move.
            Some(-widen(wall.contact_where(&pose, &body, 1.5 * SKIN, is_too_low)?.normal1))
        })
    }

    /// The level move that takes the body out of the solids that it overlaps.
    #[inline]
    pub(crate) fn way_out(&self, feet: Point3<f64>) -> Vector2<f64> {
        let contacts = self.walls().filter_map(|wall| {
            let (pose, body) = self.body(feet);
            wall.contact(&pose, &body, 0.0)
        });
        contacts
            .map(|contact| {
                widen(contact.normal1).xz().try_normalize(1e-3).unwrap_or(Vector2::x()) * f64::from(contact.dist - SKIN)
            })
            .sum()
    }
}
