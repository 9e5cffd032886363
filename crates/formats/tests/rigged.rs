//! glTF's skins, morph targets and animations, and the ways in which their numbers are stored.
#![cfg(feature = "models")]

use std::sync::Arc;

use nalgebra::{UnitQuaternion, Vector3};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use upland_formats::{Error, read_model, write_rigged_glb};
use upland_model::{
    Bone, BoneId, Channel, Clip, Deformer, Geometry, Influence, Keyframes, Model, MorphOffset, Part, Rig, RigPart,
    Skeleton, SkeletonPose, Skin, Track,
};

/// A glTF file's JSON and its one buffer.
#[derive(Clone)]
struct File {
    json: Value,
    binary: Vec<u8>,
}

impl File {
    fn of(rig: &Rig) -> Self {
        let mut glb = Vec::new();
        write_rigged_glb(rig, &mut glb).unwrap();
        let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
        let mut json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
        json["buffers"][0]["uri"] = "data.bin".into();
        Self { json, binary: glb[end + 8..].to_vec() }
    }

    fn read(&self) -> Result<Model, Error> {
        Ok(read_model(self.json.to_string().as_bytes(), &mut |_| Ok(self.binary.clone()))?.model)
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.push("bufferViews", view)
    }

    /// The number of the accessor that a JSON pointer leads to.
    fn accessor(&self, pointer: &str) -> usize {
        self.json.pointer(pointer).and_then(Value::as_u64).unwrap() as usize
    }

    fn bytes_mut(&mut self, accessor: usize) -> &mut [u8] {
        let view = &self.json["bufferViews"][self.json["accessors"][accessor]["bufferView"].as_u64().unwrap() as usize];
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        &mut self.binary[start..][..length]
    }
}

const POSITIONS: &str = "/meshes/0/primitives/0/attributes/POSITION";

/// Two skins on a chain of bones. Each vertex follows seven joints, and one has a morph target.
fn snake(joints: usize) -> Rig {
    let link = |at: usize| Bone::new(format!("link {at}"), at.checked_sub(1).map(BoneId::new), [0.0, 0.01, 0.0]);
    let mut bones: Vec<Bone> = (0..joints).map(link).collect();
    bones[0].morph_weights = vec![0.25];
    bones[0].morph_names = vec!["swell".into()];
    let skeleton = Arc::new(Skeleton::new(bones).unwrap());
    let whole = Skin::bound_in(&SkeletonPose::new(&skeleton)).unwrap();
    let reversed = Skin::new(whole.joints().collect::<Vec<_>>().into_iter().rev()).unwrap();
    let parts = [whole, reversed].into_iter().enumerate().map(|(number, skin)| {
        let geometry = Geometry::cuboid([1.0, 2.0, 3.0]);
        let influences = |vertex: usize| {
            (1..8).map(move |at| Influence { joint: ((vertex * 37 + at * 11) % joints) as u32, weight: at as f32 })
        };
        let mut deformer = Deformer::new(&geometry).with_skin(Arc::new(skin), influences).unwrap();
        if number == 0 {
            deformer = deformer
                .with_morph(vec![MorphOffset { vertex: 5, position: [0.0, 4.0, 0.0], normal: [0.0; 3] }])
                .unwrap();
        }
        RigPart::deformed(Part::new(geometry), BoneId::new(number), deformer)
    });
    let mut rig = Rig::new(skeleton, parts.collect()).unwrap();
    let keys = || [0.0, 1.0, 2.0].into_iter().zip([0.0f32, 1.0, 0.3]);
    let channels = [
        Channel::MorphWeight(0, Keyframes::smooth(keys()).unwrap()),
        Channel::Rotation(
            Keyframes::smooth(keys().map(|(time, at)| (time, UnitQuaternion::new(Vector3::z() * at)))).unwrap(),
        ),
        Channel::Translation(Keyframes::step(keys().map(|(time, at)| (time, Vector3::x() * at))).unwrap()),
        Channel::Scale(Keyframes::linear(keys().map(|(time, at)| (time, Vector3::repeat(1.0 + at)))).unwrap()),
    ];
    let tracks: Vec<Track> =
        channels.into_iter().enumerate().map(|(at, channel)| Track { bone: BoneId::new(at), channel }).collect();
    rig.add_clip(Clip::new("Coil", tracks[1..2].to_vec()));
    rig.add_clip(Clip::new("Strike", tracks));
    rig
}

