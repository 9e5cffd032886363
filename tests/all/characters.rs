//! The built-in figure and animal as characters: their feet, their footfalls, and whether they ever jump between frames.

use upland_app::animation::{Character, Footfall, GroundPlane, Movement, Support};
use upland_app::mesh::{Model, SkeletonPose};
use upland_app::nalgebra::UnitVector3;
use upland_app::prelude::*;
use upland_app::{built_in_deer, built_in_figure};

/// Far from the origin, where `f32` would not do.
const START: [f64; 2] = [40_000.0, 60_000.0];

/// A character on a plane.
struct Trial {
    character: Character,
    pose: SkeletonPose,
    /// Metres of rise for each metre east and south.
    gradient: [f64; 2],
    place: [f64; 2],
    footfalls: Vec<Footfall>,
}

impl Trial {
    fn new(model: &Model, gradient: [f64; 2]) -> Outcome<Self> {
        let character = Character::new(model)?;
        let pose = SkeletonPose::new(character.rig().skeleton());
        Ok(Self { character, pose, gradient, place: START, footfalls: Vec::new() })
    }

    fn ground(&self) -> impl Fn(Point3<f64>) -> GroundPlane + use<> {
        let [east, south] = self.gradient;
        move |point| GroundPlane {
            height: (point.x - START[0]) * east + (point.z - START[1]) * south,
            normal: UnitVector3::new_normalize(Vector3::new(-east, 1.0, -south)),
        }
    }

    /// One tick. Returns where each vertex is in the world.
    fn go(&mut self, velocity: [f64; 2], lift: f64, support: Support) -> Outcome<Vec<Point3<f64>>> {
        let ground = self.ground();
        self.place = [0, 1].map(|axis| self.place[axis] + velocity[axis] * TICK);
        let mut position = Point3::new(self.place[0], 0.0, self.place[1]);
        position.y = ground(position).height + lift;
        self.character.advance(Movement::at(position).on(support), TICK);
        self.character.pose(&mut self.pose, |point| Some(ground(point)));
        self.footfalls.extend(self.character.footfalls());
        let posed = self.character.rig().posed(&self.pose)?;
        let transform = self.character.transform();
        let vertices = posed.parts.iter().flat_map(|part| part.geometry.vertices());
        Ok(vertices.map(|vertex| transform * Point3::from(vertex.position).cast()).collect())
    }

    /// Two seconds at a steady velocity, after one to settle. Returns the mean speed of the stillest vertex that is on
    /// the ground, the share of the time for which any is, and the metres by which the deepest is ever under it.
    fn stride(&mut self, velocity: [f64; 2]) -> Outcome<[f64; 3]> {
        let ground = self.ground();
        let mut before = (0..60).try_fold(Vec::new(), |_, _| self.go(velocity, 0.0, Support::Ground))?;
        self.footfalls.clear();
        let mut slips = Vec::new();
        let mut deepest: f64 = 0.0;
        for _ in 0..120 {
            let now = self.go(velocity, 0.0, Support::Ground)?;
            let clearance = |point: &Point3<f64>| point.y - ground(*point).height;
            let touching = before.iter().zip(&now).filter(|(a, b)| clearance(a).max(clearance(b)) < 0.008);
            slips.extend(touching.map(|(a, b)| (b - a).norm() / TICK).reduce(f64::min));
            deepest = now.iter().map(|point| -clearance(point)).fold(deepest, f64::max);
            before = now;
        }
        Ok([slips.iter().sum::<f64>() / slips.len() as f64, slips.len() as f64 / 120.0, deepest])
    }
}

#[test]
fn feet_and_speeds_are_found_from_the_shapes_and_clips_alone() -> Outcome {
    for (model, feet, speeds) in
        [(built_in_figure([0; 3])?, 2, [1.35, 4.0, 8.0]), (built_in_deer(), 4, [0.9, 3.0, 8.5])]
    {
        let character = Character::new(&model)?;
        let measured: Vec<f64> = character.gait_speeds().collect();
        assert_eq!((character.foot_count(), measured.len()), (feet, 3));
        assert!(measured.iter().zip(speeds).all(|(own, made)| (own / made - 1.0).abs() < 0.03), "{measured:?}");
    }
    Ok(())
}

