//! The light that falls on a surface, and the air and water that it is seen through.
//!
//! A material puts a [`Lighting`] before its own parts. Its shader can then use all that `lighting.glsl` lists.

pub(crate) mod clouds;
pub(crate) mod daylight;
mod lamps;
pub(crate) mod mirror;
pub(crate) mod nodes;
pub(crate) mod shadows;
mod water;

use nalgebra::Point3;
use upland_mesh::Bounds;
use upland_scene::{Daylight, Frame, Item, Water};

use self::clouds::CloudLayer;
use self::daylight::DaylightPart;
use self::lamps::{LampSet, Lamps};
use self::mirror::Mirror;
use self::nodes::NodeLights;
use self::shadows::Shadows;
use self::water::Sea;
use crate::Error;
use crate::gl::Gpu;
use crate::gl::part::{Description, Part};
use crate::passes::pass::Pass;
use crate::passes::view::eye_of;

/// All that a scene's daylight brings to a frame.
pub(crate) struct Outdoors {
    eye: Point3<f64>,
    pub(crate) daylight: DaylightPart,
    noise: Box<dyn Part>,
    shadows: Option<Shadows>,
    lamps: Option<Lamps>,
    /// `None` from under water.
    sea: Option<Sea>,
    pub(crate) clouds: Option<CloudLayer>,
    /// The water that the eye is under, if it is.
    pub(crate) immersion: Option<Water>,
    /// Set once that has been drawn.
    pub(crate) mirror: Option<Mirror>,
}

impl Outdoors {
    /// `None` without daylight.
    pub(crate) fn of(gpu: &Gpu, frame: &Frame, shadows: Option<Shadows>) -> Result<Option<Self>, Error> {
        let Some(daylight) = &frame.scene().daylight else { return Ok(None) };
        let Daylight { noise, water, .. } = daylight;
        let eye = eye_of(frame);
        let immersion = daylight.immersion.or(*water).filter(|water| water.level > eye.y);
        Ok(Some(Self {
            eye,
            daylight: DaylightPart::new(daylight, eye, shadows.as_ref()),
            noise: gpu.rasteriser.noise(gpu, noise.as_ref().unwrap_or(&daylight::NO_NOISE))?,
            shadows,
            lamps: Lamps::nearest(gpu, frame)?,
            sea: water.filter(|_| immersion.is_none()).map(|water| Sea::new(water, eye)),
            clouds: CloudLayer::of(daylight, eye),
            immersion,
            mirror: None,
        }))
    }

    pub(crate) fn has_sea(&self) -> bool {
        self.sea.is_some()
    }
}

/// The light on what one draw call draws. Only what reaches it is compiled in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lighting<'a> {
    outdoors: Option<&'a Outdoors>,
    shadows: Option<&'a Shadows>,
    lamps: Option<LampSet<'a>>,
    sea: Option<&'a Sea>,
    mirror: Option<&'a Mirror>,
    nodes: Option<&'a NodeLights>,
}

impl<'a> Lighting<'a> {
    /// Daylight alone.
    pub(crate) fn daylit(outdoors: &'a Outdoors) -> Self {
        Self { outdoors: Some(outdoors), ..Self::default() }
    }

    /// Daylight, or else `nodes`, if the item is lit.
    pub(crate) fn of(pass: &Pass<'a>, item: &Item, nodes: Option<&'a NodeLights>) -> Self {
        Self { outdoors: pass.outdoors.filter(|_| item.drawable.appearance().lit), nodes, ..Self::default() }
    }

    /// With the shadows that fall `metres` or more from the eye.
    pub(crate) fn with_shadows(self, metres: f64) -> Self {
        let shadows = self.outdoors.and_then(|outdoors| outdoors.shadows.as_ref());
        Self { shadows: shadows.filter(|shadows| metres < shadows.reach()), ..self }
    }

    /// With the lamps of this scope that reach a box in the world, or all of them.
    pub(crate) fn with_lamps(self, scope: u32, bounds: Option<&Bounds>) -> Self {
        Self { lamps: self.outdoors.and_then(|outdoors| outdoors.lamps.as_ref()?.reaching(scope, bounds)), ..self }
    }

    /// With the sea, if it may lie between the eye and a box in the world, or anywhere.
    pub(crate) fn with_sea(self, bounds: Option<&Bounds>) -> Self {
        let covering = |outdoors: &'a Outdoors| {
            outdoors.sea.as_ref().filter(|sea| bounds.is_none_or(|bounds| sea.may_cover(bounds, outdoors.eye)))
        };
        let sea = self.outdoors.and_then(covering);
        Self { sea, ..if sea.is_some() { self.with_mirror() } else { self } }
    }

    /// With what water mirrors, if that has been drawn.
    pub(crate) fn with_mirror(self) -> Self {
        Self { mirror: self.outdoors.and_then(|outdoors| outdoors.mirror.as_ref()), ..self }
    }

    pub(crate) fn is_daylit(&self) -> bool {
        self.outdoors.is_some()
    }

    pub(crate) fn has_sea(&self) -> bool {
        self.sea.is_some()
    }
}

impl Part for Lighting<'_> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        to.code("Lighting", "");
        to.feature("daylit", self.outdoors.is_some());
        to.feature("shadowed", self.shadows.is_some());
        to.feature("lamplit", self.lamps.is_some());
        to.feature("by_sea", self.sea.is_some());
        to.feature("mirrored", self.mirror.is_some());
        to.feature("clouded", self.outdoors.is_some_and(|outdoors| outdoors.clouds.is_some()));
        to.feature("lit_by_nodes", self.nodes.is_some());
        if let Some(outdoors) = self.outdoors {
            outdoors.daylight.describe(to);
            outdoors.noise.describe(to);
        }
        self.shadows.describe(to);
        self.lamps.describe(to);
        self.mirror.describe(to);
        self.sea.describe(to);
        self.nodes.describe(to);
        to.code("", include_str!("lighting.glsl"));
    }
}
