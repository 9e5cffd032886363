//! A glTF model with its data in another folder, as a prop: drawn, stood on and packed.

use std::path::Path;

use serde_json::json;
use upland_app::Pose;
use upland_app::mesh::Image;
use upland_app::prelude::*;

use crate::pictures::{picture, save_png, studio};

/// A level square 2 m wide, which its parent node doubles and lifts by 3 m. Its picture is half clear
/// and half red, and is shifted by a half, so the red is in the west.
fn write_deck(home: &Path, models: &Path) -> Outcome {
    let corners: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let positions = corners.iter().flat_map(|[u, v]| [2.0 * u - 1.0, 0.0, 2.0 * v - 1.0]);
    let numbers = positions.chain(corners.into_iter().flatten());
    std::fs::write(models.join("deck data.bin"), numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>())?;
    let halves = Image::from_fn(64, 64, |x, _| [255, 0, 0, if x < 32 { 0 } else { 255 }]);
    save_png(home.join("deck.png"), &halves)?;
    let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}});
    let model = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_texture_transform"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0, "translation": [0, 1.5, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]}],
        "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": texture}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "deck.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1]},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80}],
        "buffers": [{"uri": "../models/deck%20data.bin", "byteLength": 80}],
    });
    Ok(std::fs::write(home.join("deck.gltf"), model.to_string())?)
}

#[test]
fn a_prop_is_drawn_and_solid_from_its_files_and_from_a_pack_without_them() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [home, models, pack] = ["home", "models", "all.upland"].map(|name| folder.path().join(name));
    [&home, &models].into_iter().try_for_each(std::fs::create_dir)?;
    write_deck(&home, &models)?;
    std::fs::write(home.join("flat.r32"), [10f32.to_le_bytes(); 65 * 65].as_flattened())?;
    let text = "[terrain]\nheightmap = 'flat.r32'\n[[props]]\nmodel = 'deck.gltf'\nposition = [30, 30]\n[view]\nlook = 'plain'";
    std::fs::write(home.join("world.toml"), text)?;

    let loose = World::open(&home, &Overrides::default())?;
    assert_eq!(loose.inputs_outside_folder(), [models.join("deck data.bin").canonicalize()?]);
    loose.pack(&pack, &mut |_| ())?;
    [&home, &models].into_iter().try_for_each(std::fs::remove_dir_all)?;
    for world in [loose, World::open(&pack, &Overrides::default())?] {
        // From 4 m over the deck, a metre of it spans 39 pixels.
        let seen = picture(&mut studio(&world, Pose::new([30.0, 17.0, 30.0], 0.0, -90f64.to_radians()))?)?;
        let is_red = |x: u32| seen.pixel(x, 90)[0] > 150 && seen.pixel(x, 90)[1] < 20;
        assert_eq!([76, 88, 154, 166, 232].map(is_red), [false, true, true, false, false]);

        let mut sim = Simulation::new(world)?;
        let player = sim.player_id();
        sim.physics_mut().walker_mut(player)?.teleport([29.0, 15.0, 30.0].into())?;
        (0..90).try_for_each(|_| sim.tick())?;
        assert!(sim.player().is_grounded() && (sim.player().position().y - 13.0).abs() < 0.02, "{:?}", sim.player());
    }
    Ok(())
}
