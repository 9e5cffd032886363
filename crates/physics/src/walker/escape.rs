//! How a walker leaves a fixture that has caught it.
//!
//! It may be put inside one, have one put round it, or drop into a crevice between two. Such a
//! fixture stops being solid for that walker until it has walked clear. Nothing moves it, so no free
//! place has to be found, and a walker that is not caught moves as if none of this existed.

use nalgebra::Point3;
use upland_heightfield::WaterSurface;

use super::Walker;
use super::neighbours::Neighbours;
use crate::fixture::Fixtures;
use crate::landscape::site::{Site, Sites};
use crate::walker::surroundings::Surroundings;
use crate::{Controls, Error, FixtureId};

/// Seconds of pushing without going a radius, after which the ways out are tried.
const PATIENCE: f64 = 0.25;

/// Seconds until they are tried again in the same place, if there was one.
const RETRY_INTERVAL: f64 = 2.0;

/// A walker that cannot go this many times its radius in any direction is wedged.
const LEEWAY: f64 = 4.0;

/// Each way out is tried at this many radii a second, for this many steps of this many seconds.
const TRIAL_SPEED: f64 = 13.0;
const TRIAL_STEPS: u32 = 45;
const TRIAL_STEP: f64 = 1.0 / 60.0;

#[derive(Clone)]
pub(super) struct Escape {
    /// The fixtures that the walker passes through.
    pub(super) ignored: Vec<FixtureId>,
    /// Where it was when it last came to ignore one.
    pub(super) caught_at: Point3<f64>,
    /// Fixtures up to this revision have been checked for enclosing it.
    pub(super) checked: u64,
    /// Where it last made progress, and the seconds for which it has pushed since.
    pub(super) stalled_at: Point3<f64>,
    pub(super) stalled_for: f64,
}

impl Escape {
    pub(super) fn new(position: Point3<f64>) -> Self {
        Self { ignored: Vec::new(), caught_at: position, checked: 0, stalled_at: position, stalled_for: 0.0 }
    }

    /// Has every fixture checked again, since the walker may have been pushed through a wall.
    pub(super) fn note_overlap(&mut self) {
        self.checked = 0;
    }

    /// Starts to ignore fixtures that have come to enclose the walker, and ceases to ignore those it has left.
    #[inline]
    pub(super) fn update(&mut self, around: &Surroundings, fixtures: &Fixtures, feet: Point3<f64>) {
        if !self.ignored.is_empty() && (feet - self.caught_at).norm() > around.settings.radius {
            self.ignored.retain(|&id| around.is_within(id, feet));
        }
        let checked = std::mem::replace(&mut self.checked, fixtures.revision);
        if checked != fixtures.revision {
            let unchecked = around.fixtures().filter(|&id| fixtures.all[id].revision > checked);
            self.ignore(unchecked.filter(|&id| around.is_enclosed_by(id, feet)), feet);
        }
    }

    fn ignore(&mut self, fixtures: impl Iterator<Item = FixtureId>, feet: Point3<f64>) {
        for id in fixtures {
            self.caught_at = feet;
            if !self.ignored.contains(&id) {
                self.ignored.push(id);
            }
        }
    }

    /// Whether it is time to try the ways out.
    fn is_stalled(&mut self, feet: Point3<f64>, radius: f64, seconds_pushed: f64) -> bool {
        if (feet - self.stalled_at).xz().norm_squared() > radius * radius {
            self.stalled_at = feet;
            self.stalled_for = 0.0;
        }
        self.stalled_for += seconds_pushed;
        self.stalled_for > PATIENCE
    }
}

impl Walker {
    /// Lets a walker that pushes in vain through the fixtures round it, if it has no other way out.
    #[inline]
    pub(super) fn free_if_wedged(
        &mut self,
        sites: &Sites,
        fixtures: &Fixtures,
        water: Option<WaterSurface>,
        seconds: f64,
    ) -> Result<(), Error> {
        let is_pushing = self.controls.forward.abs() > 0.0 || self.controls.right.abs() > 0.0;
        if !self.escape.is_stalled(self.position, self.settings.radius, if is_pushing { seconds } else { 0.0 }) {
            return Ok(());
        }
        let beside = self.site.as_deref().map_or_else(Vec::new, |site| self.fixtures_beside(site, fixtures));
        if beside.is_empty() {
            self.escape.stalled_for = 0.0;
        } else if self.can_leave(sites, fixtures, water)? {
            self.escape.stalled_for = PATIENCE - RETRY_INTERVAL;
        } else {
            self.escape.stalled_for = 0.0;
            self.escape.ignore(beside.into_iter(), self.position);
        }
        Ok(())
    }

    fn fixtures_beside(&self, site: &Site, fixtures: &Fixtures) -> Vec<FixtureId> {
        let margin = self.settings.radius + self.settings.step_height;
        let around = Surroundings::new(site, fixtures, &self.settings, self.max_rise, self.position, margin);
        around.fixtures().filter(|&id| around.touches(id, self.position, margin)).collect()
    }

    /// Sends copies of the walker in eight directions, backwards first, on foot and then jumping. Bodies and
    /// other walkers may move away, so they do not count.
    #[cold]
    fn can_leave(&self, sites: &Sites, fixtures: &Fixtures, water: Option<WaterSurface>) -> Result<bool, Error> {
        let wish = self.controls.direction();
        let back = libm::atan2(wish.x, wish.y);
        for jump in [false, true] {
            for eighths in [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0] {
                let mut trial = self.duplicate();
                trial.controls = Controls { jump, ..Controls::ahead(back + eighths * std::f64::consts::FRAC_PI_4) };
                trial.settings.walk_speed = TRIAL_SPEED * self.settings.radius;
                for _ in 0..TRIAL_STEPS {
                    trial.advance(sites, fixtures, &Neighbours::default(), water, TRIAL_STEP)?;
                    if (trial.position - self.position).xz().norm() > LEEWAY * self.settings.radius {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    fn duplicate(&self) -> Self {
        Self { escape: self.escape.clone(), site: self.site.clone(), encounters: Vec::new(), ..*self }
    }
}
