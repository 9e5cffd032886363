//! A world's nodes in a scene.

use std::sync::Arc;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_heightfield::Area;
use upland_mesh::Loading;
use upland_scene::particles::Environment;
use upland_scene::{Content, Light, LightKind, Node, NodeId, Scene, StreamedMeshes};
use upland_world::World;
use upland_world::settings::Look;

use crate::emitters::Emitters;
use crate::grass::Grass;
use crate::land::{Dress, memory, painter};
use crate::overcast::Overcast;
use crate::placed::Placed;
use crate::shaded::Sun;
use crate::structures::Structures;
use crate::weather::WeatherChange;
use crate::{Error, Style, Weather, backdrop, sky, viewpoint};

/// The simpler looks' sky, the way to their sun, and the share of their light that is ambient.
const PLAIN_SKY: [f32; 3] = [140.0 / 255.0, 184.0 / 255.0, 235.0 / 255.0];
const PLAIN_SUN: Vector3<f64> = Vector3::new(0.48, 0.64, 0.6);
const PLAIN_AMBIENT: f32 = 0.35;

/// Seconds in which steady rain soaks the ground, and in which it dries again.
const SOAKING_TIME: f64 = 15.0;
const DRYING_TIME: f64 = 90.0;

/// The backdrop's error on screen, against the map's own.
const BACKDROP_COARSENESS: f64 = 1.3;

/// Metres a second in a breeze. It blows the way that plants bend.
const BREEZE: Vector3<f32> = Vector3::new(1.6, 0.0, 1.2);

/// A world's terrain, foliage, props and light, under one node of a scene.
pub struct Scenery {
    world: World,
    style: Style,
    node: NodeId,
    /// The map's, and then those of the backdrop, each with the world that it shows.
    landscapes: Vec<(NodeId, World)>,
    grass: Option<Arc<Grass>>,
    sun: Arc<Sun>,
    placed: Placed,
    emitters: Emitters,
    weather: WeatherChange,
    /// What the daylight was last set for.
    shown: (Weather, Overcast),
    /// Whether any time has passed. Until then, whatever would ease is at its end.
    is_running: bool,
}

impl Scenery {
    /// Adds the world under the scene's root, and sets the scene's background and daylight.
    pub fn new(scene: &mut Scene, world: &World, style: Style) -> Result<Self, Error> {
        let style = style.sound();
        let is_rich = style.look == Look::Rich;
        let (dress, strips) =
            rayon::join(|| Dress::of(world, style), || if is_rich { backdrop::strips(world) } else { Ok(Vec::new()) });
        let (dress, strips) = (dress?, strips?);
        let mut daylight = is_rich.then(|| sky::daylight(world, &style)).transpose()?;
        let sun = Arc::new(Sun::default());
        sun.follow(daylight.as_ref());
        let map_painter = dress.painter(world, &sun)?;
        let landscape = dress.landscape(world, map_painter.clone())?;
        let backdrops = strips
            .iter()
            .map(|strip| dress.landscape(&strip.world, dress.painter(&strip.world, &sun)?))
            .collect::<Result<Vec<_>, _>>()?;
        let grass = match map_painter {
            Some(painter) => Grass::new(world, &style, &sun, painter)?.map(Arc::new),
            None => None,
        };
        let mut structures = StreamedMeshes::new(Arc::new(Structures::new(world, style.look, &sun)));
        structures.finest_pixels /= style.reach().sqrt();
        structures.set_budget(memory(world, &style) / 8);

        let node = scene.add(scene.root(), Node::group())?;
        let mut landscapes = vec![(scene.add(node, landscape)?, world.clone())];
        dress.forests(world, &sun).into_iter().try_for_each(|forest| scene.add(node, forest).map(drop))?;
        scene.add(node, structures)?;
        let mut placed = Placed::new(node, is_rich, style.reach());
        placed.follow(scene, world).inspect_err(|_| _ = scene.remove(node))?;
        let towards_sun = UnitQuaternion::face_towards(&PLAIN_SUN, &Vector3::y());
        scene.add(node, Light::new(LightKind::Ambient, [PLAIN_AMBIENT; 3]))?;
        scene.add(node, Node::new(Light::new(LightKind::Directional, [1.0 - PLAIN_AMBIENT; 3])).turned(towards_sun))?;
        if let Some(grass) = &grass {
            let cover = StreamedMeshes::ground_cover(grass.clone(), grass.range());
            cover.set_budget((memory(world, &style) as f32 / 64.0 * style.reach().powi(2)) as usize);
            scene.add(node, cover)?;
        }
        for (strip, mut landscape) in strips.into_iter().zip(backdrops) {
            landscape.is_backdrop = true;
            landscape.lod.set_pixel_error(world.settings().view.pixel_error * BACKDROP_COARSENESS);
            landscape.lod.set_budget(memory(world, &style) / 16);
            let mut group = Node::group().at([strip.origin[0], 0.0, strip.origin[1]]);
            group.pickable = false;
            let group = scene.add(node, group)?;
            dress.forests(&strip.world, &sun).into_iter().try_for_each(|forest| scene.add(group, forest).map(drop))?;
            for edges in daylight.iter_mut().flat_map(|daylight| &mut daylight.edges) {
                let Area { min, max } = strip.area();
                edges.min = [0, 1].map(|axis| edges.min[axis].min(min[axis]));
                edges.max = [0, 1].map(|axis| edges.max[axis].max(max[axis]));
            }
            landscapes.push((scene.add(group, landscape)?, strip.world));
        }
        scene.background = PLAIN_SKY;
        scene.daylight = daylight;
        Ok(Self {
            world: world.clone(),
            style,
            node,
            landscapes,
            grass,
            sun,
            placed,
            emitters: Emitters::new(node, is_rich),
            weather: WeatherChange::settled(Weather::of(world)),
            shown: (Weather::of(world), Overcast::default()),
            is_running: false,
        })
    }

