//! The renderer honours every setting.

use std::sync::Arc;

use upland_app::heightfield::Placement;
use upland_app::mesh::{CardShape, Channels, Image, Loading, Vertex, Wrap};
use upland_app::prelude::*;
use upland_app::render::Renderer;
use upland_app::scene::*;

const BEHIND: [f32; 3] = [0.2, 0.4, 0.6];

fn picture(renderer: &mut Renderer, scene: &mut Scene, camera: NodeId) -> Image {
    renderer.draw(&scene.frame(camera, renderer.size(), Loading::Wait).unwrap()).unwrap();
    renderer.read_picture().unwrap()
}

/// A pixel near the middle of a triangle 10 m away, whose third vertex is red and whose u there is 1.25.
fn shown(renderer: &mut Renderer, light: Option<Light>, style: impl FnOnce(&mut Appearance)) -> [f32; 3] {
    let (mut scene, mut appearance) = (Scene::new(), Appearance::colored([0.8, 0.6, 0.4]).unlit());
    appearance.color[3] = 0.5;
    style(&mut appearance);
    let corners = [[-9.0, -9.0], [9.0, -9.0], [0.0, 9000.0]]
        .map(|[x, y]| Vertex::new([x, y, -10.0]).with_normal([0.0, 0.6, 0.8]).with_uv([1.25, 0.5]));
    let corners = vec![corners[0], corners[1], corners[2].with_color([255, 0, 0, 255])];
    scene.add(scene.root(), Mesh::new(Geometry::new(corners, vec![[0, 1, 2]]).unwrap(), appearance)).unwrap();
    light.into_iter().for_each(|light| _ = scene.add(scene.root(), light).unwrap());
    scene.background = BEHIND;
    let camera = scene.add(scene.root(), Camera::perspective(0.01)).unwrap();
    let [red, green, blue, _] = picture(renderer, &mut scene, camera).pixel(0, 0).map(|part| f32::from(part) / 255.0);
    [red, green, blue]
}

fn texture(function: TextureFunction, channels: Channels) -> Option<Texture> {
    let mut texture = Texture::new(
        Image::from_fn(2, 1, |x, _| if x == 0 { [51, 102, 255, 51] } else { [0, 0, 0, 255] }).with_channels(channels),
    );
    texture.function = function;
    Some(texture.filtered(Filter::Nearest, None))
}

fn mirrored(mut texture: Texture) -> Texture {
    texture.wrap = [Wrap::Mirror; 2];
    texture
}

