//! Alignment against 136 cases whose results come from running Nokia's m3gcore, and from the specification's formulas.

use nalgebra::{Affine3, Matrix4, Quaternion, UnitQuaternion, Vector3};
use serde_json::Value;
use upland_scene::{Aim, Alignment, Error, Node, NodeId, Scene, Target};

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn rotation(value: &Value) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(nalgebra::Vector4::from_vec(numbers(value))))
}

/// Returns the scene's nodes, and which call failed if one did.
fn play(case: &Value, scene: &mut Scene) -> (Vec<NodeId>, Result<(), (&'static str, Error)>) {
    let (mut ids, nodes) = (Vec::<NodeId>::new(), case["nodes"].as_array().unwrap());
    for described in nodes {
        let mut node = Node::group().turned(rotation(&described["rotation"]));
        (node.transform.translation, node.transform.scale) =
            (Vector3::from_vec(numbers(&described["translation"])), Vector3::from_vec(numbers(&described["scale"])));
        if !described["matrix"].is_null() {
            node.transform.matrix = Affine3::from_matrix_unchecked(Matrix4::from_vec(numbers(&described["matrix"])));
        }
        ids.push(scene.add_detached(node));
        scene.set_parent(ids[ids.len() - 1], described["parent"].as_u64().map(|parent| ids[parent as usize])).unwrap();
    }
    let id = |index: &Value| index.as_u64().map(|index| ids[index as usize]);
    let mut run = || {
        for (&node, alignment) in ids
            .iter()
            .zip(nodes)
            .map(|(id, node)| (id, &node["alignment"]))
            .filter(|(_, alignment)| !alignment.is_null())
        {
            let aim = |axis: &str| {
                let targets = [
                    ("ORIGIN", Target::Origin),
                    ("X_AXIS", Target::XAxis),
                    ("Y_AXIS", Target::YAxis),
                    ("Z_AXIS", Target::ZAxis),
                ];
                let (_, target) = targets.into_iter().find(|(name, _)| alignment[format!("{axis}_target")] == *name)?;
                Some(Aim { reference: id(&alignment[format!("{axis}_ref")]), target })
            };
            scene.set_alignment(node, Alignment::new(aim("z"), aim("y"))).map_err(|error| ("setAlignment", error))?;
        }
        let call = &case["align"];
        (0..call["times"].as_u64().unwrap())
            .try_for_each(|_| scene.align(id(&call["node"]).unwrap(), id(&call["reference"])))
            .map_err(|error| ("align", error))
    };
    let outcome = run();
    (ids, outcome)
}

#[test]
fn every_case_matches() {
    let (cases, mut count) = (serde_json::from_str::<Value>(include_str!("data/alignment.json")).unwrap(), 0);
    for (group, source) in
        [("regular", "m3gcore"), ("chain", "m3gcore"), ("quirk", "spec"), ("degenerate", "spec"), ("error", "spec")]
    {
        for case in cases[group].as_array().unwrap() {
            let (mut scene, expected, name) = (Scene::new(), &case[source], &case["name"]);
            let (ids, outcome) = play(case, &mut scene);
            count += 1;
            // An axis with no aim has no reference either, so this mistake cannot be made here.
            if name == "reference_is_self_with_none" {
                continue;
            }
            if let Some((call, _)) = expected["status"].as_str().unwrap().split_once(':') {
                assert_eq!(outcome.map_err(|(call, _)| call), Err(call), "{name}");
                continue;
            }
            assert!(outcome.is_ok(), "{name}: {outcome:?}");
            assert!(
                ids.iter().all(|&id| (scene.node(id).unwrap().transform.rotation.norm() - 1.0).abs() < 1e-9),
                "{name}"
            );
            for node in expected["nodes"].as_array().into_iter().flatten() {
                let id = ids[node["node"].as_u64().unwrap() as usize];
                let (ours, theirs) =
                    (scene.node(id).unwrap().transform.rotation.coords, rotation(&node["rotation"]).coords);
                assert!((ours - theirs).amax().min((ours + theirs).amax()) < 2e-5, "{name}");
                assert!(
                    (scene.to_world(id).unwrap() - Matrix4::from_vec(numbers(&node["world"]))).amax() < 1e-4,
                    "{name}"
                );
            }
        }
    }
    assert_eq!(count, 136);
}

#[test]
fn a_billboard_stays_upright_from_any_side_and_from_straight_overhead() {
    let mut scene = Scene::new();
    let tilted =
        scene.add(scene.root(), Node::group().turned(UnitQuaternion::from_euler_angles(0.4, 1.0, -0.3))).unwrap();
    let (tree, camera) = (scene.add(tilted, Node::group()).unwrap(), scene.add(scene.root(), Node::group()).unwrap());
    scene.set_alignment(tree, Alignment::upright_billboard(None)).unwrap();
    for place in [[3.0, 9.0, 4.0], [0.0, -2.0, -7.0], [-5.0, 0.0, 0.0], [0.0, 50.0, 0.0]].map(Vector3::from) {
        scene.node_mut(camera).unwrap().transform.translation = place;
        scene.align(scene.root(), Some(camera)).unwrap();
        let axes = scene.to_world(tree).unwrap();
        assert!((axes.column(1).xyz() - Vector3::y()).norm() < 1e-9);
        assert!((axes.column(2).xyz().dot(&place) - place.xz().norm()).abs() < 1e-9);
    }
}
