//! Animated models in a scene and on a stage.

use upland_app::formats::write_rigged_glb;
use upland_app::mesh::{
    Bone, BoneId, Channel, Clip, Deformer, Keyframes, Loading, Model, MorphOffset, Part, Rig, RigPart, Skeleton,
    SkeletonPose, Track, Vertex,
};
use upland_app::physics::Shape;
use upland_app::prelude::*;
use upland_app::scene::{Content, Drawable, Error, Light, LightKind, NodeTrack, Projection, Scene, Timing};
use upland_app::world::features::{Building, ClipChoice, Feature, Operation, Prop};
use upland_app::{Pose, Studio, built_in_deer, built_in_figure, offscreen_renderer};

use crate::pictures::{difference, grey_world, picture, studio};

const SPOT: [f64; 3] = [256.0, 0.0, 256.0];

fn meadow() -> Outcome<Studio> {
    studio(&grey_world(|_, _| 0.0, "hour = 9")?, Pose::new([256.0, 2.0, 259.0], 0.0, -0.4))
}

/// The deer, with a clip that takes it 40 m east in a second, far out of its bounds at rest.
fn leaping_deer() -> Outcome<(Model, std::sync::Arc<Clip>)> {
    let model = built_in_deer();
    let rig = model.to_rig();
    let bone = rig.skeleton().find("hips")?;
    let rest = rig.skeleton().bones()[bone.index()].rest.translation;
    let path = Keyframes::linear([(0.0, rest), (1.0, rest + Vector3::x() * 40.0), (2.0, rest)])?;
    let mut tracks = rig.clip("Graze")?.tracks().to_vec();
    tracks.retain(|track| track.bone != bone);
    tracks.push(Track { bone, channel: Channel::Translation(path) });
    Ok((model, Clip::new("Leap", tracks).into()))
}

#[test]
fn the_picture_shadow_and_picks_follow_a_pose_far_from_rest() -> Outcome {
    let (model, leap) = leaping_deer()?;
    let rig = model.to_rig();
    let mut pose = SkeletonPose::new(rig.skeleton());
    leap.sample(1.0, &mut pose);
    let home = Point3::from(SPOT) - Vector3::x() * 40.0;
    let mut studio = meadow()?;
    let root = studio.scene.root();
    let bare = picture(&mut studio)?;
    let statue = studio.scene.add_model(root, &rig.posed(&pose)?)?;
    studio.scene.node_mut(statue)?.transform.translation = home.coords;
    let expected = picture(&mut studio)?;
    studio.scene.remove(statue)?;

    let mut animated = AnimatedModel::new(&model);
    animated.pixel_error = 0.0;
    for loops in [false, true] {
        studio.scene.set_time(0.0);
        let node = studio.scene.add(root, Node::new(animated.clone()).at(home))?;
        if loops {
            studio.scene.animated_mut(node)?.loop_clip(&leap, Timing::default());
        }
        assert_eq!(difference(&picture(&mut studio)?, &bare), 0.0);
        studio.scene.set_time(1.0);
        if !loops {
            studio.scene.animated_mut(node)?.pose_mut().copy_from(&pose);
        }
        let down = |x: f64| Ray::new(Point3::new(x, 5.0, 256.0), -Vector3::y());
        let picked =
            |x| studio.scene.pick(root, &down(x), u32::MAX).map(|pick| pick.is_some_and(|pick| pick.node == node));
        assert!(picked(SPOT[0])? && !picked(home.x)?);
        let change = difference(&picture(&mut studio)?, &expected);
        assert!(change < 0.02 * difference(&bare, &expected), "{change} of {}", difference(&bare, &expected));
        studio.scene.remove(node)?;
    }
    Ok(())
}

#[test]
fn far_copies_are_simpler_and_posed_less_often_and_unseen_ones_not_at_all() -> Outcome {
    let model = built_in_deer();
    let original = AnimatedModel::new(&model);
    let mut studio = meadow()?;
    studio.set_pose(Pose::new([256.0, 1.0, 259.0], 0.0, 0.0))?;
    studio.scene.daylight.iter_mut().for_each(|daylight| daylight.shadow_range = 0.0);
    let mut costs = Vec::new();
    for south in [0.0, -40.0, 40.0] {
        let bare = studio.draw(Loading::Wait)?.triangles;
        let mut copy = original.clone();
        copy.loop_clip(model.to_rig().clip("Walk")?, Timing::default());
        let node =
            studio.scene.add(studio.scene.root(), Node::new(copy).at(Point3::from(SPOT) + Vector3::z() * south))?;
        let triangles = studio.draw(Loading::Wait)?.triangles - bare;
        let mut poses = Vec::new();
        for _ in 0..60 {
            studio.scene.set_time(studio.scene.time() + TICK);
            studio.scene.frame(studio.camera(), [320, 180], Loading::Stream)?;
            poses.push(studio.scene.animated(node)?.pose().clone());
        }
        poses.dedup();
        costs.push((triangles, poses.len()));
    }
    assert!(matches!(costs[..], [(500.., 60), (1..300, 5..=15), (0, 1)]), "{costs:?}");
    Ok(())
}

