//! The commands that wait for a later step.

use std::collections::BTreeMap;

use crate::spec::Command;

/// What is to be done, by its step and then in the order in which it was planned.
#[derive(Default)]
pub(crate) struct Schedule {
    commands: BTreeMap<(u64, u64), Command>,
    planned: u64,
    /// How many pieces its commands will add.
    pub(crate) pieces: usize,
}

impl Schedule {
    pub(crate) fn plan(&mut self, step: u64, command: Command) {
        self.pieces += command.pieces().map_or(0, |pieces| pieces.0);
        self.commands.insert((step, self.planned), command);
        self.planned += 1;
    }

    /// Takes out the next command that is due by `step`.
    pub(crate) fn next_due(&mut self, step: u64) -> Option<Command> {
        let command = self.commands.first_entry().filter(|first| first.key().0 <= step)?.remove();
        self.pieces -= command.pieces().map_or(0, |pieces| pieces.0);
        Some(command)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &Command)> {
        self.commands.iter().map(|(&(step, _), command)| (step, command))
    }
}
