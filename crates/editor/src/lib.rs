//! Upland's level editor: sculpt, paint, draw and place, with undo, recovery and play from here.
//!
//! An [`Editor`] is a [`Game`](upland_app::Game), so it can be a window's whole contents or a mode of your own game:
//!
//! ```no_run
//! use upland_app::prelude::*;
//! use upland_editor::{Document, Drafts, Editor};
//!
//! fn main() -> Outcome {
//!     let document = Document::open("my-level", &Overrides::default(), &Drafts::default())?;
//!     App::new(document.world().clone()).run(&mut Editor::new(document))
//! }
//! ```
//!
//! A [`Document`] and its tools need no window:
//!
//! ```
//! use upland_editor::{Brush, Drafts, Effect, Stroke, Preset};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut document = Drafts::in_folder(folder.path()).create(Preset::Flat { metres: 256 })?;
//! let mut stroke = Stroke::new(&document, Effect::Raise, Brush::default());
//! stroke.move_to([60.0, 100.0])?;
//! stroke.move_to([200.0, 120.0])?;
//! stroke.finish(&mut document)?;
//! assert!(document.world().terrain().height_at(130.0, 110.0)? > Some(1.0));
//!
//! document.undo()?;
//! assert_eq!(document.world().terrain().height_at(130.0, 110.0)?, Some(0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod brushes;
mod document;
mod editor;
mod error;
mod tools;
mod ui;
mod view;

pub use brushes::{Brush, Effect, Filter, Stamp, Stroke};
pub use document::{Document, Drafts, History, Preset};
pub use editor::Editor;
pub use error::Error;
