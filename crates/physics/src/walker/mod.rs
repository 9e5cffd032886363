//! A person on foot.

pub(crate) mod controls;
mod escape;
pub(crate) mod neighbours;
mod riding;
pub(crate) mod stored;
mod surroundings;

use std::sync::Arc;

use nalgebra::{Point3, Vector2, Vector3};
use upland_heightfield::WaterSurface;

use self::escape::Escape;
use self::neighbours::Neighbours;
use self::riding::Encounter;
use crate::error::require_finite;
use crate::fixture::Fixtures;
use crate::landscape::site::{Site, SiteKey, Sites};
use crate::physics::GRAVITY;
use crate::walker::surroundings::{Footing, Surroundings};
use crate::{BodyId, Controls, Error, WalkerSettings};

/// How many times its running speed a walker gains or loses in a second: on foot, and in air or water.
const GRIP: f64 = 7.0;
const DRIFT: f64 = 1.2;

/// Metres a second.
const FASTEST_FALL: f64 = 55.0;
const FASTEST_ESCAPE: f64 = 6.0;

/// Metres. Longer moves are made in parts, so that no cliff is jumped over.
const LONGEST_MOVE: f64 = 0.25;

/// Metres down a hole after which the walker is put back where it last stood.
const LOST: f64 = 100.0;

/// A swimmer's feet hang this share of its height under the surface, and it keeps this share of its speed.
const DRAUGHT: f64 = 0.75;
const SWIMMING_SPEED: f64 = 0.5;

crate::arena::id_type! {
    /// Names a walker.
    WalkerId
}

/// A person on foot. It walks, runs, jumps, wades and swims; slides along trunks and off steep
/// ground; steps over small things; and stays on the map. It shoves light bodies aside, and
/// stands and rides on others. It passes through other walkers, unless [both block](WalkerSettings::blocks_walkers).
///
/// No fixture holds it for good. It walks out through a mesh that it is put inside, or that is put
/// round it, and through whatever leaves it less than four times its radius to move in. A larger
/// room or yard whose walls face it does hold it.
pub struct Walker {
    /// What it does in each step.
    pub controls: Controls,
    settings: WalkerSettings,
    max_rise: f64,
    position: Point3<f64>,
    velocity: Vector3<f64>,
    support: Support,
    is_below: bool,
    /// Two places where it stood on the terrain, a while apart; the older is well clear of any hole.
    havens: [Point3<f64>; 2],
    escape: Escape,
    standing_on: Option<BodyId>,
    /// What it stood on in the step before, while the two differ.
    rode_on: Option<BodyId>,
    /// The velocity that it has from a body.
    carried: Vector3<f64>,
    pub(crate) encounters: Vec<Encounter>,
    pub(crate) site: Option<Arc<Site>>,
    pub(crate) vehicle: Option<BodyId>,
}

#[derive(Clone, Copy, Debug)]
enum Support {
    Air,
    Water,
    Firm(Vector2<f64>),
    Steep(Vector2<f64>),
    /// Caught between steep faces.
    Wedged,
}

impl Walker {
    pub(crate) fn new(position: Point3<f64>, settings: WalkerSettings) -> Self {
        // Ground at exactly the limit counts as firm, whatever the rounding.
        let (controls, max_rise) = (Controls::default(), libm::tan(settings.max_slope) + 1e-4);
        let (velocity, support) = (Vector3::zeros(), Support::Firm(Vector2::zeros()));
        Self {
            controls,
            settings,
            max_rise,
            position,
            velocity,
            support,
            is_below: false,
            havens: [position; 2],
            escape: Escape::new(position),
            standing_on: None,
            rode_on: None,
            carried: Vector3::zeros(),
            encounters: Vec::new(),
            site: None,
            vehicle: None,
        }
    }

    /// Its size and abilities.
    pub fn settings(&self) -> &WalkerSettings {
        &self.settings
    }

    /// Changes them, unless any is out of range.
    pub fn set_settings(&mut self, settings: WalkerSettings) -> Result<(), Error> {
        settings.check()?;
        (self.settings, self.max_rise) = (settings, Self::new(self.position, settings).max_rise);
        Ok(())
    }

    /// Where its feet are.
    pub fn position(&self) -> Point3<f64> {
        self.position
    }

    /// Metres a second, without what it is [carried](Self::carried_velocity) by.
    pub fn velocity(&self) -> Vector3<f64> {
        self.velocity
    }

