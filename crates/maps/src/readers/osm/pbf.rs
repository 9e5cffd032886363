//! OpenStreetMap's PBF format: compressed blocks of protocol buffers.
//!
//! Field numbers are those of `fileformat.proto` and `osmformat.proto`.

use std::borrow::Cow;
use std::io::Read;

use quick_protobuf::BytesReader;
use rayon::prelude::*;
use upland_formats::Source;

use super::{Body, Item, Kind, Member, OsmFile, Visit};
use crate::{Error, Format};

/// The format's own limits, in bytes.
const MAX_HEADER: u64 = 64 << 10;
const MAX_BLOCK: u64 = 32 << 20;

/// Blocks that are inflated at once.
const BATCH: usize = 4;

const KNOWN_FEATURES: [&[u8]; 2] = [b"OsmSchema-V0.6", b"DenseNodes"];

fn damaged(cause: impl ToString) -> Error {
    Error::damaged(Format::OsmPbf, cause)
}

/// The fields of one message, which are numbers or strings of bytes.
struct Message<'a>(Vec<(u32, Field<'a>)>);

#[derive(Clone, Copy)]
enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl<'a> Message<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut reader = BytesReader::from_bytes(bytes);
        let mut fields = Vec::new();
        while !reader.is_eof() {
            let tag = reader.next_tag(bytes).map_err(damaged)?;
            match tag & 7 {
                0 => fields.push((tag >> 3, Field::Number(reader.read_varint64(bytes).map_err(damaged)?))),
                2 => fields.push((tag >> 3, Field::Bytes(reader.read_bytes(bytes).map_err(damaged)?))),
                _ => reader.read_unknown(bytes, tag).map_err(damaged)?,
            }
        }
        Ok(Self(fields))
    }

    fn fields(&self, number: u32) -> impl Iterator<Item = Field<'a>> {
        self.0.iter().filter(move |(own, _)| *own == number).map(|(_, field)| *field)
    }

    fn all_bytes(&self, number: u32) -> impl Iterator<Item = &'a [u8]> {
        self.fields(number).filter_map(|field| if let Field::Bytes(bytes) = field { Some(bytes) } else { None })
    }

    fn bytes(&self, number: u32) -> Option<&'a [u8]> {
        self.all_bytes(number).next()
    }

    fn number(&self, number: u32) -> Option<u64> {
        self.fields(number).find_map(|field| if let Field::Number(value) = field { Some(value) } else { None })
    }

    /// A repeated number, packed or not.
    fn numbers(&self, number: u32) -> Result<Vec<u64>, Error> {
        let mut values = Vec::new();
        for field in self.fields(number) {
            match field {
                Field::Number(value) => values.push(value),
                Field::Bytes(bytes) => {
                    let mut reader = BytesReader::from_bytes(bytes);
                    while !reader.is_eof() {
                        values.push(reader.read_varint64(bytes).map_err(damaged)?);
                    }
                }
            }
        }
        Ok(values)
    }

    /// A repeated signed number, each stored as its difference from the last.
    fn sums(&self, number: u32) -> Result<Vec<i64>, Error> {
        let add = |sum: &mut i64, value: u64| {
            *sum = sum.wrapping_add(signed(value));
            Some(*sum)
        };
        Ok(self.numbers(number)?.into_iter().scan(0, add).collect())
    }
}

fn signed(zigzag: u64) -> i64 {
    (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
}

struct Blob {
    position: u64,
    length: u64,
    /// The kinds of item in it, once it has been read.
    kinds: Option<Vec<Kind>>,
}

impl Blob {
    fn inflate(&self, source: &Source) -> Result<Vec<u8>, Error> {
        let bytes = source.read_range(self.position, self.length).map_err(damaged)?;
        let blob = Message::parse(&bytes)?;
        if let Some(raw) = blob.bytes(1) {
            return Ok(raw.into());
        }
        let Some(compressed) = blob.bytes(3) else {
            let what = "a PBF file that is not compressed with zlib".into();
            return Err(Error::Unsupported { what, remedy: "write it again with `osmium cat`" });
        };
        let mut block = Vec::new();
        flate2::bufread::ZlibDecoder::new(compressed).take(MAX_BLOCK).read_to_end(&mut block).map_err(damaged)?;
        if blob.number(2).is_some_and(|size| size != block.len() as u64) || block.len() as u64 == MAX_BLOCK {
            return Err(damaged("a block has the wrong size"));
        }
        Ok(block)
    }
}

pub(in crate::readers) struct Pbf<'a> {
    source: &'a Source<'a>,
    blobs: Vec<Blob>,
}

impl<'a> Pbf<'a> {
    /// Lists its blocks, and so finds at once if it was cut short.
    pub(in crate::readers) fn open(source: &'a Source<'a>) -> Result<Self, Error> {
        let cut_short = |_| damaged("it ends within a block");
        let mut blobs = Vec::new();
        let mut position = 0;
        while position < source.length() {
            let length = source
                .read_range(position, 4)
                .map_err(cut_short)?
                .iter()
                .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
            if length > MAX_HEADER {
                return Err(damaged("a block's header is too long"));
            }
            let bytes = source.read_range(position + 4, length).map_err(cut_short)?;
            let header = Message::parse(&bytes)?;
            let size =
                header.number(3).filter(|&size| size <= MAX_BLOCK).ok_or_else(|| damaged("a block has no size"))?;
            let blob = Blob { position: position + 4 + length, length: size, kinds: None };
            position = blob.position + blob.length;
            if position > source.length() {
                return Err(damaged("it ends within a block"));
            }
            match header.bytes(1) {
                Some(b"OSMHeader") => require_known_features(&blob.inflate(source)?)?,
                Some(b"OSMData") => blobs.push(blob),
                _ => return Err(damaged("a block is of no known kind")),
            }
        }
        Ok(Self { source, blobs })
    }
}

