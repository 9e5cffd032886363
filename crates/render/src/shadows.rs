//! The sun's depth picture of what is near the camera. It is drawn again only when that changes.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use glium::Surface;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption};
use upland_scene::{Appearance, Drawable, Frame, Mesh};

use crate::error::OrDriver;
use crate::pass::{Gpu, Pass};
use crate::{Error, Statistics};

#[derive(Default)]
pub(crate) struct Shadows {
    pub(crate) map: Option<DepthTexture2d>,
    /// A hash of everything in the map.
    contents: u64,
}

impl Shadows {
    pub(crate) fn update(&mut self, gpu: &Gpu, sun: Frame, pass_number: u64) -> Result<Statistics, Error> {
        // A power of two keeps the sun's steps at whole pixels.
        let side = gpu.settings.shadow_pixels.clamp(64, 8192).next_power_of_two();
        let contents = contents(&sun, side);
        let map = match self.map.take().filter(|map| map.width() == side) {
            Some(map) => map,
            None => DepthTexture2d::empty_with_format(&gpu.gl, DepthFormat::I16, MipmapsOption::NoMipmap, side, side)
                .or_driver()?,
        };
        let map = self.map.insert(map);
        if std::mem::replace(&mut self.contents, contents) == contents {
            return Ok(Statistics::default());
        }
        let mut canvas = SimpleFrameBuffer::depth_only(&gpu.gl, &*map).or_driver()?;
        canvas.clear_depth(0.0);
        let mut pass = Pass::new(gpu, sun, canvas, pass_number);
        pass.is_shadow = true;
        pass.draw_items()?;
        gpu.flush();
        Ok(pass.statistics)
    }
}

fn contents(sun: &Frame, side: u32) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    side.hash(&mut hasher);
    hasher.write(bytemuck::cast_slice(sun.camera_to_world().as_slice()));
    for item in sun.items() {
        hasher.write(bytemuck::cast_slice(item.to_world.as_slice()));
        item.alpha.to_bits().hash(&mut hasher);
        match item.drawable {
            Drawable::Mesh(mesh) => hash_outline(mesh, &mut hasher),
            Drawable::Trees(trees) => {
                hash_outline(trees.mesh, &mut hasher);
                (trees.batch.revision(), discriminant(&trees.form)).hash(&mut hasher);
            }
            _ => {}
        }
    }
    hasher.finish()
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
