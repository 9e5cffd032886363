//! One model in many places.

use upland_app::mesh::{Loading, Model, Part};
use upland_app::nalgebra::{Matrix4, Similarity3};
use upland_app::prelude::*;
use upland_app::scene::InstancedModel;
use upland_app::world::Noise;
use upland_app::{Pose, Studio};

use crate::pictures::{difference, grey_world, picture, studio};

fn field() -> Outcome<Studio> {
    studio(&grey_world(|_, _| 0.0, "hour = 9")?, Pose::new([256.0, 12.0, 500.0], 0.0, -0.2))
}

/// Turned and sized by lot, all over the field.
fn poses(count: i64) -> impl Iterator<Item = Similarity3<f64>> {
    (0..count).map(|at| Noise::new(2).draws([at, 0]).map(f64::from)).map(|[x, z, turn, size]| {
        Similarity3::new(Vector3::new(512.0 * x, 1.0, 512.0 * z), Vector3::new(0.3, 6.0, 0.0) * turn, 0.5 + size)
    })
}

#[test]
fn instances_look_as_nodes_do_with_their_shadows() -> Outcome {
    let model = Model::new(vec![Part::new(Geometry::cuboid([2.0, 3.0, 5.0]))]);
    let mut studio = field()?;
    let bare = picture(&mut studio)?;
    let group = studio.scene.add(studio.scene.root(), Node::group())?;
    for pose in poses(600) {
        let id = studio.scene.add_model(group, &model)?;
        let transform = &mut studio.scene.node_mut(id)?.transform;
        transform.translation = pose.isometry.translation.vector;
        transform.rotation = pose.isometry.rotation;
        transform.scale = Vector3::repeat(pose.scaling());
    }
    let nodes = picture(&mut studio)?;
    studio.scene.remove(group)?;
    let mut instanced = InstancedModel::new(&model);
    instanced.set_poses(poses(600));
    studio.scene.add(studio.scene.root(), instanced)?;
    let change = difference(&nodes, &picture(&mut studio)?);
    assert!(change < 0.15 * difference(&nodes, &bare), "{change} of {}", difference(&nodes, &bare));
    Ok(())
}

#[test]
fn an_impostor_has_the_outline_colours_and_light_of_its_model_from_any_side() -> Outcome {
    let colored = |geometry: Geometry, color| {
        let vertices = geometry.vertices().iter().map(|vertex| vertex.with_color(color)).collect();
        Geometry::new(vertices, geometry.triangles().to_vec()).map(Part::new)
    };
    let head = Geometry::ball(2.0).transformed(&Matrix4::new_translation(&Vector3::new(0.0, 3.0, 4.0)))?;
    let model = Model::new(vec![
        colored(Geometry::cuboid([3.0, 3.0, 9.0]), [220, 40, 40, 255])?,
        colored(head, [40, 40, 220, 255])?,
    ]);
    for height in [12.0, 150.0] {
        let mut studio = field()?;
        studio.set_pose(Pose::new([256.0, height, 500.0], 0.0, -height / 200.0))?;
        let bare = picture(&mut studio)?.resized(80, 45);
        let [meshes, impostors] = [0.0, 48.0].map(|pixels| -> Outcome<_> {
            let mut instanced = InstancedModel::new(&model);
            instanced.impostor_pixels = pixels;
            instanced.pixel_error = 0.1;
            instanced.set_poses(poses(300));
            let id = studio.scene.add(studio.scene.root(), instanced)?;
            let triangles = studio.draw(Loading::Wait)?.triangles;
            studio.scene.remove(id)?;
            Ok((studio.renderer.read_picture()?.resized(80, 45), triangles))
        });
        let (meshes, impostors) = (meshes?, impostors?);
        let share = difference(&meshes.0, &impostors.0) / difference(&meshes.0, &bare);
        assert!(share < 0.3 && impostors.1 < meshes.1 / 2, "from {height} m: {share}, {} of {}", impostors.1, meshes.1);
    }
    Ok(())
}

#[test]
fn ten_thousand_take_a_few_draws_and_a_small_share_of_their_triangles() -> Outcome {
    let ball = Geometry::ball(1.0);
    let all_triangles = 10_000 * ball.triangles().len();
    let mut studio = field()?;
    let bare = studio.draw(Loading::Wait)?;
    let mut instanced = InstancedModel::new(&Model::new(vec![Part::new(ball)]));
    instanced.set_poses(poses(10_000));
    studio.scene.add(studio.scene.root(), instanced)?;
    let report = studio.draw(Loading::Wait)?;
    let triangles = report.triangles - bare.triangles;
    assert!(triangles > 2000 && triangles < all_triangles / 20, "{triangles} of {all_triangles}");
    assert!(report.draw_calls < bare.draw_calls + 100, "{report:?}");
    Ok(())
}
