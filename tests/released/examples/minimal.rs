//! A game in 30 lines: F throws a ball, and a panel keeps count.

use upland_app::prelude::*;

const THROW: Action = Action::new("throw");

struct Throws(usize);
impl Logic for Throws {}

impl Game for Throws {
    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        if stage.input().was_pressed(THROW) {
            let (eye, ahead) = (stage.pose().position, stage.pose().forward());
            let ball = Body::new(Shape::ball(0.3)?, eye + ahead).moving(ahead * 15.0);
            let id = stage.sim.physics_mut().add_body(ball)?;
            stage.show(Thing::Body(id), Mesh::new(Geometry::ball(0.3), Appearance::colored([1.0, 0.2, 0.1])))?;
            self.0 += 1;
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, _: &mut Stage) -> Outcome {
        ui.panel(Anchor::TopLeft, |panel| panel.text(format!("Press F. Balls thrown: {}", self.0)));
        Ok(())
    }
}

fn main() -> Outcome {
    App::new(built_in_world(&Overrides::default())?).bind(Button::F, THROW).run(&mut Throws(0))
}