#[test]
fn a_flag_that_is_flat_at_rest_keeps_its_folds_at_a_distance() -> Outcome {
    let vertices = (0..82).map(|at| Vertex::new([(at / 2) as f32 / 10.0, (at % 2) as f32, 0.0]));
    let triangles = (0..80).map(|at| [at, at + 1 + at % 2, at + 2 - at % 2]);
    let cloth = Geometry::new(vertices.collect(), triangles.collect())?;
    let fold = |vertex: u32| MorphOffset {
        vertex,
        position: [0.0, 0.0, ((vertex / 2) as f32 * 0.314).sin()],
        normal: [0.0; 3],
    };
    let deformer = Deformer::new(&cloth).with_morph((0..82).map(fold).collect())?;
    let mut pole = Bone::new("pole", None, [0.0; 3]);
    pole.morph_weights = vec![0.0];
    let part = RigPart::deformed(Part::new(cloth), BoneId::new(0), deformer);
    let mut flag = AnimatedModel::new(&Model::rigged(Rig::new(Skeleton::new(vec![pole])?, vec![part])?)?);
    flag.pose_mut().morph_weights_mut(BoneId::new(0))[0] = 1.0;
    let mut scene = Scene::new();
    scene.add(scene.root(), Node::new(flag).at([0.0, 0.0, -20.0]))?;
    let camera = scene.add(scene.root(), upland_app::scene::Camera::default())?;
    let frame = scene.frame(camera, [640, 360], Loading::Wait)?;
    let Some(Drawable::Deformed(drawn)) = frame.items().next().map(|item| item.drawable) else {
        panic!("it is not drawn")
    };
    assert!([1.0, -1.0].iter().all(|way| drawn.vertices.iter().any(|vertex| vertex.position[2] * way > 0.8)));
    Ok(())
}

#[test]
fn a_socket_follows_its_bone_and_tracks_move_lights_and_cameras() -> Outcome {
    let model = built_in_figure([255; 3])?;
    let mut scene = Scene::new();
    let mut figure = AnimatedModel::new(&model);
    figure.loop_clip(model.to_rig().clip("Wave")?, Timing::default());
    let figure = scene.add(scene.root(), figure)?;
    let hand = scene.socket(figure, "right hand")?;
    let torch = scene.add(hand, Light::new(LightKind::Point { range: 1.0 }, [0.0; 3]))?;
    let camera = scene.add(scene.root(), upland_app::scene::Camera::default())?;
    let glow = NodeTrack::Color(Keyframes::linear([(0.0, Vector3::zeros()), (2.0, Vector3::x())])?);
    assert!(matches!(scene.animate(camera, glow.clone(), Timing::default()), Err(Error::NoSuchSetting)));
    scene.animate(torch, glow, Timing::default())?;
    scene.animate(
        camera,
        NodeTrack::FieldOfView(Keyframes::smooth([(0.0, 1.0), (1.0, 0.5)])?),
        Timing::once_from(0.0),
    )?;

    let first = scene.to_world(torch)?.column(3).xyz();
    scene.set_time(4.5);
    scene.update();
    let second = scene.to_world(torch)?.column(3).xyz();
    assert!(first.y > 1.5 && second.y > 1.5 && (second - first).norm() > 0.1, "{first} {second}");
    assert!(matches!(scene.node(torch)?.content, Content::Light(light) if light.color == [0.25, 0.0, 0.0]));
    assert!(
        matches!(scene.node(camera)?.content, Content::Camera(own) if own.projection == Projection::Perspective { fov: 0.5 })
    );
    assert!(scene.socket(figure, "tail").unwrap_err().to_string().contains("`left foot`"));
    Ok(())
}

#[test]
fn a_prop_loops_its_clip_from_a_world_or_a_pack_and_an_unknown_clip_lists_the_others() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    write_rigged_glb(&built_in_deer().to_rig(), &mut std::fs::File::create(path("deer.glb"))?)?;
    std::fs::write(path("flat.csv"), "0,0,0,0,0,0,0,0,0\n".repeat(9))?;
    let write = |keys: &str| {
        let ground = "[terrain]\nheightmap = 'flat.csv'\ncell_size = 2\n[view]\nlook = 'plain'\n";
        std::fs::write(path("world.toml"), format!("{ground}[[props]]\nmodel = 'deer.glb'\nposition = [8, 8]\n{keys}"))
    };
    let run = |words: &str| crate::upland().current_dir(folder.path()).args(words.split(' ')).output();
    let shot = |world: &str, time: f64| -> Outcome<_> {
        let output = run(&format!("shot {world} -o a.png --size 160x90 --pose 11,1,8,90,0 --time {time}"))?;
        assert!(output.status.success(), "{output:?}");
        Ok(std::fs::read(path("a.png"))?)
    };
    write("animation = 'walk'")?;
    let expected = shot("world.toml", 1.25)?;
    assert_ne!(shot("world.toml", 0.0)?, expected);
    write("animation = 2\nanimation_speed = 2\nanimation_offset = -0.25")?;
    assert!(run("pack world.toml -o a.upland")?.status.success());
    assert!(shot("a.upland", 0.25)? == expected);

    let world = World::open(path("world.toml"), &Overrides::default())?;
    let mut prop = Prop::at([1.0; 2], "deer.glb");
    prop.animation = Some(ClipChoice::Number(5));
    assert!(world.apply(Operation::add(prop)).is_err() && world.features().len() == 1);
    write("animation = 'Fly'")?;
    let message = World::open(path("world.toml"), &Overrides::default()).unwrap_err().to_string();
    assert!(
        message.contains("line 9") && message.contains("no clip `Fly`: the model has 0 `Idle`, 1 `Graze`"),
        "{message}"
    );
    Ok(())
}

