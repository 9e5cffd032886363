//! Point and spot lights in daylight. A frame uploads the nearest once, and each draw names those that reach it.

use glium::buffer::{Buffer, BufferMode, BufferType};
use glium::uniforms::UniformValue;
use nalgebra::{Point3, Vector3};
use upland_mesh::Bounds;
use upland_scene::{Frame, LightKind, PlacedLight};

use crate::Error;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::gl::part::{Description, Part, Rate};
use crate::passes::view::eye_of;

/// `lamps.glsl` counts on this number.
const MAX_LAMPS: usize = 64;

/// The share of a spot's angle that is at full strength.
const INNER_CONE: f32 = 0.7;

/// As `lamps.glsl` lays it out.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Lamp {
    position: [f32; 3],
    falloff: f32,
    color: [f32; 3],
    cutoff: f32,
    cone_axis: [f32; 3],
    cone_offset: f32,
}

struct InView<'a> {
    placed: &'a PlacedLight,
    /// From the eye.
    offset: Vector3<f64>,
    reach: f64,
}

/// Where a lamp can shine.
struct Sphere {
    middle: Point3<f64>,
    radius: f64,
    scope: u32,
}

pub(super) struct Lamps {
    buffer: Buffer<[Lamp]>,
    spheres: Vec<Sphere>,
}

/// Some of a frame's lamps.
#[derive(Clone, Copy)]
pub(super) struct LampSet<'a> {
    lamps: &'a Lamps,
    /// A bit for each.
    members: u64,
}

impl Lamps {
    /// `None` if none shines on anything in view.
    pub(super) fn nearest(gpu: &Gpu, frame: &Frame) -> Result<Option<Self>, Error> {
        let eye = eye_of(frame);
        let mut in_view: Vec<InView> = frame.lights().iter().filter_map(|placed| InView::of(placed, frame)).collect();
        let count = usize::from(gpu.settings.lamps).min(MAX_LAMPS).min(in_view.len());
        if count == 0 {
            return Ok(None);
        }
        in_view.sort_by(|a, b| a.offset.norm_squared().total_cmp(&b.offset.norm_squared()));
        let mut lamps = [Lamp::default(); MAX_LAMPS];
        for (lamp, in_view) in lamps.iter_mut().zip(&in_view[..count]) {
            *lamp = in_view.lamp();
        }
        // The farthest dims as the next comes to take its place, so that neither pops.
        if let Some([before, last, next]) = count.checked_sub(2).and_then(|first| in_view.get(first..=count)) {
            let [before, last, next] = [before, last, next].map(|lamp| lamp.offset.norm());
            let share = (2.0 * (next - last) / (next - before)).min(1.0) as f32;
            lamps[count - 1].color = lamps[count - 1].color.map(|part| part * share);
        }
        let sphere = |lamp: &InView| Sphere { middle: eye + lamp.offset, radius: lamp.reach, scope: lamp.placed.scope };
        Ok(Some(Self {
            buffer: Buffer::new(&gpu.gl, &lamps[..], BufferType::UniformBuffer, BufferMode::Default).or_driver()?,
            spheres: in_view[..count].iter().map(sphere).collect(),
        }))
    }

    pub(super) fn reaching(&self, scope: u32, bounds: Option<&Bounds>) -> Option<LampSet<'_>> {
        let reaches = |sphere: &Sphere| {
            sphere.scope & scope != 0 && bounds.is_none_or(|bounds| bounds.distance_to(sphere.middle) < sphere.radius)
        };
        let members = self.spheres.iter().enumerate().map(|(at, sphere)| u64::from(reaches(sphere)) << at).sum();
        (members != 0).then_some(LampSet { lamps: self, members })
    }
}

impl<'a> InView<'a> {
    fn of(placed: &'a PlacedLight, frame: &Frame) -> Option<Self> {
        let reach = f64::from(placed.light.reach().filter(|&reach| reach > 0.0 && placed.light.color != [0.0; 3])?);
        let middle = Point3::from(placed.to_world.column(3).xyz());
        let bounds = Bounds { min: middle - Vector3::repeat(reach), max: middle + Vector3::repeat(reach) };
        frame.sees(&bounds).then(|| Self { placed, offset: middle - eye_of(frame), reach })
    }

    fn lamp(&self) -> Lamp {
        let reach = self.reach as f32;
        let mut lamp = Lamp {
            position: self.offset.cast().into(),
            falloff: (upland_scene::Light::REACH / reach).powi(2),
            color: self.placed.light.color,
            cutoff: reach.powi(-2),
            cone_axis: [0.0; 3],
            cone_offset: 1.0,
        };
        if let LightKind::Spot { angle, .. } = self.placed.light.kind {
            let steepness = ((INNER_CONE * angle).cos() - angle.cos()).max(1e-6).recip();
            lamp.cone_axis = (self.placed.to_world.column(2).xyz().normalize().cast::<f32>() * steepness).into();
            lamp.cone_offset = -angle.cos() * steepness;
        }
        lamp
    }
}

impl Part for LampSet<'_> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        to.code("Lamps", include_str!("lamps.glsl"));
        let halves = [self.members as u32, (self.members >> 32) as u32];
        to.value("u_lamp_set", Rate::PerDraw, || UniformValue::UnsignedIntVec2(halves));
        // The layout is std140, so there is nothing to ask the driver.
        to.value("Lamps", Rate::PerDraw, || UniformValue::Block(self.lamps.buffer.as_slice_any(), |_| Ok(())));
    }
}
