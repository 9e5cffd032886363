//! How the deer stands, grazes, walks, trots and gallops.

use std::sync::Arc;

use anyhow::Result;
use upland_animation::Limb;
use upland_mesh::{Clip, Skeleton, SkeletonPose};

use super::deer::{Bones, FETLOCK_HEIGHT, Leg};
use super::stride::{FootPose, Sole, Stride, foot};
use super::{Point, SIDES, bake, orient, turned, wave};
use crate::art::canvas::ramp;

const SOLE: Sole = Sole { height: FETLOCK_HEIGHT, heel: -0.025, toe: 0.045 };
const STANDING: FootPose = foot(0.0, FETLOCK_HEIGHT, 0.0);

/// Lengths are metres, and angles are degrees.
struct Gait {
    name: &'static str,
    stride: Stride,
    /// The phase at which each leg lands.
    landings: [f32; 4],
    /// How far the body is lowered, on average.
    crouch: f32,
    /// How far it rises and falls, twice in a cycle.
    bob: f32,
    /// How much it bounds, once in a cycle: 1 at a gallop.
    bound: f32,
    /// How far the neck is stretched forwards.
    neck: f32,
}

const GAITS: [Gait; 3] = [
    Gait {
        name: "Walk",
        stride: Stride {
            speed: 0.9,
            period: 1.0,
            duty: 0.64,
            reach: 0.27,
            roll: [0.0, 30.0],
            swing: [(0.25, foot(-0.22, 0.15, 70.0)), (0.55, foot(0.03, 0.16, 62.0)), (0.85, foot(0.27, 0.11, 8.0))],
        },
        landings: [0.0, 0.5, 0.25, 0.75],
        crouch: 0.025,
        bob: 0.006,
        bound: 0.0,
        neck: 14.0,
    },
    Gait {
        name: "Trot",
        stride: Stride {
            speed: 3.0,
            period: 0.56,
            duty: 0.38,
            reach: 0.3,
            roll: [0.0, 36.0],
            swing: [(0.25, foot(-0.31, 0.22, 85.0)), (0.55, foot(0.03, 0.28, 85.0)), (0.84, foot(0.34, 0.17, 12.0))],
        },
        landings: [0.0, 0.5, 0.48, 0.98],
        crouch: 0.04,
        bob: 0.018,
        bound: 0.0,
        neck: 10.0,
    },
    Gait {
        name: "Gallop",
        stride: Stride {
            speed: 8.5,
            period: 0.46,
            duty: 0.18,
            reach: 0.34,
            roll: [0.0, 40.0],
            swing: [(0.24, foot(-0.5, 0.36, 105.0)), (0.54, foot(-0.02, 0.4, 110.0)), (0.82, foot(0.5, 0.3, 10.0))],
        },
        landings: [0.0, 0.11, 0.47, 0.58],
        crouch: 0.06,
        bob: 0.0,
        bound: 1.0,
        neck: 24.0,
    },
];

pub(super) fn all(skeleton: &Arc<Skeleton>, bones: &Bones) -> Result<Vec<Clip>> {
    let still = |name, seconds, posed: fn(&Bones, f32, &mut SkeletonPose)| {
        bake(name, skeleton, seconds, |phase, pose| {
            posed(bones, phase, pose);
            bones.legs.iter().for_each(|leg| leg.place(STANDING, pose));
            Ok(())
        })
    };
    let gaits =
        GAITS.iter().map(|own| bake(own.name, skeleton, own.stride.period, |phase, pose| bones.gait(own, phase, pose)));
    [still("Idle", 6.0, Bones::idle), still("Graze", 4.0, Bones::graze)].into_iter().chain(gaits).collect()
}

impl Leg {
    /// The cannon leans with the whole leg, and folds as the hoof does. The two bones over it reach for its top.
    fn place(&self, at: FootPose, pose: &mut SkeletonPose) {
        let [top, middle, cannon, hoof] = self.joints;
        let fetlock = Point::new(self.places[3].x, at.up, self.places[3].z + at.ahead);
        // A shoulder blade slides over the ribs.
        pose.shift(top, Point::z() * at.ahead * if self.is_hind { 0.12 } else { 0.3 });
        let lean = -(at.ahead / 0.7).atan().to_degrees();
        let lifted = ramp(0.09, 0.34, at.up);
        let fold = if self.is_hind {
            -38.0 * lifted * ramp(-0.45, 0.0, at.ahead)
        } else {
            (0.25 + 0.6 * lifted) * at.pitch * ramp(0.07, 0.13, at.up)
        };
        let turn = turned(lean + fold, 0.0, 0.0);
        let target = fetlock + turn * (self.places[2] - self.places[3]);
        let bends_towards = if self.is_hind { Point::z() } else { -Point::z() };
        Limb { top, middle, end: cannon, bends_towards }.reach(target.into(), pose);
        orient(pose, cannon, turn);
        orient(pose, hoof, turned(at.pitch, 0.0, 0.0));
    }
}

