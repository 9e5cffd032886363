//! Which things collide with which.

use serde::{Deserialize, Serialize};

/// The groups that a thing is in and those that it meets, as one bit for each of 32 groups.
///
/// Two things meet only if each meets a group that the other is in. The ground, trees and buildings meet everything.
///
/// ```
/// use upland_physics::CollisionGroups;
///
/// const DEBRIS: u32 = 1 << 1;
/// let debris = CollisionGroups::new(DEBRIS, !DEBRIS);
/// assert!(debris.meet(CollisionGroups::default()) && !debris.meet(debris));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollisionGroups {
    /// The groups that it is in: by default the first alone.
    pub member_of: u32,
    /// The groups that it meets: by default all.
    pub collides_with: u32,
}

impl Default for CollisionGroups {
    fn default() -> Self {
        Self::new(1, u32::MAX)
    }
}

impl CollisionGroups {
    /// In the groups `member_of`, and meeting those of `collides_with`.
    pub const fn new(member_of: u32, collides_with: u32) -> Self {
        Self { member_of, collides_with }
    }

    /// Whether things with these two collide.
    pub const fn meet(self, other: Self) -> bool {
        self.member_of & other.collides_with != 0 && other.member_of & self.collides_with != 0
    }
}
