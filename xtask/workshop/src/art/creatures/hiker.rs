//! A walker, 1.8 m tall, in a jacket and a woollen hat, with a rucksack.

use std::sync::Arc;

use anyhow::Result;
use upland_mesh::{BoneId, Rig, SkeletonPose, Skin};

use super::loft::{Color, Lofts, Section, ring};
use super::{Armature, SIDES, hiker_clips};

/// A game may dye the jacket, taking each vertex's red as its shade.
const JACKET: Color = [232, 104, 38];
const TRIM: Color = [166, 74, 27];
const TROUSERS: Color = [66, 76, 92];
const SOCKS: Color = [214, 204, 180];
const BOOTS: Color = [112, 74, 46];
const SOLES: Color = [44, 40, 38];
const SKIN: Color = [226, 172, 136];
const HAIR: Color = [86, 56, 36];
const HAT: Color = [44, 118, 128];
const BRIM: Color = [232, 224, 204];
const PACK: Color = [92, 112, 72];
const FLAP: Color = [70, 88, 56];
const STRAPS: Color = [52, 48, 44];
const MAT: Color = [206, 176, 96];

/// Metres from the middle to each leg, and the height of its ankle.
pub(super) const LEG_OFFSET: f32 = 0.095;
pub(super) const ANKLE_HEIGHT: f32 = 0.09;

/// A shoulder, an elbow and a wrist; or a hip, a knee and an ankle.
pub(super) type Joints = [BoneId; 3];

pub(super) struct Bones {
    pub(super) hips: BoneId,
    pub(super) spine: BoneId,
    pub(super) chest: BoneId,
    pub(super) neck: BoneId,
    pub(super) head: BoneId,
    /// Left, then right.
    pub(super) arms: [Joints; 2],
    pub(super) legs: [Joints; 2],
}

pub(crate) fn hiker() -> Result<Rig> {
    let mut armature = Armature::default();
    let bones = Bones::add_to(&mut armature);
    let joints = armature.bones.len();
    let [jacket_node, body_node] = ["jacket", "body"].map(|name| armature.add(name, None, [0.0; 3]));
    let skeleton = armature.finish()?;
    let skin = Arc::new(Skin::new(Skin::bound_in(&SkeletonPose::new(&skeleton))?.joints().take(joints))?);

    let mut jacket = Lofts::default();
    let mut body = Lofts::default();
    trunk(&mut jacket, &mut body, &bones);
    head(&mut body, &bones);
    rucksack(&mut body, &bones);
    for (side, (_, x)) in SIDES.into_iter().enumerate() {
        arm(&mut jacket, &mut body, bones.chest, bones.arms[side], x);
        leg(&mut body, bones.hips, bones.legs[side], x * LEG_OFFSET);
    }
    let parts = vec![jacket.finish(jacket_node, &skin)?, body.finish(body_node, &skin)?];
    let mut rig = Rig::new(Arc::clone(&skeleton), parts)?;
    hiker_clips::all(&skeleton, &bones)?.into_iter().for_each(|clip| rig.add_clip(clip));
    Ok(rig)
}

impl Bones {
    fn add_to(armature: &mut Armature) -> Self {
        let hips = armature.add("hips", None, [0.0, 0.96, 0.0]);
        let spine = armature.add("spine", hips, [0.0, 1.08, 0.0]);
        let chest = armature.add("chest", spine, [0.0, 1.25, 0.0]);
        let neck = armature.add("neck", chest, [0.0, 1.47, -0.005]);
        let head = armature.add("head", neck, [0.0, 1.55, 0.005]);
        let arms = SIDES.map(|(side, x)| {
            let shoulder = armature.add(format!("{side} upper arm"), chest, [x * 0.195, 1.39, 0.0]);
            let elbow = armature.add(format!("{side} forearm"), shoulder, [x * 0.245, 1.12, -0.01]);
            [shoulder, elbow, armature.add(format!("{side} hand"), elbow, [x * 0.27, 0.88, 0.0])]
        });
        let legs = SIDES.map(|(side, x)| {
            let hip = armature.add(format!("{side} thigh"), hips, [x * LEG_OFFSET, 0.93, 0.0]);
            let knee = armature.add(format!("{side} shin"), hip, [x * LEG_OFFSET, 0.51, 0.025]);
            [hip, knee, armature.add(format!("{side} foot"), knee, [x * LEG_OFFSET, ANKLE_HEIGHT, 0.0])]
        });
        Self { hips, spine, chest, neck, head, arms, legs }
    }
}

