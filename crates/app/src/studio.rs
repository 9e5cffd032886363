//! A world, a camera and a renderer: all that it takes to make a picture.

use std::time::{Duration, Instant};

use nalgebra::Point3;
use upland_look::{Scenery, Style, Weather};
use upland_mesh::{Loading, Surroundings};
use upland_render::{Renderer, Settings};
use upland_scene::{Camera, NodeId, Scene};
use upland_world::World;
use upland_world::settings::{Look, Quality};

use crate::lookahead::Lookahead;
use crate::{Error, Pose, window};

/// Frames between looks just beyond the view, and all round it.
const MARGIN_INTERVAL: u64 = 8;
const ALL_ROUND_INTERVAL: u64 = 32;

/// Metres a second. A faster camera will not stop to look round, so only what is ahead of it is loaded.
const SLOW: f64 = 10.0;

/// The same when the CPU draws: a brisk walk. Each look to the sides then delays a few frames, which shows in motion.
const SLOW_ON_CPU: f64 = 5.0;

/// Seconds ahead of the camera that are loaded for, by turns.
const LEADS: [f64; 2] = [0.25, 0.9];

/// A renderer that needs no window: from EGL, or else from a hidden window.
///
/// # Errors
///
/// If neither has OpenGL 3.3. The window, which macOS and most of Windows need, can be made only on
/// the main thread, once, and not beside an [`App`](crate::App).
pub fn offscreen_renderer() -> Result<Renderer, Error> {
    Renderer::headless().or_else(|error| match error {
        upland_render::Error::NoOpenGl(_) => window::hidden().map_err(|_| error.into()),
        _ => Err(error.into()),
    })
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameReport {
    /// Sent to the driver.
    pub triangles: usize,
    /// Made to the driver.
    pub draw_calls: usize,
    /// Spent choosing what to draw, and waiting for it if that was asked.
    pub selecting: Duration,
    /// Spent handing it to the driver.
    pub submitting: Duration,
    /// Whether nothing was still loading.
    pub is_complete: bool,
}

/// Draws a world from any pose. The window, `upland shot` and `upland bench` all draw through one.
#[derive(Debug)]
pub struct Studio {
    /// The world's nodes, the camera, and whatever you add.
    pub scene: Scene,
    /// Holds the picture.
    pub renderer: Renderer,
    scenery: Scenery,
    camera: NodeId,
    lookahead: Lookahead,
    frames: u64,
    /// Where the camera was when particles were advanced, if they have been since the last frame.
    particles_eye: Option<Point3<f64>>,
}

impl Studio {
    /// In the style that the world's settings give.
    pub fn new(mut renderer: Renderer, world: &World) -> Result<Self, Error> {
        let (mut scene, style) = (Scene::new(), settle(Style::of(world), &mut renderer)?);
        let scenery = Scenery::new(&mut scene, world, style)?;
        let camera = scene.add(scene.root(), lens(world))?;
        Ok(Self { scene, renderer, scenery, camera, lookahead: Lookahead::default(), frames: 0, particles_eye: None })
    }

    /// The camera's node.
    pub fn camera(&self) -> NodeId {
        self.camera
    }

    /// Moves the camera.
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        if !pose.position.iter().chain(&[pose.yaw, pose.pitch]).all(|part| part.abs() <= 1e9) {
            return Err(Error::Pose);
        }
        let transform = &mut self.scene.node_mut(self.camera)?.transform;
        (transform.translation, transform.rotation) = (pose.position.coords, pose.rotation());
        Ok(())
    }

    /// How the world is drawn. Its quality is never `Auto`.
    pub fn style(&self) -> Style {
        self.scenery.style()
    }

    /// Changes that. Another look or quality replaces the renderer's settings.
    pub fn set_style(&mut self, style: Style) -> Result<(), Error> {
        let is_settled = (style.look, style.quality) == (self.style().look, self.style().quality);
        let style = if is_settled { style } else { settle(style, &mut self.renderer)? };
        Ok(self.scenery.set_style(&mut self.scene, style)?)
    }

    /// The weather as it is now.
    pub fn weather(&self) -> Weather {
        self.scenery.weather()
    }

    /// The weather that it is changing to, or has reached.
    pub fn weather_goal(&self) -> Weather {
        self.scenery.weather_goal()
    }

    /// Changes the weather smoothly, over so many seconds.
    pub fn set_weather(&mut self, weather: Weather, seconds: f64) {
        self.scenery.set_weather(weather, seconds);
    }

    /// Shows another world, in its own style and with renderer settings to suit. Nodes that you added stay.
    pub fn set_world(&mut self, world: &World) -> Result<(), Error> {
        let style = settle(Style::of(world), &mut self.renderer)?;
        self.scenery.replace(&mut self.scene, world, style)?;
        self.scene.node_mut(self.camera)?.content = lens(world).into();
        Ok(())
    }

    /// Moves the weather, the world's emitters and all other particles on by so many seconds. A [`Stage`](crate::Stage)
    /// does this for its own studio. Without it they stand still, as if they had been running for a while.
    pub fn advance_particles(&mut self, seconds: f64) -> Result<(), Error> {
        let eye = self.eye()?;
        self.particles_eye = Some(eye);
        Ok(self.scenery.advance_particles(&mut self.scene, eye, seconds, Loading::Stream)?)
    }

    fn eye(&self) -> Result<Point3<f64>, Error> {
        Ok(self.scene.to_world(self.camera)?.column(3).xyz().into())
    }

    /// Draws a frame into the renderer's picture. A streamed one also has workers build what the
    /// next frames may need.
    pub fn draw(&mut self, loading: Loading) -> Result<FrameReport, Error> {
        let (began, size) = (Instant::now(), self.renderer.size());
        self.scenery.follow_world(&mut self.scene)?;
        let eye = self.eye()?;
        if self.particles_eye.take() != Some(eye) || loading == Loading::Wait {
            self.scenery.advance_particles(&mut self.scene, eye, 0.0, loading)?;
        }
        let frame = self.scene.frame(self.camera, size, loading)?;
        let (selecting, is_complete) = (began.elapsed(), frame.is_complete() && self.scenery.has_all_emitters());
        let statistics = self.renderer.draw(&frame)?;
        let submitting = began.elapsed() - selecting;
        if loading == Loading::Stream {
            self.load_ahead(began, is_complete)?;
        }
        Ok(FrameReport {
            triangles: statistics.triangles,
            draw_calls: statistics.draw_calls,
            selecting,
            submitting,
            is_complete,
        })
    }

    /// Sets the workers going while the driver draws: on where the camera is going, and then on what lies round it.
    fn load_ahead(&mut self, now: Instant, is_complete: bool) -> Result<(), Error> {
        let size = self.renderer.size();
        let camera = self.scene.node(self.camera)?.transform;
        self.lookahead.follow(now, camera);
        self.frames += 1;
        let is_slow = self.lookahead.speed() < if self.renderer.is_software() { SLOW_ON_CPU } else { SLOW };
        // The camera's speed is not known in its first frames.
        let is_slow = is_slow && self.frames > MARGIN_INTERVAL;
        if self.frames.is_multiple_of(2) {
            let lead = LEADS[usize::from(self.frames.is_multiple_of(4))];
            self.scene.node_mut(self.camera)?.transform = self.lookahead.after(camera, lead);
            let outcome = self.scene.prepare(self.camera, size, Surroundings::Ahead, Loading::Stream);
            self.scene.node_mut(self.camera)?.transform = camera;
            outcome?;
        } else if self.frames % ALL_ROUND_INTERVAL == 1 && is_slow && is_complete {
            self.scene.prepare(self.camera, size, Surroundings::AllRound, Loading::Stream)?;
        } else if self.frames % MARGIN_INTERVAL == 3 && is_slow && is_complete {
            self.prepare(Loading::Stream)?;
        }
        Ok(())
    }

    /// Builds what a small move or turn from the last frame would need.
    pub fn prepare(&mut self, loading: Loading) -> Result<(), Error> {
        Ok(self.scene.prepare(self.camera, self.renderer.size(), Surroundings::Margin, loading)?)
    }
}

