//! Vertex, index and instance buffers.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glium::index::PrimitiveType::TrianglesList;
use glium::{IndexBuffer, VertexBuffer};
use rustc_hash::FxHashMap;
use upland_mesh::Geometry;
use upland_scene::NodeId;

use super::Gpu;
use crate::Error;
use crate::error::OrDriver;

/// Frames for which an instance buffer is kept without being drawn.
const IDLE_FRAMES: u32 = 32;

/// Declares a vertex whose fields are a shader's inputs. Bytes are read as shares of 255.
macro_rules! vertex {
    ($(#[$about:meta])* $visibility:vis struct $name:ident { $($field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($field: $kind,)*
        }

        impl glium::Vertex for $name {
            fn build_bindings() -> glium::VertexFormat {
                use glium::vertex::{Attribute, AttributeType};
                const BINDINGS: glium::VertexFormat = &[$((
                    std::borrow::Cow::Borrowed(stringify!($field)),
                    std::mem::offset_of!($name, $field),
                    -1,
                    <$kind>::TYPE,
                    matches!(<$kind>::TYPE, AttributeType::U8U8U8U8),
                )),*];
                BINDINGS
            }
        }
    };
}
pub(crate) use vertex;

vertex! {
    /// A corner of a [`Geometry`].
    pub(crate) struct MeshVertex {
        position: [f32; 3],
        normal: [f32; 3],
        uv: [f32; 2],
        second_uv: [f32; 2],
        color: [u8; 4],
    }
}

pub(crate) struct Buffers<V: Copy, I: glium::index::Index> {
    pub(crate) vertices: VertexBuffer<V>,
    pub(crate) indices: IndexBuffer<I>,
}

impl<V: glium::Vertex, I: glium::index::Index> Buffers<V, I> {
    /// Three indices to a triangle.
    pub(crate) fn new(gpu: &Gpu, vertices: &[V], indices: &[I]) -> Result<Self, Error> {
        Ok(Self {
            vertices: VertexBuffer::immutable(&gpu.gl, vertices).or_driver()?,
            indices: IndexBuffer::immutable(&gpu.gl, TrianglesList, indices).or_driver()?,
        })
    }
}

impl Gpu {
    pub(crate) fn geometry(&self, geometry: &Arc<Geometry>) -> Result<Rc<Buffers<MeshVertex, u32>>, Error> {
        self.copies.get(geometry, (), || {
            let second_uvs = geometry.second_uvs().iter().copied().chain(std::iter::repeat([0.0; 2]));
            let vertices = geometry.vertices().iter().zip(second_uvs).map(|(vertex, second_uv)| MeshVertex {
                position: vertex.position,
                normal: vertex.normal,
                uv: vertex.uv,
                second_uv,
                color: vertex.color,
            });
            Buffers::new(self, &vertices.collect::<Vec<_>>(), geometry.triangles().as_flattened())
        })
    }
}

/// Whose instances a buffer holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub(crate) node: NodeId,
    /// A forest's tier, a model's level of detail, or which of an animated model's meshes.
    pub(crate) level: usize,
    /// Which of a tier's shapes.
    pub(crate) shape: usize,
    /// The shadow cascade that they are drawn into, if they are.
    pub(crate) cascade: Option<usize>,
}

/// Buffers that are filled again whenever their instances change.
#[derive(Default)]
pub(crate) struct InstanceBuffers(RefCell<FxHashMap<(Slot, TypeId), Filled>>);

struct Filled {
    buffer: Rc<dyn Any>,
    revision: u64,
    idle_frames: u32,
}

impl InstanceBuffers {
    pub(super) fn sweep(&mut self) {
        self.0.get_mut().retain(|_, filled| {
            filled.idle_frames += 1;
            filled.idle_frames < IDLE_FRAMES
        });
    }
}

impl Gpu {
    /// A buffer that starts with `instances`. They are uploaded only if their `revision` is new to the slot.
    pub(crate) fn instance_buffer<V: glium::Vertex + 'static>(
        &self,
        slot: Slot,
        instances: &[V],
        revision: u64,
    ) -> Result<Rc<VertexBuffer<V>>, Error> {
        let key = (slot, TypeId::of::<V>());
        let mut slots = self.instances.0.borrow_mut();
        let old =
            slots.remove(&key).and_then(|old| Some((old.buffer.downcast::<VertexBuffer<V>>().ok()?, old.revision)));
        let (buffer, is_current) = match old.filter(|(buffer, _)| buffer.len() >= instances.len()) {
            Some((buffer, old_revision)) => (buffer, old_revision == revision),
            None => {
                let buffer = VertexBuffer::empty_dynamic(&self.gl, instances.len().next_power_of_two()).or_driver()?;
                (Rc::new(buffer), false)
            }
        };
        if !is_current {
            // Invalidating spares a wait for draws that still read the old instances.
            buffer.invalidate();
            buffer.slice(..instances.len()).inspect(|start| start.write(instances));
        }
        slots.insert(key, Filled { buffer: Rc::clone(&buffer) as Rc<dyn Any>, revision, idle_frames: 0 });
        Ok(buffer)
    }
}