impl Bones {
    /// `back` is degrees that they are laid back by. Each flicks once, at its own phase.
    fn set_ears(&self, back: f32, phase: f32, pose: &mut SkeletonPose) {
        for (((_, x), ear), at) in SIDES.into_iter().zip(self.ears).zip([0.3, 0.74]) {
            let flick = ramp(at, at + 0.025, phase) - ramp(at + 0.03, at + 0.08, phase);
            pose.set_rotation(ear, turned(0.0, x * (back + 40.0 * flick), 0.0));
        }
    }

    fn idle(&self, phase: f32, pose: &mut SkeletonPose) {
        let glance = 34.0 * (ramp(0.1, 0.2, phase) - ramp(0.38, 0.48, phase))
            - 30.0 * (ramp(0.56, 0.65, phase) - ramp(0.82, 0.92, phase));
        let wag = (ramp(0.45, 0.5, phase) - ramp(0.6, 0.66, phase)) * wave(12.0 * phase);
        pose.shift(self.hips, Point::y() * (0.003 * wave(3.0 * phase) - 0.006));
        pose.set_rotation(self.neck[0], turned(wave(3.0 * phase), 0.2 * glance, 0.0));
        pose.set_rotation(self.neck[1], turned(0.0, 0.3 * glance, 0.0));
        orient(pose, self.head, turned(0.0, 1.2 * glance, 0.0));
        pose.set_rotation(self.tail, turned(0.0, 0.0, 24.0 * wag));
        self.set_ears(0.0, phase, pose);
    }

    fn graze(&self, phase: f32, pose: &mut SkeletonPose) {
        let nibble = wave(6.0 * phase) * (0.6 + 0.4 * wave(phase));
        pose.shift(self.hips, Point::y() * -0.012);
        pose.set_rotation(self.hips, turned(2.0, 0.0, 0.0));
        pose.set_rotation(self.chest, turned(4.0, 0.0, 0.0));
        pose.set_rotation(self.neck[0], turned(92.0 + nibble, 7.0 * wave(phase), 0.0));
        pose.set_rotation(self.neck[1], turned(26.0, 0.0, 0.0));
        pose.shift(self.neck[0], Point::new(0.0, -0.08, 0.03));
        orient(pose, self.head, turned(56.0 + 3.5 * nibble, 12.0 * wave(phase), 0.0));
        pose.set_rotation(self.tail, turned(0.0, 0.0, 14.0 * wave(4.0 * phase) * ramp(0.0, 0.8, wave(phase))));
        self.set_ears(10.0, phase, pose);
    }

    fn gait(&self, gait: &Gait, phase: f32, pose: &mut SkeletonPose) -> Result<()> {
        let bob = -wave(2.0 * phase - gait.stride.duty);
        // The front is highest as the hind legs push, and the back is arched as they come forward.
        let rearing = gait.bound * wave(phase - 0.17);
        let arch = gait.bound * wave(phase - 0.87);
        let rise = gait.bob * bob + 0.035 * gait.bound * wave(phase - 0.68) - gait.crouch;
        pose.shift(self.hips, Point::y() * rise);
        pose.set_rotation(
            self.hips,
            turned(-6.0 * rearing - 6.0 * arch, 0.0, 1.5 * (1.0 - gait.bound) * wave(phase - 0.3)),
        );
        pose.set_rotation(self.chest, turned(11.0 * arch + 1.5 * gait.bound, 0.0, 0.0));
        pose.set_rotation(self.neck[0], turned(gait.neck + 2.0 * bob + 7.0 * rearing - 4.0 * arch, 0.0, 0.0));
        orient(pose, self.head, turned(4.0 - 6.0 * gait.bound + bob, 0.0, 0.0));
        pose.set_rotation(self.tail, turned(gait.bound * 105.0 + 12.0 * rearing + 4.0 * bob, 0.0, 6.0 * wave(phase)));
        self.set_ears(40.0 * gait.bound, 0.0, pose);
        for (leg, landing) in self.legs.iter().zip(gait.landings) {
            leg.place(gait.stride.foot_at(&SOLE, phase - landing)?, pose);
        }
        Ok(())
    }
}
