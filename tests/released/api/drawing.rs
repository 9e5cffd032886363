//! `mesh`, `scene`, `look` and `render`.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Matrix4, Point3, UnitQuaternion, UnitVector3, Vector3};
use upland_app::look::{Scenery, Style};
use upland_app::render::{Overlay, OverlayVertex, Renderer, Statistics};
use upland_heightfield::{Heightfield, Placements, Terrain, Tile};
use upland_mesh::{
    Bounds, CardShape, Channels, Crown, Effort, ForestLod, Geometry, Image, Instance, Loading, Model, NormalPainter,
    Opacity, Paint, Painter, Part, PatchMesh, TerrainLod, Vertex, View, Wrap, simplify, simplify_terrain,
};
use upland_scene::{
    Aim, Alignment, Appearance, Blend, Camera, Content, Culling, Daylight, Drawable, Filter, Fog, Forest, Form, Frame,
    GroundLayer, GroundLayers, Landscape, Light, LightKind, Mesh, Node, NodeId, PlacedLight, Scene, Shading, Target,
    Texture, TextureFunction, Tier, Water, Winding,
};
use upland_sim::Outcome;
use upland_world::World;
use upland_world::settings::{Look, Quality, TreeShape};

struct OwnPainter;

impl Painter for OwnPainter {
    fn paint(&self, tile: &Tile) -> Result<Vec<Image>, upland_heightfield::Error> {
        NormalPainter::normals(tile, |_: Vector3<f32>| ());
        NormalPainter.paint(tile)
    }
}

fn models(map: &Heightfield, terrain: &Terrain) -> Result<Model, upland_mesh::Error> {
    let image = Image::from_fn(2, 2, |_, _| [0u8; 4]).resized(1, 1);
    let channels: Channels = image.channels();
    let image = Image::new(image.width(), image.height(), image.pixels().to_vec())?.with_channels(channels);
    let _: ([u8; 4], [f32; 4], Vec<Image>) = (image.pixel(0, 0), image.sample([0.0; 2]), image.mipmaps(Some(0.5)));
    let vertex = Vertex::new([0.0; 3]).with_normal([0.0; 3]).with_uv([0.0; 2]).with_color([0; 4]);
    let _: ([f32; 3], [f32; 3], [f32; 2], [u8; 4]) = (vertex.position, vertex.normal, vertex.uv, vertex.color);
    let geometry = Geometry::new(vec![vertex], vec![[0u32; 3]])?.transformed(&Matrix4::identity())?;
    let _: (&[Vertex], &[[u32; 3]], Option<Bounds>) = (geometry.vertices(), geometry.triangles(), geometry.bounds());
    let _ = [Geometry::cuboid([1.0; 3]), Geometry::ball(1.0), Geometry::capsule(1.0, 3.0)];
    let _ = [simplify(map, 0.1, Effort::Thorough)?, simplify_terrain(terrain, 0.1, Effort::Thorough)?];
    let mut part = Part::new(Geometry::card(&image, CardShape::Crossed));
    let _: (&Arc<Geometry>, Opacity, [Wrap; 2]) = (&part.geometry, part.opacity, part.wrap);
    part.texture = Some(Arc::new(image));
    [part.double_sided, part.unlit] = [true; 2];
    let model = Model::new(vec![part]);
    let _: (&Vec<Part>, Image) = (&model.parts, model.bake_card(64));
    if let Some(Bounds { min, max }) = model.bounds() {
        let _: f64 = Bounds { min, max }.transformed(&Matrix4::identity()).distance_to(min);
    }
    model.transformed(&Matrix4::identity())
}

fn levels_of_detail(terrain: Terrain, trees: Arc<dyn Placements>, card: &Image) -> Outcome {
    let view = View::new(Point3::origin(), UnitQuaternion::identity(), 1.0, [64; 2]).limited_to(100.0);
    let mut forest = ForestLod::new(trees, terrain.layout(), 0.5);
    forest.set_budget(1 << 20);
    forest.set_crown(Some(Crown::of(card, CardShape::Crossed)));
    for batch in forest.select_all(&view, Loading::Stream)? {
        let Instance { position, height, yaw, tint, shade, .. } = batch.instances()[0];
        let _: ([f32; 3], [f32; 4], u64) = (position, [height, yaw, tint, shade], batch.revision());
    }
    let mut lod = TerrainLod::new(terrain);
    lod.set_pixel_error(1.0);
    lod.set_painter(Arc::new(OwnPainter));
    lod.set_budget(lod.bytes());
    for patch in lod.select(&view, Loading::Wait)? {
        let _: (&Arc<PatchMesh>, &Range<usize>, &Arc<Paint>) = (&patch.mesh, &patch.indices, &patch.paint);
        let _: (&[u16], [f32; 2], bool) = (patch.mesh.indices(), [patch.skirt, patch.error], view.sees(&patch.bounds));
    }
    let _: bool = lod.is_complete() && forest.is_complete() && lod.horizon().hides(&lod.patches()[0].bounds);
    Ok(())
}

fn appearance(image: Arc<Image>) -> Appearance {
    let mut texture = Texture::new(image).clamped().filtered(Filter::Nearest, None);
    texture.function = TextureFunction::Modulate;
    let _: (&Arc<Image>, [Wrap; 2], Option<Filter>) = (&texture.image, texture.wrap, texture.mipmaps);
    let (Filter::Nearest | Filter::Linear) = texture.filter;
    let mut look = Appearance::textured(texture).unlit().cut_out();
    look.color = Appearance::colored([1.0f32; 3]).color;
    [look.lit, look.depth_test, look.depth_write, look.wireframe] = [true; 4];
    look.alpha_threshold = 0.5f32;
    look.layer = 1i8;
    let _: (&Option<Texture>, &Option<Fog>, Blend) = (&look.texture, &look.fog, look.blend);
    let _: (Culling, Winding, Shading) = (look.culling, look.winding, look.shading);
    look
}

