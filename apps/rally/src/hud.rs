//! What goes over the picture.

use upland_app::egui::{self, Align2, Color32, FontId, Stroke, Vec2, vec2};
use upland_app::prelude::*;
use upland_app::{Mark, Panel};

use crate::course::{Bend, START};
use crate::race::{Phase, Race};
use crate::view::{AGAIN, CAMERA, GO, RESET, Rally};

/// A bend is called from this many metres before it, and as many as the car covers in so many seconds.
const CALL_DISTANCE: f64 = 40.0;
const CALL_TIME: f64 = 3.0;

/// Seconds for which a split stays up.
const SPLIT_TIME: f64 = 3.0;

fn clock(seconds: f64) -> String {
    let hundredths = (seconds * 100.0) as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

fn split(race: &Race, number: usize) -> String {
    let gap = race.gap(number).map_or(String::new(), |gap| format!("   {gap:+.2}"));
    race.run.splits.get(number).map_or("-".into(), |&seconds| clock(seconds) + &gap)
}

fn times(race: &Race, panel: &mut Panel) {
    let best = race.ghost.as_ref().and_then(|ghost| ghost.splits.last()).map_or("-".into(), |&seconds| clock(seconds));
    panel.table(&[
        ("Split 1", &split(race, 0)),
        ("Split 2", &split(race, 1)),
        ("Finish", &split(race, 2)),
        ("Best", &best),
    ]);
}

fn keys(stage: &Stage, panel: &mut Panel) {
    let label = |action| stage.bindings.label(action);
    panel.table(&[
        (&stage.bindings.movement_label(), "Drive, steer, brake"),
        (&label(Action::JUMP), "Handbrake"),
        (&label(RESET), "Back to the road"),
        (&label(CAMERA), "Camera"),
        (&label(AGAIN), "Start again"),
        ("Escape", "Pause and settings"),
    ]);
}

pub(crate) fn show(rally: &mut Rally, ui: &mut Interface, stage: &mut Stage) -> Outcome {
    let Rally { race, chart, .. } = rally;
    let Race { course, run, .. } = &*race;
    let car = stage.sim.physics().vehicle(stage.sim.player_vehicle().ok_or("there is no car")?)?;
    let place = |distance: f64| course.line.at(distance).position.xz().into();
    let through = course.line.waypoints().iter().step_by(5).map(|waypoint| waypoint.position.xz().into()).collect();
    let mut marks = vec![Mark::Line { through, color: [220, 30, 30] }];
    marks.extend(course.splits.map(|distance| Mark::Dot { at: place(distance), color: [20; 3] }));
    let ghost = race.ghost.as_ref().and_then(|ghost| ghost.poses.get(run.poses.len()));
    marks.extend(ghost.map(|pose| Mark::Dot { at: pose.translation.vector.xz().into(), color: [90, 190, 255] }));
    marks.push(Mark::Arrow { at: stage.sim.player().position().xz().into(), yaw: stage.pose().yaw });
    ui.panel(Anchor::BottomLeft, |panel| {
        panel.map(chart, if race.phase == Phase::Title { 0.42 } else { 0.24 }, &marks)
    });
    if race.phase != Phase::Title {
        ui.panel(Anchor::BottomRight, |panel| panel.speedometer(car));
        ui.panel(Anchor::TopLeft, |panel| {
            panel.heading(clock(run.splits.get(2).copied().unwrap_or(run.seconds())));
            panel.text(format!("{:.2} km to go", (course.finish() - run.progress).max(0.0) / 1000.0));
            times(race, panel);
        });
    }
    let horizon = run.progress + CALL_DISTANCE + CALL_TIME * car.speed();
    let go = stage.bindings.label(GO);
    let starts = match &race.phase {
        _ if stage.is_paused => false,
        Phase::Title => ui.panel(Anchor::TopRight, |panel| {
            panel.heading("Upland Rally");
            panel.text(format!("{:.1} km, with {} bends", (course.finish() - START) / 1000.0, course.bends.len()));
            race.ghost.iter().for_each(|ghost| panel.text(format!("Your best is {}", clock(ghost.splits[2]))));
            keys(stage, panel);
            panel.button(&format!("Start ({go})"))
        }),
        Phase::Finished(verdict) => ui.panel(Anchor::Middle, |panel| {
            panel.heading(format!("Finished in {}", clock(run.splits[2])));
            panel.text(verdict);
            times(race, panel);
            panel.button(&format!("Drive it again ({go})"))
        }),
        Phase::OutOfTime => ui.panel(Anchor::Middle, |panel| {
            panel.heading("Out of time");
            panel.button(&format!("Start again ({go})"))
        }),
        Phase::Countdown(ticks) => {
            ui.banner((ticks / 60 + 1).min(3).to_string());
            false
        }
        Phase::Racing => {
            match run.splits.iter().position(|&passed| run.seconds() < passed + SPLIT_TIME) {
                _ if run.is_astray => ui.banner(format!("{} for the road", stage.bindings.label(RESET))),
                _ if run.seconds() < 1.0 => ui.banner("Go"),
                Some(number) => ui.banner(split(race, number)),
                None => {}
            }
            let next = course.bends.iter().find(|bend| bend.from.midpoint(bend.to) > run.progress);
            next.filter(|bend| bend.from < horizon).inspect(|bend| call(ui, bend, bend.from - run.progress));
            false
        }
    };
    if starts { rally.count_down(stage) } else { Ok(()) }
}

/// An arrow that bends as the road does, redder the tighter that is.
fn call(ui: &mut Interface, bend: &Bend, metres: f64) {
    let painter = ui.egui().layer_painter(egui::LayerId::background());
    let card = egui::Rect::from_center_size(ui.egui().content_rect().center_top() + vec2(0.0, 52.0), vec2(260.0, 76.0));
    painter.rect_filled(card, 10.0, Color32::from_black_alpha(170));
    let [red, green, blue] = [[255, 72, 56], [255, 176, 64], [120, 220, 110]][(bend.grade - 1) / 2];
    let color = Color32::from_rgb(red, green, blue);
    let turn = (bend.turn as f32).clamp(-3.1, 3.1);
    let heading =
        |step: u8| Vec2::angled(turn * (f32::from(step.clamp(4, 12)) - 4.0) / 8.0 - std::f32::consts::FRAC_PI_2);
    let mut points = vec![egui::Pos2::ZERO];
    (0..14).for_each(|step| points.push(points[points.len() - 1] + heading(step) * 4.0));
    let shift = card.left_center() + vec2(44.0, 0.0) - egui::Rect::from_points(&points).center();
    let tip = points[14] + shift;
    painter.line(points.iter().map(|&point| point + shift).collect(), Stroke::new(7.0, color));
    let head = [heading(14) * 13.0, heading(14).rot90() * -11.0, heading(14).rot90() * 11.0];
    painter.add(egui::Shape::convex_polygon(head.map(|corner| tip + corner).into(), color, Stroke::NONE));
    let distance = if metres > 5.0 { format!("in {:.0} m", (metres / 10.0).round() * 10.0) } else { "now".into() };
    for (text, down, size) in [(bend.call(), -11.0, 26.0), (distance, 17.0, 16.0)] {
        painter.text(
            card.left_center() + vec2(92.0, down),
            Align2::LEFT_CENTER,
            text,
            FontId::proportional(size),
            Color32::WHITE,
        );
    }
}
