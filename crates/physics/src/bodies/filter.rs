//! Which of an island's colliders meet.

use rapier3d::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::landscape::site::SiteKey;
use crate::{BodyId, CollisionGroups, Thing, WalkerId};

pub(super) type SiteVersion = (SiteKey, u64);

/// What a collider stands for.
#[derive(Clone, Copy)]
pub(super) struct Role {
    pub(super) thing: Thing,
    /// The site that it belongs to or meets.
    pub(super) site: Option<SiteVersion>,
    pub(super) groups: CollisionGroups,
}

/// rapier asks it of each pair in which either collider [has the hook](hooks).
#[derive(Default)]
pub(super) struct Filter {
    pub(super) roles: FxHashMap<ColliderHandle, Role>,
    /// Bodies that stop or bear a walker, rather than being shoved by it.
    pub(super) solid: FxHashSet<(WalkerId, BodyId)>,
}

/// rapier's own groups cannot say "nothing but the ground", so the filter does their work too.
pub(super) fn hooks(groups: CollisionGroups) -> ActiveHooks {
    if groups == CollisionGroups::default() { ActiveHooks::empty() } else { ActiveHooks::FILTER_CONTACT_PAIRS }
}

impl PhysicsHooks for Filter {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let a = self.roles.get(&context.collider1)?;
        let b = self.roles.get(&context.collider2)?;
        let meet = match [a.thing, b.thing] {
            // Sites overlap, so each body is kept to its own.
            [Thing::Ground | Thing::Obstacle, _] | [_, Thing::Ground | Thing::Obstacle] => a.site == b.site,
            [Thing::Walker(walker), Thing::Body(body)] | [Thing::Body(body), Thing::Walker(walker)] => {
                a.groups.meet(b.groups) && !self.solid.contains(&(walker, body))
            }
            _ => a.groups.meet(b.groups),
        };
        meet.then_some(SolverFlags::default())
    }
}