struct Plain;
impl Logic for Plain {}
impl Game for Plain {}

/// Runs frames until the simulation has moved on.
fn advance(stage: &mut Stage, seconds: f64) -> Outcome {
    let ticks = stage.sim.ticks();
    while stage.sim.ticks() == ticks {
        stage.advance(&mut Plain, seconds)?;
    }
    Ok(())
}

#[test]
fn a_walker_shown_as_a_character_steps_as_it_goes_and_leaves_with_its_node() -> Outcome {
    let mut stage = Stage::new(offscreen_renderer()?, grey_world(|_, _| 0.0, "")?)?;
    let model = built_in_figure([0; 3])?;
    let player = stage.show_character(stage.sim.player_id(), &model)?;
    let walker = stage.sim.add_walker([250.0, 250.0])?;
    let node = stage.show_character(walker, &model)?;
    stage.sim.physics_mut().walker_mut(walker)?.controls = Controls::towards([1.0, 0.0]);
    let mut steps = 0;
    while stage.sim.time() < 3.0 {
        advance(&mut stage, 0.04)?;
        steps += stage.footfalls().iter().inspect(|(own, _)| assert_eq!(*own, walker)).count();
    }
    assert!((8..=10).contains(&steps), "{steps}");
    let bounds = stage.studio.scene.bounds(node)?.ok_or("it has no bounds")?;
    assert!(bounds.distance_to(stage.sim.physics().walker(walker)?.position() + Vector3::y()) == 0.0);
    assert!(!stage.studio.scene.node(player)?.visible && stage.studio.scene.node(node)?.visible);

    stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.0 })?;
    stage.sim.physics_mut().remove(Thing::Walker(walker))?;
    advance(&mut stage, 0.04)?;
    assert!(stage.studio.scene.node(player)?.visible && stage.studio.scene.node(node).is_err());
    Ok(())
}

#[test]
fn the_third_person_camera_keeps_out_of_ground_trunks_walls_and_ceilings() -> Outcome {
    let world = grey_world(|x, _| 0.3 * x, "[[foliage]]\nmodel = 'builtin:spruce'\ndensity = 400")?;
    let start = world.start()?;
    let mut house = Building::default();
    house.outline = [[1.5, -5.0], [9.0, -5.0], [9.0, 5.0], [1.5, 5.0]].map(|[x, z]| [start.x + x, start.z + z]).into();
    let mut stage = Stage::new(offscreen_renderer()?, world)?;
    // The start would have moved away from it.
    stage.sim.world().apply(Operation::add(Feature::Building(house)))?;
    stage.set_camera_mode(CameraMode::ThirdPerson { distance: 12.0 })?;
    advance(&mut stage, 0.02)?;
    let chest = stage.sim.player().position() + Vector3::y();
    let mut blockers = std::collections::BTreeSet::new();
    for step in 0..600 {
        if step == 400 {
            stage
                .sim
                .physics_mut()
                .add_fixture(Shape::cuboid([3.0, 0.4, 3.0])?, (chest + Vector3::y() * 1.1).into())?;
        }
        stage.look(f64::from(step) * 0.11, (f64::from(step) * 0.037).sin() * 0.7);
        advance(&mut stage, 0.1)?;
        let pose = stage.pose();
        let is_solid = |thing| !matches!(thing, Thing::Walker(_));
        // The near plane's corners are within this of the camera.
        for way in [Vector3::x(), Vector3::y(), Vector3::z()].into_iter().flat_map(|way| [way, -way]) {
            assert_eq!(stage.sim.physics().cast_ray(&Ray::new(pose.position, way).limited_to(0.2), is_solid)?, None);
        }
        let behind =
            stage.sim.physics().cast_ray(&Ray::new(pose.position, -pose.forward()).limited_to(1.0), is_solid)?;
        blockers.extend(behind.map(|hit| hit.thing));
        let sight =
            Ray::new(pose.position, pose.forward()).limited_to((pose.position - chest).xz().norm() / pose.pitch.cos());
        assert_eq!(stage.sim.physics().cast_ray(&sight, is_solid)?, None, "step {step}");
    }
    assert_eq!(blockers.len(), 3, "{blockers:?}");
    Ok(())
}
