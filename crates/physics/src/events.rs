//! What began and ceased to touch.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{BodyId, FixtureId, WalkerId};

/// Anything that can be touched or hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Thing {
    /// A walker.
    Walker(WalkerId),
    /// A body.
    Body(BodyId),
    /// A fixture.
    Fixture(FixtureId),
    /// A trunk, a boulder, or one of the [structures](crate::Structures).
    Obstacle,
    /// The terrain.
    Ground,
}

/// A change in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// A body began to touch another thing.
    #[non_exhaustive]
    Touched { body: BodyId, other: Thing },
    /// It ceased to.
    #[non_exhaustive]
    Parted { body: BodyId, other: Thing },
    /// A walker or body came into a trigger area.
    Entered { trigger: FixtureId, visitor: Thing },
    /// It went out, or one of the two was removed.
    Left { trigger: FixtureId, visitor: Thing },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Meeting {
    Contact(BodyId, Thing),
    Visit(FixtureId, Thing),
}

impl Meeting {
    /// `None` unless one of the two is a body. Of two bodies, the same one always comes first.
    pub(crate) fn contact(mut things: [Thing; 2]) -> Option<Self> {
        things.sort();
        match things {
            [Thing::Body(body), other] | [other, Thing::Body(body)] => Some(Self::Contact(body, other)),
            _ => None,
        }
    }
}

/// Events come from comparing steps, so a body that changes site or island raises none.
#[derive(Default)]
pub(crate) struct Events {
    pub(crate) list: Vec<Event>,
    pub(crate) meetings: BTreeSet<Meeting>,
}

impl Events {
    pub(crate) fn is_idle(&self) -> bool {
        self.list.is_empty() && self.meetings.is_empty()
    }

    pub(crate) fn update(&mut self, now: BTreeSet<Meeting>) {
        self.list.clear();
        self.list.extend(self.meetings.difference(&now).map(|meeting| match *meeting {
            Meeting::Contact(body, other) => Event::Parted { body, other },
            Meeting::Visit(trigger, visitor) => Event::Left { trigger, visitor },
        }));
        self.list.extend(now.difference(&self.meetings).map(|meeting| match *meeting {
            Meeting::Contact(body, other) => Event::Touched { body, other },
            Meeting::Visit(trigger, visitor) => Event::Entered { trigger, visitor },
        }));
        self.meetings = now;
    }
}
