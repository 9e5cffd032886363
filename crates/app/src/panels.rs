//! Ready-made panels.

use std::time::Duration;

use upland_world::settings::{Look, Quality, TreeShape};

use crate::{Anchor, Error, Interface, Panel, Stage};

const NOTICE_TIME: Duration = Duration::from_secs(3);

impl Panel<'_> {
    /// The frame rate, what is being drawn, and where the camera is.
    pub fn statistics(&mut self, stage: &Stage) {
        let seconds = stage.frame_times.iter().sum::<f64>() / stage.frame_times.len().max(1) as f64;
        let (worst, at) = (stage.frame_times.iter().copied().fold(0.0, f64::max), stage.pose().position);
        self.table(&[
            ("Frame", &format!("{:.1} ms, at worst {:.0}", seconds * 1e3, worst * 1e3)),
            ("Triangles", &stage.report.triangles.to_string()),
            ("Draw calls", &stage.report.draw_calls.to_string()),
            ("Position", &format!("{:.1}, {:.1}, {:.1}", at.x, at.y, at.z)),
            ("Device", stage.studio.renderer.device()),
        ]);
    }

    /// Controls for the look, time of day, quality and trees.
    pub fn style_controls(&mut self, stage: &mut Stage) -> Result<(), Error> {
        let mut style = stage.studio.style();
        self.choice(
            "Look",
            &mut style.look,
            &[(Look::Classic, "Classic"), (Look::Plain, "Plain"), (Look::Rich, "Rich")],
        );
        if style.look == Look::Rich {
            self.slider("Hour", &mut style.hour, 0.0..=24.0);
            self.choice(
                "Quality",
                &mut style.quality,
                &[(Quality::Low, "Low"), (Quality::Medium, "Medium"), (Quality::High, "High")],
            );
        }
        self.choice(
            "Trees",
            &mut style.trees,
            &[(None, "As set"), (Some(TreeShape::Crossed), "Crossed"), (Some(TreeShape::Billboard), "Billboard")],
        );
        if style == stage.studio.style() { Ok(()) } else { stage.studio.set_style(style) }
    }
}

impl Interface<'_> {
    pub(crate) fn loading(&mut self) {
        let seconds = self.egui().input(|input| input.time);
        self.panel(Anchor::Middle, |panel| {
            panel.0.horizontal(|ui| {
                ui.spinner();
                ui.heading(format!("Reading the world: {seconds:.0} s"));
            });
        });
    }

    /// The engine's own line at the bottom: a mistake in the world's files, a notice, or a wait.
    pub(crate) fn status(&mut self, stage: &Stage, mistake: Option<&str>) {
        self.credits(stage.sim.world());
        let notice =
            stage.notice.as_ref().filter(|(_, since)| since.elapsed() < NOTICE_TIME).map(|(text, _)| text.as_str());
        let is_arriving = stage.frame_times.len() < 60 && !stage.report.is_complete;
        if let Some(mistake) = mistake {
            self.panel(Anchor::Bottom, |panel| {
                panel.heading("The world was not reloaded");
                panel.0.set_max_width(760.0);
                panel.0.add(egui::Label::new(egui::RichText::new(mistake).monospace()).wrap());
            });
        } else if let Some(text) = notice.or((stage.is_waiting || is_arriving).then_some("Loading the ground")) {
            self.panel(Anchor::Bottom, |panel| panel.text(text));
        }
    }
}
