//! A game's own material: a ball of cooling lava. F stirs it, and N turns day to night and back.

use upland_app::prelude::*;
use upland_app::scene::{Content, CustomMaterial, NodeId};

const STIR: Action = Action::new("stir");
const NIGHT: Action = Action::new("night");

/// The engine lights, shadows and hazes whatever this describes.
const LAVA: &str = "
void surface(inout Surface s) {
    vec3 place = s.local * 3.0;
    place += 0.6 * sin(place.yzx * 1.7 + s.seconds * 0.5);
    place += 0.25 * sin(place.zxy * 3.1);
    float crack = abs(sin(place.x) + sin(place.y) + sin(place.z));
    float molten = 1.0 - smoothstep(0.0, 0.1 + heat, crack);
    s.color = vec3(0.22, 0.2, 0.2) * (1.0 - molten);
    s.roughness = 0.45;
    s.emissive = glow * molten * molten;
}";

struct Lava {
    ball: Option<NodeId>,
    heat: f32,
}

impl Logic for Lava {}

impl Game for Lava {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let material = CustomMaterial::new("lava", LAVA).with("glow", [5.0, 0.9, 0.1]).with("heat", self.heat);
        let place = stage.pose().position + stage.pose().forward() * 5.0;
        let ball = Node::new(Mesh::new(Geometry::ball(1.2), Appearance::custom(material))).at(place);
        let scene = &mut stage.studio.scene;
        self.ball = Some(scene.add(scene.root(), ball)?);
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        if stage.input().was_pressed(NIGHT) {
            let mut style = stage.studio.style();
            style.hour = (style.hour + 12.0) % 24.0;
            stage.studio.set_style(style)?;
        }
        if stage.input().was_pressed(STIR)
            && let Some(ball) = self.ball
            && let Content::Mesh(mesh) = &mut stage.studio.scene.node_mut(ball)?.content
            && let Some(material) = &mut mesh.appearance.custom
        {
            self.heat = (self.heat + 0.3) % 1.5;
            material.set("heat", self.heat);
        }
        Ok(())
    }
}

fn main() -> Outcome {
    let app = App::new(built_in_world(&Overrides::default())?).title("Lava");
    app.bind(Button::F, STIR).bind(Button::N, NIGHT).run(&mut Lava { ball: None, heat: 0.3 })
}
