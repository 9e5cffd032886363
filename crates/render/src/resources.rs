//! The GPU's copies of meshes and images. Each is made when first drawn, and dropped after its original.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable, cast_slice};
use glium::backend::Context;
use glium::index::PrimitiveType::TrianglesList;
use glium::texture::UncompressedFloatFormat::U8U8U8U8;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, Texture2dArray};
use glium::{CapabilitiesSource, IndexBuffer, Rect, VertexBuffer};
use rustc_hash::FxHashMap;
use upland_mesh::{Batch, Geometry, Image, Paint, PatchMesh};
use upland_scene::{GroundLayers, NodeId};

use crate::Error;
use crate::atlas::{Atlas, uv_density};
use crate::error::OrDriver;
use crate::sunlit::{Sun, lit_corners};

/// New patches and paints that call for a sweep.
const SWEEP_GROWTH: usize = 32;

/// Layouts that match the mesh crate's, under the names that the shaders use.
#[allow(unsafe_code, reason = "glium's macro takes field offsets")]
mod layouts {
    use super::{Pod, Zeroable};

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Vertex {
        position: [f32; 3],
        normal: [f32; 3],
        uv: [f32; 2],
        color: [u8; 4],
    }
    glium::implement_vertex!(Vertex, position normalize(false), normal normalize(false), uv normalize(false), color normalize(true));

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct PatchVertex {
        position_hem: [f32; 4],
    }
    glium::implement_vertex!(PatchVertex, position_hem);

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Instance {
        foot_height: [f32; 4],
        yaw_tint_shade: [f32; 3],
    }
    glium::implement_vertex!(Instance, foot_height, yaw_tint_shade);

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct OverlayVertex {
        position_uv: [f32; 4],
        color: [u8; 4],
    }
    glium::implement_vertex!(OverlayVertex, position_uv normalize(false), color normalize(true));
}
pub(crate) use layouts::{Instance, OverlayVertex, PatchVertex, Vertex};

/// Copies by their original's address. The `Weak` keeps that address from being used again.
struct Copies<T, G, K = ()>(RefCell<ByAddress<T, G, K>>);
type ByAddress<T, G, K> = FxHashMap<(*const T, K), (Weak<T>, Rc<G>)>;

impl<T, G, K> Default for Copies<T, G, K> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T, G, K: Copy + Eq + Hash> Copies<T, G, K> {
    fn get(&self, original: &Arc<T>, kind: K, upload: impl FnOnce() -> Result<G, Error>) -> Result<Rc<G>, Error> {
        let key = (Arc::as_ptr(original), kind);
        if let Some((_, copy)) = self.0.borrow().get(&key) {
            return Ok(Rc::clone(copy));
        }
        let copy = Rc::new(upload()?);
        self.0.borrow_mut().insert(key, (Arc::downgrade(original), Rc::clone(&copy)));
        Ok(copy)
    }

    fn sweep(&mut self) {
        self.0.get_mut().retain(|_, (original, _)| original.strong_count() > 0);
    }
}

/// What a texture's mipmaps are made for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Levels {
    One,
    Smooth,
    /// The alpha threshold, out of 255.
    CutOut(u8),
}

impl Levels {
    fn of(self, image: &Image) -> Vec<Image> {
        image.mipmaps(if let Self::CutOut(threshold) = self { Some(f32::from(threshold) / 255.0) } else { None })
    }
}

pub(crate) struct Instances {
    pub(crate) buffer: VertexBuffer<Instance>,
    revision: Cell<u64>,
}

/// A forest, its tier, and whether these are its shadow casters.
pub(crate) type Slot = (NodeId, usize, bool);

/// Lit paint, and the sun that lit it.
type Sunlit = (Texture2d, Cell<Sun>);

pub(crate) type Buffers<V, I> = (VertexBuffer<V>, IndexBuffer<I>);

