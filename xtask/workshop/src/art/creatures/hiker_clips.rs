//! How the hiker stands, walks, runs, jumps and swims.

use std::sync::Arc;

use anyhow::Result;
use upland_animation::Limb;
use upland_mesh::{Clip, Skeleton, SkeletonPose};

use super::hiker::{ANKLE_HEIGHT, Bones, LEG_OFFSET};
use super::stride::{FootPose, Sole, Stride, foot};
use super::{Point, SIDES, bake, orient, turned, wave};
use crate::art::canvas::ramp;

const SOLE: Sole = Sole { height: ANKLE_HEIGHT, heel: -0.07, toe: 0.17 };

/// Lengths are metres, and angles are degrees.
struct Gait {
    name: &'static str,
    stride: Stride,
    /// How far the hips are lowered, on average.
    crouch: f32,
    /// How far over that they are in the middle of a stance. A runner's are under it.
    vault: f32,
    lean: f32,
    arm_swing: f32,
    elbow: f32,
    /// What the distance between the feet is multiplied by.
    track: f32,
}

const GAITS: [Gait; 3] = [
    Gait {
        name: "Walk",
        stride: Stride {
            speed: 1.35,
            period: 1.0,
            duty: 0.6,
            reach: 0.33,
            roll: [-17.0, 50.0],
            swing: [(0.28, foot(-0.26, 0.235, 52.0)), (0.58, foot(0.04, 0.15, 10.0)), (0.86, foot(0.3, 0.125, -14.0))],
        },
        crouch: 0.028,
        vault: 0.017,
        lean: 3.0,
        arm_swing: 19.0,
        elbow: 20.0,
        track: 0.85,
    },
    Gait {
        name: "Jog",
        stride: Stride {
            speed: 4.0,
            period: 0.7,
            duty: 0.32,
            reach: 0.32,
            roll: [-10.0, 58.0],
            swing: [(0.28, foot(-0.5, 0.42, 88.0)), (0.58, foot(-0.06, 0.36, 42.0)), (0.86, foot(0.36, 0.19, -8.0))],
        },
        crouch: 0.055,
        vault: -0.032,
        lean: 10.0,
        arm_swing: 34.0,
        elbow: 82.0,
        track: 0.7,
    },
    Gait {
        name: "Sprint",
        stride: Stride {
            speed: 8.0,
            period: 0.54,
            duty: 0.22,
            reach: 0.32,
            roll: [-4.0, 66.0],
            swing: [(0.26, foot(-0.56, 0.58, 115.0)), (0.55, foot(-0.04, 0.56, 62.0)), (0.82, foot(0.48, 0.33, -4.0))],
        },
        crouch: 0.072,
        vault: -0.028,
        lean: 19.0,
        arm_swing: 56.0,
        elbow: 88.0,
        track: 0.6,
    },
];

pub(super) fn all(skeleton: &Arc<Skeleton>, bones: &Bones) -> Result<Vec<Clip>> {
    let baked = |name, seconds, posed: fn(&Bones, f32, &mut SkeletonPose)| {
        bake(name, skeleton, seconds, |phase, pose| {
            posed(bones, phase, pose);
            Ok(())
        })
    };
    let gaits =
        GAITS.iter().map(|own| bake(own.name, skeleton, own.stride.period, |phase, pose| bones.gait(own, phase, pose)));
    let others = [
        baked("Jump", 0.9, Bones::jump),
        baked("Fall", 1.0, Bones::fall),
        baked("Swim", 1.3, Bones::swim),
        baked("Tread", 1.6, Bones::tread),
        baked("Wave", 1.8, Bones::greet),
    ];
    [baked("Idle", 7.0, Bones::idle)].into_iter().chain(gaits).chain(others).collect()
}

impl Bones {
    /// `out` is metres from the middle to the foot, whose toe is turned out by `splay` degrees.
    fn place_foot(&self, side: usize, at: FootPose, out: f32, splay: f32, pose: &mut SkeletonPose) {
        let [top, middle, end] = self.legs[side];
        let x = SIDES[side].1;
        pose.set_rotation(middle, turned(20.0, 0.0, 0.0));
        Limb { top, middle, end, bends_towards: Point::z() }.reach([x * out, at.up, at.ahead].into(), pose);
        orient(pose, end, turned(at.pitch, x * splay, 0.0));
    }

