//! Hands meshopt's and Draco's streams to their decoders, which trust the sizes that they are given.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use meshopt::{decode_filter_color, decode_filter_oct};

use super::json::Meshopt;
use crate::{Checked, MOST_BYTES, MOST_ITEMS};

/// One element of a buffer view, of so many words.
#[derive(Clone)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices<const WORDS: usize>(stream: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    Ok(meshopt::decode_vertex_buffer::<Element<WORDS>>(stream, count)?
        .into_iter()
        .flat_map(|element| element.0)
        .collect())
}

/// The bytes of a buffer view, from its `stream`.
pub(super) fn meshopt(view: &Meshopt, stream: &[u8]) -> Checked<Vec<u8>> {
    let Meshopt { count, byte_stride: stride, .. } = *view;
    macro_rules! by_stride {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => vertices::<$words>(stream, count),)*
                _ => return Err(format!("meshopt vertices must be a multiple of 4 bytes up to 128, not {stride}")),
            }
        };
    }
    let is_index = stride == 2 || stride == 4;
    let mut words = match view.mode.as_str() {
        "ATTRIBUTES" => {
            by_stride!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32)
        }
        "TRIANGLES" if is_index && count % 3 == 0 => meshopt::decode_index_buffer(stream, count),
        "INDICES" if is_index => meshopt::decode_index_sequence(stream, count),
        mode => return Err(format!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes")),
    }
    .map_err(|error| format!("its meshopt data is damaged: {error}"))?;
    match view.filter.as_deref() {
        None | Some("NONE") => {}
        Some("EXPONENTIAL") => meshopt::decode_filter_exp(words.as_chunks_mut::<1>().0),
        Some(filter @ ("OCTAHEDRAL" | "COLOR")) if stride == 4 => {
            let mut vectors: Vec<[i8; 4]> =
                words.iter().map(|word| word.to_le_bytes().map(|byte| byte as i8)).collect();
            if filter == "COLOR" {
                decode_filter_color(&mut vectors)
            } else {
                decode_filter_oct(&mut vectors)
            }
            return Ok(vectors.into_iter().flatten().map(|byte| byte as u8).collect());
        }
        Some(filter @ ("QUATERNION" | "OCTAHEDRAL" | "COLOR")) if stride == 8 => {
            let halves = |&[a, b]: &[u32; 2]| [a, a >> 16, b, b >> 16].map(|half| half as i16);
            let mut vectors: Vec<[i16; 4]> = words.as_chunks().0.iter().map(halves).collect();
            match filter {
                "QUATERNION" => meshopt::decode_filter_quat(&mut vectors),
                "COLOR" => decode_filter_color(&mut vectors),
                _ => decode_filter_oct(&mut vectors),
            }
            return Ok(vectors.into_iter().flatten().flat_map(i16::to_le_bytes).collect());
        }
        Some(filter) => return Err(format!("meshopt has no filter {filter:?} for elements of {stride} bytes")),
    }
    Ok(words.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(stride)).collect())
}

/// The mesh in a Draco stream.
pub(super) fn draco(stream: &[u8]) -> Checked<Mesh> {
    let most = MOST_ITEMS as u64;
    let limits =
        DecodeLimits::default().with_max_points(most).with_max_faces(most / 3).with_max_decoded_bytes(MOST_BYTES);
    let mut mesh = Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh);
    decoded.map_err(|error| format!("its Draco data is damaged: {error}"))?;
    crate::check_count("vertices", mesh.num_points(), MOST_ITEMS).map(|()| mesh)
}