#[test]
fn each_setting_gives_the_colour_that_m3g_specifies() {
    type Case = (fn(&mut Appearance), [f32; 3]);
    let cases: [Case; _] = [
        (|_| (), [0.8, 0.6, 0.4]),
        (|style| style.blend = Blend::Alpha, [0.5, 0.5, 0.5]),
        (|style| style.blend = Blend::AlphaAdd, [0.6, 0.7, 0.8]),
        (|style| style.blend = Blend::Modulate, [0.16, 0.24, 0.24]),
        (|style| style.blend = Blend::ModulateX2, [0.32, 0.48, 0.48]),
        (|style| style.alpha_threshold = 0.5, [0.8, 0.6, 0.4]),
        (|style| style.alpha_threshold = 0.51, BEHIND),
        (|style| style.culling = Culling::Front, BEHIND),
        (|style| style.winding = Winding::Clockwise, BEHIND),
        (|style| (style.culling, style.winding) = (Culling::None, Winding::Clockwise), [0.8, 0.6, 0.4]),
        (|style| style.shading = Shading::Flat, [0.8, 0.0, 0.0]),
        (|style| style.wireframe = true, BEHIND),
        (|style| style.texture = texture(TextureFunction::Replace, Channels::Rgba), [0.2, 0.4, 1.0]),
        (|style| style.texture = texture(TextureFunction::Modulate, Channels::Rgba), [0.16, 0.24, 0.4]),
        (|style| style.texture = texture(TextureFunction::Decal, Channels::Rgba), [0.68, 0.56, 0.52]),
        (|style| style.texture = texture(TextureFunction::Decal, Channels::Rgb), [0.2, 0.4, 1.0]),
        (|style| style.texture = texture(TextureFunction::Blend([1.0, 0.0, 0.5]), Channels::Rgba), [0.84, 0.36, 0.5]),
        (|style| style.texture = texture(TextureFunction::Add, Channels::Rgba), [1.0; 3]),
        (
            |style| (style.texture, style.blend) = (texture(TextureFunction::Replace, Channels::Alpha), Blend::Alpha),
            [0.32, 0.44, 0.56],
        ),
        (|style| style.texture = texture(TextureFunction::Replace, Channels::Rgb).map(Texture::clamped), [0.0; 3]),
        (|style| style.texture = texture(TextureFunction::Replace, Channels::Rgb).map(mirrored), [0.0; 3]),
        (|style| style.fog = Some(Fog::Linear { color: [0.0, 1.0, 0.0], near: 5.0, far: 25.0 }), [0.6, 0.7, 0.3]),
        (|style| style.fog = Some(Fog::Exponential { color: [0.0; 3], density: 0.0693 }), [0.4, 0.3, 0.2]),
    ];
    let mut renderer = upland_app::offscreen_renderer().unwrap();
    let is_close = |a: [f32; 3], b: [f32; 3]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.006);
    for (number, (style, expected)) in cases.into_iter().enumerate() {
        let found = shown(&mut renderer, None, style);
        assert!(is_close(found, expected), "case {number} gave {found:?}");
    }
    for (kind, share) in
        [(LightKind::Ambient, 0.5), (LightKind::Directional, 0.4), (LightKind::Spot { range: 1e4, angle: 0.1 }, 0.0)]
    {
        let found = shown(&mut renderer, Some(Light::new(kind, [0.5; 3])), |style| style.lit = true);
        assert!(is_close(found, [0.8, 0.6, 0.4].map(|part| part * share)), "{kind:?} gave {found:?}");
    }
}

#[test]
fn a_forests_billboard_matches_an_aligned_node_even_from_overhead() -> Outcome {
    let mut renderer = upland_app::offscreen_renderer()?;
    renderer.resize([120, 120])?;
    // Wider than any driver's textures, so that it has to be shrunk.
    let image = Image::from_fn(32_768, 2, |x, y| [(x / 128) as u8, y as u8 * 255, 200, 255]);
    let mut tier = Tier::cards(
        &Appearance::textured(Texture::new(Image::from_fn(1, 1, |_, _| [255; 4]))).unlit().cut_out(),
        CardShape::Billboard,
        1.0,
    );
    tier.meshes[0].appearance.texture = Some(Texture::new(image).filtered(Filter::Nearest, None));
    for eye in [[30.0, 5.0, 42.0], [18.0, 14.0, 25.0], [30.5, 25.0, 30.2], [30.0, 25.0, 30.0]].map(Point3::from) {
        let (foot, mut pictures) = (Point3::new(30.0, 0.0, 30.0), Vec::new());
        let forest =
            Forest::new(Arc::new(vec![Placement::new(foot, 8.0)]), Layout::new(9, 9, [8.0; 2])?, vec![tier.clone()]);
        let mut single = Node::new(tier.meshes[0].clone()).at(foot);
        single.transform.scale = Vector3::repeat(8.0);
        for node in [forest.into(), single] {
            let (mut scene, is_single) = (Scene::new(), matches!(node.content, Content::Mesh(_)));
            let camera = scene.add(
                scene.root(),
                Node::new(Camera::default()).at(eye).turned(UnitQuaternion::face_towards(&(eye - foot), &Vector3::x())),
            )?;
            let id = scene.add(scene.root(), node)?;
            scene
                .set_alignment(id, if is_single { Alignment::upright_billboard(None) } else { Alignment::default() })?;
            scene.align(scene.root(), Some(camera))?;
            pictures.push(picture(&mut renderer, &mut scene, camera));
        }
        let lit = pictures[0].pixels().iter().filter(|pixel| pixel[2] > 0).count();
        let unlike = pictures[0]
            .pixels()
            .iter()
            .zip(pictures[1].pixels())
            .filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 3))
            .count();
        assert!(unlike <= 3 && (lit > 500) == (eye.y < 20.0), "from {eye}: {lit} lit, {unlike} unlike");
    }
    Ok(())
}
