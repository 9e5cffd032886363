//! Flags, runners, the map and the clock.

use upland_app::mesh::Image;
use upland_app::prelude::*;
use upland_app::scene::{Blend, Texture};
use upland_app::{Chart, Mark, built_in_figure};

use crate::course::distance;
use crate::race::{Phase, Race};

pub(crate) const MAP: Action = Action::new("map");
pub(crate) const AGAIN: Action = Action::new("again");

const COURSE_COLOR: [u8; 3] = [190, 30, 170];
const TAKEN_COLOR: [u8; 3] = [90, 90, 90];
const RIVAL_COLOR: [u8; 3] = [30, 80, 230];

pub(crate) struct Orienteering {
    race: Race,
    chart: Option<Chart>,
    is_map_large: bool,
    flags_announced: usize,
}

impl Orienteering {
    pub(crate) fn new(race: Race) -> Self {
        Self { race, chart: None, is_map_large: false, flags_announced: 0 }
    }

    fn line_up(&mut self, stage: &mut Stage) -> Outcome {
        let heading = bearing(self.race.course.start, self.race.course.flags[0]);
        let figure = built_in_figure(RIVAL_COLOR)?;
        stage.show_character(self.race.rival.walker, &figure)?;
        stage.character_mut(self.race.rival.walker).into_iter().for_each(|rival| rival.set_heading(heading));
        if let Some(ghost) = self.race.ghost {
            let node = stage.show_character(ghost, &built_in_figure([255; 3])?)?;
            for appearance in stage.studio.scene.animated_mut(node)?.appearances_mut() {
                appearance.blend = Blend::Alpha;
                appearance.color[3] = 0.35;
            }
        }
        stage.look(heading, 0.0);
        self.flags_announced = 0;
        Ok(())
    }

    fn marks(&self, stage: &Stage) -> Outcome<Vec<Mark>> {
        let (race, mut marks) =
            (&self.race, vec![Mark::Line { through: self.race.course.points().collect(), color: COURSE_COLOR }]);
        marks.extend(race.course.flags.iter().enumerate().map(|(number, &at)| Mark::Ring {
            at,
            label: (number + 1).to_string(),
            color: if number < race.player.flags_taken { TAKEN_COLOR } else { COURSE_COLOR },
        }));
        marks.push(Mark::Dot { at: race.rival.place(&stage.sim)?, color: RIVAL_COLOR });
        marks.push(Mark::Arrow { at: race.player.place(&stage.sim)?, yaw: stage.pose().yaw });
        Ok(marks)
    }
}

fn bearing(from: [f64; 2], to: [f64; 2]) -> f64 {
    Controls::towards([to[0] - from[0], to[1] - from[1]]).yaw
}

fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0) as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

impl Logic for Orienteering {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        self.race.start(sim)
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        self.race.update(sim, input)
    }
}

impl Game for Orienteering {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        // The world may ask for a free camera, which would leave the runner behind.
        stage.set_camera_mode(CameraMode::FirstPerson)?;
        let halves = Image::from_fn(64, 64, |x, y| if x + y < 64 { [255; 4] } else { [255, 104, 16, 255] });
        let kite = Mesh::new(Geometry::cuboid([0.8; 3]), Appearance::textured(Texture::new(halves).clamped()).unlit());
        let pole = Mesh::new(Geometry::capsule(0.04, 2.6), Appearance::colored([0.85; 3]));
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for [x, z] in self.race.course.flags.iter().copied() {
            let ground = stage.sim.terrain().height_at(x, z)?.unwrap_or(0.0);
            stage.add(Node::new(pole.clone()).at([x, f64::from(ground) + 1.0, z]))?;
            stage.add(Node::new(kite.clone()).at([x, f64::from(ground) + 2.3, z]))?;
            (lowest, highest) = (lowest.min(ground), highest.max(ground));
        }
        let interval =
            [1.0, 2.5, 5.0, 10.0].into_iter().find(|interval| highest - lowest < interval * 16.0).unwrap_or(20.0);
        self.chart = Some(Chart::new(stage.sim.world(), Some(self.race.course.area()), Some(interval)));
        self.line_up(stage)
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        self.is_map_large ^= stage.input().was_pressed(MAP);
        if stage.input().was_pressed(AGAIN) {
            self.race.start(&mut stage.sim)?;
            self.line_up(stage)?;
        }
        if std::mem::replace(&mut self.flags_announced, self.race.player.flags_taken) < self.flags_announced {
            stage.notify(format!(
                "Flag {} at {}",
                self.flags_announced,
                clock(f64::from(self.race.player.ticks) * TICK)
            ));
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        let (marks, race) = (self.marks(stage)?, &self.race);
        let (place, total, next) =
            (race.player.place(&stage.sim)?, race.course.flags.len(), race.course.flags.get(race.player.flags_taken));
        ui.compass(stage.pose().yaw, next.map(|&flag| bearing(place, flag)).as_slice());
        let time = clock(f64::from(race.player.ticks) * TICK);
        ui.panel(Anchor::TopLeft, |panel| {
            panel.heading(&time);
            panel.table(&[
                ("You", &format!("{} of {total}", race.player.flags_taken)),
                ("Rival", &format!("{} of {total}", race.rival.flags_taken)),
                ("Next", &next.map_or("none".into(), |&flag| format!("{:.0} m", distance(place, flag)))),
                ("Best", &race.record.seconds().map_or("none".into(), clock)),
            ]);
        });
        if let Some(chart) = &mut self.chart {
            ui.panel(Anchor::BottomRight, |panel| {
                panel.map(chart, if self.is_map_large { 0.85 } else { 0.36 }, &marks)
            });
        }
        match &race.phase {
            Phase::Ready => ui.panel(Anchor::BottomLeft, |panel| {
                panel.heading("Orienteering");
                panel.text("Visit the flags in order. The clock starts when you move.");
                panel.table(&[
                    (&format!("{}, mouse", stage.bindings.movement_label()), "Move and look"),
                    ("Shift, Space", "Run, jump"),
                    (&stage.bindings.label(MAP), "Larger map"),
                    (&stage.bindings.label(AGAIN), "Start again"),
                ]);
            }),
            Phase::Running => {}
            Phase::Finished(verdict) => ui.panel(Anchor::Middle, |panel| {
                let has_won = race.rival.flags_taken < total || race.player.ticks < race.rival.ticks;
                panel.heading(if has_won {
                    format!("You won in {time}")
                } else {
                    format!("Your rival won. You took {time}")
                });
                panel.text(verdict);
                panel.text(format!("{} runs it again.", stage.bindings.label(AGAIN)));
            }),
        }
        Ok(())
    }
}
