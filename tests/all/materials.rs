//! Textures, glTF's materials and a game's own.

use std::sync::Arc;

use upland_app::formats::{read_model, write_glb};
use upland_app::mesh::{Filter, Image, Loading, Model, Opacity, Part, Pbr, TextureMap, Vertex};
use upland_app::prelude::*;
use upland_app::render::{Error, Renderer};
use upland_app::scene::{Camera, CustomMaterial, Daylight, Scene, Texture};
use upland_app::world::Noise;
use upland_app::{Pose, offscreen_renderer};

use crate::pictures::{brightness, difference, grey_world, picture, save_png, studio, world_node};

/// A square 2 m wide that faces south. `uv` gives a corner's coordinates from its place, east and down from 0 to 1.
fn square(uv: fn([f32; 2]) -> [f32; 2]) -> Part {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|[east, down]: [f32; 2]| {
        Vertex::new([2.0 * east - 1.0, 1.0 - 2.0 * down, 0.0]).with_normal([0.0, 0.0, 1.0]).with_uv(uv([east, down]))
    });
    Part::new(Geometry::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap())
}

/// As it comes back from a file.
fn saved(part: Part) -> Outcome<Mesh> {
    let mut bytes = Vec::new();
    write_glb(&Model::new(vec![part]), &mut bytes)?;
    Ok(Mesh::from(&read_model(&bytes, &mut |_| unreachable!("a GLB is whole"))?.model.parts[0]))
}

/// The square fills the picture.
fn shown(renderer: &mut Renderer, mesh: Mesh, daylight: Option<Daylight>) -> Outcome<Image> {
    let mut scene = Scene::new();
    scene.daylight = daylight;
    scene.add(scene.root(), mesh)?;
    let camera = scene.add(scene.root(), Node::new(Camera::perspective(0.1f64.atan() * 2.0)).at([0.0, 0.0, 10.0]))?;
    renderer.resize([32, 32])?;
    renderer.draw(&scene.frame(camera, renderer.size(), Loading::Wait)?)?;
    Ok(renderer.read_picture()?)
}

fn with_pbr(part: Part, change: impl FnOnce(&mut Pbr)) -> Outcome<Mesh> {
    let mut pbr = Pbr::default();
    change(&mut pbr);
    let mut part = part;
    part.pbr = Some(Arc::new(pbr));
    saved(part)
}

fn even(color: [u8; 3]) -> Option<TextureMap> {
    Some(TextureMap::new(Image::from_fn(2, 2, |_, _| [color[0], color[1], color[2], 255])))
}

#[test]
fn an_opaque_material_shows_the_colour_under_clear_pixels() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    for side in [16, 256] {
        let mut part = square(|place| place);
        let halves = Image::from_fn(side, side, |_, y| if y < side / 2 { [250, 0, 0, 0] } else { [0, 0, 250, 255] });
        part.texture = Some(Arc::new(halves));
        part.unlit = true;
        assert_eq!(shown(&mut renderer, saved(part)?, None)?.pixel(16, 8), [250, 0, 0, 255], "{side} pixels");
    }
    Ok(())
}

#[test]
fn a_nearest_filter_keeps_pixel_art_sharp() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    let [nearest, linear] = [Filter::Nearest, Filter::Linear].map(|filter| -> Outcome<usize> {
        let mut part = square(|place| place);
        part.texture = Some(Arc::new(Image::from_fn(4, 4, |x, y| [255 * ((x + y) % 2) as u8, 0, 0, 255])));
        part.filter = filter;
        part.unlit = true;
        let picture = shown(&mut renderer, saved(part)?, None)?;
        Ok(picture.pixels().iter().filter(|pixel| !matches!(pixel[0], 0 | 255)).count())
    });
    assert!(nearest? == 0 && linear? > 500);
    Ok(())
}

#[test]
fn a_colour_factor_follows_the_srgb_curve() -> Outcome {
    let gltf = r#"{
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.002, 0.02, 0.5, 0.5]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "corners.bin"}]
    }"#;
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let model = read_model(gltf.as_bytes(), &mut |_| Ok(corners.clone()))?.model;
    assert_eq!(model.parts[0].geometry.vertices()[0].color, [7, 39, 188, 128]);
    assert_eq!(saved(model.parts[0].clone())?.geometry.vertices()[0].color, [7, 39, 188, 128]);
    Ok(())
}

