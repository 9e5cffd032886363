//! Choosing a file or a folder.

use std::path::{Path, PathBuf};

use egui::{Frame, ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icon;
use upland_app::Stage;

use super::bars::world_name;
use super::dialogs::answers;
use super::inspector::Subject;
use super::keys::FileKind;
use super::theme;
use super::widgets::{LINE_HEIGHT, heading, list_line, row};
use crate::document::drafts::name_of;
use crate::document::saving::{is_map, is_model, is_sound};
use crate::editor::{MAPS_FOLDER, Sequel};
use crate::tools::placing::{MODELS_FOLDER, SOUNDS_FOLDER};
use crate::{Document, Editor, Error};

/// What is done with the choice.
#[derive(Clone, Debug)]
pub(crate) enum Purpose {
    Open,
    SaveAs(Option<Sequel>),
    Stamp,
    Model,
    Map,
    Key { subject: Subject, key: &'static str, kind: FileKind },
}

#[derive(Debug)]
pub(crate) struct Browser {
    purpose: Purpose,
    folder: PathBuf,
    /// Folders first, each with whether it is one.
    entries: Vec<(String, bool)>,
    /// A name in the folder, or a whole path.
    name: String,
    failure: Option<String>,
    is_new: bool,
}

impl Browser {
    pub(crate) fn new(purpose: Purpose, document: &Document) -> Self {
        let heightmap = Path::new(&document.settings().terrain.heightmap);
        let folder = match (&purpose, document.is_draft()) {
            (_, true) if heightmap.is_absolute() => heightmap.with_file_name(""),
            (_, true) => std::env::current_dir().unwrap_or_default(),
            (Purpose::Open | Purpose::SaveAs(_), false) => document.folder().with_file_name(""),
            (_, false) => document.folder().into(),
        };
        let mut browser = Self {
            purpose,
            folder: PathBuf::new(),
            entries: Vec::new(),
            name: String::new(),
            failure: None,
            is_new: true,
        };
        browser.enter(folder);
        if matches!(browser.purpose, Purpose::SaveAs(_)) {
            let stem = world_name(document).to_lowercase();
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            browser.name = names.find(|name| !browser.folder.join(name).exists()).unwrap_or_default();
        }
        browser
    }

    fn enter(&mut self, folder: PathBuf) {
        let entries = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let (name, is_folder) = (entry.file_name().into_string().ok()?, entry.path().is_dir());
            let is_wanted = match self.purpose {
                Purpose::SaveAs(_) => false,
                Purpose::Model | Purpose::Key { kind: FileKind::Model, .. } => is_model(name.as_ref()),
                Purpose::Key { kind: FileKind::Sound, .. } => is_sound(name.as_ref()),
                Purpose::Map | Purpose::Key { kind: FileKind::Map, .. } => is_map(name.as_ref()),
                _ => !is_model(name.as_ref()),
            };
            (!name.starts_with('.') && (is_folder || is_wanted)).then_some((name, is_folder))
        });
        self.entries = entries.collect();
        self.entries.sort_by_cached_key(|(name, is_folder)| (!is_folder, name.to_lowercase()));
        self.folder = folder;
    }

    /// Returns whether it is done.
    pub(super) fn show(&mut self, editor: &mut Editor, ui: &mut Ui, stage: &mut Stage) -> bool {
        let is_saving = matches!(self.purpose, Purpose::SaveAs(_));
        let (title, verb) = match self.purpose {
            Purpose::Open => ("Open a world or a heightmap", "Open"),
            Purpose::SaveAs(_) => ("Save as a new folder", "Save"),
            Purpose::Stamp => ("A picture or a heightmap to stamp", "Choose"),
            Purpose::Model => ("A glTF or GLB model", "Choose"),
            Purpose::Map => ("An OpenStreetMap, GeoJSON or GPX file", "Choose"),
            Purpose::Key { .. } => ("Choose a file", "Choose"),
        };
        ui.set_width(540.0);
        ui.horizontal(|ui| heading(ui, icon::FOLDER_OPEN, title));
        ui.horizontal(|ui| {
            if ui.button(icon::ARROW_UP).on_hover_text("The folder above").clicked() {
                self.enter(self.folder.parent().unwrap_or(&self.folder).into());
            }
            if let (true, Some(home)) =
                (ui.button(icon::HOUSE).on_hover_text("Your home folder").clicked(), dirs::home_dir())
            {
                self.enter(home);
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let is_double_clicked = self.listing(ui, is_saving);
        row(ui, if is_saving { "New folder" } else { "Name" }, "A name, or a whole path.", |ui| {
            let mut field = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
            if std::mem::take(&mut self.is_new) || field.response.lost_focus() {
                field.response.request_focus();
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
                field.state.store(ui.ctx(), field.response.id);
            }
        });
        self.failure.iter().for_each(|failure| _ = ui.colored_label(theme::FAILURE, failure));

        let answer = answers(ui, &[verb, "Cancel"]);
        if answer != Some(verb) && !is_double_clicked {
            return answer.is_some();
        }
        let path = self.folder.join(self.name.trim());
        let takes_folders =
            matches!(self.purpose, Purpose::Open | Purpose::SaveAs(_) | Purpose::Key { kind: FileKind::Heightmap, .. });
        if path.is_dir() && !takes_folders {
            self.name.clear();
            self.enter(path);
            return false;
        }
        self.failure = self.choose(&path, editor, stage).err().map(|error| error.to_string());
        self.failure.is_none()
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui, is_saving: bool) -> bool {
        let mut clicked = None;
        Frame::new().fill(theme::WELL).corner_radius(4.0).inner_margin(4.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let height = (ui.ctx().content_rect().height() - 260.0).clamp(60.0, 260.0);
            let area = ScrollArea::vertical()
                .id_salt(&self.folder)
                .auto_shrink(false)
                .max_height(height)
                .min_scrolled_height(height);
            area.show_rows(ui, LINE_HEIGHT, self.entries.len(), |ui, shown| {
                for (name, is_folder) in &self.entries[shown] {
                    let icon = if *is_folder { icon::FOLDER } else { icon::FILE };
                    let response = list_line(ui, 0.0, icon, name, theme::TEXT, *name == self.name);
                    clicked = response
                        .clicked()
                        .then(|| (name.clone(), *is_folder, response.double_clicked()))
                        .or(clicked.take());
                }
            });
        });
        match clicked {
            Some((name, true, _)) => {
                self.enter(self.folder.join(name));
                self.name.retain(|_| is_saving);
                false
            }
            Some((name, false, is_double)) => {
                self.name = name;
                is_double
            }
            None => false,
        }
    }

    fn choose(&self, path: &Path, editor: &mut Editor, stage: &mut Stage) -> Result<(), Error> {
        match self.purpose.clone() {
            Purpose::Open => editor.leave(Sequel::Open(path.into()), stage),
            Purpose::SaveAs(sequel) => editor.save_as(path, sequel, stage)?,
            Purpose::Stamp => editor.add_stamp(path)?,
            Purpose::Model => editor.bench.add_model(path, None)?,
            Purpose::Map => editor.add_map(path)?,
            Purpose::Key { subject, key, kind } => {
                let document = editor.document();
                let name = match kind {
                    // It may be huge, and have other files beside it.
                    FileKind::Heightmap => name_of(path.strip_prefix(document.folder()).unwrap_or(path)),
                    FileKind::Picture => document.import(path, "textures")?,
                    FileKind::Model => document.import(path, MODELS_FOLDER)?,
                    FileKind::Sound => document.import(path, SOUNDS_FOLDER)?,
                    FileKind::Map => document.import(path, MAPS_FOLDER)?,
                    FileKind::Table => document.import(path, "tables")?,
                };
                editor.set_key(subject, key, name.into());
            }
        }
        editor.panels.library.forget_files();
        Ok(())
    }
}