#[test]
fn feet_neither_slide_nor_sink_at_any_speed_on_any_slope() -> Outcome {
    for (name, model) in [("figure", built_in_figure([0; 3])?), ("deer", built_in_deer())] {
        for gradient in [[0.3, 0.0], [-0.3, 0.3]] {
            for speed in [0.4, 1.3, 2.5, 4.0, 6.0, 9.0] {
                let [slip, touching, deepest] = Trial::new(&model, gradient)?.stride([speed, 0.0])?;
                assert!(
                    slip < 0.04 * speed && touching > 0.15 && deepest < 0.005,
                    "{name} at {speed} m/s on {gradient:?}: slips at {slip:.3}, touches {touching:.2}, sinks {deepest:.3}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn standing_across_a_slope_both_soles_lie_on_it() -> Outcome {
    let mut trial = Trial::new(&built_in_figure([0; 3])?, [0.6, 0.2])?;
    let ground = trial.ground();
    let vertices = (0..30).try_fold(Vec::new(), |_, _| trial.go([0.0; 2], 0.0, Support::Ground))?;
    for [east, south] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
        let quarter =
            vertices.iter().filter(|point| (point.x - START[0]) * east > 0.0 && (point.z - START[1]) * south > 0.0);
        let clearance = quarter.map(|point| point.y - ground(*point).height).fold(f64::MAX, f64::min);
        assert!(clearance.abs() < 0.01, "{clearance} m at {east}, {south}");
    }
    Ok(())
}

#[test]
fn footfalls_alternate_a_step_apart() -> Outcome {
    let mut trial = Trial::new(&built_in_figure([0; 3])?, [0.0; 2])?;
    trial.stride([4.0, 0.0])?;
    assert!(matches!(trial.footfalls.len(), 5 | 6), "{:?}", trial.footfalls);
    for pair in trial.footfalls.windows(2) {
        let step = pair[1].position - pair[0].position;
        assert!(pair[0].foot != pair[1].foot && (step.x - 1.4).abs() < 0.1 && step.z.abs() > 0.05, "{pair:?}");
    }
    trial.stride([0.0; 2])?;
    assert_eq!(trial.footfalls, []);
    Ok(())
}

#[test]
fn nothing_pops_through_starts_turns_jumps_and_water() -> Outcome {
    let mut trial = Trial::new(&built_in_figure([0; 3])?, [0.1, 0.0])?;
    let mut velocity = [0.0; 2];
    let mut frames: Vec<Vec<Vector3<f64>>> = Vec::new();
    for tick in 0..600 {
        let wish = [
            [0.0, 0.0],
            [1.4, 0.0],
            [0.0, 0.0],
            [0.0, 4.0],
            [0.0, -4.0],
            [3.0, 0.0],
            [3.0, 0.0],
            [2.0, 0.0],
            [0.0, 0.0],
            [0.0, 0.0],
        ][tick / 60];
        velocity = [0, 1].map(|axis| velocity[axis] + f64::clamp(wish[axis] - velocity[axis], -0.9, 0.9));
        let aloft = (tick as f64 - 310.0) * TICK;
        let lift = (4.4 * aloft - 4.9 * aloft * aloft).max(0.0);
        let support = match tick {
            420..540 => Support::Water { depth: 1.35 },
            _ if lift > 0.0 => Support::Air,
            _ => Support::Ground,
        };
        let vertices = trial.go(velocity, lift, support)?;
        let top = vertices.iter().map(|point| point.y - trial.ground()(*point).height).fold(0.0, f64::max);
        assert!(!(460..540).contains(&tick) || (1.45..1.85).contains(&top), "its top is at {top} m in tick {tick}");
        frames.push(vertices.iter().map(|point| point - Point3::new(trial.place[0], lift, trial.place[1])).collect());
    }
    // A pop is a move that the frames on either side have no part in.
    for (tick, four) in frames.windows(4).enumerate() {
        let pop = |vertex: usize| {
            let [before, own, after] = [0, 1, 2].map(|at| (four[at + 1][vertex] - four[at][vertex]).norm());
            own - before.max(after)
        };
        let worst = (0..four[0].len()).map(pop).fold(0.0, f64::max);
        assert!(worst < 0.06, "{worst} m in tick {tick}");
    }
    assert_eq!(trial.footfalls.iter().filter(|footfall| footfall.foot.is_none()).count(), 1);
    Ok(())
}
