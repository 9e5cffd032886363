//! The sound files that a world names. It keeps them as bytes, for whoever has ears to decode.

use std::collections::BTreeSet;
use std::sync::Arc;

use upland_features::{Feature, Features};

use super::files::Files;
use crate::{Error, World};

impl World {
    /// The bytes of an Ogg Vorbis or WAV file that the settings or an [operation](Self::apply) has named.
    pub fn sound(&self, name: &str) -> Option<Arc<[u8]>> {
        self.0.files.used.get(name).cloned().or_else(|| self.0.document.later_files().used.get(name).cloned())
    }
}

impl Files {
    pub(crate) fn load_sound(&mut self, name: &str) -> Result<(), Error> {
        let bytes = self.bytes(name)?;
        // Tags may come first.
        let start = &bytes[..bytes.len().min(1 << 20)];
        if [b"WAVE", b"\x01vor"].iter().any(|mark| start.windows(4).any(|window| window == *mark)) {
            return Ok(());
        }
        self.used.remove(name);
        let value = "something else: convert it, as with `ffmpeg -i FILE -c:a libvorbis sound.ogg`".into();
        Err(Error::Setting { name: "a sound", expected: "Ogg Vorbis or WAV", value }.in_file(self.path(name)))
    }
}

/// The sound files that features name, each once.
pub(crate) fn sound_files(features: &Features) -> BTreeSet<&str> {
    features.iter().map(|(_, feature)| feature).filter_map(Feature::sound_file).collect()
}