fn trunk(jacket: &mut Lofts, body: &mut Lofts, &Bones { hips, spine, chest, neck, .. }: &Bones) {
    jacket.add(
        Section::boxy(16, 2.4),
        &[
            ring([0.0, 0.925, 0.0], [0.18, 0.122], hips).colored(TRIM),
            ring([0.0, 0.96, 0.0], [0.186, 0.128], hips).colored(JACKET),
            ring([0.0, 1.0, 0.0], [0.184, 0.13], hips).shared(spine, 0.2),
            ring([0.0, 1.09, 0.002], [0.168, 0.122], spine),
            ring([0.0, 1.19, 0.005], [0.174, 0.127], spine).shared(chest, 0.5),
            ring([0.0, 1.3, 0.007], [0.188, 0.132], chest),
            ring([0.0, 1.385, 0.002], [0.196, 0.118], chest),
            ring([0.0, 1.435, -0.004], [0.165, 0.096], chest),
            ring([0.0, 1.468, -0.005], [0.082, 0.078], chest).colored(TRIM),
            ring([0.0, 1.515, -0.003], [0.074, 0.076], chest).shared(neck, 0.5),
        ],
    );
    let zip = [
        (0.93, 0.122, hips),
        (1.0, 0.13, hips),
        (1.09, 0.124, spine),
        (1.3, 0.139, chest),
        (1.385, 0.12, chest),
        (1.44, 0.09, chest),
    ];
    body.add(Section::round(4), &zip.map(|(y, z, bone)| ring([0.0, y, z], [0.007, 0.005], bone).colored(STRAPS)));
    body.add(
        Section::boxy(12, 2.4),
        &[
            ring([0.0, 0.815, -0.005], [0.07, 0.06], hips).colored(TROUSERS),
            ring([0.0, 0.87, -0.008], [0.158, 0.105], hips),
            ring([0.0, 0.96, 0.0], [0.168, 0.112], hips),
        ],
    );
}

fn head(body: &mut Lofts, &Bones { chest, neck, head, .. }: &Bones) {
    body.add(
        Section::round(8),
        &[
            ring([0.0, 1.47, -0.005], [0.05; 2], chest).shared(neck, 0.5).colored(SKIN),
            ring([0.0, 1.58, 0.0], [0.048; 2], head),
        ],
    );
    body.add(
        Section::round(14),
        &[
            ring([0.0, 1.526, 0.034], [0.04, 0.045], head).colored(SKIN),
            ring([0.0, 1.55, 0.027], [0.069, 0.077], head),
            ring([0.0, 1.59, 0.018], [0.086, 0.095], head),
            ring([0.0, 1.64, 0.012], [0.093, 0.103], head),
            ring([0.0, 1.7, 0.01], [0.09, 0.1], head),
        ],
    );
    body.ball([0.0, 1.64, -0.024], [0.097, 0.098, 0.09], head, HAIR);
    body.add(
        Section::round(14),
        &[
            ring([0.0, 1.664, 0.008], [0.103, 0.114], head).colored(BRIM),
            ring([0.0, 1.686, 0.004], [0.107, 0.118], head),
            ring([0.0, 1.708, 0.0], [0.102, 0.112], head).colored(HAT),
            ring([0.0, 1.742, -0.006], [0.088, 0.097], head),
            ring([0.0, 1.772, -0.012], [0.054, 0.06], head),
        ],
    );
    body.ball([0.0, 1.795, -0.02], [0.03; 3], head, BRIM);
    body.ball([0.0, 1.606, 0.114], [0.014, 0.021, 0.017], head, [218, 154, 120]);
    body.ball([0.0, 1.568, 0.104], [0.022, 0.0045, 0.008], head, [150, 84, 72]);
    for (_, x) in SIDES {
        body.ball([x * 0.036, 1.63, 0.104], [0.0095, 0.012, 0.007], head, [36, 30, 30]);
        body.ball([x * 0.038, 1.652, 0.103], [0.019, 0.0045, 0.008], head, HAIR);
        body.ball([x * 0.093, 1.618, 0.012], [0.011, 0.025, 0.016], head, SKIN);
    }
}

fn rucksack(body: &mut Lofts, &Bones { spine, chest, .. }: &Bones) {
    body.add(
        Section::boxy(16, 3.4),
        &[
            ring([0.0, 1.05, -0.185], [0.115, 0.06], chest).shared(spine, 0.5).colored(PACK),
            ring([0.0, 1.08, -0.19], [0.145, 0.085], chest).shared(spine, 0.5),
            ring([0.0, 1.2, -0.2], [0.15, 0.095], chest),
            ring([0.0, 1.335, -0.195], [0.14, 0.088], chest).colored(FLAP),
            ring([0.0, 1.345, -0.195], [0.15, 0.098], chest),
            ring([0.0, 1.41, -0.19], [0.142, 0.092], chest),
            ring([0.0, 1.445, -0.185], [0.1, 0.06], chest),
        ],
    );
    let pocket = [(1.11, 0.07, 0.02), (1.13, 0.088, 0.032), (1.23, 0.088, 0.032), (1.25, 0.07, 0.02)];
    body.add(Section::boxy(12, 3.4), &pocket.map(|(y, x, z)| ring([0.0, y, -0.29], [x, z], chest).colored(FLAP)));
    let bands = [
        (-0.2, MAT),
        (-0.19, MAT),
        (-0.11, STRAPS),
        (-0.085, MAT),
        (0.085, STRAPS),
        (0.11, MAT),
        (0.19, MAT),
        (0.2, MAT),
    ];
    let roll = bands.map(|(x, color): (f32, Color)| {
        let radius = if x.abs() > 0.195 { 0.045 } else { 0.056 };
        ring([x, 1.0, -0.195], [radius; 2], chest).shared(spine, 0.6).colored(color)
    });
    body.add(Section::round(10).crosswise(), &roll);
    for (_, x) in SIDES {
        let path = [
            [0.085, 1.4, -0.125],
            [0.105, 1.455, -0.055],
            [0.11, 1.46, 0.03],
            [0.112, 1.41, 0.1],
            [0.118, 1.3, 0.127],
            [0.14, 1.19, 0.095],
            [0.16, 1.14, 0.03],
        ];
        let strap = path.map(|[out, y, z]| ring([x * out, y, z], [0.024, 0.01], chest).colored(FLAP));
        body.add(Section::boxy(8, 3.0), &strap);
    }
}