/// Metres between the farthest pair of vertices, in the second clip.
fn difference(read: &Model, rig: &Rig) -> f32 {
    let vertices = |rig: &Rig, time: f32| {
        let mut pose = SkeletonPose::new(rig.skeleton());
        rig.clip("Strike").unwrap().sample(time, &mut pose);
        let mut parts: Vec<_> = rig.parts().iter().map(|own| own.bone).zip(rig.posed(&pose).unwrap().parts).collect();
        parts.sort_by_key(|(bone, _)| *bone);
        let corners = |part: &Part| -> Vec<_> {
            let faces = part
                .geometry
                .triangles()
                .iter()
                .map(|corners| corners.map(|at| part.geometry.vertices()[at as usize].position));
            // A codec may start a triangle at another corner.
            faces.map(|face| face.into_iter().map(Vector3::from).sum::<Vector3<f32>>() / 3.0).collect()
        };
        parts.iter().flat_map(|(_, part)| corners(part)).collect::<Vec<_>>()
    };
    let at = |time| {
        let [own, expected] = [&read.to_rig(), rig].map(|rig| vertices(rig, time));
        assert_eq!(own.len(), expected.len());
        own.iter().zip(expected).map(|(own, expected)| (own - expected).norm()).fold(0.0, f32::max)
    };
    [0.0, 0.4, 1.5, 3.0].map(at).into_iter().fold(0.0, f32::max)
}

#[test]
fn two_skins_of_300_joints_and_seven_weights_survive_with_every_kind_of_track() {
    let rig = snake(300);
    let model = File::of(&rig).read().unwrap();
    assert!(difference(&model, &rig) < 1e-4);
    assert_eq!(model.to_rig().skeleton().find_morph("swell").unwrap(), (BoneId::new(0), 0));
    assert_eq!(model.to_rig().skeleton().find("link 299").unwrap(), BoneId::new(299));
}

#[test]
fn sparse_and_quantised_accessors_give_the_same_shape() {
    let rig = snake(8);
    let mut file = File::of(&rig);
    let positions = file.accessor(POSITIONS);
    let floats: Vec<f32> =
        file.bytes_mut(positions).as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    // Twice the size makes them whole, and the skin's matrices are where glTF has that undone.
    let padded = floats.chunks(3).flat_map(|point| [point[0], point[1], point[2], 0.0]);
    let view = file.view(&padded.flat_map(|part| ((part * 2.0) as i16).to_le_bytes()).collect::<Vec<_>>());
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    file.json["accessors"][positions]["bufferView"] = view.into();
    file.json["accessors"][positions]["componentType"] = 5122.into();
    let matrices = file.accessor("/skins/0/inverseBindMatrices");
    for (at, bytes) in file.bytes_mut(matrices).as_chunks_mut().0.iter_mut().enumerate().filter(|(at, _)| at % 16 < 12)
    {
        *bytes = (f32::from_le_bytes(*bytes) / if at % 4 < 3 { 2.0 } else { 1.0 }).to_le_bytes();
    }
    let indices = file.view(&[5]);
    let values = file.view([0f32, 8.0, 0.0].map(f32::to_le_bytes).as_flattened());
    let sparse = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    let target =
        file.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 24, "sparse": sparse }));
    file.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": target }]);
    file.json["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert!(difference(&file.read().unwrap(), &rig) < 1e-4);
}

/// With its first mesh's positions and indices compressed, as gltfpack leaves them.
fn compressed(rig: &Rig) -> File {
    let mut file = File::of(rig);
    let fallback = file.push(
        "buffers",
        json!({ "byteLength": 1000, "extensions": { "EXT_meshopt_compression": { "fallback": true } } }),
    );
    for (pointer, mode, filter, stride) in
        [(POSITIONS, "ATTRIBUTES", "EXPONENTIAL", 12), ("/meshes/0/primitives/0/indices", "TRIANGLES", "NONE", 4)]
    {
        let accessor = file.accessor(pointer);
        let mut words: Vec<u32> =
            file.bytes_mut(accessor).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
        let count = words.len() * 4 / stride;
        let mut packed = vec![0; 4096];
        let length = if mode == "TRIANGLES" {
            indexcodec::encode_index_buffer(&mut packed, &words)
        } else {
            // Each is a 24-bit number of halves.
            let exponential = |bits: u32| (f32::from_bits(bits) * 2.0) as i32 as u32 & 0xff_ffff | 0xff << 24;
            let plain = words.clone();
            words.iter_mut().for_each(|word| *word = exponential(*word));
            let mut check = words.clone();
            vertexfilter::decode_filter_exp(&mut check);
            assert_eq!(check, plain);
            vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&words), count, stride)
        };
        let view = file.view(&packed[..length]);
        let mut source = file.json["bufferViews"][view].take();
        for (key, value) in
            [("mode", json!(mode)), ("filter", json!(filter)), ("count", json!(count)), ("byteStride", json!(stride))]
        {
            source[key] = value;
        }
        file.json["bufferViews"][view] = json!({ "buffer": fallback, "byteLength": count * stride, "extensions": { "EXT_meshopt_compression": source } });
        file.json["accessors"][accessor]["bufferView"] = view.into();
    }
    file.json["extensionsUsed"] = json!(["EXT_meshopt_compression"]);
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    file
}

