//! A camera, as level of detail sees it.

use nalgebra::{Isometry3, Matrix3, Matrix4, Point3, UnitQuaternion, Vector2, Vector3};

use crate::Bounds;

/// A parallel projection is taken as a perspective one from this many picture heights away.
const PARALLEL_DISTANCE: f64 = 500.0;

/// Where a camera is and what it can see, in the coordinates of the thing that it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(crate) eye: Point3<f64>,
    /// Turns an offset from the eye into right, up and ahead.
    pub(crate) to_camera: Matrix3<f64>,
    /// Half the picture's width and height, at a depth of 1.
    pub(crate) spread: Vector2<f64>,
    /// Pixels to a unit at a depth of 1.
    pub(crate) focal: f64,
    /// The least that `to_camera` stretches any axis.
    scale: f64,
    far: f64,
    /// Inward normals of the four sides; zero to see all round.
    sides: [Vector3<f64>; 4],
    /// How far the eye is behind the camera: 0 unless the projection is parallel.
    pub(crate) drawn_back: f64,
}

impl View {
    /// A camera that looks along its −Z, with a vertical field of view in radians and a picture of
    /// `[width, height]` pixels.
    pub fn new(eye: Point3<f64>, rotation: UnitQuaternion<f64>, fov: f64, size: [u32; 2]) -> Self {
        let pose = Isometry3::from_parts(eye.into(), rotation);
        Self::perspective(&pose.inverse().to_homogeneous(), fov, size).unwrap_or(Self::BLIND)
    }

