//! Upland's terrain meshes and walker, drawn by another renderer. Walk with the arrows.

use macroquad::prelude::*;
use nalgebra::UnitQuaternion;
use upland_mesh::{Loading, Patch, TerrainLod, View};
use upland_physics::Controls;
use upland_sim::{Clock, Outcome, Simulation};
use upland_world::{Settings, World, generate};

const FOV: f32 = 1.0;

/// One patch, measured from the eye, and lit from the normals that were baked for it.
fn convert(patch: &Patch, eye: nalgebra::Point3<f64>) -> Mesh {
    let (origin, normals) = (patch.mesh.origin(), &patch.paint.images()[0]);
    let offset = Vec3::from_array((origin - eye).cast().into());
    let vertices = patch.mesh.vertices().iter().map(|vertex| {
        let [x, y, z] = vertex.position;
        let [east, up, south, _] = normals.sample(patch.paint.uv_at(origin.x + f64::from(x), origin.z + f64::from(z)));
        let light = 0.35 + 0.65 * (vec3(east, up, south) * 2.0 - 1.0).dot(vec3(0.48, 0.64, 0.6)).max(0.0);
        let color = Color::new(0.45 * light, 0.6 * light, 0.3 * light, 1.0);
        Vertex::new2(offset + vec3(x, y - vertex.hem * patch.skirt, z), Vec2::ZERO, color)
    });
    Mesh { vertices: vertices.collect(), indices: patch.mesh.indices()[patch.indices.clone()].to_vec(), texture: None }
}

async fn walk() -> Outcome {
    let mut sim = Simulation::new(World::new(generate(1, 513)?.into(), Settings::default())?)?;
    let (mut lod, mut clock, mut yaw) = (TerrainLod::new(sim.terrain().clone()), Clock::default(), sim.start().yaw);
    gl_set_drawcall_buffer_capacity(1 << 16, 1 << 18);
    loop {
        let held = |key| f64::from(u8::from(is_key_down(key)));
        yaw += (held(KeyCode::Left) - held(KeyCode::Right)) * 2.0 * f64::from(get_frame_time());
        let mut controls = Controls::ahead(yaw).running();
        controls.forward = held(KeyCode::Up) - held(KeyCode::Down);
        sim.steer(controls);
        (0..clock.advance(get_frame_time().into())).try_for_each(|_| sim.tick())?;

        let eye = sim.player().position() + nalgebra::Vector3::y() * 1.7;
        let (turn, size) =
            (UnitQuaternion::from_euler_angles(0.0, yaw, 0.0), [screen_width() as u32, screen_height() as u32]);
        let target = -vec3(yaw.sin() as f32, 0.0, yaw.cos() as f32);
        clear_background(SKYBLUE);
        set_camera(&Camera3D {
            position: Vec3::ZERO,
            target,
            up: Vec3::Y,
            fovy: FOV,
            z_near: 0.3,
            z_far: 5000.0,
            ..Default::default()
        });
        for patch in lod.select(&View::new(eye, turn, FOV.into(), size), Loading::Stream)? {
            draw_mesh(&convert(patch, eye));
        }
        next_frame().await;
    }
}

#[macroquad::main("Upland in macroquad")]
async fn main() {
    walk().await.unwrap_or_else(|error| eprintln!("error: {error}"));
}
