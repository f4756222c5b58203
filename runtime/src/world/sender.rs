//! Commands from other threads.

use std::sync::OnceLock;

use crossbeam::channel::{self, Receiver, TryRecvError, TrySendError};

use super::World;
use crate::Error;
use crate::error::guarded;
use crate::limits::QUEUED_COMMANDS;

type Command = Box<dyn FnOnce(&mut World) + Send>;

struct Queue {
    sender: Sender,
    commands: Receiver<Command>,
    /// Nothing is sent on this. It closes with the world, while a queue keeps its commands until its last sender goes.
    _alive: channel::Sender<()>,
}

#[derive(Default)]
pub(super) struct Mailbox {
    /// Made when it is first asked for.
    queue: OnceLock<Queue>,
    /// Whether a command is running.
    open: bool,
}

/// Queues commands for a world from any thread. Clones share the queue.
#[derive(Clone, Debug)]
pub struct Sender {
    commands: channel::Sender<Command>,
    world: Receiver<()>,
}

/// What a queued command returns, once it has run. It may be dropped unread.
#[derive(Debug)]
pub struct Reply<T> {
    result: Receiver<Result<T, Error>>,
    world: Receiver<()>,
}

fn gone() -> Error {
    Error::Stale("the world is gone, or the reply was already taken".to_owned())
}

impl Sender {
    /// Has `command` run at the start of the world's next [`World::step`] or [`World::advance`], after those that were
    /// sent before it. It may do anything but step the world.
    ///
    /// It never waits: with 16,384 commands queued, it is refused.
    pub fn send<T: Send + 'static>(
        &self,
        command: impl FnOnce(&mut World) -> Result<T, Error> + Send + 'static,
    ) -> Result<Reply<T>, Error> {
        let (answer, result) = channel::bounded(1);
        match self.commands.try_send(Box::new(move |world| _ = answer.send(guarded("a command", || command(world))))) {
            Ok(()) => Ok(Reply { result, world: self.world.clone() }),
            Err(TrySendError::Full(_)) => {
                Err(Error::Input(format!("the queue is at its limit of {QUEUED_COMMANDS} commands")))
            }
            Err(TrySendError::Disconnected(_)) => Err(Error::Stale("the world is gone".to_owned())),
        }
    }
}

impl<T> Reply<T> {
    /// The command's result, or none if it has yet to run.
    pub fn try_take(&self) -> Option<Result<T, Error>> {
        let has_world = self.world.try_recv() == Err(TryRecvError::Empty);
        match self.result.try_recv() {
            Err(TryRecvError::Empty) if has_world => None,
            taken => Some(taken.unwrap_or_else(|_| Err(gone()))),
        }
    }

    /// Waits for the result. On the thread that steps the world, that is for ever unless it has already stepped.
    pub fn wait(self) -> Result<T, Error> {
        let result = channel::select! {
            recv(self.result) -> result => result.ok(),
            recv(self.world) -> _ => self.result.try_recv().ok(),
        };
        result.unwrap_or_else(|| Err(gone()))
    }
}

impl World {
    /// A way for other threads to change this world and to ask things of it.
    pub fn sender(&self) -> Sender {
        let queue = self.mailbox.queue.get_or_init(|| {
            let ((sender, commands), (_alive, world)) = (channel::bounded(QUEUED_COMMANDS), channel::bounded(0));
            Queue { sender: Sender { commands: sender, world }, commands, _alive }
        });
        queue.sender.clone()
    }

    /// Runs the commands that were queued before this call. Any that they send wait for the next.
    pub(super) fn take_commands(&mut self) -> Result<(), Error> {
        if self.mailbox.open {
            return Err(Error::Input("a queued command cannot step its world".to_owned()));
        }
        let Some(queue) = self.mailbox.queue.get().filter(|queue| !queue.commands.is_empty()) else { return Ok(()) };
        let receiver = queue.commands.clone();
        self.mailbox.open = true;
        receiver.try_iter().take(receiver.len()).for_each(|command| command(self));
        self.mailbox.open = false;
        Ok(())
    }
}
