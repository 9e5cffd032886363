//! Writing a rig as GLB: its nodes, skins, morph targets and clips.

use std::io::Write;
use std::sync::Arc;

use serde_json::{Value, json};
use upland_model::{
    Animatable, Bone, Channel, Clip, Deformer, Interpolation, Keyframes, MorphOffset, Rig, RigPart, Skin,
};

use super::{FLOAT, Glb, UNSIGNED_SHORT, VERTICES, push};
use crate::Error;

/// Writes a rig as one GLB file, with its skeleton, skins, morph targets and clips. glTF has no place for events.
///
/// # Errors
///
/// If it cannot be written; or one bone carries parts with different skins, or a skin has over 65,536 joints.
pub fn write_rigged_glb(rig: &Rig, out: &mut dyn Write) -> Result<(), Error> {
    let mut file = Glb::default();
    let bones = rig.skeleton().bones();
    let mut nodes: Vec<Value> = bones.iter().map(node).collect();
    let mut roots = Vec::new();
    for (index, bone) in bones.iter().enumerate() {
        match bone.parent {
            Some(parent) => append(&mut nodes[parent.index()]["children"], index.into()),
            None => roots.push(index),
        }
    }
    let mut parts: Vec<&RigPart> = rig.parts().iter().filter(|own| !own.part.geometry.triangles().is_empty()).collect();
    parts.sort_by_key(|part| part.bone);
    let mut meshes = Vec::new();
    let mut skins = Vec::new();
    for carried in parts.chunk_by(|a, b| a.bone == b.bone) {
        let index = carried[0].bone.index();
        let skin = skin_of(carried[0]);
        if carried.iter().any(|part| skin_of(part) != skin) || skin.is_some_and(|skin| skin.joints().len() > 1 << 16) {
            return Err(std::io::Error::other("glTF gives a node one skin, of at most 65,536 joints").into());
        }
        let primitives = carried.iter().map(|part| file.rigged_primitive(part)).collect::<Result<Vec<_>, _>>()?;
        let mut mesh = json!({ "primitives": primitives });
        if !bones[index].morph_weights.is_empty() {
            mesh["weights"] = bones[index].morph_weights.clone().into();
            mesh["extras"] = json!({ "targetNames": bones[index].morph_names });
        }
        nodes[index]["mesh"] = push(&mut meshes, mesh).into();
        if let Some(skin) = skin {
            nodes[index]["skin"] = push(&mut skins, file.skin(skin)).into();
        }
    }
    let animations: Vec<Value> = rig.clips().iter().map(|clip| file.animation(clip, bones)).collect();
    let mut root = json!({ "scene": 0, "scenes": [{ "nodes": roots }], "nodes": nodes });
    let lists = [("meshes", meshes), ("skins", skins), ("animations", animations)];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).for_each(|(name, list)| root[name] = list.into());
    file.write(root, "", out)
}

fn skin_of(part: &RigPart) -> Option<&Arc<Skin>> {
    part.deformer.as_ref()?.skin()
}

fn node(bone: &Bone) -> Value {
    json!({
        "name": bone.name,
        "translation": bone.rest.translation.as_slice(),
        "rotation": bone.rest.rotation.coords.as_slice(),
        "scale": bone.rest.scale.as_slice(),
    })
}

fn append(list: &mut Value, entry: Value) {
    match list.as_array_mut() {
        Some(list) => list.push(entry),
        None => *list = json!([entry]),
    }
}

/// A sampler's keys. A cubic one has three rows of numbers for each.
struct Samples<'a> {
    interpolation: Interpolation,
    times: &'a [f32],
    numbers: Vec<f32>,
}

impl<'a> Samples<'a> {
    fn of<T: Animatable>(keys: &'a Keyframes<T>, width: usize) -> Self {
        let mut numbers = Vec::new();
        for (key, value) in keys.values().iter().enumerate() {
            let slopes = keys.slopes().get(key);
            let rows = [slopes.map(|pair| pair[0]), Some(value.to_parts()), slopes.map(|pair| pair[1])];
            numbers.extend(rows.iter().flatten().flat_map(|row| &row.as_slice()[..width]).map(|&part| part as f32));
        }
        Self { interpolation: keys.interpolation(), times: keys.times(), numbers }
    }
}

