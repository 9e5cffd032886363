//! Inheritance, ordering, culling and picking.

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Heightfield, Layout, Ray};
use upland_mesh::{Geometry, Loading};
use upland_scene::{Appearance, Blend, Camera, Culling, Error, Landscape, Mesh, Node, NodeId, Scene};

fn cube(scene: &mut Scene, parent: NodeId, z: f64, style: impl FnOnce(&mut Appearance)) -> NodeId {
    let mut appearance = Appearance::default();
    style(&mut appearance);
    scene.add(parent, Node::new(Mesh::new(Geometry::cuboid([2.0; 3]), appearance)).at([0.0, 0.0, z])).unwrap()
}

fn drawn(scene: &mut Scene, camera: NodeId) -> Vec<(NodeId, f32)> {
    scene.frame(camera, [100, 100], Loading::Wait).unwrap().items().map(|item| (item.node, item.alpha)).collect()
}

#[test]
fn layers_come_first_then_opaque_near_to_far_then_blended_far_to_near() {
    let mut scene = Scene::new();
    let (root, camera) = (scene.root(), scene.add(scene.root(), Camera::default()).unwrap());
    let [near_glass, far_glass] = [-5.0, -50.0].map(|z| cube(&mut scene, root, z, |style| style.blend = Blend::Alpha));
    let [far, near, _behind] = [-40.0, -10.0, 10.0].map(|z| cube(&mut scene, root, z, |_| ()));
    let under = cube(&mut scene, root, -90.0, |style| (style.layer, style.blend) = (-1, Blend::Alpha));
    assert_eq!(drawn(&mut scene, camera), [under, near, far, far_glass, near_glass].map(|id| (id, 1.0)));
}

#[test]
fn alpha_and_visibility_are_inherited_and_scope_is_not() {
    let mut scene = Scene::new();
    let [camera, group] =
        [Node::new(Camera::default()), Node::group()].map(|node| scene.add(scene.root(), node).unwrap());
    let child = cube(&mut scene, group, -5.0, |_| ());
    [group, child].into_iter().for_each(|id| scene.node_mut(id).unwrap().alpha = 0.5);
    scene.node_mut(group).unwrap().scope = 0;
    assert_eq!(drawn(&mut scene, camera), [(child, 0.25)]);
    scene.node_mut(group).unwrap().visible = false;
    assert_eq!(drawn(&mut scene, camera), []);
    scene.set_parent(child, Some(scene.root())).unwrap();
    assert_eq!(drawn(&mut scene, camera), [(child, 0.5)]);
    (scene.node_mut(child).unwrap().scope, scene.node_mut(camera).unwrap().scope) = (0b01, 0b10);
    assert_eq!(drawn(&mut scene, camera), []);
}

#[test]
fn ids_die_with_their_nodes_and_cycles_are_refused() {
    let mut scene = Scene::new();
    let parent = scene.add(scene.root(), Node::group()).unwrap();
    let child = cube(&mut scene, parent, 0.0, |_| ());
    assert!(matches!(scene.set_parent(parent, Some(child)), Err(Error::Cycle)));
    assert!(matches!(scene.remove(scene.root()), Err(Error::Root)));
    scene.remove(parent).unwrap();
    let apart = scene.add_detached(Node::group());
    assert!(matches!(scene.node(child), Err(Error::NoSuchNode)));
    assert!(matches!(scene.transform_between(apart, scene.root()), Err(Error::SeparateTrees)));
}

#[test]
fn a_ray_picks_the_nearest_face_that_is_drawn_and_pickable() {
    let mut scene = Scene::new();
    let (root, group) = (scene.root(), scene.add(scene.root(), Node::group()).unwrap());
    scene.node_mut(group).unwrap().transform.scale = Vector3::repeat(2.0);
    let (inside_out, far) =
        (cube(&mut scene, group, -5.0, |style| style.culling = Culling::Front), cube(&mut scene, root, -30.0, |_| ()));
    let plain = Heightfield::from_fn(Layout::new(9, 9, [1.0; 2]).unwrap(), |_, _| -4.0).unwrap();
    let ground = scene.add(root, Landscape::new(plain.into(), Appearance::default())).unwrap();
    let pick = |scene: &Scene, way: Vector3<f64>| {
        scene
            .pick(root, &Ray::new(Point3::new(0.5, 0.25, 0.0), way), u32::MAX)
            .unwrap()
            .map(|pick| (pick.node, pick.distance))
    };
    assert_eq!(
        [pick(&scene, -Vector3::z()), pick(&scene, -Vector3::y())],
        [Some((inside_out, 12.0)), Some((ground, 4.25))]
    );
    scene.node_mut(group).unwrap().pickable = false;
    assert_eq!(pick(&scene, -Vector3::z()), Some((far, 29.0)));
    let bounds = scene.bounds(root).unwrap().unwrap();
    assert_eq!([bounds.min, bounds.max], [Point3::new(-2.0, -4.0, -31.0), Point3::new(8.0, 2.0, 8.0)]);
}
