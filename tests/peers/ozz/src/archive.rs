//! The joints as ozz's own files, which are the only way to make its skeletons and animations.

use nalgebra::{UnitQuaternion, Vector3};
use ozz_animation_rs::{Animation, Archive, Skeleton};

use crate::{JOINTS, Joint, Outcome, SECONDS, STEPS};

const LITTLE_ENDIAN: u8 = 1;

/// Three 16-bit numbers, at a numbered time.
type Key = (usize, [u16; 3]);

fn header(tag: &str, version: u32) -> Vec<u8> {
    [&[LITTLE_ENDIAN], tag.as_bytes(), &[0], &version.to_le_bytes()].concat()
}

pub(crate) fn skeleton(joints: &[Joint]) -> Outcome<Skeleton> {
    let names: String = (0..JOINTS).map(|joint| format!("{joint}\0")).collect();
    let mut bytes = header(Skeleton::tag(), Skeleton::version());
    bytes.extend([JOINTS as u32, names.len() as u32].map(u32::to_le_bytes).as_flattened());
    bytes.extend(names.bytes());
    bytes.extend(joints.iter().flat_map(|joint| joint.parent.map_or(-1, |parent| parent as i16).to_le_bytes()));
    // The rest pose, which is not used: ten floats to a joint.
    bytes.resize(bytes.len() + JOINTS * 40, 0);
    Ok(Skeleton::from_archive(&mut Archive::from_vec(bytes)?)?)
}

pub(crate) fn animation(joints: &[Joint]) -> Outcome<Animation> {
    let translations = |joint: &Joint| joint.translations.iter().map(|&(step, value)| (step, halves(value))).collect();
    let rotations =
        |joint: &Joint| joint.rotations.iter().map(|&(step, value)| (step, smallest_three(value))).collect();
    let scales = |_: &Joint| [0, STEPS].map(|step| (step, halves(Vector3::repeat(1.0)))).to_vec();
    let properties: [Vec<Vec<Key>>; 3] = [
        joints.iter().map(translations).collect(),
        joints.iter().map(rotations).collect(),
        joints.iter().map(scales).collect(),
    ];

    let mut bytes = header(Animation::tag(), Animation::version());
    bytes.extend(SECONDS.to_le_bytes());
    let key_counts = properties.iter().map(|tracks| tracks.iter().map(Vec::len).sum());
    // Tracks, the name's length, times, keys, and no frames to seek by.
    let counts = [JOINTS, 0, STEPS + 1].into_iter().chain(key_counts).chain([0; 6]);
    bytes.extend(counts.flat_map(|count| (count as u32).to_le_bytes()));
    bytes.extend((0..=STEPS).flat_map(|step| (step as f32 / STEPS as f32).to_le_bytes()));
    properties.iter().for_each(|tracks| write_keys(tracks, &mut bytes));
    Ok(Animation::from_archive(&mut Archive::from_vec(bytes)?)?)
}

/// Keys are in the order in which playing needs them: by the time of the key before, and then by track.
fn write_keys(tracks: &[Vec<Key>], bytes: &mut Vec<u8>) {
    let mut keys = Vec::new();
    for (track, own) in tracks.iter().enumerate() {
        keys.extend((0..own.len()).map(|at| (at.checked_sub(1).map(|before| own[before].0), track, own[at])));
    }
    keys.sort_unstable();
    bytes.extend(keys.iter().map(|(.., (step, _))| *step as u8));
    let mut latest = [None; JOINTS];
    for (at, &(_, track, _)) in keys.iter().enumerate() {
        bytes.extend((latest[track].replace(at).map_or(0, |before| at - before) as u16).to_le_bytes());
    }
    // The share of the clip between frames to seek by.
    bytes.extend(1f32.to_le_bytes());
    bytes.extend(keys.iter().flat_map(|(.., (_, numbers))| numbers).flat_map(|number| number.to_le_bytes()));
}

/// As 16-bit floats, for numbers that are 0 or of a moderate size above it.
fn halves(vector: Vector3<f32>) -> [u16; 3] {
    vector.map(|part| ((part.to_bits() + 0x1000) >> 13).saturating_sub((127 - 15) << 10) as u16).into()
}

/// For a rotation whose largest part is its w, which is left out. The others get 15 bits each.
fn smallest_three(rotation: UnitQuaternion<f32>) -> [u16; 3] {
    const W: u64 = 3;
    let [x, y, z] =
        [rotation.i, rotation.j, rotation.k].map(|part| ((part / 2f32.sqrt() + 0.5) * 32767.0).round() as u64);
    let packed = W | x << 3 | y << 18 | z << 33;
    [0, 16, 32].map(|shift| (packed >> shift) as u16)
}
