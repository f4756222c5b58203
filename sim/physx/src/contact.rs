use std::mem::MaybeUninit;

use glam::Vec3;
use physx_sys::*;

use crate::Contact;
use crate::convert::vec;

/// Shapes further apart than this, which did not push each other, are not in contact.
const TOUCH_M: f32 = 0.01;
/// Convex pairs have at most six points, and a pair with terrain this many.
pub(crate) const MOST_POINTS: usize = 64;

/// What a report comes to.
#[derive(Clone, Copy)]
pub(crate) enum Found {
    Contact(Contact),
    /// The tag of a sensor that was entered.
    Sensor(u64),
}

/// A step's contact reports, which PhysX keeps unchanged until `fetchResultsFinish`.
pub(crate) struct Reports<'a>(pub(crate) &'a [PxContactPairHeader]);

// SAFETY: the reports, and the shapes that they name, are only read.
unsafe impl Sync for Reports<'_> {}

impl Reports<'_> {
    pub(crate) fn read(&self, index: usize, found: &mut Vec<Found>) {
        let header = &self.0[index];
        if !header.flags.is_empty() {
            return;
        }
        for index in 0..header.nbPairs as usize {
            // SAFETY: the header has that many pairs.
            let pair = unsafe { &*header.pairs.add(index) };
            if !pair.flags.intersects(PxContactPairFlags::RemovedShape0 | PxContactPairFlags::RemovedShape1) {
                let mut buffer = [const { MaybeUninit::<PxContactPairPoint>::uninit() }; MOST_POINTS];
                // SAFETY: neither shape was removed, and PhysX fills as many points as it says.
                let (tags, points) = unsafe {
                    let count = PxContactPair_extractContacts(pair, buffer.as_mut_ptr().cast(), MOST_POINTS as u32);
                    let tags = pair.shapes.map(|shape| (*shape).userData.addr() as u64);
                    (tags, std::slice::from_raw_parts(buffer.as_ptr().cast(), count as usize))
                };
                if points.is_empty() {
                    // SAFETY: as above.
                    let senses = pair.shapes.map(|shape| unsafe { PxShape_getSimulationFilterData(shape) }.word2 != 0);
                    found.extend(tags.into_iter().zip(senses).filter(|part| part.1).map(|part| Found::Sensor(part.0)));
                }
                found.extend(merge(tags, points).map(Found::Contact));
            }
        }
    }
}

fn merge(tags: [u64; 2], points: &[PxContactPairPoint]) -> Option<Contact> {
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let (mut impulse_n_s, mut weights, mut offset, mut normal) = (0.0, 0.0, Vec3::ZERO, Vec3::ZERO);
    let first = vec(points.first()?.position);
    for point in points {
        let impulse = vec(point.impulse).dot(vec(point.normal));
        if impulse > 0.0 || point.separation < TOUCH_M {
            // Points that push nothing still count when none does.
            let weight = impulse.max(1e-9);
            impulse_n_s += impulse;
            weights += weight;
            offset += (vec(point.position) - first) * weight;
            normal += vec(point.normal) * weight;
            low = low.min(vec(point.position));
            high = high.max(vec(point.position));
        }
    }
    let normal = (normal / weights).try_normalize()?;
    let (tags, normal) = if tags[0] < tags[1] { (tags, normal) } else { ([tags[1], tags[0]], -normal) };
    let point = first + offset / weights;
    let depth_m = points.iter().fold(0.0_f32, |deepest, point| deepest.max(-point.separation));
    (point.is_finite() && impulse_n_s.is_finite()).then_some(Contact {
        tags,
        point,
        normal,
        impulse_n_s,
        depth_m,
        is_tie: false,
        low,
        high,
    })
}
