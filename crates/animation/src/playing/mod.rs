//! Playing clips. A `motion` is a clip or a blend of several, a `layer` fades from one motion to the next, and an
//! [`Animator`] lays its layers over each other, each within its `mask`. `root_motion` takes the travel out of them.

mod layer;
mod mask;
mod motion;
mod root_motion;

use std::sync::Arc;

use nalgebra::Isometry3;
use upland_model::{Clip, Skeleton, SkeletonPose};

pub use self::layer::{Ending, Layer, Play};
pub use self::mask::BoneMask;
pub(crate) use self::motion::Mix;
pub use self::motion::Motion;
pub use self::root_motion::RootMotion;
use self::root_motion::Travel;
use crate::time_step;

/// Names a layer of an [`Animator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerId(usize);

impl LayerId {
    /// The lowest, which every animator has.
    pub const BASE: Self = Self(0);
}

/// An [event](Clip::with_event) that playing has passed.
#[derive(Clone, Debug)]
pub struct FiredEvent {
    layer: LayerId,
    clip: Arc<Clip>,
    number: usize,
}

impl FiredEvent {
    /// The event's own name.
    pub fn name(&self) -> &str {
        &self.clip.events()[self.number].name
    }

    /// The clip that has it.
    pub fn clip(&self) -> &Arc<Clip> {
        &self.clip
    }

    /// The layer that played it.
    pub fn layer(&self) -> LayerId {
        self.layer
    }
}

/// Poses to work in, so that posing allocates nothing.
#[derive(Clone, Debug)]
struct Scratch {
    /// What a layer comes to.
    layer: SkeletonPose,
    /// One of its motions.
    motion: SkeletonPose,
    /// The second clip of that motion.
    clip: SkeletonPose,
}

/// Plays clips on one copy of a model. [Advancing](Self::advance) it is cheap, and gives events and root motion.
/// [Posing](Self::pose) it is separate, so that far copies can do that less often.
#[derive(Clone, Debug)]
pub struct Animator {
    /// With this, the clips play on the spot, and their travel is [handed to the game](Self::travel).
    pub root_motion: Option<RootMotion>,
    layers: Vec<Layer>,
    events: Vec<FiredEvent>,
    travel: Travel,
    scratch: Scratch,
}

impl Animator {
    /// With one layer, which plays nothing.
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        let rest = SkeletonPose::new(skeleton);
        Self {
            root_motion: None,
            layers: vec![Layer::new(None)],
            events: Vec::new(),
            travel: Travel::default(),
            scratch: Scratch { layer: rest.clone(), motion: rest.clone(), clip: rest },
        }
    }

    /// [Plays](Layer::play) a motion on the base layer.
    pub fn play(&mut self, motion: impl Into<Motion>, play: Play) {
        self.layers[0].play(motion, play);
    }

    /// Adds a layer over all the others. With a mask, it moves only some of the body.
    pub fn add_layer(&mut self, mask: impl Into<Option<BoneMask>>) -> LayerId {
        self.layers.push(Layer::new(mask.into()));
        LayerId(self.layers.len() - 1)
    }

    /// A layer.
    ///
    /// # Panics
    ///
    /// If the id is from another animator, which has more layers.
    pub fn layer(&self, id: LayerId) -> &Layer {
        &self.layers[id.0]
    }

    /// The same, to change it.
    pub fn layer_mut(&mut self, id: LayerId) -> &mut Layer {
        &mut self.layers[id.0]
    }

    /// Moves every layer on. A time that is negative or not finite counts as 0.
    pub fn advance(&mut self, seconds: f64) {
        let seconds = time_step(seconds);
        self.events.clear();
        for (number, layer) in self.layers.iter_mut().enumerate() {
            layer.advance(seconds, |clip, event| {
                self.events.push(FiredEvent { layer: LayerId(number), clip: Arc::clone(clip), number: event });
            });
        }
        let travel = self.root_motion.map(|root| self.layers[0].travel(&root, &mut self.scratch.clip));
        self.travel = travel.unwrap_or_default();
    }

    /// Those that the last advance passed. They come from each layer's newest motion, and in a blend from the clip
    /// that weighs most.
    pub fn events(&self) -> &[FiredEvent] {
        &self.events
    }

    /// With [root motion](Self::root_motion), how the base layer moved the model in the last advance, in the model's
    /// own space. Multiply the model's place by it.
    pub fn travel(&self) -> Isometry3<f32> {
        self.travel.to_isometry()
    }

    /// Sets a pose of its skeleton to what is playing. What no clip moves is put at rest.
    pub fn pose(&mut self, pose: &mut SkeletonPose) {
        pose.reset();
        self.pose_over(pose);
    }

    /// The same, but what no clip moves is left as it is, and fades start from that.
    pub(crate) fn pose_over(&mut self, pose: &mut SkeletonPose) {
        self.layers.iter().for_each(|layer| layer.pose_over(pose, self.root_motion.as_ref(), &mut self.scratch));
    }
}
