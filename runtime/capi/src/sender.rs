//! Commands from other threads of a C program.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use rubble::{Sender, World};

use crate::boundary::{RubbleStatus, call, need};
use crate::world::{RubbleWorld, reading};

/// Queues commands for a world. Any number of threads may use one at once, and it may outlive its world.
pub struct RubbleSender(Sender);

/// Is called once, on the thread that steps the world. It may do anything to the world but step or free it, and must
/// not throw. If the world is freed first, it is never called.
pub type RubbleCommand = Option<unsafe extern "C" fn(world: *mut RubbleWorld, user: *mut c_void)>;

/// Makes a sender, to be freed with `rubble_sender_free`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_sender(
    world: Option<&RubbleWorld>,
    sender: Option<&mut MaybeUninit<*mut RubbleSender>>,
) -> RubbleStatus {
    reading(world, |world| {
        need("sender", sender).map(|out| _ = out.write(Box::into_raw(Box::new(RubbleSender(world.sender())))))
    })
}

/// Has `command` run at the start of the world's next step or advance. It never waits: a full queue refuses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_sender_send(
    sender: Option<&RubbleSender>,
    command: RubbleCommand,
    user: *mut c_void,
) -> RubbleStatus {
    call(|| {
        let (command, user) = (need("command", command)?, user.expose_provenance());
        let run = move |world: &mut World| {
            // SAFETY: the header's contract. A `RubbleWorld` is a `World`, and C asked for `user` to cross threads.
            unsafe { command(std::ptr::from_mut(world).cast(), std::ptr::with_exposed_provenance_mut(user)) };
            Ok(())
        };
        need("sender", sender)?.0.send(run).map(drop)
    })
}

/// Frees a sender. What it queued still runs.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_sender_free(sender: Option<Box<RubbleSender>>) {
    drop(sender);
}
