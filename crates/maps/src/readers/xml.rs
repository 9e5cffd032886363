//! XML as a stream of tags and text.

use std::borrow::Cow;
use std::io::Read;
use std::str::FromStr;

use encoding_rs::Encoding;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::text::Text;
use crate::{Error, Format};

/// Bytes in one tag, or in the text between two.
const MAX_EVENT: u64 = 16 << 20;
const MAX_DEPTH: usize = 64;

/// Names are without their namespace.
pub(super) enum Piece<'a> {
    Open(&'a [u8], Attributes<'a>),
    Close(&'a [u8]),
    Text(&'a str),
}

pub(super) struct Attributes<'a> {
    tag: &'a BytesStart<'a>,
    format: Format,
    encoding: &'static Encoding,
}

/// Editors save a file as UTF-8 and leave its declaration as it was, so that counts only for other bytes.
fn decode<'a>(bytes: &'a [u8], declared: &'static Encoding) -> Cow<'a, str> {
    std::str::from_utf8(bytes).map_or_else(|_| declared.decode_without_bom_handling(bytes).0, Cow::from)
}

impl Attributes<'_> {
    pub(super) fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut all = self.tag.attributes();
        let Cow::Borrowed(bytes) =
            all.with_checks(false).map_while(Result::ok).find(|it| it.key.0 == name.as_bytes())?.value
        else {
            return None;
        };
        let text = decode(bytes, self.encoding);
        Some(if text.contains('&') { unescape(&text).map_or(text.to_string(), Cow::into_owned).into() } else { text })
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Result<T, Error> {
        self.text(name).and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
            let tag = String::from_utf8_lossy(self.tag);
            Error::damaged(self.format, format!("<{tag}> has no number for `{name}`"))
        })
    }

    /// `[longitude, latitude]`, if it has either.
    pub(super) fn place(&self) -> Result<Option<[f64; 2]>, Error> {
        let has_place = self.text("lon").is_some() || self.text("lat").is_some();
        has_place.then(|| Ok([self.number("lon")?, self.number("lat")?])).transpose()
    }
}

/// Gives `visit` each piece in turn. A tag that closes itself is both opened and closed.
pub(super) fn visit(text: &Text, mut visit: impl FnMut(Piece) -> Result<(), Error>) -> Result<(), Error> {
    let format = text.format;
    let mut reader = quick_xml::Reader::from_reader(text.reader().take(MAX_EVENT));
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut encoding = encoding_rs::WINDOWS_1252;
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_EVENT);
        match reader.read_event_into(&mut buffer).map_err(|error| Error::damaged(format, error))? {
            Event::Start(_) if depth == MAX_DEPTH => return Err(Error::damaged(format, "its tags nest too deeply")),
            Event::Start(tag) => {
                depth += 1;
                visit(Piece::Open(tag.local_name().as_ref(), Attributes { tag: &tag, format, encoding }))?;
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Piece::Close(tag.local_name().as_ref()))?;
            }
            Event::Decl(declaration) => {
                let declared = declaration.encoding().and_then(|name| Encoding::for_label(&name.ok()?));
                let is_other = |declared: &&'static Encoding| declared.output_encoding() != encoding_rs::UTF_8;
                encoding = declared.filter(is_other).unwrap_or(encoding);
            }
            Event::Text(bytes) => visit(Piece::Text(&decode(&bytes, encoding)))?,
            Event::CData(bytes) => visit(Piece::Text(&decode(&bytes, encoding)))?,
            Event::GeneralRef(name) => {
                visit(Piece::Text(&unescape(&format!("&{};", decode(&name, encoding))).unwrap_or_default()))?;
            }
            Event::Eof if depth > 0 => return Err(Error::damaged(format, "it ends before its last tag")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
