//! A text file that may be gzipped, and can be read again and again.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use upland_formats::{Source, decode_text};

use crate::{Error, Format};

/// Bytes from which the format is told.
const HEAD: u64 = 8192;

/// Bytes of a file in UTF-16, which is held whole.
const MAX_WIDE: u64 = 256 << 20;

const GZIP: [u8; 2] = [0x1f, 0x8b];
const BYTE_ORDER_MARK: [u8; 3] = [0xef, 0xbb, 0xbf];

pub(super) struct Text<'a> {
    source: &'a Source<'a>,
    pub(super) format: Format,
    /// The file in UTF-8, if it is stored in UTF-16.
    decoded: Option<String>,
}

fn unpacked<'a>(source: &'a Source) -> Box<dyn BufRead + 'a> {
    match source.read_range(0, 2).is_ok_and(|start| start == GZIP) {
        true => Box::new(BufReader::with_capacity(1 << 16, MultiGzDecoder::new(source.stream()))),
        false => Box::new(source.stream()),
    }
}

fn head_bytes(source: &Source) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Damage shows when the whole is read.
    _ = unpacked(source).take(HEAD).read_to_end(&mut bytes);
    bytes
}

impl<'a> Text<'a> {
    pub(super) fn head(source: &Source) -> String {
        decode_text(&head_bytes(source)).into_owned()
    }

    pub(super) fn new(source: &'a Source<'a>, format: Format) -> Result<Self, Error> {
        let mut decoded = None;
        if head_bytes(source).iter().take(4).any(|&byte| byte == 0) {
            let mut bytes = Vec::new();
            unpacked(source)
                .take(MAX_WIDE + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| Error::damaged(format, error))?;
            if bytes.len() as u64 > MAX_WIDE {
                return Err(Error::Unsupported { what: "UTF-16 of over 256 MiB".into(), remedy: "save it as UTF-8" });
            }
            decoded = Some(decode_text(&bytes).into_owned());
        }
        Ok(Self { source, format, decoded })
    }

    pub(super) fn reader(&self) -> Box<dyn BufRead + '_> {
        let mut reader = match &self.decoded {
            Some(text) => Box::new(text.as_bytes()),
            None => unpacked(self.source),
        };
        if reader.fill_buf().is_ok_and(|start| start.starts_with(&BYTE_ORDER_MARK)) {
            reader.consume(BYTE_ORDER_MARK.len());
        }
        reader
    }
}
