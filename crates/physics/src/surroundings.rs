//! What one walker can stand on and bump into.
//!
//! The feet are a point on the exact surface, which is what keeps the stride even. The body is a
//! capsule that starts a step above them, and is cast against rapier's shapes.

use nalgebra::{Point3, Vector2, Vector3};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};
use rapier3d::parry::shape::{Capsule, Shape};

use crate::WalkerSettings;
use crate::convert::{local_pose, narrow, widen};
use crate::fixture::Fixtures;
use crate::site::Site;
use crate::sweep::sweep;

/// Metres kept between the body and what it meets.
const SKIN: f32 = 0.01;

/// The surface under a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub(crate) height: f64,
    /// Rise per metre along x and z.
    pub(crate) gradient: Vector2<f64>,
    /// Whether it can be stood on.
    pub(crate) is_firm: bool,
}

pub(crate) struct Surroundings<'a> {
    pub(crate) site: &'a Site,
    pub(crate) settings: &'a WalkerSettings,
    /// The steepest firm ground, as rise per metre.
    pub(crate) max_rise: f64,
    /// Whether the walker has gone down a hole, and is beneath the terrain.
    pub(crate) is_below: bool,
    /// Whatever is within reach, and whether it bears weight. Mostly nothing is.
    solids: Vec<(Pose, &'a dyn Shape, bool)>,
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
                solids.push((solid.pose, &*solid.shape.0, solid.bears_weight));
            }
        }
        let near = fixtures.near(feet + Vector3::y() * settings.height / 2.0, reach + settings.height / 2.0);
        near.filter(|(_, fixture)| !fixture.is_trigger)
            .for_each(|(_, fixture)| solids.push((local_pose(&fixture.pose, site.origin), &*fixture.shape.0.0, true)));
        Self { site, settings, max_rise, is_below: false, solids }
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
        let mut best = (!is_hole && !self.is_below).then_some((ground.height, Vector2::from(ground.gradient)));
        for (pose, shape, _) in self.solids.iter().filter(|(_, _, bears_weight)| *bears_weight) {
            let from = Point3::new(at.x, feet + self.settings.step_height + self.settings.radius, at.y);
            let hit = shape.cast_ray_and_get_normal(
                pose,
                &Ray::new(narrow(from - self.site.origin), -Vector::Y),
                1000.0,
                true,
            );
            if let Some(hit) = hit.filter(|hit| hit.time_of_impact > 0.0) {
                let (height, normal) = (from.y - f64::from(hit.time_of_impact), widen(hit.normal));
                best = best.filter(|best| best.0 >= height).or(Some((height, -normal.xz() / normal.y.max(0.01))));
            }
        }
        best.map(|(height, gradient)| Footing {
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
        let WalkerSettings { height, radius, step_height, .. } = *self.settings;
        let (top, bottom) = (height - radius, (step_height + radius).min(height - radius));
        let middle = feet + Vector3::y() * top.midpoint(bottom) - self.site.origin;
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
        let shapes = self
            .solids
            .iter()
            .map(|&(pose, shape, _)| (pose, shape, false))
            .chain(cliff.map(|(pose, shape)| (*pose, &*shape.0, true)));
        let hits = shapes.filter_map(|(other_pose, other, is_ground)| {
            let hit = sweep((&pose, &body), narrow(way), (&other_pose, other), options)?;
            let normal = -widen(hit.normal1);
            // Ground that can be stood on is the feet's business.
            let is_wall = !is_ground || normal.xz().norm() > normal.y * self.max_rise;
            (is_wall && normal.dot(&way) < 0.0).then_some((f64::from(hit.time_of_impact), normal))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The level move that takes the body out of the solids that it overlaps.
    #[inline]
    pub(crate) fn way_out(&self, feet: Point3<f64>) -> Vector2<f64> {
        let contacts = self.solids.iter().filter_map(|(other_pose, other, _)| {
            let (pose, body) = self.body(feet);
            query::contact(&pose, &body, other_pose, *other, 0.0).ok()?
        });
        contacts
            .map(|contact| {
                widen(contact.normal1).xz().try_normalize(1e-3).unwrap_or(Vector2::x()) * f64::from(contact.dist - SKIN)
            })
            .sum()
    }
}
