//! XML as a stream of tags and text.

use std::borrow::Cow;
use std::io::Read;
use std::str::FromStr;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use upland_formats::decode_text;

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
}

impl Attributes<'_> {
    pub(super) fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut all = self.tag.attributes();
        let Cow::Borrowed(bytes) =
            all.with_checks(false).map_while(Result::ok).find(|it| it.key.0 == name.as_bytes())?.value
        else {
            return None;
        };
        let text = decode_text(bytes);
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
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_EVENT);
        match reader.read_event_into(&mut buffer).map_err(|error| Error::damaged(format, error))? {
            Event::Start(_) if depth == MAX_DEPTH => return Err(Error::damaged(format, "its tags nest too deeply")),
            Event::Start(tag) => {
                depth += 1;
                visit(Piece::Open(tag.local_name().as_ref(), Attributes { tag: &tag, format }))?;
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Piece::Close(tag.local_name().as_ref()))?;
            }
            Event::Text(bytes) => visit(Piece::Text(&decode_text(&bytes)))?,
            Event::CData(bytes) => visit(Piece::Text(&decode_text(&bytes)))?,
            Event::GeneralRef(name) => {
                visit(Piece::Text(&unescape(&format!("&{};", decode_text(&name))).unwrap_or_default()))?;
            }
            Event::Eof if depth > 0 => return Err(Error::damaged(format, "it ends before its last tag")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
