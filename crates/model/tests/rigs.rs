//! Skeletons, clips and skins, against plain arithmetic.

use std::sync::Arc;

use nalgebra::{Matrix4, Point3, UnitQuaternion, Vector3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use upland_model::{
    Bone, BoneId, BoneMatrices, Channel, Clip, Deformer, Error, Geometry, Influence, Keyframes, Model, MorphOffset,
    Part, Rig, RigPart, Skeleton, SkeletonPose, Skin, Track,
};

fn vector() -> impl Strategy<Value = Vector3<f32>> {
    prop::array::uniform3(-2f32..2.0).prop_map(Vector3::from)
}

/// Each bone hangs from the one before, or from one of that one's ancestors.
fn skeleton() -> impl Strategy<Value = Arc<Skeleton>> {
    prop::collection::vec((0..3usize, vector(), vector(), vector()), 1..11).prop_map(|entries| {
        let mut lineage = Vec::new();
        let bone = |(number, (back, place, turn, scale)): (usize, (usize, _, _, Vector3<f32>))| {
            lineage.truncate(lineage.len().saturating_sub(back));
            let mut bone = Bone::new(format!("bone {number}"), lineage.last().copied(), place as Vector3<f32>);
            bone.rest.rotation = UnitQuaternion::new(turn as Vector3<f32>);
            bone.rest.scale = (scale * 0.1).add_scalar(1.0);
            bone.morph_weights = vec![0.0];
            lineage.push(BoneId::new(number));
            bone
        };
        Arc::new(Skeleton::new(entries.into_iter().enumerate().map(bone).collect()).unwrap())
    })
}

/// Of any kind, with keys at its own times, some of which may be the same.
fn channel() -> impl Strategy<Value = Channel> {
    fn keys<T: upland_model::Animatable>(kind: u8, keys: impl Iterator<Item = (f32, T)>) -> Keyframes<T> {
        [Keyframes::step, Keyframes::smooth].get(usize::from(kind)).copied().unwrap_or(Keyframes::linear as fn(_) -> _)(
            keys.collect::<Vec<_>>(),
        )
        .unwrap()
    }
    (0..4, 0..6u8, prop::collection::vec((0..30u8, vector()), 1..6)).prop_map(|(property, kind, mut all)| {
        all.sort_by_key(|key| key.0);
        let all = all.into_iter().map(|(time, value)| (f32::from(time) / 10.0, value));
        match property {
            0 => Channel::Translation(keys(kind, all)),
            1 => Channel::Rotation(keys(kind, all.map(|(time, value)| (time, UnitQuaternion::new(value))))),
            2 => Channel::Scale(keys(kind, all.map(|(time, value)| (time, (value * 0.1).add_scalar(1.0))))),
            _ => Channel::MorphWeight(0, keys(kind, all.map(|(time, value)| (time, value.x)))),
        }
    })
}

/// With at most one track for each property of a bone.
fn clip() -> impl Strategy<Value = Clip> {
    prop::collection::vec((0..12usize, channel()), 0..24).prop_map(|all| {
        let mut seen = std::collections::HashSet::new();
        let all = all.into_iter().filter(|(bone, channel)| seen.insert((*bone, std::mem::discriminant(channel))));
        Clip::new("", all.map(|(bone, channel)| Track { bone: BoneId::new(bone), channel }).collect())
    })
}

fn plain_matrix(pose: &SkeletonPose, bone: BoneId) -> Matrix4<f32> {
    pose.skeleton().parent(bone).map_or(Matrix4::identity(), |parent| plain_matrix(pose, parent))
        * pose.local(bone).to_matrix()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_clip_gives_what_its_tracks_do_one_by_one(skeleton in skeleton(), clip in clip(), time in -0.5f32..3.5) {
        let mut expected = SkeletonPose::new(&skeleton);
        let mut pose = expected.clone();
        for Track { bone, channel } in clip.tracks().iter().filter(|track| track.bone.index() < skeleton.bones().len()) {
            match channel {
                Channel::Translation(keys) => expected.set_translation(*bone, keys.sample(time)),
                Channel::Rotation(keys) => expected.set_rotation(*bone, keys.sample(time)),
                Channel::Scale(keys) => expected.set_scale(*bone, keys.sample(time)),
                Channel::MorphWeight(_, keys) => expected.morph_weights_mut(*bone)[0] = keys.sample(time),
                _ => unreachable!(),
            }
        }
        clip.sample(time, &mut pose);
        let matrices = BoneMatrices::of(&pose);
        for bone in skeleton.ids() {
            prop_assert!((pose.local(bone).to_matrix() - expected.local(bone).to_matrix()).amax() < 1.5e-3);
            prop_assert_eq!(pose.morph_weights(bone), expected.morph_weights(bone));
            for matrix in [matrices.to_model(bone), pose.to_model(bone)] {
                prop_assert!((matrix - plain_matrix(&pose, bone)).amax() < 1e-4);
            }
        }
    }

    #[test]
    fn a_skin_of_any_weights_bends_as_gltf_says_within_its_bounds(
        skeleton in skeleton(), clip in clip(), time in 0f32..3.0, offset in vector(),
        weights in prop::collection::vec(prop::collection::vec((any::<prop::sample::Index>(), 0.01f32..1.0), 1..9), 24),
    ) {
        let mut pose = SkeletonPose::new(&skeleton);
        let skin = Arc::new(Skin::bound_in(&pose).unwrap());
        let count = skeleton.bones().len();
        let influences = |vertex: usize| weights[vertex].iter().map(|&(joint, weight)| Influence { joint: joint.index(count) as u32, weight });
        let geometry = Geometry::cuboid([1.0, 2.0, 3.0]);
        let morph = vec![MorphOffset { vertex: 3, position: offset.into(), normal: [0.0; 3] }];
        let deformer = Deformer::new(&geometry).with_skin(Arc::clone(&skin), influences).unwrap().with_morph(morph).unwrap();
        let part = RigPart::deformed(Part::new(geometry.clone()), BoneId::new(0), deformer);
        clip.sample(time, &mut pose);
        let matrices = BoneMatrices::of(&pose);
        let joints: Vec<_> = skin.joints().map(|(bone, inverse)| plain_matrix(&pose, bone) * inverse).collect();
        let bounds = part.bounds(&matrices).unwrap();
        for (number, (rest, posed)) in geometry.vertices().iter().zip(part.posed(&matrices).unwrap().vertices()).enumerate() {
            let morphed = Point3::from(rest.position) + offset * if number == 3 { pose.morph_weights(BoneId::new(0))[0] } else { 0.0 };
            let sum: Matrix4<f32> = influences(number).map(|own| joints[own.joint as usize] * own.weight).sum();
            prop_assert!((sum.transform_point(&morphed) - Point3::from(posed.position)).norm() < 1e-3);
            prop_assert!(bounds.distance_to(Point3::from(posed.position).cast()) < 1e-4);
        }
    }
}

#[test]
fn a_bone_turns_about_the_models_axes_under_any_parent() {
    for scale in [[1.0, 1.0, 1.0], [0.01, 0.01, 0.01], [-1.0, 1.0, 1.0]] {
        let mut body = Bone::new("body", None, [1.0, 2.0, 3.0]);
        body.rest.rotation = UnitQuaternion::new(Vector3::new(1.0, 0.5, -2.0));
        body.rest.scale = scale.into();
        let wheel = Bone::new("wheel", Some(BoneId::new(0)), [1.0, 0.0, 0.0]);
        let mut pose = SkeletonPose::new(&Arc::new(Skeleton::new(vec![body, wheel]).unwrap()));
        let before = pose.to_model(BoneId::new(1));
        let spin = UnitQuaternion::new(Vector3::x() * 0.7);
        pose.turn(BoneId::new(1), spin);
        let expected = spin.to_homogeneous() * before;
        assert!((pose.to_model(BoneId::new(1)) - expected).fixed_view::<3, 3>(0, 0).amax() < 1e-5 * scale[1]);
    }
}

fn legs(prefix: &str, size: f32) -> Rig {
    let hips = Bone::new(format!("{prefix}Hips"), None, [0.0, size, 0.0]);
    let knee = Bone::new(format!("{prefix}Knee"), Some(BoneId::new(0)), [0.0, -size / 2.0, 0.0]);
    Rig::new(Skeleton::new(vec![hips, knee]).unwrap(), Vec::new()).unwrap()
}

#[test]
fn a_clip_from_another_file_keeps_the_bones_lengths_and_scales_its_travel() {
    let track = |bone, from: [f32; 3], to: [f32; 3]| Track {
        bone: BoneId::new(bone),
        channel: Channel::Translation(Keyframes::linear([(0.0, from.into()), (1.0, to.into())]).unwrap()),
    };
    let mut source = legs("mixamorig:", 100.0);
    let tracks = vec![track(0, [0.0, 100.0, 0.0], [0.0, 90.0, 200.0]), track(1, [0.0, -50.0, 0.0], [0.0, -50.0, 0.0])];
    source.add_clip(Clip::new("mixamo.com", tracks));
    let source = Model::rigged(source).unwrap();
    let mut model = Model::rigged(legs("", 2.0)).unwrap();
    model.add_clip_from(&source, "Run").unwrap();

    let rig = model.to_rig();
    let mut pose = SkeletonPose::new(rig.skeleton());
    rig.clip("run").unwrap().sample(1.0, &mut pose);
    assert!((pose.to_model(BoneId::new(1)).column(3).xyz() - Vector3::new(0.0, 0.8, 4.0)).norm() < 1e-5);
    assert!(matches!(Model::rigged(legs("Left", 1.0)).unwrap().add_clips_from(&source), Err(Error::OtherSkeleton(_))));
    assert_eq!(rig.clip("Fly").unwrap_err().to_string(), "there is no clip `Fly`: the model has 0 `Run`");
}

#[test]
fn what_is_out_of_order_or_range_is_refused() {
    assert!(matches!(Keyframes::linear([(1.0, 0.0f32), (0.5, 1.0)]), Err(Error::TimeOrder { key: 1, .. })));
    assert!(matches!(Keyframes::<f32>::smooth([]), Err(Error::NoKeys)));
    assert!(matches!(Keyframes::step([(0.0, f32::NAN)]), Err(Error::NotFinite(_))));
    assert!(matches!(Skeleton::new(vec![Bone::new("", Some(BoneId::new(0)), [0.0; 3])]), Err(Error::BoneOrder(_))));
    let part = RigPart::rigid(Part::new(Geometry::ball(1.0)), BoneId::new(2));
    assert!(matches!(Rig::new(Arc::clone(legs("", 1.0).skeleton()), vec![part]), Err(Error::OutOfRange { .. })));
}