fn scene(world: &World, model: &Model, look: Appearance, image: Arc<Image>) -> Result<(), upland_scene::Error> {
    let mut scene = Scene::new();
    scene.background = [0.0f32; 3];
    let mut day = Daylight::at_hour(9.0);
    day.set_hour(10.0);
    [day.sunlight, day.skylight, day.zenith, day.horizon, day.glow] = [[1.0f32; 3]; 5];
    [day.visibility, day.clouds, day.wind, day.shadow_range] = [1.0f32; 4];
    let _: (UnitVector3<f32>, f64, &Option<Arc<Image>>) = (day.sun, day.seconds, &day.noise);
    day.water = Some(Water::new(0.0));
    day.edges = Some(world.terrain().layout().area());
    scene.daylight = Some(day);

    let root: NodeId = scene.root();
    let mut lens = Camera::perspective(1.0);
    [lens.near, lens.far] = [0.1f64, Camera::parallel(1.0, 9.0).far];
    let camera = scene.add(root, Node::new(lens).at([0.0; 3]).turned(UnitQuaternion::identity()))?;
    scene.add(root, Light::new(LightKind::Directional, [1.0; 3]))?;
    scene.add(root, Mesh::from(&model.parts[0]))?;
    let mut landscape = Landscape::new(world.terrain().clone(), look.clone());
    let mut layers = GroundLayers::default();
    layers.layers = vec![GroundLayer::new(image, 8.0)];
    landscape.layers = Some(Arc::new(layers));
    landscape.repeat = [1.0f64; 2];
    landscape.lod.set_pixel_error(1.0);
    scene.add(root, landscape)?;
    let mut tiers = Tier::cards_and_dots(&look, CardShape::Crossed);
    tiers.push(Tier::new(vec![Mesh::new(Geometry::ball(1.0), look)], Form::Billboard, 1.0));
    let mut forest = Forest::new(world.plants()[0].clone(), world.terrain().layout(), tiers);
    [forest.fade, forest.sway] = [0.0f32; 2];
    scene.add(root, forest)?;

    let id = scene.add_model(root, model)?;
    let group = scene.add_detached(Node::group());
    scene.set_parent(group, scene.parent(scene.children(id)?[0])?)?;
    let node: &mut Node = scene.node_mut(id)?;
    [node.visible, node.pickable] = [matches!(node.content, Content::Mesh(_)); 2];
    node.alpha = 1.0f32;
    node.scope = 1u32;
    node.transform.scale = node.transform.rotation * node.transform.translation;
    let _: [Matrix4<f64>; 3] =
        [scene.node(id)?.transform.to_matrix(), scene.to_world(id)?, scene.transform_between(id, root)?];
    scene.set_alignment(id, Alignment::new(Some(Aim { reference: None, target: Target::Origin }), None))?;
    scene.align(root, Some(camera))?;
    scene.update();
    let _: Option<Bounds> = scene.bounds(id)?;
    if let Some(pick) = scene.pick(root, &scene.camera_ray(camera, [0.5; 2], 1.0)?, u32::MAX)? {
        let _: (NodeId, [f64; 3]) = (pick.node, [pick.distance, pick.point.x, pick.normal.x]);
    }
    scene.remove(group)?;

    let frame: Frame = scene.frame(camera, [64; 2], Loading::Wait)?;
    let _: (Camera, Matrix4<f64>, &[PlacedLight]) = (frame.camera(), frame.camera_to_world(), frame.lights());
    let _: (Option<Frame>, bool) = (frame.shadows(), frame.is_complete());
    for item in frame.items() {
        let _: (NodeId, &Matrix4<f64>, f32, Drawable) = (item.node, item.to_world, item.alpha, item.drawable);
    }
    Ok(())
}

fn look(scene: &mut Scene, world: &World) -> Result<NodeId, upland_app::look::Error> {
    let mut style = Style::of(world);
    style.look = Look::Rich;
    style.quality = Quality::Low;
    style.hour = 9.0f32;
    style.trees = Some(TreeShape::Crossed);
    let mut scenery = Scenery::new(scene, world, style)?;
    scenery.set_style(scene, scenery.style())?;
    scenery.replace(scene, world, style)?;
    Ok(scenery.node())
}

fn render(frame: &Frame) -> Result<Vec<f32>, upland_app::render::Error> {
    let mut renderer = Renderer::headless()?;
    let _: (&str, bool, u32) = (renderer.device(), renderer.is_software(), renderer.max_side());
    let mut settings: upland_app::render::Settings = renderer.settings();
    [settings.samples, settings.shadow_pixels] = [1u32; 2];
    [settings.suits_software, settings.wireframe] = [false; 2];
    settings.anisotropy = 1u16;
    settings.detail_range = 1.0f32;
    renderer.set_settings(settings)?;
    renderer.resize(renderer.size())?;
    let Statistics { triangles, draw_calls, .. } = renderer.draw(frame)?;
    let _: [usize; 2] = [triangles, draw_calls];
    renderer.with_glium(|_, target| upland_app::render::glium::Surface::clear_depth(target, 0.0))?;
    let corner = OverlayVertex { position: [0.0; 2], uv: [0.0; 2], color: [0; 4] };
    let mut overlay = Overlay::new(vec![corner], vec![0u32; 3], Arc::new(renderer.read_picture()?));
    overlay.clip = [0u32; 4];
    renderer.draw_overlay(&overlay)?;
    renderer.present()?;
    renderer.finish();
    renderer.read_depth()
}
