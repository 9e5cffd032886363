//! Fades, blends, layers, events, root motion and limbs.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_animation::{Animator, BoneMask, LayerId, Limb, Motion, Play, RootMotion};
use upland_model::{Bone, BoneId, Channel, Clip, Keyframes, Skeleton, SkeletonPose, Track};

const HIPS: BoneId = BoneId::new(0);
const KNEE: BoneId = BoneId::new(1);
const ANKLE: BoneId = BoneId::new(2);

fn skeleton() -> Arc<Skeleton> {
    let bones = [("hips", None, 2.0), ("knee", Some(HIPS), -1.0), ("ankle", Some(KNEE), -1.0)];
    Arc::new(Skeleton::new(bones.map(|(name, parent, y)| Bone::new(name, parent, [0.0, y, 0.0])).into()).unwrap())
}

/// Every bone's x goes from one value to another.
fn slide(seconds: f32, from: f32, to: f32) -> Clip {
    let keys = Keyframes::linear([(0.0, Vector3::x() * from), (seconds, Vector3::x() * to)]).unwrap();
    Clip::new("", [HIPS, KNEE, ANKLE].map(|bone| Track { bone, channel: Channel::Translation(keys.clone()) }).into())
}

/// Each bone's x, to three places, after so many more seconds.
fn after(seconds: f64, animator: &mut Animator) -> [f32; 3] {
    let mut pose = SkeletonPose::new(&skeleton());
    animator.advance(seconds);
    animator.pose(&mut pose);
    [HIPS, KNEE, ANKLE].map(|bone| (pose.local(bone).translation.x * 1000.0).round() / 1000.0)
}

#[test]
fn a_clip_loops_holds_or_fades_away_at_any_speed() {
    let cases = [
        (Play::looping().at_speed(2.0), 2.5, 1.0),
        (Play::looping().at_speed(-1.0), 2.5, 1.5),
        (Play::looping().skipping(0.5), 0.5, 1.5),
        (Play::once(), 9.0, 2.0),
        (Play::once().at_speed(-1.0), 0.5, 1.5),
        (Play::gesture(), 2.5, 0.0),
        (Play::looping().at_speed(f32::NAN), 1.0, 0.0),
    ];
    for (play, seconds, expected) in cases {
        let mut animator = Animator::new(&skeleton());
        animator.play(slide(2.0, 0.0, 2.0), play);
        (0..9).for_each(|_| animator.advance(seconds / 10.0));
        assert_eq!(after(seconds / 10.0, &mut animator)[0], expected, "{play:?}");
    }
}

#[test]
fn fades_that_cut_each_other_short_never_jump() {
    let clips = [0.0, 1.0, -1.0].map(|x| Arc::new(slide(1.0, x, x)));
    let mut animator = Animator::new(&skeleton());
    let mut last = 0.0;
    for frame in 0..400 {
        animator.play(&clips[frame.min(290) / 13 % 3], Play::looping().fading(0.5));
        let now = after(0.01, &mut animator)[0];
        assert!((now - last).abs() < 0.07, "{last} to {now} in frame {frame}");
        last = now;
    }
    assert_eq!(last, 1.0);
}

#[test]
fn a_blend_keeps_its_clips_in_step() {
    let [walk, run] = [slide(3.0, 0.0, 1.0), slide(1.0, 10.0, 13.0)].map(Arc::new);
    let mut animator = Animator::new(&skeleton());
    animator.play(Motion::blend([(6.0, &run), (2.0, &walk)]).unwrap(), Play::looping());
    animator.layer_mut(LayerId::BASE).parameter = 4.0;
    assert_eq!(after(1.0, &mut animator)[0], (0.5 + 11.5) / 2.0);
    animator.layer_mut(LayerId::BASE).parameter = 99.0;
    assert_eq!(after(0.25, &mut animator)[0], 12.25);
}

