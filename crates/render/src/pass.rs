//! One camera's draws into one set of buffers.

use std::rc::Rc;

use glium::backend::Context;
use glium::draw_parameters::ClipControlDepth;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::IndicesSource;
use glium::uniforms::{UniformValue, Uniforms};
use glium::vertex::MultiVerticesSource;
use glium::{DrawParameters, Surface};
use nalgebra::{Matrix4, Point3, Vector3};
use upland_scene::{Drawable, Frame};

use crate::error::OrDriver;
use crate::flush::Flusher;
use crate::outdoors::Outdoors;
use crate::programs::{Feature, Programs, Variant};
use crate::resources::Resources;
use crate::{Error, Settings, Statistics};

/// A software rasteriser sets triangles up on the caller's thread, and leaves its own idle until a
/// flush. Each flush costs them their caches, so they should not come too often.
const FLUSH_TRIANGLES: usize = 2500;

pub(crate) type Uniform<'a> = (&'static str, UniformValue<'a>);

/// Lists of uniforms, joined without allocating.
pub(crate) struct Joined<'a>(pub(crate) &'a [&'a [Uniform<'a>]], pub(crate) &'a [&'a [Uniform<'a>]]);

impl Uniforms for Joined<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.iter().chain(self.1).copied().flatten().for_each(|&(name, value)| visit(name, value));
    }
}

/// The context, and what has been made in it.
pub(crate) struct Gpu {
    pub(crate) gl: Rc<Context>,
    pub(crate) programs: Programs,
    pub(crate) resources: Resources,
    pub(crate) flusher: Flusher,
    pub(crate) settings: Settings,
    /// Whether depth can run from 0 to 1 in clip space. Without that, distant depths are coarser.
    pub(crate) has_clip_control: bool,
}

impl Gpu {
    /// Has a software rasteriser start on what it has been given.
    pub(crate) fn flush(&self) {
        if self.settings.suits_software {
            self.flusher.flush(&self.gl);
        }
    }

    pub(crate) fn uses_atlases(&self) -> bool {
        self.settings.suits_software && self.settings.anisotropy <= 1
    }
}

/// Shaders work in the world's axes but measure from the eye, so that `f32` is as good anywhere.
pub(crate) struct Pass<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) frame: Frame<'a>,
    pub(crate) eye: Point3<f64>,
    /// From offsets to clip space, with depth from 1 to 0.
    pub(crate) to_clip: Matrix4<f64>,
    pub(crate) outdoors: Option<&'a Outdoors<'a>>,
    pub(crate) is_shadow: bool,
    pub(crate) statistics: Statistics,
    /// Pixels that a metre spans at a depth of 1.
    pub(crate) focal: f32,
    canvas: SimpleFrameBuffer<'a>,
    number: u64,
    /// Triangles after which the driver is next told to start.
    next_flush: usize,
}

impl<'a> Pass<'a> {
    /// `number` must differ from that of every other pass.
    pub(crate) fn new(gpu: &'a Gpu, frame: Frame<'a>, canvas: SimpleFrameBuffer<'a>, number: u64) -> Self {
        let (width, height) = canvas.get_dimensions();
        let (eye, to_clip) = projection(&frame, f64::from(width) / f64::from(height));
        let focal = (frame.camera().to_clip(1.0).m22 * f64::from(height) / 2.0) as f32;
        Self {
            gpu,
            frame,
            eye,
            to_clip,
            outdoors: None,
            is_shadow: false,
            statistics: Statistics::default(),
            focal,
            canvas,
            number,
            next_flush: FLUSH_TRIANGLES,
        }
    }

    pub(crate) fn draw_items(&mut self) -> Result<(), Error> {
        let mut lacks_sky = self.outdoors.is_some();
        for item in self.frame.items() {
            let appearance = match &item.drawable {
                Drawable::Mesh(mesh) => &mesh.appearance,
                Drawable::Trees(trees) => &trees.mesh.appearance,
                Drawable::Landscape(landscape) => &landscape.appearance,
                _ => continue,
            };
            // The sky comes as late as it can, since it costs nothing where it is hidden.
            let shows_sky =
                appearance.blend != upland_scene::Blend::Replace || !(appearance.depth_write && appearance.depth_test);
            if shows_sky && std::mem::take(&mut lacks_sky) {
                self.draw_sky()?;
            }
            match &item.drawable {
                Drawable::Mesh(mesh) => self.draw_mesh(&item, mesh)?,
                Drawable::Trees(trees) => self.draw_trees(&item, trees)?,
                Drawable::Landscape(landscape) => self.draw_landscape(&item, landscape)?,
                _ => {}
            }
        }
        if lacks_sky { self.draw_sky() } else { Ok(()) }
    }