    /// Moves the props and lamps that the world's [operations](World::apply) have changed. Call it before each frame.
    /// Everything else follows by itself.
    pub fn follow_world(&mut self, scene: &mut Scene) -> Result<(), Error> {
        self.placed.follow(scene, &self.world)
    }

    /// Runs the world's emitters that can be seen from `eye`, and moves all the scene's particles on by so many
    /// seconds, in the world's wind and over its ground and water. The weather moves on too, and the daylight follows
    /// it and the eye.
    pub fn advance_particles(
        &mut self,
        scene: &mut Scene,
        eye: Point3<f64>,
        seconds: f64,
        loading: Loading,
    ) -> Result<(), Error> {
        self.is_running |= seconds > 0.0;
        self.weather.advance(seconds);
        let weather = self.weather.now();
        let daylight = scene.daylight.as_ref();
        let mut environment = Environment::default();
        environment.eye = eye;
        environment.wind = BREEZE * daylight.map_or(weather.wind, |daylight| daylight.wind);
        environment.sun = daylight.map(|daylight| daylight.key_light().direction.into_inner());
        environment.terrain = Some(self.world.terrain());
        environment.sea_level = self.world.water_level();
        environment.waters = Some(&self.world);
        environment.waits = loading == Loading::Wait;
        let falling = self.emitters.follow(scene, &self.world, &environment, weather, seconds)?;
        scene.advance_particles(seconds, &environment);
        let Some(daylight) = &mut scene.daylight else { return Ok(()) };
        if std::mem::replace(&mut self.shown, (weather, falling)) != self.shown {
            sky::set_weather(daylight, &self.world, self.style.hour, weather, falling);
        }
        let seconds = self.is_running.then_some(seconds);
        let [drying, soaking] =
            [DRYING_TIME, SOAKING_TIME].map(|time| seconds.map_or(1.0, |seconds| (seconds / time) as f32));
        daylight.wetness += ((2.0 * falling.rain).min(1.0) - daylight.wetness).clamp(-drying, soaking);
        Ok(viewpoint::follow(daylight, &self.world, eye, seconds, loading).map_err(upland_world::Error::from)?)
    }

    /// The weather as it is now.
    pub fn weather(&self) -> Weather {
        self.weather.now()
    }

    /// The weather that it is changing to, or has reached.
    pub fn weather_goal(&self) -> Weather {
        self.weather.goal()
    }

    /// Changes the weather smoothly, over so many seconds of [advancing](Self::advance_particles).
    pub fn set_weather(&mut self, weather: Weather, seconds: f64) {
        self.weather = self.weather.towards(weather, seconds);
    }

    /// Whether no emitter in view is still waiting for its turn or its ground.
    pub fn has_all_emitters(&self) -> bool {
        self.emitters.is_complete()
    }

    /// The group that holds it all.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// How it is drawn.
    pub fn style(&self) -> Style {
        self.style
    }

    /// Changes how it is drawn. A new hour is baked in the background; anything else makes new nodes.
    pub fn set_style(&mut self, scene: &mut Scene, style: Style) -> Result<(), Error> {
        let style = style.sound();
        if style != (Style { hour: style.hour, ..self.style }) {
            return self.replace(scene, &self.world.clone(), style);
        }
        let has_moved = std::mem::replace(&mut self.style, style).hour != style.hour;
        let Some(daylight) = scene.daylight.as_mut().filter(|_| has_moved) else { return Ok(()) };
        sky::set_hour(daylight, &self.world, style.hour, self.shown.0, self.shown.1);
        self.sun.follow(Some(daylight));
        for (number, (id, world)) in self.landscapes.iter().enumerate() {
            if let Content::Landscape(landscape) = &mut scene.node_mut(*id)?.content
                && let Some(ground) = landscape.layers.clone()
            {
                let painter = painter(world, ground, &self.sun)?;
                self.grass.iter().filter(|_| number == 0).for_each(|grass| grass.set_painter(Arc::clone(&painter)));
                landscape.lod.set_painter(painter);
            }
        }
        Ok(())
    }

    /// Shows another world in its place. On an error the old one stays. Weather that a game has set goes on.
    pub fn replace(&mut self, scene: &mut Scene, world: &World, style: Style) -> Result<(), Error> {
        let old = std::mem::replace(self, Self::new(scene, world, style)?);
        if old.weather.goal() != Weather::of(&old.world) {
            self.weather = old.weather;
        }
        Ok(scene.remove(old.node)?)
    }
}

impl std::fmt::Debug for Scenery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scenery").field("style", &self.style).finish_non_exhaustive()
    }
}
