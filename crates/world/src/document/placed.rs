//! Props, rows of models and markers, standing on the ground.
//!
//! Walkers meet these, so their turns use no arithmetic that differs between platforms.

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion, Vector2, Vector3};
use upland_features::{ClipChoice, Feature, FeatureId, Features, Marker, Prop, RowSpan};
use upland_heightfield::{Layout, Terrain};
use upland_mesh::{Clip, Model};

use crate::{Error, World};

/// A prop, or one repeat of a row of models, in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedModel {
    /// The prop or the row.
    pub id: FeatureId,
    /// Before scaling. All that name one file share one.
    pub model: Arc<Model>,
    /// Where it stands.
    pub pose: Isometry3<f64>,
    /// What its size is multiplied by.
    pub scale: f64,
    /// Whether its triangles can be stood on and bumped into.
    pub is_solid: bool,
    /// What it loops, if anything.
    pub animation: Option<PropAnimation>,
}

/// The clip that a prop loops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PropAnimation {
    /// One of its model's.
    pub clip: Arc<Clip>,
    /// The clip's seconds to each second.
    pub speed: f64,
    /// Seconds into the clip at time 0.
    pub offset: f64,
}

impl PropAnimation {
    /// `None` if the prop has none. The error lists the model's clips.
    pub(crate) fn of(prop: &Prop, model: &Model) -> Result<Option<Self>, Error> {
        let Some(choice) = &prop.animation else { return Ok(None) };
        let rig = model.to_rig();
        let clip = match choice {
            ClipChoice::Number(number) => rig.clip_at(*number as usize),
            // A number in quotes is what a text box gives.
            ClipChoice::Name(name) => rig.clip(name).or_else(|error| rig.clip_at(name.parse().map_err(|_| error)?)),
        };
        let clip = Arc::clone(clip.map_err(|error| Error::Model(error).in_file(&prop.model))?);
        Ok(Some(Self { clip, speed: prop.animation_speed.unwrap_or(1.0), offset: prop.animation_offset }))
    }
}

/// The circle of the map that holds a solid prop, or one repeat of a row of models.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelFootprint {
    /// The prop or the row.
    pub id: FeatureId,
    /// `[x, z]`.
    pub position: [f64; 2],
    /// The radius, in metres.
    pub reach: f64,
}

/// A marker in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedMarker {
    /// Which feature it is.
    pub id: FeatureId,
    /// Its name, yaw and values.
    pub settings: Marker,
    /// On the ground.
    pub position: Point3<f64>,
}

impl World {
    /// The models of those of these features that are props, or rows of a model from a file. They stand on the
    /// ground without its edits, and at 0 m over a hole or off the map.
    pub fn placed_models(&self, ids: &[FeatureId]) -> Result<Vec<PlacedModel>, Error> {
        let features = self.features();
        let ground = self.terrain().unedited();
        let mut placed = Vec::new();
        for (id, feature) in ids.iter().filter_map(|&id| Some((id, features.get(id)?))) {
            let Some(model) = feature.model_file().and_then(|name| self.loaded_model(name)) else { continue };
            let place = |pose, scale, is_solid| PlacedModel {
                id,
                model: Arc::clone(&model),
                pose,
                scale,
                is_solid,
                animation: None,
            };
            if let Feature::Prop(prop) = feature {
                let animation = PropAnimation::of(prop, &model)?;
                placed.push(PlacedModel { animation, ..place(prop_pose(prop, &ground)?, prop.scale, prop.solid) });
            }
            for span in features.row_spans(id) {
                let poses = repeat_poses(span, &features, &ground)?;
                placed.extend(poses.into_iter().map(|pose| place(pose, span.settings.scale, span.settings.solid)));
            }
        }
        Ok(placed)
    }

    /// Where the solid ones among those [models](Self::placed_models) stand on the map. It reads no ground.
    pub fn model_footprints(&self, ids: &[FeatureId]) -> Vec<ModelFootprint> {
        let features = self.features();
        let layout = self.terrain().layout();
        let mut footprints = Vec::new();
        for (id, feature) in ids.iter().filter_map(|&id| Some((id, features.get(id)?))) {
            let Some(bounds) = feature.model_file().and_then(|name| self.loaded_model(name)?.bounds()) else {
                continue;
            };
            let corner = bounds.min.coords.abs().sup(&bounds.max.coords.abs());
            if let Feature::Prop(prop @ Prop { solid: true, .. }) = feature {
                let is_upright = prop.pitch == 0.0 && prop.roll == 0.0 && !prop.follow_slope;
                let reach = if is_upright { corner.xz().norm() } else { corner.norm() } * prop.scale;
                footprints.push(ModelFootprint { id, position: prop.position, reach });
            }
            for span in features.row_spans(id).filter(|span| span.settings.solid) {
                let reach = corner.xz().norm() * span.settings.scale;
                footprints.extend(repeats(span, &features, layout).map(|(position, _)| ModelFootprint {
                    id,
                    position,
                    reach,
                }));
            }
        }
        footprints
    }

