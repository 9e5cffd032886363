//! A vehicle's dial.

use egui::{Align2, Color32, FontId, Sense, Stroke, Vec2, vec2};
use upland_physics::Vehicle;

use crate::Panel;
use crate::interface::{ACCENT, INK};

/// Points.
const RADIUS: f32 = 68.0;

/// The dial goes clockwise from this many radians past three o'clock, and round by so many.
const FROM: f32 = 2.45;
const SWEEP: f32 = 4.52;

/// Lights round it, and how many of the last are red.
const LIGHTS: u8 = 30;
const RED_LIGHTS: u8 = 4;

impl Panel<'_> {
    /// A dial with a vehicle's speed in km/h, its gear, and its engine's speed round the rim.
    pub fn speedometer(&mut self, vehicle: &Vehicle) {
        let (response, painter) = self.0.allocate_painter(vec2(2.0 * RADIUS, 1.8 * RADIUS), Sense::hover());
        let middle = response.rect.min + Vec2::splat(RADIUS);
        let revs = vehicle.settings().engine.as_ref().map_or(0.0, |engine| vehicle.rpm() / engine.max_rpm) as f32;
        for light in 0..LIGHTS {
            let share = (f32::from(light) + 0.5) / f32::from(LIGHTS);
            let color = if light >= LIGHTS - RED_LIGHTS { Color32::from_rgb(255, 72, 56) } else { ACCENT };
            let out = Vec2::angled(FROM + SWEEP * share);
            let stroke = Stroke::new(6.5, if share < revs { color } else { color.gamma_multiply(0.18) });
            painter.line_segment([middle + out * (RADIUS - 13.0), middle + out * (RADIUS - 1.0)], stroke);
        }
        let gear = if vehicle.gear() < 0 { "R".into() } else { vehicle.gear().to_string() };
        let speed = format!("{:.0}", vehicle.speed().abs() * 3.6);
        for (text, down, size, color) in
            [(speed, -10.0, 42.0, INK), ("km/h".into(), 16.0, 13.0, INK), (gear, 41.0, 26.0, ACCENT)]
        {
            painter.text(middle + vec2(0.0, down), Align2::CENTER_CENTER, text, FontId::proportional(size), color);
        }
    }
}