fn lens(world: &World) -> Camera {
    Camera::perspective(world.settings().view.fov.to_radians())
}

/// Chooses a quality from the driver if need be, and sets the renderer to match.
fn settle(mut style: Style, renderer: &mut Renderer) -> Result<Style, Error> {
    if style.quality == Quality::Auto {
        style.quality = if renderer.is_software() { Quality::Low } else { Quality::High };
    }
    let mut settings = Settings::default();
    match (style.look, style.quality) {
        (Look::Rich, Quality::Medium) => {
            settings.shadow_pixels = 2048;
            settings.detail_range = 150.0;
            settings.lamps = 24;
            settings.cloud_steps = 14;
            settings.ground_bumps = true;
            settings.reflections = true;
            settings.ambient_occlusion = true;
        }
        (Look::Rich, Quality::High) => {
            settings.shadow_pixels = 4096;
            settings.detail_range = 300.0;
            settings.lamps = 64;
            settings.cloud_steps = 32;
            settings.ground_bumps = true;
            settings.reflections = true;
            settings.ambient_occlusion = true;
            settings.bloom = true;
            settings.samples = 4;
            // It takes llvmpipe minutes to filter a horizon anisotropically.
            settings.anisotropy = if renderer.is_software() { 1 } else { 8 };
        }
        _ => {}
    }
    settings.suits_software = renderer.is_software();
    settings.wireframe = renderer.settings().wireframe;
    renderer.set_settings(settings)?;
    Ok(style)
}
