//! The tools, worked with a pointer over a view from above in which a point of the screen is half a metre.

use egui::{Rect, pos2};
use upland_app::world::features::{Feature, Kind};

use super::placing::{Placeable, STOCK_MODELS};
use super::*;
use crate::view::Rig;
use crate::{Drafts, Preset};

struct Desk {
    bench: Workbench,
    view: Viewpoint,
    modifiers: Modifiers,
    _folder: tempfile::TempDir,
}

impl Desk {
    fn new(tool: Tool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let document = Drafts::in_folder(folder.path()).create(Preset::Flat { metres: 512 }).unwrap();
        let mut rig = Rig::opening(document.world());
        rig.is_overhead = true;
        let mut view = rig.viewpoint(document.world(), Rect::from_min_max(pos2(0.0, 0.0), pos2(1024.0, 1024.0)));
        view.camera = upland_app::scene::Camera::parallel(512.0, view.camera.far);
        let mut bench = Workbench::new(document);
        bench.choose(tool).unwrap();
        Self { bench, view, modifiers: Modifiers::NONE, _folder: folder }
    }

    /// Through places in metres, with a frame at each.
    fn drag(&mut self, path: &[[f32; 2]]) {
        let pointer = |[x, z]: [f32; 2]| Pointer {
            view: &self.view,
            at: pos2(2.0 * x, 2.0 * z),
            modifiers: self.modifiers,
            time: 0.0,
        };
        self.bench.press(pointer(path[0])).unwrap();
        for &at in &path[1..] {
            self.bench.drag(pointer(at)).and_then(|()| self.bench.show(0.0)).unwrap();
        }
        self.bench.release(pointer(path[path.len() - 1])).unwrap();
    }

    fn click(&mut self, places: &[[f32; 2]]) {
        places.iter().for_each(|&at| self.drag(&[at]));
    }

    fn choose(&mut self, tool: Tool) {
        self.bench.choose(tool).unwrap();
    }

    fn features(&self) -> Vec<Feature> {
        self.bench.document.world().features().iter().map(|(_, feature)| feature.clone()).collect()
    }

    fn steps(&self) -> Vec<&str> {
        self.bench.document.history().labels().collect()
    }

    fn height(&self, x: f64, z: f64) -> f32 {
        self.bench.document.world().terrain().height_at(x, z).unwrap().unwrap()
    }
}

#[test]
fn a_drag_is_one_stroke_and_ctrl_turns_it_round() {
    let mut desk = Desk::new(Tool::Raise);
    desk.drag(&[[100.0, 100.0], [300.0, 100.0], [300.0, 300.0]]);
    desk.modifiers = Modifiers::COMMAND;
    desk.drag(&[[100.0, 400.0], [300.0, 400.0]]);
    assert_eq!(desk.steps(), ["Raise", "Lower"]);
    assert!(desk.height(200.0, 100.0) > 5.0 && (desk.height(200.0, 100.0) + desk.height(200.0, 400.0)).abs() < 0.01);
}

#[test]
fn a_brush_held_still_builds_up_alike_at_any_frame_rate() {
    let heights = [3, 60].map(|frames| {
        let mut desk = Desk::new(Tool::Raise);
        desk.bench
            .press(Pointer { view: &desk.view, at: pos2(200.0, 200.0), modifiers: Modifiers::NONE, time: 0.0 })
            .unwrap();
        (1..=frames).for_each(|frame| _ = desk.bench.show(1.25 * f64::from(frame) / f64::from(frames)).unwrap());
        desk.height(100.0, 100.0)
    });
    assert!(heights[0] == heights[1] && heights[0] > 10.0);
}

#[test]
fn a_road_is_drawn_in_one_step_and_the_next_snaps_to_it() {
    let mut desk = Desk::new(Tool::Draw(Kind::Road));
    desk.click(&[[50.0, 100.0], [200.0, 100.0], [9.0, 9.0]]);
    desk.bench.undo().unwrap();
    desk.click(&[[400.0, 100.0], [400.0, 100.0]]);
    desk.click(&[[403.0, 104.0], [300.0, 300.0], [120.0, 105.0]]);
    desk.bench.finish().unwrap();
    assert_eq!(desk.steps(), ["Draw road"; 2]);
    assert_eq!(desk.features()[0].points(), [[50.0, 100.0], [200.0, 100.0], [400.0, 100.0]]);
    assert_eq!(desk.features()[1].points(), [[400.0, 100.0], [300.0, 300.0], [120.0, 100.0]]);
}