    /// Whether it stands on something, and could jump.
    pub fn is_grounded(&self) -> bool {
        matches!(self.support, Support::Firm(_) | Support::Wedged)
    }

    /// Whether it floats.
    pub fn is_swimming(&self) -> bool {
        matches!(self.support, Support::Water)
    }

    /// Puts its feet here, at rest. The next step brings it onto the map, and up from under the ground.
    pub fn teleport(&mut self, position: Point3<f64>) -> Result<(), Error> {
        require_finite("a position", &position.coords)?;
        (self.position, self.velocity, self.support, self.is_below) = (position, Vector3::zeros(), Support::Air, false);
        self.escape = Escape::new(position);
        self.standing_on = None;
        self.rode_on = None;
        self.carried = Vector3::zeros();
        self.vehicle = None;
        Ok(())
    }

    /// The vehicle that it [is in](crate::Physics::get_in), if any.
    pub fn vehicle(&self) -> Option<BodyId> {
        self.vehicle
    }

    pub(crate) fn ride(&mut self, position: Point3<f64>, velocity: Vector3<f64>) {
        self.position = position;
        self.velocity = velocity;
        self.support = Support::Air;
        self.is_below = false;
        self.site = None;
        self.standing_on = None;
        self.carried = Vector3::zeros();
        self.encounters.clear();
    }

    pub(crate) fn site_key(&self, sites: &Sites, seconds_ahead: f64) -> SiteKey {
        sites.key_at(
            self.position + (self.velocity + self.carried) * seconds_ahead,
            self.settings.radius + self.settings.step_height / self.max_rise + 1.0,
        )
    }

    pub(crate) fn step(
        &mut self,
        sites: &Sites,
        fixtures: &Fixtures,
        neighbours: &Neighbours,
        water: Option<WaterSurface>,
        seconds: f64,
    ) -> Result<(), Error> {
        self.advance(sites, fixtures, neighbours, water, seconds)?;
        self.press_on(neighbours, fixtures, seconds);
        self.free_if_wedged(sites, fixtures, water, seconds)
    }

    fn advance(
        &mut self,
        sites: &Sites,
        fixtures: &Fixtures,
        neighbours: &Neighbours,
        water: Option<WaterSurface>,
        seconds: f64,
    ) -> Result<(), Error> {
        self.standing_on = None;
        let depth = water.map_or(0.0, |water| (water.level - self.position.y) / (DRAUGHT * self.settings.height));
        let current = water.filter(|_| self.is_swimming()).map_or([0.0; 2], |water| water.flow);
        self.steer(1.0 - (1.0 - SWIMMING_SPEED) * depth.clamp(0.0, 1.0), current.into(), seconds);
        let parts = (self.velocity.xz().norm() * seconds / LONGEST_MOVE) as u32 + 1;
        let (extent, mut held) = (sites.terrain.layout().extent(), self.site.take());
        for _ in 0..parts {
            let (seconds, settings) = (seconds / f64::from(parts), self.settings);
            self.stay_within(extent);
            sites.refresh(&mut held, self.site_key(sites, 0.0))?;
            let Some(site) = held.as_deref() else { break };
            self.come_up(site);
            let mut around = Surroundings::new(
                site,
                fixtures,
                &settings,
                self.max_rise,
                self.position,
                self.velocity.abs().sum() * seconds,
            );
            around.is_below = self.is_below;
            self.escape.update(&around, fixtures, self.position);
            around.ignore(&self.escape.ignored);
            around.add_bodies(&neighbours.bodies);
            let footing = self.move_across(&around, neighbours, extent, seconds);
            self.move_up_or_down(&around, footing, water, seconds);
            let is_borne = !matches!(self.support, Support::Air | Support::Water);
            self.standing_on = footing.and_then(|footing| footing.body).filter(|_| is_borne);
        }
        self.site = held;
        Ok(())
    }

