//! Takes numbers out of a model's buffers. A buffer is read, and a view decoded, only once something needs it.

use std::cell::{Cell, OnceCell};

use base64::Engine;

use super::json::{Draco, Place, Root};
use super::{compressed, find};
use crate::model::quoted;
use crate::{Buffers, Checked, MOST_BYTES, MOST_ITEMS, check_count};

const FLOAT: u32 = 5126;

pub(super) struct Data<'a> {
    root: &'a Root,
    /// The first buffer of a `.glb`.
    blob: &'a [u8],
    read: Buffers<'a>,
    buffers: Vec<OnceCell<Checked<Vec<u8>>>>,
    decoded_views: Vec<OnceCell<Checked<Vec<u8>>>>,
    /// How many more bytes those may take.
    room: Cell<u64>,
    /// How many elements have been read. Accessors may share their bytes, or have none, so a small file can ask for
    /// many.
    elements: Cell<usize>,
}

/// A kind of number: its bytes, what the largest stands for when it is normalised, and how to read one.
type Component = (usize, f64, fn(&[u8]) -> f64);

fn component(code: u32) -> Checked<Component> {
    Ok(match code {
        5120 => (1, 127.0, |bytes| (bytes[0] as i8).into()),
        5121 => (1, 255.0, |bytes| bytes[0].into()),
        5122 => (2, 32_767.0, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into()),
        5123 => (2, 65_535.0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into()),
        5125 => (4, u32::MAX.into(), |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()),
        FLOAT => (4, 1.0, |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()),
        _ => return Err(format!("{code} is not a component type")),
    })
}

fn range(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}

impl<'a> Data<'a> {
    pub(super) fn new(root: &'a Root, blob: &'a [u8], read: Buffers<'a>) -> Self {
        let (buffers, decoded_views) =
            (vec![OnceCell::new(); root.buffers.len()], vec![OnceCell::new(); root.buffer_views.len()]);
        Self { root, blob, read, buffers, decoded_views, room: MOST_BYTES.into(), elements: 0.into() }
    }

    fn take_room(&self, bytes: usize) -> Checked<()> {
        let left = self.room.get().checked_sub(bytes as u64);
        left.map(|left| self.room.set(left))
            .ok_or_else(|| format!("its buffers are past the limit of {} MiB", MOST_BYTES >> 20))
    }

    fn count(&self, elements: usize) -> Checked<()> {
        self.elements.set(self.elements.get().saturating_add(elements));
        check_count("vertices and indices", self.elements.get(), MOST_ITEMS)
    }

