//! From the path of a brush to its dabs.

use nalgebra::Vector2;
use upland_app::heightfield::{Area, Terrain};
use upland_app::world::settings::Layer;
use upland_app::world::{Channel, Noise, Strokes};

use super::dab::Dab;
use super::{Brush, Effect, Filter, erosion, paint, sculpt};
use crate::{Document, Error};

/// Between dabs, as a share of the brush's size.
const SPACING: f64 = 0.1;

/// One drag of a brush.
///
/// Dabs lie at even distances along its path, so the result does not depend on how the path is cut into moves, or on
/// how often it is [shown](Self::show).
#[derive(Debug)]
pub struct Stroke {
    effect: Effect,
    brush: Brush,
    /// The refined survey.
    survey: Terrain,
    layers: Vec<String>,
    noise: Noise,
    before: Strokes,
    strokes: Strokes,
    /// Where it began, and the height there.
    start: Option<([f64; 2], f32)>,
    /// Where the brush is, unless it has been lifted.
    position: Option<[f64; 2]>,
    /// Metres along the path to the next dab.
    gap: f64,
    /// What has changed since it was last shown.
    unshown: Vec<Area>,
    /// What a ramp or a stamp covers. They are laid afresh when the brush has moved.
    covered: Option<Area>,
    has_moved: bool,
}

impl Stroke {
    /// One that has yet to touch the ground.
    pub fn new(document: &Document, effect: Effect, brush: Brush) -> Self {
        let world = document.world();
        Self {
            effect,
            brush: brush.limited(world.terrain().layout()),
            survey: world.bare_terrain().unshaped(),
            layers: document.settings().terrain.layers.iter().map(Layer::name).collect(),
            noise: Noise::new(document.settings().seed).variant(2000),
            before: world.strokes(),
            strokes: world.strokes(),
            start: None,
            position: None,
            gap: 0.0,
            unshown: Vec::new(),
            covered: None,
            has_moved: false,
        }
    }

    /// Puts the brush down at `[x, z]`, or drags it there in a straight line. It may leave the map, by up to its own
    /// size. A point that is not finite is passed over.
    pub fn move_to(&mut self, to: [f64; 2]) -> Result<(), Error> {
        if !to.iter().all(|at| at.is_finite()) {
            return Ok(());
        }
        let limits = self.survey.layout().area().grown(self.brush.size);
        let to = [0, 1].map(|axis| to[axis].clamp(limits.min[axis], limits.max[axis]));
        if self.start.is_none() {
            self.start = Some((to, self.height_before(to)?));
        }
        self.has_moved = true;
        let Some(from) = self.position.replace(to).map(Vector2::from) else {
            self.gap = self.brush.size * SPACING;
            return self.dab(to);
        };
        let way = Vector2::from(to) - from;
        // The margin keeps a dab that falls on the end of a move from being put off by rounding.
        while self.gap <= way.norm() + 1e-9 {
            self.dab((from + way * (self.gap / way.norm().max(1e-9))).into())?;
            self.gap += self.brush.size * SPACING;
        }
        self.gap -= way.norm();
        Ok(())
    }

    /// One more dab where the brush is, as when it is held still.
    pub fn dwell(&mut self) -> Result<(), Error> {
        self.position.map_or(Ok(()), |position| self.dab(position))
    }

    /// Lifts the brush, so that the next move puts it down afresh.
    pub fn lift(&mut self) {
        if !self.is_laid_afresh() {
            self.position = None;
        }
    }

    /// Puts what it has done so far into the document's open step. Returns whether there was anything new.
    pub fn show(&mut self, document: &mut Document) -> Result<bool, Error> {
        if std::mem::take(&mut self.has_moved) && self.is_laid_afresh() {
            self.lay_afresh()?;
        }
        let changed = std::mem::take(&mut self.unshown);
        if !changed.is_empty() {
            document.set_strokes(self.strokes.clone(), &changed)?;
        }
        Ok(!changed.is_empty())
    }

    /// Shows it, and commits it as one step.
    ///
    /// # Errors
    ///
    /// Those of [`Document::set_strokes`] and [`Document::commit`]. The whole stroke is then taken back.
    pub fn finish(mut self, document: &mut Document) -> Result<(), Error> {
        match self.show(document) {
            Ok(_) => document.commit(self.effect.label()),
            Err(error) => document.cancel().and(Err(error)),
        }
    }

    fn is_laid_afresh(&self) -> bool {
        matches!(self.effect, Effect::Ramp | Effect::Stamp { .. })
    }

    fn height_before(&self, [x, z]: [f64; 2]) -> Result<f32, Error> {
        let [x, z] = self.survey.layout().clamp(x, z);
        let dab = Dab::new(&self.survey, &self.before, Area::around(x, z, 0.0), Filter::default(), |_| 0.0)?;
        let nearness = |at: usize| {
            let position = dab.position(at);
            (0..2).map(|axis| 1.0 - (position[axis] - [x, z][axis]).abs() / dab.cell[axis]).product::<f64>()
        };
        Ok((0..dab.heights.len()).map(|at| nearness(at) * f64::from(dab.heights[at])).sum::<f64>() as f32)
    }