#[derive(Default)]
pub(crate) struct Resources {
    geometries: Copies<Geometry, Buffers<Vertex, u32>>,
    uv_densities: Copies<Geometry, Option<f32>>,
    patches: Copies<PatchMesh, Buffers<PatchVertex, u16>>,
    textures: Copies<Image, Texture2d, (Levels, Option<Atlas>)>,
    paints: Copies<Paint, Vec<Texture2d>>,
    sunlit: Copies<Paint, Sunlit>,
    layers: Copies<GroundLayers, Texture2dArray>,
    layer_atlases: Copies<GroundLayers, Texture2d>,
    /// Copies of terrain that the last sweep left.
    kept: usize,
    /// With whether each was drawn since the last sweep.
    instances: RefCell<FxHashMap<Slot, (Rc<Instances>, bool)>>,
}

impl Resources {
    /// Whether so much terrain is new since the last sweep that as much has probably been dropped.
    pub(crate) fn has_grown(&self) -> bool {
        self.terrain_copies() > self.kept + SWEEP_GROWTH
    }

    fn terrain_copies(&self) -> usize {
        self.patches.0.borrow().len() + self.paints.0.borrow().len() + self.sunlit.0.borrow().len()
    }

    pub(crate) fn sweep(&mut self) {
        self.geometries.sweep();
        self.uv_densities.sweep();
        self.patches.sweep();
        self.textures.sweep();
        self.paints.sweep();
        self.sunlit.sweep();
        self.layers.sweep();
        self.layer_atlases.sweep();
        self.instances.get_mut().retain(|_, (_, was_drawn)| std::mem::take(was_drawn));
        self.kept = self.terrain_copies();
    }

    pub(crate) fn geometry(
        &self,
        gl: &Rc<Context>,
        geometry: &Arc<Geometry>,
    ) -> Result<Rc<Buffers<Vertex, u32>>, Error> {
        self.geometries
            .get(geometry, (), || buffers(gl, cast_slice(geometry.vertices()), geometry.triangles().as_flattened()))
    }

    pub(crate) fn uv_density(&self, geometry: &Arc<Geometry>) -> Option<f32> {
        *self.uv_densities.get(geometry, (), || Ok(uv_density(geometry))).ok()?
    }

    pub(crate) fn patch(
        &self,
        gl: &Rc<Context>,
        mesh: &Arc<PatchMesh>,
    ) -> Result<Rc<Buffers<PatchVertex, u16>>, Error> {
        self.patches.get(mesh, (), || buffers(gl, cast_slice(mesh.vertices()), mesh.indices()))
    }

    pub(crate) fn texture(&self, gl: &Rc<Context>, image: &Arc<Image>, levels: Levels) -> Result<Rc<Texture2d>, Error> {
        self.textures.get(image, (levels, None), || texture(gl, image, levels))
    }

    pub(crate) fn atlas(
        &self,
        gl: &Rc<Context>,
        image: &Arc<Image>,
        levels: Levels,
        atlas: Atlas,
    ) -> Result<Rc<Texture2d>, Error> {
        self.textures.get(image, (levels, Some(atlas)), || {
            texture(gl, &atlas.lay_out([&**image].into_iter(), |image| levels.of(image)).or_driver()?, Levels::One)
        })
    }

    pub(crate) fn paint(&self, gl: &Rc<Context>, paint: &Arc<Paint>) -> Result<Rc<Vec<Texture2d>>, Error> {
        self.paints.get(paint, (), || paint.images().iter().map(|image| texture(gl, image, Levels::One)).collect())
    }

    /// The paint's `normals`, lit again whenever the sun has changed.
    pub(crate) fn sunlit(
        &self,
        gl: &Rc<Context>,
        (paint, normals): (&Arc<Paint>, &Image),
        sun: Sun,
    ) -> Result<Rc<Sunlit>, Error> {
        let lit =
            self.sunlit.get(paint, (), || Ok((texture(gl, &lit_corners(normals, sun), Levels::One)?, sun.into())))?;
        if lit.1.replace(sun) != sun {
            let whole = Rect { left: 0, bottom: 0, width: lit.0.width(), height: lit.0.height() };
            lit.0.write(whole, raw(&lit_corners(normals, sun)));
        }
        Ok(lit)
    }

