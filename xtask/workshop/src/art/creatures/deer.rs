//! A young stag, 1 m at the shoulder.

use std::sync::Arc;

use anyhow::Result;
use upland_mesh::{BoneId, Rig, SkeletonPose, Skin};

use super::loft::{Color, Lofts, Section, ring};
use super::{Armature, Point, SIDES, deer_clips};
use crate::art::canvas::ramp;

const COAT: Color = [138, 92, 56];
const SADDLE: Color = [84, 58, 40];
const BELLY: Color = [226, 208, 176];
const SHANKS: Color = [88, 66, 50];
const DARK: Color = [34, 28, 26];
const ANTLERS: Color = [176, 158, 126];

/// Metres from the middle to each leg.
const LEG_OFFSET: f32 = 0.095;

/// The height and the place along the body of each joint of a leg, from the top to the fetlock.
const FORELEG: [[f32; 2]; 4] = [[0.82, 0.35], [0.6, 0.26], [0.34, 0.3], [FETLOCK_HEIGHT, 0.29]];
const HIND_LEG: [[f32; 2]; 4] = [[0.83, -0.36], [0.59, -0.26], [0.38, -0.45], [FETLOCK_HEIGHT, -0.41]];
pub(super) const FETLOCK_HEIGHT: f32 = 0.07;

pub(super) struct Leg {
    /// The top, the elbow or stifle, the knee or hock, and the fetlock.
    pub(super) joints: [BoneId; 4],
    /// Of each, at rest.
    pub(super) places: [Point; 4],
    pub(super) is_hind: bool,
}

pub(super) struct Bones {
    pub(super) hips: BoneId,
    pub(super) chest: BoneId,
    pub(super) neck: [BoneId; 2],
    pub(super) head: BoneId,
    pub(super) ears: [BoneId; 2],
    pub(super) tail: BoneId,
    /// Left hind, right hind, left fore and right fore.
    pub(super) legs: [Leg; 4],
}

pub(crate) fn deer() -> Result<Rig> {
    let mut armature = Armature::default();
    let bones = Bones::add_to(&mut armature);
    let joints = armature.bones.len();
    let node = armature.add("deer", None, [0.0; 3]);
    let skeleton = armature.finish()?;
    let skin = Arc::new(Skin::new(Skin::bound_in(&SkeletonPose::new(&skeleton))?.joints().take(joints))?);

    let mut lofts = Lofts::default();
    trunk(&mut lofts, &bones);
    bones.legs.iter().for_each(|own| leg(&mut lofts, own, if own.is_hind { bones.hips } else { bones.chest }));
    lofts.paint(coat);
    face(&mut lofts, &bones);
    let mut rig = Rig::new(Arc::clone(&skeleton), vec![lofts.finish(node, &skin)?])?;
    deer_clips::all(&skeleton, &bones)?.into_iter().for_each(|clip| rig.add_clip(clip));
    Ok(rig)
}

impl Bones {
    fn add_to(armature: &mut Armature) -> Self {
        let hips = armature.add("hips", None, [0.0, 0.84, -0.25]);
        let tail = armature.add("tail", hips, [0.0, 0.92, -0.5]);
        let [left_hind, right_hind] = SIDES.map(|side| Leg::add_to(armature, hips, side, true));
        let chest = armature.add("chest", hips, [0.0, 0.84, 0.02]);
        let [left_fore, right_fore] = SIDES.map(|side| Leg::add_to(armature, chest, side, false));
        let lower_neck = armature.add("lower neck", chest, [0.0, 0.86, 0.39]);
        let upper_neck = armature.add("upper neck", lower_neck, [0.0, 1.06, 0.54]);
        let head = armature.add("head", upper_neck, [0.0, 1.25, 0.62]);
        let ears = SIDES.map(|(side, x)| armature.add(format!("{side} ear"), head, [x * 0.05, 1.32, 0.6]));
        Self {
            hips,
            chest,
            neck: [lower_neck, upper_neck],
            head,
            ears,
            tail,
            legs: [left_hind, right_hind, left_fore, right_fore],
        }
    }
}

