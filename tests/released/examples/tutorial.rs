//! The game from docs/tutorial.md: reach the beacon.

use upland_app::prelude::*;

#[derive(Default)]
struct Beacon {
    place: Point3<f64>,
    trigger: FixtureId,
    reached_at: Option<f64>,
}

impl Logic for Beacon {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        let start = sim.start();
        let ahead = [start.x - 60.0 * start.yaw.sin(), start.z - 60.0 * start.yaw.cos()];
        let open = upland_app::sim::navigator(sim.world()).open_ground_near(ahead, 100.0)?;
        let [x, z] = open.ok_or("there is no open ground ahead")?;
        self.place = Point3::new(x, sim.terrain().height_at(x, z)?.unwrap_or(0.0).into(), z);
        self.trigger = sim.physics_mut().add_trigger(Shape::ball(3.0)?, self.place.into())?;
        Ok(())
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        sim.steer(input.controls());
        let arrival = Event::Entered { trigger: self.trigger, visitor: Thing::Walker(sim.player_id()) };
        if sim.physics().events().contains(&arrival) {
            self.reached_at.get_or_insert(sim.time());
        }
        Ok(())
    }
}

impl Game for Beacon {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let beam = Mesh::new(Geometry::capsule(0.4, 80.0), Appearance::colored([1.0, 0.5, 0.1]).unlit());
        stage.add(Node::new(beam).at(self.place))?;
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        let text = match self.reached_at {
            Some(seconds) => format!("Reached in {seconds:.1} s"),
            None => format!("{:.0} m to the beacon", (self.place - stage.sim.player().position()).norm()),
        };
        ui.panel(Anchor::TopLeft, |panel| panel.heading(text));
        Ok(())
    }
}

fn main() -> Outcome {
    let path = std::env::args_os().nth(1).ok_or("name a world")?;
    App::new(World::open(path, &Overrides::default())?).run(&mut Beacon::default())
}