    /// Degrees: of the thigh forwards and outwards, of the knee's bend, and of the toe downwards.
    fn bend_leg(&self, side: usize, [forwards, outwards, knee, toe]: [f32; 4], pose: &mut SkeletonPose) {
        let turns = [turned(-forwards, 0.0, SIDES[side].1 * outwards), turned(knee, 0.0, 0.0), turned(toe, 0.0, 0.0)];
        self.legs[side].into_iter().zip(turns).for_each(|(bone, turn)| pose.set_rotation(bone, turn));
    }

    /// Degrees: of the upper arm forwards and outwards, and of the elbow's bend.
    fn bend_arm(&self, side: usize, [forwards, outwards, elbow]: [f32; 3], pose: &mut SkeletonPose) {
        let x = SIDES[side].1;
        pose.set_rotation(self.arms[side][0], turned(-forwards, 0.0, x * outwards));
        pose.set_rotation(self.arms[side][1], turned(-elbow, -x * 0.16 * elbow, 0.0));
    }

    fn idle(&self, phase: f32, pose: &mut SkeletonPose) {
        let breath = wave(2.0 * phase);
        let sway = wave(phase - 0.25);
        let glance = 26.0 * (ramp(0.2, 0.3, phase) - ramp(0.42, 0.52, phase))
            - 20.0 * (ramp(0.62, 0.7, phase) - ramp(0.8, 0.9, phase));
        pose.shift(self.hips, Point::new(0.016 * sway, -0.008, 0.0));
        pose.set_rotation(self.hips, turned(0.0, 0.0, 1.2 * sway));
        pose.set_rotation(self.spine, turned(1.5, 0.12 * glance, -1.8 * sway));
        pose.set_rotation(self.chest, turned(0.9 * breath, 0.1 * glance, 0.0));
        pose.set_rotation(self.neck, turned(-0.6 * breath, 0.3 * glance, 0.0));
        pose.set_rotation(self.head, turned(-1.0, 0.6 * glance, 0.6 * sway));
        for side in 0..2 {
            self.bend_arm(side, [-2.0 + breath, -1.5 - 0.6 * breath, 14.0], pose);
            self.place_foot(side, foot(0.0, ANKLE_HEIGHT, 0.0), 1.2 * LEG_OFFSET, 7.0, pose);
        }
    }

    /// The left foot lands at phase 0.
    fn gait(&self, gait: &Gait, phase: f32, pose: &mut SkeletonPose) -> Result<()> {
        let since_stance = phase - gait.stride.duty / 2.0;
        // 1 when the left leg is forward.
        let swing = wave(since_stance + 0.27);
        let weight = wave(since_stance);
        let bounce = wave(2.0 * since_stance);
        let twist = 3.0 + 0.11 * gait.arm_swing;
        pose.shift(self.hips, Point::new(0.02 * gait.track.powi(2) * weight, gait.vault * bounce - gait.crouch, 0.0));
        pose.set_rotation(self.hips, turned(0.55 * gait.lean, -twist * swing, 2.5 * weight));
        pose.set_rotation(self.spine, turned(0.3 * gait.lean + bounce, twist * swing, -2.5 * weight));
        pose.set_rotation(self.chest, turned(0.2 * gait.lean, 1.1 * twist * swing, -0.5 * weight));
        pose.set_rotation(self.neck, turned(-0.3 * gait.lean, -0.5 * twist * swing, 0.0));
        orient(pose, self.head, turned(0.25 * gait.lean + 0.7 * bounce, 0.0, 0.0));
        for (side, (_, x)) in SIDES.into_iter().enumerate() {
            let forwards = -x * swing;
            let elbow = gait.elbow + 11.0 * forwards;
            self.bend_arm(side, [gait.arm_swing * forwards - 0.1 * gait.elbow, 0.04 * gait.elbow - 1.0, elbow], pose);
            let at = gait.stride.foot_at(&SOLE, phase + 0.5 * side as f32)?;
            self.place_foot(side, at, gait.track * LEG_OFFSET, 0.0, pose);
        }
        Ok(())
    }