    fn dab(&mut self, [x, z]: [f64; 2]) -> Result<(), Error> {
        let brush = self.brush;
        let area = Area::around(x, z, brush.size / 2.0);
        if self.is_laid_afresh() || !area.touches(&self.survey.layout().area()) {
            return Ok(());
        }
        let cell = self.survey.layout().cell_size();
        let blur = brush.size * sculpt::BLUR_SHARE;
        let margin = self.survey.layout().spacing(0) + if matches!(self.effect, Effect::Smooth) { blur } else { 0.0 };
        let is_hole = matches!(self.effect, Effect::CutHole | Effect::FillHole);
        let weight = |[east, south]: [f64; 2]| match is_hole {
            // A hole belongs to the cell south-east of its sample.
            true => f32::from((east + cell[0] / 2.0 - x).hypot(south + cell[1] / 2.0 - z) < brush.size / 2.0),
            false => brush.weight_at(((east - x).powi(2) + (south - z).powi(2)).sqrt()),
        };
        let dab = Dab::new(&self.survey, &self.strokes, area.grown(margin), brush.filter, weight)?;
        let strokes = &mut self.strokes;
        let rate = brush.strength as f32;
        let rise = (brush.size * brush.strength * sculpt::RAISE_RATE) as f32;
        let mut set_foliage = |names: &[String], target: f32| {
            names.iter().for_each(|name| paint::blend(&dab, strokes, &Channel::Foliage(name.clone()), target, rate));
        };
        match &self.effect {
            Effect::Plant(names) => set_foliage(names, 1.0),
            Effect::Clear(names) => set_foliage(names, -1.0),
            Effect::EraseFoliage(names) => {
                set_foliage(names, 0.0);
                strokes.restore_plants(area, |at| weight(at) > 0.0);
            }
            Effect::Raise => sculpt::raise(&dab, strokes, rise),
            Effect::Lower => sculpt::raise(&dab, strokes, -rise),
            Effect::Smooth => sculpt::smooth(&dab, strokes, blur, rate),
            Effect::Flatten { height } => {
                let level = height.map(|height| height as f32).or(self.start.map(|(_, height)| height));
                dab.pull(strokes, rate, |at| level.unwrap_or(dab.heights[at]));
            }
            Effect::Noise { scale } => {
                sculpt::roughen(
                    &dab,
                    strokes,
                    self.noise,
                    *scale,
                    (scale * brush.strength * sculpt::RAISE_RATE) as f32,
                );
            }
            Effect::Terrace { step } => sculpt::terrace(&dab, strokes, step.max(0.01) as f32, rate / 2.0),
            Effect::Erode => erosion::erode(&dab, strokes, rate),
            Effect::Restore => dab.update(strokes, &Channel::Height, |_, lift, weight| {
                Some(lift * (1.0 - weight * rate)).filter(|lift| lift.abs() >= 0.001).unwrap_or(0.0)
            }),
            Effect::CutHole => paint::set_holes(&dab, strokes, true),
            Effect::FillHole => paint::set_holes(&dab, strokes, false),
            Effect::Paint(_) | Effect::ErasePaint => {
                for layer in &self.layers {
                    let is_painted = matches!(&self.effect, Effect::Paint(name) if name == layer);
                    paint::blend(&dab, strokes, &Channel::Layer(layer.clone()), is_painted.into(), rate);
                }
            }
            Effect::Ramp | Effect::Stamp { .. } => {}
        }
        self.unshown.push(area.grown(self.survey.layout().spacing(0)));
        Ok(())
    }

    fn lay_afresh(&mut self) -> Result<(), Error> {
        let (Some((from, start_height)), Some(to)) = (self.start, self.position) else { return Ok(()) };
        let brush = self.brush;
        let from = if matches!(self.effect, Effect::Ramp) { from } else { to };
        let area =
            Area { min: [0, 1].map(|axis| from[axis].min(to[axis])), max: [0, 1].map(|axis| from[axis].max(to[axis])) };
        let area = area.grown(brush.size / 2.0 + self.survey.layout().spacing(0));
        let weight = |point| brush.weight_at(sculpt::along_segment(point, from, to).1);
        let dab = Dab::new(&self.survey, &self.before, area, brush.filter, weight)?;
        let mut strokes = self.before.clone();
        if let Effect::Stamp { stamp, height, yaw } = &self.effect {
            let (sine, cosine) = yaw.to_radians().sin_cos();
            dab.update(&mut strokes, &Channel::Height, |at, lift, weight| {
                let [east, south] = [0, 1].map(|axis| (dab.position(at)[axis] - to[axis]) / brush.size);
                let uv = [0.5 + east * cosine - south * sine, 0.5 + east * sine + south * cosine];
                lift + stamp.at(uv) * *height as f32 * weight
            });
        } else if from != to {
            let rise = self.height_before(to)? - start_height;
            dab.pull(&mut strokes, 1.0, |at| {
                start_height + rise * sculpt::along_segment(dab.position(at), from, to).0 as f32
            });
        }
        self.strokes = strokes;
        self.unshown.extend(self.covered.replace(area).into_iter().chain([area]));
        Ok(())
    }
}