    /// From a space whose origin is `origin` in the node's, to offsets from the eye.
    pub(crate) fn model(&self, to_world: &Matrix4<f64>, origin: Point3<f64>) -> Uniform<'static> {
        let mut model = *to_world;
        model.fixed_view_mut::<3, 1>(0, 3).copy_from(&(to_world.transform_point(&origin) - self.eye));
        ("u_model", UniformValue::Mat4(model.cast().into()))
    }

    /// Where a draw of instances from `first`, with `triangles` each, should end so that a flush can follow.
    pub(crate) fn batch_end(&self, first: usize, triangles: usize) -> usize {
        let flushes = self.gpu.settings.suits_software && !self.is_shadow;
        if flushes { first + FLUSH_TRIANGLES.div_ceil(triangles) } else { usize::MAX }
    }

    pub(crate) fn draw<'b>(
        &mut self,
        (vertices, indices, triangles): (impl MultiVerticesSource<'b>, impl Into<IndicesSource<'b>>, usize),
        variant: Variant,
        uniforms: &[&[Uniform]],
        parameters: &DrawParameters,
    ) -> Result<(), Error> {
        let reads_noise = variant.has(Feature::Daylit) && !variant.has(Feature::Instanced);
        let variant = variant.with(Feature::NoiseAtlas, reads_noise && self.gpu.uses_atlases());
        let program = self.gpu.programs.get(&self.gpu.gl, variant)?;
        self.statistics.draw_calls += 1;
        if self.statistics.triangles >= self.next_flush {
            self.next_flush = self.statistics.triangles + FLUSH_TRIANGLES;
            self.gpu.flush();
        }
        self.statistics.triangles += triangles;
        if program.pass.replace(self.number) == self.number {
            return self
                .canvas
                .draw(vertices, indices, &program.program, &Joined(uniforms, &[]), parameters)
                .or_driver();
        }
        let mut to_clip = self.to_clip;
        if !self.gpu.has_clip_control {
            to_clip.set_row(2, &(to_clip.row(2) * 2.0 - to_clip.row(3)));
        }
        let (width, height) = self.canvas.get_dimensions();
        let own = [
            ("u_to_clip", UniformValue::Mat4(to_clip.cast().into())),
            ("u_focal", UniformValue::Float(self.focal)),
            ("u_half_picture", UniformValue::Vec2([width as f32 / 2.0, height as f32 / 2.0])),
        ];
        let shared = [&own[..], self.outdoors.map_or(&[][..], |outdoors| &outdoors.uniforms)];
        self.canvas.draw(vertices, indices, &program.program, &Joined(uniforms, &shared), parameters).or_driver()
    }

    pub(crate) fn default_parameters(&self) -> DrawParameters<'static> {
        let clip_control_depth =
            if self.gpu.has_clip_control { ClipControlDepth::ZeroToOne } else { ClipControlDepth::NegativeOneToOne };
        DrawParameters { clip_control_depth, dithering: false, ..DrawParameters::default() }
    }
}

/// A frame's eye, and the matrix from offsets from there to clip space.
pub(crate) fn projection(frame: &Frame, aspect: f64) -> (Point3<f64>, Matrix4<f64>) {
    let to_world = frame.camera_to_world();
    let turn = to_world.fixed_view::<3, 3>(0, 0).try_inverse().unwrap_or_default();
    (to_world.column(3).xyz().into(), frame.camera().to_clip(aspect) * turn.to_homogeneous())
}

pub(crate) fn vec3(vector: Vector3<f64>) -> UniformValue<'static> {
    UniformValue::Vec3(vector.cast().into())
}
