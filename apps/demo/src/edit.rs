//! `upland edit`.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use upland_app::prelude::*;
use upland_editor::{Document, Drafts, Editor, Preset};

use crate::arguments::Edit;
use crate::game;
use crate::options::warn;

/// What is behind the offer of a new world.
const BACKDROP: Preset = Preset::Generated { metres: 1024, seed: 1 };

/// The editor, once the window's loader has opened its document.
struct Opened {
    handed_over: Arc<Mutex<Option<Editor>>>,
    editor: Option<Editor>,
}

pub(crate) fn run(edit: &Edit) -> Outcome {
    let overrides = edit.world.overrides();
    let path = edit.world.path.clone();
    let path = game::world_of(path.as_deref().unwrap_or(Path::new("."))).or(path);
    let opened = Arc::new(Mutex::new(None));
    let handed_over = Arc::clone(&opened);
    let open = move || -> Result<Editor, upland_editor::Error> {
        let drafts = Drafts::default();
        match &path {
            Some(path) => Ok(Editor::new(Document::open(path, &overrides, &drafts)?)),
            None => match drafts.recover() {
                Some(document) => Ok(Editor::new(document)),
                None => Ok(Editor::new(drafts.create(BACKDROP)?).offering_new_world()),
            },
        }
    };
    let app = App::loading(move || {
        let editor = open().map_err(std::io::Error::other)?;
        let world = editor.document().world().clone();
        warn(&world);
        *handed_over.lock().unwrap_or_else(PoisonError::into_inner) = Some(editor);
        Ok(world)
    });
    // Ctrl+C cannot ask, so unsaved work is left for the next start.
    let quit = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&quit);
    ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
    app.without_reloading().size(edit.size).quit_on(quit).run(&mut Opened { handed_over: opened, editor: None })
}

impl Logic for Opened {}

impl Game for Opened {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        self.editor = self.handed_over.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.editor.iter_mut().try_for_each(|editor| editor.set_up(stage))
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        self.editor.iter_mut().try_for_each(|editor| editor.frame(stage))
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        self.editor.iter_mut().try_for_each(|editor| editor.interface(ui, stage))
    }

    fn may_quit(&mut self, stage: &mut Stage) -> bool {
        self.editor.iter_mut().all(|editor| editor.may_quit(stage))
    }

    fn finish(&mut self, stage: &mut Stage) -> Outcome {
        self.editor.iter_mut().try_for_each(|editor| editor.finish(stage))
    }
}