#[test]
fn a_normal_map_leans_the_same_way_however_it_is_turned_or_mirrored() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    let morning = || Some(Daylight::at_hour(8.0));
    type Case = (fn([f32; 2]) -> [f32; 2], [u8; 3], [u8; 3]);
    // A way to lay it on, and the texels that then lean east and west.
    let cases: [Case; _] = [
        (|[east, down]| [east, down], [218, 128, 218], [37, 128, 218]),
        (|[east, down]| [1.0 - east, down], [37, 128, 218], [218, 128, 218]),
        (|[east, down]| [down, 1.0 - east], [128, 218, 218], [128, 37, 218]),
        (|[east, down]| [down, east], [128, 37, 218], [128, 218, 218]),
    ];
    let mut seen = Vec::new();
    for (uv, east, west) in cases {
        for texel in [east, west] {
            let mesh = with_pbr(square(uv), |pbr| pbr.normal_map = even(texel))?;
            seen.push(brightness(&shown(&mut renderer, mesh, morning())?));
        }
    }
    assert!(seen[0] > 1.3 * seen[1], "{seen:?}");
    assert!(seen.chunks(2).all(|pair| (pair[0] - seen[0]).abs() + (pair[1] - seen[1]).abs() < 0.02), "{seen:?}");
    Ok(())
}

#[test]
fn metal_mirrors_the_sky_and_maps_darken_and_glow() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    let mut top = |hour: f32, change: fn(&mut Pbr)| -> Outcome<[u8; 4]> {
        let mut daylight = Daylight::at_hour(hour);
        daylight.sunlight = [0.0; 3];
        daylight.horizon = [0.0, 1.0, 0.0];
        Ok(shown(&mut renderer, with_pbr(square(|place| place), change)?, Some(daylight))?.pixel(16, 1))
    };
    let matte = top(12.0, |_| ())?;
    let mirror = top(12.0, |pbr| {
        pbr.metallic = 1.0;
        pbr.metallic_roughness_map = even([0, 0, 255]);
    })?;
    assert!(mirror[1] > matte[1] && mirror[0] < matte[0], "{mirror:?} against {matte:?}");
    assert!(top(12.0, |pbr| pbr.occlusion_map = even([40, 255, 255]))?[1] < matte[1] / 2);
    let glow = top(0.0, |pbr| {
        pbr.emissive = [3.0; 3];
        pbr.emissive_map = even([255, 0, 0]);
    })?;
    assert!(glow[0] > 230 && glow[1] < 130, "{glow:?}");
    Ok(())
}

fn custom(material: CustomMaterial) -> Mesh {
    let mut mesh = Mesh::from(&square(|place| place));
    mesh.appearance = Appearance::custom(material);
    mesh
}

#[test]
fn a_games_own_surface_takes_its_parameters_and_the_engines_light_and_haze() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    let code =
        "// Größe\nvoid surface(inout Surface s) { s.color = s.local.x < edge ? tint : texture(paper, s.uv).rgb; }";
    let paper = Texture::new(Image::from_fn(1, 1, |_, _| [0, 0, 255, 255]));
    let mut material = CustomMaterial::new("halves", code).with("tint", [1.0, 0.0, 0.0]).with("paper", paper);
    for (edge, middle) in [(0.5, [255, 0, 0, 255]), (-0.5, [0, 0, 255, 255])] {
        material.set("edge", edge);
        let mut mesh = custom(material.clone());
        mesh.appearance.lit = false;
        assert_eq!(shown(&mut renderer, mesh, None)?.pixel(16, 16), middle);
    }
    for visibility in [10.0, 1e4] {
        let mut daylight = Daylight::at_hour(9.0);
        daylight.visibility = visibility;
        let unchanged = custom(CustomMaterial::new("plain", "void surface(inout Surface s) {}"));
        let own = shown(&mut renderer, unchanged, Some(daylight.clone()))?;
        assert!(difference(&own, &shown(&mut renderer, Mesh::from(&square(|place| place)), Some(daylight))?) < 3.0);
    }
    Ok(())
}

