//! A turret that tracks a target, and a sign that stays upright while it faces the camera.

use nalgebra::Vector3;
use upland_scene::{Aim, Alignment, Camera, Error, Node, Scene, Target};

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let root = scene.root();
    let camera = scene.add(root, Node::new(Camera::default()).at([0.0, 30.0, 10.0]))?;
    let [turret, sign, target] = [(); 3].map(|()| scene.add(root, Node::group()));
    let (turret, sign, target) = (turret?, sign?, target?);

    // Z points at the target, and Y stays as near to the world's as that allows.
    let at_target = Aim { reference: Some(target), target: Target::Origin };
    let upwards = Aim { reference: Some(root), target: Target::YAxis };
    scene.set_alignment(turret, Alignment::new(Some(at_target), Some(upwards)))?;
    scene.set_alignment(sign, Alignment::upright_billboard(Some(camera)))?;

    for east in [-20.0, 0.0, 20.0] {
        scene.node_mut(target)?.transform.translation = Vector3::new(east, 10.0, -20.0);
        scene.align(root, None)?;
        let barrel = scene.node(turret)?.transform.rotation * Vector3::z();
        let post = scene.node(sign)?.transform.rotation * Vector3::y();
        println!("the barrel points along {:.2?}, and the post along {:.2?}", barrel.as_slice(), post.as_slice());
    }
    Ok(())
}
