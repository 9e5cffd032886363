//! Between points of the screen and the world.

use egui::{Pos2, Rect, pos2};
use nalgebra::Point3;
use upland_app::Pose;
use upland_app::heightfield::{Ray, Terrain};
use upland_app::scene::{Camera, Projection};

/// A camera in its place, and the part of the screen that its picture fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub(crate) pose: Pose,
    pub(crate) camera: Camera,
    pub(crate) screen: Rect,
}

impl Viewpoint {
    pub(crate) fn ray(&self, at: Pos2) -> Ray {
        let share = (at - self.screen.min) / self.screen.size();
        let own = self.camera.ray([share.x.into(), share.y.into()], self.screen.aspect_ratio().into());
        let rotation = self.pose.rotation();
        Ray::new(self.pose.position + rotation * own.origin().coords, rotation * own.direction())
    }

    /// `None` behind the camera.
    pub(crate) fn project(&self, point: Point3<f64>) -> Option<Pos2> {
        let own = self.pose.rotation().inverse() * (point - self.pose.position);
        let offset = own.xy() / self.metres_per_point(point);
        let centre = self.screen.center();
        (-own.z > self.camera.near).then(|| pos2(centre.x + offset.x as f32, centre.y - offset.y as f32))
    }

    /// How much of the world one point of the screen spans, at the depth of `point`.
    pub(crate) fn metres_per_point(&self, point: Point3<f64>) -> f64 {
        let depth = (point - self.pose.position).dot(&self.pose.forward()).max(self.camera.near);
        let height = match self.camera.projection {
            Projection::Perspective { fov } => 2.0 * (fov / 2.0).tan() * depth,
            Projection::Parallel { height } => height,
            _ => depth,
        };
        height / f64::from(self.screen.height())
    }

    /// A tile that cannot be loaded counts as no ground. Whatever draws it reports that.
    pub(crate) fn ground(&self, terrain: &Terrain, at: Pos2) -> Option<Point3<f64>> {
        terrain.cast_ray(&self.ray(at)).ok().flatten().map(|hit| hit.point)
    }

    /// Where a point of the screen lies on the level plane at `height`. `None` if that is behind it or nearly edge on.
    pub(crate) fn on_level(&self, at: Pos2, height: f64) -> Option<Point3<f64>> {
        let ray = self.ray(at);
        let distance = (height - ray.origin().y) / ray.direction().y;
        (distance > 0.0 && ray.direction().y.abs() > 0.01).then(|| ray.point_at(distance))
    }
}
