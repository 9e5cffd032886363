//! One camera's draws into one set of buffers.

use std::sync::Arc;

use glium::draw_parameters::ClipControlDepth;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{IndicesSource, NoIndices, PrimitiveType};
use glium::vertex::MultiVerticesSource;
use glium::{DrawParameters, Rect, VertexBuffer};
use upland_mesh::Geometry;
use upland_scene::Frame;

use super::view::{View, ViewPart};
use crate::gl::Gpu;
use crate::gl::part::Part;
use crate::lighting::Outdoors;
use crate::{Error, Statistics};

/// What a material draws with.
pub(crate) struct Pass<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) frame: Frame<'a>,
    pub(crate) view: View,
    /// `None` without daylight, and for shadows.
    pub(crate) outdoors: Option<&'a Outdoors>,
    /// The shadow cascade that is being drawn, if one is. Only depth counts then.
    pub(crate) cascade: Option<usize>,
    view_part: ViewPart,
    canvas: SimpleFrameBuffer<'a>,
    viewport: Option<Rect>,
    statistics: &'a mut Statistics,
}

/// What one draw call draws. A point counts as a triangle.
pub(crate) struct Triangles<V, I> {
    pub(crate) vertices: V,
    pub(crate) indices: I,
    pub(crate) count: usize,
}

/// What is drawn for each instance.
#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    Mesh(&'a Arc<Geometry>),
    Point,
}

impl<'a> Pass<'a> {
    pub(super) fn color(
        gpu: &'a Gpu,
        frame: Frame<'a>,
        view: View,
        canvas: SimpleFrameBuffer<'a>,
        outdoors: Option<&'a Outdoors>,
        statistics: &'a mut Statistics,
    ) -> Self {
        gpu.begin_pass();
        let view_part = view.part(gpu);
        Self { gpu, frame, view, outdoors, cascade: None, view_part, canvas, viewport: None, statistics }
    }

    pub(super) fn shadow(
        gpu: &'a Gpu,
        frame: Frame<'a>,
        canvas: SimpleFrameBuffer<'a>,
        cascade: usize,
        square: Rect,
        statistics: &'a mut Statistics,
    ) -> Self {
        let view = View::of(&frame, [square.width, square.height]);
        Self {
            cascade: Some(cascade),
            viewport: Some(square),
            ..Self::color(gpu, frame, view, canvas, None, statistics)
        }
    }

    pub(crate) fn is_shadow(&self) -> bool {
        self.cascade.is_some()
    }

    /// What every draw's parameters start from.
    pub(crate) fn parameters(&self) -> DrawParameters<'static> {
        let clip_control_depth =
            if self.gpu.has_clip_control { ClipControlDepth::ZeroToOne } else { ClipControlDepth::NegativeOneToOne };
        DrawParameters { clip_control_depth, dithering: false, viewport: self.viewport, ..DrawParameters::default() }
    }

    /// One draw call, with the program that the view and `parts` make.
    pub(crate) fn draw<'b>(
        &mut self,
        Triangles { vertices, indices, count }: Triangles<impl MultiVerticesSource<'b>, impl Into<IndicesSource<'b>>>,
        parts: &[&dyn Part],
        parameters: &DrawParameters,
    ) -> Result<(), Error> {
        self.statistics.draw_calls += 1;
        self.statistics.triangles += count;
        self.gpu.rasteriser.before_draw(&self.gpu.gl, count);
        let all: &[&dyn Part] = &[&self.view_part, &parts];
        self.gpu.draw(&mut self.canvas, vertices, indices, &all, parameters)
    }

    /// Draws `shape` for each of the first `count` instances.
    pub(crate) fn draw_instances<V: glium::Vertex>(
        &mut self,
        shape: Shape,
        instances: &VertexBuffer<V>,
        count: usize,
        parts: &[&dyn Part],
        parameters: &DrawParameters,
    ) -> Result<(), Error> {
        let (mesh, triangles) = match shape {
            Shape::Mesh(geometry) => (Some(self.gpu.geometry(geometry)?), geometry.triangles().len()),
            Shape::Point => (None, 1),
        };
        let per_draw = self.gpu.rasteriser.triangles_per_draw().div_ceil(triangles.max(1));
        for first in (0..count).step_by(per_draw) {
            let Some(batch) = instances.slice(first..count.min(first.saturating_add(per_draw))) else { break };
            let count = batch.len() * triangles;
            if let Some(mesh) = &mesh {
                let batch = batch.per_instance().map_err(|_| Error::Driver("instancing is not supported".into()))?;
                self.draw(
                    Triangles { vertices: (&mesh.vertices, batch), indices: &mesh.indices, count },
                    parts,
                    parameters,
                )?;
            } else {
                self.draw(
                    Triangles { vertices: batch, indices: NoIndices(PrimitiveType::Points), count },
                    parts,
                    parameters,
                )?;
            }
        }
        Ok(())
    }
}
