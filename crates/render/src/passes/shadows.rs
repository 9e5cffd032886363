//! The key light's depth pictures of what is near the camera. Each is drawn again only when it would change.
//!
//! Animated models change in every frame, so they are drawn over a kept copy of everything else.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;
use std::sync::Arc;

use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption};
use glium::uniforms::MagnifySamplerFilter;
use glium::{BlitMask, BlitTarget, Rect, Surface};
use upland_scene::{Appearance, Drawable, Frame, Item, Mesh};

use super::pass::Pass;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::lighting::shadows::{MAX_CASCADES, Shadows, corner_of};
use crate::{Error, Statistics, materials};

#[derive(Default)]
pub(super) struct ShadowPass {
    whole: Map,
    /// All but the animated models. It is made when the first of those casts a shadow.
    still: Map,
}

#[derive(Default)]
struct Map {
    /// One cascade fills it, and several have a quarter each.
    texture: Option<Rc<DepthTexture2d>>,
    /// A hash of everything in each cascade, if that is all that it depends on.
    contents: [Option<u64>; MAX_CASCADES],
}

impl ShadowPass {
    /// `None` if nothing casts shadows.
    pub(super) fn draw(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        statistics: &mut Statistics,
    ) -> Result<Option<Shadows>, Error> {
        let count = frame.shadow_cascades().count();
        if count == 0 {
            return Ok(None);
        }
        let map = self.whole.texture(gpu)?;
        let side = if count == 1 { map.width() } else { map.width() / 2 };
        let is_animated = |item: &Item| frame.scene().animated(item.node).is_ok();
        for (number, cascade) in frame.shadow_cascades().enumerate() {
            let [left, bottom] = corner_of(number).map(|corner| corner * side);
            let square = Rect { left, bottom, width: side, height: side };
            let animated = || cascade.items().filter(is_animated);
            let still = || cascade.items().filter(|item| !is_animated(item));
            let still_contents = contents(&cascade, side.into(), still());
            let whole_contents = still_contents.and_then(|still| contents(&cascade, still, animated()));
            if !self.whole.begin(number, whole_contents) {
                continue;
            }
            let cleared = |map| {
                let mut canvas = SimpleFrameBuffer::depth_only(&gpu.gl, map).or_driver()?;
                canvas.clear((count > 1).then_some(&square), None, false, Some(0.0), None);
                Ok::<_, Error>(canvas)
            };
            let mut draw = |canvas, items: &mut dyn Iterator<Item = Item>| {
                let mut pass = Pass::shadow(gpu, cascade, canvas, number, square, statistics);
                for item in items {
                    materials::draw(&mut pass, &item)?;
                }
                gpu.rasteriser.before_new_target(&gpu.gl);
                Ok::<_, Error>(())
            };
            let still_map = animated().next().map(|_| self.still.texture(gpu)).transpose()?;
            if let Some(still_map) = &still_map {
                if self.still.begin(number, still_contents) {
                    draw(cleared(&**still_map)?, &mut still())?;
                    self.still.contents[number] = still_contents;
                }
                draw(copied(gpu, still_map, &map, square)?, &mut animated())?;
            } else {
                draw(cleared(&*map)?, &mut still())?;
            }
            self.whole.contents[number] = whole_contents;
        }
        self.whole.contents[count..].fill(None);
        self.still.contents[count..].fill(None);
        Ok(Shadows::new(frame, map))
    }
}

impl Map {
    fn texture(&mut self, gpu: &Gpu) -> Result<Rc<DepthTexture2d>, Error> {
        // A power of two keeps a cascade's steps at whole pixels.
        let side = gpu.settings.shadow_pixels.clamp(64, 8192).next_power_of_two();
        if let Some(map) = self.texture.as_ref().filter(|map| map.width() == side) {
            return Ok(Rc::clone(map));
        }
        *self = Self::default();
        let map = DepthTexture2d::empty_with_format(&gpu.gl, DepthFormat::I16, MipmapsOption::NoMipmap, side, side);
        Ok(Rc::clone(self.texture.insert(Rc::new(map.or_driver()?))))
    }

    /// Whether a cascade must be drawn to have these contents. If so, it has none until it is whole.
    fn begin(&mut self, cascade: usize, contents: Option<u64>) -> bool {
        self.contents[cascade].take_if(|own| Some(*own) != contents);
        self.contents[cascade].is_none()
    }
}

/// A canvas on `to`, with a square of it copied from `from`.
fn copied<'a>(
    gpu: &Gpu,
    from: &DepthTexture2d,
    to: &'a DepthTexture2d,
    square: Rect,
) -> Result<SimpleFrameBuffer<'a>, Error> {
    let source = SimpleFrameBuffer::depth_only(&gpu.gl, from).or_driver()?;
    let canvas = SimpleFrameBuffer::depth_only(&gpu.gl, to).or_driver()?;
    let Rect { left, bottom, width, height } = square;
    let target = BlitTarget { left, bottom, width: width as i32, height: height as i32 };
    canvas.blit_buffers_from_simple_framebuffer(
        &source,
        &square,
        &target,
        MagnifySamplerFilter::Nearest,
        BlitMask::depth(),
    );
    Ok(canvas)
}

/// `None` if a game's own material cuts something out, since that may change at any time.
fn contents<'a>(sun: &Frame, seed: u64, items: impl Iterator<Item = Item<'a>>) -> Option<u64> {
    let mut hasher = rustc_hash::FxHasher::default();
    seed.hash(&mut hasher);
    hasher.write(bytemuck::cast_slice(sun.camera_to_world().as_slice()));
    sun.camera().to_clip(1.0).m11.to_bits().hash(&mut hasher);
    for item in items {
        let appearance = item.drawable.appearance();
        if appearance.custom.is_some() && appearance.alpha_threshold > 0.0 {
            return None;
        }
        hasher.write(bytemuck::cast_slice(item.to_world.as_slice()));
        item.alpha.to_bits().hash(&mut hasher);
        match item.drawable {
            Drawable::Mesh(mesh) => hash_outline(mesh, &mut hasher),
            Drawable::Trees(trees) => {
                hash_outline(trees.mesh, &mut hasher);
                (trees.batch.revision(), discriminant(&trees.form)).hash(&mut hasher);
            }
            Drawable::Instances(instances) => {
                hash_outline(instances.mesh, &mut hasher);
                instances.revision.hash(&mut hasher);
            }
            Drawable::Deformed(deformed) => {
                hash_outline(deformed.mesh, &mut hasher);
                deformed.revision.hash(&mut hasher);
            }
            _ => {}
        }
    }
    Some(hasher.finish())
}

/// All that decides which pixels a mesh covers.
fn hash_outline(Mesh { geometry, appearance, .. }: &Mesh, hasher: &mut impl Hasher) {
    let Appearance { color, alpha_threshold, culling, winding, depth_write, wireframe, .. } = appearance;
    (Arc::as_ptr(geometry), color[3].to_bits(), alpha_threshold.to_bits()).hash(hasher);
    (discriminant(culling), discriminant(winding), depth_write, wireframe).hash(hasher);
    if let Some(texture) = &appearance.texture {
        (Arc::as_ptr(&texture.image), discriminant(&texture.function), discriminant(&texture.filter)).hash(hasher);
        texture.wrap.each_ref().map(discriminant).hash(hasher);
    }
}