impl Leg {
    fn add_to(armature: &mut Armature, mut parent: BoneId, (side, x): (&str, f32), is_hind: bool) -> Self {
        let places = if is_hind { HIND_LEG } else { FORELEG }.map(|[y, z]| Point::new(x * LEG_OFFSET, y, z));
        let end = if is_hind { "hind" } else { "fore" };
        let joints = std::array::from_fn(|at| {
            let name = ["upper leg", "lower leg", "cannon", "hoof"][at];
            parent = armature.add(format!("{side} {end} {name}"), parent, places[at].into());
            parent
        });
        Self { joints, places, is_hind }
    }
}

/// Dark along the back and down the legs, and pale under the belly, at the throat and round the tail.
fn coat(own: Point, place: Point, normal: Point) -> Point {
    let [coat, saddle, belly, shanks] = [COAT, SADDLE, BELLY, SHANKS].map(|color| Point::from(color.map(f32::from)));
    if own != coat {
        return own;
    }
    let underside = ramp(0.3, 0.85, -normal.y) * ramp(0.5, 0.58, place.y);
    let rump = ramp(0.44, 0.5, -place.z) * ramp(0.62, 0.74, place.y) * ramp(0.7, 0.3, normal.y);
    let back = coat.lerp(&saddle, ramp(0.45, 1.0, normal.y)).lerp(&shanks, ramp(0.55, 0.2, place.y));
    back.lerp(&belly, underside.max(rump))
}

fn trunk(lofts: &mut Lofts, &Bones { hips, chest, neck, head, tail, .. }: &Bones) {
    lofts.add(
        Section::round(14),
        &[
            ring([0.0, 0.83, -0.525], [0.06, 0.08], hips).colored(COAT),
            ring([0.0, 0.825, -0.47], [0.12, 0.135], hips),
            ring([0.0, 0.82, -0.36], [0.15, 0.165], hips),
            ring([0.0, 0.81, -0.2], [0.152, 0.16], hips),
            ring([0.0, 0.78, -0.04], [0.168, 0.178], hips).shared(chest, 0.4),
            ring([0.0, 0.77, 0.12], [0.168, 0.195], chest),
            ring([0.0, 0.785, 0.28], [0.148, 0.205], chest),
            ring([0.0, 0.79, 0.38], [0.118, 0.16], chest),
            ring([0.0, 0.8, 0.44], [0.06, 0.09], chest),
        ],
    );
    lofts.add(
        Section::round(12),
        &[
            ring([0.0, 0.77, 0.3], [0.11, 0.15], chest).colored(COAT),
            ring([0.0, 0.865, 0.395], [0.112, 0.155], chest).shared(neck[0], 0.55),
            ring([0.0, 0.975, 0.485], [0.088, 0.118], neck[0]),
            ring([0.0, 1.07, 0.545], [0.066, 0.086], neck[0]).shared(neck[1], 0.55),
            ring([0.0, 1.17, 0.59], [0.057, 0.072], neck[1]),
            ring([0.0, 1.27, 0.625], [0.054, 0.066], neck[1]).shared(head, 0.7),
        ],
    );
    lofts.add(
        Section::round(12),
        &[
            ring([0.0, 1.29, 0.565], [0.036, 0.04], head).colored(COAT),
            ring([0.0, 1.283, 0.605], [0.064, 0.069], head),
            ring([0.0, 1.272, 0.67], [0.07, 0.075], head),
            ring([0.0, 1.252, 0.735], [0.052, 0.059], head),
            ring([0.0, 1.23, 0.8], [0.036, 0.042], head),
            ring([0.0, 1.218, 0.84], [0.033, 0.037], head).colored(BELLY),
            ring([0.0, 1.211, 0.865], [0.026, 0.029], head),
        ],
    );
    lofts.add(
        Section::round(8),
        &[
            ring([0.0, 0.925, -0.48], [0.022, 0.018], hips).colored(COAT),
            ring([0.0, 0.895, -0.55], [0.036, 0.024], tail),
            ring([0.0, 0.83, -0.585], [0.034, 0.022], tail).colored(BELLY),
            ring([0.0, 0.775, -0.59], [0.012, 0.01], tail),
        ],
    );
}