fn require_known_features(header: &[u8]) -> Result<(), Error> {
    match Message::parse(header)?.all_bytes(4).find(|feature| !KNOWN_FEATURES.contains(feature)) {
        Some(feature) => Err(Error::Unsupported {
            what: format!("a PBF file that needs {:?}", String::from_utf8_lossy(&feature[..feature.len().min(80)])),
            remedy: "use an ordinary extract, with no history",
        }),
        None => Ok(()),
    }
}

impl OsmFile for Pbf<'_> {
    fn pass(&mut self, kinds: &[Kind], visit: Visit) -> Result<(), Error> {
        let may_have_any =
            |blob: &&mut Blob| blob.kinds.as_ref().is_none_or(|own| own.iter().any(|kind| kinds.contains(kind)));
        let mut blobs: Vec<&mut Blob> = self.blobs.iter_mut().filter(may_have_any).collect();
        for batch in blobs.chunks_mut(BATCH) {
            let blocks: Vec<_> = batch.par_iter().map(|blob| blob.inflate(self.source)).collect();
            for (blob, bytes) in batch.iter_mut().zip(blocks) {
                let found = blob.kinds.get_or_insert_default();
                Block::visit(&bytes?, &mut |item| {
                    if !found.contains(&item.body.kind()) {
                        found.push(item.body.kind());
                    }
                    visit(item)
                })?;
            }
        }
        Ok(())
    }
}

struct Block<'a> {
    strings: Vec<Cow<'a, str>>,
    /// Nanodegrees: of a step, and at `[0, 0]`.
    granularity: f64,
    offset: [f64; 2],
}

impl Block<'_> {
    fn visit(bytes: &[u8], visit: Visit) -> Result<(), Error> {
        let message = Message::parse(bytes)?;
        let block = Block {
            strings: Message::parse(message.bytes(1).unwrap_or_default())?
                .all_bytes(1)
                .map(String::from_utf8_lossy)
                .collect(),
            granularity: message.number(17).unwrap_or(100) as f64,
            offset: [20, 19].map(|field| message.number(field).unwrap_or(0) as i64 as f64),
        };
        for group in message.all_bytes(2) {
            for (number, field) in Message::parse(group)?.0 {
                let Field::Bytes(bytes) = field else { continue };
                let item = Message::parse(bytes)?;
                match number {
                    1 => block.node(&item, visit)?,
                    2 => block.dense_nodes(&item, visit)?,
                    3 => block.way(&item, visit)?,
                    4 => block.relation(&item, visit)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn string(&self, index: u64) -> Result<&str, Error> {
        self.strings
            .get(index as usize)
            .map(|text| &**text)
            .ok_or_else(|| damaged("a tag names a text that is not there"))
    }

    fn tags(&self, item: &Message) -> Result<Vec<(&str, &str)>, Error> {
        let pairs = item.numbers(2)?.into_iter().zip(item.numbers(3)?);
        pairs.map(|(key, value)| Ok((self.string(key)?, self.string(value)?))).collect()
    }

    fn place(&self, steps: [i64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (self.offset[axis] + self.granularity * steps[axis] as f64) / 1e9)
    }

    fn node(&self, node: &Message, visit: Visit) -> Result<(), Error> {
        let [id, latitude, longitude] = [1, 8, 9].map(|field| signed(node.number(field).unwrap_or(0)));
        visit(Item { id, tags: &self.tags(node)?, body: Body::Node(self.place([longitude, latitude])) })
    }

    fn dense_nodes(&self, nodes: &Message, visit: Visit) -> Result<(), Error> {
        let [ids, latitudes, longitudes] = [nodes.sums(1)?, nodes.sums(8)?, nodes.sums(9)?];
        if latitudes.len() != ids.len() || longitudes.len() != ids.len() {
            return Err(damaged("some nodes have no place"));
        }
        // Each node's keys and values, and then a zero.
        let mut texts = nodes.numbers(10)?.into_iter();
        let mut tags = Vec::new();
        for (at, &id) in ids.iter().enumerate() {
            tags.clear();
            while let Some(key) = texts.next().filter(|&key| key != 0) {
                tags.push((self.string(key)?, self.string(texts.next().unwrap_or(0))?));
            }
            visit(Item { id, tags: &tags, body: Body::Node(self.place([longitudes[at], latitudes[at]])) })?;
        }
        Ok(())
    }

    fn way(&self, way: &Message, visit: Visit) -> Result<(), Error> {
        let nodes = way.sums(8)?;
        for ((&id, latitude), longitude) in nodes.iter().zip(way.sums(9)?).zip(way.sums(10)?) {
            visit(Item { id, tags: &[], body: Body::WayNode(self.place([longitude, latitude])) })?;
        }
        visit(Item { id: way.number(1).unwrap_or(0) as i64, tags: &self.tags(way)?, body: Body::Way(&nodes) })
    }

    fn relation(&self, relation: &Message, visit: Visit) -> Result<(), Error> {
        /// A member's type.
        const WAY: u64 = 1;
        let mut members = Vec::new();
        for ((role, way), kind) in relation.numbers(8)?.into_iter().zip(relation.sums(9)?).zip(relation.numbers(10)?) {
            if kind == WAY {
                members.push(Member { way, is_inner: self.string(role)? == "inner" });
            }
        }
        let id = relation.number(1).unwrap_or(0) as i64;
        visit(Item { id, tags: &self.tags(relation)?, body: Body::Relation(&members) })
    }
}