#[test]
fn a_mistake_in_a_games_material_is_an_error_with_its_line() -> Outcome {
    let mut renderer = offscreen_renderer()?;
    let misspelt =
        CustomMaterial::new("lava", "void surface(inout Surface s) {\n\n    s.color = tnit;\n}").with("tint", [1.0; 3]);
    let drawing = shown(&mut renderer, custom(misspelt.clone()), Some(Daylight::at_hour(9.0))).unwrap_err().to_string();
    assert!(drawing.starts_with("the material \"lava\", line 3: ") && drawing.contains("tnit"), "{drawing}");
    assert_eq!(renderer.check_material(&misspelt).unwrap_err().to_string(), drawing);
    let empty = "void surface(inout Surface s) {}";
    for (material, line) in [
        (CustomMaterial::new("unclosed", "\nvoid surface(inout Surface s) {"), Some(2)),
        (CustomMaterial::new("no function", ""), None),
        (CustomMaterial::new("code for a name", empty).with("a; float b", 1.0), None),
    ] {
        let error = renderer.check_material(&material).unwrap_err();
        assert!(matches!(error, Error::Material { line: found, .. } if found == line), "{error}");
    }
    Ok(renderer.check_material(&CustomMaterial::new("sound", empty))?)
}

/// Specks of 4 pixels that cover 30%.
fn leaves() -> Image {
    let is_leaf = |x: u32, y: u32| Noise::new(5).draws([i64::from(x / 4), i64::from(y / 4)])[0] < 0.3;
    Image::from_fn(256, 256, |x, y| [40, 120, 30, if is_leaf(x, y) { 255 } else { 0 }])
}

#[test]
fn thin_leaves_cover_as_much_from_afar_in_every_look() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [card, list] = ["card.png", "tree.csv"].map(|name| folder.path().join(name));
    save_png(&card, &leaves())?;
    std::fs::write(&list, "x,z,height\n256,256,10")?;
    for look in ["classic", "plain", "rich"] {
        let text = format!(
            "look = '{look}'\nwind = 0\nfov = 15\n[[foliage]]\nshape = 'billboard'\ntexture = '{}'\npositions = '{}'",
            card.display(),
            list.display()
        );
        let mut studio = studio(&grey_world(|_, _| 0.0, &text)?, Pose::default())?;
        world_node(&mut studio, 0)?.visible = false;
        for metres in [45.0, 90.0, 140.0, 250.0] {
            studio.set_pose(Pose::new([256.0, 5.0, 256.0 + metres], 0.0, 0.0))?;
            let with = picture(&mut studio)?;
            world_node(&mut studio, 1)?.visible = false;
            let sky = picture(&mut studio)?;
            world_node(&mut studio, 1)?.visible = true;
            // The classic look blends, so a pixel may be partly leaf.
            let blues = with.pixels().iter().zip(sky.pixels()).map(|(with, sky)| [with[2], sky[2]].map(f64::from));
            let leaf = |[with, sky]: [f64; 2]| {
                if look == "classic" { (sky - with) / (sky - 30.0) } else { f64::from(with != sky) }
            };
            let side = 10.0 / metres * 90.0 / 7.5f64.to_radians().tan();
            let coverage = blues.map(leaf).sum::<f64>() / (side * side);
            assert!((coverage - 0.3).abs() < 0.05, "{look} at {metres} m covers {coverage}");
        }
    }
    Ok(())
}

#[test]
fn a_models_thin_leaves_keep_their_coverage_too() -> Outcome {
    let mut part = square(|place| place);
    part.texture = Some(Arc::new(leaves()));
    part.opacity = Opacity::Mask(0.5);
    let mut renderer = offscreen_renderer()?;
    shown(&mut renderer, saved(part)?, None)?;
    let covered = renderer.read_depth()?.iter().filter(|depth| depth.is_finite()).count();
    assert!((covered as f64 / 1024.0 - 0.3).abs() < 0.05, "{covered}");
    Ok(())
}
