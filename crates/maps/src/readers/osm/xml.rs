//! OpenStreetMap's XML, as the website, JOSM, Osmium and Overpass write it.

use super::{Body, Item, Kind, Member, OsmFile, Visit};
use crate::readers::text::Text;
use crate::readers::xml::{self, Piece};
use crate::{Error, Format};

/// Tags, nodes or members of one element. OpenStreetMap allows 2,000 nodes and 32,000 members.
const MAX_PARTS: usize = 1 << 20;

pub(in crate::readers) struct Xml<'a>(pub(in crate::readers) Text<'a>);

#[derive(Default)]
struct Open {
    id: i64,
    place: Option<[f64; 2]>,
    tags: Vec<(String, String)>,
    nodes: Vec<i64>,
    members: Vec<Member>,
}

impl OsmFile for Xml<'_> {
    fn pass(&mut self, kinds: &[Kind], visit: Visit) -> Result<(), Error> {
        let kind = |name: &[u8]| match name {
            b"node" => Some(Kind::Node),
            b"way" => Some(Kind::Way),
            b"relation" => Some(Kind::Relation),
            _ => None,
        };
        let mut open: Option<Open> = None;
        xml::visit(&self.0, |piece| {
            match piece {
                Piece::Open(name, attributes) if kind(name).is_some_and(|kind| kinds.contains(&kind)) => {
                    let has = |name, value| attributes.text(name).is_some_and(|own| own == value);
                    let is_deleted = has("action", "delete") || has("visible", "false");
                    let element = Open { id: attributes.number("id")?, place: attributes.place()?, ..Open::default() };
                    open = (!is_deleted).then_some(element);
                }
                Piece::Open(name, attributes) => {
                    // Overpass's `out geom` writes the places of a way's nodes into the way.
                    if name == b"nd"
                        && kinds.contains(&Kind::Node)
                        && let (Some(place), Ok(id)) = (attributes.place()?, attributes.number("ref"))
                    {
                        visit(Item { id, tags: &[], body: Body::WayNode(place) })?;
                    }
                    let Some(open) = &mut open else { return Ok(()) };
                    let text = |name| attributes.text(name).unwrap_or_default();
                    match name {
                        b"tag" => open.tags.push((text("k").into(), text("v").into())),
                        b"nd" if open.members.is_empty() => open.nodes.push(attributes.number("ref")?),
                        b"member" if text("type") == "way" => {
                            open.members
                                .push(Member { way: attributes.number("ref")?, is_inner: text("role") == "inner" });
                        }
                        _ => {}
                    }
                    if open.tags.len() + open.nodes.len() + open.members.len() > MAX_PARTS {
                        return Err(Error::damaged(Format::OsmXml, "an element has over a million parts"));
                    }
                }
                Piece::Close(name) => {
                    let Some((kind, open)) = kind(name).and_then(|kind| Some((kind, open.take()?))) else {
                        return Ok(());
                    };
                    let body = match (kind, open.place) {
                        (Kind::Node, None) => return Ok(()),
                        (Kind::Node, Some(place)) => Body::Node(place),
                        (Kind::Way, _) => Body::Way(&open.nodes),
                        (Kind::Relation, _) => Body::Relation(&open.members),
                    };
                    let tags: Vec<(&str, &str)> = open.tags.iter().map(|(key, value)| (&**key, &**value)).collect();
                    visit(Item { id: open.id, tags: &tags, body })?;
                }
                // Overpass closes the file properly after a timeout, with this in a `remark`.
                Piece::Text(text) if text.trim_start().starts_with("runtime error") => {
                    return Err(Error::damaged(Format::OsmXml, text.trim()));
                }
                Piece::Text(_) => {}
            }
            Ok(())
        })
    }
}