#[test]
fn every_kind_can_be_drawn_and_picked_and_a_crossed_outline_leaves_nothing() {
    for kind in [Kind::Road, Kind::River, Kind::Row, Kind::Lake, Kind::Pad, Kind::Zone, Kind::Building] {
        let mut desk = Desk::new(Tool::Draw(kind));
        desk.click(&[[100.0, 100.0], [160.0, 100.0], [160.0, 160.0], [100.0, 100.0]]);
        assert_eq!(desk.features().iter().map(Feature::kind).collect::<Vec<_>>(), [kind]);
        desk.choose(Tool::Select);
        desk.click(&[[400.0, 400.0]]);
        assert!(desk.bench.selection.is_empty());
        desk.click(&[if is_outline(kind) { [150.0, 115.0] } else { [160.0, 100.0] }]);
        assert_eq!(desk.bench.selection.len(), 1, "{kind:?}");
    }
    let mut desk = Desk::new(Tool::Draw(Kind::Pad));
    desk.click(&[[100.0, 100.0], [160.0, 100.0], [100.0, 160.0], [170.0, 170.0]]);
    assert!(desk.bench.finish().is_err() && desk.features().is_empty() && !desk.bench.document.is_unsaved());
}

#[test]
fn points_are_dragged_added_and_deleted() {
    let mut desk = Desk::new(Tool::Draw(Kind::Pad));
    desk.click(&[[100.0, 100.0], [300.0, 100.0], [300.0, 300.0]]);
    desk.choose(Tool::Select);
    desk.drag(&[[300.0, 300.0], [310.0, 310.0], [320.0, 330.0]]);
    desk.drag(&[[200.0, 100.0], [200.0, 60.0]]);
    assert_eq!(desk.features()[0].points(), [[100.0, 100.0], [200.0, 60.0], [300.0, 100.0], [320.0, 330.0]]);
    desk.click(&[[300.0, 100.0]]);
    desk.bench.delete().unwrap();
    assert_eq!(desk.features()[0].points(), [[100.0, 100.0], [200.0, 60.0], [320.0, 330.0]]);
    assert_eq!(desk.steps(), ["Draw pad", "Move a point of pad", "Add a point to pad", "Delete a point of pad"]);
}

#[test]
fn a_house_that_is_small_on_the_screen_is_dragged_whole_even_by_its_corner() {
    let mut desk = Desk::new(Tool::Place);
    desk.click(&[[100.0, 100.0]]);
    desk.choose(Tool::Select);
    let [x, z] = desk.features()[0].points()[0].map(|at| at as f32 + 0.5);
    desk.drag(&[[x, z], [x + 30.0, z]]);
    assert_eq!(desk.steps(), ["Place house", "Move building"]);
}

#[test]
fn props_are_placed_boxed_moved_turned_scaled_duplicated_and_deleted() {
    let mut desk = Desk::new(Tool::Place);
    desk.bench.options.placeable = Placeable::Stock(STOCK_MODELS[5]);
    desk.click(&[[100.0, 200.0]]);
    desk.drag(&[[300.0, 200.0], [250.0, 200.0]]);
    let props = |desk: &Desk| {
        let props = desk
            .features()
            .into_iter()
            .filter_map(|feature| if let Feature::Prop(prop) = feature { Some(prop) } else { None });
        props.map(|prop| (prop.position, prop.yaw, prop.scale)).collect::<Vec<_>>()
    };
    assert_eq!(props(&desk), [([100.0, 200.0], 0.0, 1.5), ([300.0, 200.0], 90.0, 1.5)]);

    desk.choose(Tool::Select);
    desk.drag(&[[20.0, 100.0], [400.0, 300.0]]);
    // The gizmo's arrows are 32 m long here, and its ring is 40 m in radius.
    desk.drag(&[[225.0, 200.0], [235.0, 230.0]]);
    desk.drag(&[[170.0, 200.0], [210.0, 260.0]]);
    desk.drag(&[[230.0, 220.0], [250.0, 240.0]]);
    assert_eq!(props(&desk), [([210.0, 400.0], 90.0, 3.0), ([210.0, 0.0], -180.0, 3.0)]);
    desk.bench.duplicate(&desk.view, None).unwrap();
    assert_eq!(props(&desk)[2].0, [230.0, 400.0]);
    desk.bench.delete().unwrap();
    assert_eq!(props(&desk).len(), 2);
    assert_eq!(
        desk.steps()[2..],
        ["Move 2 things", "Turn 2 things", "Scale 2 things", "Duplicate 2 things", "Delete 2 things"]
    );
}

#[test]
fn one_tree_is_removed_by_a_click() {
    use upland_app::heightfield::{Area, Placements};

    let mut desk = Desk::new(Tool::Plant);
    desk.drag(&[[100.0, 100.0], [200.0, 100.0]]);
    let trees = |desk: &Desk| {
        let mut trees = Vec::new();
        desk.bench.document.world().plants()[0].within(Area::around(150.0, 100.0, 90.0), 0, &mut trees).unwrap();
        trees.iter().map(|tree| [tree.position.x as f32, tree.position.z as f32]).collect::<Vec<_>>()
    };
    let planted = trees(&desk);
    desk.choose(Tool::Fell);
    desk.click(&planted[..1]);
    assert_eq!(trees(&desk), planted[1..]);
}
