//! Samples one 60-joint clip and works out each joint's matrix, in Upland and in ozz-animation-rs by turns.
//!
//! It plays forwards at 60 frames a second, which suits ozz's cursor best, and first checks that the two agree.

mod archive;

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use nalgebra::{UnitQuaternion, Vector3};
use ozz_animation_rs::{LocalToModelJobRc, SamplingContext, SamplingJobRc, SoaTransform};
use upland_model::{Bone, BoneId, BoneMatrices, Channel, Clip, Keyframes, Skeleton, SkeletonPose, Track};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const JOINTS: usize = 60;
const SECONDS: f32 = 2.0;
/// Between the clip's times, at 30 a second.
const STEPS: usize = 60;

const FRAMES: usize = 6000;
const ROUNDS: usize = 40;

/// Keys are at numbered times, and always at the first and the last.
struct Joint {
    parent: Option<usize>,
    translations: Vec<(usize, Vector3<f32>)>,
    rotations: Vec<(usize, UnitQuaternion<f32>)>,
}

/// Limbs of six joints, each of which turns. Only the root travels. If `is_thinned`, each joint keeps its own third of
/// the keys, as after an exporter's optimiser.
fn joints(is_thinned: bool) -> Vec<Joint> {
    let joint = |joint: usize| {
        let is_kept =
            |step: &usize| !is_thinned || step % STEPS == 0 || (step * step + 7 * step * joint + joint) % 11 < 4;
        let wave = |step: usize, rate: usize| {
            (std::f32::consts::TAU * (step * rate) as f32 / STEPS as f32 + joint as f32).sin()
        };
        let turn = |step| UnitQuaternion::new(Vector3::new(wave(step, 1), wave(step, 2), wave(step, 3)) * 0.25);
        let translations = match joint {
            0 => (0..=STEPS)
                .filter(is_kept)
                .map(|step| (step, Vector3::new(0.0, 1.0 + 0.1 * wave(step, 2), 0.0)))
                .collect(),
            _ => [0, STEPS].map(|step| (step, Vector3::new(0.0625, 0.125, 0.0))).to_vec(),
        };
        Joint {
            parent: (joint > 0).then(|| if joint % 6 == 1 { 0 } else { joint - 1 }),
            translations,
            rotations: (0..=STEPS).filter(is_kept).map(|step| (step, turn(step))).collect(),
        }
    };
    (0..JOINTS).map(joint).collect()
}

struct Ours {
    clip: Clip,
    pose: SkeletonPose,
    matrices: BoneMatrices,
}

impl Ours {
    /// It is given a track for every property of every joint, as ozz is.
    fn new(joints: &[Joint]) -> Outcome<Self> {
        fn timed<T: Copy>(keys: &[(usize, T)]) -> impl Iterator<Item = (f32, T)> {
            keys.iter().map(|&(step, value)| (SECONDS * step as f32 / STEPS as f32, value))
        }
        let bones = joints.iter().map(|joint| Bone::new("", joint.parent.map(BoneId::new), [0.0; 3]));
        let skeleton = Arc::new(Skeleton::new(bones.collect())?);
        let mut tracks = Vec::new();
        for (bone, joint) in skeleton.ids().zip(joints) {
            let channels = [
                Channel::Translation(Keyframes::linear(timed(&joint.translations))?),
                Channel::Rotation(Keyframes::linear(timed(&joint.rotations))?),
                Channel::Scale(Keyframes::linear([0.0, SECONDS].map(|time| (time, Vector3::repeat(1.0))))?),
            ];
            tracks.extend(channels.map(|channel| Track { bone, channel }));
        }
        let pose = SkeletonPose::new(&skeleton);
        Ok(Self { clip: Clip::new("", tracks), matrices: BoneMatrices::of(&pose), pose })
    }

    fn run(&mut self, time: f32) {
        self.clip.sample(time, &mut self.pose);
        self.matrices.update(&self.pose);
        black_box(&self.matrices);
    }
}

struct Theirs {
    sampling: SamplingJobRc,
    to_model: LocalToModelJobRc,
    matrices: Rc<RefCell<Vec<glam::Mat4>>>,
}

impl Theirs {
    fn new(joints: &[Joint]) -> Outcome<Self> {
        let locals = Rc::new(RefCell::new(vec![SoaTransform::default(); JOINTS / 4]));
        let matrices = Rc::new(RefCell::new(vec![glam::Mat4::IDENTITY; JOINTS]));
        let mut sampling = SamplingJobRc::default();
        sampling.set_animation(Rc::new(archive::animation(joints)?));
        sampling.set_context(SamplingContext::new(JOINTS));
        sampling.set_output(Rc::clone(&locals));
        let mut to_model = LocalToModelJobRc::default();
        to_model.set_skeleton(Rc::new(archive::skeleton(joints)?));
        to_model.set_input(locals);
        to_model.set_output(Rc::clone(&matrices));
        Ok(Self { sampling, to_model, matrices })
    }

    fn run(&mut self, time: f32) {
        self.sampling.set_ratio(time / SECONDS);
        self.sampling.run().and_then(|()| self.to_model.run()).expect("both jobs are set up");
        black_box(&self.matrices);
    }
}

fn times() -> impl Iterator<Item = f32> {
    (0..FRAMES).map(|frame| (0.003 + frame as f32 / 60.0) % SECONDS)
}

/// Nanoseconds to a pose.
fn time(mut run: impl FnMut(f32)) -> f64 {
    let times: Vec<f32> = times().collect();
    let began = Instant::now();
    times.into_iter().for_each(|time| run(black_box(time)));
    began.elapsed().as_secs_f64() * 1e9 / FRAMES as f64
}

fn main() -> Outcome {
    println!("{:32}{:>12}{:>12}", "60 joints, ns to a pose", "Upland", "ozz");
    for (name, is_thinned) in [("30 keys a second", false), ("Keys thinned joint by joint", true)] {
        let joints = joints(is_thinned);
        let mut ours = Ours::new(&joints)?;
        let mut theirs = Theirs::new(&joints)?;
        for time in times().take(200) {
            ours.run(time);
            theirs.run(time);
            for (joint, expected) in theirs.matrices.borrow().iter().enumerate() {
                let own = glam::Mat4::from_cols_slice(ours.matrices.to_model(BoneId::new(joint)).as_slice());
                // ozz keeps 16-bit keys, and blends rotations along a chord.
                if !own.abs_diff_eq(*expected, 0.01) {
                    return Err(format!("joint {joint} differs at {time} s: {own} and {expected}").into());
                }
            }
        }
        let mut best = [f64::MAX; 2];
        for _ in 0..ROUNDS {
            best[0] = best[0].min(time(|time| ours.run(time)));
            best[1] = best[1].min(time(|time| theirs.run(time)));
        }
        println!("{name:32}{:12.0}{:12.0}    {:.2} times as fast", best[0], best[1], best[1] / best[0]);
    }
    Ok(())
}
