//! Which nodes and links are in the stiffness matrix.
//!
//! A link can be taken out of a finished factor cheaply, but a node cannot. So a lost node may stay as a *ghost*, hung
//! from one of its links. With no load on it and nothing else to hold, it changes no force.

use super::link::{GROUND, Link};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Absent,
    Free,
    /// A stiff spring holds it still, and with it a group of nodes that has no link to the ground.
    Pinned,
    Ghost,
}

/// How the stiffness matrix differs from the one that was last factorised.
#[derive(Debug, Default)]
pub(crate) struct MatrixChange {
    /// Nodes with their new roles, and links with whether they now hold.
    pub(crate) nodes: Vec<(u32, Role)>,
    pub(crate) links: Vec<(u32, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ghost {
    pub(super) node: u32,
    pub(super) link: u32,
    /// The node that it hangs from.
    host: u32,
}

#[derive(Debug)]
pub(super) struct Layout {
    /// The nodes in the order of their elimination. Fronts name a node by its *rank*, its place in this order.
    pub(super) order: Vec<u32>,
    pub(super) ranks: Vec<u32>,
    /// By rank.
    pub(super) roles: Vec<Role>,
    pub(super) links: Vec<bool>,
    /// Each comes before its host.
    pub(super) ghosts: Vec<Ghost>,
}

impl Layout {
    /// With nothing in it yet.
    pub(super) fn new(order: Vec<u32>, links: usize) -> Self {
        let mut ranks = vec![0; order.len()];
        (0..).zip(&order).for_each(|(rank, &node)| ranks[node as usize] = rank);
        Self { roles: vec![Role::Absent; order.len()], links: vec![false; links], order, ranks, ghosts: Vec::new() }
    }

    #[inline]
    pub(super) fn rank(&self, node: u32) -> usize {
        self.ranks[node as usize] as usize
    }

    #[inline]
    pub(super) fn role(&self, node: u32) -> Role {
        if node == GROUND { Role::Free } else { self.roles[self.rank(node)] }
    }

    /// Finds a link to hang each lost node from, if `change` only takes away free nodes and links.
    pub(super) fn hang(&self, links: &[Link], change: &MatrixChange) -> Option<Vec<Ghost>> {
        let is_loss = |&(node, role): &(u32, Role)| role == Role::Absent && self.role(node) == Role::Free;
        if !change.nodes.iter().all(is_loss) || change.links.iter().any(|&(_, holds)| holds) {
            return None;
        }
        let mut unhung: Vec<u32> = change.nodes.iter().map(|&(node, _)| node).collect();
        let mut ghosts = Vec::new();
        while !unhung.is_empty() {
            let ways = change.links.iter().flat_map(|&(link, _)| {
                let [a, b] = links[link as usize].nodes;
                [Ghost { node: a, link, host: b }, Ghost { node: b, link, host: a }]
            });
            // The stiffest link leaves the most digits when the others go.
            let stiffness = |ghost: &Ghost| links[ghost.link as usize].stiffness.diagonal().product();
            let open = ways.filter(|ghost| unhung.contains(&ghost.node) && !unhung.contains(&ghost.host));
            let ghost = open.max_by(|a, b| stiffness(a).total_cmp(&stiffness(b)))?;
            unhung.retain(|&node| node != ghost.node);
            ghosts.push(ghost);
        }
        ghosts.reverse();
        Some(ghosts)
    }

    /// Takes out the ghosts whose hosts are absent, or `all` of them, and returns those.
    pub(super) fn drop_ghosts(&mut self, all: bool) -> Vec<Ghost> {
        let mut ghosts = std::mem::take(&mut self.ghosts);
        let mut dropped = Vec::new();
        for &ghost in ghosts.iter().rev() {
            if all || self.role(ghost.host) == Role::Absent {
                self.roles[self.ranks[ghost.node as usize] as usize] = Role::Absent;
                self.links[ghost.link as usize] = false;
                dropped.push(ghost);
            }
        }
        ghosts.retain(|ghost| self.role(ghost.node) == Role::Ghost);
        self.ghosts = ghosts;
        dropped
    }
}