    /// From pushing off to reaching for the ground.
    fn jump(&self, phase: f32, pose: &mut SkeletonPose) {
        let tuck = ramp(0.0, 0.42, phase) - ramp(0.55, 1.0, phase);
        let late = ramp(0.45, 1.0, phase);
        pose.set_rotation(self.spine, turned(3.0 + 8.0 * tuck, 0.0, 0.0));
        pose.set_rotation(self.head, turned(-6.0 + 14.0 * late, 0.0, 0.0));
        self.bend_leg(
            0,
            [32.0 + 40.0 * tuck - 8.0 * late, 3.0, 45.0 + 50.0 * tuck - 25.0 * late, 14.0 - 10.0 * late],
            pose,
        );
        self.bend_leg(
            1,
            [-16.0 + 22.0 * tuck + 20.0 * late, 3.0, 14.0 + 72.0 * tuck + 10.0 * late, 36.0 - 24.0 * late],
            pose,
        );
        self.bend_arm(0, [-28.0 + 34.0 * late, 14.0 + 22.0 * tuck + 18.0 * late, 48.0], pose);
        self.bend_arm(1, [52.0 - 30.0 * late, 8.0 + 20.0 * tuck + 22.0 * late, 72.0 - 26.0 * late], pose);
    }

    fn fall(&self, phase: f32, pose: &mut SkeletonPose) {
        pose.set_rotation(self.spine, turned(5.0, 0.0, 0.0));
        pose.set_rotation(self.head, turned(16.0, 0.0, 0.0));
        for (side, (_, x)) in SIDES.into_iter().enumerate() {
            self.bend_leg(side, [20.0 + 14.0 * x * wave(phase), 6.0, 36.0 + 16.0 * x * wave(phase + 0.25), 14.0], pose);
            self.bend_arm(side, [10.0 - 20.0 * x * wave(phase), 70.0 + 12.0 * x * wave(phase + 0.25), 34.0], pose);
        }
    }

    /// Breaststroke, with the head up.
    fn swim(&self, phase: f32, pose: &mut SkeletonPose) {
        let pull = ramp(0.1, 0.5, phase) - ramp(0.6, 0.9, phase);
        let spread = ramp(0.05, 0.35, phase) - ramp(0.4, 0.7, phase);
        let draw = ramp(0.4, 0.72, phase) - ramp(0.76, 0.98, phase);
        pose.shift(self.hips, Point::new(0.0, 0.0, -0.25));
        pose.set_rotation(self.hips, turned(74.0 - 5.0 * pull, 0.0, 0.0));
        pose.set_rotation(self.spine, turned(-7.0, 0.0, 0.0));
        pose.set_rotation(self.chest, turned(-7.0, 0.0, 0.0));
        pose.set_rotation(self.neck, turned(-24.0, 0.0, 0.0));
        orient(pose, self.head, turned(10.0 - 6.0 * pull, 0.0, 0.0));
        for side in 0..2 {
            self.bend_arm(side, [142.0 - 96.0 * pull, -12.0 + 58.0 * spread, 10.0 + 88.0 * pull], pose);
            self.bend_leg(side, [46.0 * draw, 3.0 + 22.0 * draw, 8.0 + 100.0 * draw, 50.0 - 60.0 * draw], pose);
        }
    }

    fn tread(&self, phase: f32, pose: &mut SkeletonPose) {
        pose.shift(self.hips, Point::y() * 0.015 * wave(2.0 * phase));
        pose.set_rotation(self.hips, turned(10.0, 0.0, 0.0));
        orient(pose, self.head, turned(-3.0, 0.0, 0.0));
        for (side, (_, x)) in SIDES.into_iter().enumerate() {
            self.bend_leg(side, [36.0 + 20.0 * x * wave(phase), 10.0, 56.0 + 26.0 * x * wave(phase + 0.2), 24.0], pose);
            self.bend_arm(
                side,
                [46.0 + 10.0 * wave(phase), 38.0 - 20.0 * wave(phase), 44.0 + 14.0 * wave(phase - 0.2)],
                pose,
            );
        }
    }

    /// It moves only the right arm, so it can be laid over anything.
    fn greet(&self, phase: f32, pose: &mut SkeletonPose) {
        pose.set_rotation(self.arms[1][0], turned(-20.0, 0.0, -98.0));
        pose.set_rotation(self.arms[1][1], turned(0.0, 0.0, -56.0 + 22.0 * wave(3.0 * phase)));
        pose.set_rotation(self.arms[1][2], turned(0.0, 70.0, 0.0));
    }
}