    /// Every marker. To find one by its name, use `find` on them.
    pub fn markers(&self) -> Result<Vec<PlacedMarker>, Error> {
        let features = self.features();
        let ground = self.terrain().unedited();
        let everywhere = upland_heightfield::Area::around(0.0, 0.0, f64::INFINITY);
        let placed = features.markers_in(everywhere).into_iter().map(|marker| {
            let position = on_ground(&ground, marker.settings.position.unwrap_or_default())?;
            Ok(PlacedMarker { id: marker.id, settings: marker.settings.clone(), position })
        });
        placed.collect()
    }
}

/// Fails if the feature is a prop that names a clip which its model lacks.
pub(crate) fn check_animation(feature: &Feature, model: impl Fn(&str) -> Option<Arc<Model>>) -> Result<(), Error> {
    let Feature::Prop(prop @ Prop { animation: Some(_), .. }) = feature else { return Ok(()) };
    model(&prop.model).map_or(Ok(()), |model| PropAnimation::of(prop, &model).map(drop))
}

fn on_ground(ground: &Terrain, [x, z]: [f64; 2]) -> Result<Point3<f64>, Error> {
    Ok(Point3::new(x, ground.height_at(x, z)?.unwrap_or(0.0).into(), z))
}

fn turn(axis: Vector3<f64>, radians: f64) -> UnitQuaternion<f64> {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    UnitQuaternion::new_unchecked(Quaternion::from_parts(cosine, axis * sine))
}

pub(crate) fn prop_pose(prop: &Prop, ground: &Terrain) -> Result<Isometry3<f64>, Error> {
    let foot = on_ground(ground, prop.position)?;
    let mut rotation = turn(Vector3::y(), prop.yaw.to_radians());
    if prop.pitch != 0.0 || prop.roll != 0.0 {
        rotation *= turn(Vector3::x(), prop.pitch.to_radians()) * turn(Vector3::z(), prop.roll.to_radians());
    }
    if prop.follow_slope
        && let Some(under) = ground.ground_at(foot.x, foot.z)?
    {
        let normal = under.normal();
        rotation = UnitQuaternion::new_normalize(Quaternion::new(1.0 + normal.y, normal.z, 0.0, -normal.x)) * rotation;
    }
    Ok(Isometry3::from_parts((foot + Vector3::y() * prop.lift).into(), rotation))
}

/// The middle of each repeat that has room, and the two posts that it stands between.
fn repeats<'a>(
    span: &'a RowSpan,
    features: &'a Features,
    layout: Layout,
) -> impl Iterator<Item = ([f64; 2], &'a [[f64; 2]])> {
    let on_map = span.posts.windows(2).filter(move |pair| pair.iter().all(|&[x, z]| layout.contains(x, z)));
    let middles = on_map.map(|pair| ([0, 1].map(|axis| pair[0][axis].midpoint(pair[1][axis])), pair));
    middles.filter(|(middle, _)| features.has_room_for_row(*middle))
}

/// Each has its X axis along the row.
fn repeat_poses(span: &RowSpan, features: &Features, ground: &Terrain) -> Result<Vec<Isometry3<f64>>, Error> {
    let mut poses = Vec::new();
    for (middle, pair) in repeats(span, features, ground.layout()) {
        let along = Vector2::from(pair[1]) - Vector2::from(pair[0]);
        let mut foot = on_ground(ground, middle)?;
        let mut rotation = turn(Vector3::y(), libm::atan2(-along.y, along.x));
        if span.settings.follow_slope {
            let [from, to] = [on_ground(ground, pair[0])?.y, on_ground(ground, pair[1])?.y];
            foot.y = from.midpoint(to);
            rotation *= turn(Vector3::z(), libm::atan2(to - from, along.norm()));
        }
        poses.push(Isometry3::from_parts(foot.into(), rotation));
    }
    Ok(poses)
}
