//! Takes numbers out of a model's buffers.

use std::cell::Cell;
use std::path::Path;

use base64::Engine;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Root};

use super::find;
use crate::file;
use crate::limits::{self, Checked, MODEL_BYTES, require};

pub(super) struct Data<'a> {
    root: &'a Root,
    buffers: Vec<Vec<u8>>,
    /// How many elements have been read. Accessors may share their bytes, or have none, so a small file can ask for many.
    elements: Cell<usize>,
}

fn buffer(uri: &str, folder: Option<&Path>, room: u64) -> Checked<Vec<u8>> {
    if let Some(rest) = uri.strip_prefix("data:") {
        let (_, text) = rest.split_once(";base64,").ok_or("a buffer's data is not base64")?;
        let decoded = base64::engine::general_purpose::STANDARD.decode(text);
        return decoded.map_err(|error| format!("a buffer's base64 is damaged: {error}"));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let beside = folder.filter(|_| !name.contains(':') && !Path::new(&*name).has_root());
    let folder = beside.ok_or_else(|| format!("the buffer `{name}` is neither in the model nor a file beside it"))?;
    file::read_named(&folder.join(&*name), room).map_err(|cause| format!("the buffer `{name}` {cause}"))
}

/// An unsigned number of up to four bytes.
fn whole(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))
}

impl<'a> Data<'a> {
    pub(super) fn new(root: &'a Root, mut blob: Option<Vec<u8>>, folder: Option<&Path>) -> Checked<Self> {
        let (mut buffers, mut room) = (Vec::new(), MODEL_BYTES);
        for uri in root.buffers.iter().map(|buffer| buffer.uri.as_deref()) {
            let bytes = uri.map_or_else(|| Ok(blob.take().unwrap_or_default()), |uri| buffer(uri, folder, room))?;
            room = room.saturating_sub(bytes.len() as u64);
            buffers.push(bytes);
        }
        Ok(Self { root, buffers, elements: Cell::new(0) })
    }

    /// So many elements of `size` bytes, from `offset` into a view.
    fn run(&self, view: Index<View>, offset: u64, size: usize, count: u64) -> Checked<impl Iterator<Item = &[u8]>> {
        let own = find(&self.root.buffer_views, view, "buffer view")?;
        let stride = own.byte_stride.map_or(size, |stride| stride.0).max(size);
        let from = |bytes: &'_ [u8], offset: u64| usize::try_from(offset).ok().filter(|&offset| offset <= bytes.len());
        let within = || {
            let buffer = &self.buffers.get(own.buffer.value())?[..];
            let rest = &buffer[from(buffer, own.byte_offset.map_or(0, |offset| offset.0))?..];
            let bytes = &rest[..from(rest, own.byte_length.0)?];
            let bytes = &bytes[from(bytes, offset)?..];
            let needed = count
                .checked_sub(1)
                .map_or(Some(0), |gaps| gaps.checked_mul(stride as u64)?.checked_add(size as u64))?;
            Some(&bytes[..from(bytes, needed)?])
        };
        let bytes =
            within().ok_or_else(|| format!("its numbers run past the end of buffer view {view} or its buffer"))?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }

    /// An accessor's elements, each made by `read` from its `parts` numbers of one of these `kinds`.
    fn elements<T: Clone>(
        &self,
        index: Index<Accessor>,
        parts: usize,
        kinds: &[ComponentType],
        read: impl Fn(&[u8]) -> T,
    ) -> Checked<Vec<T>> {
        let accessor = find(&self.root.accessors, index, "accessor")?;
        let size = match (accessor.type_, accessor.component_type) {
            (Valid(shape), Valid(GenericComponentType(kind)))
                if shape.multiplicity() == parts && kinds.contains(&kind) =>
            {
                parts * kind.size()
            }
            _ => return Err(format!("accessor {index} must have {parts} of {kinds:?} in each element")),
        };
        let count = accessor.count.0;
        self.elements.set(self.elements.get().saturating_add(count.try_into().unwrap_or(usize::MAX)));
        limits::check_count("vertices and indices", self.elements.get(), limits::MESH_ITEMS)?;
        let mut elements = match accessor.buffer_view {
            Some(view) => self.run(view, accessor.byte_offset.map_or(0, |at| at.0), size, count)?.map(&read).collect(),
            None => vec![read(&vec![0; size]); count as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values) = (&sparse.indices, &sparse.values);
            let Valid(IndexComponentType(kind)) = places.component_type else {
                return Err(format!("accessor {index} has sparse indices of no known kind"));
            };
            require(sparse.count.0 <= count, || format!("accessor {index} replaces more elements than it has"))?;
            let places = self.run(places.buffer_view, places.byte_offset.0, kind.size(), sparse.count.0)?.map(whole);
            for (place, value) in
                places.zip(self.run(values.buffer_view, values.byte_offset.0, size, sparse.count.0)?)
            {
                *elements
                    .get_mut(place as usize)
                    .ok_or_else(|| format!("accessor {index} has no element {place}"))? = read(value);
            }
        }
        Ok(elements)
    }

    pub(super) fn floats<const N: usize>(&self, index: Index<Accessor>) -> Checked<Vec<[f32; N]>> {
        self.elements(index, N, &[ComponentType::F32], |bytes| {
            std::array::from_fn(|part| f32::from_bits(whole(&bytes[4 * part..][..4])))
        })
    }

    pub(super) fn indices(&self, index: Index<Accessor>) -> Checked<Vec<u32>> {
        self.elements(index, 1, &[ComponentType::U8, ComponentType::U16, ComponentType::U32], whole)
    }
}