#[test]
fn a_meshopt_compressed_file_gives_the_same_shape() {
    let rig = snake(8);
    assert!(difference(&compressed(&rig).read().unwrap(), &rig) < 1e-4);
}

#[test]
fn a_file_of_clips_alone_opens_and_an_extensions_channel_is_passed_over() {
    let mut file = File::of(&snake(8));
    ["scene", "scenes"].into_iter().for_each(|key| drop(file.json.as_object_mut().unwrap().remove(key)));
    file.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer" });
    let model = file.read().unwrap();
    assert!(model.parts.is_empty());
    assert_eq!(model.to_rig().clips().iter().map(|clip| clip.tracks().len()).collect::<Vec<_>>(), [0, 4]);
}

#[test]
fn damage_is_named() {
    type Damage = fn(&mut File);
    let cases: [(Damage, &str); _] = [
        (|file| file.json["skins"][0]["joints"][2] = 99.into(), "skin 0 has node 99 as a joint, but there are only 8"),
        (|file| file.json["skins"][0]["joints"] = json!([0, 1]), "but there are only 2"),
        (|file| file.json["skins"][0]["joints"] = vec![0; 9].into(), "9 joints, but 8 inverse bind matrices"),
        (|file| file.json["nodes"][0]["skin"] = 7.into(), "skin 7, which is not there"),
        (|file| file.json["nodes"][7]["children"] = json!([0]), "its nodes form a circle"),
        (|file| file.json["nodes"][7]["children"] = json!([3]), "node 3 has two parents"),
        (|file| file.json["animations"][0]["channels"][0]["target"]["node"] = 8.into(), "node 8 is not there"),
        (|file| file.json["animations"][0]["samplers"][0]["interpolation"] = "STEP".into(), "3 keys have 36 numbers"),
        (
            |file| {
                file.bytes_mut(file.accessor("/animations/0/samplers/0/input"))[..4]
                    .copy_from_slice(&5f32.to_le_bytes())
            },
            "clip 0 `Coil`, a track's times are out of order: key 1 is at 1 s, after one at 5 s",
        ),
        (|file| file.json["accessors"][0]["count"] = (1u64 << 40).into(), "accessor 0 does not fit"),
        (|file| file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]), "gltf-transform copy"),
    ];
    for (damage, expected) in cases {
        let mut file = File::of(&snake(8));
        damage(&mut file);
        let message = file.read().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

fn numbers_in<'a>(json: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match json {
        Value::Number(_) => found.push(json),
        Value::Array(list) => list.iter_mut().for_each(|entry| numbers_in(entry, found)),
        Value::Object(table) => table.values_mut().for_each(|entry| numbers_in(entry, found)),
        _ => {}
    }
}

static SOUND: std::sync::LazyLock<File> = std::sync::LazyLock::new(|| compressed(&snake(5)));

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_file_with_any_numbers_changed_is_refused_or_can_be_posed(
        numbers in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..30u64, Just(u32::MAX.into()), Just(u64::MAX)]), 0..3),
        bytes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
    ) {
        let mut file = SOUND.clone();
        let mut found = Vec::new();
        numbers_in(&mut file.json, &mut found);
        numbers.into_iter().for_each(|(at, number)| **at.get_mut(&mut found) = number.into());
        bytes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut file.binary) = byte);
        if let Ok(model) = file.read() {
            let rig = model.to_rig();
            let mut pose = SkeletonPose::new(rig.skeleton());
            rig.clips().iter().for_each(|clip| clip.sample(0.7, &mut pose));
            prop_assert!(rig.posed(&pose).map_or(true, |posed| posed.parts.len() == model.parts.len()));
        }
    }
}