    /// The bytes that a URI holds, or those of the file that it names. It is the URI of a `what`.
    pub(super) fn fetch(&self, uri: &str, what: &str) -> Checked<Vec<u8>> {
        if let Some(rest) = uri.strip_prefix("data:") {
            let (_, text) = rest.split_once(";base64,").ok_or_else(|| format!("a {what}'s data is not base64"))?;
            let decoded = base64::engine::general_purpose::STANDARD.decode(text);
            return decoded.map_err(|error| format!("a {what}'s base64 is damaged: {error}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let bytes =
            (self.read)(&name, self.room.get()).map_err(|cause| format!("the {what} {} {cause}", quoted(&name)))?;
        self.take_room(bytes.len()).map(|()| bytes)
    }

    /// A copy of the bytes of a buffer view.
    pub(super) fn copy(&self, view: usize) -> Checked<Vec<u8>> {
        let bytes = self.view(view)?;
        self.take_room(bytes.len()).map(|()| bytes.to_owned())
    }

    fn buffer(&self, index: usize) -> Checked<&[u8]> {
        let Some(uri) = &find(&self.root.buffers, index, "buffer")?.uri else {
            return Ok(if index == 0 { self.blob } else { &[] });
        };
        self.buffers[index].get_or_init(|| self.fetch(uri, "buffer")).as_deref().map_err(String::clone)
    }

    fn view(&self, index: usize) -> Checked<&[u8]> {
        let (view, short) = (find(&self.root.buffer_views, index, "buffer view")?, || {
            format!("buffer view {index} runs past the end of its buffer")
        });
        let Some(packed) = &view.extensions.meshopt else {
            return range(self.buffer(view.buffer)?, view.byte_offset, view.byte_length).ok_or_else(short);
        };
        let decode = || {
            self.take_room(packed.count.saturating_mul(packed.byte_stride))?;
            let stream =
                range(self.buffer(packed.buffer)?, packed.byte_offset, packed.byte_length).ok_or_else(short)?;
            compressed::meshopt(packed, stream)
        };
        self.decoded_views[index].get_or_init(decode).as_deref().map_err(String::clone)
    }

    /// Reads `count` elements of `N` numbers of a `kind`. Without a buffer view they are zeros.
    fn run<const N: usize>(&self, place: &Place, kind: u32, count: usize) -> Checked<Vec<[f64; N]>> {
        let (size, _, read) = component(kind)?;
        let Some(view) = place.buffer_view.filter(|_| count > 0) else { return Ok(vec![[0.0; N]; count]) };
        let (bytes, stride) = (self.view(view)?, self.root.buffer_views[view].byte_stride.max(N * size));
        let needed = (count - 1).checked_mul(stride).and_then(|gaps| gaps.checked_add(N * size));
        let bytes = needed.and_then(|needed| range(bytes, place.byte_offset, needed));
        let bytes = bytes.ok_or_else(|| format!("its numbers run past the end of buffer view {view}"))?;
        Ok(bytes.chunks(stride).map(|element| std::array::from_fn(|part| read(&element[part * size..]))).collect())
    }

    /// An accessor's elements, as they are stored. They count toward the limit.
    fn elements<const N: usize>(&self, index: usize) -> Checked<Vec<[f64; N]>> {
        self.count(find(&self.root.accessors, index, "accessor")?.count)?;
        self.uncounted(index)
    }

    fn uncounted<const N: usize>(&self, index: usize) -> Checked<Vec<[f64; N]>> {
        let accessor = find(&self.root.accessors, index, "accessor")?;
        if accessor.shape != ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] {
            return Err(format!(
                "accessor {index} must have {N} numbers in each element, and is a {:?}",
                accessor.shape
            ));
        }
        let kind = accessor.place.component_type;
        let mut elements = self.run(&accessor.place, kind, accessor.count)?;
        if let Some(sparse) = &accessor.sparse {
            check_count(&format!("replaced elements of accessor {index}"), sparse.count, accessor.count)?;
            let places = self.run::<1>(&sparse.indices, sparse.indices.component_type, sparse.count)?;
            for ([place], value) in places.into_iter().zip(self.run(&sparse.values, kind, sparse.count)?) {
                *elements
                    .get_mut(place as usize)
                    .ok_or_else(|| format!("accessor {index} has no element {place}"))? = value;
            }
        }
        Ok(elements)
    }

    /// What turns the stored numbers of an accessor into those that they stand for.
    fn normaliser(&self, index: usize) -> Checked<impl Fn(f64) -> f32> {
        let accessor = find(&self.root.accessors, index, "accessor")?;
        let (kind, normalized) = (accessor.place.component_type, accessor.normalized);
        let largest = component(kind)?.1;
        Ok(move |value: f64| if normalized && kind != FLOAT { (value / largest).max(-1.0) } else { value } as f32)
    }

    pub(super) fn floats<const N: usize>(&self, index: usize) -> Checked<Vec<[f32; N]>> {
        let normalise = self.normaliser(index)?;
        Ok(self.elements(index)?.into_iter().map(|element| element.map(&normalise)).collect())
    }

    pub(super) fn indices(&self, index: usize) -> Checked<Vec<u32>> {
        Ok(self.elements(index)?.into_iter().map(|[index]| index as u32).collect())
    }

    /// An attribute of so many vertices, which were counted with their positions.
    pub(super) fn attribute<const N: usize>(&self, index: usize, vertices: usize) -> Checked<Vec<[f32; N]>> {
        let (count, normalise) = (find(&self.root.accessors, index, "accessor")?.count, self.normaliser(index)?);
        if count != vertices {
            return Err(format!("accessor {index} has {count} elements for {vertices} vertices"));
        }
        Ok(self.uncounted(index)?.into_iter().map(|element| element.map(&normalise)).collect())
    }

    /// A compressed primitive.
    pub(super) fn draco(&self, draco: &Draco) -> Checked<draco_core::Mesh> {
        self.count(0)?;
        let mesh = compressed::draco(self.view(draco.buffer_view)?)?;
        self.count(mesh.num_points() + 3 * mesh.faces().len()).map(|()| mesh)
    }

    /// The attribute of a compressed primitive that has an `id`, and that the accessor `index` describes.
    pub(super) fn unpacked<const N: usize>(
        &self,
        mesh: &draco_core::Mesh,
        id: Option<usize>,
        index: usize,
    ) -> Checked<Vec<[f32; N]>> {
        let attribute = id.and_then(|id| mesh.attribute_by_unique_id(id as u32));
        let attribute = attribute.ok_or_else(|| format!("its Draco data has nothing for accessor {index}"))?;
        let (values, normalise) = (attribute.read_f32s(mesh.num_points(), N), self.normaliser(index)?);
        Ok(values.as_chunks::<N>().0.iter().map(|element| element.map(|part| normalise(part.into()))).collect())
    }
}
