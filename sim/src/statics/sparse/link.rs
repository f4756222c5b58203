//! An elastic link between two nodes of six degrees of freedom. The stiffness matrix is the sum of these.

use glam::DVec3;

use super::wrench::{Six, SixBySix, motion_at, wrench_from};

/// The second node of a link to the ground.
pub(crate) const GROUND: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Link {
    pub(crate) nodes: [u32; 2],
    /// From each node to the point where the link acts.
    pub(crate) offsets: [DVec3; 2],
    /// The wrench on the first end for each motion of the second against it.
    pub(crate) stiffness: SixBySix,
    /// The caller's own index for it, if it has one.
    pub(crate) tag: Option<u32>,
}

impl Link {
    pub(crate) fn new(tag: Option<u32>, flexibility: SixBySix) -> Self {
        Self { nodes: [GROUND; 2], offsets: [DVec3::ZERO; 2], stiffness: flexibility, tag }
    }

    /// The wrench on the first end, when the nodes have moved so and loads along the link have opened `gap`.
    #[inline]
    pub(crate) fn wrench(&self, moved: [&Six; 2], gap: &Six) -> Six {
        self.stiffness * (motion_at(moved[1], self.offsets[1]) - motion_at(moved[0], self.offsets[0]) + gap)
    }

    /// What a `wrench` on the first end means for the node at `side`.
    #[inline]
    pub(crate) fn on_node(&self, wrench: &Six, side: usize) -> Six {
        wrench_from(wrench, self.offsets[side]) * -opening(side)
    }

    /// Wrenches whose outer products add up to its stiffness.
    pub(crate) fn roots(&self) -> [Six; 6] {
        let root = self.stiffness.cholesky().map_or(SixBySix::zeros(), |factor| factor.unpack());
        std::array::from_fn(|column| root.column(column).into())
    }

    /// This link's part of the stiffness matrix, in the rows of one end's node and the columns of another's.
    pub(crate) fn block(&self, rows: usize, columns: usize) -> SixBySix {
        let carried = |mut matrix: SixBySix, side: usize| {
            for mut column in matrix.column_iter_mut() {
                column.copy_from(&self.on_node(&column.clone_owned(), side));
            }
            matrix
        };
        // The stiffness is symmetric, so its rows can be worked on as columns.
        carried(carried(self.stiffness, columns).transpose(), rows)
    }
}

/// How the motion of a link's end counts in its gap.
pub(crate) fn opening(side: usize) -> f64 {
    [-1.0, 1.0][side]
}
