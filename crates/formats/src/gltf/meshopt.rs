//! Buffer views that are compressed with meshoptimizer's codecs, as gltfpack writes them.

use std::collections::HashMap;

use ::gltf::Document;
use bytemuck::Pod;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

use super::damaged;
use crate::Error;

pub(super) const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The codec spends at least 2 bits on each byte's column in a block of 256 vertices.
const MOST_EXPANSION: usize = 1024;

/// Bytes, in the whole file.
const MAX_DECODED: usize = 1 << 30;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether it only stands in for compressed data, for readers that cannot decode that. It often has no bytes at all.
pub(super) fn is_fallback(buffer: &::gltf::Buffer) -> bool {
    NAMES.iter().filter_map(|name| buffer.extension_value(name)).any(|extension| extension["fallback"] == true)
}

/// The bytes of each compressed view, by its number.
pub(super) fn decode_views(document: &Document, buffers: &[Vec<u8>]) -> Result<HashMap<usize, Vec<u8>>, Error> {
    let mut views = HashMap::new();
    let mut total: usize = 0;
    for view in document.views() {
        let Some(json) = NAMES.iter().find_map(|name| view.extension_value(name)) else { continue };
        let compressed = Compressed::deserialize(json).map_err(damaged)?;
        let broken = || damaged(format!("compressed buffer view {} cannot be decoded", view.index()));
        let source = compressed.source(buffers).ok_or_else(broken)?;
        total += compressed.count * compressed.byte_stride;
        if total > MAX_DECODED {
            return Err(Error::Unsupported {
                what: "a model that unpacks to over 1 GiB".into(),
                remedy: "simplify it",
            });
        }
        views.insert(view.index(), compressed.decode(source).ok_or_else(broken)?);
    }
    Ok(views)
}

impl Compressed {
    /// `None` unless its bytes are there, and could hold what it claims.
    fn source<'a>(&self, buffers: &'a [Vec<u8>]) -> Option<&'a [u8]> {
        let source = buffers.get(self.buffer)?.get(self.byte_offset..)?.get(..self.byte_length)?;
        (self.count.checked_mul(self.byte_stride)? / MOST_EXPANSION <= source.len()).then_some(source)
    }

    fn decode(&self, source: &[u8]) -> Option<Vec<u8>> {
        let Self { count, byte_stride: stride, .. } = *self;
        match self.mode {
            Mode::Attributes if stride.is_multiple_of(4) && (4..=256).contains(&stride) => {
                let mut bytes = vec![0; count * stride];
                vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, source).ok()?;
                self.unfiltered(bytes)
            }
            Mode::Triangles | Mode::Indices if stride == 2 || stride == 4 => {
                let mut indices = vec![0u32; count];
                match self.mode {
                    Mode::Indices => indexcodec::decode_index_sequence(&mut indices, source).ok()?,
                    _ if count.is_multiple_of(3) => indexcodec::decode_index_buffer(&mut indices, source).ok()?,
                    _ => return None,
                }
                Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
            }
            _ => None,
        }
    }

    fn unfiltered(&self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        Some(match (&self.filter, self.byte_stride) {
            (Filter::None, _) => bytes,
            (Filter::Octahedral, 4) => through(vertexfilter::decode_filter_oct8, bytes),
            (Filter::Octahedral, 8) => through(vertexfilter::decode_filter_oct16, bytes),
            (Filter::Quaternion, 8) => through(vertexfilter::decode_filter_quat, bytes),
            (Filter::Exponential, _) => through(vertexfilter::decode_filter_exp, bytes),
            (Filter::Color, 4) => through(vertexfilter::decode_filter_color8, bytes),
            (Filter::Color, 8) => through(vertexfilter::decode_filter_color16, bytes),
            _ => return None,
        })
    }
}

/// The copy gives the filter's numbers their alignment.
fn through<T: Pod>(filter: fn(&mut [T]), mut bytes: Vec<u8>) -> Vec<u8> {
    let mut numbers = vec![T::zeroed(); bytes.len() / size_of::<T>()];
    bytemuck::cast_slice_mut(&mut numbers).copy_from_slice(&bytes);
    filter(&mut numbers);
    bytes.copy_from_slice(bytemuck::cast_slice(&numbers));
    bytes
}