#[test]
fn a_masked_layer_moves_only_its_branch() {
    let skeleton = skeleton();
    let mut animator = Animator::new(&skeleton);
    let mask = BoneMask::branch(&skeleton, "knee").and_then(|mask| mask.with_branch(&skeleton, "ankle", 0.5));
    let layer = animator.add_layer(mask.unwrap());
    animator.play(slide(1.0, 1.0, 1.0), Play::looping());
    animator.layer_mut(layer).play(slide(1.0, 5.0, 5.0), Play::looping());
    assert_eq!(after(1.0, &mut animator), [1.0, 5.0, 3.0]);
    animator.layer_mut(layer).stop(1.0);
    assert_eq!(after(0.5, &mut animator), [1.0, 3.0, 2.0]);
    assert!(BoneMask::branch(&skeleton, "tail").unwrap_err().to_string().contains("`hips`, `knee`, `ankle`"));
}

#[test]
fn each_event_fires_once_a_cycle_in_order_whatever_the_step() {
    let clip = Arc::new(slide(1.0, 0.0, 1.0).with_event(0.6, "c").with_event(0.0, "a").with_event(0.25, "b"));
    let cases = [
        (Play::looping(), "abcabcab"),
        (Play::looping().at_speed(-1.0), "acbacbac"),
        (Play::once(), "abc"),
        (Play::once().at_speed(-1.0), "cba"),
    ];
    for ((play, expected), steps) in cases.into_iter().flat_map(|case| [1, 2, 10, 77].map(|steps| (case, steps))) {
        let mut animator = Animator::new(&skeleton());
        animator.play(&clip, play);
        let mut heard = String::new();
        for _ in 0..steps {
            animator.advance(2.5 / f64::from(steps));
            heard.extend(animator.events().iter().map(|event| event.name()));
        }
        assert_eq!(heard, expected, "{play:?} in {steps} steps");
    }
}

#[test]
fn root_motion_walks_a_square_while_the_pose_stays_put() {
    let places = Keyframes::linear([(0.0, Vector3::new(0.0, 2.0, 1.0)), (1.0, Vector3::new(0.0, 3.0, 4.0))]).unwrap();
    let turns =
        Keyframes::linear([0.0, 1.0].map(|time| (time, UnitQuaternion::new(Vector3::y() * FRAC_PI_2 * time)))).unwrap();
    let tracks = [Channel::Translation(places), Channel::Rotation(turns)].map(|channel| Track { bone: HIPS, channel });
    let clip = Arc::new(Clip::new("", tracks.into()));
    for steps in [1, 7, 100] {
        let mut animator = Animator::new(&skeleton());
        animator.root_motion = Some(RootMotion::of(HIPS).turning());
        animator.play(&clip, Play::looping().fading(0.0));
        let mut place = Isometry3::identity();
        for _ in 0..steps {
            animator.advance(2.5 / f64::from(steps));
            place *= animator.travel();
        }
        let mut pose = SkeletonPose::new(&skeleton());
        animator.pose(&mut pose);
        let hips = pose.local(HIPS);
        assert!((hips.translation - Vector3::new(0.0, 2.5, 1.0)).norm() < 1e-4 && hips.rotation.angle() < 1e-3);
        // 3 m south, 3 m east, and halfway north again.
        assert!((place * Point3::from(hips.translation) - Point3::new(3.0, 2.5, 2.5)).norm() < 0.01, "{place}");
    }
}

#[test]
fn a_limb_reaches_what_it_can_and_keeps_its_end_level() {
    let leg = Limb { top: HIPS, middle: KNEE, end: ANKLE, bends_towards: Vector3::z() };
    for (target, reached) in
        [([0.3, 0.7, 0.2], [0.3, 0.7, 0.2]), ([0.0, 0.001, 0.0], [0.0, 0.001, 0.0]), ([0.0, 2.0, 9.0], [0.0, 2.0, 2.0])]
    {
        let mut pose = SkeletonPose::new(&skeleton());
        leg.reach(target.into(), &mut pose);
        let [_, knee, ankle] = leg.joints(&pose);
        assert!((ankle - Point3::from(reached)).norm() < 1e-3 && knee.z > 0.0, "{knee} {ankle}");
        assert!(pose.to_model(ANKLE).fixed_view::<3, 3>(0, 0).is_identity(1e-4));
    }
}
