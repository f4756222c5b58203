//! A stiffness matrix of a few nodes, which is solved once, in the order of its rows and in double precision.

use super::wrench::{Six, SixBySix};

/// The upper half of a symmetric matrix, in blocks.
#[derive(Debug, Default)]
pub(crate) struct SmallMatrix {
    /// For each node its blocks, by ascending column, from the diagonal on. Rows past `nodes` are spare.
    rows: Vec<Vec<(usize, SixBySix)>>,
    nodes: usize,
    solved: Vec<SixBySix>,
}

impl SmallMatrix {
    /// Makes it all zeros, for so many nodes.
    pub(crate) fn reset(&mut self, nodes: usize) {
        self.nodes = nodes;
        self.rows.resize_with(self.rows.len().max(nodes), Vec::new);
        for (node, row) in self.rows[..nodes].iter_mut().enumerate() {
            row.clear();
            row.push((node, SixBySix::zeros()));
        }
    }

    /// Adds a block whose `column` is not before its `row`.
    pub(crate) fn add(&mut self, row: usize, column: usize, block: &SixBySix) {
        *entry(&mut self.rows[row], &mut 0, column) += block;
    }

    /// Turns the loads in `values` into motions, and uses the matrix up. None if it is not positive definite.
    pub(crate) fn solve(&mut self, values: &mut [Six]) -> Option<()> {
        for node in 0..self.nodes {
            let (earlier, later) = self.rows.split_at_mut(node + 1);
            let ((_, diagonal), row) = earlier[node].split_first_mut()?;
            let diagonal = diagonal.cholesky()?;
            values[node] = diagonal.solve(&values[node]);
            if row.is_empty() {
                continue;
            }
            let inverse = diagonal.inverse();
            self.solved.clear();
            self.solved.extend(row.iter().map(|(_, block)| inverse * block));
            for (at, &(next, block)) in row.iter().enumerate() {
                let (target, mut from, block) = (&mut later[next - node - 1], 0, block.transpose());
                for (&(column, _), solved) in row[at..].iter().zip(&self.solved[at..]) {
                    *entry(target, &mut from, column) -= block * solved;
                }
                let load = block * values[node];
                values[next] -= load;
            }
            row.iter_mut().zip(&self.solved).for_each(|((_, block), solved)| *block = *solved);
        }
        for (node, row) in self.rows[..self.nodes].iter().enumerate().rev() {
            let onward: Six = row[1..].iter().map(|(next, block)| block * values[*next]).sum();
            values[node] -= onward;
        }
        Some(())
    }
}

/// The block of a row in `column`, which is not before the place `from`. That is moved on to it.
fn entry<'a>(row: &'a mut Vec<(usize, SixBySix)>, from: &mut usize, column: usize) -> &'a mut SixBySix {
    *from += row[*from..].iter().take_while(|entry| entry.0 < column).count();
    if row.get(*from).is_none_or(|entry| entry.0 != column) {
        row.insert(*from, (column, SixBySix::zeros()));
    }
    &mut row[*from].1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_any_pattern_of_springs() {
        let (mut random, mut matrix) = (fastrand::Rng::with_seed(1), SmallMatrix::default());
        for nodes in [12, 1, 5] {
            let answer: Vec<Six> = (0..nodes).map(|_| Six::from_fn(|_, _| random.f64())).collect();
            let mut values = answer.clone();
            matrix.reset(nodes);
            (0..nodes).for_each(|node| matrix.add(node, node, &SixBySix::identity()));
            for _ in 0..2 * nodes {
                let (root, a, b) =
                    (SixBySix::from_fn(|_, _| random.f64()), random.usize(..nodes), random.usize(..nodes));
                let (spring, a, b) = (root * root.transpose(), a.min(b), a.max(b));
                if a < b {
                    [(a, a, spring), (b, b, spring), (a, b, -spring)]
                        .iter()
                        .for_each(|(a, b, block)| matrix.add(*a, *b, block));
                    values[a] += spring * (answer[a] - answer[b]);
                    values[b] += spring * (answer[b] - answer[a]);
                }
            }
            matrix.solve(&mut values).unwrap();
            values.iter().zip(&answer).for_each(|(got, expected)| assert!((got - expected).norm() < 1e-9));
        }
    }
}