    /// Sets the velocity for this step. On firm ground it is the speed along the surface.
    fn steer(&mut self, pace: f64, current: Vector2<f64>, seconds: f64) {
        let WalkerSettings { walk_speed, run_speed, jump_height, .. } = self.settings;
        let mut wish = self.controls.direction() * (pace * if self.controls.run { run_speed } else { walk_speed });
        wish += current;
        let (mut level, mut rate) = (self.velocity.xz(), if self.is_grounded() { GRIP } else { DRIFT });
        if let Support::Steep(gradient) = self.support {
            // Gravity rules along the fall line. The walker steers only across it.
            let (uphill, rise) = (gradient.normalize(), gradient.norm());
            let falling = (level.dot(&uphill).min(0.0) - GRAVITY * rise / (1.0 + rise * rise) * seconds)
                .max(-FASTEST_FALL / rise.max(1.0));
            (level, wish) = (
                level + uphill * (falling - level.dot(&uphill)),
                wish + uphill * (falling.min(wish.dot(&uphill)) - wish.dot(&uphill)),
            );
            rate = DRIFT * 2.0;
        }
        level += (wish - level).cap_magnitude(rate * run_speed.max(walk_speed).max(1.0) * seconds);
        (self.velocity.x, self.velocity.z) = (level.x, level.y);
        if self.controls.jump && self.is_grounded() && jump_height > 0.0 {
            (self.velocity.y, self.support) = ((2.0 * GRAVITY * jump_height).sqrt(), Support::Air);
        }
    }

    fn stay_within(&mut self, extent: [f64; 2]) {
        let inside = self.within(self.position.xz().coords, extent);
        (self.position.x, self.position.z) = (inside.x, inside.y);
    }

    #[inline]
    fn within(&self, at: Vector2<f64>, extent: [f64; 2]) -> Vector2<f64> {
        at.zip_map(&extent.into(), |at, extent: f64| {
            at.clamp(self.settings.radius.min(extent / 2.0), (extent - self.settings.radius).max(extent / 2.0))
        })
    }

    /// Brings the walker up from under the terrain, unless it went there through a hole.
    fn come_up(&mut self, site: &Site) {
        let (ground, is_hole) = site.ground_at(self.position.x, self.position.z);
        let depth = ground.height - self.position.y;
        self.is_below = (self.is_below || is_hole) && depth > self.settings.step_height;
        if self.is_below && depth > LOST && self.velocity.y < -FASTEST_FALL / 2.0 {
            (self.position, self.velocity, self.is_below) = (self.havens[0], Vector3::zeros(), false);
        } else if !self.is_below && !is_hole && depth > 0.0 {
            self.position.y = ground.height;
        }
        if self.is_grounded() && !self.is_below && !is_hole && (self.position - self.havens[1]).norm_squared() > 1.0 {
            self.havens = [self.havens[1], self.position];
        }
    }

    /// Returns the footing at the new place.
    fn move_across(
        &mut self,
        around: &Surroundings,
        neighbours: &Neighbours,
        extent: [f64; 2],
        seconds: f64,
    ) -> Option<Footing> {
        let mut way = self.velocity.xz() * seconds;
        if let Support::Firm(gradient) = self.support {
            let climb = gradient.dot(&way).abs().min(self.max_rise * way.norm());
            way /= (1.0 + climb * climb / way.norm_squared().max(1e-30)).sqrt();
        }
        let way_out = around.way_out(self.position);
        if way_out.norm() > self.settings.radius / 2.0 {
            self.escape.note_overlap();
        }
        way += way_out.cap_magnitude(FASTEST_ESCAPE * seconds);
        if !neighbours.boundaries.is_empty() {
            way = self.past_walkers(&neighbours.boundaries, way, seconds);
        }
        let start = self.position.xz().coords;
        let mut way = self.past_solids(around, way);
        for _ in 0..3 {
            let target = self.within(start + way, extent);
            let footing = around.footing(target, self.position.y);
            let wall = |footing| self.wall(footing, way).or_else(|| self.low_ceiling(around, target, footing, way));
            let Some(wall) = footing.and_then(wall) else {
                (self.position.x, self.position.z) = (target.x, target.y);
                return footing;
            };
            let along = self.deflect(way, wall);
            way = self.past_solids(around, along);
        }
        (self.velocity.x, self.velocity.z) = (0.0, 0.0);
        around.footing(start, self.position.y)
    }

    /// The level normal of ground that is too steep or too high to move onto.
    #[inline]
    fn wall(&self, footing: Footing, way: Vector2<f64>) -> Option<Vector2<f64>> {
        let rise = footing.height - self.position.y;
        if !footing.is_firm && rise > 1e-6 {
            return footing.gradient.try_normalize(0.0).map(|uphill| -uphill);
        }
        (rise > self.settings.step_height + self.max_rise * way.norm())
            .then(|| way.try_normalize(0.0).map(|ahead| -ahead))
            .flatten()
    }