    pub(crate) fn layer_atlas(
        &self,
        gl: &Rc<Context>,
        ground: &Arc<GroundLayers>,
    ) -> Result<(Rc<Texture2d>, Atlas), Error> {
        let images = || ground.layers.iter().take(8).map(|layer| &*layer.image);
        let atlas = Atlas::of_bands(images());
        let upload = || texture(gl, &atlas.lay_out(images(), |image| image.mipmaps(None)).or_driver()?, Levels::One);
        Ok((self.layer_atlases.get(ground, (), upload)?, atlas))
    }

    /// All at the size of the largest.
    pub(crate) fn layers(&self, gl: &Rc<Context>, ground: &Arc<GroundLayers>) -> Result<Rc<Texture2dArray>, Error> {
        self.layers.get(ground, (), || {
            let images = || ground.layers.iter().take(8).map(|layer| &layer.image);
            let side = images().map(|image| image.width().max(image.height())).max().unwrap_or(1).min(2048);
            let sized: Vec<_> = images().map(|image| sized(image, side, side)).collect();
            Texture2dArray::with_format(
                gl,
                sized.iter().map(|image| raw(image)).collect(),
                U8U8U8U8,
                MipmapsOption::AutoGeneratedMipmaps,
            )
            .or_driver()
        })
    }

    /// Uploads only if the batch has changed.
    pub(crate) fn instances(&self, gl: &Rc<Context>, slot: Slot, batch: &Batch) -> Result<Rc<Instances>, Error> {
        let (mut slots, trees) = (self.instances.borrow_mut(), cast_slice::<_, Instance>(batch.instances()));
        let instances = match slots.get(&slot).filter(|(instances, _)| instances.buffer.len() >= trees.len()) {
            Some((instances, _)) => Rc::clone(instances),
            None => {
                let buffer = VertexBuffer::empty_dynamic(gl, trees.len().next_power_of_two()).or_driver()?;
                Rc::new(Instances { buffer, revision: 0.into() })
            }
        };
        if instances.revision.replace(batch.revision()) != batch.revision() {
            // Invalidating spares a wait for draws that still read the old trees.
            instances.buffer.invalidate();
            instances.buffer.slice(..trees.len()).inspect(|part| part.write(trees));
        }
        slots.insert(slot, (Rc::clone(&instances), true));
        Ok(instances)
    }
}

pub(crate) fn buffers<V: glium::Vertex, I: glium::index::Index>(
    gl: &Rc<Context>,
    vertices: &[V],
    indices: &[I],
) -> Result<Buffers<V, I>, Error> {
    Ok((
        VertexBuffer::immutable(gl, vertices).or_driver()?,
        IndexBuffer::immutable(gl, TrianglesList, indices).or_driver()?,
    ))
}

fn sized(image: &Image, width: u32, height: u32) -> Cow<'_, Image> {
    if [image.width(), image.height()] == [width, height] {
        Cow::Borrowed(image)
    } else {
        Cow::Owned(image.resized(width, height))
    }
}

fn raw(image: &Image) -> RawImage2d<'_, u8> {
    let data = Cow::Borrowed(image.pixels().as_flattened());
    RawImage2d { data, width: image.width(), height: image.height(), format: ClientFormat::U8U8U8U8 }
}

/// An image larger than the driver allows is shrunk to fit.
fn texture(gl: &Rc<Context>, image: &Image, levels: Levels) -> Result<Texture2d, Error> {
    let limit = gl.get_capabilities().max_texture_size as u32;
    let image = sized(image, image.width().min(limit), image.height().min(limit));
    if levels == Levels::One {
        return Texture2d::with_format(gl, raw(&image), U8U8U8U8, MipmapsOption::NoMipmap).or_driver();
    }
    let mipmaps = levels.of(&image);
    let texture = Texture2d::with_format(gl, raw(&mipmaps[0]), U8U8U8U8, MipmapsOption::EmptyMipmaps).or_driver()?;
    for (level, image) in (1..).zip(&mipmaps[1..]) {
        let whole = Rect { left: 0, bottom: 0, width: image.width(), height: image.height() };
        texture.mipmap(level).inspect(|mipmap| mipmap.write(whole, raw(image)));
    }
    Ok(texture)
}
