//! Particle systems as nodes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3, Vector4};
use upland_particles::{Environment, Facing, ParticleLayer, ParticleSystem, Sprite};

use crate::{Appearance, Blend, Content, Culling, Error, Node, NodeId, Scene, Texture};

/// Metres across. Smaller sprites hardly overlap, and are not sorted.
const SORTED_SIZE: f32 = 0.2;

/// A [`ParticleSystem`] whose emitter is its node. The node's scale does not count.
#[derive(Debug)]
pub struct Particles {
    system: ParticleSystem,
    /// One for each layer.
    batches: Vec<SpriteBatch>,
    revision: u64,
}

#[derive(Debug)]
struct SpriteBatch {
    appearance: Appearance,
    sprites: Vec<Sprite>,
}

impl SpriteBatch {
    fn new(layer: &ParticleLayer) -> Self {
        let textured = Appearance::textured(Texture::new(Arc::clone(&layer.picture.image)).clamped());
        let appearance = Appearance { blend: Blend::Alpha, depth_write: false, culling: Culling::None, ..textured };
        Self { appearance, sprites: Vec::new() }
    }

    fn suits(&self, layer: &ParticleLayer) -> bool {
        self.appearance.texture.as_ref().is_some_and(|texture| Arc::ptr_eq(&texture.image, &layer.picture.image))
    }
}

/// What can be seen of one layer of a particle system. It is in the world's space, whatever its node's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sprites<'a> {
    /// What they are.
    pub layer: &'a ParticleLayer,
    /// Which of its effect's layers that is.
    pub number: usize,
    /// Blended, with the layer's picture.
    pub appearance: &'a Appearance,
    /// Farthest first, unless they are small or glow.
    pub sprites: &'a [Sprite],
    /// Changes whenever they do.
    pub revision: u64,
    /// The point of the world that they are measured from.
    pub origin: Point3<f64>,
    /// The share of the sun that gets past the hills.
    pub sunlight: f32,
}

impl From<ParticleSystem> for Content {
    fn from(system: ParticleSystem) -> Self {
        Self::Particles(Box::new(Particles { system, batches: Vec::new(), revision: 0 }))
    }
}

impl From<ParticleSystem> for Node {
    fn from(system: ParticleSystem) -> Self {
        Self::new(system)
    }
}

impl Particles {
    /// What it runs.
    pub fn system(&self) -> &ParticleSystem {
        &self.system
    }

    /// Keeps the sprites that a camera at `eye` can see. `to_clip` is from the world.
    /// Returns the distance by which it is sorted among other things.
    pub(crate) fn select(&mut self, to_clip: &Matrix4<f64>, eye: Point3<f64>, to_world: &Matrix4<f64>) -> f64 {
        let layers = &self.system.effect().layers;
        if self.batches.len() != layers.len()
            || !self.batches.iter().zip(layers).all(|(batch, layer)| batch.suits(layer))
        {
            self.batches = layers.iter().map(SpriteBatch::new).collect();
        }
        let distance = if self.system.is_weather() { 0.0 } else { (to_world.column(3).xyz() - eye.coords).norm() };
        static REVISION: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISION.fetch_add(1, Ordering::Relaxed);
        let origin = self.system.origin();
        let to_clip = (to_clip * Matrix4::new_translation(&origin.coords)).cast::<f32>();
        let sides = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)].map(|(axis, sign)| {
            let plane: Vector4<f32> = (to_clip.row(3) + to_clip.row(axis) * sign).transpose();
            plane / plane.xyz().norm()
        });
        let is_seen = |sprite: &Sprite| {
            let place = Vector3::from(sprite.position).push(1.0);
            let reach = 1.5 * sprite.radius + sprite.stretch.iter().map(|part| part.abs()).sum::<f32>();
            sides.iter().all(|side| side.dot(&place) > -reach)
        };
        let eye = (eye - origin).cast::<f32>();
        for (number, (batch, layer)) in self.batches.iter_mut().zip(layers).enumerate() {
            batch.sprites.clear();
            self.system.sprites(number).filter(is_seen).for_each(|sprite| batch.sprites.push(sprite));
            if layer.size[0].max(layer.size[1]) > SORTED_SIZE && layer.glow < 0.5 && layer.facing != Facing::Flat {
                // The bits of a float that is not negative grow as it does.
                batch
                    .sprites
                    .sort_by_cached_key(|sprite| !(Vector3::from(sprite.position) - eye).norm_squared().to_bits());
            }
        }
        distance
    }

    /// The layers that have something to show, in order.
    pub(crate) fn seen_layers(&self) -> impl Iterator<Item = (usize, &Appearance)> {
        let seen = self.batches.iter().enumerate().filter(|(_, batch)| !batch.sprites.is_empty());
        seen.map(|(number, batch)| (number, &batch.appearance))
    }

    pub(crate) fn sprites(&self, number: usize) -> Sprites<'_> {
        Sprites {
            layer: &self.system.effect().layers[number],
            number,
            appearance: &self.batches[number].appearance,
            sprites: &self.batches[number].sprites,
            revision: self.revision,
            origin: self.system.origin(),
            sunlight: self.system.sunlight(),
        }
    }
}

impl Scene {
    /// A node's particle system, to change its amount or its tint, or to have it burst.
    ///
    /// # Errors
    ///
    /// If there is no such node, or it is something else.
    pub fn particles_mut(&mut self, id: NodeId) -> Result<&mut ParticleSystem, Error> {
        match &mut self.entries.get_mut(id).ok_or(Error::NoSuchNode)?.node.content {
            Content::Particles(particles) => Ok(&mut particles.system),
            _ => Err(Error::NotParticles),
        }
    }

    /// Moves every particle system on by so many seconds, and removes the nodes of those that have
    /// [finished](ParticleSystem::has_finished). One that is not visible emits nothing.
    pub fn advance_particles(&mut self, seconds: f64, environment: &Environment) {
        self.update();
        let mut finished = Vec::new();
        self.particle_nodes.retain(|&id| {
            let Some(entry) = self.entries.get_mut(id) else { return false };
            let Content::Particles(particles) = &mut entry.node.content else { return false };
            let system = &mut particles.system;
            let amount = system.amount;
            system.amount = if entry.inherited.visible { amount } else { 0.0 };
            system.update(seconds, &emitter_of(&entry.inherited.to_world), environment);
            system.amount = amount;
            finished.extend(system.has_finished().then_some(id));
            true
        });
        // One may have gone already, with its parent.
        finished.into_iter().for_each(|id| _ = self.remove(id));
    }
}

/// An emitter is the same all round its +Y, so no more of its rotation is needed.
fn emitter_of(to_world: &Matrix4<f64>) -> Isometry3<f64> {
    let upside_down = || UnitQuaternion::from_axis_angle(&Vector3::x_axis(), std::f64::consts::PI);
    let tilt = UnitQuaternion::rotation_between(&Vector3::y(), &to_world.column(1).xyz()).unwrap_or_else(upside_down);
    Isometry3::from_parts(to_world.column(3).xyz().into(), tilt)
}