impl Glb {
    /// An accessor of elements that each have `width` numbers. glTF asks for the bounds of times and positions.
    fn floats(&mut self, width: usize, numbers: &[f32]) -> usize {
        let shape = match width {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let view = self.view(numbers.iter().flat_map(|number| number.to_le_bytes()));
        let extreme = |pick: fn(f32, f32) -> f32| -> Vec<f32> {
            (0..width).map(|at| numbers.iter().skip(at).step_by(width).copied().reduce(pick).unwrap_or(0.0)).collect()
        };
        let count = numbers.len() / width;
        let mut accessor = json!({ "bufferView": view, "componentType": FLOAT, "type": shape, "count": count });
        if width <= 3 {
            accessor["min"] = extreme(f32::min).into();
            accessor["max"] = extreme(f32::max).into();
        }
        push(&mut self.accessors, accessor)
    }

    fn rigged_primitive(&mut self, own: &RigPart) -> Result<Value, Error> {
        let mut primitive = self.primitive(&own.part)?;
        let Some(deformer) = &own.deformer else { return Ok(primitive) };
        let count = own.part.geometry.vertices().len();
        self.add_influences(&mut primitive["attributes"], deformer, count);
        for offsets in deformer.morphs() {
            let mut dense = |part_of: fn(&MorphOffset) -> [f32; 3]| {
                let mut all = vec![[0.0; 3]; count];
                offsets.iter().for_each(|offset| all[offset.vertex as usize] = part_of(offset));
                self.floats(3, all.as_flattened())
            };
            let target =
                json!({ "POSITION": dense(|offset| offset.position), "NORMAL": dense(|offset| offset.normal) });
            append(&mut primitive["targets"], target);
        }
        Ok(primitive)
    }

    fn add_influences(&mut self, attributes: &mut Value, deformer: &Deformer, count: usize) {
        let most = (0..count).map(|vertex| deformer.influences(vertex).len()).max().unwrap_or(0);
        for set in 0..most.div_ceil(4) {
            let slots = (0..4 * count).map(|slot| deformer.influences(slot / 4).get(4 * set + slot % 4));
            let joints = slots.clone().flat_map(|own| own.map_or(0, |own| own.joint as u16).to_le_bytes());
            let weights = slots.flat_map(|own| own.map_or(0.0, |own| own.weight).to_le_bytes());
            attributes[format!("JOINTS_{set}")] =
                self.accessor(VERTICES, (UNSIGNED_SHORT, "VEC4"), count, joints).into();
            attributes[format!("WEIGHTS_{set}")] = self.accessor(VERTICES, (FLOAT, "VEC4"), count, weights).into();
        }
    }

    fn skin(&mut self, skin: &Skin) -> Value {
        let joints: Vec<usize> = skin.joints().map(|(bone, _)| bone.index()).collect();
        let numbers: Vec<f32> = skin.joints().flat_map(|(_, matrix)| matrix.as_slice().to_vec()).collect();
        json!({ "joints": joints, "inverseBindMatrices": self.floats(16, &numbers) })
    }

    fn animation(&mut self, clip: &Clip, bones: &[Bone]) -> Value {
        let mut channels = Vec::new();
        let mut samplers = Vec::new();
        let mut inputs: Vec<(Vec<f32>, usize)> = Vec::new();
        let mut add = |node: usize, path: &str, width: usize, samples: Samples| {
            let known = inputs.iter().find(|(times, _)| times == samples.times).map(|(_, input)| *input);
            let input = known.unwrap_or_else(|| self.floats(1, samples.times));
            inputs.extend(known.is_none().then(|| (samples.times.to_vec(), input)));
            let interpolation = match samples.interpolation {
                Interpolation::Step => "STEP",
                Interpolation::Linear => "LINEAR",
                Interpolation::Cubic => "CUBICSPLINE",
            };
            let output = self.floats(width, &samples.numbers);
            let sampler =
                push(&mut samplers, json!({ "input": input, "output": output, "interpolation": interpolation }));
            channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        };
        for track in clip.tracks().iter().filter(|track| track.bone.index() < bones.len()) {
            let node = track.bone.index();
            match &track.channel {
                Channel::Translation(keys) => add(node, "translation", 3, Samples::of(keys, 3)),
                Channel::Rotation(keys) => add(node, "rotation", 4, Samples::of(keys, 4)),
                Channel::Scale(keys) => add(node, "scale", 3, Samples::of(keys, 3)),
                _ => {}
            }
        }
        for (node, bone) in bones.iter().enumerate().filter(|(_, bone)| !bone.morph_weights.is_empty()) {
            if let Some(MorphKeys { interpolation, times, numbers }) = MorphKeys::of(clip, node, bone) {
                add(node, "weights", 1, Samples { interpolation, times: &times, numbers });
            }
        }
        json!({ "name": clip.name(), "channels": channels, "samplers": samplers })
    }
}

/// All the morph weights of a bone together, as glTF has them.
struct MorphKeys {
    interpolation: Interpolation,
    times: Vec<f32>,
    numbers: Vec<f32>,
}

impl MorphKeys {
    /// `None` if the clip changes none. Tracks whose keys differ are joined by straight lines through them all.
    fn of(clip: &Clip, node: usize, bone: &Bone) -> Option<Self> {
        let mut tracks = vec![None; bone.morph_weights.len()];
        for track in clip.tracks().iter().filter(|track| track.bone.index() == node) {
            if let Channel::MorphWeight(target, keys) = &track.channel
                && let Some(slot) = tracks.get_mut(*target)
            {
                *slot = Some(keys);
            }
        }
        let first = *tracks.iter().flatten().next()?;
        let is_alike =
            |keys: &Keyframes<f32>| (keys.times(), keys.interpolation()) == (first.times(), first.interpolation());
        if tracks.iter().all(|keys| keys.is_some_and(is_alike)) {
            let columns: Vec<Vec<f32>> = tracks.iter().flatten().map(|keys| Samples::of(keys, 1).numbers).collect();
            let numbers = (0..columns[0].len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
            return Some(Self { interpolation: first.interpolation(), times: first.times().to_vec(), numbers });
        }
        let mut times: Vec<f32> = tracks.iter().flatten().flat_map(|keys| keys.times()).copied().collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let row = |&time: &f32| {
            tracks.iter().zip(&bone.morph_weights).map(move |(keys, &rest)| keys.map_or(rest, |keys| keys.sample(time)))
        };
        Some(Self { interpolation: Interpolation::Linear, numbers: times.iter().flat_map(row).collect(), times })
    }
}
