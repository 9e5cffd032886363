//! The key light's depth pictures of what is near the camera. Each is drawn again only when it would change.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;
use std::sync::Arc;

use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption};
use glium::{Rect, Surface};
use upland_scene::{Appearance, Drawable, Frame, Mesh};

use super::pass::Pass;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::lighting::shadows::{MAX_CASCADES, Shadows, corner_of};
use crate::{Error, Statistics, materials};

#[derive(Default)]
pub(super) struct ShadowPass {
    /// One cascade fills it, and several have a quarter each.
    map: Option<Rc<DepthTexture2d>>,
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
        let map = self.map(gpu)?;
        let side = if count == 1 { map.width() } else { map.width() / 2 };
        for (number, cascade) in frame.shadow_cascades().enumerate() {
            let contents = contents(&cascade, side);
            if contents.is_some() && self.contents[number] == contents {
                continue;
            }
            // Until it is whole.
            self.contents[number] = None;
            let [left, bottom] = corner_of(number).map(|corner| corner * side);
            let square = Rect { left, bottom, width: side, height: side };
            let mut canvas = SimpleFrameBuffer::depth_only(&gpu.gl, &*map).or_driver()?;
            canvas.clear((count > 1).then_some(&square), None, false, Some(0.0), None);
            let mut pass = Pass::shadow(gpu, cascade, canvas, number, square, statistics);
            cascade.items().try_for_each(|item| materials::draw(&mut pass, &item))?;
            gpu.rasteriser.before_new_target(&gpu.gl);
            self.contents[number] = contents;
        }
        self.contents[count..].fill(None);
        Ok(Shadows::new(frame, map))
    }

    fn map(&mut self, gpu: &Gpu) -> Result<Rc<DepthTexture2d>, Error> {
        // A power of two keeps a cascade's steps at whole pixels.
        let side = gpu.settings.shadow_pixels.clamp(64, 8192).next_power_of_two();
        if let Some(map) = self.map.as_ref().filter(|map| map.width() == side) {
            return Ok(Rc::clone(map));
        }
        *self = Self::default();
        let map = DepthTexture2d::empty_with_format(&gpu.gl, DepthFormat::I16, MipmapsOption::NoMipmap, side, side);
        Ok(Rc::clone(self.map.insert(Rc::new(map.or_driver()?))))
    }
}

/// `None` if a game's own material cuts something out, since that may change at any time.
fn contents(sun: &Frame, side: u32) -> Option<u64> {
    let mut hasher = rustc_hash::FxHasher::default();
    side.hash(&mut hasher);
    hasher.write(bytemuck::cast_slice(sun.camera_to_world().as_slice()));
    sun.camera().to_clip(1.0).m11.to_bits().hash(&mut hasher);
    for item in sun.items() {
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