fn leg(lofts: &mut Lofts, leg: &Leg, trunk: BoneId) {
    let [upper, lower, cannon, hoof] = leg.joints;
    let x = leg.places[0].x;
    let mut rings = if leg.is_hind {
        vec![
            ring([x * 0.5, 0.91, -0.35], [0.04, 0.08], upper).shared(trunk, 0.8).colored(COAT),
            ring([x * 0.92, 0.8, -0.35], [0.072, 0.135], upper).shared(trunk, 0.35),
            ring([x * 1.05, 0.69, -0.335], [0.066, 0.125], upper),
            ring([x, 0.58, -0.33], [0.048, 0.086], upper).shared(lower, 0.6),
            ring([x, 0.48, -0.385], [0.031, 0.05], lower),
            ring([x, 0.385, -0.45], [0.026, 0.038], lower).shared(cannon, 0.5),
            ring([x, 0.31, -0.443], [0.018, 0.024], cannon),
        ]
    } else {
        vec![
            ring([x * 0.45, 0.89, 0.29], [0.035, 0.06], upper).shared(trunk, 0.8).colored(COAT),
            ring([x * 0.95, 0.77, 0.3], [0.06, 0.1], upper).shared(trunk, 0.35),
            ring([x * 1.03, 0.62, 0.28], [0.046, 0.066], upper).shared(lower, 0.45),
            ring([x, 0.5, 0.28], [0.032, 0.042], lower),
            ring([x, 0.385, 0.295], [0.021, 0.025], lower),
            ring([x, 0.34, 0.302], [0.025, 0.029], lower).shared(cannon, 0.5),
            ring([x, 0.29, 0.298], [0.017, 0.02], cannon),
        ]
    };
    let z = leg.places[3].z;
    rings.extend([
        ring([x, 0.12, z], [0.016, 0.019], cannon),
        ring([x, 0.075, z], [0.021, 0.025], cannon).shared(hoof, 0.6),
        ring([x, 0.045, z + 0.006], [0.021, 0.025], hoof).colored(DARK),
        ring([x, 0.02, z + 0.01], [0.025, 0.031], hoof),
        ring([x, 0.0, z + 0.01], [0.027, 0.035], hoof),
    ]);
    lofts.add(Section::round(8), &rings);
}

fn face(lofts: &mut Lofts, &Bones { head, ears, .. }: &Bones) {
    lofts.ball([0.0, 1.221, 0.868], [0.022, 0.018, 0.017], head, DARK);
    for ((_, x), ear) in SIDES.into_iter().zip(ears) {
        lofts.ball([x * 0.056, 1.292, 0.702], [0.011, 0.013, 0.015], head, DARK);
        for (forwards, size, color) in [(0.0, 1.0, SADDLE), (0.007, 0.68, BELLY)] {
            let leaf = [(0.0, 0.014), (0.35, 0.034), (0.7, 0.029), (1.0, 0.006)].map(|(share, wide): (f32, f32)| {
                let along = 0.5 + (share - 0.5) * size;
                let middle = [x * (0.048 + 0.12 * along), 1.315 + 0.085 * along, 0.6 - 0.03 * along + forwards];
                ring(middle, [0.01, wide * size], ear).colored(color)
            });
            lofts.add(Section::round(8).crosswise(), &leaf);
        }
        let beam =
            [[0.028, 1.33, 0.64], [0.055, 1.41, 0.615], [0.115, 1.5, 0.57], [0.15, 1.6, 0.56], [0.135, 1.7, 0.6]];
        let tines = [
            [[0.045, 1.385, 0.625], [0.06, 1.415, 0.69], [0.062, 1.465, 0.735]],
            [[0.112, 1.495, 0.572], [0.125, 1.54, 0.635], [0.12, 1.6, 0.67]],
            [[0.147, 1.59, 0.56], [0.18, 1.63, 0.52], [0.195, 1.685, 0.505]],
        ];
        for (path, thickness) in [(&beam[..], 0.016)].into_iter().chain(tines.iter().map(|tine| (&tine[..], 0.011))) {
            let point = |(at, &[out, y, z]): (usize, &[f32; 3])| {
                let radius = thickness * (1.0 - 0.75 * (at as f32 / (path.len() - 1) as f32).powi(2));
                ring([x * out, y, z], [radius; 2], head).colored(ANTLERS)
            };
            lofts.add(Section::round(5), &path.iter().enumerate().map(point).collect::<Vec<_>>());
        }
    }
}