    const BLIND: Self = Self {
        eye: Point3::new(0.0, 0.0, 0.0),
        to_camera: Matrix3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0),
        spread: Vector2::new(1.0, 1.0),
        focal: 1.0,
        scale: 1.0,
        far: f64::NEG_INFINITY,
        sides: [Vector3::new(0.0, 0.0, 0.0); 4],
        drawn_back: 0.0,
    };

    /// As [`new`](Self::new), from an affine matrix into the camera's space. `None` if that has no
    /// inverse, or the field of view is not between 0 and π.
    pub fn perspective(to_camera: &Matrix4<f64>, fov: f64, size: [u32; 2]) -> Option<Self> {
        let eye = to_camera.try_inverse()?.transform_point(&Point3::origin());
        let mut to_camera = to_camera.fixed_view::<3, 3>(0, 0).into_owned();
        to_camera.row_mut(2).neg_mut();
        let ([width, height], half) = (size.map(|side| f64::from(side.max(1))), (fov / 2.0).tan());
        let scale = to_camera.column_iter().map(|axis| axis.norm()).fold(f64::INFINITY, f64::min);
        let (spread, focal) = (Vector2::new(half * width / height, half), height / 2.0 / half);
        let view = Self { eye, to_camera, spread, focal, scale, far: f64::INFINITY, ..Self::BLIND };
        (fov > 0.0 && fov < std::f64::consts::PI && eye.iter().all(|at| at.is_finite())).then(|| view.widened(1.0))
    }

    /// A parallel projection that shows `height` units from top to bottom.
    pub fn parallel(to_camera: &Matrix4<f64>, height: f64, size: [u32; 2]) -> Option<Self> {
        let drawn_back = to_camera.append_translation(&Vector3::new(0.0, 0.0, -height * PARALLEL_DISTANCE));
        let view = Self::perspective(&drawn_back, 2.0 * (0.5 / PARALLEL_DISTANCE).atan(), size)?;
        (height > 0.0).then_some(Self { drawn_back: height * PARALLEL_DISTANCE, ..view })
    }

    /// This view, blind beyond a depth of `far` metres.
    pub fn limited_to(self, far: f64) -> Self {
        Self { far: (far + self.drawn_back).min(self.far), ..self }
    }

    /// Where the camera is.
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// The middle of all that it sees if it is [limited](Self::limited_to), or else its eye.
    pub fn middle(&self) -> Point3<f64> {
        self.volume().map_or(self.eye, |volume| volume.centre())
    }

    /// How many times its own height away a thing is when it stands `pixels` tall.
    pub fn distance_for(&self, pixels: f32) -> f32 {
        self.pixels_per_unit() as f32 / pixels
    }

    /// Whether any of the box may be in the picture.
    #[inline]
    pub fn sees(&self, bounds: &Bounds) -> bool {
        let (offset, half) = (bounds.centre() - self.eye, bounds.half_size());
        self.sides.iter().all(|side| side.dot(&offset) + side.abs().dot(&half) >= 0.0)
            && self.depth_to(bounds) <= self.far
    }

    /// The box round all that it sees, from the camera to its limit.
    pub(crate) fn volume(&self) -> Option<Bounds> {
        let to_world = self.to_camera.try_inverse().filter(|_| self.far.is_finite())?;
        let corners = [self.drawn_back, self.far].into_iter().flat_map(|depth| {
            [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
                .map(|[x, y]| Vector3::new(x * self.spread.x, y * self.spread.y, 1.0) * depth)
        });
        Bounds::of(corners.map(|corner| self.eye + to_world * corner))
    }

    /// The same detail over a picture `factor` times as wide and tall; infinity sees all round.
    pub(crate) fn widened(self, factor: f64) -> Self {
        let row = |row: usize| self.to_camera.row(row).transpose();
        let side = |axis: usize, sign: f64| row(2) * (self.spread[axis] * factor) + row(axis) * sign;
        let sides = [side(0, 1.0), side(0, -1.0), side(1, 1.0), side(1, -1.0)];
        Self { sides: if factor.is_finite() { sides } else { Self::BLIND.sides }, ..self }
    }

    /// From `metres` higher up.
    pub(crate) fn raised(self, metres: f64) -> Self {
        Self { eye: self.eye + Vector3::y() * metres, ..self }
    }

    /// Pixels that an upright unit can span at a distance of 1, in the middle of the picture.
    pub(crate) fn pixels_per_unit(&self) -> f64 {
        self.focal * self.to_camera.column(1).norm() / self.scale
    }

    /// The most pixels that raising a point by 1 can move it, at a distance of 1, whichever way
    /// the camera is turned about the vertical.
    pub(crate) fn worst_shift(&self) -> f64 {
        self.shift_within(-self.spread, self.spread) * (1.0 + self.spread.norm_squared()).sqrt() / self.scale
    }

    /// The most pixels that raising any visible point of the box by 1 can move it.
    pub(crate) fn shift_of(&self, bounds: &Bounds) -> f64 {
        let (centre, half) = (self.to_camera * (bounds.centre() - self.eye), self.to_camera.abs() * bounds.half_size());
        let (near, far) = (centre.z - half.z, centre.z + half.z);
        let anywhere = self.worst_shift() / bounds.distance_to(self.eye);
        if near <= 0.0 {
            return anywhere;
        }
        let (low, high) = ((centre - half).xy(), (centre + half).xy());
        let on_screen = |at: Vector2<f64>| at.sup(&-self.spread).inf(&self.spread);
        let (low, high) = (on_screen((low / near).inf(&(low / far))), on_screen((high / near).sup(&(high / far))));
        let slant = (1.0 + low.abs().sup(&high.abs()).norm_squared()).sqrt();
        anywhere.min(self.shift_within(low, high) / near.max(bounds.distance_to(self.eye) * self.scale / slant))
    }

    /// Pixels per unit of rise at a depth of 1, at the worst point of a rectangle of the picture.
    fn shift_within(&self, low: Vector2<f64>, high: Vector2<f64>) -> f64 {
        let up = self.to_camera.column(1);
        let shift = (up.xy() - low * up.z).abs().sup(&(up.xy() - high * up.z).abs()).norm();
        // Seen in parallel from straight above, ground that is too high moves no pixel, but buries what stands on it.
        (if self.drawn_back > 0.0 { shift.max(up.norm()) } else { shift }) * self.focal
    }

    #[inline]
    fn depth_to(&self, bounds: &Bounds) -> f64 {
        let ahead = self.to_camera.row(2).transpose();
        ahead.dot(&(bounds.centre() - self.eye)) - ahead.abs().dot(&bounds.half_size())
    }
}