fn arm(jacket: &mut Lofts, body: &mut Lofts, chest: BoneId, [shoulder, elbow, wrist]: Joints, x: f32) {
    jacket.add(
        Section::round(10),
        &[
            ring([x * 0.165, 1.42, 0.0], [0.04, 0.05], shoulder).shared(chest, 0.5).colored(JACKET),
            ring([x * 0.192, 1.375, 0.0], [0.064, 0.072], shoulder).shared(chest, 0.15),
            ring([x * 0.215, 1.29, -0.003], [0.06, 0.066], shoulder),
            ring([x * 0.237, 1.17, -0.008], [0.053, 0.058], shoulder).shared(elbow, 0.1),
            ring([x * 0.245, 1.12, -0.01], [0.053, 0.06], shoulder).shared(elbow, 0.5),
            ring([x * 0.251, 1.06, -0.007], [0.051, 0.055], elbow).shared(shoulder, 0.1),
            ring([x * 0.265, 0.935, -0.002], [0.044, 0.046], elbow).colored(TRIM),
            ring([x * 0.269, 0.895, 0.0], [0.036, 0.039], elbow),
        ],
    );
    body.add(
        Section::round(8),
        &[
            ring([x * 0.269, 0.9, 0.0], [0.024, 0.028], wrist).colored(SKIN),
            ring([x * 0.273, 0.85, 0.002], [0.027, 0.043], wrist),
            ring([x * 0.27, 0.8, 0.004], [0.028, 0.045], wrist),
            ring([x * 0.256, 0.765, 0.004], [0.02, 0.034], wrist),
        ],
    );
    body.ball([x * 0.255, 0.828, 0.044], [0.015, 0.032, 0.016], wrist, SKIN);
}

fn leg(body: &mut Lofts, hips: BoneId, [hip, knee, ankle]: Joints, x: f32) {
    body.add(
        Section::round(10),
        &[
            ring([x * 0.85, 0.96, 0.0], [0.075, 0.09], hip).shared(hips, 0.7).colored(TROUSERS),
            ring([x * 0.95, 0.87, 0.002], [0.089, 0.102], hip).shared(hips, 0.2),
            ring([x, 0.73, 0.012], [0.083, 0.091], hip),
            ring([x, 0.58, 0.022], [0.069, 0.074], hip).shared(knee, 0.08),
            ring([x, 0.51, 0.025], [0.066, 0.076], hip).shared(knee, 0.5),
            ring([x, 0.44, 0.017], [0.064, 0.07], knee).shared(hip, 0.08),
            ring([x, 0.34, 0.006], [0.065, 0.072], knee),
            ring([x, 0.255, 0.004], [0.057, 0.061], knee),
            ring([x, 0.24, 0.004], [0.05, 0.053], knee).colored(SOCKS),
            ring([x, 0.19, 0.002], [0.051, 0.054], knee).colored(BOOTS),
            ring([x, 0.18, 0.002], [0.056, 0.061], knee).shared(ankle, 0.2),
            ring([x, 0.07, 0.002], [0.052, 0.064], ankle),
        ],
    );
    let upper = [
        (-0.068, 0.036, 0.04),
        (-0.04, 0.051, 0.055),
        (0.04, 0.055, 0.056),
        (0.11, 0.057, 0.038),
        (0.158, 0.045, 0.03),
    ];
    body.add(
        Section::boxy(12, 2.6),
        &upper.map(|(z, wide, tall)| ring([x, 0.012 + tall, z], [wide, tall], ankle).colored(BOOTS)),
    );
    let sole = [(-0.07, 0.038), (-0.045, 0.056), (0.04, 0.058), (0.12, 0.063), (0.17, 0.044)];
    body.add(Section::boxy(8, 5.0), &sole.map(|(z, wide)| ring([x, 0.012, z], [wide, 0.016], ankle).colored(SOLES)));
}