    /// The level normal that leads back to headroom, if rising onto `footing` would lift the body into a ceiling.
    #[inline]
    fn low_ceiling(
        &self,
        around: &Surroundings,
        at: Vector2<f64>,
        footing: Footing,
        way: Vector2<f64>,
    ) -> Option<Vector2<f64>> {
        if footing.height <= self.position.y + 1e-6 {
            return None;
        }
        let normal = around.ceiling(Point3::new(at.x, footing.height, at.y))?;
        let widening = -normal.xz() / normal.y - footing.gradient;
        widening.try_normalize(1e-3).filter(|widening| widening.dot(&way) < 0.0).or((-way).try_normalize(0.0))
    }

    /// What is left of `way` along a wall. The velocity loses its part into the wall too.
    fn deflect(&mut self, way: Vector2<f64>, normal: Vector2<f64>) -> Vector2<f64> {
        let into = self.velocity.xz().dot(&normal).min(0.0);
        self.velocity -= Vector3::new(normal.x, 0.0, normal.y) * into;
        // A hair's breadth outwards keeps the next test from meeting the same wall.
        way - normal * (way.dot(&normal).min(0.0) * 1.001)
    }

    /// How far the body gets along `way`, sliding along what it meets.
    #[inline]
    fn past_solids(&mut self, around: &Surroundings, mut way: Vector2<f64>) -> Vector2<f64> {
        let (level, mut gone) = (|way: Vector2<f64>| Vector3::new(way.x, 0.0, way.y), Vector2::zeros());
        for _ in 0..3 {
            let hit =
                (way.norm_squared() > 1e-12).then(|| around.cast(self.position + level(gone), level(way))).flatten();
            let Some((share, normal)) = hit else { return gone + way };
            let Some(normal) = normal.xz().try_normalize(1e-3) else { return gone + way * share };
            gone += way * share;
            way = self.deflect(way * (1.0 - share), normal);
        }
        gone
    }

    fn move_up_or_down(
        &mut self,
        around: &Surroundings,
        footing: Option<Footing>,
        water: Option<WaterSurface>,
        seconds: f64,
    ) {
        let (before, mut rise) = (self.position.y, (self.velocity.y - GRAVITY * seconds / 2.0) * seconds);
        self.velocity.y = (self.velocity.y - GRAVITY * seconds).max(-FASTEST_FALL);
        if let Some((share, _)) = (rise > 0.0)
            .then(|| around.cast(self.position, Vector3::y() * rise))
            .flatten()
            .filter(|(_, normal)| normal.y < -0.5)
        {
            (rise, self.velocity.y) = (rise * share, 0.0);
        }
        // Feet stay on ground that falls away no faster than it could be walked down.
        let travel = self.velocity.xz().norm() * seconds;
        let cling = |footing: &Footing| match self.support {
            Support::Firm(_) | Support::Wedged if footing.is_firm => self.settings.step_height + self.max_rise * travel,
            Support::Steep(gradient) => gradient.norm() * travel + 0.01,
            _ => 0.0,
        };
        let afloat = water
            .map(|water| water.level - DRAUGHT * self.settings.height)
            .filter(|&afloat| footing.is_none_or(|footing| footing.height < afloat));
        (self.position.y, self.support) = match (afloat.filter(|&afloat| before + rise <= afloat), footing) {
            // A diver bobs up.
            (Some(afloat), _) => (afloat.min(before + (1.0 + 4.0 * (afloat - before).abs()) * seconds), Support::Water),
            (None, Some(footing))
                if footing.height >= before + rise || footing.height >= before - cling(&footing) && rise <= 0.0 =>
            {
                let support = match self.support {
                    _ if footing.is_firm => Support::Firm(footing.gradient),
                    Support::Steep(_) | Support::Wedged if footing.height > before - 1e-5 => Support::Wedged,
                    _ => Support::Steep(footing.gradient),
                };
                (footing.height, support)
            }
            _ => (before + rise, Support::Air),
        };
        if !matches!(self.support, Support::Air) {
            self.velocity.y = if let Support::Steep(gradient) = self.support {
                gradient.dot(&self.velocity.xz()).min(0.0)
            } else {
                0.0
            };
        }
    }
}

impl std::fmt::Debug for Walker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Walker")
            .field("position", &self.position)
            .field("velocity", &self.velocity)
            .field("support", &self.support)
            .finish_non_exhaustive()
    }
}
