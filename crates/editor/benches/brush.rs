//! The editor's frames while a 50 m brush is dragged, beside its frames at rest, in each world that is named.
//!
//! Frames are 1280 x 720 and end when the driver has. They leave out drawing the panels, which would add alike to both.

use std::time::Instant;

use upland_app::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2};
use upland_app::offscreen_renderer;
use upland_app::prelude::*;
use upland_editor::{Document, Drafts, Editor};

const SIZE: [u32; 2] = [1280, 720];
const FRAMES: u32 = 90;

struct Bench {
    editor: Editor,
    stage: Stage,
    context: egui::Context,
}

impl Bench {
    /// Returns its milliseconds.
    fn frame(&mut self, events: Vec<Event>) -> Outcome<f64> {
        let began = Instant::now();
        let screen = Rect::from_min_max(Pos2::ZERO, pos2(SIZE[0] as f32, SIZE[1] as f32));
        self.context.begin_pass(RawInput { events, screen_rect: Some(screen), ..RawInput::default() });
        self.editor.show(&self.context, &mut self.stage)?;
        let output = self.context.end_pass();
        self.context.tessellate(output.shapes, output.pixels_per_point);
        self.stage.draw()?;
        self.stage.studio.renderer.finish();
        Ok(began.elapsed().as_secs_f64() * 1e3)
    }

    fn settle(&mut self) -> Outcome {
        self.stage.wait_for_view();
        (0..40).try_for_each(|_| self.frame(Vec::new()).map(drop))
    }

    /// Moves the cursor across the middle of the window, 5 pixels a frame. Returns the median and the worst frame.
    fn sweep(&mut self, is_pressed: bool) -> Outcome<[f64; 2]> {
        let at = |frame: u32| pos2(380.0 + 5.0 * frame as f32, 400.0);
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.frame(vec![Event::PointerMoved(at(0)), button(at(0), is_pressed)])?;
        let mut times =
            (1..=FRAMES).map(|frame| self.frame(vec![Event::PointerMoved(at(frame))])).collect::<Outcome<Vec<_>>>()?;
        self.frame(vec![button(at(FRAMES), false)])?;
        times.sort_by(f64::total_cmp);
        Ok([times[times.len() / 2], times[times.len() - 1]])
    }

    /// Frames after the one that takes a click, until the ground under it is drawn higher.
    fn delay(&mut self) -> Outcome<u32> {
        let pos = pos2(640.0, 250.0);
        let depth = |stage: &Stage| Outcome::Ok(stage.studio.renderer.read_depth()?[250 * SIZE[0] as usize + 640]);
        let before = depth(&self.stage)?;
        let click = [true, false].map(|pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.frame(click.into())?;
        for frames in 0..100 {
            if depth(&self.stage)? < before - 0.3 {
                return Ok(frames);
            }
            self.frame(Vec::new())?;
        }
        Err("the ground never moved".into())
    }

    /// Milliseconds from F5 until the walker moves, and from Esc to the editor's first frame.
    fn play(&mut self) -> Outcome<[f64; 2]> {
        let began = Instant::now();
        self.frame(vec![Event::Key {
            key: Key::F5,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        }])?;
        while self.stage.sim.ticks() == 0 {
            self.stage.advance(&mut self.editor, 0.02)?;
            self.stage.draw()?;
            self.stage.studio.renderer.finish();
        }
        let there = began.elapsed().as_secs_f64() * 1e3;
        self.stage.press(Button::Escape, 1.0);
        self.stage.advance(&mut self.editor, 0.02)?;
        Ok([there, self.frame(Vec::new())?])
    }
}

fn main() -> Outcome {
    let drafts = tempfile::tempdir()?;
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let document = Document::open(&path, &Overrides::default(), &Drafts::in_folder(drafts.path()))?;
        let mut stage = Stage::new(offscreen_renderer()?, document.world().clone())?;
        stage.studio.renderer.resize(SIZE)?;
        let mut editor = Editor::new(document);
        editor.set_up(&mut stage)?;
        let mut bench = Bench { editor, stage, context: egui::Context::default() };
        bench.settle()?;
        let [rest, rest_worst] = bench.sweep(false)?;
        let [drag, drag_worst] = bench.sweep(true)?;
        bench.settle()?;
        let delay = bench.delay()?;
        let [there, back] = bench.play()?;
        println!("{path}");
        println!(
            "  at rest {rest:.1} ms, at worst {rest_worst:.0}; dragging {drag:.1} ms, at worst {drag_worst:.0}: {:.2} times",
            drag / rest
        );
        println!("  frames until a click shows: {delay}; into play {there:.0} ms, and back {back:.0} ms");
        while bench.editor.document().history().done() > 0 {
            let modifiers = Modifiers::COMMAND;
            bench.frame(vec![Event::Key {
                key: Key::Z,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            }])?;
        }
        bench.editor.finish(&mut bench.stage)?;
    }
    Ok(())
}
