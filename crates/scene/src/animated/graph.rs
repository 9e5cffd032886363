//! A scene's clock, the tracks that follow it, and the nodes that follow bones.

use std::mem::discriminant;

use nalgebra::{Matrix3, Matrix4, Rotation3, UnitQuaternion};
use upland_mesh::BoneId;

use super::{AnimatedModel, NodeTrack, Timing};
use crate::{Content, Error, Node, NodeId, Scene};

#[derive(Debug, Default)]
pub(crate) struct Animations {
    time: f64,
    tracks: slotmap::SecondaryMap<NodeId, Vec<(NodeTrack, Timing)>>,
    /// The models that have sockets. They are posed even out of sight, since what they carry may be in it.
    carriers: Vec<NodeId>,
}

impl Scene {
    /// Seconds on the clock that tracks and looping clips follow.
    pub fn time(&self) -> f64 {
        self.animations.time
    }

    /// Sets that clock, forwards or back, and applies every track. A time that is not finite is ignored.
    pub fn set_time(&mut self, seconds: f64) {
        if !seconds.is_finite() {
            return;
        }
        let mut animations = std::mem::take(&mut self.animations);
        animations.time = seconds;
        animations.tracks.retain(|id, tracks| {
            let Ok(node) = self.node_mut(id) else { return false };
            for (track, timing) in tracks {
                track.apply(timing.time_in(track.duration(), seconds), node);
            }
            true
        });
        animations
            .carriers
            .retain(|&id| self.animated_mut(id).map(|model| model.is_unsettled |= model.looping.is_some()).is_ok());
        self.animations = animations;
    }

    /// Has a setting of a node follow a track from now on, in place of any track that it had for that setting.
    ///
    /// # Errors
    ///
    /// If the node has been removed, or has no such setting.
    pub fn animate(&mut self, id: NodeId, track: NodeTrack, timing: Timing) -> Result<(), Error> {
        let time = timing.time_in(track.duration(), self.time());
        if !track.apply(time, self.node_mut(id)?) {
            return Err(Error::NoSuchSetting);
        }
        let tracks = self.animations.tracks.entry(id).ok_or(Error::NoSuchNode)?.or_default();
        tracks.retain(|(own, _)| discriminant(own) != discriminant(&track));
        tracks.push((track, timing));
        Ok(())
    }

    /// Ends a node's tracks, and leaves its settings as they are.
    pub fn stop_animating(&mut self, id: NodeId) {
        self.animations.tracks.remove(id);
    }

    /// The animated model that a node is.
    pub fn animated(&self, id: NodeId) -> Result<&AnimatedModel, Error> {
        let Content::AnimatedModel(model) = &self.node(id)?.content else { return Err(Error::NotAnimated) };
        Ok(model)
    }

    /// The same, to change it.
    pub fn animated_mut(&mut self, id: NodeId) -> Result<&mut AnimatedModel, Error> {
        let Content::AnimatedModel(model) = &mut self.node_mut(id)?.content else { return Err(Error::NotAnimated) };
        Ok(model)
    }

    /// A group under an animated model that follows one of its bones, from each [update](Self::update). Put a torch
    /// under a hand's. It takes the bone's place and rotation but not its scale, which is often an exporter's 0.01.
    ///
    /// # Errors
    ///
    /// If the node is not an animated model, or has no [such bone](upland_mesh::Skeleton::find).
    pub fn socket(&mut self, model: NodeId, bone: &str) -> Result<NodeId, Error> {
        let bone = self.animated(model)?.rig().skeleton().find(bone)?;
        let mut sockets = self.animated(model)?.sockets.clone();
        sockets.retain(|&(_, id)| self.parent(id).is_ok_and(|parent| parent == Some(model)));
        if let Some(&(_, id)) = sockets.iter().find(|(own, _)| *own == bone) {
            return Ok(id);
        }
        let id = self.add(model, Node::group())?;
        sockets.push((bone, id));
        self.animated_mut(model)?.sockets = sockets;
        if !self.animations.carriers.contains(&model) {
            self.animations.carriers.push(model);
        }
        self.settle_pose(model);
        Ok(id)
    }

    /// If the node is an animated model, works out its pose and moves its sockets.
    #[inline]
    pub(crate) fn settle_pose(&mut self, id: NodeId) {
        let Content::AnimatedModel(model) = &mut self.entries[id].node.content else { return };
        model.settle(self.animations.time);
        let place = |&(bone, socket): &(BoneId, NodeId)| (socket, model.matrices.to_model(bone).cast::<f64>());
        for (socket, matrix) in model.sockets.iter().map(place).collect::<Vec<_>>() {
            // A clone of a model does not own the original's sockets.
            if let Some(entry) = self.entries.get_mut(socket).filter(|entry| entry.parent == Some(id)) {
                entry.node.transform.translation = matrix.column(3).xyz();
                entry.node.transform.rotation = rotation_of(&matrix).unwrap_or(entry.node.transform.rotation);
            }
        }
    }
}

/// The one that has the matrix's Y axis, along which bones usually lie. `None` if the matrix flattens space.
fn rotation_of(matrix: &Matrix4<f64>) -> Option<UnitQuaternion<f64>> {
    let y = matrix.column(1).xyz().try_normalize(0.0)?;
    let x = y.cross(&matrix.column(2).xyz()).try_normalize(0.0)?;
    Some(Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[x, y, x.cross(&y)])).into())
}
